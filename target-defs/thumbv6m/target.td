// Armv6-M, as in Cortex-M0, with the AAPCS and soft floats.

include "tablesmith.td"

include "registers.td"
include "formats.td"
include "instructions.td"
include "memory.td"
include "system.td"
include "patterns.td"
include "conditions.td"
include "calls.td"
include "frame.td"
include "helpers.td"
include "language.td"

// One subsection of the vendor "aeabi", for the whole file: v6S-M, the profile M, Thumb-1, and a
// stack that must be aligned to 8 bytes and stays so.
def Attributes : ObjectSection<".ARM.attributes", 0x70000003,
                               [0x41, 25, 0, 0, 0, 0x61, 0x65, 0x61, 0x62, 0x69, 0, 1, 15, 0, 0, 0,
                                6, 12, 7, 0x4d, 9, 1, 24, 1, 25, 1]>;

def ThumbV6M : Target {
  let Description = "Arm Cortex-M0 (Armv6-M), no system, AAPCS with soft floats";
  let Triple = "thumbv6m-none-eabi";
  let OtherArchitectures = ["armv6m"];
  let OtherAbis = ["eabihf"];
  let DataLayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64";
  let Pointer = i32;
  let Requests = [
    HarmlessRequest<["use-soft-float", "target-abi=aapcs"], "the code is so anyway">,
    HarmlessRequest<["interrupt"], "the processor saves what a C function may destroy">,
    RefusedRequest<["target-abi"], "the code follows the AAPCS">,
    RefusedRequest<["-thumb-mode"], "the processor has only Thumb instructions">,
    RefusedRequest<["+execute-only"], "constants lie among the instructions">,
    RefusedRequest<["+long-calls"], "a call reaches 4 MiB">];
  let UnalignedAccess = 0;
  let Jump = B;
  let Nops = [NOP];
  let InstructionAlignment = 2;
  let ElfMachine = 40;
  let ElfFlags = 0x05000000;  // Version 5 of the EABI.
  let ImplicitAddends = 1;
  let FunctionMark = 1;
  let Absolute32 = R_ARM_ABS32;
  let Relative32 = R_ARM_REL32;
  let CodeMappingSymbol = "$t";
  let DataMappingSymbol = "$d";
  let Sections = [Attributes];
  let TypeMark = "%";
  let Preamble = [".syntax\tunified", ".cpu\tcortex-m0", ".thumb"];
}
