//! Samples the ways from one region to another, and says which regions are worth compiling again as one.

use super::cache::RegionId;
use rustc_hash::FxHashMap;

/// One change of region in so many is counted. It is a prime, so that no short cycle always shows the same.
pub(super) const PERIOD: u32 = 509;
/// So many samples lie between two reviews: about a millisecond of changes.
const SAMPLES_IN_REVIEW: u32 = 512;
/// Compiling an instruction takes as long as so many changes of region.
const CHANGES_IN_COMPILATION: u64 = 2000;
/// No region grows past so many instructions, which have room for the loop of an interpreter.
pub(super) const MAX_INSTRUCTIONS: u64 = 8000;

#[derive(Default)]
pub(super) struct Traffic {
    /// By the two regions, the older first.
    samples: FxHashMap<[RegionId; 2], u64>,
    unreviewed: u32,
}

/// Regions that might become one.
struct Group {
    members: Vec<RegionId>,
    instructions: u64,
    /// Of the ways between its members.
    samples: u64,
}

/// Whether so many samples stand for more time than it takes to compile so many instructions.
fn pays(samples: u64, instructions: u64) -> bool {
    samples * u64::from(PERIOD) >= instructions * CHANGES_IN_COMPILATION
}

impl Traffic {
    pub fn note(&mut self, from: RegionId, to: RegionId) {
        if from != 0 && from != to {
            *self.samples.entry([from.min(to), from.max(to)]).or_default() += 1;
            self.unreviewed += 1;
        }
    }

    pub fn is_due(&self) -> bool {
        self.unreviewed >= SAMPLES_IN_REVIEW
    }

    /// The groups whose changes have already cost what it takes to compile them. `size` knows the regions that exist.
    pub fn review(&mut self, size: impl Fn(RegionId) -> Option<u64>) -> Vec<Vec<RegionId>> {
        self.unreviewed = 0;
        self.samples.retain(|pair, _| pair.iter().all(|&region| size(region).is_some()));
        let mut busiest: Vec<_> = self.samples.iter().map(|(&pair, &samples)| (samples, pair)).collect();
        busiest.sort_unstable_by_key(|&entry| std::cmp::Reverse(entry));
        let mut groups = Vec::<Group>::new();
        let mut places = FxHashMap::default();
        for (samples, pair) in busiest {
            let [first, second] = pair.map(|region| {
                *places.entry(region).or_insert_with(|| {
                    groups.push(Group { members: vec![region], instructions: size(region).unwrap_or(0), samples: 0 });
                    groups.len() - 1
                })
            });
            let sizes = [groups[first].instructions, groups[second].instructions];
            if first != second {
                if sizes[0] + sizes[1] > MAX_INSTRUCTIONS || !pays(samples, sizes[0].min(sizes[1])) {
                    continue;
                }
                let moved = std::mem::take(&mut groups[second].members);
                places.extend(moved.iter().map(|&region| (region, first)));
                groups[first].members.extend(moved);
                groups[first].instructions += sizes[1];
                groups[first].samples += groups[second].samples;
            }
            groups[first].samples += samples;
        }
        groups.retain(|group| group.members.len() > 1 && pays(group.samples, group.instructions));
        groups.into_iter().map(|group| group.members).collect()
    }
}
