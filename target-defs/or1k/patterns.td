// Patterns, beyond those that the instructions are by themselves.

def : Moves<GPR, [(ORI $dst, $src, 0)], [(SW $reg, $base, $offset)], [(LWZ $reg, $base, $offset)]>;

// ---- Constants and symbols

def LI : Macro<(outs Result:$rd), (ins simm32:$imm),
               [Case<(when uimm16:$imm), [(ORI $rd, R0, $imm)]>,
                Case<(when simm16:$imm), [(XORI $rd, R0, $imm)]>,
                Case<(when SImm<16, 16>:$imm), [(MOVHI $rd, (high16 $imm))]>,
                Always<[(MOVHI $rd, (high16 $imm)), (ORI $rd, $rd, (low16 $imm))]>]>;
def : Pat<(scalar simm32:$c), (LI $c)>;

// In a static executable, the linker knows the address of every symbol.
def LA : Macro<(outs Result:$rd), (ins symbol:$symbol),
               [Always<[(MOVHI $rd, $symbol), (ADDI $rd, $rd, $symbol)]>]>;
def : Pat<(iptr symbol:$s), (LA $s)>;

def LA_TLS : Macro<(outs Result:$rd), (ins symbol:$symbol),
                   [Always<[(MOVHI_TLS $rd, $symbol), (ADD $rd, $rd, TP),
                            (ADDI_TLS $rd, $rd, $symbol)]>]>;
def CALL_TLS : Macro<(outs), (ins symbol:$symbol), [Always<[(LA_TLS R11, $symbol)]>]>;
def : Pat<(iptr local_exec:$s), (LA_TLS $s)>;
def : Pat<(iptr initial_exec:$s), (LA_TLS $s)>;
def : Pat<(call dynamic_tls:$s), (CALL_TLS $s)>;
def thread_pointer : Intrinsic<"llvm.thread.pointer", i32, []> { let Means = (seq TP); }
def : Pat<(thread_pointer), (ORI TP, 0)>;

// An access takes the low half of a symbol as its offset.
defvar atSymbol = (Memory (MOVHI $s), $s);
multiclass Accesses<ValueType type, Instruction zeros, Instruction sign, Instruction writes> {
  def : Pat<(type (load symbol:$s)), (zeros atSymbol)>;
  def : Pat<(store type:$a, symbol:$s), (writes $a, atSymbol)>;
  if !ne(type, i32) then {
    def : Pat<(word (zext (type (load symbol:$s)))), (zeros atSymbol)>;
    def : Pat<(word (sext (type (load symbol:$s)))), (sign atSymbol)>;
  }
}
let Priority = 1 in {
  defm : Accesses<i8, LBZ, LBS, SB>;
  defm : Accesses<i16, LHZ, LHS, SH>;
  defm : Accesses<i32, LWZ, LWZ, SW>;
}

// ---- Arithmetic. An `i8` or an `i16` may have anything in its upper bits, and an `i1` is 0 or 1.

def : Pat<(i1 (trunc word:$a)), (ANDI $a, 1)>;
def : Pat<(word (trunc word:$a)), (seq $a)>;
def : Pat<(word (zext i1:$a)), (seq $a)>;
def : Pat<(word (sext i1:$a)), (SUB R0, $a)>;
def : Pat<(rotr i32:$a, $n), (ROR $a, $n)>;
def : Pat<(rotr i32:$a, UImm<5>:$n), (RORI $a, $n)>;
def : Pat<(ctlz i32:$a), (SUB (LI 32), (FL1 $a))>;
def : Expand<(cttz i32:$a), (sub 32, (ctlz (and (xor $a, -1), (add $a, -1))))>;

// ---- Comparisons and choices

multiclass Decide<dag test, dag compare> {
  def : Pat<test, (seq compare, (CMOV (LI 1), R0))>;
  def : Pat<(brcond test, $target), (seq compare, (BF $target))>;
  def : Pat<(select test, scalar:$x, $y), (seq compare, (CMOV $x, $y))>;
}
foreach c = comparisons in {
  defm : Decide<(c.Op i32:$a, $b), (!cast<Instruction>(c.Name) $a, $b)>;
  defm : Decide<(c.Op i32:$a, simm16:$b), (!cast<Instruction>(c.Name # "I") $a, $b)>;
}
def : Pat<(brcond $c, $target), (seq (SFNE $c, R0), (BF $target))>;
def : Pat<(select $c, scalar:$x, $y), (seq (SFNE $c, R0), (CMOV $x, $y))>;

// ---- Calls

def : Pat<(call symbol:$s), (CALL $s)>;
def : Pat<(call $a), (JALR $a)>;
def : Pat<(tailcall symbol:$s), (TAIL $s)>;
def : Pat<(tailcall $a), (JR $a)>;
def : Pat<(brind $a), (JR $a)>;
def : Pat<(trap), (TRAP 0)>;

// ---- Atomics. The engines build the others from these.

def : Pat<(fence_acq_rel), (MSYNC)>;
def : Pat<(fence_seq_cst), (MSYNC)>;
def CMPXCHG : Macro<(outs Result:$rd), (ins GPR:$expected, GPR:$new, GPR:$address),
                    [Always<[(MSYNC), (label $again), (LWA $rd, $address, 0),
                             (SFEQ $rd, $expected), (BNF $done),
                             (SWA $new, $address, 0), (BNF $again), (label $done), (MSYNC)]>]> {
  let EarlyResult = 1;
  let Defs = [SR];
}
def : Pat<(cmpxchg i32:$expected, $new, $address), (CMPXCHG $expected, $new, $address)>;
