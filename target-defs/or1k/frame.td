// The stack frame. The frame pointer has the stack pointer of the call, with the return address and
// the caller's frame pointer just below.

def negated : Transform<[{ -value }]>;
def trailing_zeros : Transform<[{ value.trailing_zeros() as i64 }]>;
def probe_step : Transform<[{ -(value.min(0x8000)) }]>;
def record_and : Transform<[{ value + 8 }]>;
def below_record : Transform<[{ value + 4 }]>;

def OpenRISCFrame : Frame {
  let StackPointer = SP;
  let FramePointer = FP;
  let BasePointer = R14;
  let Link = LR;
  let Scratch = [SCRATCH, R15];
  let Alignment = 4;
  let SingleStepLimit = 0x7ffc;
  let Exception = [R25, R27];

  let Allocate = [Case<(when simm16:$size), [(ADDI SP, SP, (negated $size)), (allocated $size)]>,
                  Always<[(LI SCRATCH, $size), (SUB SP, SP, SCRATCH), (allocated $size)]>];
  let Free = [Case<(when simm16:$size), [(ADDI SP, SP, $size), (freed $size)]>,
              Always<[(LI SCRATCH, $size), (ADD SP, SP, SCRATCH), (freed $size)]>];
  let Address = [Case<(when simm16:$offset), [(ADDI $dst, $base, $offset)]>,
                 Always<[(LI $dst, $offset), (ADD $dst, $dst, $base)]>];
  let Return = [Always<[(JR LR)]>];

  let Enter = [Case<(when Imm<0, 0x7ff4>:$size),
                    [(ADDI SP, SP, (negated (record_and $size))), (allocated (record_and $size)),
                     (SW LR, SP, (below_record $size)), (saved LR, (below_record $size)),
                     (SW FP, SP, $size), (saved FP, $size),
                     (ADDI FP, SP, (record_and $size)), (frame_set (record_and $size))]>];
  let Leave = [Always<[(frame_left 8), (LWZ LR, SP, 4), (restored LR), (LWZ FP, SP, 0),
                       (restored FP), (ADDI SP, SP, 8), (freed 8)]>];

  let Align = [Always<[(SRLI SCRATCH, $reg, (trailing_zeros $mask)),
                       (SLLI $reg, SCRATCH, (trailing_zeros $mask))]>];
  let ProbeDownTo = [Always<[(J $lower),
                             (label $touch), (LWZ R15, SP, 0),
                             (label $lower), (ADDI SP, SP, (probe_step $interval)),
                             (SFLTU $limit, SP), (BF $touch),
                             (ORI SP, $limit, 0), (LWZ R15, SP, 0)]>];
  let CallAbsolute = [Always<[(MOVHI SCRATCH, (high16 $address)),
                              (ORI SCRATCH, SCRATCH, (low16 $address)), (JALR SCRATCH)]>];
}

def : HandlerReturn<[R25, R27], R23, R29, [(ADD SP, SP, R23), (JR R29)]>;
