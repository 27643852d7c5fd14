//! Features by their names.

use super::target::{Feature, Tables};
use tablesmith_isa::features::FeatureSet;

/// What a list such as `+a,-b` does to any set of features.
#[derive(Clone, Copy, Default)]
pub(crate) struct Change {
    added: FeatureSet,
    removed: FeatureSet,
}

impl Change {
    pub fn apply(self, features: FeatureSet) -> FeatureSet {
        features.without(self.removed).or(self.added)
    }

    /// Takes the next entry of a list, and says whether the target knows its name.
    pub fn take(&mut self, target: &Tables, entry: &[u8]) -> bool {
        let [sign @ (b'+' | b'-'), name @ ..] = entry else { return false };
        let named = target.features_where(|feature| !name.is_empty() && feature.name.as_bytes() == name);
        if *sign == b'+' {
            self.added = self.added.or(target.implied_by(named));
        } else if !named.is_empty() {
            let dependent = target.features_where(|feature| !feature.implies.and(named).is_empty());
            self.added = self.added.without(dependent);
            self.removed = self.removed.or(dependent);
        }
        !named.is_empty()
    }
}

impl Tables {
    /// The features for which a test holds.
    pub(crate) fn features_where(&self, holds: impl Fn(&Feature) -> bool) -> FeatureSet {
        let all = self.optional.features.iter().enumerate();
        all.filter(|(_, feature)| holds(feature)).map(|(index, _)| FeatureSet::of(index)).collect()
    }

    /// A set with all that its members imply.
    pub(crate) fn implied_by(&self, set: FeatureSet) -> FeatureSet {
        if set.is_empty() { set } else { set.indices().map(|index| self.optional.features[index].implies).collect() }
    }

    /// What a value of `"target-cpu"` has, if the description knows it.
    pub(crate) fn processor(&self, name: &[u8]) -> Option<FeatureSet> {
        let mut all = self.optional.processors.iter();
        all.find(|(names, _)| names.iter().any(|own| own.as_bytes() == name)).map(|&(_, features)| features)
    }

    /// The name of a feature that the function lacks among some, and that implies the others if any does.
    pub fn lacking(&self, needs: FeatureSet) -> Option<&'static str> {
        // A feature is defined after those that it implies.
        needs.without(self.features).indices().next_back().map(|index| self.optional.features[index].name)
    }

    /// The list that gives the baseline exactly these features, as `"target-features"` has it.
    pub fn feature_list(&self, features: FeatureSet) -> String {
        let baseline = (self.optional.baseline)().features;
        let entries = |sign: char, set: FeatureSet| {
            let names = set.indices().map(|index| self.optional.features[index].name);
            names.filter(|name| !name.is_empty()).map(move |name| format!("{sign}{name}"))
        };
        let all = entries('-', baseline.without(features)).chain(entries('+', features.without(baseline)));
        all.collect::<Vec<_>>().join(",")
    }
}
