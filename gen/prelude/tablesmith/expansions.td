// The operations that a target need not have, in terms of those that it must. Where one operation
// has several, the better come first.

// Narrow integers work in a wider type: in `int` if the target can, and else in 64 bits.
foreach wide = [i16, i32, i64] in
let ForPointers = !filter(type, [i16], !eq(type, wide)) in {
  defvar small = TypeSet<!filter(type, [i1, i8, i16, i32], !lt(type.Bits, wide.Bits))>;
  defvar spare = (sub wide.Bits, (width 0));
  foreach op = [add, sub, mul, and, or, xor, shl, lshr, udiv, urem] in
    def : Expand<(op small:$a, $b), (trunc (op (wide (zext $a)), (zext $b)))>;
  foreach op = [sdiv, srem] in
    def : Expand<(op small:$a, $b), (trunc (op (wide (sext $a)), (sext $b)))>;
  def : Expand<(ashr small:$a, $b), (trunc (ashr (wide (sext $a)), (zext $b)))>;
  foreach op = [icmp_eq, icmp_ne, icmp_ult, icmp_ule, icmp_ugt, icmp_uge] in
    def : Expand<(op small:$a, $b), (op (wide (zext $a)), (zext $b))>;
  foreach op = [icmp_slt, icmp_sle, icmp_sgt, icmp_sge] in
    def : Expand<(op small:$a, $b), (op (wide (sext $a)), (sext $b))>;
  def : Expand<(ctpop small:$a), (trunc (ctpop (wide (zext $a))))>;
  def : Expand<(ctlz small:$a), (trunc (sub (ctlz (wide (zext $a))), spare))>;
  def : Expand<(cttz small:$a), (trunc (cttz (or (wide (zext $a)), (shl 1, (width 0)))))>;
  def : Expand<(bitreverse small:$a), (trunc (lshr (bitreverse (wide (zext $a))), spare))>;
  foreach op = [fptosi, fptoui] in
    def : Expand<(small (op anyfloat:$a)), (trunc (wide (fptosi $a)))>;
  def : Expand<(sitofp small:$a), (sitofp (wide (sext $a)))>;
  def : Expand<(uitofp small:$a), (sitofp (wide (zext $a)))>;
}

// Conversions between integers.
def : Expand<(i1 (trunc integer:$a)), (icmp_ne (and $a, 1), 0)>;
def : Expand<(narrow (trunc i64:$a)), (trunc (i32 (trunc $a)))>;
def : Expand<(integer (sext i1:$a)), (sub 0, (zext $a))>;
def : Expand<(integer (zext i1:$a)), (select $a, 1, 0)>;
foreach op = [zext, sext] in {
  def : Expand<(i16 (op i8:$a)), (trunc (i32 (op $a)))>;
  def : Expand<(i64 (op narrow:$a)), (op (i32 (op $a)))>;
}

// Comparisons, by swapping the operands or negating the answer.
foreach pair = [[icmp_slt, icmp_sgt], [icmp_sle, icmp_sge], [icmp_ult, icmp_ugt],
                [icmp_ule, icmp_uge], [fcmp_olt, fcmp_ogt], [fcmp_ole, fcmp_oge]] in
  foreach i = 0...1 in {
    defvar op = pair[i];
    defvar mirror = pair[!sub(1, i)];
    def : Expand<(op $a, $b), (mirror $b, $a)>;
  }
foreach pair = [[icmp_eq, icmp_ne], [icmp_slt, icmp_sge], [icmp_sgt, icmp_sle], [icmp_ult, icmp_uge],
                [icmp_ugt, icmp_ule], [fcmp_oeq, fcmp_une], [fcmp_one, fcmp_ueq], [fcmp_olt, fcmp_uge],
                [fcmp_ole, fcmp_ugt], [fcmp_ogt, fcmp_ule], [fcmp_oge, fcmp_ult], [fcmp_ord, fcmp_uno]] in
  foreach i = 0...1 in {
    defvar op = pair[i];
    defvar opposite = pair[!sub(1, i)];
    def : Expand<(op $a, $b), (xor (opposite $a, $b), 1)>;
  }
