//! Finds what each variable is bound to, at any instruction of the source.
//!
//! A variable is cut into *cells*, at the ends of the fragments that its records speak of. A cell has a binding as a
//! block starts if it has the same on every way there.

use super::changes::{BindingId, Change, Changes, Effect, Moment, Tracked};
use super::described::ScopeId;
use super::survey::Survey;
use crate::ir::BlockId;
use crate::ir::cfg::{Cfg, UNREACHED};
use std::ops::Range;
use std::rc::Rc;
use tablesmith_mc::id::IdVec;

/// A variable of more cells is not described, unless it never moves.
const MAX_CELLS: usize = 64;

/// The cells that may be looked at in all, before what holds between blocks is given up. It bounds memory too.
const MAX_WORK: usize = 1 << 24;

/// The bindings of some cells, in the order of those.
type State = Rc<[(u32, BindingId)]>;

#[derive(Clone, Copy)]
enum Update {
    Set(Option<BindingId>),
    /// The cell loses its binding if that is this one, or else unless it is.
    Drop {
        binding: BindingId,
        if_same: bool,
    },
}

#[derive(Clone, Copy)]
struct Event {
    moment: Moment,
    cell: u32,
    update: Update,
}

/// The cells of a variable.
struct Cells {
    first: u32,
    /// The bit at which each starts, and then the end.
    bounds: Vec<u64>,
}

pub(super) struct Bindings {
    of_variables: Vec<Cells>,
    events: Vec<Event>,
    entries: IdVec<BlockId, State>,
    /// The binding of each cell at the current place, and the cells that have had one in the current block.
    current: Vec<Option<BindingId>>,
    touched: Vec<u32>,
    block: Option<BlockId>,
    /// The events of that block, and for those that have happened the binding before.
    of_block: Range<usize>,
    replaced: Vec<Option<BindingId>>,
}

fn bounds(variable: &Tracked) -> Vec<u64> {
    let cuts = variable.changes.iter().filter(|change| !matches!(change.effect, Effect::Stores(_)));
    let mut bounds: Vec<_> = cuts.flat_map(|change| [change.bits.start, change.bits.end]).chain([0]).collect();
    bounds.retain(|&bit| bit < variable.size || bit == 0);
    bounds.sort_unstable();
    bounds.dedup();
    bounds.push(variable.size);
    if variable.is_lost || bounds.len() > MAX_CELLS { Vec::new() } else { bounds }
}

/// What a change does to the cell with these bits.
fn update(change: &Change, cell: Range<u64>) -> Option<Update> {
    let is_covered = change.bits.start <= cell.start && cell.end <= change.bits.end;
    match change.effect {
        _ if !is_covered && (change.bits.end <= cell.start || cell.end <= change.bits.start) => None,
        Effect::Binds(binding) => Some(Update::Set(binding)),
        Effect::Stores(binding) if is_covered => Some(Update::Set(Some(binding))),
        Effect::Stores(binding) => Some(Update::Drop { binding, if_same: false }),
        Effect::Ends(binding) => Some(Update::Drop { binding, if_same: true }),
    }
}

/// For each block, the lowest rank of those that it can lead to.
fn lowest_ranks(cfg: &Cfg) -> IdVec<BlockId, u32> {
    let mut lowest = IdVec::default();
    lowest.reset(cfg.rank.len(), UNREACHED);
    for (rank, &block) in (0..).zip(&cfg.order) {
        let mut pending = vec![block];
        while let Some(block) = pending.pop() {
            if lowest[block] == UNREACHED {
                lowest[block] = rank;
                pending.extend(cfg.predecessors.of(block).iter().map(|&(from, _)| from));
            }
        }
    }
    lowest
}

