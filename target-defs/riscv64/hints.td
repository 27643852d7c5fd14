// Breakpoints, the counters and the rounding mode, as all front ends ask for them.

// The assembler and the disassembler know it as a form of `csrrs`.
class ReadCsr<string mnemonic, int number>
    : Instruction<(outs GPR:$rd), (ins), mnemonic # "\t$rd",
                  [With<(derive (seq 0):$rs1, (seq number):$imm), IType<0b010, SYSTEM>>]> {
  let Decodes = 0;
  let Parses = 0;
}
def RDCYCLE : ReadCsr<"rdcycle", 0xc00>, Implements<"llvm.readcyclecounter">;
def RDTIME  : ReadCsr<"rdtime",  0xc01>, Implements<"llvm.readsteadycounter">;
def FRRM    : ReadCsr<"frrm",    0x002>;

def : DirectIntrinsic<"llvm.debugtrap", (EBREAK)>;

// C has the first four modes with each two swapped.
let Temps = (temps GPR:$swaps) in
  def ROUNDING_MODE : Macro<(outs GPR:$rd), (ins), [Always<[
      (FRRM $rd), (SLTIU $swaps, $rd, 4), (XOR $rd, $rd, $swaps)]>]>,
    Implements<"llvm.get.rounding">;
