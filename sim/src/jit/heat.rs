//! Counts the blocks that are evaluated, and says which to compile.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// With a block that has become hot go all that have run this share as often. Each module costs two mappings, and
/// each way out of a region some nanoseconds.
const WARM_SHARE: u32 = 16;

#[derive(Default)]
struct Count {
    runs: u32,
    /// It has been reached from compiled code, or by a jump that does not name it.
    is_entry: bool,
    /// The other blocks that it has been reached from.
    predecessors: SmallVec<[u64; 2]>,
}

pub(super) struct Heat {
    hot_after: u32,
    counts: FxHashMap<u64, Count>,
    warm: Vec<u64>,
}

impl Heat {
    pub fn new(hot_after: u32) -> Self {
        Self { hot_after, counts: FxHashMap::default(), warm: Vec::new() }
    }

    /// Counts a block that is about to be evaluated. Says whether it has become hot.
    pub fn note(&mut self, address: u64, came_from: Option<u64>) -> bool {
        let count = self.counts.entry(address).or_default();
        if count.runs == self.hot_after / WARM_SHARE {
            self.warm.push(address);
        }
        let is_hot = count.runs >= self.hot_after;
        count.runs = count.runs.saturating_add(1);
        match came_from {
            Some(block) if !is_hot && count.predecessors.contains(&block) => {}
            Some(block) if !is_hot && count.predecessors.len() < count.predecessors.inline_size() * 2 => {
                count.predecessors.push(block);
            }
            _ => count.is_entry = true,
        }
        is_hot
    }

    /// The blocks to compile, in order.
    pub fn take_warm(&mut self) -> Vec<u64> {
        self.warm.sort_unstable();
        std::mem::take(&mut self.warm)
    }

    /// Those of some blocks that are reached from elsewhere. All of them then count from 0 again.
    pub fn take_entries(&mut self, blocks: &[u64]) -> Vec<u64> {
        let inside: FxHashSet<_> = blocks.iter().collect();
        let is_entry = |count: Count| count.is_entry || !count.predecessors.iter().all(|block| inside.contains(block));
        blocks.iter().copied().filter(|block| self.counts.remove(block).is_some_and(is_entry)).collect()
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.hot_after);
    }
}
