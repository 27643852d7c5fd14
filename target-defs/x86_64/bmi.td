// BMI and BMI2, whose VEX prefix names general registers, and the patterns of all the later
// instructions for integers.

//===--- Instructions ---===//

// `$reg` from some inputs, which a text has in the opposite order.
class BitShape<string name, Size s, list<int> prefix, list<int> opcode, dag inputs, string text,
               list<dag> does>
    : Shape<(outs s.Reg:$reg), inputs, name # s.Suffix # "\t" # text # ", %$reg", Also<s, prefix>,
            opcode> {
  let Mnemonics = [name];
  let Does = !if(!empty(does), ?, does);
}
// The first input is `$src`, or else `$rm`. They are `$a` and `$b` to `does`.
class SourceFirst<string name, Size s, list<int> prefix, int opcode, list<dag> does = []>
    : BitShape<name, s, prefix, [0x38, opcode], (ins s.Reg:$src, s.Reg:$rm), "%$rm, %$src",
               !if(!empty(does), does, [(seq (s.Type $src):$a, (s.Type $rm):$b)] # does)>;
class SourceLast<string name, Size s, list<int> prefix, int opcode, list<dag> does>
    : BitShape<name, s, prefix, [0x38, opcode], (ins s.Reg:$rm, s.Reg:$src), "%$src, %$rm",
               [(seq (s.Type $rm):$a, (s.Type $src):$b)] # does>;

// The effects of one that sets the flags by its result.
class Flagged<Size s, dag value, dag carry, dag sign = (icmp_slt $outcome, 0)> {
  list<dag> Effects = [(seq (s.Type value):$outcome), Writes<s, (seq $outcome)>.Does[0],
                       (set FlagZ, (icmp_eq $outcome, 0)), (set FlagS, sign), (set FlagC, carry),
                       (set FlagO, 0), (set FlagA, undefined), (set FlagP, undefined)];
}

// It works on the lowest bit that is set. The prefix names its result.
class OnLowestBit<string name, Size s, int digit, dag value, dag carry>
    : BitShape<name, s, [], [0x38, 0xf3], (ins s.Reg:$rm), "%$rm",
               [(seq (s.Type $rm):$a)] # Flagged<s, value, carry>.Effects> {
  let Fields = (derive (seq $reg):$src, (seq digit):$reg);
}

// So many low bits of a value. The count may be beyond its width.
class LowBits<Size s, dag value, dag count> {
  dag Value = (seq value:$whole, count:$count,
                   (select (icmp_ult $count, s.Bits),
                           (and $whole, (sub (shl 1, (and $count, !sub(s.Bits, 1))), 1)), $whole));
}

// It multiplies by RDX, and keeps the flags. If both results are one register, that has the upper.
class FullProduct<Size s>
    : BitShape<"mulx", s, [0xf2], [0x38, 0xf6], (ins RDX:$factor, s.Reg:$rm), "%$rm, %$src",
               [(seq (s.Type $factor):$a, (s.Type $rm):$b), (set $src, (i64 (zext (mul $a, $b)))),
                (set $reg, (i64 (zext (umulh $a, $b))))]> {
  let Outs = (outs s.Reg:$reg, s.Reg:$src);
}

multiclass OnBits<Size s, Feature needs, Shape shape> {
  let Upper = s.Leaves in def r : VexForm<shape, 0, 0, [needs]>;
  let Access = s.Pointer in def m : VexForm<shape, 0, 1, [needs]>;
}

