// Operands, and the formats of chapter 2 of the manual.

def simm12 : SImm<12>;
def uimm5 : UImm<5>;
def uimm20 : UImm<20>;
def Memory : BaseAndOffset<GPR, simm12, "$offset($base)">;

defvar zeros7 = 0b0000000;
defvar zeros12 = 0b000000000000;
def R_RISCV_32 : Relocation<1>;
def R_RISCV_32_PCREL : Relocation<57>;
// These serve labels, so they say where the bits of the distance go.
def R_RISCV_BRANCH : Relocation<16> {
  bits<32> Bits = {value{12}, value{10...5}, zeros12, 0, value{4...1}, value{11}, zeros7};
}
def R_RISCV_JAL : Relocation<17> {
  bits<32> Bits = {value{20}, value{10...1}, value{11}, value{19...12}, zeros12};
}

// A `bits` field without a value stands for the operand of the same name.
class Format : Word {
  bits<5> rd;  bits<5> rs1;  bits<5> rs2;  bits<20> imm;  bits<5> base;  bits<12> offset;
  bits<32> Inst;
}
class RType<bits<7> funct7, bits<3> funct3, bits<7> opcode = 0b0110011> : Format {
  let Inst = {funct7, rs2, rs1, funct3, rd, opcode};
}
class IType<bits<3> funct3> : Format { let Inst = {imm{11...0}, rs1, funct3, rd, 0b0010011}; }
class ShiftType<bits<7> funct7, bits<3> funct3> : IType<funct3> { let Inst{31...25} = funct7; }
class LoadType<bits<3> funct3, bits<7> opcode = 0b0000011> : Format {
  let Inst = {offset, base, funct3, rd, opcode};
}
class SType<bits<3> funct3> : Format {
  let Inst = {offset{11...5}, rs2, base, funct3, offset{4...0}, 0b0100011};
}
class BType<bits<3> funct3> : Format {
  let Inst = {zeros7, rs2, rs1, funct3, 0b00000, 0b1100011};
  let Fixups = (fixups R_RISCV_BRANCH:$target);
}
class UType<bits<7> opcode> : Format { let Inst = {imm, rd, opcode}; }
class JType : UType<0b1101111> { let imm = 0;  let Fixups = (fixups R_RISCV_JAL:$target); }
class Fixed<bits<32> word> : Format { let Inst = word; }
