//! From `.td` files to syntax trees.
//!
//! [`preprocess`] splices a file and all that it includes into one text, and [`statements`] parses that. No name
//! is looked up here. A span is a range of the spliced text, and a tree nests no deeper than the limits allow.

pub(crate) mod ast;
mod grammar;
mod outline;
mod parse;
pub(crate) mod preprocess;
mod scan;

use crate::diagnostic::Result;
use ast::Statement;

/// Each top-level statement, or its syntax error.
pub(crate) fn statements(text: &str) -> impl Iterator<Item = Result<Statement<'_>>> {
    let mut parser = parse::Parser::new(text);
    std::iter::from_fn(move || parser.next_statement())
}
