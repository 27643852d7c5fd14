// The sizes, forms and instructions for integers that the compiler does without.

//===--- Moves ---===//

let AssemblyOnly = 1 in {
  defm MOV : MoveToRegister<[B, W]>;
  def MOV8ri : MoveImmediate<B, [InOpcode<B, 0xb0, [Imm8]>]>;
  def MOV16ri : MoveImmediate<W, [InOpcode<W, 0xb8, [Imm16]>]>;
  def LEA16 : LoadAddress<W>;

  defm MOVZX8_16  : Extension<"movz", B, W, [0x0f, 0xb6], ?, ?>;
  defm MOVZX8_64  : Extension<"movz", B, Q, [0x0f, 0xb6], ?, ?>;
  defm MOVZX16_16 : Extension<"movz", W, W, [0x0f, 0xb7], ?, ?>;
  defm MOVZX16_64 : Extension<"movz", W, Q, [0x0f, 0xb7], ?, ?>;
  defm MOVSX8_16  : Extension<"movs", B, W, [0x0f, 0xbe], ?, ?>;
  defm MOVSX16_16 : Extension<"movs", W, W, [0x0f, 0xbf], ?, ?>;
}

// Without REX.W, MOVSXD extends nothing.
foreach s = [W, L] in let Mnemonics = ["movsxd"] in
  defm MOVSX32_#s.Bits : BothForms<"movslq\tr/m, %$reg", (ins s.Reg:$reg), GPR32, s, [0x63]>;

def CBW  : Fixed<"cbtw", [0x66, 0x98], ["cbw"]>;
def CWDE : Fixed<"cwtl", [0x98],       ["cwde"]>;
def CDQE : Fixed<"cltq", [0x48, 0x98], ["cdqe"]>;
def CWD  : Fixed<"cwtd", [0x66, 0x99], ["cwd"]>;

// The manual's "moffs": an address of 64 bits.
def FullAddress : AddressMode<(parts imm64:$imm), [Form<(iptr imm:$a), (parts $a)>],
                              [Syntax<(when), "$imm">]> {
  let InDialect = [Syntax<(when), "[$imm]">];
  let AddressPrefixes = segments;
  let Means = (seq $imm);
}
foreach s = [B, W, L, Q] in {
  defvar a = AccumulatorOf<s>.Text;
  let AssemblyOnly = 1, Mnemonics = ["movabs", "mov", "mov" # s.Suffix] in {
    def MOVABS#s.Bits#am : Sized<"movabs", s, (outs), (ins FullAddress:$address), "$address, " # a,
                                 [Implicit<s, !add(0xa0, s.Odd), [Imm64]>]>;
    def MOVABS#s.Bits#ma : Sized<"movabs", s, (outs), (ins FullAddress:$address), a # ", $address",
                                 [Implicit<s, !add(0xa2, s.Odd), [Imm64]>]>;
  }
}

foreach s = [W, L, Q] in let AssemblyOnly = !eq(s, W) in {
  def MOVBE#s.Bits#rm : IntoReg<"movbe", s, (ins Memory:$address), "$address",
                                [Indirect<s, [0x0f, 0x38, 0xf0]>]>,
                        Writes<s, (bswap fromMemory), (seq $reg)>, Requires<[HasMOVBE]>;
  def MOVBE#s.Bits#mr : SizedMemoryForm<"movbe", s, "%$reg, r/m", (ins s.Reg:$reg),
                                        [0x0f, 0x38, 0xf1]>,
                        Doing<[(store (s.Type (bswap $reg)), $address)]>, Requires<[HasMOVBE]>;
}
foreach s = [L, Q] in
  def MOVNTI#s.Bits : SizedMemoryForm<"movnti", s, "%$reg, r/m", (ins s.Reg:$reg), [0x0f, 0xc3]>;

foreach number = !range(conditionCodes) in {
  defvar cc = conditionCodes[number];
  defvar set = [0x0f, !add(0x90, number)];
  def SET#cc#m : MemoryForm<"set" # !tolower(cc) # "\tr/m", (ins), NP, set, 0> {
    let Mnemonics = Conditional<"set", number>.Names;
    let Access = B.Pointer;
    let OtherEncodings = !foreach(digit, !range(1, 8), Digit<digit, Indirect<NP, set>>);
  }
  defvar name = "cmov" # !tolower(cc);
  defvar opcode = [0x0f, !add(0x40, number)];
  let Mnemonics = Conditional<"cmov", number, W.Suffix>.Names in
    def CMOV#cc#16 : SizedRegisterForm<name, W, "r/m, %$reg", (ins GPR16:$reg), opcode>;
  foreach s = [W, L, Q] in let Mnemonics = Conditional<"cmov", number, s.Suffix>.Names in
    def CMOV#cc#s.Bits#m : SizedMemoryForm<name, s, "r/m, %$reg", (ins s.Reg:$reg), opcode>;
}

