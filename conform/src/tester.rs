//! The stages of a run, from the encodings to the report.

use crate::catalog::{Catalog, ItemId};
use crate::plan::{self, Plan};
use crate::room::Room;
use crate::session::{Session, Verdict};
use crate::settings::Settings;
use crate::test::Test;
use crate::tools::Result;
use crate::workers::{Progress, Workers};
use crate::{encodings, probes, report};
use std::collections::BTreeSet;
use tablesmith_backend::Target;

/// The tests that each suspect of a broken driver gets. Without the driver, each is a program to link and run.
const TESTS_EACH: usize = 6;
/// The further tests of the patterns that have failed, which tell a pattern from what it is made of.
const MORE_TESTS: usize = 128;

/// What a run has found.
#[derive(Default)]
pub struct Report {
    /// A message for each fault.
    pub faults: Vec<String>,
    /// What was reached, and what not.
    pub summary: String,
}

struct Tester<'a> {
    catalog: &'a Catalog,
    settings: &'a Settings,
    session: Session<'a>,
    workers: Workers<'a>,
}

/// Tests a target. An error is why its encodings could not be compared.
pub fn conform(target: &'static Target, settings: &Settings, progress: Progress<'_>) -> Result<Report> {
    let catalog = &Catalog::of(target);
    let mut report = Report::default();
    if let Some(assembler) = &settings.assembler {
        progress("assembling", 0, 1);
        let encodings::Comparison { agreed, unchecked, faults } =
            encodings::compare(target, assembler, &settings.folder)?;
        progress("assembling", 1, 1);
        report.summary =
            format!("{agreed} encodings agree with the assembler. It refuses {unchecked} that need not stand alone.\n");
        report.faults = faults;
    }
    let workers = Workers { threads: settings.threads, progress };
    let tester = Tester { catalog, settings, session: Session::new(catalog, settings), workers };
    match tester.run() {
        Ok(Report { faults, summary }) => {
            report.faults.extend(faults);
            report.summary.insert_str(0, &summary);
        }
        Err(error) => report.faults.push(format!("error: {error}")),
    }
    Ok(report)
}

