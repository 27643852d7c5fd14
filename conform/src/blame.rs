//! Lays failures to lines of the description.
//!
//! The line at fault is the one that most failing trials use, and fewest passing ones. It may be that of an item, or
//! of an ingredient that several items share. The failures that use it count as explained, and the search goes on with
//! the rest.

use crate::catalog::{Catalog, ItemId};
use crate::ingredients::{Ingredients, Part, Tally, User, lines_of, without_prelude};
use crate::session::{Outcome, Verdict};
use crate::test::Test;
use std::collections::BTreeSet;
use std::fmt::Write;
use tablesmith_backend::tables::{Opcode, Tables};

/// The faults that get a message. Beyond so many, mending the first is likely to change the rest.
const MAX_FAULTS: usize = 12;
/// The items that are named beside the likeliest, so that a message stays short.
const MAX_RIVALS: usize = 4;
/// An item is named beside the likeliest unless that is so many times as likely.
const WEAKEST_RIVAL: f64 = 2.0;
/// Tests fail by chance too, so an ingredient comes before an item only if it is so many times as likely.
const CLEAR_LEAD: f64 = 1.1;

/// An instruction that has been tried by itself, and differs.
pub struct Difference {
    pub opcode: Opcode,
    /// What was tried of it, such as "meaning of `ADD`".
    pub title: String,
    /// The lines that show how.
    pub what: String,
}

/// A failure with what its items are made of.
struct Failure<T> {
    trial: T,
    parts: Vec<Part>,
}

fn count_parts<T>(failures: &[Failure<T>]) -> Tally<Part> {
    Tally::of(failures.iter().flat_map(|failure| failure.parts.iter().copied()))
}

/// Has `explain` take failures away and word them, until none is left or the report is long enough.
fn messages<T>(mut failures: Vec<T>, rest: &str, mut explain: impl FnMut(&mut Vec<T>) -> String) -> Vec<String> {
    let mut messages = Vec::new();
    while !failures.is_empty() && messages.len() < MAX_FAULTS {
        messages.push(explain(&mut failures));
    }
    messages.extend((!failures.is_empty()).then(|| format!("error: {} more {rest}", failures.len())));
    messages
}

/// A message for each fault of instructions that are not `right`, such as "what the processor does".
pub fn of_instructions(target: &Tables, differences: &[Difference], agreeing: &[Opcode], right: &str) -> Vec<String> {
    if differences.is_empty() {
        return Vec::new();
    }
    let ingredients = Ingredients::new(target);
    let parts = |opcode: Opcode| ingredients.of([User::instruction(target, opcode)]);
    let source = |opcode: Opcode| target.instruction(opcode).source;
    let passed_parts = Tally::of(agreeing.iter().copied().flat_map(parts));
    let passed_lines = Tally::of(agreeing.iter().flat_map(|&opcode| lines_of(source(opcode))));
    let failures = differences.iter().map(|trial| Failure { trial, parts: parts(trial.opcode) }).collect();
    messages(failures, &format!("are not {right}"), |failures: &mut Vec<Failure<&Difference>>| {
        let lines = |failure: &Failure<&Difference>| lines_of(source(failure.trial.opcode));
        let is_at = |failure: &Failure<&Difference>, line: &str| lines(failure).any(|own| own == line);
        let by_line = Tally::of(failures.iter().flat_map(lines)).ranking(&passed_lines);
        let likeliest = by_line[0].1;
        let is_likeliest = |line: &&str| by_line.contains(&(*line, likeliest));
        let line = failures.iter().flat_map(lines).find(is_likeliest).unwrap_or(by_line[0].0);
        let failed = count_parts(failures);
        let ranking = failed.ranking(&passed_parts);
        // Separate faults may share a class that is sound, but then most of its users do not fail.
        let is_cause = |&(part, own): &(Part, f64)| {
            own > likeliest && 2 * failed.count(part) >= ingredients.instructions_with(target, part)
        };
        let cause = ranking.iter().copied().find(is_cause);
        let is_explained = |failure: &mut Failure<&Difference>| match cause {
            Some((part, _)) => failure.parts.contains(&part),
            None => is_at(failure, line),
        };
        let explained: Vec<_> = failures.extract_if(.., is_explained).collect();
        let line = cause.map_or(line, |(part, _)| ingredients.line(part));
        // Other instructions may be made of the one that is at fault.
        let root = explained.iter().find(|failure| is_at(failure, line));
        let Failure { trial, parts } = root.unwrap_or(&explained[0]);
        let example = format!("{}: {}", without_prelude(source(trial.opcode)), trial.title);
        let count = explained.len();
        let head = match cause.filter(|_| root.is_none()) {
            Some((part, _)) => {
                format!(
                    "{} is in {count} instructions that are not {right}\n such as: {example}",
                    ingredients.show(part)
                )
            }
            None if count > 1 => format!("{example} is not {right}, nor are {} more of that line", count - 1),
            None => format!("{example} is not {right}"),
        };
        let named = lines_of(source(trial.opcode)).chain([line]).collect();
        let best = cause.map_or(likeliest, |cause| cause.1);
        format!("error: {head}\n{}{}", trial.what, ingredients.lines(&ranking, parts, best, named))
    })
}

