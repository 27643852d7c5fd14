// SSE through SSE4.2, with AES, PCLMUL and SHA: all that the compiler does without. An opcode here
// leaves out its first byte, 0F.

// `$reg` from `r/m`, without and with an immediate.
multiclass Xmm<Prefixes prefixes, list<int> opcode>
    : BothForms<!tolower(NAME) # "\tr/m, %$reg", (ins VR:$reg), VR, prefixes, [0x0f] # opcode>;
multiclass XmmImm<Prefixes prefixes, list<int> opcode>
    : BothForms<!tolower(NAME) # "\t$$$imm, r/m, %$reg", (ins VR:$reg, uimm8:$imm), VR, prefixes,
                [0x0f] # opcode, rest = [Imm8]>;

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
def MOVHLPS : XmmDirect<"movhlps", NP, 0x12>;
def MOVLHPS : XmmDirect<"movlhps", NP, 0x16>;
defm MOVSLDUP : Xmm<PF3, [0x12]>;
defm MOVSHDUP : Xmm<PF3, [0x16]>;
defm MOVDDUP  : Xmm<PF2, [0x12]>;

def MOVNTPS    : XmmStore<"movntps", NP,  0x2b>;
def MOVNTPD    : XmmStore<"movntpd", P66, 0x2b>;
def MOVNTDQ    : XmmStore<"movntdq", P66, 0xe7>;
def MOVNTDQA   : XmmLoad<"movntdqa", P66, [0x38, 0x2a]>;
def LDDQU      : XmmLoad<"lddqu",    PF2, [0xf0]>;
def MASKMOVDQU : XmmDirect<"maskmovdqu", P66, 0xf7>;

def LDMXCSR : OnAddress<"ldmxcsr", NP, 0xae, 2>;
def STMXCSR : OnAddress<"stmxcsr", NP, 0xae, 3>;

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
defm INSERTPS  : XmmImm<P66, [0x3a, 0x21]>;
foreach inst = [PEXTRBr, EXTRACTPSr, PINSRBr] in
  def : Pseudo<(ins VR:$reg, uimm8:$imm, GPR:$rm), inst.Asm, [(inst $reg, $imm, $rm)]>;

//===--- Floats ---===//

defm UNPCKLPS : Xmm<NP,  [0x14]>;
defm UNPCKLPD : Xmm<P66, [0x14]>;
defm UNPCKHPS : Xmm<NP,  [0x15]>;
defm UNPCKHPD : Xmm<P66, [0x15]>;
defm COMISS   : Xmm<NP,  [0x2f]>;
defm COMISD   : Xmm<P66, [0x2f]>;
defm RSQRTSS  : Xmm<PF3, [0x52]>;
defm RCPSS    : Xmm<PF3, [0x53]>;
defm ANDPD    : Xmm<P66, [0x54]>;
defm ANDNPD   : Xmm<P66, [0x55]>;
defm ORPD     : Xmm<P66, [0x56]>;
defm XORPD    : Xmm<P66, [0x57]>;
defm HADDPD   : Xmm<P66, [0x7c]>;
defm HADDPS   : Xmm<PF2, [0x7c]>;
defm HSUBPD   : Xmm<P66, [0x7d]>;
defm HSUBPS   : Xmm<PF2, [0x7d]>;
defm ADDSUBPD : Xmm<P66, [0xd0]>;
defm ADDSUBPS : Xmm<PF2, [0xd0]>;
defm ROUNDPS  : XmmImm<P66, [0x3a, 0x08]>;
defm ROUNDPD  : XmmImm<P66, [0x3a, 0x09]>;
defm ROUNDSS  : XmmImm<P66, [0x3a, 0x0a]>;
defm ROUNDSD  : XmmImm<P66, [0x3a, 0x0b]>;
defm BLENDPS  : XmmImm<P66, [0x3a, 0x0c]>;
defm BLENDPD  : XmmImm<P66, [0x3a, 0x0d]>;
defm DPPS     : XmmImm<P66, [0x3a, 0x40]>;
defm DPPD     : XmmImm<P66, [0x3a, 0x41]>;

// The texts of a comparison that have its predicate in the mnemonic.
class ByPredicate<string suffix, string source> {
  list<Syntax> All = !foreach(number, !range(maskPredicates),
      Syntax<(when number:$imm),
             !strconcat("cmp", maskPredicates[number], suffix, "\t", source, ", %$reg")>);
}
multiclass Comparison<string suffix, Prefixes prefixes> {
  defvar text = "cmp" # suffix # "\t$$$imm, r/m, %$reg";
  defvar others = (ins VR:$reg, uimm8:$imm);
  let Aliases = ByPredicate<suffix, "%$rm">.All in
    def rri : RegisterForm<text, others, VR, prefixes, [0x0f, 0xc2], rest = [Imm8]>;
  let Aliases = ByPredicate<suffix, "$address">.All in
    def rmi : MemoryForm<text, others, prefixes, [0x0f, 0xc2], rest = [Imm8]>;
}
defm CMPPS : Comparison<"ps", NP>;
defm CMPPD : Comparison<"pd", P66>;
defm CMPSS : Comparison<"ss", PF3>;
defm CMPSD : Comparison<"sd", PF2>;

//===--- Conversions ---===//

