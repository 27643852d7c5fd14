//! Decides which probes an instruction gets, or why it gets none.

use super::far;
use super::harness::Harness;
use super::map::Map;
use super::operands::Chooser;
use super::probe::Probe;
use super::program::Trial;
use super::rows::{Drawer, Row};
use super::subject::{Subject, always_traps};
use fastrand::Rng;
use tablesmith_backend::tables::meanings::StateId;
use tablesmith_backend::tables::{Constraint, OperandKind, Units};
use tablesmith_isa::operand::Operand;

/// The choices of operands that an instruction gets, unless an immediate has more members to go through.
const PROBES: usize = 10;
/// Most operands may be of no use, as the numbers of system registers are that a program cannot have.
const MAX_DRAWS: usize = 400;
/// A short form of a branch may take only a few of all its operands.
const MAX_FAR_DRAWS: usize = 2000;
const ROWS: usize = 16;
/// Rounding has many more cases: each pair of kinds of float, in each mode.
const ROUNDING_ROWS: usize = 64;
/// Operands are given up after so many values in a row that cannot be run.
const MAX_FAILURES: usize = 16;

pub struct Planner<'a> {
    pub map: &'a Map,
    pub harness: &'a Harness,
    pub subjects: &'a [Subject],
}

fn rows(drawer: &Drawer<'_>, count: usize, rng: &mut Rng) -> Result<Vec<Row>, &'static str> {
    let mut rows = Vec::new();
    let mut failures = 0;
    while rows.len() < count {
        match drawer.draw(rng) {
            Ok(row) => {
                rows.push(row);
                failures = 0;
            }
            Err(reason) if failures == MAX_FAILURES => return if rows.is_empty() { Err(reason) } else { Ok(rows) },
            Err(_) => failures += 1,
        }
    }
    Ok(rows)
}

impl<'a> Planner<'a> {
    /// A probe without an instruction, on values in every register and state.
    pub fn idle(&self, rng: &mut Rng) -> Trial<'a> {
        let probe = Probe::new(self.harness);
        let cells = self.map.cells.iter().map(|cell| cell.reg);
        let inputs = cells.filter(|&reg| reg != self.map.target.frame.stack_pointer).collect();
        let rows = rows(&Drawer::new(self.map, &probe, inputs), ROWS, rng).expect("nothing stands in its way");
        Trial { probe, rows }
    }

    /// An error is the reason why there are none.
    pub fn trials(&self, subject: &'a Subject, rng: &mut Rng) -> Result<Vec<Trial<'a>>, String> {
        self.check(subject)?;
        let primer = self.primer(subject)?;
        let own = Chooser::new(self.map, subject, rng);
        let primer = primer.map(|primer| (primer, Chooser::new(self.map, primer, rng)));
        let count = if subject.rounds() { ROUNDING_ROWS } else { ROWS };
        let mut trials = Vec::new();
        let mut unfit = "none of the operands that were drawn can be set up";
        let mut obstacle = None;
        for turn in 0..MAX_DRAWS {
            if trials.len() >= PROBES && turn >= own.turns() {
                break;
            }
            // A second one meets the states that the first has left, unless that jumps.
            let repeats = if primer.is_some() && !subject.jumps() { 1 + turn % 2 } else { 1 };
            let steps = primer.iter().map(|(primer, chooser)| (*primer, chooser));
            let probe = match self.probe(steps.chain(std::iter::repeat_n((subject, &own), repeats)), turn, rng) {
                Ok(probe) => probe,
                Err(reason) => {
                    unfit = reason.unwrap_or(unfit);
                    continue;
                }
            };
            match rows(&Drawer::new(self.map, &probe, probe.inputs()), count, rng) {
                Ok(rows) => trials.push(Trial { probe, rows }),
                Err(reason) => obstacle = Some(reason),
            }
        }
        if trials.is_empty() { Err(obstacle.unwrap_or(unfit).to_owned()) } else { Ok(trials) }
    }

    /// Probes of a branch, forwards and backwards, near a distance at which an encoding of it ends.
    pub fn far_trials(&self, subject: &'a Subject, limit: u32, rng: &mut Rng) -> Result<Vec<Trial<'a>>, String> {
        self.check(subject)?;
        let chooser = Chooser::new(self.map, subject, rng);
        let mut trials = Vec::new();
        for limit in [i64::from(limit), -i64::from(limit)] {
            let mut draw = |turn: usize| {
                let operands = chooser.draw(turn, 0, rng)?;
                let distances = far::distances(self.map, subject, &operands, limit, rng)?;
                let own = distances.into_iter().map(|distance| self.far_trial(subject, &operands, distance, rng));
                own.collect::<Option<Vec<_>>>()
            };
            trials.extend((0..MAX_FAR_DRAWS).find_map(&mut draw).unwrap_or_default());
        }
        if trials.is_empty() { Err("no probe takes it so far".to_owned()) } else { Ok(trials) }
    }

    /// `None` unless some row jumps.
    fn far_trial(&self, subject: &'a Subject, operands: &[Operand], distance: i64, rng: &mut Rng) -> Option<Trial<'a>> {
        let mut probe = Probe::new(self.harness);
        probe.aim_far(distance);
        probe.push(self.map, subject, operands.to_vec(), rng).ok()?;
        far::blocks(self.map, self.harness, &probe)?;
        let drawer = Drawer::new(self.map, &probe, probe.inputs());
        let rows = rows(&drawer, ROWS, rng).ok().filter(|rows| rows.iter().any(|row| drawer.jumps(row)))?;
        Some(Trial { probe, rows })
    }

    /// Each step has registers of its own.
    fn probe<'c>(
        &self,
        steps: impl Iterator<Item = (&'a Subject, &'c Chooser<'c>)> + Clone,
        turn: usize,
        rng: &mut Rng,
    ) -> Result<Probe<'a>, Option<&'static str>> {
        let target = self.map.target;
        let mut probe = Probe::new(self.harness);
        let named = steps.clone().flat_map(|(subject, _)| subject.named_registers());
        let is_alone = steps.clone().count() == 1;
        let mut taken: Units = if is_alone { 0 } else { target.units_of(&named.collect::<Vec<_>>()) };
        for (subject, chooser) in steps {
            let operands = chooser.draw(turn, taken, rng).ok_or(None)?;
            taken |= target.units_of(&operands.iter().filter_map(|operand| operand.reg()).collect::<Vec<_>>());
            probe.push(self.map, subject, operands, rng)?;
        }
        Ok(probe)
    }

    /// What stands in the way whatever the operands are.
    fn check(&self, subject: &Subject) -> Result<(), String> {
        let map = self.map;
        let membership = subject.instruction.reading.membership;
        let has_no_moves = |kind| match kind {
            OperandKind::Reg(_, Constraint::Fixed(reg)) => map.register(reg).is_none(),
            OperandKind::Reg(_, Constraint::Class(class)) => {
                map.target.class(class).members.iter().all(|reg| map.register(reg).is_none())
            }
            _ => false,
        };
        // Some sets leave it out.
        let is_in_set = |reg| {
            subject
                .instruction
                .operands
                .iter()
                .any(|info| matches!(info.kind, OperandKind::Imm(set) if set.registers.contains(&reg)))
        };
        let is_half = membership.stands_for.iter().any(|case| case.body.len() == 1);
        Err(if let Some((_, reason)) = subject.unprobed.iter().find(|each| always_traps(&each.0)) {
            reason
        } else if always_traps(&subject.meaning) {
            "it always traps"
        } else if subject.instruction.loaded_by.is_some() {
            "its bytes are those of a pool entry"
        } else if membership.forwarded.is_some() || is_half {
            "it cannot be a bundle by itself"
        } else if subject.instruction.operands.iter().any(|info| has_no_moves(info.kind))
            || subject.named_registers().any(|reg| map.register(reg).is_none() && !is_in_set(reg))
        {
            "no `Moves` can set one of its registers"
        } else {
            return Ok(());
        }
        .to_owned())
    }

    /// The states that it reads, and that nothing else gives a value.
    fn unknown_states(&self, subject: &Subject) -> Vec<StateId> {
        let states = self.map.target.meanings.states;
        let is_unknown = |&state: &StateId| !self.map.shows(state) && states[usize::from(state.0)].usual.is_none();
        subject.read_states().filter(is_unknown).collect()
    }

    /// An instruction to run first, which sets those states: for a store that needs a reservation, the load of the
    /// same size that makes one.
    fn primer(&self, subject: &Subject) -> Result<Option<&'a Subject>, String> {
        let unknown = self.unknown_states(subject);
        let Some(&first) = unknown.first() else { return Ok(None) };
        let serves = |other: &&Subject| {
            unknown.iter().all(|&state| other.written_states().any(|written| written == state))
                && other.loads == subject.stores
                && !other.jumps()
                && self.unknown_states(other).is_empty()
                && self.check(other).is_ok()
        };
        let found = self.subjects.iter().find(serves).map(Some);
        found.ok_or_else(|| format!("it reads `{}`, which is in no `StateWord`", self.map.state_name(first)))
    }
}
