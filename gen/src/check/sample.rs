//! The numbers that the checks try for each immediate, and how the immediates compare on them.

use crate::model::Model;
use crate::model::immediates::Imm;
use crate::model::table::ImmId;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::ops::Range;
use tablesmith_isa::immediate::Immediate;
use tablesmith_isa::term::{Condition, Term};

/// How many of an immediate's own members are tried besides those that conditions single out. Every instruction is
/// encoded for each, so this sets the time of the checks.
const SPREAD: usize = 8;

pub(crate) struct Samples {
    /// For each immediate, its members at which some condition changes its answer.
    telling: Vec<Vec<i64>>,
    /// For each immediate, which of the members of all immediates it accepts.
    accepted: Vec<Accepted>,
}

/// A subset of the members of all immediates, by their places in order.
struct Accepted {
    /// Those from its least member to its greatest.
    within: Range<usize>,
    /// Which of those it accepts, unless it is all.
    some: Option<Vec<bool>>,
    count: usize,
}

impl Accepted {
    fn of(range: &Immediate<'_>, universe: &[i64]) -> Self {
        let start = universe.partition_point(|&value| value < range.min);
        let within = start..universe.partition_point(|&value| value <= range.max);
        let has_gaps = range.step != 1 || range.predicate.is_some();
        let some: Option<Vec<_>> =
            has_gaps.then(|| universe[within.clone()].iter().map(|&value| range.accepts(value)).collect());
        let count = some.as_ref().map_or(within.len(), |some| some.iter().filter(|&&accepted| accepted).count());
        Self { within, some, count }
    }

    fn has(&self, place: usize) -> bool {
        self.within.contains(&place) && self.some.as_ref().is_none_or(|some| some[place - self.within.start])
    }
}

/// Gathers the numbers on either side of each bound that a condition has.
struct Bounds<'m> {
    /// By the address of its range.
    imms: FxHashMap<usize, &'m Imm<'m>>,
    found: BTreeSet<i64>,
}

impl Bounds<'_> {
    fn add(&mut self, condition: &Condition<'_>) {
        match *condition {
            Condition::All(parts) | Condition::Any(parts) => parts.iter().for_each(|part| self.add(part)),
            Condition::Not(part) => self.add(part),
            Condition::Same(_, Term::Int(value)) => _ = self.found.insert(value),
            Condition::Fits(_, range @ &Immediate { min, max, step, .. }) => {
                let members = &self.imms[&std::ptr::from_ref(range).addr()].members;
                let middle = members[members.len() / 2];
                self.found.extend([min.saturating_sub(step), min, middle, max, max.saturating_add(step)]);
            }
            _ => {}
        }
    }
}

impl Samples {
    pub(super) fn of(model: &Model<'_>) -> Self {
        let imms = model.imms.as_slice();
        let by_address = imms.iter().map(|imm| (std::ptr::from_ref(imm.range).addr(), imm));
        let mut bounds = Bounds { imms: by_address.collect(), found: BTreeSet::from([-1, 0, 1]) };
        for encoding in model.encodings.as_slice() {
            bounds.add(&encoding.when);
        }
        for case in model.instructions.as_slice().iter().flat_map(|instruction| &instruction.cases) {
            bounds.add(&case.when);
        }
        let telling = |imm: &Imm<'_>| {
            let spread = imm.members.iter().step_by(imm.members.len().div_ceil(SPREAD)).chain(imm.members.last());
            let candidates = bounds.found.range(imm.range.min..=imm.range.max).chain(spread).copied();
            candidates.filter(|&value| imm.accepts(value)).collect::<BTreeSet<_>>().into_iter().collect()
        };
        let mut universe: Vec<_> = imms.iter().flat_map(|imm| &imm.members).copied().collect();
        universe.sort_unstable();
        universe.dedup();
        Self {
            telling: imms.iter().map(telling).collect(),
            accepted: imms.iter().map(|imm| Accepted::of(imm.range, &universe)).collect(),
        }
    }

    pub fn telling(&self, imm: ImmId) -> &[i64] {
        &self.telling[imm.0]
    }

    /// Grows with the set that an immediate accepts.
    pub(super) fn breadth(&self, imm: ImmId) -> usize {
        self.accepted[imm.0].count
    }

    /// Whether some number is in `a`, and in `b` or outside it as `in_b` says.
    pub(super) fn has(&self, a: ImmId, b: ImmId, in_b: bool) -> bool {
        let a = &self.accepted[a.0];
        let b = &self.accepted[b.0];
        let mut common = a.within.start.max(b.within.start)..a.within.end.min(b.within.end);
        if in_b {
            return common.any(|place| a.has(place) && b.has(place));
        }
        let below = a.within.start..common.start.min(a.within.end);
        let above = common.end.max(a.within.start)..a.within.end;
        below.chain(above).any(|place| a.has(place))
            || b.some.is_some() && common.any(|place| a.has(place) && !b.has(place))
    }
}
