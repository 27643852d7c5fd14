//! Where the text reads each `defvar`. A value keeps no place, so only this leads from a record back to one.

use super::ids::{Symbol, ValueId};
use crate::source::Span;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

#[derive(Clone, Copy)]
pub(crate) struct Defvar {
    pub name: Symbol,
    /// From its name to the end of its value.
    pub span: Span,
}

#[derive(Default)]
pub(crate) struct Defvars {
    all: Vec<Defvar>,
    /// The latest one of each name and value.
    latest: FxHashMap<(Symbol, ValueId), usize>,
    /// The offset in the text of each reading, and what it reads.
    readings: BTreeSet<(u32, usize)>,
}

impl Defvars {
    pub fn define(&mut self, defvar: Defvar, value: ValueId) {
        self.latest.insert((defvar.name, value), self.all.len());
        self.all.push(defvar);
    }

    /// Notes a name that has given a value, if that was a `defvar`'s.
    pub fn note(&mut self, name: Symbol, value: ValueId, at: Span) {
        self.readings.extend(self.latest.get(&(name, value)).map(|&index| (at.start, index)));
    }

    /// Counts what one part of the text reads as read by another too.
    pub fn share(&mut self, from: Span, to: Span) {
        let read: Vec<_> = self.read_in(from).collect();
        self.readings.extend(read.into_iter().map(|index| (to.start, index)));
    }

    fn read_in(&self, span: Span) -> impl Iterator<Item = usize> {
        self.readings.range((span.start, 0)..(span.end.max(span.start), 0)).map(|reading| reading.1)
    }

    /// Those that some parts of the text read, and those that these read in turn.
    pub fn behind(&self, mut pending: Vec<Span>) -> Vec<Defvar> {
        let mut found = BTreeSet::new();
        while let Some(span) = pending.pop() {
            pending.extend(self.read_in(span).filter(|&index| found.insert(index)).map(|index| self.all[index].span));
        }
        found.into_iter().map(|index| self.all[index]).collect()
    }
}
