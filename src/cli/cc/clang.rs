//! clang's driver: what it would do for a call, and why.

use super::call::Call;
use super::job::Job;
use super::response;
use super::words::Argument;
use crate::cli::failure::{Failure, Result};
use crate::cli::front_end::{self, missing};
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::{Command, ExitStatus};
use tablesmith_backend::Target;

pub(super) struct Clang<'a> {
    program: OsString,
    /// What comes before the call's arguments.
    settings: Vec<OsString>,
    call: &'a Call,
    folder: &'a Path,
}

/// What `clang -###` answers.
pub(super) struct Plan {
    pub jobs: Vec<Job>,
    /// The other lines: the version, and any warnings and errors.
    pub remarks: Vec<String>,
    pub is_sound: bool,
}

impl<'a> Clang<'a> {
    /// Temporary files go in `folder`. A call that stands alone has a `sysroot`.
    pub fn new(call: &'a Call, target: &Target, sysroot: Option<&Path>, folder: &'a Path) -> Result<Self> {
        let mut settings = Vec::<OsString>::new();
        let has_front_end = target.tables.front_end.is_some();
        let named = call.target.as_deref().filter(|name| *name != target.name() && !has_front_end);
        let triple = named.unwrap_or(target.triple());
        if call.target.is_some() || !target.is_host() || has_front_end {
            settings.push(format!("--target={triple}").into());
        }
        // A link has no use for the target's flags.
        settings.push("-Qunused-arguments".into());
        settings.extend(target.clang_flags().iter().map(OsString::from));
        if let Some(sysroot) = sysroot {
            settings.extend(front_end::STANDALONE.map(OsString::from));
            // As a system's headers do, they come after clang's own.
            settings.extend(["-idirafter".into(), sysroot.join("include").into()]);
        }
        settings.extend(front_end::macro_flags(target)?.into_iter().map(OsString::from));
        // The driver decides on colours, and it writes to a pipe.
        let is_plain =
            std::env::var_os("NO_COLOR").is_some() || std::env::var_os("TERM").is_none_or(|kind| kind == "dumb");
        if io::stderr().is_terminal() && !is_plain {
            settings.push("-fcolor-diagnostics".into());
        }
        Ok(Self { program: front_end::program(), settings, call, folder })
    }

    fn command(&self, mode: &[&str], arguments: &[Argument<'_>]) -> Result<Command> {
        let mut words: Vec<_> = mode.iter().map(OsString::from).collect();
        words.extend_from_slice(&self.settings);
        words.extend(arguments.iter().flat_map(|argument| argument.0).cloned());
        // With it the objects would hold IR, and the linker would make the code.
        if !self.call.has("-emit-llvm") {
            words.push("-fno-lto".into());
        }
        if self.call.is_standalone {
            words.push("-fintegrated-as".into());
        }
        words.extend_from_slice(&self.call.last_inputs);
        response::command(&self.program, &words, self.folder)
    }

    /// Leaves the whole call to clang, with the options in `mode` before it.
    pub fn run(&self, mode: &[&str]) -> Result {
        let arguments: Vec<_> = self.call.arguments().collect();
        verdict(self.command(mode, &arguments)?.status().map_err(missing)?)
    }

    pub fn plan(&self) -> Result<Plan> {
        self.plan_for(&self.call.arguments().collect::<Vec<_>>())
    }

    fn plan_for(&self, arguments: &[Argument<'_>]) -> Result<Plan> {
        let output = self.command(&["-###"], arguments)?.env("TMPDIR", self.folder).output().map_err(missing)?;
        let mut plan = Plan { jobs: Vec::new(), remarks: Vec::new(), is_sound: output.status.success() };
        let mut text = &output.stderr[..];
        while !text.is_empty() {
            if let Some(job) = Job::read(&mut text) {
                plan.jobs.push(job);
                continue;
            }
            let (line, rest) =
                text.split_at(text.iter().position(|&byte| byte == b'\n').map_or(text.len(), |at| at + 1));
            plan.remarks.push(String::from_utf8_lossy(line).trim_end().to_owned());
            text = rest;
        }
        Ok(plan)
    }

    /// The argument from which on the jobs have some effect, or none if they have it without any of the suspects.
    ///
    /// Only the driver knows what it makes of an argument, so it is asked about ever closer halves of the suspects.
    /// `has_effect` gives nothing if it cannot tell, and then no argument is blamed.
    pub fn cause(
        &self,
        is_suspect: impl Fn(&str) -> bool,
        has_effect: impl Fn(&Plan) -> Option<bool>,
    ) -> Result<Option<String>> {
        let arguments: Vec<_> = self.call.arguments().collect();
        let suspects: Vec<_> = (0..arguments.len()).filter(|&index| is_suspect(&arguments[index].text())).collect();
        let with_first = |count: usize| -> Result<Option<bool>> {
            let kept = (0..arguments.len()).filter(|index| !suspects[count..].contains(index));
            Ok(has_effect(&self.plan_for(&kept.map(|index| arguments[index]).collect::<Vec<_>>())?))
        };
        if suspects.is_empty() || with_first(0)? != Some(false) {
            return Ok(None);
        }
        let mut without = 0;
        let mut with = suspects.len();
        while with - without > 1 {
            let middle = with.midpoint(without);
            match with_first(middle)? {
                Some(true) => with = middle,
                Some(false) => without = middle,
                None => return Ok(None),
            }
        }
        Ok(Some(arguments[suspects[without]].text()))
    }
}

/// A program that exits with a status has said why. One that a signal ends has not.
pub(super) fn verdict(status: ExitStatus) -> Result {
    match status.code() {
        Some(0) => Ok(()),
        Some(code) => Err(Failure::Status(code as u8)),
        None => Err(Failure::input(format!("clang or one of its tools ended with {status}"))),
    }
}
