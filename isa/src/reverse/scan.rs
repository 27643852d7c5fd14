//! Reads the tokens of a form from the text of a statement.

use super::complaint::{Failure, Wanted};
use super::domain::{Domain, Values};
use super::form::{Next, Operands, Token, is_in_word};
use super::statement::{Expressions, Value};
use crate::immediate::Immediate;
use crate::language::Dialect;
use crate::machine::Machine;
use crate::operand::{Operand, Symbol};
use crate::register::Reg;
use crate::register::RegSet;
use crate::syntax::Style;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

/// Items by a word, whatever the case of its letters. Words with one hash share an item, so a user confirms the word.
pub(super) struct WordMap<T>(HashMap<u64, T, BuildHasherDefault<Hashed>>);

/// Passes on a key that is a hash already.
#[derive(Default)]
pub(super) struct Hashed(u64);

impl Hasher for Hashed {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, _: &[u8]) {}

    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }
}

#[inline]
fn hash(word: &[u8]) -> u64 {
    /// Odd, with its bits well mixed: 2^64 over the golden ratio.
    const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
    word.iter().fold(0, |hash, byte| (hash ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(SPREAD).rotate_left(26))
}

impl<T> Default for WordMap<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T: Default> WordMap<T> {
    pub fn entry(&mut self, word: &[u8]) -> &mut T {
        self.0.entry(hash(word)).or_default()
    }

    #[inline]
    pub fn get(&self, word: &[u8]) -> Option<&T> {
        self.0.get(&hash(word))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// The registers by all of their names.
pub struct RegisterNames<'a> {
    /// By the first word of the name, the longest name first. A width of 0 is the register's own name.
    by_word: WordMap<Vec<(&'a str, Reg, u16)>>,
}

/// The word that a text starts with, after any marks.
#[inline]
fn leading_word(text: &[u8]) -> &[u8] {
    let marks = text.iter().take(2).take_while(|&&byte| !is_in_word(byte)).count();
    &text[..marks + text[marks..].iter().take_while(|&&byte| is_in_word(byte)).count()]
}

/// Whether a text starts with a name, and with no more of a word.
#[inline]
fn starts_with_name(text: &[u8], name: &str) -> bool {
    let ends_in_word = name.as_bytes().last().is_some_and(|&last| is_in_word(last));
    text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()))
        && !(ends_in_word && text.get(name.len()).is_some_and(|&next| is_in_word(next)))
}

impl<'a> RegisterNames<'a> {
    pub fn new(machine: &Machine<'a>) -> Self {
        let mut by_word = WordMap::<Vec<_>>::default();
        for (number, register) in (0..=u8::MAX).zip(machine.registers) {
            let whole = register.spellings.iter().chain([&register.name]).map(|&name| (0, name));
            for (width, name) in whole.chain(register.names.iter().copied()) {
                let entry = by_word.entry(leading_word(name.as_bytes()));
                entry.push((name, Reg(number), width));
                entry.sort_by_key(|entry| std::cmp::Reverse(entry.0.len()));
            }
        }
        Self { by_word }
    }

    /// The names that a text starts with, each with its register and its width.
    #[inline]
    fn at_start_of<'s>(&'s self, text: &'s [u8]) -> impl Iterator<Item = &'s (&'a str, Reg, u16)> {
        self.by_word.get(leading_word(text)).into_iter().flatten().filter(|entry| starts_with_name(text, entry.0))
    }

    /// The length of the longest name that a text starts with, or 0.
    pub fn length_at_start_of(&self, text: &[u8]) -> usize {
        self.at_start_of(text).next().map_or(0, |entry| entry.0.len())
    }

    /// The registers that have this name at some width.
    pub fn named<'s>(&'s self, name: &'s [u8]) -> impl Iterator<Item = Reg> {
        self.at_start_of(name).filter(|entry| entry.0.len() == name.len()).map(|entry| entry.1)
    }
}

/// Reads one statement, by one form after another.
pub(super) struct Scanner<'s, 'a> {
    pub machine: &'a Machine<'a>,
    pub registers: &'s RegisterNames<'a>,
    pub expressions: &'s mut dyn Expressions,
    pub dialect: Option<&'a Dialect<'a>>,
    pub text: &'s [u8],
    /// An expression may stand where a format has plain digits, or a number has its digits for a name.
    pub computes_digits: bool,
    /// Where each operand of the latest form starts.
    pub places: [u32; u32::BITS as usize],
    /// How far the latest form has come at most.
    pub failure: Failure<'a>,
}

