//! A shuffle as plain data: which lane of which vector each lane takes.

use crate::ir::Value;
use smallvec::SmallVec;

/// For each lane, its place in some vectors joined, or `None` if it may hold anything.
pub(super) type Picks = SmallVec<[Option<u32>; 32]>;

/// A vector whose lanes all come from others of its type.
#[derive(Clone)]
pub(super) struct Shuffle {
    pub sources: SmallVec<[Value; 4]>,
    /// The index of a source that is all zeros, so that any of its lanes will do.
    pub zeros: Option<u32>,
    /// How many lanes a pick may choose among in one source. If there are twice as many picks, each half of the
    /// result chooses within the same half of the sources.
    pub reach: u32,
    pub picks: Picks,
}

impl Shuffle {
    /// Whether each lane takes the one that a function of its number names.
    pub fn follows(&self, wanted: impl Fn(u32) -> u32) -> bool {
        let is_zero = |pick: u32| Some(pick / self.reach) == self.zeros;
        (0..).zip(&self.picks).all(|(lane, pick)| {
            let wanted = wanted(lane % self.reach);
            pick.is_none_or(|pick| pick == wanted || is_zero(pick) && is_zero(wanted))
        })
    }

    /// The place of the second source's first lane. One source serves as both.
    pub fn second(&self) -> u32 {
        if self.sources.len() > 1 { self.reach } else { 0 }
    }

    /// Whether it interleaves its sources, from the lane `start` of each.
    pub fn zips_from(&self, start: u32) -> bool {
        self.follows(|lane| start + lane / 2 + lane % 2 * self.second())
    }

    /// The lane from which it takes consecutive ones of its two sources, if it does.
    pub fn slide(&self) -> Option<u32> {
        (1..self.reach).find(|start| self.follows(|lane| (start + lane) % (self.reach + self.second())))
    }

    /// A bit for each lane that comes from the second source, if all stay in their places.
    pub fn blend(&self) -> Option<u32> {
        (0..).zip(&self.picks).try_fold(0, |bits, (lane, pick)| match *pick {
            Some(pick) => (pick % self.reach == lane % self.reach).then(|| bits | (pick / self.reach) << lane),
            None => Some(bits),
        })
    }

    /// The picks that serve each half, if both are alike.
    pub fn repeated(&self) -> Option<Picks> {
        let mut halves = self.picks.chunks(self.reach as usize);
        let first: Picks = halves.next()?.into();
        halves.try_fold(first, |known, half| {
            let merged = known.iter().zip(half).map(|(&a, &b)| (a.zip(b).is_none() || a == b).then_some(a.or(b)));
            merged.collect()
        })
    }

    /// The same with its two sources in the other order.
    pub fn swapped(&self) -> Self {
        Self {
            sources: self.sources.iter().rev().copied().collect(),
            zeros: self.zeros.map(|index| 1 - index),
            reach: self.reach,
            picks: self.picks.iter().map(|pick| pick.map(|pick| pick ^ self.reach)).collect(),
        }
    }

    /// The same on lanes of twice the width, if it keeps pairs together. Its sources are yet to be cast.
    pub fn paired(&self) -> Option<Self> {
        let pair = |pair: &[Option<u32>]| {
            let [low, high] = *pair else { return None };
            let first = low.or(high.map(|high| high & !1));
            let fits = first.is_none_or(|first| first.is_multiple_of(2) && high.is_none_or(|high| high == first + 1));
            fits.then_some(first.map(|first| first / 2))
        };
        let picks = self.picks.chunks(2).map(pair).collect::<Option<_>>()?;
        Some(Self { reach: self.reach / 2, picks, ..self.clone() })
    }

    /// The same with each lane cut into so many. Its sources are yet to be cast.
    pub fn divided(&self, pieces: u32) -> Self {
        let cut = |&pick: &Option<u32>| (0..pieces).map(move |piece| pick.map(|pick| pick * pieces + piece));
        Self { reach: self.reach * pieces, picks: self.picks.iter().flat_map(cut).collect(), ..self.clone() }
    }

    /// For each lane, its place in one source if it comes from that, and else `other`.
    pub fn indices(&self, source: u32, other: i64) -> impl Iterator<Item = Option<i64>> {
        let index = move |pick: u32| if pick / self.reach == source { (pick % self.reach).into() } else { other };
        self.picks.iter().map(move |pick| Some(pick.map_or(other, index)))
    }
}
