// The instructions of RV64I and the M extension, each with its compressed encodings.

include "features.td"
include "meanings.td"

// ---- Arithmetic on two registers

class Arithmetic<bits<7> funct7, bits<3> funct3, bits<7> opcode, list<Encoding> short = []>
    : Instruction<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), !tolower(NAME) # "\t$rd, $rs1, $rs2",
                  short # [RType<funct7, funct3, opcode>]>;

class AsAnother<Encoding encoding> : BorrowedIf<(when), encoding>;
class InPlace<bits<6> funct6, bits<2> funct2> : CA<funct6, funct2, (seq $rs1), (seq $rs2)>;
class EitherInPlace<bits<6> funct6, bits<2> funct2>
    : OneOf<[InPlace<funct6, funct2>,
             AsAnother<CA<funct6, funct2, (seq $rs2), (seq $rs1)>>]>;

class C_MV<dag condition, dag source>
    : CR<0b1000, (when NotZero:$rd, NotZero:$other, condition), source>;
class C_ADD<dag condition, dag source>
    : CR<0b1001, (when NotZero:$rd, NotZero:$other, condition), source>;

def ADD : Arithmetic<0b0000000, 0b000, OP,
                     [AsAnother<C_MV<(when ZERO:$rs1), (seq $rs2)>>,
                      AsAnother<C_MV<(when ZERO:$rs2), (seq $rs1)>>,
                      C_ADD<(same $rd, $rs1), (seq $rs2)>,
                      AsAnother<C_ADD<(same $rd, $rs2), (seq $rs1)>>]>, OnRegisters<add>;
def SUB : Arithmetic<0b0100000, 0b000, OP, [InPlace<0b100011, 0b00>]>, OnRegisters<sub> {
  let Aliases = [Syntax<(when ZERO:$rs1), "neg\t$rd, $rs2">];
}
def SLL    : Arithmetic<0b0000000, 0b001, OP>, Shifts<shl, i64>;
def SRL    : Arithmetic<0b0000000, 0b101, OP>, Shifts<lshr, i64>;
def SRA    : Arithmetic<0b0100000, 0b101, OP>, Shifts<ashr, i64>;

class Product<bits<3> funct3, bits<7> opcode> : Arithmetic<1, funct3, opcode>, Requires<[HasZmmul]>;
class Division<bits<3> funct3, bits<7> opcode> : Arithmetic<1, funct3, opcode>, Requires<[HasM]>;
def MUL    : Product<0b000, OP>, OnRegisters<mul>;
def MULH   : Product<0b001, OP>, OnRegisters<smulh>;
def MULHU  : Product<0b011, OP>, OnRegisters<umulh>;
def DIV    : Division<0b100, OP>, Quotient<i64>;
def DIVU   : Division<0b101, OP>, Divides<udiv, i64, (seq -1)>;
def REM    : Division<0b110, OP>, Remainder<i64>;
def REMU   : Division<0b111, OP>, Divides<urem, i64, (seq $rs1)>;

def XOR : Arithmetic<0b0000000, 0b100, OP, [EitherInPlace<0b100011, 0b01>]>, OnRegisters<xor>;
def OR  : Arithmetic<0b0000000, 0b110, OP, [EitherInPlace<0b100011, 0b10>]>, OnRegisters<or>;
def AND : Arithmetic<0b0000000, 0b111, OP, [EitherInPlace<0b100011, 0b11>]>, OnRegisters<and>;

def SLT : Arithmetic<0b0000000, 0b010, OP>, OnRegisters<icmp_slt> {
  let Aliases = [Syntax<(when ZERO:$rs2), "sltz\t$rd, $rs1">,
                 Syntax<(when ZERO:$rs1), "sgtz\t$rd, $rs2">];
}
def SLTU : Arithmetic<0b0000000, 0b011, OP>, OnRegisters<icmp_ult> {
  let Aliases = [Syntax<(when ZERO:$rs1), "snez\t$rd, $rs2">];
}

def ADDW : Arithmetic<0b0000000, 0b000, OP_32, [EitherInPlace<0b100111, 0b01>]>,
           Extending<i32, (add $rs1, $rs2)>;
