//! Where everything in a frame goes.
//!
//! From the top down: the incoming arguments, a pushed return address, the gap, the frame record,
//! the saved registers, locals, spills, and the outgoing arguments. A *depth* is a distance below
//! the incoming arguments, which is the CFA of the unwind data.

use super::Needs;
use crate::ir::{BlockId, SlotId, SlotKind};
use crate::mir::{Flow, Function, MachineOp};
use crate::tables::{ClassId, Reg, RoutineSave, Tables, Units};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use tablesmith_mc::id::IdVec;

#[derive(Clone, Copy)]
pub(crate) struct Save {
    pub reg: Reg,
    pub class: ClassId,
    pub depth: u64,
    pub is_pushed: bool,
}

#[derive(Default)]
pub(crate) struct Layout {
    pub needs: Option<Needs>,
    pub frame_pointer: bool,
    pub saves: Vec<Save>,
    pub routine: Option<&'static RoutineSave>,
    /// The depth of the stack pointer on entry, after the gap, after the record, and so on.
    pub entry: u64,
    pub below_gap: u64,
    pub below_record: u64,
    pub below_pushes: u64,
    pub below_saves: u64,
    pub total: u64,
    /// Each slot's offset from the stack pointer that the prologue leaves.
    pub offsets: IdVec<SlotId, u64>,
}

impl Layout {
    pub fn is_empty(&self) -> bool {
        self.total == self.entry
    }

    pub(super) fn compute(&mut self, function: &Function, target: &Tables, needs: Needs, withheld: Units) {
        let (frame, traits) = (&target.frame, &function.traits);
        let size = self.place_slots(function, needs.probes);
        let mut regs = registers_to_save(function, target, needs, withheld);
        self.needs = Some(needs);
        self.frame_pointer = needs.frame_pointer || frame.always_enters && (size > 0 || !regs.is_empty());
        if self.frame_pointer {
            regs.retain(|&reg| reg != frame.frame_pointer && Some(reg) != frame.link);
        }
        self.entry = if frame.link.is_some() { 0 } else { target.pointer.bytes().into() };
        self.below_gap = self.entry + u64::from(traits.gap);
        self.below_record = self.below_gap + if self.frame_pointer { frame.record_size.into() } else { 0 };
        let may_call_routines = traits.optimize_size && !traits.saves_everything && traits.gap == 0 && traits.pops == 0;
        self.routine = may_call_routines.then(|| self.find_routine(function, target, &regs, withheld)).flatten();
        self.place_saves(target, &regs);
        let is_aligned = size > 0 || traits.has_calls || self.below_saves > self.below_pushes;
        let align = |depth: u64| if is_aligned { depth.next_multiple_of(frame.alignment.into()) } else { depth };
        self.total = align(self.below_saves + size);
        if self.below_saves > self.below_pushes {
            self.below_saves = align(self.below_saves);
        }
    }

