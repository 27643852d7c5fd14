//! Linux's generic numbers of errors.

use std::io::{self, ErrorKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Errno {
    NoEntry = 2,
    NoProcess = 3,
    Interrupted = 4,
    Io = 5,
    BadDescriptor = 9,
    Again = 11,
    NoMemory = 12,
    Denied = 13,
    BadAddress = 14,
    Exists = 17,
    NotFolder = 20,
    IsFolder = 21,
    Invalid = 22,
    TooManyFiles = 24,
    NoTerminal = 25,
    NoSpace = 28,
    NoSeek = 29,
    BrokenPipe = 32,
    NameTooLong = 36,
    NoCall = 38,
    NotEmpty = 39,
}

pub(super) type Result<T = u64> = std::result::Result<T, Errno>;

impl From<io::Error> for Errno {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound => Self::NoEntry,
            ErrorKind::Interrupted => Self::Interrupted,
            ErrorKind::WouldBlock => Self::Again,
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Self::Denied,
            ErrorKind::AlreadyExists => Self::Exists,
            ErrorKind::NotADirectory => Self::NotFolder,
            ErrorKind::IsADirectory => Self::IsFolder,
            ErrorKind::InvalidInput => Self::Invalid,
            ErrorKind::StorageFull => Self::NoSpace,
            ErrorKind::NotSeekable => Self::NoSeek,
            ErrorKind::BrokenPipe => Self::BrokenPipe,
            ErrorKind::InvalidFilename => Self::NameTooLong,
            ErrorKind::DirectoryNotEmpty => Self::NotEmpty,
            // Every Unix has this one number alike, and `ErrorKind` has no name for it.
            _ if error.raw_os_error() == Some(Self::BadDescriptor as i32) => Self::BadDescriptor,
            _ => Self::Io,
        }
    }
}
