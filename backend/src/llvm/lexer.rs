//! A cursor over the text. It always rests on the start of a token.

use super::glance::{Glance, is_word, word_length};
use crate::error::{Fault, Result};
use crate::lines::line_length;
use std::borrow::Cow;

/// Every decimal number of so many digits fits a `u64`.
pub(super) const WORD_DIGITS: usize = 19;

/// A message quotes no more of a word than this, since a damaged file may be one long word.
const MAX_QUOTED: usize = 40;

const ENDS_EARLY: &str = "the file ends before this does";

/// The brackets, and the bytes that start what may hide one.
static SHAPES_GROUP: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = matches!(byte as u8, b'(' | b'[' | b'{' | b')' | b']' | b'}' | b'"' | b';');
        byte += 1;
    }
    table
};

/// A place in the text. To look ahead or to go back, copy it.
#[derive(Clone, Copy)]
pub(super) struct Lexer<'s> {
    text: &'s [u8],
    position: usize,
    /// The place of the first byte of `text`.
    base: u32,
}

/// Bytes of the text, for a message.
pub(super) fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

/// The number that some digits spell, if it is a small one.
#[inline]
pub(super) fn small_number(digits: &[u8]) -> Option<u64> {
    if digits.is_empty() || digits.len() > WORD_DIGITS {
        return None;
    }
    digits.iter().try_fold(0, |high, digit| digit.is_ascii_digit().then(|| high * 10 + u64::from(digit - b'0')))
}

/// The bytes that the inside of a string stands for. `\\` is a backslash, and so is one that escapes nothing.
pub(super) fn unescape(mut raw: &[u8]) -> Cow<'_, [u8]> {
    let mut bytes = Vec::new();
    while let Some(at) = memchr::memchr(b'\\', raw) {
        let digit = |offset: usize| char::from(*raw.get(at + offset)?).to_digit(16);
        let (byte, length) = match digit(1).zip(digit(2)) {
            Some((high, low)) => ((high * 16 + low) as u8, 3),
            None if raw.get(at + 1) == Some(&b'\\') => (b'\\', 2),
            None => (b'\\', 1),
        };
        bytes.extend_from_slice(&raw[..at]);
        bytes.push(byte);
        raw = &raw[at + length..];
    }
    if bytes.is_empty() {
        return raw.into();
    }
    bytes.extend_from_slice(raw);
    bytes.into()
}

impl<'s> Lexer<'s> {
    /// At the first token from this offset on.
    pub fn new(text: &'s [u8], at: u32) -> Self {
        Self::within(text, 0, at)
    }

    /// The same in a part of a module, which starts at the place `base`.
    pub fn within(text: &'s [u8], base: u32, at: u32) -> Self {
        let mut lexer = Self { text, position: (at - base) as usize, base };
        lexer.advance(0);
        lexer
    }

    #[inline]
    pub fn at(&self) -> u32 {
        self.base + self.position as u32
    }

