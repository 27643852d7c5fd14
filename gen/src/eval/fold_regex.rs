//! `!match` and `!instances`, which take regular expressions.

use super::evaluator::{Evaluator, Pass};
use super::fold::{Folded, known};
use super::ids::{Symbol, ValueId};
use super::regex::compile;
use super::types::TypeId;
use crate::diagnostic::Result;
use crate::layers::Layer;
use regex_lite::Regex;
use std::rc::Rc;

/// The memory of a verdict, with its share of the table.
const VERDICT_MEMORY: usize = 2;
/// So many compiled expressions are kept, which then take at most 64 MiB.
const MAX_KEPT: usize = 256;

impl Evaluator {
    pub(super) fn fold_match(&mut self, text: ValueId, pattern: ValueId) -> Folded {
        let pattern = known!(self.store.as_symbol(pattern));
        match self.store.as_symbol(text) {
            Some(text) => Ok(Some(ValueId::bit(self.is_match(pattern, text)?))),
            // A faulty expression is refused at once.
            None => self.regex(pattern).map(|_| None),
        }
    }

    pub(super) fn fold_instances(&mut self, pattern: ValueId, class: TypeId, layer: Layer) -> Folded {
        let pattern = known!(self.store.as_symbol(pattern));
        self.pay_for_run(pattern, self.store.defs.len())?;
        let pattern = self.regex(pattern)?;
        let mut found = Vec::new();
        for (name, &def) in self.store.defs.iter() {
            if self.store.is_a(self.store[def].ty, class) && pattern.is_match(self.store.text(name)) {
                found.push((name, def));
            }
        }
        // A record that the layer cannot name is not among them.
        found.retain(|&(name, def)| self.find_def(name, layer, Pass { record: None, is_final: false }) == Some(def));
        found.sort_by(|a, b| compare_numerically(self.store.text(a.0), self.store.text(b.0)));
        let found: Vec<_> = found.into_iter().map(|(_, def)| def).collect();
        Ok(Some(self.store.list(class, &found)))
    }

    /// A compiled expression.
    fn regex(&mut self, pattern: Symbol) -> Result<Rc<Regex>> {
        /// Compiling is charged as a run over so many bytes.
        const COMPILING: usize = 64;
        if let Some(known) = self.regexes.compiled.get(&pattern) {
            return Ok(known.clone());
        }
        self.pay_for_run(pattern, COMPILING)?;
        let regex = Rc::new(compile(self.store.text(pattern))?);
        if self.regexes.compiled.len() == MAX_KEPT {
            self.regexes.compiled.clear();
        }
        self.regexes.compiled.insert(pattern, regex.clone());
        Ok(regex)
    }

    fn is_match(&mut self, pattern: Symbol, text: Symbol) -> Result<bool> {
        if let Some(&verdict) = self.regexes.verdicts.get(&(pattern, text)) {
            return Ok(verdict);
        }
        self.pay_for_run(pattern, self.store.text(text).len())?;
        let verdict = self.regex(pattern)?.is_match(self.store.text(text));
        self.store.memory += VERDICT_MEMORY;
        self.regexes.verdicts.insert((pattern, text), verdict);
        Ok(verdict)
    }

    /// Counts the steps of an expression over so many bytes.
    fn pay_for_run(&mut self, pattern: Symbol, bytes: usize) -> Result<()> {
        self.spend((self.store.text(pattern).len() + 1).saturating_mul(bytes + 1))
    }
}

/// Orders names with runs of digits compared as numbers: `R9` comes before `R10`.
fn compare_numerically(a: &str, b: &str) -> std::cmp::Ordering {
    fn keys(name: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { b'0' } else { run[0] }, run.len(), run))
    }
    keys(a).cmp(keys(b))
}
