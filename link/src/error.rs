//! Why a link fails.

use crate::limits::MAX_FAULTS;
use std::fmt::{self, Display};

/// Why a link fails. It displays as whole messages, each with its object or its script and the place there.
#[derive(Clone)]
pub struct Error(pub(crate) String);

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(cause: impl Display) -> Self {
        Self(format!("error: {cause}"))
    }

    pub(crate) fn at(self, place: impl Display) -> Self {
        Self(format!("{}\n --> {place}", self.0))
    }

    pub(crate) fn note(self, note: impl Display) -> Self {
        Self(format!("{}\n  = note: {note}", self.0))
    }

    pub(crate) fn help(self, cure: impl Display) -> Self {
        Self(format!("{}\n  = help: {cure}", self.0))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Faults that do not depend on each other, so that one run reports them all.
#[derive(Default)]
pub(crate) struct Faults {
    shown: Vec<String>,
    further: usize,
}

impl Faults {
    /// A message may take a search to make, so only those are made that will be shown.
    pub fn add(&mut self, error: impl FnOnce() -> Error) {
        if self.shown.len() < MAX_FAULTS { self.shown.push(error().0) } else { self.further += 1 }
    }

    pub fn finish(mut self) -> Result {
        if self.further > 0 {
            self.shown.push(format!("error: and {} more", self.further));
        }
        if self.shown.is_empty() { Ok(()) } else { Err(Error(self.shown.join("\n"))) }
    }
}

/// A name from a file, without what would command a terminal.
pub(crate) fn show(name: &[u8]) -> String {
    String::from_utf8_lossy(name).replace(char::is_control, "\u{fffd}")
}
