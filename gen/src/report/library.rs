//! What the prelude's multiclasses and classes have made, by the line of the description that uses each.

use super::book::Book;
use super::html::{Entry, Html, element, leaf, link, paragraph, table, text};
use super::origin::Origin;
use super::{patterns, templates};
use crate::eval::ids::RecordId;
use crate::layers::Layer;
use crate::model::frame::Step;
use crate::model::registers::Move;
use crate::records::Record;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// One thing that was made.
struct Made {
    kind: &'static str,
    name: Html,
    detail: String,
}

/// Whether it is code that the prelude offers to every description, without a line there.
fn is_unasked(record: Record<'_>) -> bool {
    record.layer() == Layer::Prelude && (record.is_a("Pat") || record.is_a("Instruction"))
}

/// What each record has become in the model.
fn products<'a>(book: &Book<'_, 'a>) -> FxHashMap<RecordId, Vec<Made>> {
    let model = book.model;
    let mut all = FxHashMap::<_, Vec<_>>::default();
    let mut add = |record: Record<'a>, made: &dyn Fn() -> Made| {
        if Origin::of(record).maker.is_some() || is_unasked(record) {
            all.entry(record.id).or_default().push(made());
        }
    };
    for (opcode, instruction) in model.instructions.iter() {
        let outlines = || instruction.cases.iter().map(|case| templates::outline(book, case.body)).collect::<Vec<_>>();
        let kind = if instruction.is_macro() { "macro" } else { "instruction" };
        let made = || Made { kind, name: book.instruction(opcode), detail: outlines().join(", or ") };
        add(model.instructions.record(opcode), &made);
    }
    for (id, pattern) in model.patterns.iter() {
        add(model.patterns.record(id), &|| {
            let name = link(book.pattern_id(id), text(model.spell(&pattern.tree)));
            Made { kind: "pattern", name, detail: templates::outline(book, &pattern.body) }
        });
    }
    for (id, lowering) in model.lowerings.iter() {
        let record = model.lowerings.record(id);
        let operation = lowering.signatures.first().map_or("", |signature| model.operations.name(signature.op));
        let name = || book.leading_to(record, text(operation));
        add(record, &|| Made { kind: "lowering", name: name(), detail: patterns::outline(model, id) });
    }
    for step in Step::ALL.into_iter().filter(|&step| !model.frame.step(step).is_empty()) {
        add(model.frame_record, &|| {
            let cases: Vec<_> = model.frame.step(step).iter().map(|case| templates::outline(book, case.body)).collect();
            let name = book.leading_to(model.frame_record, text(step.field()));
            Made { kind: "frame step", name, detail: cases.join(", or ") }
        });
    }
    for &(class, record) in &model.moves {
        let Some(moves) = &model.classes[class].moves else { continue };
        for kind in Move::ALL.into_iter().filter(|&kind| !moves.of(kind).is_empty()) {
            let name = || book.leading_to(record, text(kind.field()));
            add(record, &|| Made { kind: "move", name: name(), detail: templates::outline(book, moves.of(kind)) });
        }
    }
    for (id, mode) in model.modes.iter() {
        let record = model.modes.record(id);
        let forms = || mode.forms.iter().map(|form| model.spell(&form.tree)).collect::<Vec<_>>().join(", or ");
        add(record, &|| Made { kind: "address mode", name: book.named(record), detail: forms() });
    }
    for convention in &model.conventions {
        let name = || book.leading_to(convention.record, text(convention.keyword));
        add(convention.record, &|| Made {
            kind: "convention",
            name: name(),
            detail: format!("cc {}", convention.number),
        });
    }
    all
}

/// As "2 macros, 1 pattern".
fn tally(made: &[Made]) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    made.iter().for_each(|each| *counts.entry(each.kind).or_default() += 1);
    let count = |(kind, count)| format!("{count} {kind}{}", if count == 1 { "" } else { "s" });
    counts.into_iter().map(count).collect::<Vec<_>>().join(", ")
}

fn entry(book: &Book<'_, '_>, title: &str, place: String, above: Html, made: Vec<Made>) -> Html {
    let gist = if made.is_empty() { "nothing that is used".to_owned() } else { tally(&made) };
    let row =
        |Made { kind, name, detail }| element("tr", [leaf("th", kind), element("td", [name]), leaf("td", detail)]);
    let rows = element("div.code", [table(["Kind", "Made", "Of"], made.into_iter().map(row))]);
    let entry = Entry {
        id: &book.id("library", title),
        title: text(title),
        gist: text(gist),
        aside: text(place),
        body: Html::from_iter([above, rows]),
        ..Entry::default()
    };
    entry.finish()
}

pub(super) fn section(book: &Book<'_, '_>) -> Html {
    let mut products = products(book);
    let mut lines = BTreeMap::new();
    let mut unasked = Vec::new();
    for record in book.model.records.defs() {
        let origin = Origin::of(record);
        let made = products.remove(&record.id);
        let Some(maker) = origin.maker else {
            unasked.extend(made.into_iter().flatten());
            continue;
        };
        let line = lines.entry((origin.outermost(), maker.used_at)).or_insert((origin, maker.name, Vec::new()));
        // Code that is not in the model has given way to other code, or needs a feature.
        let is_code = ["Pat", "Instruction", "Lowering"].iter().any(|class| record.is_a(class));
        let other = || Made { kind: "record", name: book.named(record), detail: String::new() };
        line.2.extend(made.unwrap_or_else(|| Vec::from_iter((!is_code).then(other))));
    }
    let of_line = |(origin, name, made): (Origin<'_>, _, _)| entry(book, name, origin.line(), origin.described(), made);
    let mut entries: Html = lines.into_values().map(of_line).collect();
    if !unasked.is_empty() {
        let note = paragraph("The prelude makes these for any description that has no code of its own for them.");
        entries += entry(book, "Unasked", "no line".to_owned(), note, unasked);
    }
    let note = "The description does not write these out. Its lines here use multiclasses and classes of the prelude.";
    if entries.is_empty() { entries } else { Html::from_iter([paragraph(note), entries]) }
}
