//! # The frame
//!
//! From the top down, a frame has the incoming arguments, a pushed return address, saved variadic
//! registers, the record that `Enter` makes, callee-saved registers, locals, spills and the outgoing
//! arguments. Its code comes from *steps*, each a list of `Case`s. A step declares each of its
//! effects right after the instruction that has it. Unwind data and the addresses of slots follow
//! from those effects.

/// Effect: `(allocated n)` lowered the stack pointer by `n` bytes.
def allocated;
/// Effect: `(freed n)` raised the stack pointer by `n` bytes.
def freed;
/// Effect: `(saved Register, n)` stored a register `n` bytes above the stack pointer.
def saved;
/// Effect: `(restored Register)` gave a register its old value.
def restored;
/// Effect: `(frame_set n)` pointed the frame pointer `n` bytes above the stack pointer.
def frame_set;
/// Effect: `(frame_left n)` ended the use of the frame pointer, with `n` bytes of the record left.
def frame_left;

/// The frame. A description has one.
class Frame {
  /// The stack pointer.
  Register StackPointer = ?;
  /// Allocated like any other register in a function that needs none.
  Register FramePointer = ?;
  /// A callee-saved register that addresses the locals of a frame that grows, if that is
  /// realigned, or is large on a target with `ScaledOffsetBits`. By default, the first that can be.
  Register BasePointer = ?;
  /// Where a call leaves the return address. Without it, a call pushes the address.
  Register Link = ?;
  /// The return address's column in unwind data. By default, the number of `Link`.
  int ReturnAddressDwarf = ?;
  /// Of the stack pointer at a call, in bytes.
  int Alignment = ?;
  /// The first reaches far slots, and steps may use it for large sizes. `ProbeDownTo` may use the
  /// others. None may be an argument register or callee-saved. A frame that `Borrows` may have
  /// none, and then has no stack probes and needs no `ProbeDownTo`.
  list<Register> Scratch = ?;
  /// A function whose frame is surely smaller than this may allocate the first scratch register.
  /// With 0, none may, and macros can use it too.
  int ScratchFrom = 0;
  /// Where no scratch register can be the base of a far slot's address, a load uses its own result.
  /// Any other instruction borrows a register, which waits in an emergency slot below the stack
  /// pointer. That is made by a `ListSave` or a `Push`, or else by `Allocate` and `Free`. Whichever
  /// it is must leave the flags alone.
  bit Borrows = 0;
  /// The `Expansion` of `Target.Jump` destroys `Link`. A function that needs it saves that at once.
  bit FarJumpsUseLink = 0;
  /// A call and a return are shorter than a jump, so only a `musttail` call becomes one.
  bit AvoidsTailCalls = 0;
  /// Every frame has a frame pointer.
  bit AlwaysEnters = 0;
  /// A frame up to this size is allocated at once. A larger one has its registers saved first. By
  /// default, as far as `Allocate` and `Free` do without their last cases.
  int SingleStepLimit = ?;
  /// With stack probes and a `Link`: how far the stack pointer may be, at a call, below the lowest
  /// byte that has been touched.
  int UnprobedAtCall = 0;
  /// How far a function takes it to be when it starts, if other compilers leave more than that.
  /// Both are cut to just under the interval of the probes.
  int UnprobedAtEntry = 0;
  /// Saves the frame pointer and any link register, and sets the frame pointer. It may allocate
  /// `$size` more bytes; where no case holds for that size, it is asked for 0.
  list<Case> Enter = ?;
  /// Undoes `Enter`. The stack pointer is where `Enter` left it for size 0.
  list<Case> Leave = ?;
  /// `Leave` works wherever the stack pointer is, so registers are restored through the frame pointer.
  bit LeaveFreesAll = 0;
  /// Optional: `Leave` and `Return` in one.
  list<Case> LeaveAndReturn = [];
  /// Lowers the stack pointer by `$size`.
  list<Case> Allocate = ?;
  /// Raises the stack pointer by `$size`.
  list<Case> Free = ?;
  /// Clears the bits of `$reg` that `$mask` has clear. `$reg` is the stack pointer, or the first scratch.
  list<Case> Align = ?;
  /// Sets `$dst` to `$base + $offset`, without changing flags. For an offset that is not small,
  /// `$dst` is neither `$base` nor the stack pointer, and may serve as a temporary.
  list<Case> Address = ?;
  /// Lowers the stack pointer to the register `$limit`, and reads or writes the stack at least every
  /// `$interval` bytes and at the end, without changing it. `$interval` is a power of two.
  list<Case> ProbeDownTo = ?;
  /// Returns. Without a link register, it also frees `$size` bytes of arguments.
  list<Case> Return = ?;
  /// Optional, for patch points: calls the number `$address`, and destroys only the `Scratch`
  /// registers and the link. A JIT writes it again for a new address, so its size should not vary.
  list<Case> CallAbsolute = [];
  /// Optional: the two registers in which the unwinder gives a landing pad the exception and its
  /// selector.
  list<Register> Exception = [];
}

