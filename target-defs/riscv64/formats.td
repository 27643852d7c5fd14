// Operands, relocations and instruction formats.

// ---- Immediates

def simm6 : SImm<6>;
def simm12 : SImm<12>;
def simm32 : SImm<32>;
def uimm20 : UImm<20>;
def shamt : Imm<1, 63>;
def shamtw : Imm<1, 31>;
// A number, or the label of an `auipc` whose address it completes.
def lo12 : SImm<12> { let OrSymbol = 1; }

def negated : Transform<[{ -value }]>;

def Memory : BaseAndOffset<GPR, simm12, "$offset($base)", held = lo12> {
  let Syntaxes = [Syntax<(when symbol:$offset), "%pcrel_lo($offset)($base)">,
                  Syntax<(when), "$offset($base)">];
  let Spellings = [Spelling<"($base)">];
}

// ---- Relocations

// `addi` adds a signed number, so what comes before it is rounded to the nearest.
def low12 : Transform<[{ value << 52 >> 52 }]>;
def high20 : Transform<[{ (value + 0x800) >> 12 & 0xfffff }]>;

class HighBits<dag value> { dag Of = (ashr (add value, 0x800), 12); }
defvar highDistance = HighBits<(sub $x, PC)>.Of;
class SignedLow<dag value> { dag Of = (sext (slice value, 0, 12)); }
defvar lowDistance = SignedLow<(sub $x, PC)>.Of;
defvar lowAddress = SignedLow<(seq $x)>.Of;
defvar lowFromThread = SignedLow<(sub $x, TP)>.Of;
// To `__tls_get_addr`, a module's variables count from 2 KiB into their block.
defvar moduleOffset = (sub (sub $x, TP), 0x800);
defvar upperSlots = [Slot<32, 0xfffff000>];

class Percent<string name> : Modifier<"%" # name # "($x)">;
def High : Percent<"hi"> { let OfNumber = high20; }
def Low : Percent<"lo"> { let OfNumber = low12; }
def ThreadLow : Percent<"tprel_lo">;

def R_RISCV_GOT32_PCREL : Modified<41, Percent<"gotpcrel">> {
  let Refers = (got $x);
  let Fills = (sub $x, PC);
}
def R_RISCV_PLT32 : Modified<59, Percent<"pltpcrel">> { let Fills = (sub $x, PC); }
def R_RISCV_32 : Relocation<1> { let Kin = [R_RISCV_GOT32_PCREL, R_RISCV_PLT32]; }
def R_RISCV_64 : Relocation<2>;
defvar callSlots = [Slot<32, 0xfffff000, low = 12, bias = 0x800>, Slot<32, 0xfff00000, offset = 4>];
def R_RISCV_CALL_PLT : Relocation<19>, Placed<callSlots> {
  let Kin = [Modified<19, Modifier<"$x@plt">>];
  let Fills = (sub $x, PC);
}
let Fills = highDistance in {
  def R_RISCV_GOT_HI20 : Relocation<20>, Placed<upperSlots> { let Refers = (got $x); }
  def R_RISCV_TLS_GOT_HI20 : Relocation<21>, Placed<upperSlots> { let Refers = (got (sub $x, TP)); }
  // The executable is module 1.
  def R_RISCV_TLS_GD_HI20 : Relocation<22>, Placed<upperSlots>, EntryStarts<[1]> {
    let Refers = (got moduleOffset);
  }
  def R_RISCV_PCREL_HI20 : Relocation<23>, Placed<upperSlots>;
}
def R_RISCV_HI20 : Modified<26, High>, Placed<upperSlots>, FitsSigned {
  let Fills = HighBits<(seq $x)>.Of;
}
def R_RISCV_LO12_I : Modified<27, Low> { let Fills = lowAddress; }
def R_RISCV_LO12_S : Modified<28, Low> { let Fills = lowAddress; }
def R_RISCV_TPREL_HI20 : Modified<29, Percent<"tprel_hi">>, Placed<upperSlots>, FitsSigned {
  let Fills = HighBits<(sub $x, TP)>.Of;
}
def R_RISCV_TPREL_LO12_I : Modified<30, ThreadLow> { let Fills = lowFromThread; }
def R_RISCV_TPREL_LO12_S : Modified<31, ThreadLow> { let Fills = lowFromThread; }
def R_RISCV_TLSDESC_LOAD_LO12 : Modified<63, Percent<"tlsdesc_load_lo">>;
def R_RISCV_TLSDESC_ADD_LO12 : Modified<64, Percent<"tlsdesc_add_lo">>;
def R_RISCV_PCREL_LO12_I : Relocation<24>, Partnered {
  let Kin = [R_RISCV_LO12_I, R_RISCV_TPREL_LO12_I, R_RISCV_TLSDESC_LOAD_LO12,
             R_RISCV_TLSDESC_ADD_LO12];
  let Fills = lowDistance;
}
def R_RISCV_PCREL_LO12_S : Relocation<25>, Partnered {
  let Kin = [R_RISCV_LO12_S, R_RISCV_TPREL_LO12_S];
  let Fills = lowDistance;
}
def R_RISCV_ADD32 : Relocation<35>;
def R_RISCV_ADD64 : Relocation<36>;
def R_RISCV_SUB32 : Relocation<39>;
def R_RISCV_SUB64 : Relocation<40>;
def R_RISCV_32_PCREL : Relocation<57>;

