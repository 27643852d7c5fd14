// Control and status registers, and the instructions that enter and leave the system.

// Names for the numbers from `first` on, and the same for names that count.
class Run<int first, list<string> names> {
  list<NumberName> Names = !foreach(at, !range(names), NumberName<!add(first, at), names[at]>);
}
class Counted<int first, string stem, int from, int to, int step = 1> {
  list<NumberName> Names =
      !foreach(n, !range(from, !add(to, 1), step), NumberName<!add(first, !sub(n, from)), stem # n>);
}

// What the supervisor, its virtual twin and the machine each have, at the same offsets.
class OfLevel<int first, string level> {
  list<NumberName> Names =
      Run<first, [level # "status"]>.Names #
      Run<!add(first, 0x04), [level # "ie", level # "tvec"]>.Names #
      Run<!add(first, 0x40), !foreach(s, ["scratch", "epc", "cause", "tval", "ip"], level # s)>.Names #
      Run<!add(first, 0x4e), [level # "ctrctl"]>.Names #
      Run<!add(first, 0x50), [level # "iselect", level # "ireg"]>.Names #
      Counted<!add(first, 0x52), level # "ireg", 2, 3>.Names #
      Counted<!add(first, 0x55), level # "ireg", 4, 6>.Names #
      Run<!add(first, 0x5c), [level # "topei"]>.Names;
}

def csr : UImm<12> {
  let NumberNames =
      Run<0x001, ["fflags", "frm", "fcsr"]>.Names # Run<0x008, ["vstart", "vxsat", "vxrm"]>.Names #
      Run<0x00f, ["vcsr"]>.Names # Run<0x011, ["ssp"]>.Names # Run<0x015, ["seed"]>.Names #
      Run<0x017, ["jvt"]>.Names #
      Run<0xc00, ["cycle", "time", "instret"]>.Names # Counted<0xc03, "hpmcounter", 3, 31>.Names #
      Run<0xc20, ["vl", "vtype", "vlenb"]>.Names #

      OfLevel<0x100, "s">.Names # Run<0x106, ["scounteren"]>.Names # Run<0x10a, ["senvcfg"]>.Names #
      Counted<0x10c, "sstateen", 0, 3>.Names # Run<0x120, ["scountinhibit"]>.Names #
      Run<0x14d, ["stimecmp"]>.Names # Run<0x14f, ["sctrstatus"]>.Names #
      Run<0x15f, ["sctrdepth"]>.Names # Run<0x180, ["satp", "srmcfg"]>.Names #
      Run<0x5a8, ["scontext"]>.Names # Run<0xda0, ["scountovf"]>.Names #
      Run<0xdb0, ["stopi"]>.Names #

      OfLevel<0x200, "vs">.Names # Run<0x24d, ["vstimecmp"]>.Names # Run<0x280, ["vsatp"]>.Names #
      Run<0x600, ["hstatus"]>.Names #
      Run<0x602, ["hedeleg", "hideleg", "hie", "htimedelta", "hcounteren", "hgeie", "hvien",
                  "hvictl", "henvcfg"]>.Names #
      Counted<0x60c, "hstateen", 0, 3>.Names #
      Run<0x643, ["htval", "hip", "hvip", "hviprio1", "hviprio2"]>.Names #
      Run<0x64a, ["htinst"]>.Names # Run<0x680, ["hgatp"]>.Names # Run<0x6a8, ["hcontext"]>.Names #
      Run<0xe12, ["hgeip"]>.Names # Run<0xeb0, ["vstopi"]>.Names #

      OfLevel<0x300, "m">.Names # Run<0x301, ["misa", "medeleg", "mideleg"]>.Names #
      Run<0x306, ["mcounteren"]>.Names # Run<0x308, ["mvien", "mvip", "menvcfg"]>.Names #
      Counted<0x30c, "mstateen", 0, 3>.Names #
      Run<0x320, ["mcountinhibit", "mcyclecfg", "minstretcfg"]>.Names #
      Counted<0x323, "mhpmevent", 3, 31>.Names # Run<0x34a, ["mtinst", "mtval2"]>.Names #
      Counted<0x3a0, "pmpcfg", 0, 14, step = 2>.Names # Counted<0x3b0, "pmpaddr", 0, 63>.Names #
      Run<0x740, ["mnscratch", "mnepc", "mncause"]>.Names # Run<0x744, ["mnstatus"]>.Names #
      Run<0x747, ["mseccfg"]>.Names # Run<0xb00, ["mcycle"]>.Names #
      Run<0xb02, ["minstret"]>.Names # Counted<0xb03, "mhpmcounter", 3, 31>.Names #
      Run<0xf11, ["mvendorid", "marchid", "mimpid", "mhartid", "mconfigptr"]>.Names #
      Run<0xfb0, ["mtopi"]>.Names #

      Run<0x7a0, ["tselect", "tdata1", "tdata2", "tdata3", "tinfo", "tcontrol"]>.Names #
      Run<0x7a8, ["mcontext"]>.Names # Run<0x7aa, ["mscontext"]>.Names #
      Run<0x7b0, ["dcsr", "dpc", "dscratch0", "dscratch1"]>.Names;
}

// `short` is its name where nothing is read. Text may leave out the `i` of an immediate.
class OnCsr<bits<3> funct3, OperandType source, string short, list<Syntax> aliases = []>
    : AssemblyInstruction<(ins GPR:$rd, csr:$imm, source:$rs1),
                          !tolower(NAME) # "\t$rd, $imm, $rs1", [IType<funct3, SYSTEM>]> {
  let Aliases = aliases # [Syntax<(when ZERO:$rd), short # "\t$imm, $rs1">];
  let Spellings = !if(funct3{2}, [Spelling<!tolower(!substr(NAME, 0, 5)) # "\t$rd, $imm, $rs1">,
                                  Spelling<!substr(short, 0, 4) # "\t$imm, $rs1", (when ZERO:$rd)>],
                      []);
}
class Reads<int number, string mnemonic> : Syntax<(when number:$imm, ZERO:$rs1), mnemonic # "\t$rd">;
class Swaps<int number, string mnemonic> {
  list<Syntax> Both = [Syntax<(when number:$imm, ZERO:$rd), mnemonic # "\t$rs1">,
                       Syntax<(when number:$imm), mnemonic # "\t$rd, $rs1">];
}

// A program has the three registers of floats, and may read the counters.
class Exchanges<dag value, dag writes = (icmp_ne $rs1, 0)>
    : Doing<[(seq (icmp_eq $imm, 1):$isFlags, (icmp_eq $imm, 2):$isMode, (icmp_eq $imm, 3):$isBoth,
                  (i64 (select $isFlags, (zext FFLAGS), (select $isMode, (zext FRM),
                       (select $isBoth, (zext (join FRM, FFLAGS)), undefined)))):$old, value:$new),
             (set $rd, $old), (when (or $isFlags, $isBoth), (set FFLAGS, (trunc $new))),
             (when $isMode, (set FRM, (trunc $new))), (when $isBoth, (set FRM, (slice $new, 5, 3))),
             (when (and (icmp_ugt (sub $imm, 1), 2), (or (icmp_ugt (sub $imm, 0xc00), 2), writes)),
                   (trap))]>;
class WritesCsr : Exchanges<(i64 $rs1), (seq 1)>;
class SetsCsr : Exchanges<(or $old, $rs1)>;
class ClearsCsr : Exchanges<(and $old, (xor $rs1, -1))>;

def CSRRW : OnCsr<0b001, GPR, "csrw",
                  Swaps<1, "fsflags">.Both # Swaps<2, "fsrm">.Both # Swaps<3, "fscsr">.Both>,
            WritesCsr;
def CSRRS : OnCsr<0b010, GPR, "csrs",
                  [Reads<1, "frflags">, Reads<2, "frrm">, Reads<3, "frcsr">,
                   Reads<0xc00, "rdcycle">, Reads<0xc01, "rdtime">, Reads<0xc02, "rdinstret">,
                   Syntax<(when ZERO:$rs1), "csrr\t$rd, $imm">]>, SetsCsr;
def CSRRC : OnCsr<0b011, GPR, "csrc">, ClearsCsr;
def CSRRWI : OnCsr<0b101, UImm<5>, "csrwi", Swaps<1, "fsflagsi">.Both # Swaps<2, "fsrmi">.Both>,
             WritesCsr;
def CSRRSI : OnCsr<0b110, UImm<5>, "csrsi">, SetsCsr;
def CSRRCI : OnCsr<0b111, UImm<5>, "csrci">, ClearsCsr;

class Alone<bits<32> word, list<Encoding> short = []>
    : AssemblyInstruction<(ins), Dotted<NAME>.Mnemonic, short # [Fixed32<word>]>, Doing<[(trap)]>;
def ECALL   : Alone<0x00000073> { let Mnemonics = ["scall"]; }
def EBREAK  : Alone<0x00100073, [ShorterIf<(when), Fixed16<0x9002>>]> { let Mnemonics = ["sbreak"]; }
def SRET    : Alone<0x10200073>;
def WFI     : Alone<0x10500073>;
def MRET    : Alone<0x30200073>;
def DRET    : Alone<0x7b200073>;
def FENCE_I : Alone<0x0000100f> { let Does = []; }

def SFENCE_VMA : AssemblyInstruction<(ins GPR:$rs1, GPR:$rs2), "sfence.vma\t$rs1, $rs2",
                                     [With<(derive (seq 0):$rd), RType<0b0001001, 0b000, SYSTEM>>]>,
                 Doing<[(trap)]> {
  let Aliases = [Syntax<(when ZERO:$rs1, ZERO:$rs2), "sfence.vma">,
                 Syntax<(when ZERO:$rs2), "sfence.vma\t$rs1">];
}
