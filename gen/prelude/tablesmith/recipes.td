//! # Helpers of the prelude's lowerings

/// A value with each group of bits under `mask` swapped with the one `distance` above it.
class Swapped<dag value, int distance, int mask> {
  /// The tree, for an `Expand`.
  dag Value = (seq value:$x, (or (and (lshr $x, distance), mask), (shl (and $x, mask), distance)));
}

/// A value with each set bit copied `distance` down.
class Smeared<dag value, int distance> {
  /// The tree, for an `Expand`.
  dag Value = (seq value:$x, (or $x, (lshr $x, distance)));
}

/// The upper half of the unsigned product of `$a` and `$b`, from the products of their halves.
class UpperProduct<ValueType type> {
  defvar half = !div(type.Bits, 2);
  defvar low = !sub(!shl(1, half), 1);
  /// The tree, for an `Expand`.
  dag Value = (seq (and $a, low):$a0, (lshr $a, half):$a1, (and $b, low):$b0, (lshr $b, half):$b1,
                   (add (mul $a1, $b0), (lshr (mul $a0, $b0), half)):$t,
                   (add (mul $a0, $b1), (and $t, low)):$u,
                   (add (add (mul $a1, $b1), (lshr $t, half)), (lshr $u, half)));
}

/// A type with the letters that the runtime has for it.
class RuntimeType<ValueType type, string letters, string mathSuffix = ""> {
  /// The type.
  ValueType Type = type;
  /// As in `__adddf3`.
  string Letters = letters;
  /// As in `sqrtf`.
  string MathSuffix = mathSuffix;
}

/// A function of the mathematical library.
class MathFunction<Operation op, string name = !cast<string>(op)> {
  /// What it does.
  Operation Op = op;
  /// Its name for `double`.
  string Name = name;
}
