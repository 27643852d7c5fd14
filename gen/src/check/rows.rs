//! Patterns in all their commuted forms, in the order in which the matcher prefers them.

use super::sample::Samples;
use crate::layers::Layer;
use crate::model::Model;
use crate::model::table::PatternId;
use crate::model::tree::{Node, Shape};
use std::cmp::Reverse;
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::type_set::Types;

pub(crate) struct Row<'a> {
    pub pattern: PatternId,
    pub tree: Node<'a>,
    pub needs: FeatureSet,
    merit: Merit,
}

/// What ranks a pattern, from what counts most. The least wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    priority: Reverse<i64>,
    /// The nodes that it covers.
    size: Reverse<usize>,
    cost: i64,
    /// How many features it needs beyond the baseline.
    features: Reverse<usize>,
}

/// What tells a node from others.
#[derive(PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Print {
    shape: Shape,
    types: Types,
    /// The earlier node that must match the same value.
    repeats: Option<usize>,
}

/// Each commutative operation doubles the forms of a tree, so the operands of one get no more than this.
const MAX_VARIANTS: usize = 32;

fn is_constant(node: &Node<'_>) -> bool {
    matches!(node.shape, Shape::Int(_) | Shape::Imm(_))
}

/// What tells a tree from others: its shapes and types, and which of its nodes must be the same.
fn fingerprint(tree: &Node<'_>) -> Vec<Print> {
    let nodes = tree.walk();
    let print = |(index, node): (usize, &&Node<'_>)| {
        let repeats = nodes[..index].iter().position(|earlier| node.name.is_some() && earlier.name == node.name);
        Print { shape: node.shape, types: node.types, repeats }
    };
    nodes.iter().enumerate().map(print).collect()
}

/// A tree in each order of its commutative operands, itself first.
fn variants<'a>(model: &Model<'a>, node: &Node<'a>) -> Vec<Node<'a>> {
    let mut all = vec![node.clone()];
    for (index, operand) in node.operands.iter().enumerate() {
        let choices = variants(model, operand);
        let replaced = |tree: &Node<'a>, choice: &Node<'a>| {
            let mut tree = tree.clone();
            tree.operands[index] = choice.clone();
            tree
        };
        all = all
            .iter()
            .flat_map(|tree| choices.iter().map(|choice| replaced(tree, choice)))
            .take(MAX_VARIANTS)
            .collect();
    }
    let is_canonical = |op| model.operations[op].op.moves_constant_right() && is_constant(&node.operands[1]);
    if matches!(node.shape, Shape::Op(op) if model.operations[op].commutative && !is_canonical(op)) {
        all.extend_from_within(..);
        let half = all.len() / 2;
        for tree in &mut all[half..] {
            tree.operands.swap(0, 1);
        }
    }
    all
}

/// A tree in each order of its commutative operands that matches something new.
pub(crate) fn commuted<'a>(model: &Model<'a>, tree: &Node<'a>) -> Vec<Node<'a>> {
    let mut seen = rustc_hash::FxHashSet::default();
    variants(model, tree).into_iter().filter(|tree| seen.insert(fingerprint(tree))).collect()
}

/// The operation whose matcher a tree belongs to. Constants have one, and so have symbols.
pub(crate) fn root(tree: &Node<'_>) -> Shape {
    match tree.shape {
        Shape::Int(_) | Shape::Imm(_) => Shape::Int(0),
        Shape::Symbol(_) => Shape::Symbol(0),
        shape => shape,
    }
}

/// Grows with what the leaves of a tree accept.
fn breadth(model: &Model<'_>, tree: &Node<'_>, samples: &Samples) -> usize {
    /// Above the breadth of any immediate, which counts samples.
    const ANY: usize = 1 << 24;
    let of = |print: Print| match print.shape {
        _ if print.repeats.is_some() => 0,
        Shape::Imm(imm) => samples.breadth(imm),
        Shape::Symbol(ways) => ways.count_ones() as usize,
        Shape::Address(mode) => ANY - if model.modes[mode].is_total() { 1 } else { 2 },
        Shape::Value => ANY,
        _ => 0,
    };
    fingerprint(tree).into_iter().map(of).sum()
}