def SUBW : Arithmetic<0b0100000, 0b000, OP_32, [InPlace<0b100111, 0b00>]>,
           Extending<i32, (sub $rs1, $rs2)> {
  let Aliases = [Syntax<(when ZERO:$rs1), "negw\t$rd, $rs2">];
}
def SLLW  : Arithmetic<0b0000000, 0b001, OP_32>, Shifts<shl, i32>;
def SRLW  : Arithmetic<0b0000000, 0b101, OP_32>, Shifts<lshr, i32>;
def SRAW  : Arithmetic<0b0100000, 0b101, OP_32>, Shifts<ashr, i32>;
def MULW  : Product<0b000, OP_32>, Extending<i32, (mul $rs1, $rs2)>;
def DIVW  : Division<0b100, OP_32>, Quotient<i32>;
def DIVUW : Division<0b101, OP_32>, Divides<udiv, i32, (seq -1)>;
def REMW  : Division<0b110, OP_32>, Remainder<i32>;
def REMUW : Division<0b111, OP_32>, Divides<urem, i32, (seq $rs1)>;

// ---- Arithmetic with an immediate

class WithImmediate<Imm range, list<Encoding> encodings>
    : Instruction<(outs GPR:$rd), (ins GPR:$rs1, range:$imm), !tolower(NAME) # "\t$rd, $rs1, $imm",
                  encodings>;

def C_NOP : Fixed16<0x0001>;
def C_LI : CI<0b010, 0b01, (when ZERO:$rs1, simm6:$imm)>;

def ADDI : WithImmediate<lo12, [C_ADDI4SPN,
                                ShorterIf<(when ZERO:$rd, ZERO:$rs1, 0:$imm), C_NOP>,
                                CI<0b000, 0b01, (when (same $rd, $rs1), simm6:$imm,
                                                      (unless 0:$imm))>,
                                C_LI, C_ADDI16SP, C_MV<(when 0:$imm), (seq $rs1)>,
                                IType<0b000, OP_IMM, (fixups R_RISCV_PCREL_LO12_I:$imm)>]>,
           OnImmediate<add> {
  let Aliases = [Syntax<(when symbol:$imm), "addi\t$rd, $rs1, %pcrel_lo($imm)">,
                 Syntax<(when ZERO:$rd, ZERO:$rs1, 0:$imm), "nop">,
                 Syntax<(when ZERO:$rs1), "li\t$rd, $imm">,
                 Syntax<(when 0:$imm), "mv\t$rd, $rs1">];
  let Spellings = [Spelling<"move\t$rd, $rs1", (when 0:$imm)>];
}
def ADDIW : WithImmediate<simm12, [CI<0b001, 0b01, (when (same $rd, $rs1), simm6:$imm)>,
                                   AsAnother<C_LI>, IType<0b000, OP_IMM_32>]>,
            Extending<i32, (add $rs1, $imm)> {
  let Aliases = [Syntax<(when 0:$imm), "sext.w\t$rd, $rs1">];
}
def SLTI : WithImmediate<simm12, [IType<0b010, OP_IMM>]>, OnImmediate<icmp_slt>;
def SLTIU : WithImmediate<simm12, [IType<0b011, OP_IMM>]>, OnImmediate<icmp_ult> {
  let Aliases = [Syntax<(when 1:$imm), "seqz\t$rd, $rs1">];
}
def ORI : WithImmediate<simm12, [IType<0b110, OP_IMM>]>, OnImmediate<or>;
def XORI : WithImmediate<simm12, [IType<0b100, OP_IMM>]>, OnImmediate<xor> {
  let Aliases = [Syntax<(when -1:$imm), "not\t$rd, $rs1">];
}
def ANDI : WithImmediate<simm12, [CBImmediate<0b10, simm6>, IType<0b111, OP_IMM>]>,
           OnImmediate<and> {
  let Aliases = [Syntax<(when 255:$imm), "zext.b\t$rd, $rs1">];
}

def SLLI : WithImmediate<shamt, [CI<0b000, 0b10, (when (same $rd, $rs1))>,
                                 ShiftType<0b000000, 0b001, OP_IMM>]>, OnImmediate<shl>;
def SRLI : WithImmediate<shamt, [CBImmediate<0b00, shamt>, ShiftType<0b000000, 0b101, OP_IMM>]>,
           OnImmediate<lshr>;
def SRAI : WithImmediate<shamt, [CBImmediate<0b01, shamt>, ShiftType<0b010000, 0b101, OP_IMM>]>,
           OnImmediate<ashr>;
def SLLIW : WithImmediate<shamtw, [ShiftType<0b000000, 0b001, OP_IMM_32>]>,
            Extending<i32, (shl $rs1, $imm)>;
