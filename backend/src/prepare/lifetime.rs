//! Bounds the life of each local that has lifetime markers, so that locals can share memory.
//!
//! Instructions are numbered in the order of the blocks. A life is one range of those positions, which covers all that
//! can be reached from a start of the slot without passing an end.

use crate::ir::loops::Loops;
use crate::ir::{BlockId, Function, Op, SlotId};
use std::hint::cold_path;
use tablesmith_mc::id::{IdVec, List};

/// How many blocks the searches may visit together, for each instruction of the function. Long lives across many
/// blocks would take quadratic time, and share little.
const VISITS_PER_INST: usize = 16;

/// A start or an end of a slot's life. They sort by slot, and then by place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Marker {
    slot: SlotId,
    block: BlockId,
    position: u32,
    starts: bool,
}

/// Sets `Slot::live`. A slot that is left without bounds shares with none.
pub(super) fn bound_slots(function: &mut Function, loops: &Loops) {
    let locals = function.slots.len() - Function::ARGUMENT_SLOTS;
    // A second return from `setjmp` goes back into a life that the markers show as ended.
    if locals <= 1 || function.traits.calls_returns_twice {
        return;
    }
    let (mut search, markers) = Search::new(function, loops);
    for own in markers.chunk_by(|a, b| a.slot == b.slot) {
        function.slots[own[0].slot].live = search.life(function, own);
    }
}

/// What the searches for all slots share.
struct Search {
    /// For each block, the position before its first instruction and that of its last.
    extents: IdVec<BlockId, List>,
    /// The last slot whose search has entered each block.
    visited: IdVec<BlockId, Option<SlotId>>,
    /// The last slot that has been found to end in each block.
    ends: IdVec<BlockId, Option<SlotId>>,
    /// The blocks that a search has still to visit, each with the position from which it goes on.
    pending: Vec<(BlockId, u32)>,
    /// How many more visits there may be.
    budget: usize,
}

impl Search {
    /// Numbers the instructions. Also gives the markers among them, sorted.
    fn new(function: &Function, loops: &Loops) -> (Self, Vec<Marker>) {
        let mut markers = Vec::new();
        let mut extents = IdVec::default();
        extents.reset(function.blocks.len(), List::default());
        let mut position = 0;
        for &block in &loops.order {
            let insts = function.insts_of(block);
            let extent = List { start: position, end: position + insts.len() as u32 };
            extents[block] = extent;
            position = extent.end;
            for (position, &value) in (extent.start + 1..).zip(insts) {
                let inst = &function.insts[value];
                if matches!(inst.op, Op::LifetimeStart | Op::LifetimeEnd) {
                    cold_path();
                    let starts = inst.op == Op::LifetimeStart;
                    markers.push(Marker { slot: SlotId(inst.imm as u32), block, position, starts });
                }
            }
        }
        markers.sort_unstable();
        let mut visited = IdVec::default();
        visited.reset(function.blocks.len(), None);
        let budget = VISITS_PER_INST * position as usize;
        (Self { extents, ends: visited.clone(), visited, pending: Vec::new(), budget }, markers)
    }

    /// The first and the last position of the slot that has these markers, unless it never starts or the budget ends.
    fn life(&mut self, function: &Function, markers: &[Marker]) -> Option<(u32, u32)> {
        let slot = markers[0].slot;
        self.pending.clear();
        for marker in markers {
            if marker.starts {
                self.pending.push((marker.block, marker.position));
            } else {
                self.ends[marker.block] = Some(slot);
            }
        }
        let mut life = None;
        while let Some((block, from)) = self.pending.pop() {
            self.budget = self.budget.checked_sub(1)?;
            let end = if self.ends[block] == Some(slot) { next_end(markers, block, from) } else { None };
            let to = end.unwrap_or(self.extents[block].end);
            let (first, last) = life.unwrap_or((from, to));
            life = Some((first.min(from), last.max(to)));
            if end.is_some() {
                continue;
            }
            for edge in function.edges_from(block) {
                if self.visited[edge.to] != Some(slot) {
                    self.visited[edge.to] = Some(slot);
                    self.pending.push((edge.to, self.extents[edge.to].start));
                }
            }
        }
        life
    }
}

/// The position of the first end among one slot's markers that comes after `from` in a block.
fn next_end(markers: &[Marker], block: BlockId, from: u32) -> Option<u32> {
    let later = &markers[markers.partition_point(|marker| (marker.block, marker.position) <= (block, from))..];
    let mut in_block = later.iter().take_while(|marker| marker.block == block);
    in_block.find(|marker| !marker.starts).map(|marker| marker.position)
}
