//! What follows from the instructions' meanings, and so need not be said.
//!
//! In goes a model that has been read, whole or not. It gains patterns, and `Commutable`, `Upper` and `Inverse`,
//! and what instructions have to do with the flags.
//!
//! - Only what is shown for all values is derived, and no solver takes part. So some that is true is left out.
//! - What a description states stays as it is, and beats what is derived.

mod candidates;
pub(crate) mod choices;
mod flags;
mod forms;
mod patterns;
mod properties;
mod replacements;
mod sketches;
mod taken;
mod upper;

use crate::model::Model;
use crate::model::meanings::Meanings;
pub(crate) use candidates::is_wanted;
pub(crate) use upper::operand_of;

pub(crate) fn complete<'a>(model: &mut Model<'a>, meanings: &Meanings<'a>) {
    properties::add(model, meanings);
    flags::add(model, meanings);
    replacements::add(model);
    patterns::add(model, meanings);
    forms::add(model);
}
