//! List scheduling of the instructions between two that do not move.

use super::depend::Tie;
use super::node::{Kind, Line, NodeId, Setting};
use std::cmp::Reverse;

/// So many instructions are sorted together, since each is held against each. A set of them is a `u32`.
const WINDOW: usize = u32::BITS as usize;

#[derive(Clone, Copy)]
pub(super) struct Ranked {
    pub node: NodeId,
    /// How many bundles, or cycles of stalls, the longest chain from it has within its window.
    pub height: u16,
}

/// The ties within a window, by the places in it.
struct Graph {
    /// For each, the set of those that must come before it.
    earlier: [u32; WINDOW],
    /// The subset whose results it reads.
    feeding: [u32; WINDOW],
    heights: [u16; WINDOW],
}

fn members(mut set: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

pub(super) fn order(line: &Line, setting: &Setting<'_>, ranked: &mut Vec<Ranked>) {
    ranked.clear();
    let is_worth_it = setting.table.forms_bundles || setting.table.has_stalls;
    while ranked.len() < line.nodes.len() {
        let start = ranked.len();
        let plain = (*line.nodes)[start..].iter().take(WINDOW - 1).take_while(|node| node.kind == Kind::Plain).count();
        if plain > 1 && is_worth_it {
            let graph = Graph::of(line, setting, start, plain);
            graph.sort(line, setting, plain, ranked);
        } else {
            ranked.push(Ranked { node: NodeId(start as u32), height: 0 });
        }
    }
}

impl Graph {
    /// The node after the plain ones stays where it is, but what it waits for is the more urgent.
    fn of(line: &Line, setting: &Setting<'_>, start: usize, plain: usize) -> Self {
        let nodes = &(*line.nodes)[start..line.nodes.len().min(start + plain + 1)];
        let mut graph = Self { earlier: [0; WINDOW], feeding: [0; WINDOW], heights: [0; WINDOW] };
        for (second, later) in nodes.iter().enumerate().rev() {
            for (first, earlier) in nodes[..second].iter().enumerate() {
                let tie = setting.tie(earlier, later);
                if tie == Tie::Free {
                    continue;
                }
                let feeds = earlier.touch.writes.meets(later.touch.reads);
                let stall = if feeds { u16::from(earlier.conduct.latency) - 1 } else { 0 };
                let step = u16::from(setting.table.forms_bundles && tie == Tie::After);
                graph.earlier[second] |= 1 << first;
                graph.feeding[second] |= u32::from(feeds) << first;
                graph.heights[first] = graph.heights[first].max(graph.heights[second] + step + stall);
            }
        }
        graph
    }

    /// Appends the next so many nodes. Of those that are ready, one that would not stall comes first, then the
    /// highest, and then the one that was first.
    fn sort(&self, line: &Line, setting: &Setting<'_>, count: usize, ranked: &mut Vec<Ranked>) {
        let start = ranked.len();
        let mut left = (1 << count) - 1;
        let mut cycle = 0;
        // The cycle in which each one's result is there.
        let mut done = [0_u32; WINDOW];
        while left != 0 {
            let starts = |place: usize| members(self.feeding[place]).fold(cycle, |latest, each| latest.max(done[each]));
            // With bundles, the order only says who has the first choice of them.
            let urgency = |&place: &usize| {
                (if setting.table.forms_bundles { 0 } else { starts(place) }, Reverse(self.heights[place]))
            };
            let ready = members(left).filter(|&place| self.earlier[place] & left == 0);
            let next = ready.min_by_key(urgency).expect("the first that is left is ready");
            let node = NodeId((start + next) as u32);
            if !setting.table.forms_bundles {
                let started = starts(next);
                done[next] = started + u32::from(line.nodes[node].conduct.latency);
                cycle = started + 1;
            }
            left &= !(1 << next);
            ranked.push(Ranked { node, height: self.heights[next] });
        }
    }
}
