// What the families of integer instructions do. Inputs are called `$a` and `$b` here, in the
// manual's order, and what is made of them is `$outcome`.

//===--- Places ---===//

foreach name = ["C", "P", "A", "Z", "S", "O"] in def Flag#name : State<1> { let Within = EFLAGS; }
def : ZeroFilled<i1, upTo = 8>;

// A value for the register that `before` is. A byte or a word leaves the rest of that as it was.
class Writes<Size s, dag value, dag before = (seq $old)>
    : Gives<!if(!ge(s.Bits, 32), (zext (s.Type value)),
                (join (slice (i64 before), s.Bits, !sub(64, s.Bits)), (s.Type value)))>;

// A first operand, and the effect that replaces it.
class FirstOperand<dag value, dag write> {
  dag Value = value;
  dag Write = write;
}
class ToRegister<Size s> : FirstOperand<(s.Type $old), Writes<s, (seq $outcome)>.Does[0]>;
class FromRmToReg<Size s>
    : FirstOperand<(s.Type $rm), Writes<s, (seq $outcome), (seq $reg)>.Does[0]>;
class ToMemory<Size s> : FirstOperand<(s.Type (load $address)), (store $outcome, $address)>;
class ToNowhere<Size s, dag value> : FirstOperand<(s.Type value), (seq)>;

defvar fromMemory = (load $address);

class Pushing<dag value> {
  list<dag> Effects = [(store (i64 value), (sub RSP, 8):$top), (set RSP, $top)];
}

//===--- Flags ---===//

// PF is set if the low byte has an even number of ones.
defvar resultFlags = [(set FlagS, (icmp_slt $outcome, 0)), (set FlagZ, (icmp_eq $outcome, 0)),
                      (set FlagP, (xor (slice (ctpop (slice $outcome, 0, 8)), 0, 1), 1))];
defvar nibbleCarry = (slice (xor (xor $a, $b), $outcome), 4, 1);

class Spoiled<list<State> flags> {
  list<dag> Effects = !foreach(flag, flags, (set flag, undefined));
}

// Whether the condition with a number holds. An odd one is the opposite of that before it.
class ConditionHolds<int number> {
  defvar less = (xor FlagS, FlagO);
  defvar even = [(seq FlagO), (seq FlagC), (seq FlagZ), (or FlagC, FlagZ), (seq FlagS), (seq FlagP),
                 less, (or less, FlagZ)];
  dag Test = (xor even[!srl(number, 1)], !and(number, 1));
}

//===--- Arithmetic and logic ---===//

// Effects that name `$outcome` and set flags.
class Calculation<list<dag> effects> { list<dag> Effects = effects; }

class Uncarried<Operation op, Operation overflows>
    : Calculation<[(seq (op $a, $b):$outcome), (set FlagO, (overflows $a, $b)),
                   (set FlagA, nibbleCarry)] # resultFlags>;
class Carried<Operation op, Operation carries, Operation overflows>
    : Calculation<Uncarried<op, overflows>.Effects # [(set FlagC, (carries $a, $b))]>;
class TakingCarry<Operation op, Operation carries, Operation overflows>
    : Calculation<[(seq (op (op $a, $b):$first, (zext FlagC):$carry):$outcome),
                   (set FlagC, (or (carries $a, $b), (carries $first, $carry))),
                   (set FlagO, (xor (overflows $a, $b), (overflows $first, $carry))),
                   (set FlagA, nibbleCarry)] # resultFlags>;
class Logical<Operation op>
    : Calculation<[(seq (op $a, $b):$outcome), (set FlagC, 0), (set FlagO, 0),
                   (set FlagA, undefined)] # resultFlags>;
class Product<Operation overflows>
    : Calculation<[(seq (mul $a, $b):$outcome), (set FlagC, (overflows $a, $b):$overflow),
                   (set FlagO, $overflow)] # Spoiled<[FlagS, FlagZ, FlagA, FlagP]>.Effects>;

// By their mnemonics. For those with one operand, `$b` is 1.
def calculation_add  : Carried<add, uaddo, saddo>;
def calculation_sub  : Carried<sub, usubo, ssubo>;
def calculation_cmp  : Carried<sub, usubo, ssubo>;
def calculation_adc  : TakingCarry<add, uaddo, saddo>;
def calculation_sbb  : TakingCarry<sub, usubo, ssubo>;
def calculation_and  : Logical<and>;
def calculation_test : Logical<and>;
def calculation_or   : Logical<or>;
def calculation_xor  : Logical<xor>;
def calculation_imul : Product<smulo>;
def calculation_inc  : Uncarried<add, saddo>;
def calculation_dec  : Uncarried<sub, ssubo>;
def calculation_not  : Calculation<[(seq (xor $a, -1):$outcome)]>;
def calculation_neg
    : Calculation<[(seq (seq $a):$b, (and $a, 0):$a)] # calculation_sub.Effects>;

// What the instruction with a mnemonic does, if that is among the above.
class Calculates<string name, Size s, FirstOperand first, dag second> : Doing<[]> {
  defvar key = "calculation_" # name;
  let Does = !if(!exists<Calculation>(key),
                 !listconcat([(seq first.Value:$a, (s.Type second):$b)],
                             !cast<Calculation>(key).Effects, [first.Write]),
                 ?);
}
class Compares<string name, Size s, dag first, dag second>
    : Calculates<name, s, ToNowhere<s, first>, second>;

//===--- RDX:RAX, at 32 and 64 bits ---===//

