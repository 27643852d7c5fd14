//! Reading inputs, and writing outputs whole or not at all.

use super::failure::{Failure, Result};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::Deref;
use std::path::Path;
use tablesmith_backend::Skeleton;

/// Says something on standard error, if anybody listens.
pub(super) fn tell(message: impl Display) {
    _ = writeln!(io::stderr(), "{message}");
}

pub(super) fn name(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".to_owned() } else { path.display().to_string() }
}

type Bytes = Box<dyn Deref<Target = [u8]>>;

pub(super) fn read(path: &Path) -> Result<Bytes> {
    let read = if path == Path::new("-") { read_stream(io::stdin()) } else { File::open(path).and_then(read_file) };
    read.map_err(|error| Failure::input(format!("cannot read `{}`: {error}", name(path))))
}

fn read_stream(mut stream: impl Read) -> io::Result<Bytes> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).map(|_| Box::new(bytes) as Bytes)
}

/// A large module goes into huge pages. Faulting in small ones would take a twentieth of its compilation.
fn read_file(mut file: File) -> io::Result<Bytes> {
    const HUGE_PAGE: u64 = 2 << 20;
    let size @ HUGE_PAGE.. = file.metadata()?.len() else { return read_stream(file) };
    let mut pages = memmap2::MmapMut::map_anon(size as usize)?;
    #[cfg(target_os = "linux")]
    pages.advise(memmap2::Advice::HugePage).ok();
    file.read_exact(&mut pages).map(|()| Box::new(pages) as Bytes)
}

/// A file of IR without the bodies of its functions. `None` leaves it to [`read`], which also says what is wrong.
#[cfg(unix)]
pub(super) fn skeleton(path: &Path) -> Option<Skeleton> {
    use std::os::unix::fs::FileExt;
    // A pipe must not be opened twice.
    let metadata = path.metadata().ok().filter(|metadata| metadata.is_file() && path != Path::new("-"))?;
    let file = File::open(path).ok()?;
    Skeleton::cut(metadata.len(), move |buffer, offset| file.read_exact_at(buffer, offset))
}

#[cfg(not(unix))]
pub(super) fn skeleton(_: &Path) -> Option<Skeleton> {
    None
}

pub(super) fn print(bytes: impl AsRef<[u8]>) -> Result {
    write(Path::new("-"), bytes)
}

/// Replaces a file in one step. A device or a pipe is written as it is.
pub(super) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result {
    let bytes = bytes.as_ref();
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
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
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Shows the compiler's warnings on standard error.
pub(super) fn warn(warnings: &[String]) {
    for warning in warnings {
        tell(warning);
    }
}

pub(super) fn make_folder(path: &Path) -> Result {
    std::fs::create_dir_all(path).map_err(|error| Failure::input(format!("cannot make `{}`: {error}", path.display())))
}

/// A folder that goes when it is dropped.
pub(super) fn scratch_folder() -> Result<tempfile::TempDir> {
    tempfile::tempdir().map_err(|error| Failure::input(format!("cannot make a temporary folder: {error}")))
}
