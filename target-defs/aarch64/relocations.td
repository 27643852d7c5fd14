// The relocations that assembly asks for with operators such as `:lo12:`, and those that only
// listings name. The last of each group stands for all of it, by its `Kin`.

class Operator<string name> : Modifier<":"#name#":$x"> {
  let OfNumber = !if(!eq(name, "lo12"), low12, ?);
}
class Asked<int elfType, string operator> : Modified<elfType, Operator<operator>>;
// One of the compiler's, whose instructions have the operator in their own text.
class AskedFor<Relocation bare, string operator> : Asked<bare.ElfType, operator> {
  let IsThreadLocal = bare.IsThreadLocal;
}

// ---- Data

def R_AARCH64_NONE : Relocation<0>, Hint;
def R_AARCH64_ABS16 : Relocation<259>;
def R_AARCH64_PREL16 : Relocation<262>;
def R_AARCH64_PLT32 : Modified<314, Modifier<"$x@PLT">>;
def R_AARCH64_GOTPCREL32 : Modified<315, Modifier<"$x@GOTPCREL">> {
  let Refers = (got $x);
  let Fills = (sub $x, PC);
}
def : DataRelocation<16, R_AARCH64_ABS16>;
def : DataRelocation<16, R_AARCH64_PREL16, isRelative = 1>;
def : DataRelocation<32, R_AARCH64_PLT32, isRelative = 1>;
def : DataRelocation<32, R_AARCH64_GOTPCREL32>;

// ---- Distances

def R_AARCH64_TLSGD_ADR_PREL21 : Asked<512, "tlsgd">;
def R_AARCH64_TLSDESC_ADR_PREL21 : Asked<561, "tlsdesc">;
def R_AARCH64_ADR_PREL_LO21 : Distance<274> {
  let Kin = [R_AARCH64_TLSGD_ADR_PREL21, R_AARCH64_TLSDESC_ADR_PREL21];
  let Bits{30...29} = value{1...0};
  let Bits{23...5} = value{20...2};
}

let Fills = (sub $x, PC) in {
  def R_AARCH64_GOT_LD_PREL19 : Asked<309, "got"> { let Refers = (got $x); }
  def R_AARCH64_TLSIE_LD_GOTTPREL_PREL19 : Asked<543, "gottprel"> {
    let Refers = (got threadOffset);
  }
}
def R_AARCH64_TLSDESC_LD_PREL19 : Asked<560, "tlsdesc">;
def R_AARCH64_LD_PREL_LO19 : Distance<273> {
  let Bits{23...5} = value{20...2};
  let Kin = [R_AARCH64_GOT_LD_PREL19, R_AARCH64_TLSIE_LD_GOTTPREL_PREL19,
             R_AARCH64_TLSDESC_LD_PREL19];
}

def R_AARCH64_ADR_PREL_PG_HI21_NC : Asked<276, "pg_hi21_nc">, Truncated {
  let Fills = pageDistance;
}
def R_AARCH64_TLSGD_ADR_PAGE21 : Asked<513, "tlsgd">;
def AnyOtherPage : AskedFor<R_AARCH64_ADR_GOT_PAGE, "got"> {
  let Kin = [R_AARCH64_ADR_PREL_PG_HI21_NC, R_AARCH64_TLSGD_ADR_PAGE21,
             AskedFor<R_AARCH64_ADR_PREL_PG_HI21, "pg_hi21">,
             AskedFor<R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21, "gottprel">,
             AskedFor<R_AARCH64_TLSDESC_ADR_PAGE21, "tlsdesc">];
}

// ---- The twelve bits of `add`

def R_AARCH64_TLSGD_ADD_LO12_NC : Asked<514, "tlsgd_lo12">;
def R_AARCH64_TLSLD_ADD_DTPREL_LO12 : Asked<529, "dtprel_lo12">;
def R_AARCH64_TLSLD_ADD_DTPREL_LO12_NC : Asked<530, "dtprel_lo12_nc">;
def R_AARCH64_TLSLE_ADD_TPREL_LO12 : Asked<550, "tprel_lo12">, FitsUnsigned {
  let Fills = threadOffset;
}
def AnyLowAddend : AskedFor<R_AARCH64_ADD_ABS_LO12_NC, "lo12"> {
  let Kin = [R_AARCH64_TLSLD_ADD_DTPREL_LO12, R_AARCH64_TLSLD_ADD_DTPREL_LO12_NC,
             R_AARCH64_TLSLE_ADD_TPREL_LO12, R_AARCH64_TLSGD_ADD_LO12_NC,
             AskedFor<R_AARCH64_TLSLE_ADD_TPREL_LO12_NC, "tprel_lo12_nc">,
             AskedFor<R_AARCH64_TLSDESC_ADD_LO12, "tlsdesc_lo12">];
}

