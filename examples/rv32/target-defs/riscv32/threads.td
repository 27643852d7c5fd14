// Thread-local variables and atomics. A target without threads can leave this file out.

// In a static executable, every such variable is at a fixed distance from tp.
def R_RISCV_TPREL_HI20 : HighPart<29> { let Refers = (sub $x, TP); }
def R_RISCV_TPREL_LO12_I : LowPart<30> { let Refers = (sub $x, TP); }
def LUI_TPREL : High<"tprel_hi", R_RISCV_TPREL_HI20>;
def ADDI_TPREL : Low<"tprel_lo", R_RISCV_TPREL_LO12_I>;
def LA_TLS : Macro<(outs GPR:$rd), (ins symbol:$symbol),
                   [Always<[(LUI_TPREL $rd, $symbol), (ADD $rd, $rd, TP),
                            (ADDI_TPREL $rd, $rd, $symbol)]>]>;
def CALL_TLS : Macro<(outs), (ins symbol:$symbol), [Always<[(LA_TLS X10, $symbol)]>]>;
def : Pat<(iptr local_exec:$s), (LA_TLS $s)>;
def : Pat<(iptr initial_exec:$s), (LA_TLS $s)>;
def : Pat<(call dynamic_tls:$s), (CALL_TLS $s)>;

// The engines build every other atomic operation from the fences and `cmpxchg`.
def FENCE : Instruction<(outs), (ins), "fence\trw, rw", [Fixed<0x0330000f>]>, Doing<[]>;
def : Pat<(fence_acq_rel), (FENCE)>;
def : Pat<(fence_seq_cst), (FENCE)>;

defvar AMO = 0b0101111;
def ReserveType : RType<0b0001011, 0b010, AMO> { let rs2 = 0; }
def RESERVED : State<32>;
def LR : Instruction<(outs GPR:$rd), (ins GPR:$rs1), "lr.w.aqrl\t$rd, ($rs1)", [ReserveType]>,
         Doing<[(set $rd, (load $rs1)), (set RESERVED, $rs1)]>;
def SC : Instruction<(outs GPR:$rd), (ins GPR:$rs2, GPR:$rs1), "sc.w.rl\t$rd, $rs2, ($rs1)",
                     [RType<0b0001101, 0b010, AMO>]>,
         Doing<[(when (icmp_eq RESERVED, $rs1), (store $rs2, $rs1)),
                (set $rd, (icmp_ne RESERVED, $rs1)), (set RESERVED, -1)]>;
def CMPXCHG : Macro<(outs GPR:$rd), (ins GPR:$expected, GPR:$new, GPR:$address),
                    [Always<[(label $again), (LR $rd, $address), (BNE $rd, $expected, $done),
                             (SC T1, $new, $address), (BNE T1, ZERO, $again), (label $done)]>]> {
  let EarlyResult = 1;
}
def : Pat<(cmpxchg i32:$expected, $new, $address), (CMPXCHG $expected, $new, $address)>;
