//! How a command fails.

use std::fmt::Display;

/// Why a command ends without success.
pub(super) enum Failure {
    /// A fault in the input, with its whole message.
    Input(String),
    /// A wrong call.
    Usage(String),
    /// Another program has said why, or nobody listens.
    Status(u8),
}

pub(super) type Result<T = ()> = std::result::Result<T, Failure>;

impl Failure {
    pub fn input(cause: impl Display) -> Self {
        Self::Input(format!("error: {cause}"))
    }
}

impl From<tablesmith_backend::Error> for Failure {
    fn from(error: tablesmith_backend::Error) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<tablesmith_gen::Error> for Failure {
    fn from(error: tablesmith_gen::Error) -> Self {
        Self::Input(error.to_string())
    }
}
