// What features, attributes and module flags may ask of this processor.

defvar requests = [
  // Scalar floats use SSE2 as vectors do.
  RemovingRequest<["-sse", "-sse2", "+soft-float"], VR>,
  RemovingRequest<["-x87", "+soft-float"], X87>,
  RefusedRequest<["-cmov"], "the code has conditional moves">,
  RefusedRequest<["-64bit", "-64bit-mode", "+16bit-mode", "+32bit-mode", "+x32"],
                 "the code is for 64 bits">,
  RefusedRequest<["+retpoline", "+retpoline-external-thunk", "+retpoline-indirect-branches",
                  "+retpoline-indirect-calls", "+harden-sls-ijmp", "+harden-sls-ret", "+lvi-cfi",
                  "+lvi-load-hardening", "+seses"], "the code is not hardened against speculation">,
  RefusedRequest<["+tagged-globals"], "the addresses of variables have no tags">,
  RefusedRequest<["Code Model=3"], "in the medium model, large data may be out of reach">];

// The processors that have AVX, for descriptions that set `WideVectorProcessors`.
defvar withAVX = [
  "x86-64-v3", "x86-64-v4", "sandybridge", "corei7-avx", "ivybridge", "core-avx-i", "haswell",
  "core-avx2", "broadwell", "skylake", "skylake-avx512", "skx", "cascadelake", "cooperlake",
  "cannonlake", "icelake-client", "icelake-server", "rocketlake", "tigerlake", "sapphirerapids",
  "emeraldrapids", "graniterapids", "graniterapids-d", "diamondrapids", "alderlake", "raptorlake",
  "meteorlake", "arrowlake", "arrowlake-s", "lunarlake", "pantherlake", "wildcatlake", "novalake",
  "gracemont", "sierraforest", "grandridge", "clearwaterforest", "knl", "knm", "btver2", "bdver1",
  "bdver2", "bdver3", "bdver4", "znver1", "znver2", "znver3", "znver4", "znver5"];

// `-mstack-protector-guard-reg`: the canary is in a segment.
multiclass InSegment<string segment, int prefix> {
  // The other segments start at 0.
  defvar start = !cond(!eq(segment, "fs"): (seq FSBase), !eq(segment, "gs"): (seq GSBase),
                       true: (seq 0));
  let Decodes = 0, Parses = 0 in
    def _LOAD : IntoReg<"mov", Q, (ins Memory:$address), "%"#segment#":$address",
                        [Concat<[Byte<prefix>, Indirect<Q, [0x8b]>]>]>,
                Gives<(load (add start, $address))>;
  def _guard : Intrinsic<"llvm.stackguard."#segment, i64, [i64]> {
    let Means = (load (add start, $a));
  }
  def : Pat<(!cast<Operation>(NAME#"_guard") $a),
            (!cast<Instruction>(NAME#"_LOAD") (Memory $a, ?, 1, 0))>;
  def "" : GuardBase<"tls", segment, !cast<Intrinsic>(NAME#"_guard")> {
    let Offset = 40;
    let InKernel = !eq(segment, "gs");
  }
}
defm FS : InSegment<"fs", 0x64>;
defm GS : InSegment<"gs", 0x65>;
