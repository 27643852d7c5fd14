// Static executables.

def R_X86_64_IRELATIVE : Relocation<37>;

def : Linking {
  let ImageBase = 0x400000;
  let VariablesBelow = 1;
  let Resolves = R_X86_64_IRELATIVE;
  let Stub = ["jmpq *$x(%rip)"];
}