defvar zeros2 = 0b00;
defvar zeros3 = 0b000;
defvar zeros7 = 0b0000000;
defvar zeros12 = 0b000000000000;
defvar zeros20 = 0b00000000000000000000;

def R_RISCV_BRANCH : Relocation<16> {
  bits<32> Bits = {value{12}, value{10...5}, zeros12, 0, value{4...1}, value{11}, zeros7};
}
def R_RISCV_JAL : Relocation<17> {
  bits<32> Bits = {value{20}, value{10...1}, value{11}, value{19...12}, zeros12};
}
def R_RISCV_RVC_BRANCH : Relocation<44> {
  bits<16> Bits = {zeros3, value{8}, value{4...3}, zeros3, value{7...6}, value{2...1}, value{5},
                   zeros2};
}
def R_RISCV_RVC_JUMP : Relocation<45> {
  bits<16> Bits = {zeros3, value{11}, value{4}, value{9...8}, value{10}, value{6}, value{7},
                   value{3...1}, value{5}, zeros2};
}
// The two halves of R_RISCV_CALL_PLT, for a label. The lower is signed, so the upper is rounded.
def FarJumpHigh : Relocation<19> {
  let Bias = 0x800;
  bits<64> Bits = {zeros12, zeros20, value{31...12}, zeros12};
}
def FarJumpLow : Relocation<19> { bits<64> Bits = {value{11...0}, zeros20, zeros12, zeros20}; }

// ---- The base formats

defvar LOAD      = 0b0000011;
defvar LOAD_FP   = 0b0000111;
defvar MISC_MEM  = 0b0001111;
defvar OP_IMM    = 0b0010011;
defvar OP_AUIPC  = 0b0010111;
defvar OP_IMM_32 = 0b0011011;
defvar STORE     = 0b0100011;
defvar STORE_FP  = 0b0100111;
defvar AMO       = 0b0101111;
defvar OP        = 0b0110011;
defvar OP_LUI    = 0b0110111;
defvar OP_32     = 0b0111011;
defvar OP_FP     = 0b1010011;
defvar BRANCH    = 0b1100011;
defvar OP_JALR   = 0b1100111;
defvar OP_JAL    = 0b1101111;
defvar SYSTEM    = 0b1110011;

class Fixed16<bits<16> word> : Word { bits<16> Inst = word; }
class Fixed32<bits<32> word> : Word { bits<32> Inst = word; }

