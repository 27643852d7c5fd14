//! Finds instructions for the operations that stand in their places, as they do all over the prelude's library.
//!
//! In goes a model with its derived patterns. It gains the patterns for jumps and for tests of the flags, the cases of
//! such macros, moves and frame steps, and the `Makeshift`s.
//!
//! - What does an operation is what a pattern says, so this is a small selector that runs at build time.
//! - What a description has asked for is an error if it cannot be made. What the prelude only offers is left out, and
//!   so is each pattern that fails its trial.
//! - All that is made is checked and proved as if the description had said it.

mod adoption;
mod constants;
mod decisions;
mod frame;
mod jumps;
mod macros;
mod makeshifts;
mod templates;
mod values;
mod ways;

use crate::diagnostic::Diagnostic;
use crate::model::Model;
use crate::model::meanings::Meanings;

pub(crate) fn complete<'a>(model: &mut Model<'a>, meanings: &Meanings<'a>, errors: &mut Vec<Diagnostic>) {
    // What cannot be made would most likely follow from those.
    if !errors.is_empty() {
        return;
    }
    let jumps = jumps::add(model, meanings);
    decisions::add(model, meanings);
    let mut repertoire = ways::Repertoire { meanings, jumps, constants: Vec::new() };
    frame::add_moves(model, &repertoire, errors);
    macros::link_all(model, &repertoire, errors);
    if errors.is_empty() {
        makeshifts::add(model, &repertoire, errors);
        repertoire.constants = constants::widened(model, meanings);
        frame::add_steps(model, &repertoire, errors);
    }
}
