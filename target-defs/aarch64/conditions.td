// Comparisons, and all that reads the flags.

// By their numbers. Each is beside its opposite.
defvar conditions = ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt",
                     "le"];

foreach number = !range(conditions) in {
  defvar cc = conditions[number];
  defvar holds = !shl(number, 12);
  defvar fails = !shl(!xor(number, 1), 12);
  defvar opposite = conditions[!xor(number, 1)];
  defvar test = ConditionHolds<number>.Test;
  def B#cc : Instruction<(outs), (ins Label19:$target), "b."#cc#"\t$target",
                         [Patched<!or(0x54000000, number), R_AARCH64_CONDBR19>]>, JumpsIf<test> {
    let Spellings = [Spelling<"b."#cc#"\t#$target">];
    let Mnemonics = ["b"#cc] # !cond(!eq(cc, "hs"): ["b.cs", "bcs"],
                                     !eq(cc, "lo"): ["b.cc", "bcc"], true: []<string>);
  }
  // A choice between whole registers serves every narrower type.
  def CSEL#cc : Instruction<(outs GPR:$rd), (ins GPR:$rn, GPR:$rm), "csel\t$rd, $rn, $rm, "#cc,
                            [RdRnRm<!or(0x9a800000, holds)>]>,
                Gives<(select test, $rn, $rm)>;
  def FCSEL#cc : Instruction<(outs FPR:$rd), (ins FPR:$rn, FPR:$rm), "fcsel\t$rd, $rn, $rm, "#cc,
                             [RdRnRm<!or(0x1e600c00, holds)>]>, Gives<(select test, $rn, $rm)>;
  // `$rm + 1` if the condition holds, and else `$rn`.
  def CINC#cc : Instruction<(outs GPR:$rd), (ins GPR:$rn, GPR:$rm),
                            "csinc\t$rd, $rn, $rm, "#opposite, [RdRnRm<!or(0x9a800400, fails)>]>,
                Gives<(select test, (add $rm, 1), $rn)> {
    let Aliases = [Syntax<(when GPRplain:$rn, (same $rn, $rm)), "cinc\t$rd, $rn, "#cc>];
  }
  def CSET#cc
      : Instruction<(outs GPR32:$rd), (ins), "cset\t$rd, "#cc, [Rd<!or(0x1a9f07e0, fails)>]>,
        Gives<test>;
  def CSETM#cc
      : Instruction<(outs GPR:$rd), (ins), "csetm\t$rd, "#cc, [Rd<!or(0xda9f03e0, fails)>]>,
        Gives<(sext test)>;
}

// All the uses of a test that holds where `compare` leaves the condition `cc`.
multiclass Decide<dag test, dag compare, string cc> {
  def : Pat<test, (seq compare, (!cast<Instruction>("CSET"#cc)))>;
  def : Pat<(brcond test, $target), (seq compare, (!cast<Instruction>("B"#cc) $target))>;
  def : Pat<(select test, anygpr:$x, $y), (seq compare, (!cast<Instruction>("CSEL"#cc) $x, $y))>;
  def : Pat<(select test, TypeSet<[f32, f64]>:$x, $y),
            (seq compare, (!cast<Instruction>("FCSEL"#cc) $x, $y))>;
}

// The further uses of a comparison of integers, in which 0 or 1 needs no register.
multiclass Adjust<dag test, dag compare, string cc> {
  defvar number = !head(!filter(at, !range(conditions), !eq(conditions[at], cc)));
  defvar opposite = conditions[!xor(number, 1)];
  defvar increment = !cast<Instruction>("CINC"#cc);
  def : Pat<(select test, 1, integer:$x), (seq compare, (increment $x, XZR))> { let Priority = 1; }
  def : Pat<(select test, integer:$x, 1),
            (seq compare, (!cast<Instruction>("CINC"#opposite) $x, XZR))>;
  def : Pat<(or i1:$x, test), (seq compare, (increment $x, XZR))>;
  def : Pat<(and i1:$x, test), (seq compare, (!cast<Instruction>("CSEL"#cc) $x, XZR))>;
  let Priority = !sub(foldsProduct, 2) in
    def : Pat<(add TypeSet<[i32, i64]>:$x, (zext test)), (seq compare, (increment $x, $x))>;
}

class Predicate<Operation op, string cc> {
  Operation Op = op;
  string Condition = cc;
}
defvar equalities = [Predicate<icmp_eq, "eq">, Predicate<icmp_ne, "ne">];
defvar orders = [Predicate<icmp_slt, "lt">, Predicate<icmp_sle, "le">, Predicate<icmp_sgt, "gt">,
                 Predicate<icmp_sge, "ge">, Predicate<icmp_ult, "lo">, Predicate<icmp_ule, "ls">,
                 Predicate<icmp_ugt, "hi">, Predicate<icmp_uge, "hs">];

foreach w = [W, X] in {
  defvar type = w.Type;
  defvar cmp = !cast<Instruction>("CMP"#w.Letter#"rr");
  defvar cmn = !cast<Instruction>("CMN"#w.Letter#"rr");
  defvar cmpImm = !cast<Instruction>("CMP"#w.Letter#"ri");
  defvar cmnImm = !cast<Instruction>("CMN"#w.Letter#"ri");
  foreach p = equalities # orders in {
    defm : Decide<(p.Op type:$a, $b), (cmp $a, $b), p.Condition>;
    defm : Decide<(p.Op type:$a, AddImm:$b), (cmpImm $a, $b), p.Condition>;
    defm : Decide<(p.Op type:$a, SubImm:$b), (cmnImm $a, (negated $b)), p.Condition>;
    defm : Adjust<(p.Op type:$a, $b), (cmp $a, $b), p.Condition>;
    defm : Adjust<(p.Op type:$a, AddImm:$b), (cmpImm $a, $b), p.Condition>;
  }
  foreach p = equalities in {
    defm : Decide<(p.Op (and type:$a, $b), 0), (!cast<Instruction>("TST"#w.Letter#"rr") $a, $b),
                  p.Condition>;
    defm : Decide<(p.Op (and type:$a, w.Bitmask:$b), 0),
                  (!cast<Instruction>("TST"#w.Letter#"ri") $a, $b), p.Condition>;
  }
  defm : Decide<(saddo type:$a, $b), (cmn $a, $b), "vs">;
  defm : Decide<(uaddo type:$a, $b), (cmn $a, $b), "hs">;
  defm : Decide<(ssubo type:$a, $b), (cmp $a, $b), "vs">;

  def CNEG#w.Letter : Instruction<(outs w.Reg:$rd), (ins w.Reg:$rn), "cneg\t$rd, $rn, mi",
                                  [RdRnRn<!or(0x5a805400, w.SF)>]>, Writes<w>,
                      Yields<type, (select FlagN, (sub 0, $rn), $rn)>;
  def : Pat<(select (icmp_slt type:$a, 0), (sub 0, type:$x), $x),
            (seq (cmpImm $a, 0), (!cast<Instruction>("CNEG"#w.Letter) $x))>;
  def : Pat<(abs type:$a), (seq (cmpImm $a, 0), (!cast<Instruction>("CNEG"#w.Letter) $a))>;
}

// A wide counter is often held against a narrow limit.
foreach p = equalities # orders in
  foreach e = !filter(e, extensions, !eq(e.From, i32)) in
    def : Pat<(brcond (p.Op i64:$a, (e.Op i32:$b)), $target),
              (seq (!cast<Instruction>("CMPX"#e.Name) $a, $b),
                   (!cast<Instruction>("B"#p.Condition) $target))>;

// A sign that is spread over its register chooses between a value and 0.
foreach w = [W, X] in {
  defvar top = !sub(w.Bits, 1);
  def : Pat<(select (icmp_slt w.Type:$a, 0), w.Type:$x, 0),
            (!cast<Instruction>("AND"#w.Letter#"asr") $x, $a, top)>;
  def : Pat<(select (icmp_sgt w.Type:$a, 0), $a, 0),
            (!cast<Instruction>("BIC"#w.Letter#"asr") $a, $a, top)>;
}

// A carry between the words of a wide sum or difference stays in the flags.
multiclass Carrying<Operation op, Operation wraps, string low, string high, int opcode> {
  // These lack the names that they have with zero for an operand.
  let Decodes = 0 in {
    def Low : TwoSources<low, !or(opcode, 0xab000000), GPRplain, GPR> {
      let Defs = [NZCV];
      let Does = [(set $rd, (op $rn, $rm))] #
                 !if(!eq(op, add), AddsFlags<i64, (seq $rm)>.Does,
                                   SubtractsFlags<i64, (seq $rm)>.Does);
    }
    def High : TwoSources<high, !or(opcode, 0x9a000000), GPR> {
      let Uses = [NZCV];
      let Does = [(set $rd, (op (op $rn, $rm), (zext (xor FlagC, !ne(op, add)))))];
    }
  }
  defvar carry = (i64 (zext (wraps i64:$a, $b)));
  defvar first = (!cast<Instruction>(NAME#"Low") $a, $b);
  defvar second = !cast<Instruction>(NAME#"High");
  let Also = (op $a, $b), Priority = !add(foldsProduct, 5) in {
    def : Pat<(op $x, carry), (seq first, (second $x, XZR))>;
    def : Pat<(op (op $x, $y), carry), (seq first, (second $x, $y))>;
  }
}
defm ADD : Carrying<add, uaddo, "adds", "adc", 0x00000000>;
defm SUB : Carrying<sub, icmp_ult, "subs", "sbc", 0x40000000>;

// A narrow value is compared in 32 bits, but a mask that is not negative makes its extension
// needless.
def NarrowMask : Imm<1, 0x7fff> { let Predicate = BitmaskW.Predicate; }
foreach p = equalities in
  defm : Decide<(p.Op (i32 (zext (and narrow:$a, NarrowMask:$b))), 0), (TSTWri $a, $b),
                p.Condition>;

// An unordered comparison sets C and V. `one` and `ueq` have no condition, so the prelude expands
// them.
foreach f = [S, D] in
  foreach p = [Predicate<fcmp_oeq, "eq">, Predicate<fcmp_une, "ne">, Predicate<fcmp_olt, "mi">,
               Predicate<fcmp_uge, "pl">, Predicate<fcmp_ole, "ls">, Predicate<fcmp_ugt, "hi">,
               Predicate<fcmp_ogt, "gt">, Predicate<fcmp_ule, "le">, Predicate<fcmp_oge, "ge">,
               Predicate<fcmp_ult, "lt">, Predicate<fcmp_ord, "vc">, Predicate<fcmp_uno, "vs">] in {
    defm : Decide<(p.Op f.Type:$a, $b), (!cast<Instruction>("FCMP"#f.Letter#"rr") $a, $b),
                  p.Condition>;
    defm : Decide<(p.Op f.Type:$a, 0), (!cast<Instruction>("FCMP"#f.Letter#"r0") $a), p.Condition>;
  }

// A condition that is in a register.
def : Pat<(brcond i1:$c, $target), (CBNZW $c, $target)>;
def : Pat<(brcond (trunc integer:$a), $target), (TBNZ $a, 0, $target)>;
def : Pat<(select i1:$c, anygpr:$x, $y), (seq (CMPWri $c, 0), (CSELne $x, $y))>;
def : Pat<(select i1:$c, TypeSet<[f32, f64]>:$x, $y), (seq (CMPWri $c, 0), (FCSELne $x, $y))>;

// Branches on zero or on one bit need no flags.
multiclass BranchOnValue<Operation test, string onZero, Instruction onBit> {
  foreach w = [W, X] in {
    def : Pat<(brcond (test w.Type:$a, 0), $target),
              (!cast<Instruction>(onZero#w.Letter) $a, $target)>;
    def : Pat<(brcond (test (and w.Type:$a, SingleBit:$c), 0), $target),
              (onBit $a, (lowest_bit $c), $target)>;
  }
  def : Pat<(brcond (test (i32 (zext (and narrow:$a, SingleBit:$c))), 0), $target),
            (onBit $a, (lowest_bit $c), $target)>;
}
defm : BranchOnValue<icmp_eq, "CBZ", TBZ>;
defm : BranchOnValue<icmp_ne, "CBNZ", TBNZ>;

foreach type = [i8, i16, i32, i64] in {
  defvar value = !if(!lt(type.Bits, 32), (i32 (sext type:$a)), (type $a));
  def : Pat<(brcond (icmp_slt value, 0), $target), (TBNZ $a, !sub(type.Bits, 1), $target)>;
  def : Pat<(brcond (icmp_sgt value, -1), $target), (TBZ $a, !sub(type.Bits, 1), $target)>;
}
