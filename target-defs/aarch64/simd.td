// Advanced SIMD on whole registers, with its intrinsics. At the sizes `scalars`, one lane has an
// instruction too.

include "assembly_meanings.td"
include "lane_meanings.td"

defvar onlyD = [3];
defvar anySize = [0, 1, 2, 3];
defvar sizesHS = [1, 2];
// Floats have their size in one bit, and are never smaller than a word.
defvar sizesSD = [2, 3];
class ScalarOf<Coded op, int scale, list<string> words>
    : Scalar<op, !if(!eq(words[0], "2s"), !and(scale, 1), scale)>;
class Plainly<list<string> words> { string Ending = !if(!eq(words[0], "2s"), "<f>", "<i>"); }
// The ending of an intrinsic that makes integers of floats.
defvar ofFloat = "<i>.<f>";

class OnOneLane<string name, int scale, dag right>
    : MayYield<intLanes[scale].Element, OfRegister<name, intLanes[scale], right, 1>.Value>;

// ---- Three registers of one arrangement

class AllOfThree<Coded op, list<string> words>
    : OnVectors<op, "$rd.<T>, $rn.<T>, $rm.<T>", twoSources, words, RdRnRmLanes<op.Opcode, words>,
                Plainly<words>.Ending> { let Does = ByArrangement<op.Name, words>.Effects; }
class OneOfThree<Coded op, int scale, list<string> words, OperandType reg = scalarRegisters[scale]>
    : OnScalars<op, scale, scale, (ins reg:$rn, reg:$rm), "$rd, $rn, $rm",
                RdRnRm<ScalarOf<op, scale, words>.Opcode>, Plainly<words>.Ending>,
      OnOneLane<op.Name, scale, (seq $rm)>;
