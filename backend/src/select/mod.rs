//! Instruction selection: one backward walk, in which a value is selected only if something that
//! was selected reads it from a register.

mod alias;
mod extension;
pub(crate) mod losses;
mod matcher;
mod pattern;
mod selector;
mod walk;

pub use matcher::{Bindings, Bound, Matcher};
pub(crate) use selector::Selection;
