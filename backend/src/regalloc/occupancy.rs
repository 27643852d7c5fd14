//! The register units that are taken at each position.

use super::position::Segment;
use crate::tables::Units;

/// The positions that one summary covers.
const RUN: usize = 16;

/// So many sets are dealt with without a loop, whose end would be hard to predict.
const FEW: usize = 4;

#[derive(Default)]
pub(super) struct Occupancy {
    at: Vec<Units>,
    /// For each run of positions, the units that are taken at any of them.
    summaries: Vec<Units>,
}

#[inline]
fn union(sets: &[Units]) -> Units {
    sets.iter().fold(0, |all, units| all | units)
}

#[inline(always)]
fn add(sets: &mut [Units], units: Units) {
    match sets.len() {
        1 => sets[0] |= units,
        count @ 2..=FEW => {
            [0, (count - 1) / 2, count / 2, count - 1].into_iter().for_each(|index| sets[index] |= units)
        }
        _ => sets.iter_mut().for_each(|set| *set |= units),
    }
}

impl Occupancy {
    /// Frees everything.
    pub fn reset(&mut self, positions: u32) {
        self.at.clear();
        self.at.resize(positions as usize, 0);
        self.summaries.clear();
        self.summaries.resize(positions as usize / RUN + 1, 0);
    }

    /// The units that are taken anywhere in a segment.
    #[inline(always)]
    pub fn within(&self, segment: Segment) -> Units {
        match self.at[segment.start as usize..segment.end as usize] {
            // Most are so short that these four, some of them the same, are all.
            ref few @ [first, ..] if few.len() <= FEW => {
                first | few[few.len() / 2] | few[(few.len() - 1) / 2] | few[few.len() - 1]
            }
            _ => self.within_long(segment.start as usize, segment.end as usize),
        }
    }

    #[inline(never)]
    fn within_long(&self, start: usize, end: usize) -> Units {
        if end - start < 2 * RUN {
            return union(&self.at[start..end]);
        }
        let runs = start.div_ceil(RUN)..end / RUN;
        union(&self.at[start..runs.start * RUN]) | union(&self.at[runs.end * RUN..end]) | union(&self.summaries[runs])
    }

    #[inline(always)]
    pub fn take(&mut self, units: Units, segments: &[Segment]) {
        for segment in segments {
            let start = segment.start as usize;
            let last = segment.end as usize - 1;
            add(&mut self.at[start..last + 1], units);
            add(&mut self.summaries[start / RUN..last / RUN + 1], units);
        }
    }

    /// Frees units throughout a segment. A longer one that has it may still be found to take them there.
    pub fn free(&mut self, units: Units, segment: Segment) {
        let start = segment.start as usize;
        let end = segment.end as usize;
        self.at[start..end].iter_mut().for_each(|taken| *taken &= !units);
        self.summaries.iter_mut().take(end / RUN).skip(start.div_ceil(RUN)).for_each(|taken| *taken &= !units);
    }
}
