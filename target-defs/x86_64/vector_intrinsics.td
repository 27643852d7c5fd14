// The intrinsics of SSE through AVX2 that clang and rustc do not turn into plain IR, but for those
// of `intrinsics.td`. A name here leaves out `llvm.x86.`.

// `inputs` are the arguments of the call, in the order in which the instruction takes them.
class Is<string name, Instruction inst, dag inputs, dag condition = (when)>
    : DirectIntrinsic<"llvm.x86." # name, !setdagop(inputs, inst), [], condition>;

// The names for 128 and for 256 bits.
multiclass Are<string narrow, string wide, Instruction inst, dag inputs> {
  def : Is<narrow, inst, inputs>;
  def : Is<wide, Y<inst>.Inst, inputs>;
}
multiclass AreVex<string name, string stem, dag inputs> {
  def : Is<name, !cast<Instruction>(stem # "_X"), inputs>;
  def : Is<name # ".256", !cast<Instruction>(stem # "_Y"), inputs>;
}

defvar ofOne = (ins $a);
defvar ofTwo = (ins $a, $b);
defvar ofThree = (ins $a, $b, $c);
// A legacy form lists its immediate before `$rm`.
defvar ofOneWithByte = (ins $b, $a);
defvar ofTwoWithByte = (ins $a, $c, $b);

def : RefusedIntrinsics<["llvm.x86.avx512", "llvm.x86.avx10", "llvm.x86.aesni.aesenc.512",
                         "llvm.x86.aesni.aesenclast.512", "llvm.x86.aesni.aesdec.512",
                         "llvm.x86.aesni.aesdeclast.512"], "AVX-512">;
def : RefusedIntrinsics<["llvm.x86.pclmulqdq.256", "llvm.x86.pclmulqdq.512"], "VPCLMULQDQ">;
def : RefusedIntrinsics<["llvm.x86.xop."], "XOP">;
def : RefusedIntrinsics<["llvm.x86.sse4a."], "SSE4a">;
def : RefusedIntrinsics<["llvm.x86.tbm."], "TBM">;
def : RefusedIntrinsics<["llvm.x86.mmx."], "MMX">;
def : RefusedIntrinsics<["llvm.x86.vgf2p8"], "GFNI">;
def : RefusedIntrinsics<["llvm.x86.avx2.vpdp"], "AVX-VNNI">;
def : RefusedIntrinsics<["llvm.x86.vsha512"], "SHA512">;
def : RefusedIntrinsics<["llvm.x86.vsm3", "llvm.x86.vsm4"], "ShangMi">;
def : RefusedIntrinsics<["llvm.x86.tile", "llvm.x86.tdp", "llvm.x86.ldtilecfg"], "AMX">;

//===--- Integers ---===//

def : Is<"avx2.packsswb", PACKSSWB_Y, ofTwo>;
def : Is<"avx2.packuswb", PACKUSWB_Y, ofTwo>;
def : Is<"avx2.packssdw", PACKSSDW_Y, ofTwo>;
def : Is<"avx2.pmadd.wd", PMADDWD_Y,  ofTwo>;
def : Is<"avx2.psad.bw",  PSADBW_Y,   ofTwo>;
def : Is<"avx2.pavg.b",   PAVGB_Y,    ofTwo>;
def : Is<"avx2.pavg.w",   PAVGW_Y,    ofTwo>;
def : Is<"avx2.pmulhu.w", PMULHUW_Y,  ofTwo>;
def : Is<"avx2.pmulh.w",  PMULHW_Y,   ofTwo>;
def : Is<"avx2.pmovmskb", PMOVMSKB_Y, ofOne>;
def : Is<"avx2.permd",    VPERMD_Y,   (ins $b, $a)>;
def : Is<"avx2.permps",   VPERMPS_Y,  (ins $b, $a)>;

multiclass Supplemental<string name, Instruction inst>
    : Are<"ssse3." # name # ".128", "avx2." # name, inst, ofTwo>;
defm : Supplemental<"pshuf.b",     PSHUFBr>;
defm : Supplemental<"phadd.w",     PHADDWr>;
defm : Supplemental<"phadd.d",     PHADDDr>;
defm : Supplemental<"phadd.sw",    PHADDSWr>;
defm : Supplemental<"phsub.w",     PHSUBWr>;
defm : Supplemental<"phsub.d",     PHSUBDr>;
defm : Supplemental<"phsub.sw",    PHSUBSWr>;
defm : Supplemental<"psign.b",     PSIGNBr>;
defm : Supplemental<"psign.w",     PSIGNWr>;
defm : Supplemental<"psign.d",     PSIGNDr>;
defm : Supplemental<"pmadd.ub.sw", PMADDUBSWr>;
defm : Supplemental<"pmul.hr.sw",  PMULHRSWr>;

defm : Are<"sse41.packusdw", "avx2.packusdw", PACKUSDWr, ofTwo>;
defm : Are<"sse41.mpsadbw",  "avx2.mpsadbw",  MPSADBWr,  ofTwoWithByte>;
defm : Are<"sse41.pblendvb", "avx2.pblendvb", PBLENDVB,  ofThree>;
def : Is<"sse41.phminposuw", PHMINPOSUWr, ofOne>;

// The count of those named with `i` need not be a constant.
multiclass ShiftIntrinsics<string stem, string lane> {
  defvar name = !toupper(stem # lane);
  defvar byVector = !cast<Instruction>(name # "r");
  defm : Are<"sse2." # stem # "." # lane, "avx2." # stem # "." # lane, byVector, ofTwo>;
  defm : Are<"sse2." # stem # "i." # lane, "avx2." # stem # "i." # lane, !cast<Instruction>(name),
             ofTwo>;
  let Temps = (temps VR:$moved) in {
    let Constraints = "$dst = $a" in
      def _BY : Macro<(outs VR:$dst), (ins VR:$a, GPR:$count),
                      [Always<[(MOVD_TO $moved, $count), (byVector $dst, $moved)]>]>,
                Implements<"llvm.x86.sse2." # stem # "i." # lane>;
    def _BY_Y : Macro<(outs VR256:$dst), (ins VR256:$a, GPR:$count),
                      [Always<[(MOVD_TO $moved, $count), (Y<byVector>.Inst $dst, $a, $moved)]>]>,
                Implements<"llvm.x86.avx2." # stem # "i." # lane>;
  }
}
foreach lane = ["w", "d", "q"] in foreach stem = ["psll", "psrl", "psra"] in
  if !ne(stem # lane, "psraq") then defm !toupper(stem # lane) : ShiftIntrinsics<stem, lane>;

defm : AreVex<"avx2.psllv.d", "VPSLLVD", ofTwo>;
defm : AreVex<"avx2.psllv.q", "VPSLLVQ", ofTwo>;
defm : AreVex<"avx2.psrlv.d", "VPSRLVD", ofTwo>;
defm : AreVex<"avx2.psrlv.q", "VPSRLVQ", ofTwo>;
defm : AreVex<"avx2.psrav.d", "VPSRAVD", ofTwo>;

//===--- Floats ---===//

multiclass FloatIntrinsics<string lane> {
  defvar wide = "." # lane # ".256";
  foreach op = ["min", "max"] in
    def : Is<"avx." # op # wide, !cast<Instruction>(!toupper(op) # NAME # "_Y"), ofTwo>;
  foreach op = ["addsub", "hadd", "hsub"] in
    defm : Are<"sse3." # op # "." # lane, "avx." # op # wide,
               !cast<Instruction>(!toupper(op) # NAME # "r"), ofTwo>;
  defm : Are<"sse41.round." # lane, "avx.round" # wide, !cast<Instruction>("ROUND" # NAME # "r"),
             ofOneWithByte>;
  defm : Are<"sse41.blendv" # lane, "avx.blendv" # wide, !cast<Instruction>("BLENDV" # NAME),
             ofThree>;
  def : Is<"avx.movmsk" # wide, !cast<Instruction>("MOVMSK" # NAME # "_Y"), ofOne>;
  def : Is<"avx.cmp" # wide, !cast<Instruction>("CMP" # NAME # "rri_Y"), ofTwoWithByte>;
  defm : AreVex<"avx.vpermilvar." # lane, "VPERMIL" # NAME, ofTwo>;

  // It is what `vfmsubadd` becomes too, with the addend negated.
  defm : Are<"fma.vfmaddsub." # lane, "fma.vfmaddsub" # wide,
             !cast<Instruction>("VFMADDSUB" # NAME), ofThree>;
}
defm PS : FloatIntrinsics<"ps">;
defm PD : FloatIntrinsics<"pd">;

// The predicates from 8 up came with VEX.
foreach name = ["sse.cmp.ps", "sse.cmp.ss", "sse2.cmp.pd", "sse2.cmp.sd"] in {
  defvar inst = "CMP" # !toupper(!substr(name, !sub(!size(name), 2))) # "rri";
  def : Is<name, !cast<Instruction>(inst), ofTwoWithByte, (when UImm<3>:$c)>;
  def : Is<name, !cast<Instruction>(inst # "_X"), ofTwoWithByte>;
}

defm : Are<"sse41.dpps", "avx.dp.ps.256", DPPSr, ofTwoWithByte>;
def : Is<"sse41.dppd",       DPPDr,     ofTwoWithByte>;
def : Is<"sse41.insertps",   INSERTPSr, ofTwoWithByte>;
def : Is<"sse41.round.ss",   ROUNDSSr,  ofTwoWithByte>;
def : Is<"sse41.round.sd",   ROUNDSDr,  ofTwoWithByte>;
def : Is<"sse.rcp.ss",       RCPSSr,    (ins $a, $a)>;
def : Is<"sse.rsqrt.ss",     RSQRTSSr,  (ins $a, $a)>;
def : Is<"avx.rcp.ps.256",   RCPPS_Y,   ofOne>;
def : Is<"avx.rsqrt.ps.256", RSQRTPS_Y, ofOne>;

// An instruction for scalars, on the low lanes of vectors.
class OnLowLanes<string name, Instruction inst>
    : Macro<(outs VR:$dst), (ins VR:$a, VR:$b), [Always<[(inst $dst, $b)]>]>,
      Implements<"llvm.x86." # name> { let Constraints = "$dst = $a"; }
def LOW_MINSS    : OnLowLanes<"sse.min.ss",    MINSS>;
def LOW_MAXSS    : OnLowLanes<"sse.max.ss",    MAXSS>;
def LOW_MINSD    : OnLowLanes<"sse2.min.sd",   MINSD>;
def LOW_MAXSD    : OnLowLanes<"sse2.max.sd",   MAXSD>;
def LOW_CVTSD2SS : OnLowLanes<"sse2.cvtsd2ss", CVTSD2SS>;

//===--- Conversions ---===//

defm : Are<"sse2.cvtpd2dq",  "avx.cvt.pd2dq.256",  CVTPD2DQr,  ofOne>;
defm : Are<"sse2.cvttpd2dq", "avx.cvtt.pd2dq.256", CVTTPD2DQr, ofOne>;
defm : Are<"sse2.cvtpd2ps",  "avx.cvt.pd2.ps.256", CVTPD2PSr,  ofOne>;
def : Is<"avx.cvt.ps2dq.256",  CVTPS2DQ_Y,  ofOne>;
def : Is<"avx.cvtt.ps2dq.256", CVTTPS2DQ_Y, ofOne>;
def : Is<"vcvtps2ph.128",      VCVTPS2PH_X, ofTwo>;
def : Is<"vcvtps2ph.256",      VCVTPS2PH_Y, ofTwo>;

class SseOf<Scalar f> { string Name = !if(!eq(f, SS), "sse.", "sse2."); }
foreach f = [SS, SD] in foreach s = [L, Q] in {
  defvar name = f.Suffix # "2si" # !if(!eq(s, Q), "64", "");
  defvar stem = f.Caps # "_SI";
  def : Is<SseOf<f>.Name # "cvt" # name, Named<"CVT" # stem, s, "r">.Inst, ofOne>;
  def LOW_CVTT#stem#s.Bits
      : Macro<(outs GPR:$dst), (ins VR:$a), [Always<[(Named<"CVTT" # stem, s>.Inst $dst, $a)]>]>,
        Implements<"llvm.x86." # SseOf<f>.Name # "cvtt" # name>;
}

//===--- Tests ---===//

// 1 if a condition holds after `test`, and else 0.
class Asks<string name, dag inputs, dag test, string cc>
    : Macro<(outs GPR:$dst), inputs,
            [Always<[test, (!cast<Instruction>("SET" # cc) $dst), (MOVZX8_32rr $dst, $dst)]>]>,
      Implements<"llvm.x86." # name> { let Defs = [EFLAGS]; }
// The same for two conditions, which `join` combines.
class AsksTwice<string name, dag test, Instruction first, Instruction second, Instruction join>
    : Macro<(outs GPR:$dst), (ins VR:$a, VR:$b),
            [Always<[test, (first $dst), (second $other), (join $dst, $other),
                     (MOVZX8_32rr $dst, $dst)]>]>, Implements<"llvm.x86." # name> {
  let Temps = (temps GPR:$other);
  let Defs = [EFLAGS];
}

// Only `neq` holds for a NaN.
multiclass Comi<string stem, Scalar f, Instruction compare> {
  defvar name = SseOf<f>.Name # stem;
  defvar both = (ins VR:$a, VR:$b);
  def _GT : Asks<name # "gt." # f.Suffix, both, (compare $a, $b), "A">;
  def _GE : Asks<name # "ge." # f.Suffix, both, (compare $a, $b), "AE">;
  def _LT : Asks<name # "lt." # f.Suffix, both, (compare $b, $a), "A">;
  def _LE : Asks<name # "le." # f.Suffix, both, (compare $b, $a), "AE">;
  def _EQ : AsksTwice<name # "eq." # f.Suffix, (compare $a, $b), SETE, SETNP, AND32rr>;
  def _NE : AsksTwice<name # "neq." # f.Suffix, (compare $a, $b), SETNE, SETP, OR32rr>;
}
defm COMISS  : Comi<"comi",  SS, COMISSr>;
defm COMISD  : Comi<"comi",  SD, COMISDr>;
defm UCOMISS : Comi<"ucomi", SS, UCOMISS>;
defm UCOMISD : Comi<"ucomi", SD, UCOMISD>;

multiclass Ptest<string before, string after, Instruction test> {
  defvar of = !getdagarg<RegisterClass>(test.Ins, 0);
  def _Z   : Asks<before # "z" # after,   (ins of:$a, of:$b), (test $a, $b), "E">;
  def _C   : Asks<before # "c" # after,   (ins of:$a, of:$b), (test $a, $b), "B">;
  def _NZC : Asks<before # "nzc" # after, (ins of:$a, of:$b), (test $a, $b), "A">;
}
defm PTEST     : Ptest<"sse41.ptest", "",        PTESTr>;
defm PTEST_Y   : Ptest<"avx.ptest",   ".256",    PTESTr_Y>;
defm VTESTPS   : Ptest<"avx.vtest",   ".ps",     VTESTPS_X>;
defm VTESTPD   : Ptest<"avx.vtest",   ".pd",     VTESTPD_X>;
defm VTESTPS_Y : Ptest<"avx.vtest",   ".ps.256", VTESTPS_Y>;
defm VTESTPD_Y : Ptest<"avx.vtest",   ".pd.256", VTESTPD_Y>;

//===--- Strings ---===//

// `inputs` are in the order of the call, and `given` in that of the instruction.
multiclass StringIntrinsics<dag inputs, dag given> {
  defvar name = "sse42." # !tolower(NAME);
  defvar index = !cast<Instruction>(NAME # "I");
  def : Is<name # "i128", index, given>;
  def : Is<name # "m128", !cast<Instruction>(NAME # "M"), given>;
  foreach flag = [["a", "A"], ["c", "B"], ["o", "O"], ["s", "S"], ["z", "E"]] in
    let Outs = (outs RCX:$dst) in
      def _#flag[1] : Asks<name # "i" # flag[0] # "128", inputs,
                           !con((index $dst), !setdagop(given, index)), flag[1]>;
}
defm PCMPISTR : StringIntrinsics<(ins VR:$a, VR:$b, uimm8:$c), ofThree>;
defm PCMPESTR : StringIntrinsics<(ins VR:$a, RAX:$b, VR:$c, RDX:$d, uimm8:$e),
                                 (ins $a, $c, $e, $b, $d)>;

//===--- Cryptography ---===//

foreach name = ["aesenc", "aesenclast", "aesdec", "aesdeclast"] in
  defm : Are<"aesni." # name, "aesni." # name # ".256", !cast<Instruction>(!toupper(name) # "r"),
             ofTwo>;
foreach name = ["sha1nexte", "sha1msg1", "sha1msg2", "sha256msg1", "sha256msg2"] in
  def : Is<name, !cast<Instruction>(!toupper(name) # "r"), ofTwo>;
def : Is<"aesni.aesimc",          AESIMCr,          ofOne>;
def : Is<"aesni.aeskeygenassist", AESKEYGENASSISTr, ofOneWithByte>;
def : Is<"sha1rnds4",             SHA1RNDS4r,       ofTwoWithByte>;
def : Is<"sha256rnds2",           SHA256RNDS2,      ofThree>;
def : Is<"pclmulqdq",             PCLMULQDQr,       ofTwoWithByte>;

//===--- Memory ---===//

// On today's processors, `lddqu` is a plain load.
defm : Are<"sse3.ldu.dq", "avx.ldu.dq.256", MOVUPSrm, ofOne>;
def : Is<"sse2.maskmov.dqu", MASKED_STORE, ofThree>;

multiclass MaskedIntrinsics<string set, string lane, string stem> {
  defm : AreVex<set # ".maskload." # lane, stem # "rm", ofTwo>;
  defm : AreVex<set # ".maskstore." # lane, stem # "mr", ofThree>;
}
defm : MaskedIntrinsics<"avx",  "ps", "VMASKMOVPS">;
defm : MaskedIntrinsics<"avx",  "pd", "VMASKMOVPD">;
defm : MaskedIntrinsics<"avx2", "d",  "VPMASKMOVD">;
defm : MaskedIntrinsics<"avx2", "q",  "VPMASKMOVQ">;

class Gathering<string name, Gather inst>
    : Macro<(outs inst.Data:$dst, inst.Data:$spent),
            (ins inst.Data:$old, GPR:$base, inst.Indices:$index, inst.Data:$mask,
                 scale_factor:$scale),
            [Always<[(inst $dst, $spent, $base, $index, $scale, 0)]>]>,
      Implements<"llvm.x86.avx2.gather." # name> {
  let Constraints = "$dst = $old, $spent = $mask";
  let EarlyResult = 1;
}
foreach index = ["d", "q"] in foreach lane = ["d", "q", "ps", "pd"] in {
  defvar stem = !toupper(!if(!eq(!size(lane), 1), "vpgather", "vgather") # index # lane);
  def stem#_BY_X : Gathering<index # "." # lane, !cast<Gather>(stem # "_X")>;
  def stem#_BY_Y : Gathering<index # "." # lane # ".256", !cast<Gather>(stem # "_Y")>;
}

//===--- The state ---===//

def : Is<"sse.ldmxcsr", LDMXCSR, ofOne>;
def : Is<"sse.stmxcsr", STMXCSR, ofOne>;

// What is live outlasts these.
foreach inst = [VZEROUPPER, VZEROALL] in
let Defs = !foreach(i, !range(16), !cast<Register>("YMM" # i)) in
  def !cast<string>(inst)#_SAVING : Macro<(outs), (ins), [Always<[(inst)]>]>,
                                    Implements<"llvm.x86.avx." # inst.Asm>;
