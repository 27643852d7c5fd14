// What people write and the compiler does not.

def : AssemblyLanguage { let FileFormat = "elf32-littleriscv"; }
def any32 : SImm<32> { let Wraps = 32; }
def : Pseudo<(ins GPR:$rd, any32:$imm), "li\t$rd, $imm", [(LI $rd, $imm)]>;
def : Pseudo<(ins GPR:$rd, GPR:$rs), "mv\t$rd, $rs", [(ADDI $rd, $rs, 0)]>;
def : Pseudo<(ins), "ret", [(JALR ZERO, RA, 0)]>;

// Inline assembly. The usual constraints, such as `r` and `i`, need no record.
def : InlineDialect<"0($base)">;
def : BaseConstraint<["A"]>;
def : ImmediateConstraint<["I"], simm12>;
def : ImmediateConstraint<["J"], Imm<0, 0>>;
def : ImmediateConstraint<["K"], uimm5>;
def : InlineModifier<"z"> {
  let OnRegister = "$name";  let OnImmediate = "$value";  let OnZero = "zero";
}
def : InlineModifier<"i"> { let OnRegister = ""; let OnImmediate = "i"; }
