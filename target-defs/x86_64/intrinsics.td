// The intrinsics of SSE2 that clang and rustc do not turn into plain IR.

// An intrinsic whose value is `value`, unless that is empty.
class Valued<string name, ValueType result, list<Types> operands, dag value>
    : Intrinsic<"llvm.x86." # name, result, operands> {
  let Means = !if(!empty(value), ?, value);
}

// `isUnseen` says that one thread cannot tell whether it has run.
multiclass Alone<string name, Instruction inst, bit isUnseen = 0> {
  def "" : Intrinsic<"llvm.x86." # name, void, []> { let Means = !if(isUnseen, (seq), ?); }
  def : Pat<(!cast<Operation>(NAME)), (inst)>;
}

def PAUSE : Plain<"pause", [0xf3, 0x90]>, Doing<[]>;
def LFENCE : Plain<"lfence", [0x0f, 0xae, 0xe8]>, Doing<[]>;
def SFENCE : Plain<"sfence", [0x0f, 0xae, 0xf8]>, Doing<[]>;
defm pause  : Alone<"sse2.pause",  PAUSE,  isUnseen = 1>;
defm lfence : Alone<"sse2.lfence", LFENCE, isUnseen = 1>;
defm sfence : Alone<"sse.sfence",  SFENCE, isUnseen = 1>;
defm mfence : Alone<"sse2.mfence", MFENCE, isUnseen = 1>;

multiclass OnOne<string name, ValueType result, ValueType operand, Instruction inst,
                 dag value = (seq)> {
  def "" : Valued<name, result, [operand], value>;
  def : Pat<(!cast<Operation>(NAME) $a), (inst $a)>;
}

defm pmovmskb : OnOne<"sse2.pmovmskb.128", i32, v16i8, PMOVMSKB, (sign_bits $a)>;
defm movmskps : OnOne<"sse.movmsk.ps",     i32, v4f32, MOVMSKPS, (sign_bits $a)>;
defm movmskpd : OnOne<"sse2.movmsk.pd",    i32, v2f64, MOVMSKPD, (sign_bits $a)>;

defvar roundedLanes = AsInteger<v4f32, v4i32, 32, (seq 0)>.Value;
def CVTPS2DQ : SseUnary<"cvtps2dq", P66, 0x5b, VR>, OfOne<v4f32, v4i32, roundedLanes>;
// These are estimates, whose bits differ between processors.
def RCPPS : SseUnary<"rcpps", NP, 0x53, VR>, Gives<(seq undefined)>;
def RSQRTPS : SseUnary<"rsqrtps", NP, 0x52, VR>, Gives<(seq undefined)>;
defm cvtps2dq  : OnOne<"sse2.cvtps2dq",  v4i32, v4f32, CVTPS2DQ, roundedLanes>;
defm cvttps2dq : OnOne<"sse2.cvttps2dq", v4i32, v4f32, CVTTPS2DQ, truncatedLanes>;
defm rcpps     : OnOne<"sse.rcp.ps",     v4f32, v4f32, RCPPS>;
defm rsqrtps   : OnOne<"sse.rsqrt.ps",   v4f32, v4f32, RSQRTPS>;

multiclass OnTwo<string name, ValueType result, ValueType operand, Instruction inst,
                 dag value = (seq)> {
  def "" : Valued<name, result, [operand, operand], value>;
  def : Pat<(!cast<Operation>(NAME) $a, $b), (inst $a, $b)>;
}

defm packsswb : OnTwo<"sse2.packsswb.128", v16i8, v8i16, PACKSSWB, signedBytes>;
defm packuswb : OnTwo<"sse2.packuswb.128", v16i8, v8i16, PACKUSWB, unsignedBytes>;
defm packssdw : OnTwo<"sse2.packssdw.128", v8i16, v4i32, PACKSSDW, signedWords>;

// An instruction that only its intrinsic uses.
multiclass Own<string name, int opcode, ValueType result, ValueType operand = result,
               Prefixes prefixes = P66, dag value = (seq)> {
  def "" : SseBinary<!tolower(NAME), prefixes, opcode, VR>,
           Doing<!if(!empty(value), ?, OfTwo<operand, value, result>.Does)>;
  defm _intrinsic : OnTwo<name, result, operand, !cast<Instruction>(NAME), value>;
}

defm PMADDWD  : Own<"sse2.pmadd.wd",     0xf5, v4i32, v8i16, value = pairedProducts>;
defm PSADBW   : Own<"sse2.psad.bw",      0xf6, v2i64, v16i8, value = summedDistances>;
defm PAVGB    : Own<"sse2.pavg.b",       0xe0, v16i8, value = laneAverage>;
defm PAVGW    : Own<"sse2.pavg.w",       0xe3, v8i16, value = laneAverage>;
defm PMULHUW  : Own<"sse2.pmulhu.w",     0xe4, v8i16, value = (umulh $a, $b)>;
defm PMULHW   : Own<"sse2.pmulh.w",      0xe5, v8i16, value = (smulh $a, $b)>;
defm MINPS    : Own<"sse.min.ps",        0x5d, v4f32, prefixes = NP, value = firstIfLess>;
defm MAXPS    : Own<"sse.max.ps",        0x5f, v4f32, prefixes = NP, value = firstIfGreater>;
defm MINPD    : Own<"sse2.min.pd",       0x5d, v2f64, value = firstIfLess>;
defm MAXPD    : Own<"sse2.max.pd",       0x5f, v2f64, value = firstIfGreater>;
