//! The blocks of a region: where their ways join, and which slots each loop keeps in values.

use crate::arena::Slot;
use crate::code::Block;
use crate::layout::Layout;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

/// Half of the registers of a host that has few.
const MAX_KEPT: usize = 8;
/// A jump back over more bytes is likelier to go to another function than round a tight loop.
const MAX_LOOP_BYTES: u64 = 1024;

#[derive(Default)]
pub(super) struct Shape {
    pub blocks: BTreeMap<u64, Rc<Block>>,
    pub entries: Vec<u64>,
}

impl Shape {
    pub fn instructions(&self) -> u64 {
        self.blocks.values().map(|block| block.instructions()).sum()
    }

    /// The blocks that can be reached in more than one way. Each of the others goes on with its predecessor's values.
    pub fn joins(&self) -> FxHashSet<u64> {
        let mut reached = FxHashSet::default();
        let ways = self.blocks.values().flat_map(|block| block.successors());
        ways.filter(|&address| !reached.insert(address)).chain(self.entries.iter().copied()).collect()
    }

    /// The addresses from the target of each jump back to its block, the shortest run first.
    pub fn loops(&self) -> Vec<RangeInclusive<u64>> {
        let mut ends = BTreeMap::new();
        for (&address, block) in &self.blocks {
            let is_head = |head: &u64| *head <= address && address - head <= MAX_LOOP_BYTES;
            let heads = block.successors().filter(is_head).filter(|head| self.blocks.contains_key(head));
            ends.extend(heads.map(|head| (head, address)));
        }
        let mut loops: Vec<_> = ends.into_iter().map(|(head, end)| head..=end).collect();
        loops.sort_by_key(|each| each.end() - each.start());
        loops
    }

    /// Of the slots that a loop reads before it writes them, those that it uses most.
    pub fn kept_in(&self, addresses: RangeInclusive<u64>, layout: &Layout) -> Vec<Slot> {
        let mut uses = FxHashMap::<Slot, Option<u32>>::default();
        for step in self.blocks.range(addresses).flat_map(|(_, block)| &block.steps) {
            for slot in step.read_slots() {
                uses.entry(slot).or_insert(Some(0)).iter_mut().for_each(|count| *count += 1);
            }
            for &(slot, _) in &step.sets {
                uses.entry(slot).or_insert(None).iter_mut().for_each(|count| *count += 1);
            }
        }
        let is_worth = |slot: Slot| layout.bits_of(slot) > 1 && layout.usual_value(slot).is_none();
        let mut ranked: Vec<_> = uses.into_iter().filter_map(|(slot, count)| Some((count?, slot))).collect();
        ranked.sort_unstable_by_key(|&entry| std::cmp::Reverse(entry));
        ranked.into_iter().map(|entry| entry.1).filter(|&slot| is_worth(slot)).take(MAX_KEPT).collect()
    }
}
