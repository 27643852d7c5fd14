//! Every instruction holds all its operands, and no two have the same bits.

use super::sample::Samples;
use super::trial::{Encoded, Operands, SYMBOL, label_at};
use crate::diagnostic::{Diagnostic, Result};
use crate::layers::Layer;
use crate::model::Model;
use crate::model::instructions::Instruction;
use crate::model::operands::{self, Kind};
use crate::model::patterns::{Bound, Form};
use crate::model::template::instructions_of;
use crate::records::Record;
use rustc_hash::{FxHashMap, FxHashSet};
use tablesmith_isa::operand::Operand;
use tablesmith_isa::syntax::{Segment, segments};
use tablesmith_isa::template::{Opcode, Statement};
use tablesmith_isa::term::Term;

/// The values that each operand may take.
type Domain = Vec<Vec<Operand>>;

/// The first instruction with each encoding. A built-in description may gain one that the description has already, so
/// each layer has its own.
type Seen = FxHashMap<(Layer, Encoded), Opcode>;

pub(super) fn check(model: &Model<'_>, samples: &Samples, errors: &mut Vec<Diagnostic>) {
    let mut seen = FxHashMap::default();
    let mut tried_addresses = FxHashSet::default();
    for (opcode, instruction) in model.instructions.iter().filter(|(_, instruction)| instruction.is_linked) {
        // Instructions with one mode and as many pieces almost surely share its encoding.
        let mode = instruction.operands.iter().find_map(|operand| operand.group.as_ref()?.mode);
        let is_new_address =
            instruction.is_macro() || tried_addresses.insert((mode, model.weight(&instruction.encodings)));
        let subject = Subject { model, opcode, instruction, record: model.instructions.record(opcode) };
        errors.extend(subject.check(samples, is_new_address, &mut seen).err());
    }
}

/// The first instruction of a sequence that reads flags which none before it has set.
pub(super) fn reads_unset_flags(model: &Model<'_>, body: &[Statement<'_>]) -> Option<Opcode> {
    let mut opcodes = instructions_of(body).map(|(opcode, _)| opcode);
    let first = opcodes.find(|&opcode| model.instructions[opcode].sets_flags || model.instructions[opcode].reads_flags);
    first.filter(|&opcode| model.instructions[opcode].reads_flags)
}

/// The instruction that is being checked.
struct Subject<'m, 'a> {
    model: &'m Model<'a>,
    opcode: Opcode,
    instruction: &'m Instruction<'a>,
    record: Record<'a>,
}

impl Subject<'_, '_> {
    fn check(&self, samples: &Samples, is_new_address: bool, seen: &mut Seen) -> Result<()> {
        self.check_flags()?;
        let domains = self.domains(samples);
        for (form, domain) in domains.iter().enumerate() {
            let usual = self.usual(domain);
            self.attempt(&usual)?;
            for (index, operand) in self.instruction.operands.iter().enumerate() {
                // The other operands are the same in every form of the address.
                let is_wanted = if self.is_in_address(index) { is_new_address } else { form == 0 };
                if is_wanted && operand.tied.is_none() {
                    self.vary(&usual, index, &domain[index])?;
                }
            }
        }
        self.distinguish(&self.usual(&domains[0]), seen)
    }

    fn is_in_address(&self, index: usize) -> bool {
        let mut before = self.instruction.operands[..=index].iter().enumerate();
        before.any(|(first, operand)| operand.group.as_ref().is_some_and(|group| index < first + group.length))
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

    /// A domain for each form of the instruction's address.
    fn domains(&self, samples: &Samples) -> Vec<Domain> {
        let operands = &self.instruction.operands;
        let plain: Domain = operands.iter().map(|operand| self.candidates(operand.kind, samples)).collect();
        let address =
            operands.iter().enumerate().find_map(|(first, operand)| Some((first, operand.group.as_ref()?.mode?)));
        let Some((first, mode)) = address else { return vec![plain] };
        let with_form = |form: &Form<'_>| {
            let mut domain = plain.clone();
            for (values, part) in domain[first..].iter_mut().zip(&form.parts) {
                match *part {
                    Term::Input(binding) if form.bindings[usize::from(binding)].1 == Bound::Symbol => {
                        *values = vec![SYMBOL];
                    }
                    Term::Input(_) | Term::Apply(..) => {}
                    _ => *values = vec![self.model.evaluate(part, &[])],
                }
            }
            domain
        };
        self.model.modes[mode].forms.iter().map(with_form).collect()
    }

    /// Operands that differ from each other, and that short encodings are unlikely to hold.
    fn usual(&self, domain: &Domain) -> Operands {
        let pick = |(index, values): (usize, &Vec<Operand>)| {
            let from_last = if values[0].reg().is_some() { (index + 1) % values.len() } else { 0 };
            values[values.len() - 1 - from_last]
        };
        self.tied(domain.iter().enumerate().map(pick).collect())
    }