impl Tester<'_> {
    fn plan(&self, jobs: &[plan::Job]) -> Plan {
        let mut all = Plan::default();
        for plan in self.workers.each("generating", jobs, |job| job.plan(self.catalog, self.settings)) {
            all.tests.extend(plan.tests);
            all.broken.extend(plan.broken);
            all.excuses.extend(plan.excuses);
        }
        all
    }

    fn run(&self) -> Result<Report> {
        let catalog = self.catalog;
        let only = self.settings.only.as_deref();
        let jobs = plan::jobs(catalog, only);
        if jobs.is_empty() && catalog.wanted_meanings(only).next().is_none() {
            return Err("no pattern, lowering, rule, frame case, branch range or meaning matches `--only`".to_owned());
        }
        let (basics, fault) = self.session.greet()?;
        if let Some(fault) = fault {
            let fault = format!("{fault}\n    help: check `--link` and `--run`, and then these lines");
            return Ok(Report {
                faults: vec![report::basic_fault(catalog, &fault, basics.into_iter())],
                ..Report::default()
            });
        }
        if let (uses, Some(fault)) = self.session.try_driver()? {
            return self.blame_driver(&fault, &uses, uses.difference(&basics).copied().collect());
        }

        let Plan { mut tests, broken, mut excuses } = self.plan(&jobs);
        // A program without library calls links at the first try.
        tests.sort_by_key(|test| !test.needs.is_empty());
        let batches = batches(&tests, Room::of(catalog.tables()));
        let verdicts = self.workers.each("running", &batches, |batch| self.session.run(batch));
        let verdicts = verdicts.into_iter().collect::<Result<Vec<_>>>()?.concat();
        let broken = broken.iter().map(|(test, message)| (test, Verdict::Failed(format!("  actual: {message}"))));
        let outcomes: Vec<_> = tests.iter().zip(verdicts).chain(broken).collect();

        let passed: Vec<_> = outcomes.iter().filter(|each| matches!(each.1, Verdict::Passed)).collect();
        let failed = outcomes.iter().filter(|each| matches!(each.1, Verdict::Failed(_))).count();
        let rows = passed.iter().map(|each| each.0.rows.len()).sum::<usize>();
        let left = outcomes.len() - passed.len() - failed;
        let probes::Findings { faults, reached, excuses: unprobed, gaps, tally } =
            probes::find(catalog, self.settings, &self.session, &self.workers);
        excuses.extend(unprobed);
        let summary = gaps
            + &report::coverage(catalog, &outcomes, reached, excuses, only)
            + &tally
            + &format!(
                "{} tests passed on {rows} rows of inputs, {failed} failed, and {left} were not run.\n",
                passed.len()
            );
        Ok(Report { faults: [report::faults(catalog, &outcomes), faults].concat(), summary })
    }

    /// Tests what the driver is made of, without the driver.
    fn blame_driver(&self, fault: &str, uses: &BTreeSet<ItemId>, suspects: Vec<ItemId>) -> Result<Report> {
        let has_trees = |&item: &usize| !self.catalog.items[item].trees.is_empty();
        // A pattern that works for the greeting may lead to a suspect with other constants.
        let jobs: Vec<_> = uses.iter().copied().filter(has_trees).map(plan::Job::Trees).collect();
        let mut tests = self.plan(&jobs).tests;
        tests.retain(|test| !test.code.contains("@work") && test.subject.is_some_and(|item| test.uses.contains(&item)));
        // Neighbours have similar constants, so each suspect gets tests from all over.
        fastrand::Rng::with_seed(self.settings.seed).shuffle(&mut tests);
        let users =
            |item| (0..tests.len()).filter(|&at| tests[at].uses.contains(&item)).take(TESTS_EACH).collect::<Vec<_>>();
        let chosen: BTreeSet<_> = suspects.iter().copied().flat_map(users).collect();
        let run = |tests: Vec<_>| -> Result<Vec<_>> {
            let verdicts =
                self.workers.each("running without the driver", &tests, |test: &&Test| self.session.run_bare(test));
            Ok(tests.into_iter().zip(verdicts.into_iter().collect::<Result<Vec<_>>>()?).collect())
        };
        let mut outcomes = run(chosen.iter().map(|&at| &tests[at]).collect())?;
        // One failure would be laid to whatever is rarest in it.
        let failed: BTreeSet<_> =
            outcomes.iter().filter(|each| matches!(each.1, Verdict::Failed(_))).map(|each| each.0.subject).collect();
        let alike = (0..tests.len()).filter(|at| !chosen.contains(at) && failed.contains(&tests[*at].subject));
        outcomes.extend(run(alike.take(MORE_TESTS).map(|at| &tests[at]).collect())?);
        let mut faults = report::faults(self.catalog, &outcomes);
        let is_cleared = |item: &usize| outcomes.iter().any(|(test, _)| test.uses.contains(item));
        let rest: Vec<_> = suspects.into_iter().filter(|item| faults.is_empty() && !is_cleared(item)).collect();
        faults.push(report::basic_fault(self.catalog, fault, rest.into_iter()));
        Ok(Report { faults, ..Report::default() })
    }
}

/// Cuts the tests, in their order, into programs.
fn batches(tests: &[Test], room: Room) -> Vec<Vec<&Test>> {
    let mut batches = Vec::<Vec<&Test>>::new();
    let mut size = 0;
    for test in tests {
        // The length of its text stands for its code, unless that must be known.
        let rows = test.rows.iter().map(|row| row.before.len() + row.after.len()).sum::<usize>();
        let own = rows + if room.is_tight() { test.code_size } else { test.code.len() };
        size += own;
        match batches.last_mut() {
            Some(batch) if size < room.program() && batch[0].needs.is_empty() == test.needs.is_empty() => {
                batch.push(test)
            }
            _ => {
                batches.push(vec![test]);
                size = own;
            }
        }
    }
    batches
}
