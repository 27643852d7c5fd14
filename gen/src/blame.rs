//! Follows faults from the records that show them into the classes, `defvar`s and encodings that those share.
//!
//! Each fault is a trial that has failed, and each sound record or claim one that has passed. The likeliest ingredient
//! is in most of the first and in fewest of the second.

use crate::diagnostic::{Diagnostic, Suspect};
use crate::fields::show_line;
use crate::ingredients::{Recipes, Role};
use crate::records::{Record, Records};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// The classes of the records that count as passed where no fault suspects them.
const CHECKED: [&str; 3] = ["Pat", "Instruction", "Form"];
/// More lines than this would bury the fault itself.
const MAX_NAMED: usize = 6;
/// A fault that suspects no record is most often where its caret is.
const MAX_NAMED_UNASKED: usize = 3;
/// So many of the instructions that a wrong claim runs are named.
const MAX_INSTRUCTIONS: usize = 4;

type Parts = BTreeSet<usize>;

struct Inquiry<'a> {
    records: &'a Records,
    recipes: Recipes<'a>,
    by_number: FxHashMap<u32, Record<'a>>,
    /// For each ingredient, how many of the trials that have it have failed, and how many there are.
    failed: FxHashMap<usize, u32>,
    tried: FxHashMap<usize, u32>,
}

/// Adds to each refutation the lines that best explain them all. `held` has the suspects of each claim that holds.
pub(crate) fn follow_claims(records: &Records, faults: &mut [Diagnostic], held: &[Vec<Suspect>]) {
    if faults.is_empty() {
        return;
    }
    let mut inquiry = Inquiry::new(records);
    for suspects in held {
        let parts = inquiry.parts(suspects);
        inquiry.count(&parts, false);
    }
    let trials: Vec<_> = faults.iter().map(|fault| inquiry.parts(fault.suspects())).collect();
    trials.iter().for_each(|parts| inquiry.count(parts, true));
    for (fault, parts) in faults.iter_mut().zip(trials) {
        let mut named = inquiry.shown_by(fault);
        let instructions = inquiry.instructions(fault.suspects(), &mut named);
        if !instructions.is_empty() {
            fault.add_lead(format!("it runs the instructions at {}", instructions.join(", ")));
        }
        inquiry.name(fault, inquiry.ranked(parts, Role::Bits), named, MAX_NAMED);
    }
}

/// The same for the faults that have no leads yet.
pub(crate) fn follow(records: &Records, faults: &mut [Diagnostic]) {
    let mut faults: Vec<_> = faults.iter_mut().filter(|fault| !fault.has_leads()).collect();
    if faults.is_empty() {
        return;
    }
    let mut inquiry = Inquiry::new(records);
    let suspects: FxHashSet<_> = faults.iter().flat_map(|fault| fault.suspects()).map(|each| each.number).collect();
    let by_name: FxHashMap<_, _> = records.defs().map(|record| (record.span(), record)).collect();
    let carets: FxHashSet<_> = faults.iter().filter_map(|fault| fault.places().next()).collect();
    for record in CHECKED.iter().flat_map(|class| records.derived_from(class)) {
        let own = record.as_suspect();
        if !suspects.contains(&own.number) && !carets.contains(&own.name) {
            let parts = inquiry.parts(&[own]);
            inquiry.count(&parts, false);
        }
    }
    let mut trials = Vec::new();
    for fault in &faults {
        let at_caret = fault.places().next().and_then(|caret| by_name.get(&caret)).map(|record| record.as_suspect());
        let suspects = if fault.suspects().is_empty() { at_caret.as_slice() } else { fault.suspects() };
        let mut read: Parts = fault.places().flat_map(|place| inquiry.recipes.defvars(place).to_vec()).collect();
        if let Some(caret) = fault.places().next() {
            read.extend(&*inquiry.recipes.named_by(caret));
        }
        let parts = &inquiry.parts(suspects) | &read;
        inquiry.count(&parts, true);
        trials.push((parts, read));
    }
    for (fault, (mut parts, read)) in faults.iter_mut().zip(trials) {
        let named = inquiry.shown_by(fault);
        if fault.suspects().is_empty() {
            parts.retain(|part| read.contains(part) || inquiry.fails_often(*part));
            inquiry.name(fault, inquiry.ranked(parts, Role::Meaning), named, MAX_NAMED_UNASKED);
        } else {
            inquiry.name(fault, inquiry.ranked(parts, Role::Meaning), named, MAX_NAMED);
        }
    }
}

