//! Running other programs, with errors that say what ran and what it answered.

use std::ffi::OsStr;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};

use anyhow::{Context, Result, ensure};

/// The processor time for a small program, or for a tool on a small input. Only a hang reaches it, even under qemu.
pub const BRIEF_SECONDS: u32 = 60;

/// A limit on the clock is so many times that on processor time, since many checks share the processor.
const CLOCK_FACTOR: u32 = 30;
/// It has so many seconds more, for a short program that must wait for its turn.
const CLOCK_SLACK: u32 = 60;

/// An error quotes so many lines of each stream, which keeps a failure to a screen or two.
const QUOTED_LINES: usize = 30;
/// It cuts each to so many characters.
const QUOTED_WIDTH: usize = 300;

/// How a program ended, and what it wrote.
pub struct Outcome {
    /// The command line, for messages.
    pub command: String,
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Its standard output, if it exited with status 0.
    pub fn success(self) -> Result<String> {
        let ending = if self.timed_out() { "out of time".to_owned() } else { self.status.to_string() };
        ensure!(
            self.status.success(),
            "{ending}: {}\n{}{}",
            self.command,
            excerpt(&self.stderr),
            excerpt(&self.stdout)
        );
        Ok(self.stdout)
    }

    /// Whether it ran into the limit that [`limited`] set.
    pub fn timed_out(&self) -> bool {
        const SIGKILL: i32 = 9;
        self.status.signal() == Some(SIGKILL)
    }
}

pub trait CommandExt {
    /// Runs it to its end. Only a failure to start is an error.
    fn outcome(&mut self) -> Result<Outcome>;

    /// Runs it, and gives its standard output. Any status but 0 is an error.
    fn stdout_text(&mut self) -> Result<String> {
        self.outcome()?.success()
    }

    /// Runs it for its effect. Any status but 0 is an error.
    fn run(&mut self) -> Result<()> {
        self.stdout_text().map(drop)
    }

    /// Runs it with its output on the terminal. Any status but 0 is an error.
    fn run_visibly(&mut self) -> Result<()>;
}

impl CommandExt for Command {
    fn outcome(&mut self) -> Result<Outcome> {
        let output = self.output().with_context(|| cannot_start(self))?;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let stdout = text(&output.stdout);
        let stderr = text(&output.stderr);
        Ok(Outcome { command: command_line(self), status: output.status, stdout, stderr })
    }

    fn run_visibly(&mut self) -> Result<()> {
        let status = self.status().with_context(|| cannot_start(self))?;
        ensure!(status.success(), "{status}: {}", command_line(self));
        Ok(())
    }
}

/// A command that is killed after so many seconds of processor time, and leaves no core file.
///
/// Processor time does not depend on how busy the machine is. A far longer limit on the clock catches deadlocks.
pub fn limited(program: impl AsRef<OsStr>, seconds: u32) -> Command {
    let mut command = Command::new("timeout");
    command.args(["--foreground", "--signal=KILL", &(CLOCK_SLACK + seconds * CLOCK_FACTOR).to_string()]);
    command.args(["prlimit", "--core=0", &format!("--cpu={seconds}")]).arg(program);
    command
}

pub(crate) fn command_line(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ")
}

pub(crate) fn cannot_start(command: &Command) -> String {
    format!("cannot start {} (`cargo xtask setup` installs the reference tools)", command.get_program().display())
}

fn excerpt(text: &str) -> String {
    text.lines().take(QUOTED_LINES).map(|line| format!("  {line:.QUOTED_WIDTH$}\n")).collect()
}

/// Fails at the first line where a text differs from its reference.
pub fn expect_same(actual: &str, expected: &str) -> Result<()> {
    let mut ours = actual.split_inclusive('\n');
    let mut theirs = expected.split_inclusive('\n');
    for line in 1.. {
        let ours = ours.next();
        let theirs = theirs.next();
        ensure!(ours == theirs, "line {line} differs\n    actual: {ours:?}\n  expected: {theirs:?}");
        if ours.is_none() {
            break;
        }
    }
    Ok(())
}
