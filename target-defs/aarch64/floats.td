// Scalar floating point. `f128` lives in vector registers, and the library does its arithmetic.

// With `says`, a family's instructions have the meaning of its operation.
class OnFloats<bit says, ValueType type, dag value>
    : MayYield<type, !if(says, Rounds<type, value>.Value, (seq))>;

multiclass FloatUnary<string name, int opcode, Operation op, bit says = 0> {
  foreach p = [S, D] in {
    def p.Letter : OneSource<name, !or(opcode, p.FType), p.Reg>, OnFloats<says, p.Type, (op $rn)>;
    def : Pat<(op p.Type:$a), (!cast<Instruction>(NAME#p.Letter) $a)>;
  }
}
defm FABS : FloatUnary<"fabs", 0x1e20c000, fabs, says = 1>;
defm FNEG : FloatUnary<"fneg", 0x1e214000, fneg, says = 1>;
defm FSQRT : FloatUnary<"fsqrt", 0x1e21c000, sqrt, says = 1>;
defm FRINTN : FloatUnary<"frintn", 0x1e244000, roundeven, says = 1>;
defm FRINTP : FloatUnary<"frintp", 0x1e24c000, ceil, says = 1>;
defm FRINTM : FloatUnary<"frintm", 0x1e254000, floor, says = 1>;
defm FRINTZ : FloatUnary<"frintz", 0x1e25c000, ftrunc, says = 1>;
defm FRINTA : FloatUnary<"frinta", 0x1e264000, round, says = 1>;
defm FRINTX : FloatUnary<"frintx", 0x1e274000, rint, says = 1>;
defm FRINTI : FloatUnary<"frinti", 0x1e27c000, nearbyint, says = 1>;

multiclass FloatBinary<string name, int opcode, Operation op, bit says = 0> {
  foreach p = [S, D] in {
    def p.Letter : TwoSources<name, !or(opcode, p.FType), p.Reg>,
                   OnFloats<says, p.Type, (op $rn, $rm)>;
    def : Pat<(op p.Type:$a, $b), (!cast<Instruction>(NAME#p.Letter) $a, $b)>;
  }
}
defm FMUL : FloatBinary<"fmul", 0x1e200800, fmul, says = 1>;
defm FDIV : FloatBinary<"fdiv", 0x1e201800, fdiv, says = 1>;
defm FADD : FloatBinary<"fadd", 0x1e202800, fadd, says = 1>;
defm FSUB : FloatBinary<"fsub", 0x1e203800, fsub, says = 1>;
defm FMAX : FloatBinary<"fmax", 0x1e204800, maximum, says = 1>;
defm FMIN : FloatBinary<"fmin", 0x1e205800, minimum, says = 1>;
defm FMAXNM : FloatBinary<"fmaxnm", 0x1e206800, maxnum, says = 1>;
defm FMINNM : FloatBinary<"fminnm", 0x1e207800, minnum, says = 1>;

multiclass Fused<string name, int opcode, dag operands, int priority> {
  foreach p = [S, D] in {
    def p.Letter : ThreeSources<name, !or(opcode, p.FType), p.Reg>,
                   Doing<[(seq (p.Type $rn):$a, (p.Type $rm):$b, (p.Type $ra):$c)] #
                         OnFloats<1, p.Type, operands>.Does>;
    foreach op = [fma, fmuladd] in
      let Priority = priority in
        def : Pat<(p.Type !setdagop(operands, op)), (!cast<Instruction>(NAME#p.Letter) $a, $b, $c)>;
  }
}
defm FMADD : Fused<"fmadd", 0x1f000000, (fma $a, $b, $c), 0>;
defm FMSUB : Fused<"fmsub", 0x1f008000, (fma (fneg $a), $b, $c), 1>;
defm FNMSUB : Fused<"fnmsub", 0x1f208000, (fma $a, $b, (fneg $c)), 2>;
defm FNMADD : Fused<"fnmadd", 0x1f200000, (fma (fneg $a), $b, (fneg $c)), 3>;

// Conversions.
def FCVTDS : OneSource<"fcvt", 0x1e22c000, FPR, FPR32>, Resizes<f64, f32>;
def FCVTSD : OneSource<"fcvt", 0x1e624000, FPR32, FPR>, Resizes<f32, f64>;
def : Pat<(f64 (fpext f32:$a)), (FCVTDS $a)>;
def : Pat<(f32 (fptrunc f64:$a)), (FCVTSD $a)>;

multiclass ToInteger<string name, int opcode, Operation op, Precision p, Width w> {
  def NAME : OneSource<name, !or(opcode, p.FType, w.SF), w.Reg, p.Reg>, Writes<w>,
             MayYield<w.Type, Converted<op, p.Type>.Value>;
  def : Pat<(w.Type (op p.Type:$a)), (!cast<Instruction>(NAME) $a)>;
}
multiclass FromInteger<string name, int opcode, Operation op, Precision p, Width w> {
  def NAME : OneSource<name, !or(opcode, p.FType, w.SF), p.Reg, w.Reg>,
             MayYield<p.Type, Converted<op, w.Type>.Value>;
  def : Pat<(p.Type (op w.Type:$a)), (!cast<Instruction>(NAME) $a)>;
}
foreach p = [S, D] in {
  foreach w = [W, X] in {
    defm FCVTZS#w.Letter#p.Letter : ToInteger<"fcvtzs", 0x1e380000, fptosi, p, w>;
    defm FCVTZU#w.Letter#p.Letter : ToInteger<"fcvtzu", 0x1e390000, fptoui, p, w>;
    defm SCVTF#p.Letter#w.Letter : FromInteger<"scvtf", 0x1e220000, sitofp, p, w>;
    defm UCVTF#p.Letter#w.Letter : FromInteger<"ucvtf", 0x1e230000, uitofp, p, w>;
  }
  defm FMOV#p.BitsIn.Letter#p.Letter : ToInteger<"fmov", 0x1e260000, bitcast, p, p.BitsIn>;
  defm FMOV#p.Letter#p.BitsIn.Letter : FromInteger<"fmov", 0x1e270000, bitcast, p, p.BitsIn>;

  def FCMP#p.Letter#rr
      : Comparison<(ins p.Reg:$rn, p.Reg:$rm), "fcmp\t$rn, $rm", RnRm<!or(0x1e202000, p.FType)>>,
        ComparesFloats<p.Type, (seq $rm)>;
  def FCMP#p.Letter#r0
      : Comparison<(ins p.Reg:$rn), "fcmp\t$rn, #0.0", Rn<!or(0x1e202008, p.FType)>>,
        ComparesFloats<p.Type, (seq 0)>;
}
def FMOV : OneSource<"fmov", 0x1e604000, FPR>, Gives<(seq $rn)>;

// No class holds a half, so it is converted as its bits. libgcc has no functions for that here.
def FPR16 : RegisterView<FPR, 16>;
def FCVTSH : OneSource<"fcvt", 0x1ee24000, FPR32, FPR16>, Resizes<f32, f16>;
def FCVTHS : OneSource<"fcvt", 0x1e23c000, FPR16, FPR32>, Resizes<f16, f32>;
def FCVTHD : OneSource<"fcvt", 0x1e63c000, FPR16, FPR>, Resizes<f16, f64>;
def half_to_single : Intrinsic<"llvm.convert.from.fp16.f32", f32, [i16]> {
  let Means = Resized<f32, f16, (seq $a)>.Value;
}
def single_to_half : Intrinsic<"llvm.convert.to.fp16.f32", i16, [f32]> {
  let Means = Resized<f16, f32, (seq $a)>.Value;
}
def double_to_half : Intrinsic<"llvm.convert.to.fp16.f64", i16, [f64]> {
  let Means = Resized<f16, f64, (seq $a)>.Value;
}
def : Pat<(half_to_single $a), (FCVTSH (FMOVSW $a))>;
def : Pat<(single_to_half $a), (FMOVWS (FCVTHS $a))>;
def : Pat<(double_to_half $a), (FMOVWS (FCVTHD $a))>;
def : Expand<(f32 (fpext f16:$a)), (half_to_single (bitcast $a))>;
def : Expand<(f16 (fptrunc f32:$a)), (bitcast (single_to_half $a))>;
def : Expand<(f16 (fptrunc f64:$a)), (bitcast (double_to_half $a))>;

// Constants. `fmov` serves for the whole numbers that it can make: those from 1 to 31, of either
// sign.
def WholeNumber : Imm<-31, 31> { let Predicate = [{ value != 0 }]; }
def float_fields : Transform<[{
  let exponent = 63 - value.abs().leading_zeros();
  value >> 63 & 128 | ((exponent - 1) & 7) << 4 | value.abs() << 4 >> exponent & 15 }]>;
class FloatImm<bits<32> opcode> : Rd<opcode> { bits<8> fields; let Inst{20...13} = fields; }

def FZERO : Instruction<(outs FPR:$rd), (ins), "movi\t$rd, #0000000000000000", [Rd<0x2f00e400>]>,
            Gives<(seq 0)>;

foreach p = [S, D] in {
  def FMOV#p.Letter#i : Instruction<(outs p.Reg:$rd), (ins WholeNumber:$imm),
                                    "fmov\t$rd, #${imm}.0",
                                    [Fields<float_fields, FloatImm<!or(0x1e201000, p.FType)>>]>,
                        Yields<p.Type, (sitofp (i8 $imm))> {
    let Decodes = 0;
    let Parses = 0;
  }
  // `top` has the sign in bit 63, and `point` is how many of its bits are below the binary point.
  defvar spare = !sub(64, p.Type.Bits);
  defvar fraction = !add(p.FractionBits, spare);
  defvar bias = !sub(!shl(1, !sub(62, fraction)), 1);
  defvar parse = "let top = value << "#spare#"; let fraction = "#fraction#";"#
                 "let bias = "#bias#";"#[{
    let point = fraction + bias - ((top & 0x7fffffffffffffff) >> fraction); }];
  def Whole#p.Letter : SImm<64> {
    let Predicate = parse#[{
      point <= fraction && point >= fraction - 4 && top.trailing_zeros() >= point }];
    let Examples = !if(!eq(p, S), [0x3f800000, 0x41f80000],
                       [0x3ff0000000000000, 0xc03f000000000000]);
  }
  def whole#p.Letter : Transform<parse#[{
    (top >> 63 | 1) * ((top & ((1 << fraction) - 1) | 1 << fraction) >> point) }]>;

  def : Pat<(p.Type 0), (FZERO)> { let Priority = 2; }
  def : Pat<(p.Type !cast<Imm>("Whole"#p.Letter):$c),
            (!cast<Instruction>("FMOV"#p.Letter#"i") (!cast<Transform>("whole"#p.Letter) $c))> {
    let Priority = 1;
  }
}

// Others come from an integer register, unless that takes longer than a load.
def FCONSTANT : Macro<(outs FPR:$rd), (ins imm:$imm),
                      [Always<[(CONSTANT X16, $imm), (FMOVDX $rd, X16)]>]>;
def : Pat<(f32 imm:$c), (FCONSTANT (low32 $c))>;
def : Pat<(f64 MovImmX:$c), (FCONSTANT $c)>;
