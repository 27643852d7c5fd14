// What the families of instructions do.

// A result of any type clears the rest of its register.
class Yields<ValueType type, dag value> : Gives<(zext (type value))>;
// The same, if there is a `value`.
class MayYield<ValueType type, dag value> : Doing<!if(!empty(value), ?, Yields<type, value>.Does)>;

class JumpsIf<dag test> : Doing<[(when test, (set PC, $target))]>;

// ---- Flags

foreach name = ["N", "Z", "C", "V"] in def Flag#name : State<1> { let Within = NZCV; }
def IsExclusive : State<1>;

// The flags of a logical result, with any others.
class SetsFlags<ValueType type, dag value, dag carry = (seq 0), dag overflow = (seq 0)>
    : Doing<[(set FlagN, (icmp_slt (type value):$outcome, 0)), (set FlagZ, (icmp_eq $outcome, 0)),
             (set FlagC, carry), (set FlagV, overflow)]>;
class AddsFlags<ValueType type, dag right>
    : SetsFlags<type, (add $rn, right), (uaddo (type $rn), right), (saddo (type $rn), right)>;
class SubtractsFlags<ValueType type, dag right>
    : SetsFlags<type, (sub $rn, right), (icmp_uge (type $rn), right), (ssubo (type $rn), right)>;
class ComparesFloats<ValueType type, dag right>
    : Doing<[(set FlagN, (fcmp_olt (type $rn):$left, right)), (set FlagZ, (fcmp_oeq $left, right)),
             (set FlagC, (fcmp_uge $left, right)), (set FlagV, (fcmp_uno $left, right))]>;

// Whether the condition with a number holds. An odd one is the opposite of that before it.
class ConditionHolds<int number> {
  defvar even = [(seq FlagZ), (seq FlagC), (seq FlagN), (seq FlagV), (and FlagC, (xor FlagZ, 1)),
                 (icmp_eq FlagN, FlagV), (and (icmp_eq FlagN, FlagV), (xor FlagZ, 1))];
  dag Test = (xor even[!srl(number, 1)], !and(number, 1));
}

// ---- Floats, in the rounding mode that compiled code has

class Fraction<ValueType type> {
  int Bits = !cond(!eq(type, f16): 10, !or(!eq(type, f32), !eq(type, v4f32)): 23, true: 52);
  // The NaN that an invalid operation makes, and the infinity below it.
  int DefaultNan = !cond(!eq(Bits, 10): 0x7e00, !eq(Bits, 23): 0x7fc00000,
                         true: 0x7ff8000000000000);
  int Infinity = !xor(DefaultNan, !shl(1, !sub(Bits, 1)));
}

// The NaN that an operation passes on: its first signalling operand, or else its first quiet one,
// or else 0. An addend counts as the first, but not if it is quiet and the product is invalid.
class FirstNan<ValueType type, dag value> {
  defvar given = !foreach(at, !range(!size(value)),
                          !if(!initialized(!getdagname(value, at)),
                              !dag(type, ?, [!getdagname(value, at)]),
                              (type !getdagarg<dag>(value, at))));
  defvar isFused = !eq(!size(given), 3);
  defvar lastFirst = !foreach(at, !if(isFused, [1, 0, 2], !range(!sub(!size(given), 1), -1, -1)),
                              given[at]);
  defvar quiet = !foldl((type 0), lastFirst, later, each,
                        (select (fcmp_uno each, each), each, later));
  defvar factors = !foreach(each, given, (fabs each));
  defvar isInvalid = !if(isFused,
                         (and (icmp_eq (umin factors[0], factors[1]), 0),
                              (icmp_eq (umax factors[0], factors[1]), Fraction<type>.Infinity)),
                         (seq));
  dag Value = !foldl(!if(isFused, (select isInvalid, 0, quiet), quiet), lastFirst, later, each,
                     (select (signals each), each, later));
}

// What an operation gives with FPCR.DN clear. Those in `num` pass over a quiet NaN only.
class Rounds<ValueType type, dag value> {
  defvar name = !cast<string>(!getdagop<Operation>(value));
  defvar isNan = !if(!match(name, "num$"),
                     (or (fcmp_uno $value, $value),
                         (or (signals (type $rn)), (signals (type $rm)))),
                     (fcmp_uno $value, $value));
  defvar nan = (or FirstNan<type, value>.Value, Fraction<type>.DefaultNan);
  dag Value = !if(!match(name, "^(fabs|fneg|lanes_)"), value,
                  (seq (type value):$value, (type (select isNan, nan, $value))));
}

// A NaN in another format is quiet, and keeps its sign and the high bits of its fraction.
class Resized<ValueType to, ValueType from, dag source> {
  defvar old = (from source);
  defvar gained = !sub(Fraction<to>.Bits, Fraction<from>.Bits);
  defvar kept = !if(!gt(gained, 0), (join (slice old, 0, Fraction<from>.Bits), (sized gained, 0)),
                                    (slice old, !sub(0, gained), Fraction<to>.Bits));
  defvar sign = (slice old, !sub(from.Bits, 1), 1);
  defvar exponent = (sized !sub(!sub(to.Bits, 1), Fraction<to>.Bits), -1);
  dag Value = (to (select (fcmp_uno old, old),
                          (or (join sign, exponent, kept), Fraction<to>.DefaultNan),
                          !if(!gt(gained, 0), (fpext old), (fptrunc old))));
}
class Resizes<ValueType to, ValueType from> : Yields<to, Resized<to, from, (seq $rn)>.Value>;

// A conversion of `$rn`. One to an integer saturates.
class Converted<Operation op, ValueType from> {
  dag Value = !cond(!or(!eq(op, fptosi), !eq(op, fptoui)): (saturated (op (from $rn))),
                    !or(!eq(op, sitofp), !eq(op, uitofp), !eq(op, bitcast)): (op (from $rn)),
                    true: (seq));
}

// ---- Vectors

// A count is the signed low byte of its lane, and shifts right if it is negative.
class ShiftsLanes<ValueType type, int width, Operation right> {
  defvar count = (type (ashr (shl $rm, !sub(width, 8)), !sub(width, 8)));
  defvar rightward = (right (right $rn, 1), (umin (xor $count, -1), !sub(width, 1)));
  dag Value = (seq count:$count,
                   (select (icmp_slt $count, 0), rightward,
                           (select (icmp_ult $count, width), (shl $rn, $count), 0)));
}

// The lanes of `$rn` and `$rm` at some places among both, from the lowest up.
class Picks<int width, list<int> places> {
  defvar count = !div(128, width);
  dag Value = !dag(join, !foreach(at, !range(!sub(count, 1), -1, -1),
                                  (slice !if(!lt(places[at], count), (seq $rn), (seq $rm)),
                                         !mul(width, !and(places[at], !sub(count, 1))), width)), ?);
}
class Reverses<int width, int within>
    : Gives<Picks<width, !foreach(at, !range(!div(128, width)),
                                  !xor(at, !sub(!div(within, width), 1)))>.Value>;
