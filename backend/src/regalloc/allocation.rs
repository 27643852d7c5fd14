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
            function.trace.virtuals.clone_from(&function.operands);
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
}
