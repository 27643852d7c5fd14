//! Pushes and pops a list of registers with one instruction.
//!
//! A few more words of the frame may come and go with it, as further registers whose values do not matter.

use super::builder::Builder;
use super::layout::Save;
use crate::error::Result;
use crate::mir::{MachineOp, Operand};
use crate::tables::{ListSave, Reg};

/// The set of some registers of a list.
fn set_of(list: &ListSave, regs: impl Iterator<Item = Reg>) -> Operand {
    let bit = |reg| list.regs.iter().position(|&member| member == reg).map_or(0, |place| 1 << place);
    Operand::Imm(regs.map(bit).sum())
}

impl<'a> Builder<'a> {
    /// The description's list, and the saves that it makes, from the highest address.
    fn list(&self) -> Option<(&'a ListSave, &'a [Save])> {
        let saves = &self.layout.saves[..self.layout.listed];
        self.target.frame.list_save.as_ref().filter(|_| !saves.is_empty()).map(|list| (list, saves))
    }

    fn word(&self) -> i64 {
        self.target.pointer.bytes().into()
    }

    pub fn push_list(&mut self) -> Result<()> {
        let Some((list, saves)) = self.list() else { return Ok(()) };
        let padding = &list.regs[..self.layout.list_padding];
        let size = (saves.len() + padding.len()) as i64 * self.word();
        self.move_to(self.layout.below_record as i64)?;
        self.approach(self.state.depth + size)?;
        self.run(list.push, &[set_of(list, saves.iter().map(|save| save.reg).chain(padding.iter().copied()))])?;
        self.effect(MachineOp::Allocated, &[Operand::Imm(size)]);
        for save in saves {
            self.effect(
                MachineOp::Saved,
                &[Operand::Reg(save.reg), Operand::Imm(self.state.depth - save.depth as i64)],
            );
        }
        Ok(())
    }

    /// Pops the list, and says whether that has returned too. Only before a return are any registers known to be dead.
    pub fn pop_list(&mut self, is_return: bool, may_return: bool) -> Result<bool> {
        let Some((list, saves)) = self.list() else { return Ok(false) };
        let link = self.target.frame.link.filter(|&link| link == saves[0].reg);
        let returns = may_return && link.is_some() && !list.pop_and_return.is_empty();
        let pops_link_apart = link.is_some() && !returns && !list.pop_link.is_empty();
        let together = &saves[usize::from(pops_link_apart)..];
        let target = self.target;
        let dead_units = if is_return { self.layout.dead_at_return } else { 0 };
        let dead = list.regs.iter().rev().copied().filter(|&reg| target.units(reg) & dead_units != 0);
        let mut padding: Vec<_> = dead.clone().take(self.layout.list_padding).collect();
        if padding.len() < self.layout.list_padding || together.is_empty() {
            padding.clear();
        }
        self.move_to(self.layout.below_list as i64 + padding.len() as i64 * self.word())?;
        let size = (together.len() + padding.len()) as i64 * self.word();
        let set = set_of(list, together.iter().map(|save| save.reg).chain(padding));
        if returns {
            self.run(list.pop_and_return, &[set])?;
            return Ok(true);
        } else if !together.is_empty() {
            self.run(list.pop, &[set])?;
            self.effect(MachineOp::Freed, &[Operand::Imm(size)]);
            together.iter().for_each(|save| self.effect(MachineOp::Restored, &[Operand::Reg(save.reg)]));
        }
        if pops_link_apart {
            self.step(list.pop_link, &[dead.clone().next().map_or(Operand::None, Operand::Reg)])?;
        }
        Ok(false)
    }
}
