// The instructions for the state of the processor, and those of operating systems.

def HLT        : Fixed<"hlt",        [0xf4]>;
def CLI        : Fixed<"cli",        [0xfa]>;
def STI        : Fixed<"sti",        [0xfb]>;
def SYSCALL    : Fixed<"syscall",    [0x0f, 0x05]>;
def CLTS       : Fixed<"clts",       [0x0f, 0x06]>;
def SYSRET32   : Fixed<"sysretl",    [0x0f, 0x07], ["sysret"]>;
def SYSRET64   : Fixed<"sysretq",    [0x48, 0x0f, 0x07]>;
def INVD       : Fixed<"invd",       [0x0f, 0x08]>;
def WBINVD     : Fixed<"wbinvd",     [0x0f, 0x09]>;
def WBNOINVD   : Fixed<"wbnoinvd",   [0xf3, 0x0f, 0x09]>;
def WRMSR      : Fixed<"wrmsr",      [0x0f, 0x30]>;
def RDTSC      : Fixed<"rdtsc",      [0x0f, 0x31]>;
def RDMSR      : Fixed<"rdmsr",      [0x0f, 0x32]>;
def RDPMC      : Fixed<"rdpmc",      [0x0f, 0x33]>;
def SYSENTER   : Fixed<"sysenter",   [0x0f, 0x34]>;
def SYSEXIT32  : Fixed<"sysexitl",   [0x0f, 0x35], ["sysexit"]>;
def SYSEXIT64  : Fixed<"sysexitq",   [0x48, 0x0f, 0x35]>;
def GETSEC     : Fixed<"getsec",     [0x0f, 0x37]>;
def CPUID      : Fixed<"cpuid",      [0x0f, 0xa2]>;
def RSM        : Fixed<"rsm",        [0x0f, 0xaa]>;
def VMCALL     : Fixed<"vmcall",     [0x0f, 0x01, 0xc1]>;
def VMLAUNCH   : Fixed<"vmlaunch",   [0x0f, 0x01, 0xc2]>;
def VMRESUME   : Fixed<"vmresume",   [0x0f, 0x01, 0xc3]>;
def VMXOFF     : Fixed<"vmxoff",     [0x0f, 0x01, 0xc4]>;
def MONITOR    : Fixed<"monitor",    [0x0f, 0x01, 0xc8]>;
def MWAIT      : Fixed<"mwait",      [0x0f, 0x01, 0xc9]>;
def CLAC       : Fixed<"clac",       [0x0f, 0x01, 0xca]>;
def STAC       : Fixed<"stac",       [0x0f, 0x01, 0xcb]>;
def XGETBV     : Fixed<"xgetbv",     [0x0f, 0x01, 0xd0]>;
def XSETBV     : Fixed<"xsetbv",     [0x0f, 0x01, 0xd1]>;
def VMMCALL    : Fixed<"vmmcall",    [0x0f, 0x01, 0xd9]>;
def SERIALIZE  : Fixed<"serialize",  [0x0f, 0x01, 0xe8]>;
def RDPKRU     : Fixed<"rdpkru",     [0x0f, 0x01, 0xee]>;
def WRPKRU     : Fixed<"wrpkru",     [0x0f, 0x01, 0xef]>;
def SWAPGS     : Fixed<"swapgs",     [0x0f, 0x01, 0xf8]>;
def RDTSCP     : Fixed<"rdtscp",     [0x0f, 0x01, 0xf9]>;

foreach s = [W, L, Q] in {
  def RDRAND#s.Bits : SizedRegisterForm<"rdrand", s, "r/m", (ins), [0x0f, 0xc7], 6>;
  def RDSEED#s.Bits : SizedRegisterForm<"rdseed", s, "r/m", (ins), [0x0f, 0xc7], 7>;
}
def RDPID : RegisterForm<"rdpid\tr/m", (ins), GPR, PF3, [0x0f, 0xc7], 7>;

//===--- Saving the state ---===//

multiclass State<string name, int opcode, int digit> {
  def "" : OnAddress<name, L, opcode, digit>;
  def _64 : OnAddress<name # "64", Q, opcode, digit> { let Mnemonics = [name # "q"]; }
}
defm FXSAVE   : State<"fxsave",   0xae, 0>;
defm FXRSTOR  : State<"fxrstor",  0xae, 1>;
defm XSAVE    : State<"xsave",    0xae, 4>;
defm XRSTOR   : State<"xrstor",   0xae, 5>;
defm XSAVEOPT : State<"xsaveopt", 0xae, 6>;
defm XRSTORS  : State<"xrstors",  0xc7, 3>;
defm XSAVEC   : State<"xsavec",   0xc7, 4>;
defm XSAVES   : State<"xsaves",   0xc7, 5>;

//===--- The shadow stack ---===//

foreach s = [L, Q] in {
  defvar suffix = !if(!eq(s, L), "d", "q") # "\tr/m";
  defvar prefixes = Also<s, [0xf3]>;
  def RDSSP#s.Bits  : RegisterForm<"rdssp" # suffix,  (ins), s.Reg, prefixes, [0x0f, 0x1e], 1>;
  def INCSSP#s.Bits : RegisterForm<"incssp" # suffix, (ins), s.Reg, prefixes, [0x0f, 0xae], 5>;
}
def RSTORSSP : OnAddress<"rstorssp", PF3, 0x01, 5>;
def SAVEPREVSSP : Fixed<"saveprevssp", [0xf3, 0x0f, 0x01, 0xea]>;

//===--- Segments ---===//

def segment_register : Words<["es", "cs", "ss", "ds", "fs", "gs"]>;

