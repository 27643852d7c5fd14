// Directives, and the relocations that only assembly and listings name.

include "features.td"

def Uncompressed : Setting<[".option norvc", ".option arch, *-c", ".option arch, *-c,*",
                            ".option arch, *-zca*"],
                           [".option rvc", ".option arch, *+c", ".option arch, *+c,*"]>;
def PositionIndependent : Setting<[".option pic"], [".option nopic"]>;

def : AssemblyLanguage {
  let Comments = ["#", "//"];
  let LongForms = Uncompressed;
  let Save = ".option push";
  let Restore = ".option pop";
  let FileFormat = "elf64-littleriscv";
  let ListedUnit = 4;
  let FirstStub = 32;
  let StubSize = 16;
}

def : Synonym<".half", ".2byte">;
def : Synonym<".dword", ".8byte">;
def : SymbolMark<".variant_cc", 0x80>;

// No relocation lets a linker delete instructions. An extension that the description lacks is
// refused by its instructions, so an architecture matters only where it has no compressed ones.
def : Harmless<[".option relax", ".option norelax", ".option csr-check", ".option no-csr-check",
                ".option arch, +*", ".attribute 4, 16", ".attribute stack_align, 16",
                ".attribute 6, *", ".attribute unaligned_access, *"] #
               !foreach(start, compressedArchitectures, start # "*")>;

def R_RISCV_NONE : Relocation<0>, Hint;
def R_RISCV_CALL : Relocation<18>, Placed<callSlots> { let Fills = R_RISCV_CALL_PLT.Fills; }
def R_RISCV_ALIGN : Relocation<43>, CodePadding;
def R_RISCV_RELAX : Relocation<51>, Hint;
