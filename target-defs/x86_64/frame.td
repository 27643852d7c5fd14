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

//===--- Hardening and profiling ---===//

class Untracked<Instruction usual>
    : Instruction<(outs), usual.Ins, "notrack " # usual.Asm,
                  [Concat<[Byte<NoTrack.Byte>, usual.Encodings[0]]>]> {
  let Decodes = 0;
  let Parses = 0;
  let Does = usual.Does;
}
def CALLr_UNTRACKED : Untracked<CALLr>;
def CALLm_UNTRACKED : Untracked<CALLm>;
def JMPr_UNTRACKED : Untracked<JMPr>;

def : LandingPads<"cf-protection-branch", [(ENDBR64)], [(ENDBR64)]> {
  let Twins = [Unchecked<CALLr, CALLr_UNTRACKED>, Unchecked<CALLm, CALLm_UNTRACKED>,
               Unchecked<JMPr, JMPr_UNTRACKED>];
}

// GNU_PROPERTY_X86_FEATURE_1_AND. Calls and returns keep the shadow stack by themselves.
def : ObjectProperty<"cf-protection-branch", 0xc0000002, 1>;
def : ObjectProperty<"cf-protection-return", 0xc0000002, 2>;

def : ClearedRegisters<GPR, [(XOR32rr $reg, $reg)]>;
def : ClearedRegisters<VR, [(VZERO $reg)]>;
def : ClearedStack<X87, 8, [(FLDZ)], [(FPOP)]>;

def : ProfilerCalls { let Early = [(CALLs "__fentry__")]; }
def : PatchableEntries { let Joined = 1; }

// A sanitizer's trap has the kind of its check as a displacement, where Linux and debuggers look.
def check_kind : UImm<7>;
let Decodes = 0, Parses = 0 in
  def UD1_KIND : Instruction<(outs), (ins check_kind:$imm), "ud1l\t$imm(%eax), %eax",
                             [If<(when 0:$imm), Bytes<[0x67, 0x0f, 0xb9, 0x00]>>,
                              Concat<[Bytes<[0x67, 0x0f, 0xb9, 0x40]>, Imm8]>]>,
                 Doing<[(trap)]>, Implements<"llvm.ubsantrap">;
