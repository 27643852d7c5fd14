include "meanings.td"

// Immediates

foreach size = [6, 8, 10, 16, 32] in def s#size : SImm<size>;
foreach size = [2, 3, 5, 6, 8, 9] in def u#size : UImm<size>;

// What an extender makes room for. The second is the same number, and is listed without a sign.
let OrSymbol = 1, Wraps = 32 in {
  def s32_or_symbol : SImm<32>;
  def u32_or_symbol : SImm<32> { let IsListedUnsigned = 1; }
}
class Widened<Imm range> { Imm Type = !if(!lt(range.Min, 0), s32_or_symbol, u32_or_symbol); }

foreach step = [1, 2, 4, 8] in def over#step : Transform<"value / "#step>;
def low_six : Transform<[{ value & 63 }]>;
def low_word : Transform<[{ value as i32 }]>;
def high_word : Transform<[{ value >> 32 }]>;
def negated : Transform<[{ (-value) as i32 }]>;
def trailing_zeros : Transform<[{ value.trailing_zeros() }]>;
def trailing_ones : Transform<[{ value.trailing_ones() }]>;

def one_bit : Imm<1, 0x40000000> { let Predicate = [{ value.count_ones() == 1 }]; }
def all_but_one_bit : Imm<-1073741825, -2> { let Predicate = [{ value.count_ones() == 63 }]; }

// Relocations. Those in `_X` come in twos: the upper 26 bits for an extender, and the lower six.
// `Fills` of the first is the number that both make.

defvar offsetTable = "_GLOBAL_OFFSET_TABLE_";
def OffsetTable : State<32> { let AddressOf = offsetTable; }
defvar threadOffset = (sub $x, UGP);

