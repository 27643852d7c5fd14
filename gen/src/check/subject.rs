//! An instruction that is being checked, and the operands to try it with.

use super::cuts::{asks_about, for_each_condition};
use super::sample::Samples;
use super::trial::{Operands, SYMBOL, label_at};
use crate::diagnostic::Diagnostic;
use crate::model::Model;
use crate::model::instructions::Instruction;
use crate::model::operands::{self, Kind};
use crate::model::patterns::{Bound, Form};
use crate::records::Record;
use tablesmith_isa::instruction::form_sets;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::syntax::{Segment, segments};
use tablesmith_isa::template::Opcode;
use tablesmith_isa::term::Term;

/// The values that each operand may take.
pub(super) type Domain = Vec<Vec<Operand>>;

/// The instruction that is being checked.
pub(super) struct Subject<'m, 'a> {
    pub model: &'m Model<'a>,
    pub opcode: Opcode,
    pub instruction: &'m Instruction<'a>,
    pub record: Record<'a>,
}

impl<'m, 'a> Subject<'m, 'a> {
    pub fn new(model: &'m Model<'a>, opcode: Opcode) -> Self {
        Self { model, opcode, instruction: &model.instructions[opcode], record: model.instructions.record(opcode) }
    }

    fn candidates(&self, kind: Kind, samples: &Samples) -> Vec<Operand> {
        let model = self.model;
        match kind {
            Kind::Class(class) if model.classes[class].in_memory => vec![Operand::Reg(model.frame.stack_pointer)],
            Kind::Class(class) => {
                // A macro need work only on what the allocator hands out.
                let order = model.order(class);
                let is_order = self.instruction.is_macro() && !order.is_empty();
                let regs = if is_order { &order } else { &model.classes[class].members };
                regs.iter().copied().map(Operand::Reg).collect()
            }
            Kind::Fixed(reg) => vec![Operand::Reg(reg)],
            Kind::Imm(imm) => samples.telling(imm).iter().copied().map(Operand::Imm).collect(),
            Kind::Label(imm) => samples.telling(imm).iter().copied().map(label_at).collect(),
            Kind::Symbol => vec![SYMBOL],
        }
    }

    /// A domain for each form of the instruction's addresses.
    pub fn domains(&self, samples: &Samples) -> Vec<Domain> {
        let operands = &self.instruction.operands;
        let mut plain: Domain = operands.iter().map(|operand| self.candidates(operand.kind, samples)).collect();
        if self.instruction.loaded_by.is_some() {
            // Its results are in the bits of its load.
            plain[..self.instruction.first_input].iter_mut().for_each(|values| values.truncate(1));
        }
        let forms_of = |(first, operand): (usize, &operands::Operand)| {
            Some((first, &self.model.modes[operand.group.as_ref()?.mode?].forms[..]))
        };
        let modes: Vec<_> = operands.iter().enumerate().filter_map(forms_of).collect();
        let mut domains = Vec::new();
        for set in form_sets(&modes) {
            let mut domain = plain.clone();
            for (first, form) in set {
                self.narrow(&mut domain[first..], form);
            }
            domains.push(domain);
        }
        domains
    }

    /// Keeps for the parts of an address what one form may give them.
    fn narrow(&self, parts: &mut [Vec<Operand>], form: &Form<'_>) {
        for (values, part) in parts.iter_mut().zip(&form.parts) {
            match *part {
                Term::Input(binding) if form.bindings[usize::from(binding)].1 == Bound::Symbol => {
                    *values = vec![SYMBOL];
                }
                Term::Input(_) | Term::Apply(..) => {}
                _ => *values = vec![self.model.evaluate(part, &[])],
            }
        }
    }

    /// Operands that differ from each other, and that short encodings are unlikely to hold.
    pub fn usual(&self, domain: &Domain) -> Operands {
        let pick = |(index, values): (usize, &Vec<Operand>)| {
            let from_last = if values[0].reg().is_some() { (index + 1) % values.len() } else { 0 };
            values[values.len() - 1 - from_last]
        };
        self.tied(domain.iter().enumerate().map(pick).collect())
    }

    pub fn tied(&self, mut operands: Operands) -> Operands {
        for (index, operand) in self.instruction.operands.iter().enumerate() {
            operands[index] = operands[operand.tied.unwrap_or(index)];
        }
        operands
    }

    pub fn may_coincide(&self, operand: &operands::Operand, a: Operand, b: Operand) -> bool {
        match (operand.kind, a, b) {
            // A field that takes both signed and unsigned numbers has two for each half of its patterns.
            (Kind::Imm(imm), Operand::Imm(a), Operand::Imm(b)) => {
                let range = self.model.imms[imm].range;
                a.abs_diff(b) == (range.max as u64).wrapping_add(1) && range.max / 2 + 1 == range.min.wrapping_neg()
            }
            // That is a fault of the registers, and reported there.
            (_, Operand::Reg(a), Operand::Reg(b)) => {
                self.model.registers[a].encoding == self.model.registers[b].encoding
            }
            _ => false,
        }
    }

    /// Some operands with one of them, and those that are tied to it, replaced.
    pub fn with(&self, operands: &[Operand], index: usize, value: Operand) -> Operands {
        let mut operands = Operands::from_slice(operands);
        operands[self.instruction.operands[index].tied.unwrap_or(index)] = value;
        self.tied(operands)
    }

    /// Whether the choice of an encoding depends on an operand.
    pub fn asks_about(&self, index: usize) -> bool {
        let mut found = false;
        for_each_condition(self.instruction.encoding, &mut |condition| found |= asks_about(condition, index));
        found
    }

    /// The operand that a number is, in the place of an immediate or a label.
    pub fn number(&self, index: usize, value: i64) -> Operand {
        if let Kind::Label(_) = self.instruction.operands[index].kind { label_at(value) } else { Operand::Imm(value) }
    }

    /// Whether the two are one instruction, which may be described twice for operands of different classes.
    pub fn is_alias_of(&self, other: Opcode) -> bool {
        let record = self.model.instructions.record(other);
        let original = |record: Record<'_>| record.at("AliasOf").record().unwrap_or(record).id;
        original(self.record) == original(record)
            || original(self.record) == record.id
            || wording(self.instruction) == wording(&self.model.instructions[other])
    }

    pub fn cannot_hold(&self, operands: &[Operand], cause: &str) -> Diagnostic {
        let show =
            |(info, &operand): (&operands::Operand, _)| format!("`${}` = {}", info.name, self.model.show(operand));
        let given: Vec<_> = self.instruction.operands.iter().zip(operands).map(show).collect();
        let what = if given.is_empty() { "be encoded".to_owned() } else { format!("hold {}", given.join(", ")) };
        self.record.fault(format!("{} cannot {what}: {cause}", self.record.title()))
    }
}

/// The text of an instruction, whatever its operands are called.
fn wording<'a>(instruction: &Instruction<'a>) -> Vec<Segment<'a>> {
    let unnamed = |segment| match segment {
        Segment::Operand { step, style, .. } => Segment::Operand { name: "", step, style },
        text => text,
    };
    segments(instruction.syntax.last().map_or("", |syntax| syntax.1)).map(unnamed).collect()
}
