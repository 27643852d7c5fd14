// Arithmetic and branches, in the order of the manual's tables.

// ---- Shift (immediate), add, subtract, move and compare

def MOVS : Computing<(ins Low:$n), "movs\t$d, $n", Lettered<"000 00 00000 nnn ddd">,
                     Flagging<(seq $n)>>;
def left_count : Imm<1, 31>;
def right_count : Imm<1, 32>;
def count_field : Transform<[{ value & 31 }]> { let Undo = [{ (value - 1 & 31) + 1 }]; }
class ThreeAddress<string name, dag right, string last, Encoding format, Flagging does>
    : Computing<!con((ins Low:$n), right), name # "\t$d, $n, " # last, format, does> {
  let Spellings = [Spelling<name # "\t$d, " # last, (same $n, $d)>];
}
class ShiftBy<string name, string opcode, Imm range, Operation op>
    : ThreeAddress<name, (ins range:$i), "#$i",
                   With<(derive (count_field $i):$c), Lettered<"000" # opcode # "ccccc nnn ddd">>,
                   Shifted<op, (seq $i)>>;
def LSLSi : ShiftBy<"lsls", "00", left_count, shl>;
def LSRSi : ShiftBy<"lsrs", "01", right_count, lshr>;
def ASRSi : ShiftBy<"asrs", "10", right_count, ashr>;

multiclass AddOrSubtract<string name, string op, Flagging ofRegister, Flagging ofNumber> {
  def r : ThreeAddress<name, (ins Low:$m), "$m",
                       Lettered<"000110" # op # "mmm nnn ddd">, ofRegister>;
  def i3 : Computing<(ins Low:$n, imm3:$i), name # "\t$d, $n, #$i",
                     Lettered<"000111" # op # "iii nnn ddd">, ofNumber>;
  def i8 : Updating<name, (ins imm8:$i), "#$i", Lettered<"0011" # op # "ddd iiiiiiii">, ofNumber>;
}
defm ADDS : AddOrSubtract<"adds", "0", Sum<(seq $m)>, Sum<(seq $i)>>;
defm SUBS : AddOrSubtract<"subs", "1", Difference<(seq $n), (seq $m)>,
                          Difference<(seq $n), (seq $i)>>;
def MOVSi : Computing<(ins imm8:$i), "movs\t$d, #$i", Lettered<"001 00 ddd iiiiiiii">,
                      Flagging<(i32 $i)>> { let IsPattern = 0; }
def CMPi : Comparing<(ins Low:$n, imm8:$i), "cmp\t$n, #$i", [Lettered<"001 01 nnn iiiiiiii">],
                     Difference<(seq $n), (seq $i)>>;

// ---- Data processing

class DataProcessing<string opcode, Flagging does>
    : Updating<!tolower(NAME), (ins Low:$m), "$m", Lettered<"010000" # opcode # "mmm ddd">, does>;
