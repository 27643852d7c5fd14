//! # Intrinsics that are one instruction
//!
//! Such an intrinsic is a row of a table, with no types and no pattern. The call's values go to the
//! classes of the operands: a short vector as the low lanes of a register, and anything else by its
//! bits. An `Imm` takes a constant, or a vector with one in each lane, signed or unsigned. An
//! `AddressMode` takes a pointer. The results of the call are the first of the `Outs`.
//!
//! An `Intrinsic`, whose operands patterns can look into, comes before these.

/// Lists an instruction's inputs.
def ins;

/// Says that an instruction or a macro does an intrinsic.
///
/// Of the rows that fit a call, the one that needs most features is taken, then the one with the
/// fewest inputs in registers, and then the first. If none fits, an intrinsic that all targets have
/// is done in the usual way, and any other is refused.
///
///     def : DirectIntrinsic<"llvm.mine.below", (ABOVE $b, $a)>;
class DirectIntrinsic<string name, dag inputs = (ins), list<string> overloads = [],
                      dag condition = (when)> {
  /// As LLVM IR spells it. The types that end it may be left out.
  string Name = name;
  /// The instruction with its inputs, tied ones too. Each is a number, a register, one of the
  /// call's arguments `$a` to `$h`, or a transform of one. In an instruction's `Intrinsics`, `ins`
  /// stands for the instruction, and `(ins)` alone gives it the arguments in order.
  dag Inputs = inputs;
  /// If not empty, the name goes on with a dot and one of these, whose place is `$overload`. An
  /// empty one only keeps a place.
  list<string> Overloads = overloads;
  /// A condition on the arguments that are constants.
  dag When = condition;
  /// It runs even if nothing uses its result, and stays in its place among loads and stores. So
  /// does any call that takes a pointer, takes nothing, or gives other than one value.
  bit HasEffect = 0;
}

/// Gives an instruction its one intrinsic.
///
///     def AVERAGE : Arithmetic<0b110>, Implements<"llvm.mine.average">;
class Implements<string name, dag inputs = (ins), list<string> overloads = []> {
  /// As in `Instruction`.
  list<DirectIntrinsic> Intrinsics = [DirectIntrinsic<name, inputs, overloads>];
}

/// Says that an instruction does a shuffle of the 128-bit vectors `$a` and `$b`, or of `$a` alone.
/// It is used where no pattern does a shuffle at once.
///
///     def : Permutation<[1, 0, 3, 2, 5, 4, 7, 6], (SWAP_LOW_BYTES $a)>;
class Permutation<list<int> bytes, dag instruction> : DirectIntrinsic<"", instruction> {
  /// For each of the result's first bytes, its place in `$a`, or from 16 on in `$b`.
  list<int> Bytes = bytes;
}

/// Says that an instruction loads or stores two, three or four vectors whose lanes lie in turn in
/// memory. `verb` is "load" or "store". Its arguments are any vectors to store and then the
/// address, and its overloads are the types of the vectors, as `"v8i16"`. It is used for shuffles
/// of that shape.
///
///     let Intrinsics = [InterleavedAccess<"load", 3, (ins $a), ["v16i8"]>];
class InterleavedAccess<string verb, int ways, dag inputs, list<string> types>
    : DirectIntrinsic<"llvm.interleaved."#verb#ways, inputs, types>;