def : Expand<(icmp_eq integer:$a, $b), (icmp_ult (xor $a, $b), 1)>;
def : Expand<(fcmp_one $a, $b), (or (fcmp_olt $a, $b), (fcmp_ogt $a, $b))>;
def : Expand<(fcmp_ord $a, $b), (and (fcmp_oeq $a, $a), (fcmp_oeq $b, $b))>;

// Choices.
def : Expand<(select $c, i1:$a, $b), (xor $b, (and $c, (xor $a, $b)))>;
def : Expand<(select $c, integer:$a, $b), (xor $b, (and (sext $c), (xor $a, $b)))>;
foreach pair = [[f32, i32], [f64, i64], [f128, i128]] in {
  defvar type = pair[0];
  defvar bitsOf = pair[1];
  def : Expand<(select $c, type:$a, $b), (bitcast (select $c, (bitsOf (bitcast $a)), (bitcast $b)))>;
}
foreach pair = [[smin, icmp_slt], [smax, icmp_sgt], [umin, icmp_ult], [umax, icmp_ugt]] in {
  defvar op = pair[0];
  defvar test = pair[1];
  def : Expand<(op $a, $b), (select (test $a, $b), $a, $b)>;
}
def : Expand<(abs $a), (sub (xor $a, (ashr $a, (width -1)):$sign), $sign)>;
def : Expand<(scmp $a, $b), (sub (zext (icmp_sgt $a, $b)), (zext (icmp_slt $a, $b)))>;
def : Expand<(ucmp $a, $b), (sub (zext (icmp_ugt $a, $b)), (zext (icmp_ult $a, $b)))>;

// Remainders, and the upper half of a product.
def : Expand<(srem integer:$a, $b), (sub $a, (mul (sdiv $a, $b), $b))>;
def : Expand<(urem integer:$a, $b), (sub $a, (mul (udiv $a, $b), $b))>;
// The product of twice the width would take 64 multiplications of words.
let ForPointers = [i16] in def : Expand<(umulh i64:$a, $b), UpperProduct<i64>.Value>;
def : Expand<(umulh $a, $b), (trunc (lshr (mul (double_type (zext $a)), (zext $b)), (width 0)))>;
def : Expand<(smulh i32:$a, $b), (trunc (lshr (mul (i64 (sext $a)), (sext $b)), 32))>;
def : Expand<(smulh $a, $b), (sub (sub (umulh $a, $b), (and (ashr $a, (width -1)), $b)),
                                  (and (ashr $b, (width -1)), $a))>;
foreach type = [i32, i64] in def : Expand<(umulh type:$a, $b), UpperProduct<type>.Value>;
let ForPointers = [i16] in def : Expand<(umulh i16:$a, $b), UpperProduct<i16>.Value>;

// Overflow and saturation.
def : Expand<(uaddo $a, $b), (icmp_ult (add $a, $b), $a)>;
def : Expand<(usubo $a, $b), (icmp_ult $a, $b)>;
def : Expand<(saddo $a, $b), (icmp_slt (and (xor (add $a, $b):$sum, $a), (xor $sum, $b)), 0)>;
def : Expand<(ssubo $a, $b), (icmp_slt (and (xor $a, $b), (xor $a, (sub $a, $b))), 0)>;
def : Expand<(umulo TypeSet<[i32, i64]>:$a, $b), (icmp_ne (umulh $a, $b), 0)>;
def : Expand<(smulo TypeSet<[i32, i64]>:$a, $b), (icmp_ne (smulh $a, $b), (ashr (mul $a, $b), (width -1)))>;
def : Expand<(umulo $a, $b), (icmp_ne (lshr (mul (double_type (zext $a)), (zext $b)), (width 0)), 0)>;
def : Expand<(smulo $a, $b), (icmp_ne (mul (double_type (sext $a)), (sext $b)), (sext (mul $a, $b)))>;
def : Expand<(uadd_sat $a, $b), (select (uaddo $a, $b), -1, (add $a, $b))>;
def : Expand<(usub_sat $a, $b), (select (icmp_ult $a, $b), 0, (sub $a, $b))>;
foreach row = [[sadd_sat, saddo, add], [ssub_sat, ssubo, sub]] in {
  defvar op = row[0];
  defvar overflows = row[1];
  defvar plain = row[2];
  def : Expand<(op $a, $b), (seq (plain $a, $b):$wrapped,
                                 (select (overflows $a, $b), (xor (ashr $wrapped, (width -1)), signbit), $wrapped))>;
}

