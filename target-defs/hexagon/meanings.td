// What the families of instructions do, each in a packet of its own.

// ---- Control registers

// The thread pointer, what scrambles a saved link, and the lowest address that a frame may have.
def UGP : State<32>;
def FRAMEKEY : State<32> { let Usual = 0; }
def FRAMELIMIT : State<32> { let Usual = 0; }

// Fields of `usr`: bit 0, bits 5 to 1, and bits 23 and 22. No exception of floats is enabled.
def OVF : State<1>;
def FPFLAGS : State<5>;
def FPRND : State<2> { let Usual = 0; }

// ---- Integers

class Applies<Operation op> : Gives<(op $s, $t)>;
// The manual has these with `Rt` first.
class AppliesReversed<Operation op> : Gives<(op $t, $s)>;
class AppliesToInverse<Operation op> : Gives<(op $t, (xor $s, -1))>;
class WithConstant<Operation op> : Gives<(op $s, $imm)>;
class Updates<Operation op, dag value> : Gives<(op $x, value)>;

class Saturates<dag value, dag overflows>
    : Doing<[(set $d, value), (set OVF, (or OVF, overflows))]>;

// By the two bits that encodings have for them: the shifts by a constant, and what a shift by a
// register does with a count that is positive and with one that is negative.
defvar constantShifts = [ashr, lshr, shl, rotl];
defvar forwardShifts = [ashr, lshr, shl, shl];
defvar backwardShifts = [shl, shl, ashr, lshr];
defvar logicalLeft = 3;

// The count is the low seven bits of `$t`, with a sign. A word is shifted as a pair would be.
class Shifted<int kind, ValueType type, dag value> {
  defvar forward = forwardShifts[kind];
  defvar backward = backwardShifts[kind];
  defvar extend = !if(!or(!eq(forward, ashr), !eq(backward, ashr)), sext, zext);
  defvar wide = !if(!eq(type, i64), (i64 value), (i64 (extend (type value))));
  dag Value = (slice (select (slice $t, 6, 1),
                             (backward (backward wide, 1), (zext (slice (xor $t, -1), 0, 6))),
                             (forward wide, (zext (slice $t, 0, 6)))), 0, type.Bits);
}

// A test sets all eight bits of a predicate, or none.
def : SignFilled<i1>;
class Tests<dag test, bit negate = 0> : Gives<(i1 (xor test, negate))>;
class Counts<dag test, bit negate> : Gives<(zext (i1 (xor test, negate)))>;

// ---- Memory

// It has its effects if `address` is a multiple of `bytes`, and else traps.
class Accesses<int bytes, dag address, list<dag> effects>
    : Doing<!if(!eq(bytes, 1), effects,
                [(when (icmp_ne (and address, !sub(bytes, 1)), 0):$isMisaligned, (trap)),
                 !con((when (xor $isMisaligned, 1)), !dag(when, effects, ?))])>;

class Reads<ValueType type, Operation extend = zext, dag address = (seq $address)>
    : Accesses<!div(type.Bits, 8), address,
               [(set $d, !if(!lt(type.Bits, 32), (extend (type (load address))), (load address)))]>;
class Writes<int size, dag value>
    : Accesses<!shl(1, size), (seq $address), [(store (sized !shl(8, size), value), $address)]>;
class Modifies<int size, Operation op, dag operand> : Writes<size, (op (load $address), operand)>;

def IS_LOCKED : State<1>;
def LOCKED_ADDRESS : State<32>;

class Locks<int bytes>
    : Accesses<bytes, (seq $s),
               [(set $d, (load $s)), (set IS_LOCKED, 1), (set LOCKED_ADDRESS, $s)]>;
class Unlocks<int bytes>
    : Accesses<bytes, (seq $s),
               [(when (and IS_LOCKED, (icmp_eq LOCKED_ADDRESS, $s)):$holds, (store $t, $s)),
                (set $d, $holds), (set IS_LOCKED, 0)]>;

class EntersFrame
    : Accesses<8, (seq R29), [(store (join (xor R31, FRAMEKEY), R30), (sub R29, 8):$frame),
                              (set R30, $frame), (set R29, (sub $frame, $size):$lowest),
                              (when (icmp_ult $lowest, FRAMELIMIT), (trap))]>;
// It takes the link and the frame pointer from where that points, and frees the frame.
class LeavesFrame<list<dag> further>
    : Accesses<8, (seq R30), [(seq (i64 (load R30)):$saved),
                              (set R31, (xor (slice $saved, 32, 32), FRAMEKEY):$link),
                              (set R30, (slice $saved, 0, 32)), (set R29, (add R30, 8))] # further>;

// ---- Jumps

