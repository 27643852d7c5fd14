// The compressed instructions by their own names. A listing has these only for the hints, which
// stand for no base instruction.

class Compressed<dag operands, string text, Encoding encoding>
    : AssemblyInstruction<operands, "c." # text, [encoding]> {
  let Preference = -1;
  let NotUnder = [Uncompressed];
}

// Those that a base instruction's conditions already describe.
class ShortFor<dag operands, string text, dag base, dag condition = (when)>
    : Pseudo<operands, "c." # text, [base], condition> { let NotUnder = [Uncompressed]; }

def Narrow : RegisterClass<[], (sub Popular, FPR)>;
def NarrowFloat : RegisterClass<[], (sub Popular, GPR)>;
def Nonzero : RegisterClass<[], (sub GPR, ZERO)>;

// ---- With an immediate

class AnyCI<bits<3> funct3, bits<2> op> : Word {
  bits<5> rd;  bits<6> imm;
  bits<16> Inst = {funct3, imm{5}, rd, imm{4...0}, op};
}
class AnyCB<bits<2> funct2> : Word {
  bits<5> rd;  bits<6> imm;
  bits<16> Inst = {0b100, imm{5}, funct2, rd{2...0}, imm{4...0}, 0b01};
}
class WithShort<string mnemonic, RegisterClass of, Imm range, Encoding encoding>
    : Compressed<(ins of:$rd, range:$imm), mnemonic # "\t$rd, $imm", encoding>;

def nonzero6 : SImm<6> { let Predicate = [{ value != 0 }]; }
def short_upper : Imm<1, 0xfffff> { let Predicate = [{ value < 32 || value >= 0xfffe0 }]; }
def NotStack : RegisterClass<[], (sub GPR, SP)>;

def C_ADDI  : WithShort<"addi",  Nonzero,  simm6,       AnyCI<0b000, 0b01>>, Gives<(add $rd, $imm)>;
def C_ADDIW : WithShort<"addiw", Nonzero,  simm6,       AnyCI<0b001, 0b01>>,
              Extending<i32, (add $rd, $imm)>;
def C_LOAD  : WithShort<"li",    GPR,      simm6,       AnyCI<0b010, 0b01>>, Gives<(seq $imm)>;
def C_LUI   : WithShort<"lui",   NotStack, short_upper, AnyCI<0b011, 0b01>>, Doing<LUI.Does>;
def C_SLLI  : WithShort<"slli",  GPR,      UImm<6>,     AnyCI<0b000, 0b10>>, Gives<(shl $rd, $imm)>;
def C_SRLI  : WithShort<"srli",  Narrow,   UImm<6>,     AnyCB<0b00>>, Gives<(lshr $rd, $imm)>;
def C_SRAI  : WithShort<"srai",  Narrow,   UImm<6>,     AnyCB<0b01>>, Gives<(ashr $rd, $imm)>;
def C_ANDI  : WithShort<"andi",  Narrow,   simm6,       AnyCB<0b10>>, Gives<(and $rd, $imm)>;
def C_NOP_HINT : Compressed<(ins nonzero6:$imm), "nop\t$imm",
                            With<(derive (seq 0):$rd), AnyCI<0b000, 0b01>>>, Doing<[]>;
def C_ADD_TO_SP : Compressed<(ins SP:$rd, SImm<6, 4>:$imm), "addi16sp\t$rd, $imm",
                             With<(derive (seq $rd):$rs1), C_ADDI16SP>>, Gives<(add $rd, $imm)>;
def : ShortFor<(ins Narrow:$rd, SP:$rs1, Imm<4, 1020, 4>:$imm), "addi4spn\t$rd, $rs1, $imm",
               (ADDI $rd, $rs1, $imm)>;

// ---- On registers

class OnTwo<string mnemonic, bits<4> funct4>
    : Compressed<(ins GPR:$rd, Nonzero:$rs2), mnemonic # "\t$rd, $rs2", CR<funct4, (when), (seq $rs2)>>;
def C_MOVE : OnTwo<"mv", 0b1000>, Gives<(seq $rs2)>;
def C_SUM : OnTwo<"add", 0b1001>, Gives<(add $rd, $rs2)>;

foreach real = [SUB, XOR, OR, AND, SUBW, ADDW] in
  def : ShortFor<(ins Narrow:$rd, Narrow:$rs2), !tolower(!cast<string>(real)) # "\t$rd, $rs2",
                 (real $rd, $rd, $rs2)>;

// ---- Loads and stores

multiclass ShortAccess<Instruction real, int scale, RegisterClass narrow, RegisterClass any> {
  defvar mnemonic = !tolower(!cast<string>(real));
  def : ShortFor<(ins narrow:$data, Narrow:$base, UImm<5, scale>:$offset),
                 mnemonic # "\t$data, $offset($base)", (real $data, $base, $offset)>;
  def : ShortFor<(ins any:$data, SP:$base, UImm<6, scale>:$offset),
                 mnemonic # "sp\t$data, $offset($base)", (real $data, $base, $offset)>;
}
defm : ShortAccess<LW, 2, Narrow, Nonzero>;
defm : ShortAccess<LD, 3, Narrow, Nonzero>;
defm : ShortAccess<SW, 2, Narrow, GPR>;
defm : ShortAccess<SD, 3, Narrow, GPR>;
defm : ShortAccess<FLD, 3, NarrowFloat, FPR>;
defm : ShortAccess<FSD, 3, NarrowFloat, FPR>;

// ---- Control. A branch that does not reach grows, as it does by its base name.

defvar shortBranch = (ins Narrow:$rs1, Label<SImm<8, 1>>:$target);
def : ShortFor<shortBranch, "beqz\t$rs1, $target", (BEQ $rs1, ZERO, $target)>;
def : ShortFor<shortBranch, "bnez\t$rs1, $target", (BNE $rs1, ZERO, $target)>;
def : ShortFor<(ins Label<SImm<11, 1>>:$target), "j\t$target", (J $target)>;
def : ShortFor<(ins Nonzero:$rs1), "jr\t$rs1", (JALR_ANY ZERO, $rs1, 0)>;
def : ShortFor<(ins Nonzero:$rs1), "jalr\t$rs1", (JALR_ANY RA, $rs1, 0)>;
foreach real = [NOP, EBREAK, UNIMP] in def : ShortFor<(ins), real.Asm, (real)>;
