//! What the scheduler is told of a target, if that has it run at all.

use super::conduct;
use super::language::{Records, nearest};
use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::Model;
use crate::model::meanings::Meanings;
use crate::records::Record;
use tablesmith_isa::conduct::{Conduct, Places, Scheduling};
use tablesmith_isa::encoding::Piece;
use tablesmith_isa::instruction::OperandKind;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::register::Units;
use tablesmith_isa::relocation::Relocation;
use tablesmith_isa::template::Opcode;

fn find_relocation<'a>(
    pieces: &[Piece<'a>],
    is_wanted: &dyn Fn(&Relocation<'_>, u8) -> bool,
) -> Option<&'a Relocation<'a>> {
    pieces.iter().find_map(|piece| match *piece {
        Piece::Relocate(relocation, operand) => is_wanted(relocation, operand).then_some(relocation),
        Piece::OneOf(choices) => choices.iter().find_map(|choice| find_relocation(choice.2, is_wanted)),
        _ => None,
    })
}

impl<'a> Model<'a> {
    pub(super) fn scheduling(
        &self,
        records: &Records<'_, 'a>,
        meanings: &Meanings<'a>,
        machine: &Machine<'a>,
    ) -> Result<Option<&'a Scheduling<'a>>> {
        let record = nearest(records("Scheduling"), "Scheduling")?;
        let compiled = || self.instructions.iter().take(machine.instructions.len());
        if record.is_none() && compiled().all(|(_, instruction)| instruction.delay_slots == 0) {
            return Ok(None);
        }
        let flags = conduct::flags(meanings);
        let bundling = machine.language.bundling;
        let of_instruction = |(opcode, instruction)| {
            let declared = conduct::declared(self, instruction, flags);
            let text = self.instructions.record(opcode).at("Asm").text()?.replace("${", "");
            let is_bundle = bundling.is_some_and(|bundling| text.contains(bundling.open) || text.contains('\n'));
            Ok(match meanings.instructions.get(&opcode).filter(|_| !meanings.are_borrowed) {
                _ if instruction.is_macro() => declared,
                // Its encoding is not that of the load which layout makes of it.
                _ if self.instructions.record(opcode).is_a("PooledValue") => Conduct { is_pinned: true, ..declared },
                Some(meaning) => Conduct { is_bundle, ..conduct::derive(self, instruction, meaning, flags) },
                None => Conduct { is_pinned: true, ..declared },
            })
        };
        let mut conducts = compiled().map(of_instruction).collect::<Result<Vec<_>>>()?;
        let mut transient = Places::of_states(flags);
        if let Some(record) = record {
            self.check_branches(record, machine)?;
            self.add_stated(record, &mut conducts)?;
            transient.units = self.transient(record.at("Transient"))?;
        }
        Ok(Some(self.arena.alloc(Scheduling {
            conducts: self.arena.alloc_slice_copy(&conducts),
            forms_bundles: record.is_some() && bundling.is_some(),
            has_stalls: conducts.iter().any(|conduct| conduct.latency > 1),
            transient,
        })))
    }

    /// Layout measures the distance of a branch from the start of its bundle.
    fn check_branches(&self, record: Record<'a>, machine: &Machine<'a>) -> Result<()> {
        let Some(bundling) = machine.language.bundling else { return Ok(()) };
        let is_scheduled = |&opcode: &Opcode| {
            usize::from(opcode.0) < machine.instructions.len()
                || !machine.instruction(opcode).reading.membership.is_plain()
        };
        for instruction in machine.opcodes().filter(is_scheduled).map(|opcode| machine.instruction(opcode)) {
            let is_amiss = |relocation: &Relocation<'_>, operand: u8| {
                matches!(instruction.operands[usize::from(operand)].kind, OperandKind::Label(_))
                    && !bundling.counts_from_start(relocation)
            };
            if let Some(relocation) = find_relocation(instruction.encoding, &is_amiss) {
                let message =
                    format!("`{}` may be in a bundle, and `FromStart` lacks `{}`", instruction.name, relocation.name);
                return Err(record.fault(message));
            }
        }
        Ok(())
    }

    fn transient(&self, place: Place<'a>) -> Result<Units> {
        let units = self.units(&self.register_list(place)?);
        match units & !self.reserved {
            0 => Ok(units),
            _ => Err(place.fault("a transient register must be among the target's `Reserved`")),
        }
    }

    fn add_stated(&self, record: Record<'a>, conducts: &mut [Conduct]) -> Result<()> {
        let cycles = |place: Place<'a>| place.within::<u8>(1..=u8::MAX.into());
        let of_loads = cycles(record.at("LoadLatency"))?;
        conducts.iter_mut().filter(|conduct| conduct.loads).for_each(|conduct| conduct.latency = of_loads);
        let mut change = |place: Place<'a>, change: &dyn Fn(&mut Conduct)| -> Result<()> {
            // The list may have those of a feature that the target lacks, and those that only assembly has.
            let named = place.records()?;
            let is_named = |&opcode: &Opcode| named.contains(&self.instructions.record(opcode));
            for opcode in self.instructions.ids().filter(is_named) {
                conducts.get_mut(usize::from(opcode.0)).into_iter().for_each(change);
            }
            Ok(())
        };
        for latency in record.at("Latencies").records()? {
            let own = cycles(latency.at("Cycles"))?;
            change(latency.at("Instructions"), &|conduct| conduct.latency = own)?;
        }
        change(record.at("Pinned"), &|conduct| conduct.is_pinned = true)?;
        change(record.at("Unforwarded"), &|conduct| conduct.forwards = false)
    }
}
