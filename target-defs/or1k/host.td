// Linux's system calls, the registers as gdb numbers them, and what `conform` needs to know.

def : Host<(SYS 1), R11, [R3, R4, R5, R6, R7, R8], R11, genericCalls32> {
  let Clobbers = [R12] # !foreach(i, !range(13, 32, 2), !cast<Register>("R"#i));
  let ThreadRegister = TP;
  let SetThreadPointer = "l.ori r10, $0, 0";
}

// After the registers come the addresses of the previous instruction and of the next, and SR.
def : DebuggerView<!listconcat(
  !foreach(i, !range(32), !cast<Shown>(ShownRegister<32, !cast<Register>("R"#i)>)),
  [Shown<32>, ShownCounter<32>,
   ShownStates<32, [StateAt<F, 9>, StateAt<CY, 10>, StateAt<OV, 11>]>]<Shown>)>;

// Only the supervisor can read SR and MACHI, so a program finds out what it can by arithmetic.
def : StateWord<[StateAt<CY, 0>, StateAt<F, 1>],
                [(ORI $reg, R0, 1), (CMOV $reg, $reg, R0), (ADDC $reg, $reg, $reg)],
                [(SLLI $reg, $reg, 30), (SFLTS $reg, R0), (SLLI $reg, $reg, 1),
                 (ADD $reg, $reg, $reg)]>;
def : StateWord<[StateAt<MACLO, 0>], [(MACRC $reg)], [(MULD R0, R0), (MACI $reg, 1)]>;

def : Unprobed<[DIV], "qemu stops on a quotient that overflows"> {
  let Inputs = (and (icmp_eq $ra, 0x80000000), (icmp_eq $rb, -1));
}
def : Unprobed<[MULU], "qemu takes its carry from the signed product"> {
  let Inputs = (icmp_slt (or $ra, $rb), 0);
}
def : Unprobed<[EXTWS, EXTWZ, MULDU], "qemu does not know the bytes that GNU as gives it">;
