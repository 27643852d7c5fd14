// Patterns for integers, memory and control, beyond those that the instructions are by themselves.

def : PatternsOf<["instructions.td"]>;

def word : TypeSet<[narrow, i32]>;
def scalar : TypeSet<[i1, integer]>;

// ---- Constants and symbols

def : Pat<(TypeSet<[i1, word]> simm32:$c), (LI $c)>;
def : Pat<(i64 cheap:$c), (LI $c)>;
def : Pat<(i64 pooled:$p), (LD_LOCAL $p)>;

def : Pat<(iptr local:$s), (LLA $s)>;
def : Pat<(iptr external:$s), (LGA $s)>;
def thread_pointer : Intrinsic<"llvm.thread.pointer", i64, []> { let Means = (seq TP); }
def : Pat<(thread_pointer), (ADDI TP, 0)>;
def : Pat<(iptr local_exec:$s), (LA_TLS_LE $s)>;
def : Pat<(iptr initial_exec:$s), (LA_TLS_IE $s)>;
def : Pat<(call dynamic_tls:$s), (CALL_TLS_GD $s)>;

// ---- Arithmetic

class Binop<Operation op, Types types, Instruction inst> : Pat<(op types:$a, $b), (inst $a, $b)>;
class BinopImm<Operation op, Types types, Imm range, Instruction inst>
    : Pat<(op types:$a, range:$b), (inst $a, $b)>;

// For descriptions that include this file, and have instructions without a `Does`.
multiclass BothWidths<Operation op, Instruction full, Instruction low, Types fullTypes = i64> {
  def : Binop<op, fullTypes, full>;
  def : Binop<op, i32, low>;
}
def unextended : TypeSet<[narrow, i64]>;

def : Pat<(umulh i32:$a, $b), (SRLI (MULHU (SLLI $a, 32), (SLLI $b, 32)), 32)>;

// For a function without M. Not every library has helpers for words.
foreach op = [mul, udiv, urem] in
  def : Expand<(op i32:$a, $b), (trunc (op (i64 (zext $a)), (zext $b)))>;
foreach op = [sdiv, srem] in
  def : Expand<(op i32:$a, $b), (trunc (op (i64 (sext $a)), (sext $b)))>;

// A sum of words overflows if it differs from the sum of their extensions.
foreach pair = [[saddo, add], [ssubo, sub], [smulo, mul]] in {
  defvar overflows = pair[0];
  defvar op = pair[1];
  def : Expand<(overflows i32:$a, $b),
               (icmp_ne (op (i64 (sext $a)), (sext $b)), (sext (op $a, $b)))>;
}
def : Expand<(saddo i64:$a, $b), (xor (icmp_slt (add $a, $b), $a), (icmp_slt $b, 0))>;
def : Expand<(ssubo i64:$a, $b), (xor (icmp_slt (sub $a, $b), $a), (icmp_sgt $b, 0))>;

// ---- Shifts and fields of bits

def : BinopImm<lshr, i64, Imm<33, 63>, SRLI_TO_WORD>;
def : BinopImm<ashr, i64, Imm<32, 63>, SRAI_TO_WORD>;

// The instructions mask the count themselves.
multiclass NarrowCount<Operation op, Instruction full> {
  def : Pat<(op i64:$a, (zext word:$n)), (full $a, $n)>;
  def : Pat<(op i64:$a, (zext (and word:$n, 63))), (full $a, $n)>;
}
defm : NarrowCount<shl, SLL>;
defm : NarrowCount<lshr, SRL>;
defm : NarrowCount<ashr, SRA>;

// For descriptions that include this file, and have instructions without a `Does`.
multiclass MaskedCount<Operation op, Instruction full, Instruction low> : NarrowCount<op, full> {
  def : Pat<(op i64:$a, (and $n, 63)), (full $a, $n)>;
  def : Pat<(op i32:$a, (and $n, 31)), (low $a, $n)>;
}

def thirty_two_less : Transform<[{ 32 - value }]>;
def single_bit : Imm<0x800, 0x4000000000000000> { let Predicate = [{ value.count_ones() == 1 }]; }

