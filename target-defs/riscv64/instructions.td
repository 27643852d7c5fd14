// The instructions of RV64I and the M extension, each with its compressed encodings.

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
                      AsAnother<C_ADD<(same $rd, $rs2), (seq $rs1)>>]>;
def SUB : Arithmetic<0b0100000, 0b000, OP, [InPlace<0b100011, 0b00>]> {
  let Aliases = [Syntax<(when ZERO:$rs1), "neg\t$rd, $rs2">];
}
def SLL    : Arithmetic<0b0000000, 0b001, OP>;
def SRL    : Arithmetic<0b0000000, 0b101, OP>;
def SRA    : Arithmetic<0b0100000, 0b101, OP>;
def MUL    : Arithmetic<0b0000001, 0b000, OP>;
def MULH   : Arithmetic<0b0000001, 0b001, OP>;
def MULHU  : Arithmetic<0b0000001, 0b011, OP>;
def DIV    : Arithmetic<0b0000001, 0b100, OP>;
def DIVU   : Arithmetic<0b0000001, 0b101, OP>;
def REM    : Arithmetic<0b0000001, 0b110, OP>;
def REMU   : Arithmetic<0b0000001, 0b111, OP>;

let Upper = LikeInputs in {
  def XOR : Arithmetic<0b0000000, 0b100, OP, [EitherInPlace<0b100011, 0b01>]>;
  def OR  : Arithmetic<0b0000000, 0b110, OP, [EitherInPlace<0b100011, 0b10>]>;
}
let Upper = Masked in def AND : Arithmetic<0b0000000, 0b111, OP, [EitherInPlace<0b100011, 0b11>]>;

let Upper = ZeroAbove<1> in {
  def SLT : Arithmetic<0b0000000, 0b010, OP> {
    let Aliases = [Syntax<(when ZERO:$rs2), "sltz\t$rd, $rs1">,
                   Syntax<(when ZERO:$rs1), "sgtz\t$rd, $rs2">];
  }
  def SLTU : Arithmetic<0b0000000, 0b011, OP> {
    let Aliases = [Syntax<(when ZERO:$rs1), "snez\t$rd, $rs2">];
  }
}

let Upper = SignAbove<32> in {
  def ADDW : Arithmetic<0b0000000, 0b000, OP_32, [EitherInPlace<0b100111, 0b01>]>;
  def SUBW : Arithmetic<0b0100000, 0b000, OP_32, [InPlace<0b100111, 0b00>]> {
    let Aliases = [Syntax<(when ZERO:$rs1), "negw\t$rd, $rs2">];
  }
  def SLLW  : Arithmetic<0b0000000, 0b001, OP_32>;
  def SRLW  : Arithmetic<0b0000000, 0b101, OP_32>;
  def SRAW  : Arithmetic<0b0100000, 0b101, OP_32>;
  def MULW  : Arithmetic<0b0000001, 0b000, OP_32>;
  def DIVW  : Arithmetic<0b0000001, 0b100, OP_32>;
  def DIVUW : Arithmetic<0b0000001, 0b101, OP_32>;
  def REMW  : Arithmetic<0b0000001, 0b110, OP_32>;
  def REMUW : Arithmetic<0b0000001, 0b111, OP_32>;
}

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
                                IType<0b000, OP_IMM, (fixups R_RISCV_PCREL_LO12_I:$imm)>]> {
  let Aliases = [Syntax<(when symbol:$imm), "addi\t$rd, $rs1, %pcrel_lo($imm)">,
                 Syntax<(when ZERO:$rd, ZERO:$rs1, 0:$imm), "nop">,
                 Syntax<(when ZERO:$rs1), "li\t$rd, $imm">,
                 Syntax<(when 0:$imm), "mv\t$rd, $rs1">];
  let Spellings = [Spelling<"move\t$rd, $rs1", (when 0:$imm)>];
}
def ADDIW : WithImmediate<simm12, [CI<0b001, 0b01, (when (same $rd, $rs1), simm6:$imm)>,
                                   AsAnother<C_LI>, IType<0b000, OP_IMM_32>]> {
  let Aliases = [Syntax<(when 0:$imm), "sext.w\t$rd, $rs1">];
  let Upper = SignAbove<32>;
}
let Upper = ZeroAbove<1> in {
  def SLTI : WithImmediate<simm12, [IType<0b010, OP_IMM>]>;
  def SLTIU : WithImmediate<simm12, [IType<0b011, OP_IMM>]> {
    let Aliases = [Syntax<(when 1:$imm), "seqz\t$rd, $rs1">];
  }
}
let Upper = LikeInputs in {
  def ORI : WithImmediate<simm12, [IType<0b110, OP_IMM>]>;
  def XORI : WithImmediate<simm12, [IType<0b100, OP_IMM>]> {
    let Aliases = [Syntax<(when -1:$imm), "not\t$rd, $rs1">];
  }
}
def ANDI : WithImmediate<simm12, [CBImmediate<0b10, simm6>, IType<0b111, OP_IMM>]> {
  let Aliases = [Syntax<(when 255:$imm), "zext.b\t$rd, $rs1">];
  let Upper = Masked;
}

