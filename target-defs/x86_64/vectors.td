// 128-bit vectors, and `fp128`, which only travels in their registers. No load folds into an
// operation, since SSE would need it aligned.

def : PatternsOf<["vectors.td"]>;

def any128 : TypeSet<[anyvector, f128]>;
def four_lanes : TypeSet<[v4i32, v4f32]>;
def two_lanes : TypeSet<[v2i64, v2f64]>;

//===--- Moves and bits ---===//

defm MOVUPS : SseMove<"movups", NP, VR, any128, 128>;
defm MOVD : SseTransfer<"movd", L, VR>;
defm MOVQ : SseTransfer<"movq", Q, VR>;
let OtherEncodings = [Reversed<NP, [0x0f, 0x29]>] in
  def MOVAPS : SseUnary<"movaps", NP, 0x28, VR>, Gives<(seq $rm)>;
def VZERO : SseConstant<"xorps", NP, 0x57, VR>, Gives<(seq 0)>;
def VONES : SseConstant<"pcmpeqd", P66, 0x76, VR>, Gives<(seq -1)>;
def VSELECT : SseSelect<VR, MOVAPS>;

def : Moves<VR, [(MOVAPS $dst, $src)], [(MOVUPSmr slot, $reg)], [(MOVUPSrm $reg, slot)]>;

def : Pat<(any128 0), (VZERO)>;
def : Pat<(intvector -1), (VONES)>;
def : Pat<(any128 (bitcast any128:$a)), (seq $a)>;
def : Pat<(select $c, any128:$yes, $no), (seq (CMP8ri $c, 0), (VSELECT $no, $yes))>;

// A scalar as the low lane of a vector, or the reverse.
class Reinterpret<RegisterClass to, RegisterClass from>
    : Macro<(outs to:$dst), (ins from:$src),
            [Case<(same $dst, $src), []>, Always<[(MOVAPS $dst, $src)]>]>;
def AS_VECTOR : Reinterpret<VR, FPR>;
def AS_SCALAR : Reinterpret<FPR, VR>;

//===--- Operations that are one instruction ---===//

multiclass Lanewise<string name, int opcode, Operation op, Types type, Prefixes prefixes = P66,
                    list<dag> effects = []> {
  def "" : SseBinary<name, prefixes, opcode, VR, op.Commutative>,
           Doing<!if(!empty(effects), ?, effects)>;
  def : Pat<(op type:$a, $b), (!cast<Instruction>(NAME) $a, $b)>;
}
// One that does just `op` at the type `own`, and so serves `types`.
multiclass OnLanes<string name, int opcode, Operation op, ValueType own, Types types = own>
    : Lanewise<name, opcode, op, types, P66, OfTwo<own, (op $a, $b)>.Does>;
multiclass OnFloatLanes<string name, int opcode, Operation op, ValueType type, Prefixes prefixes>
    : Lanewise<name, opcode, op, type, prefixes, OfTwo<type, SseArithmetic<type, op>.Value>.Does>;

defm PAND : OnLanes<"pand", 0xdb, and, v2i64, intvector>;
defm POR  : OnLanes<"por",  0xeb, or,  v2i64, intvector>;
defm PXOR : OnLanes<"pxor", 0xef, xor, v2i64, intvector>;
def PANDN : SseBinary<"pandn", P66, 0xdf, VR>, Gives<(and (xor $old, -1), $rm)>;

