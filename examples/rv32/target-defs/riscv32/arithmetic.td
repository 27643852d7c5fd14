// The other rows of RV32I that compute, and the M extension.

def SUB   : Arithmetic<0b0100000, 0b000>, Gives<(sub $rs1, $rs2)>;
def SLL   : Arithmetic<0b0000000, 0b001>, Gives<(shl $rs1, (and $rs2, 31))>;
def SLT   : Arithmetic<0b0000000, 0b010>, Gives<(icmp_slt $rs1, $rs2)>;
def SLTU  : Arithmetic<0b0000000, 0b011>, Gives<(icmp_ult $rs1, $rs2)>;
def XOR   : Arithmetic<0b0000000, 0b100>, Gives<(xor $rs1, $rs2)>;
def SRL   : Arithmetic<0b0000000, 0b101>, Gives<(lshr $rs1, (and $rs2, 31))>;
def SRA   : Arithmetic<0b0100000, 0b101>, Gives<(ashr $rs1, (and $rs2, 31))>;
def OR    : Arithmetic<0b0000000, 0b110>, Gives<(or $rs1, $rs2)>;
def AND   : Arithmetic<0b0000000, 0b111>, Gives<(and $rs1, $rs2)>;

def SLTI  : Immediate<simm12, IType<0b010>>, Gives<(icmp_slt $rs1, $imm)>;
def SLTIU : Immediate<simm12, IType<0b011>>, Gives<(icmp_ult $rs1, $imm)>;
def XORI  : Immediate<simm12, IType<0b100>>, Gives<(xor $rs1, $imm)>;
def ORI   : Immediate<simm12, IType<0b110>>, Gives<(or $rs1, $imm)>;
def ANDI  : Immediate<simm12, IType<0b111>>, Gives<(and $rs1, $imm)>;
def SLLI  : Immediate<uimm5, ShiftType<0b0000000, 0b001>>, Gives<(shl $rs1, $imm)>;
def SRLI  : Immediate<uimm5, ShiftType<0b0000000, 0b101>>, Gives<(lshr $rs1, $imm)>;
def SRAI  : Immediate<uimm5, ShiftType<0b0100000, 0b101>>, Gives<(ashr $rs1, $imm)>;

class Divides<dag byZero, dag otherwise> : Gives<(select (icmp_eq $rs2, 0), byZero, otherwise)>;
defvar overflows = (and (icmp_eq $rs1, 0x80000000), (icmp_eq $rs2, -1));
def MUL    : Arithmetic<0b0000001, 0b000>, Gives<(mul $rs1, $rs2)>;
def MULH   : Arithmetic<0b0000001, 0b001>, Gives<(smulh $rs1, $rs2)>;
def MULHSU : Arithmetic<0b0000001, 0b010>,
             Gives<(slice (mul (i64 (sext $rs1)), (zext $rs2)), 32, 32)>;
def MULHU  : Arithmetic<0b0000001, 0b011>, Gives<(umulh $rs1, $rs2)>;
def DIV    : Arithmetic<0b0000001, 0b100>,
             Divides<(seq -1), (select overflows, $rs1, (sdiv $rs1, $rs2))>;
def DIVU   : Arithmetic<0b0000001, 0b101>, Divides<(seq -1), (udiv $rs1, $rs2)>;
def REM    : Arithmetic<0b0000001, 0b110>,
             Divides<(seq $rs1), (select overflows, 0, (srem $rs1, $rs2))>;
def REMU   : Arithmetic<0b0000001, 0b111>, Divides<(seq $rs1), (urem $rs1, $rs2)>;
