// Sequences that count as one instruction until registers are allocated.

// ---- Constants

// As with `high20`, what comes before an `addi` is rounded to the nearest.
def high_odd : Transform<[{ let high = (value + 0x800) >> 12; high >> high.trailing_zeros() }]>;
def high_shift : Transform<[{ 12 + ((value + 0x800) >> 12).trailing_zeros() as i64 }]>;
def trailing_zeros : Transform<[{ value.trailing_zeros() as i64 }]>;
def leading_zeros : Transform<[{ value.leading_zeros() as i64 }]>;
def shifted_down : Transform<[{ value >> value.trailing_zeros() }]>;

class ImmWhere<code predicate, list<int> examples> : SImm<64> {
  let Predicate = predicate;
  let Examples = examples;
}
// Ones from bit 0 up, too many for `andi`.
def low_mask : Imm<0xfff, 0x7fffffffffffffff> {
  let Predicate = [{ value & (value + 1) == 0 }];
  let Examples = [0xfff, 0xffffffff];
}
def shifted32 : ImmWhere<[{ let n = value >> value.trailing_zeros(); n == n as i32 as i64 }],
                         [0x100000000]>;
// What `LI` makes in no more bytes than a load from the constant pool and its entry take.
def cheap : ImmWhere<[{ let high = (value + 0x800) >> 12;
                        let n = high >> (high.trailing_zeros() & 63);
                        n == n as i32 as i64 }], [0, 0x100000001]>;

class Constant<Imm range, list<Case> cases> : Macro<(outs GPR:$rd), (ins range:$imm), cases> {
  let Upper = LikeInputs;
}
def LI32 : Constant<simm32,
                    [Case<(when simm12:$imm), [(ADDI $rd, ZERO, $imm)]>,
                     Case<(when SImm<20, 12>:$imm), [(LUI $rd, (high20 $imm))]>,
                     Always<[(LUI $rd, (high20 $imm)), (ADDIW $rd, $rd, (low12 $imm))]>]>;

// Twelve bits more than `narrower` can make.
class Wider<Imm range, Instruction narrower>
    : Constant<range, [Case<(when simm12:$imm), [(ADDI $rd, ZERO, $imm)]>,
                       Case<(when simm32:$imm), [(LI32 $rd, $imm)]>,
                       Case<(when low_mask:$imm),
                            [(ADDI $rd, ZERO, -1), (SRLI $rd, $rd, (leading_zeros $imm))]>,
                       Case<(when shifted32:$imm), [(LI32 $rd, (shifted_down $imm)),
                                                    (SLLI $rd, $rd, (trailing_zeros $imm))]>,
                       Always<[(narrower $rd, (high_odd $imm)), (SLLI $rd, $rd, (high_shift $imm)),
                               (ADDI $rd, $rd, (low12 $imm))]>]>;
def LI43 : Wider<SImm<43>, LI32>;
def LI54 : Wider<SImm<54>, LI43>;
def LI : Wider<imm, LI54>;

// ---- Addresses

class Address<list<dag> body> : Macro<(outs GPR:$rd), (ins symbol:$symbol), [Always<body>]>;

def LLA : Address<[(label $here), (AUIPC $rd, $symbol), (ADDI $rd, $rd, $here)]>;
def LGA : Address<[(label $here), (AUIPC_GOT $rd, $symbol), (LD $rd, $rd, $here)]>;
def LA_TLS_LE : Address<[(LUI_TPREL $rd, $symbol), (ADD $rd, $rd, TP),
                         (ADDI_TPREL $rd, $rd, $symbol)]>;
def LA_TLS_IE : Address<[(label $here), (AUIPC_TLS_IE $rd, $symbol), (LD $rd, $rd, $here),
                         (ADD $rd, $rd, TP)]>;
def CALL_TLS_GD : Macro<(outs), (ins symbol:$symbol),
                        [Always<[(label $here), (AUIPC_TLS_GD A0, $symbol), (ADDI A0, A0, $here),
                                 (CALL "__tls_get_addr")]>]>;

// `LD_LOCAL` is `LD` from a symbol at a fixed distance, and so on.
class LoadLocal<Instruction reads>
    : Macro<reads.Outs, (ins symbol:$symbol),
            [Always<[(label $here), (AUIPC T1, $symbol), (reads $rd, T1, $here)]>]> {
  let Upper = reads.Upper;
}
class StoreLocal<Instruction writes, RegisterClass data = GPR>
    : Macro<(outs), (ins data:$rs2, symbol:$symbol),
            [Always<[(label $here), (AUIPC T1, $symbol), (writes $rs2, T1, $here)]>]>;
foreach reads = [LB, LH, LW, LD, LBU, LHU, LWU] in def reads#_LOCAL : LoadLocal<reads>;
foreach writes = [SB, SH, SW, SD] in def writes#_LOCAL : StoreLocal<writes>;

// ---- Extensions, which are dropped where the upper bits are known to be right already

class Extension<UpperBits kind, list<dag> body>
    : Macro<(outs GPR:$rd), (ins GPR:$rs1), [Always<body>]> { let Upper = kind; }

def ZEXT_BIT : Extension<ZeroExtends<1>,  [(ANDI $rd, $rs1, 1)]>;
def ZEXT_B   : Extension<ZeroExtends<8>,  [(ANDI $rd, $rs1, 255)]>;
def ZEXT_H   : Extension<ZeroExtends<16>, [(SLLI $rd, $rs1, 48), (SRLI $rd, $rd, 48)]>;
def ZEXT_W   : Extension<ZeroExtends<32>, [(SLLI $rd, $rs1, 32), (SRLI $rd, $rd, 32)]>;
def SEXT_B   : Extension<SignExtends<8>,  [(SLLI $rd, $rs1, 56), (SRAI $rd, $rd, 56)]>;
def SEXT_H   : Extension<SignExtends<16>, [(SLLI $rd, $rs1, 48), (SRAI $rd, $rd, 48)]>;
def SEXT_W   : Extension<SignExtends<32>, [(ADDIW $rd, $rs1, 0)]>;

// Shifts that leave an extended word.
class ShiftDown<Instruction shift, Imm range, UpperBits kind>
    : Macro<(outs GPR:$rd), (ins GPR:$rs1, range:$imm), [Always<[(shift $rd, $rs1, $imm)]>]> {
  let Upper = kind;
}
def SRLI_TO_WORD : ShiftDown<SRLI, Imm<33, 63>, ZeroAbove<31>>;
def SRAI_TO_WORD : ShiftDown<SRAI, Imm<32, 63>, SignAbove<32>>;

def KEEP_LOW : Macro<(outs GPR:$rd), (ins GPR:$rs1, low_mask:$mask),
                     [Always<[(SLLI $rd, $rs1, (leading_zeros $mask)),
                              (SRLI $rd, $rd, (leading_zeros $mask))]>]> { let Upper = Masked; }

// ---- Choices

// `SELECT_BLT` gives `$yes` where `BLT` would branch, and so on.
multiclass Selects<RegisterClass values, dag move> {
  foreach branch = [BEQ, BNE, BLT, BGE, BLTU, BGEU] in
    def _#branch : Macro<(outs values:$rd), (ins GPR:$rs1, GPR:$rs2, values:$yes, values:$no),
                         [Always<[(!cast<Instruction>(branch.Inverse) $rs1, $rs2, $done), move,
                                  (label $done)]>]> { let Constraints = "$rd = $no"; }
}
let Upper = LikeInputs in defm SELECT : Selects<GPR, (ADDI $rd, $yes, 0)>;
