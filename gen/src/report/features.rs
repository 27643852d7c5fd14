//! The named features, and what needs each.

use super::book::Book;
use super::html::{Entry, Html, element, joined, paragraph, text, titled};
use crate::model::table::FeatureId;
use tablesmith_isa::features::FeatureSet;

/// The members of a set that no other implies, each as a link.
pub(super) fn list(book: &Book<'_, '_>, set: FeatureSet) -> Html {
    let features = &book.model.features;
    joined(features.chief(set).map(|id| book.named(features.named.record(id))), ", ")
}

pub(super) fn section(book: &Book<'_, '_>) -> Html {
    let model = book.model;
    let features = &model.features;
    let entry = |id: FeatureId| {
        let own = FeatureSet::of(id.0);
        let record = features.named.record(id);
        let users = model.instructions.iter().filter(|(_, each)| features.chief(each.needs).any(|chief| chief == id));
        let users: Vec<_> = users.map(|(opcode, _)| book.instruction(opcode)).collect();
        let processors = features.processors.iter().filter(|(_, has)| has.has_all(own));
        let processors: Vec<_> = processors.flat_map(|(names, _)| names).copied().collect();
        let baseline = if features.baseline.has_all(own) { ", in the baseline" } else { "" };
        let gist = format!("{} instruction{}{baseline}", users.len(), if users.len() == 1 { "" } else { "s" });
        let users = if users.is_empty() { Html::default() } else { element("code", [joined(users, ", ")]) };
        let body = [
            titled("Implies", list(book, features.named[id].without(own))),
            titled("Processors", text(processors.join(", "))),
            titled("Instructions", users),
            titled("Defined at", book.place(record)),
        ];
        let entry = Entry {
            id: book.home(record).unwrap_or_default(),
            title: text(record.at("Name").text().unwrap_or_default()),
            gist: text(gist),
            aside: text(features.named.name(id)),
            keywords: &processors.join(" "),
            body: Html::from_iter(body),
            ..Entry::default()
        };
        entry.finish()
    };
    if features.named.as_slice().is_empty() {
        return Html::default();
    }
    let note =
        paragraph("A function has those of its processor, or else those of the baseline, and may add or drop any.");
    [note].into_iter().chain(features.named.ids().map(entry)).collect()
}
