// Inline assembly: GCC's constraints and modifiers, in AT&T's syntax and in Intel's.

let Offsets = simm32 in {
  def : InlineDialect<"$offset(%$base)"> {
    let RegisterPrefix = "%";
    let ImmediatePrefix = "$";
    let SymbolPrefix = "$";
    let NamedMemory = "$symbol(%rip)";
  }
  def : InlineDialect<"[$base + $offset]"> {
    let Keyword = "inteldialect";
    let Variant = 1;
    let Enter = ".intel_syntax noprefix";
    let Leave = ".att_syntax";
    // Front ends write a constant as `$$1` here too.
    let Dollar = "";
    let SymbolPrefix = "offset ";
    let NamedMemory = "[rip + $symbol]";
  }
}

//===--- Constraints ---===//

def WithHighByte : RegisterClass<[], (add RAX, RCX, RDX, RBX)>;
def WithoutRex : RegisterClass<[], (add RAX, RCX, RDX, RSI, RDI, RBX, RBP)>;

def : RegisterConstraint<["q", "l", "jr", "jR"], [GPR]>;
def : RegisterConstraint<["Q"], [WithHighByte]>;
def : RegisterConstraint<["R"], [WithoutRex]>;
def : RegisterConstraint<["x", "v", "Y", "Yi", "Yt", "Y2"], [VR]>;
def : RegisterConstraint<["f"], [X87]>;
def : FixedConstraint<["a"], [RAX]>;
def : FixedConstraint<["b"], [RBX]>;
def : FixedConstraint<["c"], [RCX]>;
def : FixedConstraint<["d"], [RDX]>;
def : FixedConstraint<["S"], [RSI]>;
def : FixedConstraint<["D"], [RDI]>;
def : FixedConstraint<["A"], [RAX, RDX]>;
def : FixedConstraint<["t"], [ST0]>;
def : FixedConstraint<["u"], [ST1]>;
def : FixedConstraint<["Yz"], [XMM0]>;

def : ImmediateConstraint<["I"], UImm<5>>;
def : ImmediateConstraint<["J"], UImm<6>>;
def : ImmediateConstraint<["K"], simm8>;
foreach mask = [0xff, 0xffff, 0xffffffff] in def : ImmediateConstraint<["L"], Imm<mask, mask>>;
def : ImmediateConstraint<["M"], UImm<2>>;
def : ImmediateConstraint<["N"], uimm8>;
def : ImmediateConstraint<["O"], UImm<7>>;
def : ImmediateConstraint<["e"], simm32>;
def : ImmediateConstraint<["Z"], UImm<32>>;
def : SymbolConstraint<["Ws"]>;

// Each condition, and then its other names.
foreach names = [["o"], ["no"], ["b", "c", "nae"], ["ae", "nb", "nc"], ["e", "z"], ["ne", "nz"],
                 ["be", "na"], ["a", "nbe"], ["s"], ["ns"], ["p", "pe"], ["np", "po"],
                 ["l", "nge"], ["ge", "nl"], ["le", "ng"], ["g", "nle"]] in
  def : FlagConstraint<!foreach(name, names, "@cc" # name),
                       !cast<Instruction>("SET" # !toupper(names[0]))>;

//===--- Modifiers ---===//

// It changes how a register is printed, and nothing else.
class OfRegisters<string letter, string format> : InlineModifier<letter> {
  let OnRegister = format;
  let OnImmediate = "$prefix$value";
  let OnSymbol = "$prefix$value";
  let OnMemory = "$address";
}

def : OfRegisters<"", "$prefix$sized">;
def : OfRegisters<"b", "$prefix${name:8}">;
def : OfRegisters<"w", "$prefix${name:16}">;
def : OfRegisters<"k", "$prefix${name:32}">;
def : OfRegisters<"q", "$prefix$name">;
def : OfRegisters<"h", "$prefix$listed"> { let Listed = ["ah", "ch", "dh", "bh"]; }
def : OfRegisters<"x", "${prefix}xmm$number">;
def : OfRegisters<"t", "${prefix}ymm$number">;
def : OfRegisters<"g", "${prefix}zmm$number">;
def : OfRegisters<"V", "$name">;

def : InlineModifier<"A"> { let OnRegister = "*$prefix$name"; let OnMemory = "*$address"; }
def : InlineModifier<"H"> { let OnMemory = "$address"; let Displacement = 8; }
let OnImmediate = "$value", OnSymbol = "$value", OnNamedMemory = "$value" in {
  def : InlineModifier<"p">;
  def : InlineModifier<"P"> { let OnRegister = "$prefix$sized"; let OnMemory = "$address"; }
}
let OnRegister = "$suffix", OnImmediate = "$suffix", OnMemory = "$suffix" in
  def : InlineModifier<"z"> {
    let Suffixes = [NameAt<8, "b">, NameAt<16, "w">, NameAt<32, "l">, NameAt<64, "q">];
  }

//===--- Names of registers ---===//

def : InlineNames<["st"], ST0>;
def : InlineNumbers<["ymm#", "zmm#"], VR>;
def : InlineClobber<["ah"], [RAX]>;
def : InlineClobber<["ch"], [RCX]>;
def : InlineClobber<["dh"], [RDX]>;
def : InlineClobber<["bh"], [RBX]>;
def : InlineClobber<["flags", "dirflag", "fpsr", "fpcr", "fpsw", "fpcw", "mxcsr", "redzone",
                     "argp", "frame", "st(#)", "mm#", "xmm#", "ymm#", "zmm#", "k#", "tmm#", "bnd#",
                     "r#", "cr#", "dr#", "cs", "ds", "es", "fs", "gs", "ss"]>;
