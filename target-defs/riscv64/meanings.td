// What the families of instructions do.

// A single is boxed in a NaN.
def : OneFilled<f32>;

// ---- Integers

class OnRegisters<Operation op> : Gives<(op $rs1, $rs2)>;
class OnImmediate<Operation op> : Gives<(op $rs1, $imm)>;
// Those whose names end in W work on the low words, and extend the sign of the result.
class Extending<ValueType type, dag value> : Gives<(sext (type value))>;
class Shifts<Operation op, ValueType type>
    : Extending<type, (op $rs1, (and $rs2, !sub(type.Bits, 1)))>;

// No division traps.
class Divides<Operation op, ValueType type, dag byZero, dag otherwise = (op $rs1, $rs2)>
    : Extending<type, (select (icmp_eq (type $rs2), 0), byZero, otherwise)>;
class DividesSigned<Operation op, ValueType type, dag byZero, dag onOverflow>
    : Divides<op, type, byZero,
              (select (and (icmp_eq (type $rs1), !shl(1, !sub(type.Bits, 1))),
                           (icmp_eq (type $rs2), -1)), onOverflow, (op $rs1, $rs2))>;
class Quotient<ValueType type> : DividesSigned<sdiv, type, (seq -1), (seq $rs1)>;
class Remainder<ValueType type> : DividesSigned<srem, type, (seq $rs1), (seq 0)>;

// ---- Memory and control

class Loads<ValueType type, Operation extend> : Gives<(extend (type (load $address)))>;
class Stores<ValueType type> : Doing<[(store (type $rs2), $address)]>;

class JumpsIf<Operation test> : Doing<[(when (test $rs1, $rs2), (set PC, $target))]>;
class Links<dag link, dag target> : Doing<[!con(link, (set NEXT)), (set PC, (and target, -2))]>;
// `auipc` leaves the target's page in a register.
class JumpsFar<dag link, dag through, dag distance = (seq $callee)>
    : Doing<[!con(through, (set (add PC, (and (add distance, 0x800), -4096)))),
             !con(link, (set NEXT)), (set PC, (add PC, distance))]>;

def IS_RESERVED : State<1>;
def RESERVATION : State<64>;

class Reserves<ValueType type>
    : Doing<[(set $rd, (sext (type (load $rs1)))), (set IS_RESERVED, 1), (set RESERVATION, $rs1)]>;
class Commits<ValueType type>
    : Doing<[(when (and IS_RESERVED, (icmp_eq RESERVATION, $rs1)):$holds,
                   (store (type $rs2), $rs1)),
             (set $rd, (xor $holds, 1)), (set IS_RESERVED, 0)]>;
class Updates<ValueType type, dag value>
    : Doing<[(set $rd, (sext (type (load $rs1)):$old)), (store (type value), $rs1)]>;

// ---- Floats

def FRM : State<3> { let Usual = 0; }
def FFLAGS : State<5>;

// A single that is not boxed reads as a NaN.
class Unboxed<ValueType type, dag register> {
  dag Value = !if(!eq(type, f64), (f64 register),
                  (select (icmp_eq (slice register, 32, 32), -1), (f32 register), 0x7fc00000));
}
// Calls so many sources `$a`, `$b` and `$c`.
class Sources<ValueType type, int count> {
  defvar registers = [(seq $rs1), (seq $rs2), (seq $rs3)];
  dag Named = !dag(seq, !foreach(at, !range(count), Unboxed<type, registers[at]>.Value),
                   !foreach(at, !range(count), ["a", "b", "c"][at]));
}

// It rounds `value` as `mode` says, which with 7 is as `FRM` does, and gives `given`.
class RoundsBy<dag mode, dag sources, dag value, dag given>
    : Doing<[sources, (seq (select (icmp_eq (sized 3, mode), 7), FRM, mode):$rm),
             (when (icmp_ugt $rm, 4), (trap)), (seq (rounded $rm, value):$value), (set $rd, given),
             (set FFLAGS, (or FFLAGS, (exceptions $value)))]>;
class Calculates<int mode, ValueType from, int count, dag value, dag given = (seq $value)>
    : RoundsBy<(seq mode), Sources<from, count>.Named, value, given> {
  list<dag> InAnyMode = RoundsBy<(seq $mode), Sources<from, count>.Named, value, given>.Does;
}

// It is exact, and raises at most the exception for an invalid operation.
class Compares<ValueType type, dag value, dag isInvalid = (or (signals $a), (signals $b))>
    : Doing<[Sources<type, 2>.Named, (set $rd, value),
             (set FFLAGS, (or FFLAGS, (join isInvalid, (sized 4, 0))))]>;
class TakesSign<ValueType type, dag sign>
    : Doing<[Sources<type, 2>.Named, (set $rd, (copysign $a, sign))]>;
