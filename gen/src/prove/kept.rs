//! What is known of each claim without asking a solver.

use super::query::{self, Precision};
use super::verdicts::{Known, Verdicts};
use crate::check::Derived;
use crate::claims::{self, claim::Claim, claim::Obstacle, claim::Subject};
use crate::layers::Layer;
use crate::model::Model;
use crate::model::meanings::Meanings;
use std::path::Path;
use std::time::Duration;

pub(crate) enum Standing {
    Refuted,
    /// The solver had this long.
    TooSlow(Duration),
    Unstated(Obstacle),
    /// No verdict is kept, and no build tries it.
    Untried,
    /// No verdict is kept, but it holds for the values that each build tries.
    Tried,
    /// Both of its sides are one formula, so `prove` takes it as proved and keeps nothing.
    Evident,
    Proved,
}

pub(crate) struct Judged<'a> {
    pub subject: Subject<'a>,
    pub standing: Standing,
}

/// Of the prelude's own claims, a build tries only the patterns.
fn is_left_to_prove(subject: &Subject<'_>) -> bool {
    subject.record.layer() == Layer::Prelude && !subject.record.is_a("Pat")
}

/// The claims that `prove` would settle, of a target that has passed its checks.
pub(crate) fn judge<'a>(
    model: &Model<'a>,
    meanings: &Meanings<'a>,
    derived: &Derived<'a>,
    folder: Option<&Path>,
) -> Vec<Judged<'a>> {
    let verdicts = folder.map(Verdicts::kept_in);
    let kept = |claim: &Claim| verdicts.as_ref()?.find(&query::write(claim, Precision::Exact).text);
    let mut all = Vec::new();
    claims::for_each(model, meanings, &derived.coverage.rules.uses(), &mut |subject, draft| {
        let standing = match draft() {
            Err(obstacle) => Standing::Unstated(obstacle),
            Ok(claim) if claim.is_evident() => Standing::Evident,
            Ok(claim) => match kept(&claim) {
                Some(Known::Proved) => Standing::Proved,
                Some(Known::Refuted) => Standing::Refuted,
                Some(Known::TooSlow(limit)) => Standing::TooSlow(limit),
                None if is_left_to_prove(&subject) || meanings.instructions.is_empty() => Standing::Untried,
                None => Standing::Tried,
            },
        };
        all.push(Judged { subject, standing });
    });
    all
}
