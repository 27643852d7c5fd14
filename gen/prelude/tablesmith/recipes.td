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

/// A type with the letters that the runtime has for it.
class RuntimeType<ValueType type, string letters, string mathSuffix = ""> {
  /// The type.
  ValueType Type = type;
  /// As in `__adddf3`.
  string Letters = letters;
  /// As in `sqrtf`.
  string MathSuffix = mathSuffix;
}
