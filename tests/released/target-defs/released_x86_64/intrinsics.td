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

multiclass OnTwo<string name, ValueType result, ValueType operand, Instruction inst> {
  def "" : Intrinsic<"llvm.x86." # name, result, [operand, operand]>;
  def : Pat<(!cast<Operation>(NAME) $a, $b), (inst $a, $b)>;
}

defm packsswb : OnTwo<"sse2.packsswb.128", v16i8, v8i16, PACKSSWB>;
defm packuswb : OnTwo<"sse2.packuswb.128", v16i8, v8i16, PACKUSWB>;
defm packssdw : OnTwo<"sse2.packssdw.128", v8i16, v4i32, PACKSSDW>;

// An instruction that only its intrinsic uses.
multiclass Own<string name, int opcode, ValueType result, ValueType operand = result,
               Prefixes prefixes = P66> {
  def "" : SseBinary<!tolower(NAME), prefixes, opcode, VR>;
  defm _intrinsic : OnTwo<name, result, operand, !cast<Instruction>(NAME)>;
}

defm PMADDWD  : Own<"sse2.pmadd.wd",     0xf5, v4i32, v8i16>;
defm PSADBW   : Own<"sse2.psad.bw",      0xf6, v2i64, v16i8>;
defm PAVGB    : Own<"sse2.pavg.b",       0xe0, v16i8>;
defm PAVGW    : Own<"sse2.pavg.w",       0xe3, v8i16>;
defm PMULHUW  : Own<"sse2.pmulhu.w",     0xe4, v8i16>;
defm PMULHW   : Own<"sse2.pmulh.w",      0xe5, v8i16>;
defm MINPS    : Own<"sse.min.ps",        0x5d, v4f32, prefixes = NP>;
defm MAXPS    : Own<"sse.max.ps",        0x5f, v4f32, prefixes = NP>;
defm MINPD    : Own<"sse2.min.pd",       0x5d, v2f64>;
defm MAXPD    : Own<"sse2.max.pd",       0x5f, v2f64>;
