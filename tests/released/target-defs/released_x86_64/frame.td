// The frame. A call pushes the return address; a frame pointer, if there is one, is pushed next.

def : Moves<GPR, [(MOV64rr $dst, $src)], [(MOV64mr slot, $reg)], [(MOV64rm $reg, slot)]> {
  let Push = [(PUSH $reg), (allocated 8), (saved $reg, 0)];
  let Pop = [(POP $reg), (freed 8), (restored $reg)];
}

defvar topOfStack = (Memory RSP, ?, 1, 0);

def X86Frame : Frame {
  let StackPointer = RSP;
  let FramePointer = RBP;
  let BasePointer = RBX;
  let ReturnAddressDwarf = 16;
  let Alignment = 16;
  // Offsets have 32 bits, so only an enormous frame gives up R11.
  let Scratch = [R11];
  let ScratchFrom = 0x40000000;
  let SingleStepLimit = 0x40000000;

  let Enter = [Case<(when 0:$size), [(PUSH RBP), (allocated 8), (saved RBP, 0),
                                     (MOV64rr RBP, RSP), (frame_set 0)]>];
  let Leave = [Always<[(POP RBP), (frame_left 0), (restored RBP)]>];

  let Allocate = [Case<(when 8:$size), [(PUSH RAX), (allocated 8)]>,
                  Case<(when simm32:$size), [(SUB64ri RSP, $size), (allocated $size)]>,
                  Always<[(MOVABS R11, $size), (SUB64rr RSP, R11), (allocated $size)]>];
  let Free = [Case<(when simm32:$size), [(ADD64ri RSP, $size), (freed $size)]>,
              Always<[(MOVABS R11, $size), (ADD64rr RSP, R11), (freed $size)]>];
  let Align = [Always<[(AND64ri $reg, $mask)]>];
  let Address = [Case<(when simm32:$offset), [(LEA64 $dst, slot)]>,
                 Always<[(MOVABS $dst, $offset), (LEA64 $dst, (Memory $base, $dst, 1, 0))]>];

  let ProbeDownTo = [Always<[
    (JMP $step),
    (label $probe), (CMP8mi topOfStack, 0),
    (label $step), (ADD64ri RSP, (negated $interval)), (CMP64rr RSP, $limit), (JA $probe),
    (MOV64rr RSP, $limit), (CMP8mi topOfStack, 0)]>];

  let Return = [
    Case<(when 0:$size), [(RET)]>,
    Case<(when uimm16:$size), [(RETi $size)]>,
    Always<[(POP R11), (ADD64ri RSP, $size), (PUSH R11), (RET)]>];

  let CallAbsolute = [Always<[(MOVABS R11, $address), (CALLr R11)]>];
  let Exception = [RAX, RDX];
}

def : HandlerReturn<[RAX, RDX], RCX, RSI,
                    [(LEA64 RSP, (Memory RSP, $offset, 1, 8)), (JMPr $handler)]>;
