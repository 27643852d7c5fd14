//! Tablesmith's generic engines: from LLVM IR to machine code, for any generated [`Target`].
//!
//! Nothing here knows a processor. Start at [`Input`].
//!
//! Use it through the crate `tablesmith`. What `cargo doc` shows keeps working. Hidden items serve generated code and
//! Tablesmith's other crates of the same version, and change without notice.

#![warn(missing_docs)]

#[cfg(feature = "assembly")]
pub mod assembly;
pub mod builder;
mod compile;
mod convention;
mod debug;
mod dwarf;
mod emit;
mod environment;
mod error;
#[cfg(feature = "inspect")]
#[doc(hidden)]
pub mod explain;
mod frame;
mod improve;
mod ir;
pub mod jit;
mod legalize;
mod lines;
mod llvm;
mod mir;
mod node;
mod notes;
mod options;
mod pipeline;
mod prepare;
mod program;
mod regalloc;
mod schedule;
mod select;
pub mod stackmap;
#[doc(hidden)]
#[allow(missing_docs, reason = "it is public for generated code alone")]
pub mod tables;
mod tighten;
mod workers;

pub use compile::Input;
pub use error::Error;
#[doc(hidden)]
pub use llvm::Skeleton;
pub use options::{FileType, FrameSize, Options, Output, Pass, RelocationModel};
pub use tables::Target;

/// Where this crate was built from, for the manifests that `tablesmith new` writes.
#[doc(hidden)]
pub const SOURCE: &str = env!("CARGO_MANIFEST_DIR");
