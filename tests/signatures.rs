//! Random C signatures, with Tablesmith on one side of each call and clang on the other.
//!
//! `cargo xtask signatures` runs thousands more.

use std::process::ExitCode;

use xtask::random::{self, Check, signatures};
use xtask::{Compiler, Result, trials};

fn main() -> Result<ExitCode> {
    let checks: [(&str, Check); _] = [("random_signatures", |run| signatures::check(run, 0..300).success())];
    trials::run(random::trials(&Compiler::at(env!("CARGO_BIN_EXE_tablesmith")), &checks)?)
}