def SRAIW : WithImmediate<shamtw, [ShiftType<0b010000, 0b101, OP_IMM_32>]>,
            Extending<i32, (ashr $rs1, $imm)>;
// It shifts by one at least, so the sign that it extends is zero.
let Upper = ZeroAbove<31> in
  def SRLIW : WithImmediate<shamtw, [ShiftType<0b000000, 0b101, OP_IMM_32>]>,
              Extending<i32, (lshr $rs1, $imm)>;

def LUI : Instruction<(outs GPR:$rd), (ins uimm20:$imm), "lui\t$rd, $imm",
                      [CI<0b011, 0b01, (when (unless SP:$rd),
                                             (either Imm<1, 31>:$imm, Imm<0xfffe0, 0xfffff>:$imm))>,
                       UType<OP_LUI>]>,
          Extending<i32, (shl $imm, 12)>;

// These have a long form too, which assembly may ask for.
class EitherLength<string text, bits<16> short, bits<32> long>
    : Instruction<(outs), (ins), text, [ShorterIf<(when), Fixed16<short>>, Fixed32<long>]>;
def NOP : EitherLength<"nop", 0x0001, 0x00000013>, Doing<[]> { let AliasOf = ADDI; }
def UNIMP : EitherLength<"unimp", 0x0000, 0xc0001073>, Doing<[(trap)]>;

// ---- Parts of addresses

class HighPart<string mnemonic, bits<7> opcode, string modifier, Relocation relocation>
    : Instruction<(outs GPR:$rd), (ins symbol:$symbol),
                  mnemonic # "\t$rd, %" # modifier # "($symbol)",
                  [USymbolType<opcode, relocation>]>;

class FromHere : Gives<(add PC, (shl $symbol, 12))>;

def AUIPC : HighPart<"auipc", OP_AUIPC, "pcrel_hi", R_RISCV_PCREL_HI20>, FromHere;
let AliasOf = AUIPC in {
  def AUIPC_GOT    : HighPart<"auipc", OP_AUIPC, "got_pcrel_hi", R_RISCV_GOT_HI20>, FromHere;
  def AUIPC_TLS_IE : HighPart<"auipc", OP_AUIPC, "tls_ie_pcrel_hi", R_RISCV_TLS_GOT_HI20>, FromHere;
  def AUIPC_TLS_GD : HighPart<"auipc", OP_AUIPC, "tls_gd_pcrel_hi", R_RISCV_TLS_GD_HI20>, FromHere;
}
def LUI_TPREL : WithSymbol<LUI, R_RISCV_TPREL_HI20>;
def ADDI_TPREL : WithSymbol<ADDI, R_RISCV_TPREL_LO12_I>;

// ---- Loads and stores
//
// `short` is the funct3 of the compressed forms, if there are any.

class Load<bits<3> funct3, int short = 0, RegisterClass data = GPR, bits<7> opcode = LOAD>
    : Instruction<(outs data:$rd), (ins Memory:$address), !tolower(NAME) # "\t$rd, $address",
                  !if(short, [CLoadStore<short, funct3, (seq $rd)>, CStackLoad<short, funct3>], [])
                  # [LoadType<funct3, opcode>]>;
class Store<bits<3> funct3, int short = 0, RegisterClass data = GPR, bits<7> opcode = STORE>
    : Instruction<(outs), (ins data:$rs2, Memory:$address), !tolower(NAME) # "\t$rs2, $address",
                  !if(short, [CLoadStore<short, funct3, (seq $rs2)>, CStackStore<short, funct3>],
                      []) # [SType<funct3, opcode>]>;

def LB  : Load<0b000>, Loads<i8, sext>;
def LH  : Load<0b001>, Loads<i16, sext>;
def LW  : Load<0b010, short = 0b010>, Loads<i32, sext>;
def LBU : Load<0b100>, Loads<i8, zext>;
def LHU : Load<0b101>, Loads<i16, zext>;
def LWU : Load<0b110>, Loads<i32, zext>;
def LD : Load<0b011, short = 0b011>, Loads<i64, sext>;
def SB : Store<0b000>, Stores<i8>;
def SH : Store<0b001>, Stores<i16>;
def SW : Store<0b010, short = 0b110>, Stores<i32>;
def SD : Store<0b011, short = 0b111>, Stores<i64>;

def : UsualMoves<GPR>;

// ---- Branches and jumps

