// Comparisons, and all that reads the flags. There is no conditional move, so a branch skips one.

class Unless<string cc, dag inputs, dag move>
    : Macro<(outs Low:$d), !con((ins Low:$old), inputs),
            [Always<[(!cast<Instruction>("B" # cc) $done), move, (label $done)]>]> {
  let Constraints = "$d = $old";
  let Uses = [APSR];
  let Defs = [APSR];
  let Upper = LikeInputs;
}
foreach cc = conditions in {
  def KEEP#cc : Unless<cc, (ins Low:$new), (MOV $d, $new)>;
  def KEEPi#cc : Unless<cc, (ins imm8:$new), (MOVSi $d, $new)>;
}

// All the uses of a test that holds where `compare` leaves the condition `cc`. A constant that was
// made between the two would take a literal.
multiclass Decide<dag test, dag compare, string cc> {
  defvar number = !head(!filter(at, !range(conditions), !eq(conditions[at], cc)));
  defvar keep = !cast<Instruction>("KEEPi" # cc);
  defvar drop = !cast<Instruction>(!strconcat("KEEPi", conditions[!xor(number, 1)]));
  def : Pat<(brcond test, $target), (seq compare, (!cast<Instruction>("B" # cc) $target))>;
  def : Pat<(select test, scalar:$x, $y), (seq compare, (!cast<Instruction>("KEEP" # cc) $x, $y))>;
  def : Pat<(select test, i32:$x, imm8:$y), (seq compare, (keep $x, $y))>;
  def : Pat<(select test, imm8:$x, i32:$y), (seq compare, (drop $y, $x))>;
  def : Pat<(select test, (i32 simm32:$x), imm8:$y),
            (seq (CONSTANT $x):$z, compare, (keep $z, $y))>;
}
multiclass DecideAndGive<dag test, dag compare, string cc> : Decide<test, compare, cc> {
  def : Pat<test, (seq (MOVSi 1):$one, compare, (!cast<Instruction>("KEEPi" # cc) $one, 0))>;
}

class Predicate<Operation op, string cc> {
  Operation Op = op;
  string Condition = cc;
}
defvar equalities = [Predicate<icmp_eq, "eq">, Predicate<icmp_ne, "ne">];
defvar orders = [Predicate<icmp_slt, "lt">, Predicate<icmp_sle, "le">, Predicate<icmp_sgt, "gt">,
                 Predicate<icmp_sge, "ge">, Predicate<icmp_ult, "lo">, Predicate<icmp_ule, "ls">,
                 Predicate<icmp_ugt, "hi">, Predicate<icmp_uge, "hs">];
foreach p = equalities # orders in {
  if !or(!eq(p.Op, icmp_ult), !eq(p.Op, icmp_ugt)) then
    defm : Decide<(p.Op i32:$a, $b), (CMP $a, $b), p.Condition>;
  else
    defm : DecideAndGive<(p.Op i32:$a, $b), (CMP $a, $b), p.Condition>;
  defm : DecideAndGive<(p.Op i32:$a, imm8:$b), (CMPi $a, $b), p.Condition>;
  defm : DecideAndGive<(p.Op i32:$a, Imm<-7, -1>:$b), (ADDSi3 $a, (negated $b)), p.Condition>;
}
defm : DecideAndGive<(uaddo i32:$a, $b), (CMN $a, $b), "hs">;
defm : DecideAndGive<(saddo i32:$a, $b), (CMN $a, $b), "vs">;
defm : DecideAndGive<(ssubo i32:$a, $b), (CMP $a, $b), "vs">;
defm : Decide<(i1 $c), (CMPi $c, 0), "ne">;

// A shift leaves only the bits of a mask, or puts a single one in the sign.
def one_bit : Imm<2, 0x40000000> { let Predicate = [{ value.count_ones() == 1 }]; }
foreach i = 0...1 in {
  defvar p = equalities[i];
  defvar branch = !cast<Instruction>("B" # p.Condition);
  def : Pat<(brcond (p.Op (and i32:$a, $b), 0), $target), (seq (TST $a, $b), (branch $target))>;
  foreach masks = [low_mask, one_bit] in {
    defvar onBits = !if(!eq(masks, low_mask), branch, !if(i, Bmi, Bpl));
    foreach masked = [(and i32:$a, masks:$c), (i32 (zext (and narrow:$a, masks:$c)))] in
      def : Pat<(brcond (p.Op masked, 0), $target),
                (seq (LSLSi $a, (zeros_above $c)), (onBits $target))>;
  }
}
def : Pat<(brcond (trunc word:$a), $target), (seq (LSLSi $a, 31), (Bne $target))>;

// The carry gives some answers without a branch.
def : Pat<(icmp_eq i32:$a, 0), (ADCS (RSBS $a), $a)>;
def : Pat<(icmp_ne i32:$a, 0), (SBCS $a, (SUBSi3 $a, 1))>;
def : Pat<(icmp_slt i32:$a, 0), (LSRSi $a, 31)>;
foreach less = [(icmp_ult i32:$a, $b), (icmp_ugt i32:$b, $a)] in {
  def : Pat<less, (seq (SUBSr $a, $b):$t, (RSBS (SBCS $t, $t)))> ;
  def : Pat<(add i32:$x, (zext less)), (seq (SUBSr $a, $b):$t, (SUBSr $x, (SBCS $t, $t)))>;
}

// ---- Integers of several words

def : CarryChain<FlagC, invertsBorrow = 1>;
// `movs` keeps the carry, so this needs no literal.
class WithNumber<Instruction link>
    : Macro<(outs Low:$d), (ins Low:$n, imm8:$i), [Always<[(MOVSi $t, $i), (link $d, $t)]>]> {
  let Temps = (temps Low:$t);
  let Constraints = "$d = $n";
  let Uses = [APSR];
  let Defs = [APSR];
}
def ADCSi : WithNumber<ADCS>;
def SBCSi : WithNumber<SBCS>;
multiclass Link<Operation op, Instruction onRegister, Instruction onNumber> {
  def : Pat<(op i32:$a, $b), (onRegister $a, $b)>;
  def : Pat<(op i32:$a, imm8:$b), (onNumber $a, $b)>;
}
defm : Link<add_first, ADDSr, ADDSi8>;
defm : Link<add_next, ADCS, ADCSi>;
defm : Link<sub_first, SUBSr, SUBSi8>;
defm : Link<sub_next, SBCS, SBCSi>;
defm : Link<cmp_first, CMP, CMPi>;
def : Pat<(add_next i32:$a, -1), (SBCSi $a, 0)>;
foreach p = [Predicate<ult_next, "lo">, Predicate<uge_next, "hs">, Predicate<slt_next, "lt">,
             Predicate<sge_next, "ge">] in {
  defm : Decide<(p.Op i32:$a, $b), (SBCS $a, $b), p.Condition>;
  defm : Decide<(p.Op i32:$a, imm8:$b), (SBCSi $a, $b), p.Condition>;
  // No flag may change before the link, so the constant is a literal.
  def : Pat<(p.Op i32:$a, $b),
            (seq (SBCS $a, $b), (!cast<Instruction>("KEEPi" # p.Condition) (CONSTANT 1), 0))>;
}
