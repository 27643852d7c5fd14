// Directives, and the registers and relocations that only assembly and listings name.

def : AssemblyLanguage {
  let Comments = ["//"];
  let ShiftsKeepSign = 1;
  let FileFormat = "elf32-hexagon";
}

def : Synonym<".half", ".2byte">;
def : Synonym<".align", ".balign">;

// `.falign` only spares a packet a second fetch. The other attributes name extensions, and those
// that the description lacks are refused by their instructions.
def : Harmless<[".falign", ".attribute 7, *", ".attribute 8, *", ".attribute 9, *",
                ".attribute 10, *"]>;

// Registers

def D14 : Register<"r29:28", 28, parts = [R28, R29]>;
def D15 : Register<"r31:30", 30, parts = [R30, R31]> { let Spellings = ["lr:fp"]; }
def : AlsoInAssembly<DoubleRegs, 0, [D14, D15]>;

defvar controlNames = [
  "sa0", "lc0", "sa1", "lc1", "p3:0", "c5", "m0", "m1", "usr", "pc", "ugp", "gp", "cs0", "cs1",
  "upcyclelo", "upcyclehi", "framelimit", "framekey", "pktcountlo", "pktcounthi",
  "", "", "", "", "", "", "", "", "", "", "utimerlo", "utimerhi"];
defvar controlPairNames = ["lc0:sa0", "lc1:sa1", "", "m1:0", "", "", "cs1:0", "upcycle", "",
                           "pktcount", "", "", "", "", "", "utimer"];

foreach i = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 15] in {
  defvar low = !mul(i, 2);
  defvar high = !add(low, 1);
  foreach n = [low, high] in
    def CR#n : Register<controlNames[n], n, parts = !if(!eq(n, 4), [P0, P1, P2, P3], [])> {
      let Spellings = ["c"#n];
    }
  def CP#i : Register<"c"#high#":"#low, low,
                      parts = [!cast<Register>("CR"#low), !cast<Register>("CR"#high)]> {
    let Spellings = !filter(name, [controlPairNames[i]], !not(!empty(name)));
  }
}
def ControlRegs : RegisterClass<[], (add (sequence "CR%u", 0, 19), CR30, CR31)>;
def ControlPairs : RegisterClass<[], (add (sequence "CP%u", 0, 9), CP15)>;
def WritableControlRegs : RegisterClass<[], (sub ControlRegs, CR9)>;
def WritableControlPairs : RegisterClass<[], (sub ControlPairs, CP4)>;
def ModifierRegs : RegisterClass<[], (add CR6, CR7)>;

// Relocations

def u16_or_symbol : UImm<16> { let OrSymbol = 1; }
def low_halfword : Transform<[{ value & 0xffff }]>;
def high_halfword : Transform<[{ (value >> 16) & 0xffff }]>;
def LowHalf : Modifier<"lo($x)"> { let OfNumber = low_halfword; }
def HighHalf : Modifier<"hi($x)"> { let OfNumber = high_halfword; }
def R_HEX_LO16 : Relocation<4> { let Kin = [Modified<4, LowHalf>]; let Fills = (and $x, 0xffff); }
def R_HEX_HI16 : Relocation<5> { let Kin = [Modified<5, HighHalf>]; let Fills = (lshr $x, 16); }

foreach size = 0...3 in def R_HEX_GPREL16_#size : Relocation<!add(9, size)>;

// The low six bits of a distance, in the word after an extender.
class LowOfBranch<int elfType> : Relocation<elfType>, Truncated {
  bits<32> Bits = {0b0000000000000000000000000, value{5...0}, 0};
  let Bias = 4;
}
let IsThreadLocal = 1 in {
  def R_HEX_GD_PLT_B22_PCREL_X : LowOfBranch<95>;
  def R_HEX_LD_PLT_B22_PCREL_X : LowOfBranch<97>;
}
let IsDistance = 1 in {
  def R_HEX_B13_PCREL : Relocation<14> {
    bits<32> Bits = {0b0000000000, value{14}, 0b0000000, value{13}, 0, value{12...2}, 0};
  }
  def R_HEX_B7_PCREL : Relocation<3> {
    bits<32> Bits = {0b0000000000000000000, value{8...4}, 0b000, value{3...2}, 0b000};
  }
  def R_HEX_B22_PCREL_X : LowOfBranch<18> {
    let Kin = [Suffixed<"GDPLT", R_HEX_GD_PLT_B22_PCREL_X>,
               Suffixed<"LDPLT", R_HEX_LD_PLT_B22_PCREL_X>];
  }
  def R_HEX_B15_PCREL_X : LowOfBranch<19>;
  def R_HEX_B13_PCREL_X : LowOfBranch<20>;
  def R_HEX_B9_PCREL_X : LowOfBranch<21>;
  def R_HEX_B7_PCREL_X : LowOfBranch<22> {
    let Bits = {0b00000000000000000000, value{5...2}, 0b000, value{1...0}, 0b000};
  }
}

def R_HEX_NONE : Relocation<0>, Hint;
def R_HEX_16 : Relocation<7>;
def R_HEX_8 : Relocation<8>;
def R_HEX_7_X : Relocation<29>;
def R_HEX_COPY : Relocation<32>;
def R_HEX_GLOB_DAT : Relocation<33>;
def R_HEX_JMP_SLOT : Relocation<34>;
def R_HEX_RELATIVE : Relocation<35>;
def R_HEX_GOTREL_32 : Relocation<39> { let Fills = R_HEX_GOTREL_32_6_X.Fills; }
def R_HEX_GOT_32 : Relocation<42> { let Fills = R_HEX_GOT_32_6_X.Fills; }
let IsThreadLocal = 1 in {
  def R_HEX_DTPMOD_32 : Relocation<44>;
  // Debug data has it, in which the thread pointer is the start of the variables.
  def R_HEX_DTPREL_32 : Relocation<47> { let Fills = threadOffset; }
  def R_HEX_GD_GOT_32 : Relocation<52>;
  def R_HEX_IE_32 : Relocation<56> { let Fills = R_HEX_IE_32_6_X.Fills; }
  def R_HEX_IE_GOT_32 : Relocation<59> { let Fills = R_HEX_IE_GOT_32_6_X.Fills; }
  def R_HEX_TPREL_32 : Relocation<63> { let Fills = threadOffset; }
  def R_HEX_LD_GOT_32 : Relocation<89>;
}

def : DataRelocation<8, R_HEX_8>;
def : DataRelocation<16, R_HEX_16>;
def : DataRelocation<32, OfEachKind<6, "_32", [], [Suffixed<"PCREL", R_HEX_32_PCREL>]>>;
