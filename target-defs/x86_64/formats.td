// Operands, and the fields of an instruction: prefixes, REX, opcode, ModRM, SIB, displacement and
// immediate. Encodings find their operands by name: `$reg` and `$rm` are the fields of ModRM.

//===--- Registers of encodings alone ---===//

// Only assembly names these. RIZ is the index that adds nothing, by which a SIB byte is asked for.
def AH : Register<"ah", 4>;
def CH : Register<"ch", 5>;
def DH : Register<"dh", 6>;
def BH : Register<"bh", 7>;
def RIZ : Register<"riz", 4> { let Names = [NameAt<32, "eiz">]; }
def HighBytes : RegisterList<(add AH, CH, DH, BH)>;

def : AlsoInAssembly<GPR, 8, [AH, CH, DH, BH]>;
def : AlsoInAssembly<Index, 0, [RIZ]>;

//===--- Immediates ---===//

foreach width = [8, 16, 32] in {
  def simm#width : SImm<width>;
  def uimm#width : UImm<width> { let Wraps = width; }
}

// An immediate as wide as its operation has either sign in assembly.
class FullImmediate<int width> : SImm<width> {
  let OrSymbol = 1;
  let Wraps = width;
  let IsListedUnsigned = !gt(width, 8);
}
foreach width = [8, 16, 32] in def imm#width : FullImmediate<width>;
let OrSymbol = 1 in {
  def extended_imm32 : SImm<32>;
  def imm64 : SImm<64>;
}

def as_signed8 : Transform<[{ value as i8 }]>;
def as_signed32 : Transform<[{ value as i32 }]>;
def as_unsigned32 : Transform<[{ value as u32 }]>;
def negated : Transform<[{ -value }]>;
def less_one : Transform<[{ value - 1 }]>;
def two_to_the : Transform<[{ 1 << value }]>;
def lowest_set_bit : Transform<[{ value.trailing_zeros() }]> { let Undo = two_to_the.Body; }

//===--- Relocations ---===//

// A distance of 32 bits from the end of the instruction.
class Rel32<int type> : Relocation<type> {
  bits<32> Bits = value{31...0};
  let FromEnd = 1;
}

// One that `symbol@name` asks for.
class At<int type, string name> : Modified<type, Modifier<"$x@" # name>>;
class Rel32At<int type, string name> : Rel32<type> { let WrittenAs = Modifier<"$x@" # name>; }

// The thread's block starts with its own address.
foreach segment = ["FS", "GS"] in def segment#Base : State<64>;
defvar threadOffset = (sub $x, (load FSBase));
defvar fromNext = (sub $x, NEXT);

def R_X86_64_GOT32           : At<3, "GOT">;
def R_X86_64_GOTPCREL        : Rel32At<9, "GOTPCREL"> {
  let Refers = (got $x);
  let Fills = fromNext;
}
def R_X86_64_DTPOFF64        : At<17, "DTPOFF"> { let Fills = threadOffset; }
def R_X86_64_TPOFF64         : At<18, "TPOFF"> { let Fills = threadOffset; }
// A static executable has no `__tls_get_addr`. Its one module counts from the thread pointer.
def R_X86_64_TLSGD           : Rel32At<19, "TLSGD">,
    Rewritten<["movq %fs:0, %rax", "leaq $x@TPOFF(%rax), %rax"],
              "66 48 8d 3d ........ 66 ...... ........", before = 4>;
def R_X86_64_TLSLD           : Rel32At<20, "TLSLD">,
    Rewritten<["movq %fs:0, %rax", "nopl (%rax)"], "48 8d 3d ........ e8 ........", before = 3>;
def R_X86_64_DTPOFF32        : At<21, "DTPOFF">, FitsSigned { let Fills = threadOffset; }
def R_X86_64_GOTTPOFF        : Rel32At<22, "GOTTPOFF"> {
  let Refers = (got threadOffset);
  let Fills = fromNext;
}
def R_X86_64_TPOFF32         : At<23, "TPOFF">, FitsSigned { let Fills = threadOffset; }
def R_X86_64_GOTOFF64        : At<25, "GOTOFF">;
def R_X86_64_GOT64           : At<27, "GOT">;
def R_X86_64_GOTPCREL64      : At<28, "GOTPCREL">;
def R_X86_64_PLTOFF64        : At<31, "PLTOFF">;
def R_X86_64_SIZE32          : At<32, "SIZE">;
def R_X86_64_SIZE64          : At<33, "SIZE">;
def R_X86_64_GOTPC32_TLSDESC : Rel32At<34, "TLSDESC">;
let Refers = (got $x), Fills = fromNext in {
  def R_X86_64_GOTPCRELX     : Rel32At<41, "GOTPCREL">;
  def R_X86_64_REX_GOTPCRELX : Rel32At<42, "GOTPCREL">;
}

def R_X86_64_PLT32 : Rel32<4> {
  let IsDistance = 1;
  let Kin = [Rel32At<4, "PLT">];
  let Fills = fromNext;
}

// `got` says whether a linker may rewrite the instruction to do without the global offset table.
class FromRip<Relocation got> : Rel32<2> {
  let IsDistance = 1;
  let Kin = [got, Rel32At<R_X86_64_GOTPCREL.ElfType, "GOTPCREL_NORELAX">, R_X86_64_TLSGD,
             R_X86_64_TLSLD, R_X86_64_GOTTPOFF, R_X86_64_GOTPC32_TLSDESC] # R_X86_64_PLT32.Kin;
  let Fills = (sub $x, RIP);
}
def R_X86_64_PC32 : FromRip<R_X86_64_GOTPCREL>;
def R_X86_64_PC64 : Relocation<24>;
def R_X86_64_PC8 : Relocation<15> {
  bits<8> Bits = value{7...0};
  let FromEnd = 1;
  let IsDistance = 1;
}

def R_X86_64_64 : Relocation<1> {
  let Kin = [R_X86_64_DTPOFF64, R_X86_64_TPOFF64, R_X86_64_GOTOFF64, R_X86_64_GOT64,
             R_X86_64_GOTPCREL64, R_X86_64_PLTOFF64, R_X86_64_SIZE64];
}
let Kin = [R_X86_64_GOT32, R_X86_64_GOTPCREL, R_X86_64_DTPOFF32, R_X86_64_TPOFF32, R_X86_64_SIZE32]
          # R_X86_64_PLT32.Kin in {
  def R_X86_64_32 : Relocation<10>, FitsUnsigned;
  def R_X86_64_32S : Relocation<11>, FitsSigned { let Fills = (seq $x); }
}
def R_X86_64_16 : Relocation<12>;
def R_X86_64_8 : Relocation<14>;

