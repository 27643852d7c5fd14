//! Stack maps, patch points and statepoints, once registers and slots have their places.

use super::builder::Builder;
use crate::error::{Fault, Result, fail};
use crate::ir::SlotId;
use crate::ir::site::{Callee, Recorded, Recording, SiteKind};
use crate::mir::record::{Entry, Purpose};
use crate::mir::{Inst, Label, MachineOp, Operand};
use crate::stackmap::{LiveOut, Location};
use crate::tables::Reg;

impl Builder<'_> {
    /// Appends a call that has a record, with its label and the marks that say where its no-ops go.
    pub fn lower_site(&mut self, inst: Inst, site: u32) -> Result<()> {
        let label = self.function.new_label();
        let recording = &self.function.recordings[site as usize];
        let Recording { kind, bytes, callee, .. } = *recording;
        let entry = self.entry(&inst, recording, label)?;
        self.function.records.push(entry);
        match kind {
            SiteKind::StackMap => {
                self.push(MachineOp::Label, &[Operand::Label(label)]);
                self.site_call(inst, callee)?;
                self.push(MachineOp::Shadow, &[Operand::Imm(bytes.into())]);
            }
            SiteKind::PatchPoint => self.patchable_call(inst, callee, label, bytes)?,
            // Its record names the return address, which is what a collector finds on the stack.
            SiteKind::Statepoint => {
                if bytes == 0 {
                    self.site_call(inst, callee)?;
                } else {
                    let start = self.function.new_label();
                    self.patchable_call(inst, callee, start, bytes)?;
                }
                self.push(MachineOp::Label, &[Operand::Label(label)]);
            }
        }
        Ok(())
    }

    /// Appends a call that starts at a label, and is padded to so many bytes.
    fn patchable_call(&mut self, inst: Inst, callee: Callee, start: Label, bytes: u32) -> Result<()> {
        self.push(MachineOp::Label, &[Operand::Label(start)]);
        self.push(MachineOp::PatchStart, &[Operand::Imm(bytes.into())]);
        self.site_call(inst, callee)?;
        self.push(MachineOp::PatchEnd, &[Operand::Imm(bytes.into())]);
        Ok(())
    }

    fn site_call(&mut self, inst: Inst, callee: Callee) -> Result<()> {
        self.output.push(inst);
        match callee {
            Callee::Absolute(address) => self.step(self.target.frame.call_absolute, &[Operand::Imm(address)]),
            Callee::Selected | Callee::None => Ok(()),
        }
    }

    /// The record of a site, whose values are the last operands of its instruction.
    fn entry(&self, inst: &Inst, recording: &Recording, place: Label) -> Result<Entry<Label>> {
        let operands = &self.function.operands_of(inst)[inst.operands.len() - recording.operands.len()..];
        let mut locations = Vec::with_capacity(recording.locations.len());
        let mut latest = None;
        for &recorded in &recording.locations {
            // Most pointers are their own base, and so stand twice in a row.
            let location = match latest {
                Some((same, location)) if same == recorded => location,
                _ => self.location(recorded, operands)?,
            };
            latest = Some((recorded, location));
            locations.push(location);
        }
        let mut live_outs: Vec<_> = recording.live_outs.iter().flat_map(|&reg| self.numbers(reg)).collect();
        live_outs.sort_unstable();
        let purpose = match recording.kind {
            SiteKind::StackMap => Purpose::StackMap,
            SiteKind::PatchPoint => Purpose::PatchPoint(recording.bytes),
            SiteKind::Statepoint => Purpose::Statepoint,
        };
        Ok(Entry { id: recording.id, place, purpose, locations, live_outs })
    }

    fn location(&self, recorded: Recorded, operands: &[Operand]) -> Result<Location> {
        match recorded {
            Recorded::Constant(value) => Ok(Location::Constant(value)),
            Recorded::Address(slot, within) => {
                let (register, offset) = self.numbered_address(slot, within)?;
                Ok(Location::Direct { register, offset })
            }
            Recorded::InSlot(slot, size) => self.in_slot(slot, 0, size),
            Recorded::Operand { index, size, within } => match operands[index] {
                Operand::Slot(slot, _) => self.in_slot(slot, within, size),
                Operand::Reg(reg) => Ok(Location::Register { register: self.number(reg)?, size }),
                _ => Err(Fault::internal(self.at, "frame", "a recorded value has no place")),
            },
        }
    }

    fn in_slot(&self, slot: SlotId, within: u16, size: u16) -> Result<Location> {
        let (register, offset) = self.numbered_address(slot, within.into())?;
        Ok(Location::Indirect { register, offset, size })
    }

    /// A place in a slot, as the DWARF number of a register and an offset.
    fn numbered_address(&self, slot: SlotId, within: i64) -> Result<(u16, i32)> {
        let (base, offset) = self.locate(slot, within);
        let register = self.number(base)?;
        let Ok(offset) = i32::try_from(offset) else { fail!(self.at, "a stack map cannot reach a slot 2 GiB away") };
        Ok((register, offset))
    }

    /// The DWARF number of a register, or else of its lowest part that has one.
    fn number(&self, reg: Reg) -> Result<u16> {
        if let Some(number) = self.target.register(reg).dwarf {
            return Ok(number);
        }
        match self.numbers(reg).first() {
            Some(first) => Ok(first.register),
            None => {
                let name = self.target.register(reg).name;
                fail!(self.at, "a stack map cannot name `{name}`, which has no DWARF number")
            }
        }
    }

    /// The DWARF numbers of a register or of its parts, each with its size.
    fn numbers(&self, reg: Reg) -> Vec<LiveOut> {
        let register = self.target.register(reg);
        match register.dwarf {
            Some(number) => {
                let size = register.class.map_or(0, |class| self.target.class(class).size as u8);
                vec![LiveOut { register: number, size }]
            }
            None => register.parts.iter().flat_map(|&part| self.numbers(part)).collect(),
        }
    }
}
