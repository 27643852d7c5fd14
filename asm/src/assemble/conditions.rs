//! `.if` and its kin.

use super::cursor::Cursor;
use super::fault::{Origin, Result};
use super::pass::{Condition, OpenCondition, Pass};

/// A text of `.ifc`, without any single quotes round it.
fn compared(text: &[u8]) -> &[u8] {
    let text = text.trim_ascii();
    text.strip_prefix(b"'").and_then(|rest| rest.strip_suffix(b"'")).unwrap_or(text)
}

impl Pass<'_> {
    /// Whether statements are passed over.
    #[inline]
    pub(super) fn is_skipping(&self) -> bool {
        self.conditions.last().is_some_and(|last| last.state != Condition::Taken)
    }

    /// Carries out a directive, if it is one of these.
    pub(super) fn conditional(&mut self, name: &[u8], cursor: &mut Cursor<'_>, origin: Origin) -> Option<Result> {
        let outcome = match name {
            b".endif" => self.conditions.pop().map(drop).ok_or_else(|| origin.fault("no `.if` is open")),
            b".else" => self.next_branch(origin, true, |_| Ok(true)),
            b".elseif" => self.next_branch(origin, false, |pass| Ok(pass.known_number(cursor)? != 0)),
            _ if self.is_skipping() && name.starts_with(b".if") => {
                self.conditions.push(OpenCondition { state: Condition::Over, origin, has_else: false });
                Ok(())
            }
            _ => self.test(name.strip_prefix(b".if")?, cursor)?.map(|holds| {
                let state = if holds { Condition::Taken } else { Condition::Waiting };
                self.conditions.push(OpenCondition { state, origin, has_else: false });
            }),
        };
        if self.is_skipping() {
            cursor.take_rest();
        }
        Some(outcome)
    }

    fn next_branch(&mut self, origin: Origin, is_else: bool, holds: impl FnOnce(&mut Self) -> Result<bool>) -> Result {
        let open = self.conditions.pop().ok_or_else(|| origin.fault("no `.if` is open"))?;
        if open.has_else {
            return Err(origin.fault("this `.if` has had its `.else`"));
        }
        let state = match open.state {
            Condition::Waiting if holds(self)? => Condition::Taken,
            Condition::Waiting => Condition::Waiting,
            Condition::Taken | Condition::Over => Condition::Over,
        };
        self.conditions.push(OpenCondition { state, has_else: is_else, ..open });
        Ok(())
    }

    /// Whether the condition of `.if` with this ending holds.
    fn test(&mut self, ending: &[u8], cursor: &mut Cursor<'_>) -> Option<Result<bool>> {
        let is_negated = matches!(ending, b"ndef" | b"notdef" | b"nb" | b"nc" | b"nes");
        let holds = match ending {
            b"" | b"ne" => self.known_number(cursor).map(|number| number != 0),
            b"eq" => self.known_number(cursor).map(|number| number == 0),
            b"lt" => self.known_number(cursor).map(|number| number < 0),
            b"le" => self.known_number(cursor).map(|number| number <= 0),
            b"gt" => self.known_number(cursor).map(|number| number > 0),
            b"ge" => self.known_number(cursor).map(|number| number >= 0),
            b"def" | b"ndef" | b"notdef" => cursor.name().map(|name| self.symbols.is_defined(&name)),
            b"b" | b"nb" => Ok(cursor.take_rest().is_empty()),
            b"c" | b"nc" => {
                let first = cursor.take_while(|byte| byte != b',');
                cursor.expect(b',').map(|()| compared(first) == compared(cursor.take_rest()))
            }
            b"eqs" | b"nes" => {
                cursor.string().and_then(|first| cursor.expect(b',').and_then(|()| Ok(first == cursor.string()?)))
            }
            _ => return None,
        };
        Some(holds.map(|holds| holds != is_negated))
    }
}
