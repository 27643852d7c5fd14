//! What an instruction has become on its way up through the bundles.

use super::node::NodeId;
use super::touch::Touch;
use crate::mir::{Label, Operand};
use crate::tables::Reg;
use tablesmith_isa::packing::{Seat, Wish};
use tablesmith_mc::id::List;

#[derive(Clone, Copy)]
pub(super) struct Form {
    /// Its own, in the function's pool. Those of the node are shared, and never changed.
    pub operands: List,
    pub wish: Wish,
    pub touch: Touch,
}

impl Form {
    /// Gives it a copy of its operands, which may then be changed.
    #[inline]
    pub fn unshare(&mut self, pool: &mut Vec<Operand>) {
        let start = pool.len();
        pool.extend_from_within(self.operands.range());
        self.operands = List::new(start, pool.len());
    }
}

/// What a member has for the others of its bundle.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Offer {
    Nothing,
    Result(Reg),
    Copy { to: Reg, from: Reg },
}

/// A form for which the target has an instruction.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub node: NodeId,
    /// The branch that it has taken in.
    pub second: Option<NodeId>,
    pub form: Form,
    pub seat: Seat,
    pub offer: Offer,
    pub latency: u8,
    /// Its instruction may be another than that of its node.
    pub is_variant: bool,
    /// Where it may lead.
    pub exit: Option<Label>,
}
