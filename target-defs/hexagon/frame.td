// `allocframe` pushes the link and the frame pointer, points the frame pointer at them, and
// allocates up to 16,376 bytes more. `deallocframe` undoes all that from the frame pointer.

def allocframe_size : UImm<11, 3>;
def AllocframeWord : Opcode<0b10100000100> {
  bits<14> size;
  let Inst{20...16} = 29;
  let Inst{10...0} = size{13...3};
}
def ALLOCFRAME : Instruction<(outs), (ins allocframe_size:$size), "allocframe(#$size)",
                             [AllocframeWord]>, EntersFrame {
  let Spellings = [Spelling<"allocframe(r29,#$size):raw">];
}
def DEALLOCFRAME : Op<"deallocframe", Fixed<0x901ec01e>>, LeavesFrame<[]> {
  let Spellings = [Spelling<"r31:30 = deallocframe(r30):raw">];
}
def DEALLOC_RETURN : Op<"dealloc_return", Fixed<0x961ec01e>>, LeavesFrame<[(set PC, $link)]> {
  let Spellings = [Spelling<"r31:30 = dealloc_return(r30):raw">];
}

// Always two words, so that another address can be written over it.
def TFRI_EXTENDED : Op<"Rd = ##imm", Extended<"imm", DI16<0b01111000000>>>, Gives<(seq $imm)> {
  let AliasOf = TFRI;
  let Parses = 0;
  let Decodes = 0;
}

defvar frameLeft = [(frame_left 0), (restored R30), (restored R31)];

def : Frame {
  let StackPointer = R29;
  let FramePointer = R30;
  let BasePointer = R27;
  let Link = R31;
  let Alignment = 8;
  let Scratch = [R28];
  let AlwaysEnters = 1;
  let LeaveFreesAll = 1;
  let SingleStepLimit = 0x7fffffff;

  let Enter = [Case<(when allocframe_size:$size),
                    [(ALLOCFRAME $size), (allocated 8), (saved R31, 4), (saved R30, 0),
                     (frame_set 0), (allocated $size)]>];
  let Leave = [Always<[(DEALLOCFRAME)] # frameLeft>];
  let LeaveAndReturn = [Always<[(DEALLOC_RETURN)]>];
  let Allocate = [Always<[(ADDI R29, R29, (negated $size)), (allocated $size)]>];
  let Free = [Always<[(ADDI R29, R29, $size), (freed $size)]>];
  let Align = [Always<[(ANDI $reg, $reg, $mask)]>];
  let Address = [Always<[(ADDI $dst, $base, $offset)]>];
  // Adding 0 to a word touches it and needs no register.
  let ProbeDownTo = [Always<[(label $next), (ADDI R29, R29, (negated $interval)),
                             (MAXU R29, R29, $limit), (MEMADDIW 0, R29, 0),
                             (CMPGTU P0, R29, $limit), (JUMPT P0, $next)]>];
  let Return = [Always<[(JUMPR R31)]>];
  let CallAbsolute = [Always<[(TFRI_EXTENDED R28, (low_word $address)), (CALLR R28)]>];
  let Exception = [R0, R1];
}

def : HandlerReturn<[D0, D1], R28, R4, [(ADD R29, R29, $offset), (JUMPR $handler)]>;

// The saved pairs have fixed places: r17:16 at -8, down to r27:26 at -48.
defvar savedPairs = [D8, D9, D10, D11, D12, D13];
defvar savedAt = [-8, -16, -24, -32, -40, -48];
foreach i = 0...5 in def : FixedSpillSlot<savedPairs[i], savedAt[i]>;

// Routines save and restore an unbroken run of pairs from r17:16.
foreach last = 0...5 in {
  defvar run = !range(!add(last, 1));
  defvar range = "r16_through_r"#!add(17, !mul(2, last));
  defvar save = "__save_"#range;
  defvar restore = "__restore_"#range#"_and_deallocframe";
  defvar restoreOnly = restore#"_before_tailcall";
  defvar stores = !foreach(i, run, (STORED savedPairs[i], R30, savedAt[i], ?, 0));
  defvar loads = !foreach(i, run, (LOADD savedPairs[i], R30, savedAt[i], ?, 0));

  // One pair is stored by one instruction, which a call cannot better.
  if last then def : Routine<save, stores # [(JUMPR R31)]>;
  def : Routine<restore, loads # [(DEALLOC_RETURN)]>;
  // `deallocframe` overwrites the routine's own return address.
  def : Routine<restoreOnly, loads # [(TFR R28, R31), (DEALLOCFRAME), (JUMPR R28)]>;

  def : RoutineSave<(sequence "D%u", 8, !add(8, last))> {
    let AfterEnter = 1;
    let Save = !if(last, [(CALL save)], []);
    let RestoreAndReturn = [(TAIL restore)];
    let RestoreAndLeave = [(CALL restoreOnly)] # !foreach(i, run, (restored savedPairs[i])) #
                          frameLeft;
  }
}
