//! # Inline assembly
//!
//! These records stand by themselves, and of two for one name the later counts. Without any, a
//! target has the constraints `r`, `i`, `n`, `s`, `E`, `F`, `g`, `X`, digits and its registers'
//! names, and the modifiers `c`, `n` and `l`. An `InlineDialect` adds `m`, `o`, `V`, `p` and `a`.

/// Any record of this chapter.
class InlineRule;

/// What some codes of a constraint string mean. Several records for one code are its alternatives.
class InlineConstraint<list<string> codes> : InlineRule {
  /// As LLVM IR has them, but without `^` or braces: `"I"`, `"cr"`, `"@ccz"`.
  list<string> Codes = codes;
}

/// Any register of one of some classes. The class is that which holds the operand's type, or else
/// the narrowest type with room for its bits. A wider integer takes several registers.
class RegisterConstraint<list<string> codes, list<RegisterClass> classes>
    : InlineConstraint<codes> {
  /// They may be classes that only narrow others.
  list<RegisterClass> Classes = classes;
}

/// One register.
class FixedConstraint<list<string> codes, list<Register> registers> : InlineConstraint<codes> {
  /// The first has the operand, and the others what does not fit there.
  list<Register> Registers = registers;
}

/// A constant, read with its sign or else without.
class ImmediateConstraint<list<string> codes, Imm range> : InlineConstraint<codes> {
  /// Those that it takes.
  Imm Range = range;
}

/// The constant 0, as the register that reads so.
class ZeroConstraint<list<string> codes, Register zero> : InlineConstraint<codes> {
  /// The register.
  Register Zero = zero;
}

/// A symbol plus a constant.
class SymbolConstraint<list<string> codes> : InlineConstraint<codes>;

/// Memory whose address is in a register, with no offset.
class BaseConstraint<list<string> codes> : InlineConstraint<codes>;

/// An output that says whether the template has left a condition in the flags.
class FlagConstraint<list<string> codes, Instruction read> : InlineConstraint<codes> {
  /// It makes that `i1`, its one operand, and leaves the flags as they are.
  Instruction Read = read;
}

/// How operands are spelt in a template.
class InlineDialect<string memory> : InlineRule {
  /// The word after `asm` that asks for it, if it is not the usual one.
  string Keyword = "";
  /// Which text of `$(first$|second$)` it takes, from 0.
  int Variant = 0;
  /// The lines before and after a template.
  string Enter = "";
  /// See `Enter`.
  string Leave = "";
  /// What `$$` in a template stands for.
  string Dollar = "$";
  /// The `$prefix` of a register.
  string RegisterPrefix = "";
  /// The `$prefix` of a constant.
  string ImmediatePrefix = "";
  /// The `$prefix` of a symbol.
  string SymbolPrefix = "";
  /// The format of memory at `$base + $offset`.
  string Memory = memory;
  /// The offsets that `m` may have. Without these, its whole address is in the register.
  Imm Offsets = ?;
  /// The format of memory at a `$symbol` that is `local`, if that needs no register.
  string NamedMemory = ?;
}

/// How `${0:letter}` prints each kind of operand, or with no letter `$0`. It is an error on a kind
/// that has no format. `$prefix` is the dialect's for that kind.
class InlineModifier<string letter> : InlineRule {
  /// One letter, or none.
  string Letter = letter;
  /// It may have `$name`, `${name:width}`, `$sized` for the name at the operand's own width,
  /// `$number` for the encoding, `$low` and `$high` for the parts, `$listed`, and `$address` for
  /// the memory that it points at.
  string OnRegister = ?;
  /// It may have `$value` and `$negated`.
  string OnImmediate = ?;
  /// For the constant 0, in place of `OnImmediate`.
  string OnZero = ?;
  /// It may have `$value`, and `$address` for the memory there.
  string OnSymbol = ?;
  /// It may have `$address`.
  string OnMemory = ?;
  /// For memory at a symbol, in place of `OnMemory`. It may have `$value` too.
  string OnNamedMemory = ?;
  /// It is added to an `$address`.
  int Displacement = 0;
  /// The `$listed` of each register, by its encoding.
  list<string> Listed = [];
  /// The `$suffix` of any kind of operand, by its width.
  list<NameAt> Suffixes = [];
}

/// Further names by which constraints and clobbers mean a register.
class InlineNames<list<string> names, Register register> : InlineRule {
  /// In small letters.
  list<string> Names = names;
  /// The register.
  Register Named = register;
}

/// The same for the members of a class.
class InlineNumbers<list<string> names, RegisterClass of> : InlineRule {
  /// In small letters, with `#` for a register's encoding.
  list<string> Names = names;
  /// The class.
  RegisterClass Class = of;
}

/// Names that only clobbers may have: of a part of a register, of several, or of one that the
/// description lacks. A clobber that no record knows is an error.
class InlineClobber<list<string> names, list<Register> registers = []> : InlineRule {
  /// In small letters. `#` is any number that makes no register's name.
  list<string> Names = names;
  /// What such a clobber destroys.
  list<Register> Registers = registers;
}
