/* A member that nothing needs: it would clash with other.c. */

int counter = 12;
int only_weakly_wanted = 1;
