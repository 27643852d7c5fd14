//! What the user says about the target's tools and limits.

use crate::tools::Tool;
use std::path::PathBuf;
use std::time::Duration;

/// The options of `tablesmith conform`.
pub struct Settings {
    pub link: Tool,
    pub run: Tool,
    /// Whether `run` is the simulator, which knows only the instructions that have a meaning.
    pub is_simulated: bool,
    /// Judges the encodings.
    pub assembler: Option<Tool>,
    /// Makes the other half of C calls.
    pub compiler: Option<Tool>,
    /// Whether the start-up code sets up thread-local variables.
    pub thread_locals: bool,
    /// Only the items whose line in a report holds this text are tested.
    pub only: Option<String>,
    /// The first stage that finds a fault is the last.
    pub fails_fast: bool,
    pub seed: u64,
    /// The bytes of stack that a program may use.
    pub stack: u32,
    /// The bytes that the longest branch may cross.
    pub code_size: u32,
    /// How long a program may be silent.
    pub timeout: Duration,
    pub threads: usize,
    /// Where the programs go.
    pub folder: PathBuf,
}