// The relocation that `x@suffix` asks for.
class Suffixed<string suffix, Relocation of> : Modified<of.ElfType, Modifier<"$x@"#suffix>> {
  let Bias = of.Bias;
  let IsThreadLocal = of.IsThreadLocal;
}
class OfKind<string kind, string ending>
    : Suffixed<!subst("_", "", kind), !cast<Relocation>("R_HEX_"#kind#ending)>;

// The lower six go where the instruction has its operand. In a duplex, that is the upper one.
def InDuplex : Slot<32, 0x03f00000> { let TestMask = 0xc000; }
class LowerSix : Placed<[InDuplex]>, Truncated;

// The three relocations of a kind of value: for the extender, and for fields of 16 and of 11 bits.
multiclass ExtendedKind<int first, bit isThreadLocal, dag fills = (seq)> {
  let IsThreadLocal = isThreadLocal, Fills = !if(!empty(fills), ?, fills) in {
    def _32_6_X : Relocation<first>;
    def _16_X : Relocation<!add(first, 1)>, LowerSix;
    if !ne(NAME, "R_HEX_IE") then def _11_X : Relocation<!add(first, 2)>, LowerSix;
  }
}
defm R_HEX_GOTREL : ExtendedKind<66, 0, (sub $x, OffsetTable)>;
defm R_HEX_GOT    : ExtendedKind<69, 0, (sub (got $x), OffsetTable)>;
defm R_HEX_DTPREL : ExtendedKind<72, 1>;
defm R_HEX_GD_GOT : ExtendedKind<75, 1>;
defm R_HEX_IE     : ExtendedKind<78, 1, (got threadOffset)>;
defm R_HEX_IE_GOT : ExtendedKind<80, 1, (sub (got threadOffset), OffsetTable)>;
defm R_HEX_TPREL  : ExtendedKind<83, 1, threadOffset>;
defm R_HEX_LD_GOT : ExtendedKind<91, 1>;

// A relocation whose kin have one `ending`, but for some kinds that have only `_16_X`.
class OfEachKind<int elfType, string ending, list<string> wide = [], list<Relocation> others = []>
    : Relocation<elfType> {
  defvar kinds = ["GOTREL", "GOT", "DTPREL", "GD_GOT", "IE_GOT", "TPREL", "LD_GOT"] #
                 !if(!eq(ending, "_11_X"), []<string>, ["IE"]);
  let Kin = !foreach(kind, !listremove(kinds, wide), OfKind<kind, ending>) #
            !foreach(kind, wide, OfKind<kind, "_16_X">) # others;
}

def R_HEX_PLT_B22_PCREL : Relocation<36> { let Fills = (sub $x, PC); }
let IsThreadLocal = 1 in {
  def R_HEX_GD_PLT_B22_PCREL : Relocation<49>;
  def R_HEX_LD_PLT_B22_PCREL : Relocation<86>;
  def R_HEX_GD_PLT_B32_PCREL_X : Relocation<96>;
  def R_HEX_LD_PLT_B32_PCREL_X : Relocation<98>;
}
let IsDistance = 1 in {
  def R_HEX_B22_PCREL : Relocation<1> {
    bits<32> Bits = {0b0000000, value{23...15}, 0b00, value{14...2}, 0};
    let Kin = [Suffixed<"PLT", R_HEX_PLT_B22_PCREL>, Suffixed<"GDPLT", R_HEX_GD_PLT_B22_PCREL>,
               Suffixed<"LDPLT", R_HEX_LD_PLT_B22_PCREL>];
    let Fills = (sub $x, PC);
  }
  def R_HEX_B15_PCREL : Relocation<2> {
    bits<32> Bits = {0b00000000, value{16...15}, 0, value{14...10}, 0b00, value{9}, 0b00000,
                     value{8...2}, 0};
  }
  def R_HEX_B9_PCREL : Relocation<15> {
    bits<32> Bits = {0b0000000000, value{10...9}, 0b000000000000, value{8...2}, 0};
  }
  def R_HEX_B32_PCREL_X : Relocation<16> {
    bits<32> Bits = {0b0000, value{31...20}, 0b00, value{19...6}};
    let Kin = [Suffixed<"GDPLT", R_HEX_GD_PLT_B32_PCREL_X>,
               Suffixed<"LDPLT", R_HEX_LD_PLT_B32_PCREL_X>];
    let Fills = (sub $x, PC);
  }
  // `pc` is the start of the packet, where the extender is.
  def R_HEX_6_PCREL_X : Relocation<65>, LowerSix {
    let Bias = 4;
    let Fills = (sub $x, PC);
  }
}
def R_HEX_32 : Relocation<6>;
def R_HEX_32_PCREL : Relocation<31>;
def R_HEX_32_6_X : OfEachKind<17, "_32_6_X", [], [Suffixed<"PCREL", R_HEX_B32_PCREL_X>]> {
  let Fills = (seq $x);
}
let Fills = (seq $x) in {
  def R_HEX_16_X : OfEachKind<23, "_16_X">, LowerSix;
  def R_HEX_12_X : OfEachKind<24, "_16_X">, LowerSix;
  def R_HEX_11_X : OfEachKind<25, "_11_X">, LowerSix;
  def R_HEX_10_X : Relocation<26>, LowerSix;
  def R_HEX_9_X  : Relocation<27>, LowerSix;
  def R_HEX_8_X  : OfEachKind<28, "_11_X">, LowerSix;
  def R_HEX_6_X  : OfEachKind<30, "_11_X", ["DTPREL", "GD_GOT", "IE", "TPREL"],
                              [Suffixed<"PCREL", R_HEX_6_PCREL_X>]>, LowerSix;
}
def LowerOfSignedByte : OfEachKind<R_HEX_8_X.ElfType, "_11_X", ["GOT"]>;

// Words. A format is named for its operands: `D`, `S`, `T` and `U` are the registers that the
// manual gives those letters, and `I` is an immediate.

// Bits 15 and 14 of the last word of a packet are set.
class Opcode<bits<11> major, bits<3> minor = 0> : Word {
  bits<32> Inst = {major, 0b00000, 0b11, 0b000000, minor, 0b00000};
}
class Fixed<bits<32> word> : Word { bits<32> Inst = word; }

class S<bits<11> major, bits<3> minor = 0> : Opcode<major, minor> {
  bits<5> s;
  let Inst{20...16} = s;
}
class D<bits<11> major, bits<5> source = 0> : Opcode<major> {
  bits<5> d;
  let Inst{20...16} = source;
  let Inst{4...0} = d;
}
class DS<bits<11> major, bits<3> minor = 0, bits<6> middle = 0> : S<major, minor> {
  bits<5> d;
  let Inst{13...8} = middle;
  let Inst{4...0} = d;
}
class DST<bits<11> major, bits<3> minor> : DS<major, minor> { bits<5> t; let Inst{12...8} = t; }
class DSTU<bits<11> major> : DST<major, 0> { bits<2> u; let Inst{6...5} = u; }

// A count of bits; and the width and the offset of a bit field.
class DSCount<bits<11> major, bits<3> minor> : DS<major, minor> {
  bits<6> imm;
  let Inst{13...8} = imm;
}
class DSField<bits<11> major> : DSCount<major, 0> {
  bits<5> position;
  let Inst{22...21} = position{4...3};
  let Inst{7...5} = position{2...0};
}
class DTI6<bits<11> major, bits<3> minor> : Opcode<major, minor> {
  bits<5> d;  bits<5> t;  bits<6> imm;
  let Inst{20...16} = imm{5...1};
  let Inst{12...8} = t;
  let Inst{5...0} = {imm{0}, d};
}
class DSScale<bits<11> major> : DST<major, 0> { bits<3> imm; let Inst{7...5} = imm; }

// In these, `slice` is what the word holds of an extendable immediate.
class DSI8<bits<11> major, bit flag = 0> : DS<major> {
  bits<8> slice;
  let Inst{13...5} = {flag, slice};
}
class DSI9<bits<11> major> : DS<major> { bits<9> slice; let Inst{13...5} = slice; }
class DSI10<bits<11> major> : DS<major> {
  bits<10> slice;
  let Inst{21} = slice{9};
  let Inst{13...5} = slice{8...0};
}
class DSI16<bits<4> major> : DS<{major, 0b0000000}> {
  bits<16> slice;
  let Inst{27...21} = slice{15...9};
  let Inst{13...5} = slice{8...0};
}
class DI16<bits<11> major> : D<major> {
  bits<16> slice;
  let Inst{23...22} = slice{15...14};
  let Inst{20...16} = slice{13...9};
  let Inst{13...5} = slice{8...0};
}
class DSUI8<bits<11> major> : DSI8<major> { bits<2> u; let Inst{22...21} = u; }
class DSUI6<bits<11> major> : S<major> {
  bits<5> d;  bits<5> u;  bits<6> slice;
  let Inst{22...21} = slice{5...4};
  let Inst{13...0} = {slice{3}, d, slice{2...0}, u};
}
// With a second immediate, which cannot be extended.
class DII<bits<11> major> : D<major> {
  bits<8> slice;  bits<8> second;
  let Inst{22...16} = second{7...1};
  let Inst{13...5} = {second{0}, slice};
}
class DUII<bits<11> major> : DII<major> { bits<2> u; let Inst{24...23} = u; }

// A comparison, which bit 4 negates.
class PST<bits<11> major, bit negate> : DST<major, 0> { let Inst{4} = negate; }
class PSI9<bits<11> major, bit negate> : DSI9<major> { let Inst{4} = negate; }
class PSI10<bits<11> major, bit negate> : DSI10<major> { let Inst{4} = negate; }

// Constant extenders

// `immext` gives the upper 26 bits of a constant to the next word of its packet.
def Extender : Word {
  bits<32> whole;
  bits<32> Inst = {0b0000, whole{31...20}, 0b01, whole{19...6}};
}

// The lower relocation goes by the width of the field that holds `range`.
class LowerFor<Imm range> {
  defvar width = !logtwo(!add(!div(!sub(range.Max, range.Min), range.Step), 1));
  Relocation Is = !cond(!le(width, 6): R_HEX_6_X,
                        !le(width, 8): !if(!lt(range.Min, 0), LowerOfSignedByte, R_HEX_8_X),
                        !eq(width, 9): R_HEX_9_X, !eq(width, 10): R_HEX_10_X,
                        !eq(width, 11): R_HEX_11_X, !eq(width, 12): R_HEX_12_X, true: R_HEX_16_X);
}

// The word after an extender holds the low six bits of the operand `name`, not scaled.
class Extended<string name, Encoding word>
    : With<(derive !dag(seq, ?, [name]):$whole, !dag(low_six, ?, [name]):$slice),
           Concat<[Extender, word]>>;

// The same for what may be a symbol.
class ExtendedField<string name, Imm range, Encoding word>
    : Concat<[NextHas<!dag(fixups, [R_HEX_32_6_X], [name])>,
              Extended<name, Concat<[NextHas<!dag(fixups, [LowerFor<range>.Is], [name])>, word]>>]>;

// The word alone if the operand `name` is in `range`, and else extended.
class MaybeExtended<string name, Imm range, Encoding word>
    : OneOf<[ShorterIf<!dag(when, [range], [name]),
                       With<(derive !dag(!cast<Transform>("over"#range.Step), ?, [name]):$slice),
                            word>>,
             ExtendedField<name, range, word>]>;

// An extender that the linker fills in.
class SymbolExtender<Relocation upper> : Fixed<0x00004000> { let Fixups = (fixups upper:$symbol); }

// Instructions in the manual's notation

// A word of the notation, and the operand that it stands for.
class Token<string text, OperandType type, string name, string prefix = ""> {
  string Text = text;
  OperandType Type = type;
  string Name = name;
  string Format = prefix#"${"#name#"}";
}

// Pairs come first, as their names start with those of single registers. `Rx` is read and written.
defvar tokens = [
  Token<"Rdd", DoubleRegs, "d">, Token<"Rxx", DoubleRegs, "d">,
  Token<"Rss", DoubleRegs, "s">, Token<"Rtt", DoubleRegs, "t">,
  Token<"Rd", IntRegs, "d">, Token<"Rx", IntRegs, "d">,
  Token<"Rs", IntRegs, "s">, Token<"Rt", IntRegs, "t">, Token<"Ru", IntRegs, "u">,
  Token<"Pd", PredRegs, "d">,
  Token<"Ps", PredRegs, "s">, Token<"Pt", PredRegs, "t">, Token<"Pu", PredRegs, "u">,
  Token<"#u3", u3, "imm", "#">, Token<"#u5", u5, "imm", "#">, Token<"#u6", u6, "imm", "#">,
  Token<"#s6", s6, "imm", "#">, Token<"#U5", u5, "position", "#">, Token<"#S8", s8, "second", "#">,
  Token<"##imm", s32, "imm", "##">, Token<"symbol", symbol, "symbol">,
];

// The operands and the format string that a line of the notation gives.
class Notation<string text> {
  defvar present = !filter(token, tokens,
                           !and(!ne(!find(text, token.Text), -1),
                                !eq(!find(text, token.Text#!substr(token.Text, 1)), -1)));
  defvar ordered = !listflatten(!foreach(at, !range(!size(text)),
      !filter(token, present, !eq(!find(text, token.Text), at))));
  defvar results = !filter(token, ordered, !eq(token.Name, "d"));
  defvar inputs = !filter(token, ordered, !ne(token.Name, "d"));
  bit Accumulates = !ne(!find(text, "Rx"), -1);
  dag Outs = !foldl((outs), results, all, token, !con(all, (outs token.Type:$d)));
  dag Ins = !foldl(!if(Accumulates, !setdagname(!setdagop(Outs, ins), 0, "x"), (ins)),
                   inputs, all, token, !con(all, !dag(ins, [token.Type], [token.Name])));
  string Asm = !foldl(text, present, line, token, !subst(token.Text, token.Format, line));
}

// An instruction as the manual writes it. Its inputs are in the order of the text.
class Op<string text, Encoding encoding, Notation line = Notation<text>>
    : Instruction<line.Outs, line.Ins, line.Asm, [encoding]> {
  let Constraints = !if(line.Accumulates, "$d = $x", "");
}

// One whose `##imm` is any 32 bits, and needs no extender in `range`.
class ExtendableOp<string text, Imm range, Encoding word>
    : Op<text, MaybeExtended<"imm", range, word>> {
  let Ins = !foreach(type, Notation<text>.Ins, !subst(s32, Widened<range>.Type, type));
  let Aliases = [Syntax<(when range:$imm), !subst("##", "#", Asm)>];
}
