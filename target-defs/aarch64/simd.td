// Advanced SIMD on whole registers. At the sizes `scalars`, one lane has an instruction too.

defvar onlyD = [3];
defvar anySize = [0, 1, 2, 3];
defvar sizesHS = [1, 2];
// Floats have their size in one bit, and are never smaller than a word.
defvar sizesSD = [2, 3];
class ScalarOf<Coded op, int scale, list<string> words>
    : Scalar<op, !if(!eq(words[0], "2s"), !and(scale, 1), scale)>;

// ---- Three registers of one arrangement

multiclass ThreeSame<list<string> words, list<int> scalars, list<Coded> all> {
  foreach op = all in {
    def : Arranged<op.Name, "$rd.<T>, $rn.<T>, $rm.<T>", threeVectors, words,
                   RdRnRmLanes<op.Opcode, words>>;
    foreach scale = scalars in
      let AssemblyOnly = 1 in
        def : TwoSources<op.Name, ScalarOf<op, scale, words>.Opcode, scalarRegisters[scale]>;
  }
}
// A comparison has a second name, with its sources exchanged.
multiclass Ordering<list<string> words, list<int> scalars, Coded op, string reversed> {
  def : Arranged<op.Name, "$rd.<T>, $rn.<T>, $rm.<T>", threeVectors, words,
                 RdRnRmLanes<op.Opcode, words>> {
    let Spellings = [Spelling<reversed#"\t$rd.$lanes, $rm.$lanes, $rn.$lanes">];
  }
  foreach scale = scalars in
    def : TwoSources<op.Name, ScalarOf<op, scale, words>.Opcode, scalarRegisters[scale]> {
      let AssemblyOnly = 1;
      let Spellings = [Spelling<reversed#"\t$rd, $rm, $rn">];
    }
}

defm : ThreeSame<lanesBHS, [], [
  Coded<"shadd",  0x0e200400>, Coded<"uhadd",  0x2e200400>,
  Coded<"srhadd", 0x0e201400>, Coded<"urhadd", 0x2e201400>,
  Coded<"shsub",  0x0e202400>, Coded<"uhsub",  0x2e202400>,
  Coded<"sabd",   0x0e207400>, Coded<"uabd",   0x2e207400>,
  Coded<"saba",   0x0e207c00>, Coded<"uaba",   0x2e207c00>,
  Coded<"mla",    0x0e209400>, Coded<"mls",    0x2e209400>,
  Coded<"smaxp",  0x0e20a400>, Coded<"umaxp",  0x2e20a400>,
  Coded<"sminp",  0x0e20ac00>, Coded<"uminp",  0x2e20ac00>,
  Vector<SMAX16b>, Vector<UMAX16b>, Vector<SMIN16b>, Vector<UMIN16b>, Vector<MUL16b>]>;
defm : ThreeSame<lanesBHSD, anySize, [
  Coded<"sqshl",  0x0e204c00>, Coded<"uqshl",  0x2e204c00>,
  Coded<"sqrshl", 0x0e205c00>, Coded<"uqrshl", 0x2e205c00>,
  Vector<SQADD16b>, Vector<UQADD16b>, Vector<SQSUB16b>, Vector<UQSUB16b>]>;
defm : ThreeSame<lanesBHSD, onlyD, [
  Coded<"srshl",  0x0e205400>, Coded<"urshl",  0x2e205400>,
  Coded<"cmtst",  0x0e208c00>,
  Vector<ADD16b>, Vector<SUB16b>, Vector<CMEQ16b>, Vector<SSHL16b>, Vector<USHL16b>]>;
defm : ThreeSame<lanesBHSD, [], [
  Coded<"addp",   0x0e20bc00>,
  Coded<"trn1",   0x0e002800>, Coded<"trn2",   0x0e006800>,
  Vector<UZP1_16b>, Vector<UZP2_16b>, Vector<ZIP1_16b>, Vector<ZIP2_16b>]>;
defm : ThreeSame<lanesHS, sizesHS, [Coded<"sqdmulh", 0x0e20b400>, Coded<"sqrdmulh", 0x2e20b400>]>;
defm : ThreeSame<lanesB, [], [
  Coded<"pmul",   0x2e209c00>,
  Coded<"orn",    0x0ee01c00>, Coded<"bsl",    0x2e601c00>,
  Coded<"bit",    0x2ea01c00>, Coded<"bif",    0x2ee01c00>,
  Vector<AND16b>, Vector<BIC16b>, Vector<EOR16b>]>;
defm : Ordering<lanesBHSD, onlyD, Vector<CMGT16b>, "cmlt">;
defm : Ordering<lanesBHSD, onlyD, Vector<CMHI16b>, "cmlo">;
defm : Ordering<lanesBHSD, onlyD, Coded<"cmge", 0x0e203c00>, "cmle">;
defm : Ordering<lanesBHSD, onlyD, Coded<"cmhs", 0x2e203c00>, "cmls">;

// A move may name any arrangement of its width.
def : Arranged<"orr", "$rd.<T>, $rn.<T>, $rm.<T>", threeVectors, lanesB,
               RdRnRmLanes<Vector<ORR16b>.Opcode, lanesB>> {
  let Aliases = [Syntax<(same $rn, $rm), "mov\t$rd.$lanes, $rn.$lanes">];
  let Spellings = !foreach(at, !range(2, 8),
                           Spelling<!subst("<T>", lanesAll[at], "mov\t$rd.<T>, $rn.<T>"),
                                    (when (same $rn, $rm), !and(at, 1):$lanes)>);
}

defm : ThreeSame<lanesSD, [], [
  Coded<"fmls",    0x0ea0cc00>, Coded<"faddp",   0x2e20d400>,
  Coded<"fmaxnmp", 0x2e20c400>, Coded<"fminnmp", 0x2ea0c400>,
  Coded<"fmaxp",   0x2e20f400>, Coded<"fminp",   0x2ea0f400>,
  Vector<FADD4s>, Vector<FSUB4s>, Vector<FMUL4s>, Vector<FDIV4s>, Vector<FMLA4s>,
  Vector<FMAX4s>, Vector<FMIN4s>, Vector<FMAXNM4s>, Vector<FMINNM4s>]>;
defm : ThreeSame<lanesSD, sizesSD, [
  Coded<"fmulx",   0x0e20dc00>, Coded<"fabd",    0x2ea0d400>,
  Coded<"frecps",  0x0e20fc00>, Coded<"frsqrts", 0x0ea0fc00>,
  Vector<FCMEQ4s>]>;
defm : Ordering<lanesSD, sizesSD, Vector<FCMGE4s>, "fcmle">;
defm : Ordering<lanesSD, sizesSD, Vector<FCMGT4s>, "fcmlt">;
defm : Ordering<lanesSD, sizesSD, Coded<"facge", 0x2e20ec00>, "facle">;
defm : Ordering<lanesSD, sizesSD, Coded<"facgt", 0x2ea0ec00>, "faclt">;

// ---- Three registers, of which some have wide lanes

multiclass ThreeDifferent<string operands, list<string> words, list<int> scalars, list<Coded> all> {
  foreach op = all in {
    foreach upper = [0, 1] in
      def : Rearranged<Half<op, upper>.Name, operands, threeVectors, OfHalf<words, upper>.Words,
                       OfHalf<lanesWide[!range(words)], upper>.Words,
                       RdRnRmLanes<op.Opcode, words>>;
    foreach scale = scalars in
      let AssemblyOnly = 1 in
        def : TwoSources<op.Name, Scalar<op, scale>.Opcode, scalarRegisters[!add(scale, 1)],
                         scalarRegisters[scale]>;
  }
}
defvar lengthening = "$rd.<Ta>, $rn.<T>, $rm.<T>";
defm : ThreeDifferent<lengthening, lanesBHS, [], [
  Coded<"saddl", 0x0e200000>, Coded<"uaddl", 0x2e200000>,
  Coded<"ssubl", 0x0e202000>, Coded<"usubl", 0x2e202000>,
  Coded<"sabal", 0x0e205000>, Coded<"uabal", 0x2e205000>,
  Coded<"sabdl", 0x0e207000>, Coded<"uabdl", 0x2e207000>,
  Coded<"smlal", 0x0e208000>, Coded<"umlal", 0x2e208000>,
  Coded<"smlsl", 0x0e20a000>, Coded<"umlsl", 0x2e20a000>,
  Coded<"smull", 0x0e20c000>, Coded<"umull", 0x2e20c000>]>;
defm : ThreeDifferent<lengthening, lanesHS, sizesHS, [
  Coded<"sqdmlal", 0x0e209000>, Coded<"sqdmlsl", 0x0e20b000>, Coded<"sqdmull", 0x0e20d000>]>;
defm : ThreeDifferent<lengthening, lanesB, [], [Coded<"pmull", 0x0e20e000>]>;
defm : ThreeDifferent<"$rd.<Ta>, $rn.<Ta>, $rm.<T>", lanesBHS, [], [
  Coded<"saddw", 0x0e201000>, Coded<"uaddw", 0x2e201000>,
  Coded<"ssubw", 0x0e203000>, Coded<"usubw", 0x2e203000>]>;
defm : ThreeDifferent<"$rd.<T>, $rn.<Ta>, $rm.<Ta>", lanesBHS, [], [
  Coded<"addhn", 0x0e204000>, Coded<"raddhn", 0x2e204000>,
  Coded<"subhn", 0x0e206000>, Coded<"rsubhn", 0x2e206000>]>;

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
    def : AssemblyInstruction<!con(twoVectors, (ins Words<words>:$lanes)), vector.First,
                              [RdRnLanes<op.Opcode, words>]> {
      let Spellings = vector.Others;
      let Mnemonics = !if(!eq(op.Name, "mvn"), ["not"], []);
    }
    foreach scale = scalars in
      def : AssemblyInstruction<(ins scalarRegisters[scale]:$rd, scalarRegisters[scale]:$rn),
                                scalar.First, [RdRn<ScalarOf<op, scale, words>.Opcode>]> {
        let Spellings = scalar.Others;
      }
  }
}
defm : TwoSame<lanesB, [], [Vector<REV16>, Vector<CNT16b>, Vector<MVN16b>, Vector<RBIT16b>]>;
defm : TwoSame<lanesBH, [], [Vector<REV32>]>;
defm : TwoSame<lanesBHS, [], [Coded<"cls", 0x0e204800>, Vector<CLZ16b>, Vector<REV64>]>;
defm : TwoSame<lanesBHSD, onlyD, [Vector<ABS16b>, Vector<NEG16b>]>;
defm : TwoSame<lanesBHSD, anySize, [
  Coded<"suqadd", 0x0e203800>, Coded<"usqadd", 0x2e203800>,
  Coded<"sqabs",  0x0e207800>, Coded<"sqneg",  0x2e207800>]>;
