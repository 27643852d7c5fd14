//! The features that a function may have or lack, and what comes with them.

use super::table::{FeatureId, ListId, Table};
use super::template::Template;
use crate::records::Record;
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::register::ClassId;

/// Every set here, and in the `needs` of any item, has all that its members imply.
#[derive(Default)]
pub(crate) struct Features<'a> {
    /// Each with itself and those that it implies.
    pub named: Table<'a, FeatureId, FeatureSet>,
    pub baseline: FeatureSet,
    pub processors: Vec<(Vec<&'a str>, FeatureSet)>,
    pub cleanups: Vec<Cleanup<'a>>,
    /// The registers that no convention preserves with some features.
    pub unsaved: Vec<(FeatureSet, ListId)>,
}

pub(crate) struct Cleanup<'a> {
    pub record: Record<'a>,
    pub class: ClassId,
    pub body: Template<'a>,
}

impl<'a> Features<'a> {
    /// The members of a set that no other member implies.
    pub fn chief(&self, set: FeatureSet) -> impl Iterator<Item = FeatureId> {
        let implied: FeatureSet =
            set.indices().map(|index| self.named[FeatureId(index)].without(FeatureSet::of(index))).collect();
        set.without(implied).indices().map(FeatureId)
    }

    /// As the description spells them, for a message.
    pub fn show(&self, set: FeatureSet) -> String {
        self.chief(set).map(|id| format!("`{}`", self.named.name(id))).collect::<Vec<_>>().join(" and ")
    }

    /// What is left of a set without one feature, and so without those that imply it.
    pub fn taking_away(&self, set: FeatureSet, lost: usize) -> FeatureSet {
        let kept = set.indices().filter(|&index| !self.named[FeatureId(index)].has_all(FeatureSet::of(lost)));
        kept.map(FeatureSet::of).collect()
    }
}
