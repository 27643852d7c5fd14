// Operands, and the fields of an instruction: prefixes, REX, opcode, ModRM, SIB, displacement and
// immediate. Encodings find their operands by name: `$reg` and `$rm` are the fields of ModRM.

//===--- Immediates ---===//

foreach width = [8, 16, 32] in {
  def simm#width : SImm<width>;
  def uimm#width : UImm<width>;
}

def as_signed8 : Transform<[{ value as i8 }]>;
def as_signed32 : Transform<[{ value as i32 }]>;
def as_unsigned32 : Transform<[{ value as u32 }]>;
def negated : Transform<[{ -value }]>;
def less_one : Transform<[{ value - 1 }]>;
def two_to_the : Transform<[{ 1 << value }]>;
def lowest_set_bit : Transform<[{ value.trailing_zeros() }]>;

def Imm8 : Word { bits<8> imm;  bits<8> Inst = imm; }
def Imm16 : Word { bits<16> imm;  bits<16> Inst = imm; }
def Imm32 : Word { bits<32> imm;  bits<32> Inst = imm; }
def Imm64 : Word { bits<64> imm;  bits<64> Inst = imm; }

//===--- Relocations ---===//

// A distance of 32 bits from the end of the instruction.
class Rel32<int type> : Relocation<type> {
  bits<32> Bits = value{31...0};
  let FromEnd = 1;
}

def R_X86_64_64 : Relocation<1>;
def R_X86_64_PC32 : Rel32<2>;
def R_X86_64_PLT32 : Rel32<4>;
def R_X86_64_32 : Relocation<10>;
def R_X86_64_PC8 : Relocation<15> { bits<8> Bits = value{7...0};  let FromEnd = 1; }
def R_X86_64_TLSGD : Rel32<19>;
def R_X86_64_GOTTPOFF : Rel32<22>;
def R_X86_64_TPOFF32 : Relocation<23>;
def R_X86_64_PC64 : Relocation<24>;
def R_X86_64_REX_GOTPCRELX : Rel32<42>;

// Four bytes that a relocation fills in for `$target`.
class Relocated<Relocation relocation> : Word {
  bits<32> Inst = 0;
  let Fixups = (fixups relocation:$target);
}

//===--- Branch targets ---===//

def short_distance : Imm<-126, 129>;
def near_label : Label<Imm<-2000000000, 2000000000>>;

def Rel8 : Word, Shorter {
  bits<8> Inst = 0;
  let When = (when short_distance:$target);
  let Fixups = (fixups R_X86_64_PC8:$target);
}

//===--- Addresses ---===//

def scale_factor : Imm<1, 8> {
  let Predicate = [{ value.count_ones() == 1 }];
  let Examples = [1, 2, 4, 8];
}
def scale_shift : Imm<1, 3>;
def displacement : SImm<32> {
  let OrSymbol = 1;
  let Examples = [-129, -128, 0, 127, 128];
}

defvar scaled = (shl $i, scale_shift:$s);

def Memory : AddressMode<
  (parts GPR:$base, Index:$index, scale_factor:$scale, displacement:$offset),
  [Form<(iptr local:$symbol),                   (parts RIP, ?, 1, $symbol)>,
   Form<(add (add $b, scaled), simm32:$o),      (parts $b, $i, (two_to_the $s), $o)>,
   Form<(add (add $b, simm32:$o), scaled),      (parts $b, $i, (two_to_the $s), $o)>,
   Form<(add scaled, simm32:$o),                (parts ?, $i, (two_to_the $s), $o)>,
   Form<(add $b, scaled),                       (parts $b, $i, (two_to_the $s), 0)>,
   Form<(add (add $b, $i), simm32:$o),          (parts $b, $i, 1, $o)>,
   Form<(add $b, simm32:$o),                    (parts $b, ?, 1, $o)>,
   Form<(add (add $b, simm32:$o), $i),          (parts $b, $i, 1, $o)>,
   Form<(add $b, $i),                           (parts $b, $i, 1, 0)>,
   Form<(iptr $b),                              (parts $b, ?, 1, 0)>],
  [Syntax<(when none:$index, 0:$offset), "(%$base)">,
   Syntax<(when none:$index),            "$offset(%$base)">,
   Syntax<(when none:$base, 0:$offset),  "(,%$index,$scale)">,
   Syntax<(when none:$base),             "$offset(,%$index,$scale)">,
   Syntax<(when 1:$scale, 0:$offset),    "(%$base,%$index)">,
   Syntax<(when 1:$scale),               "$offset(%$base,%$index)">,
   Syntax<(when 0:$offset),              "(%$base,%$index,$scale)">,
   Syntax<(when),                        "$offset(%$base,%$index,$scale)">]>;

