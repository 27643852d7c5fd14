//! # Features
//!
//! A plain `Feature` is settled for a whole `Target`. A `NamedFeature` is settled for each function:
//! that has those of its `"target-cpu"`, or else the target's *baseline*, and then what its
//! `"target-features"` add and take away. The assembler and the disassembler take every instruction.

/// An optional extension of a processor, which a `Target` lists in its `Features`.
///
///     def HasBitCount : Feature;
class Feature;

/// An extension that a function may have or lack. A target has at most 64.
///
///     def HasFloats : NamedFeature<"fp">;
///     def HasVectors : NamedFeature<"simd", [HasFloats]>;
class NamedFeature<string name, list<NamedFeature> implies = []> : Feature {
  /// As `"target-features"` spells it after `+` or `-`. Empty if only an `EnablingRequest` gives it.
  string Name = name;
  /// They come with it, and it goes with any of them.
  list<NamedFeature> Implies = implies;
  /// It is in the baseline, as it is if `Target.Features` lists it.
  bit InBaseline = 0;
  /// Lines that follow `Target.Preamble` in the text of a module that adds it to the baseline.
  list<string> Preamble = [];
  /// The same, for one in which no function has it, though the baseline does.
  list<string> PreambleWithout = [];
  /// Its part of `Target.Architecture`.
  string Mention = "";
  /// Bits of `e_flags` that are the other way round, where a module differs from the baseline in it.
  int ElfFlags = 0;
}

/// What some values of `"target-cpu"` have, in the place of the baseline.
///
///     def : Processor<["large", "larger"], [HasVectors]>;
class Processor<list<string> names, list<NamedFeature> has> {
  /// The values.
  list<string> Names = names;
  /// The features, to which those that they imply are added.
  list<NamedFeature> Has = has;
}

/// Makes a record depend on features. It is left out of each `Target` that lacks a plain one.
///
/// An `Instruction`, a `Pat`, a `Lowering`, an `Intrinsic` or a `RegisterClass` may need named ones.
/// An instruction also needs what its classes need, and a macro or a pattern what its instructions
/// need. Without its class, a type is not legal.
///
///     def : Pat<(ctpop i64:$a), (POPCOUNT $a)>, Requires<[HasBitCount]>;
class Requires<list<Feature> features> {
  /// All of these.
  list<Feature> Features = features;
}

/// What must run after registers of a class were used, before code that may know nothing of them.
/// It precedes each call and each return that a use reaches, unless that passes or preserves one.
///
///     def : Cleanup<Wide, [(CLEAR_UPPER_HALVES)]>;
class Cleanup<RegisterClass of, list<dag> body> {
  /// The class.
  RegisterClass Class = of;
  /// A template, which changes no register of another class and no flags.
  list<dag> Body = body;
}

/// Registers that no convention preserves in a function with some features beyond the baseline.
///
///     def : Unsaved<[SoftFloats], FloatRegisters>;
class Unsaved<list<NamedFeature> features, RegisterList registers> {
  /// All of these.
  list<NamedFeature> Features = features;
  /// The registers.
  RegisterList Registers = registers;
}

/// An extension that the description leaves out, so that messages can name it.
///
///     def : RefusedIntrinsics<["llvm.mine.matrix."], "the matrix extension">;
class RefusedIntrinsics<list<string> prefixes, string extension> {
  /// How the names of its intrinsics start. One that the description has is not refused.
  list<string> Prefixes = prefixes;
  /// What it is called.
  string Extension = extension;
  /// Scalable vectors are its types.
  bit HasScalableVectors = 0;
}
