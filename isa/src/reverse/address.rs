//! Reads addresses. Each is read once, however many forms of a statement have it at the same place.

use super::complaint::Failure;
use super::form::{Form, Operands, Token, part_count};
use super::scan::Scanner;
use crate::instruction::AddressMode;
use crate::operand::{Operand, Symbol};
use crate::reading::Prefixes;

/// An address of the text.
#[derive(Clone)]
pub(super) struct Address<'a> {
    pub parts: Vec<Operand>,
    pub end: usize,
    pub prefixes: Prefixes,
    /// The dialect's words for its size, if the text has any.
    pub access: &'a str,
}

/// A mode in one dialect.
struct Mode<'a> {
    mode: &'a AddressMode<'a>,
    is_in_dialect: bool,
    forms: Vec<Form<'a>>,
    /// Where it was last read in this statement, whether it was found there, and how far a failure came.
    read_at: Option<(usize, bool, Failure<'a>)>,
    found: Address<'a>,
}

#[derive(Default)]
pub(super) struct Addresses<'a> {
    modes: Vec<Mode<'a>>,
    scratch: Vec<Operand>,
}

impl<'a> Addresses<'a> {
    pub fn start_statement(&mut self) {
        self.modes.iter_mut().for_each(|mode| mode.read_at = None);
    }

    /// The address at `at`, whose first part is the first of `operands`.
    pub fn read(
        &mut self,
        scanner: &mut Scanner<'_, 'a>,
        operands: Operands<'_, 'a>,
        at: usize,
    ) -> Option<&Address<'a>> {
        let (_, wanted) = operands.infos[0].address?;
        let count = part_count(&operands.infos[0]);
        let operands = Operands { infos: &operands.infos[..count], domains: &operands.domains[..count] };
        let is_in_dialect = scanner.dialect.is_some();
        let known =
            self.modes.iter().position(|mode| std::ptr::eq(mode.mode, wanted) && mode.is_in_dialect == is_in_dialect);
        let index = known.unwrap_or_else(|| {
            self.modes.push(Mode::new(scanner, wanted, operands));
            self.modes.len() - 1
        });
        let mode = &mut self.modes[index];
        let (_, is_found, failure) = mode.read_at.filter(|read| read.0 == at).unwrap_or_else(|| {
            let outer = std::mem::take(&mut scanner.failure);
            let is_found = mode.read(scanner, operands, at, &mut self.scratch);
            (at, is_found, std::mem::replace(&mut scanner.failure, outer))
        });
        mode.read_at = Some((at, is_found, failure));
        scanner.fail::<()>(failure.at, failure.reached, failure.wanted);
        is_found.then_some(&mode.found)
    }
}

impl<'a> Mode<'a> {
    fn new(scanner: &Scanner<'_, 'a>, mode: &'a AddressMode<'a>, operands: Operands<'_, 'a>) -> Self {
        let is_in_dialect = scanner.dialect.is_some();
        let printed = mode.syntax.iter().enumerate().map(|(index, syntax)| (syntax, &mode.syntax[..index]));
        let usual: Vec<_> = printed.chain(mode.spellings.iter().map(|syntax| (syntax, mode.syntax))).collect();
        let all = if is_in_dialect { mode.in_dialect.iter().map(|syntax| (syntax, &[][..])).collect() } else { usual };
        let language = scanner.machine.language;
        let forms = all
            .into_iter()
            .map(|(syntax, earlier)| Form::new(language, syntax.1.to_owned(), syntax.0, earlier, operands, true));
        let found = Address { parts: Vec::new(), end: 0, prefixes: Prefixes::NONE, access: "" };
        Self { mode, is_in_dialect, forms: forms.collect(), read_at: None, found }
    }

    /// Finds the form that takes most of the text.
    fn read(
        &mut self,
        scanner: &mut Scanner<'_, 'a>,
        operands: Operands<'_, 'a>,
        mut at: usize,
        parts: &mut Vec<Operand>,
    ) -> bool {
        let dialect = scanner.dialect;
        let mut accesses = dialect.iter().flat_map(|dialect| dialect.accesses);
        (self.found.access, at) =
            accesses.find_map(|&words| Some((words, scanner.phrase(words, at)?))).unwrap_or(("", at));
        let mut prefixes = Prefixes::NONE;
        let mut narrowing = None;
        for (index, prefix) in scanner
            .machine
            .language
            .prefixes
            .iter()
            .enumerate()
            .filter(|(index, _)| self.mode.prefixes.contains(*index))
        {
            let text = prefix
                .before_address
                .trim_start_matches(|mark| dialect.is_some_and(|dialect| dialect.dropped_marks.contains(mark)));
            if prefix.address_width != 0 {
                narrowing = Some((Prefixes::only(index), prefix.address_width));
            } else if prefixes == Prefixes::NONE
                && !text.is_empty()
                && let Some(end) = scanner.phrase(text, at)
            {
                prefixes = Prefixes::only(index);
                at = end;
            }
        }
        // Where immediates have no mark, a bare number is one of those.
        let takes_bare_number = dialect.is_none() || prefixes != Prefixes::NONE;
        self.found.end = 0;
        // Within an address, a symbol needs no word before it.
        scanner.dialect = None;
        'widths: for (more, width) in [(Prefixes::NONE, 0)].into_iter().chain(narrowing) {
            for form in &self.forms {
                parts.clear();
                parts.resize(operands.infos.len(), Operand::None);
                let Some(end) =
                    form.tokens.iter().try_fold(at, |at, token| scanner.token(token, operands, width, parts, at))
                else {
                    continue;
                };
                let is_bare_number =
                    matches!(form.tokens[..], [Token::Number { index, .. }] if parts[index].imm().is_some());
                if end > self.found.end && (takes_bare_number || !is_bare_number) && is_complete(form, scanner, parts) {
                    self.found.parts.clone_from(parts);
                    self.found.end = end;
                    self.found.prefixes = prefixes.or(more);
                    // No other form can take more than a whole operand.
                    if matches!(scanner.text.get(end), None | Some(b',')) {
                        break 'widths;
                    }
                }
            }
        }
        scanner.dialect = dialect;
        self.found.end > 0
    }
}

/// Fills in the operands that a form leaves out. Says whether the form may stand for them all.
#[inline]
pub(super) fn is_complete(form: &Form<'_>, scanner: &Scanner<'_, '_>, operands: &mut [Operand]) -> bool {
    let registers = scanner.machine.registers;
    let is_bare_symbol = |operand: &Operand| match *operand {
        Operand::Symbol(Symbol::Written(id), _) => scanner.expressions.modifier(id).is_none(),
        _ => false,
    };
    form.complete(operands, registers)
        && !(operands.iter().any(is_bare_symbol) && form.leaves_symbols_to_another(operands, registers))
}
