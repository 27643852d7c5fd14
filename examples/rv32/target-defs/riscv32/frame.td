// The stack frame. Each step says what it does to the stack, right after the instruction that does
// it. The addresses of slots and the unwind data follow from that.

def negated : Transform<[{ -value }]>;
def trailing_zeros : Transform<[{ value.trailing_zeros() as i64 }]>;
// `addi` reaches no further.
def probe_step : Transform<[{ -(value.min(2048)) }]>;

def RV32Frame : Frame {
  let StackPointer = SP;
  let FramePointer = FP;
  let BasePointer = X9;
  let Link = RA;
  let Scratch = [T1];
  let Alignment = 16;
  let SingleStepLimit = 2032;
  // LLVM's callers leave up to a whole interval unprobed, and its callees allow for nothing.
  let UnprobedAtEntry = 0x40000000;
  let Exception = [X10, X11];

  let Allocate = [Case<(when simm12:$size), [(ADDI SP, SP, (negated $size)), (allocated $size)]>,
                  Always<[(LI T1, $size), (SUB SP, SP, T1), (allocated $size)]>];
  let Free = [Case<(when simm12:$size), [(ADDI SP, SP, $size), (freed $size)]>,
              Always<[(LI T1, $size), (ADD SP, SP, T1), (freed $size)]>];
  let Address = [Case<(when simm12:$offset), [(ADDI $dst, $base, $offset)]>,
                 Always<[(LI $dst, $offset), (ADD $dst, $dst, $base)]>];
  let Return = [Always<[(JR RA)]>];

  // The frame pointer points just above the saved ra and s0.
  let Enter = [Case<(when 0:$size), [(ADDI SP, SP, -16), (allocated 16),
                                     (SW RA, SP, 12), (saved RA, 12), (SW FP, SP, 8), (saved FP, 8),
                                     (ADDI FP, SP, 16), (frame_set 16)]>];
  let Leave = [Always<[(frame_left 16), (LW RA, SP, 12), (restored RA), (LW FP, SP, 8),
                       (restored FP), (ADDI SP, SP, 16), (freed 16)]>];

  let Align = [Always<[(SRLI T1, $reg, (trailing_zeros $mask)),
                       (SLLI $reg, T1, (trailing_zeros $mask))]>];
  let ProbeDownTo = [Always<[(J $lower),
                             (label $touch), (LW ZERO, SP, 0),
                             (label $lower), (ADDI SP, SP, (probe_step $interval)),
                             (BLTU $limit, SP, $touch),
                             (ADDI SP, $limit, 0), (LW ZERO, SP, 0)]>];
  let CallAbsolute = [Always<[(LUI T1, (high20 $address)), (ADDI T1, T1, (low12 $address)),
                              (JALR T1)]>];
}
