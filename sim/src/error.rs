//! Why a program cannot start, and why it stops before its end.

use std::fmt::{self, Display};

/// Why a program cannot be started.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(pub(crate) String);

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Why an instruction has not run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cause {
    /// It reads at this address, where the program may not.
    Read(u64),
    /// It writes at this address, where the program may not.
    Write(u64),
    /// Its address is not in memory that may be run.
    NoCode,
    /// Its address is no multiple of the alignment of instructions.
    Misaligned,
    /// Its bytes are no instruction of the description.
    Unknown,
    /// The description does not say what it does. The text tells what is missing.
    Meaningless(String),
    /// Its `Does` says that it traps.
    Trap,
    /// It sends the program the signal of this number.
    Signal(u8),
    /// So many instructions have run, which is all that were allowed.
    Limit(u64),
}

impl Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(address) => write!(out, "the program reads at {address:#x}, where it may not"),
            Self::Write(address) => write!(out, "the program writes at {address:#x}, where it may not"),
            Self::NoCode => out.write_str("the program goes to an address that has no code"),
            Self::Misaligned => out.write_str("the program goes to an address at which no instruction can start"),
            Self::Unknown => out.write_str("these bytes are no instruction of the description"),
            Self::Meaningless(lack) => write!(out, "this cannot be simulated: {lack}"),
            Self::Trap => out.write_str("the instruction traps"),
            Self::Signal(number) => write!(out, "the program ends itself with signal {number}"),
            Self::Limit(count) => write!(out, "the program has not ended within {count} instructions"),
        }
    }
}

/// The instruction at which a program has stopped. It has had no effect.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fault {
    /// What is wrong.
    pub cause: Cause,
    /// Where the instruction is.
    pub address: u64,
    /// Its text, or else its bytes. It is empty if there are none.
    pub instruction: String,
    /// The function that has the address, and how far into that it is.
    pub function: Option<(String, u64)>,
}

impl Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}\n --> {:#x}", self.cause, self.address)?;
        if let Some((name, offset)) = &self.function {
            write!(out, " <{name}+{offset:#x}>")?;
        }
        if self.instruction.is_empty() { Ok(()) } else { write!(out, ": {}", self.instruction) }
    }
}

impl std::error::Error for Fault {}
