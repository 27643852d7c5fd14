//! The file from which `perf report` takes the names of code that has no file.

use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::ops::Range;
use std::os::unix::fs::OpenOptionsExt;

/// Appends a line for each function. The format cannot say that one is gone.
pub(super) fn announce<'a>(functions: impl Iterator<Item = (&'a str, Range<usize>)>) -> io::Result<()> {
    let mut lines = String::new();
    for (name, code) in functions {
        _ = writeln!(lines, "{:x} {:x} {}", code.start, code.len(), name.replace('\n', " "));
    }
    let path = format!("/tmp/perf-{}.map", std::process::id());
    // Anyone may have put a link there.
    let file = std::fs::File::options().append(true).create(true).custom_flags(libc::O_NOFOLLOW).open(&path);
    let written = file.and_then(|mut file| file.write_all(lines.as_bytes()));
    written.map_err(|error| io::Error::new(error.kind(), format!("cannot write `{path}`: {error}")))
}
