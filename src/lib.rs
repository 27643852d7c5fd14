//! A compiler backend whose targets are TableGen descriptions and nothing else.
//!
#![doc = include_str!("../docs/library.md")]
#![warn(missing_docs)]

/// The examples of the JIT's manual run too.
#[cfg(doctest)]
#[doc = include_str!("../docs/jit.md")]
struct JitManual;

mod built_in;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "link")]
pub mod link;

pub use built_in::TARGETS;
pub use tablesmith_backend::*;
#[cfg(feature = "simulator")]
pub use tablesmith_sim as sim;

/// Defines a `main` that is the whole command line, for this crate's own targets.
#[cfg(feature = "cli")]
#[macro_export]
macro_rules! main {
    () => {
        mod generated {
            $crate::targets!();
        }

        fn main() -> ::std::process::ExitCode {
            $crate::cli::main(generated::TARGETS)
        }
    };
}
