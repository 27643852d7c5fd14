/* A member of an archive that main.c needs. */

int from_archive(void) { return 9; }
