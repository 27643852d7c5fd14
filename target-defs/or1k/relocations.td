// Relocations, and the modifiers by which assembly asks for them.

// `ha` goes with an instruction that adds the low half with its sign, and `hi` with `l.ori`.
def high16 : Transform<[{ value >> 16 & 0xffff }]>;
def adjusted16 : Transform<[{ (value + 0x8000) >> 16 & 0xffff }]>;
def low16 : Transform<[{ value & 0xffff }]>;

class Applied<string name> : Modifier<name # "($x)">;
def Hi : Applied<"hi"> { let OfNumber = high16; }
def Ha : Applied<"ha"> { let OfNumber = adjusted16; }
def Lo : Applied<"lo"> { let OfNumber = low16; }
def PageOffset : Applied<"po">;

class Half<int type, Modifier modifier, dag number> : Modified<type, modifier>, Truncated {
  let Fills = number;
}
class LowHalf<int type, Modifier modifier> : Half<type, modifier, (sext (slice $x, 0, 16))>;

// In a static executable, each thread-local variable is at a fixed distance from r10.
let Refers = (sub $x, TP) in {
  def R_OR1K_TLS_LE_HI16  : UpperPart<30, "tpoffhi($x)", 16, isRounded = 0>;
  def R_OR1K_TLS_LE_LO16  : LowerPart<31, "tpofflo($x)", 16>;
  def R_OR1K_TLS_LE_AHI16 : UpperPart<38, "tpoffha($x)", 16>;
  def R_OR1K_TLS_LE_SLO16 : LowerPart<41, "tpofflo($x)", 16>;
}

// `l.adrp` counts in pages of 8 KiB.
def R_OR1K_PCREL_PG21 : Relocation<42> {
  let PageBits = 13;
  let Fills = (sub (and $x, -8192), (and PC, -8192));
  bits<32> Bits = {0b00000000000, value{33...13}};
}
def R_OR1K_LO13  : Half<47, PageOffset, (and $x, 0x1fff)>;
def R_OR1K_SLO13 : Half<52, PageOffset, (and $x, 0x1fff)>;

def R_OR1K_HI_16_IN_INSN : Half<5, Hi, (lshr $x, 16)>;
def R_OR1K_AHI16 : Half<35, Ha, (lshr (add $x, 0x8000), 16)> {
  let Kin = [R_OR1K_HI_16_IN_INSN, R_OR1K_TLS_LE_HI16, R_OR1K_TLS_LE_AHI16];
}
def R_OR1K_LO_16_IN_INSN : LowHalf<4, Lo> { let Kin = [R_OR1K_TLS_LE_LO16, R_OR1K_LO13]; }
def UnsignedLow : Half<4, Lo, (and $x, 0xffff)> { let Kin = R_OR1K_LO_16_IN_INSN.Kin; }
// The offset of a store is in two pieces, and so has relocations of its own.
def R_OR1K_SLO16 : LowHalf<39, Lo> { let Kin = [R_OR1K_TLS_LE_SLO16, R_OR1K_SLO13]; }
// The text of an address has the `lo` in it already, so there the symbol is bare.
class InAddress<Relocation low> : Relocation<low.ElfType>, Truncated {
  let Fills = low.Fills;
  let Kin = low.Kin;
}
def LoadOffset : InAddress<R_OR1K_LO_16_IN_INSN>;
def StoreOffset : InAddress<R_OR1K_SLO16>;

def R_OR1K_PLT26 : Modified<15, Applied<"plt">> { let Fills = (sub $x, PC); }
def R_OR1K_INSN_REL_26 : Relocation<6> {
  let IsDistance = 1;
  let Kin = [R_OR1K_PLT26];
  let Fills = (sub $x, PC);
  bits<32> Bits = {0b000000, value{27...2}};
}

def R_OR1K_NONE : Relocation<0>, Hint;
def R_OR1K_32 : Relocation<1>;
def R_OR1K_16 : Relocation<2>;
def R_OR1K_8 : Relocation<3>;
def R_OR1K_32_PCREL : Relocation<9>;
def R_OR1K_16_PCREL : Relocation<10>;
def R_OR1K_8_PCREL : Relocation<11>;
def : DataRelocation<16, R_OR1K_16>;
def : DataRelocation<8, R_OR1K_8>;
def : DataRelocation<16, R_OR1K_16_PCREL, isRelative = 1>;
def : DataRelocation<8, R_OR1K_8_PCREL, isRelative = 1>;

def : Linking { let PageSize = 0x2000; }
