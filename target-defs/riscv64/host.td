// Linux's system calls, and the registers as gdb numbers them.

def : Host<(ECALL), A7, [A0, A1, A2, A3, A4, A5], A0, genericCalls64> {
  let ThreadRegister = TP;
  let SetThreadPointer = "mv tp, $0";
}

class AllShown<list<string> names> {
  list<Shown> Registers = !foreach(name, names, ShownRegister<64, !cast<Register>(!toupper(name))>);
}
def : DebuggerView<!listconcat(AllShown<integerNames>.Registers, [ShownCounter<64>]<Shown>,
                               AllShown<floatNames>.Registers)>;
