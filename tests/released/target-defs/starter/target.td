// A toy processor, to be turned into yours: 32 bits, 16 registers, one word an instruction.
//
// It compiles functions that add and return numbers. `cargo build` lists the patterns to write
// next, and Tablesmith's docs/tutorial.md takes a real processor from here to Lua.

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

// Functions on immediates are Rust expressions over `value`.
def negated : Transform<[{ -value }]>;
def high16 : Transform<[{ (value + 0x8000) >> 16 & 0xffff }]>;
def low16 : Transform<[{ value as i16 as i64 }]>;

// The first form that matches an address gives the parts.
def Memory : AddressMode<(parts GPR:$base, simm16:$offset),
                         [Form<(add $b, simm16:$o), (parts $b, $o)>,
                          Form<(iptr $b), (parts $b, 0)>],
                         [Syntax<(when), "$offset($base)">]>;

// A relocation has its number in ELF. One that serves labels also has the bits that it sets.
def R_TOY_32 : Relocation<1>;
def R_TOY_PC32 : Relocation<2>;
def R_TOY_JUMP : Relocation<3> { bits<32> Bits = {0b00000000, value{25...2}}; }

// ---- Encodings
//
// A `bits` field without a value stands for the operand of the same name.

class RegisterFormat<bits<8> opcode> : Word {
  bits<4> rd;  bits<4> rs1;  bits<4> rs2;
  bits<32> Inst = {opcode, rd, rs1, rs2, 0b000000000000};
}
class ImmediateFormat<bits<8> opcode> : Word {
  bits<4> rd;  bits<4> rs1;  bits<16> imm;
  bits<32> Inst = {opcode, rd, rs1, imm};
}
class ConstantFormat<bits<8> opcode> : Word {
  bits<4> rd;  bits<16> imm;
  bits<32> Inst = {opcode, rd, 0b0000, imm};
}
class MemoryFormat<bits<8> opcode> : Word {
  bits<4> data;  bits<4> base;  bits<16> offset;
  bits<32> Inst = {opcode, data, base, offset};
}
class BareFormat<bits<8> opcode, dag relocations = (fixups)> : Word {
  bits<32> Inst = {opcode, 0b000000000000000000000000};
  let Fixups = relocations;
}

// ---- Instructions: results, inputs, assembly text and encodings

def NOP : Instruction<(outs), (ins), "nop", [BareFormat<0x00>]>;
def ADD : Instruction<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), "add\t$rd, $rs1, $rs2",
                      [RegisterFormat<0x01>]>;
def ADDI : Instruction<(outs GPR:$rd), (ins GPR:$rs1, simm16:$imm), "addi\t$rd, $rs1, $imm",
                       [ImmediateFormat<0x02>]>;
def MOVI : Instruction<(outs GPR:$rd), (ins simm16:$imm), "movi\t$rd, $imm",
                       [ConstantFormat<0x03>]>;
def MOVHI : Instruction<(outs GPR:$rd), (ins uimm16:$imm), "movhi\t$rd, $imm",
                        [ConstantFormat<0x04>]>;
def LW : Instruction<(outs GPR:$data), (ins Memory:$address), "lw\t$data, $address",
                     [MemoryFormat<0x10>]>;
def SW : Instruction<(outs), (ins GPR:$data, Memory:$address), "sw\t$data, $address",
                     [MemoryFormat<0x11>]>;
def J : Instruction<(outs), (ins Label<SImm<24, 2>>:$target), "j\t$target",
                    [BareFormat<0x20, (fixups R_TOY_JUMP:$target)>]>;
def RET : Instruction<(outs), (ins), "ret", [BareFormat<0x21>]>;

// A macro is one instruction until registers are allocated, and then the first case that applies.
def LI : Macro<(outs GPR:$rd), (ins SImm<32>:$imm),
               [Case<(when simm16:$imm), [(MOVI $rd, $imm)]>,
                Always<[(MOVHI $rd, (high16 $imm)), (ADDI $rd, $rd, (low16 $imm))]>]>;

// How the engines copy, spill and reload a register.
def : Moves<GPR, [(ADDI $dst, $src, 0)], [(SW $reg, $base, $offset)], [(LW $reg, $base, $offset)]>;

// ---- Patterns: a tree of IR operations, and the instructions for it

def word : TypeSet<[i8, i16, i32]>;

def : Pat<(TypeSet<[i1, word]> SImm<32>:$c), (LI $c)>;
def : Pat<(add word:$a, $b), (ADD $a, $b)>;
def : Pat<(add word:$a, simm16:$b), (ADDI $a, $b)>;
def : Pat<(i32 (load Memory:$m)), (LW $m)>;
def : Pat<(store i32:$a, Memory:$m), (SW $a, $m)>;

// ---- The calling convention: each argument goes down the rules until one has placed it

def ArgumentRegisters : RegisterList<(sequence "R%u", 0, 3)>;

def C : CallingConv<"ccc", 0> {
  let Arguments = [CCPromoteToType<i32>, CCAssignToReg<ArgumentRegisters>, CCAssignToStack<4, 4>];
  let Results = [CCPromoteToType<i32>, CCAssignToReg<ArgumentRegisters>];
  let CalleeSaved = CalleeSavedRegs<(sequence "R%u", 7, 13)>;
}

// ---- The frame
//
// Each step says what it does to the stack, right after the instruction that does it.

def ToyFrame : Frame {
  let StackPointer = SP;
  let FramePointer = R13;
  let BasePointer = R12;
  let Link = LR;
  let Scratch = [R6];
  let Alignment = 8;
  let SingleStepLimit = 32760;
  let Allocate = [Case<(when simm16:$size), [(ADDI SP, SP, (negated $size)), (allocated $size)]>,
                  Always<[(LI R6, (negated $size)), (ADD SP, SP, R6), (allocated $size)]>];
  let Free = [Case<(when simm16:$size), [(ADDI SP, SP, $size), (freed $size)]>,
              Always<[(LI R6, $size), (ADD SP, SP, R6), (freed $size)]>];
  let Address = [Case<(when simm16:$offset), [(ADDI $dst, $base, $offset)]>,
                 Always<[(LI $dst, $offset), (ADD $dst, $dst, $base)]>];
  let Enter = [Case<(when 0:$size), [(ADDI SP, SP, -8), (allocated 8),
                                     (SW LR, SP, 4), (saved LR, 4), (SW R13, SP, 0), (saved R13, 0),
                                     (ADDI R13, SP, 0), (frame_set 0)]>];
  let Leave = [Always<[(frame_left 8), (LW LR, SP, 4), (restored LR), (LW R13, SP, 0),
                       (restored R13), (ADDI SP, SP, 8), (freed 8)]>];
  let Return = [Always<[(RET)]>];
  // An incomplete target may leave these for later.
  let Align = [];
  let ProbeDownTo = [];
}

// ---- The target. It is named after its folder.

def Toy : Target {
  let Description = "A toy processor";
  // Missing patterns are warnings until this line goes.
  let Incomplete = 1;
  let Triple = "toy-unknown-elf";
  let DataLayout = "e-m:e-p:32:32-i64:32-n32-S64";
  let Pointer = i32;
  let Jump = J;
  let Nops = [NOP];
  let InstructionAlignment = 4;
  let ElfMachine = 0;
  let Absolute32 = R_TOY_32;
  let Relative32 = R_TOY_PC32;
}
