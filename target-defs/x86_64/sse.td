// SSE through SSE4.2, with AES, PCLMUL and SHA: all that is not in `floats.td` and `vectors.td`.
// An opcode here leaves out its first byte, 0F.

include "sse_meanings.td"

// One with `r/m` as its last input. Only assembly has the form with memory.
multiclass XmmForms<Prefixes prefixes, list<int> opcode, dag results, dag first, dag imm,
                    Doing meaning> {
  defvar text = !tolower(NAME) # !if(!empty(imm), "\t", "\t$$$imm, ") # "r/m, %$reg";
  defvar rest = !if(!empty(imm), []<Encoding>, [Imm8]);
  def r : Instruction<results, !con(first, imm, (ins VR:$rm)), !subst("r/m", "%$rm", text),
                      [Direct<prefixes, [0x0f] # opcode, rest>]>,
          Doing<meaning.Does>, Requires<[]> {
    let Constraints = !if(!or(!empty(results), !empty(first)), "", "$reg = $old");
    let IsPattern = 0;
  }
  def m : MemoryForm<text, !con((ins VR:$reg), imm), prefixes, [0x0f] # opcode, rest = rest>,
          Requires<[]>;
}

// `$reg` from itself and `r/m`, without and with an immediate.
multiclass Xmm<Prefixes prefixes, list<int> opcode, Doing meaning = Unstated>
    : XmmForms<prefixes, opcode, (outs VR:$reg), (ins VR:$old), (ins), meaning>;
multiclass XmmImm<Prefixes prefixes, list<int> opcode, Doing meaning = Unstated>
    : XmmForms<prefixes, opcode, (outs VR:$reg), (ins VR:$old), (ins uimm8:$imm), meaning>;
// The same from `r/m` alone.
multiclass XmmUnary<Prefixes prefixes, list<int> opcode, Doing meaning = Unstated>
    : XmmForms<prefixes, opcode, (outs VR:$reg), (ins), (ins), meaning>;
multiclass XmmUnaryImm<Prefixes prefixes, list<int> opcode, Doing meaning = Unstated>
    : XmmForms<prefixes, opcode, (outs VR:$reg), (ins), (ins uimm8:$imm), meaning>;
// One that sets only flags.
multiclass XmmTest<Prefixes prefixes, list<int> opcode, Doing meaning>
    : XmmForms<prefixes, opcode, (outs), (ins VR:$reg), (ins), meaning>;

class XmmLoad<string name, Prefixes prefixes, list<int> opcode>
    : MemoryForm<name # "\tr/m, %$reg", (ins VR:$reg), prefixes, [0x0f] # opcode>;
class XmmStore<string name, Prefixes prefixes, int opcode>
    : MemoryForm<name # "\t%$reg, r/m", (ins VR:$reg), prefixes, [0x0f, opcode]>;
class XmmDirect<string name, Prefixes prefixes, int opcode>
    : RegisterForm<name # "\tr/m, %$reg", (ins VR:$reg), VR, prefixes, [0x0f, opcode]>;

//===--- The compiler's instructions, from memory ---===//

// Those that MMX has too.
defvar packedIntegers = [
  PAND, PANDN, POR, PXOR, PADDB, PADDW, PADDD, PADDQ, PSUBB, PSUBW, PSUBD, PSUBQ, PADDSB, PADDSW,
  PADDUSB, PADDUSW, PSUBSB, PSUBSW, PSUBUSB, PSUBUSW, PMULLW, PMULHW, PMULHUW, PMULUDQ, PMADDWD,
  PSADBW, PAVGB, PAVGW, PMINUB, PMAXUB, PMINSW, PMAXSW, PCMPEQB, PCMPEQW, PCMPEQD, PCMPGTB, PCMPGTW,
  PCMPGTD, PUNPCKLBW, PUNPCKLWD, PUNPCKLDQ, PUNPCKHBW, PUNPCKHWD, PUNPCKHDQ, PACKSSWB, PACKUSWB,
  PACKSSDW]<SseEntry>;

foreach entry = packedIntegers # [
    PUNPCKLQDQ, PUNPCKHQDQ, FAND, FANDN, FOR, FXOR, MOVAPS, ADDPS, ADDPD, SUBPS, SUBPD, MULPS,
    MULPD, DIVPS, DIVPD, SQRTPS, SQRTPD, SQRTSS, SQRTSD, MINPS, MINPD, MINSS, MINSD, MAXPS, MAXPD,
    MAXSS, MAXSD, RCPPS, RSQRTPS, CVTSS2SD, CVTSD2SS, CVTDQ2PS, CVTPS2DQ, CVTTPS2DQ]<SseEntry> in
  def !toupper(entry.SseName)#m : XmmLoad<entry.SseName, entry.SsePrefixes, [entry.SseOpcode]>;

