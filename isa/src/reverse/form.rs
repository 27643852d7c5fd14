//! A format as the steps that read it.

use super::domain::{Domain, Values};
use crate::instruction::OperandInfo;
use crate::language::{Dialect, Language};
use crate::operand::Operand;
use crate::register::Register;
use crate::syntax::{Segment, Style, Syntax, segments};
use crate::term::{Condition, Term};

pub(super) fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Any spaces may come before each. Operands are counted from the first of the form's own.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    /// In small letters. If `is_glued`, an operand follows with nothing between.
    Word {
        text: Box<str>,
        is_glued: bool,
    },
    Mark(u8),
    OptionalMark(u8),
    Register {
        index: usize,
        width: u16,
        step: u8,
    },
    Number {
        index: usize,
        style: Style,
        next: Next,
    },
    Target {
        index: usize,
        next: Next,
    },
    Address {
        first: usize,
    },
}

/// What a format has right after an operand, which limits what the operand may take of the text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Next {
    Other,
    /// More of a word, so a number is digits alone.
    Word,
    /// A modifier, so the expression has none of its own.
    Modifier,
}

/// The value of an operand that a format leaves out.
pub(super) enum Filler<'a> {
    Term(Term<'a>),
    /// One of these: the first that would be printed by this format, or else the first that it allows.
    Among(Vec<Operand>),
}

pub(super) struct Form<'a> {
    pub tokens: Vec<Token>,
    pub when: Condition<'a>,
    /// The syntaxes that printing tries before this one.
    pub earlier: &'a [Syntax<'a>],
    pub fillers: Vec<(usize, Filler<'a>)>,
    pub format: String,
}

/// The operands that a format may name.
#[derive(Clone, Copy)]
pub(super) struct Operands<'o, 'a> {
    pub infos: &'o [OperandInfo<'a>],
    pub domains: &'o [Domain<'a>],
}