/// All rows, grouped by their roots, the best first. No part of the order is that of the files.
pub(super) fn ranked<'a>(model: &Model<'a>, samples: &Samples) -> Vec<Row<'a>> {
    let mut rows = Vec::new();
    for (id, pattern) in model.patterns.iter() {
        let size =
            pattern.tree.walk().iter().filter(|node| !matches!(node.shape, Shape::Value | Shape::Address(_))).count();
        let needs = pattern.needs;
        let features = Reverse(needs.without(model.features.baseline).len());
        let merit = Merit { priority: Reverse(pattern.priority), size: Reverse(size), cost: pattern.cost, features };
        rows.extend(commuted(model, &pattern.tree).into_iter().map(|tree| Row { pattern: id, tree, needs, merit }));
    }
    rows.sort_by_cached_key(|row| {
        let types: usize = row.tree.walk().iter().map(|node| node.types.len()).sum();
        (root(&row.tree), row.merit, breadth(model, &row.tree, samples), types, Reverse(fingerprint(&row.tree)))
    });
    for rank in [Rank::BuiltInDerived, Rank::BuiltIn, Rank::OwnDerived, Rank::Own] {
        let is_favoured = |row: &Row<'_>| Rank::of(model, row) >= rank;
        prefer(model, samples, &mut rows, &is_favoured);
        uncover(model, samples, &mut rows, &is_favoured);
    }
    rows
}

/// Who has made a row. The lesser may be newer than the description, so it gives way.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Makeshift,
    BuiltInDerived,
    BuiltIn,
    OwnDerived,
    Own,
}

impl Rank {
    fn of(model: &Model<'_>, row: &Row<'_>) -> Self {
        match (model.patterns.record(row.pattern).layer(), model.patterns[row.pattern].is_derived) {
            (Layer::Prelude, _) => Self::Makeshift,
            (Layer::Own, false) => Self::Own,
            (Layer::Own, true) => Self::OwnDerived,
            (_, false) => Self::BuiltIn,
            (_, true) => Self::BuiltInDerived,
        }
    }
}

/// Whether it is no fault if `other` loses to a row, in a tie or everywhere.
pub(super) fn overrides(model: &Model<'_>, row: &Row<'_>, other: &Row<'_>) -> bool {
    let rank = Rank::of(model, other);
    model.patterns[other.pattern].is_derived || rank == Rank::Makeshift || Rank::of(model, row) > rank
}

/// Moves each favoured row ahead of the others that it ties with.
fn prefer(model: &Model<'_>, samples: &Samples, rows: &mut [Row<'_>], is_favoured: &dyn Fn(&Row<'_>) -> bool) {
    for equals in rows.chunk_by_mut(|a, b| root(&a.tree) == root(&b.tree) && a.merit == b.merit) {
        if equals.iter().all(is_favoured) {
            continue;
        }
        for at in 0..equals.len() {
            let row = &equals[at];
            let gives_way = |other: &Row<'_>| {
                is_favoured(row)
                    && !is_favoured(other)
                    && overlap(model, samples, &other.tree, &row.tree)
                    && ties(model, samples, other, row)
            };
            if let Some(first) = equals[..at].iter().position(gives_way) {
                // The favoured rows in between go along, since they may be narrower than this one.
                equals[first..=at].sort_by_key(|row| !is_favoured(row));
            }
        }
    }
}

/// Moves each favoured row ahead of any other that would leave it nothing to match.
fn uncover(model: &Model<'_>, samples: &Samples, rows: &mut [Row<'_>], is_favoured: &dyn Fn(&Row<'_>) -> bool) {
    for family in rows.chunk_by_mut(|a, b| root(&a.tree) == root(&b.tree)) {
        if family.iter().all(is_favoured) {
            continue;
        }
        for at in 0..family.len() {
            let row = &family[at];
            let hides =
                |other: &Row<'_>| is_favoured(row) && !is_favoured(other) && shadows(model, samples, other, row);
            let Some(first) = family[..at].iter().position(hides) else { continue };
            // The rows that move are `start..end`. They take along each favoured row that comes before one of them.
            let mut start = at;
            let mut end = at + 1;
            while start > first {
                start -= 1;
                let passed = &family[start];
                let competes = |row: &Row<'_>| overlap(model, samples, &passed.tree, &row.tree);
                if !is_favoured(passed) || !family[start + 1..end].iter().any(competes) {
                    family[start..end].rotate_left(1);
                    end -= 1;
                }
            }
        }
    }
}

/// Whether a row that comes first leaves another nothing to match, in any function.
pub(super) fn shadows(model: &Model<'_>, samples: &Samples, first: &Row<'_>, second: &Row<'_>) -> bool {
    second.needs.has_all(first.needs) && covers(model, samples, &first.tree, &second.tree)
}

