//! The long suites. Each has a subcommand that runs all of it, and most have a fixed sample in `tests/`.

pub mod assembler;
pub mod bitcode;
pub mod conform;
pub mod crates;
pub mod csmith;
pub mod debugger;
pub mod flags;
pub mod intrinsics;
pub mod itself;
pub mod languages;
pub mod linker;
pub mod linking;
pub mod listings;
pub mod make;
pub mod mutants;
pub mod newlib;
pub mod packages;
pub mod projects;
pub mod proofs;
pub mod real;
pub mod runtime;
pub mod stress;
pub mod torture;

mod check;
mod extensions;
mod output;

pub use check::{Check, Selection, Verdict, run};