foreach entry = [PSHUFD, PSHUFLW, PSHUFHW, SHUFPS, SHUFPD, PINSRW] in
  def !toupper(entry.SseName)#m
      : MemoryForm<entry.SseName # "\t$$$imm, r/m, %$reg", (ins VR:$reg, uimm8:$imm),
                   entry.SsePrefixes, [0x0f, entry.SseOpcode], rest = [Imm8]>;

//===--- Moves ---===//

multiclass XmmMove<string name, Prefixes prefixes, int load, int store> {
  let OtherEncodings = [Reversed<prefixes, [0x0f, store]>] in
    def rr : XmmDirect<name, prefixes, load>;
  def rm : XmmLoad<name, prefixes, [load]>;
  def mr : XmmStore<name, prefixes, store>;
}
defm MOVUPD : XmmMove<"movupd", P66, 0x10, 0x11>;
defm MOVAPD : XmmMove<"movapd", P66, 0x28, 0x29>;
defm MOVDQA : XmmMove<"movdqa", P66, 0x6f, 0x7f>;
defm MOVDQU : XmmMove<"movdqu", PF3, 0x6f, 0x7f>;
let OtherEncodings = [Reversed<NP, [0x0f, 0x11]>] in
  def MOVUPSrr : XmmDirect<"movups", NP, 0x10>;
def MOVAPSmr : XmmStore<"movaps", NP, 0x29>;

def MOVDrm : XmmLoad<"movd", P66, [0x6e]>;
def MOVDmr : XmmStore<"movd", P66, 0x7e>;
let OtherEncodings = [Reversed<P66, [0x0f, 0xd6]>] in
  def MOVQrr : XmmDirect<"movq", PF3, 0x7e>;
let OtherEncodings = [Indirect<Also<Q, [0x66]>, [0x0f, 0x6e]>] in
  def MOVQrm : XmmLoad<"movq", PF3, [0x7e]>;
let OtherEncodings = [Indirect<Also<Q, [0x66]>, [0x0f, 0x7e]>] in
  def MOVQmr : XmmStore<"movq", P66, 0xd6>;

multiclass HalfMove<Prefixes prefixes, int opcode> {
  def rm : XmmLoad<!tolower(NAME), prefixes, [opcode]>;
  def mr : XmmStore<!tolower(NAME), prefixes, !add(opcode, 1)>;
}
defm MOVLPS : HalfMove<NP,  0x12>;
defm MOVLPD : HalfMove<P66, 0x12>;
defm MOVHPS : HalfMove<NP,  0x16>;
defm MOVHPD : HalfMove<P66, 0x16>;
let AssemblyOnly = 1 in {
  def MOVHLPS : SseBinary<"movhlps", NP, 0x12, VR>, Shuffled<v2i64, 0x13>;
  def MOVLHPS : SseBinary<"movlhps", NP, 0x16, VR>, Shuffled<v2i64, 0x20>;
  defm MOVSLDUP : XmmUnary<PF3, [0x12], Duplicated<v4i32, 0x2200>>;
  defm MOVSHDUP : XmmUnary<PF3, [0x16], Duplicated<v4i32, 0x3311>>;
  defm MOVDDUP  : XmmUnary<PF2, [0x12], Duplicated<v2i64, 0x00>>;
}

def MOVNTPS    : XmmStore<"movntps", NP,  0x2b>;
def MOVNTPD    : XmmStore<"movntpd", P66, 0x2b>;
def MOVNTDQ    : XmmStore<"movntdq", P66, 0xe7>;
def MOVNTDQA   : XmmLoad<"movntdqa", P66, [0x38, 0x2a]>;
def LDDQU      : XmmLoad<"lddqu",    PF2, [0xf0]>;
def MASKMOVDQU : XmmDirect<"maskmovdqu", P66, 0xf7>;

