//! Macros and repetitions.

use super::cursor::{Cursor, is_in_name, string_length};
use super::fault::{Origin, Result, show};
use super::limits::MAX_EXPANDED;
use super::pass::{Macro, Parameter, Pass};
use super::source::Excerpt;
use std::rc::Rc;

const REPETITIONS: [&str; 4] = [".rept", ".rep", ".irp", ".irpc"];

/// Moves past any comma, and says whether something follows.
fn has_another(cursor: &mut Cursor<'_>) -> bool {
    cursor.eat(b',');
    !cursor.is_at_end()
}

/// Reads one argument. It ends at a comma, or at a space that is next to no operator.
fn argument<'t>(cursor: &mut Cursor<'t>) -> &'t [u8] {
    let is_operator = |byte: u8| b"+-*/&|^<>=!~".contains(&byte);
    let rest = cursor.rest();
    let mut depth = 0_u32;
    let mut end = 0;
    while let Some(&byte) = rest.get(end) {
        match byte {
            b'"' => end += string_length(&rest[end..]).unwrap_or(1) - 1,
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth = depth.saturating_sub(1),
            b',' if depth == 0 => break,
            _ if depth == 0 && byte.is_ascii_whitespace() => {
                let after = rest[end..].trim_ascii_start();
                if !is_operator(rest[end - 1]) && !after.first().is_some_and(|&next| is_operator(next)) {
                    break;
                }
                end = rest.len() - after.len() - 1;
            }
            _ => {}
        }
        end += 1;
    }
    cursor.at += end;
    let text = rest[..end].trim_ascii_end();
    if string_length(text) == Some(text.len()) { &text[1..text.len() - 1] } else { text }
}

/// Appends a body with values for its `\name`s, and `serial` for `\@`. It stops once the text is past the limit.
fn substitute(mut body: &[u8], values: &[(&[u8], &[u8])], serial: u32, text: &mut Vec<u8>) {
    while let Some(backslash) = memchr::memchr(b'\\', body).filter(|_| text.len() <= MAX_EXPANDED) {
        text.extend_from_slice(&body[..backslash]);
        let rest = &body[backslash + 1..];
        let value_by = |is_part: fn(u8) -> bool| {
            let name = &rest[..rest.iter().take_while(|&&byte| is_part(byte)).count()];
            values.iter().find(|value| value.0 == name)
        };
        // A dot after a name more often starts a suffix than belongs to it.
        let named = value_by(is_in_name).or_else(|| value_by(|byte| byte.is_ascii_alphanumeric() || byte == b'_'));
        let length = match (named, rest) {
            (Some((name, value)), _) => {
                text.extend_from_slice(value);
                name.len()
            }
            (_, [b'@', ..]) => {
                text.extend(serial.to_string().bytes());
                1
            }
            (_, [b'(', b')', ..]) => 2,
            _ => {
                text.push(b'\\');
                0
            }
        };
        body = &rest[length..];
    }
    text.extend_from_slice(body);
    text.push(b'\n');
}

/// The first word of a statement after its labels, and where that starts.
fn directive_of(statement: &[u8]) -> (&[u8], usize) {
    let mut cursor = Cursor { text: statement, at: 0, start: Origin::default() };
    loop {
        let word = cursor.word();
        let start = cursor.at - word.len();
        if word.is_empty() || !cursor.eat(b':') {
            return (word, start);
        }
    }
}

