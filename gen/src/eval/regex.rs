//! POSIX extended regular expressions, which `!match` and `!instances` take.

use super::ids::Symbol;
use crate::diagnostic::{Diagnostic, Result};
use regex_lite::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The bytes of a compiled expression. Counted repetitions could otherwise multiply a short one without end.
const MAX_COMPILED: usize = 1 << 18;
/// The bytes after the `[` of the longest class, `[:xdigit:]`, and one to spare.
const MAX_CLASS: usize = 10;

/// Spares compiling and matching twice: each record of a class asks the same of a few names.
#[derive(Default)]
pub(super) struct Regexes {
    pub compiled: FxHashMap<Symbol, Rc<Regex>>,
    /// Whether each expression matches each text.
    pub verdicts: FxHashMap<(Symbol, Symbol), bool>,
}

pub(super) fn compile(pattern: &str) -> Result<Regex> {
    let built = RegexBuilder::new(&translate(pattern)).dot_matches_new_line(true).size_limit(MAX_COMPILED).build();
    built.map_err(|error| Diagnostic::unplaced(format!("`{pattern}` is no regular expression: {error}")))
}

/// In POSIX a backslash only ever quotes, and within brackets it is a plain character.
fn translate(pattern: &str) -> String {
    let mut output = String::new();
    let mut rest = pattern;
    // Within brackets: whether no member has come yet, so that `]` is one.
    let mut brackets = None;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        let after = &rest[length..];
        let mut quoted = |letter: char| output += &format!("\\x{{{:x}}}", u32::from(letter));
        match (brackets, first, after.chars().next()) {
            (None, '\\', Some(next)) => {
                quoted(next);
                length += next.len_utf8();
            }
            (None, '{', next) if next.is_none_or(|next| !next.is_ascii_digit()) => quoted(first),
            (None, '[', next) => {
                length += usize::from(next == Some('^'));
                output += &rest[..length];
                brackets = Some(true);
                rest = &rest[length..];
                continue;
            }
            (Some(_), '[', Some(':'))
                if let Some(end) = after.bytes().take(MAX_CLASS).position(|byte| byte == b']') =>
            {
                length += end + 1;
                output += &rest[..length];
            }
            (Some(false), ']', _) => {
                output.push(first);
                brackets = None;
            }
            (None, ..) | (Some(false), '-', _) => output.push(first),
            (Some(_), ..) => quoted(first),
        }
        brackets = brackets.map(|_| false);
        rest = &rest[length..];
    }
    output
}
