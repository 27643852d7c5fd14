//! Intrinsics that are one instruction.

use crate::records::Record;
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::op::Op;
use tablesmith_isa::template::Opcode;
use tablesmith_isa::term::{Condition, Term};

/// The backend's `Direct` says what each field holds.
pub(crate) struct Direct<'a> {
    /// Where a fault in it is reported: its own, or that of the instruction which lists it.
    pub record: Record<'a>,
    pub name: &'a str,
    pub overloads: Vec<&'a str>,
    pub bytes: Vec<u8>,
    pub opcode: Opcode,
    pub arguments: usize,
    pub inputs: Vec<Term<'a>>,
    pub when: Condition<'a>,
    pub has_effect: bool,
    pub needs: FeatureSet,
    pub accumulators: Vec<(Op, Opcode)>,
}