let AssemblyOnly = 0 in {
  def LDMXCSR : OnAddress<"ldmxcsr", NP, 0xae, 2>;
  def STMXCSR : OnAddress<"stmxcsr", NP, 0xae, 3>;
}

def MASKED_STORE : Explicit<MASKMOVDQU, (outs), (ins VR:$reg, VR:$rm, RDI:$place)>;

//===--- Single lanes ---===//

// Where 32 bits of a general register are meant, text may name all of it.
foreach inst = [PMOVMSKB, MOVMSKPS, MOVMSKPD] in
  def : Pseudo<(ins GPR:$reg, VR:$rm), inst.Asm, [(inst $reg, $rm)]>;
def : Pseudo<(ins GPR:$reg, VR:$rm, uimm8:$imm), PEXTRW.Asm, [(PEXTRW $reg, $rm, $imm)]>;
def : Pseudo<(ins VR:$reg, GPR:$rm, uimm8:$imm), PINSRW.Asm, [(PINSRW $reg, $rm, $imm)]>;

multiclass Extract<Size s, int opcode>
    : BothForms<!tolower(NAME) # "\t$$$imm, %$reg, r/m", (ins VR:$reg, uimm8:$imm), s.Reg,
                Also<s, [0x66]>, [0x0f, 0x3a, opcode], rest = [Imm8]>;
multiclass Insert<Size s, int opcode>
    : BothForms<!tolower(NAME) # "\t$$$imm, r/m, %$reg", (ins VR:$reg, uimm8:$imm), s.Reg,
                Also<s, [0x66]>, [0x0f, 0x3a, opcode], rest = [Imm8]>;
defm PEXTRB    : Extract<L, 0x14>;
// Into a register, the compiler's shorter instruction is written.
let Preference = -1 in defm PEXTRW : Extract<L, 0x15>;
defm PEXTRD    : Extract<L, 0x16>;
defm PEXTRQ    : Extract<Q, 0x16>;
defm EXTRACTPS : Extract<L, 0x17>;
defm PINSRB    : Insert<L, 0x20>;
defm PINSRD    : Insert<L, 0x22>;
defm PINSRQ    : Insert<Q, 0x22>;
foreach inst = [PEXTRBr, EXTRACTPSr, PINSRBr] in
  def : Pseudo<(ins VR:$reg, uimm8:$imm, GPR:$rm), inst.Asm, [(inst $reg, $imm, $rm)]>;

multiclass LaneMoves<Size s, ValueType vector> {
  defvar lane = (and $imm, !sub(!div(128, s.Bits), 1));
  defvar general = !if(!eq(s, Q), GPR, GPR32);
  def PEXTR#NAME : Explicit<!cast<Instruction>("PEXTR" # NAME # "r"), (outs general:$rm),
                            (ins VR:$reg, uimm8:$imm)>,
                   Gives<(zext (extractelement (vector $reg), lane))>;
  let Constraints = "$reg = $old" in
    def PINSR#NAME : Explicit<!cast<Instruction>("PINSR" # NAME # "r"), (outs VR:$reg),
                              (ins VR:$old, general:$rm, uimm8:$imm)>,
                     Gives<(vector (insertelement $old, $rm, lane))>;
}
let Features = [HasSSE41] in {
  defm B : LaneMoves<B, v16i8>;
  defm D : LaneMoves<L, v4i32>;
  defm Q : LaneMoves<Q, v2i64>;
  defm INSERTPS : XmmImm<P66, [0x3a, 0x21], InsertsFloat>;
}

//===--- Floats ---===//

