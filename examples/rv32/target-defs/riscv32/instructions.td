// RV32I and the M extension, row by row from the manual's table.

class Arithmetic<bits<7> funct7, bits<3> funct3>
    : Instruction<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), !tolower(NAME) # "\t$rd, $rs1, $rs2",
                  [RType<funct7, funct3>]>;
// `Gives` and `Doing` say what an instruction does, which makes it the pattern for that.
class Computes<Operation op, dag right = (seq $rs2)> : Gives<(op $rs1, right)>;
class Divides<dag byZero, dag otherwise> : Gives<(select (icmp_eq $rs2, 0), byZero, otherwise)>;
defvar overflows = (and (icmp_eq $rs1, 0x80000000), (icmp_eq $rs2, -1));

def ADD   : Arithmetic<0b0000000, 0b000>, Computes<add>;
def SUB   : Arithmetic<0b0100000, 0b000>, Computes<sub>;
def SLL   : Arithmetic<0b0000000, 0b001>, Computes<shl, (and $rs2, 31)>;
def SLT   : Arithmetic<0b0000000, 0b010>, Computes<icmp_slt>;
def SLTU  : Arithmetic<0b0000000, 0b011>, Computes<icmp_ult>;
def XOR   : Arithmetic<0b0000000, 0b100>, Computes<xor>;
def SRL   : Arithmetic<0b0000000, 0b101>, Computes<lshr, (and $rs2, 31)>;
def SRA   : Arithmetic<0b0100000, 0b101>, Computes<ashr, (and $rs2, 31)>;
def OR    : Arithmetic<0b0000000, 0b110>, Computes<or>;
def AND   : Arithmetic<0b0000000, 0b111>, Computes<and>;
def MUL   : Arithmetic<0b0000001, 0b000>, Computes<mul>;
def MULH  : Arithmetic<0b0000001, 0b001>, Computes<smulh>;
def MULHU : Arithmetic<0b0000001, 0b011>, Computes<umulh>;
def DIV   : Arithmetic<0b0000001, 0b100>,
            Divides<(seq -1), (select overflows, $rs1, (sdiv $rs1, $rs2))>;
def DIVU  : Arithmetic<0b0000001, 0b101>, Divides<(seq -1), (udiv $rs1, $rs2)>;
def REM   : Arithmetic<0b0000001, 0b110>,
            Divides<(seq $rs1), (select overflows, 0, (srem $rs1, $rs2))>;
def REMU  : Arithmetic<0b0000001, 0b111>, Divides<(seq $rs1), (urem $rs1, $rs2)>;

class Immediate<Imm range, Encoding format>
    : Instruction<(outs GPR:$rd), (ins GPR:$rs1, range:$imm), !tolower(NAME) # "\t$rd, $rs1, $imm",
                  [format]>;
def ADDI  : Immediate<simm12, IType<0b000>>, Gives<(add $rs1, $imm)>;
def SLTI  : Immediate<simm12, IType<0b010>>, Gives<(icmp_slt $rs1, $imm)>;
def SLTIU : Immediate<simm12, IType<0b011>>, Gives<(icmp_ult $rs1, $imm)>;
def XORI  : Immediate<simm12, IType<0b100>>, Gives<(xor $rs1, $imm)>;
def ORI   : Immediate<simm12, IType<0b110>>, Gives<(or $rs1, $imm)>;
def ANDI  : Immediate<simm12, IType<0b111>>, Gives<(and $rs1, $imm)>;
def SLLI  : Immediate<uimm5, ShiftType<0b0000000, 0b001>>, Gives<(shl $rs1, $imm)>;
def SRLI  : Immediate<uimm5, ShiftType<0b0000000, 0b101>>, Gives<(lshr $rs1, $imm)>;
def SRAI  : Immediate<uimm5, ShiftType<0b0100000, 0b101>>, Gives<(ashr $rs1, $imm)>;
def LUI   : Instruction<(outs GPR:$rd), (ins uimm20:$imm), "lui\t$rd, $imm", [UType<>]>,
            Gives<(shl $imm, 12)>;

class Load<bits<3> funct3>
    : Instruction<(outs GPR:$rd), (ins Memory:$address), !tolower(NAME) # "\t$rd, $address",
                  [LoadType<funct3>]>;
def LB  : Load<0b000>, Gives<(sext (i8 (load $address)))>;
def LH  : Load<0b001>, Gives<(sext (i16 (load $address)))>;
def LW  : Load<0b010>, Gives<(load $address)>;
def LBU : Load<0b100>, Gives<(zext (i8 (load $address)))>;
def LHU : Load<0b101>, Gives<(zext (i16 (load $address)))>;

class Store<bits<3> funct3>
    : Instruction<(outs), (ins GPR:$rs2, Memory:$address), !tolower(NAME) # "\t$rs2, $address",
                  [SType<funct3>]>;
def SB : Store<0b000>, Doing<[(store (i8 $rs2), $address)]>;
def SH : Store<0b001>, Doing<[(store (i16 $rs2), $address)]>;
def SW : Store<0b010>, Doing<[(store $rs2, $address)]>;

// A branch that does not reach becomes the opposite one, round a jump.
class Branch<bits<3> funct3, Operation test>
    : Instruction<(outs), (ins GPR:$rs1, GPR:$rs2, Label<SImm<12, 1>>:$target),
                  !tolower(NAME) # "\t$rs1, $rs2, $target", [BType<funct3>]>,
      Doing<[(when (test $rs1, $rs2), (set PC, $target))]>;
def BEQ  : Branch<0b000, icmp_eq>;
def BNE  : Branch<0b001, icmp_ne>;
def BLT  : Branch<0b100, icmp_slt>;
def BGE  : Branch<0b101, icmp_sge>;
def BLTU : Branch<0b110, icmp_ult>;
def BGEU : Branch<0b111, icmp_uge>;

def J : Instruction<(outs), (ins Label<SImm<20, 1>>:$target), "j\t$target",
                    [Fixed<0x0000006f, (fixups R_RISCV_JAL:$target)>]>, Doing<[(set PC, $target)]>;
def JALR : Instruction<(outs), (ins GPR:$rs1), "jalr\t$rs1", [JalrType<RA.Encoding>]>,
           Doing<[(set RA, NEXT), (set PC, (and $rs1, -2))]>;
def JR : Instruction<(outs), (ins GPR:$rs1), "jr\t$rs1", [JalrType<ZERO.Encoding>]>,
         Doing<[(set PC, (and $rs1, -2))]>;

def NOP : Instruction<(outs), (ins), "nop", [Fixed<0x00000013>]>, Doing<[]> { let AliasOf = ADDI; }
def UNIMP : Instruction<(outs), (ins), "unimp", [Fixed<0xc0001073>]>, Doing<[(trap)]>;

// `addi` adds a signed number, so the upper part is rounded to the nearest.
def high20 : Transform<[{ (value + 0x800) >> 12 & 0xfffff }]>;
def low12 : Transform<[{ value << 52 >> 52 }]>;
def LI : Macro<(outs GPR:$rd), (ins imm:$imm),
               [Case<(when simm12:$imm), [(ADDI $rd, ZERO, $imm)]>,
                Case<(when SImm<20, 12>:$imm), [(LUI $rd, (high20 $imm))]>,
                Always<[(LUI $rd, (high20 $imm)), (ADDI $rd, $rd, (low12 $imm))]>]>;

def : Moves<GPR, [(ADDI $dst, $src, 0)], [(SW $reg, $base, $offset)], [(LW $reg, $base, $offset)]>;
