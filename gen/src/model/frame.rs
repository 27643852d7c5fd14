//! The frame and its steps.

use super::Model;
use super::parts::Template;
use super::template::{Flags, Inputs};
use crate::diagnostic::Result;
use crate::records::Record;
use tablesmith_isa::register::Reg;
use tablesmith_isa::template::Case;

/// The steps of `Frame`, each with its name in the tables and its inputs.
pub(crate) const STEPS: [(&str, &str, &[&str]); 10] = [
    ("Enter", "enter", &["size"]),
    ("Leave", "leave", &[]),
    ("LeaveAndReturn", "leave_and_return", &[]),
    ("Allocate", "allocate", &["size"]),
    ("Free", "free", &["size"]),
    ("Align", "align", &["reg", "mask"]),
    ("Address", "address", &["dst", "base", "offset"]),
    ("ProbeDownTo", "probe_down_to", &["limit", "interval"]),
    ("Return", "ret", &["size"]),
    ("CallAbsolute", "call_absolute", &["address"]),
];

#[derive(Default)]
pub(crate) struct Frame<'a> {
    pub stack_pointer: Reg,
    pub frame_pointer: Reg,
    pub base_pointer: Reg,
    pub link: Option<Reg>,
    pub return_address_dwarf: u16,
    pub alignment: u32,
    pub scratch: Vec<Reg>,
    pub scratch_from: u64,
    pub single_step_limit: u64,
    pub exception: Vec<Reg>,
    /// In the order of [`STEPS`].
    pub steps: [Vec<Case<'a>>; STEPS.len()],
    pub fixed_slots: Vec<(Record<'a>, Reg, i32)>,
    pub routines: Vec<(Record<'a>, &'a str, Template<'a>)>,
    pub routine_saves: Vec<RoutineSave<'a>>,
    pub handler_return: Option<HandlerReturn<'a>>,
}

pub(crate) struct RoutineSave<'a> {
    pub record: Record<'a>,
    pub regs: Vec<Reg>,
    pub threshold: u32,
    pub clobbers: Vec<Reg>,
    pub save: Template<'a>,
    pub restore_and_return: Template<'a>,
    pub restore_and_leave: Template<'a>,
}

pub(crate) struct HandlerReturn<'a> {
    pub data: Vec<Reg>,
    pub offset: Reg,
    pub handler: Reg,
    pub body: Template<'a>,
}

impl<'a> Frame<'a> {
    pub fn step(&self, field: &str) -> &[Case<'a>] {
        STEPS.iter().zip(&self.steps).find(|(step, _)| step.0 == field).map_or(&[], |(_, cases)| cases)
    }
}

impl<'a> Model<'a> {
    pub(super) fn read_frame(&mut self, record: Record<'a>) -> Result<()> {
        let link = record.at("Link").optional().map(|link| self.register(link)).transpose()?;
        let return_address_dwarf = match link.and_then(|link| self.registers[link].dwarf) {
            Some(dwarf) if record.at("ReturnAddressDwarf").optional().is_none() => dwarf,
            _ => record.at("ReturnAddressDwarf").within(0..=255)?,
        };
        self.frame = Frame {
            stack_pointer: self.register(record.at("StackPointer"))?,
            frame_pointer: self.register(record.at("FramePointer"))?,
            base_pointer: self.register(record.at("BasePointer"))?,
            link,
            return_address_dwarf,
            alignment: record.at("Alignment").alignment()?,
            scratch: self.register_list(record.at("Scratch"))?,
            scratch_from: record.at("ScratchFrom").within(0..=i64::MAX)?,
            single_step_limit: record.at("SingleStepLimit").within(0..=i64::MAX)?,
            exception: self.register_list(record.at("Exception"))?,
            ..Frame::default()
        };
        if self.frame.scratch.is_empty() {
            return Err(record.at("Scratch").fault("a frame has at least one `Scratch` register"));
        } else if !matches!(self.frame.exception.len(), 0 | 2) {
            return Err(record.at("Exception").fault("a frame has two `Exception` registers, or none"));
        }
        let mut reserved = self.register_list(self.target.at("Reserved"))?;
        reserved.extend(
            self.classes.iter().filter_map(|(_, class)| class.zero).chain(link).chain([self.frame.stack_pointer]),
        );
        reserved.extend((self.frame.scratch_from == 0).then_some(self.frame.scratch[0]));
        self.reserved = self.units(&reserved);
        Ok(())
    }

    pub(super) fn read_step(&mut self, record: Record<'a>, index: usize) -> Result<()> {
        self.frame.steps[index] = self.cases(record.at(STEPS[index].0), &Inputs::named(STEPS[index].2), Flags::Free)?;
        Ok(())
    }

    pub(super) fn read_fixed_slot(&mut self, record: Record<'a>) -> Result<()> {
        let slot = (record, self.register(record.at("Reg"))?, record.at("Offset").within(-(1 << 16)..=-1)?);
        self.frame.fixed_slots.push(slot);
        Ok(())
    }

    pub(super) fn read_routine(&mut self, record: Record<'a>) -> Result<()> {
        let routine = (record, record.at("Name").text()?, self.template(record.at("Body"), &Inputs::named(&[]))?);
        self.frame.routines.push(routine);
        Ok(())
    }

    pub(super) fn read_routine_save(&mut self, record: Record<'a>) -> Result<()> {
        let template = |field| self.template(record.at(field), &Inputs::named(&[]));
        let regs = self.members(&record.at("Registers").dag()?, record.at("Registers"))?;
        let save = RoutineSave {
            record,
            regs,
            threshold: record.at("Threshold").int()?.clamp(1, 128) as u32,
            clobbers: self.register_list(record.at("Defs"))?,
            save: template("Save")?,
            restore_and_return: template("RestoreAndReturn")?,
            restore_and_leave: template("RestoreAndLeave")?,
        };
        self.frame.routine_saves.push(save);
        Ok(())
    }

    pub(super) fn read_handler_return(&mut self, record: Record<'a>) -> Result<()> {
        self.frame.handler_return = Some(HandlerReturn {
            data: self.register_list(record.at("Data"))?,
            offset: self.register(record.at("Offset"))?,
            handler: self.register(record.at("Handler"))?,
            body: self.template(record.at("Body"), &Inputs::named(&["offset", "handler"]))?,
        });
        Ok(())
    }
}
