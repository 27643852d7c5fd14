// Operands, and the formats of instructions. Each has its opcode in the top six bits.

def simm16 : SImm<16> { let Wraps = 16; }
def uimm16 : UImm<16> { let Wraps = 16; }
// Fields that take a half of a symbol too. Assembly may give any field a number of either sign.
def signed : SImm<16> { let Wraps = 16;  let OrSymbol = 1; }
def unsigned : UImm<16> { let Wraps = 16;  let OrSymbol = 1; }
def count : UImm<6>;
def Near : Label<SImm<26, 2>>;

def Memory : BaseAndOffset<GPR, simm16, "$offset($base)", held = signed> {
  let Syntaxes = [Syntax<(when symbol:$offset), "lo($offset)($base)">,
                  Syntax<(when), "$offset($base)">];
}

defvar unused = 0b00000;

class Fixed<bits<32> value> : Word { bits<32> Inst = value; }

class JumpFormat<bits<6> opcode> : Fixed<!shl(opcode, 26)> {
  let Fixups = (fixups R_OR1K_INSN_REL_26:$target);
}
class IndirectFormat<bits<6> opcode> : Word {
  bits<5> rb;
  bits<32> Inst = {opcode, unused, unused, rb, 0b00000000000};
}
class ThreeRegisters<bits<11> function> : Word {
  bits<5> rd;  bits<5> ra;  bits<5> rb;
  bits<32> Inst = {0b111000, rd, ra, rb, function};
}
class OneSource<bits<11> function> : ThreeRegisters<function> { let rb = 0; }
class TwoSources<bits<6> opcode, bits<5> kind, bits<11> function> : Word {
  bits<5> ra;  bits<5> rb;
  bits<32> Inst = {opcode, kind, ra, rb, function};
}
class ImmediateFormat<bits<6> opcode, dag relocations = (fixups)> : Word {
  bits<5> rd;  bits<5> ra;  bits<16> imm;
  bits<32> Inst = {opcode, rd, ra, imm};
  let Fixups = relocations;
}
class SourceAndImmediate<bits<6> opcode, bits<5> kind> : ImmediateFormat<opcode> { let rd = kind; }
def HighFormat : ImmediateFormat<0x06, (fixups R_OR1K_AHI16:$imm)> { let ra = 0; }
def ReadAccumulator : ImmediateFormat<0x06> { let ra = 1;  let imm = 0; }
def PageFormat : ImmediateFormat<0x02, (fixups R_OR1K_PCREL_PG21:$page)> {
  let ra = 0;
  let imm = 0;
}
class ShiftFormat<bits<2> kind> : Word {
  bits<5> rd;  bits<5> ra;  bits<6> imm;
  bits<32> Inst = {0b101110, rd, ra, 0b00000000, kind, imm};
}
class LoadFormat<bits<6> opcode> : Word {
  bits<5> rd;  bits<5> base;  bits<16> offset;
  bits<32> Inst = {opcode, rd, base, offset};
  let Fixups = (fixups LoadOffset:$offset);
}
class StoreFormat<bits<6> opcode, dag relocations = (fixups StoreOffset:$offset)> : Word {
  bits<5> rb;  bits<5> base;  bits<16> offset;
  bits<32> Inst = {opcode, offset{15...11}, base, rb, offset{10...0}};
  let Fixups = relocations;
}
class ConstantFormat<bits<16> opcode> : Word {
  bits<16> imm;
  bits<32> Inst = {opcode, imm};
}

// An instruction whose mnemonic is `l.` and the name of its record.
class Named<dag results, dag inputs, string operands, Encoding format>
    : Instruction<results, inputs, "l." # !tolower(NAME) # operands, [format]>;
