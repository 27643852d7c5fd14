//! Bounds the life of each local that has lifetime markers, so that locals can share memory.

use crate::ir::loops::Loops;
use crate::ir::{BlockId, EdgeId, Function, Op, SlotId};
use tablesmith_mc::id::IdVec;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Marker {
    slot: SlotId,
    block: BlockId,
    position: u32,
    starts: bool,
}

pub(super) fn bound_slots(function: &mut Function, loops: &Loops) {
    // With `INCOMING`, `OUTGOING` and one local, there is nothing to share.
    if function.slots.len() <= 3 || function.traits.calls_returns_twice {
        return;
    }
    let (mut markers, mut extents, mut position) = (Vec::new(), IdVec::<BlockId, _>::default(), 0);
    extents.reset(function.blocks.len(), (0, 0));
    for &block in &loops.order {
        let start = position;
        for inst in function.insts_of(block).iter().map(|&value| &function.insts[value]) {
            position += 1;
            if matches!(inst.op, Op::LifetimeStart | Op::LifetimeEnd) {
                markers.push(Marker {
                    slot: SlotId(inst.imm as u32),
                    block,
                    position,
                    starts: inst.op == Op::LifetimeStart,
                });
            }
        }
        extents[block] = (start, position);
    }
    markers.sort_unstable();
    let mut visited = IdVec::<BlockId, _>::default();
    visited.reset(function.blocks.len(), SlotId::INCOMING);
    // Long lives across many blocks would take quadratic time, and share little.
    let mut budget = 16 * position as usize;
    for own in markers.chunk_by(|a, b| a.slot == b.slot) {
        let mut pending: Vec<_> =
            own.iter().filter(|marker| marker.starts).map(|marker| (marker.block, marker.position)).collect();
        let mut life: Option<(u32, u32)> = None;
        while let Some((block, from)) = pending.pop() {
            let later = &own[own.partition_point(|marker| (marker.block, marker.position) <= (block, from))..];
            let end = later.iter().take_while(|marker| marker.block == block).find(|marker| !marker.starts);
            let to = end.map_or(extents[block].1, |marker| marker.position);
            life = Some(life.map_or((from, to), |life| (life.0.min(from), life.1.max(to))));
            for edge in function.blocks[block].edges.ids::<EdgeId>().filter(|_| end.is_none()) {
                let next = function.edges[edge].to;
                if std::mem::replace(&mut visited[next], own[0].slot) != own[0].slot {
                    pending.push((next, extents[next].0));
                }
            }
            let Some(left) = budget.checked_sub(1) else { return };
            budget = left;
        }
        function.slots[own[0].slot].live = life;
    }
}