defvar segment = (ins segment_register:$reg);
foreach s = [W, L, Q] in {
  def MOV#s.Bits#rs : SizedRegisterForm<"mov", s, "%$reg, r/m", segment, [0x8c]>;
}
foreach s = [L, Q] in
  def MOV#s.Bits#sr : SizedRegisterForm<"mov", s, "r/m, %$reg", segment, [0x8e]>;
// It reads 16 bits with or without the prefix.
def MOV16sr : SizedRegisterForm<"mov", W, "r/m, %$reg", segment, [0x8e]> {
  let Encodings = [BorrowedIf<(when), Direct<L, [0x8e]>>, Direct<W, [0x8e]>];
}
let Mnemonics = ["mov"], Access = W.Pointer in {
  def MOV16ms : MemoryForm<"movw\t%$reg, r/m", segment, NP, [0x8c]>;
  def MOV16sm : MemoryForm<"movw\tr/m, %$reg", segment, NP, [0x8e]>;
}

multiclass SegmentOnStack<string name, string register, int opcode> {
  def _64 : Fixed<name # "q\t%" # register, [0x0f, opcode], [name]>;
  def _16 : Fixed<name # "w\t%" # register, [0x66, 0x0f, opcode]>;
}
defm PUSH_FS : SegmentOnStack<"push", "fs", 0xa0>;
defm POP_FS  : SegmentOnStack<"pop",  "fs", 0xa1>;
defm PUSH_GS : SegmentOnStack<"push", "gs", 0xa8>;
defm POP_GS  : SegmentOnStack<"pop",  "gs", 0xa9>;

defvar bases = ["rdfsbase", "rdgsbase", "wrfsbase", "wrgsbase"];
foreach digit = !range(bases) in foreach s = [L, Q] in
  def !toupper(bases[digit])#s.Bits
      : SizedRegisterForm<bases[digit], s, "r/m", (ins), [0x0f, 0xae], digit, more = [0xf3]>;

foreach s = [W, L, Q] in {
  defvar reg = (ins s.Reg:$reg);
  let Access = "" in {
    def LSS#s.Bits : SizedMemoryForm<"lss", s, "r/m, %$reg", reg, [0x0f, 0xb2]>;
    def LFS#s.Bits : SizedMemoryForm<"lfs", s, "r/m, %$reg", reg, [0x0f, 0xb4]>;
    def LGS#s.Bits : SizedMemoryForm<"lgs", s, "r/m, %$reg", reg, [0x0f, 0xb5]>;
  }
}

// It reads a selector, which text may name by a register as wide as the result.
multiclass OfSelector<string name, int opcode> {
  foreach s = [W, L, Q] in {
    defvar text = name # s.Suffix # "\tr/m, %$reg";
    let Mnemonics = [name] in {
      let Spellings = [Spelling<!subst("r/m", "%${rm:" # s.Bits # "}", text)>] in
        def NAME#s.Bits#r : RegisterForm<text, (ins s.Reg:$reg), GPR16, s, [0x0f, opcode]>;
      def NAME#s.Bits#m : MemoryForm<text, (ins s.Reg:$reg), s, [0x0f, opcode]>;
    }
  }
}
defm LAR : OfSelector<"lar", 0x02>;
defm LSL : OfSelector<"lsl", 0x03>;

//===--- Descriptor tables ---===//

// It stores 16 bits, or fills a register of any size.
multiclass StoresWord<string name, int opcode, int digit> {
  foreach s = [W, L, Q] in
    def NAME#s.Bits#r : SizedRegisterForm<name, s, "r/m", (ins), [0x0f, opcode], digit>;
  def m : OnAddress<name # "w", NP, opcode, digit> { let Mnemonics = [name]; }
}
multiclass LoadsWord<string name, string suffix, int opcode, int digit> {
  let Mnemonics = [name] in
    defm "" : BothForms<name # suffix # "\tr/m", (ins), GPR16, NP, [0x0f, opcode], digit>;
}
class OnTable<string name, int digit> : OnAddress<name # "q", NP, 0x01, digit> {
  let Mnemonics = [name];
}

defm SLDT : StoresWord<"sldt", 0x00, 0>;
defm STR  : StoresWord<"str",  0x00, 1>;
defm SMSW : StoresWord<"smsw", 0x01, 4>;
defm LLDT : LoadsWord<"lldt", "w", 0x00, 2>;
defm LTR  : LoadsWord<"ltr",  "w", 0x00, 3>;
defm VERR : LoadsWord<"verr", "",  0x00, 4>;
defm VERW : LoadsWord<"verw", "",  0x00, 5>;
defm LMSW : LoadsWord<"lmsw", "w", 0x01, 6>;
def SGDT : OnTable<"sgdt", 0>;
def SIDT : OnTable<"sidt", 1>;
def LGDT : OnTable<"lgdt", 2>;
def LIDT : OnTable<"lidt", 3>;
def INVLPG : OnAddress<"invlpg", NP, 0x01, 7>;
def INVPCID : MemoryForm<"invpcid\tr/m, %$reg", (ins GPR:$reg), P66, [0x0f, 0x38, 0x82]>;

//===--- Control and debug registers ---===//

def Numbered : Prefixes<[], Only<(either Imm<8, 15>:$reg, Extended:$rm), DirectRex<0>>>;

multiclass SpecialMoves<string stem, int opcode> {
  defvar special = (ins Words<!foreach(number, !range(16), stem # number)>:$reg);
  let Mnemonics = ["mov"] in {
    def _FROM : RegisterForm<"movq\t%$reg, r/m", special, GPR, Numbered, [0x0f, opcode]>;
    def _TO : RegisterForm<"movq\tr/m, %$reg", special, GPR, Numbered, [0x0f, !add(opcode, 2)]>;
  }
}
defm MOV_CR : SpecialMoves<"cr", 0x20>;
defm MOV_DR : SpecialMoves<"dr", 0x21>;
