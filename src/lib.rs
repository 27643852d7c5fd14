//! A compiler backend whose targets are TableGen descriptions and nothing else.
//!
//! ```
//! use tablesmith::{Input, Options};
//!
//! for target in tablesmith::TARGETS {
//!     let input = Input::new("answer.ll", "define i32 @answer() { ret i32 42 }")?;
//!     let object = input.compile(target, &Options::default())?.bytes;
//!     assert!(object.starts_with(b"\x7fELF"));
//! }
//! # Ok::<(), tablesmith::Error>(())
//! ```

#![warn(missing_docs)]

#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "cli")]
mod conform;

pub use built_in::TARGETS;
pub use tablesmith_backend::*;

mod built_in {
    crate::targets!();
}

/// Defines `TARGETS`, the targets that this crate's `build.rs` has generated with `tablesmith_gen::build`.
#[macro_export]
macro_rules! targets {
    () => {
        include!(concat!(env!("OUT_DIR"), "/targets.rs"));
    };
}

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