    #[inline]
    pub fn rest(&self) -> &'s [u8] {
        &self.text[self.position..]
    }

    /// The next byte, or 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.text.get(self.position).copied().unwrap_or(0)
    }

    /// Passes `length` bytes, and the blanks and comments after them.
    ///
    /// A copy of it after every token would make the reader too large for a processor's cache of instructions.
    #[inline(never)]
    pub fn advance(&mut self, length: usize) {
        let position = self.position + length;
        // Mostly there is one space, or none.
        if let Some(&[first, second, ..]) = self.text.get(position..) {
            let is_spaced = first == b' ';
            let next = if is_spaced { second } else { first };
            if next > b' ' && next != b';' {
                self.position = position + usize::from(is_spaced);
                return;
            }
        }
        self.pass_blanks(position);
    }

    /// Apart from [`Self::advance`], so that the usual case saves no registers.
    #[inline(never)]
    fn pass_blanks(&mut self, position: usize) {
        let blanks = Glance { rest: self.text.get(position..).unwrap_or_default() };
        self.position = self.text.len() - blanks.after_blanks().rest.len();
    }

    #[inline(always)]
    pub fn glance(&self) -> Glance<'s> {
        Glance { rest: self.rest() }
    }

    /// The offset at which a glance at this text is.
    #[inline(always)]
    pub fn offset_of(&self, glance: Glance<'s>) -> u32 {
        self.base + (self.text.len() - glance.rest.len()) as u32
    }

    /// Goes on at the first token from a glance on.
    #[inline]
    pub fn resume(&mut self, glance: Glance<'s>) {
        self.position = self.text.len() - glance.rest.len();
        self.advance(0);
    }

    /// A glance from the end of the token before, or of a comment after that.
    pub fn glance_back(&self) -> Glance<'s> {
        Glance { rest: &self.text[self.text[..self.position].trim_ascii_end().len()..] }
    }

    pub fn skip_line(&mut self) {
        self.advance(line_length(self.rest()));
    }

    /// Whether a sigil and a digit stand here, as in `#0` and `!7`.
    #[inline]
    pub fn is_at_numbered(&self, sigil: u8) -> bool {
        self.peek() == sigil && self.text.get(self.position + 1).is_some_and(u8::is_ascii_digit)
    }

    /// Reads `!name`, and gives its number if it is one.
    #[inline(never)]
    pub fn node_number(&mut self) -> Result<Option<u64>> {
        let mut ahead = self.glance();
        if ahead.eat(b"!")
            && let Some(number) = ahead.long_number()
        {
            self.resume(ahead);
            return Ok(Some(number.into()));
        }
        self.name(b'!').map(small_number)
    }

    /// Passes this byte, if it is next.
    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_token(&[byte])) }
    }

    #[inline]
    fn word_at(&self, start: usize) -> &'s [u8] {
        let rest = self.text.get(start..).unwrap_or_default();
        &rest[..word_length(rest)]
    }

    /// The keyword or number here, which may be empty.
    #[inline]
    pub fn peek_word(&self) -> &'s [u8] {
        self.word_at(self.position)
    }

    #[inline]
    pub fn word(&mut self) -> &'s [u8] {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    /// Passes this word, if it is next and is not just the start of a longer one.
    #[inline(always)]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found =
            self.rest().starts_with(word.as_bytes()) && !self.rest().get(word.len()).is_some_and(|&byte| is_word(byte));
        if found {
            self.advance(word.len());
        }
        found
    }

    #[inline]
    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected_token(word.as_bytes())) }
    }

    #[inline(never)]
    pub fn number(&mut self) -> Result<u64> {
        let mut ahead = self.glance();
        if let Some(number) = ahead.number() {
            self.resume(ahead);
            return Ok(number.into());
        }
        let word = self.peek_word();
        let number = small_number(word).ok_or_else(|| self.expected("a number"))?;
        self.advance(word.len());
        Ok(number)
    }

    /// A power of two, of which an alignment has at most 2³¹.
    #[inline]
    pub fn alignment(&mut self) -> Result<u32> {
        let at = self.at();
        let align = u32::try_from(self.number()?).ok().filter(|align| align.is_power_of_two());
        align.ok_or_else(|| Fault::new(at, "an alignment is a power of two, and less than 2^32"))
    }

    /// What stands between quotes, with its escapes.
    pub fn string(&mut self) -> Result<&'s [u8]> {
        let inside = self.rest().strip_prefix(b"\"").ok_or_else(|| self.expected("a string"))?;
        let length = memchr::memchr(b'"', inside).ok_or_else(|| self.fault("this string never ends"))?;
        self.advance(length + 2);
        Ok(&inside[..length])
    }

    /// A name after its sigil, without quotes and with its escapes.
    #[inline]
    pub fn name(&mut self, sigil: u8) -> Result<&'s [u8]> {
        let word = self.word_at(self.position + 1);
        if self.peek() == sigil && !word.is_empty() {
            self.advance(word.len() + 1);
            Ok(word)
        } else {
            self.quoted_name(sigil)
        }
    }

    #[cold]
    fn quoted_name(&mut self, sigil: u8) -> Result<&'s [u8]> {
        if self.rest().starts_with(&[sigil, b'"']) {
            self.position += 1;
            self.string()
        } else {
            Err(self.expected(&format!("a name that starts with `{}`", char::from(sigil))))
        }
    }

    /// Passes one token, or one group in brackets.
    pub fn skip(&mut self) -> Result<()> {
        match self.peek() {
            b'(' | b'[' | b'{' => return self.skip_group(),
            b'"' => drop(self.string()?),
            0 if self.rest().is_empty() => return Err(self.fault(ENDS_EARLY)),
            _ => self.advance(self.peek_word().len().max(1)),
        }
        Ok(())
    }

    /// Passes from an opening bracket to whichever one closes it.
    fn skip_group(&mut self) -> Result<()> {
        let start = *self;
        let mut depth = 0u32;
        while let Some(distance) = self.rest().iter().position(|&byte| SHAPES_GROUP[usize::from(byte)]) {
            self.position += distance;
            match self.peek() {
                b'"' => drop(self.string()?),
                b';' => self.skip_line(),
                b'(' | b'[' | b'{' => {
                    depth += 1;
                    self.position += 1;
                }
                _ => {
                    depth -= 1;
                    self.advance(1);
                    if depth == 0 {
                        return Ok(());
                    }
                }
            }
        }
        Err(start.fault(ENDS_EARLY))
    }

    /// Passes a group in parentheses, if one stands here.
    #[inline]
    pub fn skip_parentheses(&mut self) -> Result<()> {
        if self.peek() == b'(' { self.skip() } else { Ok(()) }
    }

    /// Passes `!7`, `!"text"`, `!{...}` or `!Name(...)`.
    pub fn skip_metadata(&mut self) -> Result<()> {
        self.expect(b'!')?;
        let is_node = self.peek().is_ascii_alphabetic();
        self.skip()?;
        if is_node { self.skip() } else { Ok(()) }
    }

    #[cold]
    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.at(), message)
    }

    #[cold]
    fn expected_token(&self, token: &[u8]) -> Fault {
        self.expected(&format!("`{}`", lossy(token)))
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Fault {
        match (self.rest(), self.peek_word()) {
            ([], _) => self.fault(format!("expected {what}, but the file ends")),
            ([byte, ..], []) => self.fault(format!("expected {what}, found `{}`", byte.escape_ascii())),
            (_, word) => self.fault(format!("expected {what}, found `{}`", lossy(&word[..word.len().min(MAX_QUOTED)]))),
        }
    }
}