// Two shifts are shorter than making a wide mask.
def : Pat<(and integer:$a, low_mask:$m), (KEEP_LOW $a, $m)>;
// An unsigned index is extended and scaled by the same two shifts.
def : Pat<(shl (i64 (zext i32:$a)), shamtw:$n), (SRLI (SLLI $a, 32), (thirty_two_less $n))>;
def : Pat<(shl (and i64:$a, 0xffffffff), shamtw:$n), (SRLI (SLLI $a, 32), (thirty_two_less $n))>;
def : Pat<(shl (i64 (zext (i32 (load Memory:$m)))), shamtw:$n), (SLLI (LWU $m), $n)>;
def : Pat<(ashr (shl i64:$a, 32), 32), (SEXT_W $a)>;

// ---- Conversions

def : Pat<(i1 (trunc integer:$a)), (ZEXT_BIT $a)>;
def : Pat<(integer (sext i1:$a)), (SUBW ZERO, $a)>;

multiclass Extensions<ValueType from, Instruction unsigned, Instruction signed> {
  def : Pat<(integer (zext from:$a)), (unsigned $a)>;
  def : Pat<(integer (sext from:$a)), (signed $a)>;
}
defm : Extensions<i8, ZEXT_B, SEXT_B>;
defm : Extensions<i16, ZEXT_H, SEXT_H>;
defm : Extensions<i32, ZEXT_W, SEXT_W>;

// ---- Memory

