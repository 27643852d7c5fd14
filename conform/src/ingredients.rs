//! The classes, `defvar`s, transforms and the like that items are made of, and how well each explains failures.

use std::collections::{BTreeMap, BTreeSet};
use tablesmith_backend::tables::{Opcode, Tables};

/// More lines than this would bury the one that is named first.
const MAX_NAMED: usize = 4;
/// An ingredient is named unless the line at the head of the message is so many times as likely.
const WEAKEST: f64 = 4.0;

/// The number of an item among the users of ingredients.
#[derive(Clone, Copy)]
pub struct User(usize);

impl User {
    /// For what is neither a pattern nor an instruction.
    pub fn at_line(target: &Tables, source: &str) -> Option<Self> {
        target.examples.origins.lines.binary_search(&source).ok().map(Self)
    }

    pub fn pattern(target: &Tables, index: usize) -> Self {
        Self(target.examples.origins.lines.len() + index)
    }

    pub fn instruction(target: &Tables, opcode: Opcode) -> Self {
        Self::pattern(target, target.examples.patterns.len() + usize::from(opcode.0))
    }
}

/// An index into the target's list of ingredients.
pub type Part = usize;

pub struct Ingredients {
    all: &'static [(&'static str, &'static str, &'static [u32])],
    by_user: Vec<Vec<Part>>,
}

impl Ingredients {
    pub fn new(target: &Tables) -> Self {
        let all = target.examples.origins.ingredients;
        let mut by_user = Vec::<Vec<Part>>::new();
        for (part, (.., runs)) in all.iter().enumerate() {
            for run in runs.chunks(2).map(|bounds| bounds[0] as usize..bounds[1] as usize) {
                by_user.resize(by_user.len().max(run.end), Vec::new());
                by_user[run].iter_mut().for_each(|parts| parts.push(part));
            }
        }
        Self { all, by_user }
    }

    /// What some items are made of, in order.
    pub fn of(&self, users: impl IntoIterator<Item = User>) -> Vec<Part> {
        let mut is_used = vec![false; self.all.len()];
        for &part in users.into_iter().filter_map(|user| self.by_user.get(user.0)).flatten() {
            is_used[part] = true;
        }
        (0..self.all.len()).filter(|&part| is_used[part]).collect()
    }

    /// How many instructions are made of a part, tried or not.
    pub fn instructions_with(&self, target: &Tables, part: Part) -> u32 {
        let first = User::instruction(target, Opcode(0)).0 as u32;
        self.all[part].2.chunks(2).map(|run| run[1].saturating_sub(run[0].max(first))).sum()
    }

    pub fn line(&self, part: Part) -> &'static str {
        self.all[part].0
    }

    pub fn show(&self, part: Part) -> String {
        format!("{}: {}", self.all[part].0, self.all[part].1)
    }

    /// A line for each of the likeliest of some parts. `best` is the likelihood of the lines that are `named` already.
    pub fn lines(&self, ranking: &[(Part, f64)], parts: &[Part], best: f64, mut named: BTreeSet<&str>) -> String {
        let likely = ranking.iter().filter(|(part, own)| own * WEAKEST >= best && parts.binary_search(part).is_ok());
        let new = likely.filter(|(part, _)| named.insert(self.line(*part)));
        new.take(MAX_NAMED).map(|(part, _)| format!("\n made of: {}", self.show(*part))).collect()
    }
}

/// How many trials have each thing.
pub struct Tally<T>(BTreeMap<T, u32>);

impl<T: Ord + Copy> Tally<T> {
    pub fn of(things: impl IntoIterator<Item = T>) -> Self {
        let mut counts = BTreeMap::new();
        for thing in things {
            *counts.entry(thing).or_default() += 1;
        }
        Self(counts)
    }

    pub fn count(&self, thing: T) -> u32 {
        self.0.get(&thing).copied().unwrap_or(0)
    }

    /// What these failing trials have, the likeliest first, by Ochiai's measure: it should be in many of them, and in
    /// few that have passed.
    pub fn ranking(&self, passed: &Self) -> Vec<(T, f64)> {
        let likelihood = |thing: T, failed: u32| f64::from(failed) / f64::from(failed + passed.count(thing)).sqrt();
        let mut ranking: Vec<_> = self.0.iter().map(|(&thing, &failed)| (thing, likelihood(thing, failed))).collect();
        ranking.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranking
    }
}

/// Each file and line of a source, which may name the `defm` that made it too.
pub fn lines_of(source: &str) -> impl Iterator<Item = &str> {
    without_prelude(source).split(" from ")
}

/// The prelude is not the user's to mend, so what a line of the description has made of it goes by that line.
pub fn without_prelude(source: &str) -> &str {
    let is_prelude = |line: &str| line.starts_with("tablesmith/");
    source
        .split_once(" from ")
        .filter(|(inner, outer)| is_prelude(inner) && !is_prelude(outer))
        .map_or(source, |it| it.1)
}