impl Bindings {
    /// `last_ranks` has for each scope the highest rank of a block with code in it.
    pub fn new(changes: &Changes, survey: &Survey, last_ranks: &IdVec<ScopeId, u32>) -> Self {
        let mut of_variables = Vec::new();
        let mut events = Vec::new();
        let mut of_cells = Vec::new();
        for variable in &changes.variables {
            let cells = Cells { first: of_cells.len() as u32, bounds: bounds(variable) };
            for (cell, bits) in (cells.first..).zip(cells.bounds.windows(2)) {
                of_cells.push(last_ranks[variable.scope]);
                let updates = variable.changes.iter().filter(|_| !variable.is_fixed);
                events.extend(updates.filter_map(|change| {
                    Some(Event { moment: change.moment, cell, update: update(change, bits[0]..bits[1])? })
                }));
            }
            of_variables.push(cells);
        }
        events.sort_by_key(|event| event.moment);
        let mut bindings = Self {
            of_variables,
            events,
            entries: IdVec::default(),
            current: vec![None; of_cells.len()],
            touched: Vec::new(),
            block: None,
            of_block: 0..0,
            replaced: Vec::new(),
        };
        bindings.entries.reset(survey.cfg.rank.len(), State::default());
        if !bindings.events.is_empty() && bindings.solve(&survey.cfg, &of_cells).is_none() {
            bindings.entries.fill(State::default());
        }
        bindings.leave();
        bindings
    }

    /// Finds `entries`. A cell is forgotten where no block of its scope can follow.
    fn solve(&mut self, cfg: &Cfg, last_ranks: &[u32]) -> Option<()> {
        let lowest = lowest_ranks(cfg);
        let mut exits = IdVec::<BlockId, Option<State>>::default();
        exits.reset(cfg.rank.len(), None);
        let mut budget = MAX_WORK;
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &block in &cfg.order {
                let mut arriving = cfg.predecessors.of(block).iter().filter_map(|&(from, _)| exits[from].as_ref());
                let first = arriving.next().cloned().unwrap_or_default();
                let mut entry: Vec<_> =
                    first.iter().copied().filter(|each| last_ranks[each.0 as usize] >= lowest[block]).collect();
                budget = budget.checked_sub(first.len() + 1)?;
                for other in arriving {
                    budget = budget.checked_sub(entry.len() + 1)?;
                    entry.retain(|each| other.binary_search(each).is_ok());
                }
                if exits[block].is_none() || *entry != *self.entries[block] {
                    self.entries[block] = if entry.len() == first.len() { first } else { entry.into() };
                    exits[block] = Some(self.exit(block));
                    has_changed = true;
                }
            }
        }
        Some(())
    }

    fn exit(&mut self, block: BlockId) -> State {
        self.leave();
        self.go_to(Some(block), u32::MAX);
        if self.of_block.is_empty() {
            return self.entries[block].clone();
        }
        self.touched.sort_unstable();
        self.touched.dedup();
        self.touched.iter().filter_map(|&cell| Some((cell, self.current[cell as usize]?))).collect()
    }

    fn leave(&mut self) {
        for cell in self.touched.drain(..) {
            self.current[cell as usize] = None;
        }
        self.block = None;
        self.of_block = 0..0;
        self.replaced.clear();
    }

    /// Makes the current place that before an instruction. Outside any block, nothing is bound.
    pub fn go_to(&mut self, block: Option<BlockId>, at: u32) {
        if block != self.block {
            self.leave();
            let Some(block) = block else { return };
            self.block = Some(block);
            let before = self.events.partition_point(|event| event.moment.block < block);
            self.of_block = before..self.events.partition_point(|event| event.moment.block <= block);
            for &(cell, binding) in self.entries[block].iter() {
                self.current[cell as usize] = Some(binding);
                self.touched.push(cell);
            }
        }
        let events = &self.events[self.of_block.clone()];
        // A scheduler may have put the instruction after a later one.
        while let Some(event) = events[..self.replaced.len()].last().filter(|event| event.moment.at > at) {
            self.current[event.cell as usize] = self.replaced.pop().flatten();
        }
        while let Some(event) = events.get(self.replaced.len()).filter(|event| event.moment.at <= at) {
            let cell = &mut self.current[event.cell as usize];
            self.replaced.push(*cell);
            self.touched.push(event.cell);
            *cell = match event.update {
                Update::Set(binding) => binding,
                Update::Drop { binding, if_same } => cell.filter(|&own| (own == binding) != if_same),
            };
        }
    }

    /// The runs of a variable's bits that have a binding at the current place.
    pub fn of(&self, variable: usize) -> impl Iterator<Item = (Range<u64>, BindingId)> {
        let Cells { first, bounds } = &self.of_variables[variable];
        let cells = &self.current[*first as usize..][..bounds.len().saturating_sub(1)];
        let mut start = 0;
        cells.chunk_by(|a, b| a == b).filter_map(move |run| {
            start += run.len();
            Some((bounds[start - run.len()]..bounds[start], run[0]?))
        })
    }
}
