//! # Immediates, symbols and conditions
//!
//! A `code` field holds a Rust expression over `value`, an `i64`. It may use `let`, `if`, integer
//! literals, `+ - * / % & | ^ ! << >>` (which wrap), comparisons, `&& ||`, casts to integer types,
//! and the methods `abs`, `min`, `max`, `count_ones`, `leading_zeros`, `leading_ones`,
//! `trailing_zeros`, `trailing_ones`, `rotate_left` and `rotate_right`. Every integer is an `i64`,
//! or after `as u64` a `u64`; a cast to a narrower type truncates and extends again.

/// A word that assembly has for a number.
class NumberName<int number, string name> {
  /// The number.
  int Number = number;
  /// The word.
  string Name = name;
}

/// A set of integers. The IR keeps every constant sign-extended from its type, and `true` as 1; a
/// float is its bits. A vector constant matches if all its lanes hold the same such number.
///
///     def even_byte : Imm<0, 254, 2>;
///     def power_of_two : Imm<1, 0x4000000000000000> { let Predicate = [{ value.count_ones() == 1 }]; }
class Imm<int min, int max, int step = 1> : OperandType {
  /// The least.
  int Min = min;
  /// The greatest.
  int Max = max;
  /// Each is a multiple of this.
  int Step = step;
  /// A further test.
  code Predicate = ?;
  /// Members for the checks and tests to try, where the predicate rejects the usual edge values.
  list<int> Examples = [];
  /// As an operand, it may be a symbol too.
  bit OrSymbol = 0;
  /// The members that assembly has words for. A number's first word is printed.
  list<NumberName> NumberNames = [];
  /// It has no other members, and assembly takes no numbers for it.
  bit IsNamedOnly = 0;
  /// If not 0, assembly also takes a number that differs from a member only above so many bits.
  int Wraps = 0;
  /// Where an encoding holds all those bits, a listing shows them as an unsigned number.
  bit IsListedUnsigned = 0;
}

/// The numbers from 0 up that have these words, less those whose word is empty.
///
///     def rounding : Words<["near", "zero", "", "up"]>;
class Words<list<string> words, list<NumberName> synonyms = []> : Imm<0, !sub(!size(words), 1)> {
  let NumberNames = !foreach(at, !filter(at, !range(words), !not(!empty(words[at]))),
                             NumberName<at, words[at]>) # synonyms;
  let IsNamedOnly = 1;
}

/// What a signed field of `width` bits holds, scaled by `shift` bits.
class SImm<int width, int shift = 0>
    : Imm<!shl(-1, !add(width, shift, -1)), !shl(!xor(!shl(-1, !sub(width, 1)), -1), shift),
          !shl(1, shift)>;
/// What an unsigned field of `width` bits holds, scaled by `shift` bits.
class UImm<int width, int shift = 0>
    : Imm<0, !shl(!sub(!shl(1, width), 1), shift), !shl(1, shift)>;

/// One or more registers as a number, with bit 0 for the first of the list. Text names them with
/// commas between, and may write a run as `r4-r7`. A meaning tests its bits with `slice`.
///
///     def Pushed : RegisterSet<[R4, R5, R6, R7, LR]>;
class RegisterSet<list<Register> registers> : Imm<1, !sub(!shl(1, !size(registers)), 1)> {
  /// At most 62.
  list<Register> Registers = registers;
}

/// Any constant.
def imm : SImm<64>;

/// The offset of an operand that lives in memory.
def slot_offset : SImm<32>;

/// A function from one immediate to another, applied as `(name $x)`.
///
///     def negated : Transform<[{ -value }]>;
class Transform<code body> {
  /// The expression.
  code Body = body;
  /// From the bits of a field back to the argument, for the disassembler. For bits that stand for
  /// none, it gives a number that the operand does not accept. A chain of shifts, sums, products,
  /// masks and negations needs none.
  code Undo = ?;
}

/// In an encoding or a condition, `(sum $a, $b)` is two operands added.
def sum;

/// A branch target at a distance in `range` from the start of the instruction. A branch that does
/// not reach becomes its `Expansion`, or else its `Inverse` round a jump.
class Label<Imm range> : OperandType {
  /// The distances that some encoding holds.
  Imm Range = range;
}

