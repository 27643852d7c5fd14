//! Says what the tests have reached.

use crate::catalog::{Catalog, Item, ItemId, Kind};
use crate::session::{Outcome, Verdict};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

/// So many names of functions fit the width of a terminal.
const NAMES_A_LINE: usize = 8;

/// Of the items of one kind, how many a test has run.
#[derive(Default)]
struct Count {
    reached: usize,
    all: usize,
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
pub fn table(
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
        if !item.is_among(only) || item.kind == Kind::Variant {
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

/// The library calls that no program can make, and those whose tests have run with stand-ins.
pub fn library_gaps(catalog: &Catalog, stood_in: &[Outcome<'_>], only: Option<&str>) -> String {
    let mut text = String::new();
    if catalog.wanted(Kind::LibraryCall, only).next().is_some() {
        for ty in &catalog.unplaced {
            _ = writeln!(text, "Not counted (C's convention has no place for it):\n  library calls with `{ty}`");
        }
    }
    let run = stood_in.iter().filter(|each| !matches!(each.1, Verdict::NotRun(_)));
    let functions: BTreeSet<_> = run.filter_map(|each| catalog.items[each.0.subject?].function).collect();
    if !functions.is_empty() {
        _ = writeln!(text, "Reached with {} stand-ins (the linker lacks these functions):", functions.len());
        for names in Vec::from_iter(functions).chunks(NAMES_A_LINE) {
            _ = writeln!(text, "  {}", names.join(" "));
        }
    }
    text
}

/// A line of counts.
pub fn tally(outcomes: &[Outcome<'_>]) -> String {
    let passed: Vec<_> = outcomes.iter().filter(|each| matches!(each.1, Verdict::Passed)).collect();
    let rows = passed.iter().map(|each| each.0.rows.len()).sum::<usize>();
    let failed = outcomes.iter().filter(|each| each.1.failure().is_some()).count();
    let left = outcomes.len() - passed.len() - failed;
    format!("{} tests passed on {rows} rows of inputs, {failed} failed, and {left} were not run.\n", passed.len())
}
