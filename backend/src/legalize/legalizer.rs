//! The state that all rewrites share.

use super::returns::Returns;
use crate::convention::Assignment;
use crate::environment::Environment;
use crate::error::Fault;
use crate::ir::{BlockId, Function, SlotId, Value};
use crate::tables::Tables;

pub(crate) type Values = smallvec::SmallVec<[Value; 8]>;

pub(super) struct Legalizer<'a> {
    pub function: &'a mut Function,
    pub target: &'a Tables,
    pub environment: &'a Environment<'a>,
    pub incoming: Incoming,
    /// Where the source has the instruction being rewritten.
    pub at: u32,
    /// The block being written.
    pub block: BlockId,
    /// The sums of a base and the upper part of an offset that this block has made.
    pub anchors: Vec<((Value, i64), Value)>,
    pub returns: Returns,
    /// The slot of the stack protector's canary.
    pub guard: Option<SlotId>,
    /// The first refusal. Rewriting goes on with undefined values, which keeps its code plain.
    pub fault: Option<Fault>,
}

/// What the function's own entry leaves for its returns, tail calls and `va_start`.
#[derive(Default)]
pub(super) struct Incoming {
    pub arguments: Assignment,
    /// `None` if the results go through `result_address`.
    pub results: Option<Assignment>,
    pub result_address: Option<Value>,
    pub save_area: Option<SlotId>,
    /// The argument that each `byval` or indirect parameter's address came in.
    pub addresses: Values,
}