    /// The smallest routine that covers the registers, and saves no others that matter.
    fn find_routine(
        &self,
        function: &Function,
        target: &Tables,
        regs: &[Reg],
        withheld: Units,
    ) -> Option<&'static RoutineSave> {
        let (wanted, link) = (target.units_of(regs), target.frame.link.map_or(0, |link| target.units(link)));
        let restorable =
            (target.conventions[function.convention].preserved | link) & !withheld & !function.traits.result_units;
        let has_tail_calls = function.insts.iter().any(|inst| matches!(inst.flow, Flow::TailCall(_)));
        let mut fitting = target.frame.routine_saves.iter().filter(|routine| routine.entered == self.frame_pointer);
        let routine = fitting.find(|routine| wanted != 0 && wanted & !target.units_of(routine.regs) == 0)?;
        // A routine that brings its own layout cannot be mixed with inline restores.
        let is_usable = if routine.entered { target.units_of(routine.regs) == wanted } else { !has_tail_calls };
        let entry = function.insts_of(BlockId::ENTRY).iter().filter(|inst| inst.op == MachineOp::Entry);
        let arguments = entry.flat_map(|inst| function.operands_of(inst)).filter_map(|operand| operand.reg());
        let in_use = target.conventions[function.convention].preserved | withheld;
        let is_harmless =
            arguments.fold(in_use, |all, reg| all | target.units(reg)) & target.units_of(routine.clobbers) == 0;
        Some(routine).filter(|_| {
            is_usable
                && regs.len() >= routine.threshold
                && is_harmless
                && target.units_of(routine.regs) & !restorable == 0
        })
    }

    fn place_saves(&mut self, target: &Tables, regs: &[Reg]) {
        let (top, fixed) = (self.below_record, target.frame.fixed_slots);
        let class = |reg: Reg| target.register(reg).class.expect("the generator checks that it can be saved");
        // Half of a pair lies where it does in the whole.
        let fixed_depth = |reg: Reg| {
            fixed.iter().find_map(|&(whole, offset)| {
                let part = if whole == reg {
                    Some(0)
                } else {
                    target.register(whole).parts.iter().position(|&part| part == reg)
                }?;
                Some(top + offset.unsigned_abs() as u64 - part as u64 * u64::from(target.class(class(reg)).size))
            })
        };
        self.saves.clear();
        let mut depth = top;
        if let Some(routine) = self.routine.filter(|routine| !routine.entered) {
            depth += u64::from(routine.size);
            (self.below_pushes, self.below_saves) = (depth, depth);
            return;
        }
        let is_pushed = |reg: Reg| fixed.is_empty() && !target.class(class(reg)).moves.push.is_empty();
        let mut pushed = regs.iter().copied().filter(|&reg| is_pushed(reg)).peekable();
        while let Some(reg) = pushed.next() {
            let (class, lower) = (class(reg), |&next: &Reg| class(next) == class(reg));
            let (size, pairs) = (u64::from(target.class(class).size), !target.class(class).moves.push_pair.is_empty());
            let lower = pushed.next_if(|next| pairs && lower(next));
            self.saves.extend(lower.map(|_| Save { reg, class, depth: depth + size, is_pushed: true }));
            depth += size << u8::from(pairs);
            self.saves.push(Save { reg: lower.unwrap_or(reg), class, depth, is_pushed: true });
        }
        self.below_pushes = depth;
        depth = regs.iter().filter_map(|&reg| fixed_depth(reg)).fold(depth, u64::max);
        for &reg in regs.iter().filter(|&&reg| !is_pushed(reg)) {
            let own = fixed_depth(reg).unwrap_or_else(|| {
                let size = u64::from(target.class(class(reg)).size);
                depth = (depth + size).next_multiple_of(size.min(target.frame.alignment.into()));
                depth
            });
            self.saves.push(Save { reg, class: class(reg), depth: own, is_pushed: false });
        }
        self.below_saves = depth;
    }

    /// Gives each slot its offset, and returns the size of them all.
    ///
    /// Slots whose lives do not overlap share a cell. Small cells go nearest the stack pointer,
    /// where short offsets reach them.
    fn place_slots(&mut self, function: &Function, probes: bool) -> u64 {
        struct Cell {
            size: u64,
            align: u32,
            slots: Vec<SlotId>,
        }
        self.offsets.reset(function.slots.len(), 0);
        let mut slots: Vec<_> =
            function.slots.ids().filter(|&slot| function.slots[slot].kind != SlotKind::Arguments).collect();
        // Only slots of one kind, and of about one size, share.
        let family = |slot: &SlotId| {
            (function.slots[*slot].kind == SlotKind::Local, function.slots[*slot].size.max(1).ilog2().min(7))
        };
        slots.sort_by_key(|slot| (family(slot), function.slots[*slot].live));
        let mut cells = Vec::<Cell>::new();
        for relatives in slots.chunk_by(|a, b| family(a) == family(b)) {
            let mut by_end = BinaryHeap::<Reverse<(u32, usize)>>::new();
            for &id in relatives {
                let slot = function.slots[id];
                let is_free = by_end.peek().zip(slot.live).is_some_and(|(&Reverse((end, _)), (start, _))| end < start);
                let cell = is_free.then(|| by_end.pop()).flatten().map_or(cells.len(), |Reverse((_, cell))| cell);
                cells.extend((cell == cells.len()).then(|| Cell { size: 1, align: 1, slots: Vec::new() }));
                (cells[cell].size, cells[cell].align) =
                    (cells[cell].size.max(slot.size), cells[cell].align.max(slot.align));
                cells[cell].slots.push(id);
                by_end.extend(slot.live.map(|(_, end)| Reverse((end, cell))));
            }
        }
        cells.sort_by_key(|cell| {
            (function.slots[cell.slots[0]].kind == SlotKind::Guard, cell.size.max(cell.align.into()))
        });
        // The last probe touches the bottom of the frame, which is thus no part of a local.
        let bottom = function.slots[SlotId::OUTGOING].size.max((probes && !cells.is_empty()).into());
        cells.iter().fold(bottom, |end, cell| {
            let offset = end.next_multiple_of(cell.align.into());
            cell.slots.iter().for_each(|&slot| self.offsets[slot] = offset);
            offset + cell.size
        })
    }
}

fn registers_to_save(function: &Function, target: &Tables, needs: Needs, withheld: Units) -> Vec<Reg> {
    let (frame, traits) = (&target.frame, &function.traits);
    let mut used = if needs.base_pointer { target.units(frame.base_pointer) } else { 0 };
    used |= if needs.scratch { target.units_of(frame.scratch) & needs.reserved } else { 0 };
    for inst in function.insts.iter().filter(|inst| !matches!(inst.flow, Flow::TailCall(_))) {
        let named = function.operands_of(inst).iter().filter_map(|operand| operand.reg());
        used |= named.fold(function.clobbers(inst, target), |all, reg| all | target.units(reg));
    }
    let untouched = withheld | traits.result_units;
    let wanted = if traits.saves_everything { Units::MAX } else { used } & !untouched;
    let mut regs: Vec<_> = frame.link.filter(|_| traits.has_calls).into_iter().collect();
    for &reg in
        target.conventions[function.convention].callee_saved.iter().filter(|&&reg| target.units(reg) & wanted != 0)
    {
        match target.units(reg) & untouched {
            0 => regs.push(reg),
            _ => regs.extend(target.register(reg).parts.iter().filter(|&&part| target.units(part) & untouched == 0)),
        }
    }
    regs.extend(frame.handler_return.iter().filter(|_| traits.returns_to_handler).flat_map(|step| step.data));
    regs
}
