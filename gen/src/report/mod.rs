//! One HTML page about a description, which needs no network: a manual of the processor, and of its compiler.
//!
//! Each section takes the [`Book`] of a target that has passed its checks, and gives markup.
//!
//! - Text gets into markup only through `html`, which escapes it. The script holds nothing of a description.
//! - Ids are made of names wherever there are any, so that a link outlasts changes to the description.

mod book;
mod calls;
mod derived;
mod diagram;
mod encodings;
mod features;
mod html;
mod instructions;
mod library;
mod opcodes;
mod operands;
mod operations;
mod origin;
mod overview;
mod patterns;
mod proofs;
mod pseudocode;
mod records;
mod registers;
mod rust;
mod syntax;
mod templates;
mod terms;

use crate::diagnostic::Error;
use crate::generate::generate_and_show;
use crate::records::Options;
use book::Book;
use html::{Html, element, leaf, link, text};
use std::path::Path;

type Section = (&'static str, fn(&Book<'_, '_>) -> Html);

/// A section with nothing to show is left out.
const PARTS: [(&str, &[Section]); 2] = [
    (
        "Processor",
        &[
            ("Overview", overview::section),
            ("Registers", registers::section),
            ("Instructions", instructions::section),
            ("Operands", operands::section),
            ("Encodings", encodings::section),
            ("Opcodes", opcodes::section),
            ("Features", features::section),
            ("Conventions", calls::conventions),
            ("Frame", calls::frame),
        ],
    ),
    (
        "Compiler",
        &[
            ("Operations", operations::section),
            ("Patterns", patterns::section),
            ("Derived", derived::section),
            ("Library", library::section),
            ("Proofs", proofs::section),
            ("Records", records::section),
        ],
    ),
];

/// Checks the description that `path` starts, and gives a self-contained HTML page about it.
pub fn report(path: &Path, options: &Options) -> Result<String, Error> {
    report_with_verdicts(path, options, None)
}

/// As [`report`], with the verdicts that `prove` has kept in a folder.
#[doc(hidden)]
pub fn report_with_verdicts(path: &Path, options: &Options, verdicts: Option<&Path>) -> Result<String, Error> {
    let mut names = Vec::new();
    let mut contents = Html::default();
    let mut body = Html::default();
    generate_and_show(path, options, "::tablesmith", &mut |target| {
        let book = Book::new(&target, names.len(), verdicts);
        for (part, sections) in PARTS {
            contents += leaf("b", if names.is_empty() { part.to_owned() } else { format!("{part}: {}", target.name) });
            for (title, section) in sections {
                let content = section(&book);
                if !content.is_empty() {
                    let id = book.section_id(title);
                    contents += link(&id, text(title));
                    body += html::section(&id, title, content);
                }
            }
        }
        names.push(target.name.to_owned());
    })?;
    let title = text(names.join(", "));
    let contents = element("div", [contents]);
    Ok(format!(
        r##"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{}</style>
<script>
{}</script>
<header><h1>{title}</h1>
<input id="search" type="search" placeholder="Search ( / )" aria-label="Search" autocomplete="off" spellcheck="false">
<button id="theme" type="button" aria-pressed="false">Dark</button></header>
<nav aria-label="Contents">{contents}</nav>
<main><p id="found" role="status"></p>{body}</main>
</html>
"##,
        include_str!("page.css"),
        include_str!("page.js"),
    ))
}
