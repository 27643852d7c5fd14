// Integer operations, memory and control. An `i1` is 0 or 1 in the low byte of its register.

def : PatternsOf<["instructions.td"]>;

def upto32 : TypeSet<[i8, i16, i32]>;

// The instruction of a name, a size and a form.
class Named<string name, Size size, string form = ""> {
  Instruction Inst = !cast<Instruction>(name # size.Bits # form);
}

// The types that an operation of this size serves where upper bits do not reach the lower ones.
class Serves<Size size> { Types All = !if(!eq(size, L), upto32, size.Type); }

//===--- Constants and symbols ---===//

def CLEAR : Macro<(outs GPR:$dst), (ins), [Always<[(XOR32rr $dst, $dst)]>]> { let Defs = [EFLAGS]; }

let Upper = LikeInputs in
  def CONSTANT : Macro<(outs GPR:$dst), (ins imm:$imm), [
    Case<(when 0:$imm), [(XOR32rr $dst, $dst)]>,
    Case<(when uimm32:$imm), [(MOV32ri $dst, (as_signed32 $imm))]>,
    Case<(when simm32:$imm), [(MOV64ri $dst, $imm)]>,
    Always<[(MOVABS $dst, $imm)]>]>;

foreach type = [i1, i8, i16, i32] in def : Pat<(type imm:$c), (CONSTANT (as_unsigned32 $c))>;
def : Pat<(i64 imm:$c), (CONSTANT $c)>;

def : Pat<(iptr local:$s), (LEA64 (Memory RIP, ?, 1, $s))>;
def : Pat<(iptr external:$s), (MOV_GOT $s)>;

// The thread's block starts with its own address, and has the canary at 40.
def : Pat<(iptr local_exec:$s), (LEA_TPOFF (MOV_FS 0), $s)>;
def : Pat<(iptr initial_exec:$s), (ADD_GOTTPOFF (MOV_FS 0), $s)>;
def thread_pointer : Intrinsic<"llvm.thread.pointer", i64, []> { let Means = (load FSBase); }
def : Pat<(thread_pointer), (MOV_FS 0)>;
def : Pat<(stack_guard), (MOV_FS 40)>;

// The prefixes pad this to the 16 bytes that a linker expects to rewrite.
def TLS_CALL : Macro<(outs), (ins symbol:$variable), [
  Always<[(DATA16), (LEA_TLSGD RDI, $variable),
          (DATA16), (DATA16), (REX64), (CALLs "__tls_get_addr")]>]>;
def : Pat<(call dynamic_tls:$s), (TLS_CALL $s)>;

//===--- Loads, stores and conversions ---===//

// For descriptions that include this file, and have instructions without a `Does`.
multiclass Widening<Operation extend, ValueType from, Types to, Instruction rr, Instruction rm> {
  def : Pat<(to (extend from:$a)), (rr $a)>;
  def : Pat<(to (extend (from loaded))), (rm $address)>;
}
def from16 : TypeSet<[i16, i32, i64]>;
def from32 : TypeSet<[i32, i64]>;
def : Pat<(integer (zext i1:$a)), (MOVZX8_32rr $a)>;

def : Pat<(i1 (trunc integer:$a)), (AND32ri $a, 1)>;

// For atomic accesses. A narrow load extends, so that it does not wait for the register's old value.
multiclass Loading<Operation op> {
  def : Pat<(i8 (op Memory:$address)), (MOVZX8_32rm $address)>;
  def : Pat<(i16 (op Memory:$address)), (MOVZX16_32rm $address)>;
  def : Pat<(i32 (op Memory:$address)), (MOV32rm $address)>;
  def : Pat<(i64 (op Memory:$address)), (MOV64rm $address)>;
}
multiclass Storing<Operation op> {
  foreach s = [B, W, L, Q] in {
    def : Pat<(op s.Type:$a, Memory:$address), (Named<"MOV", s, "mr">.Inst $address, $a)>;
    def : Pat<(op (s.Type s.Immediate:$c), Memory:$address),
              (Named<"MOV", s, "mi">.Inst $address, $c)>;
  }
}

//===--- Addition ---===//

// LEA adds into a third register, which saves the copy that ADD would need.
let Defs = [EFLAGS] in foreach s = [L, Q] in {
  defvar add_rr = Named<"ADD", s, "rr">.Inst;
  defvar lea = Named<"LEA", s>.Inst;
  let Upper = s.Leaves in {
    def SUM#s.Bits#rr : Macro<(outs GPR:$dst), (ins GPR:$a, Index:$b), [
      Case<(same $dst, $a), [(add_rr $dst, $b)]>,
      Case<(same $dst, $b), [(add_rr $dst, $a)]>,
      Always<[(lea $dst, (Memory $a, $b, 1, 0))]>]>;
    def SUM#s.Bits#ri : Macro<(outs GPR:$dst), (ins GPR:$a, simm32:$imm), [
      Case<(when (same $dst, $a), 1:$imm), [(Named<"INC", s, "r">.Inst $dst)]>,
      Case<(when (same $dst, $a), -1:$imm), [(Named<"DEC", s, "r">.Inst $dst)]>,
      Case<(same $dst, $a), [(Named<"ADD", s, "ri">.Inst $dst, $imm)]>,
      Always<[(lea $dst, (Memory $a, ?, 1, $imm))]>]>;
  }
}

