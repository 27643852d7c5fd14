//! Finds a function's variables, and what each record changes of one.
//!
//! A variable that has memory is there after each assignment whose store is still in its place. After any other it is
//! the assigned value, but only until something may write that memory unseen.

use super::described::ScopeId;
use super::expression::{Expression, Gives};
use super::location::Binding;
use super::scopes::Scopes;
use super::survey::{Site, Survey};
use super::term::{Form, Term, Terms};
use super::types;
use crate::ir::debug::{Operand, Record, RecordKind};
use crate::ir::metadata::{Key, Kind, Metadata, NodeId};
use crate::ir::{BlockId, SlotId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use tablesmith_mc::id::IdVec;
use tablesmith_mc::ids;

ids! {
    pub(super) BindingId;
}

/// Stores of one assignment, or markers of one slot, beyond so many make its variable absent throughout. Each is
/// held against each record.
const MAX_SITES: usize = 256;

#[derive(Clone, Copy)]
pub(super) enum Effect {
    Binds(Option<BindingId>),
    /// As `Binds`, by a store. It may be to any few bits of a large variable, which are not told apart for its sake.
    Stores(BindingId),
    /// The bits are absent if they still have this binding.
    Ends(BindingId),
}

/// The instructions of a block from one on. They sort into the order in which they take effect.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Moment {
    pub block: BlockId,
    pub at: u32,
    phase: Phase,
}

/// Tells apart what has the same `at`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    AfterInstruction,
    Record,
    BeforeInstruction,
}

impl Moment {
    const ENTRY: Self = Self { block: BlockId::ENTRY, at: 0, phase: Phase::AfterInstruction };

    fn after(site: Site) -> Self {
        Self { block: site.block, at: site.at + 1, phase: Phase::AfterInstruction }
    }
}

pub(super) struct Change {
    pub moment: Moment,
    pub bits: Range<u64>,
    pub effect: Effect,
}

/// A variable of the function, or of one copy of an inlined function.
pub(super) struct Tracked {
    pub node: NodeId,
    pub scope: ScopeId,
    pub parameter: Option<u64>,
    /// In bits, or 0.
    pub size: u64,
    pub changes: Vec<Change>,
    /// It is in the same memory throughout its scope.
    pub is_fixed: bool,
    /// Nothing can be said of it.
    pub is_lost: bool,
}

pub(super) struct Collector<'a> {
    pub survey: &'a Survey,
    pub metadata: &'a dyn Metadata,
    pub terms: Terms<'a>,
    /// The slots that share their memory with others.
    pub shared_slots: FxHashSet<SlotId>,
    /// Slots can be found at every instruction, those of the prologue too.
    pub has_steady_frame: bool,
}

#[derive(Default)]
pub(super) struct Changes {
    pub variables: Vec<Tracked>,
    pub bindings: IdVec<BindingId, Binding>,
    binding_ids: FxHashMap<Binding, BindingId>,
}

impl Changes {
    fn intern(&mut self, binding: Binding) -> BindingId {
        *self.binding_ids.entry(binding).or_insert_with_key(|binding| self.bindings.add(binding.clone()))
    }
}

/// What one record says.
struct Reading {
    moment: Moment,
    bits: Range<u64>,
    value: Option<BindingId>,
    memory: Option<BindingId>,
    /// The slot that the address of that memory is always found from, if there is one.
    slot: Option<SlotId>,
}

impl Tracked {
    fn change(&mut self, moment: Moment, bits: &Range<u64>, effect: Effect) {
        self.changes.push(Change { moment, bits: bits.clone(), effect });
    }
}

