//! The names of values, blocks, globals and types, which are equal however they are spelt.

use super::glance::{Glance, word_length};
use super::lexer::{Lexer, lossy, small_number, unescape};
use crate::error::Result;
use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};

/// What follows a sigil. It shows as the text spells it.
#[derive(Clone, Copy)]
pub(super) enum Name<'s> {
    /// Digits without quotes. In quotes they are a name like any other.
    Number(u64),
    /// Just these bytes.
    Plain(&'s [u8]),
    /// The inside of a string that has a backslash.
    Escaped(&'s [u8]),
}

impl<'s> Name<'s> {
    /// One that is written without quotes.
    #[inline]
    pub fn bare(word: &'s [u8]) -> Self {
        small_number(word).map_or(Self::Plain(word), Self::Number)
    }

    /// One that is written between quotes.
    pub fn quoted(raw: &'s [u8]) -> Self {
        if memchr::memchr(b'\\', raw).is_some() { Self::Escaped(raw) } else { Self::Plain(raw) }
    }

    #[cold]
    fn spells_same(self, other: Self) -> bool {
        self.bytes() == other.bytes()
    }

    /// The bytes that it stands for, unless it is a number.
    #[inline]
    pub fn bytes(self) -> Option<Cow<'s, [u8]>> {
        match self {
            Self::Number(_) => None,
            Self::Plain(bytes) => Some(bytes.into()),
            Self::Escaped(raw) => Some(unescape(raw)),
        }
    }
}

impl PartialEq for Name<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Plain(a), Self::Plain(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a == b,
            _ => self.spells_same(*other),
        }
    }
}

impl Eq for Name<'_> {}

impl Hash for Name<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match *self {
            Self::Number(number) => state.write_u64(number),
            Self::Plain(bytes) => state.write(bytes),
            Self::Escaped(raw) => state.write(&unescape(raw)),
        }
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Plain(digits) if small_number(digits).is_some() => write!(f, "\"{}\"", lossy(digits)),
            Self::Plain(text) | Self::Escaped(text) => f.write_str(&lossy(text)),
        }
    }
}

impl<'s> Lexer<'s> {
    /// Reads a sigil and the name after it.
    #[inline(never)]
    pub fn identifier(&mut self, sigil: u8) -> Result<Name<'s>> {
        let mut ahead = self.glance();
        if ahead.eat(&[sigil])
            && let Some(name) = ahead.name()
        {
            self.resume(ahead);
            return Ok(name);
        }
        // This says what is wrong.
        self.name(sigil).map(Name::bare)
    }
}

impl<'s> Glance<'s> {
    /// Reads a name, whose sigil is passed.
    #[inline(always)]
    pub fn name(&mut self) -> Option<Name<'s>> {
        if let Some(number) = self.number() {
            return Some(Name::Number(number.into()));
        }
        let (name, length) = spelt_name(self.rest)?;
        self.advance(length)?;
        Some(name)
    }
}

/// The name that a text starts with, and the bytes that it takes.
#[inline(never)]
fn spelt_name(text: &[u8]) -> Option<(Name<'_>, usize)> {
    if let [b'"', inside @ ..] = text {
        let length = memchr::memchr(b'"', inside)?;
        return Some((Name::quoted(&inside[..length]), length + 2));
    }
    let length = word_length(text);
    (length != 0).then(|| (Name::bare(&text[..length]), length))
}

/// A symbol as the object file has it. A leading 1 only tells LLVM not to mangle it, and ELF has no mangling.
pub(super) fn unmangled(name: Cow<'_, [u8]>) -> Cow<'_, [u8]> {
    match name {
        Cow::Borrowed([1, rest @ ..]) => rest.into(),
        Cow::Owned(bytes) if bytes.first() == Some(&1) => bytes[1..].to_vec().into(),
        _ => name,
    }
}
