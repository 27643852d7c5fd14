//! The grid of operations by type. Each cell leads to its pattern, its expansion or its library call.

use super::book::Book;
use super::html::{Html, element, link, paragraph, row, table, text};
use crate::model::lowering::Way;
use crate::model::operations::{Operation, Signature};
use crate::model::patterns::Pattern;
use crate::model::table::{OpId, PatternId};
use crate::model::tree::{Node, Shape};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use tablesmith_isa::op::Op;
use tablesmith_isa::scheme::Slot;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

/// Of the patterns for a signature, the one that asks least of its operands, and so stands behind all others.
fn plainest(book: &Book<'_, '_>, candidates: &[PatternId], signature: Signature) -> Option<PatternId> {
    let model = book.model;
    let applies = |tree: &Node<'_>| {
        let has_operand = tree.operands.first().is_none_or(|first| first.types.contains(signature.operand));
        tree.types.contains(signature.result) && has_operand
    };
    let demands = |pattern: &Pattern<'_>| {
        let is_demand = |node: &&&Node<'_>| match node.shape {
            Shape::Value => false,
            Shape::Address(mode) => !model.modes[mode].is_total(),
            _ => true,
        };
        pattern.tree.walk().iter().filter(is_demand).count()
    };
    let rank = |&id: &PatternId| {
        let pattern = &model.patterns[id];
        let beyond = pattern.needs.without(model.features.baseline).len();
        (demands(pattern), beyond, pattern.also.is_some(), Reverse(pattern.priority), pattern.cost)
    };
    candidates.iter().copied().filter(|&id| applies(&model.patterns[id].tree)).min_by_key(rank)
}

/// The way of the baseline, unless only a feature brings a pattern.
fn cell(book: &Book<'_, '_>, candidates: &[PatternId], signature: Signature) -> Html {
    let coverage = &book.derived.coverage;
    let shown = |tag, id: &str, word| element(tag, [link(id, text(word))]);
    let pattern = |word, tag| plainest(book, candidates, signature).map(|id| shown(tag, book.pattern_id(id), word));
    if coverage.legal.contains(&signature) {
        return pattern("pattern", "span.pattern").unwrap_or_default();
    }
    let lowered = coverage.lowered.get(&signature).map(|id| match book.model.lowerings[*id].way {
        Way::Call(_) => shown("span.library", &book.lowerings[id], "library"),
        Way::Expand(_) => shown("span.expansion", &book.lowerings[id], "expansion"),
    });
    let has_feature = coverage.legal_by_needs.values().any(|legal| legal.contains(&signature));
    lowered.into_iter().chain(has_feature.then(|| pattern("by feature", "span.feature")).flatten()).collect()
}

pub(super) fn section(book: &Book<'_, '_>) -> Html {
    let model = book.model;
    let mut patterns = FxHashMap::<_, Vec<_>>::default();
    for (id, pattern) in model.patterns.iter() {
        patterns.entry(pattern.tree.shape).or_default().push(id);
    }
    let is_shown = |ty: Type| ty != Type::VOID && ty.is_simple() && (!ty.is_vector() || model.legal.contains(ty));
    let columns = Types::ALL.filter(is_shown);
    // An operation has a row for each type of its second variable, and a column for each of its first.
    let rows = |(op, operation): (OpId, &Operation<'_>)| {
        let variable = |typing: &[Type], index| {
            let mut slots = [&operation.scheme.result].into_iter().chain(&operation.scheme.operands);
            slots.position(|&slot| slot == Slot::Variable(index)).map(|place| typing[place])
        };
        let is_conversion =
            operation.scheme.result == Slot::Variable(1) && model.operations[op].op != Op::Extractelement;
        let candidates = patterns.get(&Shape::Op(op)).map_or(&[][..], Vec::as_slice);
        let typings: Vec<_> = operation.scheme.typings().collect();
        let results =
            if is_conversion { operation.scheme.variables[1].filter(is_shown) } else { Types::of(Type::VOID) };
        let row = |result: Type| {
            let is_in_row = |typing: &&Vec<Type>| !is_conversion || typing[0] == result;
            let cells = columns.iter().map(|ty| {
                let mut own = typings
                    .iter()
                    .filter(is_in_row)
                    .filter(|typing| variable(typing, 0).unwrap_or(model.pointer) == ty);
                own.next().map_or(Html::default(), |typing| cell(book, candidates, Signature::of(op, typing)))
            });
            let cells: Vec<_> = cells.collect();
            let to = if is_conversion { format!(" to {}", result.name()) } else { String::new() };
            let title = format!("{}{to}", model.operations.name(op));
            cells.iter().any(|cell| !cell.is_empty()).then(|| row(&book.id("operation", &title), text(&title), cells))
        };
        results.iter().filter_map(row).collect::<Vec<Html>>()
    };
    let note = "A cell leads to its line and its Rust. Of several patterns it leads to the plainest, and the others \
                stand beside that. The engines split or widen what has none, or go lane by lane.";
    let headings = [""].into_iter().chain(columns.iter().map(Type::name));
    Html::from_iter([paragraph(note), element("div.grid", [table(headings, model.operations.iter().flat_map(rows))])])
}
