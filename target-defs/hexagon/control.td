// Jumps and calls, and the comparisons that lead to them.

def : PatternsOf<["control.td", "instructions.td"]>;

class ToSymbol<bits<7> major, Relocation relocation = R_HEX_B22_PCREL> : Opcode<{major, 0b0000}> {
  let Fixups = (fixups relocation:$symbol);
}
def JumpWord : Opcode<0b01011000000> { let Fixups = (fixups R_HEX_B22_PCREL:$target); }

// These are never extended. Assembly and packets have branches of their own, which may be.
let Parses = 0, Decodes = 0 in {
  def JUMP : Instruction<(outs), (ins Label<SImm<22, 2>>:$target), "jump $target", [JumpWord]>,
             Doing<[(set PC, $target)]>;
  def CALL : Op<"call symbol", ToSymbol<0b0101101>>, Calls<(add PC, $symbol)>;
  def TAIL : Op<"jump symbol", ToSymbol<0b0101100>>,
             Doing<[(set PC, (add PC, $symbol))]> { let AliasOf = JUMP; }
}
def JUMPR    : Op<"jumpr Rs",          S<0b01010010100>>, Doing<[(set PC, $s)]>;
def CALLR    : Op<"callr Rs",          S<0b01010000101>>, Calls<(seq $s)>;
def CALL_TLS : Op<"call symbol@GDPLT", ToSymbol<0b0101101, R_HEX_GD_PLT_B22_PCREL>>,
               Calls<(add PC, $symbol)> {
  let AliasOf = CALL;
  let Parses = 0;
  let Decodes = 0;
}
def TAILR : Macro<(outs), (ins TailCallRegs:$s), [Always<[(JUMPR $s)]>]>;

def TLS_ADDRESS : Macro<(outs), (ins symbol:$s),
                        [Always<[(ADD_PC R0, offsetTable), (ADD_GDGOT R0, R0, $s), (CALL_TLS $s)]>]>;

// `brkpt` does nothing without a debugger, whereas a misaligned load always faults.
def TRAP : Macro<(outs), (ins), [Always<[(TFRI R28, 1), (LOADW R28, R28, 0, ?, 0)]>]>;

def : Pat<(brind $a), (JUMPR $a)>;
def : Pat<(call $a), (CALLR $a)>;
def : Pat<(call symbol:$s), (CALL $s)>;
def : Pat<(call dynamic_tls:$s), (TLS_ADDRESS $s)>;
def : Pat<(tailcall $a), (TAILR $a)>;
def : Pat<(tailcall symbol:$s), (TAIL $s)>;
def : Pat<(trap), (TRAP)>;

// Conditional jumps

class JumpIfWord<bit negate> : Opcode<{0b0101110000, negate}> {
  bits<2> u;
  let Inst{9...8} = u;
  let Fixups = (fixups R_HEX_B15_PCREL:$target);
}
class JumpIf<bit negate, string inverse>
    : Instruction<(outs), (ins PredRegs:$u, Label<SImm<15, 2>>:$target),
                  "if ("#!if(negate, "!", "")#"$u) jump:nt $target", [JumpIfWord<negate>]>,
      Doing<[(when (xor $u, negate), (set PC, $target))]> {
  let Inverse = inverse;
  let Parses = 0;
  let Decodes = 0;
}
def JUMPT : JumpIf<0, ?>;
def JUMPF : JumpIf<1, ?>;

// A compound instruction compares and jumps in one word, for some registers, small constants and
// near targets. For other operands it becomes the comparison and the jump.

class CompoundWord<bits<5> test, bit negate> : Opcode<{0b0001, test, negate, 0}> {
  bits<5> s;
  let Inst{19...16} = {s{4}, s{2...0}};
  let Fixups = (fixups R_HEX_B9_PCREL:$target);
  let When = (when CompoundRegs:$s);
}
class CompoundWithRegister<bits<2> test, bit negate> : CompoundWord<{0b010, test}, negate> {
  bits<5> t;
  let Inst{11...8} = {t{4}, t{2...0}};
  let When = (when CompoundRegs:$s, CompoundRegs:$t);
}
class CompoundWithConstant<bits<2> test, bit negate> : CompoundWord<{0b000, test}, negate> {
  bits<5> t;
  let Inst{12...8} = t;
  let When = (when CompoundRegs:$s, u5:$t);
}
class CompoundWithMinusOne<bits<2> test, bit negate> : CompoundWord<0b00011, negate> {
  let Inst{9...8} = test;
  let When = (when CompoundRegs:$s, Imm<-1, -1>:$t);
}

