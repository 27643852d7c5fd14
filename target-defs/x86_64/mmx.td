// MMX, and the instructions that work on its registers and on those of SSE alike. Without the
// prefix 66, an opcode is for MMX.

def MMX : Words<!foreach(number, !range(8), "mm" # number)>;

multiclass Mmx<string name, list<int> opcode>
    : BothForms<name # "\tr/m, %$reg", (ins MMX:$reg), MMX, NP, [0x0f] # opcode>;
multiclass MmxImm<string name, list<int> opcode, OperandType from = MMX>
    : BothForms<name # "\t$$$imm, r/m, %$reg", (ins MMX:$reg, uimm8:$imm), from, NP,
                [0x0f] # opcode, rest = [Imm8]>;

foreach entry = packedIntegers in
  defm MMX_#!toupper(entry.SseName) : Mmx<entry.SseName, [entry.SseOpcode]>;

foreach entry = [PSRLW, PSRAW, PSLLW, PSRLD, PSRAD, PSLLD, PSRLQ, PSLLQ] in
  def MMX_#!toupper(entry.SseName)#i
      : RegisterForm<entry.SseName # "\t$$$imm, r/m", (ins uimm8:$imm), MMX, NP,
                     [0x0f, entry.SseOpcode], entry.SseDigit, [Imm8]>;

foreach inst = shiftsByCount # supplemental in {
  defvar name = MnemonicOf<inst>.Word;
  defm !toupper(name)#_MMX : Mmx<name, !tail(!cast<MadeOf>(inst.Encodings[0]).ItsOpcode)>;
}

// For descriptions that add such an instruction.
multiclass EitherWidth<list<int> opcode> : Xmm<P66, opcode> {
  defm _MMX : Mmx<!tolower(NAME), opcode>;
}

defm MMX_PSHUFW  : MmxImm<"pshufw",  [0x70]>;
defm MMX_PINSRW  : MmxImm<"pinsrw",  [0xc4], GPR32>;
defm MMX_PALIGNR : MmxImm<"palignr", [0x3a, 0x0f]>;
def MMX_PEXTRW : RegisterForm<"pextrw\t$$$imm, r/m, %$reg", (ins GPR32:$reg, uimm8:$imm), MMX, NP,
                              [0x0f, 0xc5], rest = [Imm8]>;
def EMMS : Fixed<"emms", [0x0f, 0x77]>;

//===--- Moves and conversions ---===//

class Between<string name, OperandType to, OperandType from, Prefixes prefixes, int opcode>
    : RegisterForm<name # "\tr/m, %$reg", (ins to:$reg), from, prefixes, [0x0f, opcode]>;
class MmxStore<string name, int opcode>
    : MemoryForm<name # "\t%$reg, r/m", (ins MMX:$reg), NP, [0x0f, opcode]>;

let OtherEncodings = [Reversed<NP, [0x0f, 0x7f]>] in
  def MMX_MOVQrr : Between<"movq", MMX, MMX, NP, 0x6f>;
let OtherEncodings = [Indirect<Q, [0x0f, 0x6e]>] in
  def MMX_MOVQrm : MemoryForm<"movq\tr/m, %$reg", (ins MMX:$reg), NP, [0x0f, 0x6f]>;
let OtherEncodings = [Indirect<Q, [0x0f, 0x7e]>] in def MMX_MOVQmr : MmxStore<"movq", 0x7f>;
def MOVNTQ : MmxStore<"movntq", 0xe7>;

defm MMX_MOVD_TO   : BothForms<"movd\tr/m, %$reg", (ins MMX:$reg), GPR32, L, [0x0f, 0x6e]>;
defm MMX_MOVD_FROM : BothForms<"movd\t%$reg, r/m", (ins MMX:$reg), GPR32, L, [0x0f, 0x7e]>;
let Mnemonics = ["movd"] in {
  def MMX_MOVQ_TO   : RegisterForm<"movq\tr/m, %$reg", (ins MMX:$reg), GPR, Q, [0x0f, 0x6e]>;
  def MMX_MOVQ_FROM : RegisterForm<"movq\t%$reg, r/m", (ins MMX:$reg), GPR, Q, [0x0f, 0x7e]>;
}

def MOVQ2DQ      : Between<"movq2dq",  VR,    MMX, PF3, 0xd6>;
def MOVDQ2Q      : Between<"movdq2q",  MMX,   VR,  PF2, 0xd6>;
def MMX_PMOVMSKB : Between<"pmovmskb", GPR32, MMX, NP,  0xd7>;
def MASKMOVQ     : Between<"maskmovq", MMX,   MMX, NP,  0xf7>;

multiclass Converts<OperandType to, OperandType from, Prefixes prefixes, int opcode>
    : BothForms<!tolower(NAME) # "\tr/m, %$reg", (ins to:$reg), from, prefixes, [0x0f, opcode]>;
defm CVTPI2PS  : Converts<VR,  MMX, NP,  0x2a>;
defm CVTPI2PD  : Converts<VR,  MMX, P66, 0x2a>;
defm CVTTPS2PI : Converts<MMX, VR,  NP,  0x2c>;
defm CVTTPD2PI : Converts<MMX, VR,  P66, 0x2c>;
defm CVTPS2PI  : Converts<MMX, VR,  NP,  0x2d>;
defm CVTPD2PI  : Converts<MMX, VR,  P66, 0x2d>;
