// What the cases of inline assembly share.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(holds) ((holds) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #holds), exit(1)))
#define CASE __attribute__((noinline)) static void

// A value that the optimiser cannot know.
#define HIDE(value) ({ volatile __typeof__(value) hidden = (value); hidden; })
