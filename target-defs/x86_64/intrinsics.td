// The intrinsics of SSE2 that clang and rustc do not turn into plain IR.

multiclass Alone<string name, Instruction inst> {
  def "" : Intrinsic<"llvm.x86." # name, void, []>;
  def : Pat<(!cast<Operation>(NAME)), (inst)>;
}

def PAUSE : Plain<"pause", [0xf3, 0x90]>;
def LFENCE : Plain<"lfence", [0x0f, 0xae, 0xe8]>;
def SFENCE : Plain<"sfence", [0x0f, 0xae, 0xf8]>;
defm pause  : Alone<"sse2.pause",  PAUSE>;
defm lfence : Alone<"sse2.lfence", LFENCE>;
defm sfence : Alone<"sse.sfence",  SFENCE>;
defm mfence : Alone<"sse2.mfence", MFENCE>;

multiclass OnOne<string name, ValueType result, ValueType operand, Instruction inst> {
  def "" : Intrinsic<"llvm.x86." # name, result, [operand]>;
  def : Pat<(!cast<Operation>(NAME) $a), (inst $a)>;
}

// The top bit of each lane.
let Upper = ZeroAbove<16> in def PMOVMSKB : SseUnary<"pmovmskb", P66, 0xd7, GPR32, VR>;
let Upper = ZeroAbove<4> in def MOVMSKPS : SseUnary<"movmskps", NP, 0x50, GPR32, VR>;
let Upper = ZeroAbove<2> in def MOVMSKPD : SseUnary<"movmskpd", P66, 0x50, GPR32, VR>;
defm pmovmskb : OnOne<"sse2.pmovmskb.128", i32, v16i8, PMOVMSKB>;
defm movmskps : OnOne<"sse.movmsk.ps",     i32, v4f32, MOVMSKPS>;
defm movmskpd : OnOne<"sse2.movmsk.pd",    i32, v2f64, MOVMSKPD>;

def CVTPS2DQ : SseUnary<"cvtps2dq", P66, 0x5b, VR>;
def RCPPS : SseUnary<"rcpps", NP, 0x53, VR>;
def RSQRTPS : SseUnary<"rsqrtps", NP, 0x52, VR>;
defm cvtps2dq  : OnOne<"sse2.cvtps2dq",  v4i32, v4f32, CVTPS2DQ>;
defm cvttps2dq : OnOne<"sse2.cvttps2dq", v4i32, v4f32, CVTTPS2DQ>;
defm rcpps     : OnOne<"sse.rcp.ps",     v4f32, v4f32, RCPPS>;
defm rsqrtps   : OnOne<"sse.rsqrt.ps",   v4f32, v4f32, RSQRTPS>;

// The instruction is named after the `defm`.
multiclass OnTwo<string name, int opcode, ValueType result, ValueType operand = result,
                 Prefixes prefixes = P66> {
  def _intrinsic : Intrinsic<"llvm.x86." # name, result, [operand, operand]>;
  def "" : SseBinary<!tolower(NAME), prefixes, opcode, VR>;
  def : Pat<(!cast<Operation>(NAME # "_intrinsic") $a, $b), (!cast<Instruction>(NAME) $a, $b)>;
}

defm PACKSSWB : OnTwo<"sse2.packsswb.128", 0x63, v16i8, v8i16>;
defm PACKUSWB : OnTwo<"sse2.packuswb.128", 0x67, v16i8, v8i16>;
defm PACKSSDW : OnTwo<"sse2.packssdw.128", 0x6b, v8i16, v4i32>;
defm PMADDWD  : OnTwo<"sse2.pmadd.wd",     0xf5, v4i32, v8i16>;
defm PSADBW   : OnTwo<"sse2.psad.bw",      0xf6, v2i64, v16i8>;
defm PAVGB    : OnTwo<"sse2.pavg.b",       0xe0, v16i8>;
defm PAVGW    : OnTwo<"sse2.pavg.w",       0xe3, v8i16>;
defm PMULHUW  : OnTwo<"sse2.pmulhu.w",     0xe4, v8i16>;
defm PMULHW   : OnTwo<"sse2.pmulh.w",      0xe5, v8i16>;
defm MINPS    : OnTwo<"sse.min.ps",        0x5d, v4f32, prefixes = NP>;
defm MAXPS    : OnTwo<"sse.max.ps",        0x5f, v4f32, prefixes = NP>;
defm MINPD    : OnTwo<"sse2.min.pd",       0x5d, v2f64>;
defm MAXPD    : OnTwo<"sse2.max.pd",       0x5f, v2f64>;
