//! # Encodings and instructions

/// A field that the linker fills in, or for a label the compiler itself.
///
/// To serve labels, a record adds a field `Bits`: the bits of the word, from those of `value`.
///
///     def R_NEAR : Relocation<7> { bits<16> Bits = {value{8...1}, 0b00000000}; }
class Relocation<int elfType> {
  /// Its number in ELF.
  int ElfType = elfType;
  /// It counts from the end of the instruction, rather than from the start of its word.
  bit FromEnd = 0;
  /// A number to add to the symbol.
  int Bias = 0;
  /// The distance to the label.
  bits<64> value;
}

/// Lists relocations, as `(fixups R_NEAR:$target)`.
def fixups;
/// Lists new names for operands, as `(derive (seq $rd):$reg, (negated $imm):$minus)`.
def derive;

/// Some bytes of an instruction. A `OneOf` that is named with `def` becomes one shared table.
class Encoding {
  /// When it applies.
  dag When = (when);
  /// Names that it, its condition and all within it may use besides the operands.
  dag Derived = (derive);
}

/// One little-endian word of up to 64 bits, given by a field `Inst` that a subclass adds.
///
/// Any `bits` field that is left unset stands for the operand of its name: a register's `Encoding`,
/// or an immediate.
///
///     class Immediate<bits<4> opcode> : Word {
///       bits<4> rd;  bits<8> imm;
///       bits<16> Inst = {opcode, rd, imm};
///     }
class Word : Encoding {
  /// The relocations that patch this word. One does nothing for an operand that is a number.
  dag Fixups = (fixups);
}

/// One fixed byte.
class Byte<bits<8> byte> : Word {
  /// Its value.
  bits<8> Inst = byte;
}

/// Encodings one after the other. It applies where its own condition and all of theirs hold.
class Concat<list<Encoding> pieces> : Encoding {
  /// From the lowest address up.
  list<Encoding> Pieces = pieces;
}

/// Fixed bytes.
class Bytes<list<int> bytes> : Concat<!foreach(byte, bytes, Byte<byte>)>;

/// The first of several encodings that applies. If none does, the instruction has no encoding.
class OneOf<list<Encoding> choices> : Encoding {
  /// The shortest first.
  list<Encoding> Choices = choices;
}

/// Marks an encoding that merely saves bytes: where it applies, a later choice means the same.
///
/// Any other choice is *required*, as a prefix is that a register needs. Where that applies, the
/// bytes of a later choice would be another instruction, or none.
///
///     def Compressed : Word, Shorter { ... }
class Shorter;

/// An encoding under a condition.
class If<dag condition, Encoding encoding> : Concat<[encoding]> { let When = condition; }

/// An encoding under a condition, which merely saves bytes.
///
///     [ShorterIf<(when SImm<8>:$imm), WithByte>, WithWord]
class ShorterIf<dag condition, Encoding encoding> : If<condition, encoding>, Shorter;

/// An encoding that is there under a condition, and else left out.
class Only<dag condition, Encoding encoding> : OneOf<[If<condition, encoding>, Concat<[]>]>;

/// An encoding with further names for its operands.
class With<dag names, Encoding encoding> : Concat<[encoding]> { let Derived = names; }

/// In a template, `(label $name)` marks a place that its other instructions may name.
def label;
/// In a template, `(part $x, 0)` is the first of the `Parts` of a register.
def part;

/// One way to carry out a macro or a frame step.
///
/// Its body is a *template*: instructions on real registers, each with its results, its temporaries
/// and its inputs, less any input that is tied. An argument is a `$name`, a register, a number, a
/// transform, or in quotes the name of a function.
///
/// If the body changes the flags and the macro does not say so, the case is taken only where they
/// are dead.
class Case<dag condition, list<dag> body> {
  /// When it applies.
  dag When = condition;
  /// The template.
  list<dag> Body = body;
}

/// A case that always applies.
class Always<list<dag> body> : Case<(when), body>;

