//! The lines of a text, which may end in LF, CRLF or CR.

use memchr::{memchr2, memchr2_iter, memrchr2};

/// The bytes before the end of the first line.
#[inline]
pub(crate) fn line_length(text: &[u8]) -> usize {
    memchr2(b'\n', b'\r', text).unwrap_or(text.len())
}

/// The offset of the line that an offset is in.
pub(crate) fn line_start(text: &[u8], at: usize) -> usize {
    memrchr2(b'\n', b'\r', &text[..at]).map_or(0, |end| end + 1)
}

/// The number of the line that an offset is in, from 1.
pub(crate) fn line_number(text: &[u8], at: usize) -> usize {
    1 + memchr2_iter(b'\n', b'\r', &text[..at]).filter(|&end| !text[end..].starts_with(b"\r\n")).count()
}
