//! The steps of allocation, in order.

use super::liveness::Liveness;
use super::parking::park;
use super::plan::Plan;
use super::walk::{Memory, Walk};
use super::webs::Webs;
use crate::error::Result;
use crate::mir::Function;
use crate::tables::{Tables, Units};

/// The steps that liveness may take in any function. Parking makes worse code, so only huge functions may meet it.
const LIVENESS_STEPS: usize = 1 << 18;

/// The further steps for each instruction and block, which keep the time linear in the size of the function.
const LIVENESS_STEPS_PER_POINT: usize = 16;

/// The pass, with the memory that it keeps from one function to the next.
#[derive(Default)]
pub(crate) struct Allocation {
    pub(super) liveness: Liveness,
    webs: Webs,
    plan: Plan,
    memory: Memory,
}

impl Allocation {
    /// Finds where the values are live. It comes before [`Self::run`], and may add instructions and slots.
    pub fn prepare(&mut self, function: &mut Function, target: &Tables) {
        let budget = LIVENESS_STEPS + LIVENESS_STEPS_PER_POINT * (function.insts.len() + function.blocks.len());
        let sprawling = self.liveness.compute(function, budget);
        if !sprawling.is_empty() {
            park(function, target, &sprawling);
            self.liveness.compute(function, usize::MAX);
        }
    }

    /// Replaces every virtual register with a real one outside `reserved`, or with a slot.
    pub fn run(&mut self, function: &mut Function, target: &Tables, reserved: Units) -> Result<()> {
        self.liveness.sweep(function, target);
        if function.trace.follows_values {
            function.trace.virtuals.clone_from(&function.operands);
        }
        self.webs.build(function, &self.liveness);
        self.plan.make(function, target, reserved, &self.webs);
        Walk::new(function, target, reserved, &self.liveness, &self.webs, &mut self.plan, &mut self.memory).run()
    }
}
