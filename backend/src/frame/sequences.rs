//! The prologue and the epilogue, as sequences of the description's steps.
//!
//! The prologue builds the layout from the top down: the frame record, the pushes, the stores, and then the rest. The
//! epilogue undoes that in reverse. A step may move the stack pointer further than its own work takes, so each goes by
//! the builder's account of where that is.

use super::builder::Builder;
use super::layout::Save;
use crate::error::Result;
use crate::ir::SlotId;
use crate::mir::template::choose;
use crate::mir::{MachineOp, Operand};
use crate::tables::{Reg, Template};
use smallvec::SmallVec;

/// What follows an epilogue.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Then {
    Return,
    /// Other code, with so many bytes of the incoming arguments freed too.
    GoOn {
        freed: i64,
    },
}

/// How far the undoing of a prologue has gone. Some steps that restore registers return as well.
#[derive(PartialEq)]
enum Undone {
    AndReturned,
    /// The stack pointer may still be too low.
    ButForAllocation,
}

/// Which way registers move between themselves and their places in the frame.
#[derive(Clone, Copy)]
enum Direction {
    Save,
    Restore,
}

/// The push of one register or of a pair, and the pop that undoes it.
struct Push {
    push: Template,
    pop: Template,
    /// From the lowest address.
    regs: SmallVec<[Operand; 2]>,
    depth_before: i64,
    depth_after: i64,
}

