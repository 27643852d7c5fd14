//! What a target does about the features, attributes and module flags that only it knows.

use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::register::Units;

pub struct Request {
    /// Features with their signs, or attributes and module flags as `name` or `name=value`.
    pub names: &'static [&'static str],
    pub answer: Answer,
}

#[derive(Clone, Copy)]
pub enum Answer {
    Harmless,
    /// With what the code lacks.
    Warned(&'static str),
    /// With the reason.
    Refused(&'static str),
    /// The allocator leaves these alone.
    Reserves(Units),
    /// No instruction may touch these.
    Removes(Units),
    /// Every function of the module has these.
    Enables(FeatureSet),
    /// No access may be misaligned.
    Aligns,
    /// `cmpxchg_pair` may be used, which otherwise it may not.
    ExchangesPairs,
}

/// A register from which the stack protector's canary can be found.
pub struct GuardBase {
    /// As the module flags spell them.
    pub kind: &'static str,
    pub name: &'static str,
    /// The index of the intrinsic that loads a word at an offset from it.
    pub load: usize,
    /// The offset, if the flags give none.
    pub offset: i64,
    /// It is the usual one in the code model `kernel`.
    pub in_kernel: bool,
}