defm : TwoSame<lanesBHSD, onlyD, [
  Coded<"cmgt", 0x0e208800>, Coded<"cmge", 0x2e208800>,
  Coded<"cmeq", 0x0e209800>, Coded<"cmle", 0x2e209800>,
  Coded<"cmlt", 0x0e20a800>], ["#0"]>;

defm : TwoSame<lanesS, [], [Coded<"urecpe", 0x0ea1c800>, Coded<"ursqrte", 0x2ea1c800>]>;
defm : TwoSame<lanesSD, [], [
  Vector<FABS4s>, Vector<FNEG4s>, Vector<FSQRT4s>, Vector<FRINTN4s>, Vector<FRINTP4s>,
  Vector<FRINTM4s>, Vector<FRINTZ4s>, Vector<FRINTA4s>, Vector<FRINTX4s>, Vector<FRINTI4s>]>;
defm : TwoSame<lanesSD, sizesSD, [
  Coded<"fcvtns", 0x0e21a800>, Coded<"fcvtnu",  0x2e21a800>,
  Coded<"fcvtms", 0x0e21b800>, Coded<"fcvtmu",  0x2e21b800>,
  Coded<"fcvtas", 0x0e21c800>, Coded<"fcvtau",  0x2e21c800>,
  Coded<"fcvtps", 0x0ea1a800>, Coded<"fcvtpu",  0x2ea1a800>,
  Coded<"frecpe", 0x0ea1d800>, Coded<"frsqrte", 0x2ea1d800>,
  Vector<FCVTZS4s>, Vector<FCVTZU4s>, Vector<SCVTF4s>, Vector<UCVTF4s>]>;
