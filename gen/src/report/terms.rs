//! Terms, conditions and lists of registers, in words.

use crate::model::Model;
use crate::model::table::ListId;
use tablesmith_isa::immediate::Immediate;
use tablesmith_isa::register::Reg;
use tablesmith_isa::term::{Condition, Term};

/// Four or more with numbers in a row are a range.
pub(super) fn registers(model: &Model<'_>, regs: &[Reg]) -> String {
    let numbered = |reg: Reg| {
        let name = model.registers[reg].name;
        let stem = name.trim_end_matches(|last: char| last.is_ascii_digit());
        Some((stem, name[stem.len()..].parse::<u32>().ok()?))
    };
    let follows = |&a: &Reg, &b: &Reg| {
        numbered(a).zip(numbered(b)).is_some_and(|(a, b)| a.0 == b.0 && a.1.checked_add(1) == Some(b.1))
    };
    let name = |&reg: &Reg| model.registers[reg].name;
    let run = |run: &[Reg]| match run {
        [first, _, _, .., last] => format!("{}–{}", name(first), name(last)),
        _ => run.iter().map(name).collect::<Vec<_>>().join(", "),
    };
    let names: Vec<_> = regs.chunk_by(follows).map(run).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}

pub(super) fn list(model: &Model<'_>, list: ListId) -> String {
    registers(model, &model.lists[list])
}

/// Spells what is said about some named inputs.
pub(super) struct Speller<'s, 'a> {
    pub model: &'s Model<'a>,
    pub names: Vec<&'s str>,
}

impl<'a> Speller<'_, 'a> {
    pub fn term(&self, term: &Term<'_>) -> String {
        match *term {
            Term::Input(index) => self.names[usize::from(index)].to_owned(),
            Term::Int(value) => value.to_string(),
            Term::Reg(reg) => self.model.registers[reg].name.to_owned(),
            Term::Apply(transform, inner) => format!("{}({})", transform.name, self.term(inner)),
            Term::Sum(a, b) => format!("{} + {}", self.names[usize::from(a)], self.names[usize::from(b)]),
            Term::Part(index, part) => format!("{}.{part}", self.names[usize::from(index)]),
            Term::Library(function) => self.model.library.name(function).to_owned(),
            Term::Label(label) | Term::LabelSymbol(label) => format!("label{label}"),
            Term::Temp(temp) => format!("%{temp}"),
            Term::Absent => "none".to_owned(),
        }
    }

    pub fn condition(&self, condition: &Condition<'a>) -> String {
        self.test(condition, false)
    }

    /// With `is_denied`, the opposite.
    fn test(&self, condition: &Condition<'a>, is_denied: bool) -> String {
        let model = self.model;
        let not = if is_denied { "not " } else { "" };
        match condition {
            Condition::Always => if is_denied { "never" } else { "always" }.to_owned(),
            Condition::All(parts) | Condition::Any(parts) => {
                let tests: Vec<_> = parts.iter().map(|part| self.test(part, is_denied)).collect();
                let wants_all = matches!(condition, Condition::All(_)) != is_denied;
                if wants_all || tests.len() == 1 { tests.join(" and ") } else { format!("({})", tests.join(" or ")) }
            }
            Condition::Not(part) => self.test(part, !is_denied),
            Condition::Same(own, other) => {
                format!("{} {} {}", self.term(own), if is_denied { "≠" } else { "=" }, self.term(other))
            }
            Condition::In(own, set) => {
                let id = model.lists.ids().find(|list| std::ptr::eq(model.sets[list.0], *set));
                let members = match id.filter(|&id| !model.lists.record(id).is_anonymous()) {
                    Some(id) => model.lists.name(id).to_owned(),
                    None => format!("{{{}}}", registers(model, &set.iter().collect::<Vec<_>>())),
                };
                format!("{} {not}in {members}", self.term(own))
            }
            Condition::IsSymbol(own) => format!("{} is {not}a symbol", self.term(own)),
            Condition::Fits(own, imm) if imm.predicate.is_some() || imm.is_named_only || imm.or_symbol => {
                format!("{} {not}in {}", self.term(own), imm.name)
            }
            Condition::Fits(own, imm) => format!("{} {not}in {}", self.term(own), range(imm)),
        }
    }
}

/// Its ends and its step.
pub(super) fn range(imm: &Immediate<'_>) -> String {
    /// Greater ends are read more easily as the masks that they are.
    const GREATEST_IN_DECIMAL: u64 = 1 << 16;
    let end = |end: i64| match end.unsigned_abs() {
        size @ ..=GREATEST_IN_DECIMAL => format!("{}{size}", if end < 0 { "−" } else { "" }),
        size => format!("{}{size:#x}", if end < 0 { "−" } else { "" }),
    };
    let step = if imm.step == 1 { String::new() } else { format!(" by {}", imm.step) };
    if imm.min == imm.max { end(imm.min) } else { format!("{}…{}{step}", end(imm.min), end(imm.max)) }
}
