//! # Encodings and instructions

/// Several results in order. The last is the value, and may be a plain `$name`.
def seq;

/// The text round a symbol that asks for a relocation, with `$x` for the symbol.
///
///     def High : Modifier<"%hi($x)"> { let OfNumber = high20; }
class Modifier<string text> {
  /// The format. One that starts with `$x` may stand before an addend too, as in `x@GOT+4`.
  string Text = text;
  /// What it makes of a plain number, if it takes those.
  Transform OfNumber = ?;
}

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
  /// Else it counts from so many bytes past that start, where ELF has no addend to say so.
  int Ahead = 0;
  /// A number to add to the symbol.
  int Bias = 0;
  /// If not 0, it counts in pages with so many bits of address, from the page of its word.
  int PageBits = 0;
  /// Its value is the distance to the symbol itself, and to no table's entry for it. With `Bits`,
  /// the assembler then fills it in for a local symbol of the same section.
  bit IsDistance = 0;
  /// Its symbol is thread-local, which a linker wants to be told. By default, the name says.
  bit IsThreadLocal = !match(NAME, "TLS|TPREL|TPOFF");
  /// How assembly text asks for it. Without one, it is for a bare symbol.
  Modifier WrittenAs = ?;
  /// The relocations that the assembler takes in its place for other modifiers.
  list<Relocation> Kin = [];
  /// What it leads to, as a meaning has values, where `$x` is the address of its symbol.
  dag Refers = (seq $x);
  /// The number that its operand then is to `Does`, where `$x` is what it leads to. For a label of a
  /// template, `$x` and `PC` are those of the instruction there.
  dag Fills = ?;
  /// The distance to the label.
  bits<64> value;
}

/// A relocation that assembly text asks for with a modifier.
class Modified<int elfType, Modifier modifier> : Relocation<elfType> { let WrittenAs = modifier; }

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

/// One word of up to 64 bits, given by a field `Inst` that a subclass adds. Its bytes are in the
/// `Target`'s `InstructionOrder`.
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
  /// A mask of the bits that the processor does not look at. They are written as `Inst` has them.
  int Ignored = 0;
}

/// A word as manuals draw it, the highest bit first. A letter is a bit of the operand of that name,
/// down to its bit 0, and `-` a bit that is written as 0 and not looked at. Spaces do not count.
///
///     Lettered<"0001 dddd iiiiiiii">
class Lettered<string letters> : Word {
  /// The drawing.
  string Letters = letters;
}

/// No bytes, but further `Fixups` for the next word. They replace its own for their operands.
class NextHas<dag relocations> : Lettered<""> { let Fixups = relocations; }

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

/// Marks an encoding whose bytes are those of another instruction that does the same. It is written
/// where it applies, and never read as this one.
class Borrowed;

/// An encoding under a condition.
class If<dag condition, Encoding encoding> : Concat<[encoding]> { let When = condition; }

/// An encoding under a condition, which merely saves bytes.
///
///     [ShorterIf<(when SImm<8>:$imm), WithByte>, WithWord]
class ShorterIf<dag condition, Encoding encoding> : If<condition, encoding>, Shorter;

/// An encoding under a condition, which is another instruction's.
class BorrowedIf<dag condition, Encoding encoding> : If<condition, encoding>, Borrowed;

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
///
///     let Upper = SignExtends<8>;
class SignExtends<int width> : UpperBits<"SignExtends", width>;
/// The instruction zero-extends its input from `width` bits, and does nothing else.
class ZeroExtends<int width> : UpperBits<"ZeroExtends", width>;
/// Whatever holds for all its inputs, as for `or`, a select or a constant.
def LikeInputs : UpperBits<"LikeAll">;
/// As `LikeInputs`, and zeros where any input has them, as for `and`.
def Masked : UpperBits<"Masked">;
/// Zeros where any input has them and above the low `width` bits, as for an `and` of so many bits.
class MaskedBelow<int width> : UpperBits<"MaskedBelow", width>;

/// A state that directives turn on and off, and that a file starts with as `Target.Preamble`
/// leaves it. In a directive here, `*` is any text and spaces do not count.
///
///     def Uncompressed : Setting<[".option norvc"], [".option rvc"]>;
class Setting<list<string> on, list<string> off> {
  /// The directives that turn it on.
  list<string> On = on;
  /// Those that turn it off.
  list<string> Off = off;
}

