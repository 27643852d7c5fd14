//! Finds the end of a function's body without reading it.

use crate::lines::line_length;
use memchr::{memchr, memchr3_iter, memrchr2};

/// The word by which a body or a variable takes the address of a block.
pub(super) const LABEL_KEYWORD: &str = "blockaddress";

/// An opening brace, with all up to the one that closes it.
pub(super) struct Braces {
    /// The offset after the closing brace.
    pub end: usize,
    pub has_quote: bool,
}

impl Braces {
    /// Those that open at `start`. `None` if the text ends first.
    pub fn find(text: &[u8], start: usize) -> Option<Self> {
        let mut depth = 0;
        let mut has_quote = false;
        // All before this is dealt with, and it is in no string and no comment.
        let mut resume = start;
        // Braces and quotes are rare, so only their lines are searched for comments.
        for at in memchr3_iter(b'{', b'}', b'"', &text[start..]).map(|at| start + at) {
            if at < resume {
                continue;
            }
            let line = memrchr2(b'\n', b'\r', &text[resume..at]).map_or(resume, |newline| resume + newline);
            let is_in_comment = text[line..at].contains(&b';');
            resume = at + 1;
            has_quote |= text[at] == b'"';
            match text[at] {
                _ if is_in_comment => resume += line_length(&text[resume..]),
                b'"' => resume += memchr(b'"', &text[resume..])? + 1,
                b'{' => depth += 1,
                _ if depth > 1 => depth -= 1,
                _ => return Some(Self { end: resume, has_quote }),
            }
        }
        None
    }
}
