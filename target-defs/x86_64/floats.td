// `float` and `double`, in the low lane of an SSE register.

def : PatternsOf<["floats.td"]>;

//===--- The shapes of SSE instructions ---===//

// What the manual says of an instruction, from which its forms with memory and with MMX follow.
class SseEntry<string name, Prefixes prefixes, int opcode> {
  string SseName = name;
  Prefixes SsePrefixes = prefixes;
  int SseOpcode = opcode;
}

// `$reg` from `$rm`.
class SseUnary<string name, Prefixes prefixes, int opcode, OperandType to, OperandType from = to>
    : Instruction<(outs to:$reg), (ins from:$rm), name # "\t%$rm, %$reg",
                  [Direct<prefixes, [0x0f, opcode]>]>, SseEntry<name, prefixes, opcode>;

// `$reg` from itself and `$rm`.
class SseBinary<string name, Prefixes prefixes, int opcode, RegisterClass of, bit commutes = 0>
    : Instruction<(outs of:$reg), (ins of:$old, of:$rm), name # "\t%$rm, %$reg",
                  [Direct<prefixes, [0x0f, opcode]>]>, SseEntry<name, prefixes, opcode> {
  let Constraints = "$reg = $old";
  let Commutable = commutes;
}

// A comparison that gives a mask. The predicate is the instruction's last byte.
class SseCompare<string name, Prefixes prefixes, int predicate, RegisterClass of>
    : SseBinary<name, prefixes, 0xc2, of> {
  let Encodings = [Direct<prefixes, [0x0f, 0xc2], [Byte<predicate>]>];
}

// Every lane of `$rm`, shifted by a constant.
class SseShift<string name, int opcode, int digit, RegisterClass of>
    : Instruction<(outs of:$rm), (ins of:$old, uimm8:$imm), name # "\t$$$imm, %$rm",
                  [Digit<digit, Direct<P66, [0x0f, opcode], [Imm8]>>]>,
      SseEntry<name, P66, opcode> {
  int SseDigit = digit;
  let Constraints = "$rm = $old";
}

// An operation of a register with itself, whose result does not depend on the old value.
class SseConstant<string name, Prefixes prefixes, int opcode, RegisterClass of>
    : Instruction<(outs of:$reg), (ins), name # "\t%$reg, %$reg",
                  [With<(derive (seq $reg):$rm), Direct<prefixes, [0x0f, opcode]>>]> {
  let Decodes = 0;
  let Parses = 0;
}

// If `width` says how many bits it moves, it has a meaning: a load clears the rest of the register.
multiclass SseAccess<string name, Prefixes prefixes, RegisterClass of, int width = 0> {
  def rm : Instruction<(outs of:$reg), (ins Memory:$address), name # "\t$address, %$reg",
                       [Indirect<prefixes, [0x0f, 0x10]>]>,
           Doing<!if(width, [(set $reg, (zext (sized width, fromMemory)))], ?)>;
  def mr : Instruction<(outs), (ins Memory:$address, of:$reg), name # "\t%$reg, $address",
                       [Indirect<prefixes, [0x0f, 0x11]>]>,
           Doing<!if(width, [(store (sized width, $reg), $address)], ?)>;
}

