// Floating point, which lives in the general registers and their pairs.

def : PatternsOf<["floats.td"]>;

def SFADD     : Op<"Rd = sfadd(Rs,Rt)",           DST<0b11101011000, 0b000>>,
                Rounds<f32, (fadd $s, $t)>;
def SFSUB     : Op<"Rd = sfsub(Rs,Rt)",           DST<0b11101011000, 0b001>>,
                Rounds<f32, (fsub $s, $t)>;
def SFMPY     : Op<"Rd = sfmpy(Rs,Rt)",           DST<0b11101011010, 0b000>>,
                Rounds<f32, (fmul $s, $t)>;
def SFMAX     : Op<"Rd = sfmax(Rs,Rt)",           DST<0b11101011100, 0b000>>, Chooses<maxnum>;
def SFMIN     : Op<"Rd = sfmin(Rs,Rt)",           DST<0b11101011100, 0b001>>, Chooses<minnum>;
def ADD_SFMPY : Op<"Rx += sfmpy(Rs,Rt)",          DST<0b11101111000, 0b100>>,
                Rounds<f32, (fma $s, $t, $x)>;
def DFADD     : Op<"Rdd = dfadd(Rss,Rtt)",        DST<0b11101000000, 0b011>>,
                Rounds<f64, (fadd $s, $t)>;
def DFSUB     : Op<"Rdd = dfsub(Rss,Rtt)",        DST<0b11101000100, 0b011>>,
                Rounds<f64, (fsub $s, $t)>;
def DFMPYFIX  : Op<"Rdd = dfmpyfix(Rss,Rtt)",     DST<0b11101000010, 0b011>>, ScalesFactor;
def DFMPYLL   : Op<"Rdd = dfmpyll(Rss,Rtt)",      DST<0b11101000101, 0b011>>, MultipliesLows;
def DFMPYLH   : Op<"Rxx += dfmpylh(Rss,Rtt)",     DST<0b11101010000, 0b011>>,
                Updates<add, (shl (mul leftFactor.LowDigits, rightFactor.HighDigits), 1)>;
def DFMPYHH   : Op<"Rxx += dfmpyhh(Rss,Rtt)",     DST<0b11101010100, 0b011>>, MultipliesHighs;

def : Pat<(maxnum f32:$a, $b), (SFMAX $a, $b)>;
def : Pat<(minnum f32:$a, $b), (SFMIN $a, $b)>;
// `dfmpyfix` scales subnormal factors. The products of the halves are summed, and the last rounds.
def : Pat<(fmul f64:$a, $b),
          (seq (DFMPYFIX $a, $b):$x, (DFMPYFIX $b, $a):$y,
               (DFMPYHH (DFMPYLH (DFMPYLH (DFMPYLL $x, $y), $x, $y), $y, $x), $x, $y))>;
def : LibraryCall<fdiv, f32, f32, "__hexagon_divsf3">;
def : LibraryCall<fdiv, f64, f64, "__hexagon_divdf3">;

// Signs

class OnSignOfPair<Instruction change>
    : Macro<(outs DoubleRegs:$d), (ins DoubleRegs:$s),
            [Always<[(MOVE (part $d, 0), (part $s, 0)), (change (part $d, 1), (part $s, 1), 31)]>]>;
def DFNEG : OnSignOfPair<TOGGLEBITI>;
def DFABS : OnSignOfPair<CLRBITI>;

def : Pat<(fneg f32:$a), (TOGGLEBITI $a, 31)>;
def : Pat<(fabs f32:$a), (CLRBITI $a, 31)>;
def : Pat<(fneg f64:$a), (DFNEG $a)>;
def : Pat<(fabs f64:$a), (DFABS $a)>;

// Comparisons

multiclass FloatComparison<string name, Operation op, bits<3> single, bits<3> double> {
  def SF#NAME : Op<"Pd = sfcmp."#name#"(Rs,Rt)",   DST<0b11000111111, single>>,
                Orders<f32, (op $a, $b)>;
  def DF#NAME : Op<"Pd = dfcmp."#name#"(Rss,Rtt)", DST<0b11010010111, double>>,
                Orders<f64, (op $a, $b)>;
  def : Pat<(op f32:$a, $b), (!cast<Instruction>("SF"#NAME) $a, $b)>;
  def : Pat<(op f64:$a, $b), (!cast<Instruction>("DF"#NAME) $a, $b)>;
}
defm CMPEQ : FloatComparison<"eq", fcmp_oeq, 0b011, 0b000>;
defm CMPGT : FloatComparison<"gt", fcmp_ogt, 0b100, 0b001>;
defm CMPGE : FloatComparison<"ge", fcmp_oge, 0b000, 0b010>;
defm CMPUO : FloatComparison<"uo", fcmp_uno, 0b001, 0b011>;

// Conversions. `:chop` rounds towards zero, whatever the mode.

multiclass Convert<Operation op, ValueType from, ValueType to, bits<11> major, bits<3> minor> {
  defvar chop = !if(!or(!eq(op, fptosi), !eq(op, fptoui)), ":chop", "");
  def "" : Op<!if(!eq(to.Bits, 64), "Rdd", "Rd")#" = convert_"#!tolower(NAME)#
              !if(!eq(from.Bits, 64), "(Rss)", "(Rs)")#chop, DS<major, minor>>,
           Doing<!if(!empty(chop), Rounds<to, (op (from $s))>.Does, Chops<op, from, to>.Does)>;
  def : Pat<(to (op from:$a)), (!cast<Instruction>(NAME) $a)>;
}
defm SF2DF : Convert<fpext,   f32, f64, 0b10000100100, 0b000>;
defm DF2SF : Convert<fptrunc, f64, f32, 0b10001000000, 0b001>;
defm W2SF  : Convert<sitofp,  i32, f32, 0b10001011010, 0b000>;
defm W2DF  : Convert<sitofp,  i32, f64, 0b10000100100, 0b010>;
defm D2SF  : Convert<sitofp,  i64, f32, 0b10001000010, 0b001>;
defm D2DF  : Convert<sitofp,  i64, f64, 0b10000000111, 0b011>;
defm UW2SF : Convert<uitofp,  i32, f32, 0b10001011001, 0b000>;
defm UW2DF : Convert<uitofp,  i32, f64, 0b10000100100, 0b001>;
defm UD2SF : Convert<uitofp,  i64, f32, 0b10001000001, 0b001>;
defm UD2DF : Convert<uitofp,  i64, f64, 0b10000000111, 0b010>;
defm SF2W  : Convert<fptosi,  f32, i32, 0b10001011100, 0b001>;
defm SF2D  : Convert<fptosi,  f32, i64, 0b10000100100, 0b110>;
defm DF2W  : Convert<fptosi,  f64, i32, 0b10001000111, 0b001>;
defm DF2D  : Convert<fptosi,  f64, i64, 0b10000000111, 0b110>;
defm SF2UW : Convert<fptoui,  f32, i32, 0b10001011011, 0b001>;
defm SF2UD : Convert<fptoui,  f32, i64, 0b10000100100, 0b101>;
defm DF2UW : Convert<fptoui,  f64, i32, 0b10001000101, 0b001>;
defm DF2UD : Convert<fptoui,  f64, i64, 0b10000000111, 0b111>;

def : Pat<(f32 (bitcast i32:$a)), (seq $a)>;
def : Pat<(i32 (bitcast f32:$a)), (seq $a)>;
def : Pat<(f64 (bitcast i64:$a)), (seq $a)>;
def : Pat<(i64 (bitcast f64:$a)), (seq $a)>;
