//! From `.td` files to syntax trees.
//!
//! [`preprocess`] splices a file and all that it includes into one text, and a [`Parser`] parses that. No name
//! is looked up here. A span is a range of the spliced text, and a tree nests no deeper than the limits allow.
//!
//! A statement goes through `outline`, which drops the spellings, `shapes` and `grammar`, which give its pairs,
//! and `tree`.

pub(crate) mod ast;
mod grammar;
mod outline;
mod parse;
pub(crate) mod preprocess;
mod scan;
mod shapes;
mod tree;

pub(crate) use parse::Parser;
