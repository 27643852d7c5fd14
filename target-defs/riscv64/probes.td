// How `tablesmith conform` sets and reads the states.

defvar fcsr = 0x003;
def : StateWord<[StateAt<FFLAGS, 0>, StateAt<FRM, 5>],
                [(CSRRS $reg, fcsr, ZERO)], [(CSRRW ZERO, fcsr, $reg)]>;

// These write, and so trap on a counter, unless their register is x0. `Does` sees only its value.
def : Unprobed<[CSRRS, CSRRC], "a counter can tell x0 from a register that holds 0"> {
  let Inputs = (icmp_ule (sub $imm, 0xc00), 2);
}
def : Unprobed<[CTZW], "qemu before version 8 counts on into the upper word"> {
  let Inputs = (and (icmp_eq (i32 $rs1), 0), (icmp_ne (i64 $rs1), 0));
}
