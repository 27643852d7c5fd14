// Advanced SIMD with an immediate: a count to shift by, a constant, or the number of one lane.

include "assembly_meanings.td"

// ---- Shifts. The highest set bit of `immh:immb` gives the size of a lane.

class ShiftLanes<bits<32> opcode> : RdRnLanes<opcode, lanesB> {
  bits<7> fields;
  let Inst{22...16} = fields;
}
class Direction<Imm counts, Transform fields> {
  Imm Counts = counts;
  Transform Fields = fields;
}
class ToLeft<int width> : Direction<Imm<0, !sub(width, 1)>, Plus<width>>;
class ToRight<int width> : Direction<Imm<1, width>, Minus<!mul(2, width)>>;
// A rounding shift to the right is the intrinsic for one to the left, by a negative count.
class ShiftArguments<Coded op> {
  dag Inputs = !if(!match(op.Intrinsic, "[.][su]rshl$"), (ins $a, (negated $b)),
                  Given<op, twoSources>.InOrder);
}
class ShiftOne<Coded op, Direction way, int to, int from>
    : OnScalars<op, to, to, (ins scalarRegisters[from]:$rn, way.Counts:$imm), "$rd, $rn, #$imm",
                Fields<way.Fields, ShiftImm<Scalar<op>.Opcode>>, "<i>", ShiftArguments<op>.Inputs>;
class ShiftAll<Coded op, Direction way, string operands, list<string> words>
    : OnVectors<op, operands#", #$imm", (ins VReg:$rn, way.Counts:$imm), words,
                Fields<way.Fields, ShiftLanes<op.Opcode>>, "<i>", VReg, ShiftArguments<op>.Inputs>;

multiclass Shifts<bit isLeft, list<int> scales, list<int> scalars, list<Coded> all> {
  foreach op = all in
    foreach scale = scales in {
      defvar size = LaneSize<scale>;
      defvar way = !if(isLeft, ToLeft<size.Bits>, ToRight<size.Bits>);
      // A count makes another instruction of those with a register for it, and of conversions.
      defvar name = !if(!match(op.Name, "^(shl|[su]s(hr|ra))$"), op.Name, "");
      def : ShiftAll<op, way, "$rd.<T>, $rn.<T>", size.Arrangements>,
            Doing<AtWidth<OfRegister<name, intLanes[scale], (seq $imm)>.Value>.Effects>;
      if !not(!empty(!filter(each, scalars, !eq(each, scale)))) then
        def : ShiftOne<op, way, scale, scale>, OnOneLane<name, scale, (seq $imm)>;
    }
}
class VectorShift<Instruction model> : Vector<model, !cast<Concat>(model.Encodings[0]).Pieces[0]>;
defm : Shifts<0, anySize, onlyD, [
  VectorShift<SSHR16b>,                   VectorShift<USHR16b>,
  Keeping<Coded<"ssra", 0x0f001400>>,     Keeping<Coded<"usra", 0x2f001400>>,
  Neon<"srshr", 0x0f002400, "", "srshl">, Neon<"urshr", 0x2f002400, "", "urshl">,
  Adding<"srsra", 0x0f003400, "srshl">,   Adding<"ursra", 0x2f003400, "urshl">,
  Keeping<Neon<"sri", 0x2f004400, "", "vsri">>]>;
defm : Shifts<1, anySize, onlyD, [
  VectorShift<SHL16b>, Keeping<Neon<"sli", 0x2f005400, "", "vsli">>]>;
defm : Shifts<1, anySize, anySize, [
  Neon<"sqshlu", 0x2f006400>, Neon<"sqshl", 0x0f007400>, Neon<"uqshl", 0x2f007400>]>;
// The count is that of the bits of a fraction.
defm : Shifts<0, sizesSD, sizesSD, [
  Neon<"scvtf",  0x0f00e400, "<f>.<i>", "vcvtfxs2fp">,
  Neon<"ucvtf",  0x2f00e400, "<f>.<i>", "vcvtfxu2fp">,
  Neon<"fcvtzs", 0x0f00fc00, ofFloat,   "vcvtfp2fxs">,
  Neon<"fcvtzu", 0x2f00fc00, ofFloat,   "vcvtfp2fxu">]>;

