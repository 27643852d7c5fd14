//! Runs the grammar over a spliced text, statement by statement, and words its errors.

use super::ast::Statement;
use super::grammar::{self, Children, Node, Rule, describe};
use super::outline::Outline;
use super::shapes::Shapes;
use super::tree;
use crate::diagnostic::{Diagnostic, Result};
use crate::source::Span;
use bumpalo::Bump;
use pest::error::{ErrorVariant, InputLocation};

/// Yields the top-level statements of a spliced text, one at a time.
#[derive(Default)]
pub(crate) struct Parser<'s> {
    text: &'s str,
    /// Where the current statement starts.
    base: usize,
    outline: Outline,
    /// Where in that the current statement starts.
    position: usize,
    shapes: Shapes,
    nodes: Vec<Node>,
    /// Holds the tree of the current statement.
    arena: Bump,
    /// It may have gone on within a block, whose `}` is then no new fault.
    is_recovering: bool,
}

impl<'s> Parser<'s> {
    pub fn new(text: &'s str) -> Self {
        Self { text, ..Self::default() }
    }

    /// The next statement, or its syntax error.
    ///
    /// After an error, it goes on at the next line that starts with a statement's keyword.
    pub fn next_statement(&mut self) -> Option<Result<Statement<'_>>> {
        if self.position == self.outline.text.len() {
            self.outline.advance(self.text, self.base.max(self.outline.end));
            self.position = 0;
        }
        self.base = self.outline.offset(self.position);
        let rest = Some(&self.outline.text[self.position..]).filter(|rest| !rest.is_empty())?;
        self.nodes.clear();
        // An outline is abridged only once, and an error is sought in the whole of it.
        let is_parsed = self.position == 0 && self.shapes.parse(rest, &mut self.nodes).is_some();
        if !is_parsed && let Err(error) = grammar::parse(rest, self.position, &mut self.nodes) {
            let (at, error) = self.syntax_error(&error);
            let is_left_over = self.is_recovering && rest.starts_with('}');
            self.base = self.next_start(at.max(self.base + 1));
            self.position = self.outline.spans.partition_point(|span| (span.start as usize) < self.base);
            self.is_recovering = true;
            return Some(Err(if is_left_over { Diagnostic::already_reported() } else { error }));
        }
        let pair = Children(&self.nodes).one();
        self.position = pair.range().end;
        self.arena.reset();
        Some(tree::build(self.text, &self.outline, pair, &self.arena))
    }

    /// The offset of the first line from here on that starts with a statement's keyword.
    fn next_start(&self, from: usize) -> usize {
        const STARTS: [&str; 7] = ["def ", "defm ", "defvar ", "class ", "multiclass ", "foreach ", "let "];
        let from = self.text.floor_char_boundary(from - 1);
        let mut lines = self.text[from..].match_indices('\n').map(|(at, _)| from + at + 1);
        lines.find(|&at| STARTS.iter().any(|start| self.text[at..].starts_with(start))).unwrap_or(self.text.len())
    }

    /// The offset at which parsing failed, and the message.
    fn syntax_error(&self, error: &pest::error::Error<Rule>) -> (usize, Diagnostic) {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        let at = self.outline.offset(self.position + at).min(self.text.len() - 1);
        let ErrorVariant::ParsingError { positives, .. } = &error.variant else {
            return (
                self.text.len(),
                Diagnostic::new(Span::new(self.base, self.base + 1), "this statement nests too deeply"),
            );
        };
        let mut expected: Vec<_> = positives.iter().map(|&rule| describe(rule)).collect();
        expected.retain(|text| !text.is_empty());
        expected.sort_unstable();
        expected.dedup();
        let message = match expected.split_last() {
            None => "this cannot stand here".to_owned(),
            Some((last, [])) => format!("expected {last}"),
            Some((last, others)) => format!("expected {} or {last}", others.join(", ")),
        };
        // What is missing at the end of a line is shown there, rather than at the next token.
        let before = self.text[..self.text.floor_char_boundary(at)].trim_end().len();
        let is_cut_short = before > self.base
            && (at + 1 == self.text.len()
                || self.text[before..].trim_start_matches(' ').starts_with('\n') && expected.contains(&"`;`"));
        let place = if is_cut_short { Span::new(before, before) } else { Span::new(at, at + 1) };
        (at, Diagnostic::new(place, message))
    }
}
