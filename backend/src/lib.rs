//! Tablesmith's generic engines: from LLVM IR to machine code, for any generated [`Target`].
//!
//! Nothing here knows a processor. Start at [`Input`].

#![warn(missing_docs)]

mod call;
mod compile;
mod emit;
mod error;
mod frame;
mod id;
mod ir;
mod legalize;
mod llvm;
mod mir;
mod options;
mod pipeline;
mod prepare;
mod program;
mod regalloc;
mod select;
pub mod stackmap;
#[doc(hidden)]
#[allow(missing_docs, reason = "it is public for generated code alone")]
pub mod tables;

pub use compile::Input;
pub use error::Error;
pub use options::{FileType, Options, Output, Pass, RelocationModel};
pub use tables::Target;
