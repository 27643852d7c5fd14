//! Independent jobs, spread over the cores.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Result, ensure};

/// `TABLESMITH_JOBS`, or else the number of cores.
fn threads() -> usize {
    let chosen = std::env::var("TABLESMITH_JOBS").ok().and_then(|count| count.parse().ok());
    chosen.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get)
}

/// Applies `job` to each item, and gives the results in the items' order.
pub fn map<T: Sync, R: Send>(items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < items.len());
    let work = || std::iter::from_fn(take).map(|index| (index, job(&items[index]))).collect::<Vec<_>>();
    let mut results: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads()).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a job panicked")).collect()
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Checks each item, prints each failure as it comes, and fails if any check did.
pub fn check_all<T: Sync>(
    items: &[T],
    name: impl Fn(&T) -> String + Sync,
    check: impl Fn(&T) -> Result<()> + Sync,
) -> Result<()> {
    let results = map(items, |item| check(item).inspect_err(|error| eprintln!("FAILED {}: {error:#}", name(item))));
    let failures = results.iter().filter(|result| result.is_err()).count();
    ensure!(failures == 0, "{failures} of {} failed", items.len());
    println!("{} passed", items.len());
    Ok(())
}
