//! The text of an instruction says all that its bits do, and its inverse agrees about it.

use super::cuts::asks_about;
use super::findings::{Fault, Findings, Verdict};
use super::subject::Subject;
use crate::model::Model;
use crate::model::operands::{Kind, Operand};
use crate::model::patterns::Mode;
use crate::records::Record;
use tablesmith_isa::syntax::{Segment, Syntax, segments};

pub(super) fn check(model: &Model<'_>, findings: &mut Findings<'_>) {
    for (id, mode) in model.modes.iter() {
        findings.add(check_mode(model, mode, model.modes.record(id)));
    }
    for opcode in model.instructions.ids() {
        let subject = Subject::new(model, opcode);
        findings.add(check_text(&subject));
        findings.add(check_inverse(&subject));
    }
}

/// An operand that can vary, but that no format prints and no condition of one asks about.
fn unprinted<'o>(model: &Model<'_>, operands: &'o [Operand], syntax: &[Syntax<'_>]) -> Option<&'o Operand> {
    let is_printed = |name: &str| {
        let mut all = syntax.iter().flat_map(|syntax| segments(syntax.1));
        all.any(|segment| matches!(segment, Segment::Operand { name: own, .. } if own == name))
    };
    let is_shown = |index: usize| {
        let mut groups =
            operands.iter().enumerate().filter_map(|(first, operand)| Some((first, operand.group.as_ref()?)));
        is_printed(&operands[index].name)
            || groups.any(|(first, group)| (first..first + group.length).contains(&index) && is_printed(&group.name))
            || syntax.iter().any(|syntax| asks_about(&syntax.0, index))
    };
    let varies = |operand: &Operand| match operand.kind {
        Kind::Class(class) => model.classes[class].members.len() > 1,
        Kind::Imm(imm) => model.imms[imm].members.len() > 1,
        Kind::Fixed(_) => false,
        Kind::Label(_) | Kind::Symbol => true,
    };
    let is_missing = |&(index, operand): &(usize, &Operand)| {
        let mut sharers = (0..operands.len()).filter(|&other| operands[other].tied.unwrap_or(other) == index);
        operand.tied.is_none() && varies(operand) && !sharers.any(is_shown)
    };
    operands.iter().enumerate().find(is_missing).map(|(_, operand)| operand)
}

fn check_mode(model: &Model<'_>, mode: &Mode<'_>, record: Record<'_>) -> Verdict {
    // A mode without a text of its own has its parts printed one by one.
    let Some(part) = unprinted(model, &mode.parts, &mode.syntax).filter(|_| !mode.syntax.is_empty()) else {
        return Ok(());
    };
    Err(Fault::Wrong(record.at("Syntaxes").fault(format!(
        "the text of {} leaves out `${}`",
        record.title(),
        part.name
    ))))
}

fn check_text(&Subject { model, instruction, record, .. }: &Subject<'_, '_>) -> Verdict {
    // A description that only makes objects may give no text. That of a pool entry has no results.
    if instruction.loaded_by.is_some() || instruction.syntax.iter().all(|syntax| syntax.1.is_empty()) {
        return Ok(());
    }
    let Some(operand) = unprinted(model, &instruction.operands, &instruction.syntax) else { return Ok(()) };
    Err(Fault::Wrong(record.at("Asm").fault(format!("the text of {} leaves out `${}`", record.title(), operand.name))))
}

/// The inverse of an inverse is the branch itself, and takes the same operands.
fn check_inverse(subject: &Subject<'_, '_>) -> Verdict {
    let Subject { model, opcode, instruction, record } = *subject;
    let Some(inverse) = instruction.inverse else { return Ok(()) };
    let other = &model.instructions[inverse];
    let name = model.instructions.name(inverse);
    let title = record.title();
    let sort = |operand: &Operand| (operand.is_register(), matches!(operand.kind, Kind::Label(_)));
    let is_itself = |back| back == opcode || !instruction.is_macro() && subject.is_alias_of(back);
    let message = match other.inverse {
        _ if inverse == opcode => format!("{title} cannot be its own inverse"),
        _ if !instruction.operands.iter().map(sort).eq(other.operands.iter().map(sort)) => {
            format!("`{name}` has other operands than {title}")
        }
        // A macro may stand for a branch, whose inverse cannot name both.
        Some(back) if !is_itself(back) && !instruction.is_macro() && !model.instructions[back].is_macro() => {
            format!(
                "the inverse of {title} is `{name}`, but the inverse of that is `{}`",
                model.instructions.name(back)
            )
        }
        _ => return Ok(()),
    };
    let fault = record.at("Inverse").fault_at(&format!("\"{name}\""), message);
    Err(Fault::Wrong(fault.note(model.instructions.record(inverse).span(), "this is its inverse")))
}
