//! The passes over a text, and the statements of one.

use super::cursor::Cursor;
use super::evaluate::Evaluator;
use super::fault::{Error, Origin, Result};
use super::finish::{Assembled, finish};
use super::layout::Laid;
use super::limits::{MAX_FILE, MAX_PASSES};
use super::pass::{Guesses, Options, Pass};
use super::source::clean;
use super::symbols::Definition;
use rustc_hash::FxHashMap;
use std::rc::Rc;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::reverse::{Parser, RegisterNames};

/// No directive has a longer name.
const MAX_DIRECTIVE: usize = 64;

/// Assembles the text of a file.
pub fn assemble<'a>(
    machine: &'static Machine<'static>,
    text: &[u8],
    options: &Options,
) -> std::result::Result<Assembled<'a>, Error> {
    if text.len() > MAX_FILE {
        return Err(Error {
            included: None,
            offset: 0,
            message: format!("a file has at most {MAX_FILE} bytes"),
            help: None,
        });
    }
    let text = clean(machine.language, text.to_vec());
    let registers = RegisterNames::new(machine);
    let mut parser = Parser::new(machine);
    let mut guesses = Guesses::default();
    let mut passes = 0;
    loop {
        passes += 1;
        let mut pass = Pass::new(machine, options, &registers, &mut guesses, Rc::clone(&text));
        let outcome = pass.read_all(&mut parser).and_then(|()| pass.lay_out()).and_then(|laid| {
            match pass.revise_guesses(&laid) {
                None => pass.doubt.take().map_or_else(|| finish(machine, &mut pass, laid).map(Some), Err),
                Some(_) if passes < MAX_PASSES => Ok(None),
                Some(origin) => Err(origin
                    .fault(format!("this depends on its own size, and has not settled after {MAX_PASSES} passes"))),
            }
        });
        if let Some(assembled) = outcome.map_err(|fault| pass.sources.locate(fault))? {
            return Ok(assembled);
        }
    }
}

impl Pass<'_> {
    fn read_all(&mut self, parser: &mut Parser<'static>) -> Result {
        self.sections.current = self.usual_part(".text", 0, Origin::default());
        for (name, number) in &self.options.definitions {
            let symbol = self.symbols.named(name.as_bytes());
            self.symbols.assign(symbol, Definition::Number(*number), Origin::default())?;
        }
        while let Some(statement) = self.sources.next() {
            self.statement += 1;
            self.read_statement(parser, Cursor { text: statement.bytes(), at: 0, start: statement.origin })?;
        }
        if let Some(open) = self.conditions.last() {
            return Err(open.origin.fault("this has no `.endif`"));
        }
        self.check_bundle_is_closed()?;
        while let Some(&part) = self.pools.keys().next() {
            self.within(part, Self::flush_pool)?;
        }
        Ok(())
    }

    #[inline]
    fn read_statement(&mut self, parser: &mut Parser<'static>, mut cursor: Cursor<'_>) -> Result {
        while !cursor.is_at_end() {
            if self.bundle_mark(&mut cursor)? {
                continue;
            }
            let mut start = cursor;
            let origin = start.origin();
            let is_quoted = cursor.peek() == Some(b'"');
            let word = if is_quoted && !self.is_skipping() { cursor.name()? } else { cursor.word().into() };
            match cursor.rest() {
                _ if word.is_empty() => {}
                // A register's name may have a colon in it.
                [b':', ..] if self.registers.length_at_start_of(start.rest()) <= word.len() => {
                    cursor.at += 1;
                    if !self.is_skipping() {
                        self.label(&word, is_quoted, origin)?;
                    }
                    continue;
                }
                _ if let Some(outcome) = self.named_statement(&word, &mut cursor, origin) => {
                    return outcome.and_then(|()| cursor.end());
                }
                _ => {}
            }
            if self.is_skipping() {
                break;
            }
            cursor = self.cut_at_bundle_end(&mut start);
            self.instruction(parser, start)?;
        }
        Ok(())
    }

    /// Carries out the statement that starts with `word`, unless it is an instruction or is passed over.
    #[inline]
    fn named_statement(&mut self, word: &[u8], cursor: &mut Cursor<'_>, origin: Origin) -> Option<Result> {
        let mut buffer = [0; MAX_DIRECTIVE];
        let directive = buffer.get_mut(..word.len()).filter(|_| word[0] == b'.').map(|name| {
            name.copy_from_slice(word);
            name.make_ascii_lowercase();
            &*name
        });
        if let Some(outcome) = directive.and_then(|name| self.conditional(name, cursor, origin)) {
            return Some(outcome);
        } else if self.is_skipping() {
            return None;
        }
        match cursor.rest() {
            // Instructions may be written as assignments to registers.
            [b'=', ..] if self.registers.length_at_start_of(word) == 0 || !self.has_assigning_formats() => {
                cursor.at += 1;
                return Some(self.assign(word, cursor, true, origin));
            }
            [b'.', b'r', b'e', b'q', b' ' | b'\t', ..] => {
                cursor.word();
                let register = cursor.take_rest();
                let register = self.register_aliases.get(register).map_or(register, |earlier| earlier).to_vec();
                self.register_aliases.insert(word.to_vec(), register);
                return Some(Ok(()));
            }
            _ => {}
        }
        if !self.macros.is_empty()
            && let Some(called) = self.macros.get(&word.to_ascii_lowercase()).cloned()
        {
            return Some(self.call(&called, cursor, origin));
        }
        self.directive(directive?, cursor, origin)
    }

    fn has_assigning_formats(&self) -> bool {
        self.machine
            .instructions
            .iter()
            .flat_map(|instruction| instruction.syntax)
            .any(|syntax| syntax.1.starts_with('$'))
    }

    /// Takes the numbers that the layout gives for guesses. If one was wrong, gives its place.
    fn revise_guesses(&mut self, laid: &Laid) -> Option<Origin> {
        let distance = |to, from| laid.distance(to, from);
        let evaluator = Evaluator { distance: &distance, ..self.evaluator() };
        let mut numbers = FxHashMap::default();
        let mut origins = Vec::new();
        for &(site, expression, origin) in &self.sites {
            if let Some(number) = evaluator.evaluate(expression).ok().and_then(|sum| sum.as_number()) {
                numbers.insert(site, number);
                origins.push((site, origin));
            }
        }
        let wrong =
            origins.iter().find(|(site, _)| self.guesses.numbers.get(site) != numbers.get(site)).map(|entry| entry.1);
        // A guess may also have been used where there now is no number.
        let is_stale = |site| self.guesses.numbers.contains_key(site) && !numbers.contains_key(site);
        let wrong = wrong.or_else(|| self.sites.iter().find(|entry| is_stale(&entry.0)).map(|entry| entry.2));
        self.guesses.numbers = numbers;
        wrong.or(self.bundles.outgrown)
    }
}
