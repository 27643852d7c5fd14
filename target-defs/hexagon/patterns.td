// Integer operations. Memory, comparisons and floats have their patterns by their instructions.

def : PatternsOf<["instructions.td"]>;

// Constants

def : Pat<(f32 imm:$c), (TFRI (low_word $c))>;
def : Pat<(any64 imm:$c), (COMBINE_II (high_word $c), (low_word $c))>;
def : Pat<(i1 imm:$c), (TRUTH $c)>;

// Conversions

def : Pat<(upto32 (trunc i64:$a)), (LOW $a)>;
def : Pat<(upto32 (trunc (lshr i64:$a, 32))), (HIGH $a)>;
def : Pat<(i1 (trunc upto32:$a)), (TSTBITI $a, 0)>;
def : Pat<(i1 (trunc i64:$a)), (TSTBITI (LOW $a), 0)>;

def : Pat<(upto32 (zext i1:$a)), (ZXTP $a)>;
def : Pat<(upto32 (sext i1:$a)), (MUX_II $a, -1, 0)>;
def : Pat<(i64 (zext i1:$a)), (COMBINE_IR 0, (ZXTP $a))>;
def : Pat<(i64 (sext i1:$a)), (SXTW (MUX_II $a, -1, 0))>;
def : Pat<(TypeSet<[i16, i32]> (zext i8:$a)), (ZXTB $a)>;
def : Pat<(i64 (zext i32:$a)), (COMBINE_IR 0, $a)>;

def : Pat<(and i32:$a, 0xff), (ZXTB $a)>;
def : Pat<(and i32:$a, 0xffff), (ZXTH $a)>;
def : Pat<(ashr (shl i32:$a, 24), 24), (SXTB $a)>;
def : Pat<(ashr (shl i32:$a, 16), 16), (SXTH $a)>;
def : Pat<(and i64:$a, 0xffffffff), (COMBINE_IR 0, (LOW $a))>;
def : Pat<(shl (i64 (zext i32:$a)), 32), (COMBINE_RI $a, 0)>;
def : Pat<(or (shl (i64 (zext i32:$a)), 32), (zext i32:$b)), (COMBINE $a, $b)>;

// Arithmetic and logic

// An operation whose low bits do not depend on higher ones, and so serves the narrow types too.
multiclass Wrapping<Operation op, Instruction word, Instruction pair> {
  def : Pat<(op upto32:$a, $b), (word $a, $b)>;
  def : Pat<(op i64:$a, $b), (pair $a, $b)>;
}
def : Pat<(mul i64:$a, $b), (MPY64 $a, $b)>;
defm : Wrapping<shl, ASL, ASL_64_BY_PAIR>;

multiclass Whole<Operation op, Instruction word, Instruction pair> {
  def : Pat<(op i32:$a, $b), (word $a, $b)>;
  def : Pat<(op i64:$a, $b), (pair $a, $b)>;
}
defm : Whole<lshr, LSR, LSR_64_BY_PAIR>;
defm : Whole<ashr, ASR, ASR_64_BY_PAIR>;

def : Pat<(xor upto32:$a, -1), (SUBI -1, $a)>;
def : Pat<(mul (i64 (sext i32:$a)), s32:$c), (MPY_WIDE $a, (TFRI $c))>;
def : Pat<(mul (i64 (zext i32:$a)), UImm<32>:$c), (MPYU_WIDE $a, (TFRI (low_word $c)))>;

def : Pat<(xor i1:$a, 1), (NOTP $a)>;
def : Pat<(and i1:$a, (xor $b, 1)), (ANDNP $a, $b)>;
def : Pat<(or i1:$a, (xor $b, 1)), (ORNP $a, $b)>;

// There is no division. The runtime's functions for it have names of their own.
foreach mode = [RuntimeType<i32, "si">, RuntimeType<i64, "di">] in {
  def : LibraryCall<sdiv, mode.Type, mode.Type, "__hexagon_div"#mode.Letters#"3">;
  def : LibraryCall<udiv, mode.Type, mode.Type, "__hexagon_udiv"#mode.Letters#"3">;
  def : LibraryCall<srem, mode.Type, mode.Type, "__hexagon_mod"#mode.Letters#"3">;
  def : LibraryCall<urem, mode.Type, mode.Type, "__hexagon_umod"#mode.Letters#"3">;
}

// Shifts and bits

def : Pat<(shl s6:$c, i32:$n), (ASL_OF_CONSTANT $c, $n)>;
def : Pat<(shl i64:$a, (zext i32:$n)), (ASL_64 $a, $n)>;
def : Pat<(lshr i64:$a, (zext i32:$n)), (LSR_64 $a, $n)>;
def : Pat<(ashr i64:$a, (zext i32:$n)), (ASR_64 $a, $n)>;

