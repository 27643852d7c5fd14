//! Stack maps, patch points and statepoints, once registers and slots have their places.

use super::builder::Builder;
use crate::error::{Fault, Result};
use crate::ir::SlotId;
use crate::ir::site::{Callee, Recorded, SiteKind};
use crate::mir::record::Entry;
use crate::mir::{Inst, MachineOp, Operand};
use crate::stackmap::{LiveOut, Location};
use crate::tables::Reg;

impl Builder<'_> {
    /// The DWARF numbers of a register or of its parts, each with its size.
    fn numbers(&self, reg: Reg) -> Vec<LiveOut> {
        let register = self.target.register(reg);
        match register.dwarf {
            Some(number) => vec![LiveOut {
                register: number,
                size: register.class.map_or(0, |class| self.target.class(class).size as u8),
            }],
            None => register.parts.iter().flat_map(|&part| self.numbers(part)).collect(),
        }
    }

    fn number(&self, reg: Reg) -> Result<u16> {
        let unnumbered = || {
            Fault::new(
                self.at,
                format!("a stack map cannot name `{}`, which has no DWARF number", self.target.register(reg).name),
            )
        };
        self.numbers(reg).first().map(|first| first.register).ok_or_else(unnumbered)
    }

    fn location(&self, recorded: Recorded, operands: &[Operand]) -> Result<Location> {
        let reach = |slot: SlotId, within: i64| {
            let (base, offset) = self.locate(slot, within);
            Ok((
                self.number(base)?,
                i32::try_from(offset).map_err(|_| Fault::new(self.at, "a stack map cannot reach a slot 2 GiB away"))?,
            ))
        };
        let indirect =
            |slot, size| reach(slot, 0).map(|(register, offset)| Location::Indirect { register, offset, size });
        match recorded {
            Recorded::Constant(value) => Ok(Location::Constant(value)),
            Recorded::Address(slot, within) => {
                reach(slot, within).map(|(register, offset)| Location::Direct { register, offset })
            }
            Recorded::InSlot(slot, size) => indirect(slot, size),
            Recorded::Operand(index, size) => match operands[index] {
                Operand::Slot(slot, _) => indirect(slot, size),
                Operand::Reg(reg) => Ok(Location::Register { register: self.number(reg)?, size }),
                _ => Err(Fault::internal(self.at, "frame", "a recorded value has no place")),
            },
        }
    }

    fn mark(&mut self, op: MachineOp, operand: Operand) {
        let inst = self.function.make(op, [operand], self.at);
        self.output.push(inst);
    }

    /// Appends a call that has a record, with the marks that say where its no-ops go.
    pub fn lower_site(&mut self, inst: Inst, site: u32) -> Result<()> {
        let (recording, label) = (self.function.recordings[site as usize].clone(), self.function.new_label());
        let operands = &self.function.operands_of(&inst)[inst.operands.len() - recording.operands.len()..];
        let locations =
            recording.locations.iter().map(|&recorded| self.location(recorded, operands)).collect::<Result<_>>()?;
        let mut live_outs: Vec<_> = recording.live_outs.iter().flat_map(|&reg| self.numbers(reg)).collect();
        live_outs.sort_unstable();
        let patch_bytes = (recording.kind == SiteKind::PatchPoint).then_some(recording.bytes);
        self.function.records.push(Entry { id: recording.id, place: label, patch_bytes, locations, live_outs });
        let (bytes, is_statepoint) = (Operand::Imm(recording.bytes.into()), recording.kind == SiteKind::Statepoint);
        let is_patched = recording.kind == SiteKind::PatchPoint || is_statepoint && recording.bytes != 0;
        if !is_statepoint || is_patched {
            let start = if is_statepoint { self.function.new_label() } else { label };
            self.mark(MachineOp::Label, Operand::label(start));
        }
        if is_patched {
            self.mark(MachineOp::PatchStart, bytes);
        }
        self.output.push(inst);
        if let Callee::Absolute(address) = recording.callee {
            self.step(self.target.frame.call_absolute, &[Operand::Imm(address)])?;
        }
        if is_patched || !is_statepoint {
            self.mark(if is_patched { MachineOp::PatchEnd } else { MachineOp::Shadow }, bytes);
        }
        if is_statepoint {
            self.mark(MachineOp::Label, Operand::label(label));
        }
        Ok(())
    }
}
