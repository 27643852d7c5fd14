//! The text of instructions and addresses.

use crate::term::Condition;

/// A format, and when to print by it.
#[derive(Clone, Copy, Debug)]
pub struct Syntax<'a>(pub Condition<'a>, pub &'a str);

/// A run of a format.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Segment<'a> {
    /// It stands as it is. `$$` is a dollar sign.
    Text(&'a str),
    /// `$name`, `${name}`, `${name:style}` or `${name+step:style}`. A step leads to a later register of the class.
    Operand { name: &'a str, step: u8, style: Style },
}

/// How an operand is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    /// A register by the name for its operand's width, and a number by its name or in decimal.
    Plain,
    /// `32`: a register by the name of so many low bits.
    Width(u16),
    /// `d`: in decimal, even if it has a name.
    Decimal,
    /// `x` or `x32`: its low bits in hexadecimal, as C's `%#x` has them.
    Hex(u8),
    /// `016x`: as C's `%#016x` has it.
    PaddedHex,
    /// `f`: the number is the bits of a double, which is printed with eight decimals.
    Float,
}

impl Style {
    fn of(text: &str) -> Self {
        match text {
            "d" => Self::Decimal,
            "x" => Self::Hex(64),
            "016x" => Self::PaddedHex,
            "f" => Self::Float,
            _ if let Some(bits @ 1..=64) = text.strip_prefix('x').and_then(|bits| bits.parse().ok()) => Self::Hex(bits),
            _ => text.parse().map_or(Self::Plain, Self::Width),
        }
    }
}

/// The runs of a format, in order.
pub fn segments(mut format: &str) -> impl Iterator<Item = Segment<'_>> {
    std::iter::from_fn(move || {
        let (segment, rest) = first_segment(format)?;
        format = rest;
        Some(segment)
    })
}

#[inline]
fn first_segment(format: &str) -> Option<(Segment<'_>, &str)> {
    let Some(after_dollar) = format.strip_prefix('$') else {
        let (text, rest) = format.split_at(format.bytes().position(|byte| byte == b'$').unwrap_or(format.len()));
        return (!text.is_empty()).then_some((Segment::Text(text), rest));
    };
    if let Some(rest) = after_dollar.strip_prefix('$') {
        return Some((Segment::Text("$"), rest));
    }
    if let Some((braced, rest)) = after_dollar.strip_prefix('{').and_then(|open| open.split_once('}')) {
        let (operand, style) = braced.split_once(':').unwrap_or((braced, ""));
        let (name, step) = operand.split_once('+').unwrap_or((operand, ""));
        return Some((Segment::Operand { name, step: step.parse().unwrap_or(0), style: Style::of(style) }, rest));
    }
    let length = after_dollar.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_');
    let (name, rest) = after_dollar.split_at(length.unwrap_or(after_dollar.len()));
    Some((Segment::Operand { name, step: 0, style: Style::Plain }, rest))
}

#[cfg(test)]
mod tests {
    use super::Segment::{Operand, Text};
    use super::Style;

    #[test]
    fn a_format_is_text_and_operands() {
        let segments: Vec<_> = super::segments("put\t$$$imm, ${rd+1:32}.${lane:x8}x").collect();
        let expected = [
            Text("put\t"),
            Text("$"),
            Operand { name: "imm", step: 0, style: Style::Plain },
            Text(", "),
            Operand { name: "rd", step: 1, style: Style::Width(32) },
            Text("."),
            Operand { name: "lane", step: 0, style: Style::Hex(8) },
            Text("x"),
        ];
        assert_eq!(segments, expected);
    }
}
