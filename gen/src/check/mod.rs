//! The checks on a model, and what they find out for the emitter.
//!
//! In goes a model, whole or not. Out come errors, warnings and a [`Derived`].
//!
//! - A check reports one fault of a record and goes on to the next record, so one run finds all independent faults.
//! - What follows from a record that could not be read is not reported again.
//! - What would make wrong code is an error. What the engines would refuse, for some programs only, is a warning.
//! - A fault is shown by operands that have it, so no check blames what merely might be wrong.
//! - `Derived` means something only if there are no errors, and the emitter sees no other.

mod advice;
mod bits;
pub(crate) mod both_ways;
mod calls;
pub(crate) mod configurations;
pub(crate) mod coverage;
mod cuts;
mod digest;
pub(crate) mod direct;
mod effects;
mod features;
mod findings;
pub(crate) mod frame;
mod hardening;
mod instructions;
pub(crate) mod likeness;
mod lists;
mod lowering;
mod macros;
pub(crate) mod meanings;
mod moves;
mod patterns;
mod registers;
mod rivals;
pub(crate) mod rows;
mod run;
pub(crate) mod sample;
mod steps;
mod subject;
mod target;
mod trial;
mod wording;

use crate::diagnostic::Diagnostic;
use crate::model::Model;
use findings::Findings;

/// What is derived from a description rather than stated in it.
pub(crate) struct Derived<'a> {
    pub rows: Vec<rows::Row<'a>>,
    pub coverage: coverage::Coverage,
    pub record: frame::FrameRecord,
    pub samples: sample::Samples,
}

/// A check that needs a part of the model to be whole runs only if all of it could be read.
pub(crate) fn check<'a>(
    model: &Model<'a>,
    errors: &mut Vec<Diagnostic>,
    warnings: &mut Vec<Diagnostic>,
) -> Derived<'a> {
    let is_whole = errors.is_empty();
    let samples = sample::Samples::of(model);
    registers::check(model, errors);
    instructions::check(model, &samples, errors);
    let rows = rows::ranked(model, &samples);
    patterns::check(model, &rows, &samples, errors);
    features::check(model, errors);
    calls::check(model, is_whole, errors);
    let record = if is_whole { frame::check(model, errors) } else { Default::default() };
    let coverage = if is_whole { coverage::check(model, errors, warnings) } else { Default::default() };
    if errors.is_empty() {
        check_in_full(model, &samples, &coverage, &mut Findings { errors, warnings });
    }
    Derived { rows, coverage, record, samples }
}

/// Goes through whole ranges, and follows registers through templates. All of that takes the usual operands to work.
fn check_in_full(
    model: &Model<'_>,
    samples: &sample::Samples,
    coverage: &coverage::Coverage,
    findings: &mut Findings<'_>,
) {
    let mut cutter = cuts::Cutter::new(model);
    bits::check(model, samples, &mut cutter, findings.errors);
    wording::check(model, findings);
    macros::check(model, samples, &mut cutter, findings);
    patterns::check_in_full(model, findings);
    moves::check(model, findings);
    steps::check(model, &mut cutter, findings);
    hardening::check(model, findings);
    lists::check(model, findings);
    calls::check_in_full(model, findings);
    target::check(model, coverage, findings);
}
