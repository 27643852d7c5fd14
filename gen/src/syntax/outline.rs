//! The text that the grammar reads: the tokens alone, with one character for each name or literal.
//!
//! pest spends about as much on a character as on a token, so it is spared the spaces and the spellings.

use super::scan::{string_length, word_length};
use crate::source::Span;

/// The outline of one or more whole statements.
#[derive(Default)]
pub(super) struct Outline {
    pub text: String,
    /// For each byte of that, the token that it stands for.
    pub spans: Vec<Span>,
    /// Where in the source the first token after them starts.
    pub end: usize,
}

impl Outline {
    /// Makes it that of the statement which starts at or after an offset.
    pub fn advance(&mut self, source: &str, from: usize) {
        self.text.clear();
        self.spans.clear();
        let mut brackets = 0_usize;
        let mut at = from;
        loop {
            at += source.as_bytes()[at..].iter().take_while(|byte| (b'\t'..=b' ').contains(byte)).count();
            if at == source.len() {
                break;
            }
            let (spelling, length) = token(&source[at..]);
            match spelling.as_bytes() {
                [b'(' | b'[' | b'{' | b'<'] => brackets += 1,
                [b')' | b']' | b'}' | b'>'] => brackets = brackets.saturating_sub(1),
                _ if brackets == 0 && self.text.ends_with([';', '}']) && starts_statement(spelling) => break,
                _ => {}
            }
            for letter in spelling.bytes() {
                self.text.push(char::from(letter));
                self.spans.push(Span::new(at, at + length));
            }
            at += length;
        }
        self.end = at;
    }

    /// Where in the source the token at a position starts.
    pub fn offset(&self, position: usize) -> usize {
        self.spans.get(position).map_or(self.end, |span| span.start as usize)
    }
}

fn starts_statement(spelling: &str) -> bool {
    spelling.starts_with("def") || matches!(spelling, "class " | "multiclass " | "foreach " | "let " | "if ")
}

/// How the outline spells the token that a text starts with, and its length there. `tablegen.pest` names each.
#[inline]
fn token(text: &str) -> (&str, usize) {
    const STRAY: &str = "%";
    match *text.as_bytes() {
        [b'A'..=b'Z' | b'_', ..] => ("N", word_length(text)),
        [b'a'..=b'z', ..] => {
            let word = &text[..word_length(text)];
            (keyword(word).unwrap_or("N"), word.len())
        }
        [b'0'..=b'9', ..] => integer_length(text).map_or_else(|| ("N", word_length(text)), |length| ("1", length)),
        // Only the grammar can tell a sign from the dash of a range.
        [b'-', b'0'..=b'9', ..] if digits(&text[1..], 10) == word_length(&text[1..]) => ("~", 1),
        [b'+', b'0'..=b'9', ..] => ("1", 1 + digits(&text[1..], 10)),
        [b'"', ..] => {
            let literal = &text[..string_length(text)];
            let backslashes = literal[..literal.len() - 1].bytes().rev().take_while(|&byte| byte == b'\\').count();
            let is_closed = literal.len() > 1 && literal.ends_with('"') && backslashes % 2 == 0;
            (if is_closed { "S" } else { STRAY }, literal.len())
        }
        [b'[', b'{', ..] => text[2..].find("}]").map_or((STRAY, text.len()), |inside| ("C", inside + 4)),
        [b'$', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => ("$", 1 + word_length(&text[1..])),
        [b'!', b'a'..=b'z' | b'A'..=b'Z', ..] => {
            ("!", 1 + text.bytes().skip(1).take_while(u8::is_ascii_alphabetic).count())
        }
        [b'.', b'.', b'.', ..] => ("*", 3),
        [b',' | b'<' | b'>' | b'[' | b']' | b'(' | b')' | b'{' | b'}' | b':' | b';', ..] => (&text[..1], 1),
        [b'=' | b'#' | b'?' | b'.' | b'-', ..] => (&text[..1], 1),
        _ => (STRAY, text.ceil_char_boundary(1)),
    }
}

/// A keyword with a space after it, by which none starts like another.
fn keyword(word: &str) -> Option<&'static str> {
    macro_rules! spaced {
        ($($keyword:literal)*) => {
            match word {
                $($keyword => Some(concat!($keyword, " ")),)*
                _ => None,
            }
        };
    }
    spaced! {
        "assert" "bit" "bits" "class" "code" "dag" "def" "defm" "defset" "deftype" "defvar" "dump" "else" "false"
        "field" "foreach" "if" "in" "include" "int" "let" "list" "multiclass" "string" "then" "true"
    }
}

fn digits(text: &str, radix: u32) -> usize {
    text.bytes().take_while(|&byte| char::from(byte).is_digit(radix)).count()
}

/// The length of the integer that a text starts with. A name may start with digits too.
fn integer_length(text: &str) -> Option<usize> {
    for (prefix, radix) in [("0x", 16), ("0b", 2)] {
        if let Some(count @ 1..) = text.strip_prefix(prefix).map(|rest| digits(rest, radix)) {
            return Some(prefix.len() + count);
        }
    }
    Some(digits(text, 10)).filter(|&count| count == word_length(text))
}
