//! Register allocation: a global plan, and a walk that carries it out.
//!
//! The plan joins values into webs and gives the hottest webs a *home* register each, for their
//! whole life or for one loop. It is only advice. The walk goes through the blocks in order, tracks
//! what each register holds, and meets every constraint on the spot; a value that is not in a
//! register is in its slot. A live range is thus split exactly where a call, a fixed operand or
//! pressure demands it. Edges then get the moves that make their two ends agree.

mod assign;
pub(crate) mod check;
mod edges;
mod liveness;
mod moves;
mod occupancy;
mod parking;
mod plan;
mod recorded;
mod registers;
mod stores;
mod webs;

use crate::error::Result;
use crate::mir::Function;
use crate::tables::{Tables, Units};

/// The memory that allocation keeps from one function to the next.
#[derive(Default)]
pub(crate) struct Allocation {
    liveness: liveness::Liveness,
    webs: webs::Webs,
    plan: plan::Plan,
    walk: assign::Memory,
}

impl Allocation {
    /// Finds where the values are live. It comes before [`Self::run`], and may add instructions and slots.
    pub fn prepare(&mut self, function: &mut Function, target: &Tables) {
        let budget = (1 << 18) + 16 * (function.insts.len() + function.blocks.len());
        let sprawling = self.liveness.compute(function, budget);
        if !sprawling.is_empty() {
            parking::park(function, target, &sprawling);
            self.liveness.compute(function, usize::MAX);
        }
    }

    /// Replaces every virtual register with a real one outside `reserved`.
    pub fn run(&mut self, function: &mut Function, target: &Tables, reserved: Units) -> Result<()> {
        self.liveness.sweep(function, target);
        self.webs.build(function, &self.liveness);
        self.plan.make(function, target, reserved, &self.webs);
        assign::walk(function, target, reserved, self)
    }
}
