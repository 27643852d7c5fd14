//! A place in a statement, and the words, names and strings that may stand there.

use super::fault::{Fault, Origin, Result};
use std::borrow::Cow;

#[inline]
pub(super) fn is_in_name(byte: u8) -> bool {
    static IS_IN_NAME: [bool; 256] = {
        let mut all = [true; 256];
        let mut byte = 0_u8;
        while byte.is_ascii() {
            all[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$');
            byte += 1;
        }
        all
    };
    IS_IN_NAME[usize::from(byte)]
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    pub text: &'t [u8],
    pub at: usize,
    /// That of the start of the text.
    pub start: Origin,
}

impl<'t> Cursor<'t> {
    /// The next byte that is no space.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        while self.text.get(self.at)?.is_ascii_whitespace() {
            self.at += 1;
        }
        Some(self.text[self.at])
    }

    /// All from the next byte that is no space.
    #[inline]
    pub fn rest(&mut self) -> &'t [u8] {
        self.peek();
        &self.text[self.at..]
    }

    pub fn take_rest(&mut self) -> &'t [u8] {
        let rest = self.rest();
        self.at = self.text.len();
        rest
    }

    pub fn origin(&mut self) -> Origin {
        self.peek();
        self.start.after(self.at)
    }

    pub fn fault(&mut self, message: impl Into<String>) -> Fault {
        self.origin().fault(message)
    }

    #[inline]
    pub fn eat(&mut self, mark: u8) -> bool {
        let is_there = self.peek() == Some(mark);
        self.at += usize::from(is_there);
        is_there
    }

    pub fn expect(&mut self, mark: u8) -> Result {
        if self.eat(mark) { Ok(()) } else { Err(self.fault(format!("expected `{}`", char::from(mark)))) }
    }

    pub fn is_at_end(&mut self) -> bool {
        self.peek().is_none()
    }

    pub fn end(&mut self) -> Result {
        if self.is_at_end() { Ok(()) } else { Err(self.fault("expected the end of the statement")) }
    }

    /// The next bytes, for as long as they pass a test.
    #[inline]
    pub fn take_while(&mut self, test: impl Fn(u8) -> bool) -> &'t [u8] {
        let rest = self.rest();
        let length = rest.iter().position(|&byte| !test(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Letters, digits, `_`, `.` and `$`. It may be empty.
    #[inline]
    pub fn word(&mut self) -> &'t [u8] {
        self.take_while(is_in_name)
    }

    /// A word, or any text in quotes.
    pub fn name(&mut self) -> Result<Cow<'t, [u8]>> {
        let origin = self.origin();
        let name: Cow<'_, _> = if self.peek() == Some(b'"') { self.quoted_name()?.into() } else { self.word().into() };
        match name.is_empty() || name.contains(&0) {
            true => Err(origin.fault("expected a name")),
            false => Ok(name),
        }
    }

    /// In a name, a backslash only makes a quote or another backslash plain.
    fn quoted_name(&mut self) -> Result<Vec<u8>> {
        let mut bytes = self.quoted()?.iter().copied().peekable();
        let mut name = Vec::new();
        while let Some(byte) = bytes.next() {
            name.push(bytes.next_if(|&next| byte == b'\\' && matches!(next, b'"' | b'\\')).unwrap_or(byte));
        }
        Ok(name)
    }

    /// What stands between two quotes, as it is.
    pub fn quoted(&mut self) -> Result<&'t [u8]> {
        let rest = self.rest();
        let length = string_length(rest).ok_or_else(|| self.fault("expected a string in quotes"))?;
        self.at += length;
        Ok(&rest[1..length - 1])
    }

    /// A string, with its escapes undone.
    pub fn string(&mut self) -> Result<Vec<u8>> {
        let origin = self.origin();
        let mut rest = self.quoted()?;
        let mut bytes = Vec::with_capacity(rest.len());
        while let Some(backslash) = memchr::memchr(b'\\', rest) {
            bytes.extend_from_slice(&rest[..backslash]);
            let (byte, length) =
                escape(&rest[backslash + 1..]).ok_or_else(|| origin.fault("this string has an unknown escape"))?;
            bytes.push(byte);
            rest = &rest[backslash + 1 + length..];
        }
        bytes.extend_from_slice(rest);
        Ok(bytes)
    }
}

/// The length of the string that a text starts with, quotes included, if it ends on its line.
pub(super) fn string_length(text: &[u8]) -> Option<usize> {
    let mut at = (text.first() == Some(&b'"')).then_some(1)?;
    loop {
        at += memchr::memchr3(b'"', b'\\', b'\n', text.get(at..)?)?;
        match text[at] {
            b'"' => return Some(at + 1),
            b'\\' => at += 2,
            _ => return None,
        }
    }
}

/// The byte that the text after a backslash stands for, and its length.
pub(super) fn escape(text: &[u8]) -> Option<(u8, usize)> {
    let digits = |text: &[u8], radix: u32| {
        let all = text.iter().map_while(|&byte| char::from(byte).to_digit(radix));
        all.fold((0_u8, 0), |(number, count), digit| (number.wrapping_mul(radix as u8) + digit as u8, count + 1))
    };
    let byte = match *text.first()? {
        b'0'..=b'7' => return Some(digits(&text[..text.len().min(3)], 8)),
        b'x' | b'X' => {
            return Some(digits(&text[1..], 16)).filter(|read| read.1 > 0).map(|(byte, count)| (byte, count + 1));
        }
        b'a' => 7,
        b'b' => 8,
        b't' => b'\t',
        b'n' => b'\n',
        b'v' => 11,
        b'f' => 12,
        b'r' => b'\r',
        plain @ (b'"' | b'\'' | b'\\' | b'?') => plain,
        _ => return None,
    };
    Some((byte, 1))
}
