// Every form of the integer instructions, and the manual's aliases.

include "assembly_meanings.td"

// ---- A shifted register

class AnyShift<bits<32> opcode> : ShiftedReg<opcode> { bits<2> shift; let Inst{23...22} = shift; }
def arithmetic_shift : Words<!foreach(s, shifts, s.Name)>;
def logical_shift : Words<!foreach(s, shifts, s.Name) # ["ror"]>;

// Up to the last operand. `test` is its name with no result, and `unary` with no first operand.
class Heads<string name, string test = "", string unary = ""> {
  list<Syntax> All =
      !if(!empty(test), []<Syntax>, [Syntax<(when XZR:$rd), test#"\t$rn, ">]) #
      !if(!empty(unary), []<Syntax>, [Syntax<(when XZR:$rn), unary#"\t$rd, ">]) #
      [Usually<name#"\t$rd, $rn, ">];
}

multiclass WithShift<Coded op, Imm kinds, string test = "", string unary = ""> {
  foreach w = [W, X] in
    def : Phrased<(ins w.Reg:$rd, w.Reg:$rn, w.Reg:$rm, kinds:$shift, Imm<0, w.Count.Max>:$count),
                  Heads<op.Name, test, unary>.All,
                  [Syntax<(when 0:$shift, 0:$count), "$rm">, Usually<"$rm, $shift #$count">],
                  [AnyShift<!or(op.Opcode, w.SF)>]>, Operates<op.Name, w.Type, shiftedOperand>;
}
defm : WithShift<Like<ADDWrr>, arithmetic_shift>;
defm : WithShift<Like<SUBWrr>, arithmetic_shift, unary = "neg">;
defm : WithShift<Coded<"adds", 0x2b000000>, arithmetic_shift, "cmn">;
defm : WithShift<Coded<"subs", 0x6b000000>, arithmetic_shift, "cmp", "negs">;
foreach op = [ANDWrr, BICWrr, ORRWrr, EORWrr, EONWrr] in defm : WithShift<Like<op>, logical_shift>;
defm : WithShift<Like<ORNWrr>, logical_shift, unary = "mvn">;
defm : WithShift<Coded<"ands", 0x6a000000>, logical_shift, "tst">;
defm : WithShift<Coded<"bics", 0x6a200000>, logical_shift>;

// ---- An extended register

class AnyExtension<bits<32> opcode> : ExtendedReg<opcode> {
  bits<3> extend;
  let Inst{15...13} = extend;
}
def any_extension : Words<["uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"]>;
def short_extension : Words<["uxtb", "uxth", "uxtw", "", "sxtb", "sxth", "sxtw"]>;
def long_extension : Words<["", "", "", "uxtx", "", "", "", "sxtx"]>;

// Beside the stack pointer, the extension `nothing` is written as a shift.
class WithExtension<Coded op, string test, Width w, Width from, Imm kinds, int nothing = -1>
    : Phrased<(ins !if(!empty(test), w.RegOrSP, w.Reg):$rd, w.RegOrSP:$rn, from.Reg:$rm,
                   kinds:$extend, Imm<0, 4>:$count),
              Heads<op.Name, test>.All,
              !if(!lt(nothing, 0), []<Syntax>,
                  [Syntax<(when (either SP:$rd, SP:$rn), nothing:$extend, 0:$count), "$rm">,
                   Syntax<(when (either SP:$rd, SP:$rn), nothing:$extend), "$rm, lsl #$count">]) #
              [Syntax<(when 0:$count), "$rm, $extend">, Usually<"$rm, $extend #$count">],
              [AnyExtension<!or(op.Opcode, 0x0b200000, w.SF)>]>;

// ---- Twelve bits, perhaps shifted

def uimm12_or_symbol : UImm<12> { let OrSymbol = 1; }
class Twelve<bits<32> opcode, dag relocated> : RdRn<opcode> {
  bits<12> imm;
  let Inst{21...10} = imm;
  let Fixups = relocated;
}
class WithTwelve<Coded op, string test, Width w, string tail, int shifted, Relocation by>
    : Phrased<(ins !if(!empty(test), w.RegOrSP, w.Reg):$rd, w.RegOrSP:$rn,
                   !if(!eq(op.Name, "add"), uimm12_or_symbol, uimm12):$imm),
              Heads<op.Name, test>.All, [Usually<tail>],
              [Twelve<!or(op.Opcode, 0x11000000, w.SF, !shl(shifted, 22)),
                      !if(!eq(op.Name, "add"), (fixups by:$imm), (fixups))>]>;

multiclass AddOrSubtract<Coded op, string test = ""> {
  def : WithExtension<op, test, W, W, any_extension, nothing = 0b010>,
        Operates<op.Name, i32, extendedOperand>;
  def : WithExtension<op, test, X, W, short_extension>, Operates<op.Name, i64, extendedOperand>;
  def : WithExtension<op, test, X, X, long_extension, nothing = 0b011>,
        Operates<op.Name, i64, extendedOperand>;
  foreach w = [W, X] in {
    def w.Letter#_LOW : WithTwelve<op, test, w, "#$imm", 0, AnyLowAddend>,
                        Operates<op.Name, w.Type, (seq $imm)> {
      let Spellings = !foreach(head, Heads<op.Name, test>.All,
                               Spelling<head.Text#"#$imm, lsl #0", head.When>);
    }
    def w.Letter#_HIGH : WithTwelve<op, test, w, "#$imm, lsl #12", 1, AnyHighAddend>,
                         Operates<op.Name, w.Type, (shl $imm, 12)> {
      let Spellings = !if(!eq(op.Name, "add"),
                          [Spelling<"add\t$rd, $rn, #$imm", (when symbol:$imm)>], []);
    }
  }
}
defm ADD : AddOrSubtract<Coded<"add", 0x00000000>>;
defm SUB : AddOrSubtract<Coded<"sub", 0x40000000>>;
defm ADDS : AddOrSubtract<Coded<"adds", 0x20000000>, "cmn">;
defm SUBS : AddOrSubtract<Coded<"subs", 0x60000000>, "cmp">;

// A multiple of 4096 needs no `lsl`, and a negative number asks for the opposite instruction.
def signed_twelve : Imm<SubImm.Min, AddImm.Max> {
  let Predicate = [{ value.abs() < 4096 || value & 4095 == 0 }];
}
def negative_twelve : Imm<-4095, -1>;
class OnNumber<string name, string test, dag operands, list<string> tails, list<Case> cases>
    : AssemblyInstruction<operands, name#"\t$rd, $rn, #$imm"#tails[0], []> {
  let Expansion = cases;
  let Spellings = !listflatten(!foreach(head, Heads<name, test>.All, !foreach(tail, tails,
      Spelling<head.Text#"#$imm"#tail, head.When>)));
}
multiclass AnyTwelve<string name, string opposite, string test = ""> {
  foreach w = [W, X] in {
    defvar registers = (ins !if(!empty(test), w.RegOrSP, w.Reg):$rd, w.RegOrSP:$rn);
    defvar high = !cast<Instruction>(!toupper(name)#w.Letter#"_HIGH");
    defvar otherLow = !cast<Instruction>(!toupper(opposite)#w.Letter#"_LOW");
    defvar otherHigh = !cast<Instruction>(!toupper(opposite)#w.Letter#"_HIGH");
    def : OnNumber<name, test, !con(registers, (ins signed_twelve:$imm)), ["", ", lsl #0"], [
      Case<(when negative_twelve:$imm), [(otherLow $rd, $rn, (negated $imm))]>,
      Case<(when SubImm:$imm), [(otherHigh $rd, $rn, (ShiftedRight<12> (negated $imm)))]>,
      Case<(when UImm<12, 12>:$imm), [(high $rd, $rn, (ShiftedRight<12> $imm))]>]>;
    def : OnNumber<name, test, !con(registers, (ins negative_twelve:$imm)), [", lsl #12"],
                   [Always<[(otherHigh $rd, $rn, (negated $imm))]>]>;
  }
}
defm : AnyTwelve<"add", "sub">;
defm : AnyTwelve<"sub", "add">;
defm : AnyTwelve<"adds", "subs", "cmn">;
defm : AnyTwelve<"subs", "adds", "cmp">;

// ---- Carries

multiclass WithCarry<string name, int opcode, string unary = ""> {
  foreach w = [W, X] in
    def : Phrased<(ins w.Reg:$rd, w.Reg:$rn, w.Reg:$rm), Heads<name, unary = unary>.All,
                  [Usually<"$rm">], [RdRnRm<!or(opcode, w.SF)>]>, Operates<name, w.Type, (seq $rm)>;
}
defm : WithCarry<"adc", 0x1a000000>;
defm : WithCarry<"adcs", 0x3a000000>;
defm : WithCarry<"sbc", 0x5a000000, "ngc">;
defm : WithCarry<"sbcs", 0x7a000000, "ngcs">;

// ---- Bitmasks

def complement : Transform<[{ !value }]>;
def complement32 : Transform<[{ !value as i32 }]>;
class WithComplement<string name, string real, Width w, OperandType to = w.RegOrSP>
    : Pseudo<(ins to:$rd, w.Reg:$rn, w.Bitmask:$imm), name#"\t$rd, $rn, #$imm",
             [(!cast<Instruction>(real#w.Letter#"ri") $rd, $rn,
                  (!cast<Transform>(!if(!eq(w, W), "complement32", "complement")) $imm))]>;
foreach w = [W, X] in {
  def ANDS#w.Letter#ri
      : AssemblyInstruction<(ins w.Reg:$rd, w.Reg:$rn, w.Bitmask:$imm),
                            "ands\t$rd, $rn, "#InHex<w>.Text,
                            [Fields<w.BitmaskFields, RdRnImm<!or(0x72000000, w.SF)>>]>,
        Operates<"ands", w.Type, (seq $imm)>;
  def : WithComplement<"bic", "AND", w>;
  def : WithComplement<"orn", "ORR", w>;
  def : WithComplement<"eon", "EOR", w>;
  def : WithComplement<"bics", "ANDS", w, w.Reg>;
}

// ---- Moves

def : AssemblyInstruction<(ins GPR:$rd, GPR:$rm), "mov\t$rd, $rm",
                          [RdRm<!or(Like<UXTW>.Opcode, X.SF)>]>, Gives<(seq $rm)>;
def : AssemblyInstruction<(ins GPR32sp:$rd, GPR32sp:$rn), "mov\t$rd, $rn",
                          [If<(either SP:$rd, SP:$rn), RdRn<0x11000000>>]>,
      Yields<i32, (seq $rn)>;

// Register 31 is zero in `movz` and `movn`, and the stack pointer in `orr`.
foreach w = [W, X] in {
  defvar usual = !cast<Instruction>("MOV"#w.Letter#"i");
  defvar constant = !cast<Imm>("MovImm"#w.Letter);
  def OnlyBitmask#w.Letter : SImm<w.Bits> {
    let Predicate = "({"#w.Bitmask.Predicate#"})"#
                    !interleave(!foreach(way, ["Movz", "Movn"],
                                         " && !({"#!cast<Imm>(way#w.Letter).Predicate#"})"), "");
    let Examples = [0x01ffff80, !if(!eq(w, W), 0x55555555, 0x5555555555555555)];
  }
  let Preference = 1 in {
    def : AssemblyInstruction<(ins !if(!eq(w, W), RegisterView<XZR, 32>, XZR):$rd, constant:$imm),
                              usual.Asm, usual.Encodings[0, 1]>, Doing<[]>;
    def : AssemblyInstruction<(ins !if(!eq(w, W), RegisterView<SP, 32>, SP):$rd,
                                   !cast<Imm>("OnlyBitmask"#w.Letter):$imm),
                              usual.Asm, [usual.Encodings[2]]>;
  }
  def : Pseudo<(ins w.RegOrSP:$rd, w.Bitmask:$imm), usual.Asm,
               [(!cast<Instruction>("ORR"#w.Letter#"ri") $rd, XZR, $imm)]>;
}

def uimm16_or_symbol : UImm<16> { let OrSymbol = 1; }
class Sixteen<bits<32> opcode, list<Relocation> by> : Rd<opcode> {
  bits<16> imm;
  let Inst{20...5} = imm;
  let Fixups = (fixups AnyOf<by>:$imm);
}
// The operator of a symbol says which halfword is meant.
class MoveHalfword<string name, int opcode, Width w, int at, list<Relocation> by,
                   list<string> forSymbol = [name]>
    : AssemblyInstruction<(ins w.Reg:$rd, uimm16_or_symbol:$imm),
                          name#"\t$rd, #$imm"#!if(!eq(at, 0), "", ", lsl #"#!mul(16, at)),
                          [Sixteen<!or(opcode, w.SF, !shl(at, 21)), by>]> {
  let Spellings = !if(!eq(at, 0), [Spelling<name#"\t$rd, #$imm, lsl #0">], []<Spelling>) #
                  !foreach(each, forSymbol, Spelling<each#"\t$rd, #$imm", (when symbol:$imm)>);
}
foreach w = [W, X] in
  foreach at = !range(!div(w.Bits, 16)) in {
    defvar name = w.Letter#"_G"#at;
    defvar unsigned = halfwordRelocations[at];
    defvar all = !listconcat(unsigned, signedHalfwordRelocations[at]);
    defvar zeroing = !if(!eq(at, 0), ["movz", "mov"], ["movz"]);
    defvar placed = (shl $imm, !mul(16, at));
    def MOVZ#name : MoveHalfword<"movz", 0x52800000, w, at, unsigned, zeroing>,
                    Yields<w.Type, placed>;
    def MOVN#name : MoveHalfword<"movn", 0x12800000, w, at, all, ["movn"] # zeroing>,
                    Yields<w.Type, (xor placed, -1)>;
    def MOVK#name : MoveHalfword<"movk", 0x72800000, w, at, all>,
                    Yields<w.Type, (or (and $rd, !xor(!shl(0xffff, !mul(16, at)), -1)), placed)>;

    // The halfword of a number needs no linker. Without `_nc`, no higher one may be left over.
    foreach verb = ["movz", "movk"] in {
      defvar body = [(!cast<Instruction>(!toupper(verb)#name) $rd, (Halfword<!mul(16, at)> $imm))];
      defvar text = verb#"\t$rd, #:abs_g"#at;
      defvar fitting = [UImm<16>, UImm<32>, UImm<48>, imm][at];
      let Preference = 1 in {
        def : Pseudo<(ins w.Reg:$rd, fitting:$imm), text#":$imm", body>;
        if !lt(at, 3) then def : Pseudo<(ins w.Reg:$rd, imm:$imm), text#"_nc:$imm", body>;
      }
    }
  }

// ---- Bit fields. Every word has an alias, and a shift or an extension comes before the others.

defvar bfm = 0x33000000;
class FieldWord<bits<32> opcode> : RdRn<opcode> {
  bits<6> immr;
  bits<6> imms;
  let Inst{21...10} = {immr, imms};
}
class OnField<string name, int opcode, Width w, dag fields>
    : AssemblyInstruction<(ins w.Reg:$rd, w.Reg:$rn, Imm<0, w.Count.Max>:$lsb,
                               Imm<1, w.Bits>:$width), name#"\t$rd, $rn, #$lsb, #$width",
                          [With<(derive (sum $lsb, $width):$end),
                                If<(when Imm<1, w.Bits>:$end),
                                   With<fields, FieldWord<!or(opcode, w.SFN)>>>>]>;
class Leftward<Width w> : Transform<"-value & "#w.Count.Max> {
  let Undo = "if value >> "#!logtwo(w.Bits)#" == 0 { -value & "#w.Count.Max#" } else { -1 }";
}
multiclass BitFields<string name, int opcode, string extracts, string inserts> {
  foreach w = [W, X] in {
    defvar position = Imm<0, w.Count.Max>;
    def w.Letter : AssemblyInstruction<(ins w.Reg:$rd, w.Reg:$rn, position:$immr, position:$imms),
                                       name#"\t$rd, $rn, #$immr, #$imms",
                                       [FieldWord<!or(opcode, w.SFN)>]> { let Decodes = 0; }
    def : OnField<extracts, opcode, w, (derive (seq $lsb):$immr, (Plus<-1> $end):$imms)>,
          MovesField<name, w, extracts = 1> {
      let Preference = -1;
    }
    def : OnField<inserts, opcode, w, (derive (Leftward<w> $lsb):$immr, (Plus<-1> $width):$imms)>,
          MovesField<name, w, extracts = 0> {
      let Preference = -2;
      let Spellings = !if(!eq(opcode, bfm),
                          [Spelling<"bfc\t$rd, #$lsb, #$width", (when XZR:$rn)>], []);
    }
  }
}
defm SBFM : BitFields<"sbfm", sbfm, "sbfx", "sbfiz">;
defm BFM : BitFields<"bfm", bfm, "bfxil", "bfi">;
defm UBFM : BitFields<"ubfm", ubfm, "ubfx", "ubfiz">;

// The compiler's shifts are by one at least.
def no_count : Imm<0, 0>;
foreach w = [W, X] in {
  defvar top = Constant<w.Count.Max>;
  let AssemblyOnly = 1 in {
    def : BitFieldMove<"lsr\t$rd, $rn, #$count", ubfm, w, no_count, itself, top>,
          Yields<w.Type, (seq $rn)> {
      let Mnemonics = ["lsl"];
    }
    def : BitFieldMove<"asr\t$rd, $rn, #$count", sbfm, w, no_count, itself, top>,
          Yields<w.Type, (seq $rn)>;
  }
  defvar extr = !cast<Instruction>("EXTR"#w.Letter);
  def : AssemblyInstruction<(ins w.Reg:$rd, w.Reg:$rn, w.Reg:$rm, no_count:$count), extr.Asm,
                            extr.Encodings> { let Aliases = extr.Aliases; }
}

let AssemblyOnly = 1 in
  foreach op = [Like<SXTB>, Like<SXTH>] in
    def : OneSource<op.Name, !xor(op.Opcode, X.SFN), GPR32>,
          Yields<i32, (sext (sized !if(!eq(op.Name, "sxtb"), 8, 16), $rn))>;
// These take a whole register for its low half.
foreach extends = [SXTB, SXTH, SXTW] in
  def : Pseudo<(ins GPR:$rd, GPR:$rn), extends.Asm, [(extends $rd, $rn)]>;
foreach extends = [UXTB, UXTH] in
  def : Pseudo<(ins GPR:$rd, GPR32:$rn), extends.Asm, [(extends $rd, $rn)]>;
foreach from = [GPR32, GPR]<OperandType> in
  def : Pseudo<(ins GPR:$rd, from:$rn), "uxtw\t$rd, $rn", [(UBFMX $rd, $rn, 0, 31)]>;

// ---- Bits, bytes and products

class HighProduct<bits<32> opcode> : RdRnRm<opcode> { let Ignored = 0x00007c00; }
foreach op = [SMULH, UMULH] in
  def : AssemblyInstruction<(ins GPR:$rd, GPR:$rn, GPR:$rm), op.Asm,
                            [HighProduct<Like<op>.Opcode>]>;

let AssemblyOnly = 1 in {
  foreach w = [W, X] in def : OneSource<"cls", !or(0x5ac01400, w.SF), w.Reg>;
  def : OneSource<"rev16", 0xdac00400, GPR>;
  def : OneSource<"rev32", 0xdac00800, GPR>;
  def : MultiplyAdd<"smsubl", "smnegl", 0x1b208000, X, W>,
        Gives<(sub $ra, (mul (sext (i32 $rn)), (sext (i32 $rm))))>;
  def : MultiplyAdd<"umsubl", "umnegl", 0x1ba08000, X, W>,
        Gives<(sub $ra, (mul (zext (i32 $rn)), (zext (i32 $rm))))>;
}

// ---- Conditions

// `changes` is its name with one source, and `sets` with zero for that.
multiclass ChooseOrChange<string name, int opcode, string changes, string sets = ""> {
  foreach w = [W, X] in {
    defvar word = !or(opcode, w.SF);
    def : Choose<name, word, w.Reg>, Chooses<name, w.Type, (seq $rm)>;
    def : AssemblyInstruction<(ins w.Reg:$rd, w.Reg:$rn, opposite_code:$cond),
                              changes#"\t$rd, $rn, $cond",
                              [With<(derive (seq $rn):$rm), Chosen<word>>]>,
          Chooses<name, w.Type, (seq $rn)> {
      let Preference = 1;
      let Aliases = !if(!empty(sets), [], [Syntax<(when XZR:$rn), sets#"\t$rd, $cond">]);
    }
  }
}
defm : ChooseOrChange<"csinc", 0x1a800400, "cinc", "cset">;
defm : ChooseOrChange<"csinv", 0x5a800000, "cinv", "csetm">;
defm : ChooseOrChange<"csneg", 0x5a800400, "cneg">;

foreach w = [W, X] in {
  def : Choose<"csel", !or(0x1a800000, w.SF), w.Reg>, Chooses<"csel", w.Type, (seq $rm)>;
  foreach op = [Coded<"ccmn", 0x3a400000>, Coded<"ccmp", 0x7a400000>] in {
    defvar flags = !if(!eq(op.Name, "ccmn"), AddsFlags<w.Type, (seq $rm)>,
                                             SubtractsFlags<w.Type, (seq $rm)>);
    def : CompareIf<op.Name, !or(op.Opcode, w.SF), w.Reg>, ComparesIf<flags>;
    def : CompareIf<op.Name, !or(op.Opcode, w.SF, 0x800), w.Reg, UImm<5>, "#">, ComparesIf<flags>;
  }
}
