// Runs the functions of stackmaps.ll.
#include "../../xtask/src/random/runtime/machine.h"
#include "../../xtask/src/random/runtime/stackmaps.h"
#include <setjmp.h>

#define CODE_AT (uintptr_t)(IS_TINY ? 0xe000 : 0x30000000)
enum { MOVED_BY = 0x100, ANSWER = 6 };

void kinds(int), crowded(int *), dynamic(int), realigned(void), bare_shadow(void), filled_shadow(int *, int);
void patch_sizes(void), named_often(char *), vector(char **), one_after_another(void), transition(int);
void four(char *, char *, char *, char *);
int calls_address(int), any_register(int, int), with_state(int), gives_up(int);
char *unspilled(void), *stays_in_slot(char *, int), *results_elsewhere(char *, int);
extern char *kept;

static char heap[0x1000];
static int calls, state[2];
static jmp_buf deoptimized;

void nothing(void) { calls++; }

// It refers to nothing, so a copy of it runs anywhere.
static int weigh(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j) {
  return a - b + c - d + e - f + g - h + i + 2 * j;
}

static int small(struct location *place, struct registers *registers) {
  int number;
  read_location(&number, sizeof number, place, registers);
  return number;
}

static uintptr_t multiply(struct registers *registers) {
  struct record *record = record_named(30);
  struct location *places = record->locations;
  CHECK(small(&places[3], registers) == 77);
  *(uintptr_t *)home(places, registers) = small(&places[1], registers) * small(&places[2], registers);
  return record->address + 16;
}

// Reads any deopt state, and moves any object.
void at_probe(struct registers *registers) {
  if (registers->general[LINK] == (uintptr_t)detour_returned) return take_detour(registers, multiply);
  struct record *record = record_at(registers->general[LINK]);
  CHECK(record);
  struct location *pairs = first_pair(record);
  for (struct location *place = record->locations + DEOPT_AT; place < pairs; place++)
    state[place - record->locations - DEOPT_AT] = small(place, registers);
  if (pairs < record->locations + record->location_count) *(char **)home(pairs, registers) += MOVED_BY;
  if (record->function == (uintptr_t)gives_up) longjmp(deoptimized, 1);
  registers->general[RESULT] = ANSWER;
}

__asm__(".globl __llvm_deoptimize\n.set __llvm_deoptimize, probe\n");

static void check_stack_maps(void) {
  int cell = 0;
  kinds(1), crowded(&cell), dynamic(100), realigned(), bare_shadow(), filled_shadow(&cell, 9);
  CHECK(cell == 9);
}

static void check_patch_points(void) {
#ifdef IS_BARE
  // The heap grows over that address.
  CHECK(malloc(CODE_AT - (uintptr_t)malloc(1) + 256));
#else
  CHECK(mmap((void *)CODE_AT, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == (void *)CODE_AT);
#endif
  write_code(CODE_AT, (void *)((uintptr_t)weigh & ~CODE_BIT), 256);
  calls = 0;
  patch_sizes();
  CHECK(calls == 1);
  CHECK(calls_address(100) == 100 + weigh(100, 2, 3, 4, 5, 6, 7, 8, 9, 100));
  write_jump(record_named(30)->address, (uintptr_t)detour);
  CHECK(any_register(6, 7) == 48);
}

static void check_statepoints(void) {
  char *both[2] = {heap, heap + 1};
  calls = 0;
  named_often(heap);
  CHECK(kept == heap + 8);
  one_after_another();
  CHECK(kept == heap + 8);
  four(heap, heap + 1, heap + 2, heap + 3);
  CHECK(kept == heap + 3);
  vector(both);
  CHECK(both[0] == heap && both[1] == heap + 1);
  CHECK(!unspilled() && stays_in_slot(heap, 3) == heap && calls == 11);
  CHECK(results_elsewhere(heap, 1) == heap + MOVED_BY + ANSWER && !results_elsewhere(heap, 0));
}

static void check_deoptimization(void) {
  calls = 0;
  transition(1);
  CHECK(calls == 1);
  CHECK(with_state(500) == ANSWER && state[0] == 12 && state[1] == 500);
  if (!setjmp(deoptimized)) gives_up(600), CHECK(!"deoptimisation does not return");
  CHECK(state[0] == 13 && state[1] == 600);
}

int main(int argc, char **argv) {
  load_records(argv[0]);
  check_stack_maps();
  check_patch_points();
  check_statepoints();
  check_deoptimization();
  return 0;
}
