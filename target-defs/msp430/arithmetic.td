// Moves, arithmetic and shifts. An `i8` may have anything in its upper bits, and an `i1` is 0 or 1.

def : Pat<(TypeSet<[i1, narrow]> imm16:$c), (MOV_Wri $c)>;
def : Pat<(i16 symbol:$s), (MOV_Wri $s)>;

// An operation on a register, or on memory in its place, with each kind of source.
multiclass Applied<Operation op, string name, Size s, bit inMemory = 1> {
  foreach from = Sources<s>.All in foreach source = from.Trees in {
    def : Pat<(op $d, source), (Named<name, s, "r" # from.Letter>.Inst $d, $s)>;
    if !and(inMemory, !ne(from.Letter, "p")) then
      def : Pat<(store (op (load Destination:$d), source), $d),
                (Named<name, s, "m" # from.Letter>.Inst $d, $s)>;
  }
}

def negated : Transform<[{ -value }]>;
def complement : Transform<[{ !value }]>;
// The negations and the complements of what r2 and r3 give, which save a word.
def negated_constant : Imm<-8, -2> { let Predicate = [{ (-value).count_ones() == 1 }]; }
def complemented_constant : Imm<-9, -2> { let Predicate = [{ (!value).count_ones() == 1 }]; }

foreach s = [B, W] in {
  defvar type = s.Type;
  foreach from = Sources<s>.All in foreach source = from.Trees in {
    if !or(!eq(from.Letter, "m"), !eq(from.Letter, "p")) then {
      def : Pat<source, (Named<"MOV", s, "r" # from.Letter>.Inst $s)>;
      if s.IsByte then def : Pat<(i16 (zext source)), (Named<"MOV", s, "r" # from.Letter>.Inst $s)>;
    }
    if !ne(from.Letter, "p") then
      def : Pat<(store source, Destination:$d), (Named<"MOV", s, "m" # from.Letter>.Inst $d, $s)>;
  }
  defm : Applied<add, "ADD", s>;
  defm : Applied<sub, "SUB", s>;
  defm : Applied<and, "AND", s>;
  defm : Applied<or, "BIS", s>;
  defm : Applied<xor, "XOR", s>;

  foreach shorter = [(add (type negated_constant:$c), (negated $c)),
                     (and (type complemented_constant:$c), (complement $c))] in {
    defvar op = !getdagop<Operation>(shorter);
    defvar name = !if(!eq(op, add), "SUB", "BIC");
    defvar constant = !getdagarg<dag>(shorter, 0);
    defvar changed = !getdagarg<dag>(shorter, 1);
    def : Pat<(op $d, constant), (Named<name, s, "ri">.Inst $d, changed)>;
    def : Pat<(store (op (load Destination:$d), constant), $d),
              (Named<name, s, "mi">.Inst $d, changed)>;
  }
  def : Pat<(and type:$d, (xor $s, -1)), (Named<"BIC", s, "rr">.Inst $d, $s)>;
  def : Pat<(store (and (type (load Destination:$d)), (xor $s, -1)), $d),
            (Named<"BIC", s, "mr">.Inst $d, $s)>;
  def : Pat<(sub 0, type:$a), (Named<"ADD", s, "ri">.Inst (XOR_Wri $a, -1), 1)>;

  // A spilled source stays in its slot.
  foreach name = ["ADD", "ADDC", "SUB", "SUBC", "CMP", "BIT", "BIC", "BIS", "XOR", "AND"] in
    def : Fold<Named<name, s, "rr">.Inst, "rs",
               [Always<[(Named<name, s, "rm">.Inst $rd, (Source $rs, 0, 0))]>]>;
  def : Fold<Named<"MOV", s, "mr">.Inst, "rs",
             [Always<[(Named<"MOV", s, "mm">.Inst $to, (Source $rs, 0, 0))]>]>;
  foreach name = ["CMP", "BIT"] in
    def : Fold<Named<name, s, "ri">.Inst, "rd",
               [Always<[(Named<name, s, "mi">.Inst (Destination $rd, 0, 0), $imm)]>]>;
}

def : Pat<(and i1:$a, $b), (AND_Wrr $a, $b)>;
def : Pat<(or i1:$a, $b), (BIS_Wrr $a, $b)>;
def : Pat<(xor i1:$a, $b), (XOR_Wrr $a, $b)>;
def : Pat<(xor i1:$a, 1), (XOR_Wri $a, 1)>;

//===--- Conversions ---===//

def : Pat<(i16 (zext i8:$a)), (MOV_Brr $a)>;
def : Pat<(and i16:$a, 255), (MOV_Brr $a)>;
def : Pat<(i16 (sext i8:$a)), (SXT_Wr $a)>;
def : Pat<(bswap i16:$a), (SWPB_Wr $a)>;
def : Pat<(rotl i16:$a, 8), (SWPB_Wr $a)>;

//===--- Carry chains ---===//

// An instruction with one register as both operands.
class Twice<Instruction inst>
    : Macro<(outs GPR:$rd), (ins GPR:$rs), [Always<[(inst $rd, $rd)]>]> {
  let Constraints = "$rd = $rs";
  let Defs = [SR];
}
def RLA_B : Twice<ADD_Brr>;
def RLA_W : Twice<ADD_Wrr>;
let Uses = [SR] in {
  def RLC_W : Twice<ADDC_Wrr>;
  // All ones unless the carry is set.
  def BORROWED : Twice<SUBC_Wrr>;
}

defm : Applied<add_first, "ADD", W, inMemory = 0>;
defm : Applied<add_next, "ADDC", W, inMemory = 0>;
defm : Applied<sub_first, "SUB", W, inMemory = 0>;
defm : Applied<sub_next, "SUBC", W, inMemory = 0>;
def : Pat<(shl_first $a), (RLA_W $a)>;
def : Pat<(shl_next $a), (RLC_W $a)>;
def : Pat<(lshr_first $a), (seq (CLRC), (RRC_Wr $a))>;
def : Pat<(ashr_first $a), (RRA_Wr $a)>;
def : Pat<(shr_next $a), (RRC_Wr $a)>;

//===--- Shifts ---===//

class Repeated<Instruction inst, int count, dag value> {
  dag Value = !foldl(value, !range(count), shifted, i, (inst shifted));
}
class Loop<list<dag> step>
    : Macro<(outs GPR:$rd, GPR:$left), (ins GPR:$rs, GPR:$count),
            [Always<[(JMP $test), (label $again)] # step #
                    [(label $test), (SUB_Bri $left, 1), (JGE $again)]>]> {
  let Constraints = "$rd = $rs, $left = $count";
  let Defs = [SR];
}

foreach s = [B, W] in {
  defvar type = s.Type;
  defvar rla = Named<"RLA", s, "">.Inst;
  defvar rra = Named<"RRA", s, "r">.Inst;
  defvar rrc = Named<"RRC", s, "r">.Inst;
  foreach n = 1...7 in {
    def : Pat<(shl type:$a, n), Repeated<rla, n, (seq $a)>.Value>;
    def : Pat<(ashr type:$a, n), Repeated<rra, n, (seq $a)>.Value>;
    def : Pat<(lshr type:$a, n), Repeated<rra, !sub(n, 1), (seq (CLRC), (rrc $a))>.Value>;
  }
  def SHL_#s : Loop<[(rla $rd)]>;
  def ASHR_#s : Loop<[(rra $rd)]>;
  def LSHR_#s : Loop<[(CLRC), (rrc $rd)]>;
  def : Pat<(shl type:$a, $n), (Named<"SHL", s, "">.Inst $a, $n)>;
  def : Pat<(ashr type:$a, $n), (Named<"ASHR", s, "">.Inst $a, $n)>;
  def : Pat<(lshr type:$a, $n), (Named<"LSHR", s, "">.Inst $a, $n)>;
  def : Pat<(store (ashr (type (load Source:$d)), 1), $d), (Named<"RRA", s, "m">.Inst $d)>;
}
// A byte moves at once, and the bit at one end through the carry.
foreach n = 8...14 in {
  def : Pat<(shl i16:$a, n), Repeated<RLA_W, !sub(n, 8), (SWPB_Wr (MOV_Brr $a))>.Value>;
  def : Pat<(ashr i16:$a, n), Repeated<RRA_Wr, !sub(n, 8), (SXT_Wr (SWPB_Wr $a))>.Value>;
  def : Pat<(lshr i16:$a, n), Repeated<RRA_Wr, !sub(n, 8), (MOV_Brr (SWPB_Wr $a))>.Value>;
}
def : Pat<(shl i16:$a, 15), (seq (RRA_Wr $a), (RRC_Wr (MOV_Wri 0)))>;
def : Pat<(lshr i16:$a, 15), (seq (RLA_W $a), (RLC_W (MOV_Wri 0)))>;
def : Pat<(ashr i16:$a, 15), (XOR_Wri (BORROWED (RLA_W $a)), -1)>;
