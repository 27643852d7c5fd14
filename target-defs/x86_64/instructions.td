// The integer instructions. A name ends in its size and its operands in the manual's order:
// `r` for a register, `m` for memory and `i` for an immediate.

include "meanings.td"
include "float_meanings.td"

// The other names of an instruction with a size suffix.
class Unsuffixed<string name, Size size> {
  list<string> Names = [name] # !if(!eq(name, "shl"), ["sal", "sal" # size.Suffix], []<string>);
}

// An instruction with a size suffix.
class Sized<string name, Size size, dag results, dag inputs, string text, list<Encoding> encodings>
    : Instruction<results, inputs, name # size.Suffix # "\t" # text, encodings> {
  let Mnemonics = Unsuffixed<name, size>.Names;
  let Access = size.Pointer;
}

// One that computes `$reg` from the other inputs.
class IntoReg<string name, Size size, dag inputs, string text, list<Encoding> encodings>
    : Sized<name, size, (outs size.Reg:$reg), inputs, text # ", %$reg", encodings> {
  let Upper = size.Leaves;
}

// One that computes `$reg` from its old value too.
class UpdatesReg<string name, Size size, dag inputs, string text, list<Encoding> encodings>
    : IntoReg<name, size, !con((ins size.Reg:$old), inputs), text, encodings> {
  let Constraints = "$reg = $old";
}

// One that computes `$rm` from its old value.
class UpdatesRm<string name, Size size, dag inputs, string text, list<Encoding> encodings>
    : Sized<name, size, (outs size.Reg:$rm), !con((ins size.Reg:$old), inputs), text # "%$rm",
            encodings> {
  let Constraints = "$rm = $old";
  let Upper = size.Leaves;
}

// One that stores to memory or only reads it.
class OnMemory<string name, Size size, dag inputs, string text, list<Encoding> encodings>
    : Sized<name, size, (outs), !con((ins Memory:$address), inputs), text # "$address", encodings>;

class Plain<string text, list<int> bytes> : Instruction<(outs), (ins), text, [Bytes<bytes>]>;

//===--- Moves ---===//

foreach s = [B, W, L, Q] in {
  def MOV#s.Bits#mr : OnMemory<"mov", s, (ins s.Reg:$reg), "%$reg, ",
                               [Indirect<s, [!add(0x88, s.Odd)]>]>,
                      Doing<[(store (s.Type $reg), $address)]>;
  def MOV#s.Bits#mi : OnMemory<"mov", s, (ins s.Operand:$imm), "$$$imm, ",
                               [Digit<0, Indirect<s, [!add(0xc6, s.Odd)], [s.ImmediateField]>>]>,
                      Doing<[(store (s.Type $imm), $address)]>;
}
multiclass MoveToRegister<list<Size> sizes> {
  foreach s = sizes in {
    def NAME#s.Bits#rm : IntoReg<"mov", s, (ins Memory:$address), "$address",
                                 [Relaxable<s, !add(0x8a, s.Odd)>]>,
                         Writes<s, fromMemory, (seq $reg)>;
    def NAME#s.Bits#rr : Sized<"mov", s, (outs s.Reg:$rm), (ins s.Reg:$reg), "%$reg, %$rm",
                               [Direct<s, [!add(0x88, s.Odd)]>]>,
                         Writes<s, (seq $reg), (seq $rm)> {
      let Upper = !if(!eq(s, L), ZeroExtends<32>, LikeInputs);
      let OtherEncodings = [Reversed<s, [!add(0x8a, s.Odd)]>];
    }
  }
}
defm MOV : MoveToRegister<[L, Q]>;

class LoadAddress<Size s>
    : IntoReg<"lea", s, (ins Memory:$address), "$address", [Relaxable<s, 0x8d>]> {
  let Access = "";
}
def LEA32 : LoadAddress<L>, Writes<L, (trunc (i64 $address))>;
// `TLS_CALL` pads it with a prefix.
def LEA64 : LoadAddress<Q>, Gives<(i64 $address)> {
  let OtherEncodings = [Concat<[Byte<0x66>, Encodings[0]]>];
}