impl Builder<'_> {
    /// Appends the prologue, and notes the state in which it leaves things.
    pub fn prologue(&mut self) -> Result<()> {
        let frame = &self.target.frame;
        let layout = self.layout;
        self.protect_link()?;
        self.allocate_gap()?;
        if layout.frame_pointer {
            self.enter()?;
        }
        self.push_list()?;
        for push in &self.pushes() {
            self.move_to(push.depth_before)?;
            self.approach(push.depth_after)?;
            self.run(push.push, &push.regs)?;
        }
        if let Some(first) = layout.saves.iter().find(|save| !save.is_pushed) {
            self.approach(first.depth as i64)?;
        }
        if layout.has_stores() {
            self.move_to(self.depth_for_stores().max(self.state.depth))?;
        }
        match layout.routine {
            Some(routine) if !routine.save.is_empty() => {
                self.run(routine.save, &[])?;
                for save in &layout.saves {
                    self.declare(save, Direction::Save);
                }
            }
            _ => self.transfer_stored(Direction::Save)?,
        }
        self.allocate_rest()?;
        if self.needs.base_pointer {
            self.address(frame.base_pointer, frame.stack_pointer, 0)?;
        }
        self.state.is_whole = true;
        self.framed = self.state;
        Ok(())
    }

    /// Makes the frame record. The same step allocates all below it, if it can and nothing is pushed or probed there.
    fn enter(&mut self) -> Result<()> {
        let layout = self.layout;
        let enter = self.target.frame.enter;
        self.move_to(layout.below_gap as i64)?;
        self.approach(layout.below_record as i64)?;
        let rest = Operand::Imm((layout.total - layout.below_record) as i64);
        let takes_rest = !self.needs.probes
            && layout.below_pushes == layout.below_record
            && choose(self.target, enter, &[rest]).is_some();
        self.step(enter, &[if takes_rest { rest } else { Operand::Imm(0) }])
    }

    /// Brings the stack pointer to the bottom of the frame, and aligns it.
    fn allocate_rest(&mut self) -> Result<()> {
        let frame = &self.target.frame;
        let total = self.layout.total as i64;
        let reach = total + i64::from(self.needs.realign.unwrap_or(0));
        // Probes were provided for on an estimate, or for an `alloca`. The real frame may do without.
        let is_small = self.function.traits.probe_interval.is_some_and(|interval| reach < interval.into());
        if !self.needs.probes || is_small {
            self.approach(reach)?;
            self.move_to(total)?;
            self.realign(frame.stack_pointer)?;
            return self.touch_bottom(reach);
        }
        self.touch_top()?;
        let bottom = frame.scratch[0];
        self.address(bottom, frame.stack_pointer, self.state.depth - total)?;
        self.realign(bottom)?;
        self.state.depth = total;
        self.probe_down_to(Operand::Reg(bottom))
    }

    fn realign(&mut self, reg: Reg) -> Result<()> {
        let Some(align) = self.needs.realign else { return Ok(()) };
        self.step(self.target.frame.align, &[Operand::Reg(reg), Operand::Imm(-i64::from(align))])
    }

    /// Appends an epilogue. Outside the frame, that is only what `then` asks for.
    pub fn epilogue(&mut self, then: Then) -> Result<()> {
        let frame = &self.target.frame;
        let pops = i64::from(self.function.traits.pops);
        let interrupt = self.target.conventions[self.function.convention].interrupt;
        let entry = self.layout.entry as i64;
        if self.state.is_whole {
            self.state.is_whole = false;
            // A step that returns by itself frees neither a gap nor arguments.
            let may_return = then == Then::Return && pops == 0 && self.function.traits.gap == 0 && interrupt.is_none();
            let may_return = may_return && !self.function.traits.safeguards.parts_return_from_epilogue();
            if self.undo_prologue(then, may_return)? == Undone::AndReturned {
                return Ok(());
            }
            self.check_link(if let Then::GoOn { freed } = then { entry - freed } else { entry })?;
        }
        match then {
            Then::GoOn { freed } => self.move_to(entry - freed),
            Then::Return if let Some(interrupt) = interrupt => {
                self.move_to(entry)?;
                self.clear_registers()?;
                self.run(interrupt.ret, &[])
            }
            // With no return address in the way, the arguments are freed together with the frame.
            Then::Return if frame.link.is_some() => {
                self.move_to(-pops)?;
                self.clear_registers()?;
                self.step(frame.ret, &[Operand::Imm(0)])
            }
            Then::Return => {
                self.move_to(entry)?;
                self.clear_registers()?;
                self.step(frame.ret, &[Operand::Imm(pops)])
            }
        }
    }

    fn undo_prologue(&mut self, then: Then, may_return: bool) -> Result<Undone> {
        let frame = &self.target.frame;
        let layout = self.layout;
        if !(layout.frame_pointer && frame.leave_frees_all) && layout.list_padding == 0 {
            self.rise_to_saves()?;
        }
        if let Some(routine) = layout.routine {
            let restore = if may_return { routine.restore_and_return } else { routine.restore_and_leave };
            if !restore.is_empty() {
                self.run(restore, &[])?;
                return Ok(if may_return { Undone::AndReturned } else { Undone::ButForAllocation });
            }
        }
        self.transfer_stored(Direction::Restore)?;
        for push in self.pushes().iter().rev() {
            self.move_to(push.depth_after)?;
            self.run(push.pop, &push.regs)?;
        }
        if self.pop_list(then == Then::Return, may_return)? {
            return Ok(Undone::AndReturned);
        }
        if layout.frame_pointer {
            if !frame.leave_frees_all {
                self.move_to(layout.below_record as i64)?;
            }
            if may_return && !frame.leave_and_return.is_empty() {
                self.step(frame.leave_and_return, &[])?;
                return Ok(Undone::AndReturned);
            }
            self.step(frame.leave, &[])?;
        }
        Ok(Undone::ButForAllocation)
    }

    /// Brings the stack pointer back to where it was when the last register was saved.
    fn rise_to_saves(&mut self) -> Result<()> {
        let frame = &self.target.frame;
        let layout = self.layout;
        let depth = if layout.has_stores() { self.depth_for_stores() } else { layout.below_pushes as i64 };
        match self.state.frame_depth {
            // Only the frame pointer knows the way.
            Some(frame_depth) if self.has_unknown_depth() => {
                self.address(frame.stack_pointer, frame.frame_pointer, frame_depth - depth)?;
                self.state.depth = depth;
                Ok(())
            }
            _ if layout.below_saves > layout.below_gap => self.move_to(depth),
            // Nothing was saved, so the end of the epilogue frees all in one step.
            _ => Ok(()),
        }
    }

    /// Whether the stack pointer may be lower than the account has it.
    fn has_unknown_depth(&self) -> bool {
        self.needs.realign.is_some() || self.function.traits.moves_stack_pointer
    }

    /// Allocates or frees, until the stack pointer is at this depth.
    pub fn move_to(&mut self, depth: i64) -> Result<()> {
        match depth - self.state.depth {
            0 => Ok(()),
            size @ 1.. => self.step(self.target.frame.allocate, &[Operand::Imm(size)]),
            size => self.step(self.target.frame.free, &[Operand::Imm(-size)]),
        }
    }

    /// Where the stack pointer is while registers are stored and loaded. A small, plain frame is all there by then.
    fn depth_for_stores(&self) -> i64 {
        let layout = self.layout;
        let is_one_step =
            !self.has_unknown_depth() && !self.needs.probes && layout.total <= self.target.frame.single_step_limit;
        if is_one_step { layout.total as i64 } else { layout.below_saves as i64 }
    }

    /// The pushes of the prologue, in order.
    fn pushes(&self) -> SmallVec<[Push; 8]> {
        let mut pushes = SmallVec::new();
        let mut depth_before = self.layout.below_list as i64;
        let mut saves = self.layout.saves[self.layout.listed..].iter().filter(|save| save.is_pushed).peekable();
        while let Some(upper) = saves.next() {
            let moves = self.target.class(upper.class).moves;
            let lower = saves.next_if(|next| !moves.push_pair.is_empty() && next.class == upper.class);
            let depth_after = lower.unwrap_or(upper).depth as i64;
            pushes.push(Push {
                push: if lower.is_some() { moves.push_pair } else { moves.push },
                pop: if lower.is_some() { moves.pop_pair } else { moves.pop },
                regs: lower.into_iter().chain([upper]).map(|save| Operand::Reg(save.reg)).collect(),
                depth_before,
                depth_after,
            });
            depth_before = depth_after;
        }
        pushes
    }

    /// Stores or loads the registers that are not pushed, two at a time where the target can.
    fn transfer_stored(&mut self, direction: Direction) -> Result<()> {
        // The incoming arguments start at the CFA, so a depth is a negative offset into their slot.
        let cfa = Operand::Slot(SlotId::INCOMING, 0);
        let offset = |save: &Save| Operand::Imm(-(save.depth as i64));
        let mut saves = self.layout.saves.iter().filter(|save| !save.is_pushed).peekable();
        while let Some(upper) = saves.next() {
            let class = self.target.class(upper.class);
            let single = match direction {
                Direction::Save => class.moves.spill,
                Direction::Restore => class.moves.reload,
            };
            let pair = match direction {
                Direction::Save => class.moves.spill_pair,
                Direction::Restore => class.moves.reload_pair,
            };
            let is_just_below =
                |next: &&Save| next.class == upper.class && next.depth == upper.depth + u64::from(class.size);
            match saves.next_if(|next| !pair.is_empty() && is_just_below(next)) {
                Some(lower) => {
                    self.run(pair, &[Operand::Reg(lower.reg), Operand::Reg(upper.reg), cfa, offset(lower)])?;
                    self.declare(upper, direction);
                    self.declare(lower, direction);
                }
                None => {
                    self.run(single, &[Operand::Reg(upper.reg), cfa, offset(upper)])?;
                    self.declare(upper, direction);
                }
            }
        }
        Ok(())
    }

    /// Declares the effect of code that has none of its own: plain stores and loads, and a routine that saves.
    fn declare(&mut self, save: &Save, direction: Direction) {
        let reg = Operand::Reg(save.reg);
        match direction {
            Direction::Save => {
                self.effect(MachineOp::Saved, &[reg, Operand::Imm(self.state.depth - save.depth as i64)])
            }
            Direction::Restore => self.effect(MachineOp::Restored, &[reg]),
        }
    }
}
