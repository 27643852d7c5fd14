// ORBIS32, with the instructions that the manual leaves optional.

def : PatternsOf<["instructions.td"]>;

// ---- Arithmetic

class Sum<dag value, dag right, dag carries>
    : Doing<[(set $rd, value), (set CY, carries),
             (set OV, (icmp_slt (and (xor value, $ra), (xor value, right)), 0))]>;
class Adds<dag right> : Sum<(add $ra, right), right, (uaddo $ra, right)>;
class AddsCarry<dag right>
    : Sum<(add (add $ra, right), (zext CY)), right,
          (slice (add (add (i64 (zext $ra)), (zext (i32 right))), (zext CY)), 32, 1)>;
class Product<dag right, State flag, Operation overflows>
    : Doing<[(set $rd, (mul $ra, right)), (set flag, (overflows $ra, right))]>;
class Quotient<Operation divide, State flag>
    : Doing<[(set $rd, (divide $ra, $rb)), (set flag, (icmp_eq $rb, 0))]>;

class Binop<bits<11> function>
    : Named<(outs Result:$rd), (ins GPR:$ra, GPR:$rb), "\t$rd, $ra, $rb", ThreeRegisters<function>>;
def ADD  : Binop<0x000>, Adds<(seq $rb)>;
def ADDC : Binop<0x001>, AddsCarry<(seq $rb)>;
def SUB  : Binop<0x002>, Doing<[(set $rd, (sub $ra, $rb)), (set CY, (icmp_ult $ra, $rb)),
                                (set OV, (ssubo $ra, $rb))]>;
def AND  : Binop<0x003>, Gives<(and $ra, $rb)>;
def OR   : Binop<0x004>, Gives<(or $ra, $rb)>;
def XOR  : Binop<0x005>, Gives<(xor $ra, $rb)>;
def MUL  : Binop<0x306>, Product<(seq $rb), OV, smulo>;
def MULU : Binop<0x30b>, Product<(seq $rb), CY, umulo> { let IsPattern = 0; }
def DIV  : Binop<0x309>, Quotient<sdiv, OV>;
def DIVU : Binop<0x30a>, Quotient<udiv, CY>;
def CMOV : Binop<0x00e>, Gives<(select F, $ra, $rb)>;

