//! Unwind data: each record lives and dies with its function, and an index finds it by address.

use crate::cuts::{self, Cuts};
use crate::elf::{SHF_ALLOC, SHT_PROGBITS, store};
use crate::error::{Error, Result};
use crate::program::{Program, Reference, Section, SectionId};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The bytes of a record's length, of its pointer to the common record, and of each number of the index.
const WORD: usize = 4;
/// The index starts with its version and the encodings of the address of the records (a distance), of the count, and of
/// the table (distances from the index).
const INDEX_START: [u8; 4] = [1, 0x1b, 0x03, 0x3b];

pub const INDEX_NAME: &str = ".eh_frame_hdr";

pub fn is_unwind_data(section: &Section<'_>) -> bool {
    section.name == b".eh_frame" && section.is_loaded()
}

/// The record of one function.
struct Record {
    section: SectionId,
    span: Range<u64>,
    /// The record that it shares with others.
    common: Range<u64>,
    /// The relocation that gives the function's address.
    start: Option<Reference>,
}

pub struct Frames {
    /// In the order of their sections and offsets.
    records: Vec<Record>,
    index: Option<SectionId>,
}

fn references_within<'s>(section: &'s Section<'_>, span: &Range<u64>) -> &'s [Reference] {
    let first_from = |offset| section.references.partition_point(|reference| reference.offset < offset);
    &section.references[first_from(span.start)..first_from(span.end)]
}

impl Record {
    /// The section of its function. That of another object has replaced the one that it was written for.
    fn function(&self, program: &Program<'_>) -> Option<SectionId> {
        let function = program.section_of(self.start?.symbol)?;
        (program.sections[function].object == program.sections[self.section].object).then_some(function)
    }
}

impl Frames {
    pub fn read(program: &mut Program<'_>, wants_index: bool) -> Result<Self> {
        let index = wants_index.then(|| program.add_section(INDEX_NAME, SHT_PROGBITS, SHF_ALLOC, WORD as u64));
        let mut frames = Self { records: Vec::new(), index };
        for id in program.section_ids() {
            if program.sections[id].is_live && is_unwind_data(&program.sections[id]) {
                // Zeros between the records of two objects would end them all.
                program.sections[id].alignment = WORD as u64;
                frames.read_section(program, id)?;
            }
        }
        Ok(frames)
    }

    fn read_section(&mut self, program: &Program<'_>, id: SectionId) -> Result {
        let section = &program.sections[id];
        let size = section.bytes.len() as u64;
        let word = |at: u64| Some(program.machine.data_order.read(section.bytes.get(at as usize..)?.get(..WORD)?));
        let mut commons = FxHashMap::default();
        let mut start = 0;
        while start < size {
            let broken = || program.fault(id, start, "this record of unwind data is broken");
            let pointer_at = start + WORD as u64;
            let end = pointer_at + word(start).ok_or_else(broken)?;
            match word(pointer_at).filter(|_| end <= size && end >= pointer_at + WORD as u64) {
                None if end == pointer_at => {}
                None => return Err(broken()),
                Some(0) => _ = commons.insert(start, end),
                Some(distance) => {
                    let common = pointer_at.wrapping_sub(distance);
                    let function = references_within(section, &(pointer_at + WORD as u64..end)).first();
                    self.records.push(Record {
                        section: id,
                        span: start..end,
                        common: common..*commons.get(&common).ok_or_else(broken)?,
                        start: function.copied().filter(|first| first.offset == pointer_at + WORD as u64),
                    });
                }
            }
            start = end;
        }
        Ok(())
    }

    /// The relocations of the records of each section of code: its tables of handlers, and their routine.
    pub fn needs<'p>(&self, program: &'p Program<'_>) -> impl Iterator<Item = (SectionId, &'p [Reference])> {
        let with_functions = self.records.iter().filter_map(|record| Some((record, record.function(program)?)));
        with_functions.flat_map(|(record, function)| {
            [&record.span, &record.common]
                .map(|span| (function, references_within(&program.sections[record.section], span)))
        })
    }

    /// Deletes the records of the functions that are left out, and makes room for the index.
    pub fn drop_dead(&mut self, program: &mut Program<'_>) {
        let mut all_cuts = FxHashMap::<SectionId, Cuts>::default();
        self.records.retain_mut(|record| {
            let cuts = all_cuts.entry(record.section).or_default();
            if !record.function(program).is_some_and(|function| program.sections[function].is_live) {
                cuts.add(record.span.clone());
                return false;
            }
            let pointer_at = record.span.start + WORD as u64;
            let distance = cuts.moved(pointer_at) - cuts.moved(record.common.start);
            let section = &mut program.sections[record.section];
            if cuts.total() > 0 {
                store(program.machine.data_order, &mut section.bytes.to_mut()[pointer_at as usize..][..WORD], distance);
            }
            record.span = cuts.moved(record.span.start)..cuts.moved(record.span.end);
            section.is_live
        });
        cuts::apply(program, all_cuts);
        if let Some(index) = self.index {
            let index = &mut program.sections[index];
            index.is_live &= !self.records.is_empty();
            index.set_bytes(vec![0; INDEX_START.len() + 2 * WORD * (1 + self.records.len())]);
        }
    }

    /// Writes the index, once all has its address.
    pub fn write_index(&self, program: &mut Program<'_>) -> Result {
        let Some(index) = self.index.filter(|&index| program.sections[index].is_live) else { return Ok(()) };
        let base = program.sections[index].address;
        let entry = |record: &Record| {
            let start = record.start?;
            let function = program.address(start.symbol)?.wrapping_add_signed(start.addend);
            Some([function, program.sections[record.section].address + record.span.start])
        };
        let mut table: Vec<_> = self.records.iter().filter_map(entry).collect();
        table.sort_unstable();
        let unwind_data = program.sections.iter().filter(|section| section.is_live && is_unwind_data(section));
        let first = unwind_data.map(|section| section.address).min().unwrap_or(base);
        let head = [first.wrapping_sub(base + INDEX_START.len() as u64), table.len() as u64];
        let mut bytes = INDEX_START.to_vec();
        for number in head.into_iter().chain(table.iter().flatten().map(|address| address.wrapping_sub(base))) {
            if usize::from(program.machine.address_size) > WORD && i32::try_from(number as i64).is_err() {
                return Err(Error::new(format!("a function or its unwind data is too far from `{INDEX_NAME}`")));
            }
            program.machine.data_order.append(&mut bytes, number, WORD);
        }
        program.sections[index].set_bytes(bytes);
        Ok(())
    }
}
