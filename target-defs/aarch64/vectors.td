// NEON, on whole 128-bit registers.

def : PatternsOf<["vectors.td"]>;

// An arrangement of lanes. `scale` is the logarithm of a lane's size in bytes.
class Lanes<ValueType type, ValueType element, string letter, int scale> {
  ValueType Type = type;
  ValueType Element = element;
  string Letter = letter;
  int Scale = scale;
  int Count = !srl(16, scale);
  string Name = Count#letter;
  // The `size` field of an integer instruction, and `sz` of a floating-point one.
  int Size = !shl(scale, 22);
  int Sz = !shl(!and(scale, 1), 22);
  Width Scalar = !if(!eq(scale, 3), X, W);
}
def Bytes16 : Lanes<v16i8, i8, "b", 0>;
def Halves8 : Lanes<v8i16, i16, "h", 1>;
def Words4 : Lanes<v4i32, i32, "s", 2>;
def Longs2 : Lanes<v2i64, i64, "d", 3>;
def Singles4 : Lanes<v4f32, f32, "s", 2>;
def Doubles2 : Lanes<v2f64, f64, "d", 3>;
defvar shortLanes = [Bytes16, Halves8, Words4];
defvar intLanes = shortLanes # [Longs2];
defvar floatLanes = [Singles4, Doubles2];

class VectorUnary<string name, int opcode, string to, string from = to>
    : Instruction<(outs VReg:$rd), (ins VReg:$rn), name#"\t${rd}."#to#", ${rn}."#from,
                  [RdRn<opcode>]>;
class VectorBinary<string name, int opcode, string lanes>
    : Instruction<(outs VReg:$rd), (ins VReg:$rn, VReg:$rm),
                  name#"\t${rd}."#lanes#", ${rn}."#lanes#", ${rm}."#lanes, [RdRnRm<opcode>]>;
class Accumulating<string name, int opcode, string lanes> : VectorBinary<name, opcode, lanes> {
  let Ins = (ins VReg:$old, VReg:$rn, VReg:$rm);
  let Constraints = "$rd = $old";
}

class OnLanes<Lanes l, dag value> : Doing<!if(!empty(value), ?, [(set $rd, (l.Type value))])>;

// A family over some arrangements, with a pattern for `tree` on `$a` and `$b`.
// With `says`, that is its meaning too.
multiclass Lanewise<string name, int opcode, dag tree, list<Lanes> all, bit says = 0> {
  foreach l = all in {
    defvar sources = !if(!eq(!size(tree), 1), (seq (l.Type $rn):$a),
                                              (seq (l.Type $rn):$a, (l.Type $rm):$b));
    defvar value = !cond(!not(says): (seq),
                         !eq(all[0], Singles4): (seq sources, Rounds<l.Type, tree>.Value),
                         !eq(name, "ushl"): ShiftsLanes<l.Type, l.Element.Bits, lshr>.Value,
                         true: (seq sources, tree));
    defvar word = !or(opcode, !if(!eq(all[0], Singles4), l.Sz, l.Size));
    defvar inst = NAME#l.Name;
    if !eq(!size(tree), 1) then {
      def l.Name : VectorUnary<name, word, l.Name>, OnLanes<l, value>;
      def : Pat<(l.Type tree), (!cast<Instruction>(inst) $a)>;
    } else {
      def l.Name : VectorBinary<name, word, l.Name>, OnLanes<l, value>;
      def : Pat<(l.Type tree), (!cast<Instruction>(inst) $a, $b)>;
    }
  }
}
defm ADD : Lanewise<"add", 0x4e208400, (add $a, $b), intLanes, says = 1>;
defm SUB : Lanewise<"sub", 0x6e208400, (sub $a, $b), intLanes, says = 1>;
defm MUL : Lanewise<"mul", 0x4e209c00, (mul $a, $b), shortLanes, says = 1>;
defm SMAX : Lanewise<"smax", 0x4e206400, (smax $a, $b), shortLanes, says = 1>;
defm SMIN : Lanewise<"smin", 0x4e206c00, (smin $a, $b), shortLanes, says = 1>;
defm UMAX : Lanewise<"umax", 0x6e206400, (umax $a, $b), shortLanes, says = 1>;
defm UMIN : Lanewise<"umin", 0x6e206c00, (umin $a, $b), shortLanes, says = 1>;
defm SQADD : Lanewise<"sqadd", 0x4e200c00, (sadd_sat $a, $b), intLanes, says = 1>;
defm UQADD : Lanewise<"uqadd", 0x6e200c00, (uadd_sat $a, $b), intLanes, says = 1>;
defm SQSUB : Lanewise<"sqsub", 0x4e202c00, (ssub_sat $a, $b), intLanes, says = 1>;
defm UQSUB : Lanewise<"uqsub", 0x6e202c00, (usub_sat $a, $b), intLanes, says = 1>;
defm CMEQ : Lanewise<"cmeq", 0x6e208c00, (lanes_eq $a, $b), intLanes, says = 1>;
defm CMGT : Lanewise<"cmgt", 0x4e203400, (lanes_sgt $a, $b), intLanes, says = 1>;
defm CMHI : Lanewise<"cmhi", 0x6e203400, (lanes_ugt $a, $b), intLanes, says = 1>;
defm USHL : Lanewise<"ushl", 0x6e204400, (shl $a, $b), intLanes, says = 1>;
defm ABS : Lanewise<"abs", 0x4e20b800, (abs $a), intLanes, says = 1>;
defm CLZ : Lanewise<"clz", 0x6e204800, (ctlz $a), shortLanes, says = 1>;
defm CNT : Lanewise<"cnt", 0x4e205800, (ctpop $a), [Bytes16], says = 1>;
defm RBIT : Lanewise<"rbit", 0x6e605800, (bitreverse $a), [Bytes16], says = 1>;