defm CVTPS2PD  : Xmm<NP,  [0x5a]>;
defm CVTPD2PS  : Xmm<P66, [0x5a]>;
defm CVTTPD2DQ : Xmm<P66, [0xe6]>;
defm CVTDQ2PD  : Xmm<PF3, [0xe6]>;
defm CVTPD2DQ  : Xmm<PF2, [0xe6]>;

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
    let Mnemonics = ["cvt" # toInteger # s.Suffix] in
      defm CVT#f.Caps#_SI#s.Bits : BothForms<"cvt" # toInteger # "\tr/m, %$reg", (ins s.Reg:$reg),
                                             VR, prefixes, [0x0f, 0x2d]>;
  }
}

//===--- Integers ---===//

let AssemblyOnly = 1 in {
  def PSRLDQ : SseShift<"psrldq", 0x73, 3, VR>;
  def PSLLDQ : SseShift<"pslldq", 0x73, 7, VR>;
}

defvar widenings = ["BW", "BD", "BQ", "WD", "WQ", "DQ"];
foreach number = !range(widenings) in {
  defvar lanes = widenings[number];
  defm PMOVSX#lanes : Xmm<P66, [0x38, !add(0x20, number)]>;
  defm PMOVZX#lanes : Xmm<P66, [0x38, !add(0x30, number)]>;
}

defm PTEST      : Xmm<P66, [0x38, 0x17]>;
defm PMULDQ     : Xmm<P66, [0x38, 0x28]>;
defm PCMPEQQ    : Xmm<P66, [0x38, 0x29]>;
defm PACKUSDW   : Xmm<P66, [0x38, 0x2b]>;
defm PCMPGTQ    : Xmm<P66, [0x38, 0x37]>;
defm PMINSB     : Xmm<P66, [0x38, 0x38]>;
defm PMINSD     : Xmm<P66, [0x38, 0x39]>;
defm PMINUW     : Xmm<P66, [0x38, 0x3a]>;
defm PMINUD     : Xmm<P66, [0x38, 0x3b]>;
defm PMAXSB     : Xmm<P66, [0x38, 0x3c]>;
defm PMAXSD     : Xmm<P66, [0x38, 0x3d]>;
defm PMAXUW     : Xmm<P66, [0x38, 0x3e]>;
defm PMAXUD     : Xmm<P66, [0x38, 0x3f]>;
defm PMULLD     : Xmm<P66, [0x38, 0x40]>;
defm PHMINPOSUW : Xmm<P66, [0x38, 0x41]>;
defm PBLENDW    : XmmImm<P66, [0x3a, 0x0e]>;
defm PALIGNR    : XmmImm<P66, [0x3a, 0x0f]>;
defm MPSADBW    : XmmImm<P66, [0x3a, 0x42]>;
defm PCMPESTRM  : XmmImm<P66, [0x3a, 0x60]>;
defm PCMPESTRI  : XmmImm<P66, [0x3a, 0x61]>;
defm PCMPISTRM  : XmmImm<P66, [0x3a, 0x62]>;
defm PCMPISTRI  : XmmImm<P66, [0x3a, 0x63]>;

// One that reads XMM0 too, which text may leave out.
multiclass WithXmm0<Prefixes prefixes, int opcode> {
  defvar name = !tolower(NAME);
  defvar text = name # "\t%xmm0, r/m, %$reg";
  let Spellings = [Spelling<name # "\t%$rm, %$reg">] in
    def r : RegisterForm<text, (ins VR:$reg), VR, prefixes, [0x0f, 0x38, opcode]>;
  let Spellings = [Spelling<name # "\t$address, %$reg">] in
    def m : MemoryForm<text, (ins VR:$reg), prefixes, [0x0f, 0x38, opcode]>;
}
defm PBLENDVB : WithXmm0<P66, 0x10>;
defm BLENDVPS : WithXmm0<P66, 0x14>;
defm BLENDVPD : WithXmm0<P66, 0x15>;

//===--- Cryptography ---===//

defm AESIMC          : Xmm<P66, [0x38, 0xdb]>;
defm AESENC          : Xmm<P66, [0x38, 0xdc]>;
defm AESENCLAST      : Xmm<P66, [0x38, 0xdd]>;
defm AESDEC          : Xmm<P66, [0x38, 0xde]>;
defm AESDECLAST      : Xmm<P66, [0x38, 0xdf]>;
defm AESKEYGENASSIST : XmmImm<P66, [0x3a, 0xdf]>;
defm SHA1NEXTE       : Xmm<NP, [0x38, 0xc8]>;
defm SHA1MSG1        : Xmm<NP, [0x38, 0xc9]>;
defm SHA1MSG2        : Xmm<NP, [0x38, 0xca]>;
defm SHA256RNDS2     : WithXmm0<NP, 0xcb>;
defm SHA256MSG1      : Xmm<NP, [0x38, 0xcc]>;
defm SHA256MSG2      : Xmm<NP, [0x38, 0xcd]>;
defm SHA1RNDS4       : XmmImm<NP, [0x3a, 0xcc]>;
defm PCLMULQDQ       : XmmImm<P66, [0x3a, 0x44]>;

// The names that say which halves are multiplied.
foreach first = [0, 1] in foreach second = [0, 1] in {
  defvar name = "pclmul" # !if(first, "hq", "lq") # !if(second, "hq", "lq") # "dq";
  defvar halves = !add(first, !mul(second, 16));
  def : Pseudo<(ins VR:$reg, VR:$rm), name # "\t%$rm, %$reg", [(PCLMULQDQr $reg, halves, $rm)]>;
  def : Pseudo<(ins VR:$reg, Memory:$address), name # "\t$address, %$reg",
               [(PCLMULQDQm $reg, halves, $base, $index, $scale, $offset)]>;
}
