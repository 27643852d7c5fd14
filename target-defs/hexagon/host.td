// Linux's system calls.

def : Host<(TRAP0 1), R6, [R0, R1, R2, R3, R4, R5], R0, genericCalls32> {
  let ThreadState = UGP;
  let SetThreadPointer = "ugp = $0";
}