defm FADD : Lanewise<"fadd", 0x4e20d400, (fadd $a, $b), floatLanes, says = 1>;
defm FSUB : Lanewise<"fsub", 0x4ea0d400, (fsub $a, $b), floatLanes, says = 1>;
defm FMUL : Lanewise<"fmul", 0x6e20dc00, (fmul $a, $b), floatLanes, says = 1>;
defm FDIV : Lanewise<"fdiv", 0x6e20fc00, (fdiv $a, $b), floatLanes, says = 1>;
defm FMAX : Lanewise<"fmax", 0x4e20f400, (maximum $a, $b), floatLanes, says = 1>;
defm FMIN : Lanewise<"fmin", 0x4ea0f400, (minimum $a, $b), floatLanes, says = 1>;
defm FMAXNM : Lanewise<"fmaxnm", 0x4e20c400, (maxnum $a, $b), floatLanes, says = 1>;
defm FMINNM : Lanewise<"fminnm", 0x4ea0c400, (minnum $a, $b), floatLanes, says = 1>;
defm FCMEQ : Lanewise<"fcmeq", 0x4e20e400, (lanes_oeq $a, $b), floatLanes, says = 1>;
defm FCMGE : Lanewise<"fcmge", 0x6e20e400, (lanes_ole $b, $a), floatLanes, says = 1>;
defm FCMGT : Lanewise<"fcmgt", 0x6ea0e400, (lanes_olt $b, $a), floatLanes, says = 1>;
defm FABS : Lanewise<"fabs", 0x4ea0f800, (fabs $a), floatLanes, says = 1>;
defm FNEG : Lanewise<"fneg", 0x6ea0f800, (fneg $a), floatLanes, says = 1>;
defm FSQRT : Lanewise<"fsqrt", 0x6ea1f800, (sqrt $a), floatLanes, says = 1>;
defm FRINTN : Lanewise<"frintn", 0x4e218800, (roundeven $a), floatLanes, says = 1>;
defm FRINTP : Lanewise<"frintp", 0x4ea18800, (ceil $a), floatLanes, says = 1>;
defm FRINTM : Lanewise<"frintm", 0x4e219800, (floor $a), floatLanes, says = 1>;
defm FRINTZ : Lanewise<"frintz", 0x4ea19800, (ftrunc $a), floatLanes, says = 1>;
defm FRINTA : Lanewise<"frinta", 0x6e218800, (round $a), floatLanes, says = 1>;
defm FRINTX : Lanewise<"frintx", 0x6e219800, (rint $a), floatLanes, says = 1>;
defm FRINTI : Lanewise<"frinti", 0x6ea19800, (nearbyint $a), floatLanes, says = 1>;