class MultipliesWide<Size s, Operation high, Operation overflows, dag factor>
    : Doing<[(seq (s.Type RAX):$a, (s.Type factor):$b)] # Product<overflows>.Effects
            # [(set RAX, (i64 (zext $outcome))), (set RDX, (i64 (zext (high $a, $b))))]>;

// It faults unless the quotient fits. `hopeless` is a test of `$a` that no divisor makes up for.
class Divides<Size s, Operation extend, Operation quotient, Operation remainder, dag hopeless>
    : Doing<[]> {
  defvar wide = !mul(2, s.Bits);
  defvar flags = Spoiled<[FlagC, FlagP, FlagA, FlagZ, FlagS, FlagO]>.Effects;
  let Does = [
    (seq (join (s.Type RDX), (s.Type RAX)):$a, (sized wide, (extend (s.Type $rm))):$b,
         (quotient $a, $b):$whole, (slice $whole, 0, s.Bits):$outcome,
         (or (or (icmp_eq $b, 0), hopeless), (icmp_ne $whole, (extend $outcome))):$faults),
    (when $faults, (trap)),
    !con((when (xor $faults, 1), (set RAX, (i64 (zext $outcome))),
               (set RDX, (i64 (zext (slice (remainder $a, $b), 0, s.Bits))))),
         !dag(when, flags, ?))];
}
class DividesUnsigned<Size s> : Divides<s, zext, udiv, urem, (seq 0)>;
class DividesSigned<Size s>
    : Divides<s, sext, sdiv, srem, (icmp_eq $a, (shl 1, !sub(!mul(2, s.Bits), 1)))>;

class SpreadsSign<Size s>
    : Doing<[(set RDX, (i64 (zext (s.Type (ashr RAX, !sub(s.Bits, 1))))))]>;

//===--- Shifts ---===//

// What the shift with a mnemonic does, if that is known here. `$b` is the count.
class Shifts<string name, Size s, dag count> : Doing<[]> {
  defvar mask = !if(!eq(s, Q), 63, 31);
  // A byte or a word may be shifted by more than its width.
  defvar roomy = !if(!eq(s, Q), i64, i32);
  defvar extend = !if(!eq(name, "sar"), sext, zext);
  defvar op = !cond(!match(name, "^shl"): shl, !eq(name, "sar"): ashr, true: lshr);
  defvar top = !sub(s.Bits, 1);
  defvar rotates = !match(name, "^ro[lr]$");

  defvar outcome = !cond(!eq(name, "rol"): (rotl $a, $b), !eq(name, "ror"): (rotr $a, $b),
                         !eq(name, "shld"): (fshl $a, $reg, $b),
                         !eq(name, "shrd"): (fshr $reg, $a, $b),
                         true: (slice (roomy (op (extend $a), (zext $b))), 0, s.Bits));
  defvar lastOut = (slice (roomy (op (extend $a), (and (sub (zext $b), 1), mask))),
                          !if(!eq(op, shl), top, 0), 1);
  defvar carry = !cond(rotates: (slice $outcome, !if(!eq(name, "rol"), 0, top), 1),
                       !eq(name, "sar"): lastOut,
                       true: (select (icmp_ult $b, s.Bits), lastOut, undefined));
  defvar flags = [(set FlagC, carry),
                  (set FlagO, (select (icmp_eq $b, 1), (slice (xor $a, $outcome), top, 1),
                                      undefined))]
                 # !if(rotates, []<dag>, resultFlags # [(set FlagA, undefined)]);

  defvar isKnown = !or(!match(name, "^(ro[lr]|sh[lr]|sar)$"),
                       !and(!match(name, "^sh[lr]d$"), !ge(s.Bits, 32)));
  let Does = !if(isKnown,
                 [(seq (s.Type $old):$a, (s.Type (and count, mask)):$b, outcome:$outcome),
                  !con((when (icmp_ne $b, 0)), !dag(when, flags, ?)), ToRegister<s>.Write],
                 ?);
}

//===--- Bits ---===//

class TestsBit<Size s, dag value, dag place>
    : Doing<[(seq (s.Type value):$a, (s.Type (and place, !sub(s.Bits, 1))):$b),
             (set FlagC, (slice (lshr $a, $b), 0, 1))]
            # Spoiled<[FlagO, FlagS, FlagA, FlagP]>.Effects>;
class ChangesBit<Size s, dag changed>
    : Doing<TestsBit<s, (seq $old), (seq $reg)>.Does # Writes<s, changed>.Does>;

// `forZero` is all of the register after a source of zero.
class ScansBits<Size s, dag place, dag forZero, dag zeroFlag>
    : Doing<[(seq (s.Type $rm):$a, (icmp_eq $a, 0):$isZero), (set FlagZ, zeroFlag),
             (set result, (select $isZero, forZero, (zext (s.Type place))))]
            # Spoiled<[FlagC, FlagO, FlagS, FlagA, FlagP]>.Effects>;

//===--- Exchanges ---===//

class Swaps<Size s>
    : Doing<Writes<s, fromMemory, (seq $new)>.Does # [(store (s.Type $new), $address)]>;
class SwapsSum<Size s> : Doing<Calculates<"add", s, ToMemory<s>, (seq $new)>.Does
                               # Writes<s, (seq $a), (seq $new)>.Does>;
// Memory is written either way, and the accumulator only if they differ.
class SwapsIfEqual<Size s>
    : Doing<Compares<"cmp", s, (seq $expected), fromMemory>.Does
            # [(store (select (icmp_eq $a, $b), $reg, $b), $address),
               (when (icmp_ne $a, $b), Writes<s, (seq $b), (seq $expected)>.Does[0])]>;
