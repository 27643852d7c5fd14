//! Lays failures to lines of the description, and says what the tests have reached.

use crate::catalog::{Catalog, Item, ItemId, Kind};
use crate::ingredients::Ingredients;
use crate::session::Verdict;
use crate::suspicion::{is_rival, likelihood, tally};
use crate::test::Test;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

/// The faults that get a message. Beyond so many, mending the first is likely to change the rest.
pub const MAX_FAULTS: usize = 20;
/// The items that are named beside the likeliest, so that a message stays short.
const MAX_SUSPECTS: usize = 5;

pub type Outcome<'t> = (&'t Test, Verdict);

struct Failure<'t> {
    test: &'t Test,
    /// What went wrong.
    what: &'t str,
}

/// Of the items of one kind, how many a test has run.
#[derive(Default)]
struct Count {
    reached: usize,
    all: usize,
}

fn count_uses<'t>(tests: impl Iterator<Item = &'t Test>) -> BTreeMap<ItemId, f64> {
    tally(tests.flat_map(|test| &test.uses).copied())
}

/// A message for each fault.
///
/// The item at fault is the one that most failing tests use and fewest passing ones. The failures
/// that use it count as explained, and the search goes on with the rest.
pub fn faults(catalog: &Catalog, outcomes: &[Outcome<'_>]) -> Vec<String> {
    let passing = count_uses(outcomes.iter().filter(|each| matches!(each.1, Verdict::Passed)).map(|each| each.0));
    let mut failures: Vec<_> = outcomes
        .iter()
        .filter_map(
            |(test, verdict)| if let Verdict::Failed(what) = verdict { Some(Failure { test, what }) } else { None },
        )
        .collect();
    let trials = outcomes.iter().filter(|each| !failures.is_empty() && !matches!(each.1, Verdict::NotRun(_)));
    let sources = |test: &Test| test.uses.iter().map(|&item| catalog.items[item].source).collect();
    let trials = trials.map(|(test, verdict)| (sources(test), matches!(verdict, Verdict::Failed(_))));
    let ingredients = Ingredients::new(catalog.tables(), trials);
    let mut messages = Vec::new();
    while !failures.is_empty() {
        if messages.len() == MAX_FAULTS {
            messages.push(format!("error: {} more tests failed", failures.len()));
            break;
        }
        let score = |(item, failed): (ItemId, f64)| (item, likelihood(failed, passing.get(&item)));
        let mut ranking: Vec<_> = count_uses(failures.iter().map(|each| each.test)).into_iter().map(score).collect();
        ranking.sort_by(|a, b| b.1.total_cmp(&a.1).then(catalog.items[a.0].kind.cmp(&catalog.items[b.0].kind)));
        let culprit = ranking.first().map(|best| best.0);
        let explained: Vec<_> =
            failures.extract_if(.., |each| culprit.is_none_or(|culprit| each.test.uses.contains(&culprit))).collect();
        // One that has values to show, and little else in it.
        let plainness =
            |each: &&Failure<'_>| (each.what.lines().count() == 1, each.test.uses.len(), each.test.code.len());
        let &Failure { test, what } = explained.iter().min_by_key(plainness).expect("the culprit is in a failing test");
        let culprit_name = culprit.map_or_else(|| "a test".to_owned(), |culprit| catalog.items[culprit].to_string());
        let mut message =
            format!("error: {culprit_name} fails {} tests\n    test: {}\n{what}", explained.len(), test.title);
        let mut named: BTreeSet<_> = culprit.map(|culprit| catalog.items[culprit].source).into_iter().collect();
        let rivals = ranking.iter().filter(|(item, score)| test.uses.contains(item) && is_rival(*score, ranking[0].1));
        let rivals = rivals.map(|(item, _)| &catalog.items[*item]).filter(|item| named.insert(item.source));
        for item in rivals.take(MAX_SUSPECTS) {
            _ = write!(message, "\n or else: {item}");
        }
        messages.push(message + &ingredients.lines(&Vec::from_iter(named), ranking.first().map_or(0.0, |best| best.1)));
    }
    messages
}

/// A message for a fault in a program that all tests depend on.
pub fn basic_fault(catalog: &Catalog, fault: &str, suspects: impl Iterator<Item = ItemId>) -> String {
    let lines: String = suspects.map(|item| format!("\n    uses: {}", catalog.items[item])).collect();
    format!("error: {fault}{lines}")
}

/// A line for each run of items from one line of the description.
pub fn list_items(items: &[&Item]) -> String {
    let line = |run: &[&Item]| {
        let more = if run.len() > 1 { format!(", and {} more", run.len() - 1) } else { String::new() };
        format!("  {}{more}\n", run[0])
    };
    items.chunk_by(|a, b| (a.source, a.kind) == (b.source, b.kind)).map(line).collect()
}

/// The items that no test has run, by reason, and then a table of counts. Probes have `reached` some already.
pub fn coverage(
    catalog: &Catalog,
    outcomes: &[Outcome<'_>],
    mut reached: BTreeSet<ItemId>,
    mut excuses: BTreeMap<ItemId, String>,
    only: Option<&str>,
) -> String {
    for (test, verdict) in outcomes {
        match verdict {
            Verdict::NotRun(reason) => excuses.extend(test.uses.iter().map(|&item| (item, reason.clone()))),
            _ => reached.extend(&test.uses),
        }
    }
    let mut counts = BTreeMap::<Kind, Count>::new();
    let mut missed = BTreeMap::<_, Vec<_>>::new();
    for (id, item) in catalog.items.iter().enumerate() {
        if !item.is_among(only) {
            continue;
        }
        let count = counts.entry(item.kind).or_default();
        count.all += 1;
        if reached.contains(&id) {
            count.reached += 1;
        } else {
            missed.entry(excuses.get(&id).map_or("no test needs it", String::as_str)).or_default().push(item);
        }
    }
    let mut text = String::new();
    for (reason, items) in missed {
        _ = write!(text, "Not reached ({reason}):\n{}", list_items(&items));
    }
    _ = writeln!(text, "Reached:");
    for (kind, Count { reached, all }) in counts {
        let name = format!("{}s", kind.name());
        let share = 100.0 * reached as f64 / all as f64;
        _ = writeln!(text, "  {name:<17}{reached:>5} of {all:<5}{share:>6.1}%");
    }
    text
}
