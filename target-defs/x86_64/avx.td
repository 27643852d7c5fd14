// AVX and AVX2: the VEX forms of SSE's instructions, and those that have no legacy form.

//===--- The forms of SSE's instructions ---===//

multiclass Only128<Instruction legacy, Shape shape = ShapeOf<legacy>> {
  def _X : Twin<legacy, shape>;
  def _Xm : VexForm<shape, 0, 1>;
}
multiclass Also256<Instruction legacy, Feature needs, Shape shape = ShapeOf<legacy>>
    : Only128<legacy, shape>, Vex256<shape, [needs]>;

foreach inst = !foreach(entry, packedIntegers, !cast<Instruction>(entry)) # supplemental # [
    PUNPCKLQDQ, PUNPCKHQDQ, PSHUFD, PSHUFLW, PSHUFHW, PALIGNRr, PMULDQr, PMULLDr, PCMPEQQr,
    PCMPGTQr, PACKUSDWr, PMINSBr, PMINSDr, PMINUWr, PMINUDr, PMAXSBr, PMAXSDr, PMAXUWr, PMAXUDr,
    PBLENDWr, MPSADBWr] in
  defm !cast<string>(inst) : Also256<inst, HasAVX2>;

foreach inst = [
    ADDPS, ADDPD, SUBPS, SUBPD, MULPS, MULPD, DIVPS, DIVPD, SQRTPS, SQRTPD, MINPS, MINPD, MAXPS,
    MAXPD, RCPPS, RSQRTPS, ANDPDr, ANDNPDr, ORPDr, XORPDr, HADDPSr, HADDPDr, HSUBPSr, HSUBPDr,
    ADDSUBPSr, ADDSUBPDr, ROUNDPSr, ROUNDPDr, DPPSr, CVTDQ2PS, CVTPS2DQ, CVTTPS2DQ, SHUFPS, SHUFPD,
    BLENDPSr, BLENDPDr, UNPCKLPSr, UNPCKLPDr, UNPCKHPSr, UNPCKHPDr, MOVSLDUPr, MOVSHDUPr, MOVDDUPr,
    PTESTr, MOVAPS, MOVAPDrr, MOVUPDrr, MOVDQArr, MOVDQUrr] in
  defm !cast<string>(inst) : Also256<inst, HasAVX>;

// Of two NaNs the first is handed on, and these may be written with their inputs swapped.
class OnTwoNans<list<Instruction> instructions, ValueType type>
    : Unprobed<instructions, "the short encoding swaps two NaNs"> {
  let Inputs = (icmp_ne (i32 (sign_bits (and (fcmp_uno (type $old), $old),
                                             (fcmp_uno (type $rm), $rm)))), 0);
}
def : OnTwoNans<[ADDPS_X, MULPS_X], v4f32>;
def : OnTwoNans<[ADDPD_X, MULPD_X], v2f64>;

foreach inst = [AESENCr, AESENCLASTr, AESDECr, AESDECLASTr] in
  defm !cast<string>(inst) : Also256<inst, HasVAES>;

foreach inst = [
    MINSS, MINSD, MAXSS, MAXSD, RCPSSr, RSQRTSSr, ROUNDSSr, ROUNDSDr, DPPDr, UCOMISS, UCOMISD,
    COMISSr, COMISDr, CVTSS_SI32r, CVTSS_SI64r, CVTSD_SI32r, CVTSD_SI64r, CVTTSS_SI32, CVTTSS_SI64,
    CVTTSD_SI32, CVTTSD_SI64, INSERTPSr, PINSRW, PHMINPOSUWr, AESIMCr, AESKEYGENASSISTr, PCMPESTRMr,
    PCMPESTRIr, PCMPISTRMr, PCMPISTRIr, PEXTRBr, PEXTRDr, PEXTRQr, EXTRACTPSr] in
  defm !cast<string>(inst) : Only128<inst>;
foreach inst = [PINSRBr, PINSRDr, PINSRQr] in
  defm !cast<string>(inst) : Only128<inst, ShapeOf<inst, kept = (ins VR:$old)>>;

