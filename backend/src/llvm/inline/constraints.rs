//! Takes a constraint string apart. What its letters mean is for the legalizer to find.

use crate::ir::inline::{Code, Request, Subject};
use crate::tables::Role;

#[derive(Default)]
pub(super) struct Constraints {
    /// No `Pointee` has its type yet.
    pub operands: Vec<Request>,
    /// Names in small letters.
    pub clobbers: Vec<String>,
    /// How many of each the call must have.
    pub arguments: usize,
    pub results: usize,
    pub labels: usize,
}

/// Counts one more, and gives its index.
fn next(count: &mut usize) -> usize {
    *count += 1;
    *count - 1
}

impl Constraints {
    /// On failure it says what is wrong.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut all = Self::default();
        for constraint in text.split(',').filter(|constraint| !constraint.is_empty()) {
            all.add(constraint).ok_or_else(|| format!("`{constraint}` is not a constraint"))?;
        }
        all.check_ties()?;
        Ok(all)
    }

    fn add(&mut self, constraint: &str) -> Option<()> {
        if let Some(clobber) = constraint.strip_prefix('~') {
            self.clobbers.push(clobber.strip_prefix('{')?.strip_suffix('}')?.to_ascii_lowercase());
            return Some(());
        }
        let is_output = constraint.starts_with('=');
        let subject = if constraint.starts_with('!') {
            Subject::Label(next(&mut self.labels))
        } else if constraint.trim_start_matches(['=', '&']).starts_with('*') {
            Subject::Pointee(next(&mut self.arguments), None)
        } else if is_output {
            Subject::Result(next(&mut self.results))
        } else {
            Subject::Argument(next(&mut self.arguments))
        };
        let role = match is_output {
            true if constraint.contains('&') => Role::EarlyDef,
            true => Role::Def,
            false => Role::Use,
        };
        let alternatives = constraint.split('|').map(codes).collect::<Option<_>>()?;
        self.operands.push(Request { subject, role, alternatives, spelling: constraint.to_owned() });
        Some(())
    }

    fn check_ties(&self) -> Result<(), String> {
        for (index, operand) in self.operands.iter().enumerate() {
            for code in operand.alternatives.iter().flatten() {
                let Code::Tied(output) = *code else { continue };
                let is_input = operand.role == Role::Use && !matches!(operand.subject, Subject::Label(_));
                if !is_input || output >= index || self.operands[output].role == Role::Use {
                    return Err(format!("`{}` does not tie an input to an earlier output", operand.spelling));
                }
            }
        }
        Ok(())
    }
}

/// The codes of one alternative.
fn codes(mut rest: &str) -> Option<Vec<Code>> {
    let mut codes = Vec::new();
    while let Some(first) = rest.chars().next() {
        let letters = |start: usize, end: usize| Some((Code::Letters(rest.get(start..end)?.to_owned()), end));
        let (code, length) = match first {
            // `%` only allows two operands to change places.
            '=' | '*' | '&' | '%' | '!' => {
                rest = &rest[1..];
                continue;
            }
            '{' if rest.starts_with("{@") => letters(1, rest.find('}')?).map(|(code, end)| (code, end + 1))?,
            '{' => rest.find('}').map(|end| (Code::Register(rest[1..end].to_ascii_lowercase()), end + 1))?,
            '^' => letters(1, 3)?,
            // A digit says how many letters follow.
            '@' => letters(2, 2 + rest.get(1..2)?.parse::<usize>().ok()?)?,
            '0'..='9' => {
                let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
                (Code::Tied(rest[..digits].parse().ok()?), digits)
            }
            _ => letters(0, first.len_utf8())?,
        };
        codes.push(code);
        rest = &rest[length..];
    }
    Some(codes)
}