defvar saturatingNarrowShifts = [
  Neon<"sqshrun", 0x2f008400>, Neon<"sqrshrun", 0x2f008c00>,
  Neon<"sqshrn",  0x0f009400>, Neon<"sqrshrn",  0x0f009c00>,
  Neon<"uqshrn",  0x2f009400>, Neon<"uqrshrn",  0x2f009c00>];
foreach scale = 0...2 in {
  defvar size = LaneSize<scale>;
  defvar wide = lanesWide[!mul(2, scale)];
  foreach op = saturatingNarrowShifts in
    def : ShiftOne<op, ToRight<size.Bits>, scale, !add(scale, 1)>;
  foreach upper = [0, 1] in {
    defvar words = OfHalf<size.Arrangements, upper>.Words;
    defvar widening = "$rd."#wide#", $rn.$lanes";
    foreach op = saturatingNarrowShifts # [Coded<"shrn", 0x0f008400>, Neon<"rshrn", 0x0f008c00>] in
      def : ShiftAll<!if(upper, Keeping<Half<op, 1>>, op), ToRight<size.Bits>,
                     "$rd.<T>, $rn."#wide, words>,
            OnLanes<Longs2, Narrowed<op.Name, scale, upper, (seq $imm)>.Value>;
    foreach op = [Coded<"sshll", 0x0f00a400>, Coded<"ushll", 0x2f00a400>] in
      def : ShiftAll<Half<op, upper>, ToLeft<size.Bits>, widening, words> {
        let Spellings = [Spelling<!subst("shll", "xtl", Half<op, upper>.Name)#"\t"#widening,
                                  (when 0:$imm)>];
      }
    defvar byAll = Half<Coded<"shll", 0x2e213800>, upper>;
    def : Arranged<byAll.Name, widening#", #"#size.Bits, twoVectors, words,
                   RdRnLanes<!or(byAll.Opcode, size.Field), words>>;
  }
}

// ---- Constants

class ByteLanes<bits<32> opcode> : MoveImm<opcode> { bits<1> lanes; let Inst{30} = lanes; }
// The shift is part of `cmode`.
class ShiftedByte<bits<32> opcode, int scale> : ByteLanes<opcode> {
  bits<5> count;
  let Inst{14} = !if(!eq(scale, 2), count{4}, opcode{14});
  let Inst{13} = count{3};
}
class ByteOverOnes<bits<32> opcode> : ByteLanes<opcode> {
  bits<1> twice;
  let Derived = (derive (Transform<"(value >> 3) - 1"> $count):$twice);
  let Inst{12} = twice;
}

