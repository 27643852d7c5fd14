//! Linker scripts, in GNU ld's language.
//!
//! In goes text. Out come the statements of [`syntax::Script`], each with its place. A command that is not honoured is
//! refused by its name, but for those that only repeat what the objects say.

mod cursor;
mod expression;
pub mod glob;
pub mod parse;
mod selection;
pub mod syntax;