def SLLI : WithImmediate<shamt, [CI<0b000, 0b10, (when (same $rd, $rs1))>,
                                 ShiftType<0b000000, 0b001, OP_IMM>]>;
def SRLI : WithImmediate<shamt, [CBImmediate<0b00, shamt>, ShiftType<0b000000, 0b101, OP_IMM>]>;
def SRAI : WithImmediate<shamt, [CBImmediate<0b01, shamt>, ShiftType<0b010000, 0b101, OP_IMM>]>;
let Upper = SignAbove<32> in {
  def SLLIW : WithImmediate<shamtw, [ShiftType<0b000000, 0b001, OP_IMM_32>]>;
  def SRAIW : WithImmediate<shamtw, [ShiftType<0b010000, 0b101, OP_IMM_32>]>;
}
// It shifts by one at least, so the sign that it extends is zero.
let Upper = ZeroAbove<31> in
  def SRLIW : WithImmediate<shamtw, [ShiftType<0b000000, 0b101, OP_IMM_32>]>;

def LUI : Instruction<(outs GPR:$rd), (ins uimm20:$imm), "lui\t$rd, $imm",
                      [CI<0b011, 0b01, (when (unless SP:$rd),
                                             (either Imm<1, 31>:$imm, Imm<0xfffe0, 0xfffff>:$imm))>,
                       UType<OP_LUI>]> { let Upper = SignAbove<32>; }

// These have a long form too, which assembly may ask for.
class EitherLength<string text, bits<16> short, bits<32> long>
    : Instruction<(outs), (ins), text, [ShorterIf<(when), Fixed16<short>>, Fixed32<long>]>;
def NOP : EitherLength<"nop", 0x0001, 0x00000013> { let AliasOf = ADDI; }
def UNIMP : EitherLength<"unimp", 0x0000, 0xc0001073>;

// ---- Parts of addresses

class HighPart<string mnemonic, bits<7> opcode, string modifier, Relocation relocation>
    : Instruction<(outs GPR:$rd), (ins symbol:$symbol),
                  mnemonic # "\t$rd, %" # modifier # "($symbol)",
                  [USymbolType<opcode, relocation>]>;