// Only a rotation by a constant has an instruction. Two words are shifted as one pair.
def : Pat<(rotl i32:$a, $n), (HIGH (ASL_64 (COMBINE $a, $a), (ANDI $n, 31)))>;
def : Pat<(rotl i64:$a, $n), (seq (ANDI (LOW $n), 63):$count,
                                   (OR64 (ASL_64 $a, $count), (LSR_64 $a, (SUBI 64, $count))))>;
def : Expand<(rotr TypeSet<[i32, i64]>:$a, $n), (rotl $a, (and (sub 0, $n), (width -1)))>;

// Each of these saves the extender that the mask would need.
class LowBits<int least> : Imm<least, 0x7fffffff> {
  let Predicate = [{ value & (value + 1) == 0 }];
}
def one_high_bit : Imm<0x200, 0x40000000> { let Predicate = one_bit.Predicate; }
def all_but_one_high_bit : Imm<-1073741825, -513> { let Predicate = all_but_one_bit.Predicate; }
def : Pat<(and upto32:$a, LowBits<0x3ff>:$c), (EXTRACTU $a, (trailing_ones $c), 0)>;
def : Pat<(and upto32:$a, all_but_one_high_bit:$c), (CLRBITI $a, (trailing_ones $c))>;
def : Pat<(or upto32:$a, one_high_bit:$c), (SETBITI $a, (trailing_zeros $c))>;
def : Pat<(xor upto32:$a, one_bit:$c), (TOGGLEBITI $a, (trailing_zeros $c))>;
def : Pat<(and (lshr i32:$a, u5:$n), LowBits<1>:$c), (EXTRACTU $a, (trailing_ones $c), $n)>;
def : Pat<(or i32:$a, (shl 1, $n)), (SETBIT $a, $n)>;

def : Pat<(ctpop i32:$a), (POPCOUNT64 (COMBINE_IR 0, $a))>;
def : Pat<(ctlz i64:$a), (COMBINE_IR 0, (CL0_64 $a))>;
def : Pat<(cttz i64:$a), (COMBINE_IR 0, (CT0_64 $a))>;
def : Pat<(ctpop i64:$a), (COMBINE_IR 0, (POPCOUNT64 $a))>;
def : Pat<(bswap i16:$a), (LSRI (SWIZ $a), 16)>;
def : Pat<(bswap i64:$a), (COMBINE (SWIZ (LOW $a)), (SWIZ (HIGH $a)))>;

// Two operations in one instruction

def : Pat<(add (add i32:$a, $b), s32:$c), (ADD_ADDI $a, $b, $c)>;
def : Pat<(add (sub i32:$a, $b), s32:$c), (ADD_SUBI $a, $c, $b)>;

// For descriptions that include this file, and have instructions without a `Does`.
class Accumulate<Operation outer, Operation inner, Instruction instruction>
    : Pat<(outer i32:$a, (inner $b, $c)), (instruction $a, $b, $c)>;

multiclass AccumulateShift<Operation shift, Imm addedCount = u5> {
  foreach op = !if(!eq(shift, ashr), [add, or], [add, or, xor]) in {
    defvar suffix = !toupper(!cast<string>(op));
    defvar count = !if(!eq(op, add), addedCount, u5);
    def : Pat<(op i32:$a, (shift $b, count:$n)), (!cast<Instruction>(NAME#"I_"#suffix) $a, $b, $n)>;
    def : Pat<(op i64:$a, (shift $b, u6:$n)), (!cast<Instruction>(NAME#"I64_"#suffix) $a, $b, $n)>;
  }
  def : Pat<(sub i32:$a, (shift $b, u5:$n)), (!cast<Instruction>(NAME#"I_SUB") $a, $b, $n)>;
}

// Choices

def : Pat<(select $c, any64:$a, $b), (MUX64 $c, $a, $b)>;
def : Pat<(select $c, s32:$a, upto32:$b), (MUX_IR $c, $a, $b)> { let Priority = 1; }
def : Pat<(upto32 (select $c, s32:$a, s8:$b)), (MUX_II $c, $a, $b)> { let Priority = 1; }
def : Pat<(select $c, i1:$a, $b), (ORP (ANDP $c, $a), (ANDNP $b, $c))>;
def : Pat<(select $c, i1:$a, 0), (ANDP $c, $a)>;
def : Pat<(select $c, 1, i1:$b), (ORP $c, $b)> { let Priority = 1; }
def : Pat<(select (xor $c, 1), any32:$a, $b), (MUX $c, $b, $a)>;
def : Pat<(select (xor $c, 1), any64:$a, $b), (MUX64 $c, $b, $a)>;

def : Pat<(upto32 (zext (icmp_eq i32:$a, $b))), (SETEQ $a, $b)>;
def : Pat<(upto32 (zext (icmp_ne i32:$a, $b))), (NSETEQ $a, $b)>;
def : Pat<(upto32 (zext (icmp_eq i32:$a, s32:$c))), (SETEQI $a, $c)>;
def : Pat<(upto32 (zext (icmp_ne i32:$a, s32:$c))), (NSETEQI $a, $c)>;
