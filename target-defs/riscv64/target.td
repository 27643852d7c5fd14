// 64-bit RISC-V for Linux. The baseline has the G and C extensions, and the LP64D ABI.

include "tablesmith.td"
include "registers.td"
include "formats.td"
include "instructions.td"
include "macros.td"
include "patterns.td"
include "floats.td"
include "halves.td"
include "atomics.td"
include "bits.td"
include "calls.td"
include "frame.td"
include "requests.td"
include "language.td"
include "remainder.td"
include "system.td"
include "hints.td"
include "pseudos.td"
include "compressed.td"
include "inline.td"
include "linking.td"
include "probes.td"
include "host.td"

defvar architecture = "rv64i2p1_m2p0_a2p1_f2p2_d2p2_c2p0_zicsr2p0_zifencei2p0";

// The bytes of a string of digits, small letters and underscores, and its terminator.
class CString<string text> {
  defvar from0 = "0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[/]^_`abcdefghijklmnopqrstuvwxyz";
  list<int> Bytes = !foreach(i, !range(!size(text)), !add(48, !find(from0, !substr(text, i, 1))))
                  # [0];
}

// A heading, a length of 32 bits that counts all three, and the contents.
class Subsection<list<int> heading, list<int> contents> {
  list<int> Bytes = heading # [!add(!size(heading), 4, !size(contents)), 0, 0, 0] # contents;
}

// Format "A", the vendor, and for the whole file (tag 1) stack_align (4) and arch (5).
defvar fileAttributes = Subsection<[1], [4, 16, 5] # CString<architecture>.Bytes>.Bytes;
defvar attributes = [0x41] # Subsection<[], CString<"riscv">.Bytes # fileAttributes>.Bytes;

def RISCV64 : Target {
  let Description = "64-bit RISC-V (RV64GC), Linux, LP64D";
  let Triple = "riscv64-linux-gnu";
  let OtherArchitectures = ["riscv64gc", "riscv64imac"];
  let DataLayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128";
  let Pointer = i64;
  let Architecture = architecture;
  let ShortForms = HasC;
  let Requests = requests;
  let GuardBases = [InThread];
  let Reserved = [GP, TP];
  // Linux makes misaligned accesses work, but on many cores by a trap.
  let UnalignedAccess = 0;
  let PrefersSignExtension = 1;
  let OffsetBits = 12;
  let Jump = J;
  let JumpToSymbol = TAIL;
  let Nops = [NOP];
  let InstructionAlignment = 2;
  let ElfMachine = 243;
  let ElfFlags = 0x5;  // EF_RISCV_RVC | EF_RISCV_FLOAT_ABI_DOUBLE
  let Absolute32 = R_RISCV_32;
  let Absolute64 = R_RISCV_64;
  let Relative32 = R_RISCV_32_PCREL;
  let Differences = [DifferenceRelocations<32, R_RISCV_ADD32, R_RISCV_SUB32>,
                     DifferenceRelocations<64, R_RISCV_ADD64, R_RISCV_SUB64>];
  let CodeMappingSymbol = "$x";
  let DataMappingSymbol = "$d";
  let Sections = [ObjectSection<".riscv.attributes", 0x70000003, attributes>];
  // Distances within a function are final, so the linker must not delete instructions.
  let Preamble = [".attribute\t4, 16", !strconcat(".attribute\t5, \"", architecture, "\""),
                  ".option\tnorelax"];
}
