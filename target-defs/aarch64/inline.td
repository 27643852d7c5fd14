// Inline assembly: GCC's constraints and modifiers.

def : InlineDialect<"[$base]">;

// What the narrow register fields of instructions by element can name.
def FPRlow16 : RegisterClass<[], (sequence "D%u", 0, 15)>;
def VRlow16 : RegisterClass<[], (sequence "Q%u", 0, 15)>;
def FPRlow8 : RegisterClass<[], (sequence "D%u", 0, 7)>;
def VRlow8 : RegisterClass<[], (sequence "Q%u", 0, 7)>;

def : RegisterConstraint<["w"], [FPR, VR]>;
def : RegisterConstraint<["x"], [FPRlow16, VRlow16]>;
def : RegisterConstraint<["y"], [FPRlow8, VRlow8]>;
def : BaseConstraint<["Q"]>;
def : SymbolConstraint<["S"]>;
def : ZeroConstraint<["z", "Z"], XZR>;

def : ImmediateConstraint<["I"], AddImm>;
def : ImmediateConstraint<["J"], SubImm>;
def : ImmediateConstraint<["K", "M"], BitmaskW>;
def : ImmediateConstraint<["L", "N"], BitmaskX>;
foreach range = [MovzW, MovnW] in def : ImmediateConstraint<["M"], range>;
foreach range = [MovzX, MovnX] in def : ImmediateConstraint<["N"], range>;
def : ImmediateConstraint<["Y"], Imm<0, 0>>;

foreach cc = conditions in
  def : FlagConstraint<["@cc"#cc] # !cond(!eq(cc, "hs"): ["@cccs"], !eq(cc, "lo"): ["@cccc"],
                                          true: []<string>),
                       !cast<Instruction>("CSET"#cc)>;

let OnImmediate = "$value", OnSymbol = "$value", OnMemory = "$address" in {
  // Whatever its type, an operand is an `x` or a `v` register.
  def : InlineModifier<""> { let OnRegister = "${name:128}"; }
  def : InlineModifier<"w"> { let OnRegister = "${name:32}"; let OnZero = "wzr"; }
  def : InlineModifier<"x"> { let OnRegister = "$name"; let OnZero = "xzr"; }
}
foreach size = ["b", "h", "s", "d", "q", "z"] in
  def : InlineModifier<size> { let OnRegister = size#"$number"; }

def : InlineNumbers<["r#"], GPRplain>;
def : InlineNumbers<["z#"], VR>;
def : InlineClobber<["fpcr", "fpsr", "fpmr", "ffr", "vg", "za", "zt#", "p#", "pn#"]>;