// Rotations and funnel shifts. Shifting by one and then by the rest never shifts by the whole width.
def : Expand<(rotl integer:$a, $n), (rotr $a, (sub 0, $n))>;
def : Expand<(rotr integer:$a, $n), (or (lshr $a, (and $n, (width -1))), (shl $a, (and (sub 0, $n), (width -1))))>;
def : Expand<(rotl $a, $n), (fshl $a, $a, $n)>;
def : Expand<(rotr $a, $n), (fshr $a, $a, $n)>;
def : Expand<(fshl i1:$a, $b, $n), (seq $a)>;
def : Expand<(fshr i1:$a, $b, $n), (seq $b)>;
def : Expand<(fshl $a, $b, $n), (or (shl $a, (urem $n, (width 0)):$count),
                                    (lshr (lshr $b, 1), (sub (width -1), $count)))>;
def : Expand<(fshr $a, $b, $n), (or (lshr $b, (urem $n, (width 0)):$count),
                                    (shl (shl $a, 1), (sub (width -1), $count)))>;

// Bits, counted and moved in ever wider groups.
defvar anyword = TypeSet<[i32, i64]>;
def : Expand<(ctpop anyword:$a),
             (seq (sub $a, (and (lshr $a, 1), 0x5555555555555555)):$twos,
                  (add (and $twos, 0x3333333333333333), (and (lshr $twos, 2), 0x3333333333333333)):$fours,
                  (and (add $fours, (lshr $fours, 4)), 0x0f0f0f0f0f0f0f0f):$bytes,
                  (lshr (mul $bytes, 0x0101010101010101), (width -8)))>;
def : Expand<(cttz anyword:$a), (ctpop (and (xor $a, -1), (add $a, -1)))>;
foreach type = [i32, i64] in
  def : Expand<(ctlz type:$a),
               (ctpop (xor !foldl((seq $a), !range(!logtwo(type.Bits)), value, i, Smeared<value, !shl(1, i)>.Value), -1))>;
let ForPointers = [i16] in {
  def : Expand<(ctpop i16:$a),
               (seq (sub $a, (and (lshr $a, 1), 0x5555)):$twos,
                    (add (and $twos, 0x3333), (and (lshr $twos, 2), 0x3333)):$fours,
                    (and (add $fours, (lshr $fours, 4)), 0x0f0f):$bytes,
                    (and (add $bytes, (lshr $bytes, 8)), 31))>;
  def : Expand<(cttz i16:$a), (ctpop (and (xor $a, -1), (add $a, -1)))>;
  def : Expand<(ctlz i16:$a),
               (ctpop (xor !foldl((seq $a), [1, 2, 4, 8], value, n, Smeared<value, n>.Value), -1))>;
  def : Expand<(bitreverse i16:$a),
               (bswap Swapped<Swapped<Swapped<(seq $a), 1, 0x5555>.Value, 2, 0x3333>.Value,
                              4, 0x0f0f>.Value)>;
}
def : Expand<(bswap i16:$a), (rotl $a, 8)>;
def : Expand<(bswap i32:$a), (rotl Swapped<(seq $a), 8, 0x00ff00ff>.Value, 16)>;
def : Expand<(bswap i64:$a),
             (rotl Swapped<Swapped<(seq $a), 8, 0x00ff00ff00ff00ff>.Value, 16, 0x0000ffff0000ffff>.Value, 32)>;
