// Fetching ahead, breakpoints, the counter and the rounding mode, as all front ends ask for them.

// The assembler and the disassembler know each of these in a general form.
let AssemblyOnly = 1, Decodes = 0, Parses = 0 in {
  def PRFM : Instruction<(outs), (ins prefetch:$rd, GPRsp:$rn), "prfm\t$rd, [$rn]",
                         [RdRn<0xf9800000>]>, Doing<[]>;
  def READ_COUNTER : Instruction<(outs GPR:$rd), (ins), "mrs\t$rd, CNTVCT_EL0", [Rd<0xd53be040>]>,
                     Implements<"llvm.readcyclecounter">;
}
let Decodes = 0, Parses = 0 in
  def READ_FPCR : Instruction<(outs GPR:$rd), (ins), "mrs\t$rd, FPCR", [Rd<0xd53b4400>]>;

// By locality: streaming into the first cache, and keeping in the third, the second and the first.
defvar prefetchPlaces = [1, 4, 2, 0];
foreach locality = 0...3 in foreach writes = 0...1 in foreach isData = !range(writes, 2) in {
  defvar kind = !if(isData, !mul(writes, 16), 8);
  def : DirectIntrinsic<"llvm.prefetch", (PRFM !add(kind, prefetchPlaces[locality]), $a),
                        condition = (when writes:$b, locality:$c, isData:$d)>;
}

def : DirectIntrinsic<"llvm.debugtrap", (BRKany 0xf000)>;

// C numbers the modes from one further on than the field RMode does.
def ROUNDING_MODE : Macro<(outs GPR32:$rd), (ins), [Always<[
    (READ_FPCR $rd), (LSRWri $rd, $rd, 22), (ADDWri $rd, $rd, 1), (ANDWri $rd, $rd, 3)]>]>,
  Implements<"llvm.get.rounding">;
