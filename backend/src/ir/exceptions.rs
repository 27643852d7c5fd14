//! What a function's landing pads catch, numbered as its exception table will have it.

use super::block::BlockId;
use crate::node::GlobalId;

#[derive(Clone, Default)]
pub(crate) struct Exceptions {
    pub personality: Option<GlobalId>,
    /// For each landing pad, the numbers of its types and filters. A last 0 is a cleanup.
    pub pads: rustc_hash::FxHashMap<BlockId, Vec<i64>>,
    /// The types, from number 1. `None` catches everything.
    pub types: Vec<Option<GlobalId>>,
    /// Lists of the numbers of types in LEB128, each with a 0 after it.
    pub filters: Vec<u8>,
}

impl Exceptions {
    pub fn number(&mut self, info: Option<GlobalId>) -> i64 {
        self.types.extend((!self.types.contains(&info)).then_some(info));
        self.types.iter().position(|&known| known == info).map_or(0, |index| index as i64 + 1)
    }

    pub fn filter(&mut self, numbers: &[i64]) -> i64 {
        let number = -1 - self.filters.len() as i64;
        self.filters.extend(
            numbers
                .iter()
                .chain(&[0])
                .flat_map(|&each| gimli::leb128::write::Leb128::unsigned(each as u64).bytes().to_vec()),
        );
        number
    }
}