multiclass ThreeSame<list<string> words, list<int> scalars, list<Coded> all> {
  foreach op = all in {
    def : AllOfThree<op, words>;
    foreach scale = scalars in def : OneOfThree<op, scale, words>;
  }
}
// A comparison has a second name, with its sources exchanged.
multiclass Ordering<list<string> words, list<int> scalars, Coded op, string reversed> {
  def : AllOfThree<op, words> {
    let Spellings = [Spelling<reversed#"\t$rd.$lanes, $rm.$lanes, $rn.$lanes">];
  }
  foreach scale = scalars in
    def : OneOfThree<op, scale, words> {
      let Spellings = [Spelling<reversed#"\t$rd, $rm, $rn">];
    }
}

defm : ThreeSame<lanesBHS, [], [
  Neon<"shadd",  0x0e200400>, Neon<"uhadd",  0x2e200400>,
  Neon<"srhadd", 0x0e201400>, Neon<"urhadd", 0x2e201400>,
  Neon<"shsub",  0x0e202400>, Neon<"uhsub",  0x2e202400>,
  Neon<"sabd",   0x0e207400>, Neon<"uabd",   0x2e207400>,
  Adding<"saba", 0x0e207c00, "sabd">, Adding<"uaba", 0x2e207c00, "uabd">,
  Keeping<Coded<"mla", 0x0e209400>>, Keeping<Coded<"mls", 0x2e209400>>,
  Neon<"smaxp",  0x0e20a400>, Neon<"umaxp",  0x2e20a400>,
  Neon<"sminp",  0x0e20ac00>, Neon<"uminp",  0x2e20ac00>,
  NeonVector<SMAX16b>, NeonVector<UMAX16b>, NeonVector<SMIN16b>, NeonVector<UMIN16b>,
  Vector<MUL16b>]>;
defm : ThreeSame<lanesBHSD, anySize, [
  Neon<"sqshl",  0x0e204c00>, Neon<"uqshl",  0x2e204c00>,
  Neon<"sqrshl", 0x0e205c00>, Neon<"uqrshl", 0x2e205c00>,
  NeonVector<SQADD16b>, NeonVector<UQADD16b>, NeonVector<SQSUB16b>, NeonVector<UQSUB16b>]>;
defm : ThreeSame<lanesBHSD, onlyD, [
  Neon<"srshl",  0x0e205400>, Neon<"urshl",  0x2e205400>,
  Coded<"cmtst",  0x0e208c00>,
  Vector<ADD16b>, Vector<SUB16b>, Vector<CMEQ16b>, NeonVector<SSHL16b>, NeonVector<USHL16b>]>;
foreach op = [Neon<"addp", 0x0e20bc00>, Coded<"trn1", 0x0e002800>, Coded<"trn2", 0x0e006800>,
              Vector<UZP1_16b>, Vector<UZP2_16b>, Vector<ZIP1_16b>, Vector<ZIP2_16b>] in
  def !toupper(op.Name)#any : AllOfThree<op, lanesBHSD>;
defm : ThreeSame<lanesHS, sizesHS, [Neon<"sqdmulh", 0x0e20b400>, Neon<"sqrdmulh", 0x2e20b400>]>;
defm : ThreeSame<lanesB, [], [
  Neon<"pmul", 0x2e209c00>, Coded<"orn", 0x0ee01c00>, Keeping<Coded<"bsl", 0x2e601c00>>,
  Keeping<Coded<"bit", 0x2ea01c00>>, Keeping<Coded<"bif", 0x2ee01c00>>,
  Vector<AND16b>, Vector<BIC16b>, Vector<EOR16b>]>;
defm : Ordering<lanesBHSD, onlyD, Vector<CMGT16b>, "cmlt">;
defm : Ordering<lanesBHSD, onlyD, Vector<CMHI16b>, "cmlo">;
defm : Ordering<lanesBHSD, onlyD, Coded<"cmge", 0x0e203c00>, "cmle">;
defm : Ordering<lanesBHSD, onlyD, Coded<"cmhs", 0x2e203c00>, "cmls">;

// A move may name any arrangement of its width.
def : Arranged<"orr", "$rd.<T>, $rn.<T>, $rm.<T>", threeVectors, lanesB,
               RdRnRmLanes<Vector<ORR16b>.Opcode, lanesB>> {
  let Does = ByArrangement<"orr", lanesB>.Effects;
  let Aliases = [Syntax<(same $rn, $rm), "mov\t$rd.$lanes, $rn.$lanes">];
  let Spellings = !foreach(at, !range(2, 8),
                           Spelling<!subst("<T>", lanesAll[at], "mov\t$rd.<T>, $rn.<T>"),
                                    (when (same $rn, $rm), !and(at, 1):$lanes)>);
}

defm : ThreeSame<lanesSD, [], [
  Keeping<Coded<"fmls", 0x0ea0cc00>>, Neon<"faddp", 0x2e20d400>,
  Neon<"fmaxnmp", 0x2e20c400>, Neon<"fminnmp", 0x2ea0c400>,
  Neon<"fmaxp",   0x2e20f400>, Neon<"fminp",   0x2ea0f400>,
  Vector<FADD4s>, Vector<FSUB4s>, Vector<FMUL4s>, Vector<FDIV4s>, Keeping<Vector<FMLA4s>>,
  NeonVector<FMAX4s>, NeonVector<FMIN4s>, NeonVector<FMAXNM4s>, NeonVector<FMINNM4s>]>;
defm : ThreeSame<lanesSD, sizesSD, [
  Neon<"fmulx",   0x0e20dc00>,
  Neon<"frecps",  0x0e20fc00>, Neon<"frsqrts", 0x0ea0fc00>,
  Vector<FCMEQ4s>]>;
defvar distance = Neon<"fabd", 0x2ea0d400>;
def : AllOfThree<distance, lanesSD>;
foreach p = [S, D] in {
  def FABD#p.Letter : OneOfThree<distance, !if(!eq(p, S), 2, 3), lanesSD>;
  def : DirectIntrinsic<"llvm.aarch64.sisd.fabd."#p.Type,
                        (!cast<Instruction>("FABD"#p.Letter) $a, $b)>;
}
defm : Ordering<lanesSD, sizesSD, Vector<FCMGE4s>, "fcmle">;
defm : Ordering<lanesSD, sizesSD, Vector<FCMGT4s>, "fcmlt">;
defm : Ordering<lanesSD, sizesSD, Neon<"facge", 0x2e20ec00, ofFloat>, "facle">;
defm : Ordering<lanesSD, sizesSD, Neon<"facgt", 0x2ea0ec00, ofFloat>, "faclt">;

// ---- Three registers, of which some have wide lanes

multiclass ThreeDifferent<string operands, list<string> words, list<int> scalars, list<Coded> all> {
  foreach op = all in {
    foreach upper = [0, 1] in
      def : OnTwoWidths<op, operands, twoSources, OfHalf<words, upper>.Words,
                        OfHalf<lanesWide[!range(words)], upper>.Words,
                        RdRnRmLanes<op.Opcode, words>,
                        !if(!match(operands, "^.rd.<T>"), "<i>", "<w>"), upper>,
            Doing<BetweenWidths<op.Name, words, upper>.Effects>;
    foreach scale = scalars in
      def : Computing<op, op.Name, scalarRegisters[!add(scale, 1)],
                      (ins scalarRegisters[scale]:$rn, scalarRegisters[scale]:$rm), "$rd, $rn, $rm",
                      RdRnRm<Scalar<op, scale>.Opcode>, []> {
        let Intrinsics = !if(!and(!eq(op.Name, "sqdmull"), !eq(scale, 2)),
                             [DirectIntrinsic<neon#"sqdmulls.scalar">], []);
      }
  }
}
defvar lengthening = "$rd.<Ta>, $rn.<T>, $rm.<T>";
defm : ThreeDifferent<lengthening, lanesBHS, [], [
  Coded<"saddl", 0x0e200000>, Coded<"uaddl", 0x2e200000>,
  Coded<"ssubl", 0x0e202000>, Coded<"usubl", 0x2e202000>,
  Keeping<Coded<"sabal", 0x0e205000>>, Keeping<Coded<"uabal", 0x2e205000>>,
  Coded<"sabdl", 0x0e207000>, Coded<"uabdl", 0x2e207000>,
  Adding<"smlal", 0x0e208000, "smull">, Adding<"umlal", 0x2e208000, "umull">,
  Adding<"smlsl", 0x0e20a000, "smull", sub>, Adding<"umlsl", 0x2e20a000, "umull", sub>,
  Neon<"smull", 0x0e20c000>, Neon<"umull", 0x2e20c000>]>;
defm : ThreeDifferent<lengthening, lanesHS, sizesHS, [
  Keeping<Coded<"sqdmlal", 0x0e209000>>, Keeping<Coded<"sqdmlsl", 0x0e20b000>>,
  Neon<"sqdmull", 0x0e20d000>]>;
defm : ThreeDifferent<lengthening, lanesB, [], [Neon<"pmull", 0x0e20e000>]>;
defm : ThreeDifferent<"$rd.<Ta>, $rn.<Ta>, $rm.<T>", lanesBHS, [], [
  Coded<"saddw", 0x0e201000>, Coded<"uaddw", 0x2e201000>,
  Coded<"ssubw", 0x0e203000>, Coded<"usubw", 0x2e203000>]>;
defm : ThreeDifferent<"$rd.<T>, $rn.<Ta>, $rm.<Ta>", lanesBHS, [], [
  Neon<"addhn", 0x0e204000>, Neon<"raddhn", 0x2e204000>,
  Neon<"subhn", 0x0e206000>, Neon<"rsubhn", 0x2e206000>]>;

// ---- Two registers of one arrangement

// `zeros` are the texts of a last operand, of which the first is printed.
class Endings<string text, list<string> zeros> {
  string First = text#!if(!empty(zeros), "", ", "#!head(zeros # [""]));
  list<Syntax> Others = !foreach(at, !range(1, !size(zeros)), Spelling<text#", "#zeros[at]>);
}
multiclass TwoSame<list<string> words, list<int> scalars, list<Coded> all,
                   list<string> zeros = []> {
  foreach op = all in {
    defvar vector = Endings<op.Name#"\t$rd.$lanes, $rn.$lanes", zeros>;
    defvar scalar = Endings<op.Name#"\t$rd, $rn", zeros>;
    def : OnVectors<op, "", oneSource, words, RdRnLanes<op.Opcode, words>, Plainly<words>.Ending> {
      let Does = EachLane<op.Name, words, (seq 0)>.Effects;
      let Asm = vector.First;
      let Spellings = vector.Others;
      let Mnemonics = !if(!eq(op.Name, "mvn"), ["not"], []);
    }
    foreach scale = scalars in
      def : OnScalars<op, scale, scale, (ins scalarRegisters[scale]:$rn), "",
                      RdRn<ScalarOf<op, scale, words>.Opcode>, Plainly<words>.Ending>,
            OnOneLane<op.Name, scale, (seq 0)> {
        let Asm = scalar.First;
        let Spellings = scalar.Others;
      }
  }
}
class Reversal<Coded op, list<string> words>
    : OnVectors<op, "$rd.<T>, $rn.<T>", oneSource, words, RdRnLanes<op.Opcode, words>, ""> {
  let Does = ByArrangement<op.Name, words>.Effects;
}
def REV16any : Reversal<Vector<REV16>, lanesB>;
def REV32any : Reversal<Vector<REV32>, lanesBH>;
def REV64any : Reversal<Vector<REV64>, lanesBHS>;
defm : TwoSame<lanesB, [], [Vector<CNT16b>, Vector<MVN16b>, Vector<RBIT16b>]>;
defm : TwoSame<lanesBHS, [], [Neon<"cls", 0x0e204800>, Vector<CLZ16b>]>;
defm : TwoSame<lanesBHSD, onlyD, [NeonVector<ABS16b>, Vector<NEG16b>]>;
defm : TwoSame<lanesBHSD, anySize, [
  Keeping<Neon<"suqadd", 0x0e203800>>, Keeping<Neon<"usqadd", 0x2e203800>>,
  Neon<"sqabs",  0x0e207800>, Neon<"sqneg",  0x2e207800>]>;
defm : TwoSame<lanesBHSD, onlyD, [
  Coded<"cmgt", 0x0e208800>, Coded<"cmge", 0x2e208800>,
  Coded<"cmeq", 0x0e209800>, Coded<"cmle", 0x2e209800>,
  Coded<"cmlt", 0x0e20a800>], ["#0"]>;

defm : TwoSame<lanesS, [], [Neon<"urecpe", 0x0ea1c800, "<i>">, Neon<"ursqrte", 0x2ea1c800, "<i>">]>;
defm : TwoSame<lanesSD, [], [
  Vector<FABS4s>, Vector<FNEG4s>, Vector<FSQRT4s>, Vector<FRINTN4s>, Vector<FRINTP4s>,
  Vector<FRINTM4s>, Vector<FRINTZ4s>, Vector<FRINTA4s>, Vector<FRINTX4s>, Vector<FRINTI4s>]>;
defm : TwoSame<lanesSD, sizesSD, [
  Neon<"frecpe", 0x0ea1d800>, Neon<"frsqrte", 0x2ea1d800>, Vector<SCVTF4s>, Vector<UCVTF4s>]>;
// For one lane, their intrinsics have the forms that write a general register.
foreach op = [Coded<"fcvtns", 0x0e21a800>, Coded<"fcvtnu", 0x2e21a800>,
              Coded<"fcvtms", 0x0e21b800>, Coded<"fcvtmu", 0x2e21b800>,
              Coded<"fcvtas", 0x0e21c800>, Coded<"fcvtau", 0x2e21c800>,
              Coded<"fcvtps", 0x0ea1a800>, Coded<"fcvtpu", 0x2ea1a800>,
              Vector<FCVTZS4s>, Vector<FCVTZU4s>] in {
  defm : TwoSame<lanesSD, [], [Neon<op.Name, op.Opcode, ofFloat>]>;
  foreach p = [S, D] in
    let AssemblyOnly = 1 in
      def : OneSource<op.Name, !or(Scalar<op>.Opcode, p.FType), p.Reg>,
            OnOneLane<op.Name, !if(!eq(p, S), 2, 3), (seq 0)>;
}
defm : TwoSame<lanesSD, sizesSD, [
  Coded<"fcmgt", 0x0ea0c800>, Coded<"fcmge", 0x2ea0c800>,
  Coded<"fcmeq", 0x0ea0d800>, Coded<"fcmle", 0x2ea0d800>,
  Coded<"fcmlt", 0x0ea0e800>], ["#0.0", "#0"]>;
foreach p = [S, D] in
  def : OneSource<"frecpx", !or(0x5ea1f800, p.FType), p.Reg>, Implements<neon#"frecpx."#p.Type> {
    let AssemblyOnly = 1;
  }

// ---- Two registers, of which one has wide lanes

foreach op = [Neon<"saddlp", 0x0e202800>, Adding<"sadalp", 0x0e206800, "saddlp">,
              NeonVector<UADDLP8h>,       Adding<"uadalp", 0x2e206800, "uaddlp">] in
  def !toupper(op.Name)#any
      : OnTwoWidths<op, "$rd.<Ta>, $rn.<T>", oneSource, lanesBHS, lanesAll[2...7],
                    RdRnLanes<op.Opcode, lanesBHS>, "<w>.<i>">;
// The sum of all of two lanes is that of their pair.
def : DirectIntrinsic<neon#"saddlv.i64.v2i32", (SADDLPany $a, 4, 4)>;
def : DirectIntrinsic<neon#"uaddlv.i64.v2i32", (UADDLPany $a, 4, 4)>;

// `ofWord` is the intrinsic for the form that makes one word.
multiclass TwoDifferent<string operands, list<string> words, list<string> wide, list<int> scalars,
                        list<Coded> all, string ofWord = ""> {
  foreach op = all in {
    foreach upper = [0, 1] in
      def : OnTwoWidths<op, operands, oneSource, OfHalf<words, upper>.Words,
                        OfHalf<wide, upper>.Words, RdRnLanes<op.Opcode, words>,
                        Plainly<words>.Ending, upper>,
            Doing<BetweenWidths<op.Name, words, upper>.Effects>;
    foreach scale = scalars in
      def : OneSource<op.Name, ScalarOf<op, scale, words>.Opcode, scalarRegisters[scale],
                      scalarRegisters[!add(scale, 1)]> {
        let AssemblyOnly = 1;
        let Intrinsics = !if(!and(!eq(scale, 2), !not(!empty(ofWord))),
                             [DirectIntrinsic<ofWord#op.Name>], []);
      }
  }
}
defvar narrowing = "$rd.<T>, $rn.<Ta>";
defm : TwoDifferent<narrowing, lanesBHS, lanesWide, [], [Coded<"xtn", 0x0e212800>]>;
defm : TwoDifferent<narrowing, lanesBHS, lanesWide, [0, 1, 2], [
  Neon<"sqxtun", 0x2e212800>, Neon<"sqxtn", 0x0e214800>, Neon<"uqxtn", 0x2e214800>],
  neon#"scalar.">;
defm : TwoDifferent<narrowing, lanesBHS[2...5], lanesWide[2...5], [], [Coded<"fcvtn", 0x0e216800>]>;
defm : TwoDifferent<narrowing, lanesS, lanesWide[4...5], [2], [Neon<"fcvtxn", 0x2e616800>],
                    "llvm.aarch64.sisd.">;
defm : TwoDifferent<"$rd.<Ta>, $rn.<T>", lanesBHS[2...5], lanesWide[2...5], [],
                    [Coded<"fcvtl", 0x0e217800>]>;

// ---- Across the lanes of one register

class Across<Coded op, int scale, int result, list<string> words, string ending = "<i>">
    : OnVectors<op, "$rd, $rn.<T>", oneSource, words,
                RdRnLanes<!or(op.Opcode, LaneSize<scale>.Field), words>, ending,
                scalarRegisters[result]> { let Does = AcrossLanes<op.Name, scale>.Effects; }
class Reduction<string name, int opcode> : Coded<name#"v", opcode> {
  let Intrinsic = "llvm.vector.reduce."#name;
}
foreach scale = 0...2 in {
  defvar words = !if(!eq(scale, 2), ["", "4s"], LaneSize<scale>.Arrangements);
  // The intrinsic extends a signed halfword, which takes a macro.
  foreach op = [!if(!eq(scale, 0), Coded<"saddlv", 0x0e303800>, Neon<"saddlv", 0x0e303800>),
                Neon<"uaddlv", 0x2e303800>] in
    def : Across<op, scale, !add(scale, 1), words, !if(!eq(scale, 2), "i64.<i>", "i32.<i>")>;
  foreach op = [Reduction<"smax", 0x0e30a800>, Reduction<"umax", 0x2e30a800>,
                Reduction<"smin", 0x0e31a800>, Reduction<"umin", 0x2e31a800>,
                Reduction<"add", Like<ADDV8b>.Opcode>] in
    def : Across<op, scale, scale, words>;
}

class Reduce<Coded op, OperandType result, string lanes, int size = 0, string ending = "">
    : Computing<op, op.Name, result, oneSource, "$rd, $rn."#lanes, RdRn<!or(op.Opcode, size)>,
                [ending]>;
foreach op = [Neon<"fmaxnmv", 0x6e30c800>, Neon<"fminnmv", 0x6eb0c800>,
              Neon<"fmaxv",   0x6e30f800>, Neon<"fminv",   0x6eb0f800>] in
  def : Reduce<op, FPR32, "4s", 0, "f32.v4f32">;
foreach op = [Coded<"fmaxnm", 0x7e30c800>, Coded<"fminnm", 0x7eb0c800>,
              Coded<"fmax",   0x7e30f800>, Coded<"fmin",   0x7eb0f800>,
              Coded<"fadd",   0x7e30d800>] in
  foreach p = [S, D] in
    def : Reduce<Neon<op.Name#"p", op.Opcode, "", op.Name#"v">, p.Reg, "2"#!tolower(p.Letter),
                 p.FType, p.Type#".v2"#p.Type>;
def : DirectIntrinsic<"llvm.vector.reduce.add.v2i32", (ADDPany $a, $a, 4)>;
def : Reduce<Coded<"addp", 0x5ef1b800>, FPR, "2d">,
      Gives<(add (slice $rn, 0, 64), (slice $rn, 64, 64))> {
  let Intrinsics = [DirectIntrinsic<"llvm.vector.reduce.add.v2i64">];
}

// ---- Bytes from several registers

class FromByte<bits<32> opcode> : RdRnRmLanes<opcode, lanesB> {
  bits<4> imm;
  let Inst{14...11} = imm;
}
def EXT8b : OnVectors<Vector<EXT>, "$rd.<T>, $rn.<T>, $rm.<T>, #$imm",
                      !con(twoSources, (ins UImm<3>:$imm)), ["8b"],
                      FromByte<Vector<EXT>.Opcode>, "">,
            Yields<i64, (fshr $rm, $rn, (shl $imm, 3))>;

// An index beyond the last register gives zero.
class LooksUp<int count> {
  defvar tables = !foreach(at, !range(count), (in_run $rn, at)) # [(i128 0)];
  dag Value = !dag(join, !foreach(at, !range(120, -8, -8),
      (slice (lshr ByNumber<(slice $rm, !add(at, 4), 4), tables>.Value,
                   (zext (join (slice $rm, at, 4), (sized 3, 0)))), 0, 8)), ?);
}
foreach count = 1...4 in {
  defvar table = VectorList<"rn", count, "16b">;
  foreach op = [Neon<"tbl", 0x0e000000, "", "tbl"#count>,
                Keeping<Neon<"tbx", 0x0e001000, "", "tbx"#count>>] in
    def : OnVectors<op, "$rd.<T>, "#table.Text#", $rm.<T>", (ins table.Run:$rn, VReg:$rm), lanesB,
                    RdRnRmLanes<!or(op.Opcode, !shl(!sub(count, 1), 13)), lanesB>, "<i>", VReg,
                    FirstArguments<!add(count, 1, op.KeepsResult)>.InOrder> {
      let Does = !if(op.KeepsResult, ?, AtWidth<LooksUp<count>.Value>.Effects);
      let Spellings = !foreach(range, table.Ranges,
                               Spelling<op.Name#"\t$rd.$lanes, "#range#", $rm.$lanes">);
    }
}
