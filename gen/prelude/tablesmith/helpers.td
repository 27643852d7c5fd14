//! # Helpers
//!
//! The [runtime](runtime.md) has libgcc's functions, and gives one a further name where a
//! `LibraryCall` has that for its operation. These records serve an ABI that asks for more.

/// A further name for a function of the runtime, as other compilers may call it.
///
///     def : HelperName<"__mine_copy", "memcpy">;
class HelperName<string name, string usual> {
  /// The new name.
  string Name = name;
  /// The runtime's own.
  string Usual = usual;
}

/// Functions of the library that follow another convention than C's. Library calls of these names
/// follow it, and so does what the runtime has under them.
///
///     def : HelperConvention<["__mine_multiply"], InPairs>;
class HelperConvention<list<string> functions, CallingConv convention> {
  /// Names that a `LibraryCall`, a `libcall` or a `HelperName` gives.
  list<string> Functions = functions;
  /// The convention.
  CallingConv Follows = convention;
}

/// A function of the runtime that is written in assembly. It replaces any other of its name.
///
///     def : AssemblyHelper<"__mine_clear", ["mov a2, a1", "li a1, 0", "tail memset"]>;
class AssemblyHelper<string name, list<string> lines> {
  /// Its symbol.
  string Name = name;
  /// What follows its label.
  list<string> Lines = lines;
}
