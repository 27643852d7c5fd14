//! Tests a target by running programs that are generated from its description.
//!
//! It serves the `tablesmith` command of the same version, and changes without notice.
//!
//! ```text
//! tables -> catalog -> encodings, objects, probes                                       -> blame, coverage
//!                   -> plan (operations, library, calls, frames...) -> program -> session -> blame, coverage
//! ```
//!
//! In go a target and the user's commands that link and run. Out comes a message for each fault, at the line of the
//! description that most likely has it, and a summary of what the tests have reached. Two things must hold:
//!
//! - Expected values come from `interpret`, which shares no code with the engines or with the generator's evaluator.
//!   A mistake in a shared one would pass unseen. `probes` holds that evaluator itself against the processor.
//! - The same seed gives the same tests, whatever the number of threads. So each job has its own random numbers.

mod bits;
mod blame;
mod branches;
mod calls;
mod catalog;
mod control;
mod coverage;
#[doc(hidden)]
pub mod encodings;
mod features;
mod float;
mod frames;
mod ingredients;
mod interpret;
mod library;
mod links;
mod mixtures;
mod objects;
mod operations;
mod plan;
mod probes;
mod program;
mod room;
pub mod samples;
mod session;
mod settings;
mod test;
mod tester;
mod tools;
mod values;
mod workers;
mod writer;

pub use settings::Settings;
pub use tester::{Report, conform};
pub use tools::Tool;

/// Where this crate was built from, for the manifests that `tablesmith new` writes.
#[doc(hidden)]
pub const SOURCE: &str = env!("CARGO_MANIFEST_DIR");
