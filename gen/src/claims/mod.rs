//! What must hold of a description, as formulas over what its instructions do.
//!
//! In go a whole model and its meanings. Out comes a [`Claim`] for each pattern at each of its types, and for each
//! address form, expansion, move and stated property. `check` tries them on values, and `prove` on all.
//!
//! - What cannot be put as a formula comes out too, with its [`Obstacle`], so nothing passes by being left out.
//! - A claim is false only for inputs that compiled code can meet.

mod chains;
pub(crate) mod claim;
mod evidence;
mod expansions;
mod functions;
mod homes;
mod linking;
mod matched;
mod memory;
mod moves;
mod numbers;
pub(crate) mod patterns;
mod processor;
pub(crate) mod properties;
mod templates;
mod trees;
pub(crate) mod trial;

use crate::model::Model;
use crate::model::meanings::Meanings;
use crate::model::operations::Signature;
use crate::model::table::LoweringId;
use claim::Sink;
pub(crate) use matched::Typing;
use std::collections::BTreeSet;

/// Gives each claim to `sink`. `lowered` has the expansions that the engines use.
pub(crate) fn for_each<'a>(
    model: &Model<'a>,
    meanings: &Meanings<'a>,
    lowered: &BTreeSet<(Signature, LoweringId)>,
    sink: &mut Sink<'_, 'a>,
) {
    patterns::of_forms(model, meanings, sink);
    patterns::of_patterns(model, meanings, sink);
    properties::of_instructions(model, meanings, sink);
    moves::of_classes(model, meanings, sink);
    expansions::of_lowerings(model, meanings, lowered, sink);
}
