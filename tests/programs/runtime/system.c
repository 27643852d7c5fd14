// What a C library needs of the system, beyond what Lua's scripts use. It makes files in the current folder.
#include <assert.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

int main(void) {
  FILE *file = fopen("first", "w");
  assert(file != NULL && fprintf(file, "%lld %.3f %Lg", 1LL << 40, exp(1.0), 2.5L) == 23 && fclose(file) == 0);
  assert(rename("first", "second") == 0 && fopen("first", "r") == NULL && errno == ENOENT);
  file = fopen("second", "a+");
  assert(fputs(" end", file) >= 0 && fseek(file, 14, SEEK_SET) == 0);
  double number;
  char word[8];
  assert(fscanf(file, "%lf %*s %7s", &number, word) == 2 && number == 2.718 && strcmp(word, "end") == 0);
  struct stat status;
  assert(fclose(file) == 0 && stat("second", &status) == 0 && status.st_size == 27 && S_ISREG(status.st_mode));
  assert(remove("second") == 0 && remove("second") != 0);
  // Any time since 2020.
  assert(time(NULL) > 1577836800 && clock() != (clock_t)-1);
  char *volatile block = calloc(1, 4 << 20);
  assert(block != NULL && block[(4 << 20) - 1] == 0);
  block = aligned_alloc(256, 512);
  assert(block != NULL && (size_t)block % 256 == 0);
  block = malloc((size_t)-1 / 2);
  assert(block == NULL);
}