defm : TwoSame<lanesSD, sizesSD, [
  Coded<"fcmgt", 0x0ea0c800>, Coded<"fcmge", 0x2ea0c800>,
  Coded<"fcmeq", 0x0ea0d800>, Coded<"fcmle", 0x2ea0d800>,
  Coded<"fcmlt", 0x0ea0e800>], ["#0.0", "#0"]>;
foreach p = [S, D] in
  let AssemblyOnly = 1 in def : OneSource<"frecpx", !or(0x5ea1f800, p.FType), p.Reg>;

// ---- Two registers, of which one has wide lanes

foreach op = [Coded<"saddlp", 0x0e202800>, Vector<UADDLP8h>,
              Coded<"sadalp", 0x0e206800>, Coded<"uadalp", 0x2e206800>] in
  def : Rearranged<op.Name, "$rd.<Ta>, $rn.<T>", twoVectors, lanesBHS, lanesAll[2...7],
                   RdRnLanes<op.Opcode, lanesBHS>>;

multiclass TwoDifferent<string operands, list<string> words, list<string> wide, list<int> scalars,
                        list<Coded> all> {
  foreach op = all in {
    foreach upper = [0, 1] in
      def : Rearranged<Half<op, upper>.Name, operands, twoVectors, OfHalf<words, upper>.Words,
                       OfHalf<wide, upper>.Words, RdRnLanes<op.Opcode, words>>;
    foreach scale = scalars in
      let AssemblyOnly = 1 in
        def : OneSource<op.Name, ScalarOf<op, scale, words>.Opcode, scalarRegisters[scale],
                        scalarRegisters[!add(scale, 1)]>;
  }
}
defvar narrowing = "$rd.<T>, $rn.<Ta>";
defm : TwoDifferent<narrowing, lanesBHS, lanesWide, [], [Coded<"xtn", 0x0e212800>]>;
defm : TwoDifferent<narrowing, lanesBHS, lanesWide, [0, 1, 2], [
  Coded<"sqxtun", 0x2e212800>, Coded<"sqxtn", 0x0e214800>, Coded<"uqxtn", 0x2e214800>]>;
