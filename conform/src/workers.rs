//! Shares the jobs of a stage among threads.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Hears of a stage, how many of its steps are done, and how many it has.
pub type Progress<'a> = &'a (dyn Fn(&str, usize, usize) + Sync);

pub struct Workers<'a> {
    pub threads: usize,
    pub progress: Progress<'a>,
}

impl Workers<'_> {
    /// Does each job on one of the threads, and gives the results in order.
    pub fn each<J: Sync, T: Send>(&self, stage: &str, jobs: &[J], work: impl Fn(&J) -> T + Sync) -> Vec<T> {
        let next = AtomicUsize::new(0);
        let done = AtomicUsize::new(0);
        let take = || {
            let index = next.fetch_add(1, Relaxed);
            let result = work(jobs.get(index)?);
            (self.progress)(stage, done.fetch_add(1, Relaxed) + 1, jobs.len());
            Some((index, result))
        };
        let mut results: Vec<_> = std::thread::scope(|scope| {
            let spawn = |_| scope.spawn(|| std::iter::from_fn(&take).collect::<Vec<_>>());
            let workers: Vec<_> = (0..self.threads).map(spawn).collect();
            workers
                .into_iter()
                .flat_map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        results.sort_by_key(|result| result.0);
        results.into_iter().map(|result| result.1).collect()
    }
}
