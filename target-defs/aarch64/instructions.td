// Integer instructions, branches and calls. A name is the mnemonic, the width, and the form: `rr`
// for registers, `ri` for an immediate, or the shift or the extension of the last operand.

include "meanings.td"

class Shift<string name, Operation op, int type> {
  string Name = name;
  Operation Op = op;
  int Type = type;
}
defvar shifts = [Shift<"lsl", shl, 0>, Shift<"lsr", lshr, 1>, Shift<"asr", ashr, 2>];

class Extension<string name, Operation op, ValueType from, int option> {
  string Name = name;
  Operation Op = op;
  ValueType From = from;
  int Option = option;
}
defvar extensions = [Extension<"uxtb", zext, i8, 0>, Extension<"uxth", zext, i16, 1>,
                     Extension<"uxtw", zext, i32, 2>, Extension<"sxtb", sext, i8, 4>,
                     Extension<"sxth", sext, i16, 5>, Extension<"sxtw", sext, i32, 6>];

// Arithmetic and logic. `unary` is the name that it has with zero for its first operand.
// `value` is what it makes of `$rn` and of `$right`, which is its last operand.
class WithRight<ValueType type, dag right, dag value>
    : MayYield<type, !if(!empty(value), value, (seq (type right):$right, value))>;
multiclass ShiftedForms<string name, int opcode, string unary = "", dag value = (seq)> {
  foreach w = [W, X] in {
    defvar hasNoFirst = (when XZR:$rn);
    def w.Letter#rr : TwoSources<name, !or(opcode, w.SF), w.Reg>,
                      WithRight<w.Type, (seq $rm), value> {
      let Aliases = !if(!empty(unary), [], [Syntax<hasNoFirst, unary#"\t$rd, $rm">]);
      let Upper = !cond(!eq(w, W): ZeroAbove<32>, !eq(name, "and"): Masked,
                        !match(name, "orr|eor"): LikeInputs, true: ?);
    }
    foreach s = shifts in
      def w.Letter#s.Name
          : Instruction<(outs w.Reg:$rd), (ins w.Reg:$rn, w.Reg:$rm, w.Count:$count),
                        name#"\t$rd, $rn, $rm, "#s.Name#" #$count",
                        [ShiftedReg<!or(opcode, w.SF, !shl(s.Type, 22))>]>, Writes<w>,
            WithRight<w.Type, (s.Op $rm, $count), value> {
        let Aliases = !if(!empty(unary), [],
                          [Syntax<hasNoFirst, unary#"\t$rd, $rm, "#s.Name#" #$count">]);
      }
  }
}
defm ADD : ShiftedForms<"add", 0x0b000000, value = (add $rn, $right)>;
defm SUB : ShiftedForms<"sub", 0x4b000000, "neg", value = (sub $rn, $right)>;
defm AND : ShiftedForms<"and", 0x0a000000, value = (and $rn, $right)>;
defm BIC : ShiftedForms<"bic", 0x0a200000, value = (and $rn, (xor $right, -1))>;
defm ORR : ShiftedForms<"orr", 0x2a000000, value = (or $rn, $right)>;
defm ORN : ShiftedForms<"orn", 0x2a200000, "mvn", value = (or $rn, (xor $right, -1))>;
defm EOR : ShiftedForms<"eor", 0x4a000000, value = (xor $rn, $right)>;
defm EON : ShiftedForms<"eon", 0x4a200000, value = (xor $rn, (xor $right, -1))>;

foreach w = [W, X] in
  def EOR#w.Letter#ror : Instruction<(outs w.Reg:$rd), (ins w.Reg:$rn, w.Reg:$rm, w.Count:$count),
                                     "eor\t$rd, $rn, $rm, ror #$count",
                                     [ShiftedReg<!or(0x4ac00000, w.SF)>]>, Writes<w>,
                         Yields<w.Type, (xor $rn, (rotr $rm, $count))> { let IsPattern = 0; }

multiclass ArithmeticForms<string name, int opcode, dag value = (seq)> {
  foreach w = [W, X] in {
    def w.Letter#ri : Instruction<(outs w.RegOrSP:$rd), (ins w.RegOrSP:$rn, AddImm:$imm),
                                  name#"\t$rd, $rn, #$imm",
                                  [Fields<arithmetic, RdRnImm<!or(opcode, 0x11000000, w.SF)>>]>,
                      Writes<w>, WithRight<w.Type, (seq $imm), value> { let Decodes = 0; }
    foreach e = !filter(e, extensions, !lt(e.From.Bits, w.Bits)) in
      def w.Letter#e.Name
          : Instruction<(outs w.RegOrSP:$rd), (ins w.RegOrSP:$rn, GPR32:$rm, Imm<0, 4>:$count),
                        name#"\t$rd, $rn, $rm, "#e.Name#" #$count",
                        [ExtendedReg<!or(opcode, 0x0b200000, w.SF,
                                         !shl(e.Option, 13))>]>, Writes<w>,
            WithRight<w.Type, (shl (e.Op (e.From $rm)), $count), value> {
        let Aliases = [Syntax<(when 0:$count), name#"\t$rd, $rn, $rm, "#e.Name>];
      }
  }
  // The one form with two whole registers of which the first may be the stack pointer.
  def Xsp : Instruction<(outs GPRsp:$rd), (ins SP:$rn, GPR:$rm), name#"\t$rd, $rn, $rm",
                        [RdRnRm<!or(opcode, 0x8b206000)>]>, WithRight<i64, (seq $rm), value>;
}
defm ADD : ArithmeticForms<"add", 0x00000000, (add $rn, $right)>;
defm SUB : ArithmeticForms<"sub", 0x40000000, (sub $rn, $right)>;

class InHex<Width w> { string Text = "#${imm:x"#w.Bits#"}"; }
class LogicImm<string name, int opcode, Width w>
    : Instruction<(outs w.RegOrSP:$rd), (ins w.Reg:$rn, w.Bitmask:$imm),
                  name#"\t$rd, $rn, "#InHex<w>.Text,
                  [Fields<w.BitmaskFields, RdRnImm<!or(opcode, w.SF)>>]>,
      Writes<w>;

class ShiftByRegister<string name, int opcode, Width w>
    : TwoSources<name, !or(opcode, w.SF), w.Reg>, Writes<w> { let Mnemonics = [name#"v"]; }

class Divides<ValueType type, dag otherwise>
    : Yields<type, (select (icmp_eq (type $rm), 0), 0, otherwise)>;
class ShiftsBy<Operation op, Width w> : Yields<w.Type, (op $rn, (and $rm, !sub(w.Bits, 1)))>;

foreach w = [W, X] in {
  defvar overflows = (and (icmp_eq $rn, !shl(1, !sub(w.Bits, 1))), (icmp_eq $rm, -1));
  // Patterns give `ANDWri` its mask as an unsigned number, whose zeros then count.
  def AND#w.Letter#ri : LogicImm<"and", 0x12000000, w>,
                        Yields<w.Type, (and $rn, $imm)> {
    let Upper = !if(!eq(w, W), MaskedBelow<32>, ?);
  }
  def ORR#w.Letter#ri : LogicImm<"orr", 0x32000000, w>, Yields<w.Type, (or $rn, $imm)>;
  def EOR#w.Letter#ri : LogicImm<"eor", 0x52000000, w>, Yields<w.Type, (xor $rn, $imm)>;

  def UDIV#w.Letter : TwoSources<"udiv", !or(0x1ac00800, w.SF), w.Reg>, Writes<w>,
                      Divides<w.Type, (udiv $rn, $rm)>;
  def SDIV#w.Letter : TwoSources<"sdiv", !or(0x1ac00c00, w.SF), w.Reg>, Writes<w>,
                      Divides<w.Type, (select overflows, $rn, (sdiv $rn, $rm))>;
  def LSL#w.Letter#rr : ShiftByRegister<"lsl", 0x1ac02000, w>, ShiftsBy<shl, w>;
  def LSR#w.Letter#rr : ShiftByRegister<"lsr", 0x1ac02400, w>, ShiftsBy<lshr, w>;
  def ASR#w.Letter#rr : ShiftByRegister<"asr", 0x1ac02800, w>, ShiftsBy<ashr, w>;
  def ROR#w.Letter#rr : ShiftByRegister<"ror", 0x1ac02c00, w>, Yields<w.Type, (rotr $rn, $rm)>;
  def RBIT#w.Letter : OneSource<"rbit", !or(0x5ac00000, w.SF), w.Reg>, Writes<w>,
                      Yields<w.Type, (bitreverse $rn)>;
  def CLZ#w.Letter : OneSource<"clz", !or(0x5ac01000, w.SF), w.Reg>,
                     Yields<w.Type, (ctlz $rn)>;

  def EXTR#w.Letter : Instruction<(outs w.Reg:$rd), (ins w.Reg:$rn, w.Reg:$rm, w.Count:$count),
                                  "extr\t$rd, $rn, $rm, #$count",
                                  [ShiftedReg<!or(0x13800000, w.SFN)>]>, Writes<w>,
                      Yields<w.Type, (fshr $rn, $rm, $count)> {
    let Aliases = [Syntax<(same $rn, $rm), "ror\t$rd, $rn, #$count">];
  }
}
def REV16W : OneSource<"rev16", 0x5ac00400, GPR32>, Writes<W>, Yields<i32, (rotr (bswap $rn), 16)>;
def REVW : OneSource<"rev", 0x5ac00800, GPR32>, Writes<W>, Yields<i32, (bswap $rn)>;
def REVX : OneSource<"rev", 0xdac00c00, GPR>, Gives<(bswap $rn)> { let Mnemonics = ["rev64"]; }

// Multiplication. `plain` is the name that it has with zero to add to.
class MultiplyAdd<string name, string plain, int opcode, Width to, Width from = to>
    : ThreeSources<name, !or(opcode, to.SF), to.Reg, from.Reg>, Writes<to> {
  let Aliases = [Syntax<(when XZR:$ra), plain#"\t$rd, $rn, $rm">];
}
foreach w = [W, X] in {
  def MADD#w.Letter : MultiplyAdd<"madd", "mul", 0x1b000000, w>,
                      Yields<w.Type, (add $ra, (mul $rn, $rm))>;
  def MSUB#w.Letter : MultiplyAdd<"msub", "mneg", 0x1b008000, w>,
                      Yields<w.Type, (sub $ra, (mul $rn, $rm))>;
}
def SMADDL : MultiplyAdd<"smaddl", "smull", 0x1b200000, X, W>,
             Gives<(add $ra, (mul (sext $rn), (sext $rm)))>;
def UMADDL : MultiplyAdd<"umaddl", "umull", 0x1ba00000, X, W>,
             Gives<(add $ra, (mul (zext $rn), (zext $rm)))>;
def SMULH : TwoSources<"smulh", 0x9b407c00, GPR>, Gives<(smulh $rn, $rm)>;
def UMULH : TwoSources<"umulh", 0x9bc07c00, GPR>, Gives<(umulh $rn, $rm)>;

// Shifts by a constant, fields and extensions are all `sbfm` or `ubfm`.
defvar sbfm = 0x13000000;
defvar ubfm = 0x53000000;
class BitFieldMove<string text, int opcode, Width w, Imm counts, Transform rotation, Transform top>
    : Instruction<(outs w.Reg:$rd), (ins w.Reg:$rn, counts:$count), text,
                  [BitField<!or(opcode, w.SFN), rotation, top>]>, Writes<w>;
class Constant<int number> : Transform<!cast<string>(number)>;
def itself : Transform<[{ value }]>;

// The widths of the fields that `ubfx` takes out. A field that reaches the top is a shift.
defvar fieldWidths = [1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 16, 24, 32];

foreach w = [W, X] in {
  defvar top = !sub(w.Bits, 1);
  def LSL#w.Letter#ri
      : BitFieldMove<"lsl\t$rd, $rn, #$count", ubfm, w, w.Count, Minus<w.Bits>, Minus<top>>,
        Yields<w.Type, (shl $rn, $count)>;
  def LSR#w.Letter#ri
      : BitFieldMove<"lsr\t$rd, $rn, #$count", ubfm, w, w.Count, itself, Constant<top>>,
        Yields<w.Type, (lshr $rn, $count)>;
  def ASR#w.Letter#ri
      : BitFieldMove<"asr\t$rd, $rn, #$count", sbfm, w, w.Count, itself, Constant<top>>,
        Yields<w.Type, (ashr $rn, $count)>;

  foreach n = !filter(n, fieldWidths, !lt(n, w.Bits)) in
    def UBFX#w.Letter#n : BitFieldMove<"ubfx\t$rd, $rn, #$count, #"#n, ubfm, w,
                                       Imm<1, !sub(top, n)>,
                                       itself, Plus<!sub(n, 1)>>,
                          Yields<w.Type, (and (lshr $rn, $count), !sub(!shl(1, n), 1))> {
      let Upper = ZeroAbove<n>;
    }

  foreach n = !filter(n, fieldWidths, !lt(n, w.Bits)) in
    def UBFIZ#w.Letter#n : BitFieldMove<"ubfiz\t$rd, $rn, #$count, #"#n, ubfm, w,
                                        Imm<1, !sub(top, n)>, Minus<w.Bits>, Constant<!sub(n, 1)>>,
                           Yields<w.Type, (shl (zext (sized n, $rn)), $count)>;

  foreach n = !filter(n, [8, 16, 32], !lt(n, w.Bits)) in {
    defvar counts = Imm<1, !sub(top, n)>;
    def SBFX#w.Letter#n : BitFieldMove<"sbfx\t$rd, $rn, #$count, #"#n, sbfm, w, counts,
                                       itself, Plus<!sub(n, 1)>>,
                          Yields<w.Type, (sext (sized n, (trunc (w.Type (lshr $rn, $count)))))>;
    def SBFIZ#w.Letter#n : BitFieldMove<"sbfiz\t$rd, $rn, #$count, #"#n, sbfm, w, counts,
                                        Minus<w.Bits>, Constant<!sub(n, 1)>>,
                           Yields<w.Type, (shl (sext (sized n, $rn)), $count)>;
  }
}

// Signs are extended to all 64 bits, since that serves every wider type.
def SXTB : OneSource<"sxtb", 0x93401c00, GPR, GPR32>,
           Gives<(sext (i8 $rn))>;
def SXTH : OneSource<"sxth", 0x93403c00, GPR, GPR32>,
           Gives<(sext (i16 $rn))>;
def SXTW : OneSource<"sxtw", 0x93407c00, GPR, GPR32>,
           Gives<(sext (i32 $rn))>;
def UXTB : OneSource<"uxtb", 0x53001c00, GPR32>,
           Yields<i8, (seq $rn)>;
def UXTH : OneSource<"uxth", 0x53003c00, GPR32>,
           Yields<i16, (seq $rn)>;
def UXTW : Instruction<(outs GPR32:$rd), (ins GPR32:$rm), "mov\t$rd, $rm", [RdRm<0x2a0003e0>]>,
           Yields<i32, (seq $rm)> {
  let AliasOf = ORRWrr;
}

// A move is an `add` where it names the stack pointer, and else an `orr`.
def MOV : Instruction<(outs GPRsp:$rd), (ins GPRsp:$rn), "mov\t$rd, $rn",
                      [If<(either SP:$rd, SP:$rn), RdRn<0x91000000>>,
                       With<(derive (seq $rn):$rm), RdRm<0xaa0003e0>>]>,
          Gives<(seq $rn)> { let AliasOf = ORRXrr; }

// Constants. `mov` is `movz`, `movn` or `orr`: the first that can make the value.
foreach w = [W, X] in {
  defvar movz = !cast<Imm>("Movz"#w.Letter);
  defvar movn = !cast<Imm>("Movn"#w.Letter);
  def MovImm#w.Letter : SImm<w.Bits> {
    let Wraps = !if(!eq(w, W), 32, 0);
    let Predicate = !interleave(!foreach(way, [movz, movn, w.Bitmask], "({"#way.Predicate#"})"),
                                " || ");
    let Examples = [0xffff, 0x12340000, -1234, -65537, 0x3fffffff, 0xffff0] #
                   !if(!eq(w, X), [0x123400000000, 0x1234ffffffffffff, 0x5555555555555555], []);
  }
  def MOV#w.Letter#i
      : Instruction<(outs w.Plain:$rd), (ins !cast<Imm>("MovImm"#w.Letter):$imm), "mov\t$rd, #$imm",
                    [If<(when movz:$imm), Fields<!cast<Transform>("fieldsMovz"#w.Letter),
                                                 MoveWide<!or(0x52800000, w.SF)>>>,
                     If<(when movn:$imm), Fields<!cast<Transform>("fieldsMovn"#w.Letter),
                                                 MoveWide<!or(0x12800000, w.SF)>>>,
                     Fields<w.BitmaskFields, RdImm<!or(0x320003e0, w.SF)>>]>,
        Yields<w.Type, (seq $imm)> {
    let AliasOf = !cast<Instruction>("ORR"#w.Letter#"ri");
  }
}
def MOVK : Instruction<(outs GPR:$rd), (ins GPR:$old, UImm<16>:$imm, Imm<0, 48, 16>:$count),
                       "movk\t$rd, #$imm, lsl #$count", [MoveKeep<0xf2800000>]>,
           Gives<(or (and $old, (xor (shl 0xffff, $count), -1)), (shl $imm, $count))> {
  let Constraints = "$rd = $old";
  let Aliases = [Syntax<(when 0:$count), "movk\t$rd, #$imm">];
}

// Any other constant starts as all zeros or all ones but for its lowest halfword that is neither,
// and `movk` mends the higher halfwords that are then wrong.
defvar differing = [{ let odd = if value >> 48 == -1 { !value } else { value }; }];
def first_halfword
    : Transform<differing#[{ value ^ odd & !(0xffff << (odd.trailing_zeros() & 48)) }]>;
class Halfword<int at> : Transform<"value >> "#at#" & 0xffff">;
class NeedsMending<int at> : SImm<64> {
  let Predicate = differing#"odd.trailing_zeros() < "#at#" && odd >> "#at#" & 0xffff != 0";
}
foreach at = [16, 32, 48] in
  def MEND#at : Macro<(outs GPRplain:$rd), (ins imm:$imm),
                      [Case<(when NeedsMending<at>:$imm), [(MOVK $rd, (Halfword<at> $imm), at)]>,
                       Always<[]>]>;
def CONSTANT : Macro<(outs GPRplain:$rd), (ins imm:$imm), [
  Case<(when UImm<32>:$imm, (either MovzW:$imm, MovnW:$imm, BitmaskW:$imm)),
       [(MOVWi $rd, (signed32 $imm))]>,
  Case<(when MovImmX:$imm), [(MOVXi $rd, $imm)]>,
  Always<[(MOVXi $rd, (first_halfword $imm)), (MEND16 $rd, $imm), (MEND32 $rd, $imm),
          (MEND48 $rd, $imm)]>]> { let Upper = LikeInputs; }

// Comparisons.
foreach w = [W, X] in {
  defvar both = (ins w.Reg:$rn, w.Reg:$rm);
  defvar withImm = (ins w.RegOrSP:$rn, AddImm:$imm);
  def CMP#w.Letter#rr : Comparison<both, "cmp\t$rn, $rm", RnRm<!or(0x6b00001f, w.SF)>>,
                        SubtractsFlags<w.Type, (seq $rm)>;
  def CMN#w.Letter#rr : Comparison<both, "cmn\t$rn, $rm", RnRm<!or(0x2b00001f, w.SF)>>,
                        AddsFlags<w.Type, (seq $rm)>;
  def TST#w.Letter#rr : Comparison<both, "tst\t$rn, $rm", RnRm<!or(0x6a00001f, w.SF)>>,
                        SetsFlags<w.Type, (and $rn, $rm)>;
  let Decodes = 0 in {
    def CMP#w.Letter#ri
        : Comparison<withImm, "cmp\t$rn, #$imm", Fields<arithmetic, RnImm<!or(0x7100001f, w.SF)>>>,
          SubtractsFlags<w.Type, (seq $imm)>;
    def CMN#w.Letter#ri
        : Comparison<withImm, "cmn\t$rn, #$imm", Fields<arithmetic, RnImm<!or(0x3100001f, w.SF)>>>,
          AddsFlags<w.Type, (seq $imm)>;
  }
  def TST#w.Letter#ri
      : Comparison<(ins w.Reg:$rn, w.Bitmask:$imm), "tst\t$rn, "#InHex<w>.Text,
                   Fields<w.BitmaskFields, RnImm<!or(0x7200001f, w.SF)>>>,
        SetsFlags<w.Type, (and $rn, $imm)>;
}
foreach e = !filter(e, extensions, !eq(e.From, i32)) in
  def CMPX#e.Name : Comparison<(ins GPRsp:$rn, GPR32:$rm), "cmp\t$rn, $rm, "#e.Name,
                               RnRm<!or(0xeb20001f, !shl(e.Option, 13))>>,
                    SubtractsFlags<i64, (e.Op (i32 $rm))> { let Decodes = 0; }
def CMPXsp : Comparison<(ins SP:$rn, GPR:$rm), "cmp\t$rn, $rm", RnRm<0xeb20601f>>,
             SubtractsFlags<i64, (seq $rm)>;

// Branches.
def Label14 : Label<SImm<14, 2>>;
def Label19 : Label<SImm<19, 2>>;
def Label26 : Label<SImm<26, 2>>;

// A distance may have the mark of an immediate.
class Branching<dag inputs, string head, Encoding word>
    : Instruction<(outs), inputs, head#"$target", [word]> {
  let Spellings = [Spelling<head#"#$target">];
}

class BranchOnZero<string name, int opcode, Width w, string inverse>
    : Branching<(ins w.Reg:$rt, Label19:$target), name#"\t$rt, ",
                CompareBranch<!or(opcode, w.SF)>> { let Inverse = inverse#w.Letter; }
foreach w = [W, X] in {
  def CBZ#w.Letter : BranchOnZero<"cbz", 0x34000000, w, "CBNZ">, JumpsIf<(icmp_eq $rt, 0)>;
  def CBNZ#w.Letter : BranchOnZero<"cbnz", 0x35000000, w, "CBZ">, JumpsIf<(icmp_ne $rt, 0)>;
}

class BranchOnBit<string name, int opcode, string inverse>
    : Instruction<(outs), (ins GPR:$rt, UImm<6>:$position, Label14:$target),
                  name#"\t$rt, #$position, $target", [TestBranch<opcode>]> {
  let Aliases = [Syntax<(when UImm<5>:$position), name#"\t${rt:32}, #$position, $target">];
  let Spellings = [Spelling<name#"\t$rt, #$position, #$target">,
                   Spelling<name#"\t${rt:32}, #$position, #$target", (when UImm<5>:$position)>];
  let Inverse = inverse;
}
def TBZ : BranchOnBit<"tbz", 0x36000000, ?>, JumpsIf<(xor (trunc (lshr $rt, $position)), 1)>;
def TBNZ : BranchOnBit<"tbnz", 0x37000000, ?>, JumpsIf<(trunc (lshr $rt, $position))>;

// It is tried last, or `b.ne -8` would be a branch to `.ne - 8`.
def B : Branching<(ins Label26:$target), "b\t", Patched<0x14000000, R_AARCH64_JUMP26>>,
        JumpsIf<(seq 1)> {
  let Preference = -1;
}
def BL : Branching<(ins symbol:$target), "bl\t", Patched<0x94000000, R_AARCH64_CALL26>>,
         Doing<[(set X30, NEXT), (set PC, (add PC, $target))]>;
def BR : Instruction<(outs), (ins GPRplain:$rn), "br\t$rn", [Rn<0xd61f0000>]>,
         Doing<[(set PC, $rn)]>;
def BLR : Instruction<(outs), (ins GPRplain:$rn), "blr\t$rn", [Rn<0xd63f0000>]>,
          Doing<[(set X30, NEXT), (set PC, $rn)]>;
let Decodes = 0, Parses = 0 in
  def Btail : Instruction<(outs), (ins symbol:$target), "b\t$target",
                          [Patched<0x14000000, R_AARCH64_JUMP26>]>,
              Doing<[(set PC, (add PC, $target))]> { let AliasOf = B; }
def BRtail : Macro<(outs), (ins GPRtail:$rn), [Always<[(BR $rn)]>]>;

def RET : Nullary<"ret", 0xd65f03c0>, Doing<[(set PC, X30)]>;
def NOP : Nullary<"nop", 0xd503201f>, Doing<[]>;
def BRK : Nullary<"brk\t#0x1", 0xd4200020>, Doing<[(trap)]>;
class WithCode<bits<32> opcode> : Fixed<opcode> { bits<16> imm; let Inst{20...5} = imm; }
def BRKany : Instruction<(outs), (ins UImm<16>:$imm), "brk\t#${imm:x}", [WithCode<0xd4200000>]>,
             Doing<[(trap)]>;

// The hints of later editions do nothing here, and are listed by their numbers.
class Numbered<int number, string text> : Syntax<(when number:$imm), text>;
def HintWord : Fixed<0xd503201f> { bits<7> imm; let Inst{11...5} = imm; }
def HINT : Instruction<(outs), (ins UImm<7>:$imm), "hint\t#$imm", [HintWord]>, Doing<[]> {
  let Aliases = [Numbered<2, "wfe">, Numbered<3, "wfi">, Numbered<4, "sev">, Numbered<5, "sevl">,
                 Numbered<6, "dgh">, Numbered<20, "csdb">];
  let Spellings = [
    Numbered<7, "xpaclri">, Numbered<8, "pacia1716">, Numbered<10, "pacib1716">,
    Numbered<12, "autia1716">, Numbered<14, "autib1716">, Numbered<16, "esb">,
    Numbered<17, "psb\tcsync">, Numbered<18, "tsb\tcsync">, Numbered<19, "gcsb\tdsync">,
    Numbered<22, "clrbhb">, Numbered<24, "paciaz">, Numbered<25, "paciasp">,
    Numbered<26, "pacibz">, Numbered<27, "pacibsp">, Numbered<28, "autiaz">,
    Numbered<29, "autiasp">, Numbered<30, "autibz">, Numbered<31, "autibsp">,
    Numbered<32, "bti">, Numbered<34, "bti\tc">, Numbered<36, "bti\tj">,
    Numbered<38, "bti\tjc">, Numbered<39, "pacm">, Numbered<40, "chkfeat\tx16">];
}
