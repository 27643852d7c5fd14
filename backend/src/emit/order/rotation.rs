//! Moves the blocks that end a loop before its header, so that they fall into that instead of jumping back.

use crate::ir::{BlockId, EdgeId};
use crate::mir::{Exit, Function};

/// What a branch costs if it is taken.
const TAKEN: f32 = 1.0;
/// A jump is taken too, and is an instruction besides.
const JUMP: f32 = 2.0;

/// How many blocks after a header are looked at. A longer loop gains little, and the bound keeps the time linear.
const MAX_LOOP: usize = 24;
/// The most blocks that move.
const MAX_MOVED: usize = 4;

/// A rotation must save this share of a jump for each run of the header, since frequencies are guesses.
const MIN_GAIN: f32 = 0.05;

/// What the way out of a block costs, if another follows it.
fn cost(function: &Function, block: BlockId, next: Option<BlockId>) -> f32 {
    let data = &function.blocks[block];
    let edge = |index: u32| &function.edges[EdgeId(data.edges.start + index)];
    match data.exit {
        Exit::Other => 0.0,
        Exit::Jump | Exit::Fork if next == Some(edge(0).to) => 0.0,
        Exit::Jump | Exit::Fork => JUMP * edge(0).frequency,
        Exit::Branch if next == Some(edge(0).to) => TAKEN * edge(1).frequency,
        Exit::Branch if next == Some(edge(1).to) => TAKEN * edge(0).frequency,
        Exit::Branch => {
            let [first, second] = [edge(0).frequency, edge(1).frequency];
            TAKEN * first.max(second) + JUMP * first.min(second)
        }
    }
}

/// Rotates each loop that gains by it, the inner ones first. `moved` hears of each header, and of its loop's new top.
pub(super) fn rotate_loops(function: &Function, order: &mut [BlockId], mut moved: impl FnMut(BlockId, BlockId)) {
    for start in (1..order.len()).rev() {
        let header = order[start];
        if let Some((first, last)) = best_run(function, order, start) {
            order[start..=last].rotate_right(last + 1 - first);
            moved(header, order[start]);
        }
    }
}

/// The first and the last position of the blocks that should come before the one at `start`, if that is a header.
fn best_run(function: &Function, order: &[BlockId], start: usize) -> Option<(usize, usize)> {
    let header = order[start];
    let (after_loop, _) = function.blocks[header].heads?;
    let cost = |position: usize, next: usize| cost(function, order[position], order.get(next).copied());
    let is_in_loop = |&position: &usize| (header.0..after_loop.0).contains(&function.blocks[order[position]].rank);
    let mut best = None;
    let mut best_gain = MIN_GAIN * JUMP * function.blocks[header].frequency;
    for last in (start + 1..order.len()).take(MAX_LOOP).take_while(is_in_loop) {
        let data = &function.blocks[order[last]];
        if data.exit != Exit::Jump || function.edges[EdgeId(data.edges.start)].to != header {
            continue;
        }
        for first in (start + 1..=last).rev().take(MAX_MOVED) {
            let before = cost(start - 1, start) + cost(first - 1, first) + cost(last, last + 1);
            let after = cost(start - 1, first) + cost(first - 1, last + 1);
            if before - after > best_gain {
                best_gain = before - after;
                best = Some((first, last));
            }
        }
    }
    best
}
