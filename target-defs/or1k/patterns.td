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

// A subtraction leaves the answer in CY, from where one instruction takes it.
def BELOW : Macro<(outs Result:$rd), (ins GPR:$ra, GPR:$rb),
                  [Always<[(SUB $rd, $ra, $rb), (ADDC $rd, R0, R0)]>]> { let Upper = ZeroAbove<1>; }
def : Pat<(icmp_ult i32:$a, $b), (BELOW $a, $b)>;
def : Pat<(icmp_ugt i32:$a, $b), (BELOW $b, $a)>;

// The uses of a test that holds where `compare` sets F.
multiclass Decide<dag test, dag compare, bit givesValue = 1> {
  if givesValue then def : Pat<test, (seq compare, (CMOV (LI 1), R0))>;
  def : Pat<(brcond test, $target), (seq compare, (BF $target))>;
  def : Pat<(select test, scalar:$x, $y), (seq compare, (CMOV $x, $y))>;
}
foreach c = comparisons in {
  defm : Decide<(c.Op i32:$a, $b), (!cast<Instruction>(c.Name) $a, $b),
                givesValue = !and(!ne(c.Op, icmp_ult), !ne(c.Op, icmp_ugt))>;
  defvar withNumber = (!cast<Instruction>(c.Name # "I") $a, $b);
  defm : Decide<(c.Op i32:$a, simm16:$b), withNumber>;
  // An unordered comparison of floats is the negation of a test of what the library gives.
  defvar negation = (xor (c.Op i32:$a, simm16:$b), 1);
  def : Pat<negation, (seq withNumber, (CMOV R0, (LI 1)))>;
  def : Pat<(select negation, scalar:$x, $y), (seq withNumber, (CMOV $y, $x))>;
}
def : Pat<(brcond $c, $target), (seq (SFNE $c, R0), (BF $target))>;
def : Pat<(select $c, scalar:$x, $y), (seq (SFNE $c, R0), (CMOV $x, $y))>;

// ---- Integers of two words

// Even the address of a local changes CY, so nothing may come between the two instructions. They
// are therefore one macro, rather than the links of a `CarryChain`.
class Carrying<list<dag> body>
    : Macro<(outs Result:$high, Result:$low), (ins GPR:$a, GPR:$b, GPR:$x, GPR:$y),
            [Always<body>]> { let EarlyResult = 1; }
def ADD_WIDE : Carrying<[(ADD $low, $a, $b), (ADDC $high, $x, $y)]>;
def SUB_WIDE : Carrying<[(SUB $low, $a, $b), (ADDC $high, $y, R0), (SUB $high, $x, $high)]>;
def : Pat<(uaddo i32:$a, $b), (BELOW (ADD $a, $b), $b)>;

defvar carry = (i32 (zext (uaddo i32:$a, $b)));
defvar borrow = (i32 (zext (icmp_ult i32:$a, $b)));
let Priority = 2, Also = (add $a, $b) in {
  def : Pat<(add (add $x, $y), carry), (ADD_WIDE $a, $b, $x, $y)>;
  def : Pat<(add $x, carry), (ADD_WIDE $a, $b, $x, R0)>;
}
let Priority = 2, Also = (sub $a, $b) in
  def : Pat<(sub (sub $x, $y), borrow), (SUB_WIDE $a, $b, $x, $y)>;

// Equal high words leave the decision to the low ones.
defvar isTied = (icmp_eq i32:$ah, $bh);
foreach c = !filter(c, comparisons, !match(c.Name, "U$")) in {
  defvar compare = !cast<Instruction>(c.Name);
  defm : Decide<(select isTied, (c.Op i32:$al, $bl), (c.Op $ah, $bh)),
                (seq (SFEQ $ah, $bh), (compare (CMOV $al, $ah), (CMOV $bl, $bh)))>;
}
defm : Decide<(select isTied, (icmp_ult i32:$al, $bl), (icmp_slt $ah, $bh)),
              (seq (SFEQ $ah, $bh), (SFLTS (CMOV R0, $ah), (CMOV (BELOW $al, $bl), $bh)))>;
defm : Decide<(select isTied, (icmp_ugt i32:$al, $bl), (icmp_sgt $ah, $bh)),
              (seq (SFEQ $ah, $bh), (SFGTS (CMOV (BELOW $bl, $al), $ah), (CMOV R0, $bh)))>;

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
