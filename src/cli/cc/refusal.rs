//! Refusals, in the terms of the user's own flags and source.
//!
//! These are found by asking clang again, with other flags. Only a call that fails pays for that.

use super::backend::Backend;
use super::clang::{Clang, Plan};
use super::job::Job;
use super::places::Places;
use crate::cli::failure::{Failure, Result};
use crate::cli::files;
use std::fmt::Write;
use std::process::Stdio;
use tablesmith_backend::{Error, FileType};

/// With these the IR says where each of its instructions and variables is in the source.
const WITH_PLACES: [&str; 2] = ["-debug-info-kind=limited", "-dwarf-version=5"];

/// Fails at the first of these flags of `clang -cc1` that the call asks for.
///
/// What clang always gives this target is its description's to get right.
pub(super) fn of_flags(clang: &Clang<'_>, flags: impl Iterator<Item = String>, circumstance: &str) -> Result {
    let is_option = |text: &str| text.starts_with('-') && !text.starts_with("-x") && !matches!(text, "-" | "-c" | "-S");
    for flag in flags {
        let gives_flag = |plan: &Plan| Some(plan.jobs.iter().any(|job| job.has(&flag)));
        if let Some(cause) = clang.cause(is_option, gives_flag)? {
            let mut message = format!("`{cause}` is not supported{circumstance}");
            if cause != flag {
                _ = write!(message, "\nnote: clang would give its code generator `{flag}`");
            }
            return Err(Failure::input(message));
        }
    }
    Ok(())
}

/// A refusal of a job's IR, with the place in the source and the flag that it comes from, where those can be found.
pub(super) fn of_ir(clang: &Clang<'_>, backend: &Backend<'_>, job: &Job, error: &Error) -> Failure {
    let mut message = error.to_string();
    // A pipe cannot be read twice.
    if !job.input().is_file() {
        return Failure::Input(message);
    }
    if let Some(place) = place(backend, job, error) {
        message = format!("{place}: {message}");
    }
    let is_for_code =
        |text: &str| ["-f", "-m", "-p", "--coverage", "-Xclang"].iter().any(|start| text.starts_with(start));
    let is_refused = |plan: &Plan| {
        let other = plan.jobs.iter().find(|other| other.code().is_some() && other.input() == job.input())?;
        Some(same_refusal(backend, other, &quiet_ir(backend, other)?, error).is_some())
    };
    if let Ok(Some(cause)) = clang.cause(is_for_code, is_refused) {
        _ = write!(message, "\nnote: this comes from `{cause}`");
    }
    Failure::Input(message)
}

/// Makes the IR again with debug data, and looks where the same refusal falls in that.
fn place(backend: &Backend<'_>, job: &Job, error: &Error) -> Option<String> {
    let mut placed = job.clone();
    let after_mode = 1;
    placed.words.splice(after_mode..after_mode, WITH_PLACES.map(Into::into));
    let ir = quiet_ir(backend, &placed)?;
    let (line, _) = same_refusal(backend, job, &ir, error)?.position()?;
    Some(Places::new(&String::from_utf8_lossy(&ir)).of_line(line)?.to_string())
}

/// A job's IR, without the warnings that the user has already seen.
fn quiet_ir(backend: &Backend<'_>, job: &Job) -> Option<Vec<u8>> {
    let scratch = backend.folder.join("again.ll");
    let mut command = job.front_half(&scratch).command(backend.folder).ok()?;
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status().ok()?;
    files::read(&scratch).ok().filter(|_| status.success()).map(|ir| ir.to_vec())
}

fn same_refusal(backend: &Backend<'_>, job: &Job, ir: &[u8], error: &Error) -> Option<Error> {
    backend.compile(job, ir, FileType::Object).err().filter(|other| other.message() == error.message())
}
