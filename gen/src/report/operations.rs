//! The grid of operations by type.

use super::html::{Html, element, leaf, table, text, with};
use crate::generate::Finished;
use crate::model::lowering::{Callee, Way};
use crate::model::operations::{Operation, Signature};
use crate::model::table::OpId;
use crate::model::tree::Shape;
use std::collections::BTreeSet;
use tablesmith_isa::op::Op;
use tablesmith_isa::scheme::Slot;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

/// How a target does one signature.
struct Cell {
    tag: &'static str,
    word: &'static str,
    /// What it says when pointed at.
    note: String,
}

const EMPTY: Cell = Cell { tag: "td", word: "", note: String::new() };

/// The way of the baseline, with a note of those that other features have.
fn cell(target: &Finished<'_, '_>, signature: Signature) -> Cell {
    let features = &target.model.features;
    let mut cell = way(target, signature);
    let all = target.derived.coverage.legal_by_needs.iter();
    for (&needs, _) in all.filter(|(needs, legal)| !needs.is_empty() && legal.contains(&signature)) {
        cell.note += &format!("\nA pattern with {}", features.show(needs));
        if !features.baseline.has_all(needs) && cell.word != "pattern" {
            cell.tag = "td.pattern";
            cell.word = "by feature";
        }
    }
    cell
}

fn way(Finished { model, derived, .. }: &Finished<'_, '_>, signature: Signature) -> Cell {
    if derived.coverage.legal.contains(&signature) {
        let own = model.patterns.iter().filter(|(_, pattern)| {
            let tree = &pattern.tree;
            tree.shape == Shape::Op(signature.op)
                && tree.types.contains(signature.result)
                && tree.operands.first().is_none_or(|first| first.types.contains(signature.operand))
        });
        let sources: BTreeSet<_> = own.map(|(id, _)| model.patterns.record(id).source()).collect();
        return Cell { tag: "td.pattern", word: "pattern", note: Vec::from_iter(sources).join("\n") };
    }
    let Some(&id) = derived.coverage.lowered.get(&signature) else { return EMPTY };
    let source = model.lowerings.record(id).source();
    match &model.lowerings[id].way {
        Way::Call(function) => Cell { tag: "td.library", word: "library", note: format!("{function}\n{source}") },
        Way::Expand(expansion) => {
            let steps = expansion.steps.iter().map(|step| match step.callee {
                Callee::Op(op) => model.operations.name(op),
                Callee::Library(function) => function,
            });
            let note = format!("{}\n{source}", steps.collect::<Vec<_>>().join(", "));
            Cell { tag: "td.expansion", word: "expansion", note }
        }
    }
}

pub(super) fn section(target: &Finished<'_, '_>) -> Html {
    let model = target.model;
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
                own.next().map_or(EMPTY, |typing| cell(target, Signature::of(op, typing)))
            });
            let cells: Vec<_> = cells.collect();
            let to = if is_conversion { format!(" to {}", result.name()) } else { String::new() };
            let title = leaf("th", format!("{}{to}", model.operations.name(op)));
            let shown = cells.iter().map(|Cell { tag, word, note }| with(tag, [("title", note)], [text(word)]));
            cells.iter().any(|cell| !cell.word.is_empty()).then(|| [title].into_iter().chain(shown).collect())
        };
        results.iter().filter_map(row).collect::<Vec<Html>>()
    };
    let note = "A cell names its lines when pointed at. The engines split or widen what has none, or go lane by lane.";
    let headings = [""].into_iter().chain(columns.iter().map(Type::name));
    Html::from_iter([leaf("p", note), element("div.grid", [table(headings, model.operations.iter().flat_map(rows))])])
}
