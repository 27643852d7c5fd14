// Runs the functions of frames.ll on a stack of its own, which has a guard page.
#include "../../xtask/src/random/runtime/machine.h"
#include <setjmp.h>
#include <signal.h>
#ifdef IS_BARE
#define getpagesize() PAGE_BYTES
#else
#include <unistd.h>
#endif

// Hexagon's pages are this large. The guard is one page, of whatever size the system has.
enum { LARGEST_PAGE = IS_TINY ? 1024 : 1l << 16 };
#ifdef __x86_64__
enum { FIRST_ARGUMENT = 5, SECOND_ARGUMENT = 4 };
#define EXCEPTION_DATA 0, 1
#elif defined __or1k__
enum { FIRST_ARGUMENT = 3, SECOND_ARGUMENT };
#define EXCEPTION_DATA 25, 27
#elif defined IS_BARE
enum { FIRST_ARGUMENT = RESULT, SECOND_ARGUMENT };
#else
enum { FIRST_ARGUMENT = RESULT, SECOND_ARGUMENT };
#define EXCEPTION_DATA RESULT, RESULT + 1, RESULT + 2, RESULT + 3
#endif

extern char leaf[], leaf_with_pointer[], lives_apart[], lives_together[], early_exit[], probed[], probed_dynamic[],
    probed_small[], saves_everything[], returns_to_handler[];

static _Alignas(LARGEST_PAGE) char memory[8 * LARGEST_PAGE];
static char *const top = memory + 7 * LARGEST_PAGE, *const guard = memory + 5 * LARGEST_PAGE;
static char *noted[4], *fault;
#ifdef EXCEPTION_DATA
static const int exception_data[] = {EXCEPTION_DATA, -1};
#else
static const int exception_data[] = {-1};
#endif
static size_t notes;
static struct registers entered, left;
static sigjmp_buf finished;

void note(char *address) { noted[notes++ % 4] = address; }

void at_probe(struct registers *registers) {
  uintptr_t link = registers->general[LINK];
  if (link > (uintptr_t)returned && link <= (uintptr_t)detour) left = *registers, siglongjmp(finished, 1);
  for (const int *n = exception_data; *n >= 0; n++) fill_randomly(&registers->general[*n], sizeof link);
}

static void on_fault(int number, siginfo_t *info, void *context) { fault = info->si_addr, siglongjmp(finished, 1); }

static uintptr_t call(char *function, uintptr_t first, uintptr_t second) {
  fill_randomly(&entered, sizeof entered);
  entered.general[SP] = (uintptr_t)top;
  entered.general[LINK] = (uintptr_t)function;
  entered.general[FIRST_ARGUMENT] = first;
  entered.general[SECOND_ARGUMENT] = second;
  notes = 0, fault = 0;
  if (!sigsetjmp(finished, 1)) enter(memcpy(top - sizeof entered, &entered, sizeof entered));
  return left.general[RESULT];
}

static void check_layouts(void) {
  CHECK(call(leaf, 3, 4) == 7);
  CHECK(call(leaf_with_pointer, 5, 0) == 5 && left.general[FP] == entered.general[FP]);
  call(lives_apart, 0, 0);
  CHECK(notes == 2 && noted[0] == noted[1]);
  call(lives_together, 0, 0);
  CHECK(notes == 2 && labs(noted[0] - noted[1]) >= 800);
  CHECK(call(early_exit, 100, 0) == 101 && notes == 0);
  CHECK(call(early_exit, 100, 3) == 100 && notes == 3 && noted[2] == (char *)100);
  CHECK(!fault);
}

static void check_exception_support(void) {
  call(saves_everything, 0, 0);
  CHECK(!fault && left.general[SP] == (uintptr_t)top && left.general[FP] == entered.general[FP]);
#ifdef EXCEPTION_DATA
  // The data registers come back from their slots, though a call has destroyed them.
  call(returns_to_handler, 64, (uintptr_t)returned);
  CHECK(!fault && left.general[SP] == (uintptr_t)top + 64 && left.general[FP] == entered.general[FP]);
  for (const int *n = exception_data; *n >= 0; n++) CHECK(left.general[*n] == entered.general[*n]);
#endif
}

#if !IS_TINY
static void check_stopped_by_guard(void) {
  REQUIRE(fault >= guard && fault < guard + getpagesize() && !notes, "a fault at %p, for a guard at %p", fault, guard);
}

static void check_probes(void) {
  CHECK(!mprotect(guard, getpagesize(), PROT_NONE));
  call(probed, 0, 0);
  check_stopped_by_guard();
  call(probed_dynamic, 300000, 0);
  check_stopped_by_guard();
  call(probed_dynamic, 10000, 0);
  CHECK(!fault && notes == 1);
  call(probed_small, 0, 0);
  CHECK(!fault && notes == 1);
}
#endif

int main(void) {
  // A processor with 64 KiB has no pages, and so no guard.
#if !IS_TINY
  static char signal_stack[1 << 16];
  CHECK(!sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, 0));
  CHECK(!sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, 0));
  check_probes();
#endif
  check_layouts();
  check_exception_support();
  return 0;
}
