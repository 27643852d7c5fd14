// The sizes, sources and destinations that instructions are made of.

def imm16 : SImm<16> {
  let OrSymbol = 1;
  let Wraps = 16;
  let IsListedUnsigned = 1;
  let Examples = [-1, 0, 1, 2, 4, 8];
}
def offset16 : SImm<16> { let OrSymbol = 1; let Wraps = 16; }
def special : Words<["r0", "", "r2", "r3"],
                    [NumberName<0, "pc">, NumberName<2, "sr">, NumberName<3, "cg">]>;
def readable : Words<["r0", "", "r2"], [NumberName<0, "pc">, NumberName<2, "sr">]>;

def R_MSP430_NONE : Relocation<0>, Hint;
def R_MSP430_32 : Relocation<1>;
def R_MSP430_10_PCREL : Relocation<2> {
  bits<16> Bits = {0b000000, value{10...1}};
  let Ahead = 2;
  let IsDistance = 1;
}
def R_MSP430_16 : Relocation<3>, SetsData<16>;
def R_MSP430_16_BYTE : Relocation<5> { let Fills = (seq $x); }
foreach kind = ["", "_BYTE"] in def R_MSP430_16_PCREL#kind : Relocation<!if(!empty(kind), 4, 6)>,
                                                             Truncated {
  bits<16> Bits = value{15...0};
  let IsDistance = 1;
}
def R_MSP430_8 : Relocation<9>;
def : DataRelocation<8, R_MSP430_8>;

class Size<ValueType type, string suffix> {
  ValueType Type = type;
  string Suffix = suffix;
  int Bytes = !div(type.Bits, 8);
  bit IsByte = !eq(Bytes, 1);
}
def B : Size<i8, ".b">;
def W : Size<i16, "">;

// An access to a word ignores the lowest bit of its address.
class At<Size s, dag address> {
  dag Address = !if(s.IsByte, address, (and address, -2));
  dag Value = (s.Type (load Address));
}

//===--- Addresses ---===//

// 1 is for `0(r5)`, which the compiler leaves to the shorter `@r5`, and 2 for a symbol alone, which
// counts from the word that holds it.
def style : Imm<0, 2>;
def to_style : Imm<0, 2, 2>;

defvar forms = [Form<(add $b, offset16:$o), (parts $b, $o, 0)>,
                Form<(add $b, symbol:$o), (parts $b, $o, 0)>,
                Form<(iptr offset16:$o), (parts ?, $o, 0)>,
                Form<(iptr symbol:$o), (parts ?, $o, 0)>,
                Form<(iptr $b), (parts $b, 0, 0)>];

def Source : AddressMode<(parts GPR:$base, offset16:$offset, style:$style), forms,
                         [Syntax<(when none:$base, 0:$style), "&$offset">,
                          Syntax<(when 0:$offset, 0:$style), "@$base">,
                          Syntax<(when 0:$offset, 1:$style), "0($base)">,
                          Syntax<(when 0:$style), "$offset($base)">,
                          Syntax<(when none:$base, 2:$style), "$offset">]> {
  let Means = (add (add $base, $offset), (select (icmp_eq $style, 2), (add PC, 2), 0));
}
def Destination : AddressMode<(parts GPR:$to_base, offset16:$to_offset, to_style:$to_style), forms,
                              [Syntax<(when none:$to_base, 0:$to_style), "&$to_offset">,
                               Syntax<(when 0:$to_style), "$to_offset($to_base)">,
                               Syntax<(when none:$to_base, 2:$to_style), "$to_offset">]> {
  let Spellings = [Spelling<"@$to_base", (when 0:$to_offset, 0:$to_style)>];
  let Means = (add (add $to_base, $to_offset), (select (icmp_eq $to_style, 2), (add NEXT, -2), 0));
}

//===--- Encodings of operands ---===//

// One way to encode an operand: its fields of the first word, and what follows that word.
class Way<dag fields, dag condition, list<Encoding> rest = []> : Concat<rest> {
  dag Fields = fields;
  let When = condition;
}
class Extension<dag value, Relocation relocation = R_MSP430_16_BYTE> : Word {
  bits<16> x;
  bits<16> Inst = x;
  let Derived = (derive value:$x);
  let Fixups = (fixups relocation:$x);
}

def Literal : Way<(derive 0:$source, 3:$mode), (when), [Extension<(seq $imm)>]>;
// r2 and r3 give constants in the modes that would make no sense for them.
class Generated<int value, int reg, int mode>
    : Way<(derive reg:$source, mode:$mode), (when value:$imm)>, Shorter;
defvar constants = [Generated<0, 3, 0>, Generated<1, 3, 1>, Generated<2, 3, 2>, Generated<-1, 3, 3>,
                    Generated<4, 2, 2>, Generated<8, 2, 3>, Literal];

