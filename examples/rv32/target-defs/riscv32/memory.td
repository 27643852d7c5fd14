// Loads, stores and the addresses of symbols.

multiclass Access<ValueType type, Instruction reads, Instruction writes> {
  def : Pat<(type (load Memory:$m)), (reads $m)>;
  def : Pat<(store type:$a, Memory:$m), (writes $a, $m)>;
}
defm : Access<i8, LBU, SB>;
defm : Access<i16, LHU, SH>;
defm : Access<i32, LW, SW>;

// A larger pattern wins, so these take the extension along where the load has no other user.
def : Pat<(word (sext (i8 (load Memory:$m)))), (LB $m)>;
def : Pat<(word (sext (i16 (load Memory:$m)))), (LH $m)>;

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