/// Where a callee-saved register goes, below the record. Half of a pair goes where it is in the whole.
///
///     def : FixedSpillSlot<R16, -4>;
class FixedSpillSlot<Register reg, int offset> {
  /// The register.
  Register Reg = reg;
  /// Negative.
  int Offset = offset;
}

/// Saves several registers with one instruction, the first of the set at the lowest address. Each
/// takes the room of a pointer. The engine declares the effects. It adds `Link` where that spares a
/// `Return`, and registers that hold nothing where those spare an `Allocate` and a `Free`.
///
///     def : ListSave<Pushed, [(PUSH $regs)], [(POP $regs)]>;
class ListSave<RegisterSet registers, list<dag> push, list<dag> pop> {
  /// Those that it can save. If `Link` is one, it is the last.
  RegisterSet Registers = registers;
  /// A template that pushes the set `$regs`.
  list<dag> Push = push;
  /// The reverse.
  list<dag> Pop = pop;
  /// Optional: pops `$regs`, which has `Link`, and returns to that.
  list<dag> PopAndReturn = [];
  /// If `Pop` cannot have `Link`: pops that alone. `$spare` is a register of the set that it may
  /// destroy, or `none`.
  list<Case> PopLink = [];
}

/// A function that every object which calls it carries along, as a hidden COMDAT.
class Routine<string name, list<dag> body> {
  /// Its symbol.
  string Name = name;
  /// A template.
  list<dag> Body = body;
}

/// Saves and restores by calls to routines, for functions that are optimised for size. The first of
/// these that covers a function's registers is taken.
class RoutineSave<dag registers> {
  /// What it saves, the link register included if it saves that.
  dag Registers = registers;
  /// It comes after `Enter`, saves exactly the registers that need it, and puts them in their
  /// `FixedSpillSlot`s. Else it serves frames without a frame pointer, and declares its effects.
  bit AfterEnter = 0;
  /// Fewer registers than this are saved inline, which is shorter.
  int Threshold = 1;
  /// The registers that `Save` destroys. It does not serve a convention that has a use for them.
  list<Register> Defs = [];
  /// A template that saves the registers. After `Enter` it may be empty, for inline saves.
  list<dag> Save = [];
  /// A template that restores them, undoes `Enter` if it came after that, and returns.
  list<dag> RestoreAndReturn = [];
  /// The same before a tail call, without the return. It may be empty.
  list<dag> RestoreAndLeave = [];
}

/// How `llvm.eh.return` leaves a function. Without it, that intrinsic is refused.
class HandlerReturn<list<Register> data, Register offset, Register handler, list<dag> body> {
  /// The registers that carry the exception. They are saved and restored as callee-saved ones are.
  list<Register> Data = data;
  /// Holds `$offset`.
  Register Offset = offset;
  /// Holds `$handler`.
  Register Handler = handler;
  /// After the epilogue: frees a pushed return address and `$offset` more, and jumps to `$handler`.
  list<dag> Body = body;
}