defvar indexed = (derive (seq $base):$source, 1:$mode);
defvar sourceWays = [
  Way<(derive 2:$source, 1:$mode), (when none:$base, 0:$style), [Extension<(seq $offset)>]>,
  Way<(derive (seq $base):$source, 2:$mode), (when 0:$offset, 0:$style)>,
  Way<indexed, (when 0:$offset, 1:$style), [Bytes<[0, 0]>]>,
  Way<indexed, (when 0:$style), [Extension<(seq $offset)>]>,
  Way<(derive 0:$source, 1:$mode), (when none:$base, 2:$style),
      [Extension<(seq $offset), R_MSP430_16_PCREL_BYTE>]>];
defvar destinationWays = [
  Way<(derive 2:$dest), (when none:$to_base, 0:$to_style), [Extension<(seq $to_offset)>]>,
  Way<(derive (seq $to_base):$dest), (when 0:$to_style), [Extension<(seq $to_offset)>]>,
  Way<(derive 0:$dest), (when none:$to_base, 2:$to_style),
      [Extension<(seq $to_offset), R_MSP430_16_PCREL_BYTE>]>];

//===--- Sources ---===//

// A kind of source. `Trees` are those of the IR that it can take the place of, each as `$s`.
class From<string letter, dag inputs, string text, list<Way> ways, dag value> {
  string Letter = letter;
  dag Ins = inputs;
  string Text = text;
  list<Way> Ways = ways;
  dag Value = value;
  list<dag> Trees = [];
  // What an instruction that steps the source has besides.
  dag Outs = (outs);
  string Tie = "";
  list<dag> Steps = [];
}
class Plainly<dag reg, int mode> : Way<(derive reg:$source, mode:$mode), (when)>;

class FromRegister<Size s>
    : From<"r", (ins GPR:$rs), "$rs", [Plainly<(seq $rs), 0>], (s.Type $rs)> {
  let Trees = [(s.Type $s)];
}
class FromConstant<Size s, list<Way> ways = constants>
    : From<"i", (ins imm16:$imm), "#$imm", ways, (s.Type $imm)> {
  let Trees = [(s.Type imm16:$s)] # !if(s.IsByte, []<dag>, [(i16 symbol:$s)]);
}
// A word that holds what r2 or r3 could give, as one does before it is relocated. It is only read.
def needless : UImm<16> {
  let Predicate = [{ (value + 1) as u16 <= 3 || value == 4 || value == 8 }];
}
class FromNeedless<Size s> : From<"n", (ins needless:$imm), "#$imm", [Literal], (s.Type $imm)>;
class FromSpecial<Size s>
    : From<"s", (ins readable:$rs), "$rs", [Plainly<(seq $rs), 0>],
           (s.Type (trunc (select (icmp_eq $rs, 0), (add PC, 2), status)))>;
class FromStepping<Size s, OperandType pointers = !if(s.IsByte, NotSP, GPR), int step = s.Bytes>
    : From<"p", (ins pointers:$rs), "@$rs+", [Plainly<(seq $rs), 3>], At<s, (seq $rs)>.Value> {
  let Trees = [(s.Type (load (stepping $s, step)))];
  let Outs = (outs pointers:$stepped);
  let Tie = "$stepped = $rs";
  let Steps = [(set $stepped, (add $rs, step))];
}
def FromStack : FromStepping<B, SP, 2> { let Letter = "q"; }
class FromMemory<Size s>
    : From<"m", (ins Source:$from), "$from", sourceWays, At<s, (seq $from)>.Value> {
  let Trees = [(s.Type (load Source:$s))];
}
class Sources<Size s> {
  list<From> All = [FromRegister<s>, FromConstant<s>, FromSpecial<s>, FromStepping<s>,
                    FromMemory<s>];
  list<From> Rare = !if(s.IsByte, [FromStack], []<From>);
}

//===--- Destinations ---===//

// `Write` puts `$r` there. A byte clears the rest of a register.
class To<string letter, dag inputs, string text, list<Way> ways, dag value, list<dag> write> {
  string Letter = letter;
  dag Ins = inputs;
  string Text = text;
  list<Way> Ways = ways;
  dag Value = value;
  list<dag> Write = write;
}
def InRd : Way<(derive (seq $rd):$dest), (when)>;

class ToRegister<Size s>
    : To<"r", (ins GPR:$rd), "$rd", [InRd], (s.Type $rd), [(set $rd, (i16 (zext $r)))]>;
class ToSpecial<Size s>
    : To<"s", (ins special:$rd), "$rd", [InRd],
         (s.Type (trunc (select (icmp_eq $rd, 0), NEXT, (select (icmp_eq $rd, 2), status, 0)))),
         [(when (icmp_eq $rd, 0), (set PC, (and (i16 (zext $r)), -2))),
          (when (icmp_eq $rd, 2), (set CF, (slice $r, 0, 1)), (set ZF, (slice $r, 1, 1)),
                (set NF, (slice $r, 2, 1)), (set MODE, (slice $r, 3, 5)),
                (set VF, (slice (i16 (zext $r)), 8, 1)))]>;
class ToMemory<Size s>
    : To<"m", (ins Destination:$to), "$to", destinationWays, At<s, (seq $to)>.Value,
         [(store $r, At<s, (seq $to)>.Address)]>;
