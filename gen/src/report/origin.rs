//! The statements that have made a record, and which of them are the description's.

use super::html::{Html, element, leaf};
use crate::fields::show_line;
use crate::records::Record;
use crate::source::{File, Sources, Span};
use std::ops::Range;

/// The prelude's classes that only give a kind of record its fields. One that builds on them is of its library.
const KINDS: [&str; 15] = [
    "AddressMode",
    "AssemblyInstruction",
    "CallingConv",
    "Expand",
    "Frame",
    "Instruction",
    "InterruptConv",
    "LibraryCall",
    "Lowering",
    "Macro",
    "Moves",
    "Opaque",
    "Pat",
    "PooledValue",
    "Pseudo",
];

/// A multiclass or a class of the prelude, and where a description uses it.
#[derive(Clone, Copy)]
pub(super) struct Maker<'a> {
    pub name: &'a str,
    pub used_at: Span,
}

pub(super) struct Origin<'a> {
    record: Record<'a>,
    pub maker: Option<Maker<'a>>,
}

fn maker(record: Record<'_>) -> Option<Maker<'_>> {
    let sources = record.sources();
    if record.is_in_prelude() {
        let used_at = record.defms().find(|&span| !sources.is_prelude(span))?;
        let (file, range) = sources.locate(used_at);
        let name = file.text[range].split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').next()?;
        return Some(Maker { name, used_at });
    }
    let is_kind = |class: Record<'_>| KINDS.contains(&class.name());
    let of_library =
        |&class: &Record<'_>| class.is_in_prelude() && !is_kind(class) && class.superclasses().any(is_kind);
    record.superclasses().filter(of_library).last().map(|class| Maker { name: class.name(), used_at: record.span() })
}

/// The whole lines of a range.
fn lines(file: &File, range: Range<usize>) -> Range<usize> {
    file.line_at(range.start).1.start..file.line_at(range.end.saturating_sub(1).max(range.start)).1.end
}

/// Where the comment starts whose lines end right before a line.
fn comment_start(file: &File, line_start: usize) -> usize {
    let above = file.text[..line_start].split_inclusive('\n').rev();
    line_start - above.take_while(|line| line.trim_start().starts_with("//")).map(str::len).sum::<usize>()
}

/// The words of some lines of comments.
fn words_of(comment: &str) -> String {
    let words = comment.lines().flat_map(|line| line.trim_start().trim_start_matches(['/', '!']).split_whitespace());
    words.collect::<Vec<_>>().join(" ")
}

/// What the comment at the head of a file says, if a blank line sets it apart.
pub(super) fn heading_of(file: &File) -> String {
    let first = file.text.split("\n\n").next().unwrap_or_default();
    let is_comment = first.lines().all(|line| line.starts_with("//") && !line.contains("---"));
    if is_comment { words_of(first) } else { String::new() }
}

/// The text of a statement with its comment, under its file and line.
fn quote(sources: &Sources, span: Span, is_defm: bool) -> Html {
    let (file, mut range) = sources.locate(span);
    // Only the use of the multiclass is known, so its statement is found by the text.
    if is_defm {
        let start = file.text[..range.start].rfind([';', '{', '}']).map_or(0, |end| end + 1);
        range.start = file.text[start..range.start].rfind("defm").map_or(range.start, |at| start + at);
    }
    let own = lines(file, range);
    let quoted = &file.text[comment_start(file, own.start)..own.end];
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let margin = quoted.lines().filter(|line| !line.is_empty()).map(indent).min().unwrap_or(0);
    let quoted: Vec<_> = quoted.lines().map(|line| line.get(margin..).unwrap_or_default()).collect();
    element("figure.quote", [leaf("figcaption", show_line(sources.line(span))), leaf("pre", quoted.join("\n"))])
}

impl<'a> Origin<'a> {
    pub fn of(record: Record<'a>) -> Self {
        Self { record, maker: maker(record) }
    }

    /// The statement that a reader of the description would say has made it.
    pub fn outermost(&self) -> Span {
        self.record.defms().next_back().unwrap_or(self.record.span())
    }

    /// Its file and line, and those of the `defm` that made it. What the prelude makes has the description's.
    pub fn line(&self) -> String {
        let Some(Maker { used_at, .. }) = self.maker else { return self.record.source() };
        let line = |span| show_line(self.record.sources().line(span));
        match self.outermost() {
            outer if outer == used_at => line(used_at),
            outer => format!("{} from {}", line(used_at), line(outer)),
        }
    }

    /// The same, with the name of what it uses of the prelude.
    pub fn place(&self) -> String {
        self.maker.map_or_else(|| self.line(), |maker| format!("{}, by {}", self.line(), maker.name))
    }

    /// What the comment right above its `def` says.
    pub fn comment(&self) -> String {
        let (file, range) = self.record.sources().locate(self.record.span());
        let start = file.line_at(range.start).1.start;
        words_of(&file.text[comment_start(file, start)..start])
    }

    /// The uses of multiclasses that a reader needs: the outermost, and that of the prelude's.
    fn uses(&self) -> Html {
        let mut spans = Vec::from_iter(self.record.defms().next_back());
        spans.extend(self.maker.filter(|_| self.record.is_in_prelude()).map(|maker| maker.used_at));
        spans.dedup();
        spans.into_iter().map(|span| quote(self.record.sources(), span, true)).collect()
    }

    fn own(&self) -> Html {
        quote(self.record.sources(), self.record.statement(), false)
    }

    /// Its statements, from the outermost `defm` to its own.
    pub fn statements(&self) -> Html {
        Html::from_iter([self.uses(), self.own()])
    }

    /// Those that are the description's.
    pub fn described(&self) -> Html {
        if self.record.is_in_prelude() { self.uses() } else { self.statements() }
    }
}
