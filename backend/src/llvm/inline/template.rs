//! Takes a template apart at its dollar signs.

use crate::ir::inline::Piece;
use crate::tables::inline::{Dialect, Inline};
use tablesmith_mc::symbol::PRIVATE_PREFIX;

/// The pieces of a template with so many operands, or what is wrong with it.
pub(super) fn parse(mut rest: &str, operands: usize, dialect: &Dialect, inline: &Inline) -> Result<Vec<Piece>, String> {
    let mut pieces = Vec::new();
    // Within `$(...$|...$)`, which of its texts this is.
    let mut variant = None;
    while !rest.is_empty() {
        let text = |text: &str| Some(Piece::Text(text.to_owned()));
        let (piece, length) = match (rest.as_bytes(), variant) {
            ([b'$', b'$', ..], _) => (text(dialect.dollar), 2),
            ([b'$', b'(', ..], None) => {
                variant = Some(0);
                (None, 2)
            }
            ([b'$', b'(', ..], Some(_)) => return Err("`$(` stands within another".to_owned()),
            ([b'$', b'|', ..], Some(number)) => {
                variant = Some(number + 1);
                (None, 2)
            }
            ([b'$', b')', ..], Some(_)) => {
                variant = None;
                (None, 2)
            }
            // Elsewhere they are what C had in their places.
            ([b'$', b'|', ..], None) => (text("|"), 2),
            ([b'$', b')', ..], None) => (text("}"), 2),
            ([b'$', b'{', ..], _) => {
                let end = rest.find('}').ok_or("`${` has no `}`")?;
                let (number, letter) = rest[2..end].split_once(':').unwrap_or((&rest[2..end], ""));
                let piece = match number {
                    "" => special(letter, inline)?,
                    _ => operand(number, letter, operands, inline)?,
                };
                (Some(piece), end + 1)
            }
            ([b'$', after @ ..], _) => {
                let digits = after.iter().take_while(|byte| byte.is_ascii_digit()).count();
                (Some(operand(&rest[1..=digits], "", operands, inline)?), 1 + digits)
            }
            _ => {
                let length = rest.find('$').unwrap_or(rest.len());
                (text(&rest[..length]), length)
            }
        };
        pieces.extend(piece.filter(|_| variant.is_none_or(|number| number == usize::from(dialect.variant))));
        rest = &rest[length..];
    }
    if variant.is_some() { Err("`$(` has no `$)`".to_owned()) } else { Ok(pieces) }
}

fn special(name: &str, inline: &Inline) -> Result<Piece, String> {
    match name {
        "uid" => Ok(Piece::Unique),
        "comment" => Ok(Piece::Text(inline.comment.to_owned())),
        "private" => Ok(Piece::Text(PRIVATE_PREFIX.to_owned())),
        _ => Err(format!("`${{:{name}}}` is none of `uid`, `comment` and `private`")),
    }
}

fn operand(number: &str, letter: &str, operands: usize, inline: &Inline) -> Result<Piece, String> {
    if number.is_empty() {
        return Err("a `$` names no operand; `$$` is a dollar sign".to_owned());
    }
    let index = number.parse().ok().filter(|&index| index < operands);
    let index = index.ok_or_else(|| format!("there is no operand `${number}`"))?;
    let modifier = inline.modifier(letter).ok_or_else(|| format!("this target has no modifier `{letter}`"))?;
    Ok(Piece::Operand(index, modifier))
}