class ImmediateWord<Relocation relocation> : Word { let Fixups = (fixups relocation:$imm); }
def Imm8 : ImmediateWord<R_X86_64_8> { bits<8> imm;  bits<8> Inst = imm; }
def Imm16 : ImmediateWord<R_X86_64_16> { bits<16> imm;  bits<16> Inst = imm; }
def Imm32 : ImmediateWord<R_X86_64_32> { bits<32> imm;  bits<32> Inst = imm; }
def ExtendedImm32 : ImmediateWord<R_X86_64_32S> { bits<32> imm;  bits<32> Inst = imm; }
def Imm64 : ImmediateWord<R_X86_64_64> { bits<64> imm;  bits<64> Inst = imm; }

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

//===--- Legacy prefixes, in the order in which they are written ---===//

class Segment<int byte, string name> : Prefix<byte, [name]> {
  let BeforeAddress = "%" # name # ":";
}
def InES : Segment<0x26, "es">;
def InCS : Segment<0x2e, "cs">;
def InSS : Segment<0x36, "ss">;
def InDS : Segment<0x3e, "ds">;
def InFS : Segment<0x64, "fs">;
def InGS : Segment<0x65, "gs">;
defvar segments = [InES, InCS, InSS, InDS, InFS, InGS];

def AddressSize : Prefix<0x67, ["addr32"]> { let AddressWidth = 32; }
def OperandSize : Prefix<0x66, ["data16"]> { let IsInEncodings = 1; }
def NoTrack : Prefix<0x3e, ["notrack"]>;
let IsInEncodings = 1 in {
  def RepeatUnequal : Prefix<0xf2, ["repne", "repnz", "bnd", "xacquire"]>;
  def Repeat : Prefix<0xf3, ["rep", "repe", "repz", "xrelease"]>;
}
defvar repeats = [RepeatUnequal, Repeat];
def Lock : Prefix<0xf0, ["lock"]> {
  let StandsAlone = 1;
  // Those would be the hints for transactional memory.
  let NotAfter = [0xf2, 0xf3];
}

//===--- Addresses ---===//

def scale_factor : Imm<1, 8> {
  let Predicate = [{ value.count_ones() == 1 }];
  let Examples = [1, 2, 4, 8];
  // As a word, it does not take in what Intel's syntax adds after it.
  let NumberNames = !foreach(factor, Examples, NumberName<factor, !cast<string>(factor)>);
}
def scale_shift : Imm<1, 3>;
def displacement : SImm<32> {
  let OrSymbol = 1;
  let Examples = [-129, -128, 0, 127, 128];
}

defvar scaled = (shl $i, scale_shift:$s);

// RIP takes no index.
defvar indexable = (unless RIP:$base);

