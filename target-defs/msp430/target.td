// The MSP430 without the extensions of the MSP430X, and its EABI as clang has it.

include "tablesmith.td"

include "registers.td"
include "operands.td"
include "instructions.td"
include "arithmetic.td"
include "control.td"
include "calls.td"
include "frame.td"
include "probes.td"
include "tools.td"

// An MSP430, with the small models of code and of data.
def Attributes : ObjectSection<".MSP430.attributes", 0x70000003,
                               [0x41, 22, 0, 0, 0, 0x6d, 0x73, 0x70, 0x61, 0x62, 0x69, 0,  // mspabi
                                1, 11, 0, 0, 0, 4, 1, 6, 1, 8, 1]>;

def MSP430 : Target {
  let Description = "MSP430, 16 bits, bare metal, EABI";
  let Triple = "msp430-unknown-elf";
  // Its `va_arg` fetches the address of a structure, so one among the `...` goes by reference.
  let FrontEnd = "msp430";
  let Macros = ["__MSP430__", "MSP430"];
  let DataLayout = "e-m:e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16-S16";
  let Pointer = i16;
  let UnalignedAccess = 0;
  let ShiftsByOne = 1;
  let Jump = JMP;
  let Nops = [NOP];
  let InstructionAlignment = 2;
  let ElfMachine = 105;
  let Absolute16 = R_MSP430_16_BYTE;
  let Absolute32 = R_MSP430_32;
  let Sections = [Attributes];
}
