//! Follows a fault from the items that fail into the classes, encodings and transforms that they share.

use super::report::{likelihood, tally};
use crate::tables::Tables;
use std::collections::{BTreeMap, BTreeSet, HashMap};

const MAX_NAMED: usize = 4;

pub struct Ingredients {
    all: &'static [(&'static str, &'static str)],
    by_source: HashMap<&'static str, Vec<usize>>,
    likelihoods: BTreeMap<usize, f64>,
}

impl Ingredients {
    /// Each trial is the sources of the items that it uses, and whether it failed.
    pub fn new<'s>(target: &Tables, trials: impl Iterator<Item = (Vec<&'s str>, bool)>) -> Self {
        let numbers = |text: &str| text.split(' ').filter_map(|number| number.parse().ok()).collect();
        let by_source = target.examples.recipes.iter().map(|&(source, text)| (source, numbers(text))).collect();
        let known = Self { all: target.examples.ingredients, by_source, likelihoods: BTreeMap::new() };
        let (failed, passed): (Vec<_>, Vec<_>) = trials.partition(|trial| trial.1);
        let [failed, passed] = [failed, passed].map(|trials| tally(trials.iter().flat_map(|trial| known.of(&trial.0))));
        let likelihoods = failed.iter().map(|(&part, &count)| (part, likelihood(count, passed.get(&part))));
        Self { likelihoods: likelihoods.collect(), ..known }
    }

    fn of(&self, sources: &[&str]) -> BTreeSet<usize> {
        sources.iter().filter_map(|&source| self.by_source.get(source)).flatten().copied().collect()
    }

    /// A line for each of the likeliest ingredients of some suspects, down to half of the suspects' own likelihood.
    pub fn lines(&self, suspects: &[&str], own: f64) -> String {
        let likely = |part: usize| Some((self.all[part], *self.likelihoods.get(&part).filter(|&&it| it >= own / 2.0)?));
        let mut parts: Vec<_> = self.of(suspects).into_iter().filter_map(likely).collect();
        parts.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut named: BTreeSet<_> = suspects.iter().flat_map(|source| source.split(' ')).collect();
        let new = parts.into_iter().map(|part| part.0).filter(|(line, _)| named.insert(line));
        new.take(MAX_NAMED).map(|(line, title)| format!("\n made of: {line}: {title}")).collect()
    }
}
