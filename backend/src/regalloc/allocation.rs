//! The steps of allocation, in order.

use super::file::RegisterFile;
use super::liveness::Liveness;
use super::loops::LoopHomes;
use super::plan::{Plan, Subject};
use super::survey::Survey;
use super::walk::{Memory, Walk};
use super::webs::Webs;
use crate::error::Result;
use crate::mir::Function;
use crate::tables::{Tables, Units};
use tablesmith_mc::id::List;

/// The pass, with the memory that it keeps from one function to the next.
#[derive(Default)]
pub(crate) struct Allocation {
    file: Option<Box<RegisterFile>>,
    pub(super) survey: Survey,
    pub(super) liveness: Liveness,
    webs: Webs,
    plan: Plan,
    loop_homes: LoopHomes,
    pub(super) memory: Memory,
}

impl Allocation {
    /// Replaces every virtual register with a real one outside `reserved`, or with a slot.
    pub fn run(&mut self, function: &mut Function, target: &Tables, reserved: Units) -> Result<()> {
        let Self { file, survey, liveness, webs, plan, loop_homes, memory } = self;
        file.take_if(|file| !file.is_for(target));
        let file = &**file.get_or_insert_with(|| RegisterFile::of(target));
        if function.trace.follows_values {
            function.trace.virtuals = function.resolved_operands();
        }
        survey.run(function, target);
        liveness.compute(function, survey);
        webs.build(function, survey);
        plan.choose_webs(survey);
        let subject = Subject { target, file, reserved, survey, liveness };
        plan.make(function, subject);
        loop_homes.make(plan, function, subject);
        loop_homes.keep_constants(function, &survey.lives);
        Walk::new(function, subject, plan, loop_homes, memory).run()
    }

    /// The registers that the function which has just been allocated names or destroys.
    ///
    /// Its tail calls do not count, since they come after the epilogue.
    pub fn used_units(&self, function: &Function, target: &Tables) -> Units {
        // What is no register marks the last place, which spares a branch that is hard to predict.
        const OTHER: usize = 1 << u8::BITS;
        let mut is_named = [false; OTHER + 1];
        let mut start = 0;
        // The pool is read as a whole. What no instruction has any more names no register of its own.
        let end = List::new(function.operands.len(), function.operands.len());
        for skipped in self.survey.tail_calls.iter().chain([&end]) {
            for &operand in &function.operands[start..skipped.start as usize] {
                is_named[operand.reg().map_or(OTHER, |reg| reg.0.into())] = true;
            }
            start = skipped.end as usize;
        }
        let named = target.machine.registers.iter().zip(&is_named).filter(|(_, is_named)| **is_named);
        named.fold(self.survey.clobbered, |all, (register, _)| all | register.units)
    }
}