defm UNPCKLPS : Xmm<NP,  [0x14], SameLanes<v4i32, zip_low>>;
defm UNPCKLPD : Xmm<P66, [0x14], SameLanes<v2i64, zip_low>>;
defm UNPCKHPS : Xmm<NP,  [0x15], SameLanes<v4i32, zip_high>>;
defm UNPCKHPD : Xmm<P66, [0x15], SameLanes<v2i64, zip_high>>;
let AssemblyOnly = 1 in {
  defm ANDPD    : Xmm<P66, [0x54], SameLanes<v2i64, and>>;
  defm ANDNPD   : Xmm<P66, [0x55], PANDN>;
  defm ORPD     : Xmm<P66, [0x56], SameLanes<v2i64, or>>;
  defm XORPD    : Xmm<P66, [0x57], SameLanes<v2i64, xor>>;
}
defm COMISS  : XmmTest<NP,  [0x2f], ComparesFloats<f32>>;
defm COMISD  : XmmTest<P66, [0x2f], ComparesFloats<f64>>;
defm RSQRTSS : Xmm<PF3, [0x52], LowOfTwo<f32, (seq undefined)>>;
defm RCPSS   : Xmm<PF3, [0x53], LowOfTwo<f32, (seq undefined)>>;
let Features = [HasSSE3] in {
  defm HADDPD   : Xmm<P66, [0x7c], AcrossFloats<v2f64, 0x20, 0x31, fadd>>;
  defm HADDPS   : Xmm<PF2, [0x7c], AcrossFloats<v4f32, 0x6420, 0x7531, fadd>>;
  defm HSUBPD   : Xmm<P66, [0x7d], AcrossFloats<v2f64, 0x20, 0x31, fsub>>;
  defm HSUBPS   : Xmm<PF2, [0x7d], AcrossFloats<v4f32, 0x6420, 0x7531, fsub>>;
  defm ADDSUBPD : Xmm<P66, [0xd0], AddsAndSubtracts<v2f64, 0b10>>;
  defm ADDSUBPS : Xmm<PF2, [0xd0], AddsAndSubtracts<v4f32, 0b1010>>;
}
let Features = [HasSSE41] in {
  defm ROUNDPS : XmmUnaryImm<P66, [0x3a, 0x08], RoundsLanes<v4f32>>;
  defm ROUNDPD : XmmUnaryImm<P66, [0x3a, 0x09], RoundsLanes<v2f64>>;
  defm ROUNDSS : XmmImm<P66, [0x3a, 0x0a], RoundsLow<f32>>;
  defm ROUNDSD : XmmImm<P66, [0x3a, 0x0b], RoundsLow<f64>>;
  defm BLENDPS : XmmImm<P66, [0x3a, 0x0c], BlendsByBits<v4i32>>;
  defm BLENDPD : XmmImm<P66, [0x3a, 0x0d], BlendsByBits<v2i64>>;
  defm DPPS    : XmmImm<P66, [0x3a, 0x40]>;
  defm DPPD    : XmmImm<P66, [0x3a, 0x41]>;
}

// The texts of a comparison that have its predicate in the mnemonic.
class ByPredicate<string suffix, string source> {
  list<Syntax> All = !foreach(number, !range(maskPredicates),
      Syntax<(when number:$imm),
             !strconcat("cmp", maskPredicates[number], suffix, "\t", source, ", %$reg")>);
}
multiclass Comparison<string suffix, Prefixes prefixes> {
  defvar text = "cmp" # suffix # "\t$$$imm, r/m, %$reg";
  defvar others = (ins VR:$reg, uimm8:$imm);
  let Aliases = ByPredicate<suffix, "%$rm">.All, Constraints = "$reg = $old" in
    def rri : Instruction<(outs VR:$reg), (ins VR:$old, uimm8:$imm, VR:$rm),
                          !subst("r/m", "%$rm", text), [Direct<prefixes, [0x0f, 0xc2], [Imm8]>]>;
  let Aliases = ByPredicate<suffix, "$address">.All in
    def rmi : MemoryForm<text, others, prefixes, [0x0f, 0xc2], rest = [Imm8]>;
}
defm CMPPS : Comparison<"ps", NP>;
defm CMPPD : Comparison<"pd", P66>;
defm CMPSS : Comparison<"ss", PF3>;
defm CMPSD : Comparison<"sd", PF2>;

//===--- Conversions ---===//

defm CVTPS2PD  : XmmUnary<NP,  [0x5a], ConvertsPair<f32, f64, Resized<f32, f64>.Value>>;
defm CVTPD2PS  : XmmUnary<P66, [0x5a], ConvertsPair<f64, f32, Resized<f64, f32>.Value>>;
defm CVTTPD2DQ : XmmUnary<P66, [0xe6], ConvertsPair<f64, i32, AsInteger<f64, i32, 32>.Value>>;
defm CVTDQ2PD  : XmmUnary<PF3, [0xe6], ConvertsPair<i32, f64, (sitofp $a)>>;
defm CVTPD2DQ  : XmmUnary<PF2, [0xe6],
                          ConvertsPair<f64, i32, AsInteger<f64, i32, 32, (seq 0)>.Value>>;

