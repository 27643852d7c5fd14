//! Random statements of inline assembly, under register pressure. `cases/assembly` has each feature by itself.
//!
//! `cargo xtask inline` runs thousands more.

use std::process::ExitCode;

use xtask::random::{self, Check, Run, inline};
use xtask::{Compiler, Result, trials};

fn main() -> Result<ExitCode> {
    let checks: [(&str, Check); _] = [
        ("random_statements", |run| inline::check(run, run.share(0..200)).success()),
        ("random_statements_in_assembly", |run| {
            inline::check(&Run { assembly: true, ..*run }, run.share(200..300)).success()
        }),
    ];
    trials::run(random::trials(&Compiler::at(env!("CARGO_BIN_EXE_tablesmith")), &checks)?)
}