impl Collector<'_> {
    pub fn collect(&self, records: &[Record], scopes: &Scopes<'_>) -> Changes {
        let mut changes = Changes::default();
        let mut numbers = FxHashMap::default();
        for record in records.iter().filter(|record| !matches!(record.kind, RecordKind::Label)) {
            let inlined_at = self.metadata.node(record.location).and_then(|location| location.node(Key::InlinedAt));
            let number = *numbers.entry((record.variable, inlined_at)).or_insert_with(|| {
                changes.variables.push(self.variable(record.variable, inlined_at, scopes)?);
                Some(changes.variables.len() - 1)
            });
            if let Some(number) = number {
                let reading = self.read(record, changes.variables[number].size, &mut changes);
                self.apply(record, &reading, &mut changes.variables[number]);
            }
        }
        changes
    }

    /// It is `None` if no code is in its scope.
    fn variable(&self, id: NodeId, inlined_at: Option<NodeId>, scopes: &Scopes<'_>) -> Option<Tracked> {
        let node = self.metadata.node(id).filter(|node| node.kind == Kind::LocalVariable)?;
        Some(Tracked {
            node: id,
            scope: scopes.find((node.node(Key::Scope)?, inlined_at))?,
            parameter: Some(node.number(Key::Arg)).filter(|&number| number != 0),
            size: types::size(self.metadata, node.node(Key::Type)),
            changes: Vec::new(),
            is_fixed: true,
            is_lost: false,
        })
    }

    fn read(&self, record: &Record, size: u64, changes: &mut Changes) -> Reading {
        let input = if matches!(record.kind, RecordKind::Declare) { Gives::Address } else { Gives::Value };
        let expression = Expression::read(self.metadata, record.expression, input);
        let moment = Moment { block: record.block, at: record.at, phase: Phase::Record };
        let mut reading = Reading { moment, bits: 0..size, value: None, memory: None, slot: None };
        match &expression.fragment {
            Some(bits) if bits.is_empty() || bits.end > size => return reading,
            Some(bits) => reading.bits = bits.clone(),
            None => {}
        }
        let own = self.binding(&record.operands, expression, &reading.bits, size);
        let memory = match &record.kind {
            RecordKind::Declare => own,
            kind => {
                reading.value = own.map(|binding| changes.intern(binding));
                let RecordKind::Assign { address, expression, .. } = kind else { return reading };
                let expression = Expression::read(self.metadata, Some(*expression), Gives::Address);
                self.binding(std::slice::from_ref(address), expression, &reading.bits, size)
            }
        };
        if let Some(Binding { inputs, .. }) = &memory
            && let [Term { form: Form::Slot(slot, _) | Form::Kept(slot), .. }] = inputs[..]
        {
            reading.slot = Some(slot);
        }
        reading.memory = memory.map(|binding| changes.intern(binding));
        reading
    }

    fn binding(&self, operands: &[Operand], expression: Expression, bits: &Range<u64>, size: u64) -> Option<Binding> {
        let inputs: Vec<_> = operands.iter().map(|operand| self.terms.of(operand)).collect();
        if inputs.iter().any(|input| input.vreg.is_none() && input.form == Form::Unknown) {
            return None;
        }
        let mut binding =
            Binding { inputs, operations: expression.operations, gives: expression.gives?, bits: bits.clone() };
        // All parts of a variable in one slot have one binding, which says where the whole would start.
        if let (Gives::Address, [Term { form: Form::Slot(_, offset), .. }]) = (binding.gives, &mut binding.inputs[..])
            && binding.operations.iter().all(|each| each.standard() == gimli::DW_OP_plus_uconst)
            && bits.start.is_multiple_of(8)
        {
            let added = binding.operations.drain(..).fold(0u64, |sum, each| sum.wrapping_add(each.operands[0]));
            *offset = offset.wrapping_add(added.wrapping_sub(bits.start / 8) as i64);
            binding.bits = 0..size;
        }
        Some(binding)
    }

    fn apply(&self, record: &Record, reading: &Reading, variable: &mut Tracked) {
        let Reading { moment, ref bits, value, memory, .. } = *reading;
        if self.is_argument(record, variable, bits) {
            let is_there = matches!(record.kind, RecordKind::Declare) && reading.slot.is_none();
            if let Some(binding) = if is_there { memory } else { value } {
                variable.is_fixed = false;
                variable.change(Moment::ENTRY, bits, Effect::Binds(Some(binding)));
            }
        }
        match (&record.kind, memory) {
            (RecordKind::Declare, _) => self.allocate(reading, variable, true),
            (RecordKind::Assign { id, .. }, Some(_)) if self.survey.allocations.contains(id) => {
                self.allocate(reading, variable, false);
            }
            (RecordKind::Assign { id, .. }, Some(memory)) => self.assign(*id, memory, reading, variable),
            _ => {
                variable.is_fixed = false;
                variable.change(moment, bits, Effect::Binds(value));
            }
        }
    }

    /// Whether a record gives a parameter its first value, which it has from the function's first instruction on.
    fn is_argument(&self, record: &Record, variable: &Tracked, bits: &Range<u64>) -> bool {
        let overlaps = |change: &Change| change.bits.start < bits.end && bits.start < change.bits.end;
        variable.parameter.is_some()
            && variable.scope == ScopeId::ROOT
            && record.block == BlockId::ENTRY
            && matches!(record.operands[..], [Operand::Value(value)] if self.survey.params.contains(&value))
            && variable.changes.len() < MAX_SITES
            && !variable
                .changes
                .iter()
                .any(|change| overlaps(change) && matches!(change.effect, Effect::Binds(Some(_))))
    }

    /// A record that gives a variable its memory. Unless it `is_declaration`, nothing is stored there yet.
    fn allocate(&self, reading: &Reading, variable: &mut Tracked, is_declaration: bool) {
        let Reading { moment, ref bits, memory, slot, .. } = *reading;
        let markers =
            slot.filter(|slot| self.shared_slots.contains(slot)).and_then(|slot| self.survey.lifetimes.get(&slot));
        // A parameter has a value before its slot does.
        let is_stored_later = variable.parameter.is_some() && slot != Some(SlotId::INCOMING);
        let is_steady = self.has_steady_frame && !is_stored_later;
        variable.is_fixed &= slot.is_some() && markers.is_none() && (is_steady || !self.survey.is_optimized);
        let is_there = if is_stored_later { is_declaration } else { markers.is_none() };
        let moment = if slot == Some(SlotId::INCOMING) { Moment::ENTRY } else { moment };
        variable.change(moment, bits, memory.filter(|_| !is_there).map_or(Effect::Binds(memory), Effect::Ends));
        let Some(markers) = markers else { return };
        let Some(memory) = memory else { return };
        variable.is_lost |= markers.len() > MAX_SITES;
        for &(site, starts) in markers.iter().take(MAX_SITES).filter(|marker| !(marker.1 && is_stored_later)) {
            variable.change(
                Moment::after(site),
                bits,
                if starts { Effect::Binds(Some(memory)) } else { Effect::Ends(memory) },
            );
        }
    }

    /// A record of an assignment to a variable that has memory.
    fn assign(&self, id: NodeId, memory: BindingId, reading: &Reading, variable: &mut Tracked) {
        let Reading { moment, ref bits, value, .. } = *reading;
        let stores = self.survey.stores.get(&id).map_or(&[][..], Vec::as_slice);
        variable.is_lost |= stores.len() > MAX_SITES;
        let stores = &stores[..stores.len().min(MAX_SITES)];
        if stores.iter().any(|store| store.block == moment.block && store.at < moment.at) {
            variable.is_fixed &= reading.slot.is_some();
            return variable.change(moment, bits, Effect::Stores(memory));
        }
        variable.is_fixed = false;
        variable.change(moment, bits, Effect::Binds(value));
        if let Some(value) = value {
            let barrier = Moment { at: self.survey.next_barrier(moment.at), phase: Phase::BeforeInstruction, ..moment };
            variable.change(barrier, bits, Effect::Ends(value));
        }
        // A store that has sunk brings the memory up to date, and one that has risen puts it ahead.
        let rank = |block: BlockId| self.survey.cfg.rank[block];
        for &store in stores {
            let has_sunk = rank(store.block) >= rank(moment.block);
            variable.change(
                Moment::after(store),
                bits,
                if has_sunk { Effect::Stores(memory) } else { Effect::Ends(memory) },
            );
        }
    }
}
