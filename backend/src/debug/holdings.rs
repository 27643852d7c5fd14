//! Finds which registers and slots hold which values, at each step of the final code.
//!
//! What an instruction destroys is read from the instruction itself. What it defines or moves is believed only if it
//! is still the one that the trace has seen. So whatever a later pass has done costs knowledge, and never truth.

use super::described::Position;
use super::location::Holder;
use crate::ir::{BlockId, SlotId};
use crate::mir::trace::{Action, Item, Place, Point, Trace};
use crate::mir::{Flow, Function, Inst, Label, MachineOp, Operand, VReg};
use crate::tables::{OperandKind, Role, Tables, Units};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::collections::BTreeSet;
use std::ops::Range;
use tablesmith_mc::id::IdVec;

/// Beyond so many facts at one place, no more are learnt of slots. Each step looks at them all.
const MAX_FACTS: usize = 256;

/// How often the code may be walked, on average, before all that holds between blocks is given up. A few rounds for
/// each level of loops are usual.
const MAX_WALKS: usize = 64;

/// That a value is in a place, for each of some values and places, in order.
#[derive(Clone, Default)]
pub(super) struct Facts(Vec<(VReg, Holder)>);

impl Facts {
    /// The best place that holds a value.
    pub fn holder(&self, vreg: VReg) -> Option<Holder> {
        self.0.get(self.0.partition_point(|fact| fact.0 < vreg)).filter(|fact| fact.0 == vreg).map(|fact| fact.1)
    }

    fn add(&mut self, vreg: VReg, holder: Holder) {
        if let Err(index) = self.0.binary_search(&(vreg, holder))
            && (self.0.len() < MAX_FACTS || matches!(holder, Holder::Reg(_)))
        {
            self.0.insert(index, (vreg, holder));
        }
    }

    fn forget(&mut self, vreg: VReg) {
        self.0.retain(|fact| fact.0 != vreg);
    }

    /// Keeps what the others have too, and says whether that is less.
    fn meet(&mut self, others: &Self) -> bool {
        let before = self.0.len();
        self.0.retain(|fact| others.0.binary_search(fact).is_ok());
        self.0.len() < before
    }
}

/// What one instruction destroys.
#[derive(Default)]
struct Damage {
    units: Units,
    /// By their offsets.
    slots: SmallVec<[u64; 2]>,
    frees_slots: bool,
    is_call: bool,
}

/// Whoever walks the code hears of these.
trait Observer {
    /// That some facts hold on a way to a label.
    fn flow(&mut self, _to: Label, _facts: &Facts) {}
    fn see(&mut self, _position: Position, _facts: &Facts) {}
}

/// The items from one label to the next. The first has none.
struct Segment {
    label: Option<Label>,
    items: Range<usize>,
}

pub(super) struct Holdings<'a> {
    function: &'a Function,
    trace: &'a Trace,
    target: &'a Tables,
    offsets: &'a IdVec<SlotId, u64>,
    /// The values that some variable may be found from.
    wanted: &'a IdVec<VReg, bool>,
    segments: Vec<Segment>,
    at_labels: FxHashMap<Label, Vec<Action>>,
    at_entry: Vec<Action>,
    dead_ends: FxHashSet<Label>,
    destinations: FxHashMap<u32, Vec<Label>>,
    pads: FxHashMap<Label, Label>,
}

/// What holds as each segment starts, as far as that is known yet.
struct Solution {
    numbers: FxHashMap<Label, usize>,
    entries: Vec<Option<Facts>>,
    pending: BTreeSet<usize>,
}

impl Observer for Solution {
    fn flow(&mut self, to: Label, facts: &Facts) {
        let Some(&number) = self.numbers.get(&to) else { return };
        let is_first = self.entries[number].is_none();
        if self.entries[number].get_or_insert_with(|| facts.clone()).meet(facts) || is_first {
            self.pending.insert(number);
        }
    }
}

struct Visitor<F>(F);

impl<F: FnMut(Position, &Facts)> Observer for Visitor<F> {
    fn see(&mut self, position: Position, facts: &Facts) {
        self.0(position, facts);
    }
}

impl<'a> Holdings<'a> {
    pub fn new(
        function: &'a Function,
        target: &'a Tables,
        offsets: &'a IdVec<SlotId, u64>,
        wanted: &'a IdVec<VReg, bool>,
    ) -> Self {
        let trace = &function.trace;
        let mut segments = vec![Segment { label: None, items: 0..0 }];
        for (index, &item) in trace.items.iter().enumerate() {
            match (item, segments.last_mut()) {
                (Item::Label(label), _) => segments.push(Segment { label: Some(label), items: index + 1..index + 1 }),
                (_, Some(last)) => last.items.end = index + 1,
                _ => {}
            }
        }
        let mut of_blocks = FxHashMap::<BlockId, Vec<Action>>::default();
        for &(block, action) in &trace.entries {
            of_blocks.entry(block).or_default().push(action);
        }
        let of_block = |block| of_blocks.get(&block).cloned().unwrap_or_default();
        let mut destinations = FxHashMap::<_, Vec<_>>::default();
        for &(point, label) in &trace.destinations {
            destinations.entry(point).or_default().push(label);
        }
        Self {
            function,
            trace,
            target,
            offsets,
            wanted,
            segments,
            at_labels: trace.starts.iter().map(|&(label, block)| (label, of_block(block))).collect(),
            at_entry: of_block(BlockId::ENTRY),
            dead_ends: trace.dead_ends.iter().copied().collect(),
            destinations,
            pads: trace.pads.iter().copied().collect(),
        }
    }

