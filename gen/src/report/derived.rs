//! What each instruction has got from its `Does`.

use super::html::{Html, leaf, table};
use crate::generate::Finished;
use crate::model::Model;
use crate::model::instructions::{Field, Instruction};
use crate::model::template::instructions_of;
use std::collections::BTreeMap;
use tablesmith_isa::instruction::Upper;
use tablesmith_isa::register::Units;
use tablesmith_isa::template::Opcode;

/// As a description would spell it.
fn upper(upper: Upper) -> String {
    match upper {
        Upper::Sign(bits) => format!("SignAbove<{bits}>"),
        Upper::Zero(bits) => format!("ZeroAbove<{bits}>"),
        Upper::SignExtends(bits) => format!("SignExtends<{bits}>"),
        Upper::ZeroExtends(bits) => format!("ZeroExtends<{bits}>"),
        Upper::LikeAll => "LikeInputs".to_owned(),
        Upper::Masked => "Masked".to_owned(),
        Upper::MaskedBelow(bits) => format!("MaskedBelow<{bits}>"),
        Upper::Unknown => "?".to_owned(),
    }
}

fn registers(model: &Model<'_>, units: Units, with_flags: bool) -> String {
    let is_listed = |&reg: &_| match model.registers.record(reg).is_a("Flags") {
        true => with_flags,
        false => model.registers[reg].parts.is_empty() && model.registers[reg].units & units != 0,
    };
    let names: Vec<_> = model.registers.ids().filter(is_listed).map(|reg| model.registers.name(reg)).collect();
    format!("[{}]", names.join(", "))
}

fn field(model: &Model<'_>, instruction: &Instruction<'_>, field: Field) -> String {
    match field {
        Field::Commutable => "Commutable = 1".to_owned(),
        Field::Upper => format!("Upper = {}", upper(instruction.upper)),
        Field::Inverse => format!("Inverse = {}", instruction.inverse.map_or("?", |id| model.instructions.name(id))),
        Field::Defs => format!("Defs = {}", registers(model, instruction.clobbers, instruction.sets_flags)),
        Field::Uses => format!("Uses = {}", registers(model, instruction.uses, instruction.reads_flags)),
    }
}

pub(super) fn section(Finished { model, .. }: &Finished<'_, '_>) -> Html {
    let mut trees = BTreeMap::<_, Vec<_>>::new();
    for pattern in model.patterns.as_slice().iter().filter(|pattern| pattern.is_derived) {
        for (opcode, _) in instructions_of(&pattern.body) {
            trees.entry(opcode.0).or_default().push(model.spell(&pattern.tree));
        }
    }
    let row = |(opcode, instruction): (Opcode, &Instruction<'_>)| {
        let patterns = trees.get(&opcode.0).map_or(String::new(), |trees| trees.join("; "));
        let fields: Vec<_> = instruction.derived.iter().map(|&each| field(model, instruction, each)).collect();
        let name = leaf("th", model.instructions.name(opcode));
        let is_shown = !patterns.is_empty() || !fields.is_empty();
        is_shown.then(|| Html::from_iter([name, leaf("td", patterns), leaf("td", fields.join("; "))]))
    };
    let note = "The description does not state these. They follow from what its instructions do.";
    Html::from_iter([
        leaf("p", note),
        table(["Instruction", "Patterns", "Fields"], model.instructions.iter().filter_map(row)),
    ])
}
