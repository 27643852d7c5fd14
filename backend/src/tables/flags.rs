//! What instructions have to do with the flags, as far as that makes comparisons needless.

/// The *signs* of a value are the two flags that say whether it is zero, and whether it is negative.
#[derive(Clone, Copy, PartialEq)]
pub enum FlagRole {
    /// It does nothing but set flags by its operands.
    Compares,
    /// It compares, and if its second operand is 0 leaves the signs of so many low bits of its first.
    TestsZero(u8),
    /// It leaves the signs of so many low bits of its result.
    GivesSigns(u8),
    /// It changes no flag, and reads none but the signs.
    ReadsSigns,
}
