//! Walks the final code, and notes for each variable the ranges in which it stays in one place.

use super::bindings::Bindings;
use super::calls::Call;
use super::changes::{BindingId, Changes, Effect, Tracked};
use super::described::{CallSite, Position, Scope, ScopeId, Whereabouts};
use super::expression::Gives;
use super::holdings::{Facts, Holdings};
use super::location::{FrameAddress, Holder, Location, Surroundings};
use super::survey::Survey;
use super::term::Term;
use crate::frame::layout::Layout;
use crate::ir::SlotId;
use crate::mir::trace::Item;
use crate::mir::{Function, Inst, MachineOp, VReg};
use crate::tables::Tables;
use std::ops::Range;
use tablesmith_mc::id::IdVec;

/// How many times a variable may be looked at, in any function and for each of its steps. From then on all are absent,
/// which keeps the time linear where thousands are in scope.
const LOOKS: usize = 1 << 22;
const LOOKS_PER_STEP: usize = 256;

/// How a debugger finds the slots of a function.
pub(super) struct Frame<'a> {
    offsets: &'a IdVec<SlotId, u64>,
    pub base: Option<Location>,
    /// The base is right at every instruction.
    pub is_steady: bool,
    /// From the base to the first slot.
    slots: i64,
    /// The register that the incoming arguments count from, if not from the base, and their offset.
    incoming: Option<(Option<u16>, i64)>,
}

impl<'a> Frame<'a> {
    pub fn of(function: &Function, layout: &'a Layout, target: &Tables) -> Self {
        let offsets = &layout.offsets;
        let total = layout.total as i64;
        let number = |reg| target.register(reg).dwarf;
        let from = |reg, slots, incoming| Self {
            offsets,
            base: number(reg).map(Location::of_register),
            is_steady: false,
            slots,
            incoming,
        };
        let frame = &target.frame;
        let depth = function.trace.frame_depth;
        match (layout.needs.filter(|needs| needs.realign.is_some()), depth) {
            (Some(needs), _) => {
                let incoming = number(frame.frame_pointer).map(Some).zip(depth);
                from(if needs.base_pointer { frame.base_pointer } else { frame.stack_pointer }, 0, incoming)
            }
            _ if function.traits.unwind_table || function.trace.has_own_rules() => {
                let base = Some(Location::of(gimli::DW_OP_call_frame_cfa));
                Self { offsets, base, is_steady: true, slots: -total, incoming: Some((None, 0)) }
            }
            (_, Some(depth)) => from(frame.frame_pointer, depth - total, Some((None, depth))),
            (_, None) => from(frame.stack_pointer, 0, Some((None, total))),
        }
    }
}

/// One place in the code.
struct Here<'a> {
    function: &'a Function,
    target: &'a Tables,
    frame: Option<&'a Frame<'a>>,
    facts: &'a Facts,
    entry_value: Option<gimli::DwOp>,
}

impl Surroundings for Here<'_> {
    fn holder(&self, vreg: VReg) -> Option<Holder> {
        // The registers of such a class may be a stack, whose members move unseen.
        let only_passes = self.target.class(self.function.vregs[vreg].class).lives_in_memory();
        self.facts.holder(vreg).filter(|holder| !(only_passes && matches!(holder, Holder::Reg(_))))
    }

    fn slot(&self, slot: SlotId) -> Option<FrameAddress> {
        let frame = self.frame?;
        match slot {
            SlotId::INCOMING => frame.incoming.map(|(register, offset)| FrameAddress { register, offset }),
            _ => Some(FrameAddress { register: None, offset: frame.slots + frame.offsets[slot] as i64 }),
        }
    }

    fn spills(&self) -> Option<FrameAddress> {
        Some(FrameAddress { register: None, offset: self.frame?.slots })
    }

    fn entry_value(&self) -> Option<gimli::DwOp> {
        self.entry_value
    }
}

/// All that a variable's location follows from.
#[derive(Clone, PartialEq)]
enum Cause {
    Binding(Range<u64>, BindingId),
    Holder(Option<Holder>),
    NoFrame,
}

#[derive(Default)]
struct History {
    causes: Vec<Cause>,
    ranges: Vec<(Range<Position>, Location)>,
    /// The last range goes on, as far as the variable has been looked at.
    is_open: bool,
    has_gaps: bool,
}

impl History {
    /// Ends the open range here, unless the variable has left its scope before.
    fn close(&mut self, position: Position) {
        if let Some((last, _)) = self.ranges.last_mut().filter(|_| std::mem::take(&mut self.is_open)) {
            last.end = last.end.min(position);
        }
    }