class AtSymbol<Instruction inst> { Instruction Macro = !cast<Instruction>(inst # "_LOCAL"); }

multiclass Accesses<ValueType type, Instruction reads, Instruction writes> {
  def : Pat<(type (load Memory:$m)), (reads $m)>;
  def : Pat<(store type:$a, Memory:$m), (writes $a, $m)>;
  let Priority = 1 in {
    def : Pat<(type (load local:$s)), (AtSymbol<reads>.Macro $s)>;
    def : Pat<(store type:$a, local:$s), (AtSymbol<writes>.Macro $a, $s)>;
  }
}
defm : Accesses<i8, LBU, SB>;
defm : Accesses<i16, LHU, SH>;
defm : Accesses<i32, LW, SW>;
defm : Accesses<i64, LD, SD>;

multiclass ExtendingLoad<Operation extend, ValueType from, Instruction reads> {
  def : Pat<(integer (extend (from (load Memory:$m)))), (reads $m)>;
  let Priority = 1 in
    def : Pat<(integer (extend (from (load local:$s)))), (AtSymbol<reads>.Macro $s)>;
}
defm : ExtendingLoad<zext, i8, LBU>;
defm : ExtendingLoad<sext, i8, LB>;
defm : ExtendingLoad<zext, i16, LHU>;
defm : ExtendingLoad<sext, i16, LH>;
defm : ExtendingLoad<zext, i32, LWU>;
defm : ExtendingLoad<sext, i32, LW>;

// ---- Comparisons
//
// They read all 64 bits. Extending the sign keeps the unsigned order too, and an `i32` mostly has
// it already; narrower values mostly come from loads that extend with zeros.

foreach op = [icmp_slt, icmp_sle, icmp_sgt, icmp_sge] in
  def : Expand<(op TypeSet<[i1, word]>:$a, $b), (op (i64 (sext $a)), (sext $b))>;
foreach op = [icmp_eq, icmp_ne, icmp_ult, icmp_ule, icmp_ugt, icmp_uge] in {
  def : Expand<(op i32:$a, $b), (op (i64 (sext $a)), (sext $b))>;
  def : Expand<(op TypeSet<[i1, narrow]>:$a, $b), (op (i64 (zext $a)), (zext $b))>;
}

// Narrow extremes are found among the extensions, which their users mostly want too.
foreach op = [smin, smax] in
  def : Expand<(op narrow:$a, $b), (trunc (op (i64 (sext $a)), (sext $b)))>;
foreach op = [umin, umax] in
  def : Expand<(op narrow:$a, $b), (trunc (op (i64 (zext $a)), (zext $b)))>;
def : Expand<(abs narrow:$a), (trunc (abs (i64 (sext $a))))>;

def negatable : Imm<-2047, 2048>;
def : Pat<(icmp_eq i64:$a, negatable:$b), (SLTIU (ADDI $a, (negated $b)), 1)>;
def : Pat<(icmp_ne i64:$a, negatable:$b), (SLTU ZERO, (ADDI $a, (negated $b)))>;
def : Pat<(icmp_eq i64:$a, 0), (SLTIU $a, 1)>;
def : Pat<(icmp_ne i64:$a, 0), (SLTU ZERO, $a)>;

multiclass Ordering<string sign, Instruction less, Instruction lessImm> {
  defvar prefix = "icmp_" # sign;
  def : Binop<!cast<Operation>(prefix # "lt"), i64, less>;
  def : BinopImm<!cast<Operation>(prefix # "lt"), i64, simm12, lessImm>;
  def : Pat<(!cast<Operation>(prefix # "gt") i64:$a, $b), (less $b, $a)>;
  def : Pat<(!cast<Operation>(prefix # "ge") i64:$a, $b), (XORI (less $a, $b), 1)>;
  def : Pat<(!cast<Operation>(prefix # "le") i64:$a, $b), (XORI (less $b, $a), 1)>;
}
defm : Ordering<"s", SLT, SLTI>;
defm : Ordering<"u", SLTU, SLTIU>;

// ---- Branches and choices

// A test that holds where `branch` is taken with these operands.
class Condition<dag test, Instruction branch, dag operands> {
  dag Test = test;
  Instruction Branch = branch;
  dag Operands = operands;
}
// The same, as the start of another instruction's inputs.
class Applied<Condition condition, string prefix, dag rest> {
  defvar inst = !cast<Instruction>(prefix # condition.Branch);
  dag Result = !setdagop(!con(condition.Operands, rest), inst);
}

defvar againstZero = [
  Condition<(icmp_sgt i64:$a, -1), BGE, (ins $a, ZERO)>,
  Condition<(icmp_slt i64:$a, 1), BGE, (ins ZERO, $a)>,
  Condition<(i1 $a), BNE, (ins $a, ZERO)>,
  Condition<(xor i1:$a, 1), BEQ, (ins $a, ZERO)>,
];
defvar conditions = [
  Condition<(icmp_eq i64:$a, $b), BEQ, (ins $a, $b)>,
  Condition<(icmp_ne i64:$a, $b), BNE, (ins $a, $b)>,
  Condition<(icmp_slt i64:$a, $b), BLT, (ins $a, $b)>,
  Condition<(icmp_sge i64:$a, $b), BGE, (ins $a, $b)>,
  Condition<(icmp_sgt i64:$a, $b), BLT, (ins $b, $a)>,
  Condition<(icmp_sle i64:$a, $b), BGE, (ins $b, $a)>,
  Condition<(icmp_ult i64:$a, $b), BLTU, (ins $a, $b)>,
  Condition<(icmp_uge i64:$a, $b), BGEU, (ins $a, $b)>,
  Condition<(icmp_ugt i64:$a, $b), BLTU, (ins $b, $a)>,
  Condition<(icmp_ule i64:$a, $b), BGEU, (ins $b, $a)>,
] # againstZero;
foreach condition = againstZero in
  def : Pat<(brcond condition.Test, $target), Applied<condition, "", (ins $target)>.Result>;
foreach condition = conditions in
  def : Pat<(select condition.Test, scalar:$yes, $no),
            Applied<condition, "SELECT_", (ins $yes, $no)>.Result>;

// A bit that `andi` cannot reach is tested as the sign, and a wide field by shifting out the rest.
foreach masked = [(and i64:$a, single_bit:$m), (sext (and i32:$a, single_bit:$m)),
                  (zext (and i16:$a, single_bit:$m))] in {
  def : Pat<(brcond (icmp_eq (i64 masked), 0), $target),
            (BGE (SLLI $a, (leading_zeros $m)), ZERO, $target)>;
  def : Pat<(brcond (icmp_ne (i64 masked), 0), $target),
            (BLT (SLLI $a, (leading_zeros $m)), ZERO, $target)>;
}
foreach masked = [(and i64:$a, low_mask:$m), (sext (and i32:$a, low_mask:$m))] in {
  def : Pat<(brcond (icmp_eq (i64 masked), 0), $target),
            (BEQ (SLLI $a, (leading_zeros $m)), ZERO, $target)>;
  def : Pat<(brcond (icmp_ne (i64 masked), 0), $target),
            (BNE (SLLI $a, (leading_zeros $m)), ZERO, $target)>;
}

// A sign that is spread over its register chooses between a value and 0.
def : Pat<(select (icmp_sge i64:$a, 0), 0, integer:$x), (AND (SRAI $a, 63), $x)>;

// What C's `&&` and `||` become.
let Priority = 2 in def : Pat<(select $a, i1:$b, 0), (AND $a, $b)>;
let Priority = 1 in def : Pat<(select $a, 1, i1:$b), (OR $a, $b)>;
