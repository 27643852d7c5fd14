// A small and complete target, which the tests break in one way each.

include "tablesmith.td"

foreach i = 0...15 in def R#i : Register<"r"#i, i, dwarf = i>;
foreach i = 0...3 in def F#i : Register<"f"#i, i, dwarf = !add(16, i)>;
def CC : Flags<"cc">;

def word : TypeSet<[i1, i8, i16, i32]>;
def GPR : RegisterClass<[i1, i8, i16, i32], (sequence "R%u", 0, 15)>;
def FPR : RegisterClass<[f32], (sequence "F%u", 0, 3)>;

def simm16 : SImm<16>;
def simm32 : SImm<32>;
def negated : Transform<[{ -value }]>;
def Memory : AddressMode<(parts GPR:$base, simm16:$offset),
                         [Form<(add $b, simm16:$o), (parts $b, $o)>,
                          Form<(iptr $b), (parts $b, 0)>],
                         [Syntax<(when), "$offset($base)">]>;

def R_ABS32 : Relocation<1>;
def R_REL32 : Relocation<2>;
def R_BRANCH : Relocation<3> { bits<32> Bits = {value{17...2}, 0b0000000000000000}; let Bias = 4; }

class Fields<bits<8> opcode> : Word {
  bits<4> a;  bits<4> b;  bits<16> c;
  bits<32> Inst = {c, b, a, opcode};
}
class Using<int opcode, dag names> : With<names, Fields<opcode>>;
class Wide<Relocation kind> : Word { bits<32> Inst = 0; let Fixups = (fixups kind:$symbol); }
def Distance : Word { bits<32> Inst = 0; let Fixups = (fixups R_BRANCH:$target); }
def Long : Word { bits<32> imm; bits<32> Inst = imm; }
def near : Label<SImm<16, 2>>;

class Three<string name, int opcode>
    : Instruction<(outs GPR:$a), (ins GPR:$b, GPR:$c), name#"\t$a, $b, $c", [Fields<opcode>]>;
class Two<string name, int opcode, dag results, dag inputs>
    : Instruction<results, inputs, name#"\t$a, $b", [Using<opcode, (derive 0:$c)>]>;
class One<string name, int opcode, dag results, dag inputs>
    : Instruction<results, inputs, name#"\t$a", [Using<opcode, (derive 0:$b, 0:$c)>]>;
class Access<string name, int opcode, dag results, dag inputs>
    : Instruction<results, inputs, name#"\t$a, $address",
                  [Using<opcode, (derive (seq $base):$b, (seq $offset):$c)>]>;
class Branch<string name, int opcode>
    : Instruction<(outs), (ins near:$target), name#"\t$target",
                  [Concat<[Bytes<[opcode, 0, 0, 0]>, Distance]>]>;

defvar arithmetic = [add, sub, and, or, xor, shl, lshr, ashr];
foreach i = !range(arithmetic) in {
  defvar op = arithmetic[i];
  defvar name = !toupper(!cast<string>(op));
  def name : Three<!cast<string>(op), !add(0x10, i)>;
  def : Pat<(op i32:$a, $b), (!cast<Instruction>(name) $a, $b)>;
}
def SLT : Three<"slt", 0x18>;
def SLTU : Three<"sltu", 0x19>;
def ADDI : Instruction<(outs GPR:$a), (ins GPR:$b, simm16:$c), "addi\t$a, $b, $c", [Fields<0x20>]>;
def LI : Instruction<(outs GPR:$a), (ins simm32:$imm), "li\t$a, $imm",
                     [Concat<[Using<0x21, (derive 0:$b, 0:$c)>, Long]>]>;
def LA : Instruction<(outs GPR:$a), (ins symbol:$symbol), "la\t$a, $symbol",
                     [Concat<[Using<0x22, (derive 0:$b, 0:$c)>, Wide<R_ABS32>]>]>;
def FMOV : Two<"fmov", 0x23, (outs FPR:$a), (ins FPR:$b)>;
def FLOAD : Access<"fload", 0x24, (outs FPR:$a), (ins Memory:$address)>;
def FSTORE : Access<"fstore", 0x25, (outs), (ins FPR:$a, Memory:$address)>;
def FROM_BITS : Two<"frombits", 0x26, (outs FPR:$a), (ins GPR:$b)>;