    fn note(&mut self, position: Position, location: Option<Location>) {
        if self.is_open && location.as_ref() == self.ranges.last().map(|last| &last.1) {
            return;
        }
        self.close(position);
        self.is_open = location.is_some();
        self.ranges.extend(location.map(|location| (position..position, location)));
    }

    fn finish(mut self) -> Whereabouts {
        match self.ranges.pop_if(|_| !self.has_gaps) {
            Some((_, only)) if self.ranges.is_empty() => Whereabouts::Always(only),
            last => Whereabouts::Ranges(self.ranges.into_iter().chain(last).collect()),
        }
    }
}

/// All that the places of a function's variables are found from.
pub(super) struct Finder<'a> {
    pub function: &'a Function,
    pub target: &'a Tables,
    pub frame: &'a Frame<'a>,
    pub survey: &'a Survey,
    pub changes: &'a Changes,
    pub scopes: &'a IdVec<ScopeId, Scope>,
    /// The innermost scope of each step.
    pub of_steps: &'a [ScopeId],
    pub calls: &'a [Call],
    /// Of DWARF.
    pub version: u16,
}

impl Finder<'_> {
    /// The whereabouts of each of the variables, and what each of the calls passes.
    pub fn run(&self) -> (Vec<Whereabouts>, Vec<CallSite>) {
        let variables = &self.changes.variables;
        let mut histories: Vec<_> = variables.iter().map(|_| History::default()).collect();
        let site = |call: &Call| CallSite { step: call.step, callee: call.callee, arguments: Vec::new() };
        let mut sites: Vec<_> = self.calls.iter().map(site).collect();
        if !sites.is_empty() || variables.iter().any(|variable| !variable.is_fixed) {
            self.follow(&mut histories, &mut sites);
        }
        let finish = |(variable, history): (&Tracked, History)| match self.fixed(variable) {
            Some(location) => Whereabouts::Always(location),
            None => history.finish(),
        };
        (variables.iter().zip(histories).map(finish).collect(), sites)
    }

    fn here<'a>(&'a self, scope: ScopeId, is_framed: bool, facts: &'a Facts) -> Here<'a> {
        let operation = if self.version < 5 { gimli::DW_OP_GNU_entry_value } else { gimli::DW_OP_entry_value };
        // For an inlined frame, gdb takes the function round it for the caller, and reads the wrong registers.
        let entry_value = (self.scopes[scope].function == ScopeId::ROOT).then_some(operation);
        let frame = Some(self.frame).filter(|frame| frame.base.is_some() && (is_framed || frame.is_steady));
        Here { function: self.function, target: self.target, frame, facts, entry_value }
    }

    /// The location of a variable that never moves.
    fn fixed(&self, variable: &Tracked) -> Option<Location> {
        let changes = variable.changes.iter().filter(|_| variable.is_fixed);
        let mut pieces: Vec<_> = changes
            .filter_map(|change| match change.effect {
                Effect::Binds(Some(binding)) => Some((change.bits.clone(), &self.changes.bindings[binding])),
                _ => None,
            })
            .collect();
        pieces.sort_by_key(|piece| piece.0.start);
        pieces.dedup_by_key(|piece| piece.0.start);
        Location::of_pieces(
            pieces.into_iter(),
            variable.size,
            self.target,
            &self.here(variable.scope, true, &Facts::default()),
        )
    }

    /// For each scope, the highest rank of a block of the source that has code in it.
    fn last_ranks(&self) -> IdVec<ScopeId, u32> {
        let mut ranks = IdVec::default();
        ranks.reset(self.scopes.len(), 0);
        for (step, &scope) in self.function.trace.steps.iter().zip(self.of_steps) {
            let rank = self.survey.block_at(step.point.at).map_or(0, |block| self.survey.cfg.rank[block]);
            ranks[scope] = rank.max(ranks[scope]);
        }
        for scope in self.scopes.ids().rev() {
            let parent = self.scopes[scope].parent;
            ranks[parent] = ranks[parent].max(ranks[scope]);
        }
        ranks
    }

    /// The registers that each binding may be found from, and whether each register is among any.
    fn inputs(&self) -> (IdVec<BindingId, Vec<VReg>>, IdVec<VReg, bool>) {
        let mut inputs = IdVec::default();
        let mut wanted = IdVec::default();
        wanted.reset(self.function.vregs.len(), false);
        for binding in self.changes.bindings.iter() {
            let mut own = Vec::new();
            binding.inputs.iter().for_each(|term| term.for_each_vreg(&mut |vreg| own.push(vreg)));
            own.iter().for_each(|&vreg| wanted[vreg] = self.function.trace.follows_values);
            inputs.add(own);
        }
        for (_, term) in self.calls.iter().flat_map(|call| &call.arguments) {
            term.for_each_vreg(&mut |vreg| wanted[vreg] = true);
        }
        self.function.trace.untracked.iter().for_each(|&vreg| wanted[vreg] = false);
        (inputs, wanted)
    }

    /// For each step, whether a scheduler has put it before a store that the source has earlier. Memory then lags.
    fn steps_past_stores(&self) -> Vec<bool> {
        let trace = &self.function.trace;
        let mut passes = vec![false; trace.steps.len()];
        let Some(scheduling) = self.target.scheduling else { return passes };
        // One that a bundle has changed may be beyond the table.
        let is_store = |inst: &&Inst| match trace.point(inst.at).completed_by.unwrap_or(**inst).op {
            MachineOp::Inst(opcode) => {
                scheduling.conducts.get(usize::from(opcode.0)).is_some_and(|conduct| conduct.stores)
            }
            _ => false,
        };
        let mut earliest = u32::MAX;
        for &item in trace.items.iter().rev() {
            let Item::Step(number) = item else {
                earliest = u32::MAX;
                continue;
            };
            let step = trace.steps[number as usize];
            let stores = trace.members[step.members.range()].iter().filter(is_store).map(|store| trace.point(store.at));
            earliest = stores.filter(|store| !store.builds_frame).fold(earliest, |at, store| at.min(store.at));
            passes[number as usize] = earliest < step.point.at;
        }
        passes
    }

    fn follow(&self, histories: &mut [History], sites: &mut [CallSite]) {
        let Self { function, target, changes, survey, .. } = *self;
        let mut bindings = Bindings::new(changes, survey, &self.last_ranks());
        let (inputs, wanted) = self.inputs();
        let mut in_scopes = IdVec::<ScopeId, Vec<usize>>::default();
        in_scopes.reset(self.scopes.len(), Vec::new());
        for (number, variable) in changes.variables.iter().enumerate().filter(|each| !each.1.is_fixed) {
            in_scopes[variable.scope].push(number);
        }
        let mut budget = LOOKS + LOOKS_PER_STEP * self.of_steps.len();
        let passes_store = self.steps_past_stores();
        let mut causes = Vec::new();
        Holdings::new(function, target, self.frame.offsets, &wanted).walk(|position, facts| {
            let step = position.step();
            let point = function.trace.steps[step as usize].point;
            let here = self.here(self.of_steps[step as usize], point.is_framed, facts);
            // The last position of a call has what survives it.
            if let Ok(index) = self.calls.binary_search_by_key(&step, |call| call.step) {
                let value =
                    |(register, term): &(u16, Term)| Some((*register, Location::of_value(term, target, &here)?));
                sites[index].arguments = self.calls[index].arguments.iter().filter_map(value).collect();
            }
            let is_current = |&(_, binding): &(Range<u64>, BindingId)| {
                !passes_store[step as usize] || changes.bindings[binding].gives == Gives::Value
            };
            bindings.go_to(survey.block_at(point.at).filter(|_| !point.is_shared && budget > 0), point.at);
            let outer = |&scope: &ScopeId| (scope != ScopeId::ROOT).then(|| self.scopes[scope].parent);
            let scopes = std::iter::successors(Some(self.of_steps[step as usize]).filter(|_| budget > 0), outer);
            for &number in scopes.flat_map(|scope| &in_scopes[scope]) {
                budget = budget.saturating_sub(1);
                causes.clear();
                for (bits, binding) in bindings.of(number).filter(is_current) {
                    causes.push(Cause::Binding(bits, binding));
                    causes.extend(inputs[binding].iter().map(|&vreg| Cause::Holder(facts.holder(vreg))));
                }
                causes.extend(here.frame.is_none().then_some(Cause::NoFrame));
                let history = &mut histories[number];
                if causes != history.causes {
                    history.causes.clone_from(&causes);
                    let here = self.here(changes.variables[number].scope, point.is_framed, facts);
                    let pieces = bindings
                        .of(number)
                        .filter(is_current)
                        .map(|(bits, binding)| (bits, &changes.bindings[binding]));
                    history.note(position, Location::of_pieces(pieces, changes.variables[number].size, target, &here));
                }
                match history.ranges.last_mut().filter(|_| history.is_open) {
                    Some((last, _)) => last.end = Position::before(step + 1),
                    None => history.has_gaps = true,
                }
            }
        });
        if budget == 0 {
            histories.iter_mut().for_each(|history| history.has_gaps = true);
        }
    }
}
