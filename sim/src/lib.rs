//! Runs a static executable by what its processor's description says that instructions do.
//!
//! In go the bytes of an ELF file. Out comes its exit status, or a [`Fault`]. Start at [`Simulator`].
//!
//! What must hold:
//! - Nothing here knows a processor. An instruction does what its `Does` says, and one without is a fault.
//! - Both speeds run the same steps, and a program cannot tell which has run one.
//! - Whatever a program does, it reaches nothing of the host that it was not given.
//!
//! Use it as `tablesmith::sim`. What `cargo doc` shows keeps working, and hidden items change without notice.

#![warn(missing_docs)]

// `decode` and `specialize` turn bytes into a `step`, which `code` keeps. `evaluate` runs one, and `jit` compiles many.
// Both work on the `arena`, of which `layout` has the registers and `memory` the pages.
mod arena;
mod code;
mod debugger;
mod decode;
mod elf;
mod error;
mod evaluate;
mod host;
mod jit;
mod layout;
mod memory;
mod options;
mod simulator;
mod specialize;
mod start;
mod statistics;
mod step;
mod twins;

pub use debugger::Parting;
pub use error::{Cause, Error, Fault};
pub use options::{Options, Streams};
pub use simulator::Simulator;
pub use statistics::Statistics;

/// Where this crate was built from, for the manifests that `tablesmith new` writes.
#[doc(hidden)]
pub const SOURCE: &str = env!("CARGO_MANIFEST_DIR");
