// The frame. x16 is never allocated, so every step and every macro may use it.

class PairedMoves<RegisterClass of, dag copy, string size>
    : Moves<of, [copy], [(!cast<Instruction>("STR"#size) $reg, $base, $offset, ?, ?)],
            [(!cast<Instruction>("LDR"#size) $reg, $base, $offset, ?, ?)]> {
  let SpillPair = [(!cast<Instruction>("STP"#size) $first, $second, $base, $offset)];
  let ReloadPair = [(!cast<Instruction>("LDP"#size) $first, $second, $base, $offset)];
}
def : PairedMoves<GPR, (MOV $dst, $src), "X">;
def : PairedMoves<FPR, (FMOV $dst, $src), "D">;
def : PairedMoves<VR, (ORR16b $dst, $src, $src), "Q">;

def PUSH_RECORD : Nullary<"stp\tx29, x30, [sp, #-16]!", 0xa9bf7bfd>;
def POP_RECORD : Nullary<"ldp\tx29, x30, [sp], #16", 0xa8c17bfd>;

// Two immediates reach 16 MiB.
def uimm24 : UImm<24>;
def low12 : BitsOf<0xfff>;
def high12 : BitsOf<0xfff000>;

class MoveStack<Instruction byImmediate, Instruction byRegister, dag effect> {
  list<Case> Cases = [
    Case<(when AddImm:$size), [(byImmediate SP, SP, $size), !con(effect, (? $size))]>,
    Case<(when uimm24:$size),
         [(byImmediate SP, SP, (high12 $size)), !con(effect, (? (high12 $size))),
                               (byImmediate SP, SP, (low12 $size)),
                               !con(effect, (? (low12 $size)))]>,
    Always<[(CONSTANT X16, $size), (byRegister SP, SP, X16), !con(effect, (? $size))]>
  ];
}

def : Frame {
  let StackPointer = SP;
  let FramePointer = X29;
  let BasePointer = X19;
  let Link = X30;
  let Alignment = 16;
  let Scratch = [X16, X17];
  // As far as `stp` reaches.
  let SingleStepLimit = 512;

  let Enter = [Case<(when 0:$size), [(PUSH_RECORD), (allocated 16), (saved X29, 0), (saved X30, 8),
                                     (MOV X29, SP), (frame_set 0)]>];
  let Leave = [Always<[(POP_RECORD), (frame_left 0), (restored X29), (restored X30)]>];
  let Allocate = MoveStack<SUBXri, SUBXsp, (allocated)>.Cases;
  let Free = MoveStack<ADDXri, ADDXsp, (freed)>.Cases;
  let Return = [Always<[(RET)]>];

  // `and` can write the stack pointer, but not read it.
  let Align = [Case<(when SP:$reg), [(MOV X16, SP), (ANDXri SP, X16, $mask)]>,
               Always<[(ANDXri $reg, $reg, $mask)]>];

  let Address = [
    Case<(when AddImm:$offset), [(ADDXri $dst, $base, $offset)]>,
    Case<(when SubImm:$offset), [(SUBXri $dst, $base, (negated $offset))]>,
    Case<(when uimm24:$offset), [(ADDXri $dst, $base, (high12 $offset)),
                                 (ADDXri $dst, $dst, (low12 $offset))]>,
    Case<(when SP:$base), [(CONSTANT $dst, $offset), (ADDXsp $dst, SP, $dst)]>,
    Always<[(CONSTANT $dst, $offset), (ADDXrr $dst, $base, $dst)]>
  ];

  let ProbeDownTo = [Always<[
    (CONSTANT X17, $interval),
    (label $next), (SUBXsp SP, SP, X17), (CMPXsp SP, $limit), (Bls $done),
    (LDRX XZR, SP, 0, ?, ?), (B $next),
    (label $done), (MOV SP, $limit), (LDRX XZR, SP, 0, ?, ?)
  ]>];

  // Addresses have 48 bits, and LLVM's patch points count on a call of 16 bytes.
  let CallAbsolute = [
    Case<(when UImm<48>:$address),
         [(MOVXi X16, (BitsOf<0xffff00000000> $address)), (MOVK X16, (Halfword<16> $address), 16),
          (MOVK X16, (Halfword<0> $address), 0), (BLR X16)]>,
    Always<[(CONSTANT X16, $address), (BLR X16)]>
  ];
  let Exception = [X0, X1];
}

def : HandlerReturn<[X0, X1, X2, X3], X4, X5, [(ADDXsp SP, SP, $offset), (BR $handler)]>;
