// The stack frame. The frame pointer has the stack pointer of the call, with the return address and
// the caller's frame pointer just below.

def OpenRISCFrame : UsualFrame<i32, stack = SP, frame = FP, link = LR, scratch = [SCRATCH, R15],
                               alignment = 4> {
  let Exception = [R25, R27];
  let UnprobedAtEntry = 0;
  // Its size does not vary, so a JIT can write it again.
  let CallAbsolute = [Always<[(MOVHI SCRATCH, (high16 $address)),
                              (ORI SCRATCH, SCRATCH, (low16 $address)), (JALR SCRATCH)]>];
}

def : HandlerReturn<[R25, R27], R23, R29, [(ADD SP, SP, R23), (JR R29)]>;
