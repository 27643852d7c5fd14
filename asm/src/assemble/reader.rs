//! Reads expressions.

use super::cursor::{Cursor, escape, is_in_name};
use super::expression::{Node, Operator};
use super::fault::Result;
use super::limits::MAX_DEPTH;
use super::pass::Pass;
use super::symbols::{Definition, ExpressionId, SymbolId};
use tablesmith_isa::relocation::ModifierId;
use tablesmith_isa::reverse::Value;

/// What the text round an expression asks of it.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    /// A modifier after a symbol belongs to the expression.
    pub takes_suffix: bool,
    /// A register's name is no symbol.
    pub spares_registers: bool,
    /// A name that starts with `$` needs brackets, as formats may mark immediates or registers so.
    pub is_operand: bool,
}

impl Rules {
    const OF_DIRECTIVES: Self = Self { takes_suffix: true, spares_registers: false, is_operand: false };
}

/// The number that a word spells, as C has them or in binary.
#[inline]
pub(super) fn number(word: &[u8]) -> Option<u128> {
    let suffix = word.iter().rev().take_while(|byte| matches!(byte, b'u' | b'U' | b'l' | b'L')).count();
    let (radix, digits) = match &word[..word.len() - suffix] {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        digits @ [b'0', ..] => (8, digits),
        digits => (10, digits),
    };
    let append = |number: u128, &byte: &u8| {
        number.checked_mul(radix.into())?.checked_add(char::from(byte).to_digit(radix)?.into())
    };
    digits.iter().try_fold(0, append).filter(|_| !digits.is_empty())
}

/// Moves past a text, in any case of its letters, unless more of a word follows.
fn eat_text(cursor: &mut Cursor<'_>, text: &str) -> bool {
    let rest = cursor.rest();
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let goes_on = text.as_bytes().last().is_some_and(is_in_word) && rest.get(text.len()).is_some_and(is_in_word);
    let is_there = !goes_on && rest.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text.as_bytes()));
    cursor.at += if is_there { text.len() } else { 0 };
    is_there
}

