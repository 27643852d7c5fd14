// What people write and the compiler does not.

def : AssemblyLanguage { let FileFormat = "elf32-littleriscv"; }

def any32 : SImm<32> { let Wraps = 32; }
def ECALL : AssemblyInstruction<(ins), "ecall", [Fixed<0x00000073>]>, Doing<[(trap)]>;
def : Pseudo<(ins GPR:$rd, any32:$imm), "li\t$rd, $imm", [(LI $rd, $imm)]>;
def : Pseudo<(ins GPR:$rd, GPR:$rs), "mv\t$rd, $rs", [(ADDI $rd, $rs, 0)]>;
def : Pseudo<(ins), "ret", [(JR RA)]>;
