//! The harness that the tests, the long suites and the benchmarks share.
//!
//! It drives the `tablesmith` command from outside, as a user would, and holds the results against
//! clang, LLVM's tools and qemu.

pub mod bare;
pub mod bench;
pub mod cache;
pub mod compiler;
pub mod layers;
pub mod manual;
pub mod outside;
pub mod parallel;
pub mod platform;
pub mod prelude;
pub mod process;
pub mod programs;
pub mod random;
pub mod reference;
pub mod setup;
pub mod shape;
pub mod sources;
pub mod suites;
pub mod trials;
pub mod workspace;

pub use anyhow::{Context, Result, anyhow, bail, ensure};
pub use compiler::Compiler;
/// The seeded generator: `Rng::with_seed(seed)` gives the same numbers on every run.
pub use fastrand::Rng;
pub use platform::Platform;
pub use process::{CommandExt, Outcome};
pub use workspace::root;
