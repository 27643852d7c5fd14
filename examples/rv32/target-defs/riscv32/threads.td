// Thread-local variables, and atomics from the A extension. Without threads, leave this file out.

let Refers = (sub $x, TP) in {
  def R_RISCV_TPREL_HI20   : UpperPart<29, "%tprel_hi($x)", 12>;
  def R_RISCV_TPREL_LO12_I : LowerPart<30, "%tprel_lo($x)", 12>;
}
defm LA_TLS : ThreadLocalsFromParts<LUI, ADDI, R_RISCV_TPREL_HI20, R_RISCV_TPREL_LO12_I, TP, X10>;

def FENCE : Named<(outs), (ins), "\trw, rw", Fixed<0x0330000f>>, Doing<[]>;
defm : FullFence<(FENCE)>;

def RESERVED : State<32>;
def LR : Named<(outs GPR:$rd), (ins GPR:$rs1), ".w.aqrl\t$rd, ($rs1)",
               With<(derive (seq 0):$rs2), RType<0b0001011, 0b010, 0b0101111>>>,
         Doing<[(set $rd, (load $rs1)), (set RESERVED, $rs1)]>;
def SC : Named<(outs GPR:$rd), (ins GPR:$rs2, GPR:$rs1), ".w.rl\t$rd, $rs2, ($rs1)",
               RType<0b0001101, 0b010, 0b0101111>>,
         Doing<[(when (icmp_eq RESERVED, $rs1), (store $rs2, $rs1)),
                (set $rd, (icmp_ne RESERVED, $rs1)), (set RESERVED, -1)]>;
defm CMPXCHG : ReservingLoop<i32, (LR $old, $address),
                             [(SC T1, $new, $address), (BNE T1, ZERO, $again)]>;
