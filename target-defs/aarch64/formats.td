// Instruction words and relocations. A word is the manual's encoding with zero in every operand
// field, and each class lays some operands over it.

class Fixed<bits<32> opcode> : Word {
  bits<32> Inst = opcode;
  int WithoutOperands = opcode;
}

// Registers. A class is named after its fields, and a comparison has the zero register for `Rd`.
class Rd<bits<32> opcode> : Fixed<opcode> { bits<5> rd; let Inst{4...0} = rd; }
class Rn<bits<32> opcode> : Fixed<opcode> { bits<5> rn; let Inst{9...5} = rn; }
class RnRm<bits<32> opcode> : Rn<opcode> { bits<5> rm; let Inst{20...16} = rm; }
class RdRn<bits<32> opcode> : Rn<opcode> { bits<5> rd; let Inst{4...0} = rd; }
class RdRm<bits<32> opcode> : Rd<opcode> { bits<5> rm; let Inst{20...16} = rm; }
class RdRnRm<bits<32> opcode> : RnRm<opcode> { bits<5> rd; let Inst{4...0} = rd; }
class RdRnRmRa<bits<32> opcode> : RdRnRm<opcode> { bits<5> ra; let Inst{14...10} = ra; }

// One register in both source fields, as in a move of a vector.
class RdRnRn<bits<32> opcode> : RdRn<opcode> { let Inst{20...16} = rn; }

class ShiftedReg<bits<32> opcode> : RdRnRm<opcode> { bits<6> count; let Inst{15...10} = count; }
class ExtendedReg<bits<32> opcode> : RdRnRm<opcode> { bits<3> count; let Inst{12...10} = count; }

// Thirteen bits of immediate, named `fields`: `sh:imm12` in arithmetic, and `N:immr:imms` in logic.
class RnImm<bits<32> opcode> : Rn<opcode> { bits<13> fields; let Inst{22...10} = fields; }
class RdImm<bits<32> opcode> : Rd<opcode> { bits<13> fields; let Inst{22...10} = fields; }
class RdRnImm<bits<32> opcode> : RnImm<opcode> { bits<5> rd; let Inst{4...0} = rd; }
class Fields<Transform fields, Encoding word> : With<(derive (fields $imm):$fields), word>;
def arithmetic : Transform<[{ if value < 4096 { value } else { 4096 | value >> 12 } }]>;

class BitField<bits<32> opcode, Transform rotation, Transform top> : RdRn<opcode> {
  bits<6> immr;
  bits<6> imms;
  let Derived = (derive (rotation $count):$immr, (top $count):$imms);
  let Inst{21...10} = {immr, imms};
}

class MoveWide<bits<32> opcode> : Rd<opcode> { bits<18> fields; let Inst{22...5} = fields; }
class MoveKeep<bits<32> opcode> : Rd<opcode> {
  bits<16> imm;
  bits<6> count;
  let Inst{22...5} = {count{5...4}, imm};
}

// Relocations. An instruction gets the distance of a page, or some low bits, in bytes.
defvar pageDistance = (sub (and $x, -4096), (and PC, -4096));
class LowBits<int elfType, int mask, dag refers = (seq $x)>
    : Relocation<elfType>, MultipleOf<!if(!gt(mask, 0), !and(mask, !sub(0, mask)), 1)> {
  let Refers = refers;
  let Fills = (and $x, mask);
}
class EntryPage<int elfType, dag held> : Relocation<elfType> {
  let Refers = (got held);
  let Fills = pageDistance;
}
def ThreadPointer : State<64>;
defvar threadOffset = (sub $x, ThreadPointer);
def R_AARCH64_ABS64 : Relocation<257>;
def R_AARCH64_ABS32 : Relocation<258>;
def R_AARCH64_PREL64 : Relocation<260>;
def R_AARCH64_PREL32 : Relocation<261> { bits<32> Bits = value{31...0}; }
def R_AARCH64_ADR_PREL_PG_HI21 : Relocation<275> {
  let PageBits = 12;
  let Fills = pageDistance;
  bits<32> Bits = 0;
  let Bits{30...29} = value{13...12};
  let Bits{23...5} = value{32...14};
}
def R_AARCH64_ADD_ABS_LO12_NC : LowBits<277, 0xfff>;
def R_AARCH64_LDST8_ABS_LO12_NC : LowBits<278, 0xfff>;
def R_AARCH64_LDST32_ABS_LO12_NC : LowBits<285, 0xffc>;
def R_AARCH64_LDST64_ABS_LO12_NC : LowBits<286, 0xff8>;
def R_AARCH64_LDST128_ABS_LO12_NC : LowBits<299, 0xff0>;
def R_AARCH64_ADR_GOT_PAGE : EntryPage<311, (seq $x)>;
def R_AARCH64_LD64_GOT_LO12_NC : LowBits<312, 0xfff, (got $x)>;
def R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21 : EntryPage<541, threadOffset>;
def R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC : LowBits<542, 0xfff, (got threadOffset)>;
def R_AARCH64_TLSLE_ADD_TPREL_HI12 : LowBits<549, -4096, threadOffset>, FitsUnsigned,
                                     Placed<[Slot<32, 0x003ffc00, low = 12>]>;