def R_AARCH64_TLSLD_ADD_DTPREL_HI12 : Asked<528, "dtprel_hi12">;
def AnyHighAddend : AskedFor<R_AARCH64_TLSLE_ADD_TPREL_HI12, "tprel_hi12"> {
  let Kin = [R_AARCH64_TLSLD_ADD_DTPREL_HI12];
}

// ---- The offset of a load or a store, by its bits

multiclass LowOffsets<int width, Relocation absolute, int dtprel, int tprel,
                      list<Relocation> others = []> {
  defvar module = "R_AARCH64_TLSLD_LDST"#width#"_DTPREL_LO12";
  defvar thread = "R_AARCH64_TLSLE_LDST"#width#"_TPREL_LO12";
  let IsThreadLocal = 1 in {
    def NAME#module : Asked<dtprel, "dtprel_lo12">;
    def NAME#module#_NC : Asked<!add(dtprel, 1), "dtprel_lo12_nc">;
    let Refers = threadOffset in {
      def NAME#thread : Asked<tprel, "tprel_lo12">, MultipleOf<!div(width, 8)> {
        let Fills = (seq $x);
      }
      def NAME#thread#_NC : Asked<!add(tprel, 1), "tprel_lo12_nc">, MultipleOf<!div(width, 8)> {
        let Fills = (and $x, 0xfff);
      }
    }
  }
  def NAME#AnyLowOffset#width : AskedFor<absolute, "lo12"> {
    let Kin = others # !foreach(name, [module, module#"_NC", thread, thread#"_NC"],
                                !cast<Relocation>(name));
  }
}
def R_AARCH64_LDST16_ABS_LO12_NC : LowBits<284, 0xffe>;
def OffsetTable : State<64> { let AddressOf = "_GLOBAL_OFFSET_TABLE_"; }
def R_AARCH64_LD64_GOTPAGE_LO15 : Asked<313, "gotpage_lo15">, FitsUnsigned {
  let Refers = (got $x);
  let Fills = (sub $x, (and OffsetTable, -4096));
}
defm "" : LowOffsets<8, R_AARCH64_LDST8_ABS_LO12_NC, 531, 552>;
defm "" : LowOffsets<16, R_AARCH64_LDST16_ABS_LO12_NC, 533, 554>;
defm "" : LowOffsets<32, R_AARCH64_LDST32_ABS_LO12_NC, 535, 556>;
defm "" : LowOffsets<64, R_AARCH64_LDST64_ABS_LO12_NC, 537, 558,
                     [R_AARCH64_LD64_GOTPAGE_LO15,
                      AskedFor<R_AARCH64_LD64_GOT_LO12_NC, "got_lo12">,
                      AskedFor<R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC, "gottprel_lo12">,
                      AskedFor<R_AARCH64_TLSDESC_LD64_LO12, "tlsdesc_lo12">]>;
defm "" : LowOffsets<128, R_AARCH64_LDST128_ABS_LO12_NC, 572, 570>;

// ---- The halfwords of `movz`, `movn` and `movk`

class OfAddress<int elfType, int at, string ending = "">
    : Asked<elfType, "abs_g"#at#ending>, FitsUnsigned { let Fills = (lshr $x, !mul(16, at)); }