impl Pass<'_> {
    /// The statements up to the directive that closes the one at `origin`.
    fn body(&mut self, openers: &[&str], closers: &[&str], origin: Origin) -> Result<Excerpt> {
        let mut first = None;
        let mut depth = 0_u32;
        while let Some(statement) = self.sources.next_in_frame() {
            let (start, body_origin) = *first.get_or_insert((statement.range.start, statement.origin));
            let (word, offset) = directive_of(statement.bytes());
            let is_among = |names: &[&str]| names.iter().any(|name| name.as_bytes().eq_ignore_ascii_case(word));
            if is_among(openers) {
                depth += 1;
            } else if is_among(closers) {
                let Some(outer) = depth.checked_sub(1) else {
                    return Ok(Excerpt {
                        range: start..statement.range.start + offset,
                        origin: body_origin,
                        ..statement
                    });
                };
                depth = outer;
            }
        }
        Err(origin.fault(format!("this has no `{}`", closers[0])))
    }

    pub(super) fn define_macro(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let origin = cursor.origin();
        let name = cursor.name()?.to_ascii_lowercase();
        let mut parameters = Vec::new();
        while has_another(cursor) {
            let mut parameter = Parameter {
                name: cursor.name()?.into_owned(),
                default: Vec::new(),
                is_required: false,
                takes_the_rest: false,
            };
            if cursor.eat(b':') {
                let qualifier = cursor.origin();
                match cursor.word() {
                    b"req" => parameter.is_required = true,
                    b"vararg" => parameter.takes_the_rest = true,
                    _ => return Err(qualifier.fault("expected `req` or `vararg`")),
                }
            }
            if cursor.eat(b'=') {
                parameter.default = argument(cursor).to_vec();
            }
            parameters.push(parameter);
        }
        let body = self.body(&[".macro"], &[".endm", ".endmacro"], origin)?;
        let message = format!("the macro {} is defined already", show(&name));
        self.macros.insert(name, Rc::new(Macro { parameters, body })).map_or(Ok(()), |_| Err(origin.fault(message)))
    }

    pub(super) fn purge_macro(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let origin = cursor.origin();
        let name = cursor.name()?.to_ascii_lowercase();
        self.macros.remove(&name).map(drop).ok_or_else(|| origin.fault(format!("there is no macro {}", show(&name))))
    }

    pub(super) fn leave_macro(&mut self, origin: Origin) -> Result {
        let open = self.sources.leave_macro().ok_or_else(|| origin.fault("this is in no macro"))?;
        self.conditions.truncate(open);
        Ok(())
    }

    pub(super) fn call(&mut self, called: &Macro, cursor: &mut Cursor<'_>, origin: Origin) -> Result {
        let parameters = &called.parameters;
        let mut values: Vec<_> = parameters.iter().map(|parameter| (&*parameter.name, &[][..])).collect();
        let mut next = 0;
        while !cursor.is_at_end() {
            let mut ahead = *cursor;
            let word = ahead.word();
            let is_named = ahead.eat(b'=') && ahead.peek() != Some(b'=');
            if let Some(named) = parameters.iter().position(|parameter| is_named && parameter.name == word) {
                *cursor = ahead;
                next = named;
            }
            let parameter = parameters.get(next).ok_or_else(|| cursor.fault("the macro has no parameter for this"))?;
            values[next].1 = if parameter.takes_the_rest { cursor.take_rest() } else { argument(cursor) };
            next += 1;
            cursor.eat(b',');
        }
        for (parameter, (name, value)) in parameters.iter().zip(&mut values).filter(|(_, value)| value.1.is_empty()) {
            if parameter.is_required {
                return Err(origin.fault(format!("the macro needs a value for {}", show(name))));
            }
            *value = &parameter.default;
        }
        let mut text = Vec::new();
        substitute(called.body.bytes(), &values, self.calls, &mut text);
        self.calls += 1;
        self.sources.charge(1, called.body.range.len().saturating_sub(text.len()), origin)?;
        self.sources.expand(text, Some(self.conditions.len()), origin)
    }

    pub(super) fn repeat(&mut self, cursor: &mut Cursor<'_>, origin: Origin) -> Result {
        let count = self.number_within(cursor, 0..=i64::MAX)?;
        let body = self.body(&REPETITIONS, &[".endr"], origin)?;
        self.sources.repeat(&body, count, origin)
    }

    /// `.irp`, or for each character of its one argument `.irpc`.
    pub(super) fn repeat_for_each(&mut self, cursor: &mut Cursor<'_>, by_character: bool, origin: Origin) -> Result {
        let name = cursor.name()?;
        let mut values = Vec::new();
        while has_another(cursor) {
            let value = argument(cursor);
            if by_character { values.extend(value.chunks(1)) } else { values.push(value) }
        }
        if values.is_empty() {
            values.push(&[]);
        }
        let body = self.body(&REPETITIONS, &[".endr"], origin)?;
        self.sources.charge(values.len() as u64, body.range.len(), origin)?;
        let mut text = Vec::new();
        for value in values {
            substitute(body.bytes(), &[(&name, value)], self.calls, &mut text);
        }
        self.sources.expand(text, None, origin)
    }
}
