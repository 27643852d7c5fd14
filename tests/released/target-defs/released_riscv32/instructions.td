// RV32I and the M extension, row by row from the manual's table.

class Arithmetic<bits<7> funct7, bits<3> funct3>
    : Instruction<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), !tolower(NAME) # "\t$rd, $rs1, $rs2",
                  [RType<funct7, funct3>]>;
def ADD   : Arithmetic<0b0000000, 0b000>;
def SUB   : Arithmetic<0b0100000, 0b000>;
def SLL   : Arithmetic<0b0000000, 0b001>;
def SLT   : Arithmetic<0b0000000, 0b010>;
def SLTU  : Arithmetic<0b0000000, 0b011>;
def XOR   : Arithmetic<0b0000000, 0b100>;
def SRL   : Arithmetic<0b0000000, 0b101>;
def SRA   : Arithmetic<0b0100000, 0b101>;
def OR    : Arithmetic<0b0000000, 0b110>;
def AND   : Arithmetic<0b0000000, 0b111>;
def MUL   : Arithmetic<0b0000001, 0b000>;
def MULH  : Arithmetic<0b0000001, 0b001>;
def MULHU : Arithmetic<0b0000001, 0b011>;
def DIV   : Arithmetic<0b0000001, 0b100>;
def DIVU  : Arithmetic<0b0000001, 0b101>;
def REM   : Arithmetic<0b0000001, 0b110>;
def REMU  : Arithmetic<0b0000001, 0b111>;

class Immediate<Imm range, Encoding format>
    : Instruction<(outs GPR:$rd), (ins GPR:$rs1, range:$imm), !tolower(NAME) # "\t$rd, $rs1, $imm",
                  [format]>;
def ADDI  : Immediate<simm12, IType<0b000>>;
def SLTI  : Immediate<simm12, IType<0b010>>;
def SLTIU : Immediate<simm12, IType<0b011>>;
def XORI  : Immediate<simm12, IType<0b100>>;
def ORI   : Immediate<simm12, IType<0b110>>;
def ANDI  : Immediate<simm12, IType<0b111>>;
def SLLI  : Immediate<uimm5, ShiftType<0b0000000, 0b001>>;
def SRLI  : Immediate<uimm5, ShiftType<0b0000000, 0b101>>;
def SRAI  : Immediate<uimm5, ShiftType<0b0100000, 0b101>>;
def LUI   : Instruction<(outs GPR:$rd), (ins uimm20:$imm), "lui\t$rd, $imm", [UType<>]>;

// `Upper` says what an instruction leaves in the upper bits, so that needless extensions go.
class Load<bits<3> funct3>
    : Instruction<(outs GPR:$rd), (ins Memory:$address), !tolower(NAME) # "\t$rd, $address",
                  [LoadType<funct3>]>;
def LB  : Load<0b000> { let Upper = SignAbove<8>; }
def LH  : Load<0b001> { let Upper = SignAbove<16>; }
def LW  : Load<0b010>;
def LBU : Load<0b100> { let Upper = ZeroAbove<8>; }
def LHU : Load<0b101> { let Upper = ZeroAbove<16>; }

class Store<bits<3> funct3>
    : Instruction<(outs), (ins GPR:$rs2, Memory:$address), !tolower(NAME) # "\t$rs2, $address",
                  [SType<funct3>]>;
def SB : Store<0b000>;
def SH : Store<0b001>;
def SW : Store<0b010>;

// A branch that does not reach becomes its inverse, round a jump.
class Branch<bits<3> funct3, string inverse>
    : Instruction<(outs), (ins GPR:$rs1, GPR:$rs2, Label<SImm<12, 1>>:$target),
                  !tolower(NAME) # "\t$rs1, $rs2, $target", [BType<funct3>]> {
  let Inverse = inverse;
}
def BEQ  : Branch<0b000, "BNE">;
def BNE  : Branch<0b001, "BEQ">;
def BLT  : Branch<0b100, "BGE">;
def BGE  : Branch<0b101, "BLT">;
def BLTU : Branch<0b110, "BGEU">;
def BGEU : Branch<0b111, "BLTU">;

def J : Instruction<(outs), (ins Label<SImm<20, 1>>:$target), "j\t$target",
                    [Fixed<0x0000006f, (fixups R_RISCV_JAL:$target)>]>;
def JALR : Instruction<(outs), (ins GPR:$rs1), "jalr\t$rs1", [JalrType<RA.Encoding>]>;
def JR : Instruction<(outs), (ins GPR:$rs1), "jr\t$rs1", [JalrType<ZERO.Encoding>]>;

def NOP : Instruction<(outs), (ins), "nop", [Fixed<0x00000013>]> { let AliasOf = ADDI; }
def UNIMP : Instruction<(outs), (ins), "unimp", [Fixed<0xc0001073>]>;

// `addi` adds a signed number, so the upper part is rounded to the nearest.
def high20 : Transform<[{ (value + 0x800) >> 12 & 0xfffff }]>;
def low12 : Transform<[{ value << 52 >> 52 }]>;
def LI : Macro<(outs GPR:$rd), (ins imm:$imm),
               [Case<(when simm12:$imm), [(ADDI $rd, ZERO, $imm)]>,
                Case<(when SImm<20, 12>:$imm), [(LUI $rd, (high20 $imm))]>,
                Always<[(LUI $rd, (high20 $imm)), (ADDI $rd, $rd, (low12 $imm))]>]>;

def : Moves<GPR, [(ADDI $dst, $src, 0)], [(SW $reg, $base, $offset)], [(LW $reg, $base, $offset)]>;
