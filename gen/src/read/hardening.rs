//! Reads the records for hardening and profiling.

use super::template::Inputs;
use crate::diagnostic::{Diagnostic, Result};
use crate::fields::Place;
use crate::model::Model;
use crate::model::hardening::{Cleared, Clearing, LandingPads, Profiler, Property, ReturnGuard, Switches};
use crate::model::template::Template;
use crate::records::Record;
use tablesmith_isa::register::Reg;
use tablesmith_isa::template::Statement;

/// The letters that unwind data has for its own ends.
const TAKEN_LETTERS: &[u8] = b"zPLRS";

/// The letter of a `FrameLetter`.
pub(super) fn frame_letter(record: Record<'_>) -> Result<u8> {
    let place = record.at("Letter");
    match *place.text()?.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() && !TAKEN_LETTERS.contains(&letter) => Ok(letter),
        _ => Err(place.fault("this must be one letter, and none of `z`, `P`, `L`, `R` and `S`")),
    }
}

type Reader<'a> = fn(&mut Model<'a>, Record<'a>) -> Result<()>;

impl<'a> Model<'a> {
    pub(super) fn read_hardening(&mut self, of: &dyn Fn(&str) -> Vec<Record<'a>>, errors: &mut Vec<Diagnostic>) {
        for class in ["LandingPads", "ProfilerCalls", "PatchableEntries"] {
            if let [first, second, ..] = of(class)[..] {
                errors.push(second.fault(format!("a target has one `{class}`")).note(first.span(), "this is another"));
            }
        }
        let readers: [(&str, Reader<'a>); 7] = [
            ("ObjectProperty", Self::read_property),
            ("LandingPads", Self::read_pads),
            ("ReturnGuard", Self::read_return_guard),
            ("ClearedRegisters", Self::read_cleared_registers),
            ("ClearedStack", Self::read_cleared_stack),
            ("ProfilerCalls", Self::read_profiler),
            ("PatchableEntries", Self::read_patchable),
        ];
        for (class, read) in readers {
            for record in of(class) {
                self.frame.hardening.records.push(record);
                errors.extend(read(self, record).err());
            }
        }
    }

    /// The bit of a switch, which stands in a place.
    fn switch(&mut self, name: &'a str, place: Place<'a>) -> Result<Switches> {
        if name.is_empty() {
            return Err(place.fault("a switch needs a name"));
        }
        let known = &mut self.frame.hardening.switches;
        let index = known.iter().position(|&other| other == name).unwrap_or_else(|| {
            known.push(name);
            known.len() - 1
        });
        Switches::checked_shl(1, index as u32)
            .ok_or_else(|| place.fault(format!("a target has at most {} switches", Switches::BITS)))
    }

    /// A template that leaves the frame as it is.
    fn frameless_template(&self, place: Place<'a>, inputs: &[&str]) -> Result<Template<'a>> {
        let body = self.template(place, &Inputs::named(inputs))?;
        if body.iter().any(|statement| matches!(statement, Statement::Declare(..))) {
            return Err(place.fault("this template can have no effect on the frame"));
        }
        Ok(body)
    }

    fn listed_registers(&self, place: Place<'a>) -> Result<Vec<Reg>> {
        Ok(self.lists[self.lists.find(place.record()?, "a list of registers", place)?].to_vec())
    }

    fn read_property(&mut self, record: Record<'a>) -> Result<()> {
        let property = Property {
            flag: self.switch(record.at("Flag").text()?, record.at("Flag"))?,
            kind: record.at("Type").within(0..=u32::MAX.into())?,
            mask: record.at("Mask").within(1..=u32::MAX.into())?,
        };
        self.frame.hardening.properties.push(property);
        Ok(())
    }

    fn read_pads(&mut self, record: Record<'a>) -> Result<()> {
        let mut twins = Vec::new();
        for pair in record.at("Twins").records()? {
            let find = |field| self.instructions.find(pair.at(field).record()?, "an instruction", pair.at(field));
            twins.push((pair, find("Usual")?, find("Twin")?));
        }
        self.frame.hardening.pads = Some(LandingPads {
            record,
            switch: self.switch(record.at("Switch").text()?, record.at("Switch"))?,
            for_calls: self.frameless_template(record.at("ForCalls"), &[])?,
            for_jumps: self.frameless_template(record.at("ForJumps"), &[])?,
            alignment: record.at("Alignment").alignment()?,
            tail_call_register: record.at("TailCallRegister").optional().map(|reg| self.register(reg)).transpose()?,
            twins,
        });
        Ok(())
    }

    fn read_return_guard(&mut self, record: Record<'a>) -> Result<()> {
        let mut switches = 0;
        for name in record.at("Switches").texts()? {
            switches |= self.switch(name, record.at("Switches"))?;
        }
        if switches == 0 {
            return Err(record.at("Switches").fault("a `ReturnGuard` needs a switch"));
        }
        let in_leaves = match record.at("InLeaves").text()? {
            "" => 0,
            name => self.switch(name, record.at("InLeaves"))?,
        };
        let toggle = record.at("UnwindToggle");
        let byte = |number| u8::try_from(number).map_err(|_| toggle.fault(format!("{number} is no byte")));
        let letter = |letter: Record<'a>| Ok((frame_letter(letter)?, letter.at("Name").text()?));
        let strip = |place: Place<'a>| self.operations.find(place.record()?, "an intrinsic", place);
        let guard = ReturnGuard {
            record,
            switches,
            in_leaves,
            protect: self.frameless_template(record.at("Protect"), &[])?,
            check: self.frameless_template(record.at("Check"), &[])?,
            unwind_toggle: toggle.ints()?.into_iter().map(byte).collect::<Result<_>>()?,
            letter: record.at("Letter").optional().map(|place| place.record().and_then(letter)).transpose()?,
            strip: record.at("Strip").optional().map(strip).transpose()?,
        };
        self.frame.hardening.return_guards.push(guard);
        Ok(())
    }

    fn read_cleared_registers(&mut self, record: Record<'a>) -> Result<()> {
        let regs = self.listed_registers(record.at("Registers"))?;
        let way = Clearing::Each(self.frameless_template(record.at("Clear"), &["reg"])?);
        self.frame.hardening.cleared.push(Cleared { record, regs, way });
        Ok(())
    }

    fn read_cleared_stack(&mut self, record: Record<'a>) -> Result<()> {
        let regs = self.listed_registers(record.at("Registers"))?;
        let way = Clearing::Stack {
            depth: record.at("Depth").within(regs.len() as i64..=u8::MAX.into())?,
            push: self.frameless_template(record.at("Push"), &[])?,
            pop: self.frameless_template(record.at("Pop"), &[])?,
        };
        self.frame.hardening.cleared.push(Cleared { record, regs, way });
        Ok(())
    }

    fn read_profiler(&mut self, record: Record<'a>) -> Result<()> {
        let early = self.frameless_template(record.at("Early"), &[])?;
        self.frame.hardening.profiler = Some(Profiler { record, early });
        Ok(())
    }

    fn read_patchable(&mut self, record: Record<'a>) -> Result<()> {
        self.frame.hardening.patchable = Some(record);
        Ok(())
    }
}
