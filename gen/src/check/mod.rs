//! The checks on a model, and what they find out for the emitter.
//!
//! In goes a model, whole or not. Out come errors, warnings and a [`Derived`].
//!
//! - A check reports one fault of a record and goes on to the next record, so one run finds all independent faults.
//! - What follows from a record that could not be read is not reported again.
//! - `Derived` means something only if there are no errors, and the emitter sees no other.

mod calls;
pub(crate) mod coverage;
pub(crate) mod frame;
mod instructions;
mod lowering;
mod patterns;
mod registers;
mod rivals;
pub(crate) mod rows;
pub(crate) mod sample;
mod trial;

use crate::diagnostic::Diagnostic;
use crate::model::Model;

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
    calls::check(model, is_whole, errors);
    let record = if is_whole { frame::check(model, errors) } else { Default::default() };
    let coverage = if is_whole { coverage::check(model, errors, warnings) } else { Default::default() };
    Derived { rows, coverage, record, samples }
}
