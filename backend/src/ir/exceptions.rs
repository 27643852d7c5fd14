//! What a function's landing pads catch, numbered as its exception table will have it.

use super::block::BlockId;
use crate::node::GlobalId;
use gimli::leb128::write::Leb128;
use rustc_hash::FxHashMap;

/// The clauses of one function's landing pads. Types have positive numbers, and filters negative ones.
#[derive(Clone, Default)]
pub(crate) struct Exceptions {
    pub personality: Option<GlobalId>,
    /// For each landing pad, the numbers of its types and filters. A last 0 is a cleanup.
    pub pads: FxHashMap<BlockId, Vec<i64>>,
    /// The types, from number 1. `None` catches everything.
    pub types: Vec<Option<GlobalId>>,
    /// Lists of the numbers of types in LEB128, each with a 0 after it.
    pub filters: Vec<u8>,
}

impl Exceptions {
    /// The number of a type, which is added if it is new.
    pub fn number(&mut self, info: Option<GlobalId>) -> i64 {
        let index = self.types.iter().position(|&known| known == info).unwrap_or(self.types.len());
        if index == self.types.len() {
            self.types.push(info);
        }
        index as i64 + 1
    }

    /// Adds a filter of the types with these numbers. Its own number counts the bytes before it, down from -1.
    pub fn filter(&mut self, numbers: &[i64]) -> i64 {
        let offset = self.filters.len() as i64;
        for &number in numbers {
            self.filters.extend_from_slice(Leb128::unsigned(number as u64).bytes());
        }
        self.filters.push(0);
        -1 - offset
    }
}
