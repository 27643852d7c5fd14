//! Fills the templates of macros and frame steps with real operands.

use super::{Function, Inst, Label, Operand};
use crate::ir::Symbol;
use crate::tables::trace::{self, Use};
use crate::tables::{Alternative, Arg, Tables, Template};

/// The first alternative whose condition holds.
pub(crate) fn choose(
    alternatives: &'static [Alternative],
    inputs: &[Operand],
    flags_are_dead: impl Fn() -> bool,
) -> Option<&'static [Template]> {
    let applies = |alternative: &&Alternative| {
        alternative.when.is_none_or(|holds| holds(inputs)) && (!alternative.needs_dead_flags || flags_are_dead())
    };
    alternatives
        .iter()
        .find(applies)
        .inspect(|alternative| trace::note(Use::Case(alternative)))
        .map(|alternative| alternative.body)
}

impl Function {
    /// Hands `each` the instructions of a template, in order.
    pub fn instantiate(
        &mut self,
        target: &Tables,
        body: &[Template],
        inputs: &[Operand],
        at: u32,
        mut each: impl FnMut(Inst),
    ) {
        trace::note(Use::Template(body.as_ptr()));
        let first_label = self.labels;
        let labels = body.iter().filter(|template| template.0 == super::MachineOp::Label).count();
        self.labels += labels as u32;
        let fill = |arg: &Arg| match *arg {
            Arg::Input(index) => inputs[usize::from(index)],
            Arg::Apply(function, index) => Operand::Imm(function(inputs[usize::from(index)].imm().unwrap_or(0))),
            Arg::Part(index, part) => {
                let whole = inputs[usize::from(index)].reg().map(|reg| target.register(reg));
                whole
                    .and_then(|whole| whole.parts.get(usize::from(part)))
                    .map_or(Operand::None, |&part| Operand::Reg(part))
            }
            Arg::Imm(imm) => Operand::Imm(imm),
            Arg::Reg(reg) => Operand::Reg(reg),
            Arg::Label(label) => Operand::label(Label(first_label + u32::from(label))),
            Arg::LabelSymbol(label) => Operand::Symbol(Symbol::Label(first_label + u32::from(label)), 0),
            Arg::Library(function) => Operand::Symbol(Symbol::Library(function.into()), 0),
            Arg::None | Arg::Temp(_) => Operand::None,
        };
        for Template(op, args) in body {
            each(self.make(*op, args.iter().map(fill), at));
        }
    }
}
