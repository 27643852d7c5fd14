// Static executables, and the relocations that only other tools write.

def R_RISCV_IRELATIVE : Relocation<58>;

def : Linking {
  let AbiFlags = 0xe;  // EF_RISCV_FLOAT_ABI | EF_RISCV_RVE
  let Resolves = R_RISCV_IRELATIVE;
  let Stub = ["1: auipc t3, %pcrel_hi($x)", "ld t3, %pcrel_lo(1b)(t3)", "jr t3"];
}

def : ProvidedSymbol<"__global_pointer$", ".sdata", 0x800>;

let Fills = moduleOffset in {
  def R_RISCV_TLS_DTPREL32 : Relocation<8>, SetsData<32>;
  def R_RISCV_TLS_DTPREL64 : Relocation<9>, SetsData<64>;
}

// Distances in tables, which change when padding is deleted.
def R_RISCV_ADD8  : Relocation<33>, AddsToData<8>;
def R_RISCV_ADD16 : Relocation<34>, AddsToData<16>;
def R_RISCV_SUB6  : Relocation<52>, TakesFromData<6>;
def R_RISCV_SUB8  : Relocation<37>, TakesFromData<8>;
def R_RISCV_SUB16 : Relocation<38>, TakesFromData<16>;
def R_RISCV_SET6  : Relocation<53>, SetsData<6>;
def R_RISCV_SET8  : Relocation<54>, SetsData<8>;
def R_RISCV_SET16 : Relocation<55>, SetsData<16>;
def R_RISCV_SET32 : Relocation<56>, SetsData<32>;
def R_RISCV_SET_ULEB128 : Relocation<60>, SetsData<0>;
def R_RISCV_SUB_ULEB128 : Relocation<61>, TakesFromData<0>;
