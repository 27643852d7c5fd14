//! Which flags a program may read before it writes them. A flag is any slot of one bit.

use crate::arena::Slot;
use crate::code::{Block, Code};
use crate::layout::Layout;
use crate::memory::Memory;
use crate::step::{Flow, Step};
use rustc_hash::FxHashMap;

/// A bit for each flag.
pub(super) type Flags = u64;

/// A flag that outlives so many blocks is taken to be read.
const MAX_BLOCKS: usize = 24;

pub(super) struct Liveness {
    /// By slot. It is 0 for one that is no flag.
    flags: Vec<Flags>,
    known: FxHashMap<u64, Flags>,
}

impl Liveness {
    pub fn new(layout: &Layout) -> Self {
        let mut unused = (0..Flags::BITS).map(|index| 1 << index);
        let flags = layout.bits.iter().map(|&bits| if bits == 1 { unused.next().unwrap_or(0) } else { 0 }).collect();
        Self { flags, known: FxHashMap::default() }
    }

    pub fn flag(&self, slot: Slot) -> Flags {
        self.flags[slot.0 as usize]
    }

    fn read_by(&self, step: &Step) -> Flags {
        step.read_slots().fold(0, |all, slot| all | self.flag(slot))
    }

    fn written_by(&self, step: &Step) -> Flags {
        step.sets.iter().fold(0, |all, set| all | self.flag(set.0))
    }

    /// Those that are live where a block starts.
    pub fn at(&mut self, address: u64, code: &mut Code, memory: &mut Memory) -> Flags {
        if let Some(&live) = self.known.get(&address) {
            return live;
        }
        let mut live = 0;
        let mut followed = FxHashMap::<u64, Flags>::default();
        let mut waiting = vec![(address, self.flags.iter().fold(0, |all, flag| all | flag))];
        while let Some((address, open)) = waiting.pop() {
            let is_near = followed.len() < MAX_BLOCKS;
            let seen = followed.entry(address).or_default();
            let mut open = open & !live & !*seen;
            *seen |= open;
            let block = (open != 0 && is_near).then(|| code.block(address, memory).ok()).flatten();
            for step in block.iter().flat_map(|block| &block.steps) {
                live |= self.read_by(step) & open;
                open &= !self.written_by(step);
            }
            match block.filter(|block| !matches!(block.last().flow(), Flow::Computed)) {
                Some(block) => waiting.extend(block.successors().map(|next| (next, open))),
                None => live |= open,
            }
        }
        self.known.insert(address, live);
        live
    }

    /// Those that are live before one of a block's steps.
    pub fn before(&mut self, block: &Block, index: usize, code: &mut Code, memory: &mut Memory) -> Flags {
        let after = match block.last().flow() {
            Flow::Computed => Flags::MAX,
            _ => block.successors().fold(0, |live, next| live | self.at(next, code, memory)),
        };
        block.steps[index..].iter().rev().fold(after, |live, step| live & !self.written_by(step) | self.read_by(step))
    }

    pub fn clear(&mut self) {
        self.known.clear();
    }
}
