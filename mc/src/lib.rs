//! Instructions as bytes and as text.
//!
//! It serves Tablesmith's other crates of the same version, and changes without notice.

pub mod id;
