//! The static linker.
//!
//! In go objects, archives and scripts. Out comes an executable, a raw image or Intel HEX, and a map. All that it knows
//! of a processor is in a [`Machine`](tablesmith_isa::machine::Machine). `pipeline.rs` lists the passes.
//!
//! What must hold:
//! - Any input ends in an output or a message, within the bounds of `limits`.
//! - It reads the files that its options name, and what a script names within its own folder or a library folder.
//! - Symbols are resolved as lld resolves them, and scripts have the language of GNU ld.
//!
//! Use it as `tablesmith::link`. What that shows keeps working, and all else here changes without notice.

#![warn(missing_docs)]

mod code;
mod collect;
mod cuts;
mod elf;
mod error;
mod evaluate;
mod files;
mod frames;
mod layout;
mod limits;
mod options;
mod outputs;
mod pipeline;
mod plan;
mod program;
mod properties;
mod provide;
mod read;
mod regions;
mod relocate;
mod resolve;
mod rules;
mod script;
mod segments;
mod select;
mod tables;
mod write;

pub use error::Error;
pub use options::{Format, Input, Linked, Options, Strip};
pub use pipeline::link;

/// Where this crate was built from, for the manifests that `tablesmith new` writes.
#[doc(hidden)]
pub const SOURCE: &str = env!("CARGO_MANIFEST_DIR");
