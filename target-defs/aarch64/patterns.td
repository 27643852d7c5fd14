// Patterns for integer arithmetic and for calls.
//
// An instruction can fold only one of its operands. Where both offer something, priorities choose:
// an immediate, then a product, an extension, and a shift.

def : PatternsOf<["instructions.td"]>;

defvar foldsShift = 1;      // To 3, by the kind of shift.
defvar foldsInversion = 4;  // To 7, likewise.
defvar foldsOther = 8;      // To 9: a rotation, or the low half of a shift.
defvar foldsExtension = 10; // To 23, by the kind of extension and whether a shift follows it.
defvar foldsProduct = 30;   // To 34.
defvar foldsImmediate = 40;

// Constants are made zero-extended, as loads leave them.
def : Pat<(i1 imm:$c), (CONSTANT $c)>;
def : Pat<(i8 imm:$c), (CONSTANT (BitsOf<0xff> $c))>;
def : Pat<(i16 imm:$c), (CONSTANT (BitsOf<0xffff> $c))>;
def : Pat<(i32 imm:$c), (CONSTANT (low32 $c))>;
def : Pat<(i64 imm:$c), (CONSTANT $c)>;

// Conversions.
def : Pat<(i1 (trunc integer:$a)), (ANDWri $a, 1)>;
def : Pat<(integer (sext i1:$a)), (SUBXrr XZR, $a)>;

// The masks and the pairs of shifts that optimised IR has for extensions within one type.
let Priority = !add(foldsImmediate, 1) in {
  def : Pat<(and TypeSet<[i16, i32, i64]>:$a, 0xff), (UXTB $a)>;
  def : Pat<(and TypeSet<[i32, i64]>:$a, 0xffff), (UXTH $a)>;
  def : Pat<(and i64:$a, 0xffffffff), (UXTW $a)>;
}
foreach type = [i32, i64] in
  foreach e = !filter(e, extensions, !and(!eq(e.Op, sext), !lt(e.From.Bits, type.Bits))) in {
    defvar spare = !sub(type.Bits, e.From.Bits);
    def : Pat<(ashr (shl type:$a, spare), spare), (!cast<Instruction>(!toupper(e.Name)) $a)>;
  }
def : Pat<(ashr (shl i64:$a, 32), W.Count:$n), (SBFIZX32 $a, (Minus<32> $n))>;

