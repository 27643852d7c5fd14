// Atomics are loops round a locked load and a store that fails if the lock was lost.

def BARRIER       : Op<"barrier",                   Opcode<0b10101000000>>, Doing<[]>;
def LOADW_LOCKED  : Op<"Rd = memw_locked(Rs)",      DS<0b10010010000>>, Locks<4>;
def LOADD_LOCKED  : Op<"Rdd = memd_locked(Rs)",     DS<0b10010010000, 0b000, 0b010000>>, Locks<8>;
def STOREW_LOCKED : Op<"memw_locked(Rs,Pd) = Rt",   DST<0b10100000101, 0b000>>, Unlocks<4>;
def STORED_LOCKED : Op<"memd_locked(Rs,Pd) = Rtt",  DST<0b10100000111, 0b000>>, Unlocks<8>;

defm : FullFence<(BARRIER)>;

multiclass Atomics<ValueType type, RegisterClass data, string suffix> {
  defvar lock = !cast<Instruction>("LOAD"#NAME#"_LOCKED");
  defvar attempt = !cast<Instruction>("STORE"#NAME#"_LOCKED");
  let EarlyResult = 1 in {
    def CMPXCHG#NAME : Macro<(outs data:$old), (ins data:$expected, data:$new, IntRegs:$address), [
      Always<[(label $retry), (lock $old, $address),
              (!cast<Instruction>("CMPEQ"#suffix) P0, $old, $expected), (JUMPF P0, $done),
              (attempt P0, $address, $new), (JUMPF P0, $retry), (label $done)]>]>;
    def XCHG#NAME : Macro<(outs data:$old), (ins data:$new, IntRegs:$address), [
      Always<[(label $retry), (lock $old, $address),
              (attempt P0, $address, $new), (JUMPF P0, $retry)]>]>;
  }
  def : Pat<(cmpxchg type:$e, $n, $a), (!cast<Instruction>("CMPXCHG"#NAME) $e, $n, $a)>;
  def : Pat<(atomic_xchg type:$v, $a), (!cast<Instruction>("XCHG"#NAME) $v, $a)>;

  foreach name = ["ADD", "AND", "OR", "XOR"] in {
    let EarlyResult = 1, Temps = (temps data:$new) in
    def FETCH_#name#NAME : Macro<(outs data:$old), (ins data:$value, IntRegs:$address), [
      Always<[(label $retry), (lock $old, $address),
              (!cast<Instruction>(name#suffix) $new, $old, $value),
              (attempt P0, $address, $new), (JUMPF P0, $retry)]>]>;
    def : Pat<(!cast<Operation>("atomic_"#!tolower(name)) type:$v, $a),
              (!cast<Instruction>("FETCH_"#name#NAME) $v, $a)>;
  }
}
defm W : Atomics<i32, IntRegs, "">;
defm D : Atomics<i64, DoubleRegs, "64">;