multiclass LaneConversion<string name, int opcode, Operation op, list<Lanes> to, list<Lanes> from> {
  foreach i = 0...1 in {
    def to[i].Name : VectorUnary<name, !or(opcode, to[i].Sz), to[i].Name>,
                     OnLanes<to[i], Converted<op, from[i].Type>.Value>;
    def : Pat<(to[i].Type (op from[i].Type:$a)), (!cast<Instruction>(NAME#to[i].Name) $a)>;
  }
}
defm FCVTZS : LaneConversion<"fcvtzs", 0x4ea1b800, fptosi, [Words4, Longs2], floatLanes>;
defm FCVTZU : LaneConversion<"fcvtzu", 0x6ea1b800, fptoui, [Words4, Longs2], floatLanes>;
defm SCVTF : LaneConversion<"scvtf", 0x4e21d800, sitofp, floatLanes, [Words4, Longs2]>;
defm UCVTF : LaneConversion<"ucvtf", 0x6e21d800, uitofp, floatLanes, [Words4, Longs2]>;

foreach l = floatLanes in {
  def FMLA#l.Name : Accumulating<"fmla", !or(0x4e20cc00, l.Sz), l.Name>,
                    OnLanes<l, Rounds<l.Type, (fma $rn, $rm, $old)>.Value>;
}

// Logic and moves, which know no lanes.
def AND16b : VectorBinary<"and", 0x4e201c00, "16b">, Gives<(and $rn, $rm)>;
def BIC16b : VectorBinary<"bic", 0x4e601c00, "16b">, Gives<(and $rn, (xor $rm, -1))>;
def EOR16b : VectorBinary<"eor", 0x6e201c00, "16b">, Gives<(xor $rn, $rm)>;
def ORR16b : VectorBinary<"orr", 0x4ea01c00, "16b">, Gives<(or $rn, $rm)> {
  let Aliases = [Syntax<(same $rn, $rm), "mov\t${rd}.16b, ${rn}.16b">];
}
def MVN16b : VectorUnary<"mvn", 0x6e205800, "16b">, Gives<(xor $rn, -1)>;

defvar anyQ = TypeSet<[anyvector, f128]>;
foreach to = VR.Holds in
  foreach from = !filter(from, VR.Holds, !ne(from, to)) in
    def : Pat<(to (bitcast from:$a)), (seq $a)>;

def SELECTQ : Macro<(outs VR:$rd), (ins VR:$chosen, VR:$other, GPR:$condition),
                    [Always<[(CBNZW $condition, $done), (ORR16b $rd, $other, $other),
                             (label $done)]>]> {
  let Constraints = "$rd = $chosen";
}
def : Pat<(select i1:$c, anyQ:$x, $y), (SELECTQ $x, $y, $c)>;

def REV16 : VectorUnary<"rev16", 0x4e201800, "16b">, Reverses<8, 16>;
def REV32 : VectorUnary<"rev32", 0x6e200800, "16b">, Reverses<8, 32>;
def REV64 : VectorUnary<"rev64", 0x4e200800, "16b">, Reverses<8, 64>;
def : Pat<(bswap v8i16:$a), (REV16 $a)>;
def : Pat<(bswap v4i32:$a), (REV32 $a)>;
def : Pat<(bswap v2i64:$a), (REV64 $a)>;

// Bits are counted in bytes, and the counts of neighbours are then added.
class AddsPairs<Lanes l, int half = !div(l.Element.Bits, 2)>
    : OnLanes<l, (add (lshr $rn, half), (and $rn, !sub(!shl(1, half), 1)))>;
def UADDLP8h : VectorUnary<"uaddlp", 0x6e202800, "8h", "16b">, AddsPairs<Halves8>;
def UADDLP4s : VectorUnary<"uaddlp", 0x6e602800, "4s", "8h">, AddsPairs<Words4>;
def UADDLP2d : VectorUnary<"uaddlp", 0x6ea02800, "2d", "4s">, AddsPairs<Longs2>;
def : Pat<(ctpop v8i16:$a), (UADDLP8h (CNT16b $a))>;
def : Pat<(ctpop v4i32:$a), (UADDLP4s (UADDLP8h (CNT16b $a)))>;
def : Pat<(ctpop v2i64:$a), (UADDLP2d (UADDLP4s (UADDLP8h (CNT16b $a))))>;

def FPRasV : RegisterView<FPR, 128>;
def CNT8b : Instruction<(outs FPRasV:$rd), (ins FPRasV:$rn), "cnt\t${rd}.8b, ${rn}.8b",
                        [RdRn<0x0e205800>]>, Gives<(lanes 8, i8, (ctpop $rn))>;
def ADDV8b : Instruction<(outs FPR:$rd), (ins FPRasV:$rn), "addv\t${rd:8}, ${rn}.8b",
                         [RdRn<0x0e31b800>]>,
             Yields<i8, !foldl((seq 0), !range(0, 64, 8), lower, at,
                               (add lower, (slice (i64 $rn), at, 8)))>;
def : Pat<(ctpop i32:$a), (FMOVWS (ADDV8b (CNT8b (FMOVSW $a))))>;
def : Pat<(ctpop i64:$a), (FMOVWS (ADDV8b (CNT8b (FMOVDX $a))))>;

// Shifts. One by a register goes right if its count is negative.
class ShiftImm<bits<32> opcode> : RdRn<opcode> { bits<7> fields; let Inst{22...16} = fields; }
multiclass LaneShift<string name, int opcode, Operation op, Lanes l, Transform fields> {
  defvar counts = Imm<1, !sub(l.Element.Bits, 1)>;
  def NAME : Instruction<(outs VReg:$rd), (ins VReg:$rn, counts:$imm),
                         name#"\t${rd}."#l.Name#", ${rn}."#l.Name#", #$imm",
                         [Fields<fields, ShiftImm<opcode>>]>,
             OnLanes<l, !if(!isa<Intrinsic>(op), (seq), (op $rn, $imm))>;
  def : Pat<(op l.Type:$a, counts:$n), (!cast<Instruction>(NAME) $a, $n)>;
}
foreach l = intLanes in {
  defvar leftward = Plus<l.Element.Bits>;
  defvar rightward = Minus<!mul(2, l.Element.Bits)>;
  defm SHL#l.Name : LaneShift<"shl", 0x4f005400, lanes_shl, l, leftward>;
  defm USHR#l.Name : LaneShift<"ushr", 0x6f000400, lanes_lshr, l, rightward>;
  defm SSHR#l.Name : LaneShift<"sshr", 0x4f000400, lanes_ashr, l, rightward>;

  def NEG#l.Name : VectorUnary<"neg", !or(0x6e20b800, l.Size), l.Name>, OnLanes<l, (sub 0, $rn)>;
  def SSHL#l.Name : VectorBinary<"sshl", !or(0x4e204400, l.Size), l.Name>,
                    OnLanes<l, ShiftsLanes<l.Type, l.Element.Bits, ashr>.Value>;
  defvar neg = !cast<Instruction>("NEG"#l.Name);
  def : Pat<(lshr l.Type:$a, $n), (!cast<Instruction>("USHL"#l.Name) $a, (neg $n))>;
  def : Pat<(ashr l.Type:$a, $n), (!cast<Instruction>("SSHL"#l.Name) $a, (neg $n))>;
}

// Constants with the same number in every lane.
class MoveImm<bits<32> opcode> : Rd<opcode> {
  bits<8> imm;
  let Inst{18...16} = imm{7...5};
  let Inst{9...5} = imm{4...0};
}
class Movi<int opcode, Lanes l>
    : Instruction<(outs VReg:$rd), (ins UImm<8>:$imm), "movi\t${rd}."#l.Name#", #$imm",
                  [MoveImm<opcode>]>;
def MOVI16b : Movi<0x4f00e400, Bytes16>, OnLanes<Bytes16, (seq $imm)>;
def MOVI8h : Movi<0x4f008400, Halves8>, OnLanes<Halves8, (seq $imm)>;
def MOVI4s : Movi<0x4f000400, Words4>, OnLanes<Words4, (seq $imm)>;
def : Pat<(anyQ 0), (MOVI16b 0)> { let Priority = 1; }
def : Pat<(intvector -1), (MOVI16b 0xff)> { let Priority = 1; }
def : Pat<(v16i8 imm:$c), (MOVI16b (BitsOf<0xff> $c))>;
def : Pat<(v8i16 UImm<8>:$c), (MOVI8h $c)>;
def : Pat<(v4i32 UImm<8>:$c), (MOVI4s $c)>;

// A byte may stand higher, with zeros or with ones (`msl`) below it. `mvni` inverts all that.
multiclass MovedByte<Lanes l, int cmode, string shift, int count, int below> {
  foreach inverts = [0, 1] in {
    defvar word = !or(0x4f000400, !shl(inverts, 29), !shl(cmode, 12));
    defvar prepare = "let value = ("#!if(inverts, "!", "")#"value & "#
                     !sub(!shl(1, l.Element.Bits), 1)#") ^ "#below#"; ";
    defvar inst = NAME#inverts;
    def ""#inverts : Instruction<(outs VReg:$rd), (ins UImm<8>:$imm),
                                 !if(inverts, "mvni", "movi")#"\t$rd."#l.Name#", #$imm, "#
                                 shift#" #"#count, [MoveImm<word>]>,
                     OnLanes<l, (xor (or (shl $imm, count), below), !sub(0, inverts))> {
      let Decodes = 0;
      let IsPattern = 0;
    }
    def Values#inverts : SImm<l.Element.Bits> {
      let Predicate = prepare#"value & !(0xff << "#count#") == 0 && value >> "#count#" != 0";
      let Examples = [!xor(!or(!shl(0x41, count), below), !sub(0, inverts))];
    }
    let Priority = !sub(-1, !add(cmode, cmode, inverts)) in
      def : Pat<(l.Type !cast<Imm>(NAME#"Values"#inverts):$c),
                (!cast<Instruction>(inst) (Transform<prepare#"value >> "#count> $c))>;
  }
}
defm MOVI8h_8 : MovedByte<Halves8, 0b1010, "lsl", 8, 0>;
foreach at = 1...3 in defm MOVI4s_#at : MovedByte<Words4, !mul(2, at), "lsl", !mul(8, at), 0>;
defm MOVI4s_ones : MovedByte<Words4, 0b1100, "msl", 8, 0xff>;

// Single lanes. The lowest set bit of `imm5` gives the size of a lane, and those above it its
// number.
class LaneWord<bits<32> opcode, Lanes l> : RdRn<opcode> {
  bits<5> imm5;
  let Derived = (derive (Transform<"(2 * value + 1) << "#l.Scale> $lane):$imm5);
  let Inst{20...16} = imm5;
}
class Lane<Lanes l> : Imm<0, !sub(l.Count, 1)>;
class FromLane<string name, int opcode, Lanes l, OperandType to, string arrangement = "">
    : Instruction<(outs to:$rd), (ins VReg:$rn, Lane<l>:$lane),
                  name#"\t${rd}"#arrangement#", ${rn}."#l.Letter#"[$lane]", [LaneWord<opcode, l>]>;
class ToLane<int opcode, Lanes l, OperandType from, string fromLane = "">
    : Instruction<(outs VReg:$rd), (ins VReg:$old, from:$rn, Lane<l>:$lane),
                  "mov\t${rd}."#l.Letter#"[$lane], ${rn}"#fromLane, [LaneWord<opcode, l>]>,
      OnLanes<l, (insertelement $old, $rn, $lane)> {
  let Constraints = "$rd = $old";
  let Mnemonics = ["ins"];
}
class TakesLane<Lanes l> : Yields<l.Element, (extractelement (l.Type $rn), $lane)>;
class Duplicate<int opcode, Lanes l, OperandType from, string fromLane = "">
    : Instruction<(outs VReg:$rd), (ins from:$rn), "dup\t${rd}."#l.Name#", ${rn}"#fromLane,
                  [RdRn<!or(opcode, !shl(0x10000, l.Scale))>]>,
      OnLanes<l, (splat $rn)>;

foreach l = intLanes in {
  def UMOV#l.Element : FromLane<!if(!lt(l.Scale, 2), "umov", "mov"),
                                !if(!eq(l, Longs2), 0x4e003c00, 0x0e003c00), l, l.Scalar.Reg>,
                       TakesLane<l> {
    let Mnemonics = !if(!lt(l.Scale, 2), [], ["umov"]);
  }
  def INS#l.Element : ToLane<0x4e001c00, l, l.Scalar.Reg>;
  def DUP#l.Element : Duplicate<0x4e000c00, l, l.Scalar.Reg>;
  def DUP#l.Name : FromLane<"dup", 0x4e000400, l, VReg, "."#l.Name>,
                   OnLanes<l, (splat (extractelement (l.Type $rn), $lane))>;
}
foreach l = floatLanes in {
  defvar first = "."#l.Letter#"[0]";
  def UMOV#l.Element : FromLane<"mov", 0x5e000400, l, !if(!eq(l, Singles4), FPR32, FPR)>,
                       TakesLane<l>;
  def INS#l.Element : ToLane<0x6e000400, l, FPRasV, first>;
  def DUP#l.Element : Duplicate<0x4e000400, l, FPRasV, first> {
    let AliasOf = !cast<Instruction>("DUP"#l.Name);
  }
}

// Permutations.
foreach l = intLanes in {
  defvar size = l.Element.Bits;
  defvar evens = !range(0, !mul(2, l.Count), 2);
  def UZP1_#l.Name : VectorBinary<"uzp1", !or(0x4e001800, l.Size), l.Name>,
                     Gives<Picks<size, evens>.Value>;
  def : Pat<(unzip_even l.Type:$a, $b), (!cast<Instruction>("UZP1_"#l.Name) $a, $b)>;
  def UZP2_#l.Name : VectorBinary<"uzp2", !or(0x4e005800, l.Size), l.Name>,
                     Gives<Picks<size, !foreach(at, evens, !add(at, 1))>.Value>;
  def : Pat<(unzip_odd l.Type:$a, $b), (!cast<Instruction>("UZP2_"#l.Name) $a, $b)>;
  def ZIP1_#l.Name : VectorBinary<"zip1", !or(0x4e003800, l.Size), l.Name>,
                     OnLanes<l, (zip_low $rn, $rm)>;
  def ZIP2_#l.Name : VectorBinary<"zip2", !or(0x4e007800, l.Size), l.Name>,
                     OnLanes<l, (zip_high $rn, $rm)>;
}
class ByteIndex<bits<32> opcode> : RdRnRm<opcode> { bits<4> imm; let Inst{14...11} = imm; }
def EXT : Instruction<(outs VReg:$rd), (ins VReg:$rn, VReg:$rm, UImm<4>:$imm),
                      "ext\t${rd}.16b, ${rn}.16b, ${rm}.16b, #$imm", [ByteIndex<0x6e000000>]>,
          Gives<(fshr $rm, $rn, (shl $imm, 3))>;
def : Pat<(slide v16i8:$a, $b, Imm<1, 15>:$n), (EXT $a, $b, $n)>;
def REV64_8h : VectorUnary<"rev64", 0x4e600800, "8h">, Reverses<16, 64>;
def REV64_4s : VectorUnary<"rev64", 0x4ea00800, "4s">, Reverses<32, 64>;

// A `shuffle` that takes these lanes of `$a` and `$b` joined.
class Shuffle<Lanes l, list<int> picks, dag result> : Pat<(shuffle), result> {
  defvar mask = !foldl(0, !range(picks), lower, i, !or(lower, !shl(picks[i], !mul(4, i))));
  let Tree = !if(!empty(!filter(pick, picks, !ge(pick, l.Count))),
                 (shuffle l.Type:$a, l.Type, mask), (shuffle l.Type:$a, $b, mask));
}

foreach l = [Halves8, Words4, Longs2] # floatLanes in {
  defvar lanes = !range(l.Count);
  def : Shuffle<l, !foreach(i, lanes, !mul(2, i)), (!cast<Instruction>("UZP1_"#l.Name) $a, $b)>;
  def : Shuffle<l, !foreach(i, lanes, !add(i, i, 1)), (!cast<Instruction>("UZP2_"#l.Name) $a, $b)>;
  def : Pat<(l.Type (splat (extractelement l.Type:$a, Lane<l>:$n))),
            (!cast<Instruction>("DUP"#l.Name) $a, $n)>;
  if !gt(l.Count, 2) then {
    defvar withinHalves = (!cast<Instruction>("REV64_"#l.Name) $a);
    def : Shuffle<l, !foreach(i, lanes, !xor(i, !sub(!div(l.Count, 2), 1))), withinHalves>;
    def : Shuffle<l, !foreach(i, lanes, !xor(i, !sub(l.Count, 1))), (EXT withinHalves:$r, $r, 8)>;
  }
}