// An operation on two registers, whose second may be shifted. Some instructions also invert it.
multiclass Shiftable<Operation op, string name, Width w, Types types, bit inverts = 0> {
  defvar base = !if(inverts, foldsInversion, 0);
  let Priority = base in
    def : Pat<!if(inverts, (op types:$a, (xor $b, -1)), (op types:$a, $b)),
              (!cast<Instruction>(name#w.Letter#"rr") $a, $b)>;
  foreach s = shifts in {
    defvar shifted = (s.Op $b, w.Count:$n);
    let Priority = !add(base, foldsShift, s.Type) in
      def : Pat<(op w.Type:$a, !if(inverts, (xor shifted, -1), shifted)),
                (!cast<Instruction>(name#w.Letter#s.Name) $a, $b, $n)>;
  }
}

multiclass Extendable<Operation op, string name, Width w> {
  foreach e = !filter(e, extensions, !lt(e.From.Bits, w.Bits)) in {
    defvar inst = !cast<Instruction>(name#w.Letter#e.Name);
    defvar extended = (e.Op e.From:$b);
    let Priority = !add(foldsExtension, e.Option) in
      def : Pat<(op w.Type:$a, extended), (inst $a, $b, 0)>;
    let Priority = !add(foldsExtension, e.Option, 7) in
      def : Pat<(op w.Type:$a, (shl extended, Imm<1, 4>:$n)), (inst $a, $b, $n)>;
  }
}

class PowerPlusOne<int most> : Imm<3, most> { let Predicate = [{ (value - 1).count_ones() == 1 }]; }
def log_of_one_less : Transform<[{ (value - 1).trailing_zeros() }]>;

foreach w = [W, X] in {
  defvar size = w.Letter;
  defvar type = w.Type;
  defvar logical = !if(!eq(w, W), TypeSet<[i1, upto32]>, i64);

  defm : Shiftable<add, "ADD", w, w.Serves>;
  defm : Shiftable<sub, "SUB", w, w.Serves>;
  // Narrow logic in whole registers keeps what is known of the upper bits.
  defvar inRegisters = !if(!eq(w, W), i32, TypeSet<[i1, narrow, i64]>);
  defm : Shiftable<and, "AND", w, inRegisters>;
  defm : Shiftable<or, "ORR", w, inRegisters>;
  defm : Shiftable<xor, "EOR", w, inRegisters>;
  defm : Shiftable<and, "BIC", w, w.Serves, inverts = 1>;
  defm : Shiftable<or, "ORN", w, w.Serves, inverts = 1>;
  defm : Shiftable<xor, "EON", w, w.Serves, inverts = 1>;
  defm : Extendable<add, "ADD", w>;
  defm : Extendable<sub, "SUB", w>;

  let Priority = foldsImmediate in {
    def : Pat<(add w.Serves:$a, AddImm:$c), (!cast<Instruction>("ADD"#size#"ri") $a, $c)>;
    def : Pat<(add w.Serves:$a, SubImm:$c), (!cast<Instruction>("SUB"#size#"ri") $a, (negated $c))>;
    def : Pat<(or logical:$a, w.Bitmask:$c), (!cast<Instruction>("ORR"#size#"ri") $a, $c)>;
    def : Pat<(xor logical:$a, w.Bitmask:$c), (!cast<Instruction>("EOR"#size#"ri") $a, $c)>;
  }
  let Priority = !add(foldsImmediate, 1) in
    def : Pat<(xor w.Serves:$a, -1), (!cast<Instruction>("ORN"#size#"rr") XZR, $a)>;

  // Shifts take their count modulo the width.
  foreach s = shifts in
    if !eq(w, X) then
      def : Pat<(s.Op i64:$a, (zext integer:$n)),
                (!cast<Instruction>(!toupper(s.Name)#"Xrr") $a, $n)>;

  defvar extr = !cast<Instruction>("EXTR"#size);
  defvar ror = !cast<Instruction>("ROR"#size#"rr");
  def : Pat<(rotl type:$a, $n), (ror $a, (SUBWrr XZR, $n))>;
  def : Pat<(rotr type:$a, w.Count:$n), (extr $a, $a, $n)>;
  def : Pat<(rotl type:$a, w.Count:$n), (extr $a, $a, (Minus<w.Bits> $n))>;
  let Priority = foldsOther in
    def : Pat<(xor type:$a, (rotl $b, w.Count:$n)),
              (!cast<Instruction>("EOR"#size#"ror") $a, $b, (Minus<w.Bits> $n))>;

  // A funnel shift by a register moves the other operand in two steps, so that 0 is a count too.
  defvar inner = Imm<1, !sub(w.Bits, 1)>;
  defvar left = !cast<Instruction>("LSL"#size#"rr");
  defvar right = !cast<Instruction>("LSR"#size#"rr");
  defvar join = !cast<Instruction>("ORR"#size#"rr");
  def : Pat<(fshl type:$a, $b, inner:$n), (extr $a, $b, (Minus<w.Bits> $n))>;
  def : Pat<(fshr type:$a, $b, $n),
            (join (right $b, $n),
                  (left (!cast<Instruction>("LSL"#size#"ri") $a, 1), (ORNWrr XZR, $n)))>;
  def : Pat<(fshl type:$a, $b, $n),
            (join (left $a, $n),
                  (right (!cast<Instruction>("LSR"#size#"ri") $b, 1), (ORNWrr XZR, $n)))>;

  // Fields.
  foreach n = !filter(n, fieldWidths, !lt(n, w.Bits)) in
    let Priority = !add(foldsImmediate, 2) in {
      defvar places = Imm<1, !sub(w.Bits, !add(n, 1))>;
      defvar mask = !sub(!shl(1, n), 1);
      def : Pat<(and (lshr type:$a, places:$at), mask),
                (!cast<Instruction>("UBFX"#size#n) $a, $at)>;
      def : Pat<(shl (and type:$a, mask), places:$at),
                (!cast<Instruction>("UBFIZ"#size#n) $a, $at)>;
    }
  foreach low = !filter(low, [i8, i16, i32], !lt(low.Bits, w.Bits)) in
    foreach op = [lshr, ashr] in
      def : Pat<(type (sext (low (trunc (op type:$a, Imm<1, !sub(inner.Max, low.Bits)>:$at))))),
                (!cast<Instruction>("SBFX"#size#low.Bits) $a, $at)>;

  // Products and quotients.
  defvar madd = !cast<Instruction>("MADD"#size);
  def : Pat<(mul w.Serves:$a, $b), (madd $a, $b, XZR)>;
  let Priority = foldsProduct in {
    def : Pat<(add (mul w.Serves:$a, $b), $c), (madd $a, $b, $c)>;
    def : Pat<(sub w.Serves:$c, (mul $a, $b)), (!cast<Instruction>("MSUB"#size) $a, $b, $c)>;
  }
  let Priority = foldsImmediate in
    def : Pat<(mul w.Serves:$a, PowerPlusOne<0x40000001>:$c),
              (!cast<Instruction>("ADD"#size#"lsl") $a, $a, (log_of_one_less $c))>;

  // Bits.
  def : Pat<(cttz type:$a),
            (!cast<Instruction>("CLZ"#size) (!cast<Instruction>("RBIT"#size) $a))>;
}
// Fixed-point arithmetic keeps the low half of a shifted product.
foreach op = [add, sub] in
  foreach s = shifts[1, 2] in
    let Priority = !add(foldsOther, s.Type, -1) in
      def : Pat<(op i32:$a, (trunc (s.Op i64:$b, X.Count:$n))),
                (!cast<Instruction>(!toupper(""#op)#"X"#s.Name) $a, $b, $n)>;
def : Pat<(bswap i16:$a), (REV16W $a)>;

let Priority = foldsImmediate in {
  def : Pat<(and TypeSet<[i1, upto32]>:$a, BitmaskW:$c), (ANDWri $a, (low32 $c))>;
  def : Pat<(and i64:$a, BitmaskX:$c), (ANDXri $a, $c)>;
}

// Products of 32-bit values in 64 bits, as the index into an array of structures is.
multiclass LongProduct<Operation extend, Instruction inst, Imm factor, int priority> {
  foreach isConstant = [0, 1] in {
    defvar product = !if(isConstant, (mul (extend i32:$a), factor:$b),
                                     (mul (extend i32:$a), (extend i32:$b)));
    defvar factors = !if(isConstant, (inst $a, (CONSTANT (low32 $b))), (inst $a, $b));
    def : Pat<(i64 product), !con(factors, (inst XZR))>;
    let Priority = !add(priority, !mul(2, isConstant)) in
      def : Pat<(add i64:$c, product), !con(factors, (inst $c))>;
  }
}
defm : LongProduct<sext, SMADDL, SImm<32>, !add(foldsProduct, 1)>;
defm : LongProduct<zext, UMADDL, UImm<32>, !add(foldsProduct, 2)>;

// Control. The linker sends a call to another library through its table.
def : Pat<(call symbol:$callee), (BL $callee)>;
def : Pat<(call i64:$callee), (BLR $callee)>;
def : Pat<(tailcall symbol:$callee), (Btail $callee)>;
def : Pat<(tailcall i64:$callee), (BRtail $callee)>;
def : Pat<(brind i64:$address), (BR $address)>;
def : Pat<(trap), (BRK)>;

// Narrow extremes are found among the extensions, which their users mostly want too.
foreach op = [smin, smax] in
  def : Expand<(op narrow:$a, $b), (trunc (op (i32 (sext $a)), (sext $b)))>;
def : Expand<(abs narrow:$a), (trunc (abs (i32 (sext $a))))>;
