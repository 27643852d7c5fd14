//! Interned texts: every name and every string.

use super::ids::Symbol;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::ops::Range;

/// The hash that a table wants, from the part that its entries keep.
pub(super) fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

#[derive(Default)]
pub(super) struct Symbols {
    /// All texts, one after the other. The limit on memory keeps them within 32 bits.
    letters: String,
    /// Where each one is among those.
    ranges: Vec<Range<u32>>,
    /// Each symbol with part of its hash, which spares a look at its text when the table grows.
    table: HashTable<(Symbol, u32)>,
}

impl Symbols {
    /// The symbol of a text, and whether it is new. They are numbered in order.
    #[inline]
    pub fn intern(&mut self, text: &str) -> (Symbol, bool) {
        let hash = FxBuildHasher.hash_one(text) as u32;
        if let Some(known) = self.find_hashed(text, hash) {
            return (known, false);
        }
        let symbol = Symbol(self.ranges.len() as u32);
        let start = self.letters.len() as u32;
        self.letters.push_str(text);
        self.ranges.push(start..self.letters.len() as u32);
        self.table.insert_unique(widen(hash), (symbol, hash), |&(_, hash)| widen(hash));
        (symbol, true)
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.find_hashed(text, FxBuildHasher.hash_one(text) as u32)
    }

    #[inline]
    fn find_hashed(&self, text: &str, hash: u32) -> Option<Symbol> {
        let found = self.table.find(widen(hash), |&(symbol, theirs)| theirs == hash && self.text(symbol) == text);
        found.map(|&(symbol, _)| symbol)
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        let range = &self.ranges[symbol.plain().0 as usize];
        &self.letters[range.start as usize..range.end as usize]
    }
}
