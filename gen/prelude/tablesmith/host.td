//! # The host
//!
//! These records say how a program reaches what runs it. The runtime makes its calls so, and
//! [`sim`](simulator.md) answers them. With Linux's convention, one file runs under `sim` and under
//! Linux. A description's own `Host` or `DebuggerView` replaces a built-in one.

/// The number of a call. It takes and gives what Linux's call of that name does.
class HostCall<string name, int number, list<int> leading = []> {
  /// Linux's name, or `set_thread_pointer` for the call that takes the new pointer.
  string Name = name;
  /// What stands in the register of the number.
  int Number = number;
  /// Constant arguments that come before the call's own.
  list<int> Leading = leading;
}

/// The calls that Linux gives every newer processor.
defvar genericCalls = [
  HostCall<"unlinkat", 35>, HostCall<"openat", 56>, HostCall<"close", 57>, HostCall<"read", 63>,
  HostCall<"write", 64>, HostCall<"readv", 65>, HostCall<"writev", 66>, HostCall<"ioctl", 29>,
  HostCall<"exit", 93>, HostCall<"exit_group", 94>, HostCall<"set_tid_address", 96>,
  HostCall<"kill", 129>, HostCall<"tkill", 130>, HostCall<"tgkill", 131>, HostCall<"uname", 160>,
  HostCall<"getpid", 172>, HostCall<"gettid", 178>, HostCall<"brk", 214>, HostCall<"munmap", 215>,
  HostCall<"mprotect", 226>, HostCall<"renameat2", 276>, HostCall<"getrandom", 278>,
  HostCall<"statx", 291>];
/// Those with 32-bit pointers, and those with 64.
defvar genericCalls32 = genericCalls # [
  HostCall<"llseek", 62>, HostCall<"mmap2", 222>, HostCall<"clock_gettime64", 403>];
defvar genericCalls64 = genericCalls # [
  HostCall<"lseek", 62>, HostCall<"newfstatat", 79>, HostCall<"fstat", 80>,
  HostCall<"clock_gettime", 113>, HostCall<"mmap", 222>];

/// How a program calls the host. A result from -4095 to -1 is the negated number of an error. The
/// program starts with Linux's stack: the count of its arguments, their addresses and a null, those
/// of the environment and a null, and the auxiliary vector.
///
///     def : Host<(ECALL), X17, [X10, X11, X12, X13, X14, X15], X10, genericCalls32>;
class Host<dag call, Register number, list<Register> arguments, Register answer,
           list<HostCall> calls> {
  /// One instruction, with constant operands. It needs no `Does`.
  list<dag> Call = [call];
  /// It has the number of the call.
  Register Number = number;
  /// From three to six. A call that takes more cannot be made.
  list<Register> Arguments = arguments;
  /// It gets the result.
  Register Result = answer;
  /// The other registers that a call destroys.
  list<Register> Clobbers = [];
  /// No two have one name.
  list<HostCall> Calls = calls;
  /// The thread pointer, if it is a register.
  Register ThreadRegister = ?;
  /// The thread pointer, if it is a state.
  State ThreadState = ?;
  /// Inline assembly that sets the thread pointer to the register `$0`. Without it, a program makes
  /// the call `set_thread_pointer`.
  string SetThreadPointer = ?;
  /// A register that reads as `NEXT`, where addresses name it as an operand.
  Register NextAddress = ?;
}

/// What a debugger takes for one register.
///
///     def ShownNothing : Shown<32>;
class Shown<int width> {
  /// Its bits, in whole bytes. Those that nothing fills are 0.
  int Width = width;
}
/// A register of the description.
class ShownRegister<int width, Register register> : Shown<width> {
  /// The register.
  Register Of = register;
}
/// The address of the next instruction to run.
class ShownCounter<int width> : Shown<width>;
/// States, as the bits of a word.
class ShownStates<int width, list<StateAt> states> : Shown<width> {
  /// Where each lies.
  list<StateAt> States = states;
}

/// The registers in the order in which gdb expects them from this processor. The list may stop
/// early. Without it, they are those of the pointers' class by their numbers, and then the counter.
class DebuggerView<list<Shown> registers> {
  /// The registers.
  list<Shown> Registers = registers;
}
