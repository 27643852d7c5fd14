// Instructions that read a spilled value from its slot.

defvar regSlot = (Memory $reg, ?, 1, 0);
defvar rmSlot = (Memory $rm, ?, 1, 0);
defvar bSlot = (Memory $b, ?, 1, 0);

class FoldTo<Instruction inst, string input, dag folded> : Fold<inst, input, [Always<[folded]>]>;

foreach s = [B, W, L, Q] in {
  defvar compare = Named<"CMP", s, "rr">.Inst;
  def : FoldTo<compare, "rm", (Named<"CMP", s, "mr">.Inst rmSlot, $reg)>;
  def : FoldTo<compare, "reg", (Named<"CMP", s, "rm">.Inst $rm, regSlot)>;
  foreach name = ["CMP", "TEST"] in
    def : FoldTo<Named<name, s, "ri">.Inst, "rm", (Named<name, s, "mi">.Inst rmSlot, $imm)>;
}

foreach s = [L, Q] in {
  foreach name = ["ADD", "ADC", "SUB", "SBB", "AND", "OR", "XOR"] in
    def : FoldTo<Named<name, s, "rr">.Inst, "reg", (Named<name, s, "rm">.Inst $rm, regSlot)>;
  def : FoldTo<Named<"IMUL", s, "rr">.Inst, "rm", (Named<"IMUL", s, "rm">.Inst $reg, rmSlot)>;

  foreach inputs = [["a", "b"], ["b", "a"]] in {
    defvar spilled = !dag(Memory, [?, ?, 1, 0], [inputs[0], ?, ?, ?]);
    defvar other = !dag(Named<"ADD", s, "rr">.Inst, ?, ["dst", inputs[1]]);
    def : Fold<Named<"SUM", s, "rr">.Inst, inputs[0], [
      Case<!dag(same, ?, ["dst", inputs[1]]), [(Named<"ADD", s, "rm">.Inst $dst, spilled)]>,
      Always<[(Named<"MOV", s, "rm">.Inst $dst, spilled), other]>]>;
  }
}

def : FoldTo<UMULH64, "b", (MUL64m bSlot)>;
def : FoldTo<SMULH64, "b", (IMUL64m bSlot)>;

def : FoldTo<MOV32rr, "reg", (MOV32rm $rm, regSlot)>;
foreach name = ["MOVZX8_32", "MOVZX16_32", "MOVSX8_32", "MOVSX16_32", "MOVSX8_64", "MOVSX16_64",
                "MOVSX32_64", "ADDSS", "SUBSS", "MULSS", "DIVSS", "ADDSD", "SUBSD", "MULSD",
                "DIVSD"] in
  def : FoldTo<!cast<Instruction>(name # "rr"), "rm",
               (!cast<Instruction>(name # "rm") $reg, rmSlot)>;