def R_AARCH64_MOVW_UABS_G0 : OfAddress<263, 0>;
def R_AARCH64_MOVW_UABS_G0_NC : OfAddress<264, 0, "_nc">, Truncated;
def R_AARCH64_MOVW_UABS_G1 : OfAddress<265, 1>;
def R_AARCH64_MOVW_UABS_G1_NC : OfAddress<266, 1, "_nc">, Truncated;
def R_AARCH64_MOVW_UABS_G2 : OfAddress<267, 2>;
def R_AARCH64_MOVW_UABS_G2_NC : OfAddress<268, 2, "_nc">, Truncated;
def R_AARCH64_MOVW_UABS_G3 : OfAddress<269, 3>;
def R_AARCH64_MOVW_SABS_G0 : Asked<270, "abs_g0_s">;
def R_AARCH64_MOVW_SABS_G1 : Asked<271, "abs_g1_s">;
def R_AARCH64_MOVW_SABS_G2 : Asked<272, "abs_g2_s">;
def R_AARCH64_MOVW_PREL_G0 : Asked<287, "prel_g0">;
def R_AARCH64_MOVW_PREL_G0_NC : Asked<288, "prel_g0_nc">;
def R_AARCH64_MOVW_PREL_G1 : Asked<289, "prel_g1">;
def R_AARCH64_MOVW_PREL_G1_NC : Asked<290, "prel_g1_nc">;
def R_AARCH64_MOVW_PREL_G2 : Asked<291, "prel_g2">;
def R_AARCH64_MOVW_PREL_G2_NC : Asked<292, "prel_g2_nc">;
def R_AARCH64_MOVW_PREL_G3 : Asked<293, "prel_g3">;
def R_AARCH64_TLSLD_MOVW_DTPREL_G2 : Asked<523, "dtprel_g2">;
def R_AARCH64_TLSLD_MOVW_DTPREL_G1 : Asked<524, "dtprel_g1">;
def R_AARCH64_TLSLD_MOVW_DTPREL_G1_NC : Asked<525, "dtprel_g1_nc">;
def R_AARCH64_TLSLD_MOVW_DTPREL_G0 : Asked<526, "dtprel_g0">;
def R_AARCH64_TLSLD_MOVW_DTPREL_G0_NC : Asked<527, "dtprel_g0_nc">;
def R_AARCH64_TLSIE_MOVW_GOTTPREL_G1 : Asked<539, "gottprel_g1">;
def R_AARCH64_TLSIE_MOVW_GOTTPREL_G0_NC : Asked<540, "gottprel_g0_nc">;
def R_AARCH64_TLSLE_MOVW_TPREL_G2 : Asked<544, "tprel_g2">;
def R_AARCH64_TLSLE_MOVW_TPREL_G1 : Asked<545, "tprel_g1">;
def R_AARCH64_TLSLE_MOVW_TPREL_G1_NC : Asked<546, "tprel_g1_nc">;
def R_AARCH64_TLSLE_MOVW_TPREL_G0 : Asked<547, "tprel_g0">;
def R_AARCH64_TLSLE_MOVW_TPREL_G0_NC : Asked<548, "tprel_g0_nc">;

// By the number of the halfword.
defvar halfwordRelocations = [
  [R_AARCH64_MOVW_UABS_G0, R_AARCH64_MOVW_UABS_G0_NC, R_AARCH64_MOVW_SABS_G0,
   R_AARCH64_MOVW_PREL_G0, R_AARCH64_MOVW_PREL_G0_NC, R_AARCH64_TLSLD_MOVW_DTPREL_G0_NC,
   R_AARCH64_TLSIE_MOVW_GOTTPREL_G0_NC, R_AARCH64_TLSLE_MOVW_TPREL_G0_NC],
  [R_AARCH64_MOVW_UABS_G1, R_AARCH64_MOVW_UABS_G1_NC, R_AARCH64_MOVW_SABS_G1,
   R_AARCH64_MOVW_PREL_G1, R_AARCH64_MOVW_PREL_G1_NC, R_AARCH64_TLSLD_MOVW_DTPREL_G1_NC,
   R_AARCH64_TLSLE_MOVW_TPREL_G1_NC],
  [R_AARCH64_MOVW_UABS_G2, R_AARCH64_MOVW_UABS_G2_NC, R_AARCH64_MOVW_SABS_G2,
   R_AARCH64_MOVW_PREL_G2, R_AARCH64_MOVW_PREL_G2_NC],
  [R_AARCH64_MOVW_UABS_G3, R_AARCH64_MOVW_PREL_G3]];
// With these, the linker chooses between `movz` and `movn`, and llvm-mc always writes `movn`.
defvar signedHalfwordRelocations = [
  [R_AARCH64_TLSLD_MOVW_DTPREL_G0, R_AARCH64_TLSLE_MOVW_TPREL_G0],
  [R_AARCH64_TLSLD_MOVW_DTPREL_G1, R_AARCH64_TLSIE_MOVW_GOTTPREL_G1,
   R_AARCH64_TLSLE_MOVW_TPREL_G1],
  [R_AARCH64_TLSLD_MOVW_DTPREL_G2, R_AARCH64_TLSLE_MOVW_TPREL_G2],
  []<Relocation>];
class AnyOf<list<Relocation> all> : Modified<all[0].ElfType, all[0].WrittenAs> {
  let Kin = !tail(all);
}

// ---- What a loader does

def R_AARCH64_COPY : Relocation<1024>;
def R_AARCH64_GLOB_DAT : Relocation<1025>;
def R_AARCH64_JUMP_SLOT : Relocation<1026>;
def R_AARCH64_RELATIVE : Relocation<1027>;
def R_AARCH64_TLS_DTPMOD64 : Relocation<1028>;
def R_AARCH64_TLS_DTPREL64 : Relocation<1029>;
def R_AARCH64_TLS_TPREL64 : Relocation<1030>;
def R_AARCH64_TLSDESC : Relocation<1031>;
def R_AARCH64_IRELATIVE : Relocation<1032>;
