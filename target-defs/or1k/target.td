// OpenRISC 1000: ORBIS32 with soft floats and GCC's ABI, for static executables.

include "tablesmith.td"

include "registers.td"
include "relocations.td"
include "formats.td"
include "instructions.td"
include "system.td"
include "patterns.td"
include "calls.td"
include "frame.td"
include "host.td"

// As in a pipeline of five stages. A division holds up all that follows, so nothing can hide it.
def : Scheduling {
  let LoadLatency = 2;
  let Latencies = [Latency<[MUL, MULU, MULI], 3>];
}

def OpenRISC : Target {
  let Description = "OpenRISC 1000 (ORBIS32), big-endian, soft floats";
  let Triple = "or1k-unknown-elf";
  // clang has no OpenRISC. With these flags, SPARC's C types have the same sizes, and its
  // structures the same layout. It aligns a variable of 64 bits more than it need.
  let FrontEnd = "sparc-unknown-elf";
  let ClangFlags = ["-fpack-struct=4", "-fmax-type-align=4", "-Xclang", "-mlong-double-64"];
  let FrontEndDifferences = ["i64", "i128", "f64", "f128"];
  let Macros = ["__or1k__", "__OR1K__", "__OR1K_DELAY__"];
  let DataLayout = "E-m:e-p:32:32-i64:32-f64:32-f128:32-v64:32-v128:32-a:0:32-n32-S32";
  let Pointer = i32;
  let Reserved = [TP];
  let UnalignedAccess = 0;
  let OffsetBits = 16;
  let Jump = J;
  let JumpToSymbol = TAIL;
  let Nops = [PLAIN_NOP];
  let InstructionAlignment = 4;
  let ElfMachine = 92;
  let Absolute32 = R_OR1K_32;
  let Relative32 = R_OR1K_32_PCREL;
  let AssemblerWords = ["r#", "sp", "fp", "lr"];
}
