// Conversions of halves. RV64GC has no instructions for them, and libgcc has no functions before
// version 13, so they are done on the bits.

// The exponent and the fraction move to their places in a single. Scaling that by 2 ** 112 corrects
// the bias, for subnormals too. An infinity or a NaN gets the top exponent instead.
def : Expand<(f32 (fpext f16:$a)),
             (seq (i32 (zext (i16 (bitcast $a)))):$half,
                  (shl (and $half, 0x7fff), 13):$moved,
                  (i32 (bitcast (fmul (f32 (bitcast $moved)), 0x77800000))):$finite,
                  (select (icmp_ult $moved, 0x0f800000), $finite, (or $moved, 0x7f800000)):$magnitude,
                  (bitcast (or $magnitude, (shl (and $half, 0x8000), 16))))>;

// A normal result drops 42 bits, after the change of bias and with ties to even. Below 2 ** -14,
// adding 2 ** 28 rounds to the last place of a subnormal and leaves that in the lowest bits.
def : Expand<(f16 (fptrunc f64:$a)),
             (seq (i64 (bitcast $a)):$bits,
                  (and $bits, 0x7fffffffffffffff):$size,
                  (lshr $size, 42):$cut,
                  (add (sub $size, 0x3efffe0000000001), (and $cut, 1)):$rounded,
                  (umin (lshr $rounded, 42), 0x7c00):$normal,
                  (and (i64 (bitcast (fadd (fabs $a), 0x41b0000000000000))), 0x7ff):$subnormal,
                  (select (icmp_ult $size, 0x3f10000000000000), $subnormal, $normal):$number,
                  (select (fcmp_uno $a, $a), (or (and $cut, 0x3ff), 0x7e00), $number):$magnitude,
                  (bitcast (i16 (trunc (or $magnitude, (and (lshr $bits, 48), 0x8000))))))>;
def : Expand<(f16 (fptrunc f32:$a)), (fptrunc (f64 (fpext $a)))>;

// The low word of a quad counts only by whether it is zero. With one bit in its place, all that is
// within the range of halves is a double exactly, so it is rounded once.
def : Expand<(f16 (fptrunc f128:$a)),
             (seq (i128 (bitcast $a)):$bits,
                  (or (lshr $bits, 64), (zext (icmp_ne (i64 (trunc $bits)), 0))):$high,
                  (fptrunc (f64 (fptrunc (f128 (bitcast (shl $high, 64)))))))>;
