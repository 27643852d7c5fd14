//! A command line, with what is ours taken out of it.

use super::words::Argument;
use crate::cli::failure::{Failure, Result};
use std::ffi::OsString;
use std::path::PathBuf;

/// The usual options whose value is the next argument. A value of another is mistaken only if it looks like ours.
#[rustfmt::skip]
const TAKE_A_VALUE: &[&str] = &[
    "--target", "-target", "-o", "-x", "-I", "-D", "-U", "-L", "-l", "-B", "-T", "-u", "-z", "-e", "-G", "-MF", "-MT",
    "-MQ", "-MJ", "-include", "-imacros", "-isystem", "-iquote", "-idirafter", "-isysroot", "-iprefix", "--sysroot",
    "-Xlinker", "-Xclang", "-Xassembler", "-Xpreprocessor", "-mllvm", "--param", "-resource-dir", "-mthread-model",
    "-meabi", "--config",
];

#[derive(Default)]
pub(super) struct Call {
    /// What goes on to clang.
    words: Vec<OsString>,
    /// `--`, if it is there, and the inputs after it.
    pub last_inputs: Vec<OsString>,
    pub target: Option<String>,
    pub verify: bool,
    /// No tool but the front end is to run.
    pub is_standalone: bool,
}

impl Call {
    pub fn parse(words: Vec<OsString>) -> Result<Self> {
        let mut call = Self::default();
        for argument in Argument::all(&words, TAKE_A_VALUE) {
            let name = argument.name().to_string_lossy();
            match &*name {
                _ if name == "--" || !call.last_inputs.is_empty() => call.last_inputs.extend_from_slice(argument.0),
                _ if TAKE_A_VALUE.contains(&&*name) && argument.value().is_none() => {
                    return Err(Failure::Usage(format!("`{name}` needs a value")));
                }
                "--verify" => call.verify = true,
                "--standalone" => call.is_standalone = true,
                "--target" | "-target" => call.target = argument.value().map(|name| name.display().to_string()),
                _ if let Some(name) = name.strip_prefix("--target=") => call.target = Some(name.to_owned()),
                _ => call.words.extend_from_slice(argument.0),
            }
        }
        Ok(call)
    }

    pub fn arguments(&self) -> impl Iterator<Item = Argument<'_>> {
        Argument::all(&self.words, TAKE_A_VALUE)
    }

    pub fn has(&self, option: &str) -> bool {
        self.arguments().any(|argument| argument.name() == option)
    }

    /// What follows `start`, in each option that starts so.
    pub fn endings<'a>(&'a self, start: &'a str) -> impl Iterator<Item = &'a str> {
        self.arguments().filter_map(move |argument| argument.name().to_str()?.strip_prefix(start))
    }

    /// Whether it may ask the linker to search for a library.
    pub fn names_library(&self) -> bool {
        let starts_as = |name: &str| ["-l", "-Wl,", "-Xlinker", "-T"].iter().any(|option| name.starts_with(option));
        self.arguments().any(|argument| starts_as(&argument.name().to_string_lossy()))
    }

    /// The folder of the last `--sysroot`.
    pub fn sysroot(&self) -> Option<PathBuf> {
        let folder = |argument: Argument<'_>| match argument.name().to_str()?.strip_prefix("--sysroot")? {
            "" => argument.value().map(PathBuf::from),
            joined => joined.strip_prefix('=').map(PathBuf::from),
        };
        self.arguments().filter_map(folder).last()
    }

    pub fn has_flags_for_assembler(&self) -> bool {
        self.has("-Xassembler") || self.endings("-Wa,").next().is_some()
    }
}