class Compound<string test, OperandType second, bit negate, Instruction compare,
               list<Encoding> encodings, string inverse>
    : Instruction<(outs), (ins IntRegs:$s, second:$t, Label<SImm<9, 2>>:$target),
                  "{ p0 = "#test#"; if ("#!if(negate, "!", "")#"p0.new) jump:nt $target }",
                  encodings> {
  defvar jump = !if(negate, JUMPF, JUMPT);
  let Expansion = [Always<[(compare P0, $s, $t), (jump P0, $target)]>];
  let Inverse = inverse;
  let Parses = 0;
  let Decodes = 0;
}

defvar compoundTests = [icmp_eq, icmp_sgt, icmp_ugt];
multiclass Compounds<string name, bits<2> test> {
  defvar op = compoundTests[!cast<int>(test)];
  foreach negate = [0, 1] in {
    defvar other = !if(negate, "JUMP", "JUMPN")#NAME;
    def !if(negate, "JUMPN", "JUMP")#NAME
        : Compound<name#"($s,$t)", IntRegs, negate, !cast<Instruction>("CMP"#NAME),
                   [CompoundWithRegister<test, negate>], other>,
          ComparesAndJumps<op, negate>;
    def !if(negate, "JUMPN", "JUMP")#NAME#I
        : Compound<name#"($s,#$t)", s32, negate, !cast<Instruction>("CMP"#NAME#"I"),
                   !listconcat([CompoundWithConstant<test, negate>],
                               !if(!eq(NAME, "GTU"), [], [CompoundWithMinusOne<test, negate>])),
                   other#"I">,
          ComparesAndJumps<op, negate>;
  }
}
defm EQ  : Compounds<"cmp.eq", 0b00>;
defm GT  : Compounds<"cmp.gt", 0b01>;
defm GTU : Compounds<"cmp.gtu", 0b10>;

// Comparisons. The processor tests for equal and for greater, and may negate the answer.

def one_less : Transform<[{ (value - 1) as i32 }]>;
def above_least : Imm<-2147483647, 2147483647>;
def not_zero : SImm<32> { let Predicate = [{ value != 0 }]; }

// `tree` is the instruction `test` on `operands`, as a value and as the condition of a jump.
multiclass Comparison<dag tree, string negate, string test, dag operands> {
  def : Pat<tree, !setdagop(operands, !cast<Instruction>(negate#"CMP"#test))>;
  def : Pat<(brcond tree, $target),
            !setdagop(!con(operands, (ins $target)), !cast<Instruction>("JUMP"#negate#test))>;
}
multiclass Direct<Operation op, string negate, string test> {
  defm : Comparison<(op i32:$a, $b), negate, test, (ins $a, $b)>;
  defm : Comparison<(op i32:$a, s32:$c), negate, test#"I", (ins $a, $c)>;
}
// a >= b is not b > a, and a >= c is a > c - 1.
multiclass OrEqual<Operation atLeast, Operation less, string test, Imm bound> {
  defm : Comparison<(atLeast i32:$a, $b), "N", test, (ins $b, $a)>;
  defm : Comparison<(less i32:$a, $b), "", test, (ins $b, $a)>;
  defm : Comparison<(atLeast i32:$a, bound:$c), "", test#"I", (ins $a, (one_less $c))>;
  defm : Comparison<(less i32:$a, bound:$c), "N", test#"I", (ins $a, (one_less $c))>;
}
defm : Direct<icmp_eq, "", "EQ">;
defm : Direct<icmp_ne, "N", "EQ">;
defm : Direct<icmp_sgt, "", "GT">;
defm : Direct<icmp_sle, "N", "GT">;
defm : Direct<icmp_ugt, "", "GTU">;
defm : Direct<icmp_ule, "N", "GTU">;
defm : OrEqual<icmp_sge, icmp_slt, "GT", above_least>;
defm : OrEqual<icmp_uge, icmp_ult, "GTU", not_zero>;

// Tests of bits

multiclass BitTest<dag tree, dag test> {
  def : Pat<tree, test>;
  def : Pat<(brcond tree, $target), (JUMPT test, $target)>;
}
def one_bit_past_u6 : Imm<64, 0x40000000> { let Predicate = one_bit.Predicate; }
defm : BitTest<(icmp_eq (and i32:$a, u6:$c), 0), (BITSCLRI $a, $c)>;
defm : BitTest<(icmp_ne (and i32:$a, u6:$c), 0), (NBITSCLRI $a, $c)>;
defm : BitTest<(icmp_eq (and i32:$a, one_bit_past_u6:$c), 0), (NTSTBITI $a, (trailing_zeros $c))>;
defm : BitTest<(icmp_ne (and i32:$a, one_bit_past_u6:$c), 0), (TSTBITI $a, (trailing_zeros $c))>;
