//! What a program is given, and how it is run.

use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::PathBuf;
use tablesmith_backend::Target;

/// Evaluating an instruction so many times takes about as long as compiling it.
const HOT_AFTER: u32 = 300;

/// Half of the space of addresses.
const MAX_MEMORY: u64 = 2 << 30;

/// How to run a program. Start from [`Options::default`].
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// Its `argv`, with its own name first.
    pub arguments: Vec<Vec<u8>>,
    /// Its environment, each as `NAME=VALUE`.
    pub environment: Vec<Vec<u8>>,
    /// The folder whose files it may use. Without one, it may use none.
    pub dir: Option<PathBuf>,
    /// Memory that it may read, write and run besides its segments, as a board has.
    pub ram: Vec<Range<u64>>,
    /// How many bytes of memory it may have at once.
    pub max_memory: u64,
    /// How many instructions it may run.
    pub max_instructions: Option<u64>,
    /// The target that serves this machine. With it, hot code is compiled; without, all is evaluated.
    pub host: Option<&'static Target>,
    /// How often a block is evaluated before it is compiled. It is for tests, and no promise.
    #[doc(hidden)]
    pub hot_after: u32,
    /// Write a line for each instruction to [`Streams::trace`]. All is then evaluated.
    pub trace: bool,
    /// Count for [`Simulator::statistics`](crate::Simulator::statistics). All is then evaluated.
    pub statistics: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            arguments: Vec::new(),
            environment: Vec::new(),
            dir: None,
            ram: Vec::new(),
            max_memory: MAX_MEMORY,
            max_instructions: None,
            host: None,
            hot_after: HOT_AFTER,
            trace: false,
            statistics: false,
        }
    }
}

/// Where a program reads and writes. By default it reads nothing, and what it writes is lost.
#[non_exhaustive]
pub struct Streams<'a> {
    /// Its standard input.
    pub input: Box<dyn Read + 'a>,
    /// Its standard output.
    pub output: Box<dyn Write + 'a>,
    /// Its standard error.
    pub errors: Box<dyn Write + 'a>,
    /// For [`Options::trace`]. It is flushed before each call of the host.
    pub trace: Box<dyn Write + 'a>,
}

impl Default for Streams<'_> {
    fn default() -> Self {
        Self {
            input: Box::new(io::empty()),
            output: Box::new(io::sink()),
            errors: Box::new(io::sink()),
            trace: Box::new(io::sink()),
        }
    }
}

impl Streams<'_> {
    /// Those of this process, with the trace on standard error.
    pub fn inherited() -> Self {
        Self {
            input: Box::new(io::stdin()),
            output: Box::new(io::stdout()),
            errors: Box::new(io::stderr()),
            trace: Box::new(io::BufWriter::new(io::stderr())),
        }
    }
}
