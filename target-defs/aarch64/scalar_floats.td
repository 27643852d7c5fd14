// The scalar floating-point instructions that the compiler lacks.

include "assembly_meanings.td"

// The doubles that eight bits hold: a sign, three bits of exponent and four of fraction.
def small_float : SImm<64> {
  let Predicate = [{
    let top = value >> 54 & 0x1ff;
    value << 16 == 0 && (top == 0xff || top == 0x100) }];
  let Examples = [0x3ff0000000000000, 0x3fc0000000000000, 0xc03f000000000000];
}
def small_float_fields : Transform<[{ value >> 56 & 0x80 | value >> 48 & 0x7f }]> {
  let Undo = [{ (value & 0x80) << 56 | (0x100 - (value >> 6 & 1)) << 54 | (value & 0x3f) << 48 }];
}

// `scale` is 64 less the bits of the fraction.
class FixedPoint<bits<32> opcode> : RdRn<opcode> {
  bits<6> scale;
  let Derived = (derive (Minus<64> $count):$scale);
  let Inst{15...10} = scale;
}
class WithFraction<string name, int opcode, Width w, OperandType to, OperandType from>
    : AssemblyInstruction<(ins to:$rd, from:$rn, Imm<1, w.Bits>:$count),
                          name#"\t$rd, $rn, #$count", [FixedPoint<opcode>]>;
// A division by a power of two is exact.
class FromFixedPoint<Operation op, Width w, Precision p>
    : Yields<p.Type, (fdiv (op (w.Type $rn)), (uitofp (i128 (shl 1, $count))))>;
// How the name of an intrinsic ends that makes an integer of a float.
class Converting<Width w, Precision p> {
  list<string> Endings = [w.Type#"."#p.Type] # !if(!and(!eq(w, X), !eq(p, D)), ["v1i64.v1f64"], []);
}
class AgainstZero<bits<32> opcode> : Rn<!or(opcode, 8)> { let Ignored = 0x001f0000; }

foreach p = [S, D] in {
  def : AssemblyInstruction<(ins p.Reg:$rd, small_float:$imm), "fmov\t$rd, #${imm:f}",
                            [Fields<small_float_fields, FloatImm<!or(0x1e201000, p.FType)>>]>,
        Yields<p.Type, !if(!eq(p, S), (fptrunc (f64 $imm)), (seq $imm))>;
  def : Pseudo<(ins p.Reg:$rd, no_count:$imm), "fmov\t$rd, #${imm:f}",
               [(!cast<Instruction>("FMOV"#p.Letter#p.BitsIn.Letter) $rd, XZR)]>;
  let AssemblyOnly = 1 in def : TwoSources<"fnmul", !or(0x1e208800, p.FType), p.Reg>;

  def : AssemblyInstruction<(ins p.Reg:$rn, p.Reg:$rm), "fcmpe\t$rn, $rm",
                            [RnRm<!or(0x1e202010, p.FType)>]>, ComparesFloats<p.Type, (seq $rm)>;
  foreach op = [Like<FCMPSrr>, Coded<"fcmpe", 0x1e202010>] in
    def : AssemblyInstruction<(ins p.Reg:$rn), op.Name#"\t$rn, #0.0",
                              [AgainstZero<!or(op.Opcode, p.FType)>]>,
          ComparesFloats<p.Type, (seq 0)>;
  defvar compared = ComparesFloats<p.Type, (seq $rm)>;
  def : CompareIf<"fccmp", !or(0x1e200400, p.FType), p.Reg>, ComparesIf<compared>;
  def : CompareIf<"fccmpe", !or(0x1e200410, p.FType), p.Reg>, ComparesIf<compared>;
  def : Choose<"fcsel", !or(0x1e200c00, p.FType), p.Reg>, Chooses<"fcsel", p.Type, (seq $rm)>;

  foreach w = [W, X] in {
    defvar sizes = !or(p.FType, w.SF);
    foreach op = [Coded<"fcvtns", 0x1e200000>, Coded<"fcvtnu", 0x1e210000>,
                  Coded<"fcvtas", 0x1e240000>, Coded<"fcvtau", 0x1e250000>,
                  Coded<"fcvtps", 0x1e280000>, Coded<"fcvtpu", 0x1e290000>,
                  Coded<"fcvtms", 0x1e300000>, Coded<"fcvtmu", 0x1e310000>] in
      let AssemblyOnly = 1 in
        def : OneSource<op.Name, !or(op.Opcode, sizes), w.Reg, p.Reg>,
              RoundsToInteger<op.Name, w.Type, p.Type>,
              Implements<"llvm.aarch64.neon."#op.Name, (ins), Converting<w, p>.Endings>;
    def : WithFraction<"scvtf", !or(0x1e020000, sizes), w, p.Reg, w.Reg>,
          FromFixedPoint<sitofp, w, p>;
    def : WithFraction<"ucvtf", !or(0x1e030000, sizes), w, p.Reg, w.Reg>,
          FromFixedPoint<uitofp, w, p>;
    def : WithFraction<"fcvtzs", !or(0x1e180000, sizes), w, w.Reg, p.Reg>;
    def : WithFraction<"fcvtzu", !or(0x1e190000, sizes), w, w.Reg, p.Reg>;
  }
}

let AssemblyOnly = 1 in {
  def : OneSource<"fmov", 0x1e204000, FPR32>, Yields<i32, (seq $rn)>;
  def : OneSource<"fcvt", 0x1ee2c000, FPR, FPR16>;
}
def : AssemblyInstruction<(ins GPR:$rd, VReg:$rn), "fmov\t$rd, ${rn}.d[1]", [RdRn<0x9eae0000>]>,
      Gives<(slice $rn, 64, 64)>;
def : AssemblyInstruction<(ins VReg:$rd, GPR:$rn), "fmov\t${rd}.d[1], $rn", [RdRn<0x9eaf0000>]>,
      Gives<(join (i64 $rn), (i64 $rd))>;
