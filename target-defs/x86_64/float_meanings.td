// What the families of SSE and x87 instructions do. Inputs are called `$a` and `$b`, as those of an
// intrinsic are. MXCSR is taken to be as compiled code has it, and exceptions are not recorded.

//===--- Floats ---===//

class FloatFormat<ValueType type> {
  int Fraction = !cond(!or(!eq(type, f32), !eq(type, v4f32)): 23, !eq(type, f80): 63, true: 52);
  int QuietBit = !shl(1, !sub(Fraction, 1));
  // The NaN of an invalid operation is negative.
  int Indefinite = !shl(-1, !sub(Fraction, 1));
}

defvar aIsNan = (fcmp_uno $a, $a);
defvar bIsNan = (fcmp_uno $b, $b);

// `value`, or if that is a NaN, the quiet form of `nan`.
class WithNan<ValueType type, dag value, dag nan> {
  dag Value = (seq (type value):$number,
                   (type (select (fcmp_uno $number, $number), (or nan, FloatFormat<type>.QuietBit),
                                 $number)));
}

// SSE hands on the first NaN among its inputs.
class SseArithmetic<ValueType type, Operation op>
    : WithNan<type, (op $a, $b),
              (select aIsNan, $a, (select bIsNan, $b, FloatFormat<type>.Indefinite))>;
class SquareRoot<ValueType type>
    : WithNan<type, (sqrt $a), (select aIsNan, $a, FloatFormat<type>.Indefinite)>;

// A NaN keeps its sign and the top of its payload.
class Resized<ValueType from, ValueType to> {
  defvar had = FloatFormat<from>.Fraction;
  defvar has = FloatFormat<to>.Fraction;
  defvar grows = !gt(has, had);
  defvar fraction = !if(grows, (join (slice $a, 0, had), (sized !sub(has, had), 0)),
                        (slice $a, !sub(had, has), has));
  defvar nan = (join (slice $a, !sub(from.Bits, 1), 1), (sized !sub(!sub(to.Bits, has), 1), -1),
                     fraction);
  dag Value = WithNan<to, !if(grows, (fpext $a), (fptrunc $a)), (to nan)>.Value;
}

// What no integer of `width` bits holds gives the least one. `mode` is as `rounded` has it.
class AsInteger<ValueType from, ValueType to, int width, dag mode = (seq 1)> {
  defvar least = (to !shl(-1, !sub(width, 1)));
  dag Value = (to (select (fcmp_olt (rounded mode, (rint $a)), (from (uitofp least))),
                          (rounded mode, (saturated (fptosi $a))), least));
}

// The second input, unless the first is strictly less, or greater.
defvar firstIfLess = (select (fcmp_olt $a, $b), $a, $b);
defvar firstIfGreater = (select (fcmp_ogt $a, $b), $a, $b);

defvar floatFlags = [(set FlagZ, (fcmp_ueq $a, $b)), (set FlagP, (fcmp_uno $a, $b)),
                     (set FlagC, (fcmp_ult $a, $b)), (set FlagO, 0), (set FlagS, 0),
                     (set FlagA, 0)];

//===--- SSE registers ---===//

// All of the register, from `$rm` or from its old value and `$rm`.
class OfOne<ValueType from, ValueType to, dag value>
    : Doing<[(seq (from $rm):$a), (set result, (to value))]>;
class OfTwo<ValueType from, dag value, ValueType to = from>
    : Doing<[(seq (from $old):$a, (from $rm):$b), (set result, (to value))]>;

// The same for the low lane, which leaves the others as they were.
class LowLane<ValueType type, dag value, dag before = (seq $reg)> {
  dag Write = (set result, (join (slice before, type.Bits, !sub(128, type.Bits)), (type value)));
}
class LowOfOne<ValueType from, ValueType to, dag value>
    : Doing<[(seq (from $rm):$a), LowLane<to, value>.Write]>;
class LowOfTwo<ValueType type, dag value, dag second = (seq $rm)>
    : Doing<[(seq (type $old):$a, (type second):$b), LowLane<type, value, (seq $old)>.Write]>;

// A count beyond the width of a lane shifts everything out.
class ShiftsLanes<ValueType type, int width, Operation op>
    : Gives<(type (select (icmp_ult (i32 $imm), width), (op $old, (and $imm, !sub(width, 1))),
                          !if(!eq(op, ashr), (ashr $old, !sub(width, 1)), (seq 0))))>;

