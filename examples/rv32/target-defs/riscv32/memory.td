// The addresses of symbols.

// `lui` and `addi` again, with their immediates left to the linker.
class High<string modifier, Relocation relocation>
    : Instruction<(outs GPR:$rd), (ins symbol:$imm), "lui\t$rd, %" # modifier # "($imm)",
                  [UType<(fixups relocation:$imm)>]> { let AliasOf = LUI; let Does = LUI.Does; }
class Low<string modifier, Relocation relocation>
    : Instruction<(outs GPR:$rd), (ins GPR:$rs1, symbol:$imm),
                  "addi\t$rd, $rs1, %" # modifier # "($imm)",
                  [IType<0b000, (fixups relocation:$imm)>]> {
  let AliasOf = ADDI;
  let Does = ADDI.Does;
}
def LUI_HI : High<"hi", R_RISCV_HI20>;
def ADDI_LO : Low<"lo", R_RISCV_LO12_I>;

// In a static executable, the linker knows the address of every symbol.
def LA : Macro<(outs GPR:$rd), (ins symbol:$symbol),
               [Always<[(LUI_HI $rd, $symbol), (ADDI_LO $rd, $rd, $symbol)]>]>;
def : Pat<(iptr symbol:$s), (LA $s)>;
