//! The table of the frame.

use super::code::{Code, Struct, atom, option, rows, slice, text, tuple};
use super::emitter::{Emitter, heading};
use super::writer::Writer;
use crate::check::frame::Stack;
use crate::diagnostic::Result;
use crate::model::frame::ListSave;
use crate::model::frame::{HandlerReturn, Routine, RoutineSave, Step};

/// No save area is larger, whatever a faulty template declares.
const MAX_SAVE_AREA: i64 = 1 << 16;

fn field_of(step: Step) -> &'static str {
    match step {
        Step::Enter => "enter",
        Step::Leave => "leave",
        Step::LeaveAndReturn => "leave_and_return",
        Step::Allocate => "allocate",
        Step::Free => "free",
        Step::Align => "align",
        Step::Address => "address",
        Step::ProbeDownTo => "probe_down_to",
        Step::Return => "ret",
        Step::CallAbsolute => "call_absolute",
    }
}

impl Emitter<'_, '_> {
    pub(super) fn frame(&self, out: &mut Writer) -> Result<()> {
        let frame = &self.model.frame;
        let record = self.model.frame_record;
        let entered = &self.derived.record;
        let mut table = Struct::tall("Frame")
            .field("stack_pointer", self.reg(frame.stack_pointer))
            .field("frame_pointer", self.reg(frame.frame_pointer))
            .field("base_pointer", self.reg(frame.base_pointer))
            .field("link", option(frame.link.map(|link| self.reg(link))))
            .field("return_address_dwarf", atom(frame.return_address_dwarf))
            .field("alignment", atom(frame.alignment))
            .field("scratch", self.regs(&frame.scratch))
            .field("scratch_from", atom(frame.scratch_from))
            .field("exception", self.regs(&frame.exception))
            .field("always_enters", atom(record.at("AlwaysEnters").flag()))
            .field("borrows", atom(record.at("Borrows").flag()))
            .field("far_jumps_use_link", atom(record.at("FarJumpsUseLink").flag()))
            .field("avoids_tail_calls", atom(record.at("AvoidsTailCalls").flag()))
            .field("single_step_limit", atom(frame.single_step_limit))
            .field("unprobed_at_call", atom(frame.unprobed_at_call))
            .field("unprobed_at_entry", atom(frame.unprobed_at_entry))
            .field("leave_frees_all", atom(record.at("LeaveFreesAll").flag()))
            .field("saved_frame_pointer", atom(entered.saved_frame_pointer))
            .field("saved_return_address", atom(entered.saved_return_address))
            .field("record_size", atom(entered.size))
            .field("frame_pointer_offset", atom(entered.frame_pointer_offset));
        for step in Step::ALL {
            table = table.field(field_of(step), self.cases(frame.step(step)));
        }
        let slots = frame.fixed_slots.iter().map(|slot| tuple(vec![self.reg(slot.reg), atom(slot.offset)]));
        let mut saves: Vec<_> = frame.routine_saves.iter().collect();
        saves.sort_by_key(|save| self.model.units(&save.regs).count_ones());
        table = table
            .field("fixed_slots", slice(slots.collect()))
            .field("routine_saves", rows(saves.into_iter().map(|save| self.routine_save(save)).collect()))
            .field("routines", self.routines()?)
            .field("hardening", self.hardening()?)
            .field("list_save", option(frame.list_save.as_ref().map(|save| self.list_save(save))))
            .field("handler_return", option(frame.handler_return.as_ref().map(|step| self.handler_return(step))));
        out.gap();
        out.doc(&heading(record));
        out.item("const FRAME: Frame", &table.end());
        Ok(())
    }

    fn routine_save(&self, save: &RoutineSave<'_>) -> Code {
        let size = Stack::default().after(self.model, save.save, &[]).depth.clamp(0, MAX_SAVE_AREA);
        Struct::new("RoutineSave")
            .field("source", text(&save.record.source()))
            .field("regs", self.regs(&save.regs))
            .field("threshold", atom(save.threshold))
            .field("clobbers", self.regs(&save.clobbers))
            .field("size", atom(size))
            .field("entered", atom(save.record.at("AfterEnter").flag()))
            .field("save", self.template(save.save))
            .field("restore_and_return", self.template(save.restore_and_return))
            .field("restore_and_leave", self.template(save.restore_and_leave))
            .end()
    }

    fn list_save(&self, save: &ListSave<'_>) -> Code {
        Struct::tall("ListSave")
            .field("source", text(&save.record.source()))
            .field("regs", self.regs(save.regs))
            .field("push", self.template(save.push))
            .field("pop", self.template(save.pop))
            .field("pop_and_return", self.template(save.pop_and_return))
            .field("pop_link", self.cases(&save.pop_link))
            .end()
    }

    fn routines(&self) -> Result<Code> {
        let mut routines = Vec::new();
        for &Routine { record, name, body } in &self.model.frame.routines {
            let routine = Struct::new("Routine")
                .field("source", text(&record.source()))
                .field("library", self.function(self.model.library.number(name, record.at("Name"))?))
                .field("body", self.template(body));
            routines.push(routine.end());
        }
        Ok(rows(routines))
    }

    fn handler_return(&self, step: &HandlerReturn<'_>) -> Code {
        Struct::new("HandlerReturn")
            .field("data", self.regs(&step.data))
            .field("offset", self.reg(step.offset))
            .field("handler", self.reg(step.handler))
            .field("body", self.template(step.body))
            .end()
    }
}
