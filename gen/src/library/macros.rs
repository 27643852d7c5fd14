//! Gives their cases to the macros that have operations in the places of instructions.

use super::templates::{Filler, Undone};
use super::ways::{Finder, Repertoire, Sort};
use crate::diagnostic::{Diagnostic, Result};
use crate::fields::Place;
use crate::model::Model;
use crate::model::instructions::Field;
use crate::model::operands::Kind;
use crate::model::template::{Flags, instructions_of};
use crate::read::{Inputs, cases_have_tasks};
use tablesmith_isa::immediate::edge_values;
use tablesmith_isa::register::Units;
use tablesmith_isa::template::Opcode;

impl Undone {
    /// `what` is the subject of the message.
    pub fn fault(&self, place: Place<'_>, what: &str) -> Diagnostic {
        place.fault(format!("{what} needs an instruction that does `{}`", self.0[0]))
    }
}

fn units_of_flags(model: &Model<'_>) -> Units {
    let flags: Vec<_> = model.registers.ids().filter(|&reg| model.registers.record(reg).is_a("Flags")).collect();
    model.units(&flags)
}

pub(super) fn link<'a>(model: &mut Model<'a>, repertoire: &Repertoire<'_, 'a>, opcode: Opcode) -> Result<()> {
    let record = model.instructions.record(opcode);
    let instruction = &model.instructions[opcode];
    let place = record.at("Expansion");
    let drafts = model.drafts(place, &Inputs::of(&instruction.operands))?;
    let sorts = instruction.operands.iter().map(|operand| Sort::of_operand(model, operand.kind)).collect();
    let number = |kind| if let Kind::Imm(imm) = kind { Some(&model.imms[imm].members) } else { None };
    let mut samples: Vec<_> =
        instruction.operands.iter().filter_map(|operand| number(operand.kind)).flatten().copied().collect();
    samples.extend(edge_values().take(usize::from(samples.is_empty())));
    let filler = Filler { finder: Finder { model, repertoire, sorts }, may_copy: false, samples };
    let flags = if instruction.sets_flags { Flags::Free } else { Flags::Kept };
    let mut filled = filler.cases(&drafts, flags);
    // Its author cannot know whether the instructions that are found change the flags.
    let sets_flags = filled.0.last().is_some_and(|last| last.needs_dead_flags);
    if sets_flags {
        filled = filler.cases(&drafts, Flags::Free);
    }
    let (cases, undone) = filled;
    if let Some(undone) = undone {
        return Err(undone.fault(place, &record.title()));
    }
    let inner =
        || cases.iter().flat_map(|case| instructions_of(case.body)).map(|(inner, _)| &model.instructions[inner]);
    let clobbers = inner().fold(0, |all, inner| all | inner.clobbers) & units_of_flags(model);
    let needs = inner().map(|inner| inner.needs).collect();
    let instruction = &mut model.instructions[opcode];
    if sets_flags {
        instruction.sets_flags = true;
        instruction.clobbers |= clobbers;
        instruction.derived.push(Field::Defs);
    }
    instruction.needs = instruction.needs.or(needs);
    instruction.cases = cases;
    instruction.is_linked = true;
    Ok(())
}

/// What names a macro was read before that was known to change the flags, or to need a feature.
fn update_users(model: &mut Model<'_>) {
    model.spread_needs();
    for opcode in model.instructions.ids() {
        let instruction = &model.instructions[opcode];
        let sets_flags = instruction.cases.iter().map(|case| !instruction.sets_flags && model.sets_flags(case.body));
        for (index, sets_flags) in Vec::from_iter(sets_flags).into_iter().enumerate() {
            model.instructions[opcode].cases[index].needs_dead_flags |= sets_flags;
        }
    }
    for id in model.patterns.ids() {
        model.patterns[id].needs = model.patterns[id].needs.or(model.needs_of_template(&model.patterns[id].body));
    }
}

pub(super) fn link_all<'a>(model: &mut Model<'a>, repertoire: &Repertoire<'_, 'a>, errors: &mut Vec<Diagnostic>) {
    let waits = |&opcode: &Opcode| {
        !model.instructions[opcode].is_linked && cases_have_tasks(model.instructions.record(opcode).at("Expansion"))
    };
    let waiting: Vec<_> = model.instructions.ids().filter(waits).collect();
    for &opcode in &waiting {
        errors.extend(link(model, repertoire, opcode).err());
    }
    if !waiting.is_empty() {
        update_users(model);
    }
}