// These have one form each. The compiler has some instructions twice, for scalars and for vectors.
foreach inst = [
    ADDSSrr, ADDSDrr, SUBSSrr, SUBSDrr, MULSSrr, MULSDrr, DIVSSrr, DIVSDrr, ADDSSrm, ADDSDrm,
    SUBSSrm, SUBSDrm, MULSSrm, MULSDrm, DIVSSrm, DIVSDrm, MOVSSrr, MOVSDrr, MOVSSrm, MOVSDrm,
    MOVSSmr, MOVSDmr, VMOVSSrm, VMOVSDrm, VMOVSSmr, VMOVSDmr, FMOVAPS, MOVD_TO, MOVQ_TO, MOVD_FROM,
    MOVQ_FROM, FMOVD_TO, FMOVQ_TO, FMOVD_FROM, FMOVQ_FROM, MOVDrm, MOVDmr, MOVQrr, MOVQrm, MOVQmr,
    MOVLPSmr, MOVLPDmr, MOVHPSmr, MOVHPDmr, MOVHLPS, MOVLHPS, MASKMOVDQU, MASKED_STORE, PEXTRW,
    PEXTRWr, PEXTRWm, PEXTRB, PEXTRD, PEXTRQ, PINSRB, PINSRD, PINSRQ, PCMPESTRM, PCMPESTRI,
    PCMPISTRM, PCMPISTRI] in
  def !cast<string>(inst)#_X : Twin<inst>;

// One form for each length.
multiclass EachLength<Instruction legacy, Feature needs = HasAVX> {
  def _X : Twin<legacy>;
  def _Y : VexForm<ShapeOf<legacy>, 1, 0, [needs]>;
}
foreach inst = [MOVUPSrr, MOVUPSrm, MOVUPSmr, MOVAPSmr, MOVUPDmr, MOVAPDmr, MOVDQAmr, MOVDQUmr,
                MOVNTPS, MOVNTPD, MOVNTDQ, MOVNTDQA, LDDQU, MOVMSKPS, MOVMSKPD] in
  defm !cast<string>(inst) : EachLength<inst>;
defm PMOVMSKB : EachLength<PMOVMSKB, HasAVX2>;

// The legacy forms of these are for scalars.
class OnVectors<Instruction legacy> : ShapeOf<legacy> {
  let Outs = (outs VR:$reg);
  let Ins = (ins VR:$old, VR:$rm);
}
foreach inst = [FAND, FANDN, FOR, FXOR] in {
  defm !cast<string>(inst) : Only128<inst>;
  defm !cast<string>(inst) : Vex256<OnVectors<inst>, [HasAVX]>;
}

// The names that say which halves are multiplied. Only assembly has the form with 256 bits.
defm PCLMULQDQr : Only128<PCLMULQDQr>;
let AssemblyOnly = 1 in defm PCLMULQDQr : Vex256<ShapeOf<PCLMULQDQr>, [HasVPCLMULQDQ]>;
foreach first = [0, 1] in foreach second = [0, 1] in {
  defvar name = "vpclmul" # !if(first, "hq", "lq") # !if(second, "hq", "lq") # "dq";
  defvar halves = !add(first, !mul(second, 16));
  def : Pseudo<(ins VR:$reg, VR:$old, VR:$rm), name # "\t%$rm, %$old, %$reg",
               [(PCLMULQDQr_X $reg, $old, halves, $rm)]>;
  def : Pseudo<(ins VR:$reg, VR:$old, Memory:$address), name # "\t$address, %$old, %$reg",
               [(PCLMULQDQr_Xm $reg, $old, halves, $base, $index, $scale, $offset)]>;
}

// Where 32 bits of a general register are meant, text may name all of it.
foreach inst = [PMOVMSKB_X, MOVMSKPS_X, MOVMSKPD_X] in
  def : Pseudo<(ins GPR:$reg, VR:$rm), inst.Asm, [(inst $reg, $rm)]>;
foreach inst = [PMOVMSKB_Y, MOVMSKPS_Y, MOVMSKPD_Y] in
  def : Pseudo<(ins GPR:$reg, VR256:$rm), inst.Asm, [(inst $reg, $rm)]>;
