// Inline assembly: GCC's constraints and modifiers.

def : InlineDialect<"0($base)">;

def PopularGPR : RegisterClass<[], (add (sequence "A%u", 0, 5), S0, S1)>;
def PopularFPR : RegisterClass<[], (add (sequence "FA%u", 5, 0), FS0, FS1)>;

def : RegisterConstraint<["f"], [FPR]>;
def : RegisterConstraint<["cr"], [PopularGPR]>;
def : RegisterConstraint<["cf"], [PopularFPR]>;
def : BaseConstraint<["A"]>;
def : SymbolConstraint<["S"]>;
def : ImmediateConstraint<["I"], simm12>;
def : ImmediateConstraint<["J"], Imm<0, 0>>;
def : ImmediateConstraint<["K"], UImm<5>>;

def : InlineModifier<"z"> {
  let OnRegister = "$name";
  let OnImmediate = "$value";
  let OnZero = "zero";
}
def : InlineModifier<"i"> { let OnRegister = ""; let OnImmediate = "i"; let OnSymbol = "i"; }
def : InlineModifier<"N"> { let OnRegister = "$number"; }

def : InlineClobber<["fflags", "frm", "fcsr", "v#", "vl", "vtype", "vxsat", "vxrm",
                     "sf.vcix_state"]>;