impl Pass<'_> {
    /// The expression of a directive.
    pub(super) fn expression(&mut self, cursor: &mut Cursor<'_>) -> Result<Value> {
        let origin = cursor.origin();
        self.read_expression(cursor, Rules::OF_DIRECTIVES).ok_or_else(|| origin.fault("expected an expression"))
    }

    pub(super) fn tree(&mut self, cursor: &mut Cursor<'_>) -> Result<ExpressionId> {
        let value = self.expression(cursor)?;
        Ok(self.expressions.of(value))
    }

    /// An expression that is a number where it stands.
    pub(super) fn known_number(&mut self, cursor: &mut Cursor<'_>) -> Result<i64> {
        let origin = cursor.origin();
        match self.expression(cursor)? {
            Value::Number(number) => Ok(number),
            Value::Symbolic(id) => Err(origin.fault(match self.evaluator().evaluate(ExpressionId(id)) {
                Ok(_) => "this must be a number that is known here".to_owned(),
                Err(problem) => problem.message(),
            })),
        }
    }

    pub(super) fn number_within<T: TryFrom<i64>>(
        &mut self,
        cursor: &mut Cursor<'_>,
        range: std::ops::RangeInclusive<i64>,
    ) -> Result<T> {
        let origin = cursor.origin();
        let number = self.known_number(cursor)?;
        let fitting = T::try_from(number).ok().filter(|_| range.contains(&number));
        fitting.ok_or_else(|| origin.fault(format!("expected a number from {} to {}", range.start(), range.end())))
    }

    /// An expression that is a number once the file is laid out, or until then 0.
    pub(super) fn late_number(&mut self, cursor: &mut Cursor<'_>) -> Result<i64> {
        let start = *cursor;
        let value = self.expression(cursor)?;
        Ok(self.guess_number(value, start))
    }

    pub(super) fn guess_number(&mut self, value: Value, mut start: Cursor<'_>) -> i64 {
        let Value::Number(number) = self.guess(value, start) else {
            self.doubt(start.fault("this must come to a number"));
            return 0;
        };
        number
    }

    /// The number that the latest layout has made of the expression at `start`, or else the expression.
    #[inline]
    pub(super) fn guess(&mut self, value: Value, start: Cursor<'_>) -> Value {
        let Value::Symbolic(id) = value else { return value };
        let site = (self.statement, start.at as u32);
        self.sites.push((site, ExpressionId(id), start.start.after(start.at)));
        self.guesses.numbers.get(&site).map_or(value, |&number| Value::Number(number))
    }

    /// Reads as much of the text as is an expression.
    #[inline]
    pub(super) fn read_expression(&mut self, cursor: &mut Cursor<'_>, rules: Rules) -> Option<Value> {
        let value = self.binary(cursor, rules, 0, 0)?;
        let Value::Symbolic(id) = value else { return Some(value) };
        let number = self.evaluator().evaluate(ExpressionId(id)).ok().and_then(|sum| sum.as_number());
        Some(number.map_or(value, Value::Number))
    }

    /// Reads operands, and the operators between them that bind more tightly than `outer`.
    fn binary(&mut self, cursor: &mut Cursor<'_>, rules: Rules, outer: u8, depth: u32) -> Option<Value> {
        let mut left = self.unary(cursor, rules, depth)?;
        loop {
            let mut ahead = *cursor;
            let Some((operator, length, level)) = Operator::at_start_of(ahead.rest()).filter(|found| found.2 > outer)
            else {
                return Some(left);
            };
            let keeps_sign = operator == Operator::ShiftRight && self.machine.language.shifts_keep_sign;
            let operator = if keeps_sign { Operator::ShiftRightWithSign } else { operator };
            ahead.at += length;
            // An operator without an operand is the instruction's own text.
            let Some(right) = self.binary(&mut ahead, rules, level, depth + 1) else { return Some(left) };
            *cursor = ahead;
            left = self.operate(operator, left, right);
        }
    }

    pub(super) fn operate(&mut self, operator: Operator, a: Value, b: Value) -> Value {
        if let (Value::Number(a), Value::Number(b)) = (a, b)
            && let Some(number) = operator.apply(a, b)
        {
            return Value::Number(number);
        }
        let a = self.expressions.of(a);
        let b = self.expressions.of(b);
        self.node(Node::Binary(operator, a, b))
    }

    #[inline]
    pub(super) fn node(&mut self, node: Node) -> Value {
        Value::Symbolic(self.expressions.add(node).0)
    }

    fn unary(&mut self, cursor: &mut Cursor<'_>, rules: Rules, depth: u32) -> Option<Value> {
        let first = cursor.peek().filter(|_| depth <= MAX_DEPTH)?;
        let (operator, left) = match first {
            b'+' => (Operator::Add, 0),
            b'-' => (Operator::Subtract, 0),
            b'~' => (Operator::Xor, -1),
            b'!' => (Operator::Equal, 0),
            _ => return self.modified(cursor, rules, depth),
        };
        cursor.at += 1;
        let operand = self.unary(cursor, rules, depth + 1)?;
        let value = self.operate(operator, Value::Number(left), operand);
        // Unlike a comparison, a negation that holds is 1.
        Some(if first == b'!' { self.operate(Operator::And, value, Value::Number(1)) } else { value })
    }

    /// An operand with any modifier before or after it.
    fn modified(&mut self, cursor: &mut Cursor<'_>, rules: Rules, depth: u32) -> Option<Value> {
        let first = cursor.peek()?;
        let modifiers = self.machine.language.modifiers.iter().zip(0..=u8::MAX);
        if !first.is_ascii_digit() {
            let starts_alike = |text: &str| text.as_bytes().first().is_some_and(|own| own.eq_ignore_ascii_case(&first));
            let mut before = modifiers.clone().filter(|(modifier, _)| starts_alike(modifier.before));
            if let Some((modifier, index)) = before.find(|(modifier, _)| eat_text(cursor, modifier.before)) {
                let inner = self.binary(cursor, Rules { spares_registers: false, ..rules }, 0, depth + 1)?;
                return eat_text(cursor, modifier.after).then(|| self.modify(ModifierId(index), inner));
            }
        }
        let value = self.primary(cursor, rules, depth)?;
        let mut ahead = *cursor;
        let ends: &[u8] = if matches!(value, Value::Number(_)) { b",()]" } else { b",)]" };
        let Some(next) = ahead.peek().filter(|next| rules.takes_suffix && !ends.contains(next)) else {
            return Some(value);
        };
        let mut after =
            modifiers.filter(|(modifier, _)| modifier.before.is_empty() && modifier.after.as_bytes()[0] == next);
        let Some((_, index)) = after.find(|(modifier, _)| eat_text(&mut ahead, modifier.after)) else {
            return Some(value);
        };
        *cursor = ahead;
        Some(self.modify(ModifierId(index), value))
    }

    fn modify(&mut self, modifier: ModifierId, inner: Value) -> Value {
        let inner = self.expressions.of(inner);
        self.node(Node::Modified(modifier, inner))
    }

    fn primary(&mut self, cursor: &mut Cursor<'_>, rules: Rules, depth: u32) -> Option<Value> {
        match cursor.peek()? {
            b'0'..=b'9' => self.digits(cursor.take_while(|byte| byte.is_ascii_alphanumeric())),
            b'(' => {
                cursor.at += 1;
                let inner = self.binary(cursor, rules, 0, depth + 1)?;
                cursor.eat(b')').then_some(inner)
            }
            b'\'' => {
                let rest = &cursor.rest()[1..];
                let (byte, length) = match rest {
                    [b'\\', escaped @ ..] => escape(escaped).map(|(byte, length)| (byte, length + 1))?,
                    _ => (*rest.first()?, 1),
                };
                cursor.at += 1 + length + usize::from(rest.get(length) == Some(&b'\''));
                Some(Value::Number(byte.into()))
            }
            b'"' => {
                let symbol = self.symbols.named(&cursor.name().ok()?);
                Some(self.value_of(symbol))
            }
            b'$' if depth == 0 && rules.is_operand => None,
            first if is_in_name(first) => match cursor.word() {
                b"." => {
                    self.names_read += 1;
                    Some(self.node(Node::Place(self.sections.here())))
                }
                name if rules.spares_registers && self.registers.named(name).next().is_some() => None,
                name => {
                    let symbol = self.symbols.named(name);
                    Some(self.value_of(symbol))
                }
            },
            _ => None,
        }
    }

    /// A number, or a numbered label.
    #[inline]
    fn digits(&mut self, word: &[u8]) -> Option<Value> {
        if let Some(number) = number(word) {
            return Some(Value::Number(u64::try_from(number).ok()? as i64));
        }
        let (direction, digits) = word.split_last()?;
        let label = std::str::from_utf8(digits).ok()?.parse().ok()?;
        let symbol = match direction {
            b'b' => self.symbols.latest(label).unwrap_or_else(|| self.symbols.unnamed(&format!("{label}b"))),
            b'f' => self.symbols.next(label),
            _ => return None,
        };
        Some(self.value_of(symbol))
    }

    #[inline]
    pub(super) fn value_of(&mut self, symbol: SymbolId) -> Value {
        self.names_read += 1;
        if let Definition::Number(number) = self.symbols.all[symbol].definition {
            return Value::Number(number);
        }
        self.symbols.note_use(symbol);
        self.node(Node::Symbol(symbol))
    }
}
