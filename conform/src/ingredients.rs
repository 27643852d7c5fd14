//! Follows a fault from the items that fail into the classes, encodings and transforms that they share.

use crate::suspicion::{is_rival, likelihood, tally};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use tablesmith_backend::tables::Tables;

/// More lines than this would bury the item that is named first.
const MAX_NAMED: usize = 4;

/// How well each shared definition explains the failures of a run.
pub struct Ingredients {
    /// The line and the title of each.
    all: &'static [(&'static str, &'static str)],
    /// Those that the item at a line is made of.
    by_source: HashMap<&'static str, &'static [usize]>,
    likelihoods: BTreeMap<usize, f64>,
}

impl Ingredients {
    /// Each trial is the sources of the items that it uses, and whether it failed.
    pub fn new<'s>(target: &Tables, trials: impl Iterator<Item = (Vec<&'s str>, bool)>) -> Self {
        let by_source = target.examples.recipes.iter().copied().collect();
        let known = Self { all: target.examples.ingredients, by_source, likelihoods: BTreeMap::new() };
        let (failed, passed): (Vec<_>, Vec<_>) = trials.partition(|(_, has_failed)| *has_failed);
        let count = |trials: Vec<(Vec<&str>, bool)>| tally(trials.iter().flat_map(|(sources, _)| known.of(sources)));
        let failed = count(failed);
        let passed = count(passed);
        let likelihoods = failed.iter().map(|(&part, &count)| (part, likelihood(count, passed.get(&part))));
        Self { likelihoods: likelihoods.collect(), ..known }
    }

    /// The same where each line is one trial, whatever the number of its items.
    pub fn by_line<'s>(target: &Tables, sources: impl Iterator<Item = &'s str>, fails: impl Fn(&str) -> bool) -> Self {
        let lines: BTreeSet<_> = sources.collect();
        Self::new(target, lines.into_iter().map(|line| (vec![line], fails(line))))
    }

    /// What [`Self::lines`] gives for a line that has failed its one trial, and so has a likelihood of 1.
    pub fn of_failed(&self, line: &str) -> String {
        self.lines(&[line], 1.0)
    }

    fn of(&self, sources: &[&str]) -> BTreeSet<usize> {
        sources.iter().filter_map(|&source| self.by_source.get(source).copied()).flatten().copied().collect()
    }

    /// A line for each of the likeliest ingredients of some suspects, whose own likelihood is `own`.
    pub fn lines(&self, suspects: &[&str], own: f64) -> String {
        let likely =
            |part: usize| Some((self.all[part], *self.likelihoods.get(&part).filter(|&&it| is_rival(it, own))?));
        let mut parts: Vec<_> = self.of(suspects).into_iter().filter_map(likely).collect();
        parts.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut named: BTreeSet<_> = suspects.iter().flat_map(|source| source.split(' ')).collect();
        let new = parts.into_iter().map(|part| part.0).filter(|(line, _)| named.insert(line));
        new.take(MAX_NAMED).map(|(line, title)| format!("\n made of: {line}: {title}")).collect()
    }
}
