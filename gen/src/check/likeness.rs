//! An instruction that stands for others, or acts as one, names their registers in the order that their texts do.
//!
//! Nothing else holds such a case against its instruction. A processor's syntax may differ so, hence a warning.

use crate::diagnostic::Diagnostic;
use crate::model::Model;
use tablesmith_isa::instruction::{Constraint, OperandKind};
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::reverse::{Effort, samples};
use tablesmith_isa::template::{Case, Opcode, Statement};

pub(crate) fn check(model: &Model<'_>, machine: &Machine<'_>, warnings: &mut Vec<Diagnostic>) {
    for opcode in machine.opcodes() {
        let membership = machine.instruction(opcode).reading.membership;
        for (field, cases) in [("StandsFor", membership.stands_for), ("ActsAs", membership.acts_as)] {
            if let Some((own, other)) = unlike(machine, opcode, cases) {
                let message = format!("`{own}` has its registers in another order than `{other}`, its `{field}`");
                warnings.push(model.instructions.record(opcode).fault(message));
            }
        }
    }
}

/// Its text and that of a case which differs.
fn unlike(machine: &Machine<'_>, opcode: Opcode, cases: &[Case<'_>]) -> Option<(String, String)> {
    if cases.is_empty() {
        return None;
    }
    let mut operands = samples(machine, opcode, Effort::Quick).pop()?;
    // Each gets a register of its own. Only the text is wanted, so no encoding need hold them.
    for (index, info) in machine.instruction(opcode).operands.iter().enumerate() {
        match info.kind {
            OperandKind::Reg(_, Constraint::Class(class)) => {
                let members: Vec<_> = machine.language.classes[usize::from(class.0)].iter().collect();
                operands[index] = Operand::Reg(members[(index + 1) % members.len()]);
            }
            OperandKind::Reg(_, Constraint::Tied(result)) => operands[index] = operands[usize::from(result)],
            _ => {}
        }
    }
    let own = text(machine, opcode, &operands);
    let mut seen = Vec::new();
    for case in cases {
        let mut opcodes = Vec::new();
        let mut texts = Vec::new();
        for statement in case.body {
            let Statement::Inst(member, terms) = *statement else { continue };
            let filled: Vec<_> = terms.iter().map(|term| term.evaluate(&operands, machine.registers)).collect();
            opcodes.push(member);
            texts.push(text(machine, member, &filled));
        }
        let other = texts.join("; ");
        // A later case of the same instructions has their operands commuted.
        if !seen.contains(&opcodes) && !are_in_order(machine, &operands, &own, &other) {
            return Some((own, other));
        }
        seen.push(opcodes);
    }
    None
}

fn text(machine: &Machine<'_>, opcode: Opcode, operands: &[Operand]) -> String {
    let mut text = String::new();
    machine.print(opcode, operands, &|text, _| text.push('.'), &mut text);
    text.replace('\t', " ")
}

fn are_in_order(machine: &Machine<'_>, operands: &[Operand], own: &str, other: &str) -> bool {
    let first_place = |text: &str, name: &str| {
        let is_word = |letter: char| letter.is_ascii_alphanumeric();
        let is_whole = |&at: &usize| !text[..at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word);
        text.match_indices(name).map(|found| found.0).find(is_whole)
    };
    let names = operands.iter().filter_map(|operand| operand.reg()).map(|reg| machine.register(reg).name);
    let mut places: Vec<_> = names.filter_map(|name| first_place(own, name).zip(first_place(other, name))).collect();
    places.sort_unstable();
    places.is_sorted_by_key(|place| place.1)
}
