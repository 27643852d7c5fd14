// The A extension and fences, mapped as the psABI's atomics specification says.

include "features.td"

// The bits of a fence's sets.
defvar R  = 0b0010;
defvar W  = 0b0001;
defvar RW = 0b0011;

class Fence<string text, bits<4> before, bits<4> after, bits<4> mode = 0>
    : Instruction<(outs), (ins), text, [Fixed32<{mode, before, after, zeros12, 0, MISC_MEM}>]>;

def FENCE_R_RW  : Fence<"fence\tr, rw", R, RW>, Doing<[]>;
def FENCE_RW_W  : Fence<"fence\trw, w", RW, W>, Doing<[]>;
def FENCE_RW_RW : Fence<"fence\trw, rw", RW, RW>, Doing<[]>;
def FENCE_TSO   : Fence<"fence.tso", RW, RW, mode = 0b1000>, Doing<[]>;

def : Pat<(fence_acq_rel), (FENCE_TSO)>;
def : Pat<(fence_seq_cst), (FENCE_RW_RW)>;

multiclass Ordered<ValueType type, Instruction reads, Instruction writes> {
  def : Pat<(type (load_acquire Memory:$m)), (seq (reads $m):$value, (FENCE_R_RW), $value)>;
  def : Pat<(type (load_seq_cst Memory:$m)),
            (seq (FENCE_RW_RW), (reads $m):$value, (FENCE_R_RW), $value)>;
  def : Pat<(store_release type:$a, Memory:$m), (seq (FENCE_RW_W), (writes $a, $m))>;
  def : Pat<(store_seq_cst type:$a, Memory:$m),
            (seq (FENCE_RW_W), (writes $a, $m), (FENCE_RW_RW))>;
}
defm : Ordered<i8, LBU, SB>;
defm : Ordered<i16, LHU, SH>;
defm : Ordered<i32, LW, SW>;
defm : Ordered<i64, LD, SD>;

defvar RL   = 0b01;
defvar AQRL = 0b11;

class Atomic<string mnemonic, bits<5> funct5, bits<2> ordering, bits<3> size>
    : Instruction<(outs GPR:$rd), (ins GPR:$rs2, GPR:$rs1), mnemonic # "\t$rd, $rs2, ($rs1)",
                  [RType<{funct5, ordering}, size, AMO>]>,
      Requires<[!if(!eq(funct5, 0b00011), HasZalrsc, HasZaamo)]>;

multiclass Update<Operation op, string stem, bits<5> funct5, dag value = (seq)> {
  def _W : Atomic<stem # ".w.aqrl", funct5, AQRL, 0b010> {
    let Upper = SignAbove<32>;
    let Does = !if(!empty(value), ?, Updates<i32, value>.Does);
  }
  def _D : Atomic<stem # ".d.aqrl", funct5, AQRL, 0b011> {
    let Does = !if(!empty(value), ?, Updates<i64, value>.Does);
  }
  def : Pat<(op i32:$a, $address), (!cast<Instruction>(NAME # "_W") $a, $address)>;
  def : Pat<(op i64:$a, $address), (!cast<Instruction>(NAME # "_D") $a, $address)>;
}
defm AMOSWAP : Update<atomic_xchg, "amoswap", 0b00001, (seq $rs2)>;
defm AMOADD  : Update<atomic_add, "amoadd", 0b00000, (add $old, $rs2)>;
defm AMOXOR  : Update<atomic_xor, "amoxor", 0b00100, (xor $old, $rs2)>;
defm AMOAND  : Update<atomic_and, "amoand", 0b01100, (and $old, $rs2)>;
defm AMOOR   : Update<atomic_or, "amoor", 0b01000, (or $old, $rs2)>;

class Reserve<string mnemonic, bits<3> size>
    : Instruction<(outs GPR:$rd), (ins GPR:$rs1), mnemonic # "\t$rd, ($rs1)",
                  [R1Type<{0b00010, AQRL}, 0, size, AMO>]>, Requires<[HasZalrsc]>;
def LR_W : Reserve<"lr.w.aqrl", 0b010>, Reserves<i32>;
def LR_D : Reserve<"lr.d.aqrl", 0b011>, Reserves<i64>;
def SC_W : Atomic<"sc.w.rl", 0b00011, RL, 0b010>, Commits<i32>;
def SC_D : Atomic<"sc.d.rl", 0b00011, RL, 0b011>, Commits<i64>;

// A spill between the two might break the reservation every time, so the loop is one macro.
class CompareExchange<Instruction reserve, Instruction commit>
    : Macro<(outs GPR:$rd), (ins GPR:$expected, GPR:$new, GPR:$address),
            [Always<[(label $again), (reserve $rd, $address), (BNE $rd, $expected, $done),
                     (commit T1, $new, $address), (BNE T1, ZERO, $again), (label $done)]>]> {
  let EarlyResult = 1;
}
def CMPXCHG_W : CompareExchange<LR_W, SC_W> { let Upper = SignAbove<32>; }
def CMPXCHG_D : CompareExchange<LR_D, SC_D>;

def : Pat<(cmpxchg i32:$a, $new, $address), (CMPXCHG_W (SEXT_W $a), $new, $address)>;
def : Pat<(cmpxchg i64:$a, $new, $address), (CMPXCHG_D $a, $new, $address)>;
