//! Plans and runs the probes of a target, and says what they have shown.

use super::harness::{Harness, check_words};
use super::map::Map;
use super::plan::Planner;
use super::program::Trial;
use super::run::{Prober, Verdict};
use super::subject::Subject;
use crate::blame::{self, Difference};
use crate::catalog::{Catalog, ItemId, Kind};
use crate::coverage::list_items;
use crate::room::Room;
use crate::session::Session;
use crate::settings::Settings;
use crate::tools::Result;
use crate::workers::Workers;
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use tablesmith_backend::tables::{Constraint, Opcode, OperandKind, Reg, Statement, Tables, Template};

#[derive(Default)]
pub struct Findings {
    /// A message for each fault.
    pub faults: Vec<String>,
    pub reached: BTreeSet<ItemId>,
    /// Why the others were not.
    pub excuses: BTreeMap<ItemId, String>,
    /// What was left out of those that were reached.
    pub gaps: String,
    /// A line of counts.
    pub tally: String,
}

/// The meaning of an instruction, or one of its ranges.
#[derive(Clone, Copy)]
struct Question<'a> {
    subject: &'a Subject,
    item: ItemId,
    /// For a range, the distance at which it ends.
    limit: Option<u32>,
}

impl<'a> Question<'a> {
    fn plan(&self, planner: &Planner<'a>, seed: u64) -> Result<Vec<Trial<'a>>> {
        let rng = &mut rng(seed, self.subject.opcode.0.into());
        match self.limit {
            Some(limit) => planner.far_trials(self.subject, limit, rng),
            None => planner.trials(self.subject, rng),
        }
    }
}

fn rng(seed: u64, own: u64) -> Rng {
    Rng::with_seed(seed.rotate_left(32) ^ own)
}

type Answer<'a> = (Question<'a>, Verdict);

/// Probes the meanings and the ranges that `settings` asks for.
///
/// `wrong` has the instructions that have been reported, and gains those that differ.
pub fn find(
    catalog: &Catalog,
    settings: &Settings,
    session: &Session<'_>,
    workers: &Workers<'_>,
    wrong: &mut BTreeSet<Opcode>,
) -> Findings {
    let target = catalog.tables();
    let subjects = catalog.meanings.iter().map(|each| Subject::new(target, each.opcode, each.item, each.text));
    let subjects: Vec<_> = subjects.collect();
    let questions = questions(catalog, settings, &subjects);
    if questions.is_empty() {
        return Findings::default();
    } else if settings.is_simulated && !can_simulate_words(catalog) {
        return Findings::not_run(&questions, "`sim` cannot run a `StateWord`, so the probes need `--run`");
    }
    let map = &Map::new(target, base_register(target, &subjects), &mut rng(settings.seed, u64::MAX));
    let mut run = || {
        check_words(map)?;
        let harness = &match Harness::new(catalog.target, map) {
            Ok(harness) => harness,
            Err(reason) => return Ok(Findings::not_run(&questions, &reason)),
        };
        let planner = Planner { map, harness, subjects: &subjects };
        let prober = Prober { map, harness, session };
        if let Verdict::Differs(fault) = &prober.run(&[&[planner.idle(&mut rng(settings.seed, u64::MAX))]])?[0] {
            return Err(broken_harness(target, fault));
        }
        let (mut ranges, meanings): (Vec<Question<'_>>, Vec<_>) =
            questions.iter().partition(|each| each.limit.is_some());
        let plans = workers.each("probing", &meanings, |asked| asked.plan(&planner, settings.seed));
        let mut answers: Vec<_> = meanings.into_iter().zip(verdicts(&prober, workers, &plans)?).collect();
        // A crash costs a new program, and these are large.
        let differs = |(asked, verdict): &Answer<'_>, opcode: Opcode| {
            asked.subject.opcode == opcode && matches!(verdict, Verdict::Differs(_))
        };
        ranges.retain(|range| !answers.iter().any(|answer| differs(answer, range.subject.opcode)));
        ranges.sort_by_key(|range| range.limit);
        let plans = workers.each("probing ranges", &ranges, |asked| asked.plan(&planner, settings.seed));
        answers.extend(ranges.into_iter().zip(verdicts(&prober, workers, &plans)?));
        Ok(Findings::of(catalog, map, &answers, wrong))
    };
    run().unwrap_or_else(|fault: String| Findings {
        faults: vec![format!("error: {fault}")],
        ..Findings::not_run(&questions, "no probe could be run")
    })
}

fn questions<'a>(catalog: &Catalog, settings: &Settings, subjects: &'a [Subject]) -> Vec<Question<'a>> {
    let longest = Room::of(catalog.tables()).limit(settings.code_size);
    let mut all = Vec::new();
    for subject in subjects {
        all.push(Question { subject, item: subject.item, limit: None });
        let own = catalog.instructions.get(usize::from(subject.opcode.0)).filter(|_| subject.jumps());
        let ranges = own.into_iter().flat_map(|own| &own.ranges).filter(|range| range.0 <= longest);
        all.extend(ranges.map(|&(limit, item)| Question { subject, item, limit: Some(limit) }));
    }
    all.retain(|question| catalog.items[question.item].is_among(settings.only.as_deref()));
    all
}

