//! Intrinsics that are one instruction.

use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::op::Op;
use tablesmith_isa::template::Opcode;
use tablesmith_isa::term::{Condition, Term};

/// A row that says how an instruction does an intrinsic.
pub struct Direct {
    /// Without `llvm.`. A permutation has none.
    pub name: &'static str,
    /// If there are any, a call's name goes on with a dot and one of these.
    pub overloads: &'static [&'static str],
    /// For a permutation, the place in its two arguments of each of the first bytes of its result.
    pub bytes: &'static [u8],
    pub opcode: Opcode,
    /// How many arguments a call has.
    pub arguments: u8,
    /// One for each of the instruction's `inputs()`. `Input(n)` is the call's argument n, and the one after the last
    /// is the place of the overload.
    pub inputs: &'static [Term<'static>],
    pub when: Condition<'static>,
    pub has_effect: bool,
    pub needs: FeatureSet,
    /// Instructions that take one more input first, and do an operation on that and the intrinsic's value.
    pub accumulators: &'static [(Op, Opcode)],
}

impl Direct {
    /// What a generated table leaves unsaid about a row.
    pub const PLAIN: Self = Self {
        name: "",
        overloads: &[],
        bytes: &[],
        opcode: Opcode(0),
        arguments: 0,
        inputs: &[],
        when: Condition::Always,
        has_effect: false,
        needs: FeatureSet::NONE,
        accumulators: &[],
    };
}
