// RV32IMA with soft float (ILP32), for static Linux executables. docs/tutorial.md builds it up.

include "tablesmith.td"

// Step 1
include "registers.td"
include "formats.td"
include "instructions.td"
include "calls.td"
include "frame.td"
include "constants.td"
include "requests.td"
// Step 2
include "arithmetic.td"
// Step 3
include "memory.td"
// Step 4
include "control.td"
// Step 5
include "threads.td"
// Step 6
include "assembly.td"
include "inline.td"
include "host.td"

def RV32 : Target {
  let Description = "32-bit RISC-V (RV32IMA), Linux, ILP32";
  let Triple = "riscv32-linux-musl";
  let ClangFlags = ["-march=rv32ima", "-mabi=ilp32"];
  let DataLayout = "e-m:e-p:32:32-i64:64-n32-S128";
  let Pointer = i32;
  let Reserved = [X3, X4];  // gp and tp
  let Requests = requests;
  let UnalignedAccess = 0;
  let Jump = J;
  let Nops = [NOP];
  let InstructionAlignment = 4;
  let ElfMachine = 243;
  let Absolute32 = R_RISCV_32;
  let Relative32 = R_RISCV_32_PCREL;
  let CodeMappingSymbol = "$x";
  let DataMappingSymbol = "$d";
  // Distances within a function are final, so the linker must not delete instructions.
  let Preamble = [".option\tnorelax"];
}
