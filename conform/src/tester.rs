//! The stages of a run, from the encodings to the report.

use crate::catalog::{Catalog, ItemId, Kind};
use crate::plan::{self, Job, Plan};
use crate::room::Room;
use crate::session::{Outcome, Session, Verdict};
use crate::settings::Settings;
use crate::test::Test;
use crate::tools::Result;
use crate::workers::{Progress, Workers};
use crate::{blame, coverage, encodings, objects, probes};
use std::collections::BTreeSet;
use tablesmith_backend::Target;
use tablesmith_backend::tables::Opcode;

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

/// Tests a target. An error is why its encodings or its objects could not be compared.
pub fn conform(target: &'static Target, settings: &Settings, progress: Progress<'_>) -> Result<Report> {
    let catalog = &Catalog::of(target);
    let mut report = Report::default();
    let mut misencoded = BTreeSet::new();
    if let Some(compiler) = &settings.compiler {
        report.faults = objects::compare(catalog, compiler, &settings.folder)?;
    }
    if let Some(assembler) = &settings.assembler {
        progress("assembling", 0, 1);
        let encodings::Comparison { agreed, unchecked, differing, faults } =
            encodings::compare(target, assembler, &settings.folder)?;
        progress("assembling", 1, 1);
        report.summary =
            format!("{agreed} encodings agree with the assembler. It refuses {unchecked} that need not stand alone.\n");
        report.faults.extend(faults);
        misencoded = differing;
    }
    if settings.fails_fast && !report.faults.is_empty() {
        return Ok(report);
    }
    let workers = Workers { threads: settings.threads, progress };
    let tester = Tester { catalog, settings, session: Session::new(catalog, settings), workers };
    match tester.run(misencoded) {
        Ok(Report { faults, summary }) => {
            report.faults.extend(faults);
            report.summary.insert_str(0, &summary);
        }
        Err(error) => report.faults.push(format!("error: {error}")),
    }
    Ok(report)
}

