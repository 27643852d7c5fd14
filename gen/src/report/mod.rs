//! One HTML page about a description, which needs no network.
//!
//! Each section takes a target that has passed its checks, and gives markup. Text gets into that only through
//! `html`, which escapes it.

mod calls;
mod derived;
mod encodings;
mod features;
mod html;
mod operations;
mod records;
mod registers;
mod terms;

use crate::diagnostic::Error;
use crate::generate::{Finished, generate_and_show};
use crate::records::Options;
use html::{Html, element, text};
use std::path::Path;

type Section = fn(&Finished<'_, '_>) -> Html;

const SECTIONS: [(&str, Section); 8] = [
    ("Registers", registers::section),
    ("Features", features::section),
    ("Operations", operations::section),
    ("Derived", derived::section),
    ("Conventions", calls::conventions),
    ("Frame", calls::frame),
    ("Encodings", encodings::section),
    ("Records", records::section),
];

/// Checks the description that `path` starts, and gives a self-contained HTML page about it.
pub fn report(path: &Path, options: &Options) -> Result<String, Error> {
    let mut names = Vec::new();
    let mut links = Html::default();
    let mut body = Html::default();
    generate_and_show(path, options, "::tablesmith", &mut |target| {
        let description = target.model.target.at("Description").text().unwrap_or_default();
        body += element("h1", [text(target.name), text(" "), element("small", [text(description)])]);
        links += element("b", [text(target.name)]);
        for (title, section) in SECTIONS {
            let id = format!("{}-{}", title.to_lowercase(), names.len());
            links += html::with("a", [("href", &*format!("#{id}"))], [text(title)]);
            body += html::with("section", [("id", &*id)], [element("h2", [text(title)]), section(&target)]);
        }
        names.push(target.name.to_owned());
    })?;
    Ok(format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{}</title>\n<style>\n{}</style>\n\
         <nav>{links}<input id=\"search\" type=\"search\" placeholder=\"Search\" aria-label=\"Search\">\
         <button id=\"theme\">Light or dark</button></nav>\n\
         <main>{body}<p id=\"nothing\" hidden>Nothing matches.</p></main>\n<script>\n{}</script>\n</html>\n",
        text(names.join(", ")),
        include_str!("page.css"),
        include_str!("page.js"),
    ))
}