defm PADDB   : OnLanes<"paddb",   0xfc, add,      v16i8>;
defm PADDW   : OnLanes<"paddw",   0xfd, add,      v8i16>;
defm PADDD   : OnLanes<"paddd",   0xfe, add,      v4i32>;
defm PADDQ   : OnLanes<"paddq",   0xd4, add,      v2i64>;
defm PSUBB   : OnLanes<"psubb",   0xf8, sub,      v16i8>;
defm PSUBW   : OnLanes<"psubw",   0xf9, sub,      v8i16>;
defm PSUBD   : OnLanes<"psubd",   0xfa, sub,      v4i32>;
defm PSUBQ   : OnLanes<"psubq",   0xfb, sub,      v2i64>;
defm PMULLW  : OnLanes<"pmullw",  0xd5, mul,      v8i16>;
defm PADDSB  : OnLanes<"paddsb",  0xec, sadd_sat, v16i8>;
defm PADDSW  : OnLanes<"paddsw",  0xed, sadd_sat, v8i16>;
defm PADDUSB : OnLanes<"paddusb", 0xdc, uadd_sat, v16i8>;
defm PADDUSW : OnLanes<"paddusw", 0xdd, uadd_sat, v8i16>;
defm PSUBSB  : OnLanes<"psubsb",  0xe8, ssub_sat, v16i8>;
defm PSUBSW  : OnLanes<"psubsw",  0xe9, ssub_sat, v8i16>;
defm PSUBUSB : OnLanes<"psubusb", 0xd8, usub_sat, v16i8>;
defm PSUBUSW : OnLanes<"psubusw", 0xd9, usub_sat, v8i16>;
defm PMINUB  : OnLanes<"pminub",  0xda, umin,     v16i8>;
defm PMAXUB  : OnLanes<"pmaxub",  0xde, umax,     v16i8>;
defm PMINSW  : OnLanes<"pminsw",  0xea, smin,     v8i16>;
defm PMAXSW  : OnLanes<"pmaxsw",  0xee, smax,     v8i16>;

defm PCMPEQB : OnLanes<"pcmpeqb", 0x74, lanes_eq,  v16i8>;
defm PCMPEQW : OnLanes<"pcmpeqw", 0x75, lanes_eq,  v8i16>;
defm PCMPEQD : OnLanes<"pcmpeqd", 0x76, lanes_eq,  v4i32>;
defm PCMPGTB : OnLanes<"pcmpgtb", 0x64, lanes_sgt, v16i8>;
defm PCMPGTW : OnLanes<"pcmpgtw", 0x65, lanes_sgt, v8i16>;
defm PCMPGTD : OnLanes<"pcmpgtd", 0x66, lanes_sgt, v4i32>;

defm PUNPCKLBW  : OnLanes<"punpcklbw",  0x60, zip_low,  v16i8>;
defm PUNPCKLWD  : OnLanes<"punpcklwd",  0x61, zip_low,  v8i16>;
defm PUNPCKLDQ  : OnLanes<"punpckldq",  0x62, zip_low,  v4i32, four_lanes>;
defm PUNPCKLQDQ : OnLanes<"punpcklqdq", 0x6c, zip_low,  v2i64, two_lanes>;
defm PUNPCKHBW  : OnLanes<"punpckhbw",  0x68, zip_high, v16i8>;
defm PUNPCKHWD  : OnLanes<"punpckhwd",  0x69, zip_high, v8i16>;
defm PUNPCKHDQ  : OnLanes<"punpckhdq",  0x6a, zip_high, v4i32, four_lanes>;
defm PUNPCKHQDQ : OnLanes<"punpckhqdq", 0x6d, zip_high, v2i64, two_lanes>;

multiclass LaneShift<string name, int opcode, int digit, Operation op, ValueType type,
                     int laneBits> {
  defvar each = !cond(!eq(op, lanes_shl): shl, !eq(op, lanes_lshr): lshr, true: ashr);
  def "" : SseShift<name, opcode, digit, VR>, ShiftsLanes<type, laneBits, each>;
  def : Pat<(op type:$a, Imm<1, !sub(laneBits, 1)>:$count), (!cast<Instruction>(NAME) $a, $count)>;
}
defm PSRLW : LaneShift<"psrlw", 0x71, 2, lanes_lshr, v8i16, 16>;
defm PSRAW : LaneShift<"psraw", 0x71, 4, lanes_ashr, v8i16, 16>;
defm PSLLW : LaneShift<"psllw", 0x71, 6, lanes_shl,  v8i16, 16>;
defm PSRLD : LaneShift<"psrld", 0x72, 2, lanes_lshr, v4i32, 32>;
defm PSRAD : LaneShift<"psrad", 0x72, 4, lanes_ashr, v4i32, 32>;
defm PSLLD : LaneShift<"pslld", 0x72, 6, lanes_shl,  v4i32, 32>;
defm PSRLQ : LaneShift<"psrlq", 0x73, 2, lanes_lshr, v2i64, 64>;
defm PSLLQ : LaneShift<"psllq", 0x73, 6, lanes_shl,  v2i64, 64>;

