// What the families of instructions do.

// A result of any type clears the rest of its register.
class Yields<ValueType type, dag value> : Gives<(zext (type value))>;
// The same, if there is a `value`.
class MayYield<ValueType type, dag value> : Doing<!if(!empty(value), ?, Yields<type, value>.Does)>;

class JumpsIf<dag test> : Doing<[(when test, (set PC, $target))]>;

// ---- Flags

foreach name = ["N", "Z", "C", "V"] in def Flag#name : State<1>;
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

// What an operation on `$rn` and `$rm` gives, but for which quiet NaN that is.
class Rounds<ValueType type, dag value> {
  defvar name = !cast<string>(!getdagop<Operation>(value));
  defvar quiet = !if(!or(!eq(type, f32), !eq(type, v4f32)), 0x7fc00000, 0x7ff8000000000000);
  defvar isNan = !if(!match(name, "num$"),
                     (or (fcmp_uno $value, $value),
                         (or (signals (type $rn)), (signals (type $rm)))),
                     (fcmp_uno $value, $value));
  dag Value = !if(!match(name, "^(fabs|fneg|lanes_)"), value,
                  (seq (type value):$value, (type (select isNan, (or undefined, quiet), $value))));
}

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
