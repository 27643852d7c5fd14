//! Random C signatures, with Tablesmith on one side of each call and the outside compiler on the other.
//!
//! `cargo xtask signatures` runs thousands more.

use std::process::ExitCode;

use xtask::random::{self, Check, signatures};
use xtask::{Compiler, Result, trials};

fn main() -> Result<ExitCode> {
    let checks: [(&str, Check); _] = [
        // Enough for every vector of C to be returned once.
        ("random_signatures", |run| signatures::check(run, run.share(0..375)).success()),
        ("x86_64::bare_vectors", |run| signatures::check_bare_vectors(run, "ccc")),
        ("x86_64::bare_vectors_for_windows", |run| signatures::check_bare_vectors(run, "win64cc")),
        ("aarch64::bare_vectors", |run| signatures::check_bare_vectors(run, "ccc")),
        ("hexagon::bare_vectors", |run| signatures::check_bare_vectors(run, "ccc")),
    ];
    trials::run(random::trials(&Compiler::at(env!("CARGO_BIN_EXE_tablesmith")), &checks)?)
}
