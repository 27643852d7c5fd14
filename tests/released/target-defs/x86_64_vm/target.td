// x86-64, with one more calling convention: that of an interpreter's handlers.

include "x86_64/target.td"

// The machine's state stays in these from one handler to the next. C preserves them, so a handler
// that calls C has nothing to save.
def MachineState : RegisterList<(add RBX, R12, R13, R14, R15)>;

// IR selects it as `cc 100`.
def Handler : CallingConv<"", 100> {
  // Whatever does not fit those goes where C has it.
  let Arguments = [CCIfType<[integer], [CCAssignToReg<MachineState>]>] # sysvArguments;
  let Results = sysvResults;
  let CalleeSaved = CalleeSavedRegs<(add)>;
}