// The place that the templates of `Moves` name, and the memory that patterns read.
defvar slot = (Memory $base, ?, 1, $offset);
defvar loaded = (load Memory:$address);

//===--- ModRM, SIB and displacement ---===//

class ModRM<bits<2> mod, bits<3> low> : Word { bits<3> reg;  bits<8> Inst = {mod, reg, low}; }
class BaseModRM<bits<2> mod> : Word {
  bits<3> reg;  bits<3> base;
  bits<8> Inst = {mod, reg, base};
}
def DirectModRM : Word { bits<3> reg;  bits<3> rm;  bits<8> Inst = {0b11, reg, rm}; }

class ScaledIndex : Word {
  bits<2> shift;
  bits<3> index;
  let Derived = (derive (lowest_set_bit $scale):$shift);
}
def SIB : ScaledIndex { bits<3> base;  bits<8> Inst = {shift, index, base}; }
def BaselessSIB : ScaledIndex { bits<8> Inst = {shift, index, 0b101}; }

def Disp8 : Word { bits<8> offset;  bits<8> Inst = offset; }
def Disp32 : Word {
  bits<32> offset;
  bits<32> Inst = offset;
  let Fixups = (fixups R_X86_64_PC32:$offset);
}

// As a base, the number of RSP and R12 means "a SIB follows", and with no displacement that of
// RBP and R13 means "no base".
def NeedsSIB : RegisterList<(add RSP, R12)>;
def NeedsDisplacement : RegisterList<(add RBP, R13)>;

class Unindexed<bits<2> mod>
    : OneOf<[If<(when NeedsSIB:$base), Concat<[ModRM<mod, 0b100>, Byte<0x24>]>>, BaseModRM<mod>]>;
class Based<bits<2> mod>
    : OneOf<[If<(when none:$index), Unindexed<mod>>, Concat<[ModRM<mod, 0b100>, SIB]>]>;

def MemoryModRM : OneOf<[
  If<(when RIP:$base), Concat<[ModRM<0b00, 0b101>, Disp32]>>,
  If<(when none:$base), Concat<[ModRM<0b00, 0b100>, BaselessSIB, Disp32]>>,
  ShorterIf<(when 0:$offset, (unless NeedsDisplacement:$base)), Based<0b00>>,
  ShorterIf<(when simm8:$offset), Concat<[Based<0b01>, Disp8]>>,
  Concat<[Based<0b10>, Disp32]>]>;

//===--- REX ---===//

class DirectRex<bit w> : Word {
  bits<4> reg;  bits<4> rm;
  bits<8> Inst = {0b0100, w, reg{3}, 0, rm{3}};
}
class MemoryRex<bit w> : Word {
  bits<4> reg;  bits<4> base;  bits<4> index;
  bits<8> Inst = {0b0100, w, reg{3}, index{3}, base{3}};
}

