//! Each statement of the description beside the Rust that was made from it.

use super::html::{Html, element, leaf, text};
use crate::generate::Finished;
use crate::records::Record;
use rustc_hash::FxHashMap;

/// The items of generated code, by the place in the description that the comment above each names.
fn items(rust: &str) -> FxHashMap<&str, String> {
    let mut found = FxHashMap::<_, String>::default();
    let mut lines = rust.lines();
    while let Some(heading) = lines.next() {
        // An entry of a table has a plain comment, and an item a doc comment.
        let Some((indent, comment)) = heading.split_once("//") else { continue };
        let Some((source, _)) = comment.trim_start_matches(['/', ' ']).split_once(": `") else { continue };
        let item = found.entry(source).or_default();
        for line in [heading].into_iter().chain(lines.by_ref()).map(|line| line.strip_prefix(indent).unwrap_or(line)) {
            item.extend([line, "\n"]);
            if !line.starts_with([' ', '/']) && line.ends_with([';', '}', ',']) {
                break;
            }
        }
    }
    found
}

pub(super) fn section(&Finished { model, rust, .. }: &Finished<'_, '_>) -> Html {
    let mut items = items(rust);
    // A loop makes several records from one line.
    let mut names = FxHashMap::<_, Vec<_>>::default();
    for record in model.records.defs().filter(|record| !record.is_anonymous()) {
        names.entry(record.source()).or_default().push(record.name());
    }
    let entry = |record: Record<'_>| {
        let source = record.source();
        let rust = items.remove(&*source)?;
        let (file, range) = record.sources().locate(record.statement());
        let start = file.line_at(range.start).1.start;
        let end = file.line_at(range.end.saturating_sub(1).max(range.start)).1.end;
        let title = names.get(&source).map_or(record.kind_name().to_owned(), |names| names.join(", "));
        Some(element(
            "details.item",
            [
                element("summary", [leaf("b", title), text(" "), leaf("small", source)]),
                element("div.beside", [leaf("pre", &file.text[start..end]), leaf("pre", rust)]),
            ],
        ))
    };
    let (prelude, own): (Vec<_>, Vec<_>) = model.records.defs().partition(|record| record.is_in_prelude());
    own.into_iter().chain(prelude).filter_map(entry).collect()
}
