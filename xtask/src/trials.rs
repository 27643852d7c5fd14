//! Tests that are listed at run time, one for each file and target.

use std::fmt::{self, Display};
use std::process::ExitCode;

use anyhow::Result;
pub use libtest_mimic::Trial;
use libtest_mimic::{Arguments, Completion};

/// A test. `cargo test` filters on any part of its name, so the name starts with the target's, if it has one.
pub fn trial(name: impl Into<String>, check: impl FnOnce() -> Result<()> + Send + 'static) -> Trial {
    Trial::ignorable_test(name, || match check() {
        Ok(()) => Ok(Completion::Completed),
        Err(error) if error.is::<LeftOut>() => Ok(Completion::ignored_with(error)),
        Err(error) => Err(format!("{error:#}").into()),
    })
}

/// Why a platform cannot have a test.
#[derive(Debug)]
struct LeftOut(String);

impl Display for LeftOut {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for LeftOut {}

/// Ends a [`trial`] if the platform lacks something. It then shows as ignored, with the reason.
pub fn leave_out_if(lacks: bool, reason: &str) -> Result<()> {
    if lacks { Err(LeftOut(reason.to_owned()).into()) } else { Ok(()) }
}

/// The `main` of a test program.
pub fn run(trials: Vec<Trial>) -> Result<ExitCode> {
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
