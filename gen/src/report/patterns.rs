//! Each pattern, expansion and library call, with its line and its Rust.

use super::book::Book;
use super::html::{Entry, Html, group, paragraph, text, titled};
use super::origin::Origin;
use super::terms::Speller;
use super::{features, proofs, rust, templates};
use crate::model::Model;
use crate::model::lowering::{Callee, Way};
use crate::model::patterns::{Bound, Pattern};
use crate::model::table::{LoweringId, PatternId};
use crate::model::tree::Shape;
use std::collections::{BTreeMap, BTreeSet};

/// What each of a pattern's bindings is called.
fn binding_names(model: &Model<'_>, pattern: &Pattern<'_>) -> Vec<String> {
    let name = |&(name, bound): &(&str, Bound)| match (bound, pattern.tree.find(name).map(|node| node.shape)) {
        (Bound::Part(part), Some(Shape::Address(mode))) => format!("{name}.{}", model.modes[mode].parts[part].name),
        _ => name.to_owned(),
    };
    pattern.bindings.iter().map(name).collect()
}

fn pattern(book: &Book<'_, '_>, id: PatternId) -> Html {
    let model = book.model;
    let pattern = &model.patterns[id];
    let record = model.patterns.record(id);
    let origin = Origin::of(record);
    let names = binding_names(model, pattern);
    let speller = Speller { model, names: names.iter().map(String::as_str).collect() };
    let body = [
        if pattern.is_derived {
            paragraph("No `Pat` says it: it follows from what its instructions do.")
        } else {
            Html::default()
        },
        titled("Becomes", templates::lines(book, &speller, &pattern.body)),
        titled("Needs", features::list(book, pattern.needs)),
        rust::below(origin.statements(), book.rust.of_pattern(id)),
        titled("Claims", proofs::of_pattern(book, id)),
    ];
    let entry = Entry {
        id: book.pattern_id(id),
        title: text(model.spell(&pattern.tree)),
        gist: text(templates::outline(book, &pattern.body)),
        aside: text(origin.place()),
        body: Html::from_iter(body),
        ..Entry::default()
    };
    entry.finish()
}

/// The operations of an expansion, or the function of a library call.
pub(super) fn outline(model: &Model<'_>, id: LoweringId) -> String {
    match &model.lowerings[id].way {
        Way::Call(function) => format!("calls {function}"),
        Way::Expand(expansion) => {
            let steps = expansion.steps.iter().map(|step| match step.callee {
                Callee::Op(op) => model.operations.name(op),
                Callee::Library(function) => function,
            });
            format!("expands into {}", steps.collect::<Vec<_>>().join(", "))
        }
    }
}

pub(super) fn section(book: &Book<'_, '_>) -> Html {
    let model = book.model;
    let mut by_operation = BTreeMap::<_, Html>::new();
    for (id, own) in model.patterns.iter() {
        let op = if let Shape::Op(op) = own.tree.shape { Some(op) } else { None };
        *by_operation.entry(op).or_default() += pattern(book, id);
    }
    let mut uses = BTreeMap::<_, Vec<_>>::new();
    for (&signature, &id) in &book.derived.coverage.lowered {
        uses.entry(id).or_default().push(signature);
    }
    for (id, signatures) in uses {
        let record = model.lowerings.record(id);
        let origin = Origin::of(record);
        let op = signatures[0].op;
        let types: BTreeSet<_> = signatures.iter().map(|signature| signature.result).collect();
        let types: Vec<_> = types.into_iter().map(|ty| ty.name()).collect();
        let rust = book.rust.of_lowering(&record.source(), model.operations[op].op);
        let body = [rust::below(origin.statements(), &rust), titled("Claims", proofs::of_record(book, record))];
        let entry = Entry {
            id: &book.lowerings[&id],
            title: text(format!("{} to {}", model.operations.name(op), types.join(", "))),
            gist: text(outline(model, id)),
            aside: text(origin.place()),
            body: Html::from_iter(body),
            ..Entry::default()
        };
        *by_operation.entry(Some(op)).or_default() += entry.finish();
    }
    let mut page = paragraph("The code for each operation. `%0`, `%1` and so on are new registers.");
    for (op, entries) in by_operation {
        let title = op.map_or("Constants and symbols", |op| model.operations.name(op));
        page += group(&book.id("patterns", title), title, "", entries);
    }
    page
}
