# An object with its addends in its bytes, for yaml2obj: `jmp far + 8`, and `.quad far - 2`.
--- !ELF
FileHeader: { Class: ELFCLASS64, Data: ELFDATA2LSB, Type: ET_REL, Machine: EM_X86_64 }
Sections:
  - { Name: .text, Type: SHT_PROGBITS, Flags: [SHF_ALLOC, SHF_EXECINSTR], Content: e904000000feffffffffffffff }
  - Name: .rel.text
    Type: SHT_REL
    Info: .text
    Relocations:
      - { Offset: 1, Symbol: far, Type: R_X86_64_PC32 }
      - { Offset: 5, Symbol: far, Type: R_X86_64_64 }
Symbols:
  - { Name: far, Binding: STB_GLOBAL }
