//! A function's instructions as the scheduler sees them.

use super::mask::Mask;
use super::touch::Touch;
use crate::mir::{Inst, Label};
use crate::tables::Opcode;
use tablesmith_mc::id::{IdVec, List};
use tablesmith_mc::ids;

ids! {
    pub(super) NodeId;
    pub(super) BeyondId;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// The only kind that moves.
    Plain,
    Branch(Label),
    Jump(Label),
    /// It goes elsewhere, and may come back.
    Call,
    /// It leaves the function.
    Exit,
    /// One that something names.
    Label(Label),
    /// No instruction, but its place counts.
    Mark,
    /// It may do anything.
    Pinned,
}

impl Kind {
    #[inline(always)]
    pub fn is_control(self) -> bool {
        matches!(self, Self::Branch(_) | Self::Jump(_) | Self::Call | Self::Exit)
    }

    #[inline(always)]
    pub fn destination(self) -> Option<Label> {
        if let Self::Branch(label) | Self::Jump(label) = self { Some(label) } else { None }
    }
}

/// What happens where a node leads, unless that is a label.
#[derive(Clone, Copy, Default)]
pub(super) struct Beyond {
    pub needs: Mask,
    pub destroys: Mask,
}

impl BeyondId {
    pub const NOTHING: Self = Self(0);
}

#[derive(Clone, Copy)]
// It is then found by a shift, and copied in wide moves.
#[repr(align(16))]
pub(super) struct Node {
    pub inst: Inst,
    pub kind: Kind,
    /// Only one that moves or is of control has these two.
    pub opcode: Opcode,
    pub latency: u8,
    pub touch: Touch,
    /// What it reads without an operand.
    pub implied: Mask,
    /// The unwind rules after it, in `Line::rules`.
    pub rules: List,
    pub beyond: BeyondId,
    /// What is live at the next node, if it can go on there.
    pub live: Mask,
}

impl Node {
    #[inline(always)]
    pub fn new(inst: Inst, kind: Kind) -> Self {
        Self {
            inst,
            kind,
            opcode: Opcode::default(),
            latency: 1,
            touch: Touch::default(),
            implied: Mask::NONE,
            rules: List::default(),
            beyond: BeyondId::NOTHING,
            live: Mask::NONE,
        }
    }
}

/// The nodes after a label, a branch or a jump, with the operands of the next, as they bear on what is live.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub before: Kind,
    /// That is a label to which some later node leads.
    pub heads_loop: bool,
    /// What they read before they write it.
    pub reads: Mask,
    pub writes: Mask,
}

/// A function's nodes, in the order in which they came.
#[derive(Default)]
pub(super) struct Line {
    pub nodes: IdVec<NodeId, Node>,
    /// Those that are not plain, from the last to the first.
    pub fixed: Vec<NodeId>,
    pub beyond: IdVec<BeyondId, Beyond>,
    pub rules: Vec<Inst>,
    /// How many things name each label, and what is live there.
    pub uses: IdVec<Label, u32>,
    pub live_at: IdVec<Label, Mask>,
    pub is_led_to: IdVec<Label, bool>,
    pub stretches: Vec<Stretch>,
}