    /// Calls `visit` with what holds from each position on, in their order.
    pub fn walk(&self, visit: impl FnMut(Position, &Facts)) {
        let mut visitor = Visitor(visit);
        for (number, entry) in self.solve().into_iter().enumerate() {
            self.segment(number, entry.unwrap_or_default(), &mut visitor);
        }
    }

    fn solve(&self) -> Vec<Option<Facts>> {
        let nothing = vec![None; self.segments.len()];
        if !self.wanted.contains(&true) {
            return nothing;
        }
        let numbers = self.segments.iter().enumerate().filter_map(|(number, each)| Some((each.label?, number)));
        let mut solution = Solution { numbers: numbers.collect(), entries: nothing.clone(), pending: [0].into() };
        let mut budget = MAX_WALKS * (self.trace.items.len() + 1);
        let mut latest = 0;
        // In rounds, so that a loop's header waits for all the ways back to it.
        while let Some(&number) = solution.pending.range(latest..).next().or(solution.pending.first()) {
            solution.pending.remove(&number);
            latest = number + 1;
            let Some(left) = budget.checked_sub(self.segments[number].items.len() + 1) else { return nothing };
            budget = left;
            self.segment(number, solution.entries[number].clone().unwrap_or_default(), &mut solution);
        }
        solution.entries
    }

    fn segment(&self, number: usize, mut facts: Facts, observer: &mut dyn Observer) {
        let Segment { label, ref items } = self.segments[number];
        let actions = label.map_or(Some(&self.at_entry), |label| self.at_labels.get(&label));
        for &action in actions.into_iter().flatten() {
            if let Action::Defines(vreg, _) = action {
                facts.forget(vreg);
            }
            if let Action::Defines(vreg, place) | Action::Finds(vreg, place) = action {
                self.learn(&mut facts, vreg, place);
            }
        }
        let pad = label.and_then(|label| self.pads.get(&label)).copied();
        for &item in &self.trace.items[items.clone()] {
            if let Item::Step(step) = item {
                self.step(step, pad, &mut facts, observer);
            }
        }
        let next = self.segments.get(number + 1).and_then(|next| next.label);
        if let Some(next) = next.filter(|next| !self.dead_ends.contains(next)) {
            observer.flow(next, &facts);
        }
    }

    fn holder(&self, place: Place) -> Holder {
        match place {
            Place::Reg(reg) => Holder::Reg(reg),
            Place::Slot(slot, size) => Holder::Frame { offset: self.offsets[slot], size },
        }
    }

    fn learn(&self, facts: &mut Facts, vreg: VReg, place: Place) {
        if self.wanted[vreg] {
            facts.add(vreg, self.holder(place));
        }
    }

    fn destroys(&self, damage: &Damage, holder: Holder) -> bool {
        match holder {
            Holder::Reg(reg) => self.target.units(reg) & damage.units != 0,
            Holder::Frame { offset, .. } => damage.frees_slots || damage.slots.contains(&offset),
        }
    }

    fn damage(&self, inst: &Inst, point: Point) -> Damage {
        let units = self.function.clobbers(inst, self.target);
        let mut damage = Damage { units, is_call: matches!(inst.flow, Flow::Call(_)), ..Damage::default() };
        if let MachineOp::Inst(opcode) = inst.op {
            for (info, operand) in self.target.instruction(opcode).operands.iter().zip(self.function.operands_of(inst))
            {
                if let (OperandKind::Reg(Role::Def | Role::EarlyDef, _), Some(reg)) = (info.kind, operand.reg()) {
                    damage.units |= self.target.units(reg);
                }
            }
        }
        for &action in self.trace.actions_of(point) {
            match action {
                Action::Defines(_, to) | Action::Moves { to, .. } => match to {
                    Place::Reg(reg) => damage.units |= self.target.units(reg),
                    Place::Slot(slot, _) => damage.slots.push(self.offsets[slot]),
                },
                Action::LeavesFrame => {
                    // An epilogue may pop into any register that it has no result in.
                    let lists = self.target.frame.list_save.as_ref().map_or(0, |list| self.target.units_of(list.regs));
                    damage.units |= self.target.conventions[self.function.convention].preserved | lists;
                    damage.frees_slots = true;
                }
                Action::Finds(..) => {}
            }
        }
        damage
    }

