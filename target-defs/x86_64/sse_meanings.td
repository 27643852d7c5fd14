// What the instructions do that came after SSE2, and those of SSE2 that only intrinsics use.

// For those whose meaning the core operations cannot say briefly.
def Unstated : Doing<?>;

class SameLanes<ValueType type, Operation op> : OfTwo<type, (op $a, $b)>;

//===--- Moving lanes ---===//

class Shuffled<ValueType type, int picks> : OfTwo<type, (shuffle $a, $b, picks)>;
class Duplicated<ValueType type, int picks> : OfOne<type, type, (shuffle $a, $a, picks)>;

def ChoosesBytes : OfTwo<v16i8, (select (icmp_slt $b, 0), 0, (pick_bytes $a, (and $b, 15)))>;

// `$imm` counts bytes, and may be beyond all of them.
defvar shiftedBits = (and (shl (i128 $imm), 3), 127);
class ShiftsBytes<Operation op>
    : Gives<(i128 (select (icmp_ult (i32 $imm), 16), (op $old, shiftedBits), 0))>;
def AlignsBytes
    : Gives<(i128 (select (icmp_ult (i32 $imm), 16), (fshr $old, $rm, shiftedBits),
                          (select (icmp_ult (i32 $imm), 32), (lshr $old, shiftedBits), 0)))>;

class BlendsByBits<ValueType type> : OfTwo<type, (blend_lanes $a, $b, $imm)>;
// `$imm` has the lane to take, the lane to replace, and the lanes to clear.
def InsertsFloat
    : OfTwo<v4i32, (blend_lanes (insertelement $a, (extractelement $b, (and (lshr $imm, 6), 3)),
                                               (and (lshr $imm, 4), 3)), 0, $imm)>;
class BlendsBySign<ValueType type> : OfTwo<type, (select (icmp_slt (type $mask), 0), $b, $a)>;

//===--- Integers ---===//

// All of the low half of `$rm` is the count.
class ShiftsLanesBy<ValueType type, int width, Operation op>
    : Gives<(type (select (icmp_ult (i64 $rm), width),
                          (op $old, (splat (slice (and (i64 $rm), !sub(width, 1)), 0, width))),
                          !if(!eq(op, ashr), (ashr $old, !sub(width, 1)), (seq 0))))>;
class ShiftsEachLane<ValueType type, int width, Operation op>
    : OfTwo<type, (select (icmp_ult $b, width), (op $a, (and $b, !sub(width, 1))),
                          !if(!eq(op, ashr), (ashr $a, !sub(width, 1)), (seq 0)))>;

// Each even lane with the next, of `$old` and then of `$rm`. `pair` has lanes of twice the width.
class Horizontal<ValueType type, ValueType pair, int width, dag value>
    : Doing<[(seq (type (unzip_even $old, $rm)):$a,
                  (type (unzip_even (bitcast (lshr (pair $old), width)),
                                    (bitcast (lshr (pair $rm), width)))):$b),
             (set result, (type value))]>;
class AcrossWords<Operation op> : Horizontal<v8i16, v4i32, 16, (op $a, $b)>;
class AcrossDwords<Operation op> : Horizontal<v4i32, v2i64, 32, (op $a, $b)>;

class TakesSigns<ValueType type>
    : OfTwo<type, (select (icmp_slt $b, 0), (sub 0, $a), (select (icmp_eq $b, 0), 0, $a))>;

// Bits 15 to 30 of the product, rounded.
def RoundsProducts
    : OfTwo<v8i16, (trunc (lshr (add (lanes 8, i32, (mul (sext $a), (sext $b))), 0x4000), 15))>;
def SumsByteProducts : OfTwo<v8i16, (sadd_sat (mul (and $a, 255), (ashr (shl $b, 8), 8)),
                                              (mul (lshr $a, 8), (ashr $b, 8)))>;
def MultipliesSigned : OfTwo<v2i64, (mul (ashr (shl $a, 32), 32), (ashr (shl $b, 32), 32))>;

def TestsAllBits
    : Doing<[(seq (i128 $reg):$a, (i128 $rm):$b), (set FlagZ, (icmp_eq (and $a, $b), 0)),
             (set FlagC, (icmp_eq (and (xor $a, -1), $b), 0))]
            # !foreach(flag, [FlagO, FlagS, FlagA, FlagP], (set flag, 0))>;

//===--- Floats ---===//

class ComparesFloats<ValueType type> : Doing<[(seq (type $reg):$a, (type $rm):$b)] # floatFlags>;

// The even lanes are differences, and the odd ones sums.
class AddsAndSubtracts<ValueType type, int oddLanes>
    : OfTwo<type, (blend_lanes SseArithmetic<type, fsub>.Value, SseArithmetic<type, fadd>.Value,
                               oddLanes)>;
class AcrossFloats<ValueType type, int even, int odd, Operation op>
    : Doing<[(seq (type (shuffle $old, $rm, even)):$a, (type (shuffle $old, $rm, odd)):$b),
             (set result, SseArithmetic<type, op>.Value)]>;

// Bit 2 of `$imm` asks for the mode of MXCSR, which is to the nearest. Else the low bits are the
// mode.
class Rounded<ValueType type> {
  defvar number = (and (i32 $imm), 7);
  dag Value = WithNan<type, (select (icmp_eq number, 1), (floor $a),
                                    (select (icmp_eq number, 2), (ceil $a),
                                            (select (icmp_eq number, 3), (ftrunc $a),
                                                    (roundeven $a)))), (seq $a)>.Value;
}
class RoundsLanes<ValueType type> : OfOne<type, type, Rounded<type>.Value>;
class RoundsLow<ValueType type>
    : Doing<[(seq (type $rm):$a), LowLane<type, Rounded<type>.Value, (seq $old)>.Write]>;

// Two lanes that are converted one by one, and zeros above them.
class ConvertsPair<ValueType from, ValueType to, dag value> : Doing<[]> {
  defvar lane = !foreach(low, [from.Bits, 0],
                         (seq (from (slice $rm, low, from.Bits)):$a, (to value)));
  let Does = [(seq lane[0]:$high, lane[1]:$low), (set result, (zext (join $high, $low)))];
}
