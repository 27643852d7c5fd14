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
    /// `$name`, `${name}` or `${name:width}`.
    Operand { name: &'a str, width: Option<u16> },
}

/// The runs of a format, in order.
pub fn segments(mut format: &str) -> impl Iterator<Item = Segment<'_>> {
    std::iter::from_fn(move || {
        let (segment, rest) = first_segment(format)?;
        format = rest;
        Some(segment)
    })
}

fn first_segment(format: &str) -> Option<(Segment<'_>, &str)> {
    let Some(after_dollar) = format.strip_prefix('$') else {
        let (text, rest) = format.split_at(format.find('$').unwrap_or(format.len()));
        return (!text.is_empty()).then_some((Segment::Text(text), rest));
    };
    if let Some(rest) = after_dollar.strip_prefix('$') {
        return Some((Segment::Text("$"), rest));
    }
    if let Some((braced, rest)) = after_dollar.strip_prefix('{').and_then(|open| open.split_once('}')) {
        let (name, width) = braced.split_once(':').unwrap_or((braced, ""));
        return Some((Segment::Operand { name, width: width.parse().ok() }, rest));
    }
    let length = after_dollar.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    let (name, rest) = after_dollar.split_at(length.unwrap_or(after_dollar.len()));
    Some((Segment::Operand { name, width: None }, rest))
}

#[cfg(test)]
mod tests {
    use super::Segment::{Operand, Text};

    #[test]
    fn a_format_is_text_and_operands() {
        let segments: Vec<_> = super::segments("put\t$$$imm, ${rd:32}.${lane}x").collect();
        let expected = [
            Text("put\t"),
            Text("$"),
            Operand { name: "imm", width: None },
            Text(", "),
            Operand { name: "rd", width: Some(32) },
            Text("."),
            Operand { name: "lane", width: None },
            Text("x"),
        ];
        assert_eq!(segments, expected);
    }
}