// The registers of an address in Intel's syntax, with each place that its offset may have.
class Bracketed<string registers, dag condition> {
  list<Syntax> All = [Syntax<(when condition, 0:$offset), "[" # registers # "]">,
                      Syntax<condition, "[" # registers # " $offset]">,
                      Syntax<condition, "[$offset + " # registers # "]">,
                      Syntax<condition, "$offset[" # registers # "]">];
}
defvar absolute = (when none:$base, none:$index);
defvar intelAddresses = !listconcat(
  Bracketed<"$base", (when none:$index)>.All,
  Bracketed<"$base + $index", (when indexable, 1:$scale)>.All,
  Bracketed<"$index + $base", (when RSP:$base, 1:$scale)>.All,
  !listflatten(!foreach(product, ["$scale*$index", "$index*$scale"],
                        Bracketed<"$base + " # product, indexable>.All
                        # Bracketed<product # " + $base", indexable>.All
                        # Bracketed<product, (when none:$base)>.All)),
  [Syntax<indexable, "[$base $offset + $index*$scale]">,
   Syntax<(when indexable, 1:$scale), "[$base $offset + $index]">,
   Syntax<absolute, "[$offset]">,
   // A bare name might be that of a register which is only a word here.
   Syntax<(when absolute, (unless symbol:$offset)), "$offset">]);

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
  [Syntax<absolute,                               "$offset">,
   Syntax<(when none:$index, 0:$offset),          "(%$base)">,
   Syntax<(when none:$index),                     "$offset(%$base)">,
   Syntax<(when none:$base, 1:$scale, 0:$offset), "(,%$index)">,
   Syntax<(when none:$base, 1:$scale),            "$offset(,%$index)">,
   Syntax<(when none:$base, 0:$offset),           "(,%$index,$scale)">,
   Syntax<(when none:$base),                      "$offset(,%$index,$scale)">,
   Syntax<(when indexable, 1:$scale, 0:$offset),  "(%$base,%$index)">,
   Syntax<(when indexable, 1:$scale),             "$offset(%$base,%$index)">,
   Syntax<(when indexable, 0:$offset),            "(%$base,%$index,$scale)">,
   Syntax<indexable,                              "$offset(%$base,%$index,$scale)">]> {
  let Spellings = [Spelling<"$offset(,1)", absolute>,
                   Spelling<"(%$base,%$index,)", (when indexable, 1:$scale, 0:$offset)>,
                   Spelling<"$offset(%$base,%$index,)", (when indexable, 1:$scale)>];
  let InDialect = intelAddresses;
  let Means = (add (add $base, (shl $index, (and (cttz $scale), 3))), $offset);
  let AddressPrefixes = !listconcat(segments, [AddressSize]);
}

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
class Displacement<Relocation relocation> : Word {
  bits<32> offset;
  bits<32> Inst = offset;
  let Fixups = (fixups relocation:$offset);
}
def Disp32 : Displacement<R_X86_64_PC32>;
def AbsoluteDisp32 : Displacement<R_X86_64_32S>;

// As a base, the number of RSP and R12 means "a SIB follows", and with no displacement that of
// RBP and R13 means "no base".
def NeedsSIB : RegisterList<(add RSP, R12)>;
def NeedsDisplacement : RegisterList<(add RBP, R13)>;

class Unindexed<bits<2> mod>
    : OneOf<[If<(when NeedsSIB:$base), Concat<[ModRM<mod, 0b100>, Byte<0x24>]>>, BaseModRM<mod>]>;
class Based<bits<2> mod>
    : OneOf<[If<(when none:$index), Unindexed<mod>>, Concat<[ModRM<mod, 0b100>, SIB]>]>;

class Addressing<Encoding fromRip> : OneOf<[
  If<(when RIP:$base, none:$index), Concat<[ModRM<0b00, 0b101>, fromRip]>>,
  If<absolute, Concat<[ModRM<0b00, 0b100>, Byte<0x25>, AbsoluteDisp32]>>,
  If<(when none:$base), Concat<[ModRM<0b00, 0b100>, BaselessSIB, AbsoluteDisp32]>>,
  ShorterIf<(when 0:$offset, (unless NeedsDisplacement:$base)), Based<0b00>>,
  ShorterIf<(when simm8:$offset), Concat<[Based<0b01>, Disp8]>>,
  Concat<[Based<0b10>, AbsoluteDisp32]>]>;
def MemoryModRM : Addressing<Disp32>;

// For the instructions that a linker knows how to rewrite. It must be told of a REX prefix.
defvar afterRex = Displacement<FromRip<R_X86_64_REX_GOTPCRELX>>;
def RelaxableModRMW : Addressing<afterRex>;
def RelaxableModRM : Addressing<OneOf<[If<(when Extended:$reg), afterRex>,
                                       Displacement<FromRip<R_X86_64_GOTPCRELX>>]>>;

//===--- REX ---===//

class DirectRex<bit w> : Word {
  bits<4> reg;  bits<4> rm;
  bits<8> Inst = {0b0100, w, reg{3}, 0, rm{3}};
}
class MemoryRex<bit w> : Word {
  bits<4> reg;  bits<4> base;  bits<4> index;
  bits<8> Inst = {0b0100, w, reg{3}, index{3}, base{3}};
}

// With a REX prefix, the high bytes have no numbers.
class ByteRex<dag needed, dag high, Encoding rex>
    : OneOf<[If<(unless needed), Concat<[]>>, If<(unless high), rex>]>;

def Rex : Only<(either Extended:$reg, Extended:$rm), DirectRex<0>>;
def RexW : DirectRex<1>;
def RexBytes : ByteRex<(either ExtendedBytes:$reg, ExtendedBytes:$rm),
                       (either HighBytes:$reg, HighBytes:$rm), DirectRex<0>>;
def RexFromByte : ByteRex<(either Extended:$reg, ExtendedBytes:$rm), (when HighBytes:$rm),
                          DirectRex<0>>;
def RexWFromByte : If<(unless HighBytes:$rm), RexW>;
def MemRex : Only<(either Extended:$reg, Extended:$base, Extended:$index), MemoryRex<0>>;
def MemRexW : MemoryRex<1>;
def MemRexByte : ByteRex<(either ExtendedBytes:$reg, Extended:$base, Extended:$index),
                         (when HighBytes:$reg), MemoryRex<0>>;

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
  // The same as an operand, where assembly may have a symbol.
  Imm Operand = !cond(!eq(type, i8): imm8, !eq(type, i16): imm16, !eq(type, i32): imm32,
                      true: extended_imm32);
  Encoding ImmediateField = word;
  string Pointer = !cond(!eq(type, i8): "byte", !eq(type, i16): "word", !eq(type, i32): "dword",
                         true: "qword") # " ptr";
  // Most opcodes come in pairs: an even one for bytes, and the next for the other sizes.
  int Odd = !ne(type, i8);
  // Writing 32 bits of a register clears the rest. Narrower writes keep it.
  UpperBits Leaves = !if(!eq(type, i32), ZeroAbove<32>, ?);
}

def B : Size<i8,  "b", GPR8,  simm8,  Imm8,          [],     RexBytes, MemRexByte>;
def W : Size<i16, "w", GPR16, simm16, Imm16,         [0x66], Rex,      MemRex>;
def L : Size<i32, "l", GPR32, simm32, Imm32,         [],     Rex,      MemRex>;
def Q : Size<i64, "q", GPR,   simm32, ExtendedImm32, [],     RexW,     MemRexW>;

// The prefixes of a size, where `$rm` is a byte.
class FromByte<Size size, list<int> more = []>
    : Prefixes<size.Legacy # more, !if(!eq(size, Q), RexWFromByte, RexFromByte), size.ForMemory>;

//===--- Whole encodings ---===//

// What an encoding is made of, for the VEX form that follows from it.
class MadeOf<Prefixes prefixes, list<int> opcode, list<Encoding> rest> {
  Prefixes ItsPrefixes = prefixes;
  list<int> ItsOpcode = opcode;
  list<Encoding> ItsRest = rest;
}

// The manual's "/r", with a register and with memory.
class Direct<Prefixes prefixes, list<int> opcode, list<Encoding> rest = []>
    : Concat<[Bytes<prefixes.Legacy>, prefixes.ForDirect, Bytes<opcode>, DirectModRM] # rest>,
      MadeOf<prefixes, opcode, rest>;
class Indirect<Prefixes prefixes, list<int> opcode, list<Encoding> rest = []>
    : Concat<[Bytes<prefixes.Legacy>, prefixes.ForMemory, Bytes<opcode>, MemoryModRM] # rest>,
      MadeOf<prefixes, opcode, rest>;

// As `Indirect`, where a linker may turn a load from the global offset table into something else.
class Relaxable<Size size, int opcode>
    : Concat<[Bytes<size.Legacy>, size.ForMemory, Byte<opcode>,
              !cond(!eq(size, Q): RelaxableModRMW, !eq(size, L): RelaxableModRM,
                    true: MemoryModRM)]>;

// The opcode for the other direction, which between two registers can do the same.
class Reversed<Prefixes prefixes, list<int> opcode>
    : With<(derive (seq $rm):$reg, (seq $reg):$rm), Direct<prefixes, opcode>>,
      MadeOf<prefixes, opcode, []>;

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
