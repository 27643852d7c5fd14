// Patterns, beyond those that the instructions are by themselves.

def : UsualMoves<GPR>;

// ---- Constants and symbols

defm LI : ConstantsFromParts<i32, MOVHI, ORI>;
defm LA : SymbolsFromParts<MOVHI, ADDI, R_OR1K_AHI16, R_OR1K_LO_16_IN_INSN>;
defm LA_TLS : ThreadLocalsFromParts<MOVHI, ADDI, R_OR1K_TLS_LE_AHI16, R_OR1K_TLS_LE_LO16, TP, R11>;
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

foreach c = comparisons in {
  defvar withNumber = (!cast<Instruction>(c.Name # "I") $a, $b);
  def : Pat<(c.Op i32:$a, simm16:$b), (seq withNumber, (CMOV (LI 1), R0))>;
  // An unordered comparison of floats is the negation of a test of what the library gives.
  defvar negation = (xor (c.Op i32:$a, simm16:$b), 1);
  def : Pat<negation, (seq withNumber, (CMOV R0, (LI 1)))>;
  def : Pat<(select negation, scalar:$x, $y), (seq withNumber, (CMOV $y, $x))>;
}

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

// The uses of a test that holds where `compare` sets F.
multiclass Decide<dag test, dag compare> {
  def : Pat<test, (seq compare, (CMOV (LI 1), R0))>;
  def : Pat<(brcond test, $target), (seq compare, (BF $target))>;
  def : Pat<(select test, scalar:$x, $y), (seq compare, (CMOV $x, $y))>;
}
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

// ---- Traps and atomics

def : Pat<(trap), (TRAP 0)>;
defm : FullFence<(MSYNC)>;
defm CMPXCHG : ReservingLoop<i32, (LWA $old, $address, 0), [(SWA $new, $address, 0), (BNF $again)],
                             fence = [(MSYNC)]>;
