//! The assembly language of a target.

use super::object::data_size;
use super::reading::Numbered;
use crate::diagnostic::Result;
use crate::model::Model;
use crate::records::Record;
use tablesmith_isa::instruction::Instruction;
use tablesmith_isa::language::{
    AtEntry, DataRelocation, Dialect, Directive, Language, Listing, Meaning, Modifier, Prefix,
};
use tablesmith_isa::linking::Linking;
use tablesmith_isa::reading::Settings;
use tablesmith_isa::register::{ClassId, Reg, RegSet};
use tablesmith_isa::relocation::Origin;

/// Gives the records of a class that belong to the target.
pub(super) type Records<'r, 'a> = dyn Fn(&str) -> Vec<Record<'a>> + 'r;

/// The one record of a class that holds: the description's own, or else that of what it builds on.
pub(super) fn nearest<'a>(mut all: Vec<Record<'a>>, class: &str) -> Result<Option<Record<'a>>> {
    all.sort_by_key(|record| record.layer());
    match all[..] {
        [.., first, second] if first.layer() == second.layer() => {
            Err(second.fault(format!("a target has one `{class}`")).note(first.span(), "this is another"))
        }
        _ => Ok(all.pop()),
    }
}

impl<'a> Numbered<'a> {
    pub fn of(records: &Records<'_, 'a>) -> Result<Self> {
        let limited = |class: &str| {
            let all = records(class);
            match all.get(u32::BITS as usize) {
                Some(extra) => Err(extra.fault(format!("a target has at most {} of `{class}`", u32::BITS))),
                None => Ok(all),
            }
        };
        Ok(Self { prefixes: limited("Prefix")?, settings: limited("Setting")? })
    }

    fn setting(&self, record: Record<'a>) -> Settings {
        Settings(self.settings.iter().position(|each| *each == record).map_or(0, |index| 1 << index))
    }
}

