// The branches, calls, traps and hints that the compiler does without.

def OnlyRel8 : Byte<0> { let Fixups = Rel8.Fixups; }

// A branch that has only eight bits of distance, after so many bytes of opcode.
class ShortBranch<string name, list<int> opcode, list<string> synonyms = []>
    : AssemblyInstruction<(ins), name # "\t$target", []> {
  defvar reach = Imm<!add(-127, !size(opcode)), !add(128, !size(opcode))>;
  let Ins = (ins Label<reach>:$target);
  let Encodings = [If<(either reach:$target, symbol:$target), Concat<[Bytes<opcode>, OnlyRel8]>>];
  let Mnemonics = synonyms;
}
def LOOPNE : ShortBranch<"loopne", [0xe0], ["loopnz"]>;
def LOOPE  : ShortBranch<"loope",  [0xe1], ["loopz"]>;
def LOOP   : ShortBranch<"loop",   [0xe2]>;
def JRCXZ  : ShortBranch<"jrcxz",  [0xe3]>;
def JECXZ  : ShortBranch<"jecxz",  [0x67, 0xe3]>;

// The relocation only marks the call for a linker.
def R_X86_64_TLSDESC_CALL : At<35, "TLSCALL">;
def TlsCallOpcode : Byte<0xff> { let Fixups = (fixups R_X86_64_TLSDESC_CALL:$target); }
def CALL_TLSDESC : AssemblyInstruction<(ins symbol:$target), "callq\t*$target(%rax)",
                                       [Concat<[TlsCallOpcode, Byte<0x10>]>]> {
  let Decodes = 0;
  let Mnemonics = ["call"];
  let InDialect = [Spelling<"call qword ptr [rax + $target]">];
}

foreach width = [8, 16] in def signed#width : SImm<width> { let Wraps = width; }
def NestingLevel : Word { bits<8> level;  bits<8> Inst = level; }
def ENTER : AssemblyInstruction<(ins signed16:$imm, signed8:$level), "enter\t$$$imm, $$$level",
                                [Concat<[Byte<0xc8>, Imm16, NestingLevel]>]> {
  let Mnemonics = ["enterq"];
  let InDialect = [Spelling<"enter $imm, $level">];
}
def LEAVE : Fixed<"leave", [0xc9], ["leaveq"]>;

let Mnemonics = RET.Mnemonics, ListedPrefixes = RET.ListedPrefixes in
  def RET64i : AssemblyInstruction<(ins signed16:$imm), RETi.Asm, RETi.Encodings>;
def RET16 : Fixed<"retw", [0x66, 0xc3]>;
def RET16i : AssemblyInstruction<(ins imm16:$imm), "retw\t$$$imm", [Implicit<W, 0xc2, [Imm16]>]>;

// Between segments. Without a suffix, these have 32 bits.
foreach s = [L, W, Q] in {
  defvar isUsual = !eq(s, L);
  def IRET#s.Bits : AssemblyInstruction<(ins), "iret" # s.Suffix, [Implicit<s, 0xcf>]> {
    let Mnemonics = !if(isUsual, ["iret", "iretd"], []<string>);
  }
  let Mnemonics = !if(isUsual, ["lret", "retf"], ["retf" # s.Suffix]) in {
    def LRET#s.Bits : AssemblyInstruction<(ins), "lret" # s.Suffix, [Implicit<s, 0xcb>]>;
    def LRET#s.Bits#i : AssemblyInstruction<(ins !if(!eq(s, W), imm16, signed16):$imm),
                                            "lret" # s.Suffix # "\t$$$imm",
                                            [Implicit<s, 0xca, [Imm16]>]>;
  }
  let Mnemonics = !if(isUsual, ["lcall"], []<string>) in
    def LCALL#s.Bits : MemoryForm<"lcall" # s.Suffix # "\t*r/m", (ins), s, [0xff], 3>;
  let Mnemonics = !if(isUsual, ["ljmp"], []<string>) in
    def LJMP#s.Bits : MemoryForm<"ljmp" # s.Suffix # "\t*r/m", (ins), s, [0xff], 5>;
}

//===--- Traps ---===//

def INT3 : Fixed<"int3", [0xcc]>;
def INT : AssemblyInstruction<(ins uimm8:$imm), "int\t$$$imm",
                              [BorrowedIf<(when 3:$imm), Byte<0xcc>>, Concat<[Byte<0xcd>, Imm8]>]>;
foreach s = [W, L, Q] in
  defm UD1_#s.Bits : SizedForms<"ud1", s, "r/m, %$reg", (ins s.Reg:$reg), [0x0f, 0xb9]>;

//===--- Transactions ---===//

def XBEGIN : AssemblyInstruction<(ins near_label:$target), "xbegin\t$target",
                                 [Concat<[Bytes<[0xc7, 0xf8]>, Relocated<R_X86_64_PLT32>]>]>;
def XABORT : AssemblyInstruction<(ins imm8:$imm), "xabort\t$$$imm",
                                 [Concat<[Bytes<[0xc6, 0xf8]>, Imm8]>]>;
def XEND  : Fixed<"xend",  [0x0f, 0x01, 0xd5]>;
def XTEST : Fixed<"xtest", [0x0f, 0x01, 0xd6]>;

//===--- Hints ---===//

foreach s = [W, L, Q] in
  defm NOP#s.Bits : SizedForms<"nop", s, "r/m", (ins), [0x0f, 0x1f], 0>, Doing<[]>;

def ENDBR32 : Fixed<"endbr32", [0xf3, 0x0f, 0x1e, 0xfb]>;

def PREFETCHNTA : OnAddress<"prefetchnta", NP,  0x18, 0>;
def PREFETCHT0  : OnAddress<"prefetcht0",  NP,  0x18, 1>;
def PREFETCHT1  : OnAddress<"prefetcht1",  NP,  0x18, 2>;
def PREFETCHT2  : OnAddress<"prefetcht2",  NP,  0x18, 3>;
def PREFETCH    : OnAddress<"prefetch",    NP,  0x0d, 0>;
def PREFETCHW   : OnAddress<"prefetchw",   NP,  0x0d, 1>;
def PREFETCHWT1 : OnAddress<"prefetchwt1", NP,  0x0d, 2>;
def CLDEMOTE    : OnAddress<"cldemote",    NP,  0x1c, 0>;
def CLFLUSH     : OnAddress<"clflush",     NP,  0xae, 7>;
def CLFLUSHOPT  : OnAddress<"clflushopt",  P66, 0xae, 7>;
def CLWB        : OnAddress<"clwb",        P66, 0xae, 6>;
