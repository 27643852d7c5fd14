//! The texts of instructions, with the names of their operands in place.

use super::html::{Html, leaf, text};
use tablesmith_isa::instruction::{AddressMode, Constraint, OperandInfo, OperandKind};
use tablesmith_isa::machine::Machine;
use tablesmith_isa::syntax::{Segment, Syntax, segments};
use tablesmith_isa::template::Opcode;
use tablesmith_isa::term::Condition;

/// A run of a text.
enum Piece<'a> {
    Plain(&'a str),
    /// With the step to a later register.
    Operand(&'a str, u8),
    /// An operand that is one of a few words or nothing, in brackets.
    Optional(String),
}

/// The text of an address that is shown by its parts, and not by its own name: one as simple as `offset(base)`.
pub(super) fn spelt_out<'a>(syntax: &[Syntax<'a>], parts: usize) -> Option<&'a str> {
    syntax.last().filter(|last| syntax.len() == 1 || parts <= 2 && last.0 == Condition::Always).map(|last| last.1)
}

fn optional(operand: &OperandInfo<'_>) -> Option<String> {
    /// More would bury the rest of the text.
    const MAX_WORDS: usize = 3;
    let OperandKind::Imm(imm) = operand.kind else { return None };
    let words: Vec<_> = imm.names.iter().map(|name| name.1).filter(|word| !word.is_empty()).collect();
    let is_optional = imm.is_named_only && words.len() < imm.names.len() && (1..=MAX_WORDS).contains(&words.len());
    is_optional.then(|| format!("[{}]", words.join("|")))
}

fn pieces<'a>(format: &'a str, operands: &[OperandInfo<'a>]) -> Vec<Piece<'a>> {
    let mut found = Vec::new();
    for segment in segments(format) {
        match segment {
            Segment::Text(plain) => found.push(Piece::Plain(plain)),
            Segment::Operand { name, step, .. } => {
                let address = operands.iter().filter_map(|operand| operand.address).find(|address| address.0 == name);
                let parts = |mode: &AddressMode<'_>| mode.forms.first().map_or(0, |form| form.len());
                if let Some(inner) = address.and_then(|(_, mode)| spelt_out(mode.syntax, parts(mode))) {
                    found.extend(pieces(inner, &[]));
                } else {
                    let words = operands.iter().find(|operand| operand.name == name).and_then(optional);
                    found.push(words.map_or(Piece::Operand(name, step), Piece::Optional));
                }
            }
        }
    }
    found
}

/// The text that an instruction is printed by, or for a pseudo-instruction read by.
pub(super) fn format_of<'a>(machine: &Machine<'a>, opcode: Opcode) -> Option<&'a str> {
    let instruction = machine.instruction(opcode);
    let syntax = instruction.syntax.last().or(instruction.reading.spellings.first());
    syntax.map(|syntax| syntax.1).filter(|format| !format.is_empty())
}

/// What each operand is called. Two that share a register have the name that the text gives it.
pub(super) fn names<'a>(machine: &Machine<'a>, opcode: Opcode) -> Vec<&'a str> {
    let operands = machine.instruction(opcode).operands;
    let written = pieces(format_of(machine, opcode).unwrap_or_default(), operands);
    let is_written = |name: &str| written.iter().any(|piece| matches!(piece, Piece::Operand(own, _) if *own == name));
    let mut names: Vec<_> = operands.iter().map(|operand| operand.name).collect();
    for (input, operand) in operands.iter().enumerate() {
        if let OperandKind::Reg(_, Constraint::Tied(result)) = operand.kind {
            let result = usize::from(result);
            match (is_written(names[result]), is_written(operand.name)) {
                (true, true) => {}
                (false, true) => names[result] = operand.name,
                (_, false) => names[input] = names[result],
            }
        }
    }
    names
}

fn in_one_line(plain: &str) -> String {
    plain.replace("\n\t", "; ").replace('\n', "; ").replace('\t', " ")
}

/// A format with its operands in italics.
pub(super) fn marked(format: &str, operands: &[OperandInfo<'_>]) -> Html {
    let piece = |piece| match piece {
        Piece::Plain(plain) => text(in_one_line(plain)),
        Piece::Optional(words) => leaf("var.optional", in_one_line(&words)),
        Piece::Operand(name, 0) => leaf("var", name),
        Piece::Operand(name, step) => leaf("var", format!("{name}+{step}")),
    };
    pieces(format, operands).into_iter().map(piece).collect()
}

/// An instruction's text, or else its name.
pub(super) fn plain(machine: &Machine<'_>, opcode: Opcode) -> String {
    let instruction = machine.instruction(opcode);
    let piece = |piece| match piece {
        Piece::Plain(plain) | Piece::Operand(plain, _) => in_one_line(plain),
        Piece::Optional(words) => in_one_line(&words),
    };
    let Some(format) = format_of(machine, opcode) else { return instruction.name.to_owned() };
    pieces(format, instruction.operands).into_iter().map(piece).collect()
}

/// The first word of a format, with braces round any operand in it.
pub(super) fn first_word(format: &str, operands: &[OperandInfo<'_>]) -> String {
    let word = format.split(['\t', '\n']).next().filter(|word| word.len() < format.len());
    let piece = |piece| match piece {
        Piece::Plain(plain) => plain.to_owned(),
        Piece::Operand(name, _) => format!("{{{name}}}"),
        Piece::Optional(words) => words,
    };
    pieces(word.or(format.split(' ').next()).unwrap_or_default(), operands).into_iter().map(piece).collect()
}

/// A short name for each instruction: its mnemonic, or in a language of assignments all of its text.
pub(super) fn mnemonics(machine: &Machine<'_>) -> Vec<String> {
    let formats = || machine.opcodes().filter_map(|opcode| format_of(machine, opcode));
    let is_algebraic = 2 * formats().filter(|format| format.contains('=')).count() > formats().count();
    let mnemonic = |opcode| match format_of(machine, opcode) {
        Some(format) if !is_algebraic => first_word(format, machine.instruction(opcode).operands),
        _ => plain(machine, opcode),
    };
    machine.opcodes().map(mnemonic).collect()
}
