// What the general forms do, which assembly has. They serve the simulator.

#ifndef AARCH64_ASSEMBLY_MEANINGS
#define AARCH64_ASSEMBLY_MEANINGS

// ---- Arithmetic and logic

// The instruction of this name, on `$rn` and a last operand.
class Operates<string name, ValueType type, dag right> : Doing<[]> {
  defvar inverse = (xor $right, -1);
  defvar carry = (type (zext FlagC));
  defvar addend = !if(!match(name, "^sbc"), inverse, (seq $right));
  defvar sum = (type (add $rn, addend));
  defvar value = !cond(!match(name, "^adds?$"): sum,
                       !match(name, "^subs?$"): (sub $rn, $right),
                       !match(name, "^(adc|sbc)s?$"): (add sum, carry),
                       !match(name, "^ands?$"): (and $rn, $right),
                       !match(name, "^bics?$"): (and $rn, inverse),
                       !eq(name, "orr"): (or $rn, $right), !eq(name, "orn"): (or $rn, inverse),
                       !eq(name, "eor"): (xor $rn, $right), !eq(name, "eon"): (xor $rn, inverse),
                       true: (seq));
  defvar flags = !cond(!eq(name, "adds"): AddsFlags<type, (seq $right)>.Does,
                       !eq(name, "subs"): SubtractsFlags<type, (seq $right)>.Does,
                       !match(name, "^(adc|sbc)s$"):
                           SetsFlags<type, value,
                                     (or (uaddo (type $rn), addend), (uaddo sum, carry)),
                                     (xor (saddo (type $rn), addend), (saddo sum, carry))>.Does,
                       !match(name, "s$"): SetsFlags<type, value>.Does,
                       true: []<dag>);
  let Does = !if(!empty(value), ?,
                 [(seq (type right):$right)] # Yields<type, value>.Does # flags);
}

// The one of `values` whose place is `number`, or else the last.
class ByNumber<dag number, list<dag> values> {
  defvar last = !sub(!size(values), 1);
  dag Value = !foldl(values[last], !range(last), other, at,
                     (select (icmp_eq number, at), values[at], other));
}

defvar shiftedOperand = ByNumber<(sized 2, $shift), !foreach(op, [shl, lshr, ashr, rotr],
                                                             (op $rm, $count))>.Value;
class ExtendedBy<Operation op> : ByNumber<(sized 2, $extend),
    !foreach(from, [i8, i16, i32], (op (from $rm))) # [(seq $rm)]>;
defvar extendedOperand = (shl (select (slice (sized 3, $extend), 2, 1),
                                      ExtendedBy<sext>.Value, ExtendedBy<zext>.Value), $count);

// `$width` bits go from `$lsb` to the bottom, or back. Round them are zeros, a sign or old bits.
class MovesField<string name, Width w, bit extracts> : Doing<[]> {
  defvar type = w.Type;
  defvar spare = (sub w.Bits, $width);
  defvar right = !if(!eq(name, "sbfm"), ashr, lshr);
  defvar from = !if(extracts, (seq $lsb), (seq 0));
  defvar to = !if(extracts, (seq 0), (seq $lsb));
  defvar moved = (shl (right (shl (lshr $rn, from), spare), spare), to);
  defvar kept = (and $rd, (xor (shl (lshr -1, spare), to), -1));
  let Does = !cond(!eq(name, "bfm"): Yields<type, (or kept, moved)>.Does,
                   !match(name, "^[su]bfm$"): Yields<type, moved>.Does,
                   true: ?);
}

// ---- Conditions, by the number in `$cond`

defvar conditionHolds =
    (or (icmp_uge (sized 4, $cond), 14),
        (xor ByNumber<(slice (sized 4, $cond), 1, 3),
                      !foreach(number, !range(0, 14, 2), ConditionHolds<number>.Test)>.Value,
             (sized 1, $cond)));

class Chooses<string name, ValueType type, dag other>
    : MayYield<type, !cond(!match(name, "^f?csel$"): (select conditionHolds, $rn, other),
                           !eq(name, "csinc"): (select conditionHolds, $rn, (add other, 1)),
                           !eq(name, "csinv"): (select conditionHolds, $rn, (xor other, -1)),
                           !eq(name, "csneg"): (select conditionHolds, $rn, (sub 0, other)),
                           true: (seq))>;

class ComparesIf<Doing comparison>
    : Doing<comparison.Does # [(when (xor conditionHolds, 1),
                                     (set FlagN, (slice (sized 4, $flags):$given, 3, 1)),
                                     (set FlagZ, (slice $given, 2, 1)),
                                     (set FlagC, (slice $given, 1, 1)),
                                     (set FlagV, (slice $given, 0, 1)))]>;

// ---- Floats and vectors

// After `fcvt` come a letter for the rounding, here at the place of its mode, and one for the sign.
class RoundsToInteger<string name, ValueType to, ValueType from> : Doing<[]> {
  defvar convert = !if(!match(name, "s$"), fptosi, fptoui);
  let Does = Yields<to, (rounded !find("nzmpa", !substr(name, 4, 1)),
                                 (saturated (convert (from $rn))))>.Does;
}

// The instruction of this name, with `constant` in each lane. `$lanes` is odd for the full width.
class TakesConstant<string name, ValueType type, dag constant> : Doing<[]> {
  defvar value = !cond(!eq(name, "movi"): constant, !eq(name, "mvni"): (xor constant, -1),
                       !eq(name, "orr"): (or $rd, constant), true: (and $rd, (xor constant, -1)));
  let Does = [(seq (i128 (type value)):$whole),
              (set $rd, (select (sized 1, $lanes), $whole, (zext (slice $whole, 0, 64))))];
}

// ---- Loads and stores

// What the instruction of this name does with a register and an address.
class Transferring<string name, int scale, OperandType data, dag register, dag address> {
  defvar size = !shl(8, scale);
  defvar loaded = (sized size, (load address));
  defvar signed = !if(!eq(data, GPR32), (zext (i32 (sext loaded))), (sext loaded));
  defvar place = !setdagop(register, set);
  list<dag> Effects = !cond(!match(name, "^st"): [(store (sized size, register), address)],
                            !match(name, "^ld[rp]s"): [!con(place, (set signed))],
                            !match(name, "^ld"): [!con(place, (set (zext loaded)))],
                            true: []<dag>);
}
defvar offsetAddress = (add $base, $offset);
defvar writeBack = [(set $base, offsetAddress)];

class Transfers<string name, int scale, OperandType data, dag address, list<dag> further = []>
    : Doing<Transferring<name, scale, data, (seq $rt), address>.Effects # further>;
class TransfersPair<string name, int scale, OperandType data, dag address, list<dag> further = []>
    : Transfers<name, scale, data, address,
                Transferring<name, scale, data, (seq $rt2),
                             (add address, !shl(1, scale))>.Effects # further>;

// `$extend` is `option:S`.
class IndexedAddress<int scale> {
  defvar index = (select (slice (sized 4, $extend), 1, 1), $index,
                         (select (slice (sized 4, $extend), 3, 1), (sext (i32 $index)),
                                                                   (zext (i32 $index))));
  dag Value = (add $base, (shl index, (mul (and $extend, 1), scale)));
}

#endif
