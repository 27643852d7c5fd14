//! The names of one function's values and blocks, which may be used before they are defined.

use super::lexer::{lossy, small_number};
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::{BlockId, Value};
use rustc_hash::FxHashMap;

/// The table of numbers grows by so many more than it must, so that most definitions do not grow it.
const GROWTH: usize = 64;

/// What a name stands for, or what its uses so far take it for.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Unused,
    Block(BlockId),
    /// For an aggregate, the value is an index into `BodyReader::leaves`.
    Value(Ty, Value),
}

#[derive(Clone, Copy)]
struct Local {
    meaning: Meaning,
    /// Where it is first used, while it is not defined yet.
    awaited_at: Option<u32>,
}

const UNUSED: Local = Local { meaning: Meaning::Unused, awaited_at: None };

/// Compilers mostly number their values, so numbers index an array and only other names are hashed.
#[derive(Default)]
pub(super) struct Locals<'s> {
    numbered: Vec<Local>,
    /// That of the next value or block without a name.
    next_number: usize,
    /// Numbers from this one on are looked up as names are, so that one large number cannot fill the memory.
    number_limit: u64,
    named: FxHashMap<&'s [u8], Local>,
    /// How many are used and not defined yet.
    awaited: usize,
}

impl<'s> Locals<'s> {
    /// Forgets all names, for a function whose text has so many bytes. It cannot define more values than that.
    pub fn reset(&mut self, length: usize) {
        self.numbered.clear();
        self.next_number = 0;
        self.number_limit = length as u64;
        self.named.clear();
        self.awaited = 0;
    }

    /// The index of a name in the table of numbers, if it belongs there.
    #[inline]
    fn index(&self, name: &[u8]) -> Option<usize> {
        small_number(name).filter(|&number| number < self.number_limit).map(|number| number as usize)
    }

    #[inline]
    fn entry(&mut self, name: &'s [u8]) -> &mut Local {
        match self.index(name) {
            Some(index) => numbered(&mut self.numbered, index),
            None => self.named.entry(name).or_insert(UNUSED),
        }
    }

    #[inline]
    pub fn meaning(&mut self, name: &'s [u8]) -> Meaning {
        self.entry(name).meaning
    }

    /// Notes what the first use of a name takes it for, before its definition.
    pub fn expect(&mut self, name: &'s [u8], meaning: Meaning, at: u32) {
        *self.entry(name) = Local { meaning, awaited_at: Some(at) };
        self.awaited += 1;
    }

    /// Defines a name, or without one the next number.
    ///
    /// It gives what earlier uses took the name for, which the caller must check and then overwrite.
    #[inline]
    pub fn define(&mut self, name: Option<&'s [u8]>, at: u32) -> Result<&mut Meaning> {
        let implied = self.next_number;
        let local = match name.map_or(Some(implied), |name| self.index(name)) {
            Some(index) => {
                self.next_number = index + 1;
                numbered(&mut self.numbered, index)
            }
            None => self.named.entry(name.unwrap_or_default()).or_insert(UNUSED),
        };
        if local.awaited_at.take().is_some() {
            self.awaited -= 1;
        } else if !matches!(local.meaning, Meaning::Unused) {
            fail!(at, "`%{}` is defined twice", name.map_or(implied.to_string().into(), lossy));
        }
        Ok(&mut local.meaning)
    }

    /// Where the first use of a name that has no definition stands.
    pub fn first_undefined(&self) -> Option<u32> {
        if self.awaited == 0 {
            return None;
        }
        self.numbered.iter().chain(self.named.values()).filter_map(|local| local.awaited_at).min()
    }
}

#[inline]
fn numbered(table: &mut Vec<Local>, index: usize) -> &mut Local {
    if index >= table.len() {
        table.resize(index + GROWTH, UNUSED);
    }
    &mut table[index]
}