class WithImmediate<bits<6> opcode, Imm range = signed, Relocation low = R_OR1K_LO_16_IN_INSN>
    : Named<(outs Result:$rd), (ins GPR:$ra, range:$imm), "\t$rd, $ra, $imm",
            ImmediateFormat<opcode, (fixups low:$imm)>> {
  let Aliases = [Syntax<(when symbol:$imm), "l." # !tolower(NAME) # "\t$rd, $ra, lo($imm)">];
}
def ADDI  : WithImmediate<0x27>, Adds<(seq $imm)>;
def ADDIC : WithImmediate<0x28>, AddsCarry<(seq $imm)>;
def ANDI  : WithImmediate<0x29, unsigned, UnsignedLow>, Gives<(and $ra, $imm)>;
def ORI   : WithImmediate<0x2a, unsigned, UnsignedLow>, Gives<(or $ra, $imm)>;
def XORI  : WithImmediate<0x2b>, Gives<(xor $ra, $imm)>;
def MULI  : WithImmediate<0x2c>, Product<(seq $imm), OV, smulo>;
def MOVHI : Named<(outs Result:$rd), (ins unsigned:$imm), "\t$rd, $imm", HighFormat>,
            Gives<(shl $imm, 16)> {
  let Aliases = [Syntax<(when symbol:$imm), "l.movhi\t$rd, ha($imm)">];
}

// ---- Shifts and bits

multiclass Shift<bits<2> kind, Operation op> {
  def "" : Binop<!or(!shl(kind, 6), 0x8)>, Gives<(op $ra, (and $rb, 31))>;
  def I : Named<(outs Result:$rd), (ins GPR:$ra, count:$imm), "\t$rd, $ra, $imm",
                ShiftFormat<kind>>, Gives<(op $ra, (and $imm, 31))>;
}
defm SLL : Shift<0, shl>;
defm SRL : Shift<1, lshr>;
defm SRA : Shift<2, ashr>;
defm ROR : Shift<3, rotr>;

class Unop<bits<11> function>
    : Named<(outs Result:$rd), (ins GPR:$ra), "\t$rd, $ra", OneSource<function>>;
def EXTHS : Unop<0x00c>, Gives<(sext (i16 $ra))>;
def EXTBS : Unop<0x04c>, Gives<(sext (i8 $ra))>;
def EXTHZ : Unop<0x08c>, Gives<(zext (i16 $ra))>;
def EXTBZ : Unop<0x0cc>, Gives<(zext (i8 $ra))>;
def EXTWS : Unop<0x00d>, Gives<(seq $ra)> { let AssemblyOnly = 1; }
def EXTWZ : Unop<0x04d>, Gives<(seq $ra)> { let AssemblyOnly = 1; }
// They count from 1, and give 0 where no bit is set.
def FF1 : Unop<0x00f>, Gives<(select (icmp_eq $ra, 0), 0, (add (cttz $ra), 1))>;
def FL1 : Unop<0x10f>, Gives<(sub 32, (ctlz $ra))>;

// ---- Comparisons. An immediate is extended by its sign, for the unsigned ones too.

class Comparison<string name, int kind, Operation test> {
  string Name = "SF" # name;
  int Kind = kind;
  Operation Op = test;
}
defvar comparisons = [
  Comparison<"EQ", 0x0, icmp_eq>,   Comparison<"NE", 0x1, icmp_ne>,
  Comparison<"GTU", 0x2, icmp_ugt>, Comparison<"GEU", 0x3, icmp_uge>,
  Comparison<"LTU", 0x4, icmp_ult>, Comparison<"LEU", 0x5, icmp_ule>,
  Comparison<"GTS", 0xa, icmp_sgt>, Comparison<"GES", 0xb, icmp_sge>,
  Comparison<"LTS", 0xc, icmp_slt>, Comparison<"LES", 0xd, icmp_sle>];
foreach c = comparisons in {
  def c.Name : Named<(outs), (ins GPR:$ra, GPR:$rb), "\t$ra, $rb", TwoSources<0x39, c.Kind, 0>>,
               Doing<[(set F, (c.Op $ra, $rb))]>;
  def c.Name # I : Named<(outs), (ins GPR:$ra, simm16:$imm), "\t$ra, $imm",
                         SourceAndImmediate<0x2f, c.Kind>>, Doing<[(set F, (c.Op $ra, $imm))]>;
}

// ---- Memory

class Load<bits<6> opcode>
    : Named<(outs Result:$rd), (ins Memory:$address), "\t$rd, $address", LoadFormat<opcode>>;
def LWZ : Load<0x21>, Gives<(load $address)>;
def LWS : Load<0x22>, Gives<(load $address)> { let IsPattern = 0; }
def LBZ : Load<0x23>, Gives<(zext (i8 (load $address)))>;
def LBS : Load<0x24>, Gives<(sext (i8 (load $address)))>;
def LHZ : Load<0x25>, Gives<(zext (i16 (load $address)))>;
def LHS : Load<0x26>, Gives<(sext (i16 (load $address)))>;
def LWA : Load<0x1b>, Doing<[(set $rd, (load $address)), (set RESERVED, $address)]> {
  let IsPattern = 0;
}

class Store<bits<6> opcode>
    : Named<(outs), (ins GPR:$rb, Memory:$address), "\t$address, $rb", StoreFormat<opcode>>;
def SW : Store<0x35>, Doing<[(store $rb, $address)]>;
def SB : Store<0x36>, Doing<[(store (i8 $rb), $address)]>;
def SH : Store<0x37>, Doing<[(store (i16 $rb), $address)]>;
def SWA : Store<0x33>, Doing<[(when (icmp_eq RESERVED, $address):$holds, (store $rb, $address)),
                              (set F, $holds), (set RESERVED, -1)]>;

// ---- Jumps. The instruction after each runs too.

class ToLabel<bits<6> opcode> : Named<(outs), (ins Near:$target), "\t$target", JumpFormat<opcode>>;
class ToSymbol<string mnemonic, bits<6> opcode>
    : Instruction<(outs), (ins symbol:$target), mnemonic # "\t$target", [JumpFormat<opcode>]>;
class ToRegister<bits<6> opcode> : Named<(outs), (ins GPR:$rb), "\t$rb", IndirectFormat<opcode>>;
let DelaySlots = 1 in {
  def J    : ToLabel<0x00>, Doing<[(set PC, $target)]>;
  def BNF  : ToLabel<0x03>, Doing<[(when (xor F, 1), (set PC, $target))]>;
  def BF   : ToLabel<0x04>, Doing<[(when F, (set PC, $target))]>;
  def JAL  : ToLabel<0x01>, Doing<[(set LR, NEXT), (set PC, $target)]> { let Preference = 2; }
  def JR   : ToRegister<0x11>, Doing<[(set PC, $rb)]>;
  def JALR : ToRegister<0x12>, Doing<[(set LR, NEXT), (set PC, $rb)]>;
  def CALL : ToSymbol<"l.jal", 0x01>, Doing<[(set LR, NEXT), (set PC, (add PC, $target))]> {
    let AliasOf = JAL;
  }
  def TAIL : ToSymbol<"l.j", 0x00>, Doing<[(set PC, (add PC, $target))]> {
    let AliasOf = J;
    let Preference = -1;
  }
}

// ---- The accumulator

defvar accumulator = (join MACHI, MACLO);
class Accumulates<dag value, list<dag> flags = []>
    : Doing<[(set MACLO, (slice (i64 value):$new, 0, 32)),
             (set MACHI, (slice $new, 32, 32))] # flags>;
class WideProduct<Operation extend, dag right = (seq $rb)> {
  dag Value = (mul (i64 (extend $ra)), (extend (i32 right)));
}
class Totals<Operation op, dag product, State flag, Operation overflows>
    : Accumulates<(op accumulator, product), [(set flag, (overflows accumulator, product))]>;
class Multiplies<bits<6> opcode, bits<11> function>
    : Named<(outs), (ins GPR:$ra, GPR:$rb), "\t$ra, $rb", TwoSources<opcode, 0, function>>;
let AssemblyOnly = 1 in {
  def MULD  : Multiplies<0x38, 0x307>, Accumulates<WideProduct<sext>.Value, [(set OV, 0)]>;
  def MULDU : Multiplies<0x38, 0x30d>, Accumulates<WideProduct<zext>.Value, [(set CY, 0)]>;
  def MAC   : Multiplies<0x31, 1>, Totals<add, WideProduct<sext>.Value, OV, saddo>;
  def MSB   : Multiplies<0x31, 2>, Totals<sub, WideProduct<sext>.Value, OV, ssubo>;
  def MACU  : Multiplies<0x31, 3>, Totals<add, WideProduct<zext>.Value, CY, uaddo>;
  def MSBU  : Multiplies<0x31, 4>, Totals<sub, WideProduct<zext>.Value, CY, usubo>;
  def MACI  : Named<(outs), (ins GPR:$ra, simm16:$imm), "\t$ra, $imm", SourceAndImmediate<0x13, 0>>,
              Totals<add, WideProduct<sext, (seq $imm)>.Value, OV, saddo>;
  def MACRC : Named<(outs Result:$rd), (ins), "\t$rd", ReadAccumulator>,
              Doing<[(set $rd, MACLO), (set MACLO, 0), (set MACHI, 0)]>;
}
