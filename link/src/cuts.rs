//! Deletes bytes from sections, and moves the relocations and the symbols after them.

use crate::program::{Definition, Program, SectionId};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The ranges that one section loses.
#[derive(Default)]
pub struct Cuts {
    /// In order, each with the bytes of all before it.
    ranges: Vec<(Range<u64>, u64)>,
}

impl Cuts {
    /// It must come after all earlier ones, and lie within the section.
    pub fn add(&mut self, range: Range<u64>) {
        if !range.is_empty() {
            self.ranges.push((range, self.total()));
        }
    }

    pub fn total(&self) -> u64 {
        self.ranges.last().map_or(0, |(range, before)| before + (range.end - range.start))
    }

    fn last_from(&self, offset: u64) -> Option<&(Range<u64>, u64)> {
        self.ranges[..self.ranges.partition_point(|each| each.0.start <= offset)].last()
    }

    /// Where an offset comes to be.
    pub fn moved(&self, offset: u64) -> u64 {
        self.last_from(offset).map_or(offset, |(range, before)| offset - before - (offset.min(range.end) - range.start))
    }

    fn contains(&self, offset: u64) -> bool {
        self.last_from(offset).is_some_and(|each| each.0.contains(&offset))
    }
}

pub fn apply(program: &mut Program<'_>, mut all: FxHashMap<SectionId, Cuts>) {
    all.retain(|_, cuts| cuts.total() > 0);
    if all.is_empty() {
        return;
    }
    for (&id, cuts) in &all {
        let section = &mut program.sections[id];
        let mut bytes = Vec::with_capacity(section.bytes.len());
        let mut kept_from = 0;
        for (range, _) in &cuts.ranges {
            bytes.extend_from_slice(&section.bytes[kept_from..range.start as usize]);
            kept_from = range.end as usize;
        }
        bytes.extend_from_slice(&section.bytes[kept_from..]);
        section.set_bytes(bytes);
        section.references.retain(|reference| !cuts.contains(reference.offset));
        section.references.iter_mut().for_each(|reference| reference.offset = cuts.moved(reference.offset));
    }
    for symbol in &mut program.symbols {
        if let Definition::In(section, offset) = &mut symbol.definition
            && let Some(cuts) = all.get(section)
        {
            let end = cuts.moved(offset.saturating_add(symbol.size));
            *offset = cuts.moved(*offset);
            symbol.size = end - *offset;
        }
    }
}
