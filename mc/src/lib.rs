//! Instructions as bytes and as text.
//!
//! Whoever makes code hands over a [`stream::Stream`] of instructions, bundles, labels, data and pool entries.
//! [`layout`] expands its macros, relaxes its branches and makes a [`fragment::Fragment`] of it. An [`object::Object`]
//! gathers fragments and variables into an ELF file, and [`text`] prints the same as assembly.
//!
//! All that it knows of a processor, the byte order and the size of an address included, is in a
//! [`Machine`](tablesmith_isa::machine::Machine).
//!
//! It serves Tablesmith's other crates of the same version, and changes without notice.

pub mod data;
pub mod fields;
pub mod fragment;
pub mod id;
pub mod layout;
pub mod leb128;
pub mod memo;
pub mod object;
pub mod section;
pub mod stream;
pub mod symbol;
pub mod text;
pub mod unwind;
pub mod verbatim;

/// Where this crate was built from, for the manifests that `tablesmith new` writes.
#[doc(hidden)]
pub const SOURCE: &str = env!("CARGO_MANIFEST_DIR");
