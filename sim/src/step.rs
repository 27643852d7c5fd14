//! What one instruction or bundle does at its address, in terms of slots. Both speeds run this.

use crate::arena::Slot;
use smallvec::SmallVec;
use std::cell::Cell;
use tablesmith_backend::tables::{Op, Opcode};
use tablesmith_isa::meaning::{Kind, Node, NodeId};

#[derive(Clone, Copy)]
pub(crate) enum Input {
    Slot(Slot),
    /// It is 0 unless `guard` is true.
    Load {
        address: NodeId,
        guard: NodeId,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct Store {
    pub value: NodeId,
    pub address: NodeId,
    pub guard: NodeId,
}

/// Where a step may go on.
pub(crate) enum Flow {
    To(u64),
    Either([u64; 2]),
    Computed,
}

/// All nodes are worked out before anything changes. Each access is of 1, 2, 4 or 8 bytes.
pub(crate) struct Step {
    pub address: u64,
    /// The address after it.
    pub end: u64,
    pub opcodes: SmallVec<[Opcode; 2]>,
    /// It does nothing else.
    pub calls_host: bool,
    /// Each comes after its operands, and a load after its address and its guard.
    pub nodes: Vec<Node>,
    pub inputs: Vec<Input>,
    /// It traps if any is true.
    pub traps: Vec<NodeId>,
    pub stores: Vec<Store>,
    /// At most one for each slot, with all of its bits.
    pub sets: Vec<(Slot, NodeId)>,
    /// The address of the step to run next.
    pub next: NodeId,
    /// How often it has run, if statistics are kept.
    pub runs: Cell<u64>,
}

impl std::ops::Index<NodeId> for Step {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl Step {
    pub fn instructions(&self) -> u64 {
        self.opcodes.len() as u64
    }

    pub fn ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    pub fn input(&self, id: NodeId) -> Option<Input> {
        if let Kind::Input(index) = self[id].kind { Some(self.inputs[index as usize]) } else { None }
    }

    pub fn constant(&self, id: NodeId) -> Option<u64> {
        if let Kind::Constant(value) = self[id].kind { u64::try_from(value).ok() } else { None }
    }

    pub fn read_slots(&self) -> impl Iterator<Item = Slot> {
        self.inputs.iter().filter_map(|input| if let Input::Slot(slot) = *input { Some(slot) } else { None })
    }

    pub fn flow(&self) -> Flow {
        match (self[self.next].kind, self[self.next].operands()) {
            (Kind::Constant(address), _) => Flow::To(address as u64),
            (Kind::Int(Op::Select), &[_, yes, no]) if let Some(both) = self.constant(yes).zip(self.constant(no)) => {
                Flow::Either(both.into())
            }
            _ => Flow::Computed,
        }
    }

    pub fn may_jump(&self) -> bool {
        self.constant(self.next) != Some(self.end)
    }

    /// The value that a test has whenever the step does not trap, if it is a trap's guard or the opposite of one.
    pub fn without_trap(&self, id: NodeId) -> Option<bool> {
        let negates = |outer: NodeId, inner: NodeId| {
            matches!((self[outer].kind, self[outer].operands()),
                     (Kind::Int(Op::Xor), &[test, one]) if test == inner && self.constant(one) == Some(1))
        };
        let decide = |&trap: &NodeId| if trap == id { Some(false) } else { negates(trap, id).then_some(true) };
        self.traps.iter().find_map(decide).or_else(|| self.traps.iter().any(|&trap| negates(id, trap)).then_some(true))
    }

    /// Whether a guard is true whenever the step does not trap.
    pub fn is_certain(&self, guard: NodeId) -> bool {
        self.constant(guard) == Some(1) || self.without_trap(guard) == Some(true)
    }
}