/// The address of a symbol, plus a small offset if it is `local`. In a pattern, the kind says which
/// symbols match. As the type of an operand, use `symbol`.
class Symbol<int ways> : OperandType {
  /// A set of bits, one for each kind below.
  int Ways = ways;
}
// `cargo xtask reference` writes what follows from isa/src/reach.rs.
/// At a fixed distance from the code.
def local : Symbol<1>;
/// A `local` address that is a multiple of 4, for a relocation that drops its low bits.
def local_by_4 : Symbol<64>;
/// A `local` address that is a multiple of 8.
def local_by_8 : Symbol<128>;
/// Perhaps in another library.
def preemptible : Symbol<2>;
/// Weak and undefined, so perhaps null.
def weak : Symbol<4>;
/// `preemptible` or `weak`: its address is in the global offset table.
def external : Symbol<6>;
/// Any symbol that is not thread-local.
def symbol : Symbol<7>;
/// A thread-local variable of the executable. Its pattern gives its address in this thread.
def local_exec : Symbol<8>;
/// A thread-local variable whose offset is in the global offset table.
def initial_exec : Symbol<16>;
/// Any other thread-local variable. It stands only in `(call dynamic_tls:$name)`, which counts as a
/// C call without arguments that returns the variable's address.
def dynamic_tls : Symbol<32>;
// End of what `cargo xtask reference` writes.

/// A condition on operands: `(when A, B)` holds if all its arguments do. `Kind:$x` holds if `$x` is
/// that register, is in that class, list or `Imm`, equals that number, or is a `symbol` or `none`.
def when;
/// In a condition: one of its arguments holds.
def either;
/// In a condition: not all of its arguments hold.
def unless;
/// In a condition: its two operands are the same. In a `Case`, one may be a `part`.
def same;
/// An absent part of an address. A template spells it `?`.
def none;

/// A way to print an instruction or an address. `$name` and `${name}` are operands, `${name:32}` is
/// a register by its `NameAt`, and `$$` is a dollar sign.
///
/// `${name+1}` is the next register of the operand's class. A number has its word if it has one.
/// `${name:d}` is in decimal, `${name:x}` in hexadecimal, `${name:x32}` the same for its low bits,
/// `${name:016x}` padded with zeros, and `${name:f}` the double that has its bits.
class Syntax<dag condition, string text> {
  /// When to print it so.
  dag When = condition;
  /// The format.
  string Text = text;
}

/// A byte that changes the instruction after it. Several may come in any order.
///
///     def Far : Prefix<0x64, ["far"]> { let BeforeAddress = "far:"; }
class Prefix<int byte, list<string> words> {
  /// Its value.
  int Byte = byte;
  /// Its words as a statement, or before an instruction. A listing shows the first.
  list<string> Words = words;
  /// The text that it puts before an address whose mode lists it.
  string BeforeAddress = "";
  /// If not 0, the width at which such an address then names its registers.
  int AddressWidth = 0;
  /// Encodings have it among their own bytes. They have several in the order of their records.
  bit IsInEncodings = 0;
  /// It may go with any instruction, and has a line of its own in a listing where it comes first.
  /// It is written after the instruction's own prefixes whose records are earlier.
  bit StandsAlone = 0;
  /// Bytes that have it right after one of these are no instruction.
  list<int> NotAfter = [];
}

/// Lists the parts of an address.
def parts;

/// One shape of address, and the parts that it gives.
class Form<dag tree, dag values> {
  /// As in a `Pat`. `(iptr $x)` matches any address.
  dag Tree = tree;
  /// `(parts ...)`.
  dag Parts = values;
}

/// An operand with several parts. Encodings and conditions name the parts, and `Asm` the whole. A
/// template gives the parts one by one, or as `(Mode a, b)`.
///
/// If there are parts `$base` and `$offset`, the base may be a frame slot. An offset that then no
/// longer fits goes through `Frame.Scratch`. So it is with `$to_base` and `$to_offset`, which serve
/// the second address of an instruction.
///
///     def Short : AddressMode<(parts GPR:$base, SImm<8>:$offset),
///                             [Form<(add $b, SImm<8>:$o), (parts $b, $o)>,
///                              Form<(iptr $b), (parts $b, 0)>],
///                             [Syntax<(when), "[$base + $offset]">]>;
class AddressMode<dag operands, list<Form> forms, list<Syntax> syntax> : OperandType {
  /// `(parts Type:$name, ...)`.
  dag Parts = operands;
  /// The first that matches is taken.
  list<Form> Forms = forms;
  /// The first whose condition holds is printed.
  list<Syntax> Syntaxes = syntax;
  /// Texts that are read but not printed. A part that a text leaves out has the value that the
  /// condition gives it, or else one that a form does.
  list<Syntax> Spellings = [];
  /// Its texts in the `Dialect`.
  list<Syntax> InDialect = [];
  /// The address, as a meaning has values. An absent part is 0.
  dag Means = ?;
  /// The prefixes that change it.
  list<Prefix> AddressPrefixes = [];
}
