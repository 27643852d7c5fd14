// Registers and their classes.

include "features.td"

class General<string name, string low32, string low16, string low8, int encoding, int dwarf>
    : Register<name, encoding, dwarf> {
  let Names = [NameAt<32, low32>, NameAt<16, low16>, NameAt<8, low8>];
}

def RAX : General<"rax", "eax", "ax", "al", 0, dwarf = 0>;
def RCX : General<"rcx", "ecx", "cx", "cl", 1, dwarf = 2>;
def RDX : General<"rdx", "edx", "dx", "dl", 2, dwarf = 1>;
def RBX : General<"rbx", "ebx", "bx", "bl", 3, dwarf = 3>;
def RSP : General<"rsp", "esp", "sp", "spl", 4, dwarf = 7>;
def RBP : General<"rbp", "ebp", "bp", "bpl", 5, dwarf = 6>;
def RSI : General<"rsi", "esi", "si", "sil", 6, dwarf = 4>;
def RDI : General<"rdi", "edi", "di", "dil", 7, dwarf = 5>;
foreach i = 8...15 in def R#i : General<"r"#i, "r"#i#"d", "r"#i#"w", "r"#i#"b", i, dwarf = i>;

foreach i = 0...15 in def XMM#i : Register<"xmm"#i, i, dwarf = !add(17, i)>;
include "wide_registers.td"
foreach i = 0...1 in def ST#i : Register<"st("#i#")", i, dwarf = !add(33, i)>;

// It has the address after the instruction.
def RIP : Register<"rip", 5> { let Names = [NameAt<32, "eip">]; }
def EFLAGS : Flags<"eflags">;

// Registers that need no REX prefix come first. R12 and R13 come last, as an address that is based
// on one of them may take a byte more.
def GPR : RegisterClass<[i1, i8, i16, i32, i64],
                        (add RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11,
                             RBX, RBP, R14, R15, R12, R13, RSP)>;
def Index : RegisterClass<[], (sub GPR, RSP)>;

foreach width = [8, 16, 32] in def GPR#width : RegisterView<GPR, width>;

// Two classes of the same registers, so that a scalar is spilled in 8 bytes.
def FPR : RegisterClass<[f32, f64], (sequence "XMM%u", 0, 15)>;
def VR : RegisterClass<[v16i8, v8i16, v4i32, v2i64, v4f32, v2f64, f128], (sequence "XMM%u", 0, 15)>;

// The x87 stack is empty between operations. It holds a value only from a return to its caller.
def X87 : RegisterClass<[f80], (add ST0, ST1)> {
  let InMemory = 1;
  let Size = 16;
}

// Registers whose number has a fourth bit, which goes in the REX prefix.
def Extended : RegisterList<(add (sequence "R%u", 8, 15), (sequence "XMM%u", 8, 15),
                                 (sequence "YMM%u", 8, 15))>;
// Registers whose low byte needs a REX prefix. Without one, 4 to 7 mean AH, CH, DH and BH.
def ExtendedBytes : RegisterList<(add RSP, RBP, RSI, RDI, (sequence "R%u", 8, 15))>;