/// Lists an instruction's results.
def outs;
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
  /// Its effects, as [Meanings](#meanings) has them. A macro has those of its expansion.
  list<dag> Does = ?;
  /// The trees that its `Does` amounts to are patterns for it, where no `Pat` has them.
  bit IsPattern = 1;
  /// The intrinsics that it does by itself.
  list<DirectIntrinsic> Intrinsics = [];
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
  /// So many instructions after it, up to 4, run before its write of `PC` takes effect, whether or
  /// not it branches. Its other effects come first, and `NEXT` is the address after those
  /// instructions. A template leaves them out, but for a `Pseudo`'s: the compiler fills the slots.
  int DelaySlots = 0;
  /// For a load or a store of `(register, $base, $offset, ...)`, the name of one that does two at
  /// `(lower, upper, $base, $offset)`. The step of that offset is the size of one access.
  string Pair = ?;
  /// See `UpperBits`.
  UpperBits Upper = ?;
  /// Another instruction that has the same bits for some operands.
  Instruction AliasOf = ?;
  /// An instruction whose place it takes in a function with its features: in patterns, macros, moves
  /// and frame steps. It has the same operands, but may drop ties and fixed registers. It gets the
  /// other's `Fold`s and `Upper` if it has none, and is no pattern by itself.
  Instruction Replaces = ?;
  /// Between patterns of one size, the one whose instructions cost less wins.
  int Cost = 1;
  /// The compiler uses it only for a `DirectIntrinsic`. Its encodings then need not hold every
  /// operand.
  bit AssemblyOnly = 0;
  /// Bytes may be read as it. One whose text has several lines is never read.
  bit Decodes = 1;
  /// Text may be read as it.
  bit Parses = 1;
  /// Of the instructions that some bytes or some text could be, the greatest is taken. Then bytes
  /// go to the one that fixes most bits, and text to the compiler's, and else to the first defined.
  /// By default it is 1 for an `AliasOf`, and else 0.
  int Preference = ?;
  /// Texts that are read but not printed.
  list<Syntax> Spellings = [];
  /// Other first words for its texts. Text that two instructions of different `Access` could be by
  /// such a word is refused.
  list<string> Mnemonics = [];
  /// Encodings that are read but not written.
  list<Encoding> OtherEncodings = [];
  /// The prefixes that a listing may show before it by their words.
  list<Prefix> ListedPrefixes = [];
  /// Its texts in the `Dialect`, if those do not follow from the usual ones.
  list<Syntax> InDialect = [];
  /// The one of `Dialect.Accesses` that suits its address, if not all do.
  string Access = "";
  /// Its text is read only while all of these settings are on.
  list<Setting> Under = [];
  /// And only while none of these is.
  list<Setting> NotUnder = [];
  /// If not 0, the text gives a value in the place of its label. The assembler puts that in a pool
  /// entry of so many bytes, at the next `.ltorg` or the end of the section.
  int Pooled = 0;
}

/// One instruction until registers are allocated, and then others.
///
///     def CLEAR : Macro<(outs GPR:$rd), (ins), [Always<[(XOR $rd, $rd, $rd)]>]>;
class Macro<dag results, dag inputs, list<Case> cases> : Instruction<results, inputs, "", []> {
  let Expansion = cases;
}

/// A load of its one input from an *island*: a run of values among the instructions, after the load
/// and within its reach. Layout places islands where no instruction runs into them if it can, and
/// else jumps round them. Loads of one value share its entry. `asm` and `entry` are the text and
/// the one word of that entry, and `Does` says what the load gives.
///
///     def LITERAL : PooledValue<(outs GPR:$rd), (ins imm32:$value), LOAD_NEAR, ".long\t$value", Long>,
///                   Gives<(seq $value)>;
class PooledValue<dag results, dag inputs, Instruction load, string asm, Word entry>
    : Instruction<results, inputs, asm, [entry]> {
  /// It has the same results, and a `Label` for its one input. If the relocation of that has
  /// `PageBits`, the label's range counts from the start of the instruction's page.
  Instruction LoadedBy = load;
  let Decodes = 0;
  let Parses = 0;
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
