// Has the system's unwinder walk out of a random function. Include functions.h first.
#include <signal.h>
#include <ucontext.h>
#include <unwind.h>

// Where the walk began, for messages.
static uintptr_t unwound_from;

static _Unwind_Reason_Code check_caller(struct _Unwind_Context *context, void *arrived) {
  if (_Unwind_GetIP(context) != (uintptr_t)returned) return _URC_NO_REASON;
  const struct convention *own = subject->convention;
  size_t at = unwound_from - subject->function;
  REQUIRE(_Unwind_GetCFA(context) == entered.general[SP], "from +%#zx, the unwinder finds a wrong stack pointer", at);
  for (int n = 0; n < GENERALS; n++)
    if ((own->general & ccc.general) >> n & 1)
      REQUIRE(_Unwind_GetGR(context, n) == entered.general[n], "from +%#zx, the unwinder loses register %d", at, n);
  for (int n = 0; n < FLOATS; n++)
    if ((own->floats & ccc.floats) >> n & 1) {
      uintptr_t found = _Unwind_GetGR(context, FIRST_FLOAT + n);
      REQUIRE(!memcmp(&found, entered.floats[n], sizeof found), "from +%#zx, the unwinder loses float %d", at, n);
    }
  *(int *)arrived = 1;
  return _URC_END_OF_STACK;
}

// The unwinder must reach the function's caller, and recover all the registers that it knows to be callee-saved.
static void check_unwinding(uintptr_t from) {
  int arrived = 0;
  unwound_from = from;
  _Unwind_Backtrace(check_caller, &arrived);
  REQUIRE(arrived, "from +%#zx, the unwinder does not reach the caller", from - subject->function);
}

static _Unwind_Reason_Code keep_unwinding() { return _URC_NO_REASON; }

static void throw_to_landing_pad(void) {
  static struct _Unwind_Exception exception;
  _Unwind_ForcedUnwind(&exception, (_Unwind_Stop_Fn)keep_unwinding, 0);
  REQUIRE(0, "no landing pad was reached");
}

#ifdef __x86_64__
enum { TRAP_FLAG = 0x100, RED_ZONE = 128 };
static size_t steps;

static void on_step(int number, siginfo_t *info, void *context) {
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  char *next = (char *)registers[REG_RIP];
  if (next == probe || next == returned) registers[REG_EFL] &= ~TRAP_FLAG;
  else if (next < probe || next > returned) {
    // What a handler on the same stack would have overwritten.
    fill_randomly((char *)registers[REG_RSP] - 2 * RED_ZONE, RED_ZONE);
    check_unwinding((uintptr_t)next);
    steps++;
  }
}

static void unwind_at_each_trap(void) {
  static char stack[1 << 17];
  CHECK(!sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, 0));
  CHECK(!sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO | SA_ONSTACK}, 0));
}
#endif