impl<'a> Form<'a> {
    pub fn new(
        language: &Language<'_>,
        format: String,
        when: Condition<'a>,
        earlier: &'a [Syntax<'a>],
        operands: Operands<'_, 'a>,
        is_address: bool,
    ) -> Self {
        let tokens = tokens(language, &format, operands, is_address);
        let mut is_read = vec![false; operands.infos.len()];
        for token in &tokens {
            match *token {
                Token::Register { index, .. } | Token::Number { index, .. } | Token::Target { index, .. } => {
                    is_read[index] = true
                }
                Token::Address { first } => is_read[first..][..part_count(&operands.infos[first])].fill(true),
                _ => {}
            }
        }
        let missing = (0..is_read.len()).filter(|&index| !is_read[index]);
        let mut fillers: Vec<_> =
            missing.map(|index| (index, filler(index, &when, operands.domains, &is_read))).collect();
        // A term may name an operand that is filled in too.
        fillers.sort_by_key(|(_, filler)| matches!(filler, Filler::Term(term) if !term.is_constant()));
        Self { tokens, when, earlier, fillers, format }
    }

    /// Gives the operands that were not read their values. Says whether the form's condition then holds.
    #[inline]
    pub fn complete(&self, operands: &mut [Operand], registers: &[Register<'_>]) -> bool {
        let has_choice = self.fillers.iter().any(|(_, filler)| matches!(filler, Filler::Among(_)));
        has_choice && self.fill(0, operands, registers, true) || self.fill(0, operands, registers, false)
    }

    fn fill(&self, from: usize, operands: &mut [Operand], registers: &[Register<'_>], must_print: bool) -> bool {
        for (place, (index, filler)) in self.fillers.iter().enumerate().skip(from) {
            match filler {
                Filler::Term(term) => operands[*index] = term.evaluate(operands, registers),
                Filler::Among(values) => {
                    return values.iter().any(|&value| {
                        operands[*index] = value;
                        self.fill(place + 1, operands, registers, must_print)
                    });
                }
            }
        }
        self.when.holds(operands, registers)
            && !(must_print && self.earlier.iter().any(|syntax| syntax.0.holds(operands, registers)))
    }

    /// Whether an earlier syntax is there to print a bare symbol among these operands, so that this one does not
    /// say which relocation is meant.
    pub fn leaves_symbols_to_another(&self, operands: &[Operand], registers: &[Register<'_>]) -> bool {
        self.earlier.iter().any(|Syntax(when, _)| {
            let mut asks_for_symbol = false;
            when.for_each_part(&mut |part| asks_for_symbol |= matches!(part, Condition::IsSymbol(_)));
            asks_for_symbol && when.holds(operands, registers)
        })
    }
}

/// How many operands an address has, given its first.
pub(super) fn part_count(first: &OperandInfo<'_>) -> usize {
    first.address.and_then(|(_, mode)| mode.forms.first()).map_or(1, |parts| parts.len())
}

fn filler<'a>(index: usize, when: &Condition<'a>, domains: &[Domain<'a>], is_read: &[bool]) -> Filler<'a> {
    let own = Term::Input(index as u8);
    let mut stated = None;
    when.for_each_part(&mut |part| match *part {
        Condition::Same(a, b) | Condition::Same(b, a) if a == own && b.input().is_none_or(|other| is_read[other]) => {
            stated = Some(b)
        }
        _ => {}
    });
    let is_tied_to_it =
        |other: &usize| is_read[*other] && matches!(domains[*other].values, Values::Tied(result) if result == index);
    let sharer = match domains[index].values {
        Values::Tied(result) => Some(result),
        _ => (0..domains.len()).find(is_tied_to_it),
    };
    if let Some(term) = stated.or(sharer.map(|other| Term::Input(other as u8))) {
        return Filler::Term(term);
    }
    let values = domains[index].only().map_or_else(|| domains[index].constants.clone(), |only| vec![only]);
    match values[..] {
        [Operand::Reg(reg)] => Filler::Term(Term::Reg(reg)),
        [Operand::Imm(number)] => Filler::Term(Term::Int(number)),
        [Operand::None] => Filler::Term(Term::Absent),
        _ => Filler::Among(values),
    }
}

fn tokens(language: &Language<'_>, format: &str, operands: Operands<'_, '_>, is_address: bool) -> Vec<Token> {
    let all: Vec<_> = segments(format).collect();
    let mut tokens = Vec::new();
    for (place, segment) in all.iter().enumerate() {
        let following = all.get(place + 1);
        match *segment {
            Segment::Text(text) => {
                add_text(
                    text,
                    language.optional_marks,
                    matches!(following, Some(Segment::Operand { .. })),
                    &mut tokens,
                );
            }
            Segment::Operand { name, step, style } => {
                let next = match following {
                    Some(Segment::Text(text)) => next_of(language, text),
                    _ => Next::Other,
                };
                let names_address =
                    |info: &OperandInfo<'_>| !is_address && info.address.is_some_and(|address| address.0 == name);
                if let Some(first) = operands.infos.iter().position(names_address) {
                    tokens.push(Token::Address { first });
                } else if let Some(index) = operands.infos.iter().position(|info| info.name == name) {
                    let width = if let Style::Width(width) = style { width } else { operands.infos[index].width };
                    tokens.push(match operands.domains[index].values {
                        Values::Registers(..) | Values::Tied(_) => Token::Register { index, width, step },
                        Values::Numbers(_) => Token::Number { index, style, next },
                        Values::Target(_) => Token::Target { index, next },
                    });
                }
            }
        }
    }
    if let Some(mark) = language.long_mark() {
        make_half_optional(mark.as_bytes(), &mut tokens);
    }
    tokens
}

/// Lets text leave out the second half of a doubled mark.
fn make_half_optional(doubled: &[u8], tokens: &mut [Token]) {
    for index in 1..tokens.len() {
        if let [Token::Mark(first), Token::Mark(second)] = tokens[index - 1..=index]
            && [first, second] == doubled
        {
            tokens[index] = Token::OptionalMark(second);
        }
    }
}

fn next_of(language: &Language<'_>, text: &str) -> Next {
    let first = text.bytes().next();
    let mut suffixes = language.modifiers.iter().filter(|modifier| modifier.before.is_empty());
    match first {
        Some(byte) if is_in_word(byte) => Next::Word,
        _ if suffixes.any(|modifier| modifier.after.bytes().next() == first) => Next::Modifier,
        _ => Next::Other,
    }
}

/// Appends the tokens of plain text.
pub(super) fn add_text(mut text: &str, optional_marks: &str, precedes_operand: bool, tokens: &mut Vec<Token>) {
    while let Some(first) = text.chars().next() {
        let word = text.bytes().take_while(|&byte| is_in_word(byte)).count();
        let (own, rest) = text.split_at(word.max(first.len_utf8()));
        if word > 0 {
            tokens.push(Token::Word {
                text: own.to_ascii_lowercase().into(),
                is_glued: rest.is_empty() && precedes_operand,
            });
        } else if !first.is_ascii_whitespace() {
            tokens.extend(own.bytes().map(if optional_marks.contains(first) {
                Token::OptionalMark
            } else {
                Token::Mark
            }));
        }
        text = rest;
    }
}

/// A format's first word, up to any space, and the rest.
pub(super) fn split_mnemonic(format: &str) -> (&str, &str) {
    format.split_at(format.find([' ', '\t']).unwrap_or(format.len()))
}

/// A format as a dialect writes it.
pub(super) fn in_dialect(format: &str, dialect: &Dialect<'_>) -> String {
    let (mnemonic, rest) = split_mnemonic(format);
    let mut depth = 0;
    let is_between_operands = |letter: char| {
        depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
        letter == ',' && depth == 0
    };
    let mut operands: Vec<_> = rest.split(is_between_operands).map(str::trim).collect();
    if dialect.reverses_operands {
        operands.reverse();
    }
    let mut text = format!("{mnemonic} {}", operands.join(", "));
    for mark in dialect.dropped_marks.chars() {
        text = if mark == '$' { text.replace("$$", "") } else { text.replace(mark, "") };
    }
    text
}