impl Tester<'_> {
    fn plan(&self, jobs: &[Job]) -> Plan {
        let mut all = Plan::default();
        for plan in self.workers.each("generating", jobs, |job| job.plan(self.catalog, self.settings)) {
            all.tests.extend(plan.tests);
            all.broken.extend(plan.broken);
            all.excuses.extend(plan.excuses);
        }
        all
    }

    /// `wrong` has the instructions that have been reported already.
    fn run(&self, mut wrong: BTreeSet<Opcode>) -> Result<Report> {
        let catalog = self.catalog;
        let only = self.settings.only.as_deref();
        let jobs = plan::jobs(catalog, only);
        if jobs.is_empty() && catalog.wanted(Kind::Meaning, only).next().is_none() {
            return Err("no pattern, lowering, rule, frame case, branch range or meaning matches `--only`".to_owned());
        }
        let (basics, fault) = self.session.greet()?;
        if let Some(fault) = fault {
            let fault = format!("{fault}\n    help: check `--link` and `--run`, and then these lines");
            let faults = vec![blame::of_basics(catalog, &fault, basics.into_iter())];
            return Ok(Report { faults, ..Report::default() });
        }
        if let (uses, Some(fault)) = self.session.try_driver()? {
            return self.blame_driver(&fault, &uses, uses.difference(&basics).copied().collect());
        }
        let probed = probes::find(catalog, self.settings, &self.session, &self.workers, &mut wrong);
        if self.settings.fails_fast && !probed.faults.is_empty() {
            return Ok(Report { faults: probed.faults, summary: probed.tally });
        }

        let Plan { mut tests, mut broken, mut excuses } = self.plan(&jobs);
        let verdicts = self.run_tests("running", &mut tests)?;
        let mut stand_ins = self.plan(&self.jobs_for_stand_ins(&tests));
        let stand_in_verdicts = self.run_tests("running stand-ins", &mut stand_ins.tests)?;
        let stood_in: Vec<_> = stand_ins.tests.iter().zip(stand_in_verdicts).collect();
        broken.extend(stand_ins.broken);
        excuses.extend(probed.excuses);
        let broken = broken.iter().map(|(test, message)| (test, Verdict::Failed(format!("  actual: {message}"))));
        let outcomes: Vec<_> = tests.iter().zip(verdicts).chain(stood_in.iter().cloned()).chain(broken).collect();
        let summary = [
            probed.gaps,
            coverage::library_gaps(catalog, &stood_in, only),
            coverage::table(catalog, &outcomes, probed.reached, excuses, only),
            probed.tally,
            coverage::tally(&outcomes),
        ];
        Ok(Report { faults: [probed.faults, self.blame(outcomes, &wrong)].concat(), summary: summary.concat() })
    }

    /// Puts the tests in the order of their verdicts.
    fn run_tests(&self, stage: &str, tests: &mut [Test]) -> Result<Vec<Verdict>> {
        // A program without library calls links at the first try.
        tests.sort_by_key(|test| !test.needs.is_empty());
        let batches = batches(tests, Room::of(self.catalog.tables()));
        let verdicts = self.workers.each(stage, &batches, |batch| self.session.run(batch));
        Ok(verdicts.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }

    /// One for each function of a library call that the linker lacks. A name of the description's own may be misspelt,
    /// so it gets none.
    fn jobs_for_stand_ins(&self, tests: &[Test]) -> Vec<Job> {
        let own_names = self.catalog.tables().examples.renamed_helpers;
        let mut defined = BTreeSet::new();
        let mut is_wanted = |function: &'static str| {
            let is_own = own_names.iter().any(|&(own, usual)| own == function && usual != function);
            self.session.lacks(function) && !is_own && defined.insert(function)
        };
        let reaching = tests.iter().filter_map(|test| test.subject.filter(|item| test.uses.contains(item)));
        reaching
            .filter(|&item| self.catalog.items[item].function.is_some_and(&mut is_wanted))
            .map(Job::StandIn)
            .collect()
    }

    /// A test that runs an instruction which is known to be wrong says nothing of its other items.
    fn blame(&self, mut outcomes: Vec<Outcome<'_>>, wrong: &BTreeSet<Opcode>) -> Vec<String> {
        let instructions = wrong.iter().filter_map(|opcode| self.catalog.instructions.get(usize::from(opcode.0)));
        let items: BTreeSet<_> = instructions.map(|instruction| instruction.item).collect();
        let follows = |(test, verdict): &mut Outcome<'_>| verdict.failure().is_some() && !test.uses.is_disjoint(&items);
        let following = outcomes.extract_if(.., follows).count();
        let following = (following > 0).then(|| format!("error: {following} tests fail that run those instructions"));
        following.into_iter().chain(blame::of_tests(self.catalog, &outcomes)).collect()
    }

    /// Tests what the driver is made of, without the driver.
    fn blame_driver(&self, fault: &str, uses: &BTreeSet<ItemId>, suspects: Vec<ItemId>) -> Result<Report> {
        let has_trees = |&item: &usize| !self.catalog.items[item].trees.is_empty();
        // A pattern that works for the greeting may lead to a suspect with other constants.
        let jobs: Vec<_> = uses.iter().copied().filter(has_trees).map(Job::Trees).collect();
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
            outcomes.iter().filter(|each| each.1.failure().is_some()).map(|each| each.0.subject).collect();
        let alike = (0..tests.len()).filter(|at| !chosen.contains(at) && failed.contains(&tests[*at].subject));
        outcomes.extend(run(alike.take(MORE_TESTS).map(|at| &tests[at]).collect())?);
        let mut faults = blame::of_tests(self.catalog, &outcomes);
        let is_cleared = |item: &usize| outcomes.iter().any(|(test, _)| test.uses.contains(item));
        let rest: Vec<_> = suspects.into_iter().filter(|item| faults.is_empty() && !is_cleared(item)).collect();
        faults.push(blame::of_basics(self.catalog, fault, rest.into_iter()));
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
