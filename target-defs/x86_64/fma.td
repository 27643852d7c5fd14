// Fused multiplication and addition. The digits of a mnemonic say which operands are the two
// factors and the addend, where 1 is the result's old value, 2 is `$src` and 3 is `$rm`.

// A NaN among the inputs keeps its sign.
class Fused<ValueType type, bit negatesProduct, bit negatesAddend> {
  dag Value = WithNan<type, (fma !if(negatesProduct, (fneg $a), (seq $a)), $b,
                                 !if(negatesAddend, (fneg $c), (seq $c))),
                      (select aIsNan, $a,
                              (select bIsNan, $b, (select (fcmp_uno $c, $c), $c,
                                                          FloatFormat<type>.Indefinite)))>.Value;
}

defvar fusedOrders = ["132", "213", "231"];

class FusedShape<string name, int order, string suffix, int opcode, RegisterClass of>
    : Shape<(outs of:$reg), (ins of:$old, of:$src, of:$rm),
            !strconcat(name, fusedOrders[order], suffix, "\t%$rm, %$src, %$reg"),
            !if(!match(suffix, "d"), P66W, P66), [0x38, !add(opcode, !mul(order, 0x10))]> {
  let Constraints = "$reg = $old";
  let AssemblyOnly = !eq(order, 0);
}
class KnownFusedShape<string name, int order, string suffix, int opcode, ValueType type>
    : FusedShape<name, order, suffix, opcode, !if(!match(suffix, "^s"), FPR, VR)> {
  defvar names = [(seq (type $old):$a, (type $rm):$b, (type $src):$c),
                  (seq (type $src):$a, (type $old):$b, (type $rm):$c),
                  (seq (type $src):$a, (type $rm):$b, (type $old):$c)];
  defvar value = Fused<type, !match(name, "^vfn"), !match(name, "sub")>.Value;
  let Does = [names[order], !if(!match(suffix, "^s"), LowLane<type, value, (seq $old)>.Write,
                                (set result, value))];
}

// Those that add in the odd lanes and subtract in the even ones, or the reverse.
multiclass Alternating<int opcode> {
  foreach order = !range(fusedOrders) in {
    defvar digits = fusedOrders[order];
    foreach suffix = ["ps", "pd"] in
      defm NAME#digits#!toupper(suffix)
          : VexBoth<FusedShape<!tolower(NAME), order, suffix, opcode, VR>, [HasFMA]>;
  }
}
defm VFMADDSUB : Alternating<0x96>;
let AssemblyOnly = 1 in defm VFMSUBADD : Alternating<0x97>;

multiclass Fusing<int opcode> {
  defvar name = !tolower(NAME);
  foreach order = !range(fusedOrders) in {
    defvar digits = fusedOrders[order];
    defvar scalar = !add(opcode, 1);
    defm NAME#digits#PS : VexBoth<KnownFusedShape<name, order, "ps", opcode, v4f32>, [HasFMA]>;
    defm NAME#digits#PD : VexBoth<KnownFusedShape<name, order, "pd", opcode, v2f64>, [HasFMA]>;
    defm NAME#digits#SS : Vex128<KnownFusedShape<name, order, "ss", scalar, f32>, [HasFMA]>;
    defm NAME#digits#SD : Vex128<KnownFusedShape<name, order, "sd", scalar, f64>, [HasFMA]>;
  }
}
defm VFMADD  : Fusing<0x98>;
defm VFMSUB  : Fusing<0x9a>;
defm VFNMADD : Fusing<0x9c>;
defm VFNMSUB : Fusing<0x9e>;

//===--- Patterns ---===//

// `$a` times `$b`, and `$c`, into any register.
class AnyOrder<string stem, string suffix, RegisterClass of, Instruction copy>
    : Macro<(outs of:$dst), (ins of:$a, of:$b, of:$c), []> {
  defvar ontoFactor = !cast<Instruction>(stem # "213" # suffix);
  defvar ontoAddend = !cast<Instruction>(stem # "231" # suffix);
  let Expansion = [Case<(same $dst, $c), [(ontoAddend $dst, $a, $b)]>,
                   Case<(same $dst, $a), [(ontoFactor $dst, $b, $c)]>,
                   Case<(same $dst, $b), [(ontoFactor $dst, $a, $c)]>,
                   Always<[(copy $dst, $c), (ontoAddend $dst, $a, $b)]>];
}
foreach lane = ["S", "D"] in {
  defvar stems = ["VFMADD", "VFMSUB", "VFNMADD", "VFNMSUB"];
  foreach stem = stems in def stem#S#lane : AnyOrder<stem, "S" # lane # "_X", FPR, FMOVAPS_X>;
  foreach stem = stems # ["VFMADDSUB"] in {
    def stem#P#lane : AnyOrder<stem, "P" # lane # "_X", VR, MOVAPS_X>;
    def stem#P#lane#_Y : AnyOrder<stem, "P" # lane # "_Y", VR256, MOVAPS_Y>;
  }
}

// A wide vector has no pattern for `fneg`, so by now the engine has flipped the signs of its bits.
class Negated<ValueType type, dag value> {
  defvar ints = !if(!eq(type, v8f32), v8i32, v4i64);
  defvar sign = !shl(-1, !if(!eq(type, v8f32), 31, 63));
  dag Tree = !if(!eq(type.Bits, 256), (bitcast (xor (ints (bitcast value)), sign)), (fneg value));
}

multiclass FusedPatterns<ValueType type> {
  defvar minusA = Negated<type, (type $a)>.Tree;
  defvar minusC = Negated<type, (type $c)>.Tree;
  def : Pat<(fma $a, type:$b, $c), (!cast<Instruction>("VFMADD" # NAME) $a, $b, $c)>;
  def : Pat<(fma $a, type:$b, minusC), (!cast<Instruction>("VFMSUB" # NAME) $a, $b, $c)>;
  def : Pat<(fma minusA, type:$b, $c), (!cast<Instruction>("VFNMADD" # NAME) $a, $b, $c)>;
  def : Pat<(fma minusA, type:$b, minusC), (!cast<Instruction>("VFNMSUB" # NAME) $a, $b, $c)>;
  def : Expand<(fmuladd type:$a, $b, $c), (fma $a, $b, $c)>, Requires<[HasFMA]>;
}
defm SS   : FusedPatterns<f32>;
defm SD   : FusedPatterns<f64>;
defm PS   : FusedPatterns<v4f32>;
defm PD   : FusedPatterns<v2f64>;
defm PS_Y : FusedPatterns<v8f32>;
defm PD_Y : FusedPatterns<v4f64>;
