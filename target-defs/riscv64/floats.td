// The F and D extensions: instructions and their patterns.

def : PatternsOf<["floats.td"]>;

defvar RNE = 0b000;  // Also for what is always exact.
defvar RTZ = 0b001;
defvar DYN = 0b111;

def FLW : Load<0b010, data = FPR, opcode = LOAD_FP>, Gives<(f32 (load $address))>;
def FLD : Load<0b011, short = 0b001, data = FPR, opcode = LOAD_FP>, Gives<(f64 (load $address))>;
def FSW : Store<0b010, data = FPR, opcode = STORE_FP>, Stores<i32>;
def FSD : Store<0b011, short = 0b101, data = FPR, opcode = STORE_FP>, Stores<i64>;
foreach reads = [FLW, FLD] in def reads#_LOCAL : LoadLocal<reads>;
foreach writes = [FSW, FSD] in def writes#_LOCAL : StoreLocal<writes, FPR>;
defm : Accesses<f32, FLW, FSW>;
defm : Accesses<f64, FLD, FSD>;

class Precision<ValueType type, bits<2> fmt> {
  ValueType Type = type;
  bits<2> Fmt = fmt;
}
def S : Precision<f32, 0b00>;
def D : Precision<f64, 0b01>;

// `FADD_D` is spelled `fadd.d`.
class Dotted<string name> { string Mnemonic = !subst("_", ".", !tolower(name)); }

// An instruction with a fixed rounding, and its encoding for one of `$mode`.
class Rounds<dag results, dag inputs, string asm, Encoding fixed, Encoding open>
    : Instruction<results, inputs, asm, [fixed]> { Encoding WithAnyRounding = open; }

class FloatBinary<Precision p, bits<5> funct5, bits<3> rm, RegisterClass result = FPR>
    : Rounds<(outs result:$rd), (ins FPR:$rs1, FPR:$rs2),
             Dotted<NAME>.Mnemonic # "\t$rd, $rs1, $rs2",
             RType<{funct5, p.Fmt{1...0}}, rm, OP_FP>, RoundedType<{funct5, p.Fmt{1...0}}>>;
class FloatUnary<Precision p, bits<5> funct5, bits<5> rs2, bits<3> rm, RegisterClass result = FPR,
                 RegisterClass source = FPR>
    : Rounds<(outs result:$rd), (ins source:$rs1),
             Dotted<NAME>.Mnemonic # "\t$rd, $rs1" # !if(!eq(rm, RTZ), ", rtz", ""),
             R1Type<{funct5, p.Fmt{1...0}}, rs2, rm, OP_FP>,
             With<(derive (seq !cast<int>(rs2)):$rs2), RoundedType<{funct5, p.Fmt{1...0}}>>>;
class Fused<Precision p, bits<7> opcode>
    : Rounds<(outs FPR:$rd), (ins FPR:$rs1, FPR:$rs2, FPR:$rs3),
             Dotted<NAME>.Mnemonic # "\t$rd, $rs1, $rs2, $rs3", R4Type<p.Fmt, DYN, opcode>,
             RoundedR4Type<p.Fmt, opcode>>;
