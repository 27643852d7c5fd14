// Inline assembly. `r` is a pair for 64 bits, and memory is what stands within `memw(...)`.

def : InlineDialect<"$base">;

def : BaseConstraint<["v"]>;

def : InlineModifier<"L"> { let OnRegister = "$low"; }
def : InlineModifier<"H"> { let OnRegister = "$high"; }
def : InlineModifier<"I"> { let OnRegister = ""; let OnImmediate = "i"; let OnSymbol = ""; }

def : InlineClobber<["v#", "q#"]>;
