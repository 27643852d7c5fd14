// 256-bit vectors. What has no pattern here or in `lanes.td` is done in halves, as most operations
// on integers are without AVX2.

//===--- Moves and bits ---===//

def : Moves<VR256, [(MOVAPS_Y $dst, $src)], [(MOVUPSmr_Y slot, $reg)], [(MOVUPSrm_Y $reg, slot)]>;

// Legacy instructions are slow while any upper half is in use.
def : Cleanup<VR256, [(VZEROUPPER)]>;

def : RegisterConstraint<["x", "v", "Y", "Yi", "Yt", "Y2"], [VR, VR256]>;

def WIDE_SELECT : SseSelect<VR256, MOVAPS_Y>;

def : Pat<(widevector loaded), (MOVUPSrm_Y $address)>;
def : Pat<(widevector pooled:$constant), (MOVUPSrm_Y (Memory RIP, ?, 1, $constant))>;
def : Pat<(store widevector:$a, Memory:$address), (MOVUPSmr_Y $address, $a)>;
def : Pat<(widevector 0), (VZERO_Y)>;
def : Pat<(wideintvector -1), (VONES_Y)>;
def : Pat<(widevector (bitcast widevector:$a)), (seq $a)>;
def : Pat<(select $c, widevector:$yes, $no), (seq (CMP8ri $c, 0), (WIDE_SELECT $no, $yes))>;

