// Assembly in the unified syntax, inline assembly, and linking.

def PAD : AssemblyInstruction<(ins), "mov\tr8, r8", [Lettered<"010001 10 1 1000 000">]> {
  let Decodes = 0;
  let Parses = 0;
}
def : AssemblyLanguage {
  let Comments = ["@", "//"];
  let OptionalMarks = "#";
  let Padding = [PAD];
  let FileFormat = "elf32-littlearm";
}
def : FunctionDirective<".thumb_func">;
def : Synonym<".thumb_set", ".set">;
def : Harmless<[".code 16", ".cpu cortex-m0*", ".cpu cortex-m1", ".arch armv6*-m", ".fpu softvfp",
                ".eabi_attribute *"]>;
// These describe frames for `.ARM.exidx`, which is not written. Handlers there are refused.
def : Harmless<[".fnstart", ".fnend", ".cantunwind", ".save *", ".pad *", ".setfp *"]>;
def : AssemblyInstruction<(ins UImm<16>:$i), ".inst.n\t$i", [Lettered<"iiiiiiiiiiiiiiii">]> {
  let Decodes = 0;
}
def : Opaque<(ins Imm<0x800, 0x1fff>:$i, UImm<16>:$j),
             [Wide<"111 iiiiiiiiiiiii", "jjjjjjjjjjjjjjjj">]>;
def : Pseudo<(ins Low:$d, Low:$n), "lsls\t$d, $n, #0", [(MOVS $d, $n)]>;

def : InlineDialect<"[$base]"> { let ImmediatePrefix = "#"; }
def : RegisterConstraint<["l"], [Low]>;
def : BaseConstraint<["Q"]>;
def : ImmediateConstraint<["I"], imm8>;
def : ImmediateConstraint<["J"], Imm<-255, -1>>;
def : ImmediateConstraint<["L"], Imm<-7, 7>>;
def : ImmediateConstraint<["M"], words8>;
def : ImmediateConstraint<["N"], UImm<5>>;
def : ImmediateConstraint<["O"], Imm<-508, 508, 4>>;
def : InlineClobber<["cc", "cpsr"]>;

def : Linking { let PageSize = 0x10000; let ControlBlock = 8; let AbiFlags = 0xff000400; }
def R_ARM_TLS_IE32 : Modified<107, Modifier<"$x(GOTTPOFF)">>, Placed<[Slot<32, 0xffffffff>]> {
  let Refers = (got (sub $x, ThreadPointer));
  let Fills = (sub $x, PC);
}
def R_ARM_TARGET1 : Modified<38, Modifier<"$x(target1)">> { let Fills = (seq $x); }
def R_ARM_PREL31 : Relocation<42>, Placed<[Slot<32, 0x7fffffff>]> { let Fills = (sub $x, PC); }
foreach each = [R_ARM_TLS_LE32, R_ARM_TLS_IE32, R_ARM_TARGET1] in def : DataRelocation<32, each>;
def R_ARM_ABS16 : Relocation<5>;
def R_ARM_ABS8 : Relocation<8>;
def : DataRelocation<16, R_ARM_ABS16>;
def : DataRelocation<8, R_ARM_ABS8>;
