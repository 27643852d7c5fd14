//! A program against version 0.1 that calls or names every item which its `cargo doc` shows.
//!
//! The lists of variants, fields and traits are that version's, whole.

#![allow(unsafe_code, reason = "it calls the code that it compiles")]

mod builder;
mod compiling;
mod generator;
mod stack_maps;
mod traits;

// Expanding either would compile every built-in target again. `tests/released/src` and `examples/rv32` expand them.
#[allow(unused_imports)]
use tablesmith::{main as _, targets as _};

const _: fn(&[&'static tablesmith::Target]) -> std::process::ExitCode = tablesmith::cli::main;

fn host() -> &'static tablesmith::Target {
    tablesmith::TARGETS.iter().find(|target| target.is_host()).expect("a built-in target serves this machine")
}
