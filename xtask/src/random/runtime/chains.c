// Runs each random chain of probed calls with too little stack. Its first access beyond the end must be in the guard.
#include "driver.h"
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

// Each link may have a fixed local and one that grows. ENOUGH is more than any chain takes, and a multiple of any page.
enum { MAX_LINKS = 4, LOCALS = 2 * MAX_LINKS, ENOUGH = 1 << 18, RANDOM_TRIES = 12 };

extern const struct chain { void (*start)(void); unsigned interval, seed; } chains[];
extern const unsigned chain_count;

// The links note here where their locals are.
char *volatile depths[LOCALS];
int zero;
_Alignas(16) char bytes[1 << 15];

// Nothing below this can be read or written. The guard is the first interval of that.
static char *end;
static char *volatile fault;
static sigjmp_buf stopped;

static void on_fault(int number, siginfo_t *info, void *context) {
  fault = info->si_addr;
  siglongjmp(stopped, 1);
}

// Calls a chain with about so much stack, and with the lowest word of its own frame touched.
__attribute__((noinline, disable_tail_calls)) static void call_with_room(const struct chain *chain, size_t room) {
  volatile char *bottom = __builtin_alloca((char *)__builtin_frame_address(0) - (end + room));
  *bottom = 0;
  chain->start();
}

static void try_room(const struct chain *chain, intptr_t room) {
  // The driver's own frame is not probed.
  if (room < 128) return;
  if (!sigsetjmp(stopped, 0)) return call_with_room(chain, room);
  REQUIRE(fault < end && end - fault <= chain->interval, "with %ld bytes of stack, it first faults %ld below their end",
          (long)room, (long)(end - fault));
}

static uint32_t random_below(uint32_t limit) {
  uint32_t number;
  fill_randomly(&number, sizeof number);
  return number % limit;
}

static void run_chain(size_t index) {
  const struct chain *chain = &chains[index];
  random_state = chain->seed;
  for (int i = 0; i < LOCALS; i++) depths[i] = 0;
  fault = 0;
  try_room(chain, ENOUGH);
  CHECK(!fault);
  intptr_t needs[LOCALS], most = 0;
  for (int i = 0; i < LOCALS; i++) {
    needs[i] = depths[i] ? end + ENOUGH - depths[i] : 0;
    if (needs[i] > most) most = needs[i];
  }
  // A local that starts just below the guard shows the least step too far, in an access to it or in the next call.
  for (int i = 0; i < LOCALS; i++)
    for (intptr_t above = -48; needs[i] && above <= 32; above += 16) try_room(chain, needs[i] - chain->interval - above);
  for (int i = 0; i < RANDOM_TRIES; i++) try_room(chain, random_below(most + chain->interval));
}

// Has the system grow the stack down to an address.
__attribute__((noinline)) static void grow_to(char *address) {
  size_t size = (char *)__builtin_frame_address(0) - address;
  volatile char *bottom = __builtin_alloca(size);
  for (size_t offset = size; offset >= 1024;) bottom[offset -= 1024] = 0;
}

int main(int argc, char **argv) {
  static char signal_stack[1 << 17];
  CHECK(!sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, 0));
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  CHECK(!sigaction(SIGSEGV, &action, 0));
  end = ALIGN_UP((char *)__builtin_frame_address(0) - 3 * ENOUGH, ENOUGH);
  grow_to(end - 2 * ENOUGH);
  CHECK(!mprotect(end - ENOUGH, ENOUGH, PROT_NONE));
  return run_cases(argv, chain_count, run_chain);
}
