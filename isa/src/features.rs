//! Sets of the features that a function may have or lack.

/// A bit for each of a target's named features, in the order of their definitions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FeatureSet(pub u64);

impl FeatureSet {
    pub const NONE: Self = Self(0);
    /// How many named features a target may have.
    pub const CAPACITY: usize = u64::BITS as usize;

    pub const fn of(index: usize) -> Self {
        Self(1 << index)
    }

    #[inline]
    pub const fn has_all(self, needs: Self) -> bool {
        needs.0 & !self.0 == 0
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn indices(self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..Self::CAPACITY).filter(move |&index| self.has_all(Self::of(index)))
    }
}

/// The union.
impl FromIterator<Self> for FeatureSet {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, Self::or)
    }
}
