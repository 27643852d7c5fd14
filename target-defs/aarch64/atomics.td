// Atomics. ARMv8.0 has no instruction that both reads and writes, so each such operation is a loop
// round an exclusive load and store. As a macro, it can have no spill between the two. The loops
// work together with LSE, so they also serve where `+outline-atomics` would choose at run time.

def DMB : Nullary<"dmb\tish", 0xd5033bbf>, Doing<[]>;
defm : FullFence<(DMB)>;

// An exclusive store reports in w16, which must differ from its other registers.
def GPRexclusive : RegisterClass<[], (sub general, X16)>;

multiclass OrderedAccesses<ValueType type, string suffix, Width w> {
  defvar size = !shl(!logtwo(!div(type.Bits, 8)), 30);
  defvar operands = suffix#"\t$rt, [$base]";
  let Upper = !if(!eq(w, X), ?, ZeroAbove<type.Bits>) in {
    def LDAR#NAME : Instruction<(outs w.Reg:$rt), (ins GPRsp:$base), "ldar"#operands,
                                [Transfer<!or(0x08dffc00, size)>]>, Yields<type, (load $base)>;
    def LDAXR#NAME : Instruction<(outs w.Reg:$rt), (ins GPRsp:$base), "ldaxr"#operands,
                                 [Transfer<!or(0x085ffc00, size)>]>,
                     Doing<[(set $rt, (zext (type (load $base)))), (set IsExclusive, 1)]>;
  }
  def STLR#NAME : Instruction<(outs), (ins w.Reg:$rt, GPRsp:$base), "stlr"#operands,
                              [Transfer<!or(0x089ffc00, size)>]>,
                  Doing<[(store (type $rt), $base)]>;
  def STLXR#NAME : Instruction<(outs),
                               (ins RegisterView<GPRexclusive, w.Bits>:$rt, GPRexclusive:$base),
                               "stlxr"#suffix#"\tw16, $rt, [$base]",
                               [Transfer<!or(0x0810fc00, size)>]>,
                   Doing<[(when IsExclusive, (store (type $rt), $base)),
                          (set X16, (xor IsExclusive, 1)), (set IsExclusive, 0)]>;

  // An acquiring load never passes an earlier releasing store, so the two are sequentially
  // consistent.
  foreach op = [load_acquire, load_seq_cst] in
    def : Pat<(type (op i64:$address)), (!cast<Instruction>("LDAR"#NAME) $address)>;
  foreach op = [store_release, store_seq_cst] in
    def : Pat<(op type:$value, i64:$address), (!cast<Instruction>("STLR"#NAME) $value, $address)>;
}
defm B : OrderedAccesses<i8, "b", W>;
defm H : OrderedAccesses<i16, "h", W>;
defm W : OrderedAccesses<i32, "", W>;
defm X : OrderedAccesses<i64, "", X>;

multiclass Loops<ValueType type, Width w> {
  defvar read = [(label $retry), (!cast<Instruction>("LDAXR"#NAME) $old, $address)];
  defvar write = !cast<Instruction>("STLXR"#NAME);
  defvar repeat = (CBNZW X16, $retry);
  defvar inputs = (ins GPRexclusive:$value, GPRexclusive:$address);
  let EarlyResult = 1, Upper = !if(!eq(w, X), ?, ZeroAbove<type.Bits>) in {
    def XCHG#NAME
        : Macro<(outs GPRplain:$old), inputs, [Always<read # [(write $value, $address), repeat]>]>;
    foreach name = ["ADD", "AND", "ORR", "EOR"] in
      def ATOMIC_#name#NAME
          : Macro<(outs GPRplain:$old), inputs,
                  [Always<read # [(!cast<Instruction>(name#w.Letter#"rr") $new, $old, $value),
                                  (write $new, $address), repeat]>]> {
        let Temps = (temps GPRexclusive:$new);
      }
    def CMPXCHG#NAME
        : Macro<(outs GPRplain:$old), !con((ins GPR:$expected), inputs),
                [Always<read # [(!cast<Instruction>("CMP"#w.Letter#"rr") $old, $expected),
                                (Bne $done),
                                (write $value, $address), repeat,
                                (label $done)]>]> { let Defs = [NZCV]; }
  }

  def : Pat<(atomic_xchg type:$v, i64:$p), (!cast<Instruction>("XCHG"#NAME) $v, $p)>;
  def : Pat<(atomic_add type:$v, i64:$p), (!cast<Instruction>("ATOMIC_ADD"#NAME) $v, $p)>;
  def : Pat<(atomic_and type:$v, i64:$p), (!cast<Instruction>("ATOMIC_AND"#NAME) $v, $p)>;
  def : Pat<(atomic_or type:$v, i64:$p), (!cast<Instruction>("ATOMIC_ORR"#NAME) $v, $p)>;
  def : Pat<(atomic_xor type:$v, i64:$p), (!cast<Instruction>("ATOMIC_EOR"#NAME) $v, $p)>;
  defvar exchange = !cast<Instruction>("CMPXCHG"#NAME);
  def : Pat<(cmpxchg type:$expected, $v, i64:$p),
            (exchange !cond(!eq(type, i8): (UXTB $expected), !eq(type, i16): (UXTH $expected),
                            true: (seq $expected)), $v, $p)>;
}
defm B : Loops<i8, W>;
defm H : Loops<i16, W>;
defm W : Loops<i32, W>;
defm X : Loops<i64, X>;

// Sixteen bytes at once. The load is of one piece only if a store then succeeds, so a comparison
// that fails stores the old value again.
class ExclusivePair<bits<32> opcode> : Transfer<opcode> { bits<5> rt2; let Inst{14...10} = rt2; }
def LDAXP : Instruction<(outs GPR:$rt, GPR:$rt2), (ins GPRsp:$base), "ldaxp\t$rt, $rt2, [$base]",
                        [If<(unless (same $rt, $rt2)), ExclusivePair<0xc87f8000>>]>,
            Doing<[(set $rt, (slice (i128 (load $base)):$both, 0, 64)),
                   (set $rt2, (slice $both, 64, 64)), (set IsExclusive, 1)]> {
  // As for `ldp`, one register twice is unpredictable.
  let Expansion = [Always<[(LDAXRX $rt, $base)]>];
}
def STLXP : Instruction<(outs), (ins GPRexclusive:$rt, GPRexclusive:$rt2, GPRexclusive:$base),
                        "stlxp\tw16, $rt, $rt2, [$base]", [ExclusivePair<0xc8308000>]>,
            Doing<[(when IsExclusive, (store (join $rt2, $rt), $base)),
                   (set X16, (xor IsExclusive, 1)), (set IsExclusive, 0)]>;
def CMPXCHG_PAIR
    : Macro<(outs), (ins GPRexclusive:$address, GPRsp:$buffer),
            [Always<[(LDPX $wantLow, $wantHigh, $buffer, 0), (LDPX $newLow, $newHigh, $buffer, 16),
                     (label $retry), (LDAXP $low, $high, $address),
                     (CMPXrr $low, $wantLow), (Bne $differs),
                     (CMPXrr $high, $wantHigh), (Bne $differs),
                     (STLXP $newLow, $newHigh, $address), (CBNZW X16, $retry), (B $done),
                     (label $differs), (STLXP $low, $high, $address), (CBNZW X16, $retry),
                     (label $done), (STPX $low, $high, $buffer, 0)]>]> {
  let Temps = (temps GPRexclusive:$low, GPRexclusive:$high, GPRplain:$wantLow, GPRplain:$wantHigh,
                     GPRexclusive:$newLow, GPRexclusive:$newHigh);
  let Defs = [NZCV];
}
def : Pat<(cmpxchg_pair i64:$address, $buffer), (CMPXCHG_PAIR $address, $buffer)>;

// What a thread does while it spins.
let Means = (seq) in {
  def isb : Intrinsic<"llvm.aarch64.isb", void, [i32]>;
  def hint : Intrinsic<"llvm.aarch64.hint", void, [i32]>;
}
def ISB : Nullary<"isb", 0xd5033fdf>, Doing<[]>;
def YIELD : Nullary<"yield", 0xd503203f>, Doing<[]>;
// The architecture defines only the full barrier, and lets any hint do nothing.
def : Pat<(isb i32), (ISB)>;
def : Pat<(hint 1), (YIELD)>;
def : Pat<(hint i32), (NOP)>;
