//! The one printer of instructions.

use crate::instruction::{Constraint, OperandInfo, OperandKind};
use crate::machine::Machine;
use crate::operand::Operand;
use crate::reading::Prefixes;
use crate::register::Reg;
use crate::syntax::{Segment, Style, Syntax, segments};
use crate::template::Opcode;
use std::fmt::Write;

/// Appends the name of a symbol or a label.
pub type Namer<'n> = dyn Fn(&mut String, Operand) + 'n;

/// What bytes say of an instruction's text beyond its operands.
#[derive(Clone, Copy, Default)]
pub struct Details {
    pub prefixes: Prefixes,
    /// A bit for each operand that is shown as an unsigned number.
    pub unsigned: u32,
    /// A word extends it, so a format with the mark for that comes first.
    pub is_extended: bool,
}

/// The operands that a format names: those of an instruction, or from an address on.
#[derive(Clone, Copy)]
struct Scope<'s> {
    infos: &'s [OperandInfo<'s>],
    operands: &'s [Operand],
    details: Details,
    /// If not 0, the width of all registers.
    width: u16,
}

impl Machine<'_> {
    /// Appends the text of an instruction.
    pub fn print(&self, opcode: Opcode, operands: &[Operand], name: &Namer<'_>, text: &mut String) {
        self.print_with(opcode, operands, Details::default(), name, text);
    }

    /// The same for one that was decoded.
    pub fn print_with(
        &self,
        opcode: Opcode,
        operands: &[Operand],
        details: Details,
        name: &Namer<'_>,
        text: &mut String,
    ) {
        let instruction = self.instruction(opcode);
        if details.prefixes != Prefixes::NONE {
            self.print_prefixes(opcode, operands, details.prefixes, text);
        }
        self.print_by(
            instruction.syntax,
            Scope { infos: instruction.operands, operands, details, width: 0 },
            name,
            text,
        );
    }

    /// The words of those that the instruction's own text does not show. One that narrows an address comes last.
    fn print_prefixes(&self, opcode: Opcode, operands: &[Operand], present: Prefixes, text: &mut String) {
        let instruction = self.instruction(opcode);
        let is_register = |operand: &Operand| matches!(operand, Operand::Reg(_));
        let mut modes =
            instruction.operands.iter().enumerate().filter_map(|(first, info)| Some((first, info.address?.1)));
        let has_bare_address =
            modes.any(|(first, mode)| !operands[first..].iter().take(mode.forms[0].len()).any(is_register));
        for narrows in [false, true] {
            for (index, prefix) in self.language.prefixes.iter().enumerate() {
                let is_listed =
                    prefix.stands_alone || instruction.reading.prefixes.contains(index) || narrows && has_bare_address;
                let is_due = present.contains(index) && narrows == (prefix.address_width != 0);
                if let Some(word) = prefix.words.first().filter(|_| is_listed && is_due) {
                    text.extend([word, "\t\t"]);
                }
            }
        }
    }

    fn print_by(&self, choices: &[Syntax<'_>], scope: Scope<'_>, name: &Namer<'_>, text: &mut String) {
        let Scope { infos, operands, details, .. } = scope;
        let mut possible = choices.iter().filter(|syntax| syntax.0.holds(operands, self.registers));
        let mark = details.is_extended.then(|| self.language.long_mark()).flatten();
        let marked = mark.and_then(|mark| possible.clone().find(|syntax| syntax.1.contains(mark)));
        let Some(Syntax(_, format)) = marked.or_else(|| possible.next()) else { return };
        for segment in segments(format) {
            let (field, step, style) = match segment {
                Segment::Text(plain) => {
                    text.push_str(plain);
                    continue;
                }
                Segment::Operand { name, step, style } => (name, step, style),
            };
            let is_address = |info: &OperandInfo<'_>| info.address.is_some_and(|address| address.0 == field);
            if let Some(first) = infos.iter().position(is_address)
                && let Some((_, mode)) = infos[first].address
            {
                let mut width = 0;
                if details.prefixes != Prefixes::NONE {
                    for prefix in self.language.prefixes_in(details.prefixes.and(mode.prefixes)) {
                        text.push_str(prefix.before_address);
                        width = width.max(prefix.address_width);
                    }
                }
                let details = Details { is_extended: details.is_extended, ..Details::default() };
                let parts = Scope { infos: &infos[first..], operands: &operands[first..], details, width };
                self.print_by(mode.syntax, parts, name, text);
            } else if let Some(index) = infos.iter().position(|info| info.name == field) {
                match operands[index] {
                    Operand::Reg(reg) => {
                        let own = if scope.width == 0 { infos[index].width } else { scope.width };
                        let width = if let Style::Width(width) = style { width } else { own };
                        text.push_str(self.register(self.later_register(&infos[index], reg, step)).name_at(width));
                    }
                    Operand::Imm(set)
                        if let OperandKind::Imm(range) = infos[index].kind
                            && !range.registers.is_empty() =>
                    {
                        let members = range.registers.iter().enumerate().filter(|(bit, _)| set >> bit & 1 != 0);
                        text.push_str(&members.map(|(_, &reg)| self.register(reg).name).collect::<Vec<_>>().join(", "));
                    }
                    Operand::Imm(number) => {
                        print_number(&infos[index], number, style, details.unsigned >> index & 1 != 0, text);
                    }
                    other => name(text, other),
                }
            }
        }
    }

    /// The member of an operand's class whose number is `step` more. After the last comes the first.
    pub fn later_register(&self, info: &OperandInfo<'_>, reg: Reg, step: u8) -> Reg {
        let (OperandKind::Reg(_, Constraint::Class(class)), 1..) = (info.kind, step) else { return reg };
        let Some(members) = self.language.classes.get(usize::from(class.0)) else { return reg };
        let number = (usize::from(self.register(reg).encoding) + usize::from(step)) % members.iter().count();
        members.iter().find(|&member| usize::from(self.register(member).encoding) == number).unwrap_or(reg)
    }
}

fn print_number(info: &OperandInfo<'_>, number: i64, style: Style, is_unsigned: bool, text: &mut String) {
    let low_bits = |bits: u8| number as u64 & u64::MAX >> (64 - bits);
    _ = match (style, info.kind) {
        (Style::Plain, OperandKind::Imm(range)) if let Some(name) = range.name_of(number) => text.write_str(name),
        (Style::Plain, OperandKind::Imm(range)) if is_unsigned => write!(text, "{}", low_bits(range.wraps)),
        (Style::Hex(bits), _) if low_bits(bits) != 0 => write!(text, "{:#x}", low_bits(bits)),
        (Style::PaddedHex, _) if number == 0 => write!(text, "{number:016}"),
        (Style::PaddedHex, _) => write!(text, "{number:#016x}"),
        (Style::Float, _) => write!(text, "{:.8}", f64::from_bits(number as u64)),
        _ => write!(text, "{number}"),
    };
}
