//! POSIX extended regular expressions, which `!match` and `!instances` take.

use super::evaluator::Evaluator;
use super::ids::Symbol;
use crate::diagnostic::{Diagnostic, Result};
use regex_lite::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The bytes of a compiled expression. Counted repetitions could otherwise multiply a short one without end.
const MAX_COMPILED: usize = 1 << 18;
/// The bytes after the `[` of the longest class, `[:xdigit:]`, and one to spare.
const MAX_CLASS: usize = 10;
/// The memory of a verdict, with its share of the table.
const VERDICT_MEMORY: usize = 2;
/// So many compiled expressions are kept, which then take at most 64 MiB.
const MAX_KEPT: usize = 256;

/// Spares compiling and matching twice: each record of a class asks the same of a few names.
#[derive(Default)]
pub(super) struct Regexes {
    compiled: FxHashMap<Symbol, Rc<Regex>>,
    /// Whether each expression matches each text.
    verdicts: FxHashMap<(Symbol, Symbol), bool>,
}

impl Evaluator {
    /// A compiled expression.
    pub(super) fn regex(&mut self, pattern: Symbol) -> Result<Rc<Regex>> {
        /// Compiling is charged as a run over so many bytes.
        const COMPILING: usize = 64;
        if let Some(known) = self.regexes.compiled.get(&pattern) {
            return Ok(known.clone());
        }
        self.pay_for_run(pattern, COMPILING)?;
        let regex = Rc::new(compile(self.store.text(pattern))?);
        if self.regexes.compiled.len() == MAX_KEPT {
            self.regexes.compiled.clear();
        }
        self.regexes.compiled.insert(pattern, regex.clone());
        Ok(regex)
    }

    pub(super) fn is_match(&mut self, pattern: Symbol, text: Symbol) -> Result<bool> {
        if let Some(&verdict) = self.regexes.verdicts.get(&(pattern, text)) {
            return Ok(verdict);
        }
        self.pay_for_run(pattern, self.store.text(text).len())?;
        let verdict = self.regex(pattern)?.is_match(self.store.text(text));
        self.store.memory += VERDICT_MEMORY;
        self.regexes.verdicts.insert((pattern, text), verdict);
        Ok(verdict)
    }

    /// Counts the steps of an expression over so many bytes.
    pub(super) fn pay_for_run(&mut self, pattern: Symbol, bytes: usize) -> Result<()> {
        self.spend((self.store.text(pattern).len() + 1).saturating_mul(bytes + 1))
    }
}

fn compile(pattern: &str) -> Result<Regex> {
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
