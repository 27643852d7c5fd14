//! What a JIT costs a process that lives long.

use anyhow::Result;

use super::table::{self, texts};
use crate::process::CommandExt;
use crate::workspace::cargo;

pub fn run() -> Result<()> {
    table::heading("A process that lives long", &texts(&["", "Early", "Late"]));
    // It prints the rows.
    cargo().args(["run", "--quiet", "--release", "--package", "tablesmith", "--example", "longevity"]).run_visibly()
}
