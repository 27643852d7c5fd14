//! # The assembly language
//!
//! The assembler and the disassembler run each instruction's syntax and encoding backwards. The
//! records here say the rest. None is listed anywhere, so a description that includes another has
//! them too.

/// A second way to write every instruction, which is read but not printed. An instruction's texts
/// are its usual ones as changed here, with any of its `Mnemonics`. An address has `InDialect`. No
/// symbol has the name of a register.
class Dialect<list<string> on, list<string> off> : Setting<on, off> {
  /// The operands, which commas part, come in the opposite order.
  bit ReversesOperands = 0;
  /// The characters of formats that it does without.
  string DroppedMarks = "";
  /// The words that may stand before an address to say the size of what it names. See `Access`.
  list<string> Accesses = [];
  /// The word before a symbol that is an immediate.
  string SymbolWord = "";
}

/// A directive of the processor's own that is another name of a common one.
///
///     def : Synonym<".half", ".2byte">;
class Synonym<string name, string common> {
  /// Its name.
  string Name = name;
  /// The common one.
  string Common = common;
}

/// Directives that change nothing which the assembler writes. The lines of `Preamble` are such.
class Harmless<list<string> directives> {
  /// As for a `Setting`.
  list<string> Directives = directives;
}

/// A directive that sets bits in `st_other` of the symbol that it names.
class SymbolMark<string name, int mark> {
  /// Its name.
  string Name = name;
  /// The bits.
  int Mark = mark;
}

/// A directive that adds a letter, without data, to the augmentation of a procedure's unwind data.
class FrameLetter<string name, string letter> {
  /// Its name.
  string Name = name;
  /// The letter.
  string Letter = letter;
}

/// A directive that makes the next label a function.
///
///     def : FunctionDirective<".entry">;
class FunctionDirective<string name> {
  /// Its name.
  string Name = name;
}

/// A relocation for data that the `Target` has no field for. Its `Kin` serve modifiers.
class DataRelocation<int width, Relocation relocation, bit isRelative = 0> {
  /// The bits of the data: 8, 16, 32 or 64.
  int Width = width;
  /// The relocation.
  Relocation Of = relocation;
  /// It counts from its own place.
  bit IsRelative = isRelative;
}

/// How text is cut into statements, and how a listing looks. A description has at most one.
///
/// With one, an instruction that does not come back from its bytes or from its text is an error
/// rather than a warning.
class AssemblyLanguage {
  /// What starts a comment that runs to the end of its line. So does `#` at the start of a line, and
  /// C's block comments are always there. By default `//`, and `#` unless some format has one.
  list<string> Comments = ?;
  /// The character that parts two statements of one line.
  string Separator = ";";
  /// The characters of formats that text may leave out.
  string OptionalMarks = "";
  /// A number in the place of a label is a distance from the instruction, and not an address.
  bit NumbersAreDistances = 1;
  /// In an expression, `>>` fills with the sign, and not with zeros.
  bit ShiftsKeepSign = 0;
  /// While this is on, no encoding that is `Shorter` or `Borrowed` is taken.
  Setting LongForms = ?;
  /// Instructions that do nothing, the longest first, if assemblers pad with others than `Target.Nops`.
  list<Instruction> Padding = [];
  /// The directive that notes all settings.
  string Save = "";
  /// The directive that brings back those which were last noted.
  string Restore = "";
  /// What a listing calls the format of files. By default, `elf32-` or `elf64-` and the target's name.
  string FileFormat = ?;
  /// A listing shows an instruction as words of up to so many bytes. By default, the alignment's.
  int ListedUnit = ?;
  /// The column at which an instruction's text starts after them: a multiple of 8.
  int ListedColumn = 24;
  /// If not empty, a listing shows a label as this text and its distance, and not by its address.
  string ListedHere = "";
  /// The offset in `.plt` of the first stub, by which a listing names the stubs.
  int FirstStub = 0;
  /// The size of each, or 0.
  int StubSize = 0;
}
/// That of a description which states none.
def UsualAssembly : AssemblyLanguage;

/// An instruction that the compiler never uses, and that need not say what it reads and writes.
///
///     def WAIT : AssemblyInstruction<(ins), "wait", [Byte<0x9b>]>;
class AssemblyInstruction<dag operands, string asm, list<Encoding> encodings>
    : Instruction<(outs), operands, asm, encodings> { let AssemblyOnly = 1; }

/// A pseudo-instruction: a text that stands for a template. Real instructions that were defined
/// earlier are tried first.
///
///     def : Pseudo<(ins GPR:$rd), "clear\t$rd", [(XOR $rd, $rd, $rd)]>;
class Pseudo<dag operands, string asm, list<dag> body, dag condition = (when)>
    : AssemblyInstruction<operands, asm, []> { let Expansion = [Case<condition, body>]; }

/// Instructions that the description lacks. Their encodings give only their length, so that a
/// listing shows one `<unknown>` for each and keeps in step.
class Opaque<dag operands, list<Encoding> encodings>
    : AssemblyInstruction<operands, "<unknown>", encodings> {
  let Parses = 0;
  let Preference = -100;
}

/// A text that is read but not printed. Its condition gives the operands that it leaves out.
///
///     let Spellings = [Spelling<"jalr\t$rs", (when RA:$rd, 0:$offset)>];
class Spelling<string text, dag condition = (when)> : Syntax<condition, text>;
