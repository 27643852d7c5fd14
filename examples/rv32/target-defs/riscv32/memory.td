// The narrow loads and stores, and the addresses of symbols.

def LB  : Load<LoadType<0b000>>, Gives<(sext (i8 (load $at)))>;
def LH  : Load<LoadType<0b001>>, Gives<(sext (i16 (load $at)))>;
def LBU : Load<LoadType<0b100>>, Gives<(zext (i8 (load $at)))>;
def LHU : Load<LoadType<0b101>>, Gives<(zext (i16 (load $at)))>;
def SB  : Store<0b000>, Doing<[(store (i8 $rs2), $at)]>;
def SH  : Store<0b001>, Doing<[(store (i16 $rs2), $at)]>;

def R_RISCV_HI20   : UpperPart<26, "%hi($x)", 12>;
def R_RISCV_LO12_I : LowerPart<27, "%lo($x)", 12>;
defm LA : SymbolsFromParts<LUI, ADDI, R_RISCV_HI20, R_RISCV_LO12_I>;
