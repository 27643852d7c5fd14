//! What the walk remembers of the starts and the ends of blocks.

use super::position::{FAR, function_end};
use super::registers::Resident;
use crate::ir::BlockId;
use crate::mir::{Function, VReg};
use crate::tables::Reg;
use tablesmith_mc::id::{IdVec, List};

/// How a value arrives at one block, from the predecessors that have been walked.
#[derive(Clone, Copy)]
pub(super) struct Tally {
    /// The block that it is live into. For another block the rest means nothing, so tallies need no clearing.
    pub live_into: BlockId,
    pub next_use: u32,
    /// How often it comes in a register.
    pub frequency: f32,
    /// The register that it was first seen in, and along how many edges it comes in that one.
    pub reg: Option<Reg>,
    pub agreeing: u32,
    /// Its slot holds it along every edge.
    pub is_saved: bool,
}

impl Tally {
    pub const UNSEEN: Self =
        Self { live_into: BlockId::NONE, next_use: FAR, frequency: 0.0, reg: None, agreeing: 0, is_saved: true };

    /// Counts an edge along which the value comes in a register.
    #[inline]
    pub fn count(&mut self, resident: &Resident, frequency: f32) {
        if *self.reg.get_or_insert(resident.reg) == resident.reg {
            self.agreeing += 1;
        }
        self.frequency += frequency;
        self.is_saved &= resident.is_saved;
    }
}

#[derive(Default)]
pub(super) struct Boundaries {
    /// The position after the function's last.
    pub end: u32,
    /// The pool that `entries` and `exits` point into.
    pub residents: Vec<Resident>,
    /// What the registers hold as each block starts. `None` for one that takes over from its only predecessor.
    pub entries: IdVec<BlockId, Option<List>>,
    /// What they hold as each block ends, before the moves on its edges.
    pub exits: IdVec<BlockId, List>,
    pub tallies: IdVec<VReg, Tally>,
    /// The values that some edge brings to the current block in a register, in the order in which they were seen.
    pub arriving: Vec<VReg>,
    /// Those of the plan's loop homes that are in force, and the block at which they end.
    pub loop_homes: List,
    pub after_loop: Option<BlockId>,
}

impl Boundaries {
    pub fn reset(&mut self, function: &Function) {
        self.end = function_end(function);
        self.residents.clear();
        self.entries.reset(function.blocks.len(), None);
        self.exits.reset(function.blocks.len(), List::default());
        self.tallies.reset(function.vregs.len(), Tally::UNSEEN);
        self.loop_homes = List::default();
        self.after_loop = None;
    }
}
