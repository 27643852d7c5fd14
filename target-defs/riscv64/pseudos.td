// The pseudo-instructions of the assembly manual that are no mere names of one instruction.

// ---- Constants and addresses

def : Pseudo<(ins GPR:$rd, imm:$imm), "li\t$rd, $imm", [(LI $rd, $imm)]> {
  let Mnemonics = ["la", "lla"];
}

class AddressOf<string mnemonic, list<dag> body>
    : Pseudo<(ins GPR:$rd, symbol:$symbol), mnemonic # "\t$rd, $symbol", body>;
def : AddressOf<"lla", [(LLA $rd, $symbol)]>;
def : AddressOf<"lga", [(LGA $rd, $symbol)]>;
def : AddressOf<"la", [(LLA $rd, $symbol)]> { let NotUnder = [PositionIndependent]; }
def : AddressOf<"la", [(LGA $rd, $symbol)]> { let Under = [PositionIndependent]; }
def : AddressOf<"la.tls.ie", [(label $here), (AUIPC_TLS_IE $rd, $symbol), (LD $rd, $rd, $here)]>;
def : AddressOf<"la.tls.gd", [(label $here), (AUIPC_TLS_GD $rd, $symbol), (ADDI $rd, $rd, $here)]>;

foreach reads = [LB, LH, LW, LD, LBU, LHU, LWU] in
  def : AddressOf<!tolower(!cast<string>(reads)),
                  [(label $here), (AUIPC $rd, $symbol), (reads $rd, $rd, $here)]>;

// These need a register for the address.
class Through<Instruction access, RegisterClass data>
    : Pseudo<(ins data:$data, symbol:$symbol, GPR:$rt),
             !tolower(!cast<string>(access)) # "\t$data, $symbol, $rt",
             [(label $here), (AUIPC $rt, $symbol), (access $data, $rt, $here)]>;
foreach access = [SB, SH, SW, SD] in def : Through<access, GPR>;
foreach access = [FLW, FLD, FSW, FSD] in def : Through<access, FPR>;

// ---- Extensions

foreach extends = [SEXT_B, SEXT_H, ZEXT_H, ZEXT_W] in
  def : Pseudo<(ins GPR:$rd, GPR:$rs), Dotted<!cast<string>(extends)>.Mnemonic # "\t$rd, $rs",
               [(extends $rd, $rs)]> {
    let NotUnder = [!if(!eq(extends, ZEXT_W), WithZba, WithZbb)];
  }

// ---- Operands in the other order

class Mirrored<string mnemonic, Instruction real, RegisterClass compared = GPR>
    : Pseudo<(ins GPR:$rd, compared:$rs1, compared:$rs2), mnemonic # "\t$rd, $rs1, $rs2",
             [(real $rd, $rs2, $rs1)]>;
def : Mirrored<"sgt", SLT>;
def : Mirrored<"sgtu", SLTU>;
foreach p = [S, D] in {
  def : Mirrored<Dotted<"FGT_" # p>.Mnemonic, Named<"FLT", p>.I, FPR>;
  def : Mirrored<Dotted<"FGE_" # p>.Mnemonic, Named<"FLE", p>.I, FPR>;
}

class SwappedBranch<string mnemonic, Instruction real>
    : Pseudo<(ins GPR:$rs1, GPR:$rs2, Label<SImm<12, 1>>:$target),
             mnemonic # "\t$rs1, $rs2, $target", [(real $rs2, $rs1, $target)]>;
def : SwappedBranch<"bgt", BLT>;
def : SwappedBranch<"ble", BGE>;
def : SwappedBranch<"bgtu", BLTU>;
def : SwappedBranch<"bleu", BGEU>;

// ---- Older names and forms

// An operation on an immediate may go by the name of that on registers.
foreach real = [ADDI, ADDIW, ANDI, ORI, XORI, SLTI, SLTIU, SLLI, SRLI, SRAI, SLLIW, SRLIW, SRAIW] in
  def : Pseudo<(ins GPR:$rd, GPR:$rs1, lo12:$imm),
               !tolower(!subst("I", "", !cast<string>(real))) # "\t$rd, $rs1, $imm",
               [(real $rd, $rs1, $imm)]>;

def : Pseudo<(ins GPR:$rd, GPR:$rs1, simm12:$imm), "jalr\t$rd, $rs1, $imm",
             [(JALR_ANY $rd, $rs1, $imm)]> {
  let Spellings = [Spelling<"jalr\t$rs1, $imm", (when RA:$rd)>,
                   Spelling<"jr\t$rs1, $imm", (when ZERO:$rd)>];
}
def : Pseudo<(ins GPR:$rd, FPR:$rs), "fmv.x.s\t$rd, $rs", [(FMV_X_W $rd, $rs)]>;
def : Pseudo<(ins FPR:$rd, GPR:$rs), "fmv.s.x\t$rd, $rs", [(FMV_W_X $rd, $rs)]>;
