//! Names, strings and numbers as an assembler reads them.

use crate::symbol::Declaration;
use std::fmt::{Display, Write, from_fn};
use tablesmith_isa::operand::{GlobalId, Label};

/// A name as it is, or in quotes if the assembler would misread it.
pub(super) fn name(bytes: &[u8]) -> impl Display {
    from_fn(move |f| {
        let is_plain = bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(byte))
            && bytes.first().is_some_and(|first| !first.is_ascii_digit() && *first != b'$');
        let text = String::from_utf8_lossy(bytes);
        if is_plain {
            f.write_str(&text)
        } else {
            write!(f, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
        }
    })
}

pub(super) fn symbol(global: Declaration<'_>) -> impl Display {
    from_fn(move |f| name(&global.spelling()).fmt(f))
}

pub(super) fn string(bytes: &[u8]) -> impl Display {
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

/// A label of a function, or for `None` its start. The function's own symbol may be another object's.
pub(super) fn label(function: GlobalId, label: Option<Label>) -> impl Display {
    from_fn(move |f| match label {
        Some(label) => write!(f, ".LBB{}_{}", function.0, label.0),
        None => write!(f, ".Lstart{}", function.0),
    })
}
