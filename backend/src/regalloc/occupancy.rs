//! A bit for each register unit at each position.

use super::position::Segment;
use crate::tables::Units;

/// The positions that one word covers.
const WORD: u32 = u64::BITS;

#[derive(Default)]
pub(super) struct Occupancy {
    /// For each run of [`WORD`] positions, a word for each unit.
    words: Vec<u64>,
    units: usize,
}

/// The numbers of the units in a set, from the lowest.
#[inline]
pub(super) fn each_unit(mut units: Units) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if units == 0 {
            return None;
        }
        let unit = units.trailing_zeros() as usize;
        units &= units - 1;
        Some(unit)
    })
}

/// The runs that a segment touches, each with the segment's bits in its word.
#[inline]
fn masks(segment: Segment) -> impl Iterator<Item = (usize, u64)> {
    let first = segment.start;
    let last = segment.end - 1;
    (first / WORD..last / WORD + 1).map(move |run| {
        let from = if run == first / WORD { u64::MAX << (first % WORD) } else { u64::MAX };
        let until = if run == last / WORD { u64::MAX >> (WORD - 1 - last % WORD) } else { u64::MAX };
        (run as usize, from & until)
    })
}

impl Occupancy {
    /// Frees everything. Only the units in `tracked` may be asked about afterwards.
    pub fn reset(&mut self, positions: u32, tracked: Units) {
        self.units = (Units::BITS - tracked.leading_zeros()) as usize;
        self.words.clear();
        self.words.resize((positions / WORD + 1) as usize * self.units, 0);
    }

    /// Whether all the units are free throughout the segments.
    #[inline]
    pub fn is_free(&self, units: Units, segments: &[Segment]) -> bool {
        each_unit(units).all(|unit| {
            let is_clear = |(run, bits): (usize, u64)| self.words[run * self.units + unit] & bits == 0;
            segments.iter().all(|&segment| masks(segment).all(is_clear))
        })
    }

    /// Occupies the units throughout the segments, but for those above all that are tracked.
    #[inline]
    pub fn take(&mut self, units: Units, segments: &[Segment]) {
        for unit in each_unit(units).filter(|&unit| unit < self.units) {
            for &segment in segments {
                for (run, bits) in masks(segment) {
                    self.words[run * self.units + unit] |= bits;
                }
            }
        }
    }
}