class Testing<string opcode, Flagging does>
    : Comparing<(ins Low:$n, Low:$m), !tolower(NAME) # "\t$n, $m",
                [Lettered<"010000" # opcode # "mmm nnn">], does>;
class WithCarry<dag right>
    : Flagging<(add (add $n, right), (zext FlagC)),
               [(set FlagC, (select FlagC, (icmp_ule $r, $n), (icmp_ult $r, $n))),
                (set FlagV, (icmp_slt (and (xor $r, $n), (xor $r, right)), 0))]>;
defvar lowByte = (and $m, 255);

def ANDS : DataProcessing<"0000", Flagging<(and $n, $m)>>;
def EORS : DataProcessing<"0001", Flagging<(xor $n, $m)>>;
def LSLS : DataProcessing<"0010", Shifted<shl, lowByte>>;
def LSRS : DataProcessing<"0011", Shifted<lshr, lowByte>>;
def ASRS : DataProcessing<"0100", Shifted<ashr, lowByte>>;
def ADCS : DataProcessing<"0101", WithCarry<(seq $m)>>;
def SBCS : DataProcessing<"0110", WithCarry<(xor $m, -1)>>;
def RORS : DataProcessing<"0111", Flagging<(rotr $n, $m), [(when (icmp_ne lowByte, 0),
                                                                 (set FlagC, (slice $r, 31, 1)))]>>;
def TST : Testing<"1000", Flagging<(and $n, $m)>>;
def RSBS : Computing<(ins Low:$n), "rsbs\t$d, $n, #0", Lettered<"010000 1001 nnn ddd">,
                     Difference<(i32 0), (seq $n)>> { let Spellings = [Spelling<"negs\t$d, $n">]; }
def CMP : Comparing<(ins Any:$n, Any:$m), "cmp\t$n, $m",
                    [If<(when Low:$n, Low:$m), Lettered<"010000 1010 mmm nnn">>,
                     Lettered<"010001 01 n mmmm nnn">], Difference<(seq $n), (seq $m)>>;
def CMN : Testing<"1011", Sum<(seq $m)>>;
def ORRS : DataProcessing<"1100", Flagging<(or $n, $m)>>;
def MULS : DataProcessing<"1101", Flagging<(mul $n, $m)>> {
  let Asm = "muls\t$d, $m, $d";
  let Spellings = [Spelling<"muls\t$d, $m">, Spelling<"muls\t$d, $d, $m">];
}
def BICS : DataProcessing<"1110", Flagging<(and $n, (xor $m, -1))>>;
def MVNS : Computing<(ins Low:$n), "mvns\t$d, $n", Lettered<"010000 1111 nnn ddd">,
                     Flagging<(xor $n, -1)>>;

// ---- Any register, and no flags

def ADD : Instruction<(outs Any:$d), (ins Any:$n, Any:$m), "add\t$d, $m",
                      [Lettered<"010001 00 d mmmm ddd">]>, Gives<(add $n, $m)> {
  let Constraints = "$d = $n";
  let IsPattern = 0;
  let Aliases = [Syntax<(when SP:$m), "add\t$d, sp, $d">];
  let Spellings = [Spelling<"add\t$d, $d, $m">, Spelling<"add\t$d, $m, $d">];
}
def MOV : Instruction<(outs Any:$d), (ins Any:$m), "mov\t$d, $m",
                      [Lettered<"010001 10 d mmmm ddd">]>, Gives<(seq $m)>;
let AssemblyOnly = 1 in {
  def : Instruction<(outs Any:$d), (ins), "add\t$d, pc", [Lettered<"010001 00 d 1111 ddd">]>,
        Gives<(add $d, ahead)>;
  def : Instruction<(outs Any:$d), (ins), "mov\t$d, pc", [Lettered<"010001 10 d 1111 ddd">]>,
        Gives<ahead>;
  def : Instruction<(outs), (ins Any:$m), "add\tpc, $m", [Lettered<"010001 00 1 mmmm 111">]>,
        Doing<[(set PC, (and (add ahead, $m), -2))]>;
}

def ADD_TO_SP : Instruction<(outs Low:$d), (ins words8:$i), "add\t$d, sp, #$i",
                            [InWords<"1010 1 ddd wwwwwwww">]>, Gives<(add SP, $i)>;
class MovingStack<Operation op, string opcode, string name = !cast<string>(op)>
    : Instruction<(outs), (ins words7:$i), name # "\tsp, #$i",
                  [InWords<"1011 0000" # opcode # "wwwwwww">]>, Doing<[(set SP, (op SP, $i))]> {
  let Spellings = [Spelling<name # "\tsp, sp, #$i">];
}
def ADD_SP : MovingStack<add, "0">;
def SUB_SP : MovingStack<sub, "1">;

class Rearranging<string opcode, dag value>
    : Instruction<(outs Low:$d), (ins Low:$m), !tolower(NAME) # "\t$d, $m",
                  [Lettered<"1011" # opcode # "mmm ddd">]>, Gives<value>;
def SXTH : Rearranging<"0010 00", (sext (i16 $m))>;
def SXTB : Rearranging<"0010 01", (sext (i8 $m))>;
def UXTH : Rearranging<"0010 10", (zext (i16 $m))>;
def UXTB : Rearranging<"0010 11", (zext (i8 $m))>;
def REV : Rearranging<"1010 00", (bswap $m)>;
def REV16 : Rearranging<"1010 01", (rotr (bswap $m), 16)>;
def REVSH : Rearranging<"1010 11", (sext (bswap (i16 $m)))>;

// ---- Branches

// By their numbers. Each is beside its opposite.
defvar conditions = ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt",
                     "le"];
defvar evenConditions = [(seq FlagZ), (seq FlagC), (seq FlagN), (seq FlagV),
                         (and FlagC, (xor FlagZ, 1)), (icmp_eq FlagN, FlagV),
                         (and (icmp_eq FlagN, FlagV), (xor FlagZ, 1))];
// A signed field of so many bits counts halfwords from the instruction plus 4.
class Within<int width> : Label<Imm<!add(!shl(-1, width), 4), !add(!shl(1, width), 2), 2>>;
class Conditional<bits<4> condition> : Word {
  bits<16> Inst = {0b1101, condition, zeros8};
  let Fixups = (fixups R_ARM_THM_JUMP8:$target);
}
foreach number = !range(conditions) in {
  defvar cc = conditions[number];
  def B#cc : Instruction<(outs), (ins Within<8>:$target), "b" # cc # "\t$target",
                         [Conditional<number>]>,
             Doing<[(when (xor evenConditions[!srl(number, 1)], !and(number, 1)),
                          (set PC, $target))]> {
    let Mnemonics = ["b" # cc # ".n"] # !cond(!eq(cc, "hs"): ["bcs"], !eq(cc, "lo"): ["bcc"],
                                              true: []<string>);
  }
}

// The second halfword is the upper one.
def CallFormat : Patched<"11111 00000000000 11110 00000000000", (fixups R_ARM_THM_CALL:$target)>;
defvar links = (set LR, (or NEXT, 1));
def BL : Instruction<(outs), (ins Within<22>:$target), "bl\t$target", [CallFormat]>,
         Doing<[links, (set PC, $target)]>;
def CALL : Instruction<(outs), (ins symbol:$target), "bl\t$target", [CallFormat]>,
           Doing<[links, (set PC, (add PC, $target))]> { let AliasOf = BL; let Preference = -1; }
// Further than that, J1 and J2 are bits of the distance, each inverted unless that is negative.
def far_field
    : Transform<[{ let d = value - 4; (d ^ (!d >> 24 & 1) * 0xc00000) >> 1 & 0xffffff }]> {
  let Undo = [{ ((value ^ (!value >> 23 & 1) * 0x600000) << 40 >> 39) + 4 }];
}
def FarCallFormat : Word {
  bits<24> j;
  bits<32> Inst = {0b11, j{22}, 1, j{21}, j{10...0}, 0b11110, j{23}, j{20...11}};
}
def FAR_BL : AssemblyInstruction<(ins Within<24>:$target), "bl\t$target",
                                 [With<(derive (far_field $target):$j), FarCallFormat>]>,
             Doing<BL.Does> { let Parses = 0; let Preference = -2; }

def B : Instruction<(outs), (ins Within<11>:$target), "b\t$target",
                    [Patched<"11100 00000000000", (fixups R_ARM_THM_JUMP11:$target)>]>,
        Doing<[(set PC, $target)]> {
  let Expansion = [Always<[(BL $target)]>];
  let Mnemonics = ["b.n", "bal"];
}

// An even address asks for Arm instructions, which this processor does not have.
class Exchanging<dag address> {
  list<dag> Effects = [(set PC, (and address, -2)), (when (icmp_eq (and address, 1), 0), (trap))];
}
def BX : Instruction<(outs), (ins Any:$m), "bx\t$m", [Lettered<"010001 11 0 mmmm 000">]>,
         Doing<Exchanging<(seq $m)>.Effects>;
def BLX : Instruction<(outs), (ins Any:$m), "blx\t$m", [Lettered<"010001 11 1 mmmm 000">]>,
          Doing<[links] # Exchanging<(seq $m)>.Effects>;
def MOV_PC : Instruction<(outs), (ins Any:$m), "mov\tpc, $m", [Lettered<"010001 10 1 mmmm 111">]>,
             Doing<[(set PC, (and $m, -2))]>;
