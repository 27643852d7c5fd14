//! Joins values that are copied into each other and never live together.
//!
//! A web shares one home and one slot, so those copies cost nothing. One of its values, the *root*, stands for it.

use super::liveness::{Liveness, is_defined};
use super::position::Segment;
use crate::ir::EdgeId;
use crate::mir::{Function, Operand, VReg};
use crate::tables::{Constraint, Reg, Role};
use tablesmith_mc::id::{Groups, Id, IdVec, List};

/// What a move on an edge costs beside one in a block, since it may need a jump too.
const EDGE_MOVE_COST: f32 = 1.5;

/// The same for a pointer that a collector may change. If the old and the new one are in different webs, it goes from
/// slot to slot.
const RELOCATION_COST: f32 = 4.0;

/// Each join writes the segments of both webs again, which is quadratic for a web that grows a value at a time. So
/// joining stops when the pool has grown by this factor.
const MAX_POOL_GROWTH: usize = 64;

/// The further segments that the pool may have, so that only huge functions meet the limit.
const POOL_ALLOWANCE: usize = 1 << 16;

/// A register that a fixed operand wants.
#[derive(Clone, Copy)]
pub(super) struct Hint {
    pub reg: Reg,
    frequency: f32,
}

/// What is known of a value. In a root, all but `defined_at` describes the whole web.
#[derive(Clone, Copy)]
pub(super) struct Web {
    /// The root of its web. While webs are built, it is only a step towards that.
    root: VReg,
    /// The position at which this value is defined.
    pub defined_at: u32,
    /// In order, and apart from each other.
    segments: List,
    /// How often it is written or read.
    pub weight: f32,
    /// Statepoints want it in its slot, so it gets no home.
    pub stays_in_slot: bool,
    /// That of its most frequent fixed operand.
    pub hint: Option<Hint>,
}

/// Two values that need a move unless they are in one place.
#[derive(Clone, Copy)]
struct Affinity {
    /// What that move costs for each run of the function.
    cost: f32,
    from: VReg,
    to: VReg,
}

#[derive(Default)]
pub(super) struct Webs {
    pub all: IdVec<VReg, Web>,
    /// For each root, the roots that it would like to share a register with.
    pub partners: Groups<VReg>,
    /// The pool that the webs' lists point into.
    segments: Vec<Segment>,
    affinities: Vec<Affinity>,
    /// Values that stay in separate webs, but would gain from one register.
    wishes: Vec<(VReg, VReg)>,
}

impl Webs {
    #[inline]
    pub fn root(&self, vreg: VReg) -> VReg {
        self.all[vreg].root
    }

    /// Where any value of a web is live.
    #[inline]
    pub fn segments(&self, root: VReg) -> &[Segment] {
        &self.segments[self.all[root].segments.range()]
    }

    pub fn build(&mut self, function: &Function, liveness: &Liveness) {
        self.start_apart(function, liveness);
        self.find_affinities(function);
        self.coalesce(function);
        // Failed joins were added last. They matter more than mere wishes, so they go first.
        let wishes = self.wishes.iter().rev().map(|&(a, b)| (self.all[a].root, self.all[b].root));
        self.partners.fill(self.all.len(), wishes.flat_map(|(a, b)| [(a.index(), b), (b.index(), a)]));
    }

    /// Makes each value a web of its own.
    fn start_apart(&mut self, function: &Function, liveness: &Liveness) {
        self.all.clear();
        self.segments.clear();
        for vreg in function.vregs.ids() {
            let segments = List::append(&mut self.segments, liveness.segments_of(vreg));
            self.all.add(Web {
                root: vreg,
                defined_at: self.segments[segments.range()].first().map_or(0, |first| first.start),
                segments,
                weight: liveness.weights[vreg],
                stays_in_slot: false,
                hint: None,
            });
        }
    }

    fn find_affinities(&mut self, function: &Function) {
        self.affinities.clear();
        self.wishes.clear();
        for block in function.blocks.ids() {
            let data = &function.blocks[block];
            for inst in function.insts_of(block) {
                self.note_operands(function, function.operands_of(inst), data.frequency);
            }
            for edge in data.edges.ids::<EdgeId>() {
                let edge = &function.edges[edge];
                let args = &function.values[edge.args.range()];
                let params = &function.values[function.blocks[edge.to].params.range()];
                for (&from, &to) in args.iter().zip(params) {
                    if is_defined(function, from) {
                        self.affinities.push(Affinity { cost: EDGE_MOVE_COST * edge.frequency, from, to });
                    }
                }
            }
        }
    }