multiclass SseMove<string name, Prefixes prefixes, RegisterClass of, Types types, int width = 0>
    : SseAccess<name, prefixes, of, width> {
  defvar reads = !cast<Instruction>(NAME # "rm");
  def : Pat<(types loaded), (reads $address)>;
  def : Pat<(types pooled:$constant), (reads (Memory RIP, ?, 1, $constant))>;
  def : Pat<(store types:$a, Memory:$address), (!cast<Instruction>(NAME # "mr") $address, $a)>;
}

// Moves of bits between a general register and the low lane.
multiclass SseTransfer<string name, Size s, RegisterClass of> {
  defvar prefixes = Prefixes<[0x66], s.ForDirect>;
  let Mnemonics = !if(!eq(s, Q), ["movd"], []<string>) in {
    def _TO : SseUnary<name, prefixes, 0x6e, of, s.Reg>, Gives<(zext (s.Type $rm))>;
    def _FROM : Instruction<(outs s.Reg:$rm), (ins of:$reg), name # "\t%$reg, %$rm",
                            [Direct<prefixes, [0x0f, 0x7e]>]>,
                Writes<s, (seq $reg)> { let Upper = s.Leaves; }
  }
}

//===--- Moves and bits ---===//

defm MOVSS : SseMove<"movss", PF3, FPR, f32, 32>;
defm MOVSD : SseMove<"movsd", PF2, FPR, f64, 64>;
defm FMOVD : SseTransfer<"movd", L, FPR>;
defm FMOVQ : SseTransfer<"movq", Q, FPR>;

let OtherEncodings = [Reversed<NP, [0x0f, 0x29]>] in
  def FMOVAPS : SseUnary<"movaps", NP, 0x28, FPR>, Gives<(seq $rm)>;
def FAND  : SseBinary<"andps",  NP, 0x54, FPR, commutes = 1>, Gives<(and $old, $rm)>;
def FANDN : SseBinary<"andnps", NP, 0x55, FPR>, Gives<(and (xor $old, -1), $rm)>;
def FOR   : SseBinary<"orps",   NP, 0x56, FPR, commutes = 1>, Gives<(or $old, $rm)>;
def FXOR  : SseBinary<"xorps",  NP, 0x57, FPR, commutes = 1>, Gives<(xor $old, $rm)>;
def FZERO : SseConstant<"xorps", NP, 0x57, FPR>, Gives<(seq 0)>;
def FONES : SseConstant<"pcmpeqd", P66, 0x76, FPR>, Gives<(seq -1)>;
def FSHL32 : SseShift<"pslld", 0x72, 6, FPR>, ShiftsLanes<v4i32, 32, shl>;
def FSHL64 : SseShift<"psllq", 0x73, 6, FPR>, ShiftsLanes<v2i64, 64, shl>;
def FSHR32 : SseShift<"psrld", 0x72, 2, FPR>, ShiftsLanes<v4i32, 32, lshr>;
def FSHR64 : SseShift<"psrlq", 0x73, 2, FPR>, ShiftsLanes<v2i64, 64, lshr>;

def : Moves<FPR, [(FMOVAPS $dst, $src)], [(MOVSDmr slot, $reg)], [(MOVSDrm $reg, slot)]>;

// There is no conditional move between SSE registers.
class SseSelect<RegisterClass of, Instruction copy>
    : Macro<(outs of:$dst), (ins of:$no, of:$yes),
            [Always<[(JE $done), (copy $dst, $yes), (label $done)]>]> {
  let Constraints = "$dst = $no";
  let Uses = [EFLAGS];
}
def FSELECT : SseSelect<FPR, FMOVAPS>;

//===--- Arithmetic ---===//

class Scalar<ValueType type, string suffix, Size integer, Prefixes prefixes, Prefixes packed> {
  ValueType Type = type;
  string Suffix = suffix;
  string Caps = !toupper(suffix);
  // The integer with as many bits.
  Size Integer = integer;
  Prefixes Prefix = prefixes;
  // The prefix of the same operations on vectors, which comparisons into flags have too.
  Prefixes Packed = packed;
}
def SS : Scalar<f32, "ss", L, PF3, NP>;
def SD : Scalar<f64, "sd", Q, PF2, P66>;

multiclass ScalarArithmetic<string name, Scalar f, int opcode, Operation op> {
  defvar value = SseArithmetic<f.Type, op>.Value;
  defvar isKnown = !match(name, "^(add|sub|mul|div)$");
  def rr : SseBinary<name # f.Suffix, f.Prefix, opcode, FPR, op.Commutative>,
           Doing<!if(isKnown, LowOfTwo<f.Type, value>.Does, ?)>;
  def rm : Instruction<(outs FPR:$reg), (ins FPR:$old, Memory:$address),
                       name # f.Suffix # "\t$address, %$reg",
                       [Indirect<f.Prefix, [0x0f, opcode]>]>,
           Doing<!if(isKnown, LowOfTwo<f.Type, value, fromMemory>.Does, ?)> {
    let Constraints = "$reg = $old";
  }
  def : Pat<(op f.Type:$a, $b), (!cast<Instruction>(NAME # "rr") $a, $b)>;
  def : Pat<(op f.Type:$a, loaded), (!cast<Instruction>(NAME # "rm") $a, $address)>;
}

// An instruction that keeps the upper lanes of its result, and so would wait for whatever wrote
// that register last. Clearing the register first ends the wait.
multiclass Merging<dag tree, Instruction merge, OperandType from = FPR> {
  def "" : Macro<(outs FPR:$dst), (ins from:$a), [Case<(same $dst, $a), [(merge $dst, $a)]>,
                                                  Always<[(FZERO $dst), (merge $dst, $a)]>]>;
  def : Pat<tree, (!cast<Instruction>(NAME) $a)>;
}

def CVTSS2SD : SseUnary<"cvtss2sd", PF3, 0x5a, FPR>, LowOfOne<f32, f64, Resized<f32, f64>.Value>;
def CVTSD2SS : SseUnary<"cvtsd2ss", PF2, 0x5a, FPR>, LowOfOne<f64, f32, Resized<f64, f32>.Value>;
defm TO_DOUBLE : Merging<(f64 (fpext f32:$a)), CVTSS2SD>;
defm TO_SINGLE : Merging<(f32 (fptrunc f64:$a)), CVTSD2SS>;

foreach f = [SS, SD] in {
  defvar type = f.Type;
  defm ADD#f.Caps : ScalarArithmetic<"add", f, 0x58, fadd>;
  defm MUL#f.Caps : ScalarArithmetic<"mul", f, 0x59, fmul>;
  defm SUB#f.Caps : ScalarArithmetic<"sub", f, 0x5c, fsub>;
  defm DIV#f.Caps : ScalarArithmetic<"div", f, 0x5e, fdiv>;
  def SQRT#f.Caps : SseUnary<"sqrt" # f.Suffix, f.Prefix, 0x51, FPR>,
                    LowOfOne<type, type, SquareRoot<type>.Value>;
  defm ROOT_#f.Caps : Merging<(sqrt type:$a), !cast<Instruction>("SQRT" # f.Caps)>;

  foreach s = [L, Q] in {
    defvar prefixes = Prefixes<f.Prefix.Legacy, s.ForDirect>;
    let Mnemonics = ["cvtsi2" # f.Suffix # s.Suffix] in
      def CVTSI#s.Bits#_#f.Caps : SseUnary<"cvtsi2" # f.Suffix, prefixes, 0x2a, FPR, s.Reg>,
                                  LowOfOne<s.Type, type, (sitofp $a)>;
    defm INT#s.Bits#_TO_#f.Caps
        : Merging<(type (sitofp s.Type:$a)), Named<"CVTSI", s, "_" # f.Caps>.Inst, GPR>;
    let Mnemonics = ["cvtt" # f.Suffix # "2si" # s.Suffix] in
      def CVTT#f.Caps#_SI#s.Bits : SseUnary<"cvtt" # f.Suffix # "2si", prefixes, 0x2c, s.Reg, FPR>,
                                   OfOne<type, i64, (zext AsInteger<type, s.Type, s.Bits>.Value)>;
  }

  // Masks are made in a register, off the path of the value.
  defvar sign = (Named<"FSHL", f.Integer>.Inst (FONES), !sub(type.Bits, 1));
  defvar magnitude = (Named<"FSHR", f.Integer>.Inst (FONES), 1);
  def : Pat<(fneg type:$a), (FXOR $a, sign)>;
  def : Pat<(fabs type:$a), (FAND $a, magnitude)>;
  def : Pat<(copysign type:$a, $b), (FOR (FAND $a, magnitude:$mask), (FANDN $mask, $b))>;

  def : Pat<(type 0), (FZERO)>;
  def : Pat<(store (type simm32:$c), Memory:$address),
            (Named<"MOV", f.Integer, "mi">.Inst $address, $c)>;
  def : Pat<(select $c, type:$yes, $no), (seq (CMP8ri $c, 0), (FSELECT $no, $yes))>;
  def : Expand<(minnum type:$a, $b),
               (select (fcmp_uno $a, $a), $b, (select (fcmp_olt $b, $a), $b, $a))>;
  def : Expand<(maxnum type:$a, $b),
               (select (fcmp_uno $a, $a), $b, (select (fcmp_ogt $b, $a), $b, $a))>;
}

//===--- Comparisons ---===//

// An unordered comparison sets ZF, PF and CF, so only equality needs two conditions.
let Uses = [EFLAGS] in {
  def JNE_OR_P : Macro<(outs), (ins near_label:$target), [Always<[(JNE $target), (JP $target)]>]> {
    let Inverse = "JE_AND_NP";
  }
  def JE_AND_NP : Macro<(outs), (ins near_label:$target),
                        [Always<[(JNE $differs), (JNP $target), (label $differs)]>]> {
    let Inverse = "JNE_OR_P";
  }
}

// Every comparison, given an instruction that compares its first input with its second.
multiclass FloatConditions<ValueType type, Instruction compare> {
  foreach o = [Operator<fcmp_ogt, "A">, Operator<fcmp_oge, "AE">, Operator<fcmp_ult, "B">,
               Operator<fcmp_ule, "BE">, Operator<fcmp_ueq, "E">, Operator<fcmp_one, "NE">,
               Operator<fcmp_uno, "P">, Operator<fcmp_ord, "NP">] in
    defm : Condition<(o.Op type:$a, $b), (compare $a, $b), o.Name>;
  foreach o = [Operator<fcmp_olt, "A">, Operator<fcmp_ole, "AE">, Operator<fcmp_ugt, "B">,
               Operator<fcmp_uge, "BE">] in
    defm : Condition<(o.Op type:$a, $b), (compare $b, $a), o.Name>;
  defm : Branches<(fcmp_oeq type:$a, $b), (compare $a, $b), "E_AND_NP">;
  defm : Branches<(fcmp_une type:$a, $b), (compare $a, $b), "NE_OR_P">;
  def : Pat<(fcmp_oeq type:$a, $b), (seq (compare $a, $b), (AND32rr (SETE), (SETNP)))>;
  def : Pat<(fcmp_une type:$a, $b), (seq (compare $a, $b), (OR32rr (SETNE), (SETP)))>;
}

// A select between floats by a comparison of floats needs no branch.
class Blend<ValueType type, dag test, dag mask>
    : Pat<(select test, type:$yes, $no),
          (seq mask:$mask, (FOR (FAND $yes, $mask), (FANDN $mask, $no)))>;

defvar maskPredicates = ["eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord"];
defvar maskTests = [fcmp_oeq, fcmp_olt, fcmp_ole, fcmp_uno, fcmp_une, fcmp_uge, fcmp_ugt, fcmp_ord];
// The tests that the same predicates make with the operands swapped.
defvar swappedMaskTests = [Operator<fcmp_ogt, "LT">, Operator<fcmp_oge, "LE">,
                           Operator<fcmp_ule, "NLT">, Operator<fcmp_ult, "NLE">];

foreach f = [SS, SD] in {
  defvar type = f.Type;
  def UCOMI#f.Caps : Instruction<(outs), (ins FPR:$reg, FPR:$rm),
                                 "ucomi" # f.Suffix # "\t%$rm, %$reg",
                                 [Direct<f.Packed, [0x0f, 0x2e]>]>,
                     Doing<[(seq (type $reg):$a, (type $rm):$b)] # floatFlags>;
  defm : FloatConditions<type, !cast<Instruction>("UCOMI" # f.Caps)>;

  foreach number = !range(maskPredicates) in {
    defvar name = !strconcat("cmp", maskPredicates[number], f.Suffix);
    defvar test = maskTests[number];
    def !toupper(name) : SseCompare<name, f.Prefix, number, FPR>,
                         LowOfTwo<type, (sext (test $a, $b))>;
    def : Blend<type, (test type:$a, $b), (!cast<Instruction>(!toupper(name)) $a, $b)>;
  }
  foreach o = swappedMaskTests in
    def : Blend<type, (o.Op type:$a, $b), (!cast<Instruction>("CMP" # o.Name # f.Caps) $b, $a)>;

  def MIN#f.Caps : SseBinary<"min" # f.Suffix, f.Prefix, 0x5d, FPR>, LowOfTwo<type, firstIfLess>;
  def MAX#f.Caps : SseBinary<"max" # f.Suffix, f.Prefix, 0x5f, FPR>, LowOfTwo<type, firstIfGreater>;
  defvar min = !cast<Instruction>("MIN" # f.Caps);
  defvar max = !cast<Instruction>("MAX" # f.Caps);
  let Priority = 1 in {
    def : Pat<(select (fcmp_olt type:$a, $b), $a, $b), (min $a, $b)>;
    def : Pat<(select (fcmp_ogt type:$a, $b), $a, $b), (max $a, $b)>;
  }
  let Priority = 2 in {
    def : Pat<(select (fcmp_ogt type:$b, $a), $a, $b), (min $a, $b)>;
    def : Pat<(select (fcmp_olt type:$b, $a), $a, $b), (max $a, $b)>;
  }
}
