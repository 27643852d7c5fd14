// Linux's system calls, and the registers as gdb numbers them.

def : Host<(SVC 0), X8, [X0, X1, X2, X3, X4, X5], X0, genericCalls64> {
  let ThreadState = ThreadPointer;
  let SetThreadPointer = "msr tpidr_el0, $0";
}

class AllShown<int width, string letter, int count> {
  list<Shown> Registers = !foreach(i, !range(count),
                                   ShownRegister<width, !cast<Register>(letter#i)>);
}
def ShownFlags : ShownStates<32, [StateAt<FlagV, 28>, StateAt<FlagC, 29>, StateAt<FlagZ, 30>,
                                  StateAt<FlagN, 31>]>;
def : DebuggerView<!listconcat(AllShown<64, "X", 31>.Registers,
                               [ShownRegister<64, SP>, ShownCounter<64>, ShownFlags],
                               AllShown<128, "Q", 32>.Registers)>;
