//! Names, strings and numbers as an assembler reads them.

use crate::symbol::Symbols;
use std::fmt::{self, Display, Write, from_fn};
use tablesmith_isa::operand::{GlobalId, Label};

/// Whether assembly can hold a name. Quotes have no escape for a line's end, and the text is UTF-8.
pub fn can_spell(name: &[u8]) -> bool {
    std::str::from_utf8(name).is_ok_and(|name| !name.contains(['\n', '\r']))
}

fn quote(f: &mut fmt::Formatter<'_>, bytes: &[u8]) -> fmt::Result {
    write!(f, "\"{}\"", String::from_utf8_lossy(bytes).replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

/// A name as it is, or in quotes if every assembler would misread it.
pub fn name(bytes: &[u8]) -> impl Display {
    from_fn(move |f| {
        // These are a number, an immediate or a register, and the current place.
        let starts_badly = matches!(bytes, [] | [b'0'..=b'9' | b'$', ..] | [b'.'] | [b'.', b'0'..=b'9', ..]);
        if !starts_badly && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(byte)) {
            f.write_str(&String::from_utf8_lossy(bytes))
        } else {
            quote(f, bytes)
        }
    })
}

/// Spells the symbols and the labels of one file.
#[derive(Clone, Copy)]
pub(super) struct Speller<'a> {
    pub names: &'a dyn Symbols,
    /// The machine's `assembler_words`.
    pub words: &'a [&'a str],
}

impl<'a> Speller<'a> {
    pub fn global(self, id: GlobalId) -> impl Display + 'a {
        from_fn(move |f| {
            let spelling = self.names.global(id).spelling();
            if self.is_word(&spelling) { quote(f, &spelling) } else { name(&spelling).fmt(f) }
        })
    }

    fn is_word(self, name: &[u8]) -> bool {
        if self.words.is_empty() {
            return false;
        }
        let name = name.split(|&byte| byte == b'.').next().unwrap_or(name);
        let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        self.words.iter().any(|word| match word.strip_suffix('#') {
            Some(stem) => digits > 0 && name[..name.len() - digits].eq_ignore_ascii_case(stem.as_bytes()),
            None => name.eq_ignore_ascii_case(word.as_bytes()),
        })
    }

    /// A label of a function, or for `None` its start. The function's own symbol may be another object's.
    pub fn label(self, function: GlobalId, label: Option<Label>) -> impl Display + 'a {
        self.private(if label.is_some() { "BB" } else { "start" }, function, label.map(|label| label.0))
    }

    pub fn end(self, function: GlobalId) -> impl Display + 'a {
        self.private("end", function, None)
    }

    pub fn constant(self, function: GlobalId, index: u32) -> impl Display + 'a {
        self.private("CPI", function, Some(index))
    }

    pub fn table(self, function: GlobalId, index: u32) -> impl Display + 'a {
        self.private("JTI", function, Some(index))
    }

    /// [`is_like_label`](crate::symbol::is_like_label) must know the stem.
    fn private(self, stem: &'static str, function: GlobalId, index: Option<u32>) -> impl Display + 'a {
        let suffix = self.names.label_suffix();
        from_fn(move |f| match index {
            Some(index) => write!(f, ".L{stem}{}_{index}{suffix}", function.0),
            None => write!(f, ".L{stem}{}{suffix}", function.0),
        })
    }
}

/// Any bytes, in quotes.
pub fn string(bytes: &[u8]) -> impl Display {
    from_fn(move |f| {
        f.write_char('"')?;
        for &byte in bytes {
            match byte {
                b'"' | b'\\' => write!(f, "\\{}", char::from(byte))?,
                b' '..=b'~' => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:03o}")?,
            }
        }
        f.write_char('"')
    })
}

pub(super) fn addend(addend: i64) -> impl Display {
    from_fn(move |f| if addend == 0 { Ok(()) } else { write!(f, "{addend:+}") })
}