impl<'a> Inquiry<'a> {
    fn new(records: &'a Records) -> Self {
        let by_number = records.defs().map(|record| (record.as_suspect().number, record)).collect();
        let recipes = Recipes::new(records);
        Self { records, recipes, by_number, failed: FxHashMap::default(), tried: FxHashMap::default() }
    }

    fn parts(&mut self, suspects: &[Suspect]) -> Parts {
        let mut parts = Parts::new();
        for &record in suspects.iter().filter_map(|suspect| self.by_number.get(&suspect.number)) {
            parts.extend(&*self.recipes.of(record));
            parts.extend(&*self.recipes.around(record));
        }
        parts
    }

    fn count(&mut self, parts: &Parts, has_failed: bool) {
        for &part in parts {
            *self.tried.entry(part).or_default() += 1;
            *self.failed.entry(part).or_default() += u32::from(has_failed);
        }
    }

    /// Ochiai's measure.
    fn likelihood(&self, part: usize) -> f64 {
        f64::from(self.failed[&part]) / f64::from(self.tried[&part]).sqrt()
    }

    /// Whether several trials that have it fail, and they are a fair share of all that have it.
    fn fails_often(&self, part: usize) -> bool {
        self.failed[&part] > 1 && 2 * self.failed[&part] >= self.tried[&part]
    }

    /// Those that can explain a good part of what the likeliest does, the likeliest first. Of equally likely ones, a
    /// later one is nearer to the record.
    fn ranked(&self, parts: Parts, needless: Role) -> Vec<usize> {
        let ingredients = &self.recipes.ingredients;
        let mut parts: Vec<_> = parts.into_iter().filter(|&part| ingredients[part].role != needless).collect();
        parts.sort_by_key(|&part| std::cmp::Reverse(ingredients[part].place));
        parts.sort_by(|&a, &b| self.likelihood(b).total_cmp(&self.likelihood(a)));
        let most = parts.first().map_or(0, |best| self.failed[best]);
        parts.retain(|part| 2 * self.failed[part] >= most);
        let is_covered = |&part: &usize| {
            let covers = |&other: &usize| ingredients[part].is_part_of(&ingredients[other]);
            parts.iter().any(|other| covers(other) && self.likelihood(*other) >= self.likelihood(part))
        };
        parts.iter().copied().filter(|part| !is_covered(part)).collect()
    }

    fn shown_by(&self, fault: &Diagnostic) -> BTreeSet<String> {
        fault.places().map(|place| show_line(self.records.sources.line(place))).collect()
    }

    /// The lines of the likeliest instructions that a claim runs. Its own record is the first suspect.
    fn instructions(&mut self, suspects: &[Suspect], named: &mut BTreeSet<String>) -> Vec<String> {
        let mut lines = Vec::new();
        for &record in suspects.iter().skip(1).filter_map(|suspect| self.by_number.get(&suspect.number)) {
            let Some(&place) = record.own_places().first() else { continue };
            let parts = self.recipes.of(record);
            let own = parts.iter().find(|&&part| self.recipes.ingredients[part].place == place);
            lines.push((own.map_or(0.0, |&own| self.likelihood(own)), show_line(self.records.sources.line(place))));
        }
        lines.sort_by(|a, b| b.0.total_cmp(&a.0));
        lines.into_iter().map(|each| each.1).filter(|line| named.insert(line.clone())).take(MAX_INSTRUCTIONS).collect()
    }

    fn name(&self, fault: &mut Diagnostic, parts: Vec<usize>, mut named: BTreeSet<String>, most: usize) {
        let ingredients = parts.into_iter().map(|part| &self.recipes.ingredients[part]);
        for ingredient in ingredients.filter(|each| named.insert(each.line.clone())).take(most) {
            fault.add_lead(format!("made of: {}: {}", ingredient.line, ingredient.title));
        }
    }
}
