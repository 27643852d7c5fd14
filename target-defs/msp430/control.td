// Comparisons, branches, choices and calls.

// What the flags say after `cmp`, and the last link of a chain that says the same after `subc`.
class Condition<Operation test, Instruction jump, Instruction opposite, list<Operation> link = []> {
  Operation Test = test;
  Instruction Jump = jump;
  Instruction Opposite = opposite;
  list<Operation> Link = link;
}
def EQ : Condition<icmp_eq, JEQ, JNE>;
def NE : Condition<icmp_ne, JNE, JEQ>;
def LO : Condition<icmp_ult, JLO, JHS, [ult_next]>;
def HS : Condition<icmp_uge, JHS, JLO, [uge_next]>;
def LT : Condition<icmp_slt, JL, JGE, [slt_next]>;
def GE : Condition<icmp_sge, JGE, JL, [sge_next]>;

// There is no conditional move, so a macro jumps round a plain one.
class MoveIf<Condition c, dag source, Instruction move>
    : Macro<(outs GPR:$rd), !con((ins GPR:$no), source),
            [Always<[(c.Opposite $done), (move $rd, $yes), (label $done)]>]> {
  let Constraints = "$rd = $no";
  let Uses = [SR];
}
foreach c = [EQ, NE, LO, HS, LT, GE] in {
  def IF_#c#_r : MoveIf<c, (ins GPR:$yes), MOV_Wrr>;
  def IF_#c#_i : MoveIf<c, (ins imm16:$yes), MOV_Wri>;
}

class Branch<dag test, dag compare, Condition c>
    : Pat<(brcond test, $target), (seq compare, (c.Jump $target))>;

// The uses of a test other than a branch.
multiclass Valued<dag test, dag compare, Condition c> {
  defvar ifRegister = !cast<Instruction>("IF_" # !cast<string>(c) # "_r");
  defvar ifConstant = !cast<Instruction>("IF_" # !cast<string>(c) # "_i");
  def : Pat<test, (seq compare, !if(!eq(c, HS), (RLC_W (MOV_Wri 0)), (ifConstant (MOV_Wri 0), 1)))>;
  def : Pat<(select test, $yes, $no), (seq compare, (ifRegister $no, $yes))>;
  def : Pat<(select test, imm16:$yes, $no), (seq compare, (ifConstant $no, $yes))>;
}

// `cmp` takes its constant on the right only, so `a > 5` is `a >= 6`.
def successor_B : Transform<[{ (value + 1) as i8 }]>;
def successor_W : Transform<[{ (value + 1) as i16 }]>;
def below_signed_B : Imm<-128, 126>;
def below_signed_W : Imm<-32768, 32766>;
def below_unsigned : SImm<16> { let Predicate = [{ value != -1 }]; }

foreach s = [B, W] in {
  defvar type = s.Type;
  defvar destinations = [(type $d), (type (load Destination:$d))];
  foreach i = 0...1 in foreach from = [FromRegister<s>, FromConstant<s>, FromMemory<s>] in
  foreach source = from.Trees in {
    defvar to = destinations[i];
    defvar letters = ["r", "m"][i] # from.Letter;
    defvar cmp = Named<"CMP", s, letters>.Inst;
    defvar isPlain = !or(!eq(letters, "rr"), !eq(letters, "ri"));
    foreach c = [EQ, NE, LO, HS, LT, GE] in {
      // The tests for equality match both ways round.
      if !or(!ne(letters, "mr"), !not(!empty(c.Link))) then
        def : Branch<(c.Test to, source), (cmp $d, $s), c>;
      if isPlain then defm : Valued<(c.Test to, source), (cmp $d, $s), c>;
    }
    if !ne(letters, "mr") then foreach c = [EQ, NE] in
      def : Branch<(c.Test (and to, source), 0), (Named<"BIT", s, letters>.Inst $d, $s), c>;

    foreach row = [(icmp_ugt LO, HS), (icmp_ule HS, LO), (icmp_sgt LT, GE), (icmp_sle GE, LT)] in {
      defvar test = !getdagop<Operation>(row);
      defvar mirror = !getdagarg<Condition>(row, 0);
      defvar next = !getdagarg<Condition>(row, 1);
      defvar range = !if(!or(!eq(next, LO), !eq(next, HS)), below_unsigned,
                         !cast<Imm>("below_signed_" # !cast<string>(s)));
      defvar againstNext = (cmp $d, (!cast<Transform>("successor_" # !cast<string>(s)) $s));
      if !ne(from.Letter, "i") then {
        def : Branch<(test source, to), (cmp $d, $s), mirror>;
        if isPlain then defm : Valued<(test source, to), (cmp $d, $s), mirror>;
      } else if !eq(!repr(source), !repr(!head(from.Trees))) then {
        def : Branch<(test to, range:$s), againstNext, next>;
        if isPlain then defm : Valued<(test to, range:$s), againstNext, next>;
      }
    }
    if !not(s.IsByte) then def : Pat<(cmp_first to, source), (cmp $d, $s)>;
  }
}

foreach c = [LO, HS, LT, GE] in foreach from = [FromRegister<W>, FromConstant<W>] in {
  defvar link = !head(c.Link);
  defvar test = (link $d, !head(from.Trees));
  defvar compare = (Named<"SUBC", W, "r" # from.Letter>.Inst $d, $s);
  def : Branch<test, compare, c>;
  defm : Valued<test, compare, c>;
}

def : Branch<(i1 $c), (CMP_Wri $c, 0), NE>;
def : Pat<(select $c, $yes, $no), (seq (CMP_Wri $c, 0), (IF_NE_r $no, $yes))>;
def : Pat<(select $c, imm16:$yes, $no), (seq (CMP_Wri $c, 0), (IF_NE_i $no, $yes))>;

def : Pat<(call symbol:$s), (CALL_i $s)>;
def : Pat<(call $a), (CALL_r $a)>;
def : Pat<(tailcall symbol:$s), (BR_i $s)>;
def : Pat<(tailcall $a), (BR_r $a)>;
def : Pat<(brind $a), (BR_r $a)>;
def : Pat<(brind (load (add $index, symbol:$table))), (BR_t $index, $table)>;
def : Pat<(trap), (TRAP)>;
