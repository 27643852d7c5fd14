// A tiny processor, to be turned into yours: 32 bits, 16 registers, one word an instruction.
//
// It is whole: it compiles, assembles, links and simulates C. Change a little at a time, and
// `cargo build` says what no longer fits. Tablesmith's docs/tutorial.md explains each part.

include "tablesmith.td"

// ---- Registers

foreach i = 0...13 in def R#i : Register<"r"#i, i, dwarf = i>;
def LR : Register<"lr", 14, dwarf = 14>;
def SP : Register<"sp", 15, dwarf = 15>;

// The types listed are legal. Wider integers are split, and floats become library calls.
// The allocator prefers the earlier registers, so those that a call destroys come first.
def GPR : RegisterClass<[i1, i8, i16, i32], (add (sequence "R%u", 0, 13), LR, SP)>;

// ---- Operands

def simm16 : SImm<16>;
def uimm16 : UImm<16>;
def Memory : BaseAndOffset<GPR, simm16, "$offset($base)">;

// A relocation has its number in ELF. One that serves labels also has the bits that it sets.
def R_TINY_32 : Relocation<1>;
def R_TINY_PC32 : Relocation<2>;
def R_TINY_BRANCH : Relocation<3> { bits<32> Bits = {0b0000000000000000, value{17...2}}; }
def R_TINY_JUMP : Relocation<4> {
  bits<32> Bits = {0b00000000, value{25...2}};
  let Fills = (sub $x, PC);
}
def R_TINY_HIGH : UpperPart<5, "%hi($x)", 16>;
def R_TINY_LOW : LowerPart<6, "%lo($x)", 16>;

// ---- Encodings

// A `bits` field without a value stands for the operand of the same name.
class Format : Word {
  bits<4> rd;  bits<4> ra;  bits<4> rb;  bits<16> imm;  bits<4> base;  bits<16> offset;
  bits<32> Inst = 0;
}
class Bare<bits<8> opcode> : Format { let Inst{31...24} = opcode; }
class OneRegister<bits<8> opcode> : Bare<opcode> { let Inst{19...16} = ra; }
class ThreeRegisters<bits<8> opcode> : Bare<opcode> { let Inst{23...12} = {rd, ra, rb}; }
class WithConstant<bits<8> opcode> : Bare<opcode> { let Inst{23...0} = {rd, ra, imm}; }
class OnlyConstant<bits<8> opcode> : WithConstant<opcode> { let ra = 0; }
class WithAddress<bits<8> opcode> : Bare<opcode> { let Inst{23...0} = {rd, base, offset}; }
class Far<bits<8> opcode> : Bare<opcode> { let Fixups = (fixups R_TINY_JUMP:$target); }
class Near<bits<8> opcode> : Bare<opcode> {
  let Inst{23...16} = {ra, rb};
  let Fixups = (fixups R_TINY_BRANCH:$target);
}

// ---- Instructions
//
// Each has results, inputs, text and an encoding. `Gives` and `Doing` say what it does. The
// compiler's patterns, the simulator and the proofs all follow from that.

class Named<dag results, dag inputs, string operands, Encoding format>
    : Instruction<results, inputs, !tolower(NAME) # operands, [format]>;

// `add` and `addi`, and so on. A shift looks at five bits of its count.
multiclass Arithmetic<bits<8> opcode, Operation op, int mask = -1> {
  def "" : Named<(outs GPR:$rd), (ins GPR:$ra, GPR:$rb), "\t$rd, $ra, $rb", ThreeRegisters<opcode>>,
           Gives<(op $ra, !if(!lt(mask, 0), (seq $rb), (and $rb, mask)))>;
  def I : Named<(outs GPR:$rd), (ins GPR:$ra, !if(!lt(mask, 0), simm16, Imm<0, mask>):$imm),
                "\t$rd, $ra, $imm", WithConstant<!add(opcode, 0x10)>>, Gives<(op $ra, $imm)>;
}
defm ADD : Arithmetic<0x10, add>;
defm SUB : Arithmetic<0x11, sub>;
defm MUL : Arithmetic<0x12, mul>;
defm AND : Arithmetic<0x13, and>;
defm OR  : Arithmetic<0x14, or>;
defm XOR : Arithmetic<0x15, xor>;
defm SHL : Arithmetic<0x16, shl, 31>;
defm SHR : Arithmetic<0x17, lshr, 31>;
defm SAR : Arithmetic<0x18, ashr, 31>;

