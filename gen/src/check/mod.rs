//! The checks on a model, and what they find out for the emitter.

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
    let (is_whole, samples) = (errors.is_empty(), sample::Samples::of(model));
    registers::check(model, errors);
    instructions::check(model, &samples, errors);
    let rows = rows::ranked(model, &samples);
    patterns::check(model, &rows, &samples, errors);
    calls::check(model, is_whole, errors);
    let (mut record, mut coverage) = Default::default();
    if is_whole {
        record = frame::check(model, errors);
        coverage = coverage::check(model, errors, warnings);
    }
    Derived { rows, coverage, record, samples }
}