foreach f = [SS, SD] in {
  def UCOMI#f.Caps#m : XmmLoad<"ucomi" # f.Suffix, f.Packed, [0x2e]>;
  foreach s = [L, Q] in {
    defvar prefixes = Also<s, f.Prefix.Legacy>;
    defvar toInteger = f.Suffix # "2si";
    // Without a size, it is the first of these.
    def CVTSI#s.Bits#_#f.Caps#m : XmmLoad<"cvtsi2" # f.Suffix # s.Suffix, prefixes, [0x2a]> {
      let Spellings = [Spelling<"cvtsi2" # f.Suffix # "\t$address, %$reg">];
      let Access = s.Pointer;
    }
    let Mnemonics = ["cvtt" # toInteger # s.Suffix] in
      def CVTT#f.Caps#_SI#s.Bits#m : MemoryForm<"cvtt" # toInteger # "\tr/m, %$reg",
                                                (ins s.Reg:$reg), prefixes, [0x0f, 0x2c]>;
    let Mnemonics = ["cvt" # toInteger # s.Suffix] in {
      def CVT#f.Caps#_SI#s.Bits#r
          : SseUnary<"cvt" # toInteger, prefixes, 0x2d, s.Reg, VR>,
            OfOne<f.Type, i64, (zext AsInteger<f.Type, s.Type, s.Bits, (seq 0)>.Value)>;
      def CVT#f.Caps#_SI#s.Bits#m : MemoryForm<"cvt" # toInteger # "\tr/m, %$reg",
                                               (ins s.Reg:$reg), prefixes, [0x0f, 0x2d]>;
    }
  }
}

//===--- Integers ---===//

def PSRLDQ : SseShift<"psrldq", 0x73, 3, VR>, ShiftsBytes<lshr>;
def PSLLDQ : SseShift<"pslldq", 0x73, 7, VR>, ShiftsBytes<shl>;
defm PSRLW : Xmm<P66, [0xd1], ShiftsLanesBy<v8i16, 16, lshr>>;
defm PSRLD : Xmm<P66, [0xd2], ShiftsLanesBy<v4i32, 32, lshr>>;
defm PSRLQ : Xmm<P66, [0xd3], ShiftsLanesBy<v2i64, 64, lshr>>;
defm PSRAW : Xmm<P66, [0xe1], ShiftsLanesBy<v8i16, 16, ashr>>;
defm PSRAD : Xmm<P66, [0xe2], ShiftsLanesBy<v4i32, 32, ashr>>;
defm PSLLW : Xmm<P66, [0xf1], ShiftsLanesBy<v8i16, 16, shl>>;
defm PSLLD : Xmm<P66, [0xf2], ShiftsLanesBy<v4i32, 32, shl>>;
defm PSLLQ : Xmm<P66, [0xf3], ShiftsLanesBy<v2i64, 64, shl>>;
defvar shiftsByCount = [PSRLWr, PSRLDr, PSRLQr, PSRAWr, PSRADr, PSLLWr, PSLLDr, PSLLQr];

let Features = [HasSSSE3] in {
  defm PSHUFB    : Xmm<P66, [0x38, 0x00], ChoosesBytes>;
  defm PHADDW    : Xmm<P66, [0x38, 0x01], AcrossWords<add>>;
  defm PHADDD    : Xmm<P66, [0x38, 0x02], AcrossDwords<add>>;
  defm PHADDSW   : Xmm<P66, [0x38, 0x03], AcrossWords<sadd_sat>>;
  defm PMADDUBSW : Xmm<P66, [0x38, 0x04], SumsByteProducts>;
  defm PHSUBW    : Xmm<P66, [0x38, 0x05], AcrossWords<sub>>;
  defm PHSUBD    : Xmm<P66, [0x38, 0x06], AcrossDwords<sub>>;
  defm PHSUBSW   : Xmm<P66, [0x38, 0x07], AcrossWords<ssub_sat>>;
  defm PSIGNB    : Xmm<P66, [0x38, 0x08], TakesSigns<v16i8>>;
  defm PSIGNW    : Xmm<P66, [0x38, 0x09], TakesSigns<v8i16>>;
  defm PSIGND    : Xmm<P66, [0x38, 0x0a], TakesSigns<v4i32>>;
  defm PMULHRSW  : Xmm<P66, [0x38, 0x0b], RoundsProducts>;
  defm PABSB     : XmmUnary<P66, [0x38, 0x1c], OfOne<v16i8, v16i8, (abs $a)>>;
  defm PABSW     : XmmUnary<P66, [0x38, 0x1d], OfOne<v8i16, v8i16, (abs $a)>>;
  defm PABSD     : XmmUnary<P66, [0x38, 0x1e], OfOne<v4i32, v4i32, (abs $a)>>;
  defm PALIGNR   : XmmImm<P66, [0x3a, 0x0f], AlignsBytes>;
}
// Those of them that MMX has too, without an immediate.
defvar supplemental = [PSHUFBr, PHADDWr, PHADDDr, PHADDSWr, PMADDUBSWr, PHSUBWr, PHSUBDr, PHSUBSWr,
                       PSIGNBr, PSIGNWr, PSIGNDr, PMULHRSWr, PABSBr, PABSWr, PABSDr];

// The vector whose lanes a letter of a mnemonic stands for.
class Lanes<string letter> {
  ValueType Type = !cond(!eq(letter, "B"): v16i8, !eq(letter, "W"): v8i16, !eq(letter, "D"): v4i32,
                         true: v2i64);
}
defvar widenings = ["BW", "BD", "BQ", "WD", "WQ", "DQ"];

let Features = [HasSSE41] in {
  foreach number = !range(widenings) in {
    defvar lanes = widenings[number];
    defvar from = Lanes<!substr(lanes, 0, 1)>.Type;
    defvar to = Lanes<!substr(lanes, 1)>.Type;
    defm PMOVSX#lanes : XmmUnary<P66, [0x38, !add(0x20, number)], OfOne<from, to, (sext_low $a)>>;
    defm PMOVZX#lanes : XmmUnary<P66, [0x38, !add(0x30, number)], OfOne<from, to, (zext_low $a)>>;
  }
  defm PTEST      : XmmTest<P66, [0x38, 0x17], TestsAllBits>;
  defm PMULDQ     : Xmm<P66, [0x38, 0x28], MultipliesSigned>;
  defm PCMPEQQ    : Xmm<P66, [0x38, 0x29], SameLanes<v2i64, lanes_eq>>;
  defm PACKUSDW   : Xmm<P66, [0x38, 0x2b], OfTwo<v4i32, Narrowed<4, i16, 0, 65535>.Value>>;
  defm PMINSB     : Xmm<P66, [0x38, 0x38], SameLanes<v16i8, smin>>;
  defm PMINSD     : Xmm<P66, [0x38, 0x39], SameLanes<v4i32, smin>>;
  defm PMINUW     : Xmm<P66, [0x38, 0x3a], SameLanes<v8i16, umin>>;
  defm PMINUD     : Xmm<P66, [0x38, 0x3b], SameLanes<v4i32, umin>>;
  defm PMAXSB     : Xmm<P66, [0x38, 0x3c], SameLanes<v16i8, smax>>;
  defm PMAXSD     : Xmm<P66, [0x38, 0x3d], SameLanes<v4i32, smax>>;
  defm PMAXUW     : Xmm<P66, [0x38, 0x3e], SameLanes<v8i16, umax>>;
  defm PMAXUD     : Xmm<P66, [0x38, 0x3f], SameLanes<v4i32, umax>>;
  defm PMULLD     : Xmm<P66, [0x38, 0x40], SameLanes<v4i32, mul>>;
  defm PHMINPOSUW : XmmUnary<P66, [0x38, 0x41]>;
  defm PBLENDW    : XmmImm<P66, [0x3a, 0x0e], BlendsByBits<v8i16>>;
  defm MPSADBW    : XmmImm<P66, [0x3a, 0x42]>;
}

// A comparison of strings gives an index or a mask. Their lengths are in registers, or they end in
// 0.
multiclass OnStrings<int opcode, Register answer, dag lengths> {
  let AssemblyOnly = 1 in
    defm "" : XmmForms<P66, [0x3a, opcode], (outs), (ins VR:$reg), (ins uimm8:$imm), Unstated>;
  let Defs = [EFLAGS] in
    def "" : Explicit<!cast<Instruction>(NAME # "r"), (outs answer:$answer),
                      !con((ins VR:$reg, VR:$rm, uimm8:$imm), lengths)>;
}
let Features = [HasSSE42] in {
  defm PCMPGTQ   : Xmm<P66, [0x38, 0x37], SameLanes<v2i64, lanes_sgt>>;
  defm PCMPESTRM : OnStrings<0x60, XMM0, (ins RAX:$first, RDX:$second)>;
  defm PCMPESTRI : OnStrings<0x61, RCX,  (ins RAX:$first, RDX:$second)>;
  defm PCMPISTRM : OnStrings<0x62, XMM0, (ins)>;
  defm PCMPISTRI : OnStrings<0x63, RCX,  (ins)>;
}

// One that reads XMM0 too, which text may leave out.
multiclass WithXmm0<Prefixes prefixes, int opcode, Doing meaning = Unstated> {
  defvar name = !tolower(NAME);
  defvar text = name # "\t%xmm0, r/m, %$reg";
  let Spellings = [Spelling<name # "\t%$rm, %$reg">] in
    def r : RegisterForm<text, (ins VR:$reg), VR, prefixes, [0x0f, 0x38, opcode]>, Requires<[]>;
  let Spellings = [Spelling<name # "\t$address, %$reg">] in
    def m : MemoryForm<text, (ins VR:$reg), prefixes, [0x0f, 0x38, opcode]>, Requires<[]>;
  let Constraints = "$reg = $old" in
    def "" : Explicit<!cast<Instruction>(NAME # "r"), (outs VR:$reg),
                      (ins VR:$old, VR:$rm, XMM0:$mask)>, Doing<meaning.Does>;
}
let Features = [HasSSE41] in {
  defm PBLENDVB : WithXmm0<P66, 0x10, BlendsBySign<v16i8>>;
  defm BLENDVPS : WithXmm0<P66, 0x14, BlendsBySign<v4i32>>;
  defm BLENDVPD : WithXmm0<P66, 0x15, BlendsBySign<v2i64>>;
}

//===--- Cryptography ---===//

let Features = [HasAES] in {
  defm AESIMC          : XmmUnary<P66, [0x38, 0xdb]>;
  defm AESENC          : Xmm<P66, [0x38, 0xdc]>;
  defm AESENCLAST      : Xmm<P66, [0x38, 0xdd]>;
  defm AESDEC          : Xmm<P66, [0x38, 0xde]>;
  defm AESDECLAST      : Xmm<P66, [0x38, 0xdf]>;
  defm AESKEYGENASSIST : XmmUnaryImm<P66, [0x3a, 0xdf]>;
}
let Features = [HasSHA] in {
  defm SHA1NEXTE   : Xmm<NP, [0x38, 0xc8]>;
  defm SHA1MSG1    : Xmm<NP, [0x38, 0xc9]>;
  defm SHA1MSG2    : Xmm<NP, [0x38, 0xca]>;
  defm SHA256RNDS2 : WithXmm0<NP, 0xcb>;
  defm SHA256MSG1  : Xmm<NP, [0x38, 0xcc]>;
  defm SHA256MSG2  : Xmm<NP, [0x38, 0xcd]>;
  defm SHA1RNDS4   : XmmImm<NP, [0x3a, 0xcc]>;
}
let Features = [HasPCLMUL] in defm PCLMULQDQ : XmmImm<P66, [0x3a, 0x44]>;

// The names that say which halves are multiplied.
foreach first = [0, 1] in foreach second = [0, 1] in {
  defvar name = "pclmul" # !if(first, "hq", "lq") # !if(second, "hq", "lq") # "dq";
  defvar halves = !add(first, !mul(second, 16));
  def : Pseudo<(ins VR:$reg, VR:$rm), name # "\t%$rm, %$reg", [(PCLMULQDQr $reg, halves, $rm)]>;
  def : Pseudo<(ins VR:$reg, Memory:$address), name # "\t$address, %$reg",
               [(PCLMULQDQm $reg, halves, $base, $index, $scale, $offset)]>;
}
