// Hexagon v67 on Linux with musl. There is no small-data section.

include "tablesmith.td"

include "registers.td"
include "formats.td"
include "instructions.td"
include "memory.td"
include "control.td"
include "patterns.td"
include "floats.td"
include "atomics.td"
include "calls.td"
include "frame.td"
include "requests.td"
include "inline.td"

// What only packets, assembly and listings have.
include "language.td"
include "notation.td"
include "arithmetic.td"
include "vectors.td"
include "accesses.td"
include "branches.td"
include "system.td"
include "pseudos.td"
include "duplexes.td"
include "packets.td"
include "schedule.td"

include "probes.td"
include "host.td"
include "linking.td"

defm : Musl<longDouble = f64>;

def Hexagon : Target {
  let Description = "Hexagon v67, Linux with musl";
  let Triple = "hexagon-unknown-linux-musl";
  let ClangFlags = ["-mv67", "-G0"];
  let DataLayout = "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-"
                   "f64:64:64-v32:32:32-v64:64:64-v512:512:512-v1024:1024:1024-v2048:2048:2048";
  let Pointer = i32;
  let WideVectorFeatures = ["+hvx-length64b", "+hvx-length128b"];
  let Requests = requests;
  // `allocframe` always sets r30, so it holds nothing else.
  let Reserved = [R30, P0];
  let UnalignedAccess = 0;
  let Jump = JUMP;
  let JumpToSymbol = TAIL;
  let Nops = [NOP];
  let InstructionAlignment = 4;
  let ElfMachine = 164;
  let ElfFlags = 0x67;
  let Absolute32 = R_HEX_32;
  let ThreadOffset = R_HEX_DTPREL_32;
  let ThreadOffsetText = "$symbol@DTPREL";
  let Relative32 = R_HEX_32_PCREL;
  // Under the vendor "hexagon", one attribute of the whole file: tag 4, the architecture.
  let Sections = [ObjectSection<".hexagon.attributes", 0x70000003,
                                [0x41, 19, 0, 0, 0, 0x68, 0x65, 0x78, 0x61, 0x67, 0x6f, 0x6e, 0,
                                 1, 7, 0, 0, 0, 4, 67]>];
  let Preamble = [".attribute\t4, 67"];
}
