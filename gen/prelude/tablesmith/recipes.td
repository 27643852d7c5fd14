// What the prelude's own lowerings are written with.

// A value with each group of bits under `mask` swapped with the one `distance` above it.
class Swapped<dag value, int distance, int mask> {
  dag Value = (seq value:$x, (or (and (lshr $x, distance), mask), (shl (and $x, mask), distance)));
}

// A value with each set bit copied `distance` down.
class Smeared<dag value, int distance> { dag Value = (seq value:$x, (or $x, (lshr $x, distance))); }

// A type with the letters that the runtime has for it.
class RuntimeType<ValueType type, string letters, string mathSuffix = ""> {
  ValueType Type = type;
  string Letters = letters;
  string MathSuffix = mathSuffix;
}