impl<'a> Model<'a> {
    /// `instructions` are those that are for assembly only. Linking builds on the rest, and is left empty.
    pub(super) fn language(
        &self,
        record: Record<'a>,
        records: &Records<'_, 'a>,
        numbered: &Numbered<'a>,
        instructions: &'a [Instruction<'a>],
    ) -> Result<Language<'a>> {
        let comments = self.comments(record)?;
        let separator = record.at("Separator").text()?;
        if separator.len() > 1 {
            return Err(record.at("Separator").fault("a separator is one character of ASCII, or none"));
        }
        let long_forms = record.at("LongForms").optional().map(|place| place.record()).transpose()?;
        let dialect = nearest(records("Dialect"), "Dialect")?;
        Ok(Language {
            instructions,
            classes: self
                .arena
                .alloc_slice_fill_iter(self.classes.as_slice().iter().map(|class| RegSet::of(&class.members))),
            also: self.each(records("AlsoInAssembly"), |also| self.also_in_assembly(also))?,
            comments,
            separator,
            optional_marks: record.at("OptionalMarks").text()?,
            numbers_are_distances: record.at("NumbersAreDistances").flag(),
            shifts_keep_sign: record.at("ShiftsKeepSign").flag(),
            modifiers: self.each(records("Modifier"), |modifier| self.modifier(modifier))?,
            relocations: self.arena.alloc_slice_copy(self.relocations.as_slice()),
            data: self.each(records("DataRelocation"), |data| self.stated_data_relocation(data))?,
            directives: self.directives(record, records, numbered)?,
            prefixes: self.each(numbered.prefixes.clone(), |prefix| self.prefix(prefix))?,
            padding: self.nops(record.at("Padding"))?,
            long_forms: long_forms.map_or(Settings::NONE, |setting| numbered.setting(setting)),
            dialect: dialect.map(|dialect| self.dialect(dialect, numbered)).transpose()?,
            bundling: nearest(records("Bundling"), "Bundling")?.map(|record| self.bundling(record)).transpose()?,
            at_entry: self.at_entry(),
            listing: self.listing(record, comments[0])?,
            linking: &Linking::EMPTY,
        })
    }

    fn comments(&self, record: Record<'a>) -> Result<&'a [&'a str]> {
        if let Some(place) = record.at("Comments").optional() {
            let comments = self.texts(place)?;
            let are_there = !comments.is_empty() && !comments.contains(&"");
            return if are_there { Ok(comments) } else { Err(place.fault("some text must start a comment")) };
        }
        let of_modes = self.modes.as_slice().iter().flat_map(|mode| &mode.syntax);
        let mut formats =
            self.instructions.as_slice().iter().flat_map(|instruction| &instruction.syntax).chain(of_modes);
        Ok(if formats.any(|syntax| syntax.1.contains('#')) { &["//"] } else { &["#", "//"] })
    }

    fn also_in_assembly(&self, record: Record<'a>) -> Result<(ClassId, u16, &'a [Reg])> {
        let class = self.classes.find(record.at("Of").record()?, "a class", record.at("Of"))?;
        let registers = self.arena.alloc_slice_copy(&self.register_list(record.at("Registers"))?);
        Ok((class, record.at("Width").within(0..=u16::MAX.into())?, registers))
    }

    fn modifier(&self, record: Record<'a>) -> Result<Modifier<'a>> {
        let place = record.at("Text");
        let Some((before, after)) = place.text()?.split_once("$x").filter(|sides| *sides != ("", "")) else {
            return Err(place.fault("a modifier is some text round `$x`"));
        };
        let transform = |place: crate::fields::Place<'a>| {
            Ok(self.transforms[self.transforms.find(place.record()?, "a transform", place)?])
        };
        Ok(Modifier { before, after, of_number: record.at("OfNumber").optional().map(transform).transpose()? })
    }

    fn stated_data_relocation(&self, record: Record<'a>) -> Result<DataRelocation<'a>> {
        let size = data_size(record.at("Width"))?;
        let is_relative = record.at("IsRelative").flag();
        let origin = if is_relative { Origin::Place } else { Origin::Zero };
        Ok(DataRelocation { size, is_relative, relocation: self.data_relocation(record.at("Of"), size, origin)? })
    }

    /// In the order in which they are tried.
    fn directives(
        &self,
        language: Record<'a>,
        records: &Records<'_, 'a>,
        numbered: &Numbered<'a>,
    ) -> Result<&'a [Directive<'a>]> {
        let mut all = Vec::new();
        let mut add = |patterns: Vec<&'a str>, meaning| {
            all.extend(
                patterns.into_iter().filter(|pattern| !pattern.is_empty()).map(|pattern| Directive(pattern, meaning)),
            );
        };
        add(vec![language.at("Save").text()?], Meaning::Save);
        add(vec![language.at("Restore").text()?], Meaning::Restore);
        for &setting in &numbered.settings {
            add(setting.at("On").texts()?, Meaning::TurnOn(numbered.setting(setting)));
            add(setting.at("Off").texts()?, Meaning::TurnOff(numbered.setting(setting)));
        }
        for synonym in records("Synonym") {
            add(vec![synonym.at("Name").text()?], Meaning::Synonym(synonym.at("Common").text()?));
        }
        for mark in records("SymbolMark") {
            add(vec![mark.at("Name").text()?], Meaning::Mark(mark.at("Mark").within(0..=u8::MAX.into())?));
        }
        for letter in records("FrameLetter") {
            add(vec![letter.at("Name").text()?], Meaning::FrameLetter(super::hardening::frame_letter(letter)?));
        }
        for directive in records("FunctionDirective") {
            add(vec![directive.at("Name").text()?], Meaning::NextIsFunction);
        }
        for harmless in records("Harmless") {
            add(harmless.at("Directives").texts()?, Meaning::Harmless);
        }
        Ok(self.arena.alloc_slice_copy(&all))
    }

    fn prefix(&self, record: Record<'a>) -> Result<Prefix<'a>> {
        Ok(Prefix {
            byte: record.at("Byte").within(0..=u8::MAX.into())?,
            words: self.texts(record.at("Words"))?,
            before_address: record.at("BeforeAddress").text()?,
            address_width: record.at("AddressWidth").within(0..=u16::MAX.into())?,
            is_in_encodings: record.at("IsInEncodings").flag(),
            stands_alone: record.at("StandsAlone").flag(),
            not_after: self
                .arena
                .alloc_slice_fill_iter(record.at("NotAfter").ints()?.into_iter().map(|byte| byte as u8)),
        })
    }

    fn dialect(&self, record: Record<'a>, numbered: &Numbered<'a>) -> Result<Dialect<'a>> {
        Ok(Dialect {
            setting: numbered.setting(record),
            reverses_operands: record.at("ReversesOperands").flag(),
            dropped_marks: record.at("DroppedMarks").text()?,
            accesses: self.texts(record.at("Accesses"))?,
            symbol_word: record.at("SymbolWord").text()?,
        })
    }

    fn at_entry(&self) -> AtEntry {
        AtEntry {
            stack_pointer: self.registers[self.frame.stack_pointer].dwarf.unwrap_or(0),
            return_address: self.frame.return_address_dwarf,
            is_pushed: self.frame.link.is_none(),
        }
    }

    fn listing(&self, record: Record<'a>, comment: &'a str) -> Result<Listing<'a>> {
        let unit = record.at("ListedUnit").optional().unwrap_or(self.target.at("InstructionAlignment"));
        Ok(Listing {
            format: record.at("FileFormat").text().unwrap_or_default(),
            unit: unit.int()?.clamp(1, 8) as u8,
            column: record.at("ListedColumn").within(16..=u8::MAX.into())?,
            comment,
            first_stub: record.at("FirstStub").within(0..=u16::MAX.into())?,
            here: record.at("ListedHere").text()?,
            stub_size: record.at("StubSize").within(0..=u16::MAX.into())?,
        })
    }
}
