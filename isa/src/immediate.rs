//! Sets of integers, and functions on them.

use crate::register::Reg;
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
    /// The members that assembly has words for. A number's first word is printed.
    pub names: &'a [(i64, &'a str)],
    /// It has no other members, and assembly takes no numbers for it.
    pub is_named_only: bool,
    /// If not 0, assembly also takes a number that differs from a member only above so many bits.
    pub wraps: u8,
    /// Where an encoding holds all those bits, a listing shows them as an unsigned number.
    pub is_listed_unsigned: bool,
    /// If there are any, a number is a set of these, with bit 0 for the first. Assembly names them.
    pub registers: &'a [Reg],
}

/// A function from one immediate to another.
#[derive(Debug, PartialEq)]
pub struct Transform<'a> {
    pub name: &'a str,
    pub body: Snippet<'a>,
    pub inverse: Inverse<'a>,
}

/// How to find the argument of a transform from its result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Inverse<'a> {
    /// By undoing its steps, if those are shifts, sums and negations.
    Derived,
    /// As the description says. Several results may then stand for one argument.
    Stated(Snippet<'a>),
}

impl Transform<'_> {
    pub fn apply(&self, value: i64) -> i64 {
        self.body.evaluate(value)
    }

    /// An argument that may have this result, if there is a way to find one.
    pub fn undo(&self, result: i64) -> Option<i64> {
        match &self.inverse {
            Inverse::Derived => self.body.undo(result),
            Inverse::Stated(inverse) => Some(inverse.evaluate(result)),
        }
    }
}

impl Immediate<'_> {
    /// Every integer. A generated table says how an immediate differs from it.
    pub const ANY: Self = Self {
        name: "",
        min: i64::MIN,
        max: i64::MAX,
        step: 1,
        predicate: None,
        or_symbol: false,
        examples: &[],
        names: &[],
        is_named_only: false,
        wraps: 0,
        is_listed_unsigned: false,
        registers: &[],
    };

    #[inline]
    pub fn accepts(&self, value: i64) -> bool {
        self.min <= value
            && value <= self.max
            && self.divides(value)
            && self.predicate.as_ref().is_none_or(|predicate| predicate.evaluate(value) != 0)
            && (!self.is_named_only || self.name_of(value).is_some())
    }

    pub fn name_of(&self, value: i64) -> Option<&str> {
        self.names.iter().find(|name| name.0 == value).map(|name| name.1)
    }

    /// The member that a number in assembly stands for.
    pub fn member_for(&self, written: i64) -> Option<i64> {
        if self.accepts(written) {
            return Some(written);
        }
        let period = 1_i64.checked_shl(self.wraps.into()).filter(|&period| period > 1)?;
        let twin = if written < 0 { written + period } else { written - period };
        (-period <= written && written < period && self.accepts(twin)).then_some(twin)
    }

    #[inline]
    fn divides(&self, value: i64) -> bool {
        // Nearly every step is a power of two, which spares each encoded immediate a division.
        let low_bits = self.step - 1;
        if self.step & low_bits == 0 { value & low_bits == 0 } else { value % self.step == 0 }
    }

    /// The distance that stands for a label's until that is known.
    pub fn nearest_to_zero(&self) -> i64 {
        self.min.max(self.max.min(0))
    }

    /// Whether it accepts all of a range.
    pub fn covers(&self, least: i64, greatest: i64) -> bool {
        self.predicate.is_none() && !self.is_named_only && self.step == 1 && self.min <= least && self.max >= greatest
    }

    /// Its members at the edges, in order: near its ends, near zero and near each power of two.
    pub fn edge_members(&self) -> Vec<i64> {
        /// Shift counts, lane numbers and small offsets all lie in here.
        const NEAR_ZERO: std::ops::RangeInclusive<i64> = -16..=64;
        let step = self.step;
        let near_ends =
            [self.min.saturating_add(step - 1), self.min.saturating_add(step), self.max.saturating_sub(step), self.max];
        let mut members = self.examples.to_vec();
        members.extend(self.names.iter().map(|name| name.0));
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
