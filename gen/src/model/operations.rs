//! The operations that a description can name: the core IR's, which `isa` states, and its own intrinsics.

use super::table::OpId;
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::op::Op;
use tablesmith_isa::scheme::Scheme;
use tablesmith_isa::types::Type;

pub(crate) struct Operation<'a> {
    /// `Op::Intrinsic` for each of the description's own.
    pub op: Op,
    pub scheme: Scheme,
    pub commutative: bool,
    /// It needs no pattern, expansion or library call.
    pub optional: bool,
    /// The name of an intrinsic in LLVM IR.
    pub intrinsic: Option<&'a str>,
    /// What an intrinsic says that it needs.
    pub needs: FeatureSet,
}

/// An operation with its type and that of its first operand, which is how the engines look it up.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Signature {
    pub op: OpId,
    pub result: Type,
    pub operand: Type,
}

impl Signature {
    /// From one of the operation's [typings](Scheme::typings).
    pub fn of(op: OpId, typing: &[Type]) -> Self {
        Self { op, result: typing[0], operand: typing.get(1).copied().unwrap_or(Type::VOID) }
    }
}