defm : TwoDifferent<narrowing, lanesBHS[2...5], lanesWide[2...5], [], [Coded<"fcvtn", 0x0e216800>]>;
defm : TwoDifferent<narrowing, lanesS, lanesWide[4...5], [2], [Coded<"fcvtxn", 0x2e616800>]>;
defm : TwoDifferent<"$rd.<Ta>, $rn.<T>", lanesBHS[2...5], lanesWide[2...5], [],
                    [Coded<"fcvtl", 0x0e217800>]>;

// ---- Across the lanes of one register

class Across<Coded op, int scale, int result, list<string> words>
    : Arranged<op.Name, "$rd, $rn.<T>", (ins scalarRegisters[result]:$rd, VReg:$rn), words,
               RdRnLanes<!or(op.Opcode, LaneSize<scale>.Field), words>>;
foreach scale = 0...2 in {
  defvar words = !if(!eq(scale, 2), ["", "4s"], LaneSize<scale>.Arrangements);
  foreach op = [Coded<"saddlv", 0x0e303800>, Coded<"uaddlv", 0x2e303800>] in
    def : Across<op, scale, !add(scale, 1), words>;
  foreach op = [Coded<"smaxv", 0x0e30a800>, Coded<"umaxv", 0x2e30a800>,
                Coded<"sminv", 0x0e31a800>, Coded<"uminv", 0x2e31a800>, Like<ADDV8b>] in
    def : Across<op, scale, scale, words>;
}

class Reduce<Coded op, OperandType result, string lanes, int size = 0>
    : AssemblyInstruction<(ins result:$rd, VReg:$rn), op.Name#"\t$rd, $rn."#lanes,
                          [RdRn<!or(op.Opcode, size)>]>;
foreach op = [Coded<"fmaxnmv", 0x6e30c800>, Coded<"fminnmv", 0x6eb0c800>,
              Coded<"fmaxv",   0x6e30f800>, Coded<"fminv",   0x6eb0f800>] in
  def : Reduce<op, FPR32, "4s">;
foreach op = [Coded<"fmaxnmp", 0x7e30c800>, Coded<"fminnmp", 0x7eb0c800>,
              Coded<"fmaxp",   0x7e30f800>, Coded<"fminp",   0x7eb0f800>,
              Coded<"faddp",   0x7e30d800>] in
  foreach p = [S, D] in def : Reduce<op, p.Reg, "2"#!tolower(p.Letter), p.FType>;
def : Reduce<Coded<"addp", 0x5ef1b800>, FPR, "2d">;

// ---- Bytes from several registers

class FromByte<bits<32> opcode> : RdRnRmLanes<opcode, lanesB> {
  bits<4> imm;
  let Inst{14...11} = imm;
}
def : Arranged<"ext", "$rd.<T>, $rn.<T>, $rm.<T>, #$imm", !con(threeVectors, (ins UImm<3>:$imm)),
               ["8b"], FromByte<Vector<EXT>.Opcode>>;

foreach op = [Coded<"tbl", 0x0e000000>, Coded<"tbx", 0x0e001000>] in
  foreach count = 1...4 in
    def : Arranged<op.Name, "$rd.<T>, "#VectorList<"rn", count, "16b">.Text#", $rm.<T>",
                   threeVectors, lanesB,
                   RdRnRmLanes<!or(op.Opcode, !shl(!sub(count, 1), 13)), lanesB>> {
      let Spellings = !foreach(range, VectorList<"rn", count, "16b">.Ranges,
                               Spelling<op.Name#"\t$rd.$lanes, "#range#", $rm.$lanes">);
    }
