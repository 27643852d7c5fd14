// The stack frame. Interrupts use the stack too, so nothing is ever kept below its pointer.

def : Moves<Low, [(MOV $dst, $src)], [(STR $reg, $base, $offset)], [(LDR $reg, $base, $offset)]>;

// A high register goes through a low one that is not the base.
class Through<Register low, list<dag> body, dag condition = (when)>
    : Case<(when (unless low:$base), condition), [(MOV IP, low)] # body # [(MOV low, IP)]>;
def STORE_HIGH : Macro<(outs), (ins High:$t, LowOrSP:$base, words8:$offset),
    !foreach(low, [R0, R1], Through<low, [(MOV low, $t), (STR low, $base, $offset)],
                                    (either SP:$base, words5:$offset)>) #
    !foreach(low, [R0, R1], Through<low, [(LITERAL low, $offset), (ADD $base, low), (MOV low, $t),
                                          (STR low, $base, 0), (LITERAL low, (negated $offset)),
                                          (ADD $base, low)]>)>;
def LOAD_HIGH : Macro<(outs High:$t), (ins LowOrSP:$base, words8:$offset),
    !foreach(low, [R0, R1], Through<low, [(LDR low, $base, $offset), (MOV $t, low)]>)>;
def : Moves<High, [(MOV $dst, $src)], [(STORE_HIGH $reg, $base, $offset)],
            [(LOAD_HIGH $reg, $base, $offset)]>;

// `pop` takes the program counter in the place of the link.
defvar popLink = [(MOV IP, R3), (POP_ONE R3), (MOV LR, R3), (restored LR), (freed 4), (MOV R3, IP)];
def : ListSave<Pushed, [(PUSH $regs)], [(POP $regs)]> {
  let PopAndReturn = [(POP $regs)];
  let PopLink = [
    Case<(when Low:$spare), [(POP_ONE $spare), (MOV LR, $spare), (restored LR), (freed 4)]>,
    Always<popLink>];
}

def reached : Transform<[{ (value & -4).min(1020) }]>;
def beyond : Transform<[{ value - (value & -4).min(1020) }]>;
def ADDRESS : Macro<(outs Low:$d), (ins LowOrSP:$n, simm32:$i), [
  Case<(when SP:$n, words8:$i), [(ADD_TO_SP $d, $i)]>,
  Case<(when SP:$n, Imm<0, 1275>:$i), [(ADD_TO_SP $d, (reached $i)), (ADDSi8 $d, (beyond $i))]>,
  Case<(when imm8:$i), [(MOV $d, $n), (ADDSi8 $d, $i)]>,
  Case<(when Imm<-255, 0>:$i), [(MOV $d, $n), (SUBSi8 $d, (negated $i))]>,
  Always<[(CONSTANT $d, $i), (ADD $d, $n)]>]>;

// The stack pointer moves by up to 508 bytes at a time, or else by a register.
class Less<int bytes> : Transform<"value - " # bytes>;
class InSteps<Instruction move, dag amount, dag effect> {
  defvar declared = !getdagop(effect);
  list<Case> Cases = !foreach(count, !range(3),
      Case<(when Imm<0, !mul(508, !add(count, 1))>:$size),
           !listflatten(!listsplat([(move 508), (declared 508)], count)) #
           [(move (Less<!mul(508, count)> $size)), (declared (Less<!mul(508, count)> $size))]>) #
      [Always<[(MOV IP, R3), (CONSTANT R3, amount), (ADD SP, R3), effect, (MOV R3, IP)]>];
}
// Keeps r0 on the stack while `body` uses it.
class WithR0<list<dag> body> {
  list<dag> Body = [(PUSH_ONE R0), (allocated 4)] # body # [(POP_ONE R0), (freed 4)];
}
class ByteOf<int index> : Transform<"value >> " # !mul(8, index) # " & 255">;
defvar byBytes = [(MOVSi R0, (ByteOf<3> $address))] # !listflatten(!foreach(index, [2, 1, 0],
    [(LSLSi R0, R0, 8), (ADDSi8 R0, (ByteOf<index> $address))]));
def probe_step : Transform<[{ (value / 2).min(508) }]>;
defvar touch = [(PUSH_ONE R0), (ADD_SP 4)];

def ThumbFrame : Frame {
  let StackPointer = SP;
  let FramePointer = R7;
  let BasePointer = R6;
  let Link = LR;
  // No load or store takes it, so far slots need a low register.
  let Scratch = [IP];
  let Borrows = 1;
  let FarJumpsUseLink = 1;
  let AvoidsTailCalls = 1;
  let Alignment = 8;
  let SingleStepLimit = 504;
  let Exception = [R0, R1];

  let Allocate = InSteps<SUB_SP, (negated $size), (allocated $size)>.Cases;
  let Free = InSteps<ADD_SP, (seq $size), (freed $size)>.Cases;
  let Address = [
    Case<(when Low:$dst), [(ADDRESS $dst, $base, $offset)]>,
    Case<(when SP:$dst), [(MOV IP, R3), (ADDRESS R3, $base, $offset), (MOV SP, R3), (MOV R3, IP)]>,
    Always<[(MOV $dst, $base)] # WithR0<[(LITERAL R0, $offset), (ADD $dst, R0)]>.Body>];
  let Return = [Always<[(BX LR)]>];

  // The frame pointer points at the saved r7, with lr above it.
  let Enter = [Case<(when 0:$size), [(PUSH 0x180), (allocated 8), (saved LR, 4), (saved R7, 0),
                                     (MOV R7, SP), (frame_set 0)]>];
  let Leave = [Always<[(frame_left 8), (POP_ONE R7), (restored R7), (freed 4)] # popLink>];
  let LeaveAndReturn = [Always<[(POP 0x180)]>];

  let Align = [Always<[(MOV IP, $reg)] #
                      WithR0<[(MOV R0, IP), (LSRSi R0, R0, (zeros_below $mask)),
                              (LSLSi R0, R0, (zeros_below $mask)), (MOV IP, R0)]>.Body #
                      [(MOV $reg, IP)]>];
  let ProbeDownTo = [Always<[(B $lower), (label $again)] # touch #
                            [(label $lower), (SUB_SP (probe_step $interval)), (CMP SP, $limit),
                             (Bhi $again), (MOV SP, $limit)] # touch>];
  let CallAbsolute = [Always<WithR0<byBytes # [(MOV IP, R0)]>.Body # [(BLX IP)]>];
}
