// What the assembler, the linker and the simulator need besides.

def : AssemblyLanguage {
  let Comments = [";", "//"];
  let Separator = "{";
  let FileFormat = "elf32-msp430";
  let ListedUnit = 1;
  let ListedHere = "$";
}
def : Synonym<".word", ".2byte">;

// The two emulated instructions that name their operand twice.
foreach s = [B, W] in foreach row = [["rla", "ADD"], ["rlc", "ADDC"]] in
foreach suffix = !if(s.IsByte, [".b"], ["", ".w"]) in {
  def : Pseudo<(ins GPR:$rd), row[0] # suffix # "\t$rd", [(Named<row[1], s, "rr">.Inst $rd, $rd)]>;
  def : Pseudo<(ins Destination:$to), row[0] # suffix # "\t$to",
               [(Named<row[1], s, "mm">.Inst $to, $to)]>;
}

def : InlineDialect<"$offset($base)"> {
  let ImmediatePrefix = "#";
  let SymbolPrefix = "#";
  let Offsets = offset16;
  let NamedMemory = "&$symbol";
}
def : InlineClobber<["cc", "r2", "sr"]>;

// Peripherals lie below 0x200. Nothing is protected, so segments need no pages of their own.
def : Linking {
  let ImageBase = 0x200;
  let PageSize = 2;
}

// There are no system calls, so a program stores the number of one at an address that no chip uses.
def HOST_CALL : AssemblyInstruction<(ins), "mov\tr11, &496", [Bytes<[0x82, 0x4b, 0xf0, 0x01]>]>,
                Doing<[(store R11, 0x1f0)]> { let Preference = 1; }
def : Host<(HOST_CALL), R11, [R12, R13, R14, R15], R12, genericCalls32>;

def : DebuggerView<[ShownCounter<32>, ShownRegister<32, SP>, ShownStates<32, flagBits>, Shown<32>] #
                   !foreach(i, !range(4, 16),
                            !cast<Shown>(ShownRegister<32, !cast<Register>("R" # i)>))>;
