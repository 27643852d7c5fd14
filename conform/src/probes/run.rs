//! Links and runs probes, and says what became of each instruction.

use super::harness::Harness;
use super::judge::{self, Judgement, judge};
use super::map::Map;
use super::program::{Program, Report, Trial};
use crate::room::Room;
use crate::session::{Session, TOO_MANY_CRASHES};
use crate::tools::{Result, Run};

#[derive(Clone)]
pub enum Verdict {
    /// On so many rows.
    Agrees(usize),
    /// With what went wrong.
    Differs(String),
    /// With the reason.
    NotRun(String),
}

pub struct Prober<'a> {
    pub map: &'a Map,
    pub harness: &'a Harness,
    pub session: &'a Session<'a>,
}

impl Prober<'_> {
    /// Cuts the instructions, in their order, into programs.
    pub fn batches<'t, 'a>(&self, plans: impl Iterator<Item = &'t Vec<Trial<'a>>>) -> Vec<Vec<&'t [Trial<'a>]>> {
        let mut batches = Vec::<Vec<&[Trial<'_>]>>::new();
        let mut size = 0;
        for trials in plans {
            let own = trials.iter().map(|trial| trial.size(self.map, self.harness)).sum::<usize>();
            size += own;
            match batches.last_mut() {
                Some(batch) if size < Room::of(self.map.target).program() => batch.push(trials),
                _ => {
                    batches.push(vec![trials]);
                    size = own;
                }
            }
        }
        batches
    }

    /// Runs the trials of some instructions in one program, and those after a crash in another.
    pub fn run(&self, batch: &[&[Trial<'_>]]) -> Result<Vec<Verdict>> {
        let mut verdicts = Vec::new();
        while verdicts.len() < batch.len() && !self.session.has_given_up() {
            let waiting = &batch[verdicts.len()..];
            let trials: Vec<_> = waiting.iter().copied().flatten().collect();
            let program = Program::new(self.map, self.harness, &trials)?;
            let run = match self.session.run_with_object(&program.driver, &program.object)? {
                Ok(run) => run,
                Err(complaint) => {
                    let reason = match trials[0].probe.far {
                        Some(_) => "the linker refuses so long a program",
                        None if trials.iter().all(|trial| trial.probe.fixups.is_empty()) => return Err(complaint),
                        None => "the linker refuses its relocation",
                    };
                    verdicts.extend(self.run_apart(waiting, reason)?);
                    break;
                }
            };
            let reports = program.read(self.map, &trials, &run.output);
            let reports = reports.ok_or_else(|| format!("a program did not start its probes: {}", run.ending))?;
            let mut first = 0;
            for trials in waiting {
                verdicts.push(self.verdict(trials, &reports[first..], &run));
                first += trials.len();
                if first > reports.len() {
                    self.session.note_crash(&run);
                    break;
                }
            }
        }
        verdicts.resize(batch.len(), Verdict::NotRun(TOO_MANY_CRASHES.to_owned()));
        Ok(verdicts)
    }

    /// A program that may be loaded anywhere cannot have every relocation, nor one for a board every length. Halving
    /// finds whose is refused.
    fn run_apart(&self, batch: &[&[Trial<'_>]], reason: &str) -> Result<Vec<Verdict>> {
        if batch.len() == 1 {
            return Ok(vec![Verdict::NotRun(reason.to_owned())]);
        }
        let (first, second) = batch.split_at(batch.len() / 2);
        Ok([self.run(first)?, self.run(second)?].concat())
    }

    /// The trials of one instruction have the first of the reports. One without any has crashed.
    fn verdict(&self, trials: &[Trial<'_>], reports: &[Report], run: &Run) -> Verdict {
        let mut rows = 0;
        for (index, Trial { probe, rows: inputs }) in trials.iter().enumerate() {
            let Some(Report { addresses, changes }) = reports.get(index) else {
                return Verdict::Differs(format!("{}  actual: {}", judge::text(self.map, probe), run.ending));
            };
            for (row, changed) in inputs.iter().zip(changes) {
                match judge(self.map, probe, row, *addresses, changed) {
                    Judgement::Agrees => rows += 1,
                    Judgement::Differs(fault) => return Verdict::Differs(fault),
                    Judgement::Void => {}
                }
            }
        }
        match rows {
            0 => Verdict::NotRun("its inputs do not suit the addresses of the program".to_owned()),
            _ => Verdict::Agrees(rows),
        }
    }
}