class Calls<dag target> : Doing<[(set R31, NEXT), (set PC, target)]>;
class ComparesAndJumps<Operation test, bit negate>
    : Doing<[(set P0, (test $s, $t):$holds), (when (xor $holds, negate), (set PC, $target))]>;

// ---- Floats. Every NaN that an instruction makes is all ones.

// `FPFLAGS` has the exceptions in the other order.
class Raising<dag raised> { dag Effect = (set FPFLAGS, (or FPFLAGS, (bitreverse raised))); }
defvar invalidOperation = 0b10000;
class RaisingInvalid<dag test> : Raising<(select test, (sized 5, invalidOperation), 0)>;

// A result underflows if it is inexact, and was tiny before it was rounded.
class Rounds<ValueType type, dag value>
    : Doing<[(seq (type (rounded (zext FPRND), value)):$value, (exceptions $value):$raised,
                  (fcmp_olt (fabs (type (rounded 1, value))),
                            !shl(1, !if(!eq(type, f32), 23, 52))):$isTiny),
             (set $d, (select (fcmp_uno $value, $value), -1, $value)),
             Raising<(join (slice $raised, 2, 3), (and $isTiny, (slice $raised, 0, 1)),
                           (slice $raised, 0, 1))>.Effect]>;

// A conversion to an unsigned integer is invalid for all below zero, however little.
class Chops<Operation op, ValueType from, ValueType to>
    : Doing<[(seq (from $s):$float, (to (saturated (op $float))):$value),
             (set $d, (select (fcmp_uno $float, $float), -1, $value)),
             Raising<(select (and (fcmp_olt $float, 0), !eq(op, fptoui)), invalidOperation,
                             (exceptions $value))>.Effect]>;

// It is exact, and is invalid only for a signalling NaN.
class Orders<ValueType type, dag value>
    : Doing<[(seq (type $s):$a, (type $t):$b), (set $d, value),
             RaisingInvalid<(or (signals $a), (signals $b))>.Effect]>;
class Chooses<Operation op>
    : Orders<f32, (seq (op $a, $b):$value, (f32 (select (fcmp_uno $value, $value), -1, $value)))>;

// The steps of a product of doubles.
class Double<dag pair> {
  dag Exponent = (slice pair, 52, 11);
  dag LowDigits = (i64 (zext (slice pair, 0, 32)));
  dag HighDigits = (i64 (zext (join (sized 1, 1), (slice pair, 32, 20))));
  dag IsSubnormal = (and (icmp_eq Exponent, 0), (icmp_ne (slice pair, 0, 52), 0));
  dag IsSpecial = (or (icmp_eq Exponent, -1), (icmp_eq (slice pair, 0, 63), 0));
  // Finite, and large enough to be scaled down for the sake of a subnormal.
  dag IsLarge = (and (icmp_uge Exponent, 512), (icmp_ne Exponent, -1));
}
defvar leftFactor = Double<(seq $s)>;
defvar rightFactor = Double<(seq $t)>;

// The factors are two to the 52, and to the -52.
class ScalesFactor
    : Gives<(f64 (select (and leftFactor.IsSubnormal, rightFactor.IsLarge),
                         (fmul $s, 0x4330000000000000),
                         (select (and rightFactor.IsSubnormal, leftFactor.IsLarge),
                                 (fmul $s, 0x3cb0000000000000), $s)))>;

// The lowest bit says whether anything was dropped.
class MultipliesLows
    : Gives<(seq (mul leftFactor.LowDigits, rightFactor.LowDigits):$product,
                 (zext (join (slice $product, 32, 32), (icmp_ne (slice $product, 0, 32), 0))))>;

// The sum has 73 bits below its point, and is exact as an `f128`. Its exponent there gains those of
// the factors, less their biases. A subnormal factor makes a product below all doubles.
class MultipliesHighs : Doing<[]> {
  defvar highs = (mul leftFactor.HighDigits, rightFactor.HighDigits);
  defvar scale = (select (or leftFactor.IsSubnormal, rightFactor.IsSubnormal), -4096,
                         (sub (add (zext leftFactor.Exponent), (zext rightFactor.Exponent)),
                              !add(1023, 1023, 73)));
  defvar exact = (join (slice (xor $s, $t), 63, 1), (add (slice $sum, 112, 15), scale),
                       (slice $sum, 0, 112));
  let Does = [(seq (or leftFactor.IsSpecial, rightFactor.IsSpecial):$isSpecial,
                   (f128 (uitofp (i128 (add (shl (zext highs), 33), (zext $x))))):$sum),
              !con((when $isSpecial), !dag(when, Rounds<f64, (fmul $s, $t)>.Does, ?)),
              !con((when (xor $isSpecial, 1)), !dag(when, Rounds<f64, (fptrunc exact)>.Does, ?))];
}
