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
            Gives<(sext (i32 (load $address)))>;

def : Pat<(store (f32 0), Address32:$address), (STRW XZR, $address)>;
def : Pat<(store (f64 0), Address64:$address), (STRX XZR, $address)>;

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

multiclass Pair<int opcode, OperandType reg, PairAddress mode> {
  defvar each = !shl(8, mode.Scale);
  defvar second = (add $address, !div(each, 8));
  def STP#NAME : Instruction<(outs), (ins reg:$rt, reg:$rt2, mode:$address),
                             "stp\t$rt, $rt2, $address", [PairOffset<opcode, mode.Scale>]>,
                 Doing<[(store (sized each, $rt), $address), (store (sized each, $rt2), second)]>;
  // To load one register twice is unpredictable. It would end with the second value.
  def LDP#NAME : Instruction<(outs reg:$rt, reg:$rt2), (ins mode:$address),
                             "ldp\t$rt, $rt2, $address",
                             [If<(unless (same $rt, $rt2)),
                                 PairOffset<!or(opcode, 0x00400000), mode.Scale>>]>,
                 Doing<[(set $rt, (zext (sized each, (load $address)))),
                        (set $rt2, (zext (sized each, (load second))))]> {
    let Expansion = [Always<[(!cast<Instruction>("LDR"#NAME) $rt2, $base,
                                                             (Plus<!shl(1, mode.Scale)> $offset), ?, ?)]>];
  }
}
defm W : Pair<0x29000000, GPR32, PairAddress32>;
defm X : Pair<0xa9000000, GPR, PairAddress64>;
defm S : Pair<0x2d000000, FPR32, PairAddress32>;
defm D : Pair<0x6d000000, FPR, PairAddress64>;
defm Q : Pair<0xad000000, VR, PairAddress128>;
