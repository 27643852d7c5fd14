// x86-64 under the System V ABI, with SSE2 as its baseline. Assembly is in AT&T syntax.

include "tablesmith.td"

include "registers.td"
include "formats.td"
include "instructions.td"
include "patterns.td"
include "conditions.td"
include "atomics.td"
include "floats.td"
include "vectors.td"
include "x87.td"
include "intrinsics.td"
include "folds.td"
include "calls.td"
include "frame.td"
include "requests.td"
include "inline.td"

include "language.td"
include "shapes.td"
include "integers.td"
include "strings.td"
include "control.td"
include "system.td"
include "sse.td"
include "mmx.td"
include "fpu.td"
include "opaque.td"

include "vex.td"
include "avx.td"
include "fma.td"
include "bmi.td"
include "lanes.td"
include "wide.td"
include "vector_intrinsics.td"
include "scalar_intrinsics.td"

include "linking.td"
include "probes.td"
include "host.td"

def X86_64 : Target {
  let Description = "x86-64 with SSE2, System V ABI";
  let Triple = "x86_64-unknown-linux-gnu";
  let OtherArchitectures = ["amd64"];
  let OtherAbis = ["x32", "nacl"];
  let DataLayout =
      "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";
  let Pointer = i64;
  let Features = [HasSSE, HasSSE2];
  let SoftFloatFeatures = ["-sse", "-sse2", "+soft-float"];
  let Requests = requests;
  let GuardBases = [FS, GS];
  let Reserved = [RIP];
  let Jump = JMP;
  let JumpToSymbol = JMPplt;
  let Nops = [NOP9, NOP8, NOP7, NOP6, NOP5, NOP4, NOP3, NOP2, NOP1];
  let InstructionAlignment = 1;
  let FunctionAlignment = 16;
  let LoopAlignment = 16;
  let ElfMachine = 62;
  let Absolute32 = R_X86_64_32;
  let Absolute64 = R_X86_64_64;
  let ThreadOffset = R_X86_64_DTPOFF64;
  let ThreadOffsetText = "$symbol@DTPOFF";
  let Relative32 = R_X86_64_PC32;
  let Relative64 = R_X86_64_PC64;
}