class RType<bits<7> funct7, bits<3> funct3, bits<7> opcode> : Word {
  bits<5> rd;  bits<5> rs1;  bits<5> rs2;
  bits<32> Inst = {funct7, rs2, rs1, funct3, rd, opcode};
}
// With one source, and more of the opcode in place of the other.
class R1Type<bits<7> funct7, bits<5> funct5, bits<3> funct3, bits<7> opcode> : Word {
  bits<5> rd;  bits<5> rs1;
  bits<32> Inst = {funct7, funct5, rs1, funct3, rd, opcode};
}
class R4Type<bits<2> fmt, bits<3> rm, bits<7> opcode> : Word {
  bits<5> rd;  bits<5> rs1;  bits<5> rs2;  bits<5> rs3;
  bits<32> Inst = {rs3, fmt, rs2, rs1, rm, rd, opcode};
}
// The same two with any rounding mode.
class RoundedType<bits<7> funct7> : RType<funct7, 0, OP_FP> {
  bits<3> mode;
  let Inst{14...12} = mode;
}
class RoundedR4Type<bits<2> fmt, bits<7> opcode> : R4Type<fmt, 0, opcode> {
  bits<3> mode;
  let Inst{14...12} = mode;
}
class IType<bits<3> funct3, bits<7> opcode, dag relocations = (fixups)> : Word {
  bits<5> rd;  bits<5> rs1;  bits<12> imm;
  bits<32> Inst = {imm, rs1, funct3, rd, opcode};
  let Fixups = relocations;
}
class ShiftType<bits<6> funct6, bits<3> funct3, bits<7> opcode> : Word {
  bits<5> rd;  bits<5> rs1;  bits<6> imm;
  bits<32> Inst = {funct6, imm, rs1, funct3, rd, opcode};
}
class LoadType<bits<3> funct3, bits<7> opcode> : Word {
  bits<5> rd;  bits<5> base;  bits<12> offset;
  bits<32> Inst = {offset, base, funct3, rd, opcode};
  let Fixups = (fixups R_RISCV_PCREL_LO12_I:$offset);
}
class SType<bits<3> funct3, bits<7> opcode> : Word {
  bits<5> rs2;  bits<5> base;  bits<12> offset;
  bits<32> Inst = {offset{11...5}, rs2, base, funct3, offset{4...0}, opcode};
  let Fixups = (fixups R_RISCV_PCREL_LO12_S:$offset);
}
class BType<bits<3> funct3, dag first = (seq $rs1), dag second = (seq $rs2)> : Word {
  bits<5> left;  bits<5> right;
  bits<32> Inst = {zeros7, right, left, funct3, 0b00000, BRANCH};
  let Derived = (derive first:$left, second:$right);
  let Fixups = (fixups R_RISCV_BRANCH:$target);
}
class UType<bits<7> opcode> : Word {
  bits<5> rd;  bits<20> imm;
  bits<32> Inst = {imm, rd, opcode};
}
class USymbolType<bits<7> opcode, Relocation relocation> : Word {
  bits<5> rd;
  bits<32> Inst = {zeros20, rd, opcode};
  let Fixups = (fixups relocation:$symbol);
}
def JType : Fixed32<{zeros20, 0b00000, OP_JAL}> { let Fixups = (fixups R_RISCV_JAL:$target); }

// `auipc` and `jalr`, which relocations treat as one word.
class FarType<bits<5> rd, bits<5> rs1, dag relocations> : Word {
  bits<64> Inst = {zeros12, rs1, zeros3, rd, OP_JALR, zeros20, rs1, OP_AUIPC};
  let Fixups = relocations;
}

// ---- The compressed formats
//
// These are no instructions of the compiler's. Each is an encoding of a base instruction, under the
// condition on which an assembler would choose it.

