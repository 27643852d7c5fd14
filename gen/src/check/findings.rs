//! The two kinds of fault.

use crate::diagnostic::Diagnostic;

pub(super) enum Fault {
    /// It would make wrong code, and is an error.
    Wrong(Diagnostic),
    /// A program that meets it is refused. It is a warning, since the description serves all others.
    Gap(Diagnostic),
}

pub(super) type Verdict = Result<(), Fault>;

pub(super) struct Findings<'f> {
    pub errors: &'f mut Vec<Diagnostic>,
    pub warnings: &'f mut Vec<Diagnostic>,
}

impl Findings<'_> {
    pub fn add(&mut self, verdict: Verdict) {
        match verdict {
            Ok(()) => {}
            Err(Fault::Wrong(error)) => self.errors.push(error),
            Err(Fault::Gap(warning)) => self.warnings.push(warning),
        }
    }
}