def R_AARCH64_TLSLE_ADD_TPREL_LO12_NC : LowBits<551, 0xfff, threadOffset>;
// In a static executable, the offset that a descriptor's function would give is known.
def R_AARCH64_TLSDESC_ADR_PAGE21 : Relocation<562>, Rewritten<["mov x0, #0"]>;
def R_AARCH64_TLSDESC_LD64_LO12 : Relocation<563>,
                                  Rewritten<["add x0, x0, :tprel_hi12:$x, lsl #12"]>;
def R_AARCH64_TLSDESC_ADD_LO12 : Relocation<564>, Rewritten<["add x0, x0, :tprel_lo12_nc:$x"]>;
def R_AARCH64_TLSDESC_CALL : Relocation<569>, Rewritten<["nop"]>;

// The distance of a branch, in words.
class Distance<int elfType> : Relocation<elfType> {
  bits<32> Bits = 0;
  let IsDistance = 1;
  let Fills = (sub $x, PC);
}
def R_AARCH64_TSTBR14 : Distance<279> { let Bits{18...5} = value{15...2}; }
def R_AARCH64_CONDBR19 : Distance<280> { let Bits{23...5} = value{20...2}; }
// A call of a function that is not there goes on to the next instruction.
def R_AARCH64_JUMP26 : Distance<282>, IfAbsent<4> { let Bits{25...0} = value{27...2}; }
def R_AARCH64_CALL26 : Distance<283>, IfAbsent<4> { let Bits{25...0} = value{27...2}; }

// Words with a field that a relocation fills in from `$target`.
class Patched<bits<32> opcode, Relocation by> : Fixed<opcode> { let Fixups = (fixups by:$target); }
class RdPatched<bits<32> opcode, Relocation by> : Rd<opcode> { let Fixups = (fixups by:$target); }
class RdRnPatched<bits<32> opcode, Relocation by> : RdRn<opcode> {
  let Fixups = (fixups by:$target);
}
class CompareBranch<bits<32> opcode> : Patched<opcode, R_AARCH64_CONDBR19> {
  bits<5> rt;
  let Inst{4...0} = rt;
}
class TestBranch<bits<32> opcode> : Patched<opcode, R_AARCH64_TSTBR14> {
  bits<5> rt;
  bits<6> position;
  let Inst{31} = position{5};
  let Inst{23...19} = position{4...0};
  let Inst{4...0} = rt;
}

// Loads and stores.
class Transfer<bits<32> opcode> : Fixed<opcode> {
  bits<5> rt;
  bits<5> base;
  let Inst{9...0} = {base, rt};
}
class ScaledOffset<bits<32> opcode, int scale> : Transfer<!or(opcode, 0x01000000)> {
  bits<12> units;
  let Derived = (derive (ShiftedRight<scale> $offset):$units);
  let Inst{21...10} = units;
}
class UnscaledOffset<bits<32> opcode> : Transfer<opcode> {
  bits<9> offset;
  let Inst{20...12} = offset;
}
// `extend` is `option:S`.
class RegisterOffset<bits<32> opcode> : Transfer<!or(opcode, 0x00200800)> {
  bits<5> index;
  bits<4> extend;
  let Inst{20...12} = {index, extend};
}
class PairOffset<bits<32> opcode, int scale> : Transfer<opcode> {
  bits<5> rt2;
  bits<7> units;
  let Derived = (derive (ShiftedRight<scale> $offset):$units);
  let Inst{21...10} = {units, rt2};
}

// The shapes that most instructions have.
class Nullary<string text, bits<32> opcode> : Instruction<(outs), (ins), text, [Fixed<opcode>]>;
class OneSource<string name, int opcode, OperandType to, OperandType from = to>
    : Instruction<(outs to:$rd), (ins from:$rn), name#"\t$rd, $rn", [RdRn<opcode>]>;
class TwoSources<string name, int opcode, OperandType to, OperandType from = to>
    : Instruction<(outs to:$rd), (ins from:$rn, from:$rm), name#"\t$rd, $rn, $rm",
                  [RdRnRm<opcode>]>;
class ThreeSources<string name, int opcode, OperandType to, OperandType from = to>
    : Instruction<(outs to:$rd), (ins from:$rn, from:$rm, to:$ra), name#"\t$rd, $rn, $rm, $ra",
                  [RdRnRmRa<opcode>]>;
class Comparison<dag inputs, string text, Encoding encoding>
    : Instruction<(outs), inputs, text, [encoding]> { let Defs = [NZCV]; }

// Writing a `w` register clears the upper half of its `x` register.
class Writes<Width w> { UpperBits Upper = !if(!eq(w, W), ZeroAbove<32>, ?); }
