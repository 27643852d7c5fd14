//! Instructions as bytes and as text.
//!
//! It serves Tablesmith's other crates of the same version, and changes without notice.

pub mod id;

/// Where this crate was built from, for the manifests that `tablesmith new` writes.
pub const SOURCE: &str = env!("CARGO_MANIFEST_DIR");
