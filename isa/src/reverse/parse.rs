//! From the text of one statement to its instructions.

use super::address::{Addresses, is_complete};
use super::complaint::{Complaint, Failure, Wanted, nearest};
use super::domain::Domains;
use super::form::{Form, Operands, Token};
use super::index::{Candidate, Index, first_word};
use super::scan::{RegisterNames, Scanner};
use super::statement::{Builder, Expressions, Misfit, Statement, Value};
use crate::machine::Machine;
use crate::operand::{Operand, Symbol};
use crate::reading::{Prefixes, Settings};
use crate::template::Opcode;
use std::cell::OnceCell;

pub struct Parser<'a> {
    machine: &'a Machine<'a>,
    registers: RegisterNames<'a>,
    /// For the usual dialect, and for the other.
    indices: [OnceCell<Index<'a>>; 2],
    numbers: Vec<u32>,
    reader: Reader<'a>,
    /// What the latest text stands for.
    pub statement: Statement<'a>,
    /// The instruction or the pseudo-instruction that the latest text was written as.
    pub written: Option<Opcode>,
}

/// Reads a whole statement by one form.
#[derive(Default)]
struct Reader<'a> {
    domains: Domains<'a>,
    addresses: Addresses<'a>,
    operands: Vec<Operand>,
    prefixes: Prefixes,
    /// The text has an address, and no words for its size.
    has_unsized_address: bool,
}

impl<'a> Parser<'a> {
    pub fn new(machine: &'a Machine<'a>) -> Self {
        Self {
            machine,
            registers: RegisterNames::new(machine),
            indices: Default::default(),
            numbers: Vec::new(),
            reader: Reader::default(),
            statement: Statement::default(),
            written: None,
        }
    }

    /// Reads a statement that has no label, comment or space at its ends.
    pub fn parse(
        &mut self,
        text: &[u8],
        settings: Settings,
        expressions: &mut dyn Expressions,
    ) -> Result<(), Complaint> {
        let language = self.machine.language;
        self.statement.code.wants_long_forms = settings.meets(language.long_forms)
            || language.long_mark().is_some_and(|mark| text.windows(mark.len()).any(|each| each == mark.as_bytes()));
        let mut words = Vec::new();
        let mut at = 0;
        loop {
            let mut parse = |computes_digits| self.parse_from(text, at, &words, settings, computes_digits, expressions);
            // Expressions in the place of digits come second, so they take no text from a form that has it as it is.
            // A dialect's addresses are sums themselves, and an expression would take in their other terms.
            let may_compute = !language.dialect.is_some_and(|dialect| settings.meets(dialect.setting));
            let mut outcome = parse(false);
            if outcome.is_err() && may_compute && parse(true).is_ok() {
                outcome = Ok(());
            }
            let word = first_word(&text[at..]);
            let is_word = |known: &&str| known.as_bytes().eq_ignore_ascii_case(word);
            let Some(prefix) =
                language.prefixes.iter().find(|prefix| outcome.is_err() && prefix.words.iter().any(is_word))
            else {
                return outcome;
            };
            words.push(prefix.byte);
            at = text.len() - text[at + word.len()..].trim_ascii_start().len();
            if at == text.len() {
                self.statement.start(self.machine, &words, Prefixes::NONE);
                self.written = None;
                return Ok(());
            }
        }
    }

