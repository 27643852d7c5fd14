//! What the generator and the engines must agree on, and nothing else.
//!
//! It serves Tablesmith's other crates of the same version, and changes without notice.

pub mod catalog;
pub mod evaluate;
pub mod op;
pub mod operand;
pub mod reach;
pub mod scheme;
pub mod split;
pub mod type_set;
pub mod types;

/// Where this crate was built from, for the manifests that `tablesmith new` writes.
pub const SOURCE: &str = env!("CARGO_MANIFEST_DIR");