def MOVI  : Named<(outs GPR:$rd), (ins simm16:$imm), "\t$rd, $imm", OnlyConstant<0x30>>,
            Gives<(seq $imm)>;
def MOVHI : Named<(outs GPR:$rd), (ins uimm16:$imm), "\t$rd, $imm", OnlyConstant<0x31>>,
            Gives<(shl $imm, 16)>;

multiclass Accesses<bits<8> opcode, ValueType type> {
  def LD#NAME : Named<(outs GPR:$rd), (ins Memory:$at), "\t$rd, $at", WithAddress<opcode>>,
                Gives<(zext (type (load $at)))>;
  def ST#NAME : Named<(outs), (ins GPR:$rd, Memory:$at), "\t$rd, $at",
                      WithAddress<!add(opcode, 8)>>, Doing<[(store (type $rd), $at)]>;
}
defm B : Accesses<0x40, i8>;
defm H : Accesses<0x41, i16>;
defm W : Accesses<0x42, i32>;

class Branch<bits<8> opcode, Operation test>
    : Named<(outs), (ins GPR:$ra, GPR:$rb, Label<SImm<16, 2>>:$target), "\t$ra, $rb, $target",
            Near<opcode>>, Doing<[(when (test $ra, $rb), (set PC, $target))]>;
def BEQ  : Branch<0x50, icmp_eq>;
def BNE  : Branch<0x51, icmp_ne>;
def BLT  : Branch<0x52, icmp_slt>;
def BGE  : Branch<0x53, icmp_sge>;
def BLTU : Branch<0x54, icmp_ult>;
def BGEU : Branch<0x55, icmp_uge>;

// To `Does`, a label is its address, and a symbol is what its relocation `Fills` in.
def J     : Named<(outs), (ins Label<SImm<24, 2>>:$target), "\t$target", Far<0x60>>,
            Doing<[(set PC, $target)]>;
def CALL  : Named<(outs), (ins symbol:$target), "\t$target", Far<0x61>>,
            Doing<[(set LR, NEXT), (set PC, (add PC, $target))]>;
def JR    : Named<(outs), (ins GPR:$ra), "\t$ra", OneRegister<0x62>>, Doing<[(set PC, $ra)]>;
def CALLR : Named<(outs), (ins GPR:$ra), "\t$ra", OneRegister<0x63>>,
            Doing<[(set LR, NEXT), (set PC, $ra)]>;

def TRAP : Named<(outs), (ins), "", Bare<0x00>>, Doing<[(trap)]>;
def NOP  : Named<(outs), (ins), "", Bare<0x01>>, Doing<[]>;
def SYS  : Named<(outs), (ins), "", Bare<0x02>>, Doing<[(trap)]>;

// ---- What the library makes of those

defm LI : ConstantsFromParts<i32, MOVHI, ADDI>;
defm LA : SymbolsFromParts<MOVHI, ADDI, R_TINY_HIGH, R_TINY_LOW>;
def : UsualMoves<GPR>;

// ---- The ABI

def Arguments : RegisterList<(sequence "R%u", 0, 3)>;
def Saved : CalleeSavedRegs<(sequence "R%u", 8, 13)>;
defm Standard : UsualConventions<i32, Arguments, Arguments, Saved, alignment = 8>;
def : UsualFrame<i32, stack = SP, frame = R13, link = LR, scratch = [R7], alignment = 8>;

// `sys` asks the simulator for the call whose number is in r6, such as `write` or `exit`.
def : Host<(SYS), R6, [R0, R1, R2, R3, R4, R5], R0, genericCalls32>;
defm : Newlib<longDouble = f128>;

// ---- The target. It is named after its folder.

def Tiny : Target {
  let Description = "A tiny processor";
  let Triple = "tiny-unknown-elf";
  // clang does not know it, so C gets the types of a processor that clang does know.
  let FrontEnd = "sparcel-unknown-elf";
  let FrontEndDifferences = ["i128", "f128"];
  let Macros = ["__tiny__"];
  let DataLayout = "e-m:e-p:32:32-i64:64-n32-S64";
  let Pointer = i32;
  let Jump = J;
  let Nops = [NOP];
  let InstructionAlignment = 4;
  let ElfMachine = 0x7474;
  let Absolute32 = R_TINY_32;
  let Relative32 = R_TINY_PC32;
}