/// A message for each fault that tests show.
pub fn of_tests(catalog: &Catalog, outcomes: &[Outcome<'_>]) -> Vec<String> {
    let failing: Vec<_> = outcomes.iter().filter_map(|(test, verdict)| Some((*test, verdict.failure()?))).collect();
    if failing.is_empty() {
        return Vec::new();
    }
    let ingredients = Ingredients::new(catalog.tables());
    let parts = |items: &BTreeSet<ItemId>| ingredients.of(items.iter().filter_map(|&item| catalog.items[item].user));
    let passing = outcomes.iter().filter(|each| matches!(each.1, Verdict::Passed)).map(|each| each.0);
    let passed_items = Tally::of(passing.clone().flat_map(|test| test.uses.iter().copied()));
    let passed_parts = Tally::of(passing.flat_map(|test| parts(&test.uses)));
    let failures = failing.into_iter().map(|trial| Failure { parts: parts(&trial.0.uses), trial }).collect();
    messages(failures, "tests failed", |failures: &mut Vec<Failure<(&Test, &str)>>| {
        let used = failures.iter().flat_map(|failure| failure.trial.0.uses.iter().copied());
        let mut items = Tally::of(used).ranking(&passed_items);
        items.sort_by(|a, b| b.1.total_cmp(&a.1).then(catalog.items[a.0].kind.cmp(&catalog.items[b.0].kind)));
        let Some(&(likeliest, likelihood)) = items.first() else {
            let (test, what) = failures.remove(0).trial;
            return format!("error: a test fails\n    test: {}\n{what}", test.title);
        };
        let ranking = count_parts(failures).ranking(&passed_parts);
        let cause = ranking.first().filter(|best| best.1 > CLEAR_LEAD * likelihood).map(|best| best.0);
        let is_explained = |failure: &mut Failure<(&Test, &str)>| match cause {
            Some(part) => failure.parts.contains(&part),
            None => failure.trial.0.uses.contains(&likeliest),
        };
        let explained: Vec<_> = failures.extract_if(.., is_explained).collect();
        let has_cause = |item: ItemId| cause.is_none_or(|part| parts(&[item].into()).contains(&part));
        let is_used = |item: ItemId| explained.iter().any(|failure| failure.trial.0.uses.contains(&item));
        let culprit = items.iter().map(|each| each.0).find(|&item| is_used(item) && has_cause(item));
        let culprit = culprit.unwrap_or(likeliest);
        // One that has values to show, and little else in it.
        let plainness = |&(test, what): &(&Test, &str)| {
            (!test.uses.contains(&culprit), what.lines().count() == 1, test.uses.len(), test.code.len())
        };
        let trials = explained.iter().map(|failure| failure.trial);
        let (test, what) = trials.min_by_key(plainness).expect("the likeliest line is in a failing test");
        let count = explained.len();
        let item = &catalog.items[culprit];
        let mut named: BTreeSet<_> = lines_of(item.source).collect();
        let head = match cause.filter(|&part| named.insert(ingredients.line(part))) {
            Some(part) => format!("{} is in {count} tests that fail\n such as: {item}", ingredients.show(part)),
            None => format!("{item} fails {count} tests"),
        };
        let mut message = format!("error: {head}\n    test: {}\n{what}", test.title);
        let best = if cause.is_some() { ranking[0].1 } else { likelihood };
        let mut suspects = BTreeSet::from([culprit]);
        for &(rival, own) in &items {
            let is_rival = test.uses.contains(&rival) && own * WEAKEST_RIVAL >= best && suspects.len() <= MAX_RIVALS;
            let rival_item = &catalog.items[rival];
            if is_rival && lines_of(rival_item.source).any(|line| !named.contains(line)) {
                _ = write!(message, "\n or else: {rival_item}");
                named.extend(lines_of(rival_item.source));
                suspects.insert(rival);
            }
        }
        message + &ingredients.lines(&ranking, &parts(&suspects), best, named)
    })
}

/// A message for a fault in a program that all tests depend on.
pub fn of_basics(catalog: &Catalog, fault: &str, suspects: impl Iterator<Item = ItemId>) -> String {
    let lines: String = suspects.map(|item| format!("\n    uses: {}", catalog.items[item])).collect();
    format!("error: {fault}{lines}")
}