def : Pseudo<(ins GPR:$reg, VR:$rm, uimm8:$imm), PEXTRW_X.Asm, [(PEXTRW_X $reg, $rm, $imm)]>;
foreach inst = [PEXTRBr_X, EXTRACTPSr_X] in
  def : Pseudo<(ins VR:$reg, uimm8:$imm, GPR:$rm), inst.Asm, [(inst $reg, $imm, $rm)]>;
foreach inst = [PINSRB_X, PINSRW_X] in
  def : Pseudo<(ins VR:$reg, VR:$old, GPR:$rm, uimm8:$imm), inst.Asm,
               [(inst $reg, $old, $rm, $imm)]>;

//===--- Operands of two lengths ---===//

defvar widening = !foreach(name, !listconcat(!foreach(lanes, widenings, "PMOVSX" # lanes),
                                             !foreach(lanes, widenings, "PMOVZX" # lanes)),
                           !cast<Instruction>(name # "r"));
foreach inst = shiftsByCount # widening in
  defm !cast<string>(inst) : Also256<inst, HasAVX2, ShapeOf<inst, narrow = "rm">>;
foreach inst = [CVTPS2PDr, CVTDQ2PDr] in
  defm !cast<string>(inst) : Also256<inst, HasAVX, ShapeOf<inst, narrow = "rm">>;

// From memory, only a suffix or the words of Intel's syntax tell the length.
class Narrowing<Shape shape, bit isWide> : VexForm<shape, isWide, 1> {
  defvar name = !substr(shape.Text, 0, !find(shape.Text, "\t"));
  let Asm = name # !if(isWide, "y", "x") # "\t$address, %$reg";
  let Mnemonics = [name];
  let Access = !if(isWide, "ymmword ptr", "xmmword ptr");
}
foreach inst = [CVTPD2PSr, CVTPD2DQr, CVTTPD2DQr] in {
  defvar shape = ShapeOf<inst, narrow = "reg">;
  defvar name = !substr(shape.Text, 0, !find(shape.Text, "\t"));
  let Mnemonics = [name # "x"] in def !cast<string>(inst)#_X : Twin<inst, shape>;
  let Mnemonics = [name # "y"] in def !cast<string>(inst)#_Y : VexForm<shape, 1, 0>;
  def !cast<string>(inst)#_Xm : Narrowing<shape, 0>;
  def !cast<string>(inst)#_Ym : Narrowing<shape, 1>;
}

//===--- The low lane alone ---===//

// The legacy form keeps the other lanes of its result. So does its twin, by naming that twice.
class KeepsResult<Instruction legacy> : ShapeOf<legacy> {
  let Text = "v" # !subst(", %$reg", ", %$reg, %$reg", legacy.Asm);
  let Fields = (derive (seq $reg):$src);
}
class KeepsAny<Instruction legacy> : ShapeOf<legacy, kept = (ins VR:$old)> {
  let Does = ?;
  let AssemblyOnly = 1;
}

defvar ofIntegers = [CVTSI32_SS, CVTSI64_SS, CVTSI32_SD, CVTSI64_SD];
foreach inst = [SQRTSS, SQRTSD, CVTSS2SD, CVTSD2SS] # ofIntegers in {
  let Decodes = 0, Parses = 0 in def !cast<string>(inst)#_X : Twin<inst, KeepsResult<inst>>;
  def !cast<string>(inst)#_Xr : VexForm<KeepsAny<inst>, 0, 0>;
}
foreach inst = [SQRTSSm, SQRTSDm, CVTSS2SDm, CVTSD2SSm, CVTSI32_SSm, CVTSI64_SSm, CVTSI32_SDm,
                CVTSI64_SDm, MOVLPSrm, MOVLPDrm, MOVHPSrm, MOVHPDrm] in
  def !cast<string>(inst)#_X : Twin<inst, KeepsAny<inst>>;

//===--- Constants and shifts ---===//

class OfItself<string name, Prefixes prefixes, int opcode, RegisterClass of, Doing meaning>
    : Shape<(outs of:$reg), (ins), name # "\t%$reg, %$reg, %$reg", prefixes, [opcode],
            meaning = meaning> {
  let Fields = (derive (seq $reg):$src, (seq $reg):$rm);
}
def FZERO_X : Twin<FZERO, OfItself<"vxorps", NP, 0x57, FPR, FZERO>>;
def VZERO_X : Twin<VZERO, OfItself<"vxorps", NP, 0x57, VR, VZERO>>;
def FONES_X : Twin<FONES, OfItself<"vpcmpeqd", P66, 0x76, FPR, FONES>>;
def VONES_X : Twin<VONES, OfItself<"vpcmpeqd", P66, 0x76, VR, VONES>>;
let Decodes = 0, Parses = 0 in {
  def VZERO_Y : VexForm<OfItself<"vxorps", NP, 0x57, VR, VZERO>, 1, 0>;
  def VONES_Y : VexForm<OfItself<"vpcmpeqd", P66, 0x76, VR, VONES>, 1, 0, [HasAVX2]>;
}

// The prefix names the result, and ModRM the input.
class ShiftShape<SseShift legacy>
    : Shape<legacy.Outs, legacy.Ins, "v" # legacy.SseName # "\t$$$imm, %$old, %$rm", P66,
            [legacy.SseOpcode]> {
  let Fields = (derive (seq $rm):$src, (seq $old):$rm, (seq legacy.SseDigit):$reg);
  let Does = legacy.Does;
}
foreach inst = [FSHL32, FSHL64, FSHR32, FSHR64] in
  def !cast<string>(inst)#_X : Twin<inst, ShiftShape<inst>>;
foreach inst = [PSRLW, PSRAW, PSLLW, PSRLD, PSRAD, PSLLD, PSRLQ, PSLLQ, PSRLDQ, PSLLDQ] in {
  def !cast<string>(inst)#_X : Twin<inst, ShiftShape<inst>>;
  def !cast<string>(inst)#_Y : VexForm<ShiftShape<inst>, 1, 0, [HasAVX2]>;
}

class ShiftsBy<string name, Prefixes prefixes, int opcode, ValueType type, int width, Operation op>
    : BinaryShape<name, prefixes, [0x38, opcode], meaning = ShiftsEachLane<type, width, op>>;
defm VPSRLVD : VexBoth<ShiftsBy<"vpsrlvd", P66,  0x45, v4i32, 32, lshr>, [HasAVX2]>;
defm VPSRLVQ : VexBoth<ShiftsBy<"vpsrlvq", P66W, 0x45, v2i64, 64, lshr>, [HasAVX2]>;
defm VPSRAVD : VexBoth<ShiftsBy<"vpsravd", P66,  0x46, v4i32, 32, ashr>, [HasAVX2]>;
defm VPSLLVD : VexBoth<ShiftsBy<"vpsllvd", P66,  0x47, v4i32, 32, shl>, [HasAVX2]>;
defm VPSLLVQ : VexBoth<ShiftsBy<"vpsllvq", P66W, 0x47, v2i64, 64, shl>, [HasAVX2]>;

//===--- Comparisons of floats ---===//

defvar vexPredicates = maskPredicates # [
  "eq_uq", "nge", "ngt", "false", "neq_oq", "ge", "gt", "true",
  "eq_os", "lt_oq", "le_oq", "unord_s", "neq_us", "nlt_uq", "nle_uq", "ord_s",
  "eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq", "gt_oq", "true_us"];
// The first sixteen, with the letters that are usually left out.
defvar fullPredicates = [
  "eq_oq", "lt_os", "le_os", "unord_q", "neq_uq", "nlt_us", "nle_us", "ord_q",
  "eq_uq", "nge_us", "ngt_us", "false_oq", "neq_oq", "ge_os", "gt_os", "true_uq"];
def symmetric_predicate : UImm<8> {
  let Predicate = [{ value & 3 == 0 || value & 3 == 3 }];
  let Examples = [0, 3];
}

class Predicated<list<string> names, string suffix> {
  list<Syntax> All = !foreach(number, !range(names),
      Syntax<(when number:$imm),
             !strconcat("vcmp", names[number], suffix, "\t%$rm, %$old, %$reg")>);
}
class ComparisonShape<Instruction legacy, string suffix> : ShapeOf<legacy> {
  let Aliases = Predicated<vexPredicates, suffix>.All;
  let Spellings = Predicated<fullPredicates, suffix>.All;
  let Commutes = !if(!match(suffix, "^p"), [(when symmetric_predicate:$imm)], []<dag>);
}
defm CMPPSrri : Also256<CMPPSrri, HasAVX, ComparisonShape<CMPPSrri, "ps">>;
defm CMPPDrri : Also256<CMPPDrri, HasAVX, ComparisonShape<CMPPDrri, "pd">>;
defm CMPSSrri : Only128<CMPSSrri, ComparisonShape<CMPSSrri, "ss">>;
defm CMPSDrri : Only128<CMPSDrri, ComparisonShape<CMPSDrri, "sd">>;
let Decodes = 0, Parses = 0 in foreach inst = !instances<SseCompare>() in
  def !cast<string>(inst)#_X : Twin<inst>;

class TestShape<string name, int opcode>
    : Shape<(outs), (ins VR:$reg, VR:$rm), name # "\t%$rm, %$reg", P66, [0x38, opcode]> {
  let Defs = [EFLAGS];
}
defm VTESTPS : VexBoth<TestShape<"vtestps", 0x0e>, [HasAVX]>;
defm VTESTPD : VexBoth<TestShape<"vtestpd", 0x0f>, [HasAVX]>;

//===--- Moving lanes ---===//

// The mask may be in any register.
class BlendShape<Instruction legacy, int opcode>
    : Shape<(outs VR:$reg), (ins VR:$old, VR:$rm, VR:$mask),
            "v" # !tolower(!cast<string>(legacy)) # "\t%$mask, %$rm, %$old, %$reg", P66,
            [0x3a, opcode]> { let Does = legacy.Does; }
let Decodes = 1, Parses = 1 in {
  defm BLENDVPS : Also256<BLENDVPS, HasAVX,  BlendShape<BLENDVPS, 0x4a>>;
  defm BLENDVPD : Also256<BLENDVPD, HasAVX,  BlendShape<BLENDVPD, 0x4b>>;
  defm PBLENDVB : Also256<PBLENDVB, HasAVX2, BlendShape<PBLENDVB, 0x4c>>;
}
defm VPBLENDD : VexBoth<BinaryShape<"vpblendd", P66, [0x3a, 0x02], byteImmediate,
                                    meaning = BlendsByBits<v4i32>>, [HasAVX2]>;

defm VPERMILPS  : VexBoth<BinaryShape<"vpermilps", P66, [0x38, 0x0c]>, [HasAVX]>;
defm VPERMILPD  : VexBoth<BinaryShape<"vpermilpd", P66, [0x38, 0x0d]>, [HasAVX]>;
defm VPERMILPSi : VexBoth<UnaryShape<"vpermilps", P66, [0x3a, 0x04], byteImmediate>, [HasAVX]>;
defm VPERMILPDi : VexBoth<UnaryShape<"vpermilpd", P66, [0x3a, 0x05], byteImmediate>, [HasAVX]>;
defm VPERMPS    : Vex256<BinaryShape<"vpermps", P66, [0x38, 0x16]>, [HasAVX2]>;
defm VPERMD     : Vex256<BinaryShape<"vpermd",  P66, [0x38, 0x36]>, [HasAVX2]>;
defm VPERMQ     : Vex256<UnaryShape<"vpermq",  P66W, [0x3a, 0x00], byteImmediate>, [HasAVX2]>;
defm VPERMPD    : Vex256<UnaryShape<"vpermpd", P66W, [0x3a, 0x01], byteImmediate>, [HasAVX2]>;

// One whose result is `$rm`, with half the bits of `$reg`.
class HalvingShape<string name, int opcode>
    : Shape<(outs VR:$rm), (ins VR:$reg, uimm8:$imm), name # "\t$$$imm, %$reg, %$rm", P66,
            [0x3a, opcode], narrow = "rm">;

// Each of these is there for floats, and again for integers.
multiclass OnHalves<string kind, int permute, int first, int broadcast, Feature needs> {
  defm VPERM2#NAME : Vex256<BinaryShape<"vperm2" # kind, P66, [0x3a, permute], byteImmediate>,
                            [needs]>;
  defm VINSERT#NAME : Vex256<BinaryShape<"vinsert" # kind, P66, [0x3a, first], byteImmediate,
                                         narrow = "rm">, [needs]>;
  defm VEXTRACT#NAME : Vex256<HalvingShape<"vextract" # kind, !add(first, 1)>, [needs]>;
  def VBROADCAST#NAME#_Ym : VexForm<UnaryShape<"vbroadcast" # kind, P66, [0x38, broadcast]>, 1, 1>;
}
defm F128 : OnHalves<"f128", 0x06, 0x18, 0x1a, HasAVX>;
defm I128 : OnHalves<"i128", 0x46, 0x38, 0x5a, HasAVX2>;

// The first lane in all. Floats come from memory without AVX2.
multiclass Broadcast<int opcode, ValueType type, Feature fromMemory = HasAVX2, bit isWideOnly = 0> {
  defvar shape = UnaryShape<!tolower(NAME), P66, [0x38, opcode], narrow = "rm",
                            meaning = OfOne<type, type, (splat (extractelement $a, 0))>>;
  if !not(isWideOnly) then {
    def _X : VexForm<shape, 0, 0, [HasAVX2]>;
    let AssemblyOnly = 0 in def _Xm : VexForm<shape, 0, 1, [fromMemory]>;
  }
  def _Y : VexForm<shape, 1, 0, [HasAVX2]>;
  let AssemblyOnly = 0 in def _Ym : VexForm<shape, 1, 1, [fromMemory]>;
}
defm VBROADCASTSS : Broadcast<0x18, v4i32, HasAVX>;
defm VBROADCASTSD : Broadcast<0x19, v2i64, HasAVX, isWideOnly = 1>;
defm VPBROADCASTB : Broadcast<0x78, v16i8>;
defm VPBROADCASTW : Broadcast<0x79, v8i16>;
defm VPBROADCASTD : Broadcast<0x58, v4i32>;
defm VPBROADCASTQ : Broadcast<0x59, v2i64>;

//===--- Halves ---===//

defm VCVTPH2PS : VexBoth<UnaryShape<"vcvtph2ps", P66, [0x38, 0x13], narrow = "rm">, [HasF16C]>;
defm VCVTPS2PH : VexBoth<HalvingShape<"vcvtps2ph", 0x1d>, [HasF16C]>;

//===--- Masked accesses ---===//

multiclass MaskedMove<Prefixes prefixes, int opcode, Feature needs> {
  defvar name = !tolower(NAME);
  defvar reads = Shape<(outs VR:$reg), (ins Memory:$address, VR:$src),
                       name # "\t$address, %$src, %$reg", prefixes, [0x38, opcode]>;
  defvar writes = Shape<(outs), (ins Memory:$address, VR:$src, VR:$reg),
                        name # "\t%$reg, %$src, $address", prefixes, [0x38, !add(opcode, 2)]>;
  def rm_X : VexForm<reads, 0, 0, [needs]>;
  def rm_Y : VexForm<reads, 1, 0, [needs]>;
  def mr_X : VexForm<writes, 0, 0, [needs]>;
  def mr_Y : VexForm<writes, 1, 0, [needs]>;
}
defm VMASKMOVPS : MaskedMove<P66,  0x2c, HasAVX>;
defm VMASKMOVPD : MaskedMove<P66,  0x2d, HasAVX>;
defm VPMASKMOVD : MaskedMove<P66,  0x8c, HasAVX2>;
defm VPMASKMOVQ : MaskedMove<P66W, 0x8c, HasAVX2>;

// The manual's VSIB: each lane of the index makes an address. The form is that of the first lane.
class Gathered<RegisterClass indices, dag first> : AddressMode<
  (parts GPR:$base, indices:$index, scale_factor:$scale, displacement:$offset),
  [Form<(add (add $b, (shl (extractelement first, 0), UImm<2>:$s)), simm32:$o),
        (parts $b, $i, (two_to_the $s), $o)>,
   Form<(add (shl (extractelement first, 0), UImm<2>:$s), simm32:$o),
        (parts ?, $i, (two_to_the $s), $o)>],
  !filter(each, Memory.Syntaxes, !match(each.Text, "index"))> {
  let InDialect = !filter(each, intelAddresses, !match(each.Text, "index"));
  let AddressPrefixes = segments;
}
def GatheredByXmm : Gathered<VR, (v2i64 $i)>;
def GatheredByYmm : Gathered<VR256, (low_half v4i64:$i)>;

class Indexed<bits<2> mod> : Concat<[ModRM<mod, 0b100>, SIB]>;
def GatherModRM : OneOf<[
  If<(when none:$base), Concat<[ModRM<0b00, 0b100>, BaselessSIB, AbsoluteDisp32]>>,
  ShorterIf<(when 0:$offset, (unless NeedsDisplacement:$base)), Indexed<0b00>>,
  ShorterIf<(when simm8:$offset), Concat<[Indexed<0b01>, Disp8]>>,
  Concat<[Indexed<0b10>, AbsoluteDisp32]>]>;

// It clears the mask as it goes, and faults unless its three vectors are different registers.
class Gather<string name, Prefixes prefixes, int opcode, bit isWide, RegisterClass data,
             AddressMode mode>
    : Instruction<(outs data:$reg, data:$src), (ins data:$old, mode:$address, data:$mask),
                  name # "\t%$src, $address, %$reg",
                  [VexIndirect<isWide, prefixes, [0x38, opcode], addressing = GatherModRM>]>,
      Requires<[HasAVX2]> {
  RegisterClass Data = data;
  RegisterClass Indices = !getdagarg<RegisterClass>(mode.Parts, "index");
  let Constraints = "$reg = $old, $src = $mask";
  let EarlyResult = 1;
}
// Where the indices and the lanes differ in width, the narrower ones fill half a register.
multiclass Gathers<Prefixes prefixes, int opcode, RegisterClass data, AddressMode mode> {
  def _X : Gather<!tolower(NAME), prefixes, opcode, 0, VR, GatheredByXmm>;
  def _Y : Gather<!tolower(NAME), prefixes, opcode, 1, data, mode>;
}
defm VPGATHERDD : Gathers<P66,  0x90, VR256, GatheredByYmm>;
defm VPGATHERDQ : Gathers<P66W, 0x90, VR256, GatheredByXmm>;
defm VPGATHERQD : Gathers<P66,  0x91, VR,    GatheredByYmm>;
defm VPGATHERQQ : Gathers<P66W, 0x91, VR256, GatheredByYmm>;
defm VGATHERDPS : Gathers<P66,  0x92, VR256, GatheredByYmm>;
defm VGATHERDPD : Gathers<P66W, 0x92, VR256, GatheredByXmm>;
defm VGATHERQPS : Gathers<P66,  0x93, VR,    GatheredByYmm>;
defm VGATHERQPD : Gathers<P66W, 0x93, VR256, GatheredByYmm>;

//===--- The state ---===//

class OnControl<Instruction legacy, int digit>
    : Shape<(outs), legacy.Ins, "v" # legacy.Asm, NP, [0xae]> {
  let Fields = (derive (seq digit):$reg, (seq 0):$src);
}
def LDMXCSR_X : Twin<LDMXCSR, OnControl<LDMXCSR, 2>>;
def STMXCSR_X : Twin<STMXCSR, OnControl<STMXCSR, 3>>;

class Zeroing<string name, bit isWide>
    : Instruction<(outs), (ins), name,
                  [With<(derive (seq 0):$reg, (seq 0):$src, (seq 0):$rm),
                        VexOpcode<isWide, NP, [0x77], DirectVexPrefix>>]>, Requires<[HasAVX]>;
def VZEROUPPER : Zeroing<"vzeroupper", 0>;
def VZEROALL : Zeroing<"vzeroall", 1>;
