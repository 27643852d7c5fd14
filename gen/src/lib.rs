//! Evaluates TableGen, and turns Tablesmith's target descriptions into Rust.
//!
//! A crate with targets of its own calls [`build`] from its `build.rs`. [`generate`] does the same
//! for one description, and [`records`] is the bare language, for emitters of your own.
//!
//! Its version must be that of `tablesmith`, whose tables it writes. What `cargo doc` shows keeps working. Hidden items
//! serve the command of the same version, and change without notice.

#![warn(missing_docs)]

mod blame;
mod build;
mod check;
mod claims;
mod derive;
mod diagnostic;
mod emit;
mod eval;
mod fields;
mod generate;
mod ingredients;
mod json;
mod layers;
mod library;
mod limits;
mod model;
mod prelude;
mod prove;
mod read;
pub mod records;
mod report;
mod source;
mod stack;
mod syntax;

pub use build::{build, build_with};
pub use diagnostic::Error;
pub use generate::{Generated, Loaded, generate, machine};
pub use prove::{Proof, Settings, prove};
pub use report::{report, report_with_verdicts};

/// Where this crate was built from, for the manifests that `tablesmith new` writes.
#[doc(hidden)]
pub const SOURCE: &str = env!("CARGO_MANIFEST_DIR");
