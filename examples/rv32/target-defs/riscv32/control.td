// Branches, calls and traps.

class Branch<bits<3> funct3, Operation test>
    : Named<(outs), (ins GPR:$rs1, GPR:$rs2, Label<SImm<12, 1>>:$target), "\t$rs1, $rs2, $target",
            BType<funct3>>, Doing<[(when (test $rs1, $rs2), (set PC, $target))]>;
def BEQ  : Branch<0b000, icmp_eq>;
def BNE  : Branch<0b001, icmp_ne>;
def BLT  : Branch<0b100, icmp_slt>;
def BGE  : Branch<0b101, icmp_sge>;
def BLTU : Branch<0b110, icmp_ult>;
def BGEU : Branch<0b111, icmp_uge>;

def AUIPC  : Upper<0b0010111>, Gives<(add PC, (shl $imm, 12))>;
def UNIMP  : Plain<0xc0001073>, Doing<[(trap)]>;
def EBREAK : Plain<0x00100073>, Doing<[(trap)]>;

// `auipc` and `jalr`, which one relocation patches: rounded in one word, and the rest in the next.
defvar callSlots = [Slot<32, 0xfffff000, low = 12, bias = 0x800>, Slot<32, 0xfff00000, offset = 4>];
def R_RISCV_CALL_PLT : Relocation<19>, Placed<callSlots> { let Fills = (sub $x, PC); }
class Far<bits<32> auipc, bits<32> jalr, dag leaves>
    : Named<(outs), (ins symbol:$callee), "\t$callee",
            Concat<[NextHas<(fixups R_RISCV_CALL_PLT:$callee)>, Fixed<auipc>, Fixed<jalr>]>>,
      Doing<[leaves, (set PC, (add PC, $callee))]>;
def CALL : Far<0x00000097, 0x000080e7, (set RA, NEXT)>;
def TAIL : Far<0x00000317, 0x00030067, (set T1, undefined)>;
