// Tests of integers. Each is stated once, as the instruction that sets the flags and the condition
// that then holds, and serves branches, selects and plain values alike.

multiclass Branches<dag test, dag setFlags, string cc> {
  def : Pat<(brcond test, $target), (seq setFlags, (!cast<Instruction>("J" # cc) $target))>;
}

multiclass Selects<dag test, dag setFlags, string cc> : Branches<test, setFlags, cc> {
  def : Pat<(select test, TypeSet<[i1, upto32]>:$yes, $no),
            (seq setFlags, (Named<"CMOV" # cc, L>.Inst $no, $yes))>;
  def : Pat<(select test, i64:$yes, $no), (seq setFlags, (Named<"CMOV" # cc, Q>.Inst $no, $yes))>;
}

multiclass Sets<dag test, dag setFlags, string cc> {
  def : Pat<test, (seq setFlags, (!cast<Instruction>("SET" # cc)))>;
}

multiclass Condition<dag test, dag setFlags, string cc>
    : Selects<test, setFlags, cc>, Sets<test, setFlags, cc>;

// A test that has a condition for being false, and its opposite for being true.
multiclass ZeroTest<dag value, dag setFlags, string zero = "E", string nonzero = "NE"> {
  defm : Condition<(icmp_eq value, 0), setFlags, zero>;
  defm : Condition<(icmp_ne value, 0), setFlags, nonzero>;
}

//===--- Truth values ---===//

defm : Selects<(i1 $c), (CMP8ri $c, 0), "NE">;
defm : Selects<(xor i1:$c, 1), (CMP8ri $c, 0), "E">;
defm : Selects<(and i1:$c, $d), (TEST8rr $c, $d), "NE">;
defm : Selects<(i1 (trunc integer:$a)), (TEST8ri $a, 1), "NE">;
defm : Branches<(i1 (trunc (integer loaded))), (TEST8mi $address, 1), "NE">;

//===--- Comparisons ---===//

defvar comparisons = [
  Operator<icmp_eq, "E">,   Operator<icmp_ne, "NE">,
  Operator<icmp_slt, "L">,  Operator<icmp_sle, "LE">,
  Operator<icmp_sgt, "G">,  Operator<icmp_sge, "GE">,
  Operator<icmp_ult, "B">,  Operator<icmp_ule, "BE">,
  Operator<icmp_ugt, "A">,  Operator<icmp_uge, "AE">];

foreach s = [B, W, L, Q] in foreach o = comparisons in {
  defvar inMemory = (s.Type loaded);
  defm : Condition<(o.Op s.Type:$a, $b), (Named<"CMP", s, "rr">.Inst $a, $b), o.Name>;
  defm : Condition<(o.Op s.Type:$a, s.Immediate:$c), (Named<"CMP", s, "ri">.Inst $a, $c), o.Name>;
  let Priority = 1 in {
    defm : Branches<(o.Op inMemory, $b), (Named<"CMP", s, "mr">.Inst $address, $b), o.Name>;
    defm : Condition<(o.Op inMemory, s.Immediate:$c), (Named<"CMP", s, "mi">.Inst $address, $c),
                     o.Name>;
  }
  if !not(o.Op.Commutative) then
    defm : Branches<(o.Op $a, inMemory), (Named<"CMP", s, "rm">.Inst $a, $address), o.Name>;
}

// These read only the sign, which the arithmetic before may have left.
foreach s = [B, L, Q] in {
  defm : Selects<(icmp_slt s.Type:$a, 0), (Named<"CMP", s, "ri">.Inst $a, 0), "S">;
  defm : Selects<(icmp_sgt s.Type:$a, -1), (Named<"CMP", s, "ri">.Inst $a, 0), "NS">;
}

// A value or nothing, by the sign of another.
foreach s = [L, Q] in
  let Priority = 1 in
    def : Pat<(select (icmp_slt s.Type:$a, 0), s.Type:$yes, 0),
              (Named<"AND", s, "rr">.Inst (Named<"SAR", s, "ri">.Inst $a, !sub(s.Bits, 1)), $yes)>;

// A carry goes straight into a sum or a difference.
multiclass Carrying<Operation op, Operation wraps, string low, string high, Size s> {
  defvar carry = (s.Type (zext (wraps s.Type:$a, $b)));
  defvar first = (Named<low, s, "rr">.Inst $a, $b);
  let Also = (op $a, $b) in {
    def : Pat<(op $x, carry), (seq first, (Named<high, s, "ri">.Inst $x, 0))>;
    def : Pat<(op (op $x, $y), carry), (seq first, (Named<high, s, "rr">.Inst $x, $y))>;
  }
}
foreach s = [L, Q] in {
  let Priority = 4 in {
    defm : Carrying<add, uaddo, "ADD", "ADC", s>;
    defm : Carrying<sub, icmp_ult, "SUB", "SBB", s>;
  }
  let Priority = 3 in foreach from = [L, Q] in
    def : Pat<(add s.Type:$x, (zext (icmp_ult from.Type:$a, $b))),
              (seq (Named<"CMP", from, "rr">.Inst $a, $b), (Named<"ADC", s, "ri">.Inst $x, 0))>;
}

//===--- Integers of several words ---===//

def : CarryChain<FlagC>;
foreach o = [Operator<add_first, "ADD">, Operator<add_next, "ADC">, Operator<sub_first, "SUB">,
             Operator<sub_next, "SBB">, Operator<cmp_first, "CMP">] in {
  def : Pat<(o.Op i64:$a, $b), (Named<o.Name, Q, "rr">.Inst $a, $b)>;
  def : Pat<(o.Op i64:$a, simm32:$c), (Named<o.Name, Q, "ri">.Inst $a, $c)>;
}
foreach o = [Operator<ult_next, "B">, Operator<uge_next, "AE">, Operator<slt_next, "L">,
             Operator<sge_next, "GE">] in
  defm : Condition<(o.Op i64:$a, $b), (SBB64rr $a, $b), o.Name>;

//===--- Bits ---===//

def high_bit : Imm<0x80000000, 0x4000000000000000> {
  let Predicate = [{ value.count_ones() == 1 }];
  let Examples = [0x80000000, 0x4000000000000000];
}

foreach s = [B, W, L, Q] in {
  defm : ZeroTest<(and s.Type:$a, $b), (Named<"TEST", s, "rr">.Inst $a, $b)>;
  let Priority = 1 in {
    defm : ZeroTest<(and s.Type:$a, s.Immediate:$c), (Named<"TEST", s, "ri">.Inst $a, $c)>;
    defm : ZeroTest<(and (s.Type loaded), s.Immediate:$c),
                    (Named<"TEST", s, "mi">.Inst $address, $c)>;
  }
}
let Priority = 2 in {
  defm : ZeroTest<(and from16:$a, uimm8:$c), (TEST8ri $a, (as_signed8 $c))>;
  defm : ZeroTest<(and (from16 loaded), uimm8:$c), (TEST8mi $address, (as_signed8 $c))>;
  defm : ZeroTest<(and i64:$a, high_bit:$c), (BT64ri $a, (lowest_set_bit $c)), "AE", "B">;
}
foreach s = [L, Q] in {
  defvar test = (Named<"BT", s, "rr">.Inst $a, $n);
  let Priority = 3 in defm : ZeroTest<(and (lshr s.Type:$a, $n), 1), test, "AE", "B">;
  defm : ZeroTest<(and s.Type:$a, (shl 1, $n)), test, "AE", "B">;
  defm : Selects<(i1 (trunc (lshr s.Type:$a, $n))), test, "B">;
}

//===--- Overflow ---===//

foreach s = [L, Q] in {
  let Also = (add $a, $b) in {
    defm : Condition<(saddo s.Type:$a, $b), (Named<"ADD", s, "rr">.Inst $a, $b), "O">;
    defm : Condition<(uaddo s.Type:$a, $b), (Named<"ADD", s, "rr">.Inst $a, $b), "B">;
  }
  let Also = (sub $a, $b) in
    defm : Condition<(ssubo s.Type:$a, $b), (Named<"SUB", s, "rr">.Inst $a, $b), "O">;
  let Also = (mul $a, $b) in
    defm : Condition<(smulo s.Type:$a, $b), (Named<"IMUL", s, "rr">.Inst $a, $b), "O">;
  defm : Condition<(umulo s.Type:$a, $b), (Named<"UMULH", s>.Inst $a, $b), "O">;
}
