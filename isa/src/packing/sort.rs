//! Sorts words by where they may be in a bundle. Many `Issue`s say the same, and those make one sort.

use crate::bundle::{Bundling, Issue};

/// The slots of the first half of a pair, and of the second.
pub(super) const HALF_SLOTS: [u8; 2] = [0b10, 0b01];

/// That of a whole word, or one of the next two numbers for its halves.
#[derive(Clone, Copy, Default)]
pub(super) struct Sort(pub u16);

impl Sort {
    /// A half has the issue of the whole, and one slot.
    #[inline]
    pub fn of_half(self, place: usize) -> Self {
        Self(self.0 + 1 + place as u16)
    }
}

pub(super) struct Sorts<'a> {
    issues: &'a [Issue],
    /// What each sort says.
    said: Vec<Issue>,
    /// Where the byte of a word starts that the issues look at the most.
    shift: u32,
    /// For each value of that byte, the issues that it may match, once they have been wanted.
    candidates: Vec<Option<Vec<(u16, Sort)>>>,
    by_issue: Vec<Sort>,
}

impl<'a> Sorts<'a> {
    pub fn new(bundling: &Bundling<'a>) -> Self {
        let issues = bundling.issues;
        let mut said = Vec::new();
        let sort = |issue: &Issue| {
            let own = Issue { mask: 0, value: 0, ..*issue };
            let step = 1 + HALF_SLOTS.len();
            let rank = said.iter().step_by(step).position(|other| *other == own).unwrap_or_else(|| {
                said.push(own);
                said.extend(HALF_SLOTS.map(|slots| Issue { slots, ..own }));
                said.len() / step - 1
            });
            Sort((rank * step) as u16)
        };
        let by_issue = issues.iter().map(sort).collect();
        let looks = |shift: &u32| issues.iter().map(|issue| ((issue.mask >> shift) as u8).count_ones()).sum::<u32>();
        let shift = (0..u64::BITS).step_by(u8::BITS as usize).max_by_key(looks).unwrap_or(0);
        Self { issues, said, shift, candidates: vec![None; 1 << u8::BITS], by_issue }
    }

    #[inline]
    pub fn issue(&self, sort: Sort) -> &Issue {
        &self.said[usize::from(sort.0)]
    }

    /// That of the first issue that a word matches.
    pub fn of(&mut self, word: u64) -> Option<Sort> {
        let differences = |index: u16| {
            let issue = &self.issues[usize::from(index)];
            word & issue.mask ^ issue.value
        };
        let candidates = self.candidates[usize::from((word >> self.shift) as u8)].get_or_insert_with(|| {
            let all = (0..).zip(self.by_issue.iter().copied());
            all.filter(|&(index, _)| (differences(index) >> self.shift) as u8 == 0).collect()
        });
        candidates.iter().find(|&&(index, _)| differences(index) == 0).map(|&(_, sort)| sort)
    }

    /// Whether a word only extends the next.
    pub fn extends(&mut self, word: u64) -> bool {
        self.of(word).is_some_and(|sort| self.issue(sort).slots == 0)
    }
}
