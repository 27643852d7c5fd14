// ILP32, the integer convention of the RISC-V psABI, and Linux's system calls.

defm ILP32 : UsualConventions<i32, Arguments, RegisterList<(add X10, X11)>, Saved, alignment = 16>;
def : UsualMoves<GPR>;
// t1 is never allocated, so macros may use it too.
def : UsualFrame<i32, stack = SP, frame = X8, link = RA, scratch = [T1], alignment = 16> {
  let Exception = [X10, X11];
}
def : Host<(ECALL), X17, [X10, X11, X12, X13, X14, X15], X10, genericCalls32> {
  let ThreadRegister = TP;
  let SetThreadPointer = "addi tp, $0, 0";
}
defm : Musl<longDouble = f128>;