    /// Reads the instruction at `at`, after the bytes of some words for prefixes.
    fn parse_from(
        &mut self,
        text: &[u8],
        at: usize,
        words: &[u8],
        settings: Settings,
        computes_digits: bool,
        expressions: &mut dyn Expressions,
    ) -> Result<(), Complaint> {
        let Self { machine, registers, indices, numbers, reader, statement, written } = self;
        let machine = *machine;
        let dialect = machine.language.dialect.as_ref().filter(|dialect| settings.meets(dialect.setting));
        let index = indices[usize::from(dialect.is_some())].get_or_init(|| Index::new(machine, dialect.is_some()));
        index.look_up(&text[at..], numbers);
        numbers.retain(|&number| {
            machine.instruction(index.candidates[number as usize].opcode).reading.is_parsed_under(settings)
        });
        reader.addresses.start_statement();
        let mut scanner = Scanner {
            machine,
            registers,
            expressions,
            dialect,
            text,
            computes_digits,
            places: [0; _],
            failure: Failure::default(),
        };
        let mut nearest_form: Option<&Form<'_>> = None;
        let mut candidates = numbers.iter().map(|&number| &index.candidates[number as usize]);
        while let Some(candidate) = candidates.next() {
            let reached = scanner.failure.reached;
            if reader.read(&mut scanner, candidate, at).is_some() {
                statement.start(machine, words, reader.prefixes);
                if reader.build(&mut scanner, candidate.opcode, statement, at).is_some() {
                    statement.order_prefixes(machine, words);
                    *written = Some(candidate.opcode);
                    return reader.check_size_is_told(&mut scanner, candidate, candidates, at);
                }
            }
            if scanner.failure.reached > reached {
                nearest_form = Some(candidate.form(machine, &mut reader.domains));
            }
        }
        let mnemonic = text[at..].split(u8::is_ascii_whitespace).next().unwrap_or_default();
        match nearest_form.filter(|form| form.format.starts_with('$') || scanner.failure.reached >= at + mnemonic.len())
        {
            Some(form) => Err(scanner.failure.complaint(machine, &form.format)),
            None => {
                let mnemonic = String::from_utf8_lossy(mnemonic).to_lowercase();
                let kind = if mnemonic.starts_with('.') { "directive" } else { "instruction" };
                let (message, help) = match nearest(&mnemonic, index.mnemonics()) {
                    Some(near) if near == mnemonic => {
                        (format!("a directive before this has turned `{near}` off"), None)
                    }
                    near => (
                        format!("there is no {kind} `{mnemonic}`"),
                        near.map(|near| format!("the nearest is `{near}`")),
                    ),
                };
                Err(Complaint { at, message, help })
            }
        }
    }
}

/// Whether the last of some tokens may be an expression, and its format parts it from a word before it.
fn is_operand_after_word(tokens: &[Token]) -> bool {
    use Token::{Address, Number, Target, Word};
    matches!(tokens, [.., Word { is_glued: false, .. }, Number { .. } | Target { .. } | Address { .. }])
}

impl<'a> Reader<'a> {
    /// Reads all of the text by a form, into `operands`.
    #[inline]
    fn read(&mut self, scanner: &mut Scanner<'_, 'a>, candidate: &Candidate<'a>, start: usize) -> Option<()> {
        let instruction = scanner.machine.instruction(candidate.opcode);
        let form = candidate.form(scanner.machine, &mut self.domains);
        let domains = self.domains.of(scanner.machine, candidate.opcode);
        let scope = Operands { infos: instruction.operands, domains: &domains };
        self.operands.clear();
        self.operands.resize(domains.len(), Operand::None);
        self.prefixes = Prefixes::NONE;
        self.has_unsized_address = false;
        let mut at = start;
        for (number, token) in form.tokens.iter().enumerate() {
            // `add.w -4(r5)` is no `add` of `.w - 4`.
            if scanner.text.get(at) == Some(&b'.') && is_operand_after_word(&form.tokens[..=number]) {
                return None;
            }
            let Token::Address { first } = *token else {
                at = scanner.token(token, scope, 0, &mut self.operands, at)?;
                continue;
            };
            at = scanner.skip_spaces(at);
            let places = scanner.places;
            let address =
                self.addresses.read(scanner, Operands { infos: &scope.infos[first..], domains: &domains[first..] }, at);
            scanner.places = places;
            let address = address?;
            let access = instruction.reading.access;
            if !access.is_empty() && !address.access.is_empty() && access != address.access {
                return scanner.fail(at, at + 1, Wanted::Access(access));
            }
            self.operands[first..][..address.parts.len()].copy_from_slice(&address.parts);
            scanner.places[first..][..address.parts.len()].fill(at as u32);
            self.prefixes = self.prefixes.or(address.prefixes);
            self.has_unsized_address = address.access.is_empty();
            at = address.end;
        }
        at = scanner.skip_spaces(at);
        if at < scanner.text.len() {
            return scanner.fail(at, at, Wanted::End);
        }
        if is_complete(form, scanner, &mut self.operands) {
            self.make_targets(scanner, form, instruction.reading.pooled);
            return Some(());
        }
        match self.operands.iter().position(|operand| matches!(operand, Operand::Symbol(..))) {
            Some(symbol) => scanner.fail(scanner.places[symbol] as usize, at + 1, Wanted::OtherModifier),
            None => scanner.fail(start, at + 1, Wanted::OtherOperands),
        }
    }