// Lanes of `sources`, from the lowest up, each chosen by the next `width` bits of `$imm`.
class ChosenLanes<list<dag> sources, int width> {
  dag Value = !dag(join, !foreach(at, !range(!sub(!size(sources), 1), -1, -1),
                                  (extractelement sources[at],
                                                  (and (lshr $imm, !mul(at, width)),
                                                       !sub(!shl(1, width), 1)))), ?);
}
class ChosenWords<int from> : ChosenLanes<!listsplat((lanes 4, i16, (slice $rm, from, 64)), 4), 2>;

// The lanes of both inputs at half their width, each brought into a range first.
class Narrowed<int count, ValueType lane, int least, int greatest> {
  dag Value = (join (lanes count, lane, (trunc (smin (smax $b, least), greatest))),
                    (lanes count, lane, (trunc (smin (smax $a, least), greatest))));
}
defvar signedBytes = Narrowed<8, i8, -128, 127>.Value;
defvar unsignedBytes = Narrowed<8, i8, 0, 255>.Value;
defvar signedWords = Narrowed<4, i16, -32768, 32767>.Value;

// Half of the sum, rounded up.
defvar laneAverage = (sub (or $a, $b), (lshr (xor $a, $b), 1));
defvar pairedProducts = (add (mul (ashr (shl (v4i32 $a), 16), 16), (ashr (shl (v4i32 $b), 16), 16)),
                             (mul (ashr (v4i32 $a), 16), (ashr (v4i32 $b), 16)));
defvar summedDistances =
    (seq (v2i64 (sub (umax $a, $b), (umin $a, $b))):$distances,
         !foldl((v2i64 0), !range(8), total, at,
                (add total, (and (lshr $distances, !mul(8, at)), 255))));

//===--- The x87 stack ---===//

// Its values from the top down, and how many there are.
foreach place = 0...7 in def X87Stack#place : State<80>;
def X87Depth : State<4> { let Usual = 0; }
def X87Control : State<16> { let Usual = 0x37f; }

class StackPlace<int place> { State Of = !cast<State>("X87Stack" # place); }
class FromStack<int place> {
  dag Value = (f80 (select (icmp_ugt X87Depth, place), StackPlace<place>.Of, undefined));
}
defvar stackTop = FromStack<0>.Value;
defvar stackSecond = FromStack<1>.Value;

class PushesFloat<dag value, dag names = (seq)>
    : Doing<[names, (set X87Stack0, (f80 (select (icmp_ult X87Depth, 8), value, undefined))),
             (set X87Depth, (umin (add X87Depth, 1), 8))]
            # !foreach(place, !range(7),
                       (set StackPlace<!add(place, 1)>.Of, StackPlace<place>.Of))>;
class PushesResized<ValueType from>
    : PushesFloat<Resized<from, f80>.Value, (seq (from fromMemory):$a)>;
// The effects come after the values have moved up. The last place is then empty.
class PopsFloat<list<dag> effects>
    : Doing<!listconcat(!foreach(place, !range(7),
                                 (set StackPlace<place>.Of, StackPlace<!add(place, 1)>.Of)),
                        [(set X87Stack7, undefined), (set X87Depth, (usub_sat X87Depth, 1))],
                        effects)>;

// The control word has the modes in another order: to the nearest, down, up and toward zero.
defvar x87Mode = (slice (lshr (i16 0x1320), (shl (and (lshr X87Control, 10), 3), 2)), 0, 3);

// Meanings have no arithmetic at the lesser precisions that the control word can ask for.
class X87Rounded<dag value> {
  dag Value = (f80 (select (icmp_eq (slice X87Control, 8, 2), 3), (rounded x87Mode, value),
                           undefined));
}

// Of two NaNs, the x87 hands on that with the greater significand, or else the positive one.
defvar secondNanWins = (icmp_ugt (join (slice $b, 0, 64), (xor (slice $b, 79, 1), 1)),
                                 (join (slice $a, 0, 64), (xor (slice $a, 79, 1), 1)));
defvar x87Nan = (select aIsNan, (select (and bIsNan, secondNanWins), $b, $a),
                        (select bIsNan, $b, FloatFormat<f80>.Indefinite));

// A result takes its place even if an input is missing, and is then a NaN.
class ReplacesTop<dag value>
    : Doing<[(seq stackTop:$a), (set X87Depth, (umax X87Depth, 1)),
             (set X87Stack0, (f80 (select (icmp_eq X87Depth, 0), undefined, value)))]>;
class CombinesTop<Operation op>
    : PopsFloat<[(seq stackSecond:$a, stackTop:$b), (set X87Depth, (sub (umax X87Depth, 2), 1)),
                 (set X87Stack0, X87Rounded<WithNan<f80, (op $a, $b), x87Nan>.Value>.Value)]>;
class StoresTop<ValueType type, dag value>
    : PopsFloat<[(seq stackTop:$a), (store (type (rounded x87Mode, value)), $address)]>;
