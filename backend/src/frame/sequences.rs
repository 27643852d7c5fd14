//! The prologue and the epilogue, as sequences of the description's steps.

use super::builder::Builder;
use super::layout::Save;
use crate::error::Result;
use crate::ir::SlotId;
use crate::mir::template::choose;
use crate::mir::{MachineOp, Operand};
use crate::tables::{Moves, Reg};
use smallvec::SmallVec;

type Push = (&'static Moves, SmallVec<[Operand; 2]>, std::ops::Range<i64>);

/// What follows an epilogue.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Then {
    Return,
    /// Other code, with so many bytes of the incoming arguments freed too.
    GoOn(i64),
}

impl Builder<'_> {
    fn move_to(&mut self, depth: i64) -> Result<()> {
        match depth - self.state.depth {
            0 => Ok(()),
            size @ 1.. => self.step(self.target.frame.allocate, &[Operand::Imm(size)]),
            size => self.step(self.target.frame.free, &[Operand::Imm(-size)]),
        }
    }

    /// Where the stack pointer is while registers are stored and loaded.
    fn depth_for_saves(&self) -> i64 {
        let (layout, needs) = (self.layout, self.needs);
        let is_simple = needs.realign.is_none() && !needs.probes && !self.function.traits.moves_stack_pointer;
        (if is_simple && layout.total <= self.target.frame.single_step_limit {
            layout.total
        } else {
            layout.below_saves
        }) as i64
    }

    /// Each push in order: its moves, its registers from the lowest up, and the depths before and after.
    fn pushes(&self) -> SmallVec<[Push; 8]> {
        let (mut pushes, mut depth) = (SmallVec::new(), self.layout.below_record as i64);
        let mut saves = self.layout.saves.iter().filter(|save| save.is_pushed).peekable();
        while let Some(upper) = saves.next() {
            let moves = self.target.class(upper.class).moves;
            let lower = saves.next_if(|next| !moves.push_pair.is_empty() && next.class == upper.class);
            let regs = lower.into_iter().chain([upper]).map(|save| Operand::Reg(save.reg)).collect();
            let before = std::mem::replace(&mut depth, lower.unwrap_or(upper).depth as i64);
            pushes.push((moves, regs, before..depth));
        }
        pushes
    }

    pub fn prologue(&mut self) -> Result<()> {
        let (frame, layout) = (&self.target.frame, self.layout);
        if layout.frame_pointer {
            self.move_to(layout.below_gap as i64)?;
            let rest = [Operand::Imm((layout.total - layout.below_record) as i64)];
            let takes_rest = !self.needs.probes
                && layout.below_pushes == layout.below_record
                && choose(frame.enter, &rest, || true).is_some();
            self.step(frame.enter, if takes_rest { &rest } else { &[Operand::Imm(0)] })?;
        }
        for (moves, regs, depths) in self.pushes() {
            self.move_to(depths.start)?;
            self.run(if regs.len() == 1 { moves.push } else { moves.push_pair }, &regs)?;
        }
        if layout.below_saves > layout.below_pushes {
            self.move_to(self.depth_for_saves().max(self.state.depth))?;
        }
        match layout.routine.filter(|routine| !routine.save.is_empty()) {
            Some(routine) => {
                self.run(routine.save, &[])?;
                layout.saves.iter().for_each(|save| self.note_saved(save));
            }
            None => self.transfer_saves(true)?,
        }
        self.allocate_rest()?;
        if self.needs.base_pointer {
            self.address(frame.base_pointer, frame.stack_pointer, 0)?;
        }
        self.state.is_whole = true;
        self.framed = self.state;
        Ok(())
    }

    fn allocate_rest(&mut self) -> Result<()> {
        let (frame, total) = (&self.target.frame, self.layout.total as i64);
        let reach = total + i64::from(self.needs.realign.unwrap_or(0));
        if !self.needs.probes || self.function.traits.probe_interval.is_some_and(|interval| reach < interval.into()) {
            self.move_to(total)?;
            return self.realign(frame.stack_pointer);
        }
        self.address(frame.scratch[0], frame.stack_pointer, self.state.depth - total)?;
        self.realign(frame.scratch[0])?;
        self.state.depth = total;
        self.probe_down_to(Operand::Reg(frame.scratch[0]))
    }

    fn realign(&mut self, reg: Reg) -> Result<()> {
        self.needs.realign.map_or(Ok(()), |align| {
            self.step(self.target.frame.align, &[Operand::Reg(reg), Operand::Imm(-i64::from(align))])
        })
    }

    pub fn probe_down_to(&mut self, limit: Operand) -> Result<()> {
        let (frame, interval) = (&self.target.frame, self.function.traits.probe_interval.unwrap_or(0));
        self.step(frame.probe_down_to, &[limit, Operand::Imm(1 << interval.max(frame.alignment).ilog2())])
    }

    fn note_saved(&mut self, save: &Save) {
        self.effect(MachineOp::Saved, &[Operand::Reg(save.reg), Operand::Imm(self.state.depth - save.depth as i64)]);
    }

    /// Stores or loads the registers that are not pushed, two at a time where the target can.
    fn transfer_saves(&mut self, stores: bool) -> Result<()> {
        let mut saves = self.layout.saves.iter().filter(|save| !save.is_pushed).peekable();
        while let Some(upper) = saves.next() {
            let class = self.target.class(upper.class);
            let [single, pair] = if stores {
                [class.moves.spill, class.moves.spill_pair]
            } else {
                [class.moves.reload, class.moves.reload_pair]
            };
            let lower = saves.next_if(|next| {
                !pair.is_empty() && next.class == upper.class && next.depth == upper.depth + u64::from(class.size)
            });
            let (slot, offset) =
                (Operand::Slot(SlotId::INCOMING, 0), Operand::Imm(-(lower.unwrap_or(upper).depth as i64)));
            match lower {
                Some(lower) => self.run(pair, &[Operand::Reg(lower.reg), Operand::Reg(upper.reg), slot, offset])?,
                None => self.run(single, &[Operand::Reg(upper.reg), slot, offset])?,
            }
            for save in [upper].into_iter().chain(lower) {
                if stores { self.note_saved(save) } else { self.effect(MachineOp::Restored, &[Operand::Reg(save.reg)]) }
            }
        }
        Ok(())
    }

    pub fn epilogue(&mut self, then: Then) -> Result<()> {
        let (frame, pops) = (&self.target.frame, self.function.traits.pops);
        if std::mem::take(&mut self.state.is_whole)
            && self.take_down(then == Then::Return && pops == 0 && self.function.traits.gap == 0)?
        {
            return Ok(());
        }
        match then {
            Then::GoOn(freed) => self.move_to(self.layout.entry as i64 - freed),
            Then::Return if frame.link.is_some() => {
                self.move_to(-i64::from(pops))?;
                self.step(frame.ret, &[Operand::Imm(0)])
            }
            Then::Return => {
                self.move_to(self.layout.entry as i64)?;
                self.step(frame.ret, &[Operand::Imm(pops.into())])
            }
        }
    }

    /// Undoes the prologue, but for plain allocation. Says whether that has returned too.
    fn take_down(&mut self, may_return: bool) -> Result<bool> {
        let (frame, layout) = (&self.target.frame, self.layout);
        let has_stores = layout.below_saves > layout.below_pushes;
        if !(frame.leave_frees_all && layout.frame_pointer) {
            let depth = if has_stores { self.depth_for_saves() } else { layout.below_pushes as i64 };
            match self
                .state
                .frame_depth
                .filter(|_| self.needs.realign.is_some() || self.function.traits.moves_stack_pointer)
            {
                Some(frame_depth) => {
                    self.address(frame.stack_pointer, frame.frame_pointer, frame_depth - depth)?;
                    self.state.depth = depth;
                }
                None if layout.below_saves > layout.below_gap => self.move_to(depth)?,
                None => {}
            }
        }
        let routine = layout
            .routine
            .map(|routine| if may_return { routine.restore_and_return } else { routine.restore_and_leave });
        if let Some(body) = routine.filter(|body| !body.is_empty()) {
            return self.run(body, &[]).map(|()| may_return);
        }
        self.transfer_saves(false)?;
        for (moves, regs, depths) in self.pushes().into_iter().rev() {
            self.move_to(depths.end)?;
            self.run(if regs.len() == 1 { moves.pop } else { moves.pop_pair }, &regs)?;
        }
        if !layout.frame_pointer {
            return Ok(false);
        }
        if !frame.leave_frees_all {
            self.move_to(layout.below_record as i64)?;
        }
        let returns = may_return && !frame.leave_and_return.is_empty();
        self.step(if returns { frame.leave_and_return } else { frame.leave }, &[]).map(|()| returns)
    }
}
