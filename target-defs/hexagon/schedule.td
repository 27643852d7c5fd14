// What the compiler needs to form packets, besides their rules.

class Named<string pattern> { list<Instruction> All = !instances<Instruction>("^("#pattern#")$"); }
defvar floatArithmetic = Named<"(ADD_)?[SD]F(ADD|SUB|MPY.*|MAX|MIN)|(U?[WD]|[SD]F)2.*">.All;

def : Scheduling {
  let LoadLatency = 2;
  let Latencies = [Latency<Named<"(ADD_|SUB_)?MPY.*">.All, 2>, Latency<floatArithmetic, 3>];
  // A jump cannot take the result of a float instruction as `.new`.
  let Unforwarded = floatArithmetic;
  // llvm-mc would make half a duplex of these additions, which lld then relocates wrongly.
  let Pinned = [TRAP, ADD_TPREL, ADD_GDGOT];
  let Transient = [P0];
}
