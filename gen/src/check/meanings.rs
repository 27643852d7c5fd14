//! Patterns, forms, expansions, moves and stated properties agree with what the instructions do.

use super::coverage::Coverage;
use crate::claims::{self, trial};
use crate::diagnostic::Diagnostic;
use crate::layers::Layer;
use crate::model::Model;
use crate::model::meanings::Meanings;
use rustc_hash::FxHashSet;

/// Reports one wrong claim of each record. What has no meaning is left to `prove` to count.
pub(crate) fn check<'a>(model: &Model<'a>, meanings: &Meanings<'a>, coverage: &Coverage, errors: &mut Vec<Diagnostic>) {
    if meanings.instructions.is_empty() {
        return;
    }
    let earlier = errors.len();
    let mut faulty = FxHashSet::default();
    let mut held = Vec::new();
    claims::for_each(model, meanings, &coverage.rules.uses(), &mut |subject, draft| {
        // The prelude's expansions are the same for everyone, so they are left to `prove`.
        // Its makeshifts have been tried.
        if subject.record.layer() == Layer::Prelude || faulty.contains(&subject.record.id) {
            return;
        }
        let Ok(claim) = draft() else { return };
        // A record is not blamed twice, unless the fault may be in a transform or a class: only this check names those.
        let is_blamed = errors[..earlier].iter().any(|error| error.is_within(subject.record.statement()));
        if is_blamed && claim.transforms.is_empty() && subject.own_classes().next().is_none() {
            return;
        }
        if let Some(fault) = trial::counterexample(&claim).and_then(|inputs| claim.refutation(&subject, &inputs)) {
            faulty.insert(subject.record.id);
            errors.push(fault);
        } else {
            held.push(claim.suspects(&subject));
        }
    });
    crate::blame::follow_claims(model.records, &mut errors[earlier..], &held);
}