    /// Turns what stands in the places of labels into expressions for those.
    #[inline]
    fn make_targets(&mut self, scanner: &mut Scanner<'_, 'a>, form: &Form<'a>, pooled: u8) {
        for token in &form.tokens {
            let Token::Target { index, .. } = *token else { continue };
            let expression = match (self.operands[index], pooled) {
                (Operand::Imm(number), 0) => scanner.expressions.number_as_target(number),
                (Operand::Imm(number), _) => scanner.expressions.pool_entry(Value::Number(number), pooled),
                (Operand::Symbol(Symbol::Written(id), _), 1..) => {
                    scanner.expressions.pool_entry(Value::Symbolic(id), pooled)
                }
                _ => continue,
            };
            self.operands[index] = Operand::Symbol(Symbol::Written(expression), 0);
        }
    }

    #[inline]
    fn build(
        &mut self,
        scanner: &mut Scanner<'_, 'a>,
        opcode: Opcode,
        statement: &mut Statement<'a>,
        start: usize,
    ) -> Option<()> {
        let mut builder = Builder {
            machine: scanner.machine,
            domains: &mut self.domains,
            expressions: scanner.expressions,
            statement,
        };
        let end = scanner.text.len();
        match builder.add(opcode, &self.operands, 0) {
            Ok(()) => Some(()),
            Err(Misfit::Operands) => scanner.fail(start, end + 1, Wanted::OtherOperands),
            Err(Misfit::Modifier(id)) => {
                let index =
                    self.operands.iter().position(|&operand| operand == Operand::Symbol(Symbol::Written(id), 0));
                scanner.fail(
                    index.map_or(start, |index| scanner.places[index] as usize),
                    end + 2,
                    Wanted::OtherModifier,
                )
            }
        }
    }

    /// A mnemonic may leave out the size of an access only where the operands tell it.
    fn check_size_is_told<'c>(
        &mut self,
        scanner: &mut Scanner<'_, 'a>,
        chosen: &Candidate<'a>,
        others: impl Iterator<Item = &'c Candidate<'a>>,
        at: usize,
    ) -> Result<(), Complaint>
    where
        'a: 'c,
    {
        let machine = scanner.machine;
        let access = |candidate: &Candidate<'a>| machine.instruction(candidate.opcode).reading.access;
        if chosen.mnemonic.is_none() || !self.has_unsized_address || access(chosen).is_empty() {
            return Ok(());
        }
        let mut rivals = others.filter(|other| !["", access(chosen)].contains(&access(other)));
        let Some(rival) = rivals.find(|rival| self.read(scanner, rival, at).is_some()) else { return Ok(()) };
        let say =
            |candidate: &Candidate<'a>| match (scanner.dialect, machine.instruction(candidate.opcode).syntax.last()) {
                (None, Some(syntax)) => super::form::split_mnemonic(syntax.1).0,
                _ => access(candidate),
            };
        let help = format!("say it, as with `{}` or `{}`", say(chosen), say(rival));
        Err(Complaint { at, message: "the operands do not tell the size of this access".to_owned(), help: Some(help) })
    }
}