def Rex : Only<(either Extended:$reg, Extended:$rm), DirectRex<0>>;
def RexW : DirectRex<1>;
def RexBytes : Only<(either ExtendedBytes:$reg, ExtendedBytes:$rm), DirectRex<0>>;
def RexFromByte : Only<(either Extended:$reg, ExtendedBytes:$rm), DirectRex<0>>;
def MemRex : Only<(either Extended:$reg, Extended:$base, Extended:$index), MemoryRex<0>>;
def MemRexW : MemoryRex<1>;
def MemRexByte : Only<(either ExtendedBytes:$reg, Extended:$base, Extended:$index), MemoryRex<0>>;

//===--- Operand sizes ---===//

// What stands before an opcode, for a register in `$rm` and for memory.
class Prefixes<list<int> legacy, Encoding directRex = Rex, Encoding memoryRex = MemRex> {
  list<int> Legacy = legacy;
  Encoding ForDirect = directRex;
  Encoding ForMemory = memoryRex;
}

def NP : Prefixes<[]>;
def P66 : Prefixes<[0x66]>;
def PF2 : Prefixes<[0xf2]>;
def PF3 : Prefixes<[0xf3]>;

class Size<ValueType type, string suffix, OperandType register, Imm immediate, Encoding word,
           list<int> legacy, Encoding directRex, Encoding memoryRex>
    : Prefixes<legacy, directRex, memoryRex> {
  ValueType Type = type;
  int Bits = type.Bits;
  string Suffix = suffix;
  OperandType Reg = register;
  Imm Immediate = immediate;
  Encoding ImmediateField = word;
  // Most opcodes come in pairs: an even one for bytes, and the next for the other sizes.
  int Odd = !ne(type, i8);
  // Writing 32 bits of a register clears the rest. Narrower writes keep it.
  UpperBits Leaves = !if(!eq(type, i32), ZeroAbove<32>, ?);
}

def B : Size<i8,  "b", GPR8,  simm8,  Imm8,  [],     RexBytes, MemRexByte>;
def W : Size<i16, "w", GPR16, simm16, Imm16, [0x66], Rex,      MemRex>;
def L : Size<i32, "l", GPR32, simm32, Imm32, [],     Rex,      MemRex>;
def Q : Size<i64, "q", GPR,   simm32, Imm32, [],     RexW,     MemRexW>;

//===--- Whole encodings ---===//

// The manual's "/r", with a register and with memory.
class Direct<Prefixes prefixes, list<int> opcode, list<Encoding> rest = []>
    : Concat<[Bytes<prefixes.Legacy>, prefixes.ForDirect, Bytes<opcode>, DirectModRM] # rest>;
class Indirect<Prefixes prefixes, list<int> opcode, list<Encoding> rest = []>
    : Concat<[Bytes<prefixes.Legacy>, prefixes.ForMemory, Bytes<opcode>, MemoryModRM] # rest>;

// The manual's "/digit": a part of the opcode stands in the place of `$reg`.
class Digit<int digit, Encoding encoding> : With<(derive (seq digit):$reg), encoding>;

// The manual's "+r": `$rm` is in the opcode's low bits.
class OpcodeWithRegister<bits<8> opcode> : Word {
  bits<3> rm;
  bits<8> Inst = {opcode{7...3}, rm};
}
class PlusRegister<Prefixes prefixes, list<int> escape, int opcode, list<Encoding> rest = []>
    : Digit<0, Concat<[prefixes.ForDirect, Bytes<escape>, OpcodeWithRegister<opcode>] # rest>>;

// The form without ModRM that an operation with a full immediate has for AL, AX, EAX and RAX.
class Accumulator<Size size, int opcode>
    : ShorterIf<(when RAX:$rm),
                Digit<0, Concat<[Bytes<size.Legacy>, size.ForDirect, Byte<!add(opcode, size.Odd)>,
                                 size.ImmediateField]>>>;

// `$reg` with a place that a relocation gives, relative to RIP.
class RipRelative<int opcode, Relocation relocation>
    : With<(derive (seq 0):$rm),
           Concat<[RexW, Byte<opcode>, ModRM<0b00, 0b101>, Relocated<relocation>]>>;
