//! Terms, conditions and lists of registers, in words.

use crate::model::Model;
use crate::model::table::{ListId, RegId};
use crate::model::terms::{Condition, Term, Test};

pub(super) fn registers(model: &Model<'_>, regs: &[RegId]) -> String {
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

impl Speller<'_, '_> {
    /// A term for each name.
    pub fn inputs(&self) -> Vec<Term> {
        (0..self.names.len()).map(Term::Input).collect()
    }

    pub fn term(&self, term: &Term) -> String {
        match term {
            Term::Input(index) => self.names[*index].to_owned(),
            Term::Int(value) => value.to_string(),
            Term::Reg(reg) => self.model.registers[*reg].name.to_owned(),
            Term::Apply(transform, inner) => {
                format!("{}({})", self.model.transforms.name(*transform), self.term(inner))
            }
            Term::Part(index, part) => format!("{}.{part}", self.names[*index]),
            Term::Function(name) => name.clone(),
            Term::Label(label) => format!("label{label}"),
            Term::None | Term::Temp(_) => "none".to_owned(),
        }
    }

    /// `inputs` stand in the places of the condition's own.
    pub fn condition(&self, condition: &Condition, inputs: &[Term]) -> String {
        let term = |term| self.term(&self.model.substitute(term, inputs));
        let joined = |parts: &[Condition], word| {
            let parts = parts.iter().filter(|part| !part.is_trivial()).map(|part| self.condition(part, inputs));
            parts.collect::<Vec<_>>().join(word)
        };
        match condition {
            Condition::All(parts) => joined(parts, " and "),
            Condition::Any(parts) => format!("({})", joined(parts, " or ")),
            Condition::Not(part) => format!("not ({})", self.condition(part, inputs)),
            Condition::Is(own, Test::Equals(other)) => format!("{} = {}", term(own), term(other)),
            Condition::Is(own, Test::In(list)) => format!("{} in {}", term(own), self.model.lists.name(*list)),
            Condition::Is(own, Test::Symbol) => format!("{} is a symbol", term(own)),
            Condition::Is(own, Test::Fits(id)) if self.model.imms.record(*id).is_anonymous() => {
                let imm = &self.model.imms[*id];
                let step = if imm.step == 1 { String::new() } else { format!(" by {}", imm.step) };
                format!("{} in {}…{}{step}", term(own), imm.min, imm.max)
            }
            Condition::Is(own, Test::Fits(id)) => format!("{} in {}", term(own), self.model.imms.name(*id)),
        }
    }
}
