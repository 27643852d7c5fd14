// The patterns that do not follow from meanings.

// ---- Constants. Where the flags are live, only a literal leaves them alone.

def inverted : Transform<[{ !value }]>;
def zeros_below : Transform<[{ value.trailing_zeros() as i64 }]>;
def zeros_above : Transform<[{ (value as u32 as u64).leading_zeros() as i64 - 32 }]>;
def lowered : Transform<[{ value as u32 as i64 >> value.trailing_zeros() }]>;
def less_255 : Transform<[{ value - 255 }]>;
def low_byte : Transform<[{ value & 255 }]>;
def inverted_imm8 : Imm<-256, -1>;
def two_imm8 : Imm<256, 510>;
def shifted_imm8 : SImm<32> {
  let Predicate = [{ value as u32 > 255 && value as u32 as i64 >> value.trailing_zeros() < 256 }];
}
def CONSTANT : Macro<(outs Low:$d), (ins simm32:$i), [
  Case<(when imm8:$i), [(MOVSi $d, $i)]>,
  Case<(when inverted_imm8:$i), [(MOVSi $d, (inverted $i)), (MVNS $d, $d)]>,
  Case<(when two_imm8:$i), [(MOVSi $d, 255), (ADDSi8 $d, (less_255 $i))]>,
  Case<(when shifted_imm8:$i), [(MOVSi $d, (lowered $i)), (LSLSi $d, $d, (zeros_below $i))]>,
  Always<[(LITERAL $d, $i)]>]> { let Upper = LikeInputs; }
def : Pat<(TypeSet<[i1, i16, i32]> simm32:$c), (CONSTANT $c)>;
def : Pat<(i8 simm32:$c), (CONSTANT (low_byte $c))>;
def : Pat<(iptr symbol:$s), (LITERAL $s)>;

// ---- Arithmetic

def : Pat<(add word:$a, Imm<-7, -1>:$c), (SUBSi3 $a, (negated $c))>;
def : Pat<(add word:$a, Imm<-255, -8>:$c), (SUBSi8 $a, (negated $c))>;
def : Pat<(add word:$a, imm3:$c), (ADDSi3 $a, $c)>;
def : Pat<(add word:$a, Imm<8, 255>:$c), (ADDSi8 $a, $c)>;
def : Pat<(add i32:$a, two_imm8:$c), (ADDSi8 (ADDSi8 $a, 255), (less_255 $c))>;

multiclass Shifts<Operation op, Types types, Instruction byRegister, Instruction byNumber> {
  def : Pat<(op i32:$a, $n), (byRegister $a, $n)>;
  def : Pat<(op types:$a, left_count:$n), (byNumber $a, $n)>;
}
defm : Shifts<shl, i32, LSLS, LSLSi>;
defm : Shifts<lshr, i32, LSRS, LSRSi>;
defm : Shifts<ashr, i32, ASRS, ASRSi>;
def : Pat<(bswap i16:$a), (REV16 $a)>;

// Masks that take less than a constant and an `ands`.
def low_mask : Imm<1, 0x7fffffff> { let Predicate = [{ value & value + 1 == 0 }]; }
def high_mask : Imm<-2147483648, -2> { let Predicate = [{ -value & -value - 1 == 0 }]; }
def : Pat<(and i32:$a, 255), (UXTB $a)>;
def : Pat<(and i32:$a, 65535), (UXTH $a)>;
def : Pat<(and i32:$a, low_mask:$c), (LSRSi (LSLSi $a, (zeros_above $c)), (zeros_above $c))>;
def : Pat<(and i32:$a, high_mask:$c), (LSLSi (LSRSi $a, (zeros_below $c)), (zeros_below $c))> {
  let Priority = 1;
}
def : Pat<(and TypeSet<[i16, i32]>:$a, inverted_imm8:$c), (BICS $a, (CONSTANT (inverted $c)))>;

def : Pat<(i1 (trunc word:$a)), (LSRSi (LSLSi $a, 31), 31)>;

// ---- Calls

def : Pat<(call symbol:$s), (CALL $s)>;
def : Pat<(call $a), (BLX $a)>;
def : Pat<(brind $a), (MOV_PC $a)>;
def : Pat<(tailcall $a), (BX $a)>;
// Arguments may fill r0 to r3, so sums swap the address with r0 in ip.
def TAIL : Macro<(outs), (ins symbol:$s), [Always<[
  (MOV IP, R0), (LITERAL R0, $s), (RSBS R0, R0), (ADD R0, IP), (RSBS R0, R0), (ADD IP, R0),
  (RSBS R0, R0), (ADD R0, IP), (BX IP)]>]> { let Defs = [APSR]; }
def : Pat<(tailcall symbol:$s), (TAIL $s)>;
def : Pat<(trap), (UDF 254)>;
// No instruction is atomic, so the library does all but the fences.
defm : FullFence<(DMB)>;

// ---- Thread-local variables, all of which are the executable's

// That function keeps all other registers.
def READ_TP : Instruction<(outs R0:$d), (ins symbol:$target), "bl\t$target", [CallFormat]>,
              Gives<(seq ThreadPointer)> {
  let Defs = [IP, LR, APSR];
  let AliasOf = BL;
  let Decodes = 0;
  let Parses = 0;
}
def : Unprobed<[READ_TP], "it stands for a call">;
foreach kind = [local_exec, initial_exec] in
  def : Pat<(iptr kind:$s), (ADDSr (READ_TP "__aeabi_read_tp"), (THREAD_OFFSET $s))>;
def CALL_TLS : Macro<(outs), (ins symbol:$s), [Always<[
  (READ_TP R0, "__aeabi_read_tp"), (THREAD_OFFSET R1, $s), (ADDSr R0, R0, R1)]>]> {
  let Defs = [APSR];
}
def : Pat<(call dynamic_tls:$s), (CALL_TLS $s)>;
