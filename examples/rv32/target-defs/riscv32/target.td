// RV32IM with soft floats, for static executables. docs/tutorial.md builds it up step by step.

include "tablesmith.td"

// Step 1
include "registers.td"
include "formats.td"
include "core.td"
include "abi.td"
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

def RV32 : Target {
  let Description = "32-bit RISC-V (RV32IM with lr and sc), ILP32";
  let Triple = "riscv32-linux-musl";
  let ClangFlags = ["-march=rv32ima", "-mabi=ilp32"];
  let DataLayout = "e-m:e-p:32:32-i64:64-n32-S128";
  let Pointer = i32;
  let Reserved = [X3, TP];
  let Requests = [HarmlessRequest<["target-abi=ilp32"], "it is the description's own">,
                  RefusedRequest<["target-abi", "-m", "-a", "+e"], "it is for ILP32 and IMA">];
  let UnalignedAccess = 0;
  let Jump = J;
  let Nops = [NOP];
  let InstructionAlignment = 4;
  let ElfMachine = 243;
  let Absolute32 = R_RISCV_32;
  let Relative32 = R_RISCV_32_PCREL;
  // Distances within a function are final, so no linker may delete instructions.
  let Preamble = [".option\tnorelax"];
}
