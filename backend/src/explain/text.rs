//! Tables, and lines of the source.

use crate::lines;
use crate::llvm::Listing;

/// Rows of cells, in aligned columns.
pub(super) fn table<const COLUMNS: usize>(rows: &[[String; COLUMNS]]) -> String {
    let widths: [_; COLUMNS] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let mut text = String::new();
    for row in rows {
        let line: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        text += line.trim_end();
        text.push('\n');
    }
    text
}

/// A line of the source.
pub(super) struct Line {
    /// Without the spaces round it.
    pub text: String,
    /// From 1.
    pub number: usize,
}

/// The lines of one function. In bitcode each instruction counts as one.
pub(super) enum Lines<'a> {
    /// The module's text, which each `at` is an offset in.
    Text(&'a [u8]),
    Bitcode(Listing),
}

/// The line that a place is in.
pub(super) fn line_at(lines: &Lines<'_>, at: u32) -> Line {
    match lines {
        Lines::Text(text) => {
            let at = (at as usize).min(text.len());
            let start = lines::line_start(text, at);
            let end = at + lines::line_length(&text[at..]);
            Line {
                text: String::from_utf8_lossy(&text[start..end]).trim().to_owned(),
                number: lines::line_number(text, at),
            }
        }
        Lines::Bitcode(listing) => {
            let (number, text) = listing.instruction(at).unwrap_or((0, "define"));
            Line { text: text.to_owned(), number }
        }
    }
}