multiclass PackedFloats<string suffix, ValueType type, Prefixes prefixes, Instruction left,
                        Instruction right, int signBit> {
  defm ADD#NAME : OnFloatLanes<"add" # suffix, 0x58, fadd, type, prefixes>;
  defm MUL#NAME : OnFloatLanes<"mul" # suffix, 0x59, fmul, type, prefixes>;
  defm SUB#NAME : OnFloatLanes<"sub" # suffix, 0x5c, fsub, type, prefixes>;
  defm DIV#NAME : OnFloatLanes<"div" # suffix, 0x5e, fdiv, type, prefixes>;
  def SQRT#NAME : SseUnary<"sqrt" # suffix, prefixes, 0x51, VR>,
                  OfOne<type, type, SquareRoot<type>.Value>;
  def : Pat<(sqrt type:$a), (!cast<Instruction>("SQRT" # NAME) $a)>;
  def : Pat<(fneg type:$a), (PXOR $a, (left (VONES), signBit))>;
  def : Pat<(fabs type:$a), (PAND $a, (right (VONES), 1))>;
  foreach number = 0...2 in {
    defvar predicate = maskPredicates[number];
    defvar test = maskTests[number];
    def CMP#!toupper(predicate)#NAME : SseCompare<"cmp" # predicate # suffix, prefixes, number, VR>,
                                       OfTwo<type, (sext (test $a, $b))>;
    def : Pat<(!cast<Operation>("lanes_o" # predicate) type:$a, $b),
              (!cast<Instruction>("CMP" # !toupper(predicate) # NAME) $a, $b)>;
  }
}
defm PS : PackedFloats<"ps", v4f32, NP, PSLLD, PSRLD, 31>;
defm PD : PackedFloats<"pd", v2f64, P66, PSLLQ, PSRLQ, 63>;

defvar truncatedLanes = AsInteger<v4f32, v4i32, 32>.Value;
def CVTDQ2PS : SseUnary<"cvtdq2ps", NP, 0x5b, VR>, OfOne<v4i32, v4f32, (sitofp $a)>;
def CVTTPS2DQ : SseUnary<"cvttps2dq", PF3, 0x5b, VR>, OfOne<v4f32, v4i32, truncatedLanes>;

//===--- Shuffles ---===//

class WithSelector<string name, Prefixes prefixes, int opcode, dag results, dag inputs>
    : Instruction<results, !con(inputs, (ins uimm8:$imm)), name # "\t$$$imm, %$rm, %$reg",
                  [Direct<prefixes, [0x0f, opcode], [Imm8]>]>, SseEntry<name, prefixes, opcode>;

def PSHUFD  : WithSelector<"pshufd",  P66, 0x70, (outs VR:$reg), (ins VR:$rm)>,
              OfOne<v4i32, v4i32, ChosenLanes<!listsplat((seq $a), 4), 2>.Value>;
def PSHUFLW : WithSelector<"pshuflw", PF2, 0x70, (outs VR:$reg), (ins VR:$rm)>,
              Gives<(join (slice $rm, 64, 64), ChosenWords<0>.Value)>;
def PSHUFHW : WithSelector<"pshufhw", PF3, 0x70, (outs VR:$reg), (ins VR:$rm)>,
              Gives<(join ChosenWords<64>.Value, (slice $rm, 0, 64))>;
def PEXTRW : WithSelector<"pextrw", P66, 0xc5, (outs GPR32:$reg), (ins VR:$rm)>,
             Gives<(zext (extractelement (v8i16 $rm), (and $imm, 7)))>;
let Constraints = "$reg = $old" in {
  def SHUFPS : WithSelector<"shufps", NP,  0xc6, (outs VR:$reg), (ins VR:$old, VR:$rm)>,
               OfTwo<v4i32, ChosenLanes<[(seq $a), (seq $a), (seq $b), (seq $b)], 2>.Value>;
  def SHUFPD : WithSelector<"shufpd", P66, 0xc6, (outs VR:$reg), (ins VR:$old, VR:$rm)>,
               OfTwo<v2i64, ChosenLanes<[(seq $a), (seq $b)], 1>.Value>;
  def PINSRW : WithSelector<"pinsrw", P66, 0xc4, (outs VR:$reg), (ins VR:$old, GPR32:$rm)>,
               Gives<(v8i16 (insertelement $old, $rm, (and $imm, 7)))>;
}
let OtherEncodings = [Reversed<PF3, [0x0f, 0x11]>] in
  def MOVSSrr : SseBinary<"movss", PF3, 0x10, VR>, LowOfTwo<i32, (seq $b)>;
let OtherEncodings = [Reversed<PF2, [0x0f, 0x11]>] in
  def MOVSDrr : SseBinary<"movsd", PF2, 0x10, VR>, LowOfTwo<i64, (seq $b)>;

// The masks of `shuffle` whose bits under `sources`, which say what vector each lane comes from,
// are as given.
class Picks<int max, int sources, int wanted> : Imm<wanted, max> {
  let Predicate = "value & " # sources # " == " # wanted;
}

// Selectors, from the four bits that a mask has for each lane.
def four_places
    : Transform<[{ value & 3 | value >> 2 & 0xc | value >> 4 & 0x30 | value >> 6 & 0xc0 }]>;
def two_places : Transform<[{ value & 1 | value >> 3 & 2 }]>;
def low_places_twice : Transform<[{ (value & 3 | value >> 2 & 0xc) * 0x11 }]>;
def high_places_twice : Transform<[{ (value >> 8 & 3 | value >> 10 & 0xc) * 0x11 }]>;
def four_sources
    : Transform<[{ 0x44 | value >> 1 & 2 | value >> 3 & 8 | value >> 5 & 0x20 | value >> 7 & 0x80 }]>;

// SHUFPS takes two lanes of each input. Any other shuffle first gathers candidates for each half.
def : Pat<(shuffle four_lanes:$a, $b, UImm<16>:$m),
          (SHUFPS (SHUFPS $a, $b, (low_places_twice $m)), (SHUFPS $a, $b, (high_places_twice $m)),
                  (four_sources $m))>;
let Priority = 1 in
  def : Pat<(shuffle four_lanes:$a, ?, Picks<0x3333, 0x4444, 0>:$m),
            (PSHUFD $a, (four_places $m))>;
let Priority = 2 in
  def : Pat<(shuffle four_lanes:$a, $b, Picks<0x7733, 0x4444, 0x4400>:$m),
            (SHUFPS $a, $b, (four_places $m))>;
let Priority = 3 in
  def : Pat<(shuffle four_lanes:$a, $b, Picks<0x3377, 0x4444, 0x0044>:$m),
            (SHUFPS $b, $a, (four_places $m))>;

// If only one half has lanes of both inputs, only that needs candidates. `whole` is the other's
// source, as its bits of the mask.
class MixesHalf<int half, int whole> : Imm<0, 0x7777> {
  let Predicate = "(value >> " # !mul(8, half) # " & 0x44).count_ones() == 1 && value >> "
                  # !sub(8, !mul(8, half)) # " & 0x44 == " # whole;
  let Examples = !foreach(mixed, [0x04, 0x51, 0x27],
                          !if(half, !or(!shl(mixed, 8), whole), !or(!shl(whole, 8), mixed)));
}
def sources_then_places
    : Transform<[{ 4 | value >> 1 & 2 | value >> 3 & 8 | value >> 4 & 0x30 | value >> 6 & 0xc0 }]>;
def places_then_sources
    : Transform<[{ value & 3 | value >> 2 & 0xc | 0x40 | value >> 5 & 0x20 | value >> 7 & 0x80 }]>;
multiclass HalfMixed<int whole, dag source> {
  def : Pat<(shuffle four_lanes:$a, $b, MixesHalf<0, whole>:$m),
            (SHUFPS (SHUFPS $a, $b, (low_places_twice $m)), source, (sources_then_places $m))>;
  def : Pat<(shuffle four_lanes:$a, $b, MixesHalf<1, whole>:$m),
            (SHUFPS source, (SHUFPS $a, $b, (high_places_twice $m)), (places_then_sources $m))>;
}
defm : HalfMixed<0x00, (seq $a)>;
defm : HalfMixed<0x44, (seq $b)>;

def : Pat<(shuffle two_lanes:$a, ?, Picks<0x11, 0x22, 0x00>:$m), (SHUFPD $a, $a, (two_places $m))>;
def : Pat<(shuffle two_lanes:$a, $b, Picks<0x31, 0x22, 0x20>:$m), (SHUFPD $a, $b, (two_places $m))>;
let Priority = 1 in {
  def : Pat<(shuffle two_lanes:$a, $b, Picks<0x13, 0x22, 0x02>:$m),
            (SHUFPD $b, $a, (two_places $m))>;
  def : Pat<(shuffle ?, two_lanes:$b, Picks<0x33, 0x22, 0x22>:$m),
            (SHUFPD $b, $b, (two_places $m))>;
}

def : Pat<(shuffle v8i16:$a, ?, 0x01234567), (PSHUFD (PSHUFHW (PSHUFLW $a, 0x1b), 0x1b), 0x4e)>;

// The packs saturate, so each lane is first made to fit.
def PACKSSWB : SseBinary<"packsswb", P66, 0x63, VR>, OfTwo<v8i16, signedBytes>;
def PACKUSWB : SseBinary<"packuswb", P66, 0x67, VR>, OfTwo<v8i16, unsignedBytes>;
def PACKSSDW : SseBinary<"packssdw", P66, 0x6b, VR>, OfTwo<v4i32, signedWords>;
def : Pat<(unzip_even v16i8:$a, $b),
          (PACKUSWB (PAND $a, (PSRLW (VONES), 8):$low), (PAND $b, $low))>;
def : Pat<(unzip_even v8i16:$a, $b),
          (PACKSSDW (PSRAD (PSLLD $a, 16), 16), (PSRAD (PSLLD $b, 16), 16))>;
def : Pat<(unzip_even v4i32:$a, $b), (SHUFPS $a, $b, 0x88)>;
def : Pat<(unzip_odd v16i8:$a, $b), (PACKUSWB (PSRLW $a, 8), (PSRLW $b, 8))>;
def : Pat<(unzip_odd v8i16:$a, $b), (PACKSSDW (PSRAD $a, 16), (PSRAD $b, 16))>;
def : Pat<(unzip_odd v4i32:$a, $b), (SHUFPS $a, $b, 0xdd)>;

// One vector twice, as a short result has it.
def : Pat<(unzip_even v16i8:$a, $a), (PACKUSWB (PAND (PSRLW (VONES), 8), $a):$low, $low)>;
def : Pat<(unzip_odd v16i8:$a, $a), (PACKUSWB (PSRLW $a, 8):$high, $high)>;
def : Pat<(unzip_even v8i16:$a, $a), (PSHUFD (PSHUFHW (PSHUFLW $a, 0xe8), 0xe8), 0x88)>;
def : Pat<(unzip_odd v8i16:$a, $a), (PACKSSDW (PSRAD $a, 16):$high, $high)>;
let Priority = 1 in {
  def : Pat<(unzip_even v4i32:$a, $a), (PSHUFD $a, 0x88)>;
  def : Pat<(unzip_odd v4i32:$a, $a), (PSHUFD $a, 0xdd)>;
}

class GathersSigns<ValueType type> : OfOne<type, i64, (sign_bits $a)>;
def PMOVMSKB : SseUnary<"pmovmskb", P66, 0xd7, GPR32, VR>, GathersSigns<v16i8>;
def MOVMSKPS : SseUnary<"movmskps", NP, 0x50, GPR32, VR>, GathersSigns<v4i32>;
def MOVMSKPD : SseUnary<"movmskpd", P66, 0x50, GPR32, VR>, GathersSigns<v2i64>;
def : Pat<(sign_bits v8i16:$a), (PMOVMSKB (PACKSSWB $a, (VZERO)))>;

//===--- Single lanes ---===//

def half_index : Transform<[{ value >> 1 }]>;
def byte_shift : Transform<[{ (value & 1) * 8 }]>;
// Selectors for PSHUFD: a 64-bit lane in both halves, and a 32-bit lane swapped with lane 0.
def both_halves : Transform<[{ 0x44 + value * 0xaa }]>;
def swap_with_first : Transform<[{ 0xe4 ^ value ^ value << 2 * value }]>;

def INSERT_HALF : Macro<(outs VR:$dst), (ins VR:$old, VR:$half, UImm<1>:$lane),
                        [Case<(when 0:$lane), [(MOVSDrr $dst, $half)]>,
                         Always<[(PUNPCKLQDQ $dst, $half)]>]> { let Constraints = "$dst = $old"; }

// `enter` and `leave` take a scalar to the low lane and back.
multiclass FourLanes<ValueType vector, ValueType lane, Instruction enter, Instruction leave> {
  def : Pat<(vector (splat lane:$x)), (PSHUFD (enter $x), 0)>;
  def : Pat<(lane (extractelement vector:$a, 0)), (leave $a)>;
  def : Pat<(lane (extractelement vector:$a, UImm<2>:$i)), (leave (PSHUFD $a, $i))>;
  def : Pat<(insertelement vector:$a, lane:$x, 0), (MOVSSrr $a, (enter $x))>;
  def : Pat<(insertelement vector:$a, lane:$x, 1), (SHUFPS (PUNPCKLQDQ (enter $x), $a), $a, 0xe2)>;
  def : Pat<(insertelement vector:$a, lane:$x, 2),
            (SHUFPS $a, (SHUFPS (enter $x), $a, 0xf0), 0x84)>;
  def : Pat<(insertelement vector:$a, lane:$x, 3),
            (SHUFPS $a, (SHUFPS (enter $x), $a, 0xa0), 0x24)>;
  def : Pat<(insertelement vector:$a, lane:$x, UImm<2>:$i),
            (PSHUFD (MOVSSrr (PSHUFD $a, (swap_with_first $i)), (enter $x)), (swap_with_first $i))>;
  def : Pat<(insertelement (insertelement (insertelement (insertelement vector, lane:$w, 0),
                                                         $x, 1), $y, 2), $z, 3),
            (PUNPCKLQDQ (PUNPCKLDQ (enter $w), (enter $x)), (PUNPCKLDQ (enter $y), (enter $z)))>;
}
multiclass TwoLanes<ValueType vector, ValueType lane, Instruction enter, Instruction leave> {
  def : Pat<(vector (splat lane:$x)), (PSHUFD (enter $x), 0x44)>;
  def : Pat<(lane (extractelement vector:$a, 0)), (leave $a)>;
  def : Pat<(lane (extractelement vector:$a, UImm<1>:$i)), (leave (PSHUFD $a, (both_halves $i)))>;
  def : Pat<(insertelement vector:$a, lane:$x, UImm<1>:$i), (INSERT_HALF $a, (enter $x), $i)>;
  def : Pat<(insertelement (insertelement vector, lane:$x, 0), $y, 1),
            (PUNPCKLQDQ (enter $x), (enter $y))>;
}
defm : FourLanes<v4i32, i32, MOVD_TO, MOVD_FROM>;
defm : FourLanes<v4f32, f32, AS_VECTOR, AS_SCALAR>;
defm : TwoLanes<v2i64, i64, MOVQ_TO, MOVQ_FROM>;
defm : TwoLanes<v2f64, f64, AS_VECTOR, AS_SCALAR>;

// A load or a move from a general register clears the other lanes.
multiclass FirstLane<ValueType vector, ValueType lane, Instruction reads, Instruction writes> {
  def : Pat<(insertelement (vector 0), (lane loaded), 0), (reads $address)>;
  def : Pat<(store (lane (extractelement vector:$a, 0)), Memory:$address), (writes $address, $a)>;
}
defm VMOVSS : SseAccess<"movss", PF3, VR, 32>;
defm VMOVSD : SseAccess<"movsd", PF2, VR, 64>;
defm : FirstLane<v4i32, i32, VMOVSSrm, VMOVSSmr>;
defm : FirstLane<v4f32, f32, VMOVSSrm, VMOVSSmr>;
defm : FirstLane<v2i64, i64, VMOVSDrm, VMOVSDmr>;
defm : FirstLane<v2f64, f64, VMOVSDrm, VMOVSDmr>;
def : Pat<(insertelement (v4i32 0), i32:$x, 0), (MOVD_TO $x)>;
def : Pat<(insertelement (v2i64 0), i64:$x, 0), (MOVQ_TO $x)>;
def : Pat<(insertelement (insertelement (v4i32 0), i32:$x, 0), $y, 1),
          (PUNPCKLDQ (MOVD_TO $x), (MOVD_TO $y))>;

def : Pat<(v8i16 (splat i16:$x)), (PSHUFD (PSHUFLW (MOVD_TO $x), 0), 0)>;
def : Pat<(v16i8 (splat i8:$x)), (PSHUFD (PSHUFLW (PUNPCKLBW (MOVD_TO $x):$low, $low), 0), 0)>;
def : Pat<(i16 (extractelement v8i16:$a, UImm<3>:$i)), (PEXTRW $a, $i)>;
def : Pat<(i8 (extractelement v16i8:$a, Imm<0, 14, 2>:$i)), (PEXTRW $a, (half_index $i))>;
def : Pat<(i8 (extractelement v16i8:$a, UImm<4>:$i)),
          (SHR32ri (PEXTRW $a, (half_index $i)), (byte_shift $i))>;
def : Pat<(insertelement v8i16:$a, i16:$x, UImm<3>:$i), (PINSRW $a, $x, $i)>;

//===--- What SSE2 lacks ---===//

def PMULUDQ : SseBinary<"pmuludq", P66, 0xf4, VR, commutes = 1>,
              OfTwo<v2i64, (mul (and $a, 0xffffffff), (and $b, 0xffffffff))>;
def : Pat<(mul v4i32:$a, $b),
          (PUNPCKLDQ (PSHUFD (PMULUDQ $a, $b), 0xe8),
                     (PSHUFD (PMULUDQ (PSHUFD $a, 0xf5), (PSHUFD $b, 0xf5)), 0xe8))>;
def : Pat<(mul v2i64:$a, $b),
          (PADDQ (PSLLQ (PADDQ (PMULUDQ (PSRLQ $a, 32), $b), (PMULUDQ (PSRLQ $b, 32), $a)), 32),
                 (PMULUDQ $a, $b))>;

def : Pat<(lanes_eq v2i64:$a, $b), (PAND (PCMPEQD $a, $b):$halves, (PSHUFD $halves, 0xb1))>;
// Where the upper halves are equal, the borrow from the lower ones decides.
def : Pat<(lanes_sgt v2i64:$a, $b),
          (PSHUFD (POR (PAND (PCMPEQD $a, $b), (PSUBQ $b, $a)), (PCMPGTD $a, $b)), 0xf5)>;

def : Pat<(umin v8i16:$a, $b), (PSUBW $a, (PSUBUSW $a, $b))>;
def : Pat<(umax v8i16:$a, $b), (PADDW (PSUBUSW $a, $b), $b)>;
def : Pat<(abs v16i8:$a), (PMINUB (PSUBB (VZERO), $a), $a)>;
def : Pat<(abs v8i16:$a), (PMAXSW (PSUBW (VZERO), $a), $a)>;
def : Pat<(abs v4i32:$a), (PSUBD (PXOR $a, (PSRAD $a, 31):$sign), $sign)>;

multiclass MinMax<Operation min, Operation max, ValueType type, dag isGreater> {
  defvar difference = (PAND (PXOR $a, $b), isGreater);
  def : Pat<(min type:$a, $b), (PXOR difference, $a)>;
  def : Pat<(max type:$a, $b), (PXOR difference, $b)>;
}
defvar unsignedGreater = (PCMPGTD (PXOR $a, (PSLLD (VONES), 31):$signs), (PXOR $b, $signs));
defm : MinMax<smin, smax, v16i8, (PCMPGTB $a, $b)>;
defm : MinMax<smin, smax, v4i32, (PCMPGTD $a, $b)>;
defm : MinMax<umin, umax, v4i32, unsignedGreater>;
