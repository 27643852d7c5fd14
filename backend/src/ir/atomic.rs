//! What the `imm` of an atomic instruction says.

use tablesmith_isa::op::Op;

/// The ordering of a load or a store, which the reader makes `LoadSeqCst` or `StoreSeqCst` whatever it is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ordering {
    Relaxed,
    /// Acquire, release, or both.
    OneWay,
    Total,
}

impl Ordering {
    /// The ordering that was cast to an `imm`.
    pub fn of(imm: i64) -> Self {
        [Self::Relaxed, Self::OneWay, Self::Total][imm as usize]
    }
}

/// What an `AtomicUpdate` stores, given the old value and its operand.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Update {
    Exchange,
    Apply(Op),
    Nand,
    /// Counts up, and from the operand to 0.
    Increment,
    /// Counts down, and from 0 or above the operand to the operand.
    Decrement,
    /// Subtracts, unless that would wrap.
    SubtractIfAble,
}

impl Update {
    /// Each with its keyword in `atomicrmw`. The `imm` of an `AtomicUpdate` is an index into this.
    #[rustfmt::skip]
    pub const ALL: [(&str, Self); 21] = [
        ("xchg", Self::Exchange), ("add", Self::Apply(Op::Add)), ("sub", Self::Apply(Op::Sub)), ("nand", Self::Nand),
        ("and", Self::Apply(Op::And)), ("or", Self::Apply(Op::Or)), ("xor", Self::Apply(Op::Xor)),
        ("max", Self::Apply(Op::Smax)), ("min", Self::Apply(Op::Smin)),
        ("umax", Self::Apply(Op::Umax)), ("umin", Self::Apply(Op::Umin)),
        ("fadd", Self::Apply(Op::Fadd)), ("fsub", Self::Apply(Op::Fsub)),
        ("fmax", Self::Apply(Op::Maxnum)), ("fmin", Self::Apply(Op::Minnum)),
        ("fmaximum", Self::Apply(Op::Maximum)), ("fminimum", Self::Apply(Op::Minimum)),
        ("uinc_wrap", Self::Increment), ("udec_wrap", Self::Decrement),
        ("usub_cond", Self::SubtractIfAble), ("usub_sat", Self::Apply(Op::UsubSat)),
    ];
}
