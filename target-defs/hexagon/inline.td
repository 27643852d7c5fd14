// Inline assembly. `r` is a pair for 64 bits, and memory is what stands within `memw(...)`.

def : InlineDialect<"$base">;

def : BaseConstraint<["v"]>;

def : InlineModifier<"L"> { let OnRegister = "$low"; }
def : InlineModifier<"H"> { let OnRegister = "$high"; }
def : InlineModifier<"I"> { let OnRegister = ""; let OnImmediate = "i"; let OnSymbol = ""; }

def : InlineNames<["sp"], R29>;
def : InlineNames<["fp"], R30>;
def : InlineNames<["lr"], R31>;
def : InlineClobber<["p3:0", "c4"], [P0, P1, P2, P3]>;
def : InlineClobber<["sa#", "lc#", "m#", "cs#", "c#", "usr", "ugp", "gp", "v#", "q#"]>;