class MoveImmediate<Size s, list<Encoding> shorter>
    : Sized<"mov", s, (outs s.Reg:$rm), (ins s.Operand:$imm), "$$$imm, %$rm", shorter> {
  defvar general = [Digit<0, Direct<s, [!add(0xc6, s.Odd)], [s.ImmediateField]>>];
  let Encodings = !if(!empty(shorter), general, shorter);
  let OtherEncodings = !if(!empty(shorter), []<Encoding>, general);
}
def MOV32ri : MoveImmediate<L, [PlusRegister<L, [], 0xb8, [Imm32]>]>, Writes<L, (seq $imm)>;
def MOV64ri : MoveImmediate<Q, []>, Gives<(seq $imm)>;
def MOVABS : Sized<"movabs", Q, (outs GPR:$rm), (ins imm64:$imm), "$$$imm, %$rm",
                   [PlusRegister<Q, [], 0xb8, [Imm64]>]>, Gives<(seq $imm)> {
  let Mnemonics = ["movabs", "movq", "mov"];
}

multiclass Extension<string name, Size from, Size to, list<int> opcode, UpperBits ofRegister,
                     UpperBits ofMemory> {
  defvar prefixes = !if(!eq(from, B), FromByte<to>, to);
  defvar extend = !if(!eq(name, "movz"), zext, sext);
  let Mnemonics = [name # "x", name # from.Suffix] # !if(!eq(from, L), ["movsxd"], []<string>),
      Access = from.Pointer in {
    let Upper = ofRegister in
      def rr : IntoReg<name # from.Suffix, to, (ins from.Reg:$rm), "%$rm",
                       [Direct<prefixes, opcode>]>,
               Writes<to, (extend (from.Type $rm)), (seq $reg)>;
    let Upper = ofMemory in
      def rm : IntoReg<name # from.Suffix, to, (ins Memory:$address), "$address",
                       [Indirect<to, opcode>]>,
               Writes<to, (extend (from.Type fromMemory)), (seq $reg)>;
  }
}
defm MOVZX8_32  : Extension<"movz", B, L, [0x0f, 0xb6], ?, ?>;
defm MOVZX16_32 : Extension<"movz", W, L, [0x0f, 0xb7], ?, ?>;
defm MOVSX8_32  : Extension<"movs", B, L, [0x0f, 0xbe], ?, ?>;
defm MOVSX16_32 : Extension<"movs", W, L, [0x0f, 0xbf], ?, ?>;
defm MOVSX8_64  : Extension<"movs", B, Q, [0x0f, 0xbe], ?, ?>;
defm MOVSX16_64 : Extension<"movs", W, Q, [0x0f, 0xbf], ?, ?>;
defm MOVSX32_64 : Extension<"movs", L, Q, [0x63], ?, ?>;

let Mnemonics = ["push"], OtherEncodings = [Digit<6, Direct<NP, [0xff]>>] in
  def PUSH : Instruction<(outs), (ins GPR:$rm), "pushq\t%$rm", [PlusRegister<NP, [], 0x50>]>,
             Doing<Pushing<(seq $rm)>.Effects>;
let Mnemonics = ["pop"], OtherEncodings = [Digit<0, Direct<NP, [0x8f]>>] in
  def POP : Instruction<(outs GPR:$rm), (ins), "popq\t%$rm", [PlusRegister<NP, [], 0x58>]>,
            Doing<[(set RSP, (add RSP, 8)), (set $rm, (load RSP))]>;

//===--- Arithmetic and logic ---===//

// The encodings that the eight classic operations have for an immediate, from the shortest.
class WithImmediate<Size s, int digit> {
  defvar full = [!add(0x80, s.Odd)];
  defvar fitsByte = (when simm8:$imm);
  defvar accumulator = Accumulator<s, !add(!mul(digit, 8), 4)>;
  // LLVM's assembler does not take this form for a symbol.
  defvar forNumbers = Concat<[accumulator, If<(unless symbol:$imm), Concat<[]>>]>;
  list<Encoding> ToRegister =
      !if(s.Odd, [ShorterIf<fitsByte, Digit<digit, Direct<s, [0x83], [Imm8]>>>], []<Encoding>)
      # [!if(s.Odd, forNumbers, accumulator), Digit<digit, Direct<s, full, [s.ImmediateField]>>];
  list<Encoding> ToMemory =
      !if(s.Odd, [ShorterIf<fitsByte, Digit<digit, Indirect<s, [0x83], [Imm8]>>>], []<Encoding>)
      # [Digit<digit, Indirect<s, full, [s.ImmediateField]>>];
}

multiclass IntoMemory<string name, int digit> {
  foreach s = [B, W, L, Q] in {
    defvar first = !if(!eq(name, "cmp"), ToNowhere<s, fromMemory>, ToMemory<s>);
    def NAME#s.Bits#mr : OnMemory<name, s, (ins s.Reg:$reg), "%$reg, ",
                             [Indirect<s, [!add(!mul(digit, 8), s.Odd)]>]>,
                         Calculates<name, s, first, (seq $reg)>;
    def NAME#s.Bits#mi : OnMemory<name, s, (ins s.Operand:$imm), "$$$imm, ",
                             WithImmediate<s, digit>.ToMemory>,
                         Calculates<name, s, first, (seq $imm)>;
  }
}

multiclass IntoRegisterOf<list<Size> sizes, string name, int digit, bit commutes = 0> {
  foreach s = sizes in {
    defvar opcode = !add(!mul(digit, 8), s.Odd);
    let Commutable = commutes, OtherEncodings = [Reversed<s, [!add(opcode, 2)]>] in
      def NAME#s.Bits#rr : UpdatesRm<name, s, (ins s.Reg:$reg), "%$reg, ", [Direct<s, [opcode]>]>,
                           Calculates<name, s, ToRegister<s>, (seq $reg)>;
    def NAME#s.Bits#ri : UpdatesRm<name, s, (ins s.Operand:$imm), "$$$imm, ",
                              WithImmediate<s, digit>.ToRegister>,
                         Calculates<name, s, ToRegister<s>, (seq $imm)>;
    def NAME#s.Bits#rm : UpdatesReg<name, s, (ins Memory:$address), "$address",
                               [Relaxable<s, !add(opcode, 2)>]>,
                         Calculates<name, s, ToRegister<s>, fromMemory>;
  }
}

// In registers, bytes and words are worked on as 32 bits, which avoids writes to a part.
multiclass IntoRegister<string name, int digit, bit commutes>
    : IntoRegisterOf<[L, Q], name, digit, commutes>;

multiclass Arithmetic<string name, int digit, bit commutes>
    : IntoRegister<name, digit, commutes>, IntoMemory<name, digit>;

multiclass OneOperand<string name, int opcode, int digit> {
  foreach s = [L, Q] in
    def NAME#s.Bits#r : UpdatesRm<name, s, (ins), "", [Digit<digit, Direct<s, [!add(opcode, 1)]>>]>,
                        Calculates<name, s, ToRegister<s>, (seq 1)>;
  foreach s = [B, W, L, Q] in
    def NAME#s.Bits#m : OnMemory<name, s, (ins), "",
                                 [Digit<digit, Indirect<s, [!add(opcode, s.Odd)]>>]>,
                        Calculates<name, s, ToMemory<s>, (seq 1)>;
}

// The same with the narrow registers, which only assembly has.
multiclass Unary<string name, int opcode, int digit> : OneOperand<name, opcode, digit> {
  let AssemblyOnly = 1 in foreach s = [B, W] in
    def NAME#s.Bits#r : UpdatesRm<name, s, (ins), "",
                                  [Digit<digit, Direct<s, [!add(opcode, s.Odd)]>>]>,
                        Calculates<name, s, ToRegister<s>, (seq 1)>;
}

multiclass Multiply<list<Size> sizes> {
  foreach s = sizes in {
    let Commutable = 1 in
      def NAME#s.Bits#rr : UpdatesReg<"imul", s, (ins s.Reg:$rm), "%$rm",
                                      [Direct<s, [0x0f, 0xaf]>]>,
                           Calculates<"imul", s, ToRegister<s>, (seq $rm)>;
    def NAME#s.Bits#rm : UpdatesReg<"imul", s, (ins Memory:$address), "$address",
                                    [Indirect<s, [0x0f, 0xaf]>]>,
                         Calculates<"imul", s, ToRegister<s>, fromMemory>;
    def NAME#s.Bits#rri : IntoReg<"imul", s, (ins s.Reg:$rm, s.Operand:$imm), "$$$imm, %$rm",
                                  [ShorterIf<(when simm8:$imm), Direct<s, [0x6b], [Imm8]>>,
                                   Direct<s, [0x69], [s.ImmediateField]>]>,
                          Calculates<"imul", s, FromRmToReg<s>, (seq $imm)> {
      let Cost = 3;
      let Spellings = [Spelling<"imul" # s.Suffix # "\t$$$imm, %$reg", (same $rm, $reg)>];
    }
  }
}

defm NOT : Unary<"not", 0xf6, 2>;

defm ADD : Arithmetic<"add", 0, commutes = 1>;
defm OR  : Arithmetic<"or",  1, commutes = 1>;
defm AND : Arithmetic<"and", 4, commutes = 1>;
defm SUB : Arithmetic<"sub", 5, commutes = 0>;
defm XOR : Arithmetic<"xor", 6, commutes = 1>;
defm ADC : IntoRegister<"adc", 2, commutes = 1>;
defm SBB : IntoRegister<"sbb", 3, commutes = 0>;
// A sum is a macro, which has `inc` among its cases.
let IsPattern = 0 in defm INC : Unary<"inc", 0xfe, 0>;
defm DEC : Unary<"dec", 0xfe, 1>;
defm NEG : Unary<"neg", 0xf6, 3>;
defm IMUL : Multiply<[L, Q]>;

// These work on RDX:RAX, so only macros use them.
class OnAccumulator<string name, Size s, int digit>
    : Sized<name, s, (outs), (ins s.Reg:$rm), "%$rm",
            [Digit<digit, Direct<s, [!add(0xf6, s.Odd)]>>]> {
  let Defs = [RAX, RDX, EFLAGS];
}
foreach s = [L, Q] in {
  def MUL#s.Bits#r  : OnAccumulator<"mul",  s, 4>, MultipliesWide<s, umulh, umulo, (seq $rm)>;
  def IMUL#s.Bits#r : OnAccumulator<"imul", s, 5>, MultipliesWide<s, smulh, smulo, (seq $rm)>;
  def DIV#s.Bits#r  : OnAccumulator<"div",  s, 6>, DividesUnsigned<s>;
  def IDIV#s.Bits#r : OnAccumulator<"idiv", s, 7>, DividesSigned<s>;
}
def MUL64m  : OnMemory<"mul",  Q, (ins), "", [Digit<4, Indirect<Q, [0xf7]>>]>,
              MultipliesWide<Q, umulh, umulo, fromMemory>;
def IMUL64m : OnMemory<"imul", Q, (ins), "", [Digit<5, Indirect<Q, [0xf7]>>]>,
              MultipliesWide<Q, smulh, smulo, fromMemory>;
def CDQ : Plain<"cltd", [0x99]>, SpreadsSign<L> { let Mnemonics = ["cdq"]; }
def CQO : Plain<"cqto", [0x48, 0x99]>, SpreadsSign<Q> { let Mnemonics = ["cqo"]; }

//===--- Shifts and bits ---===//

multiclass Shift<string name, int digit, list<Size> sizes> {
  foreach s = sizes in {
    def NAME#s.Bits#ri : UpdatesRm<name, s, (ins uimm8:$imm), "$$$imm, ",
                              [ShorterIf<(when 1:$imm),
                                         Digit<digit, Direct<s, [!add(0xd0, s.Odd)]>>>,
                               Digit<digit, Direct<s, [!add(0xc0, s.Odd)], [Imm8]>>]>,
                         Shifts<name, s, (seq $imm)> {
      let Aliases = [Syntax<(when 1:$imm), name # s.Suffix # "\t%$rm">];
    }
    def NAME#s.Bits#rCL : UpdatesRm<name, s, (ins RCX:$count), "%cl, ",
                               [Digit<digit, Direct<s, [!add(0xd2, s.Odd)]>>]>,
                          Shifts<name, s, (seq $count)>;
  }
}

multiclass DoubleShiftOf<list<Size> sizes, string name, int opcode> {
  foreach s = sizes in {
    def NAME#s.Bits#rri : UpdatesRm<name, s, (ins s.Reg:$reg, uimm8:$imm), "$$$imm, %$reg, ",
                               [Direct<s, [0x0f, opcode], [Imm8]>]>,
                          Shifts<name, s, (seq $imm)>;
    let Spellings = [Spelling<name # s.Suffix # "\t%$reg, %$rm">] in
      def NAME#s.Bits#rrCL : UpdatesRm<name, s, (ins s.Reg:$reg, RCX:$count), "%cl, %$reg, ",
                                  [Direct<s, [0x0f, !add(opcode, 1)]>]>,
                             Shifts<name, s, (seq $count)>;
  }
}
multiclass DoubleShift<string name, int opcode> : DoubleShiftOf<[L, Q], name, opcode>;

defm ROL : Shift<"rol", 0, [B, W, L, Q]>;
defm ROR : Shift<"ror", 1, [B, W, L, Q]>;
defm SHL : Shift<"shl", 4, [L, Q]>;
defm SHR : Shift<"shr", 5, [B, W, L, Q]>;
defm SAR : Shift<"sar", 7, [B, W, L, Q]>;
defm SHLD : DoubleShift<"shld", 0xa4>;
defm SHRD : DoubleShift<"shrd", 0xac>;

foreach s = [L, Q] in {
  // For a source of zero, these keep the old value, upper half and all. With REP, BSF is the
  // faster TZCNT on processors that have it, which gives the width instead, and other flags.
  let Decodes = 0, Parses = 0, Upper = ? in
    def BSF#s.Bits : UpdatesReg<"rep bsf", s, (ins s.Reg:$rm), "%$rm",
                                [Direct<Prefixes<[0xf3], s.ForDirect>, [0x0f, 0xbc]>]>,
                     ScansBits<s, (cttz $a), (select undefined, s.Bits, $old), (seq undefined)>;
  let Upper = ? in
    def BSR#s.Bits : UpdatesReg<"bsr", s, (ins s.Reg:$rm), "%$rm", [Direct<s, [0x0f, 0xbd]>]>,
                     ScansBits<s, (sub !sub(s.Bits, 1), (ctlz $a)), (seq $old), (seq $isZero)>;
  def BT#s.Bits#rr : Sized<"bt", s, (outs), (ins s.Reg:$rm, s.Reg:$reg), "%$reg, %$rm",
                           [Direct<s, [0x0f, 0xa3]>]>,
                     TestsBit<s, (seq $rm), (seq $reg)>;
  def BTS#s.Bits#rr : UpdatesRm<"bts", s, (ins s.Reg:$reg), "%$reg, ", [Direct<s, [0x0f, 0xab]>]>,
                      ChangesBit<s, (or $a, (shl 1, $b))>;
  def BTR#s.Bits#rr : UpdatesRm<"btr", s, (ins s.Reg:$reg), "%$reg, ", [Direct<s, [0x0f, 0xb3]>]>,
                      ChangesBit<s, (and $a, (xor (shl 1, $b), -1))>;
}
def BT64ri : Sized<"bt", Q, (outs), (ins GPR:$rm, uimm8:$imm), "$$$imm, %$rm",
                   [Digit<4, Direct<Q, [0x0f, 0xba], [Imm8]>>]>,
             TestsBit<Q, (seq $rm), (seq $imm)>;

foreach s = [L, Q] in
  def BSWAP#s.Bits : UpdatesRm<"bswap", s, (ins), "", [PlusRegister<s, [0x0f], 0xc8>]>,
                     Writes<s, (bswap $old)>;

//===--- Comparisons ---===//

defm CMP : IntoMemory<"cmp", 7>;
foreach s = [B, W, L, Q] in {
  defvar test = Direct<s, [!add(0x84, s.Odd)]>;
  defvar testImmediate = [!add(0xf6, s.Odd)];
  defvar registers = (ins s.Reg:$rm, s.Reg:$reg);
  defvar withImmediate = (ins s.Reg:$rm, s.Operand:$imm);

  def CMP#s.Bits#rr : Sized<"cmp", s, (outs), registers, "%$reg, %$rm",
                            [Direct<s, [!add(0x38, s.Odd)]>]>,
                      Compares<"cmp", s, (seq $rm), (seq $reg)> {
    let OtherEncodings = [Reversed<s, [!add(0x3a, s.Odd)]>];
  }
  def CMP#s.Bits#rm : Sized<"cmp", s, (outs), (ins s.Reg:$reg, Memory:$address),
                            "$address, %$reg", [Relaxable<s, !add(0x3a, s.Odd)>]>,
                      Compares<"cmp", s, (seq $reg), fromMemory>;
  // Testing a register against itself is shorter than comparing it with 0, and only AF differs.
  def CMP#s.Bits#ri : Sized<"cmp", s, (outs), withImmediate, "$$$imm, %$rm",
                            !listconcat([If<(when 0:$imm), With<(derive (seq $rm):$reg), test>>],
                                        WithImmediate<s, 7>.ToRegister)> {
    let Does = Compares<"cmp", s, (seq $rm), (seq $imm)>.Does
               # [(when (icmp_eq $b, 0), (set FlagA, undefined))];
    let Decodes = 0;
    let Parses = 0;
    let Aliases = [Syntax<(when 0:$imm), "test" # s.Suffix # "\t%$rm, %$rm">];
  }
  def TEST#s.Bits#rr : Sized<"test", s, (outs), registers, "%$reg, %$rm", [test]>,
                       Compares<"test", s, (seq $rm), (seq $reg)>;
  def TEST#s.Bits#ri : Sized<"test", s, (outs), withImmediate, "$$$imm, %$rm",
                             [Accumulator<s, 0xa8>,
                              Digit<0, Direct<s, testImmediate, [s.ImmediateField]>>]>,
                       Compares<"test", s, (seq $rm), (seq $imm)>;
  def TEST#s.Bits#mi : OnMemory<"test", s, (ins s.Operand:$imm), "$$$imm, ",
                                [Digit<0, Indirect<s, testImmediate, [s.ImmediateField]>>]>,
                       Compares<"test", s, fromMemory, (seq $imm)>;
}

// In the order of their numbers, where each condition is next to its opposite.
defvar conditionCodes = ["O", "NO", "B", "AE", "E", "NE", "BE", "A",
                         "S", "NS", "P", "NP", "L", "GE", "LE", "G"];

defvar alone = []<string>;
defvar conditionSynonyms = [
  alone, alone, ["c", "nae"], ["nb", "nc"], ["z"], ["nz"], ["na"], ["nbe"],
  alone, alone, ["pe"], ["po"], ["nge"], ["nl"], ["ng"], ["nle"]];

// The other names of an instruction that has a condition.
class Conditional<string stem, int number, string suffix = ""> {
  defvar others = !foreach(cc, conditionSynonyms[number], stem # cc);
  list<string> Names = !if(!empty(suffix), others,
                           [stem # !tolower(conditionCodes[number])] # others
                           # !foreach(name, others, name # suffix));
}

foreach number = !range(conditionCodes) in {
  defvar cc = conditionCodes[number];
  defvar holds = ConditionHolds<number>.Test;
  def J#cc : Instruction<(outs), (ins near_label:$target), "j" # !tolower(cc) # "\t$target",
                         [Concat<[Byte<!add(0x70, number)>, Rel8]>,
                          Concat<[Bytes<[0x0f, !add(0x80, number)]>, Relocated<R_X86_64_PLT32>]>]> {
    let Does = [(when holds, (set PC, $target))];
    let Mnemonics = Conditional<"j", number>.Names;
    let Spellings = [Spelling<"j" # !tolower(cc) # "\tshort $target">];
  }
  defvar set = Direct<B, [0x0f, !add(0x90, number)]>;
  def SET#cc : Instruction<(outs GPR8:$rm), (ins), "set" # !tolower(cc) # "\t%$rm",
                           [Digit<0, set>]>, Writes<B, (zext holds), (seq $rm)> {
    let Mnemonics = Conditional<"set", number>.Names;
    let OtherEncodings = !foreach(digit, !range(1, 8), Digit<digit, set>);
  }
  foreach s = [L, Q] in {
    defvar name = "cmov" # !tolower(cc);
    defvar opcode = [0x0f, !add(0x40, number)];
    let Mnemonics = Conditional<"cmov", number, s.Suffix>.Names in
      def CMOV#cc#s.Bits : UpdatesReg<name, s, (ins s.Reg:$rm), "%$rm", [Direct<s, opcode>]>,
                           Writes<s, (select holds, $rm, $old)>;
  }
}

//===--- Control ---===//

let Spellings = [Spelling<"jmp\tshort $target">], ListedPrefixes = repeats in
  def JMP : Instruction<(outs), (ins near_label:$target), "jmp\t$target",
                        [Concat<[Byte<0xeb>, Rel8]>,
                         Concat<[Byte<0xe9>, Relocated<R_X86_64_PLT32>]>]>,
            Doing<[(set PC, $target)]>;

// An operand that is a symbol gives its distance from the next instruction.
defvar atTarget = (add NEXT, $target);

multiclass Transfer<string direct, string indirect, int opcode, int digit> {
  defvar first = !if(!eq(direct, "callq"), Pushing<(seq NEXT)>.Effects, []<dag>);
  defvar near = Concat<[Byte<opcode>, Relocated<R_X86_64_PLT32>]>;
  defvar throughMemory = Digit<digit, Relaxable<L, 0xff>>;
  // The other encodings have prefixes that a listing leaves out: NOTRACK, and those of `TLS_CALL`.
  let Mnemonics = [!subst("q", "", indirect)] in {
    def s : Instruction<(outs), (ins symbol:$target), direct # "\t$target", [near]> {
      let Does = first # [(set PC, atTarget)];
      let OtherEncodings = [Concat<[Bytes<[0x66, 0x66, 0x48]>, near]>];
      let ListedPrefixes = !listconcat(repeats, [AddressSize]);
    }
    let ListedPrefixes = repeats in {
      def r : Instruction<(outs), (ins GPR:$rm), indirect # "\t*%$rm",
                          [Digit<digit, Direct<NP, [0xff]>>]> {
        let Does = first # [(set PC, $rm)];
        let OtherEncodings = [Concat<[Byte<NoTrack.Byte>, Encodings[0]]>];
      }
      def m : Instruction<(outs), (ins Memory:$address), indirect # "\t*$address",
                          [throughMemory]> {
        let Does = first # [(set PC, fromMemory)];
        let Access = Q.Pointer;
        let OtherEncodings = [Digit<digit, Indirect<Prefixes<[0x66], RexW, MemRexW>, [0xff]>>];
      }
    }
  }
}
defm CALL : Transfer<"callq", "callq", 0xe8, 2>;
defm JMP : Transfer<"jmp", "jmpq", 0xe9, 4>;
// Without `@PLT`, GNU's assembler jumps straight to a definition that another library may replace.
def JMPplt : Instruction<(outs), (ins symbol:$target), "jmp\t$target@PLT", JMPs.Encodings> {
  let Decodes = 0;
  let Parses = 0;
  let AliasOf = JMPs;
  let Does = JMPs.Does;
}

class ReturnsAndFrees<dag size>
    : Doing<[(set PC, (load RSP)), (set RSP, (add (add RSP, 8), size))]>;

let Mnemonics = ["ret", "retn"], ListedPrefixes = repeats in
  def RET : Plain<"retq", [0xc3]>, ReturnsAndFrees<(seq 0)>;
// A listing shows the size with a sign.
let Decodes = 0, Parses = 0 in
def RETi : Instruction<(outs), (ins uimm16:$imm), "retq\t$$$imm", [Concat<[Byte<0xc2>, Imm16]>]>,
           ReturnsAndFrees<(seq $imm)>;
def ENDBR64 : Plain<"endbr64", [0xf3, 0x0f, 0x1e, 0xfa]>, Doing<[]>;
def UD2 : Plain<"ud2", [0x0f, 0x0b]>, Doing<[(trap)]> { let Mnemonics = ["ud2a"]; }

def NOP1 : Plain<"nop", [0x90]>, Doing<[]> {
  let OtherEncodings = [Bytes<[0x66, 0x90]>, Bytes<[0x48, 0x90]>];
}
let Decodes = 0, Parses = 0, Does = []<dag> in {
  def NOP2 : Plain<"xchgw\t%ax, %ax",      [0x66, 0x90]>;
  def NOP3 : Plain<"nopl\t(%rax)",         [0x0f, 0x1f, 0x00]>;
  def NOP4 : Plain<"nopl\t8(%rax)",        [0x0f, 0x1f, 0x40, 8]>;
  def NOP5 : Plain<"nopl\t8(%rax,%rax)",   [0x0f, 0x1f, 0x44, 0x00, 8]>;
  def NOP6 : Plain<"nopw\t8(%rax,%rax)",   [0x66, 0x0f, 0x1f, 0x44, 0x00, 8]>;
  def NOP7 : Plain<"nopl\t512(%rax)",      [0x0f, 0x1f, 0x80, 0, 2, 0, 0]>;
  def NOP8 : Plain<"nopl\t512(%rax,%rax)", [0x0f, 0x1f, 0x84, 0x00, 0, 2, 0, 0]>;
  def NOP9 : Plain<"nopw\t512(%rax,%rax)", [0x66, 0x0f, 0x1f, 0x84, 0x00, 0, 2, 0, 0]>;
}

//===--- The global offset table and thread-local storage ---===//

def MOV_FS : IntoReg<"mov", Q, (ins uimm8:$imm), "%fs:$imm",
                     [With<(derive (seq 0):$rm),
                           Concat<[Byte<0x64>, RexW, Byte<0x8b>, ModRM<0b00, 0b100>, Byte<0x25>,
                                   Imm32]>>]>,
             Gives<(load (add FSBase, $imm))> {
  let Parses = 0;
  // As a linker pads it, in the place of a call.
  let OtherEncodings = !foreach(count, [3, 4],
                                Concat<[Bytes<!listsplat(0x66, count)>, Encodings[0]]>);
}

// Assembly has these as cases of the general instructions.
let Decodes = 0, Parses = 0 in {
  def MOV_GOT : IntoReg<"mov", Q, (ins symbol:$target), "$target@GOTPCREL(%rip)",
                        [RipRelative<0x8b, R_X86_64_REX_GOTPCRELX>]>,
                Gives<(load atTarget)>;
  def LEA_TPOFF : IntoReg<"lea", Q, (ins GPR:$base, symbol:$target), "$target@TPOFF(%$base)",
                          [With<(derive (seq $base):$rm),
                                Concat<[RexW, Byte<0x8d>, Unindexed<0b10>,
                                        Relocated<R_X86_64_TPOFF32>]>>]>,
                  Gives<(add $base, $target)>;
  def ADD_GOTTPOFF : UpdatesReg<"add", Q, (ins symbol:$target), "$target@GOTTPOFF(%rip)",
                                [RipRelative<0x03, R_X86_64_GOTTPOFF>]>,
                     Calculates<"add", Q, ToRegister<Q>, (load atTarget)>;
  def LEA_TLSGD : IntoReg<"lea", Q, (ins symbol:$target), "$target@TLSGD(%rip)",
                          [RipRelative<0x8d, R_X86_64_TLSGD>]>,
                  Gives<atTarget>;
  def DATA16 : Plain<"data16", [0x66]>;
}
def REX64 : Plain<"rex64", [0x48]> { let Decodes = 0; }