    /// The actions that an instruction is sure to complete.
    fn completed(&self, inst: &Inst, point: Point) -> &[Action] {
        let operands = |inst| self.function.operands_of(inst);
        match &point.completed_by {
            Some(seen) if seen.op == inst.op && operands(seen) == operands(inst) => self.trace.actions_of(point),
            _ => &[],
        }
    }

    /// What holds once the members of a step have run, that did not before.
    fn gains(&self, members: &[(&Inst, Point, Damage)], facts: &Facts) -> SmallVec<[(VReg, Holder); 4]> {
        let mut gains = SmallVec::new();
        for (index, (inst, point, own)) in members.iter().enumerate() {
            // A call has the last word. Of the others, it is not known which comes first.
            let others =
                || members.iter().enumerate().filter(|other| other.0 != index && !own.is_call).map(|other| &other.1.2);
            let lasts = |place| !others().any(|other| self.destroys(other, self.holder(place)));
            let is_intact = |place| !others().any(|other| !other.is_call && self.destroys(other, self.holder(place)));
            for &action in self.completed(inst, *point) {
                match action {
                    Action::Defines(vreg, place) if self.wanted[vreg] && !point.is_shared && lasts(place) => {
                        gains.push((vreg, self.holder(place)));
                    }
                    Action::Moves { from, to, size } if is_intact(from) && lasts(to) => {
                        let fits = |vreg: VReg| self.target.class(self.function.vregs[vreg].class).size <= size;
                        let carried = facts.0.iter().filter(|fact| fact.1 == self.holder(from) && fits(fact.0));
                        gains.extend(carried.map(|fact| (fact.0, self.holder(to))));
                    }
                    _ => {}
                }
            }
        }
        gains
    }

    /// The values that a point defines.
    fn results(&self, point: Point) -> impl Iterator<Item = VReg> {
        self.trace.actions_of(point).iter().filter_map(|action| match *action {
            Action::Defines(vreg, _) if self.wanted[vreg] => Some(vreg),
            _ => None,
        })
    }

    /// `pad` is where a call among its members unwinds to.
    fn step(&self, step: u32, pad: Option<Label>, facts: &mut Facts, observer: &mut dyn Observer) {
        let insts = &self.trace.members[self.trace.steps[step as usize].members.range()];
        let members: SmallVec<[_; 4]> = insts
            .iter()
            .map(|inst| (inst, self.trace.point(inst.at)))
            .map(|(inst, point)| (inst, point, self.damage(inst, point)))
            .collect();
        // In a bundle, a member may read what another writes.
        if let [(inst, point, _)] = &members[..]
            && point.is_first
            && !point.is_shared
        {
            for &action in self.completed(inst, *point) {
                if let Action::Finds(vreg, place) = action {
                    self.learn(facts, vreg, place);
                }
            }
        }
        let gains = self.gains(&members, facts);
        let has_call = members.iter().any(|member| member.2.is_call);
        // Text and macros may be any number of instructions, and even none.
        let is_opaque = !has_call && insts.iter().any(|inst| self.instruction(inst).is_none_or(|real| real.is_macro()));
        if !is_opaque {
            observer.see(Position::before(step), facts);
        }
        let known = facts.0.len();
        facts.0.retain(|fact| !members.iter().any(|member| self.destroys(&member.2, fact.1)));
        members.iter().flat_map(|member| self.results(member.1)).for_each(|vreg| facts.forget(vreg));
        let may_be_several = |inst| self.instruction(inst).is_some_and(|real| !real.expansions.is_empty());
        if is_opaque {
            observer.see(Position::before(step), facts);
        } else if facts.0.len() < known && (has_call || insts.len() > 1 || insts.iter().any(may_be_several)) {
            observer.see(Position::within(step), facts);
        }
        pad.into_iter().for_each(|pad| observer.flow(pad, facts));
        gains.into_iter().for_each(|(vreg, holder)| facts.add(vreg, holder));
        for inst in insts {
            let named = self.function.operands_of(inst).iter().filter_map(|operand| match *operand {
                Operand::Label(label) => Some(label),
                _ => None,
            });
            let unnamed = self.destinations.get(&inst.at).into_iter().flatten().copied();
            named.chain(unnamed).for_each(|label| observer.flow(label, facts));
        }
        let copies = members.iter().filter(|member| member.1.is_copy);
        copies.flat_map(|member| self.results(member.1)).for_each(|vreg| facts.forget(vreg));
    }

    fn instruction(&self, inst: &Inst) -> Option<&tablesmith_isa::instruction::Instruction<'static>> {
        if let MachineOp::Inst(opcode) = inst.op { Some(self.target.instruction(opcode)) } else { None }
    }
}