class CR<bits<4> funct4, dag condition, dag source> : Word, Shorter {
  bits<5> rd;  bits<5> other;
  bits<16> Inst = {funct4, rd, other, 0b10};
  let When = condition;
  let Derived = (derive source:$other);
}
class CRJump<bits<4> funct4> : Word {
  bits<5> rs1;
  bits<16> Inst = {funct4, rs1, 0b00000, 0b10};
}
// `kept` is the source that must be the destination too.
class CA<bits<6> funct6, bits<2> funct2, dag kept, dag source> : Word, Shorter {
  bits<5> rd;  bits<5> other;
  bits<16> Inst = {funct6, rd{2...0}, funct2, other{2...0}, 0b01};
  let When = (when Popular:$rd, (same $rd, $kept), Popular:$other);
  let Derived = (derive kept:$kept, source:$other);
}
class CI<bits<3> funct3, bits<2> op, dag condition> : Word, Shorter {
  bits<5> rd;  bits<6> imm;
  bits<16> Inst = {funct3, imm{5}, rd, imm{4...0}, op};
  let When = !con((when NotZero:$rd), condition);
}
class CBImmediate<bits<2> funct2, Imm range> : Word, Shorter {
  bits<5> rd;  bits<6> imm;
  bits<16> Inst = {0b100, imm{5}, funct2, rd{2...0}, imm{4...0}, 0b01};
  let When = (when Popular:$rd, (same $rd, $rs1), range:$imm);
}
class CBranch<bits<3> funct3, dag condition, dag source> : Word, Shorter {
  bits<5> tested;
  bits<16> Inst = {funct3, zeros3, tested{2...0}, 0b00000, 0b01};
  let When = !con(condition, (when Popular:$tested, SImm<8, 1>:$target));
  let Derived = (derive source:$tested);
  let Fixups = (fixups R_RISCV_RVC_BRANCH:$target);
}
def CJ : Fixed16<0xa001>, Shorter {
  let When = (when SImm<11, 1>:$target);
  let Fixups = (fixups R_RISCV_RVC_JUMP:$target);
}

def C_ADDI4SPN : Word, Shorter {
  bits<5> rd;  bits<10> imm;
  bits<16> Inst = {0b000, imm{5...4}, imm{9...6}, imm{2}, imm{3}, rd{2...0}, 0b00};
  let When = (when Popular:$rd, SP:$rs1, Imm<4, 1020, 4>:$imm);
}
def C_ADDI16SP : Word, Shorter {
  bits<10> imm;
  bits<16> Inst = {0b011, imm{9}, 0b00010, imm{4}, imm{6}, imm{8...7}, imm{5}, 0b01};
  let When = (when SP:$rd, SP:$rs1, SImm<6, 4>:$imm, (unless 0:$imm));
}

// Loads and stores of 4 bytes (`scale` 2) or 8 (`scale` 3). The offset's high bits take the place
// of its low ones, which are zero.
class CLoadStore<bits<3> funct3, int scale, dag register> : Word, Shorter {
  bits<5> data;  bits<5> base;  bits<8> offset;
  defvar moved = !if(!eq(scale, 2), offset{2}, offset{7});
  bits<16> Inst = {funct3, offset{5...3}, base{2...0}, moved, offset{6}, data{2...0}, 0b00};
  let When = (when Popular:$data, Popular:$base, UImm<5, scale>:$offset);
  let Derived = (derive register:$data);
}
class CStackLoad<bits<3> funct3, int scale> : Word, Shorter {
  bits<5> rd;  bits<9> offset;
  defvar moved = !if(!eq(scale, 2), offset{2}, offset{8});
  bits<16> Inst = {funct3, offset{5}, rd, offset{4...3}, moved, offset{7...6}, 0b10};
  let When = (when NotZero:$rd, SP:$base, UImm<6, scale>:$offset);
}
class CStackStore<bits<3> funct3, int scale> : Word, Shorter {
  bits<5> rs2;  bits<9> offset;
  defvar moved = !if(!eq(scale, 2), offset{2}, offset{8});
  bits<16> Inst = {funct3, offset{5...3}, moved, offset{7...6}, rs2, 0b10};
  let When = (when SP:$base, UImm<6, scale>:$offset);
}
