//! What a proof is asked for.

use std::path::PathBuf;
use std::time::Duration;

/// How to prove.
#[doc(hidden)]
pub struct Settings {
    /// A program that reads SMT-LIB from its standard input, and its arguments.
    pub solver: Vec<String>,
    /// Only the claims whose place or title has this text.
    pub only: String,
    /// For each question to the solver.
    pub time_limit: Duration,
    pub threads: usize,
    /// The folder that keeps the verdicts.
    pub verdicts: Option<PathBuf>,
}