// The factors that one LEA multiplies by.
def one_more_than_scale : Imm<3, 9> {
  let Predicate = [{ (value - 1).count_ones() == 1 }];
  let Examples = [3, 5, 9];
}

foreach s = [L, Q] in {
  defvar type = Serves<s>.All;
  defvar lea = Named<"LEA", s>.Inst;
  def : Pat<(add type:$a, $b), (Named<"SUM", s, "rr">.Inst $a, $b)>;
  def : Pat<(shl type:$a, 1), (Named<"SUM", s, "rr">.Inst $a, $a)>;
  def : Pat<(mul type:$a, one_more_than_scale:$c), (lea (Memory $a, $a, (less_one $c), 0))>;
  let Priority = 1 in def : Pat<(add type:$b, scaled), (lea (Memory $b, $i, (two_to_the $s), 0))>;
  let Priority = 2 in {
    def : Pat<(add type:$a, simm32:$c), (Named<"SUM", s, "ri">.Inst $a, $c)>;
    def : Pat<(add (add type:$a, $b), simm32:$c), (lea (Memory $a, $b, 1, $c))>;
    def : Pat<(add (type scaled), simm32:$c), (lea (Memory ?, $i, (two_to_the $s), $c))>;
    def : Pat<(add (add type:$b, scaled), simm32:$c), (lea (Memory $b, $i, (two_to_the $s), $c))>;
  }
}

// Those factors times a scale, as the size of an element often is.
def scaled_factor : Imm<6, 72> {
  let Predicate = [{ let odd = value >> value.trailing_zeros();
                     odd <= 9 && (odd - 1).count_ones() == 1 && value / odd <= 8 && odd != value }];
  let Examples = [6, 12, 24, 40, 72];
}
def odd_part_less_one : Transform<[{ (value >> value.trailing_zeros()) - 1 }]>;
def even_part : Transform<[{ value & -value }]>;
def : Pat<(add i64:$b, (mul $a, scaled_factor:$c)),
          (LEA64 (Memory $b, (LEA64 (Memory $a, $a, (odd_part_less_one $c), 0)),
                         (even_part $c), 0))>;

//===--- Other arithmetic and logic ---===//

class Operator<Operation op, string name> {
  Operation Op = op;
  string Name = name;
}

defvar logic = [Operator<and, "AND">, Operator<or, "OR">, Operator<xor, "XOR">];
defvar additive = [Operator<add, "ADD">, Operator<sub, "SUB">];

foreach s = [L, Q] in {
  defvar type = Serves<s>.All;
  defvar bitwise = !if(!eq(s, L), TypeSet<[i1, upto32]>, i64);
  foreach o = logic in
    let Priority = 1 in
      def : Pat<(o.Op bitwise:$a, simm32:$c), (Named<o.Name, s, "ri">.Inst $a, $c)>;
  foreach o = logic # additive # [Operator<mul, "IMUL">] in
    def : Pat<(o.Op s.Type:$a, loaded), (Named<o.Name, s, "rm">.Inst $a, $address)>;
  let Priority = 1 in {
    def : Pat<(sub 0, type:$a), (Named<"NEG", s, "r">.Inst $a)>;
    def : Pat<(xor type:$a, -1), (Named<"NOT", s, "r">.Inst $a)>;
    def : Pat<(or s.Type:$a, (shl 1, $n)), (Named<"BTS", s, "rr">.Inst $a, $n)>;
    def : Pat<(and s.Type:$a, (xor (shl 1, $n), -1)), (Named<"BTR", s, "rr">.Inst $a, $n)>;
  }
  def : Pat<(abs s.Type:$a),
            (seq (Named<"NEG", s, "r">.Inst $a):$negative, (Named<"CMOVS", s>.Inst $negative, $a))>;
}

