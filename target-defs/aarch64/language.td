// How assembly text is cut up, and the processor's own directives.

def : AssemblyLanguage {
  let Comments = ["//"];
  let OptionalMarks = "#";
  let FileFormat = "elf64-littleaarch64";
  let FirstStub = 32;
  let StubSize = 16;
}

def : Synonym<".hword", ".2byte">;
def : Synonym<".word", ".4byte">;
def : Synonym<".xword", ".8byte">;
def : Synonym<".dword", ".8byte">;
// DWARF has one number for both.
def : Synonym<".cfi_negate_ra_state", ".cfi_window_save">;
def : SymbolMark<".variant_pcs", 0x80>;

// An extension that the description lacks is refused by its instructions.
def : Harmless<[".arch *", ".cpu *", ".arch_extension *"]>;
// Compilers say the same of branch protection in `.note.gnu.property`, which linkers go by.
def : Harmless<[".aeabi_subsection aeabi_feature_and_bits, *", ".aeabi_attribute *"]>;

// Words that are code rather than data.
def any_word : UImm<32> { let Wraps = 32; }
def GivenWord : Word { bits<32> imm;  bits<32> Inst = imm; }
def INST : AssemblyInstruction<(ins any_word:$imm), ".inst\t$imm", [GivenWord]> { let Decodes = 0; }
foreach count = 2...8 in {
  defvar names = !foreach(i, !range(count), "word"#i);
  def : Pseudo<!dag(ins, !listsplat(any_word, count), names),
               ".inst\t$"#!interleave(names, ", $"),
               !foreach(name, names, !dag(INST, ?, [name]))>;
}

// It marks the call that follows, for a linker that rewrites the sequence.
def DescriptorCallMark : Word {
  bits<0> Inst = {};
  let Fixups = (fixups R_AARCH64_TLSDESC_CALL:$target);
}
def : AssemblyInstruction<(ins symbol:$target), ".tlsdesccall\t$target", [DescriptorCallMark]> {
  let Decodes = 0;
}
