// The extensions for bits: Zba's sums for addresses, Zbb's basic operations and Zbs's single bits.

def : PatternsOf<["bits.td"]>;

class OfBits<NamedFeature feature, bits<7> funct7, bits<3> funct3, bits<7> opcode = OP>
    : Arithmetic<funct7, funct3, opcode>, Requires<[feature]> {
  let Asm = Dotted<NAME>.Mnemonic # "\t$rd, $rs1, $rs2";
}
class ByCount<NamedFeature feature, bits<6> funct6, bits<3> funct3, bits<7> opcode = OP_IMM,
              Imm range = UImm<6>>
    : WithImmediate<range, [ShiftType<funct6, funct3, opcode>]>, Requires<[feature]> {
  let Asm = Dotted<NAME>.Mnemonic # "\t$rd, $rs1, $imm";
}
class OfOne<NamedFeature feature, string mnemonic, bits<12> funct12, bits<3> funct3, bits<7> opcode>
    : Instruction<(outs GPR:$rd), (ins GPR:$rs1), mnemonic # "\t$rd, $rs1",
                  [R1Type<funct12{11...5}, funct12{4...0}, funct3, opcode>]>, Requires<[feature]>;

// Where assembly has not asked for an extension, the names of its instructions that extend a value
// stand for two shifts.
class AskedFor<string name>
    : Setting<[".option arch, *+" # name # "*"] #
              !foreach(start, compressedArchitectures, start # "*_" # name # "*"),
              [".option arch, *-" # name # "*"]>;
def WithZba : AskedFor<"zba">;
def WithZbb : AskedFor<"zbb">;

// ---- Zba

defvar lowWord = (zext (i32 $rs1));

def ADD_UW : OfBits<HasZba, 0b0000100, 0b000, OP_32>, Gives<(add lowWord, $rs2)>;
foreach n = 1...3 in {
  def SH#n#ADD : OfBits<HasZba, 0b0010000, !mul(n, 2)>, Gives<(add (shl $rs1, n), $rs2)>;
  def SH#n#ADD_UW : OfBits<HasZba, 0b0010000, !mul(n, 2), OP_32>,
                    Gives<(add (shl lowWord, n), $rs2)>;
}
def SLLI_UW : ByCount<HasZba, 0b000010, 0b001, OP_IMM_32>, Gives<(shl lowWord, $imm)>;

let Replaces = ZEXT_W, Under = [WithZba], AliasOf = ADD_UW in
  def ZEXT_W_ZBA : OfOne<HasZba, "zext.w", 0x080, 0b000, OP_32>, Gives<lowWord>;

// The optimiser writes the extension of a word as a mask.
defvar maskedWord = (and i64:$a, 0xffffffff);
def : Pat<(add maskedWord, $b), (ADD_UW $a, $b)>;
def : Pat<(shl maskedWord, shamtw:$n), (SLLI_UW $a, $n)>;
def : Pat<maskedWord, (ZEXT_W $a)>, Requires<[HasZba]>;
foreach n = 1...3 in {
  def : Pat<(add (shl maskedWord, n), $b), (!cast<Instruction>("SH" # n # "ADD_UW") $a, $b)>;
  def : Pat<(mul integer:$a, !add(!shl(1, n), 1)), (!cast<Instruction>("SH" # n # "ADD") $a, $a)>;
}

// ---- Zbb

defvar inverted = (xor $rs2, -1);
def ANDN : OfBits<HasZbb, 0b0100000, 0b111>, Gives<(and $rs1, inverted)>;
def ORN  : OfBits<HasZbb, 0b0100000, 0b110>, Gives<(or $rs1, inverted)>;
def XNOR : OfBits<HasZbb, 0b0100000, 0b100>, Gives<(xor (xor $rs1, $rs2), -1)>;

def MIN  : OfBits<HasZbb, 0b0000101, 0b100>, OnRegisters<smin>;
def MINU : OfBits<HasZbb, 0b0000101, 0b101>, OnRegisters<umin>;
def MAX  : OfBits<HasZbb, 0b0000101, 0b110>, OnRegisters<smax>;
def MAXU : OfBits<HasZbb, 0b0000101, 0b111>, OnRegisters<umax>;
// Extending the sign keeps the unsigned order too.
foreach op = [smin, smax, umin, umax] in
  def : Expand<(op word:$a, $b), (trunc (op (i64 (sext $a)), (sext $b)))>, Requires<[HasZbb]>;
def : Pat<(abs i64:$a), (MAX $a, (SUB ZERO, $a))>;

multiclass Counting<Operation op, bits<12> funct12> {
  def "" : OfOne<HasZbb, !tolower(NAME), funct12, 0b001, OP_IMM>, Gives<(op $rs1)>;
  def W : OfOne<HasZbb, !tolower(NAME) # "w", funct12, 0b001, OP_IMM_32>,
          Extending<i32, (op $rs1)>;
}
defm CLZ  : Counting<ctlz, 0x600>;
defm CTZ  : Counting<cttz, 0x601>;
defm CPOP : Counting<ctpop, 0x602>;
// qemu before version 8 counts on into the upper word, unless that is the extension of the lower.
def : Pat<(cttz i32:$a), (CTZW (SEXT_W $a))>;

let Under = [WithZbb] in {
  let Replaces = SEXT_B in
    def SEXT_B_ZBB : OfOne<HasZbb, "sext.b", 0x604, 0b001, OP_IMM>, Extending<i8, (seq $rs1)>;
  let Replaces = SEXT_H in
    def SEXT_H_ZBB : OfOne<HasZbb, "sext.h", 0x605, 0b001, OP_IMM>, Extending<i16, (seq $rs1)>;
  let Replaces = ZEXT_H in
    def ZEXT_H_ZBB : OfOne<HasZbb, "zext.h", 0x080, 0b100, OP_32>, Gives<(zext (i16 $rs1))>;
}
def : Pat<(and TypeSet<[i32, i64]>:$a, 0xffff), (ZEXT_H $a)>, Requires<[HasZbb]>;

def ROL  : OfBits<HasZbb, 0b0110000, 0b001>, OnRegisters<rotl>;
def ROR  : OfBits<HasZbb, 0b0110000, 0b101>, OnRegisters<rotr>;
def ROLW : OfBits<HasZbb, 0b0110000, 0b001, OP_32>, Extending<i32, (rotl $rs1, $rs2)>;
def RORW : OfBits<HasZbb, 0b0110000, 0b101, OP_32>, Extending<i32, (rotr $rs1, $rs2)>;
def RORI  : ByCount<HasZbb, 0b011000, 0b101>, OnImmediate<rotr>;
def RORIW : ByCount<HasZbb, 0b011000, 0b101, OP_IMM_32, UImm<5>>,
            Extending<i32, (rotr $rs1, $imm)>;
def sixty_four_less : Transform<[{ 64 - value }]>;
def : Pat<(rotl i64:$a, shamt:$n), (RORI $a, (sixty_four_less $n))>;
def : Pat<(rotl i32:$a, shamtw:$n), (RORIW $a, (thirty_two_less $n))>;

def REV8 : OfOne<HasZbb, "rev8", 0x6b8, 0b101, OP_IMM>, Gives<(bswap $rs1)>;
def : Pat<(bswap i32:$a), (SRAI_TO_WORD (REV8 $a), 32)>;
def : Pat<(bswap i16:$a), (SRLI_TO_WORD (REV8 $a), 48)>;

def ORC_B : OfOne<HasZbb, "orc.b", 0x287, 0b101, OP_IMM>, Implements<"llvm.riscv.orc.b">,
            Gives<(lanes 8, i8, (sext (icmp_ne (lanes 8, i8, $rs1), 0)))>;

// ---- Zbs

class SingleBit<dag place> { dag Mask = (shl (i64 1), place); }
defvar byRegister = SingleBit<(and $rs2, 63)>.Mask;
defvar byImmediate = SingleBit<(seq $imm)>.Mask;

let IsPattern = 0 in {
  def BSET  : OfBits<HasZbs, 0b0010100, 0b001>, Gives<(or $rs1, byRegister)>;
  def BINV  : OfBits<HasZbs, 0b0110100, 0b001>, Gives<(xor $rs1, byRegister)>;
  def BCLR  : OfBits<HasZbs, 0b0100100, 0b001>, Gives<(and $rs1, (xor byRegister, -1))>;
  def BEXT  : OfBits<HasZbs, 0b0100100, 0b101>, Gives<(and (lshr $rs1, (and $rs2, 63)), 1)>;
  def BSETI : ByCount<HasZbs, 0b001010, 0b001>, Gives<(or $rs1, byImmediate)>;
  def BINVI : ByCount<HasZbs, 0b011010, 0b001>, Gives<(xor $rs1, byImmediate)>;
  def BCLRI : ByCount<HasZbs, 0b010010, 0b001>, Gives<(and $rs1, (xor byImmediate, -1))>;
  def BEXTI : ByCount<HasZbs, 0b010010, 0b101>, Gives<(and (lshr $rs1, $imm), 1)>;
}

def all_but_one : Imm<!sub(-1, !shl(1, 62)), -2049> {
  let Predicate = [{ (!value).count_ones() == 1 }];
}
def trailing_ones : Transform<[{ (!value).trailing_zeros() as i64 }]>;

defvar wordOrMore = TypeSet<[i32, i64]>;
def : Pat<(or wordOrMore:$a, (shl 1, $n)), (BSET $a, $n)>;
def : Pat<(xor wordOrMore:$a, (shl 1, $n)), (BINV $a, $n)>;
def : Pat<(and wordOrMore:$a, (xor (shl 1, $n), -1)), (BCLR $a, $n)>;
def : Pat<(and (lshr wordOrMore:$a, $n), 1), (BEXT $a, $n)>;
def : Pat<(shl 1, i64:$n), (BSET ZERO, $n)>;
def : Pat<(or wordOrMore:$a, single_bit:$m), (BSETI $a, (trailing_zeros $m))>;
def : Pat<(xor wordOrMore:$a, single_bit:$m), (BINVI $a, (trailing_zeros $m))>;
def : Pat<(and wordOrMore:$a, all_but_one:$m), (BCLRI $a, (trailing_ones $m))>;
def : Pat<(and (lshr wordOrMore:$a, shamt:$n), 1), (BEXTI $a, $n)>;
