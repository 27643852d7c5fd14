//! # Hardening and profiling
//!
//! These add steps to the functions that ask for them. A function asks by a *switch*: a string
//! attribute of its own or a flag of its module, written `"name"` for any value but `0`, `false`
//! and `none`, or `"name=value"` for one. What a description has no record for is refused or warned
//! of. A target with delay slots or a `Scheduling` can have none of these records.

/// Sets bits of a property in `.note.gnu.property`, by which an object tells the linker and the
/// loader what holds for all its code.
class ObjectProperty<string flag, int type, int mask> {
  /// The switch, which must be a flag of the module.
  string Flag = flag;
  /// The property's `pr_type`. Its data is 32 bits.
  int Type = type;
  /// The bits.
  int Mask = mask;
}

/// The twin of an indirect call or jump, which may land where there is no pad.
class Unchecked<Instruction usual, Instruction twin> {
  /// What patterns choose.
  Instruction Usual = usual;
  /// It has the same operands, and stands for that in a call with the attribute `nocf_check`.
  Instruction Twin = twin;
}

/// Marks the places that an indirect call or jump may reach. A description has at most one.
class LandingPads<string switch, list<dag> forCalls, list<dag> forJumps> {
  /// The switch.
  string Switch = switch;
  /// A template that starts a function. An internal one that is only called by name has none.
  list<dag> ForCalls = forCalls;
  /// One for the destinations of jump tables, blocks whose address is taken, handlers of
  /// exceptions, and the return from a call that returns twice.
  list<dag> ForJumps = forJumps;
  /// Of a pad, in bytes. A call that returns twice is aligned too, and must be a multiple long.
  int Alignment = 1;
  /// Some calls by name are indirect, so every function has a pad.
  bit InEveryFunction = 0;
  /// Optional: the register that a jump must go through to be let in by `ForCalls`. Indirect tail
  /// calls use it. It is one of `Frame.Scratch`.
  Register TailCallRegister = ?;
  /// If there are any, `nocf_check` is honoured: a function with it has no `ForCalls`.
  list<Unchecked> Twins = [];
}

/// Protects `Frame.Link` while the stack holds it, by a signature or on a shadow stack. A function
/// gets the first of these whose switches it has.
class ReturnGuard<list<string> switches, list<dag> protect, list<dag> check> {
  /// A function needs all of these.
  list<string> Switches = switches;
  /// Optional: with this switch too, a function that never saves `Link` is guarded as well.
  string InLeaves = "";
  /// A template that starts the prologue.
  list<dag> Protect = protect;
  /// One that ends each epilogue, with the stack pointer where `Protect` had it.
  list<dag> Check = check;
  /// `Protect` serves as `LandingPads.ForCalls` too.
  bit IsPad = 0;
  /// The bytes of unwind data after each of the two, which say that `Link` has changed its form.
  list<int> UnwindToggle = [];
  /// Optional: what the unwind data of such a function says besides.
  FrameLetter Letter = ?;
  /// Optional: from a protected return address to the plain one, for `llvm.returnaddress`.
  Intrinsic Strip = ?;
}

/// Registers that `"zero-call-used-regs"` can clear, just before a function returns or jumps to
/// another. Those that hold a result, an argument or a value of the caller are left alone.
class ClearedRegisters<RegisterList registers, list<dag> clear> {
  /// The registers.
  RegisterList Registers = registers;
  /// A template that sets `$reg` to zero. It may change the flags.
  list<dag> Clear = clear;
}

/// The same for a stack of registers, whose free places are filled with zeros and emptied again.
class ClearedStack<RegisterList registers, int depth, list<dag> push, list<dag> pop> {
  /// Those of its places that may hold a result.
  RegisterList Registers = registers;
  /// How many places it has.
  int Depth = depth;
  /// A template that pushes a zero.
  list<dag> Push = push;
  /// One that drops the top.
  list<dag> Pop = pop;
}

/// Lets functions call a profiler, as `-pg` and `-finstrument-functions-after-inlining` ask.
/// A description has at most one.
class ProfilerCalls {
  /// `mcount` takes the function's return address as an argument, and does not look in the frame.
  bit PassesReturnAddress = 0;
  /// Optional, for `"fentry-call"`: a template before the prologue, which destroys nothing.
  list<dag> Early = [];
}

/// Lets `-fpatchable-function-entry` put no-ops before a function and at its start. They are
/// counted in the last of `Target.Nops`. A description has at most one.
class PatchableEntries {
  /// Those at the start become as few no-ops as fill their bytes, so one store can patch them.
  bit Joined = 0;
}