// AVX has these for floats, and AVX2 for integers.
foreach family = ["F", "P"] in {
  foreach o = logic in
    def : Pat<(o.Op wideintvector:$a, $b), (!cast<Instruction>(family # o.Name # "_Y") $a, $b)>;
  def : Pat<(and (xor wideintvector:$a, -1), $b), (!cast<Instruction>(family # "ANDN_Y") $a, $b)>;
}

//===--- Halves ---===//

def LOW_HALF : Macro<(outs VR:$dst), (ins VR256:$src),
                     [Case<(same $dst, (part $src, 0)), []>,
                      Always<[(MOVAPS_X $dst, (part $src, 0))]>]>;
// A vector as the low half, with anything above it or with zeros.
def AS_WIDE : Macro<(outs VR256:$dst), (ins VR:$src),
                    [Case<(same (part $dst, 0), $src), []>,
                     Always<[(MOVAPS_X (part $dst, 0), $src)]>]>;
def ZEROS_ABOVE : Macro<(outs VR256:$dst), (ins VR:$src),
                        [Always<[(MOVAPS_X (part $dst, 0), $src)]>]>;

def : Pat<(low_half widevector:$a), (LOW_HALF $a)>;
def : Pat<(high_half widevector:$a), (VEXTRACTF128_Y $a, 1)>;
def : Pat<(widevector (join_halves $low, $high)), (VINSERTF128_Y (AS_WIDE $low), $high, 1)>;
let Priority = 1 in {
  def : Pat<(widevector (join_halves (low_half $a), $high)), (VINSERTF128_Y $a, $high, 1)>;
  def : Pat<(widevector (join_halves (high_half $a), (low_half $b))), (VPERM2F128_Y $a, $b, 0x21)>;
}
let Priority = 2 in {
  def : Pat<(widevector (join_halves $low, (high_half $b))), (VINSERTF128_Y $b, $low, 0)>;
  def : Pat<(widevector (join_halves (low_half $a), (high_half $b))), (BLENDPDr_Y $a, 0b1100, $b)>;
  def : Pat<(widevector (join_halves (high_half $a), (high_half $b))), (VPERM2F128_Y $a, $b, 0x31)>;
  def : Pat<(widevector (join_halves $low, 0)), (ZEROS_ABOVE $low)>;
}

//===--- What SSE2 has for 128 bits ---===//

class Doubled<Operation op, ValueType type, Instruction inst>
    : Pat<(op Twice<type>.All:$a, $b), (Y<inst>.Inst $a, $b)>;

// The instruction of each name, on the lanes of each letter.
multiclass ForLanes<Operation op, string name, list<string> letters> {
  foreach letter = letters in
    def : Doubled<op, Lanes<letter>.Type, !cast<Instruction>(name # letter)>;
}
defm : ForLanes<add,       "PADD",   ["B", "W", "D", "Q"]>;
defm : ForLanes<sub,       "PSUB",   ["B", "W", "D", "Q"]>;
defm : ForLanes<mul,       "PMULL",  ["W"]>;
defm : ForLanes<sadd_sat,  "PADDS",  ["B", "W"]>;
defm : ForLanes<uadd_sat,  "PADDUS", ["B", "W"]>;
defm : ForLanes<ssub_sat,  "PSUBS",  ["B", "W"]>;
defm : ForLanes<usub_sat,  "PSUBUS", ["B", "W"]>;
defm : ForLanes<umin,      "PMINU",  ["B"]>;
defm : ForLanes<umax,      "PMAXU",  ["B"]>;
defm : ForLanes<smin,      "PMINS",  ["W"]>;
defm : ForLanes<smax,      "PMAXS",  ["W"]>;
defm : ForLanes<lanes_eq,  "PCMPEQ", ["B", "W", "D"]>;
defm : ForLanes<lanes_sgt, "PCMPGT", ["B", "W", "D"]>;

def : Pat<(mul v4i64:$a, $b),
          (PADDQ_Y (PSLLQ_Y (PADDQ_Y (PMULUDQ_Y (PSRLQ_Y $a, 32), $b),
                                     (PMULUDQ_Y (PSRLQ_Y $b, 32), $a)), 32), (PMULUDQ_Y $a, $b))>;

multiclass WideShifts<Operation op, string name, list<string> letters> {
  foreach letter = letters in {
    defvar most = !cond(!eq(letter, "W"): 15, !eq(letter, "D"): 31, true: 63);
    def : Pat<(op Twice<Lanes<letter>.Type>.All:$a, Imm<1, most>:$count),
              (!cast<Instruction>(name # letter # "_Y") $a, $count)>;
  }
}
defm : WideShifts<lanes_shl,  "PSLL", ["W", "D", "Q"]>;
defm : WideShifts<lanes_lshr, "PSRL", ["W", "D", "Q"]>;
defm : WideShifts<lanes_ashr, "PSRA", ["W", "D"]>;

multiclass WideFloats<ValueType type> {
  foreach o = [Operator<fadd, "ADD">, Operator<fsub, "SUB">, Operator<fmul, "MUL">,
               Operator<fdiv, "DIV">] in
    def : Pat<(o.Op type:$a, $b), (!cast<Instruction>(o.Name # NAME # "_Y") $a, $b)>;
  def : Pat<(sqrt type:$a), (!cast<Instruction>("SQRT" # NAME # "_Y") $a)>;
  foreach number = 0...2 in
    def : Pat<(!cast<Operation>(!strconcat("lanes_o", maskPredicates[number])) type:$a, $b),
              (!cast<Instruction>("CMP" # NAME # "rri_Y") $a, number, $b)>;
  def : Pat<(zip_low type:$a, $b), (!cast<Instruction>("UNPCKL" # NAME # "r_Y") $a, $b)>;
  def : Pat<(zip_high type:$a, $b), (!cast<Instruction>("UNPCKH" # NAME # "r_Y") $a, $b)>;
}
defm PS : WideFloats<v8f32>;
defm PD : WideFloats<v4f64>;

def : Pat<(v8f32 (sitofp v8i32:$a)), (CVTDQ2PS_Y $a)>;
def : Pat<(v8i32 (fptosi v8f32:$a)), (CVTTPS2DQ_Y $a)>;
def : Pat<(sign_bits v32i8:$a), (PMOVMSKB_Y $a)>;
def : Pat<(sign_bits v8i32:$a), (MOVMSKPS_Y $a)>;
def : Pat<(sign_bits v4i64:$a), (MOVMSKPD_Y $a)>;

//===--- Shuffles ---===//

foreach o = [Operator<zip_low, "PUNPCKL">, Operator<zip_high, "PUNPCKH">] in
  foreach lanes = ["BW", "WD", "DQ", "QDQ"] in
    def : Doubled<o.Op, Lanes<!substr(lanes, 0, 1)>.Type, !cast<Instruction>(o.Name # lanes)>;

def eight_dwords : TypeSet<[v8i32, v8f32]>;
def four_quadwords : TypeSet<[v4i64, v4f64]>;
def for_both_halves : Transform<[{ (value & 1 | value >> 3 & 2) * 5 }]>;

// Within halves. Any others are blends, or take their lanes or bytes from a table.
let Priority = 1 in
  def : Pat<(shuffle eight_dwords:$a, ?, Picks<0x3333, 0x4444, 0>:$m),
            (VPERMILPSi_Y $a, (four_places $m))>;
def : Pat<(shuffle eight_dwords:$a, $b, Picks<0x7733, 0x4444, 0x4400>:$m),
          (SHUFPS_Y $a, $b, (four_places $m))>;
def : Pat<(shuffle four_quadwords:$a, ?, Picks<0x11, 0x22, 0x00>:$m),
          (VPERMILPDi_Y $a, (for_both_halves $m))>;
def : Pat<(shuffle four_quadwords:$a, $b, Picks<0x31, 0x22, 0x20>:$m),
          (SHUFPD_Y $a, $b, (for_both_halves $m))>;

def : Pat<(blend_lanes eight_dwords:$a, $b, UImm<8>:$bits), (BLENDPSr_Y $a, $bits, $b)>;
def : Pat<(blend_lanes four_quadwords:$a, $b, UImm<4>:$bits), (BLENDPDr_Y $a, $bits, $b)>;
def : Pat<(blend_lanes v8i32:$a, $b, UImm<8>:$bits), (VPBLENDD_Y $a, $b, $bits)>;
def : Pat<(pick_lanes v8i32:$table, $indices), (VPERMD_Y $indices, $table)>;

// Without AVX2, only memory is broadcast.
def : Pat<(v8f32 (splat f32:$x)),
          (VINSERTF128_Y (AS_WIDE (PSHUFD (AS_VECTOR $x), 0):$half), $half, 1)>;
def : Pat<(v4f64 (splat f64:$x)),
          (VINSERTF128_Y (AS_WIDE (PSHUFD (AS_VECTOR $x), 0x44):$half), $half, 1)>;
