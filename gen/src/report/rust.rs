//! The items of generated code, by what they were made from.

use super::html::{Html, element, leaf};
use crate::model::table::PatternId;
use rustc_hash::FxHashMap;
use tablesmith_isa::op::Op;

#[derive(Default)]
pub(super) struct Rust<'r> {
    /// In the order of the model's.
    patterns: Vec<String>,
    /// These and the others are by the place in the description that the comment above each names.
    lowerings: FxHashMap<&'r str, Vec<String>>,
    others: FxHashMap<&'r str, String>,
}

impl<'r> Rust<'r> {
    pub fn of(rust: &'r str) -> Self {
        let mut found = Self::default();
        let mut lines = rust.lines();
        while let Some(heading) = lines.next() {
            // An entry of a table has a plain comment, and an item a doc comment.
            let Some((indent, comment)) = heading.split_once("//").filter(|parts| parts.0.trim().is_empty()) else {
                continue;
            };
            let Some(source) = place_in(comment) else { continue };
            let mut item = String::new();
            let mut ty = None;
            for line in
                [heading].into_iter().chain(lines.by_ref()).map(|line| line.strip_prefix(indent).unwrap_or(line))
            {
                item.extend([line, "\n"]);
                ty = ty.or_else(|| line.strip_prefix("pub static ")?.split(' ').nth(1));
                if !line.starts_with([' ', '/']) && line.ends_with([';', '}', ',']) {
                    break;
                }
            }
            match ty {
                Some("Pattern") => found.patterns.push(item),
                Some("LoweringRule") => found.lowerings.entry(source).or_default().push(item),
                _ => *found.others.entry(source).or_default() += &item,
            }
        }
        found
    }

    pub fn of_pattern(&self, id: PatternId) -> &str {
        self.patterns.get(id.0).map_or("", String::as_str)
    }

    /// A loop makes the lowerings of several operations from one place.
    pub fn of_lowering(&self, source: &str, op: Op) -> String {
        let field = format!("op: Op::{op:?},");
        let items = self.lowerings.get(source).into_iter().flatten();
        items.filter(|item| item.contains(&field)).map(String::as_str).collect()
    }

    /// All but patterns and lowerings.
    pub fn of_place(&self, source: &str) -> Option<&str> {
        self.others.get(source).map(String::as_str)
    }
}

/// The place that a comment starts with. The name after it may have gone to the next line.
fn place_in(comment: &str) -> Option<&str> {
    let comment = comment.trim_start_matches(['/', ' ']);
    let place = comment.split_once(": `").map(|parts| parts.0).or_else(|| comment.strip_suffix(':'))?;
    place.ends_with(|last: char| last.is_ascii_digit()).then_some(place)
}

/// Some statements of the description, and then the Rust that was made from them.
pub(super) fn below(statements: Html, rust: &str) -> Html {
    let rust = element("figure.quote", [leaf("figcaption", "Rust"), leaf("pre", rust.trim_end())]);
    Html::from_iter([statements, rust])
}
