//! Each statement of the description with the Rust that was made from it.

use super::book::Book;
use super::html::{Entry, Html, group, paragraph, text};
use super::origin::Origin;
use super::rust;
use crate::fields::show_line;
use crate::records::Record;
use rustc_hash::FxHashMap;

/// A loop may make hundreds of records, of which a line shows so many.
const MAX_NAMES: usize = 6;

pub(super) fn section(book: &Book<'_, '_>) -> Html {
    let records = book.model.records;
    let mut names = FxHashMap::<_, Vec<_>>::default();
    let mut firsts = Vec::new();
    for record in records.defs() {
        let own = names.entry(record.source()).or_insert_with(|| {
            firsts.push(record);
            Vec::new()
        });
        own.extend((!record.is_anonymous()).then(|| record.name()));
    }
    let entry = |&record: &Record<'_>| {
        let source = record.source();
        let origin = Origin::of(record);
        let (shown, others) = names[&source].split_at(names[&source].len().min(MAX_NAMES));
        let entry = Entry {
            id: book.statement_id(&source)?,
            title: text(if shown.is_empty() { record.kind_name().to_owned() } else { shown.join(", ") }),
            gist: text(if others.is_empty() { String::new() } else { format!("and {} more", others.len()) }),
            aside: text(origin.place()),
            keywords: &others.join(" "),
            body: rust::below(origin.statements(), book.rust.of_place(&source)?),
            ..Entry::default()
        };
        Some(entry.finish())
    };
    let file = |&record: &Record<'_>| {
        let span = Origin::of(record).outermost();
        let line = show_line(records.sources.line(span));
        (records.sources.is_prelude(span), line.rsplit_once(':').map_or(String::new(), |parts| parts.0.to_owned()))
    };
    firsts.sort_by_cached_key(file);
    let mut page = paragraph("Each statement with the Rust that is made from it. Patterns have theirs with them.");
    for own in firsts.chunk_by(|a, b| file(a) == file(b)) {
        let name = file(&own[0]).1;
        page += group(&book.id("records", &name), &name, "", own.iter().filter_map(entry).collect());
    }
    page
}
