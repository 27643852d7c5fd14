//! One target as plain data: what `read` makes of the records, and what `check`, `emit` and `report` take.
//!
//! - Items of a kind lie in a [`table::Table`], under dense ids. Each keeps its record, which is where a fault in it is
//!   reported.
//! - Every id is that of an item which could be read. A model with faults has fewer items, and no dangling ones.
//! - What the engines evaluate (encodings, terms, conditions, templates) is `isa`'s data, so the checks try the very
//!   thing that runs.

pub(crate) mod calls;
pub(crate) mod described;
pub(crate) mod direct;
pub(crate) mod encoding;
pub(crate) mod features;
pub(crate) mod frame;
pub(crate) mod hardening;
pub(crate) mod host;
pub(crate) mod immediates;
mod inclusion;
pub(crate) mod instructions;
pub(crate) mod library;
pub(crate) mod lowering;
pub(crate) mod meanings;
pub(crate) mod operands;
pub(crate) mod operations;
pub(crate) mod patterns;
pub(crate) mod probes;
pub(crate) mod registers;
mod spelling;
pub(crate) mod table;
mod target;
pub(crate) mod tasks;
pub(crate) mod template;
pub(crate) mod tree;

pub(crate) use target::Model;