foreach op = [Coded<"movi", 0x0f000400>, Coded<"mvni", 0x2f000400>,
              Coded<"orr",  0x0f001400>, Coded<"bic",  0x2f001400>] in
  foreach scale = sizesHS in
    def : Arranged<op.Name, "$rd.<T>, #$imm, lsl #$count",
                   (ins VReg:$rd, UImm<8>:$imm, UImm<scale, 3>:$count),
                   LaneSize<scale>.Arrangements,
                   ShiftedByte<!or(op.Opcode, !if(!eq(scale, 1), 0x8000, 0)), scale>>,
          TakesConstant<op.Name, !if(!eq(scale, 1), v8i16, v4i32), (shl $imm, $count)> {
      let Aliases = [Syntax<(when 0:$count), op.Name#"\t$rd.$lanes, #$imm">];
    }
foreach op = [Coded<"movi", 0x0f00c400>, Coded<"mvni", 0x2f00c400>] in
  def : Arranged<op.Name, "$rd.<T>, #$imm, msl #$count",
                 (ins VReg:$rd, UImm<8>:$imm, Imm<8, 16, 8>:$count), lanesS,
                 ByteOverOnes<op.Opcode>>,
        TakesConstant<op.Name, v4i32, (sub (shl (add $imm, 1), $count), 1)>;

// GCC writes a byte with its sign.
def any_byte : UImm<8> { let Wraps = 8; }
def : Arranged<"movi", "$rd.<T>, #$imm", (ins VReg:$rd, any_byte:$imm), lanesB,
               ByteLanes<Vector<MOVI16b>.Opcode>>, TakesConstant<"movi", v16i8, (seq $imm)>;

// Each bit stands for a byte of zeros or of ones.
def whole_bytes : SImm<64> {
  let Predicate = [{ (value & 0x0101010101010101) * 0xff == value }];
  let Examples = [0xff, 0xff00ff0000ffff00];
}
def bit_of_each_byte
    : Transform<[{ (value & 0x0101010101010101) * 0x0102040810204080 >> 56 & 0xff }]> {
  let Undo = [{
    let picked = (value & 0xff) * 0x0101010101010101 & (0x0040201008040201 | 1 << 63);
    ((picked + 0x007f7f7f7f7f7f7f) >> 7 & 0x0101010101010101) * 0xff }];
}
class MoveComputed<string text, OperandType reg, Imm values, Transform byte, int opcode>
    : AssemblyInstruction<(ins reg:$rd, values:$imm), text,
                          [With<(derive (byte $imm):$imm), MoveImm<opcode>>]>;
def : MoveComputed<"movi\t$rd, #${imm:016x}", FPR, whole_bytes, bit_of_each_byte, 0x2f00e400>,
      Gives<(seq $imm)>;
def : MoveComputed<"movi\t$rd.2d, #${imm:016x}", VReg, whole_bytes, bit_of_each_byte, 0x6f00e400>,
      Gives<(v2i64 $imm)>;
def : MoveComputed<"fmov\t$rd.2s, #${imm:f}", VReg, small_float, small_float_fields, 0x0f00f400>,
      Yields<i64, (lanes 2, f32, (splat (fptrunc (f64 $imm))))>;
def : MoveComputed<"fmov\t$rd.4s, #${imm:f}", VReg, small_float, small_float_fields, 0x4f00f400>,
      Gives<(v4f32 (splat (fptrunc (f64 $imm))))>;
def : MoveComputed<"fmov\t$rd.2d, #${imm:f}", VReg, small_float, small_float_fields, 0x6f00f400>,
      Gives<(v2i64 $imm)>;

// ---- Copies of one lane

class LaneToAll<bits<32> opcode, Lanes l> : LaneWord<opcode, l> {
  bits<1> lanes;
  let Inst{30} = lanes;
}
class GeneralToAll<bits<32> opcode, int scale>
    : RdRnLanes<!or(opcode, !shl(0x10000, scale)), lanesB> {
  let Ignored = !and(!shl(0x1e0000, scale), 0x1f0000);
}
class LaneToLane<bits<32> opcode, Lanes l> : LaneWord<opcode, l> {
  bits<4> from;
  let Inst{14...11} = !cond(!eq(l.Scale, 0): from, !eq(l.Scale, 1): {from{2...0}, 0},
                            !eq(l.Scale, 2): {from{1...0}, 0b00}, true: {from{0}, 0b000});
  let Ignored = !shl(!sub(!shl(1, l.Scale), 1), 11);
}
foreach l = intLanes in {
  defvar words = LaneSize<l.Scale>.Arrangements;
  defvar source = "$rn."#l.Letter#"[$lane]";
  def : Arranged<"dup", "$rd.<T>, "#source, !con(twoVectors, (ins Lane<l>:$lane)), words,
                 LaneToAll<Vector<DUP16b>.Opcode, l>>,
        Doing<AtWidth<(l.Type (splat (extractelement (l.Type $rn), $lane)))>.Effects>;
  def : Arranged<"dup", "$rd.<T>, $rn", (ins VReg:$rd, l.Scalar.Reg:$rn), words,
                 GeneralToAll<0x0e000c00, l.Scale>>,
        Doing<AtWidth<(l.Type (splat $rn))>.Effects>;
  def : AssemblyInstruction<!con(twoVectors, (ins Lane<l>:$lane, Lane<l>:$from)),
                            "mov\t$rd."#l.Letter#"[$lane], $rn."#l.Letter#"[$from]",
                            [LaneToLane<Like<INSf32>.Opcode, l>]> { let Mnemonics = ["ins"]; }
  let AssemblyOnly = 1 in {
    def : FromLane<"mov", Like<UMOVf32>.Opcode, l, scalarRegisters[l.Scale]>, TakesLane<l> {
      let Mnemonics = ["dup"];
    }
    foreach w = !filter(w, [W, X], !gt(w.Bits, l.Element.Bits)) in
      def : FromLane<"smov", !or(0x0e002c00, !if(!eq(w, X), fullWidth, 0)), l, w.Reg>,
            Yields<w.Type, (sext (extractelement (l.Type $rn), $lane))>;
  }
}

// ---- Products with one lane

// Its number is `H:L:M`, so halfwords come from the first 16 registers.
class ByLane<bits<32> opcode, int scale> : RdRnRm<!or(opcode, LaneSize<scale>.Field)> {
  bits<3> lane;
  bits<1> lanes;
  let When = !if(!eq(scale, 1), (when VRlow16:$rm), (when));
  let Inst{30} = lanes;
  let Inst{11} = !cond(!eq(scale, 1): lane{2}, !eq(scale, 2): lane{1}, true: lane{0});
  let Inst{21} = !cond(!eq(scale, 1): lane{1}, !eq(scale, 2): lane{0}, true: opcode{21});
  let Inst{20} = !if(!eq(scale, 1), lane{0}, rm{4});
}
def VRegLow16 : RegisterView<VRlow16, 128>;
class AllByLane<Coded op, int scale, string result, list<string> words>
    : OnVectors<op, "$rd."#result#", $rn.<T>, $rm."#LaneSize<scale>.Letter#"[$lane]",
                (ins VReg:$rn, !if(!eq(scale, 1), VRegLow16, VReg):$rm,
                     LaneSize<scale>.Index:$lane),
                words, ByLane<op.Opcode, scale>, "<i>"> {
  // The lane is one of a short vector, or of a whole one.
  let Intrinsics = !if(!empty(op.Intrinsic), []<DirectIntrinsic>,
                       !foreach(from, [".lane", ".laneq"],
                                DirectIntrinsic<op.Intrinsic#from, (ins $a, $b, $c, $overload),
                                                Overloads<"<i>", words>.Texts>));
}
class OneByLane<Coded op, int scale, int result>
    : AssemblyInstruction<(ins scalarRegisters[result]:$rd, scalarRegisters[scale]:$rn, VReg:$rm,
                               LaneSize<scale>.Index:$lane),
                          op.Name#"\t$rd, $rn, $rm."#LaneSize<scale>.Letter#"[$lane]",
                          [With<(derive (seq 1):$lanes), ByLane<Scalar<op>.Opcode, scale>>]>;

multiclass Products<list<int> scales, bit hasScalars, list<Coded> all> {
  foreach op = all in
    foreach scale = scales in {
      defvar l = intLanes[scale];
      defvar factor = (extractelement (l.Type $rm), $lane);
      def : AllByLane<op, scale, "<T>", LaneSize<scale>.Arrangements>,
            Doing<AtWidth<OfRegister<op.Name, l, (l.Type (splat factor))>.Value>.Effects>;
      if hasScalars then
        def : OneByLane<op, scale, scale>,
              OnOneLane<!if(op.KeepsResult, "", op.Name), scale, factor>;
    }
}
multiclass LongProducts<bit hasScalars, list<Coded> all> {
  foreach op = all in
    foreach scale = sizesHS in {
      foreach upper = [0, 1] in
        def : AllByLane<Half<op, upper>, scale, lanesWide[!mul(2, scale)],
                        OfHalf<LaneSize<scale>.Arrangements, upper>.Words>;
      if hasScalars then def : OneByLane<op, scale, !add(scale, 1)>;
    }
}
defm : Products<sizesHS, 0, [
  Keeping<Coded<"mla", 0x2f000000>>, Keeping<Coded<"mls", 0x2f004000>>, Coded<"mul", 0x0f008000>]>;
defm : Products<sizesHS, 1, [Neon<"sqdmulh", 0x0f00c000>, Neon<"sqrdmulh", 0x0f00d000>]>;
defm : Products<sizesSD, 1, [
  Keeping<Coded<"fmla", 0x0f001000>>, Keeping<Coded<"fmls",  0x0f005000>>,
  Coded<"fmul", 0x0f009000>, Coded<"fmulx", 0x2f009000>]>;
defm : LongProducts<0, [
  Keeping<Coded<"smlal", 0x0f002000>>, Keeping<Coded<"umlal", 0x2f002000>>,
  Keeping<Coded<"smlsl", 0x0f006000>>, Keeping<Coded<"umlsl", 0x2f006000>>,
  Coded<"smull", 0x0f00a000>, Coded<"umull", 0x2f00a000>]>;
defm : LongProducts<1, [
  Keeping<Coded<"sqdmlal", 0x0f003000>>, Keeping<Coded<"sqdmlsl", 0x0f007000>>,
  Coded<"sqdmull", 0x0f00b000>]>;
