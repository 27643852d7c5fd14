//! The words of command lines, which need not be UTF-8.

use std::ffi::OsString;

#[cfg(unix)]
pub(super) fn from_bytes(bytes: Vec<u8>) -> OsString {
    std::os::unix::ffi::OsStringExt::from_vec(bytes)
}

#[cfg(not(unix))]
pub(super) fn from_bytes(bytes: Vec<u8>) -> OsString {
    String::from_utf8_lossy(&bytes).into_owned().into()
}

/// An option with its value, or a word that stands alone.
#[derive(Clone, Copy)]
pub(super) struct Argument<'a>(pub &'a [OsString]);

impl<'a> Argument<'a> {
    /// Groups words, given the options whose value is the next one.
    pub fn all(words: &'a [OsString], take_a_value: &'a [&str]) -> impl Iterator<Item = Self> {
        let mut rest = words;
        std::iter::from_fn(move || {
            let first = rest.first()?;
            let count = if take_a_value.iter().any(|option| first == option) { 2 } else { 1 };
            rest.split_off(..count.min(rest.len())).map(Self)
        })
    }

    pub fn name(self) -> &'a OsString {
        &self.0[0]
    }

    pub fn value(self) -> Option<&'a OsString> {
        self.0.get(1)
    }

    /// Its words, with a space between them.
    pub fn text(self) -> String {
        self.0.join(" ".as_ref()).to_string_lossy().into_owned()
    }
}

/// A word in double quotes, as clang prints it and as a response file holds it.
pub(super) fn quoted(word: &OsString) -> Vec<u8> {
    let mut text = vec![b'"'];
    for &byte in word.as_encoded_bytes() {
        if matches!(byte, b'"' | b'\\' | b'$') {
            text.push(b'\\');
        }
        text.push(byte);
    }
    text.push(b'"');
    text
}