impl<'a> Scanner<'_, 'a> {
    #[inline]
    pub fn skip_spaces(&self, mut at: usize) -> usize {
        while self.text.get(at).is_some_and(u8::is_ascii_whitespace) {
            at += 1;
        }
        at
    }

    /// Notes that the text from `at` to `reached` is not what was wanted.
    #[inline]
    pub fn fail<T>(&mut self, at: usize, reached: usize, wanted: Wanted<'a>) -> Option<T> {
        if reached > self.failure.reached {
            self.failure = Failure { at, reached, wanted };
        }
        None
    }

    /// The end of some words and marks, if the text has them at `at`.
    pub fn phrase(&self, phrase: &str, at: usize) -> Option<usize> {
        phrase.split_whitespace().try_fold(at, |at, piece| {
            let at = self.skip_spaces(at);
            starts_with_name(&self.text[at..], piece).then_some(at + piece.len())
        })
    }

    /// Reads any token but an address, and gives its end. If `width` is not 0, it is that of every register.
    #[inline]
    pub fn token(
        &mut self,
        token: &Token,
        scope: Operands<'_, 'a>,
        width: u16,
        operands: &mut [Operand],
        at: usize,
    ) -> Option<usize> {
        let at = self.skip_spaces(at);
        let (index, (operand, end)) = match *token {
            Token::Word { ref text, is_glued } => {
                if self.computes_digits
                    && !is_glued
                    && let Ok(wanted) = text.parse()
                {
                    return match self.expressions.read(at, false)? {
                        (Value::Number(number), end) if number == wanted => Some(end),
                        _ => None,
                    };
                }
                let end = at + text.len();
                let is_there = self.text.get(at..end).is_some_and(|word| word.eq_ignore_ascii_case(text.as_bytes()));
                let is_whole = is_glued || !self.text.get(end).is_some_and(|&next| is_in_word(next));
                return if is_there && is_whole { Some(end) } else { self.fail(at, at, Wanted::Text) };
            }
            Token::Mark(mark) if self.text.get(at) == Some(&mark) => return Some(at + 1),
            Token::Mark(mark) => return self.fail(at, at, Wanted::Mark(mark)),
            Token::OptionalMark(mark) => return Some(at + usize::from(self.text.get(at) == Some(&mark))),
            Token::Register { index, width: own, step } => {
                let (reg, end) = self.register(scope.domains, index, if width == 0 { own } else { width }, at)?;
                // A format may name one operand twice, or registers that follow from it.
                if let Operand::Reg(first) = operands[index] {
                    let expected = self.machine.later_register(&scope.infos[index], first, step);
                    return if reg == expected {
                        Some(end)
                    } else {
                        self.fail(at, end, Wanted::Register(expected, own))
                    };
                }
                (index, (Operand::Reg(reg), end))
            }
            Token::Number { index, style, next } => {
                let Values::Numbers(range) = scope.domains[index].values else { return None };
                let read = self.number(range, style, next, at)?;
                if operands[index] != Operand::None && operands[index] != read.0 {
                    return self.fail(at, read.1, Wanted::SameAgain);
                }
                (index, read)
            }
            Token::Target { index, next } => {
                let at = self.machine.language.long_mark().and_then(|mark| self.phrase(mark, at)).unwrap_or(at);
                let Some((value, end)) = self.expressions.read(at, next != Next::Modifier) else {
                    return self.fail(at, at, Wanted::Target);
                };
                (index, (operand_for(value), end))
            }
            Token::Address { .. } => return None,
        };
        operands[index] = operand;
        self.places[index] = at as u32;
        Some(end)
    }

    #[inline]
    fn register(&mut self, domains: &[Domain<'a>], index: usize, width: u16, at: usize) -> Option<(Reg, usize)> {
        let own = if let Values::Tied(result) = domains[index].values { result } else { index };
        let Values::Registers(set, _) = &domains[own].values else { return None };
        let mut reached = at;
        for &(name, reg, named_width) in self.registers.at_start_of(&self.text[at..]) {
            // A register that has no name for a width goes by its own.
            let is_right = named_width == width
                || named_width == 0 && self.machine.register(reg).names.iter().all(|name| name.0 != width);
            if is_right && set.contains(reg) {
                return Some((reg, at + name.len()));
            }
            reached = at + 1;
        }
        self.fail(at, reached, Wanted::RegisterOf(*set, width))
    }

    /// Reads registers with commas between them, among which `a-b` is all that are numbered from the one to the other.
    fn register_set(&mut self, range: &'a Immediate<'a>, start: usize) -> Option<(Operand, usize)> {
        let mut set = 0;
        let mut at = start;
        loop {
            let (first, mut end) = self.member_of(range, at)?;
            let mut last = first;
            if let Some(next) = self.phrase("-", end) {
                (last, end) = self.member_of(range, next)?;
            }
            let number = |bit: usize| usize::from(self.machine.register(range.registers[bit]).encoding);
            if last < first || number(last).wrapping_sub(number(first)) != last - first {
                return self.fail(self.skip_spaces(at), end, Wanted::Run);
            }
            set = (first..=last).fold(set, |set, bit| set | 1 << bit);
            match self.phrase(",", end) {
                Some(next) => at = next,
                None if range.accepts(set) => return Some((Operand::Imm(set), end)),
                None => return self.fail(start, end, Wanted::OtherOperands),
            }
        }
    }

    /// The bit of a register in a set, and the end of its name.
    fn member_of(&mut self, range: &Immediate<'_>, at: usize) -> Option<(usize, usize)> {
        let at = self.skip_spaces(at);
        let found = self.registers.at_start_of(&self.text[at..]).find_map(|&(name, reg, _)| {
            Some((range.registers.iter().position(|&member| member == reg)?, at + name.len()))
        });
        found.or_else(|| self.fail(at, at + 1, Wanted::RegisterOf(RegSet::of(range.registers), 0)))
    }

    fn number(&mut self, range: &'a Immediate<'a>, style: Style, next: Next, at: usize) -> Option<(Operand, usize)> {
        if !range.registers.is_empty() {
            return self.register_set(range, at);
        }
        let rest = &self.text[at..];
        if style == Style::Plain {
            let is_computed = |name: &str| self.computes_digits && !range.is_named_only && name.parse::<i64>().is_ok();
            let named = range.names.iter().filter(|name| starts_with_name(rest, name.1) && !is_computed(name.1));
            if let Some((number, name)) = named.max_by_key(|name| name.1.len()) {
                return Some((Operand::Imm(*number), at + name.len()));
            } else if range.is_named_only {
                return self.fail(at, at, Wanted::Number(range));
            }
        }
        let symbol_word = self.dialect.and_then(|dialect| self.phrase(dialect.symbol_word, at));
        let read = match (style, next) {
            (Style::Float, _) => leading::<f64>(rest, b"+-.eE")
                .map(|(float, length)| (Value::Number(float.to_bits() as i64), at + length)),
            (_, Next::Word) => leading(rest, b"").map(|(number, length)| (Value::Number(number), at + length)),
            _ => self.expressions.read(symbol_word.unwrap_or(at), next != Next::Modifier),
        };
        match read {
            Some((Value::Number(number), end)) => match range.member_for(number) {
                Some(member) => Some((Operand::Imm(member), end)),
                None => self.fail(at, end, Wanted::Number(range)),
            },
            Some((value, end)) if range.or_symbol && (self.dialect.is_none() || symbol_word.is_some()) => {
                Some((operand_for(value), end))
            }
            Some(_) => self.fail(at, at + 1, Wanted::Number(range)),
            None => self.fail(at, at, Wanted::Number(range)),
        }
    }
}

fn operand_for(value: Value) -> Operand {
    match value {
        Value::Number(number) => Operand::Imm(number),
        Value::Symbolic(expression) => Operand::Symbol(Symbol::Written(expression), 0),
    }
}

/// The number that a text starts with, in digits and some marks, and its length.
fn leading<T: std::str::FromStr>(text: &[u8], marks: &[u8]) -> Option<(T, usize)> {
    let length = text.iter().take_while(|byte| byte.is_ascii_digit() || marks.contains(byte)).count();
    Some((std::str::from_utf8(&text[..length]).ok()?.parse().ok()?, length))
}
