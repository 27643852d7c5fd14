//! List scheduling of the instructions between two that do not move.

use super::depend::Tie;
use super::mask::bits;
use super::node::{Line, Node, NodeId};
use super::setting::Setting;
use smallvec::SmallVec;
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
#[derive(Default)]
struct Graph {
    /// For each, the set of those that must come before it.
    earlier: [u32; WINDOW],
    /// The subset whose results it reads.
    feeding: [u32; WINDOW],
}

pub(super) fn order(line: &Line, setting: &Setting<'_>, ranked: &mut Vec<Ranked>) {
    ranked.clear();
    ranked.extend(line.nodes.ids().map(|node| Ranked { node, height: 0 }));
    if !setting.table.forms_bundles && !setting.table.has_stalls {
        return;
    }
    let mut start = 0;
    for end in line.fixed.iter().rev().map(|id| id.0 as usize).chain([line.nodes.len()]) {
        while start + 1 < end {
            let plain = (end - start).min(WINDOW - 1);
            // The node after the plain ones stays where it is, but what it waits for is the more urgent.
            let nodes = &(*line.nodes)[start..line.nodes.len().min(start + plain + 1)];
            let window = &mut ranked[start..start + plain];
            if setting.table.forms_bundles {
                sort_by_height(nodes, setting, window);
            } else {
                sort_against_stalls(nodes, setting, window);
            }
            start += plain;
        }
        start = end + 1;
    }
}

/// Gives each place of a window its height. `note` hears of each two that are tied, and whether the first feeds the
/// second.
#[inline(always)]
fn measure(nodes: &[Node], setting: &Setting<'_>, window: &mut [Ranked], mut note: impl FnMut(usize, usize, bool)) {
    for (second, later) in nodes.iter().enumerate().skip(1).rev() {
        let height = window.get(second).map_or(0, |rank| rank.height);
        for (first, (earlier, rank)) in nodes[..second].iter().zip(&mut *window).enumerate() {
            let tie = setting.tie(earlier, later);
            if tie != Tie::Free {
                let feeds = earlier.touch.writes.meets(later.touch.reads);
                let stall = if feeds { u16::from(earlier.latency) - 1 } else { 0 };
                let step = u16::from(setting.table.forms_bundles && tie == Tie::After);
                rank.height = rank.height.max(height + step + stall);
                note(first, second, feeds);
            }
        }
    }
}

/// With bundles, the order only says who has the first choice of them: the highest, and then the one that was first.
/// That keeps every tie, since nothing is higher than what it must follow.
fn sort_by_height(nodes: &[Node], setting: &Setting<'_>, window: &mut [Ranked]) {
    measure(nodes, setting, window, |_, _, _| {});
    window.sort_by_key(|rank| Reverse(rank.height));
}

/// Of those that are ready, one that would not stall comes first, then the highest, and then the one that was first.
fn sort_against_stalls(nodes: &[Node], setting: &Setting<'_>, window: &mut [Ranked]) {
    let mut graph = Graph::default();
    measure(nodes, setting, window, |first, second, feeds| {
        graph.earlier[second] |= 1 << first;
        graph.feeding[second] |= u32::from(feeds) << first;
    });
    let given = SmallVec::<[Ranked; WINDOW]>::from_slice(window);
    let mut left = (1 << given.len()) - 1;
    let mut cycle = 0;
    // The cycle in which each one's result is there.
    let mut done = [0_u32; WINDOW];
    for rank in window {
        let starts = |place: usize| bits(graph.feeding[place]).fold(cycle, |latest, each| latest.max(done[each]));
        let ready = bits(left).filter(|&place| graph.earlier[place] & left == 0);
        let next = ready.min_by_key(|&place| (starts(place), Reverse(given[place].height)));
        let next = next.expect("the first that is left is ready");
        let started = starts(next);
        done[next] = started + u32::from(nodes[next].latency);
        cycle = started + 1;
        left &= !(1 << next);
        *rank = given[next];
    }
}
