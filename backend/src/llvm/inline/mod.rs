//! Inline assembly: its two strings, the calls that have them, and the intrinsics that name a register.

mod constraints;
mod empty;
mod registers;
mod search;
mod statement;
mod template;

pub(super) use search::{first_template, module_assembly};
