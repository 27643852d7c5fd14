//! The arithmetic of snippets. All of it is on the bits of an `i64`, wraps, and never traps.

macro_rules! functions {
    ($($name:ident($($operand:ident),*) $body:expr;)*) => {$(
        #[inline]
        pub fn $name($($operand: i64),*) -> i64 {
            $body
        }
    )*};
}

#[inline]
pub fn unsigned(a: i64) -> u64 {
    a as u64
}

functions! {
    add(a, b) a.wrapping_add(b);
    sub(a, b) a.wrapping_sub(b);
    mul(a, b) a.wrapping_mul(b);
    div(a, b) if b == 0 { 0 } else { a.wrapping_div(b) };
    rem(a, b) a.checked_rem(b).unwrap_or(0);
    div_unsigned(a, b) unsigned(a).checked_div(unsigned(b)).unwrap_or(0) as i64;
    rem_unsigned(a, b) unsigned(a).checked_rem(unsigned(b)).unwrap_or(0) as i64;
    shl(a, b) a.wrapping_shl(b as u32);
    shr(a, b) a.wrapping_shr(b as u32);
    shr_unsigned(a, b) unsigned(a).wrapping_shr(b as u32) as i64;
    min(a, b) a.min(b);
    max(a, b) a.max(b);
    min_unsigned(a, b) unsigned(a).min(unsigned(b)) as i64;
    max_unsigned(a, b) unsigned(a).max(unsigned(b)) as i64;
    rotate_left(a, b) a.rotate_left(b as u32);
    rotate_right(a, b) a.rotate_right(b as u32);
    sign_extend(a, bits) a << (64 - bits) >> (64 - bits);
    zero_extend(a, bits) a & ((1 << bits) - 1);
    not(a) !a;
    neg(a) a.wrapping_neg();
    abs(a) a.wrapping_abs();
    count_ones(a) a.count_ones().into();
    count_zeros(a) a.count_zeros().into();
    leading_zeros(a) a.leading_zeros().into();
    leading_ones(a) a.leading_ones().into();
    trailing_zeros(a) a.trailing_zeros().into();
    trailing_ones(a) a.trailing_ones().into();
}
