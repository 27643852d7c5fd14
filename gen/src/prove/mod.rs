//! Proves a description's claims for all values, with a solver's own process.
//!
//! - A claim is refuted only by values for which the evaluator finds it false.
//! - A claim that has no formula, or that the solver does not settle, is counted as not decided.
//! - The outcome does not depend on the number of threads, but a time limit may fall otherwise from run to run.

mod floats;
mod integers;
pub(crate) mod kept;
mod query;
mod settings;
mod solver;
mod terms;
#[cfg(test)]
mod tests;
mod verdicts;

use crate::claims::claim::{Claim, Subject};
use crate::claims::{self, trial};
use crate::diagnostic::{Diagnostic, Error};
use crate::generate::with_meanings;
use crate::records::Options;
use query::Precision;
pub use settings::Settings;
use solver::{Answer, Failure, Solver};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use verdicts::{Known, Verdicts};

#[doc(hidden)]
#[derive(Default)]
pub struct Proof {
    pub proved: usize,
    /// How many of those an earlier run had proved.
    pub remembered: usize,
    /// A whole message for each.
    pub refuted: Vec<String>,
    /// The place and the title of each, and the reason.
    pub undecided: Vec<String>,
}

enum Verdict {
    Proved,
    Remembered,
    /// With a value for each variable.
    Refuted(Vec<u128>),
    Undecided(String),
}

/// Proves the description that `path` starts. `progress` is told how many claims are settled, and of how many.
#[doc(hidden)]
pub fn prove(
    path: &Path,
    options: &Options,
    settings: &Settings,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Proof, Error> {
    let unplaced = |message: String| Error::new(&Default::default(), &[Diagnostic::unplaced(message)]);
    Solver::start(settings).and_then(|mut solver| solver.greet()).map_err(unplaced)?;
    let verdicts = Verdicts::open(settings.verdicts.as_deref()).map_err(|error| unplaced(error.to_string()))?;
    let mut proof = Proof::default();
    with_meanings(path, options, &mut |model, meanings, derived| {
        let mut subjects: Vec<Subject<'_>> = Vec::new();
        let mut drafts = Vec::new();
        claims::for_each(model, meanings, &derived.coverage.rules.uses(), &mut |subject, draft| {
            if subject.headline().contains(&settings.only) {
                subjects.push(subject);
                drafts.push(draft());
            }
        });
        let settle = |solver: &mut Option<Solver>, index: usize| match &drafts[index] {
            Ok(claim) => decide(claim, solver, settings, &verdicts).unwrap_or_else(Verdict::Undecided),
            Err(obstacle) => Verdict::Undecided(obstacle.to_string()),
        };
        let mut faults = Vec::new();
        let mut held = Vec::new();
        for (index, verdict) in on_all_threads(drafts.len(), settings.threads, &settle, progress) {
            let subject = &subjects[index];
            match verdict {
                Verdict::Proved | Verdict::Remembered => {
                    held.extend(drafts[index].iter().map(|claim| claim.suspects(subject)));
                    proof.proved += 1;
                    proof.remembered += usize::from(matches!(verdict, Verdict::Remembered));
                }
                Verdict::Refuted(inputs) => {
                    let fault = drafts[index].as_ref().ok().and_then(|claim| claim.refutation(subject, &inputs));
                    faults.push(fault.expect("the evaluator has confirmed it"));
                }
                Verdict::Undecided(reason) => proof.undecided.push(format!("{}: {reason}", subject.headline())),
            }
        }
        crate::blame::follow_claims(model.records, &mut faults, &held);
        let render = |fault: &Diagnostic| fault.render(&model.records.sources, annotate_snippets::Level::ERROR);
        proof.refuted.extend(faults.iter().map(render));
    })?;
    Ok(proof)
}

/// The verdict for each index, in order. Each thread has a solver of its own.
fn on_all_threads(
    count: usize,
    threads: usize,
    settle: &(dyn Fn(&mut Option<Solver>, usize) -> Verdict + Sync),
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Vec<(usize, Verdict)> {
    let next = AtomicUsize::new(0);
    let settled = Mutex::new(Vec::new());
    let work = || {
        let mut solver = None;
        for index in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&index| index < count)
        {
            let verdict = settle(&mut solver, index);
            let mut settled = settled.lock().expect("no thread panics");
            settled.push((index, verdict));
            progress(settled.len(), count);
        }
    };
    std::thread::scope(|scope| (0..threads).for_each(|_| _ = scope.spawn(work)));
    let mut settled = settled.into_inner().expect("no thread panics");
    settled.sort_by_key(|each| each.0);
    settled
}

/// The verdict on a claim, or why there is none.
fn decide(
    claim: &Claim,
    solver: &mut Option<Solver>,
    settings: &Settings,
    verdicts: &Verdicts,
) -> Result<Verdict, String> {
    if claim.is_evident() {
        return Ok(Verdict::Proved);
    }
    let exact = query::write(claim, Precision::Exact);
    // Only the report reads that a claim is refuted, so a failure to keep that must not hide the refutation.
    let refuted = |inputs| {
        _ = verdicts.add(&exact.text, Known::Refuted);
        Ok(Verdict::Refuted(inputs))
    };
    if let Some(inputs) = trial::counterexample(claim) {
        return refuted(inputs);
    }
    match verdicts.find(&exact.text) {
        Some(Known::Proved) => return Ok(Verdict::Remembered),
        Some(Known::TooSlow(limit)) if limit >= settings.time_limit => return Err(Failure::TooSlow(limit).to_string()),
        _ => {}
    }
    let keep = |known| verdicts.add(&exact.text, known).map_err(|error| format!("its verdict cannot be kept: {error}"));
    let proved = || keep(Known::Proved).map(|()| Verdict::Proved);
    if let Some(outcome) = trial::on_all_values(claim) {
        return outcome.map_or_else(refuted, |()| proved());
    }
    // What holds whatever the products, quotients and floats are, holds for their true values too.
    let rough = Some(query::write(claim, Precision::Rough)).filter(|rough| rough.text != exact.text);
    let mut reason = Failure::Other("the solver's values do not refute it".to_owned());
    for query in rough.iter().chain([&exact]) {
        let mut running = solver.take().map_or_else(|| Solver::start(settings), Ok)?;
        match running.ask(query) {
            Ok(answer) => {
                *solver = Some(running);
                match answer {
                    Answer::Impossible => return proved(),
                    Answer::Example(inputs) if claim.is_false_for(&inputs) => return refuted(inputs),
                    Answer::Example(_) => {}
                }
            }
            Err(failure) => reason = failure,
        }
    }
    if let Failure::TooSlow(limit) = reason {
        keep(Known::TooSlow(limit))?;
    }
    Err(reason.to_string())
}