foreach s = [L, Q] in {
  defvar mask = !sub(s.Bits, 1);
  defvar lowByte = (and $b, 255);
  defvar shifted = (select (icmp_ult lowByte, s.Bits), (lshr $a, (and $b, mask)), 0);
  defvar taken = LowBits<s, shifted, (and (lshr $b, 8), 255)>.Value;
  defm ANDN#s.Bits : OnBits<s, HasBMI, SourceFirst<"andn", s, [], 0xf2,
                            Flagged<s, (and (xor $a, -1), $b), (seq 0)>.Effects>>;
  defm BEXTR#s.Bits : OnBits<s, HasBMI, SourceLast<"bextr", s, [], 0xf7,
                             Flagged<s, taken, (seq 0), (seq undefined)>.Effects>>;
  defm BLSR#s.Bits : OnBits<s, HasBMI,
                            OnLowestBit<"blsr", s, 1, (and $a, (add $a, -1)), (icmp_eq $a, 0)>>;
  defm BLSMSK#s.Bits : OnBits<s, HasBMI,
                              OnLowestBit<"blsmsk", s, 2, (xor $a, (add $a, -1)), (icmp_eq $a, 0)>>;
  defm BLSI#s.Bits : OnBits<s, HasBMI,
                            OnLowestBit<"blsi", s, 3, (and $a, (sub 0, $a)), (icmp_ne $a, 0)>>;

  defm BZHI#s.Bits : OnBits<s, HasBMI2, SourceLast<"bzhi", s, [], 0xf5,
      Flagged<s, LowBits<s, (seq $a), lowByte>.Value, (icmp_uge lowByte, s.Bits)>.Effects>>;
  defm PDEP#s.Bits : OnBits<s, HasBMI2, SourceFirst<"pdep", s, [0xf2], 0xf5>>;
  defm PEXT#s.Bits : OnBits<s, HasBMI2, SourceFirst<"pext", s, [0xf3], 0xf5>>;
  defm MULX#s.Bits : OnBits<s, HasBMI2, FullProduct<s>>;
  defm SHLX#s.Bits : OnBits<s, HasBMI2, SourceLast<"shlx", s, [0x66], 0xf7,
                                                   Writes<s, (shl $a, (and $b, mask))>.Does>>;
  defm SHRX#s.Bits : OnBits<s, HasBMI2, SourceLast<"shrx", s, [0xf2], 0xf7,
                                                   Writes<s, (lshr $a, (and $b, mask))>.Does>>;
  defm SARX#s.Bits : OnBits<s, HasBMI2, SourceLast<"sarx", s, [0xf3], 0xf7,
                                                   Writes<s, (ashr $a, (and $b, mask))>.Does>>;
  defm RORX#s.Bits : OnBits<s, HasBMI2, BitShape<"rorx", s, [0xf2], [0x3a, 0xf0],
      (ins s.Reg:$rm, uimm8:$imm), "$$$imm, %$rm", Writes<s, (rotr $rm, (and $imm, mask))>.Does>>;
}

//===--- Patterns ---===//

def rotated_back32 : Transform<[{ 32 - value }]>;
def rotated_back64 : Transform<[{ 64 - value }]>;

foreach s = [L, Q] in {
  defvar type = s.Type;
  defvar count = Imm<1, !sub(s.Bits, 1)>;
  foreach o = [Operator<ctpop, "POPCNT">, Operator<ctlz, "LZCNT">, Operator<cttz, "TZCNT">] in
    def : Pat<(o.Op type:$a), (Named<o.Name, s, "r">.Inst $a)>;

  def : Pat<(bswap (type loaded)), (Named<"MOVBE", s, "rm">.Inst $address)>;
  def : Pat<(store (bswap type:$a), Memory:$address), (Named<"MOVBE", s, "mr">.Inst $a, $address)>;

  def : Pat<(and (xor type:$a, -1), $b), (Named<"ANDN", s, "r">.Inst $a, $b)>;
  let Priority = 1 in {
    def : Pat<(and (add type:$a, -1), $a), (Named<"BLSR", s, "r">.Inst $a)>;
    def : Pat<(xor (add type:$a, -1), $a), (Named<"BLSMSK", s, "r">.Inst $a)>;
    def : Pat<(and (sub 0, type:$a), $a), (Named<"BLSI", s, "r">.Inst $a)>;
  }
  let Priority = 2 in
    def : Pat<(and (xor (shl -1, type:$n), -1), $a), (Named<"BZHI", s, "r">.Inst $a, $n)>;

  defm : ShiftingByCount<shl, Named<"SHLX", s, "r">.Inst, s, Serves<s>.All>;
  defm : ShiftingByCount<lshr, Named<"SHRX", s, "r">.Inst, s>;
  defm : ShiftingByCount<ashr, Named<"SARX", s, "r">.Inst, s>;
  defvar rotate = Named<"RORX", s, "r">.Inst;
  def : Pat<(rotr type:$a, count:$c), (rotate $a, $c)>;
  def : Pat<(rotl type:$a, count:$c),
            (rotate $a, (!cast<Transform>("rotated_back" # s.Bits) $c))>;
}
def : Both<umulh, mul, Q, MULX64r>;
