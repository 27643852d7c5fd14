//! Fills the templates of frame steps and moves with operands.

use super::function::Function;
use super::inst::{Flow, Inst, MachineOp, Operand};
use crate::tables::trace::{self, Use};
use crate::tables::{Case, Effect, Statement, Tables, Term};
use tablesmith_isa::operand::Label;
use tablesmith_isa::register::Register;
use tablesmith_isa::template;
use tablesmith_mc::id::List;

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
        let filler = self.start_template(target, body, inputs, at);
        for statement in body {
            each(filler.inst(statement, self));
        }
    }

    /// Gives a template its labels.
    #[inline]
    pub fn start_template<'a>(
        &mut self,
        target: &Tables,
        body: &'static [Statement<'static>],
        inputs: &'a [Operand],
        at: u32,
    ) -> Filler<'a> {
        trace::note(Use::Template(body));
        let first_label = self.labels;
        self.labels += template::label_count(body);
        Filler { registers: target.machine.registers, inputs, first_label, at }
    }
}

/// One use of a template.
pub(crate) struct Filler<'a> {
    registers: &'static [Register<'static>],
    inputs: &'a [Operand],
    first_label: u32,
    at: u32,
}

impl Filler<'_> {
    #[inline(always)]
    pub fn operand(&self, term: &Term<'_>) -> Operand {
        match *term {
            // It may be a slot, which only this IR can name.
            Term::Input(index) => self.inputs[usize::from(index)],
            Term::Int(number) => Operand::Imm(number),
            Term::Reg(reg) => Operand::Reg(reg),
            Term::Absent => Operand::None,
            _ => template::fill(term, self.inputs, self.first_label, self.registers).into(),
        }
    }

    #[inline]
    pub fn inst(&self, statement: &Statement<'_>, function: &mut Function) -> Inst {
        let (op, terms) = match *statement {
            Statement::Inst(opcode, terms) => (MachineOp::Inst(opcode), terms),
            Statement::Declare(effect, terms) => (effect.into(), terms),
            Statement::Mark(label) => {
                let label = Label(self.first_label + u32::from(label));
                return function.make(MachineOp::Label, [Operand::Label(label)], self.at);
            }
        };
        let start = function.operands.len();
        for term in terms {
            function.operands.push(self.operand(term));
        }
        Inst { op, flow: Flow::Plain, operands: List::new(start, function.operands.len()), at: self.at }
    }
}
