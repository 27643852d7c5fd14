// The stack frame. Its record is ra and then s0, just below where s0 points.

def RISCVFrame : UsualFrame<i64, stack = SP, frame = S0, link = RA, scratch = [T1],
                            alignment = 16> {
  let Exception = [A0, A1];
  // So far the compressed forms of `addi sp`, `sd` and `ld` reach.
  let SingleStepLimit = 496;
  let MostAtEntry = 480;
}

def : HandlerReturn<[A0, A1, A2, A3], A4, A5, [(ADD SP, SP, $offset), (JR $handler)]>;

// The routines that libgcc and compiler-rt have under the same names: `__riscv_save_N` saves ra and
// N registers from s0 on, and returns through t0. An even N would take the room of the next.
foreach n = [3, 5, 7, 9, 11, 12] in {
  defvar registers = [RA] # !foreach(i, !range(n), !cast<Register>("S" # i));
  defvar size = !mul(16, !add(!div(n, 2), 1));
  defvar places = !foreach(i, !range(registers), !sub(size, !mul(8, !add(i, 1))));
  defvar save = "__riscv_save_" # n;
  defvar restore = "__riscv_restore_" # n;

  def : Routine<save, [(ADDI SP, SP, !sub(0, size))]
                      # !foreach(i, !range(registers), (SD registers[i], SP, places[i]))
                      # [(JR_T0)]>;
  def : Routine<restore, !foreach(i, !range(registers), (LD registers[i], SP, places[i]))
                         # [(ADDI SP, SP, size), (RET)]>;
  def : RoutineSave<!dag(add, registers, ?)> {
    // Each call takes 8 bytes, and each inline save or restore 2.
    let Threshold = 4;
    let Defs = [T0];
    let Save = [(CALL_T0 save), (allocated size)]
             # !foreach(i, !range(registers), (saved registers[i], places[i]));
    let RestoreAndReturn = [(TAIL restore)];
  }
}

// Zicfilp's `lpad 0` and Zicfiss's `sspush ra` and `sspopchk ra`, as any assembler takes them.
class ControlFlowCheck<string word, bits<32> encoding>
    : Instruction<(outs), (ins), ".insn\t4, " # word, [Fixed32<encoding>]> {
  let Decodes = 0;
  let Parses = 0;
}
def LPAD0 : ControlFlowCheck<"0x00000017", 0x00000017>;
def SSPUSH_RA : ControlFlowCheck<"0xce104073", 0xce104073>;
def SSPOPCHK_RA : ControlFlowCheck<"0xcdc0c073", 0xcdc0c073>;

// `tail` jumps through t1, which needs a pad.
def : LandingPads<"cf-protection-branch", [(LPAD0)], [(LPAD0)]> {
  let Alignment = 4;
  let InEveryFunction = 1;
}
def : ReturnGuard<["hw-shadow-stack"], [(SSPUSH_RA)], [(SSPOPCHK_RA)]>;
// GNU_PROPERTY_RISCV_FEATURE_1_AND. As in LLVM, nothing is claimed of pads.
def : ObjectProperty<"cf-protection-return", 0xc0000000, 2>;

def : ProfilerCalls { let PassesReturnAddress = 1; }
def : PatchableEntries;

// For descriptions that include this file.
def plus8 : Increase<8>;
def plus16 : Increase<16>;
def minus_plus16 : Transform<[{ -(value + 16) }]>;
def probe_step : Transform<[{ -(value.min(2048)) }]>;
