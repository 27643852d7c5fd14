//! Joins values that are copied into each other and never live together.
//!
//! A web shares one home and one slot, so those copies cost nothing. One of its values, the *root*, stands for it.

use super::lives::{Kind, Life, Lives};
use super::position::Segment;
use super::survey::{Affinity, Survey, Tie};
use crate::mir::{Function, Operand, VReg};
use std::cmp::Reverse;
use tablesmith_mc::id::List;

/// Each join writes the segments of both webs again, which is quadratic for a web that grows a value at a time. So
/// joining stops when the pool has so many segments for each value and each segment that it started with.
const MAX_POOL_GROWTH: usize = 64;

/// The further segments that the pool may have, so that only huge functions meet the limit.
const POOL_ALLOWANCE: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Webs {
    /// The values that are no longer roots.
    joined: Vec<VReg>,
    /// The affinities whose values have stayed apart, the dearest first.
    failed: Vec<(VReg, VReg)>,
    /// The indexes of the affinities, each below its inverted cost, so that they sort as plain integers.
    order: Vec<u64>,
}

impl Webs {
    /// Joins what it can, and leaves each value pointing at its root.
    pub fn build(&mut self, function: &Function, survey: &mut Survey) {
        // A second return from `setjmp` finds slots as they are then, so none may be shared.
        let may_join = !function.traits.calls_returns_twice;
        self.joined.clear();
        self.failed.clear();
        for index in (0..survey.ties.len()).rev() {
            self.tie(function, survey.ties[index], survey, may_join);
        }
        self.coalesce(survey, may_join);
        let lives = &mut survey.lives;
        for &vreg in &self.joined {
            lives.all[vreg].root = find(lives, vreg);
        }
        // The dearest have the last word.
        for &(from, to) in self.failed.iter().rev() {
            let from = lives.root(from);
            let to = lives.root(to);
            lives.all[from].sink = to;
            lives.all[to].source = from;
        }
    }

    /// Joins a result with its input at once, if no edge has a claim on either. Other ties must wait for their turn.
    #[inline]
    fn tie(&mut self, function: &Function, tie: Tie, survey: &mut Survey, may_join: bool) {
        let lives = &survey.lives;
        let dying = |index: u32| match function.operands[index as usize] {
            // If an instruction reads a value twice, only the later operand knows of its death.
            Operand::Virtual(input) if input.dies || input.next_use == tie.position => {
                Some(input.vreg).filter(|&vreg| lives.all[vreg].kind != Kind::Made)
            }
            _ => None,
        };
        let (from, or_from) = match (dying(tie.input), if tie.commutes { dying(tie.input + 1) } else { None }) {
            (Some(first), Some(second)) if fitness(second, tie, survey) > fitness(first, tie, survey) => {
                (second, Some(first))
            }
            (Some(first), second) => (first, second),
            (None, Some(second)) => (second, None),
            (None, None) => return,
        };
        let lives = &mut survey.lives;
        lives.all[tie.result].is_carried = lives.all[from].is_carried;
        let root = lives.root(from);
        let [input, result] = [&lives.all[root], &lives.all[tie.result]];
        let is_simple = |life: &Life| life.kind == Kind::Local && !life.is_on_edge;
        if may_join
            && is_simple(input)
            && is_simple(result)
            && input.class == result.class
            && input.span.end == result.span.start
        {
            lives.all[root].span.end = result.span.end;
            self.absorb(lives, root, tie.result);
        } else {
            survey.affinities.push(Affinity { cost: tie.frequency, from, or_from, to: tie.result });
        }
    }

    /// Goes through the affinities, the dearest first.
    fn coalesce(&mut self, survey: &mut Survey, may_join: bool) {
        let Survey { lives, affinities, .. } = survey;
        self.order.clear();
        self.order.extend(affinities.iter().zip(0..).map(|(affinity, index)| ranked(affinity.cost, !index)));
        self.order.sort_unstable();
        let max_pool = MAX_POOL_GROWTH * (lives.segments.len() + lives.all.len()) + POOL_ALLOWANCE;
        for index in 0..self.order.len() {
            let Affinity { from, or_from, to, .. } = affinities[!(self.order[index] as u32) as usize];
            let to = find(lives, to);
            let from = find(lives, from);
            let or_from = or_from.map(|other| find(lives, other));
            if from == to || or_from == Some(to) {
                continue;
            }
            let may_join = may_join && lives.segments.len() < max_pool;
            if !(may_join && (self.join(lives, from, to) || or_from.is_some_and(|other| self.join(lives, other, to)))) {
                self.failed.push((from, to));
            }
        }
    }