/// Whether all the instructions have a meaning by which states are read and written.
fn can_simulate_words(catalog: &Catalog) -> bool {
    fn has_meaning(catalog: &Catalog, body: Template) -> bool {
        body.iter().all(|statement| {
            let Statement::Inst(opcode, _) = *statement else { return true };
            let instruction = catalog.tables().instruction(opcode);
            catalog.meanings.iter().any(|each| each.opcode == opcode)
                || instruction.is_macro() && instruction.expansions.iter().all(|case| has_meaning(catalog, case.body))
        })
    }
    let mut words = catalog.tables().meanings.words.iter();
    words.all(|word| has_meaning(catalog, word.read) && has_meaning(catalog, word.write))
}

/// Runs the trials of each plan. One that has none has the reason.
fn verdicts(prober: &Prober<'_>, workers: &Workers<'_>, plans: &[Result<Vec<Trial<'_>>>]) -> Result<Vec<Verdict>> {
    let batches = prober.batches(plans.iter().flatten());
    let verdicts = workers.each("running probes", &batches, |batch| prober.run(batch));
    let mut verdicts = verdicts.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten();
    let verdict = |plan: &Result<_>| match plan {
        Ok(_) => verdicts.next().expect("each plan has been run"),
        Err(reason) => Verdict::NotRun(reason.clone()),
    };
    Ok(plans.iter().map(verdict).collect())
}

fn broken_harness(target: &Tables, fault: &str) -> String {
    let words = target.meanings.words.iter().map(|word| format!("{}: state word", word.source));
    let moves = target.classes.iter().map(|class| class.moves.source).filter(|source| !source.is_empty());
    let moves: BTreeSet<_> = moves.map(|source| format!("{source}: moves")).collect();
    let lines: String = words.chain(moves).map(|line| format!("\n    uses: {line}")).collect();
    format!("a probe without an instruction must leave all as it is\n{fault}{lines}")
}

/// The register that instructions can best do without: of those that fewest name, the last to be allocated.
fn base_register(target: &Tables, subjects: &[Subject]) -> Reg {
    let users = |reg: Reg| {
        let overlaps = |other: Reg| target.units(other) & target.units(reg) != 0;
        let is_fixed = |kind| matches!(kind, OperandKind::Reg(_, Constraint::Fixed(other)) if overlaps(other));
        let names = |subject: &&Subject| {
            subject.named_registers().any(overlaps) || subject.instruction.operands.iter().any(|it| is_fixed(it.kind))
        };
        subjects.iter().filter(names).count()
    };
    let order = target.class(target.pointer_class()).order.iter().rev().copied();
    let free = order.filter(|reg| !target.frame.scratch.contains(reg));
    free.min_by_key(|&reg| users(reg)).expect("the generator checks that there are registers to allocate")
}

impl Findings {
    fn not_run(questions: &[Question<'_>], reason: &str) -> Self {
        Self { excuses: questions.iter().map(|asked| (asked.item, reason.to_owned())).collect(), ..Self::default() }
    }

    fn of(catalog: &Catalog, map: &Map, answers: &[Answer<'_>], wrong: &mut BTreeSet<Opcode>) -> Self {
        let mut findings = Self::default();
        let mut differences = Vec::new();
        for (Question { subject, item, .. }, verdict) in answers {
            match verdict {
                Verdict::NotRun(reason) => {
                    findings.excuses.insert(*item, reason.clone());
                    continue;
                }
                Verdict::Differs(what) if wrong.insert(subject.opcode) => {
                    let item = &catalog.items[*item];
                    let title = format!("{} {}", item.kind.name(), item.title);
                    differences.push(Difference { opcode: subject.opcode, title, what: what.clone() });
                }
                Verdict::Differs(_) | Verdict::Agrees(_) => {}
            }
            findings.reached.insert(*item);
        }
        let of_meanings = answers.iter().filter(|(asked, _)| catalog.items[asked.item].kind == Kind::Meaning);
        let run: Vec<_> = of_meanings.filter(|(asked, _)| findings.reached.contains(&asked.item)).collect();
        let subjects: Vec<_> = run.iter().map(|(asked, _)| asked.subject).collect();
        let rows = run.iter().filter_map(|each| if let Verdict::Agrees(rows) = each.1 { Some(rows) } else { None });
        let agreeing = rows.clone().count();
        findings.gaps = gaps(catalog, map, &subjects);
        findings.tally = format!(
            "{agreeing} meanings agree with the processor on {} rows of inputs, and {} differ.\n",
            rows.sum::<usize>(),
            run.len() - agreeing
        );
        let sound: Vec<_> = subjects.iter().map(|each| each.opcode).filter(|opcode| !wrong.contains(opcode)).collect();
        findings.faults = blame::of_instructions(catalog.tables(), &differences, &sound, "what the processor does");
        findings
    }
}

/// The inputs that some instructions were not run on, and the states of theirs that could not be seen.
fn gaps(catalog: &Catalog, map: &Map, subjects: &[&Subject]) -> String {
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    for subject in subjects {
        for (_, reason) in &subject.unprobed {
            by_reason.entry(reason).or_default().push(&catalog.items[subject.item]);
        }
    }
    let mut text = String::new();
    for (reason, items) in by_reason {
        _ = write!(text, "Not reached on some inputs ({reason}):\n{}", list_items(&items));
    }
    let written = subjects.iter().flat_map(|subject| subject.written_states());
    let unseen: BTreeSet<_> = written.filter(|&state| !map.shows(state)).map(|state| map.state_name(state)).collect();
    if !unseen.is_empty() {
        _ = writeln!(text, "Not compared (it is in no `StateWord`):\n  {}", Vec::from_iter(unseen).join(", "));
    }
    text
}