    fn tied(&self, mut operands: Operands) -> Operands {
        for (index, operand) in self.instruction.operands.iter().enumerate() {
            operands[index] = operands[operand.tied.unwrap_or(index)];
        }
        operands
    }

    /// Tries each value of one operand in turn. No two may have the same bytes.
    fn vary(&self, usual: &Operands, index: usize, values: &[Operand]) -> Result<()> {
        let operand = &self.instruction.operands[index];
        let encode_with = |value: Operand| {
            let mut operands = usual.clone();
            operands[index] = value;
            self.attempt(&self.tied(operands))
        };
        let mut meanings = FxHashMap::default();
        for &value in values {
            let Some(bytes) = encode_with(value)? else { continue };
            let Some(other) = meanings.insert(bytes, value) else { continue };
            if self.may_coincide(operand, other, value) {
                continue;
            }
            let is_alike =
                |&value: &Operand| matches!(encode_with(value), Ok(Some(bytes)) if meanings.contains_key(&bytes));
            let who = format!("`${}` of {}", operand.name, self.record.title());
            let message = if meanings.len() == 1 && values.iter().all(is_alike) {
                format!("{who} reaches no bit")
            } else {
                format!(
                    "{who} does not fit its bits: {} is encoded as {} is",
                    self.model.show(value),
                    self.model.show(other)
                )
            };
            return Err(self.record.at("Ins").fault_at(&format!("${}", operand.name), message));
        }
        Ok(())
    }

    fn may_coincide(&self, operand: &operands::Operand, a: Operand, b: Operand) -> bool {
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

    /// The bytes for some operands, or `None` if they are soundly expanded.
    fn attempt(&self, operands: &[Operand]) -> Result<Option<Encoded>> {
        let has_symbol = operands.iter().any(|operand| matches!(operand, Operand::Symbol(..)));
        let cause = match self.model.encode(self.opcode, operands) {
            Some(encoded) if has_symbol && encoded.relocations.is_empty() => "no fixup takes the symbol".to_owned(),
            Some(encoded) => return Ok(Some(encoded)),
            None if self.instruction.cases.is_empty() => "no encoding applies".to_owned(),
            None => match self.model.try_instruction(self.opcode, operands) {
                Ok(()) => return Ok(None),
                Err(cause) => cause,
            },
        };
        let show =
            |(info, &operand): (&operands::Operand, _)| format!("`${}` = {}", info.name, self.model.show(operand));
        let given: Vec<_> = self.instruction.operands.iter().zip(operands).map(show).collect();
        let what = if given.is_empty() { "be encoded".to_owned() } else { format!("hold {}", given.join(", ")) };
        Err(self.record.fault(format!("{} cannot {what}: {cause}", self.record.title())))
    }

    fn distinguish(&self, usual: &[Operand], seen: &mut Seen) -> Result<()> {
        let Some(encoded) = self.attempt(usual)? else { return Ok(()) };
        let other = *seen.entry((self.record.layer(), encoded)).or_insert(self.opcode);
        let earlier = self.model.instructions.record(other);
        let original = |record: Record<'_>| record.at("AliasOf").record().unwrap_or(record).id;
        let is_alias = original(self.record) == original(earlier) || original(self.record) == earlier.id;
        // One instruction may be described twice, for operands of different classes.
        if is_alias || wording(self.instruction) == wording(&self.model.instructions[other]) {
            return Ok(());
        }
        let fault = self.record.fault(format!("{} has the same bits as {}", self.record.title(), earlier.title()));
        let help = format!("if that is meant, write `let AliasOf = {};`", earlier.name());
        Err(fault.note(earlier.span(), "this is the other").help(help))
    }

    fn check_flags(&self) -> Result<()> {
        let reader = self.instruction.cases.iter().find_map(|case| reads_unset_flags(self.model, case.body));
        let Some(reader) = reader.filter(|_| !self.instruction.reads_flags) else { return Ok(()) };
        let name = self.model.instructions.name(reader);
        let message = format!("`{name}` reads the flags before {} sets them", self.record.title());
        Err(self.record.at("Expansion").fault_at(name, message).help("list the flags in `Uses`"))
    }
}

/// The text of an instruction, whatever its operands are called.
fn wording<'a>(instruction: &Instruction<'a>) -> Vec<Segment<'a>> {
    let unnamed = |segment| match segment {
        Segment::Operand { width, .. } => Segment::Operand { name: "", width },
        text => text,
    };
    segments(instruction.syntax.last().map_or("", |syntax| syntax.1)).map(unnamed).collect()
}