//===--- The stack, where 64 bits need no prefix ---===//

class PushImmediate<Size s>
    : AssemblyInstruction<(ins s.Operand:$imm), "push" # s.Suffix # "\t$$$imm",
                          [ShorterIf<(when simm8:$imm), Concat<[Bytes<s.Legacy # [0x6a]>, Imm8]>>,
                           Concat<[Bytes<s.Legacy # [0x68]>, s.ImmediateField]>]>;
def PUSH64i : PushImmediate<Q> { let Mnemonics = ["push"]; }
def PUSH16i : PushImmediate<W>;

multiclass OnStack<string name, int short, int opcode, int digit> {
  let Spellings = [Spelling<name # "\t$address">] in {
    let Access = Q.Pointer in
      def NAME#64#m : MemoryForm<name # "q\tr/m", (ins), NP, [opcode], digit>;
    let Access = W.Pointer in
      def NAME#16#m : MemoryForm<name # "w\tr/m", (ins), W, [opcode], digit>;
  }
  def NAME#16#r : AssemblyInstruction<(ins GPR16:$rm), name # "w\t%$rm", [InOpcode<W, short>]> {
    let Mnemonics = [name];
    let OtherEncodings = [Digit<digit, Direct<W, [opcode]>>];
  }
}
defm PUSH : OnStack<"push", 0x50, 0xff, 6>;
defm POP  : OnStack<"pop",  0x58, 0x8f, 0>;

def PUSHF64 : Fixed<"pushfq", [0x9c], ["pushf"]>;
def POPF64  : Fixed<"popfq",  [0x9d], ["popf"]>;
def PUSHF16 : Fixed<"pushfw", [0x66, 0x9c]>;
def POPF16  : Fixed<"popfw",  [0x66, 0x9d]>;

//===--- Exchanges ---===//

foreach s = [W, L, Q] in {
  defvar name = "xchg" # s.Suffix;
  defvar a = AccumulatorOf<s>.Text;
  // With the accumulator itself this is NOP, which would not clear the upper half.
  def XCHG#s.Bits#ar : AssemblyInstruction<(ins s.Reg:$rm), name # "\t%$rm, " # a,
      [If<(unless RAX:$rm), InOpcode<s, 0x90>>]> {
    let Spellings = [Spelling<name # "\t" # a # ", %$rm">];
    let Mnemonics = ["xchg"];
    let Preference = 1;
  }
}
let Mnemonics = ["xchg"], Preference = 1 in {
  def : Pseudo<(ins), "xchgq\t%rax, %rax", [(NOP1)]>;
  def : Pseudo<(ins), "xchgw\t%ax, %ax", [(NOP2)]>;
}
foreach s = [B, W, L, Q] in {
  defvar reg = (ins s.Reg:$reg);
  def XCHG#s.Bits#rr : SizedRegisterForm<"xchg", s, "r/m, %$reg", reg, [!add(0x86, s.Odd)]>;
  defm XADD#s.Bits : SizedForms<"xadd", s, "%$reg, r/m", reg, [0x0f, !add(0xc0, s.Odd)]>;
  defm CMPXCHG#s.Bits : SizedForms<"cmpxchg", s, "%$reg, r/m", reg, [0x0f, !add(0xb0, s.Odd)]>;
}
def CMPXCHG8Bm  : MemoryForm<"cmpxchg8b\tr/m",  (ins), L, [0x0f, 0xc7], 1>;
def CMPXCHG16Bm : MemoryForm<"cmpxchg16b\tr/m", (ins), Q, [0x0f, 0xc7], 1>;

//===--- Arithmetic and logic ---===//

// The operations of the first four rows of the opcode map, but for CMP, by their digits.
defvar classic = ["add", "or", "adc", "sbb", "and", "sub", "xor"];

let AssemblyOnly = 1 in {
  foreach digit = !range(classic) in
    defm !toupper(classic[digit]) : IntoRegisterOf<[B, W], classic[digit], digit>;
  foreach digit = [2, 3] in defm !toupper(classic[digit]) : IntoMemory<classic[digit], digit>;
  defm IMUL : Multiply<[W]>;

  foreach s = [B, W, L, Q] in {
    def COMPARE#s.Bits#ri : Sized<"cmp", s, (outs), (ins s.Reg:$rm, s.Operand:$imm), "$$$imm, %$rm",
                                  WithImmediate<s, 7>.ToRegister>;
    let Spellings = [Spelling<"test" # s.Suffix # "\t$address, %$reg">] in
      def TEST#s.Bits#mr : OnMemory<"test", s, (ins s.Reg:$reg), "%$reg, ",
                                    [Relaxable<s, !add(0x84, s.Odd)>]>;
  }
  foreach s = [W, L, Q] in
    def IMUL#s.Bits#rmi : IntoReg<"imul", s, (ins Memory:$address, s.Operand:$imm),
                                  "$$$imm, $address",
                                  [ShorterIf<(when simm8:$imm), Indirect<s, [0x6b], [Imm8]>>,
                                   Indirect<s, [0x69], [s.ImmediateField]>]>;
}

multiclass OtherWidened<string name, int digit, list<Size> fromMemory> {
  let AssemblyOnly = 1 in foreach s = [B, W] in def NAME#s.Bits#r : OnAccumulator<name, s, digit>;
  foreach s = fromMemory in
    def NAME#s.Bits#m : SizedMemoryForm<name, s, "r/m", (ins), [!add(0xf6, s.Odd)], digit>;
}
defm MUL  : OtherWidened<"mul",  4, [B, W, L]>;
defm IMUL : OtherWidened<"imul", 5, [B, W, L]>;
defm DIV  : OtherWidened<"div",  6, [B, W, L, Q]>;
defm IDIV : OtherWidened<"idiv", 7, [B, W, L, Q]>;

foreach s = [L, Q] in {
  defvar reg = (ins s.Reg:$reg);
  defm ADCX#s.Bits : SizedForms<"adcx", s, "r/m, %$reg", reg, [0x0f, 0x38, 0xf6], more = [0x66]>;
  defm ADOX#s.Bits : SizedForms<"adox", s, "r/m, %$reg", reg, [0x0f, 0x38, 0xf6], more = [0xf3]>;
}

multiclass Checksum<Size from, Size to, Prefixes prefixes> {
  defvar name = "crc32" # from.Suffix;
  defvar opcode = [0x0f, 0x38, !add(0xf0, from.Odd)];
  let Mnemonics = ["crc32"], Access = from.Pointer in {
    let Constraints = "$reg = $old" in
      def r : Instruction<(outs to.Reg:$reg), (ins to.Reg:$old, from.Reg:$rm),
                          name # "\t%$rm, %$reg", [Direct<prefixes, opcode>]>, Requires<[HasCRC32]>;
    def m : MemoryForm<name # "\tr/m, %$reg", (ins to.Reg:$reg), prefixes, opcode>;
  }
}
defm CRC32_8_32  : Checksum<B, L, FromByte<L, [0xf2]>>;
defm CRC32_8_64  : Checksum<B, Q, FromByte<Q, [0xf2]>>;
defm CRC32_16_32 : Checksum<W, L, Also<W, [0xf2]>>;
defm CRC32_32_32 : Checksum<L, L, Also<L, [0xf2]>>;
defm CRC32_64_64 : Checksum<Q, Q, Also<Q, [0xf2]>>;

//===--- Shifts ---===//

multiclass OtherShifts<string name, int digit, list<Size> inRegisters = []> {
  let AssemblyOnly = 1 in defm "" : Shift<name, digit, inRegisters>;
  foreach s = [B, W, L, Q] in {
    defvar byImmediate = [!add(0xc0, s.Odd)];
    defvar byOne = Digit<digit, Indirect<s, [!add(0xd0, s.Odd)]>>;
    let AssemblyOnly = 1 in {
      def NAME#s.Bits#m1 : OnMemory<name, s, (ins), "", [byOne]>;
      def NAME#s.Bits#mi : OnMemory<name, s, (ins uimm8:$imm), "$$$imm, ",
                                    [BorrowedIf<(when 1:$imm), byOne>,
                                     Digit<digit, Indirect<s, byImmediate, [Imm8]>>]>;
    }
    def NAME#s.Bits#mCL : SizedMemoryForm<name, s, "%cl, r/m", (ins), [!add(0xd2, s.Odd)], digit>;
    // A listing shows a count of 1 that the bytes spell out.
    let Parses = 0, Preference = 1 in
      def NAME#s.Bits#ri1 : SizedRegisterForm<name, s, "$$1, r/m", (ins), byImmediate, digit,
                                              [Byte<1>]>;
  }
}
defm ROL : OtherShifts<"rol", 0>;
defm ROR : OtherShifts<"ror", 1>;
defm RCL : OtherShifts<"rcl", 2, [B, W, L, Q]>;
defm RCR : OtherShifts<"rcr", 3, [B, W, L, Q]>;
defm SHL : OtherShifts<"shl", 4, [B, W]>;
defm SHR : OtherShifts<"shr", 5>;
defm SAR : OtherShifts<"sar", 7>;

multiclass OtherDoubleShifts<string name, int opcode> {
  let AssemblyOnly = 1 in defm "" : DoubleShiftOf<[W], name, opcode>;
  foreach s = [W, L, Q] in {
    def NAME#s.Bits#mri : SizedMemoryForm<name, s, "$$$imm, %$reg, r/m",
                                          (ins s.Reg:$reg, uimm8:$imm), [0x0f, opcode],
                                          rest = [Imm8]>;
    let Spellings = [Spelling<name # s.Suffix # "\t%$reg, $address">] in
      def NAME#s.Bits#mrCL : SizedMemoryForm<name, s, "%cl, %$reg, r/m", (ins s.Reg:$reg),
                                             [0x0f, !add(opcode, 1)]>;
  }
}
defm SHLD : OtherDoubleShifts<"shld", 0xa4>;
defm SHRD : OtherDoubleShifts<"shrd", 0xac>;

//===--- Bits ---===//

multiclass OtherBitTests<string name, int digit, list<Size> byRegister, list<Size> byImmediate> {
  defvar opcode = [0x0f, !add(0x83, !mul(digit, 8))];
  foreach s = byRegister in
    def NAME#s.Bits#rr : SizedRegisterForm<name, s, "%$reg, r/m", (ins s.Reg:$reg), opcode>;
  foreach s = byImmediate in
    def NAME#s.Bits#ri : SizedRegisterForm<name, s, "$$$imm, r/m", (ins uimm8:$imm), [0x0f, 0xba],
                                           digit, [Imm8]>;
  foreach s = [L, W, Q] in {
    def NAME#s.Bits#mr : SizedMemoryForm<name, s, "%$reg, r/m", (ins s.Reg:$reg), opcode>;
    // Without a size, it is the first of these.
    let Mnemonics = []<string>, Spellings = [Spelling<name # "\t$$$imm, $address">] in
      def NAME#s.Bits#mi : SizedMemoryForm<name, s, "$$$imm, r/m", (ins uimm8:$imm), [0x0f, 0xba],
                                           digit, [Imm8]>;
  }
}
defm BT  : OtherBitTests<"bt",  4, [W],       [W, L]>;
defm BTS : OtherBitTests<"bts", 5, [W],       [W, L, Q]>;
defm BTR : OtherBitTests<"btr", 6, [W],       [W, L, Q]>;
defm BTC : OtherBitTests<"btc", 7, [W, L, Q], [W, L, Q]>;

multiclass Counting<string name, Size s, int opcode, Operation op, list<dag> flags, Feature needs> {
  let AssemblyOnly = !eq(s, W) in
    def r : IntoReg<name, s, (ins s.Reg:$rm), "%$rm", [Direct<Also<s, [0xf3]>, [0x0f, opcode]>]>,
            Doing<[(seq (s.Type $rm):$a, (op $a):$outcome),
                   (set FlagZ, (icmp_eq $outcome, 0)), FromRmToReg<s>.Write] # flags>,
            Requires<[needs]>;
  def m : SizedMemoryForm<name, s, "r/m, %$reg", (ins s.Reg:$reg), [0x0f, opcode], more = [0xf3]>;
}
defvar cleared = !foreach(flag, [FlagC, FlagO, FlagS, FlagA, FlagP], (set flag, 0));
defvar carryIfZero = [(set FlagC, (icmp_eq $a, 0))] # Spoiled<[FlagO, FlagS, FlagA, FlagP]>.Effects;

foreach s = [W, L, Q] in {
  defvar reg = (ins s.Reg:$reg);
  defm BSF#s.Bits    : SizedForms<"bsf", s, "r/m, %$reg", reg, [0x0f, 0xbc]>;
  def BSR#s.Bits#m   : SizedMemoryForm<"bsr", s, "r/m, %$reg", reg, [0x0f, 0xbd]>;
  defm POPCNT#s.Bits : Counting<"popcnt", s, 0xb8, ctpop, cleared, HasPOPCNT>;
  defm LZCNT#s.Bits  : Counting<"lzcnt",  s, 0xbd, ctlz, carryIfZero, HasLZCNT>;
  let AliasOf = !if(!eq(s, W), ?, Named<"BSF", s>.Inst) in
    defm TZCNT#s.Bits : Counting<"tzcnt", s, 0xbc, cttz, carryIfZero, HasBMI>;
}
def BSR16 : SizedRegisterForm<"bsr", W, "r/m, %$reg", (ins GPR16:$reg), [0x0f, 0xbd]>;

//===--- Flags ---===//

def SAHF : Fixed<"sahf", [0x9e]>;
def LAHF : Fixed<"lahf", [0x9f]>;
def CMC  : Fixed<"cmc",  [0xf5]>;
def CLC  : Fixed<"clc",  [0xf8]>;
def STC  : Fixed<"stc",  [0xf9]>;
def CLD  : Fixed<"cld",  [0xfc]>;
def STD  : Fixed<"std",  [0xfd]>;
