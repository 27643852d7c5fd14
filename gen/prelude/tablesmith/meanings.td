//! # Meanings
//!
//! An instruction's `Does` lists its effects: `(set place, value)`, `(store value, address)`,
//! `(trap)`, and `(when test, effect, ...)`. All values are read before any effect happens, and of
//! two effects on one place the later wins. `(seq value:$name, ...)` among them only names values.
//!
//! A value is a tree of the core operations and of those below. Its leaves are numbers, operands,
//! registers, `State`s, `PC`, `NEXT` and `undefined`. `(...):$name` names a value for all that follows.
//!
//! A register gives as many of its low bits as its place in the tree wants, and a number is cut to
//! them. Where nothing says how many, `(Type x)` does, or else it is all of the operand. On vectors,
//! each scalar operation goes lane by lane. Where the IR promises no value, as for a shift by the
//! whole width, the value is `undefined`. A NaN that an operation makes is the positive quiet one.

/// `(set place, value)` writes a register, a `State` or `PC`. The value fills the place, or else
/// has a type for which a `Holding` fills the rest.
def set;
/// As a place, the instruction's first operand.
def result;
/// `(in_run $x, 2)` is the third register of an operand that is a `RegisterRun`, as a value or a
/// place.
def in_run;
/// The address of the instruction. As a place, where the program goes on.
def PC;
/// The address after the instruction, and after its `DelaySlots`.
def NEXT;
/// Any bits.
def undefined;
/// `(slice x, low, width)` is `width` bits of `x`, from bit `low` up.
def slice;
/// `(join high, ..., low)` is the bits of its operands, the highest first.
def join;
/// `(sized width, x)` makes `x` an integer of 1 to 128 bits.
def sized;
/// `(lanes count, Type, x)` makes `x` a vector of any length.
def lanes;
/// In `(rounded mode, x)`, the operations of `x` round to the nearest even (0), toward zero (1), down
/// (2), up (3) or to the nearest away from zero (4). Without it, they round as in the IR.
def rounded;
/// `(exceptions x)`, where `x` is one operation that rounds, has five bits. From the highest, they
/// are: invalid, division by zero, overflow, underflow (after rounding) and inexact.
def exceptions;
/// `(signals x)` is whether a float is a signalling NaN.
def signals;
/// `(saturated (fptosi x))`, or `fptoui`, gives the nearest integer that fits, and 0 for a NaN.
def saturated;
/// In a relocation, `(got x)` is the address of an entry that the linker makes, and that holds `x`.
def got;

/// A part of the processor's state that is no operand, such as a flag or a rounding mode.
///
///     def Carry : State<1>;
class State<int width> {
  /// How many bits it has.
  int Width = width;
  /// The value that it always has in compiled code, if there is one.
  int Usual = ?;
  /// The `Flags` that it is one of. An instruction that sets or reads it has those among its `Defs`
  /// or `Uses`.
  Flags Within = ?;
  /// The symbol whose address it is. A relocation can then count from a symbol that templates name.
  string AddressOf = ?;
}

/// Says which flag passes the carry from one link of a chain, such as `add_first`, to the next.
/// The links are selected together, so only what keeps the flags comes between them.
///
///     def : CarryChain<Carry>;
class CarryChain<State flag, bit invertsBorrow = 0> {
  /// It has one bit.
  State Flag = flag;
  /// A subtraction sets it if it does not borrow.
  bit InvertsBorrow = invertsBorrow;
}

/// What a register has above a value of a type, up to a width or with 0 to its top. Without one,
/// an `i1` has zeros above it, and any other value anything.
class Holding<ValueType type, string fill, int upTo> {
  /// The type.
  ValueType Type = type;
  /// Which of the kinds below it is.
  string Fill = fill;
  /// Above so many bits, there may be anything.
  int UpTo = upTo;
}
/// Zeros.
///
///     def : ZeroFilled<i1, upTo = 8>;
class ZeroFilled<ValueType type, int upTo = 0> : Holding<type, "Zeros", upTo>;
/// Ones.
class OneFilled<ValueType type, int upTo = 0> : Holding<type, "Ones", upTo>;
/// Copies of its top bit.
///
///     def : SignFilled<i1>;
class SignFilled<ValueType type, int upTo = 0> : Holding<type, "Sign", upTo>;

/// Gives an instruction its `Does`.
///
///     def BRK : Plain<0x00>, Doing<[(trap)]>;
class Doing<list<dag> effects> {
  /// The effects.
  list<dag> Does = effects;
}

/// An instruction that does nothing but compute its first operand.
///
///     def ADD : Arithmetic<0b000>, Gives<(add $rs1, $rs2)>;
class Gives<dag value> : Doing<[(set result, value)]>;
