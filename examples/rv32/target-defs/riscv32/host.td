// How the runtime calls the host, which is Linux or the simulator.

def : Host<(ECALL), X17, [X10, X11, X12, X13, X14, X15], X10, genericCalls32> {
  let ThreadRegister = TP;
  let SetThreadPointer = "mv tp, $0";
}