def AUIPC : HighPart<"auipc", OP_AUIPC, "pcrel_hi", R_RISCV_PCREL_HI20>;
let AliasOf = AUIPC in {
  def AUIPC_GOT    : HighPart<"auipc", OP_AUIPC, "got_pcrel_hi", R_RISCV_GOT_HI20>;
  def AUIPC_TLS_IE : HighPart<"auipc", OP_AUIPC, "tls_ie_pcrel_hi", R_RISCV_TLS_GOT_HI20>;
  def AUIPC_TLS_GD : HighPart<"auipc", OP_AUIPC, "tls_gd_pcrel_hi", R_RISCV_TLS_GD_HI20>;
}
let AliasOf = LUI in def LUI_TPREL : HighPart<"lui", OP_LUI, "tprel_hi", R_RISCV_TPREL_HI20>;
let AliasOf = ADDI in
  def ADDI_TPREL : Instruction<(outs GPR:$rd), (ins GPR:$rs1, symbol:$imm),
                               "addi\t$rd, $rs1, %tprel_lo($imm)",
                               [IType<0b000, OP_IMM, (fixups R_RISCV_TPREL_LO12_I:$imm)>]>;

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

let Upper = SignAbove<8>  in def LB  : Load<0b000>;
let Upper = SignAbove<16> in def LH  : Load<0b001>;
let Upper = SignAbove<32> in def LW  : Load<0b010, short = 0b010>;
let Upper = ZeroAbove<8>  in def LBU : Load<0b100>;
let Upper = ZeroAbove<16> in def LHU : Load<0b101>;
let Upper = ZeroAbove<32> in def LWU : Load<0b110>;
def LD : Load<0b011, short = 0b011>;
def SB : Store<0b000>;
def SH : Store<0b001>;
def SW : Store<0b010, short = 0b110>;
def SD : Store<0b011, short = 0b111>;

def : Moves<GPR, [(ADDI $dst, $src, 0)], [(SD $reg, $base, $offset)], [(LD $reg, $base, $offset)]>;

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

def BEQ  : Branch<0b000, "BNE", [ZeroOnRight<"beqz">], [AgainstZero<0b110, 0b000>]>;
def BNE  : Branch<0b001, "BEQ", [ZeroOnRight<"bnez">], [AgainstZero<0b111, 0b001>]>;
def BLT  : Branch<0b100, "BGE", [ZeroOnRight<"bltz">, ZeroOnLeft<"bgtz">]>;
def BGE  : Branch<0b101, "BLT", [ZeroOnLeft<"blez">, ZeroOnRight<"bgez">]>;
def BLTU : Branch<0b110, "BGEU">;
def BGEU : Branch<0b111, "BLTU">;

def JUMP : Instruction<(outs), (ins Label<SImm<30, 1>>:$target), "jump\t$target, t1",
                       [FarType<ZERO.Encoding, T1.Encoding,
                                (fixups FarJumpHigh:$target, FarJumpLow:$target)>]> {
  let Decodes = 0;
  let Parses = 0;
}
def J : Instruction<(outs), (ins Label<SImm<20, 1>>:$target), "j\t$target", [CJ, JType]> {
  let Expansion = [Always<[(JUMP $target)]>];
}

class FarCall<string text, Register link, Register through>
    : Instruction<(outs), (ins symbol:$callee), text,
                  [FarType<link.Encoding, through.Encoding, (fixups R_RISCV_CALL_PLT:$callee)>]> {
  let Decodes = 0;
}
def CALL    : FarCall<"call\t$callee", RA, RA>;
def CALL_T0 : FarCall<"call\tt0, $callee", T0, T0>;
def TAIL    : FarCall<"tail\t$callee", ZERO, T1> { let AliasOf = JUMP; }

class JumpThrough<string text, bits<4> funct4>
    : Instruction<(outs), (ins JumpTarget:$rs1), text, [CRJump<funct4>]> {
  // Assembly has `JALR_ANY`, which takes any register.
  let Decodes = 0;
  let Parses = 0;
}
def JALR : JumpThrough<"jalr\t$rs1", 0b1001>;
def JR : JumpThrough<"jr\t$rs1", 0b1000>;
let AliasOf = JR in {
  def JR_T0 : EitherLength<"jr\tt0", 0x8282, 0x00028067>;
  def RET : EitherLength<"ret", 0x8082, 0x00008067>;
}
