// Inline assembly. The usual constraints, such as `r` and `i`, need no record.

def : InlineDialect<"0($base)">;
def : BaseConstraint<["A"]>;
def : ImmediateConstraint<["I"], simm12>;
def : ImmediateConstraint<["J"], Imm<0, 0>>;
def : ImmediateConstraint<["K"], uimm5>;
def : InlineModifier<"z"> {
  let OnRegister = "$name";
  let OnImmediate = "$value";
  let OnZero = "zero";
}
def : InlineModifier<"i"> { let OnRegister = ""; let OnImmediate = "i"; }
