//! From `.td` files to syntax trees.

pub(crate) mod ast;
pub(crate) mod parse;
pub(crate) mod preprocess;