// Masks that a narrower instruction applies.
let Priority = 2 in def : Pat<(and i64:$a, uimm32:$c), (AND32ri $a, (as_signed32 $c))>;
let Priority = 3 in {
  def : Pat<(and from16:$a, 0xff), (MOVZX8_32rr $a)>;
  def : Pat<(and from32:$a, 0xffff), (MOVZX16_32rr $a)>;
  def : Pat<(and i64:$a, 0xffffffff), (MOV32rr $a)>;
}

// Read, modify and write.
class Modify<dag value, dag result> : Pat<(store value, Memory:$address), result>;

foreach s = [B, W, L, Q] in {
  defvar old = (s.Type loaded);
  foreach o = logic # additive in
    def : Modify<(o.Op old, $a), (Named<o.Name, s, "mr">.Inst $address, $a)>;
  foreach o = logic # [Operator<add, "ADD">] in
    def : Modify<(o.Op old, s.Immediate:$c), (Named<o.Name, s, "mi">.Inst $address, $c)>;
  def : Modify<(add old, 1), (Named<"INC", s, "m">.Inst $address)>;
  def : Modify<(add old, -1), (Named<"DEC", s, "m">.Inst $address)>;
  def : Modify<(xor old, -1), (Named<"NOT", s, "m">.Inst $address)>;
  def : Modify<(sub 0, old), (Named<"NEG", s, "m">.Inst $address)>;
}

//===--- Division and full products ---===//

// A macro that takes `$a` in RAX and fills RDX:RAX, of which `first` is the half that it is for.
class Widened<Register first, Size size, list<dag> body>
    : Macro<(outs first:$result, !if(!eq(first, RAX), RDX, RAX):$other), (ins RAX:$a, GPR:$b),
            [Always<body>]> {
  let Defs = [EFLAGS];
  let Upper = size.Leaves;
}

// An operation whose instruction does another too.
class Both<Operation op, Operation other, Size size, Instruction inst>
    : Pat<(op size.Type:$a, $b), (inst $a, $b)> {
  let Also = (other $a, $b);
}

