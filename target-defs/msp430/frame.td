// The frame. A call pushes the return address; a frame pointer, if there is one, is pushed next.

defvar pop = (MOV_Wrp $reg, SP);
def : Moves<GPR, [(MOV_Wrr $dst, $src)], [(MOV_Wmr (Destination $base, $offset, 0), $reg)],
            [(MOV_Wrm $reg, (Source $base, $offset, 0))]> {
  let Push = [(PUSH_Wr $reg), (allocated 2), (saved $reg, 0)];
  let Pop = [pop, (freed 2), (restored $reg)];
}

// Every addition changes the flags, so where those are live they wait on the stack.
def ADD_QUIETLY
    : Instruction<(outs NotSP:$rd), (ins NotSP:$old, imm16:$imm),
                  "push\tr2\n\tadd\t#$imm, $rd\n\tpop\tr2",
                  [Concat<[Whole<0x1202>, OneOf<ADD_Wri.Encodings>, Whole<0x4132>]>]>,
      Doing<[(set $rd, (add $old, $imm)), (store (i16 undefined), (sub SP, 2))]> {
  let Constraints = "$rd = $old";
  let IsPattern = 0;
  let Parses = 0;
}
def ADDRESS : Macro<(outs GPR:$rd), (ins GPR:$rs, imm16:$imm), [
  Always<[(MOV_Wrr $rd, $rs), (ADD_Wri $rd, $imm)]>,
  Always<[(MOV_Wrr $rd, $rs), (ADD_QUIETLY $rd, $imm)]>]>;

def as_signed : Transform<[{ value as i16 }]>;
defvar top = (Destination SP, 0, 0);

def MSP430Frame : Frame {
  let StackPointer = SP;
  let FramePointer = R4;
  let BasePointer = R5;
  let ReturnAddressDwarf = 0;
  let Alignment = 2;
  // An offset reaches all of memory, so only probes need r11.
  let Scratch = [R11];
  let ScratchFrom = 0x8000;
  let SingleStepLimit = 0x8000;
  let Exception = [R12, R13];

  let Enter = [Case<(when 0:$size), [(PUSH_Wr R4), (allocated 2), (saved R4, 0),
                                     (MOV_Wrr R4, SP), (frame_set 0)]>];
  let Leave = [Always<[(MOV_Wrp R4, SP), (frame_left 0), (restored R4)]>];
  let Allocate = [Always<[(SUB_Wri SP, $size), (allocated $size)]>];
  let Free = [Always<[(ADD_Wri SP, $size), (freed $size)]>];
  let Align = [Always<[(AND_Wri $reg, $mask)]>];
  // An interrupt would overwrite the saved registers, if the stack pointer passed above them.
  let Address = [Case<(when SP:$dst), [(ADD_QUIETLY $base, $offset), (MOV_Wrr SP, $base),
                                       (ADD_QUIETLY $base, (negated $offset))]>,
                 Always<[(ADDRESS $dst, $base, $offset)]>];
  let ProbeDownTo = [Always<[
    (JMP $step),
    (label $probe), (CMP_Wmi top, 0),
    (label $step), (SUB_Wri SP, $interval), (CMP_Wrr $limit, SP), (JLO $probe),
    (MOV_Wrr SP, $limit), (CMP_Wmi top, 0)]>];
  let Return = [Case<(when 0:$size), [(RET)]>,
                Always<[(MOV_Wmm (Destination SP, $size, 0), (Source SP, 0, 0)),
                        (ADD_Wri SP, $size), (RET)]>];
  let CallAbsolute = [Always<[(CALL_i (as_signed $address))]>];
}