class SignInjection<Precision p, bits<3> funct3, string onItself>
    : FloatBinary<p, 0b00100, funct3> {
  let Aliases = [Syntax<(same $rs1, $rs2), Dotted<onItself # "_" # p>.Mnemonic # "\t$rd, $rs1">];
}
class Named<string stem, Precision p> { Instruction I = !cast<Instruction>(stem # "_" # p); }

// ---- Arithmetic and comparisons

foreach p = [S, D] in {
  defvar type = p.Type;
  def FADD_#p   : FloatBinary<p, 0b00000, DYN>, Calculates<DYN, type, 2, (fadd $a, $b)>;
  def FSUB_#p   : FloatBinary<p, 0b00001, DYN>, Calculates<DYN, type, 2, (fsub $a, $b)>;
  def FMUL_#p   : FloatBinary<p, 0b00010, DYN>, Calculates<DYN, type, 2, (fmul $a, $b)>;
  def FDIV_#p   : FloatBinary<p, 0b00011, DYN>, Calculates<DYN, type, 2, (fdiv $a, $b)>;
  def FMIN_#p   : FloatBinary<p, 0b00101, 0b000>, Compares<type, (minnum $a, $b)>;
  def FMAX_#p   : FloatBinary<p, 0b00101, 0b001>, Compares<type, (maxnum $a, $b)>;
  def FSQRT_#p  : FloatUnary<p, 0b01011, 0, DYN>, Calculates<DYN, type, 1, (sqrt $a)>;
  def FSGNJ_#p  : SignInjection<p, 0b000, "fmv">, TakesSign<type, (seq $b)>;
  def FSGNJN_#p : SignInjection<p, 0b001, "fneg">, TakesSign<type, (fneg $b)>;
  def FSGNJX_#p : SignInjection<p, 0b010, "fabs">, TakesSign<type, (xor $a, $b)>;
  def FMADD_#p  : Fused<p, 0b1000011>, Calculates<DYN, type, 3, (fma $a, $b, $c)>;
  def FMSUB_#p  : Fused<p, 0b1000111>, Calculates<DYN, type, 3, (fma $a, $b, (fneg $c))>;
  def FNMSUB_#p : Fused<p, 0b1001011>, Calculates<DYN, type, 3, (fma (fneg $a), $b, $c)>;
  def FNMADD_#p : Fused<p, 0b1001111>, Calculates<DYN, type, 3, (fma (fneg $a), $b, (fneg $c))>;
  def FLE_#p : FloatBinary<p, 0b10100, 0b000, GPR>,
               Compares<type, (fcmp_ole $a, $b), (fcmp_uno $a, $b)>;
  def FLT_#p : FloatBinary<p, 0b10100, 0b001, GPR>,
               Compares<type, (fcmp_olt $a, $b), (fcmp_uno $a, $b)>;
  def FEQ_#p : FloatBinary<p, 0b10100, 0b010, GPR>, Compares<type, (fcmp_oeq $a, $b)>;

  def : Pat<(fneg type:$a), (Named<"FSGNJN", p>.I $a, $a)>;
  def : Pat<(fabs type:$a), (Named<"FSGNJX", p>.I $a, $a)>;
}

// A single is boxed in a NaN, which the moves of doubles keep.
def : Moves<FPR, [(FSGNJ_D $dst, $src, $src)], [(FSD $reg, $base, $offset)],
            [(FLD $reg, $base, $offset)]>;

defm FSELECT : Selects<FPR, (FSGNJ_D $rd, $yes, $yes)>;
foreach condition = conditions in
  def : Pat<(select condition.Test, TypeSet<[f32, f64]>:$yes, $no),
            Applied<condition, "FSELECT_", (ins $yes, $no)>.Result>;

// ---- Conversions

foreach p = [S, D] in foreach i = 0...3 in {
  defvar name = ["W", "WU", "L", "LU"][i];
  defvar whole = !if(!lt(i, 2), i32, i64);
  defvar type = p.Type;
  defvar toWhole = !if(!and(i, 1), fptoui, fptosi);
  defvar toFloat = !if(!and(i, 1), uitofp, sitofp);
  defvar isExact = !and(!eq(p, D), !eq(whole, i32));
  defvar usual = !if(isExact, RNE, DYN);
  // A NaN gives the greatest number.
  defvar greatest = !srl(-1, !add(!sub(64, whole.Bits), !not(!and(i, 1))));
  def FCVT_#name#_#p : FloatUnary<p, 0b11000, i, RTZ, result = GPR>,
                       Calculates<RTZ, type, 1, (whole (saturated (toWhole $a))),
                                  (sext (select (fcmp_uno $a, $a), greatest, $value))>;
  def FCVT_#p#_#name : FloatUnary<p, 0b11010, i, usual, source = GPR>,
                       Calculates<usual, type, 0, (type (toFloat (whole $rs1)))>;
}

def FCVT_S_D : FloatUnary<S, 0b01000, 1, DYN>, Calculates<DYN, f64, 1, (f32 (fptrunc $a))>;
def FCVT_D_S : FloatUnary<D, 0b01000, 0, RNE>, Calculates<RNE, f32, 1, (f64 (fpext $a))>;
def FMV_X_W  : FloatUnary<S, 0b11100, 0, 0b000, result = GPR>,
               Extending<i32, (seq $rs1)>;
def FMV_X_D  : FloatUnary<D, 0b11100, 0, 0b000, result = GPR>, Gives<(seq $rs1)>;
def FMV_W_X  : FloatUnary<S, 0b11110, 0, 0b000, source = GPR>, Gives<(f32 $rs1)>;
def FMV_D_X  : FloatUnary<D, 0b11110, 0, 0b000, source = GPR>, Gives<(seq $rs1)>;

// ---- Constants

class FloatConstant<Instruction move>
    : Macro<(outs FPR:$rd), (ins imm:$bits), [Case<(when 0:$bits), [(move $rd, ZERO)]>,
                                              Always<[(LI T1, $bits), (move $rd, T1)]>]>;
def FLI_S : FloatConstant<FMV_W_X>;
def FLI_D : FloatConstant<FMV_D_X>;

def as_word : Transform<[{ value as i32 as i64 }]>;
def : Pat<(f32 imm:$c), (FLI_S (as_word $c))>;
def : Pat<(f64 Imm<0, 0>:$c), (FLI_D $c)>;
def : Pat<(f64 pooled:$p), (FLD_LOCAL $p)>;
