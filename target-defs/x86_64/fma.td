// Fused multiplication and addition. The digits of a mnemonic say which operands are the two factors
// and the addend, where 1 is the result's old value, 2 is `$src` and 3 is `$rm`.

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
            name # fusedOrders[order] # suffix # "\t%$rm, %$src, %$reg",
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

multiclass PackedMacros {
  foreach suffix = ["PS", "PD"] in {
    def NAME#suffix : AnyOrder<NAME, suffix # "_X", VR, MOVAPS_X>;
    def NAME#suffix#_Y : AnyOrder<NAME, suffix # "_Y", VR256, MOVAPS_Y>;
  }
}

// Those that add in the odd lanes and subtract in the even ones, or the reverse.
multiclass Alternating<int opcode> {
  foreach order = !range(fusedOrders) in foreach suffix = ["ps", "pd"] in
    defm NAME#fusedOrders[order]#!toupper(suffix)
        : VexBoth<FusedShape<!tolower(NAME), order, suffix, opcode, VR>, [HasFMA]>;
}
defm VFMADDSUB : Alternating<0x96>, PackedMacros;
let AssemblyOnly = 1 in defm VFMSUBADD : Alternating<0x97>;

def fusable : TypeSet<[f32, f64, v4f32, v2f64, v8f32, v4f64]>;

// `factor` and `addend` are `$a` and `$c`, or their negations.
multiclass Fusing<int opcode, dag factor, dag addend> {
  defvar name = !tolower(NAME);
  foreach order = !range(fusedOrders) in {
    defvar scalar = !add(opcode, 1);
    defm NAME#fusedOrders[order]#PS
        : VexBoth<KnownFusedShape<name, order, "ps", opcode, v4f32>, [HasFMA]>;
    defm NAME#fusedOrders[order]#PD
        : VexBoth<KnownFusedShape<name, order, "pd", opcode, v2f64>, [HasFMA]>;
    defm NAME#fusedOrders[order]#SS
        : Vex128<KnownFusedShape<name, order, "ss", scalar, f32>, [HasFMA]>;
    defm NAME#fusedOrders[order]#SD
        : Vex128<KnownFusedShape<name, order, "sd", scalar, f64>, [HasFMA]>;
  }
  defm "" : PackedMacros;
  def SS : AnyOrder<NAME, "SS_X", FPR, FMOVAPS_X>;
  def SD : AnyOrder<NAME, "SD_X", FPR, FMOVAPS_X>;
  defvar types = fusable.Members;
  defvar suffixes = ["SS", "SD", "PS", "PD", "PS_Y", "PD_Y"];
  foreach at = !range(types) in {
    defvar type = types[at];
    def : Pat<(type (fma factor, $b, addend)), (!cast<Instruction>(NAME # suffixes[at]) $a, $b, $c)>;
  }
}
defm VFMADD  : Fusing<0x98, (fusable $a), (fusable $c)>;
defm VFMSUB  : Fusing<0x9a, (fusable $a), (fneg $c)>;
defm VFNMADD : Fusing<0x9c, (fneg $a), (fusable $c)>;
defm VFNMSUB : Fusing<0x9e, (fneg $a), (fneg $c)>;

def : Expand<(fmuladd fusable:$a, $b, $c), (fma $a, $b, $c)>, Requires<[HasFMA]>;