multiclass Division<Operation quotient, Operation remainder, Size s, list<dag> body> {
  def _QUOTIENT : Widened<RAX, s, body>;
  def _REMAINDER : Widened<RDX, s, body>;
  def : Both<quotient, remainder, s, !cast<Instruction>(NAME # "_QUOTIENT")>;
  def : Both<remainder, quotient, s, !cast<Instruction>(NAME # "_REMAINDER")>;
}

// On many processors a 64-bit division takes three times as long as a 32-bit one, which serves if
// the upper halves of both operands are zero.
class UnlessSmall<list<dag> division> {
  list<dag> Body = [(MOV64rr RDX, RAX), (OR64rr RDX, $b), (SHR64ri RDX, 32), (JE $small)]
                   # division # [(JMP $done), (label $small), (DIV32r $b), (label $done)];
}

defm UDIV32 : Division<udiv, urem, L, [(CLEAR RDX), (DIV32r $b)]>;
defm SDIV32 : Division<sdiv, srem, L, [(CDQ), (IDIV32r $b)]>;
defm UDIV64 : Division<udiv, urem, Q, UnlessSmall<[(CLEAR RDX), (DIV64r $b)]>.Body>;
defm SDIV64 : Division<sdiv, srem, Q, UnlessSmall<[(CQO), (IDIV64r $b)]>.Body>;

def UMULH32 : Widened<RDX, L, [(MUL32r $b)]>;
def UMULH64 : Widened<RDX, Q, [(MUL64r $b)]>;
def SMULH64 : Widened<RDX, Q, [(IMUL64r $b)]>;
def : Both<umulh, mul, Q, UMULH64>;
def : Both<smulh, mul, Q, SMULH64>;

//===--- Shifts and bits ---===//

// The processor reads five bits of a count, or six for 64 bits, so masks and extensions can go.
multiclass ShiftingByCount<Operation op, Instruction byCount, Size s, Types type = s.Type> {
  defvar mask = !if(!eq(s, Q), 63, 31);
  def : Pat<(op type:$a, $n), (byCount $a, $n)>;
  if !ge(s.Bits, 32) then {
    defvar narrower = !if(!eq(s, Q), upto32, narrow);
    def : Pat<(op s.Type:$a, (and $n, mask)), (byCount $a, $n)>;
    def : Pat<(op s.Type:$a, (zext narrower:$n)), (byCount $a, $n)>;
    def : Pat<(op s.Type:$a, (zext (and narrower:$n, mask))), (byCount $a, $n)>;
  }
}
multiclass Shifting<Operation op, string name, Size s, Types type = s.Type> {
  def : Pat<(op type:$a, Imm<0, !if(!eq(s, Q), 63, 31)>:$c), (Named<name, s, "ri">.Inst $a, $c)>;
  defm : ShiftingByCount<op, Named<name, s, "rCL">.Inst, s, type>;
}

foreach s = [B, W, L, Q] in {
  defm : Shifting<lshr, "SHR", s>;
  defm : Shifting<ashr, "SAR", s>;
  defm : Shifting<rotl, "ROL", s>;
  defm : Shifting<rotr, "ROR", s>;
}

foreach s = [L, Q] in {
  defvar count = Imm<0, !sub(s.Bits, 1)>;
  defm : Shifting<shl, "SHL", s, Serves<s>.All>;
  def : Pat<(fshl s.Type:$a, $b, count:$c), (Named<"SHLD", s, "rri">.Inst $a, $b, $c)>;
  def : Pat<(fshr s.Type:$a, $b, count:$c), (Named<"SHRD", s, "rri">.Inst $b, $a, $c)>;
  def : Pat<(fshl s.Type:$a, $b, $n), (Named<"SHLD", s, "rrCL">.Inst $a, $b, $n)>;
  def : Pat<(fshr s.Type:$a, $b, $n), (Named<"SHRD", s, "rrCL">.Inst $b, $a, $n)>;
  def : Pat<(ctlz s.Type:$a),
            (XOR32ri (Named<"BSR", s>.Inst (CONSTANT !sub(!mul(2, s.Bits), 1)), $a),
                     !sub(s.Bits, 1))>;
}

// BSF32 alone may keep the upper half of its register.
let Defs = [EFLAGS], EarlyResult = 1, Upper = ZeroAbove<32> in
  def TRAILING_ZEROS32 : Macro<(outs GPR:$dst), (ins GPR:$a),
                               [Always<[(MOV32ri $dst, 32), (BSF32 $dst, $a)]>]>;
def : Pat<(cttz i32:$a), (TRAILING_ZEROS32 $a)>;
def : Pat<(cttz i64:$a), (BSF64 (CONSTANT 64), $a)>;

// A field of bits that indexes elements too large for an address to scale moves only once.
foreach size = [4, 5] in {
  def less_#size : Transform<"value - " # size>;
  def shifted_by_#size : Transform<"value << " # size>;
  defvar count = (!cast<Transform>("less_" # size) $n);
  defvar mask = (!cast<Transform>("shifted_by_" # size) $mask);
  def : Pat<(shl (i64 (zext (and (lshr i32:$a, Imm<!add(size, 1), 31>:$n), uimm16:$mask))), size),
            (AND32ri (SHR32ri $a, count), mask)>;
  def : Pat<(shl (and (lshr i64:$a, Imm<!add(size, 1), 63>:$n), uimm16:$mask), size),
            (AND32ri (SHR64ri $a, count), mask)>;
}

// Sign extensions within a register, as the optimiser writes them.
def : Pat<(ashr (shl i32:$a, 24), 24), (MOVSX8_32rr $a)>;
def : Pat<(ashr (shl i32:$a, 16), 16), (MOVSX16_32rr $a)>;
def : Pat<(ashr (shl i64:$a, 56), 56), (MOVSX8_64rr $a)>;
def : Pat<(ashr (shl i64:$a, 48), 48), (MOVSX16_64rr $a)>;
def : Pat<(ashr (shl i64:$a, 32), 32), (MOVSX32_64rr $a)>;

//===--- Control ---===//

def : Pat<(call symbol:$s), (CALLs $s)>;
def : Pat<(call i64:$a), (CALLr $a)>;
def : Pat<(call (i64 loaded)), (CALLm $address)>;
def : Pat<(brind i64:$a), (JMPr $a)>;
def : Pat<(brind (i64 loaded)), (JMPm $address)>;
// No load folds into a tail call: it might read the frame after the epilogue.
def : Pat<(tailcall local:$s), (JMPs $s)>;
def : Pat<(tailcall external:$s), (JMPplt $s)>;
def : Pat<(tailcall i64:$a), (JMPr $a)>;
def : Pat<(trap), (UD2)>;
