//! Fills the templates of frame steps and moves with operands.

use super::function::Function;
use super::inst::{Inst, MachineOp, Operand};
use crate::tables::trace::{self, Use};
use crate::tables::{Case, Effect, Statement, Tables, Term};
use tablesmith_isa::operand::Label;
use tablesmith_isa::template;

/// The body of the first case that applies. None that gets here needs the flags to be dead: only a macro's may.
pub(crate) fn choose(
    target: &Tables,
    cases: &'static [Case<'static>],
    inputs: &[Operand],
) -> Option<&'static [Statement<'static>]> {
    let case = template::choose(cases, inputs, target.machine.registers, || true)?;
    trace::note(Use::Case(case));
    Some(case.body)
}

impl From<Effect> for MachineOp {
    fn from(effect: Effect) -> Self {
        match effect {
            Effect::Allocated => Self::Allocated,
            Effect::Freed => Self::Freed,
            Effect::Saved => Self::Saved,
            Effect::Restored => Self::Restored,
            Effect::FrameSet => Self::FrameSet,
            Effect::FrameLeft => Self::FrameLeft,
        }
    }
}

impl Function {
    /// Hands `each` the instructions of a template, in order.
    pub fn instantiate(
        &mut self,
        target: &Tables,
        body: &'static [Statement<'static>],
        inputs: &[Operand],
        at: u32,
        mut each: impl FnMut(Inst),
    ) {
        trace::note(Use::Template(body));
        let first_label = self.labels;
        self.labels += template::label_count(body);
        let fill = |term: &Term<'_>| match *term {
            // It may be a slot, which only this IR can name.
            Term::Input(index) => inputs[usize::from(index)],
            _ => template::fill(term, inputs, first_label, target.machine.registers).into(),
        };
        for statement in body {
            each(match *statement {
                Statement::Inst(opcode, terms) => self.make(MachineOp::Inst(opcode), terms.iter().map(fill), at),
                Statement::Declare(effect, terms) => self.make(effect.into(), terms.iter().map(fill), at),
                Statement::Mark(label) => {
                    self.make(MachineOp::Label, [Operand::Label(Label(first_label + u32::from(label)))], at)
                }
            });
        }
    }
}
