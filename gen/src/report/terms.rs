//! Terms, conditions and lists of registers, in words.

use crate::model::Model;
use crate::model::table::ListId;
use tablesmith_isa::register::Reg;
use tablesmith_isa::term::{Condition, Term};

pub(super) fn registers(model: &Model<'_>, regs: &[Reg]) -> String {
    let names: Vec<_> = regs.iter().map(|&reg| model.registers[reg].name).collect();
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
    /// A term for each name.
    pub fn inputs(&self) -> Vec<Term<'a>> {
        (0..self.names.len()).map(|index| Term::Input(index as u8)).collect()
    }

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
            Term::Absent | Term::Temp(_) => "none".to_owned(),
        }
    }

    /// `inputs` stand in the places of the condition's own.
    pub fn condition(&self, condition: &Condition<'a>, inputs: &[Term<'a>]) -> String {
        let model = self.model;
        let term = |term| self.term(&model.substitute(term, inputs));
        let joined = |parts: &[Condition<'a>], word| {
            parts.iter().map(|part| self.condition(part, inputs)).collect::<Vec<_>>().join(word)
        };
        match condition {
            Condition::Always => "always".to_owned(),
            Condition::All(parts) => joined(parts, " and "),
            Condition::Any(parts) => format!("({})", joined(parts, " or ")),
            Condition::Not(part) => format!("not ({})", self.condition(part, inputs)),
            Condition::Same(own, other) => format!("{} = {}", term(own), term(other)),
            Condition::In(own, set) => {
                let list = model.lists.ids().find(|list| std::ptr::eq(model.sets[list.0], *set));
                format!("{} in {}", term(own), list.map_or("", |list| model.lists.name(list)))
            }
            Condition::IsSymbol(own) => format!("{} is a symbol", term(own)),
            Condition::Fits(own, range) => {
                let id = model.imms.ids().find(|&id| std::ptr::eq(model.imms[id].range, *range));
                if id.is_some_and(|id| !model.imms.record(id).is_anonymous()) {
                    return format!("{} in {}", term(own), range.name);
                }
                let step = if range.step == 1 { String::new() } else { format!(" by {}", range.step) };
                format!("{} in {}…{}{step}", term(own), range.min, range.max)
            }
        }
    }
}
