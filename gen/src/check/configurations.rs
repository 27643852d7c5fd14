//! The sets of features for which coverage is worked out, and one table of lowerings from the choices for each.
//!
//! A function may have any set of features, and there are too many to try. But what serves a set serves every larger
//! one. So a few *configurations* are solved, from the empty one up, and for each operation a function takes the
//! choice of the last configuration that it has all of.
//!
//! That cannot lead in a circle. Wherever a configuration makes a new choice, all that this leads to is entered for
//! that configuration too. So each step of a lowering either stays within one configuration's choices, which have no
//! circle, or moves on to a later one's.

use super::lowering::Choice;
use crate::model::Model;
use crate::model::lowering::{Callee, Way};
use crate::model::operations::Signature;
use crate::model::table::LoweringId;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};
use tablesmith_isa::features::FeatureSet;

/// The signatures that patterns cover, under the least features with which they do.
pub(crate) type Legal = BTreeMap<FeatureSet, BTreeSet<Signature>>;

pub(super) fn legal_with(legal: &Legal, features: FeatureSet) -> BTreeSet<Signature> {
    legal.iter().filter(|(needs, _)| features.has_all(**needs)).flat_map(|(_, all)| all).copied().collect()
}

/// The configurations, each after those that it includes.
pub(super) fn all(model: &Model<'_>, legal: &Legal) -> Vec<FeatureSet> {
    let mut lowered = FxHashSet::default();
    let mut steps = FxHashSet::default();
    for (_, lowering) in model.lowerings.iter() {
        lowered.extend(lowering.signatures.iter().copied());
        let Way::Expand(expansion) = &lowering.way else { continue };
        steps.extend(expansion.steps.iter().filter_map(|step| match step.callee {
            Callee::Op(op) => Some(op),
            Callee::Library(_) => None,
        }));
    }
    // Most features only add intrinsics, or operations on vectors that the engine can do anyway.
    let bears_on_choices = |signature: &Signature| {
        let is_scalar = !signature.result.is_vector() && !signature.operand.is_vector();
        let is_optional = model.operations[signature.op].optional;
        lowered.contains(signature) || if is_optional { steps.contains(&signature.op) } else { is_scalar }
    };
    let of_patterns = legal.iter().filter(|(_, all)| all.iter().any(bears_on_choices)).map(|(&needs, _)| needs);
    let of_lowerings = model.lowerings.iter().map(|(_, lowering)| lowering.needs);
    let of_classes = model.classes.iter().map(|(_, class)| class.needs);
    let needs: BTreeSet<_> = of_patterns.chain(of_lowerings).chain(of_classes).collect();
    let baseline = model.features.baseline.and(needs.iter().copied().collect());

    let mut sets = BTreeSet::from([FeatureSet::NONE, baseline]);
    sets.extend(baseline.indices().map(|lost| model.features.taking_away(baseline, lost)));
    sets.extend(needs.iter().flat_map(|&needs| [needs, needs.or(baseline)]));
    let mut sets = Vec::from_iter(sets);
    sets.sort_by_key(|set| set.len());
    sets
}

/// What becomes of an operation in a function with some features, unless a later one applies too.
#[derive(Clone, Copy)]
pub(crate) struct Rule {
    pub needs: FeatureSet,
    /// `None` for the engine's own splitting of integers.
    pub lowering: Option<LoweringId>,
}

#[derive(Default)]
pub(crate) struct Rules(pub BTreeMap<Signature, Vec<Rule>>);

impl Rules {
    fn find(&self, signature: Signature, features: FeatureSet) -> Option<&Rule> {
        self.0.get(&signature)?.iter().rfind(|rule| features.has_all(rule.needs))
    }

    /// The lowering that each operation gets in a function with some features, patterns aside.
    pub(super) fn chosen_with(&self, features: FeatureSet) -> impl Iterator<Item = (Signature, LoweringId)> {
        self.0.keys().filter_map(move |&signature| Some((signature, self.find(signature, features)?.lowering?)))
    }

    /// Enters the choices of the next configuration.
    pub(super) fn add(&mut self, needs: FeatureSet, choices: &FxHashMap<Signature, Choice<'_>>) {
        let is_new = |signature: &Signature| {
            self.find(*signature, needs).is_none_or(|rule| rule.lowering != choices[signature].lowering)
        };
        let mut pending: Vec<_> = choices.keys().copied().filter(is_new).collect();
        let mut entered = FxHashSet::default();
        while let Some(signature) = pending.pop() {
            let Some(choice) = choices.get(&signature).filter(|_| entered.insert(signature)) else { continue };
            pending.extend(choice.needs);
            let rules = self.0.entry(signature).or_default();
            let says_nothing = |last: &Rule| last.lowering == choice.lowering && needs.has_all(last.needs);
            if !rules.last().is_some_and(says_nothing) {
                rules.push(Rule { needs, lowering: choice.lowering });
            }
        }
    }

    /// Each lowering that some function uses, with each operation that it serves.
    pub fn uses(&self) -> BTreeSet<(Signature, LoweringId)> {
        let own = |(&signature, rules): (&Signature, &Vec<Rule>)| {
            rules.iter().filter_map(|rule| Some((signature, rule.lowering?))).collect::<Vec<_>>()
        };
        self.0.iter().flat_map(own).collect()
    }
}
