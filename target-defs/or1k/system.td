// Instructions without arithmetic, and the look of assembly text.

class WithConstant<bits<16> opcode>
    : Named<(outs), (ins uimm16:$imm), "\t$imm", ConstantFormat<opcode>>;
class Bare<bits<32> value> : Named<(outs), (ins), "", Fixed<value>>;

def NOP : WithConstant<0x1500>, Doing<[]>;
def PLAIN_NOP : Instruction<(outs), (ins), "l.nop", [Fixed<0x15000000>]>, Doing<[]> {
  let AliasOf = NOP;
}
def TRAP : WithConstant<0x2100>, Doing<[(trap)]>;
def MSYNC : Bare<0x22000000>, Doing<[]>;

let AssemblyOnly = 1 in {
  def PSYNC : Bare<0x22800000>, Doing<[]>;
  def CSYNC : Bare<0x23000000>, Doing<[]>;
  def ADRP : Named<(outs Result:$rd), (ins symbol:$page), "\t$rd, $page", PageFormat>,
             Gives<(add (and PC, -8192), $page)>;

  // These are the supervisor's, or have no meaning until a processor gives them one.
  let Does = [(trap)] in {
    def SYS : WithConstant<0x2000>;
    def RFE : Bare<0x24000000>;
    def MFSPR : Named<(outs), (ins GPR:$rd, GPR:$ra, uimm16:$imm), "\t$rd, $ra, $imm",
                      ImmediateFormat<0x2d>>;
    def MTSPR : Named<(outs), (ins GPR:$base, GPR:$rb, uimm16:$offset), "\t$base, $rb, $offset",
                      StoreFormat<0x30, (fixups)>>;
    foreach i = 1...8 in def CUST#i : Bare<!shl(!add(!if(!le(i, 4), 0x1b, 0x37), i), 26)>;
  }
}

def : AssemblyLanguage {
  let Comments = ["#"];
  let FileFormat = "elf32-or1k";
  let ListedUnit = 1;
}
def : Synonym<".word", ".4byte">;
def : Synonym<".align", ".balign">;
def : Harmless<[".proc *", ".endproc *"]>;

// Inline assembly. The front end knows only the constraints `r`, `i` and `m`; the rest are GCC's.
def : InlineDialect<"$offset($base)"> { let Offsets = simm16; }
def : ImmediateConstraint<["I"], simm16>;
def : ImmediateConstraint<["K"], uimm16>;
def : ImmediateConstraint<["M"], SImm<16, 16>>;
def : ZeroConstraint<["O"], R0>;
