// The branches that the compiler lacks, and addresses at a distance from the instruction.

foreach number = [14, 15] in {
  defvar cc = condition_code.NumberNames[number].Name;
  def : Branching<(ins Label19:$target), "b."#cc#"\t",
                  Patched<!or(0x54000000, number), R_AARCH64_CONDBR19>> {
    let AssemblyOnly = 1;
    let Mnemonics = ["b"#cc];
  }
}

foreach op = [Like<BR>, Like<BLR>, Coded<"ret", 0xd65f0000>] in
  def : AssemblyInstruction<(ins GPR:$rn), op.Name#"\t$rn", [Rn<op.Opcode>]>,
        Doing<[(set PC, $rn)] # !if(!eq(op.Name, "blr"), [(set X30, NEXT)], [])>;

def : AssemblyInstruction<(ins GPR:$rd, Label<SImm<21>>:$target), "adr\t$rd, $target",
                          [RdPatched<0x10000000, R_AARCH64_ADR_PREL_LO21>]>, Gives<(seq $target)> {
  let Spellings = [Spelling<"adr\t$rd, #$target">];
}

// Only a linker knows the page of a symbol, even of one nearby. A number is a distance in bytes.
class PagesAway<bits<32> opcode> : Rd<opcode> {
  bits<33> imm;
  let Inst{30...29} = imm{13...12};
  let Inst{23...5} = imm{32...14};
  let Fixups = (fixups R_AARCH64_ADR_PREL_PG_HI21:$imm);
}
def page_distance : SImm<21, 12> { let OrSymbol = 1; }
defvar adrp = Like<ADRP>.Opcode;
let Decodes = 0 in {
  def : AssemblyInstruction<(ins GPR:$rd, page_distance:$imm), "adrp\t$rd, #$imm",
                            [PagesAway<adrp>]>;
  def : AssemblyInstruction<(ins GPR:$rd, symbol:$target), "adrp\t$rd, #$target",
                            [RdPatched<adrp, AnyOtherPage>]>;
}
def : AssemblyInstruction<(ins GPR:$rd, symbol:$target), ADRP.Asm, ADRP.Encodings> {
  let Parses = 0;
}