/// Whether all that matches `narrow` matches `wide` too.
fn covers(model: &Model<'_>, samples: &Samples, wide: &Node<'_>, narrow: &Node<'_>) -> bool {
    has_types_of(wide, narrow) && includes(model, samples, wide, narrow)
}

/// Whether some value matches both trees.
pub(crate) fn overlap(model: &Model<'_>, samples: &Samples, a: &Node<'_>, b: &Node<'_>) -> bool {
    !a.types.and(b.types).is_empty()
        && match (a.shape, b.shape) {
            (Shape::Value, _) | (_, Shape::Value) => true,
            (Shape::Address(mode), _) => {
                model.modes[mode].forms.iter().any(|form| overlap(model, samples, &form.tree, b))
            }
            (_, Shape::Address(_)) | (Shape::Imm(_), Shape::Int(_)) => overlap(model, samples, b, a),
            (Shape::Int(value), Shape::Imm(imm)) => model.imms[imm].accepts(value),
            (Shape::Imm(a), Shape::Imm(b)) => samples.has(a, b, true),
            (Shape::Symbol(a), Shape::Symbol(b)) => a & b != 0,
            _ => a.shape == b.shape && a.operands.iter().zip(&b.operands).all(|(a, b)| overlap(model, samples, a, b)),
        }
}

/// Whether all that matches `narrow` matches `wide` too, types aside.
fn includes(model: &Model<'_>, samples: &Samples, wide: &Node<'_>, narrow: &Node<'_>) -> bool {
    fn pairs<'n, 'a>(wide: &'n Node<'a>, narrow: &'n Node<'a>) -> Vec<(&'n Node<'a>, &'n Node<'a>)> {
        [(wide, narrow)]
            .into_iter()
            .chain(wide.operands.iter().zip(&narrow.operands).flat_map(|(a, b)| pairs(a, b)))
            .collect()
    }
    let pairs = pairs(wide, narrow);
    let accepts = |&(wide, narrow): &(&Node<'_>, &Node<'_>)| match (wide.shape, narrow.shape) {
        (Shape::Value, _) => true,
        (Shape::Address(mode), _) if model.modes[mode].is_total() => true,
        (Shape::Imm(imm), Shape::Int(value)) => model.imms[imm].accepts(value),
        (Shape::Imm(wide), Shape::Imm(narrow)) => !samples.has(narrow, wide, false),
        (Shape::Symbol(wide), Shape::Symbol(narrow)) => narrow & !wide == 0,
        (wide, narrow) => wide == narrow,
    };
    let repeats_alike = |(index, a): (usize, &(&Node<'_>, &Node<'_>))| {
        pairs[..index]
            .iter()
            .filter(|b| a.0.name.is_some() && a.0.name == b.0.name)
            .all(|b| a.1.name.is_some() && a.1.name == b.1.name)
    };
    pairs.iter().all(accepts) && pairs.iter().enumerate().all(repeats_alike)
}

/// Whether each node of `wide` allows all the types of its counterpart in `narrow`.
fn has_types_of(wide: &Node<'_>, narrow: &Node<'_>) -> bool {
    narrow.types.without(wide.types).is_empty()
        && wide.operands.iter().zip(&narrow.operands).all(|(wide, narrow)| has_types_of(wide, narrow))
}

/// Two rows of one merit and one outline tie, unless the first matches strictly less.
pub(super) fn ties(model: &Model<'_>, samples: &Samples, first: &Row<'_>, second: &Row<'_>) -> bool {
    fn same_outline(a: &Node<'_>, b: &Node<'_>) -> bool {
        let is_open = |node: &Node<'_>| matches!(node.shape, Shape::Value | Shape::Address(_));
        is_open(a) == is_open(b) && a.operands.iter().zip(&b.operands).all(|(a, b)| same_outline(a, b))
    }
    let a = &first.tree;
    let b = &second.tree;
    let uses_modes = |tree: &Node<'_>| tree.walk().iter().any(|node| matches!(node.shape, Shape::Address(_)));
    let is_narrower = || {
        !includes(model, samples, a, b) || has_types_of(b, a) && !has_types_of(a, b) || uses_modes(a) && !uses_modes(b)
    };
    first.merit == second.merit && same_outline(a, b) && !(includes(model, samples, b, a) && is_narrower())
}