    /// Makes `a` the root of both webs, unless they overlap. Says whether it did.
    fn join(&mut self, lives: &mut Lives, a: VReg, b: VReg) -> bool {
        let [ours, theirs] = [&lives.all[a], &lives.all[b]];
        if ours.class != theirs.class || ours.kind == Kind::Parked || theirs.kind == Kind::Parked {
            return false;
        }
        let span = Segment { start: ours.span.start.min(theirs.span.start), end: ours.span.end.max(theirs.span.end) };
        let touch = ours.span.end == theirs.span.start || theirs.span.end == ours.span.start;
        if !(touch && ours.segments.is_empty() && theirs.segments.is_empty()) {
            let lists = [a, b].map(|root| listed(lives, root));
            let Some(segments) = merge_segments(&mut lives.segments, lists) else { return false };
            lives.all[a].segments = segments;
        }
        lives.all[a].span = span;
        self.absorb(lives, a, b);
        true
    }

    /// Adds to a root all that is known of another, but for where it is live.
    #[inline]
    fn absorb(&mut self, lives: &mut Lives, root: VReg, other: VReg) {
        let theirs = lives.all[other];
        lives.all[other].root = root;
        let ours = &mut lives.all[root];
        ours.weight += theirs.weight;
        ours.stays_in_slot |= theirs.stays_in_slot;
        ours.is_on_edge |= theirs.is_on_edge;
        if theirs.kind == Kind::Global {
            ours.kind = Kind::Global;
        }
        if let Some(reg) = theirs.hint {
            ours.add_hint(reg, theirs.hint_weight);
        }
        if ours.source == root {
            ours.source = theirs.source;
        }
        if theirs.sink != other {
            ours.sink = theirs.sink;
        }
        self.joined.push(other);
    }
}

/// How well one of two dying inputs suits a tied result. The greater is the better.
fn fitness(input: VReg, tie: Tie, survey: &Survey) -> impl Ord + use<> {
    let lives = &survey.lives;
    let web = &lives.all[lives.root(input)];
    let wanted = lives.all[tie.result].hint;
    let has_hint = wanted.is_some() && web.hint == wanted && survey.demands.calls_within(&[web.span]) == 0.0;
    // The older is likely to be a sum that grows, and the younger to be in a register that is soon needed again.
    (lives.all[input].is_carried, has_hint, Reverse(web.span.start))
}

/// A key by which items sort from the greatest weight to the least, with the item in its lower half.
#[inline]
pub(super) fn ranked(weight: f32, item: u32) -> u64 {
    // Floats that are not negative sort as their bits do.
    u64::from(!weight.to_bits()) << u32::BITS | u64::from(item)
}

/// The root of a value's web. It halves the path on the way.
#[inline]
fn find(lives: &mut Lives, mut vreg: VReg) -> VReg {
    while lives.root(vreg) != vreg {
        lives.all[vreg].root = lives.root(lives.root(vreg));
        vreg = lives.root(vreg);
    }
    vreg
}

/// A web's segments as a list in the pool, even if it has only one.
#[inline]
fn listed(lives: &mut Lives, root: VReg) -> List {
    let Life { segments, span, .. } = lives.all[root];
    if segments.is_empty() { List::append(&mut lives.segments, [span]) } else { segments }
}

/// Appends the union of two lists to the pool, unless they overlap. Neither is empty.
fn merge_segments(pool: &mut Vec<Segment>, [mut ours, mut theirs]: [List; 2]) -> Option<List> {
    let start = pool.len();
    let mut reached = 0;
    while !ours.is_empty() || !theirs.is_empty() {
        let first = |list: List| if list.is_empty() { u32::MAX } else { pool[list.start as usize].start };
        if first(theirs) < first(ours) {
            std::mem::swap(&mut ours, &mut theirs);
        }
        // All of ours that start before their next are taken at once.
        let limit = first(theirs);
        let count = 1 + pool[ours.range()][1..].iter().take_while(|segment| segment.start < limit).count();
        let mut taken = ours.start as usize..ours.start as usize + count;
        ours.start += count as u32;
        let next = pool[taken.start];
        if next.start < reached {
            pool.truncate(start);
            return None;
        }
        let last = pool[taken.end - 1];
        if let Some(before) = pool[start..].last_mut().filter(|before| before.end == next.start) {
            before.end = next.end;
            taken.start += 1;
        }
        pool.extend_from_within(taken);
        reached = last.end;
    }
    Some(List::new(start, pool.len()))
}