def : Expand<(bitreverse anyword:$a),
             (bswap Swapped<Swapped<Swapped<(seq $a), 1, 0x5555555555555555>.Value,
                                    2, 0x3333333333333333>.Value, 4, 0x0f0f0f0f0f0f0f0f>.Value)>;

// Floats, through their bits.
def : Expand<(fmuladd $a, $b, $c), (fadd (fmul $a, $b), $c)>;
def : Expand<(fmuladd floatvector:$a, $b, $c), (fadd (fmul $a, $b), $c)>;
foreach pair = [[f16, i16], [f32, i32], [f64, i64], [f128, i128]] in {
  defvar type = pair[0];
  defvar bitsOf = pair[1];
  def : Expand<(fneg type:$a), (bitcast (xor (bitsOf (bitcast $a)), signbit))>;
  def : Expand<(fabs type:$a), (bitcast (and (bitsOf (bitcast $a)), (xor signbit, -1)))>;
  def : Expand<(copysign type:$a, $b),
               (bitcast (or (bitsOf (bitcast (fabs $a))), (and (bitcast $b), signbit)))>;
}

// Unsigned 64-bit conversions, from signed ones. The lowest bit is kept so that halving rounds right.
def : Expand<(TypeSet<[f32, f64]> (uitofp i64:$a)),
             (seq (icmp_slt $a, 0):$isLarge,
                  (result_type (sitofp (select $isLarge, (or (lshr $a, 1), (and $a, 1)), $a))):$value,
                  (select $isLarge, (fadd $value, $value), $value))>;
foreach type = [f32, f64] in {
  defvar twoTo63 = !if(!eq(type, f32), 0x5f000000, 0x43e0000000000000);
  def : Expand<(i64 (fptoui type:$a)),
               (select (fcmp_olt $a, twoTo63), (fptosi $a), (xor (fptosi (fsub $a, twoTo63)), signbit))>;
}

// A NaN spreads, and -0 is below +0: of two equal operands, the signs decide.
foreach row = [[minimum, fcmp_olt], [maximum, fcmp_ogt]] in {
  defvar op = row[0];
  defvar beats = row[1];
  def : Expand<(op $a, $b),
               (select (fcmp_uno $a, $b), (fadd $a, $b),
                       (select (fcmp_oeq $a, $b),
                               (select (beats (copysign (sitofp (i32 1)), $a), 0), $a, $b),
                               (select (beats $a, $b), $a, $b)))>;
}

// Halves work in `f32`, which is wide enough that rounding twice does no harm.
foreach op = [fadd, fsub, fmul, fdiv, frem, minnum, maxnum, pow, atan2] in
  def : Expand<(op f16:$a, $b), (fptrunc (op (f32 (fpext $a)), (fpext $b)))>;
foreach op = [sqrt, floor, ceil, ftrunc, rint, nearbyint, round, roundeven, sin, cos, tan, exp, exp2,
              exp10, log, log2, log10, asin, acos, atan, sinh, cosh, tanh] in
  def : Expand<(op f16:$a), (fptrunc (op (f32 (fpext $a))))>;
foreach op = [powi, ldexp, frexp] in def : Expand<(op f16:$a, $b), (fptrunc (op (f32 (fpext $a)), $b))>;
def : Expand<(fma f16:$a, $b, $c), (fptrunc (fma (f64 (fpext $a)), (fpext $b), (fpext $c)))>;
foreach op = [fcmp_oeq, fcmp_olt, fcmp_ole, fcmp_uno] in
  def : Expand<(op f16:$a, $b), (op (f32 (fpext $a)), (fpext $b))>;
def : Expand<(TypeSet<[f64, f80, f128]> (fpext f16:$a)), (fpext (f32 (fpext $a)))>;
foreach op = [fptosi, fptoui] in def : Expand<(op f16:$a), (op (f32 (fpext $a)))>;
foreach op = [sitofp, uitofp] in def : Expand<(f16 (op $a)), (fptrunc (f32 (op $a)))>;
