//! Stack probes: a function that asks for them never steps over the guard below the stack.
//!
//! What must hold is that **no access lies more than an interval below the lowest byte touched before it**, whichever
//! function touched that. Saves count as touches, and so does a call that pushes its return address. One that does not
//! touches nothing, so the description says how much a caller may leave untouched, and how much a callee allows for.

use super::builder::Builder;
use crate::error::Result;
use crate::mir::{MachineOp, Operand};

impl Builder<'_> {
    /// The most bytes from one touch to the next, if the function is probed.
    fn interval(&self) -> Option<u32> {
        self.function.traits.probe_interval.map(|interval| interval.max(self.target.frame.alignment))
    }

    /// An allowance of the description, cut so that a callee can still take one step.
    fn allowance(&self, bytes: u32) -> i64 {
        self.interval().map_or(0, |interval| bytes.min(interval - self.target.frame.alignment).into())
    }

    /// How far a depth is below the lowest byte that is sure to have been touched.
    fn untouched_above(&self, depth: i64) -> i64 {
        let frame = &self.target.frame;
        let by_caller =
            if frame.link.is_some() { -self.allowance(frame.unprobed_at_entry) } else { self.layout.entry as i64 };
        depth - self.touched.unwrap_or(by_caller)
    }

    /// Whether an access at this depth could miss the guard.
    fn is_too_far(&self, depth: i64) -> bool {
        self.interval().is_some_and(|interval| self.untouched_above(depth) > interval.into())
    }

    /// Reads the word at the stack pointer.
    fn touch(&mut self) -> Result<()> {
        let frame = &self.target.frame;
        let reload = self.target.class(self.target.pointer_class()).moves.reload;
        self.touched = Some(self.state.depth);
        if frame.borrows && !self.target.class(self.target.pointer_class()).members.contains(frame.scratch[0]) {
            // Nothing can be loaded into it, but a run of no probes ends in a touch.
            self.address(frame.scratch[0], frame.stack_pointer, 0)?;
            return self.probe_down_to(Operand::Reg(frame.scratch[0]));
        }
        self.run(reload, &[Operand::Reg(frame.scratch[0]), Operand::Reg(frame.stack_pointer), Operand::Imm(0)])
    }

    /// Sees to it that the stack has been touched at the stack pointer, where a run of probes counts from.
    pub fn touch_top(&mut self) -> Result<()> {
        if self.untouched_above(self.state.depth) <= 0 {
            return Ok(());
        }
        if self.state.depth == 0 {
            // The word above a function's frame may be past the end of a new thread's stack.
            self.move_to(self.target.frame.alignment.into())?;
        }
        self.touch()
    }

    /// Makes an access at this depth safe. It is at most an interval below the stack pointer.
    pub fn approach(&mut self, depth: i64) -> Result<()> {
        let has_room = self.state.depth > 0 || depth > self.target.frame.alignment.into();
        if has_room && self.is_too_far(depth) { self.touch_top() } else { Ok(()) }
    }

    /// Ends a prologue that made no run of probes, and whose stack pointer is no deeper than `reach`.
    pub fn touch_bottom(&mut self, reach: i64) -> Result<()> {
        let frame = &self.target.frame;
        let traits = &self.function.traits;
        if traits.probe_interval.is_none() {
            return Ok(());
        }
        // A tail call may start from the bottom of the gap.
        let calls = traits.has_calls || traits.gap != 0;
        let allowed = if traits.moves_stack_pointer {
            0
        } else if calls && frame.link.is_some() {
            self.allowance(frame.unprobed_at_call)
        } else {
            return Ok(());
        };
        if self.untouched_above(reach) > allowed { self.touch() } else { Ok(()) }
    }

    /// Allocates the gap with probes, if it is too large to be allocated by a plain step.
    pub fn allocate_gap(&mut self) -> Result<()> {
        let frame = &self.target.frame;
        let depth = self.layout.below_gap as i64;
        if self.function.traits.gap == 0 {
            return Ok(());
        }
        self.approach(depth)?;
        if !self.is_too_far(depth) {
            return Ok(());
        }
        let bottom = frame.scratch[0];
        self.address(bottom, frame.stack_pointer, self.state.depth - depth)?;
        // There is no frame pointer yet, so while the stack pointer moves an unwinder goes by its goal.
        self.rule(MachineOp::CfaIs, bottom, depth);
        self.probe_down_to(Operand::Reg(bottom))?;
        self.rule(MachineOp::CfaIs, frame.stack_pointer, depth);
        self.state.depth = depth;
        self.touched = Some(depth);
        Ok(())
    }

    /// Lowers the stack pointer to a register, and touches the stack at each interval on the way.
    pub fn probe_down_to(&mut self, limit: Operand) -> Result<()> {
        let frame = &self.target.frame;
        let interval = self.interval().unwrap_or(frame.alignment);
        // A power of two keeps the stack pointer aligned, and is what the generator has tried the step on.
        self.step(frame.probe_down_to, &[limit, Operand::Imm(1 << interval.ilog2())])
    }
}
