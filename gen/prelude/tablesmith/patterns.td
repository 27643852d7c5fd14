//! # Patterns and expansions

/// In a pattern, a constant that is read from memory. Its name is bound to the symbol of that
/// memory. It serves for each constant that no other pattern matches.
def pooled;

/// Selects instructions for a tree of operations.
///
/// A leaf of the tree is a number, or a `$name` with an optional type, set of types, class, `Imm`,
/// `Symbol` or `AddressMode`. A name that stands twice must be the same value. `(Type x)` fixes the
/// type of `x`, and `(Type Imm:$c)` alone matches a constant. Types that are left open take every
/// legal value that the instructions' classes allow.
///
/// The result is a tree of instructions with their inputs. `(INST ...):$name` lets a later part use
/// the same value. An address is one name that an `AddressMode` has bound, or `(Mode a, b)`. Any
/// other input is a name, a number, a register, a transform, or in quotes the name of a function.
/// One instruction that makes a constant or a symbol, and changes no flags, is
/// repeated wherever that is cheaper than keeping its value.
///
/// Of two patterns that match, the one of higher priority wins, then the larger, then the cheaper,
/// then the one that needs more features, then the one whose leaves accept less, then the one that
/// looks into the later operand. A tie beyond that is an error.
///
///     def : Pat<(add i32:$a, SImm<8>:$b), (ADDI $a, $b)>;
///     def : Pat<(i8 (trunc i32:$a)), (seq $a)>;
class Pat<dag tree, dag result> {
  /// What it matches.
  dag Tree = tree;
  /// What it makes.
  dag Result = result;
  /// Decides before size and cost do.
  int Priority = 0;
  /// An operation on two of its names, such as `(urem $a, $b)`, whose value is the one result that
  /// the pattern makes and does not use. If that operation stands just before, it costs nothing more.
  dag Also = ?;
}

/// In a built-in description, lets the instructions of some files be patterns for whoever includes
/// this record. So one can include instructions without their patterns. A description's own
/// instructions need none.
class PatternsOf<list<string> files> {
  /// Their names, without folders.
  list<string> Files = files;
}

/// What becomes of an operation that has no pattern without conditions.
///
/// Among those of the highest priority that lead to patterns, the first that calls no library is
/// taken, then a `LibraryCall`, then the first of any kind.
class Lowering {
  /// The prelude's have -1.
  int Priority = 0;
  /// If not empty, it is only for targets whose `Pointer` is one of these.
  list<ValueType> ForPointers = [];
}

/// In an expansion, `(result_type x)` gives `x` the type of the operation that is expanded.
def result_type;
/// In an expansion, `(operand_type x)` gives `x` the type of its first operand.
def operand_type;
/// In an expansion, `(double_type x)` makes `x` an integer twice as wide as the first operand.
def double_type;
/// In an expansion, `(width n)` is the first operand's width in bits, plus `n`.
def width;
/// In an expansion, the number that has its top bit alone set.
def signbit;
/// In an expansion, `(Type (libcall "name", ...))` calls a function.
def libcall;

/// For proofs, what a function returns that a `libcall` names.
class LibraryMeaning<string function, Types result, list<Types> operands, dag value> {
  /// The symbol.
  string Function = function;
  /// Its type.
  Types Result = result;
  /// The types of `$a`, `$b` and `$c`, or of fewer.
  list<Types> Operands = operands;
  /// As [Meanings](#meanings) has values.
  dag Means = value;
  /// As for a `Lowering`.
  list<ValueType> ForPointers = [];
}

/// Rewrites one scalar operation into others. A number is cut to the type of its place, where a
/// float takes it as its bits. A conversion of an integer to its own type does nothing.
///
///     def : Expand<(abs i32:$a), (smax $a, (sub 0, $a))>;
class Expand<dag from, dag to> : Lowering {
  /// One operation, with a name for each operand.
  dag From = from;
  /// A tree of operations, among which may be the description's `Intrinsic`s.
  dag To = to;
}

/// Does an operation by calling a function with its operands.
///
///     def : LibraryCall<sdiv, i32, i32, "__my_divide">;
class LibraryCall<Operation operation, Types result, Types operand, string function> : Lowering {
  /// The operation.
  Operation Op = operation;
  /// Its type.
  Types Result = result;
  /// The type of its first operand.
  Types Operand = operand;
  /// The symbol.
  string Function = function;
}
