//! Finds the formats that a statement may be written in, by its words.

use super::domain::Domains;
use super::form::{Form, Operands, in_dialect, is_in_word, split_mnemonic};
use super::scan::WordMap;
use crate::machine::Machine;
use crate::syntax::{Segment, Syntax, segments};
use crate::template::Opcode;
use std::cell::OnceCell;
use std::cmp::Reverse;

/// One way to write an instruction.
pub(super) struct Candidate<'a> {
    pub opcode: Opcode,
    /// What it has for the first word of its format.
    pub mnemonic: Option<&'a str>,
    syntax: &'a Syntax<'a>,
    earlier: &'a [Syntax<'a>],
    /// Its format is that of the usual dialect, and is to be turned into the other's.
    is_translated: bool,
    form: OnceCell<Form<'a>>,
}

impl<'a> Candidate<'a> {
    #[inline]
    pub fn form(&self, machine: &Machine<'a>, domains: &mut Domains<'a>) -> &Form<'a> {
        self.form.get_or_init(|| {
            let Syntax(when, own) = *self.syntax;
            let mut format =
                self.mnemonic.map_or(own.to_owned(), |mnemonic| [mnemonic, split_mnemonic(own).1].concat());
            if let Some(dialect) = machine.language.dialect.filter(|_| self.is_translated) {
                format = in_dialect(&format, &dialect);
            }
            let domains = domains.of(machine, self.opcode);
            let operands = Operands { infos: machine.instruction(self.opcode).operands, domains: &domains };
            Form::new(machine.language, format, when, self.earlier, operands, false)
        })
    }

    fn format(&self) -> &'a str {
        self.mnemonic.unwrap_or(self.syntax.1)
    }
}

/// The candidates of one dialect. Each list of them is in the order in which to try them.
pub(super) struct Index<'a> {
    pub candidates: Vec<Candidate<'a>>,
    by_first_word: WordMap<Vec<u32>>,
    /// Those that start with an operand, each by the rarest of its words.
    by_later_word: WordMap<Vec<u32>>,
    wordless: Vec<u32>,
}

/// The first word of a text, with any dot before it.
pub(super) fn first_word(text: &[u8]) -> &[u8] {
    let dot = usize::from(text.first() == Some(&b'.'));
    &text[..dot + text[dot..].iter().take_while(|&&byte| is_in_word(byte)).count()]
}

/// The words of a format that no operand is glued to.
fn whole_words(format: &str) -> Vec<&[u8]> {
    let all: Vec<_> = segments(format).collect();
    let mut words = Vec::new();
    for (place, segment) in all.iter().enumerate() {
        let Segment::Text(text) = segment else { continue };
        let pieces: Vec<_> = text.as_bytes().split(|&byte| !is_in_word(byte)).collect();
        let first = usize::from(place > 0);
        let end = pieces.len() - usize::from(place + 1 < all.len());
        words.extend(pieces.get(first..end).into_iter().flatten().filter(|word| !word.is_empty()));
    }
    words
}

impl<'a> Index<'a> {
    pub fn new(machine: &Machine<'a>, is_dialect: bool) -> Self {
        let mut candidates = Vec::new();
        let mut opcodes: Vec<_> =
            machine.opcodes().filter(|&opcode| machine.instruction(opcode).reading.parses).collect();
        opcodes.sort_by_key(|&opcode| Reverse(machine.instruction(opcode).reading.preference));
        for opcode in opcodes {
            add_candidates(machine, opcode, is_dialect, &mut candidates);
        }
        let mut by_first_word = WordMap::<Vec<u32>>::default();
        let mut others = Vec::new();
        let mut frequencies = WordMap::<usize>::default();
        for (number, candidate) in (0..).zip(&candidates) {
            let format = candidate.format();
            let word = first_word(format.as_bytes());
            if !word.is_empty() && !format[word.len()..].starts_with('$') {
                by_first_word.entry(word).push(number);
            } else {
                others.push(number);
                whole_words(format).into_iter().for_each(|word| *frequencies.entry(word) += 1);
            }
        }
        let mut by_later_word = WordMap::<Vec<u32>>::default();
        let mut wordless = Vec::new();
        for number in others {
            let words = whole_words(candidates[number as usize].format());
            match words.into_iter().min_by_key(|word| frequencies.get(word)) {
                Some(rarest) => by_later_word.entry(rarest).push(number),
                None => wordless.push(number),
            }
        }
        Self { candidates, by_first_word, by_later_word, wordless }
    }

    /// Puts the numbers of the candidates for a statement in `found`.
    #[inline]
    pub fn look_up(&self, text: &[u8], found: &mut Vec<u32>) {
        found.clear();
        found.extend(self.by_first_word.get(first_word(text)).into_iter().flatten());
        if self.wordless.is_empty() && self.by_later_word.is_empty() {
            return;
        }
        for word in text.split(|&byte| !is_in_word(byte)) {
            found.extend(self.by_later_word.get(word).into_iter().flatten());
        }
        found.extend(&self.wordless);
        found.sort_unstable();
        found.dedup();
    }

    /// The mnemonic of each candidate that starts with one.
    pub fn mnemonics(&self) -> impl Iterator<Item = &'a str> {
        self.candidates.iter().map(|candidate| split_mnemonic(candidate.format()).0).filter(|word| !word.contains('$'))
    }
}

fn add_candidates<'a>(machine: &Machine<'a>, opcode: Opcode, is_dialect: bool, candidates: &mut Vec<Candidate<'a>>) {
    let instruction = machine.instruction(opcode);
    let reading = instruction.reading;
    let mut add = |syntax: &'a Syntax<'a>, earlier, mnemonic, is_translated| {
        candidates.push(Candidate { opcode, mnemonic, syntax, earlier, is_translated, form: OnceCell::new() });
    };
    if is_dialect && !reading.in_dialect.is_empty() {
        return reading.in_dialect.iter().for_each(|syntax| add(syntax, &[], None, false));
    }
    let printed =
        instruction.syntax.iter().enumerate().rev().map(|(index, syntax)| (syntax, &instruction.syntax[..index]));
    let all = printed.chain(reading.spellings.iter().map(|syntax| (syntax, instruction.syntax)));
    let own = instruction.syntax.last().or(reading.spellings.first()).map(|syntax| split_mnemonic(syntax.1).0);
    for (syntax, earlier) in all.filter(|(syntax, _)| !syntax.1.is_empty()) {
        add(syntax, earlier, None, is_dialect);
        if !reading.mnemonics.is_empty() && Some(split_mnemonic(syntax.1).0) == own {
            reading.mnemonics.iter().for_each(|&mnemonic| add(syntax, earlier, Some(mnemonic), is_dialect));
        }
    }
}
