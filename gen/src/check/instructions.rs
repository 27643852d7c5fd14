//! Every instruction holds its usual operands, and no two have the same bits.

use super::sample::Samples;
use super::subject::Subject;
use super::trial::{Encoded, Operands};
use crate::diagnostic::{Diagnostic, Result};
use crate::layers::Layer;
use crate::model::Model;
use crate::model::template::instructions_of;
use rustc_hash::{FxHashMap, FxHashSet};
use tablesmith_isa::operand::Operand;
use tablesmith_isa::template::{Opcode, Statement};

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
        let subject = Subject::new(model, opcode);
        errors.extend(subject.check(samples, is_new_address, &mut seen).err());
    }
}

/// The first instruction of a sequence that reads flags which none before it has set.
pub(super) fn reads_unset_flags(model: &Model<'_>, body: &[Statement<'_>]) -> Option<Opcode> {
    let mut opcodes = instructions_of(body).map(|(opcode, _)| opcode);
    let first = opcodes.find(|&opcode| model.instructions[opcode].sets_flags || model.instructions[opcode].reads_flags);
    first.filter(|&opcode| model.instructions[opcode].reads_flags)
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
            let fault = self.record.at("Ins").fault_at(&format!("${}", operand.name), message);
            return Err(fault.suspecting([self.record.as_suspect()]));
        }
        Ok(())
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
        Err(self.cannot_hold(operands, &cause))
    }

    fn distinguish(&self, usual: &[Operand], seen: &mut Seen) -> Result<()> {
        let Some(encoded) = self.attempt(usual)? else { return Ok(()) };
        let other = *seen.entry((self.record.layer(), encoded)).or_insert(self.opcode);
        let earlier = self.model.instructions.record(other);
        if self.is_alias_of(other) || self.instruction.loaded_by.is_some() {
            return Ok(());
        }
        let fault = self.record.fault(format!("{} has the same bits as {}", self.record.title(), earlier.title()));
        let help = format!("if that is meant, write `let AliasOf = {};`", earlier.name());
        Err(earlier.as_the_other(fault).help(help).suspecting([self.record.as_suspect(), earlier.as_suspect()]))
    }

    fn check_flags(&self) -> Result<()> {
        let reader = self.instruction.cases.iter().find_map(|case| reads_unset_flags(self.model, case.body));
        let Some(reader) = reader.filter(|_| !self.instruction.reads_flags) else { return Ok(()) };
        let name = self.model.instructions.name(reader);
        let message = format!("`{name}` reads the flags before {} sets them", self.record.title());
        Err(self.record.at("Expansion").fault_at(name, message).help("list the flags in `Uses`"))
    }
}