class Branch<bits<3> funct3, string inverse, list<Syntax> aliases = [], list<Encoding> short = []>
    : Instruction<(outs), (ins GPR:$rs1, GPR:$rs2, Label<SImm<12, 1>>:$target),
                  !tolower(NAME) # "\t$rs1, $rs2, $target", short # [BType<funct3>]> {
  let Inverse = inverse;
  let Aliases = aliases;
}
class ZeroOnRight<string mnemonic> : Syntax<(when ZERO:$rs2), mnemonic # "\t$rs1, $target">;
class ZeroOnLeft<string mnemonic> : Syntax<(when ZERO:$rs1), mnemonic # "\t$rs2, $target">;
// An assembler compresses first and grows again, which leaves the zero on the right.
class AgainstZero<bits<3> short, bits<3> funct3>
    : OneOf<[CBranch<short, (when ZERO:$rs2), (seq $rs1)>,
             AsAnother<CBranch<short, (when ZERO:$rs1), (seq $rs2)>>,
             BorrowedIf<(when ZERO:$rs1, Popular:$rs2),
                        BType<funct3, (seq $rs2), (seq $rs1)>>]>;

def BEQ  : Branch<0b000, "BNE", [ZeroOnRight<"beqz">], [AgainstZero<0b110, 0b000>]>,
           JumpsIf<icmp_eq>;
def BNE  : Branch<0b001, "BEQ", [ZeroOnRight<"bnez">], [AgainstZero<0b111, 0b001>]>,
           JumpsIf<icmp_ne>;
def BLT  : Branch<0b100, "BGE", [ZeroOnRight<"bltz">, ZeroOnLeft<"bgtz">]>, JumpsIf<icmp_slt>;
def BGE  : Branch<0b101, "BLT", [ZeroOnLeft<"blez">, ZeroOnRight<"bgez">]>, JumpsIf<icmp_sge>;
def BLTU : Branch<0b110, "BGEU">, JumpsIf<icmp_ult>;
def BGEU : Branch<0b111, "BLTU">, JumpsIf<icmp_uge>;

def JUMP : Instruction<(outs), (ins Label<SImm<30, 1>>:$target), "jump\t$target, t1",
                       [FarType<ZERO.Encoding, T1.Encoding,
                                (fixups FarJumpHigh:$target, FarJumpLow:$target)>]>,
           JumpsFar<(set ZERO), (set T1), (sub $target, PC)> {
  let Decodes = 0;
  let Parses = 0;
}
def J : Instruction<(outs), (ins Label<SImm<20, 1>>:$target), "j\t$target", [CJ, JType]>,
        Doing<[(set PC, $target)]> {
  let Expansion = [Always<[(JUMP $target)]>];
}

class FarCall<string text, Register link, Register through>
    : Instruction<(outs), (ins symbol:$callee), text,
                  [FarType<link.Encoding, through.Encoding, (fixups R_RISCV_CALL_PLT:$callee)>]> {
  let Decodes = 0;
}
def CALL    : FarCall<"call\t$callee", RA, RA>, JumpsFar<(set RA), (set RA)>;
def CALL_T0 : FarCall<"call\tt0, $callee", T0, T0>, JumpsFar<(set T0), (set T0)>;
def TAIL    : FarCall<"tail\t$callee", ZERO, T1>,
              JumpsFar<(set ZERO), (set T1)> { let AliasOf = JUMP; }

class JumpThrough<string text, bits<4> funct4>
    : Instruction<(outs), (ins JumpTarget:$rs1), text,
                  [ShorterIf<(when), CRJump<funct4>>,
                   With<(derive (seq !if(funct4{0}, 1, 0)):$rd, (seq 0):$imm),
                        IType<0b000, OP_JALR>>]> {
  // Assembly has `JALR_ANY`, which takes any register.
  let Decodes = 0;
  let Parses = 0;
}
def JALR : JumpThrough<"jalr\t$rs1", 0b1001>, Links<(set RA), (seq $rs1)>;
def JR : JumpThrough<"jr\t$rs1", 0b1000>, Links<(set ZERO), (seq $rs1)>;
let AliasOf = JR in {
  def JR_T0 : EitherLength<"jr\tt0", 0x8282, 0x00028067>, Links<(set ZERO), (seq T0)>;
  def RET : EitherLength<"ret", 0x8082, 0x00008067>, Links<(set ZERO), (seq RA)>;
}
