//! Sets of integers, and functions on them.

use crate::snippet::Snippet;

/// The integers that an operand or a pattern takes.
#[derive(Debug, PartialEq)]
pub struct Immediate<'a> {
    pub name: &'a str,
    pub min: i64,
    pub max: i64,
    /// Each member is a multiple of this.
    pub step: i64,
    pub predicate: Option<Snippet<'a>>,
    /// As an operand, it may be a symbol too.
    pub or_symbol: bool,
    /// The members that the description lists, since the predicate rejects the usual edge values.
    pub examples: &'a [i64],
}

/// A function from one immediate to another.
#[derive(Debug, PartialEq)]
pub struct Transform<'a> {
    pub name: &'a str,
    pub body: Snippet<'a>,
}

impl Transform<'_> {
    pub fn apply(&self, value: i64) -> i64 {
        self.body.evaluate(value)
    }
}

impl Immediate<'_> {
    /// Every integer. A generated table says how an immediate differs from it.
    pub const ANY: Self =
        Self { name: "", min: i64::MIN, max: i64::MAX, step: 1, predicate: None, or_symbol: false, examples: &[] };

    #[inline]
    pub fn accepts(&self, value: i64) -> bool {
        self.min <= value
            && value <= self.max
            && self.divides(value)
            && self.predicate.as_ref().is_none_or(|predicate| predicate.evaluate(value) != 0)
    }

    #[inline]
    fn divides(&self, value: i64) -> bool {
        // Nearly every step is a power of two, which spares each encoded immediate a division.
        let low_bits = self.step - 1;
        if self.step & low_bits == 0 { value & low_bits == 0 } else { value % self.step == 0 }
    }

    /// Whether it accepts all of a range.
    pub fn covers(&self, least: i64, greatest: i64) -> bool {
        self.predicate.is_none() && self.step == 1 && self.min <= least && self.max >= greatest
    }

    /// Its members at the edges, in order: near its ends, near zero and near each power of two.
    pub fn edge_members(&self) -> Vec<i64> {
        /// Shift counts, lane numbers and small offsets all lie in here.
        const NEAR_ZERO: std::ops::RangeInclusive<i64> = -16..=64;
        let step = self.step;
        let near_ends =
            [self.min.saturating_add(step - 1), self.min.saturating_add(step), self.max.saturating_sub(step), self.max];
        let mut members = self.examples.to_vec();
        for edge in edge_values().chain(NEAR_ZERO).chain(near_ends) {
            let rounded = edge.saturating_sub(edge.rem_euclid(step));
            if self.accepts(rounded) {
                members.push(rounded);
            }
        }
        members.sort_unstable();
        members.dedup();
        members
    }
}

/// The values round each power of two and its negation, and a few in which many bits differ from their neighbours.
pub fn edge_values() -> impl Iterator<Item = i64> + Clone {
    const IRREGULAR: [i64; 4] = [0x1234_5678, -0x1234_5678, 0x1234_5678_9abc_def0, 0x5555_5555_5555_5555];
    let near = |power: i64| {
        [-1, 0, 1].into_iter().flat_map(move |step| [power.wrapping_add(step), power.wrapping_neg().wrapping_add(step)])
    };
    (0..64).flat_map(move |bit| near(1 << bit)).chain(IRREGULAR)
}
