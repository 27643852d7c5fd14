// The 27 instructions. A name is followed by its size, and the letters of its destination and its
// source, as in `ADD_Wrm`.

class Named<string name, Size s, string letters> {
  Instruction Inst = !cast<Instruction>(name # "_" # !cast<string>(s) # letters);
}

// The effects of an instruction name its source `$x`, its destination `$y` and its result `$r`.
class Flagged<dag carry, dag overflow = (seq 0)> {
  list<dag> Effects = [(set NF, (icmp_slt $r, 0)), (set ZF, (icmp_eq $r, 0)), (set CF, carry),
                       (set VF, overflow)];
}
class Logical<dag value, dag overflow = (seq 0)> {
  list<dag> Effects = [(seq value:$r)] # Flagged<(icmp_ne $r, 0), overflow>.Effects;
}
class Summed<Size s, dag addend, dag carry> {
  list<dag> Effects =
      [(seq addend:$z, (i32 (add (add (zext $y), (zext $z)), (zext (i1 carry)))):$sum,
            (s.Type (trunc $sum)):$r)] #
      Flagged<(slice $sum, s.Type.Bits, 1), (icmp_slt (and (xor $y, $r), (xor $z, $r)), 0)>.Effects;
}
// The manual defines it only for decimal digits.
class DecimalSum<Size s> {
  list<dag> Effects =
      [(seq (i1 CF):$carry, (s.Type 0):$digits, (i1 1):$isDecimal)] #
      !foreach(low, !range(0, s.Type.Bits, 4),
          (seq (s.Type (zext (slice $x, low, 4))):$a, (s.Type (zext (slice $y, low, 4))):$b,
               (and $isDecimal, (icmp_ule (umax $a, $b), 9)):$isDecimal,
               (add (add $a, $b), (zext $carry)):$sum, (icmp_ugt $sum, 9):$carry,
               (or $digits, (shl (select $carry, (sub $sum, 10), $sum), low)):$digits)) #
      [(seq (select $isDecimal, $digits, undefined):$r)] #
      Flagged<(select $isDecimal, $carry, undefined), (seq undefined)>.Effects;
}

//===--- Two operands ---===//

class Double<bits<4> opcode, bit isIndexed, bit isByte> : Word {
  bits<4> source;  bits<2> mode;  bits<4> dest;
  bits<16> Inst = {opcode, source, isIndexed, isByte, mode, dest};
}

// `emulated` are the mnemonics that it has with some constants.
class Operator<bits<4> opcode, list<dag> effects, list<NumberName> emulated = []> {
  bits<4> Opcode = opcode;
  list<dag> Effects = effects;
  list<NumberName> Emulated = emulated;
  bit Reads = !ne(opcode, 0x4);
  bit Writes = !and(!ne(opcode, 0x9), !ne(opcode, 0xb));
}

class TwoOperands<string name, Operator op, Size s, To to, From from>
    : Instruction<!con(!if(!and(op.Writes, !eq(to.Letter, "r")), (outs GPR:$rd), (outs)),
                       from.Outs),
                  !con(!cond(!or(!not(op.Writes), !ne(to.Letter, "r")) : to.Ins,
                             op.Reads : (ins GPR:$old), true : (ins)), from.Ins),
                  name # s.Suffix # "\t" # from.Text # ", " # to.Text,
                  !listflatten(!foreach(a, from.Ways, !foreach(b, to.Ways, !cast<Encoding>(
                      With<!con(a.Fields, b.Fields),
                           Concat<[Double<op.Opcode, !eq(to.Letter, "m"), s.IsByte>, a, b]>>))))> {
  defvar isTied = !and(op.Reads, op.Writes, !eq(to.Letter, "r"));
  defvar old = !if(isTied, (s.Type $old), to.Value);
  let Constraints = !if(isTied, "$rd = $old,", "") # from.Tie;
  let Does = [(seq from.Value:$x)] # !if(op.Reads, [(seq old:$y)], []<dag>) # from.Steps #
             op.Effects # !if(op.Writes, to.Write, []<dag>);
  let IsPattern = 0;
  let Mnemonics = !if(s.IsByte, []<string>, [name # ".w"]);

  defvar emulated = !if(!eq(from.Letter, "i"), op.Emulated, []<NumberName>);
  defvar isPop = !eq(name # s.Suffix # from.Letter, "movp");
  defvar pop = [Syntax<(when SP:$stepped), "pop\t" # to.Text>];
  let Aliases = !foreach(e, emulated,
                         Syntax<(when e.Number:$imm), e.Name # s.Suffix # "\t" # to.Text>) #
                !if(!and(isPop, !eq(to.Letter, "r")), pop, []<Syntax>);
  let Spellings =
      !foreach(e, !if(s.IsByte, []<NumberName>, emulated),
               !cast<Syntax>(Spelling<e.Name # ".w\t" # to.Text, (when e.Number:$imm)>)) #
      !if(!eq(from.Letter, "i"),
          [Syntax<(when 0:$imm), name # s.Suffix # "\tr3, " # to.Text>], []<Syntax>) #
      !cond(!eq(name # from.Letter, "movq") : [!cast<Syntax>(Spelling<"pop.b\t" # to.Text>)],
            !and(isPop, !ne(to.Letter, "r")) : pop, true : []<Syntax>);

  // Else the names of these registers would be taken for symbols.
  defvar isSpecial = !or(!eq(to.Letter, "s"), !eq(from.Letter, "s"));
  let Parses = !ne(from.Letter, "n");
  let Preference = !add(isSpecial, !not(Parses));
  let AssemblyOnly = !or(isSpecial, !not(Parses), !eq(name, "dadd"), !eq(from.Letter, "q"),
                         !eq(to.Letter # from.Letter, "mp"));
  let Commutable = !and(!eq(to.Letter # from.Letter, "rr"),
                        !or(!eq(name, "add"), !eq(name, "addc"), !eq(name, "bis"),
                            !eq(name, "xor"), !eq(name, "and")));
}

multiclass Family<Size s, Operator op> {
  foreach to = [ToRegister<s>, ToSpecial<s>, ToMemory<s>] in
  foreach from = Sources<s>.All # Sources<s>.Rare # [!cast<From>(FromNeedless<s>)] in
    def "_" # !cast<string>(s) # to.Letter # from.Letter
        : TwoOperands<!tolower(NAME), op, s, to, from>;
}

defvar inverted = (xor $x, -1);
foreach s = [B, W] in {
  defm MOV  : Family<s, Operator<0x4, [(seq (seq $x):$r)], [NumberName<0, "clr">]>>;
  defm ADD  : Family<s, Operator<0x5, Summed<s, (seq $x), (seq 0)>.Effects,
                                 [NumberName<1, "inc">, NumberName<2, "incd">]>>;
  defm ADDC : Family<s, Operator<0x6, Summed<s, (seq $x), (seq CF)>.Effects,
                                 [NumberName<0, "adc">]>>;
  defm SUBC : Family<s, Operator<0x7, Summed<s, inverted, (seq CF)>.Effects,
                                 [NumberName<0, "sbc">]>>;
  defm SUB  : Family<s, Operator<0x8, Summed<s, inverted, (seq 1)>.Effects,
                                 [NumberName<1, "dec">, NumberName<2, "decd">]>>;
  defm CMP  : Family<s, Operator<0x9, Summed<s, inverted, (seq 1)>.Effects,
                                 [NumberName<0, "tst">]>>;
  defm DADD : Family<s, Operator<0xa, DecimalSum<s>.Effects, [NumberName<0, "dadc">]>>;
  defm BIT  : Family<s, Operator<0xb, Logical<(and $y, $x)>.Effects>>;
  defm BIC  : Family<s, Operator<0xc, [(seq (and $y, inverted):$r)]>>;
  defm BIS  : Family<s, Operator<0xd, [(seq (or $y, $x):$r)]>>;
  defm XOR  : Family<s, Operator<0xe, Logical<(xor $y, $x), (icmp_slt (and $y, $x), 0)>.Effects,
                                 [NumberName<-1, "inv">]>>;
  defm AND  : Family<s, Operator<0xf, Logical<(and $y, $x)>.Effects>>;
}

//===--- One operand ---===//

class Single<bits<3> opcode, bit isByte> : Word {
  bits<4> source;  bits<2> mode;
  bits<16> Inst = {0b000100, opcode, isByte, mode, source};
}
class OneOperand<string name, bits<3> opcode, Size s, From from, list<dag> effects>
    : Instruction<from.Outs, from.Ins, name # s.Suffix # "\t" # from.Text,
                  !foreach(way, from.Ways, !cast<Encoding>(
                      With<way.Fields, Concat<[Single<opcode, s.IsByte>, way]>>))> {
  let Constraints = from.Tie;
  let Does = [(seq from.Value:$x)] # from.Steps # effects;
  let IsPattern = 0;
  let Mnemonics = !if(s.IsByte, []<string>, [name # ".w"]);
  let Preference = !if(!eq(from.Letter, "s"), 1, 0);
}

multiclass InPlace<bits<3> opcode, Size s, list<dag> effects> {
  defvar name = !tolower(NAME);
  defvar stem = "_" # !cast<string>(s);
  def stem # "r" : OneOperand<name, opcode, s, FromRegister<s>, effects # ToRegister<s>.Write> {
    let Outs = (outs GPR:$rd);
    let Constraints = "$rd = $rs";
  }
  let AssemblyOnly = 1 in foreach from = [!cast<From>(FromStepping<s>)] # Sources<s>.Rare in
    def stem # from.Letter : OneOperand<name, opcode, s, from,
                                        effects # [(store $r, At<s, (seq $rs)>.Address)]>;
  def stem # "m" : OneOperand<name, opcode, s, FromMemory<s>,
                              effects # [(store $r, At<s, (seq $from)>.Address)]>;
}

defvar dropped = Flagged<(slice $x, 0, 1)>.Effects;
foreach s = [B, W] in {
  defm RRC : InPlace<0b000, s, [(seq (join CF, (slice $x, 1, !sub(s.Type.Bits, 1))):$r)] # dropped>;
  defm RRA : InPlace<0b010, s, [(seq (ashr $x, 1):$r)] # dropped>;
}
defm SWPB : InPlace<0b001, W, [(seq (bswap $x):$r)]>;
defm SXT  : InPlace<0b011, W, Logical<(i16 (sext (slice $x, 0, 8)))>.Effects>;

class Pushing<dag value> {
  list<dag> Effects = [(store value, (sub SP, 2)), (set SP, (sub SP, 2))];
}
defvar jumps = (set PC, (and $x, -2));
// As in llvm-mc, a call or a branch takes no constant from r2 or r3.
def FromLiteral : FromConstant<W, [Literal]>;

foreach s = [B, W] in foreach from = Sources<s>.All in {
  let AssemblyOnly = !or(s.IsByte, !ne(from.Letter, "r")) in
    def PUSH_#s#from.Letter : OneOperand<"push", 0b100, s, from, Pushing<(seq $x)>.Effects>;
}
// A move to r0.
class Leap<From from> : OneOperand<"br", 0, W, from, [jumps]> {
  let Encodings = !foreach(way, from.Ways, !cast<Encoding>(
      With<!con(way.Fields, (derive 0:$dest)), Concat<[Double<0x4, 0, 0>, way]>>));
  let Preference = !if(!eq(from.Letter, "s"), 4, 3);
}
foreach from = [FromRegister<W>, FromLiteral, FromSpecial<W>, FromStepping<W>, FromMemory<W>] in
let AssemblyOnly = !and(!ne(from.Letter, "r"), !ne(from.Letter, "i")) in {
  def CALL_#from.Letter
      : OneOperand<"call", 0b101, W, from, Pushing<(seq NEXT)>.Effects # [jumps]>;
  def BR_#from.Letter : Leap<from>;
}
// The compiler's only one through memory, since llvm-mc takes no `br @r5`.
def BR_t : Leap<From<"t", (ins GPR:$base, offset16:$table), "$table($base)",
                     [Way<indexed, (when), [Extension<(seq $table)>]>],
                     At<W, (add $base, $table)>.Value>> { let Decodes = 0; let Parses = 0; }

//===--- No operand ---===//

class Whole<bits<16> word, dag relocations = (fixups)> : Word {
  bits<16> Inst = word;
  let Fixups = relocations;
}
class Bare<bits<16> word, list<dag> effects>
    : Instruction<(outs), (ins), !tolower(NAME), [Whole<word>]>, Doing<effects> {
  let Preference = 5;
}

def RETI : Bare<0x1300, [(seq (i16 (load SP)):$r), (set CF, (slice $r, 0, 1)),
                         (set ZF, (slice $r, 1, 1)), (set NF, (slice $r, 2, 1)),
                         (set MODE, (slice $r, 3, 5)), (set VF, (slice $r, 8, 1)),
                         (set PC, (and (load (add SP, 2)), -2)), (set SP, (add SP, 4))]>;
def RET  : Bare<0x4130, [(set PC, (and (load SP), -2)), (set SP, (add SP, 2))]>;
def NOP  : Bare<0x4303, []>;
def CLRC : Bare<0xc312, [(set CF, 0)]>;
let AssemblyOnly = 1 in {
  def SETC : Bare<0xd312, [(set CF, 1)]>;
  def CLRZ : Bare<0xc322, [(set ZF, 0)]>;
  def SETZ : Bare<0xd322, [(set ZF, 1)]>;
  def CLRN : Bare<0xc222, [(set NF, 0)]>;
  def SETN : Bare<0xd222, [(set NF, 1)]>;
  def DINT : Bare<0xc232, [(set MODE, (and MODE, -2))]>;
  def EINT : Bare<0xd232, [(set MODE, (or MODE, 1))]>;
}
// A word that is no instruction, and a jump to itself for a chip that passes over it.
def TRAP : Instruction<(outs), (ins), ".short\t0, 0x3fff", [Bytes<[0, 0, 0xff, 0x3f]>]>,
           Doing<[(trap)]> { let Decodes = 0; let Parses = 0; }

//===--- Jumps ---===//

class Jump<bits<3> condition, dag test, list<string> synonyms = []>
    : Instruction<(outs), (ins Label<Imm<-1022, 1024, 2>>:$target), !tolower(NAME) # "\t$target",
                  [Whole<{0b001, condition, 0b0000000000}, (fixups R_MSP430_10_PCREL:$target)>]>,
      Doing<[(when test, (set PC, $target))]> {
  let Mnemonics = synonyms;
  let Spellings = [Spelling<!tolower(NAME) # "\t$$$target">];
}
def JNE : Jump<0b000, (xor ZF, 1), ["jnz"]>;
def JEQ : Jump<0b001, (seq ZF), ["jz"]>;
def JLO : Jump<0b010, (xor CF, 1), ["jnc"]>;
def JHS : Jump<0b011, (seq CF), ["jc"]>;
def JN  : Jump<0b100, (seq NF)> { let AssemblyOnly = 1; }
def JGE : Jump<0b101, (icmp_eq NF, VF)>;
def JL  : Jump<0b110, (icmp_ne NF, VF)>;
def JMP : Jump<0b111, (seq 1)> { let Expansion = [Always<[(BR_i $target)]>]; }