    /// Notes the hints, the affinities and the wishes of one instruction.
    #[inline]
    fn note_operands(&mut self, function: &Function, operands: &[Operand], frequency: f32) {
        for (index, operand) in operands.iter().enumerate() {
            let Operand::Virtual(operand) = operand else { continue };
            let from = operand.vreg;
            let result_at = |index: usize| match operands[index] {
                Operand::Virtual(result) if result.role == Role::Def && is_defined(function, from) => Some(result.vreg),
                _ => None,
            };
            match operand.constraint {
                Constraint::Fixed(reg) if self.all[from].hint.is_none_or(|hint| hint.frequency < frequency) => {
                    self.all[from].hint = Some(Hint { reg, frequency });
                }
                Constraint::Tied(result) if let Some(to) = result_at(result.into()) => {
                    self.affinities.push(Affinity { cost: frequency, from, to });
                }
                // The short encodings of many processors have one field for the result and the first input.
                Constraint::Class(_)
                    if index == 1
                        && operand.role == Role::Use
                        && let Some(to) = result_at(0) =>
                {
                    self.wishes.push((from, to));
                }
                Constraint::InPlace { registers } if operand.role == Role::Def => {
                    self.all[from].stays_in_slot |= !registers;
                }
                Constraint::InPlace { .. } if let Some(to) = result_at(index + 1) => {
                    self.affinities.push(Affinity { cost: RELOCATION_COST * frequency, from, to });
                }
                _ => {}
            }
        }
    }

    /// Joins what it can, the dearest moves first, and leaves each value pointing at its root.
    fn coalesce(&mut self, function: &Function) {
        self.affinities.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        let max_pool = MAX_POOL_GROWTH * self.segments.len() + POOL_ALLOWANCE;
        // A second return from `setjmp` finds slots as they are then, so none may be shared.
        let may_share_slots = !function.traits.calls_returns_twice;
        for index in 0..self.affinities.len() {
            let Affinity { from, to, .. } = self.affinities[index];
            let a = self.find(from);
            let b = self.find(to);
            if a == b {
                continue;
            }
            let may_join =
                may_share_slots && self.segments.len() < max_pool && function.vregs[a].class == function.vregs[b].class;
            if !(may_join && self.join(a, b)) {
                self.wishes.push((a, b));
            }
        }
        for vreg in self.all.ids() {
            self.all[vreg].root = self.find(vreg);
        }
    }

    /// The root of a value's web. It halves the path on the way.
    fn find(&mut self, mut vreg: VReg) -> VReg {
        while self.all[vreg].root != vreg {
            self.all[vreg].root = self.all[self.all[vreg].root].root;
            vreg = self.all[vreg].root;
        }
        vreg
    }

    /// Makes `a` the root of both webs, unless they overlap. Says whether it did.
    fn join(&mut self, a: VReg, b: VReg) -> bool {
        let ours = self.all[a];
        let theirs = self.all[b];
        let Some(segments) = self.merge_segments(ours.segments, theirs.segments) else { return false };
        self.all[a] = Web {
            segments,
            weight: ours.weight + theirs.weight,
            stays_in_slot: ours.stays_in_slot || theirs.stays_in_slot,
            hint: ours.hint.into_iter().chain(theirs.hint).max_by(|a, b| a.frequency.total_cmp(&b.frequency)),
            ..ours
        };
        self.all[b].root = a;
        true
    }

    /// Appends the union of two lists to the pool, unless they overlap.
    fn merge_segments(&mut self, mut ours: List, mut theirs: List) -> Option<List> {
        let start = self.segments.len();
        while !ours.is_empty() || !theirs.is_empty() {
            let first = |list: List| if list.is_empty() { u32::MAX } else { self.segments[list.start as usize].start };
            let earlier = if first(ours) < first(theirs) { &mut ours } else { &mut theirs };
            let next = self.segments[earlier.start as usize];
            earlier.start += 1;
            match self.segments[start..].last_mut() {
                Some(last) if last.end > next.start => {
                    self.segments.truncate(start);
                    return None;
                }
                Some(last) if last.end == next.start => last.end = next.end,
                _ => self.segments.push(next),
            }
        }
        Some(List::new(start, self.segments.len()))
    }
}
