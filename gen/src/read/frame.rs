//! Reads the frame, its steps, and the records that add to them.

use super::tasks::cases_have_tasks;
use super::template::Inputs;
use crate::diagnostic::Result;
use crate::model::Model;
use crate::model::frame::ListSave;
use crate::model::frame::{FixedSlot, Frame, HandlerReturn, Routine, RoutineSave, Step};
use crate::model::template::Flags;
use crate::records::Record;
use tablesmith_isa::register::{Reg, Units};

/// How far below the frame record a fixed slot may be.
const MAX_SLOT_DEPTH: i64 = 1 << 16;

impl<'a> Model<'a> {
    pub(super) fn read_frame(&mut self, record: Record<'a>) -> Result<()> {
        let link = record.at("Link").optional().map(|link| self.register(link)).transpose()?;
        let return_address_dwarf = match link.and_then(|link| self.registers[link].dwarf) {
            Some(dwarf) if record.at("ReturnAddressDwarf").optional().is_none() => dwarf,
            _ => record.at("ReturnAddressDwarf").within(0..=255)?,
        };
        let unprobed_at_call = record.at("UnprobedAtCall").within(0..=i32::MAX.into())?;
        let unprobed_at_entry: u32 = record.at("UnprobedAtEntry").within(0..=i32::MAX.into())?;
        let base_pointer = record.at("BasePointer").optional().map(|place| self.register(place)).transpose()?;
        let single_step_limit =
            record.at("SingleStepLimit").optional().map(|place| place.within(0..=i64::MAX)).transpose()?;
        self.frame = Frame {
            stack_pointer: self.register(record.at("StackPointer"))?,
            frame_pointer: self.register(record.at("FramePointer"))?,
            base_pointer: base_pointer.unwrap_or_default(),
            link,
            return_address_dwarf,
            alignment: record.at("Alignment").alignment()?,
            scratch: self.register_list(record.at("Scratch"))?,
            scratch_from: record.at("ScratchFrom").within(0..=i64::MAX)?,
            single_step_limit: single_step_limit.unwrap_or_default(),
            unprobed_at_call,
            // The caller may be code of this very description.
            unprobed_at_entry: unprobed_at_entry.max(unprobed_at_call),
            exception: self.register_list(record.at("Exception"))?,
            ..Frame::default()
        };
        if self.frame.scratch.is_empty() && !record.at("Borrows").flag() {
            return Err(record
                .at("Scratch")
                .fault("a frame has at least one `Scratch` register")
                .help("if none can be spared, write `let Borrows = 1;`"));
        } else if !matches!(self.frame.exception.len(), 0 | 2) {
            return Err(record.at("Exception").fault("a frame has two `Exception` registers, or none"));
        }
        let mut reserved = self.register_list(self.target.at("Reserved"))?;
        reserved.extend(self.classes.iter().filter_map(|(_, class)| class.zero));
        reserved.extend(link);
        reserved.push(self.frame.stack_pointer);
        // Frames of every size may need it, so it is never free to hand out.
        if self.frame.scratch_from == 0 {
            reserved.extend(self.frame.first_scratch());
        }
        self.reserved = self.units(&reserved);
        Ok(())
    }

    pub(super) fn read_step(&mut self, step: Step) -> Result<()> {
        let place = self.frame_record.at(step.field());
        if !cases_have_tasks(place) {
            self.frame.steps[step as usize] = self.cases(place, &Inputs::named(step.inputs()), Flags::Free)?;
        }
        Ok(())
    }

    /// Where the frame names none, it is the first register that every convention preserves and that has no other role.
    pub(super) fn choose_base_pointer(&mut self) -> Result<()> {
        let place = self.frame_record.at("BasePointer");
        let (None, Some(class), Some(usual)) = (place.optional(), self.home(self.pointer), self.conventions.first())
        else {
            return Ok(());
        };
        let allocated = self.order(class);
        let serves = |&&reg: &&Reg| {
            let is_preserved = self.conventions.iter().all(|each| self.units(&[reg]) & !each.preserved == 0);
            is_preserved && allocated.contains(&reg) && reg != self.frame.frame_pointer
        };
        let none = || place.fault("a frame needs a callee-saved register besides its pointer, for `BasePointer`");
        self.frame.base_pointer = *self.lists[usual.callee_saved].iter().find(serves).ok_or_else(none)?;
        Ok(())
    }

    pub(super) fn read_fixed_slot(&mut self, record: Record<'a>) -> Result<()> {
        let reg = self.register(record.at("Reg"))?;
        let offset = record.at("Offset").within(-MAX_SLOT_DEPTH..=-1)?;
        self.frame.fixed_slots.push(FixedSlot { record, reg, offset });
        Ok(())
    }

    pub(super) fn read_routine(&mut self, record: Record<'a>) -> Result<()> {
        let name = record.at("Name").text()?;
        let body = self.template(record.at("Body"), &Inputs::named(&[]))?;
        self.frame.routines.push(Routine { record, name, body });
        Ok(())
    }

    pub(super) fn read_routine_save(&mut self, record: Record<'a>) -> Result<()> {
        let template = |field| self.template(record.at(field), &Inputs::named(&[]));
        let regs = self.members(&record.at("Registers").dag()?, record.at("Registers"))?;
        let save = RoutineSave {
            record,
            regs,
            threshold: record.at("Threshold").int()?.clamp(1, Units::BITS.into()) as u32,
            clobbers: self.register_list(record.at("Defs"))?,
            save: template("Save")?,
            restore_and_return: template("RestoreAndReturn")?,
            restore_and_leave: template("RestoreAndLeave")?,
        };
        self.frame.routine_saves.push(save);
        Ok(())
    }

    pub(super) fn read_list_save(&mut self, record: Record<'a>) -> Result<()> {
        if let Some(other) = &self.frame.list_save {
            return Err(record.fault("a target has one `ListSave`").note(other.record.span(), "this is another"));
        }
        let template = |field| self.template(record.at(field), &Inputs::named(&["regs"]));
        let place = record.at("Registers");
        let save = ListSave {
            record,
            regs: self.imms[self.imms.find(place.record()?, "a set of registers", place)?].range.registers,
            push: template("Push")?,
            pop: template("Pop")?,
            pop_and_return: template("PopAndReturn")?,
            pop_link: self.cases(record.at("PopLink"), &Inputs::named(&["spare"]), Flags::Free)?,
        };
        self.frame.list_save = Some(save);
        Ok(())
    }

    pub(super) fn read_handler_return(&mut self, record: Record<'a>) -> Result<()> {
        self.frame.handler_return = Some(HandlerReturn {
            record,
            data: self.register_list(record.at("Data"))?,
            offset: self.register(record.at("Offset"))?,
            handler: self.register(record.at("Handler"))?,
            body: self.template(record.at("Body"), &Inputs::named(&["offset", "handler"]))?,
        });
        Ok(())
    }
}
