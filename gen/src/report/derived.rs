//! What each instruction has got from its `Does`.

use super::book::Book;
use super::html::{Html, element, joined, link, paragraph, row, table, text};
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

pub(super) fn section(book: &Book<'_, '_>) -> Html {
    let model = book.model;
    let mut trees = BTreeMap::<_, Vec<_>>::new();
    for (id, pattern) in model.patterns.iter().filter(|(_, pattern)| pattern.is_derived) {
        for (opcode, _) in instructions_of(&pattern.body) {
            trees.entry(opcode).or_default().push(link(book.pattern_id(id), text(model.spell(&pattern.tree))));
        }
    }
    let row = |(opcode, instruction): (Opcode, &Instruction<'_>)| {
        let patterns = joined(trees.remove(&opcode).unwrap_or_default(), "; ");
        let fields = joined(instruction.derived.iter().map(|&each| text(field(model, instruction, each))), "; ");
        let name = model.instructions.name(opcode);
        (!patterns.is_empty() || !fields.is_empty())
            .then(|| row(&book.id("derived", name), text(name), [patterns, fields]))
    };
    let rows = table(["Instruction", "Patterns", "Fields"], model.instructions.iter().filter_map(row));
    let note = "The description does not state these. They follow from what its instructions do.";
    if rows.is_empty() { rows } else { Html::from_iter([paragraph(note), element("div.code", [rows])]) }
}
