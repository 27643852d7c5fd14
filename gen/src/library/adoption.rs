//! Gives a model a pattern at the types at which it has none yet.

use crate::claims::Typing;
use crate::claims::patterns::{passes_trial, typings};
use crate::derive::choices::{self, Choice};
use crate::model::Model;
use crate::model::meanings::Meanings;
use crate::model::operations::Signature;
use crate::model::patterns::Pattern;
use crate::model::tree::{Node, Shape};
use crate::records::Record;
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::type_set::Types;

/// A node of a tree that is built here, where no inference tells whether the matcher must ask for its type.
pub(super) fn node<'a>(shape: Shape, name: Option<&'a str>, variable: usize, types: Types) -> Node<'a> {
    Node { shape, name, operands: Vec::new(), variable, types, is_narrowed: false }
}

/// Whether the description lowers the root of a tree in a way of its own.
fn is_lowered(model: &Model<'_>, tree: &Node<'_>, typing: &Typing) -> bool {
    let (Shape::Op(op), Some(first)) = (tree.shape, tree.operands.first()) else { return false };
    let signature = Signature { op, result: typing[&tree.variable], operand: typing[&first.variable] };
    model.lowerings.iter().any(|(id, lowering)| {
        !model.lowerings.record(id).is_in_prelude()
            && lowering.needs.is_empty()
            && lowering.signatures.contains(&signature)
    })
}

/// The types at which none of the patterns that `counts` takes matches all that a tree does.
pub(super) fn open_typings(model: &Model<'_>, tree: &Node<'_>, counts: &dyn Fn(&Node<'_>) -> bool) -> Vec<Typing> {
    let has_root = |pattern: &&Pattern<'_>| pattern.tree.shape == tree.shape || pattern.tree.operands.is_empty();
    let mut rivals: Vec<_> = model.patterns.as_slice().iter().filter(has_root).collect();
    rivals.retain(|rival| counts(&rival.tree) && !rival.tree.repeats_a_name());
    let mut all = typings(model, tree);
    all.retain(|typing| {
        let given: FeatureSet = typing.values().map(|&ty| model.needs_of_type(ty)).collect();
        // The nodes of an address's forms have variables of their own.
        let has_types = |wide: &Node<'_>, own: &Node<'_>| wide.types.contains(typing[&own.variable]);
        let serves = |rival: &&Pattern<'_>| given.has_all(rival.needs) && model.includes(&rival.tree, tree, &has_types);
        !rivals.iter().any(serves) && !is_lowered(model, tree, typing)
    });
    all
}

/// Those of some types at which a pattern is right, as far as values tell.
pub(super) fn tried<'a>(
    model: &Model<'a>,
    meanings: &Meanings<'a>,
    pattern: &Pattern<'a>,
    mut typings: Vec<Typing>,
) -> Vec<Typing> {
    typings.retain(|typing| passes_trial(model, meanings, pattern, typing));
    typings
}

fn narrow(node: &mut Node<'_>, choice: &Choice) {
    for &(_, types) in choice.iter().filter(|&&(variable, _)| variable == node.variable) {
        node.is_narrowed |= types != node.types;
        node.types = types;
    }
    node.operands.iter_mut().for_each(|operand| narrow(operand, choice));
}

pub(super) fn adopt<'a>(model: &mut Model<'a>, record: Record<'a>, pattern: &Pattern<'a>, typings: Vec<Typing>) {
    let mut all = Vec::new();
    typings.into_iter().for_each(|typing| choices::add(&mut all, typing));
    for choice in all {
        let mut pattern = pattern.clone();
        narrow(&mut pattern.tree, &choice);
        model.patterns.add(record, Ok(pattern), &mut Vec::new());
    }
}
