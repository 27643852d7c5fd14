//! Plans and runs the probes of a target, and says what they have shown.

use super::harness::{Harness, check_words};
use super::map::Map;
use super::plan::Planner;
use super::run::{Prober, Verdict, batches};
use super::subject::Subject;
use crate::catalog::{Catalog, ItemId};
use crate::ingredients::Ingredients;
use crate::report::{MAX_FAULTS, list_items};
use crate::session::Session;
use crate::settings::Settings;
use crate::tools::Result;
use crate::workers::Workers;
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use tablesmith_backend::tables::{Constraint, OperandKind, Reg, Tables};

/// What `sim` says of an instruction without a `Does`. That is no fault of the description.
const NOT_SIMULATED: &str = "this cannot be simulated";

#[derive(Default)]
pub struct Findings {
    /// A message for each line whose instructions differ.
    pub faults: Vec<String>,
    pub reached: BTreeSet<ItemId>,
    /// Why the others were not.
    pub excuses: BTreeMap<ItemId, String>,
    /// What was left out of those that were reached.
    pub gaps: String,
    /// A line of counts.
    pub tally: String,
}

/// Probes the instructions whose meanings `settings` asks for.
pub fn find(catalog: &Catalog, settings: &Settings, session: &Session<'_>, workers: &Workers<'_>) -> Findings {
    let wanted: BTreeSet<_> = catalog.wanted_meanings(settings.only.as_deref()).collect();
    if wanted.is_empty() {
        return Findings::default();
    }
    run(catalog, &wanted, settings.seed, session, workers).unwrap_or_else(|fault| Findings {
        faults: vec![format!("error: {fault}")],
        ..Findings::not_run(&wanted, "no probe could be run")
    })
}

fn run(
    catalog: &Catalog,
    wanted: &BTreeSet<ItemId>,
    seed: u64,
    session: &Session<'_>,
    workers: &Workers<'_>,
) -> Result<Findings> {
    let target = catalog.tables();
    let subjects = catalog.meanings.iter().map(|each| Subject::new(target, each.opcode, each.item, each.text));
    let subjects: Vec<_> = subjects.collect();
    let rng = |own: u64| Rng::with_seed(seed.rotate_left(32) ^ own);
    let map = &Map::new(target, base_register(target, &subjects), &mut rng(u64::MAX));
    check_words(map)?;
    let harness = &match Harness::new(catalog.target, map) {
        Ok(harness) => harness,
        Err(reason) => return Ok(Findings::not_run(wanted, &reason)),
    };
    let planner = Planner { map, harness, subjects: &subjects };
    let prober = Prober { map, harness, session };
    if let Verdict::Differs(fault) = &prober.run(&[&[planner.idle(&mut rng(u64::MAX))]])?[0] {
        if fault.contains(NOT_SIMULATED) {
            return Ok(Findings::not_run(wanted, "`sim` cannot run a `StateWord`, so the probes need `--run`"));
        }
        return Err(broken_harness(target, fault));
    }

    let wanted: Vec<_> = subjects.iter().filter(|subject| wanted.contains(&subject.item)).collect();
    let plans = workers.each("probing", &wanted, |subject| planner.trials(subject, &mut rng(subject.opcode.0.into())));
    let batches = batches(map, plans.iter().flatten());
    let verdicts = workers.each("running probes", &batches, |batch| prober.run(batch));
    let mut verdicts = verdicts.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten();
    let verdict = |plan: &Result<_>| match plan {
        Ok(_) => verdicts.next().expect("each plan has been run"),
        Err(reason) => Verdict::NotRun(reason.clone()),
    };
    let outcomes: Vec<_> = wanted.into_iter().zip(plans.iter().map(verdict)).collect();
    Ok(Findings::of(catalog, map, &outcomes))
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
    fn not_run(items: &BTreeSet<ItemId>, reason: &str) -> Self {
        Self { excuses: items.iter().map(|&item| (item, reason.to_owned())).collect(), ..Self::default() }
    }

    fn of(catalog: &Catalog, map: &Map, outcomes: &[(&Subject, Verdict)]) -> Self {
        let mut findings = Self::default();
        let mut differences = Vec::new();
        let mut all_rows = 0;
        for (subject, verdict) in outcomes {
            match verdict {
                Verdict::NotRun(reason) => {
                    findings.excuses.insert(subject.item, reason.clone());
                    continue;
                }
                Verdict::Agrees(rows) => all_rows += rows,
                Verdict::Differs(fault) => differences.push((&catalog.items[subject.item], fault)),
            }
            findings.reached.insert(subject.item);
        }
        let reached = outcomes.iter().map(|each| each.0).filter(|subject| findings.reached.contains(&subject.item));
        findings.gaps = gaps(catalog, map, &reached.collect::<Vec<_>>());
        findings.tally = format!(
            "{} meanings agree with the processor on {all_rows} rows of inputs, and {} differ.\n",
            findings.reached.len() - differences.len(),
            differences.len()
        );
        let sources = findings.reached.iter().map(|&item| catalog.items[item].source);
        let differs = |source: &str| differences.iter().any(|each| each.0.source == source);
        let ingredients = Ingredients::by_line(catalog.tables(), sources, differs);
        let mut lines = differences.chunk_by(|a, b| a.0.source == b.0.source);
        for line in lines.by_ref().take(MAX_FAULTS) {
            let (item, fault) = line[0];
            let more = if line.len() > 1 { format!(", nor are {} more there", line.len() - 1) } else { String::new() };
            let made_of = ingredients.of_failed(item.source);
            findings.faults.push(format!("error: {item} is not what the processor does{more}\n{fault}{made_of}"));
        }
        let rest = lines.flatten().count();
        findings.faults.extend((rest > 0).then(|| format!("error: {rest} more meanings differ")));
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
