// Operands, relocations, and the formats of chapter 2 of the manual.

def simm12 : SImm<12>;
def simm32 : SImm<32>;
def uimm5 : UImm<5>;
def uimm20 : UImm<20>;

def Memory : AddressMode<(parts GPR:$base, simm12:$offset),
                         [Form<(add $b, simm12:$o), (parts $b, $o)>,
                          Form<(iptr $b), (parts $b, 0)>],
                         [Syntax<(when), "$offset($base)">]> {
  let Means = (add $base, $offset);
}

defvar zeros7 = 0b0000000;
defvar zeros12 = 0b000000000000;
defvar zeros20 = 0b00000000000000000000;

def R_RISCV_32 : Relocation<1>;
// `Fills` is the number that an instruction gets for the symbol `$x`. The linker puts it in the
// operand's bits. A call has none, so it says where: rounded in one word, and the rest in the next.
defvar callSlots = [Slot<32, 0xfffff000, low = 12, bias = 0x800>, Slot<32, 0xfff00000, offset = 4>];
def R_RISCV_CALL_PLT : Relocation<19>, Placed<callSlots> { let Fills = (sub $x, PC); }
class HighPart<int type> : Relocation<type> { let Fills = (lshr (add $x, 0x800), 12); }
class LowPart<int type> : Relocation<type> { let Fills = (sext (slice $x, 0, 12)); }
def R_RISCV_HI20 : HighPart<26>;
def R_RISCV_LO12_I : LowPart<27>;
def R_RISCV_32_PCREL : Relocation<57>;
// The compiler itself applies these to labels, so they say where the bits of the distance go.
def R_RISCV_BRANCH : Relocation<16> {
  bits<32> Bits = {value{12}, value{10...5}, zeros12, 0, value{4...1}, value{11}, zeros7};
}
def R_RISCV_JAL : Relocation<17> {
  bits<32> Bits = {value{20}, value{10...1}, value{11}, value{19...12}, zeros12};
}

defvar OP = 0b0110011;
defvar OP_IMM = 0b0010011;
defvar OP_LUI = 0b0110111;

// A `bits` field without a value stands for the operand of the same name.
class RType<bits<7> funct7, bits<3> funct3, bits<7> opcode = OP> : Word {
  bits<5> rd;  bits<5> rs1;  bits<5> rs2;
  bits<32> Inst = {funct7, rs2, rs1, funct3, rd, opcode};
}
class IType<bits<3> funct3, dag relocations = (fixups)> : Word {
  bits<5> rd;  bits<5> rs1;  bits<12> imm;
  bits<32> Inst = {imm, rs1, funct3, rd, OP_IMM};
  let Fixups = relocations;
}
class ShiftType<bits<7> funct7, bits<3> funct3> : Word {
  bits<5> rd;  bits<5> rs1;  bits<5> imm;
  bits<32> Inst = {funct7, imm, rs1, funct3, rd, OP_IMM};
}
class LoadType<bits<3> funct3> : Word {
  bits<5> rd;  bits<5> base;  bits<12> offset;
  bits<32> Inst = {offset, base, funct3, rd, 0b0000011};
}
class SType<bits<3> funct3> : Word {
  bits<5> rs2;  bits<5> base;  bits<12> offset;
  bits<32> Inst = {offset{11...5}, rs2, base, funct3, offset{4...0}, 0b0100011};
}
class BType<bits<3> funct3> : Word {
  bits<5> rs1;  bits<5> rs2;
  bits<32> Inst = {zeros7, rs2, rs1, funct3, 0b00000, 0b1100011};
  let Fixups = (fixups R_RISCV_BRANCH:$target);
}
class UType<dag relocations = (fixups)> : Word {
  bits<5> rd;  bits<20> imm;
  bits<32> Inst = {imm, rd, OP_LUI};
  let Fixups = relocations;
}
class JalrType<bits<5> link> : Word {
  bits<5> rs1;
  bits<32> Inst = {zeros12, rs1, 0b000, link, 0b1100111};
}
class Fixed<bits<32> bits32, dag relocations = (fixups)> : Word {
  bits<32> Inst = bits32;
  let Fixups = relocations;
}
