//! # What the IR may ask of a processor

/// What to do about some entries of `"target-features"`, string attributes of functions, or module
/// flags. `Target.Requests` lists these. What none names, and is no `NamedFeature`, is harmless: it
/// then adds instructions, tunes them, or takes away some that the description does not use.
class Request<list<string> names> {
  /// A feature has its sign, as `"+tiny"` has. An attribute or a flag is `"name"` for any value
  /// but `0`, `false` and `none`, or `"name=value"` for one. The first request for it counts.
  list<string> Names = names;
}

/// The code is right as it is. It makes an exception to a later request, or records the reason.
///
///     HarmlessRequest<["target-abi=ilp32"], "it is the description's own">
class HarmlessRequest<list<string> names, string reason> : Request<names> {
  /// Why.
  string Reason = reason;
}

/// The code runs, but lacks what is asked for. A module gets one warning for each reason.
class WarnedRequest<list<string> names, string reason> : Request<names> {
  /// What is lacking.
  string Reason = reason;
}

/// The code would be wrong. A function with such an attribute cannot be called either.
///
///     RefusedRequest<["-m"], "the code multiplies and divides">
class RefusedRequest<list<string> names, string reason> : Request<names> {
  /// Why.
  string Reason = reason;
}

/// Features that keep a register from the allocator. A function that needs it is refused.
class ReservingRequest<list<string> names, Register register> : Request<names> {
  /// The register.
  Register Reserved = register;
}

/// Features that take the registers of floats or vectors away. Copies and `ctpop` do without them,
/// a variadic function does not save them, and a function that has a value in one is refused.
class RemovingRequest<list<string> names, RegisterList registers> : Request<names> {
  /// The registers.
  RegisterList Removed = registers;
}

/// Features under which `Target.UnalignedAccess` counts as 0.
class AligningRequest<list<string> names> : Request<names>;

/// Module flags that give every function a feature, as one that names the ABI may.
///
///     EnablingRequest<["target-abi=soft"], SoftFloats>
class EnablingRequest<list<string> names, NamedFeature feature> : Request<names> {
  /// The feature.
  NamedFeature Enabled = feature;
}

/// Features that the pattern for `cmpxchg_pair` needs. A function without one calls the library,
/// which must then use the same instruction where the processor has it. `Requires` says the same.
///
///     PairExchangeRequest<["+pairs"]>
class PairExchangeRequest<list<string> names> : Request<names>;

/// A register from which module flags may ask that the stack protector's canary be found.
/// `Target.GuardBases` lists these. Where the flags name no register, the first of the kind counts.
///
///     def guard_tp : Intrinsic<"llvm.stackguard.tp", i32, [i32]>;
///     def : Pat<(guard_tp $offset), (LOAD (ADD TP, $offset), 0)>;
///     def InThread : GuardBase<"tls", "tp", guard_tp>;
class GuardBase<string kind, string name, Intrinsic load> {
  /// As `"stack-protector-guard"` has it.
  string Kind = kind;
  /// As `"stack-protector-guard-reg"` has it.
  string Name = name;
  /// From an offset, or the address of a symbol, to the word that lies so far from the base.
  Intrinsic Load = load;
  /// The offset, if the flags give none.
  int Offset = 0;
  /// In the code model `kernel`, the canary is here unless the flags say otherwise.
  bit InKernel = 0;
}