multiclass Accesses<ValueType type, int opcode> {
  def _LOAD : Access<"load"#type.Bits, opcode, (outs GPR:$a), (ins Memory:$address)>;
  def _STORE : Access<"store"#type.Bits, !add(opcode, 1), (outs), (ins GPR:$a, Memory:$address)>;
  def : Pat<(type (load Memory:$m)), (!cast<Instruction>(NAME#"_LOAD") $m)>;
  def : Pat<(store type:$a, Memory:$m), (!cast<Instruction>(NAME#"_STORE") $a, $m)>;
}
defm B : Accesses<i8, 0x30>;
defm H : Accesses<i16, 0x32>;
defm W : Accesses<i32, 0x34>;

def TEST : One<"test", 0x40, (outs), (ins GPR:$a)> { let Defs = [CC]; }
def BNZ : Branch<"bnz", 0x41> { let Uses = [CC]; let Inverse = "BZ"; }
def BZ : Branch<"bz", 0x42> { let Uses = [CC]; let Inverse = "BNZ"; }
def JUMP : Branch<"jump", 0x43>;
def JR : One<"jr", 0x44, (outs), (ins GPR:$a)>;
def CALL : One<"call", 0x45, (outs), (ins GPR:$a)>;
def TRAP : Instruction<(outs), (ins), "trap", [Bytes<[0x46, 0, 0, 0]>]>;
def NOP : Instruction<(outs), (ins), "nop", [Bytes<[0x47, 0, 0, 0]>]>;

def : Moves<GPR, [(ADDI $dst, $src, 0)], [(W_STORE $reg, $base, $offset)],
            [(W_LOAD $reg, $base, $offset)]>;
def : Moves<FPR, [(FMOV $dst, $src)], [(FSTORE $reg, $base, $offset)], [(FLOAD $reg, $base, $offset)]>;

def : Pat<(word simm32:$c), (LI $c)>;
def : Pat<(f32 simm32:$c), (FROM_BITS (LI $c))>;
def : Pat<(iptr symbol:$s), (LA $s)>;
def : Pat<(add i32:$a, simm16:$b), (ADDI $a, $b)>;
def : Pat<(icmp_slt i32:$a, $b), (SLT $a, $b)>;
def : Pat<(icmp_ult i32:$a, $b), (SLTU $a, $b)>;
def : Pat<(narrow (trunc integer:$a)), (seq $a)>;
def : Pat<(integer (zext i1:$a)), (seq $a)>;
foreach type = [i8, i16] in {
  defvar spare = !sub(32, type.Bits);
  def : Pat<(i32 (zext type:$a)), (LSHR (SHL $a, (LI spare)), (LI spare))>;
  def : Pat<(i32 (sext type:$a)), (ASHR (SHL $a, (LI spare)), (LI spare))>;
}
def : Pat<(f32 (load Memory:$m)), (FLOAD $m)>;
def : Pat<(store f32:$a, Memory:$m), (FSTORE $a, $m)>;
def : Pat<(brcond $c, $target), (seq (TEST $c), (BNZ $target))>;
def : Pat<(brind $a), (JR $a)>;
def : Pat<(tailcall $a), (JR $a)>;
def : Pat<(call $a), (CALL $a)>;
def : Pat<(trap), (TRAP)>;

def IntArgs : RegisterList<(sequence "R%u", 0, 3)>;
def FloatArgs : RegisterList<(add F0, F1)>;
def C : CallingConv<"ccc", 0> {
  let Arguments = [CCIfType<[f32], [CCAssignToReg<FloatArgs>]>, CCPromoteToType<i32>,
                   CCIfType<[i32], [CCAssignToReg<IntArgs>]>, CCAssignToStack<4, 4>];
  let Results = [CCAssignToReg<FloatArgs>, CCAssignToReg<IntArgs>];
  let CalleeSaved = CalleeSavedRegs<(sequence "R%u", 8, 12)>;
}

def : Frame {
  let StackPointer = R15;
  let Link = R14;
  let Scratch = [R13];
  let FramePointer = R12;
  let BasePointer = R11;
  let Alignment = 8;
  let SingleStepLimit = 1024;
  let Enter = [Case<(when 0:$size),
                    [(ADDI R15, R15, -8), (allocated 8), (W_STORE R14, R15, 4), (saved R14, 4),
                     (W_STORE R12, R15, 0), (saved R12, 0), (ADDI R12, R15, 0), (frame_set 0)]>];
  let Leave = [Always<[(frame_left 8), (W_LOAD R14, R15, 4), (restored R14), (W_LOAD R12, R15, 0),
                       (restored R12), (ADDI R15, R15, 8), (freed 8)]>];
  let Allocate = [Always<[(LI R13, (negated $size)), (ADD R15, R15, R13), (allocated $size)]>];
  let Free = [Always<[(LI R13, $size), (ADD R15, R15, R13), (freed $size)]>];
  let Align = [Always<[(LI R14, $mask), (AND $reg, $reg, R14)]>];
  let Address = [Case<(when simm16:$offset), [(ADDI $dst, $base, $offset)]>,
                 Always<[(LI $dst, $offset), (ADD $dst, $dst, $base)]>];
  let ProbeDownTo = [Always<[(label $again), (ADDI R15, R15, -8), (W_LOAD R14, R15, 0),
                             (SLTU R14, $limit, R15), (TEST R14), (BNZ $again),
                             (ADDI R15, $limit, 0)]>];
  let Return = [Always<[(JR R14)]>];
}

def Toy : Target {
  let Name = "toy";
  let Triple = "toy-unknown-elf";
  let DataLayout = "e-p:32:32-i64:32-n32-S64";
  let Pointer = i32;
  let Jump = JUMP;
  let Nops = [NOP];
  let InstructionAlignment = 4;
  let ElfMachine = 0xf00d;
  let Absolute32 = R_ABS32;
  let Relative32 = R_REL32;
}