/// What an instruction leaves in the upper bits of its result's register. Extensions that would
/// change nothing are then dropped.
class UpperBits<string kind, int width = 0> {
  /// Which of the kinds below it is.
  string Kind = kind;
  /// How many low bits are free.
  int Width = width;
}
/// Copies of the sign of the low `width` bits.
class SignAbove<int width> : UpperBits<"Sign", width>;
/// Zeros above the low `width` bits.
class ZeroAbove<int width> : UpperBits<"Zero", width>;
/// The instruction sign-extends its input from `width` bits, and does nothing else.
class SignExtends<int width> : UpperBits<"SignExtends", width>;
/// The instruction zero-extends its input from `width` bits, and does nothing else.
class ZeroExtends<int width> : UpperBits<"ZeroExtends", width>;
/// Whatever holds for all its inputs, as for `or`, a select or a constant.
def LikeInputs : UpperBits<"LikeAll">;
/// As `LikeInputs`, and zeros where any input has them, as for `and`.
def Masked : UpperBits<"Masked">;

/// Lists an instruction's results.
def outs;
/// Lists an instruction's inputs.
def ins;
/// Lists the registers that a macro needs for itself.
def temps;

/// A machine instruction.
///
///     def ADDI : Instruction<(outs GPR:$rd), (ins GPR:$rs, SImm<8>:$imm), "addi\t$rd, $imm",
///                            [Immediate<0b0001>]> { let Constraints = "$rd = $rs"; }
class Instruction<dag results, dag inputs, string asm, list<Encoding> encodings> {
  /// `(outs Type:$name)`. A pattern takes the first as the value.
  dag Outs = results;
  /// `(ins Type:$name, ...)`.
  dag Ins = inputs;
  /// `(temps Class:$name, ...)`. They share a register with no other operand.
  dag Temps = (temps);
  /// Its text, as a `Syntax` has it.
  string Asm = asm;
  /// Other texts, which come first where their conditions hold.
  list<Syntax> Aliases = [];
  /// The first whose condition holds is taken. Together they must hold every operand.
  list<Encoding> Encodings = encodings;
  /// What it becomes where no encoding fits.
  list<Case> Expansion = [];
  /// `"$result = $input"` puts an input in the register of a result.
  string Constraints = "";
  /// The results are written before the last input is read.
  bit EarlyResult = 0;
  /// The first two inputs may be swapped, so that the one that dies is the tied one.
  bit Commutable = 0;
  /// The registers and the `Flags` that it destroys. No input is allocated to one of them.
  list<Register> Defs = [];
  /// The `Flags` that it reads.
  list<Register> Uses = [];
  /// For a conditional branch, the name of the one with the opposite condition and the same operands.
  string Inverse = ?;
  /// For a load or a store of `(register, $base, $offset, ...)`, the name of one that does two at
  /// `(lower, upper, $base, $offset)`. The step of that offset is the size of one access.
  string Pair = ?;
  /// See `UpperBits`.
  UpperBits Upper = ?;
  /// Another instruction that has the same bits for some operands.
  Instruction AliasOf = ?;
  /// Between patterns of one size, the one whose instructions cost less wins.
  int Cost = 1;
}

/// One instruction until registers are allocated, and then others.
///
///     def CLEAR : Macro<(outs GPR:$rd), (ins), [Always<[(XOR $rd, $rd, $rd)]>]>;
class Macro<dag results, dag inputs, list<Case> cases> : Instruction<results, inputs, "", []> {
  let Expansion = cases;
}

/// What an instruction becomes if one input is in its spill slot, which saves a reload. In the
/// cases, that input stands as the `$base` of an address, and the last case always applies.
///
///     def : Fold<ADD, "rs", [Always<[(ADD_MEMORY $rd, $rs, 0)]>]>;
class Fold<Instruction inst, string input, list<Case> cases> {
  /// The instruction.
  Instruction Of = inst;
  /// The name of an input that may be any register of a class.
  string Input = input;
  /// The first that applies is taken.
  list<Case> Cases = cases;
}
