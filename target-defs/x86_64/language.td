// Directives, Intel's syntax, and the relocations that only data and listings name.

// The no-ops that the manual recommends. Longer ones have more prefixes.
defvar recommended = [[0x90],
                      [0x66, 0x90],
                      [0x0f, 0x1f, 0x00],
                      [0x0f, 0x1f, 0x40, 0],
                      [0x0f, 0x1f, 0x44, 0x00, 0],
                      [0x66, 0x0f, 0x1f, 0x44, 0x00, 0],
                      [0x0f, 0x1f, 0x80, 0, 0, 0, 0],
                      [0x0f, 0x1f, 0x84, 0x00, 0, 0, 0, 0],
                      [0x66, 0x0f, 0x1f, 0x84, 0x00, 0, 0, 0, 0]];
let Parses = 0, Does = []<dag> in {
  let Decodes = 0 in foreach bytes = recommended in
    def PADDING#!size(bytes) : AssemblyInstruction<(ins), "nop", [Bytes<bytes>]>;
  foreach size = 10...15 in
    def PADDING#size : AssemblyInstruction<(ins), "nopw\t%cs:(%rax,%rax)",
        [Bytes<!listconcat(!listsplat(0x66, !sub(size, 9)), [0x2e], recommended[7])>]>;
}

def : AssemblyLanguage {
  let Comments = ["#", "//"];
  let NumbersAreDistances = 0;
  let Padding = !foreach(size, !range(15, 0, -1), !cast<Instruction>("PADDING" # size));
  let FileFormat = "elf64-x86-64";
  let ListedUnit = 1;
  let ListedColumn = 40;
  let FirstStub = 16;
  let StubSize = 16;
}

def Intel : Dialect<[".intel_syntax", ".intel_syntax noprefix"],
                    [".att_syntax", ".att_syntax prefix"]> {
  let ReversesOperands = 1;
  let DroppedMarks = "%$*";
  let Accesses = !foreach(size, ["byte", "word", "dword", "fword", "qword", "mmword", "tbyte",
                                 "xmmword", "ymmword"], size # " ptr");
  let SymbolWord = "offset";
}

def : Synonym<".word", ".2byte">;
def : Synonym<".value", ".2byte">;
def : Synonym<".align", ".balign">;
def : Harmless<[".code64"]>;

def R_X86_64_NONE : Relocation<0>, Hint;
def R_X86_64_PC16 : Relocation<13>;
def R_X86_64_GOTPC32 : Relocation<26>, Placed<[Slot<32, 0xffffffff>]> { let Fills = (sub $x, PC); }
def R_X86_64_GOTPC64 : Relocation<29>;

def : DataRelocation<8, R_X86_64_8>;
def : DataRelocation<16, R_X86_64_16>;
def : DataRelocation<8, R_X86_64_PC8, isRelative = 1>;
def : DataRelocation<16, R_X86_64_PC16, isRelative = 1>;
