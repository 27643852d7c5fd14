// The frame. x16 is never allocated, so every step and every macro may use it.

// The stack pointer must stay a multiple of 16, so a push takes the room of two registers.
class PushWord<bits<32> opcode> : Fixed<opcode> { bits<5> rt; let Inst{4...0} = rt; }
class PushPairWord<bits<32> opcode> : PushWord<opcode> { bits<5> rt2; let Inst{14...10} = rt2; }
multiclass Pushes<RegisterClass reg, int single, int pair> {
  defvar room = !mul(2, reg.Size);
  defvar lowered = (sub SP, room);
  defvar raised = (add SP, room);
  def PUSH#NAME : Instruction<(outs), (ins reg:$rt), "str\t$rt, [sp, #-"#room#"]!",
                              [PushWord<!or(single, !shl(!sub(512, room), 12), 0xfe0)>]>,
                  Doing<[(store $rt, lowered), (set SP, lowered)]>;
  def POP#NAME : Instruction<(outs reg:$rt), (ins), "ldr\t$rt, [sp], #"#room,
                             [PushWord<!or(single, !shl(room, 12), 0x004007e0)>]>,
                 Doing<[(set $rt, (load SP)), (set SP, raised)]>;
  def PUSH2#NAME : Instruction<(outs), (ins reg:$rt, reg:$rt2), "stp\t$rt, $rt2, [sp, #-"#room#"]!",
                               [PushPairWord<!or(pair, 0x01bf03e0)>]>,
                   Doing<[(store $rt, lowered), (store $rt2, (sub SP, reg.Size)),
                          (set SP, lowered)]>;
  def POP2#NAME : Instruction<(outs reg:$rt, reg:$rt2), (ins), "ldp\t$rt, $rt2, [sp], #"#room,
                              [If<(unless (same $rt, $rt2)), PushPairWord<!or(pair, 0x00c103e0)>>]>,
                  Doing<[(set $rt, (load SP)), (set $rt2, (load (add SP, reg.Size))),
                         (set SP, raised)]> {
    // As for any `ldp`, one register twice is unpredictable.
    let Expansion = [Always<[(!cast<Instruction>("LDR"#NAME) $rt2, SP, reg.Size, ?, ?),
                             (ADDXri SP, SP, room)]>];
  }
}
defm X : Pushes<GPR, 0xf8000000, 0xa8000000>;
defm D : Pushes<FPR, 0xfc000000, 0x6c000000>;
defm Q : Pushes<VR, 0x3c800000, 0xac000000>;

class PairedMoves<RegisterClass of, dag copy, string size>
    : Moves<of, [copy], [(!cast<Instruction>("STR"#size) $reg, $base, $offset, ?, ?)],
            [(!cast<Instruction>("LDR"#size) $reg, $base, $offset, ?, ?)]> {
  defvar room = !mul(2, of.Size);
  let Push = [(!cast<Instruction>("PUSH"#size) $reg), (allocated room), (saved $reg, 0)];
  let Pop = [(!cast<Instruction>("POP"#size) $reg), (freed room), (restored $reg)];
  let PushPair = [(!cast<Instruction>("PUSH2"#size) $first, $second), (allocated room),
                  (saved $first, 0), (saved $second, of.Size)];
  let PopPair = [(!cast<Instruction>("POP2"#size) $first, $second), (freed room),
                 (restored $first), (restored $second)];
}
def : PairedMoves<GPR, (MOV $dst, $src), "X">;
def : PairedMoves<FPR, (FMOV $dst, $src), "D">;
def : PairedMoves<VR, (ORR16b $dst, $src, $src), "Q">;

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
  // LLVM and GCC agree on this.
  let UnprobedAtCall = 1024;

  let Enter = [Case<(when 0:$size), [(PUSH2X X29, X30), (allocated 16),
                                     (saved X29, 0), (saved X30, 8),
                                     (MOV X29, SP), (frame_set 0)]>];
  let Leave = [Always<[(POP2X X29, X30), (frame_left 0), (restored X29), (restored X30)]>];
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

// ---- Hardening and profiling. All these instructions are hints, so the code runs on ARMv8.0.

defvar btiC = (HINT 34);
defvar btiJ = (HINT 36);
defvar xpaclri = (HINT 7);

// `bti c` lets a `br` in only if that is through x16 or x17.
def : LandingPads<"branch-target-enforcement", [btiC], [btiJ]> { let TailCallRegister = X16; }

def STRIP : Macro<(outs GPRplain:$rd), (ins GPRplain:$rn),
                  [Always<[(MOV X30, $rn), xpaclri, (MOV $rd, X30)]>]> { let Defs = [X30]; }
def strip_signature : Intrinsic<"llvm.returnaddress.strip", i64, [i64]>;
def : Pat<(strip_signature $a), (STRIP $a)>;

class Signing<list<string> key, int sign, int authenticate>
    : ReturnGuard<["sign-return-address"] # key, [(HINT sign)], [(HINT authenticate)]> {
  let InLeaves = "sign-return-address=all";
  let IsPad = 1;
  let UnwindToggle = [0x2d];  // DW_CFA_AARCH64_negate_ra_state
  let Strip = strip_signature;
}
// `pacibsp` and `autibsp`, or else `paciasp` and `autiasp`.
def : Signing<["sign-return-address-key=b_key"], 27, 31> {
  let Letter = FrameLetter<".cfi_b_key_frame", "B">;
}
def : Signing<[]<string>, 25, 29>;

// GNU_PROPERTY_AARCH64_FEATURE_1_AND. Calls and returns keep the guarded stack by themselves.
def : ObjectProperty<"branch-target-enforcement", 0xc0000000, 1>;
def : ObjectProperty<"sign-return-address", 0xc0000000, 2>;
def : ObjectProperty<"guarded-control-stack", 0xc0000000, 4>;

def : ClearedRegisters<GPRplain, [(MOVXi $reg, 0)]>;
def : ClearedRegisters<VR, [(MOVI16b $reg, 0)]>;

def : ProfilerCalls { let PassesReturnAddress = 1; }
def : PatchableEntries;

// A sanitizer's trap has the kind of its check below a `U`, where Linux and debuggers look.
def check_code : Transform<[{ (value & 0xff) + 0x5500 }]>;
def : DirectIntrinsic<"llvm.ubsantrap", (BRKany (check_code $a))>;
