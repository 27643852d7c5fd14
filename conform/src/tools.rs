//! The user's commands: the linker, the emulator, the assembler and another compiler.

use std::ffi::OsString;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

/// An error is why the tests could not be run at all.
pub type Result<T, E = String> = std::result::Result<T, E>;

/// A program that writes more than this has gone astray.
const MAX_OUTPUT: usize = 64 << 20;
/// How long a program that has said all may take to end. A board has no exit, so it is not waited for any longer.
const GRACE: Duration = Duration::from_millis(500);
/// How often it is looked at meanwhile.
const POLL: Duration = Duration::from_millis(2);
/// The pieces of output that may wait to be looked at, which bounds what a runaway program can pile up.
const QUEUED_CHUNKS: usize = 16;

/// The words of a command line.
#[derive(Clone, Default)]
pub struct Tool(Vec<String>);

/// How a run ended, and what it wrote.
pub struct Run {
    pub output: Vec<u8>,
    /// For people.
    pub ending: String,
    pub timed_out: bool,
}

impl std::str::FromStr for Tool {
    type Err = &'static str;

    fn from_str(line: &str) -> Result<Self, Self::Err> {
        let words = shlex::split(line).ok_or("a quotation is not closed")?;
        if words.is_empty() { Err("the command is empty") } else { Ok(Self(words)) }
    }
}

impl FromIterator<String> for Tool {
    fn from_iter<Words: IntoIterator<Item = String>>(words: Words) -> Self {
        Self(words.into_iter().collect())
    }
}

impl Tool {
    /// With files in the places of `{in}` and `{out}`, or else after the last word.
    fn command(&self, inputs: &[&Path], output: Option<&Path>) -> Command {
        let mentions = |place: &str| self.0.iter().any(|word| word.contains(place));
        let names: Vec<_> = inputs.iter().map(|input| input.to_string_lossy()).collect();
        let mut words = Vec::<OsString>::new();
        for word in &self.0 {
            let out = output.unwrap_or(Path::new("")).to_string_lossy();
            match &**word {
                "{in}" => words.extend(inputs.iter().map(OsString::from)),
                _ => words.push(word.replace("{in}", &names.join(" ")).replace("{out}", &out).into()),
            }
        }
        if !mentions("{in}") {
            words.extend(inputs.iter().map(OsString::from));
        }
        if let Some(output) = output
            && !mentions("{out}")
        {
            words.extend(["-o".into(), output.into()]);
        }
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::null());
        command
    }

    /// Makes a file from others. The inner error is what the command said when it failed.
    pub fn make(&self, inputs: &[&Path], output: &Path) -> Result<Result<(), String>, String> {
        let mut command = self.command(inputs, Some(output));
        let ended = command.output().map_err(|error| cannot_start(&command, &error))?;
        let said = String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()).into_owned();
        if ended.status.success() {
            return Ok(Ok(()));
        }
        Ok(Err(format!("`{}` ended with {}\n{said}", self.0.join(" "), ended.status)))
    }

    /// Runs a program until `is_done` with its output, or it ends, or it is silent for too long.
    pub fn run(&self, program: &Path, patience: Duration, is_done: impl Fn(&[u8]) -> bool) -> Result<Run, String> {
        let mut command = self.command(&[program], None);
        let errors = program.with_extension("stderr");
        command
            .stdout(Stdio::piped())
            .stderr(fs::File::create(&errors).map_err(|error| cannot_write(&errors, &error))?);
        let mut child = command.spawn().map_err(|error| cannot_start(&command, &error))?;
        let mut stdout = child.stdout.take().expect("it is piped");
        let (sender, receiver) = mpsc::sync_channel(QUEUED_CHUNKS);
        // A read cannot time out, so another thread does it.
        std::thread::spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(length @ 1..) = stdout.read(&mut chunk)
                && sender.send(chunk[..length].to_vec()).is_ok()
            {}
        });
        let mut output = Vec::new();
        let mut timed_out = false;
        while !is_done(&output) && output.len() < MAX_OUTPUT && !timed_out {
            match receiver.recv_timeout(patience) {
                Ok(chunk) => output.extend(chunk),
                Err(RecvTimeoutError::Timeout) => timed_out = true,
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        let deadline = Instant::now() + if timed_out { Duration::ZERO } else { GRACE };
        while matches!(child.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(POLL);
        }
        _ = child.kill();
        let status = child.wait().map_err(|error| cannot_start(&command, &error))?;
        let said = String::from_utf8_lossy(&fs::read(errors).unwrap_or_default()).into_owned();
        let said = said.lines().next().map(|line| format!(": {line}")).unwrap_or_default();
        let ending = match timed_out {
            true => format!("the program was silent for {} s{said}", patience.as_secs()),
            false => format!("the program ended with {status}{said}"),
        };
        Ok(Run { output, ending, timed_out })
    }
}

fn cannot_start(command: &Command, error: &std::io::Error) -> String {
    format!("cannot run `{}`: {error}", command.get_program().display())
}

fn cannot_write(path: &Path, error: &std::io::Error) -> String {
    format!("cannot write `{}`: {error}", path.display())
}

pub fn write(path: PathBuf, bytes: impl AsRef<[u8]>) -> Result<PathBuf, String> {
    fs::write(&path, bytes).map_err(|error| cannot_write(&path, &error))?;
    Ok(path)
}
