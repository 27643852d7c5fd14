//! Reading inputs, and writing outputs whole or not at all.

use super::{Failure, Result};
use std::fmt::Display;
use std::io::{self, Read, Write};
use std::path::Path;

/// Says something on standard error, if anybody listens.
pub(super) fn tell(message: impl Display) {
    _ = writeln!(io::stderr(), "{message}");
}

pub(super) fn name(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".to_owned() } else { path.display().to_string() }
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = if path == Path::new("-") {
        io::stdin().read_to_end(&mut bytes)
    } else {
        std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes))
    };
    read.map(|_| bytes).map_err(|error| Failure::input(format!("cannot read `{}`: {error}", name(path))))
}

pub(super) fn print(bytes: impl AsRef<[u8]>) -> Result {
    write(Path::new("-"), bytes)
}

/// Replaces a file in one step. A device or a pipe is written as it is.
pub(super) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result {
    let (bytes, real) = (bytes.as_ref(), path.canonicalize().unwrap_or_else(|_| path.to_owned()));
    let written = if path == Path::new("-") {
        io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
    } else if real.metadata().is_ok_and(|old| !old.is_file()) {
        std::fs::write(path, bytes)
    } else {
        replace(&real, bytes)
    };
    written.map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::Status(1),
        _ => Failure::input(format!("cannot write `{}`: {error}", path.display())),
    })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made as any file is, rather than for its owner alone.
    let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
