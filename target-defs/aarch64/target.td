// AArch64: ARMv8.0-A with NEON, under AAPCS64 on Linux.

include "tablesmith.td"
include "immediates.td"
include "registers.td"
include "formats.td"
include "instructions.td"
include "patterns.td"
include "memory.td"
include "symbols.td"
include "floats.td"
include "conditions.td"
include "vectors.td"
include "lanes.td"
include "atomics.td"
include "lse.td"
include "calls.td"
include "frame.td"
include "requests.td"
include "inline.td"

// What no pattern uses: the instructions of intrinsics, and of assembly alone.
include "language.td"
include "relocations.td"
include "families.td"
include "integers.td"
include "branches.td"
include "transfers.td"
include "scalar_floats.td"
include "arrangements.td"
include "simd.td"
include "elements.td"
include "structures.td"
include "permutations.td"
include "intrinsics.td"
include "crypto.td"
include "system_registers.td"
include "system.td"
include "hints.td"

include "probes.td"
// What only the runtime and the simulator use.
include "special_cases.td"
include "host.td"
include "linking.td"

def AArch64 : Target {
  let Description = "64-bit Arm (ARMv8.0-A with NEON, AAPCS64, Linux)";
  let Triple = "aarch64-unknown-linux-gnu";
  let OtherArchitectures = ["arm64"];
  let OtherAbis = ["ilp32", "pauthtest", "softfloat"];
  let PlatformRegisters = [PlatformRegister<X18, ["android", "fuchsia", "ohos"]>];
  let DataLayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-"
                   "n32:64-S128-Fn32";
  let Pointer = i64;
  let Requests = requests;
  let GuardBases = [InTask];
  let Reserved = [X16];
  let OffsetBits = 9;
  let ScaledOffsetBits = 12;
  let Jump = B;
  let JumpToSymbol = Btail;
  let Nops = [NOP];
  let InstructionAlignment = 4;
  let ElfMachine = 183;
  let Absolute32 = R_AARCH64_ABS32;
  let Absolute64 = R_AARCH64_ABS64;
  let Relative32 = R_AARCH64_PREL32;
  let Relative64 = R_AARCH64_PREL64;
  let CodeMappingSymbol = "$x";
  let DataMappingSymbol = "$d";
  let AssemblerWords = ["x#", "w#", "b#", "h#", "s#", "d#", "q#", "v#", "zt#", "vgx#", "xzr", "wzr",
                        "sp", "wsp", "fp", "lr", "ip0", "ip1", "nzcv", "fpcr", "fpsr", "fpmr",
                        "ffr", "vg"];
}
