// Loads and stores.

def : PatternsOf<["memory.td"]>;

// An offset is twelve bits in units of the access, or nine signed bits in bytes.
class Offset<int scale> : Imm<-256, !shl(4095, scale)> {
  let Predicate = "value < 256 || value % "#!shl(1, scale)#" == 0";
  let Examples = [1, 255, 256];
}

// A way to extend an index: what it matches, its `option` field, and its text without and with a
// scale.
class Index<dag tree, int option, string plain, string scaled = plain> {
  dag Tree = tree;
  int Option = option;
  string Plain = plain;
  string Scaled = scaled;
}
defvar indices = [Index<(sext i32:$i), 0b110, "${index:32}, sxtw">,
                  Index<(zext i32:$i), 0b010, "${index:32}, uxtw">,
                  Index<(and i64:$i, 0xffffffff), 0b010, "${index:32}, uxtw">,
                  Index<(i64 $i), 0b011, "$index", "$index, lsl">];

// A base with an offset, or with an index that may be scaled by the size of the access.
class Address<int scale> : AddressMode<
    (parts GPRsp:$base, Offset<scale>:$offset, GPRplain:$index, UImm<4>:$extend),
    [Form<(add $b, Offset<scale>:$o), (parts $b, $o, ?, ?)>] #
    !if(!eq(scale, 0), []<Form>,
        !foreach(i, indices, Form<(add $b, (shl i.Tree, scale)),
                                  (parts $b, ?, $i, !add(!shl(i.Option, 1), 1))>)) #
    !foreach(i, indices, Form<(add $b, i.Tree), (parts $b, ?, $i, !shl(i.Option, 1))>) #
    [Form<(iptr $b), (parts $b, 0, ?, ?)>],
    [Syntax<(when none:$index, 0:$offset), "[$base]">,
     Syntax<(when none:$index), "[$base, #$offset]">] #
    !foreach(i, indices[0, 1, 3], Syntax<(when !add(!shl(i.Option, 1), 1):$extend),
                                         "[$base, "#i.Scaled#" #"#scale#"]">) #
    !foreach(i, indices[0, 1, 3], Syntax<(when !shl(i.Option, 1):$extend),
                                         "[$base, "#i.Plain#"]">) #
    [Syntax<(when), "[$base, $index]">]> {
  int Scale = scale;
  let Means = (seq (slice (sized 4, $extend), 1, 3):$option,
                   (add (add $base, $offset),
                        (shl (select (icmp_eq $option, 0b110), (sext (i32 $index)),
                                     (select (icmp_eq $option, 0b010), (zext (i32 $index)),
                                             $index)),
                             (mul (and $extend, 1), scale))));
}
foreach scale = 0...4 in def Address#!shl(8, scale) : Address<scale>;

// `opcode` is that of the unscaled form, which has a `u` in its name.
class Access<dag results, dag inputs, string verb, string suffix, int opcode, Address mode>
    : Instruction<results, !con(inputs, (ins mode:$address)), verb#"r"#suffix#"\t$rt, $address",
                  [If<(when UImm<12, mode.Scale>:$offset, none:$index),
                      ScaledOffset<opcode, mode.Scale>>,
                   If<(when none:$index), UnscaledOffset<opcode>>,
                   RegisterOffset<opcode>]> {
  let Aliases = [Syntax<(when none:$index, (unless UImm<12, mode.Scale>:$offset)),
                        verb#"ur"#suffix#"\t$rt, $address">];
  dag Stored = inputs;
  int Unscaled = opcode;
  int Bits = !shl(8, mode.Scale);
  string Mnemonic = verb#"r"#suffix;
  // Its address has only the indices that patterns make.
  let Decodes = 0;
}
class Load<string suffix, int opcode, OperandType reg, Address mode>
    : Access<(outs reg:$rt), (ins), "ld", suffix, opcode, mode>;

multiclass LoadStore<string suffix, int opcode, OperandType reg, Address mode, Types types> {
  def STR#NAME : Access<(outs), (ins reg:$rt), "st", suffix, opcode, mode> {
    let Pair = !if(!empty(suffix), "STP"#NAME, ?);
    let Does = [(store (sized !shl(8, mode.Scale), $rt), $address)];
  }
  def LDR#NAME : Load<suffix, !or(opcode, 0x00400000), reg, mode> {
    let Pair = !if(!empty(suffix), "LDP"#NAME, ?);
    // With its extension, it would outrank a load from a symbol. The extension is dropped anyway.
    let IsPattern = 0;
    let Does = [(set $rt, (zext (sized !shl(8, mode.Scale), (load $address))))];
  }
  def : Pat<(store types:$value, mode:$address), (!cast<Instruction>("STR"#NAME) $value, $address)>;
  def : Pat<(types (load mode:$address)), (!cast<Instruction>("LDR"#NAME) $address)>;
}
defm B : LoadStore<"b", 0x38000000, GPR32, Address8, i8>;
defm H : LoadStore<"h", 0x78000000, GPR32, Address16, i16>;
defm W : LoadStore<"", 0xb8000000, GPR32, Address32, i32>;
defm X : LoadStore<"", 0xf8000000, GPR, Address64, i64>;
defm S : LoadStore<"", 0xbc000000, FPR32, Address32, f32>;
defm D : LoadStore<"", 0xfc000000, FPR, Address64, f64>;
defm Q : LoadStore<"", 0x3c800000, VR, Address128, TypeSet<[anyvector, f128]>>;

def LDRSB : Load<"sb", 0x38800000, GPR, Address8>,
            Gives<(sext (i8 (load $address)))>;
def LDRSH : Load<"sh", 0x78800000, GPR, Address16>,
            Gives<(sext (i16 (load $address)))>;
def LDRSW : Load<"sw", 0xb8800000, GPR, Address32>,
            Gives<(sext (i32 (load $address)))> { let Pair = "LDPSW"; }

def : Pat<(store (f32 0), Address32:$address), (STRW XZR, $address)>;
def : Pat<(store (f64 0), Address64:$address), (STRX XZR, $address)>;

// An access that then adds to its base. With that base for its register, it is unpredictable.
class Steps<Access plain, dag effect, list<dag> apart>
    : Instruction<!con(plain.Outs, (outs GPRplain:$next)),
                  !con(plain.Stored, (ins GPRplain:$base, SImm<9>:$offset)),
                  plain.Mnemonic#"\t$rt, [$base], #$offset",
                  [If<(unless (same $rt, $base)), UnscaledOffset<!or(plain.Unscaled, 0x400)>>]>,
      Doing<[(set $next, (add $base, $offset)), effect]> {
  let Constraints = "$next = $base";
  let Expansion = [Always<[(plain $rt, $base, 0, ?, ?)] # apart>];
  let Decodes = 0;
  let Parses = 0;
}
class LoadsAndSteps<Access plain, Operation extend>
    : Steps<plain, (set $rt, (extend (sized plain.Bits, (load $base)))), []> {
  let Upper = !cond(!eq(extend, sext): SignAbove<plain.Bits>,
                    !lt(plain.Bits, 64): ZeroAbove<plain.Bits>, true: ?);
}
def ADVANCE : Macro<(outs GPRplain:$rd), (ins GPRplain:$rn, SImm<9>:$imm),
                    [Case<(when AddImm:$imm), [(ADDXri $rd, $rn, $imm)]>,
                     Always<[(SUBXri $rd, $rn, (negated $imm))]>]>;

defvar onward = (stepping $p, SImm<9>:$step);
multiclass Stepping<Access loader, Access storer, Types types> {
  def _LOAD : LoadsAndSteps<loader, zext>;
  def _STORE : Steps<storer, (store (sized storer.Bits, $rt), $base),
                     [(ADVANCE $next, $base, $offset)]>;
  def : Pat<(types (load onward)), (!cast<Instruction>(NAME#"_LOAD") $p, $step)>;
  def : Pat<(store types:$value, onward), (!cast<Instruction>(NAME#"_STORE") $value, $p, $step)>;
}
defm STEP_B : Stepping<LDRB, STRB, i8>;
defm STEP_H : Stepping<LDRH, STRH, i16>;
defm STEP_W : Stepping<LDRW, STRW, i32>;
defm STEP_X : Stepping<LDRX, STRX, i64>;
defm STEP_S : Stepping<LDRS, STRS, f32>;
defm STEP_D : Stepping<LDRD, STRD, f64>;
defm STEP_Q : Stepping<LDRQ, STRQ, anyvector>;
foreach loader = [LDRSB, LDRSH, LDRSW] in {
  def STEP_#loader : LoadsAndSteps<loader, sext>;
  def : Pat<(integer (sext (!cast<ValueType>("i"#loader.Bits) (load onward)))),
            (!cast<Instruction>("STEP_"#loader) $p, $step)>;
}

// Pairs.
class PairAddress<int scale>
    : AddressMode<(parts GPRsp:$base, SImm<7, scale>:$offset),
                  [Form<(add $b, SImm<7, scale>:$o), (parts $b, $o)>,
                   Form<(iptr $b), (parts $b, 0)>],
                  [Syntax<(when 0:$offset), "[$base]">, Syntax<(when), "[$base, #$offset]">]> {
  int Scale = scale;
  let Means = (add $base, $offset);
}
def PairAddress32 : PairAddress<2>;
def PairAddress64 : PairAddress<3>;
def PairAddress128 : PairAddress<4>;

// To load one register twice is unpredictable. It would end with the second value.
class LoadPair<string suffix, int opcode, OperandType reg, PairAddress mode, Operation extend,
               string single>
    : Instruction<(outs reg:$rt, reg:$rt2), (ins mode:$address),
                  "ldp"#suffix#"\t$rt, $rt2, $address",
                  [If<(unless (same $rt, $rt2)),
                      PairOffset<!or(opcode, 0x00400000), mode.Scale>>]> {
  defvar size = !shl(1, mode.Scale);
  let Does = [(set $rt, (extend (sized !mul(8, size), (load $address)))),
              (set $rt2, (extend (sized !mul(8, size), (load (add $address, size)))))];
  let Expansion = [Always<[(!cast<Instruction>(single) $rt2, $base, (Plus<size> $offset), ?, ?)]>];
}
def LDPSW : LoadPair<"sw", 0x69000000, GPR, PairAddress32, sext, "LDRSW">;

multiclass Pair<int opcode, OperandType reg, PairAddress mode> {
  defvar each = !shl(8, mode.Scale);
  defvar second = (add $address, !div(each, 8));
  def STP#NAME : Instruction<(outs), (ins reg:$rt, reg:$rt2, mode:$address),
                             "stp\t$rt, $rt2, $address", [PairOffset<opcode, mode.Scale>]>,
                 Doing<[(store (sized each, $rt), $address), (store (sized each, $rt2), second)]>;
  def LDP#NAME : LoadPair<"", opcode, reg, mode, zext, "LDR"#NAME>;
}
defm W : Pair<0x29000000, GPR32, PairAddress32>;
defm X : Pair<0xa9000000, GPR, PairAddress64>;
defm S : Pair<0x2d000000, FPR32, PairAddress32>;
defm D : Pair<0x6d000000, FPR, PairAddress64>;
defm Q : Pair<0xad000000, VR, PairAddress128>;
