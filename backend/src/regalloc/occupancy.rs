//! A bit for each register unit at each position.

use super::liveness::Segment;
use crate::tables::Units;

#[derive(Default)]
pub(super) struct Occupancy {
    /// For each 64 positions, a word for each unit.
    words: Vec<u64>,
    units: usize,
}

/// The numbers of the units in a set.
#[inline]
pub(super) fn each_unit(mut units: Units) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let unit = (units != 0).then(|| units.trailing_zeros() as usize)?;
        units &= units - 1;
        Some(unit)
    })
}

/// The words that a segment touches, each with its bits.
#[inline]
fn masks(segment: Segment) -> impl Iterator<Item = (usize, u64)> {
    let (first, last) = (segment.start / 64, (segment.end - 1) / 64);
    (first..last + 1).map(move |word| {
        let from = if word == first { u64::MAX << (segment.start % 64) } else { u64::MAX };
        let until = if word == last { u64::MAX >> (63 - (segment.end - 1) % 64) } else { u64::MAX };
        (word as usize, from & until)
    })
}

impl Occupancy {
    pub fn reset(&mut self, positions: u32, all: Units) {
        self.units = (Units::BITS - all.leading_zeros()) as usize;
        self.words.clear();
        self.words.resize((positions as usize / 64 + 1) * self.units, 0);
    }

    #[inline]
    pub fn is_free(&self, units: Units, segments: &[Segment]) -> bool {
        each_unit(units).all(|unit| {
            segments
                .iter()
                .all(|&segment| masks(segment).all(|(word, bits)| self.words[word * self.units + unit] & bits == 0))
        })
    }

    #[inline]
    pub fn take(&mut self, units: Units, segments: &[Segment]) {
        for unit in each_unit(units).filter(|&unit| unit < self.units) {
            segments
                .iter()
                .flat_map(|&segment| masks(segment))
                .for_each(|(word, bits)| self.words[word * self.units + unit] |= bits);
        }
    }
}
