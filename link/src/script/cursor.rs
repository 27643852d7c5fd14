//! The words of a script. What makes a word depends on what may stand there, so there are no tokens.

use super::syntax::{At, Name};
use std::rc::Rc;

/// A fault's place and cause.
pub struct Fault(pub At, pub String);

pub type Parsed<T = ()> = Result<T, Fault>;

/// It stands at a word or at the end, never at a space or a comment.
#[derive(Clone)]
pub struct Cursor {
    text: Rc<str>,
    pub at: At,
}

impl Cursor {
    pub fn new(text: Rc<str>, source: usize) -> Self {
        let mut cursor = Self { text, at: At { source, offset: 0 } };
        cursor.advance(0);
        cursor
    }

    pub fn rest(&self) -> &str {
        &self.text[self.at.offset..]
    }

    /// Passes some bytes, and the spaces and comments after them. It stops at a comment that never ends.
    pub fn advance(&mut self, mut bytes: usize) {
        loop {
            let rest = self.rest()[bytes..].trim_start();
            let comment = match rest.as_bytes() {
                [b'/', b'*', ..] => rest[2..].find("*/").map(|length| length + "/**/".len()),
                [b'#', ..] => Some(rest.find('\n').unwrap_or(rest.len())),
                _ => None,
            };
            self.at.offset = self.text.len() - rest.len();
            let Some(comment) = comment else { return };
            bytes = comment;
        }
    }

    pub fn is_at_end(&self) -> bool {
        self.rest().is_empty()
    }

    pub fn eat(&mut self, mark: &str) -> bool {
        let is_there = self.rest().starts_with(mark);
        if is_there {
            self.advance(mark.len());
        }
        is_there
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let cause = match self.rest() {
            "" => format!("expected {what}, and the script ends"),
            rest if rest.starts_with("/*") => "this comment never ends".to_owned(),
            _ => format!("expected {what}"),
        };
        Err(Fault(self.at, cause))
    }

    pub fn expect(&mut self, mark: &str) -> Parsed {
        if self.eat(mark) { Ok(()) } else { self.expected(&format!("`{mark}`")) }
    }

    /// What `read` makes of the text between parentheses.
    pub fn enclosed<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect("(")?;
        let inner = read(self)?;
        self.expect(")").map(|()| inner)
    }

    fn run(&self, marks: &str) -> &str {
        let rest = self.rest();
        let end = rest.find(|each: char| !each.is_alphanumeric() && !marks.contains(each));
        if rest.starts_with("/*") { "" } else { &rest[..end.unwrap_or(rest.len())] }
    }

    /// The symbol, the keyword or the number that it stands at, or nothing.
    pub fn word(&self) -> &str {
        self.run("_.$")
    }

    /// Passes a keyword, if that is next and `mark` follows it.
    pub fn eat_before(&mut self, keyword: &str, mark: &str) -> bool {
        if self.word() != keyword {
            return false;
        }
        let mut after = self.clone();
        after.advance(keyword.len());
        let is_there = after.rest().starts_with(mark);
        if is_there {
            *self = after;
        }
        is_there
    }

    /// Any text in quotes, or else letters, digits and these marks.
    fn name_with(&mut self, marks: &str, what: &str) -> Parsed<Name> {
        let at = self.at;
        let (text, length) = match self.rest().strip_prefix('"').map(|rest| rest.split_once('"')) {
            Some(Some((quoted, _))) => (quoted, quoted.len() + 2),
            Some(None) => return Err(Fault(at, "this quotation never ends".to_owned())),
            None if self.run(marks).is_empty() => return self.expected(what),
            None => (self.run(marks), self.run(marks).len()),
        };
        let text = text.to_owned();
        self.advance(length);
        Ok(Name { text, at })
    }

    pub fn symbol(&mut self) -> Parsed<Name> {
        self.name_with("_.$", "a name")
    }

    pub fn section(&mut self) -> Parsed<Name> {
        self.name_with("_.$/-+", "the name of a section")
    }

    /// The name of a file, or a pattern for names.
    pub fn pattern(&mut self) -> Parsed<Name> {
        self.name_with("_.$/\\-+~*?[]!^:@", "a name or a pattern")
    }

    /// Patterns between parentheses.
    pub fn patterns(&mut self) -> Parsed<Vec<Name>> {
        self.expect("(")?;
        let mut all = Vec::new();
        while !self.eat(")") {
            all.push(self.pattern()?);
            self.eat(",");
        }
        Ok(all)
    }
}
