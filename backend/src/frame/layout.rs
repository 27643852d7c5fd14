//! Where everything in a frame goes.
//!
//! A *depth* is a distance below the incoming arguments, whose address is the CFA of the unwind data.
//!
//! ```text
//!                incoming arguments
//! 0              ------------------
//!                the return address, if a call pushes it
//! entry          ------------------
//!                the gap, for saved or tail-call arguments
//! below_gap      ------------------
//!                the frame record, if there is a frame pointer
//! below_record   ------------------
//!                registers that one instruction pushes as a list
//! below_list     ------------------
//!                other registers that are pushed
//! below_pushes   ------------------
//!                registers that are stored
//! below_saves    ------------------
//!                locals and spills
//!                outgoing arguments
//! total          ------------------
//! ```

use super::needs::Needs;
use super::slots::Packing;
use crate::ir::{BlockId, SlotId};
use crate::mir::{Flow, Function, MachineOp, Operand};
use crate::tables::{ClassId, Reg, RoutineSave, Tables, Units};
use smallvec::SmallVec;
use tablesmith_mc::id::IdVec;

/// A register that the prologue saves.
#[derive(Clone, Copy)]
pub(crate) struct Save {
    pub reg: Reg,
    pub class: ClassId,
    /// The depth of its lowest byte.
    pub depth: u64,
    pub is_pushed: bool,
}

type Regs = SmallVec<[Reg; 32]>;

#[derive(Default)]
pub(crate) struct Layout {
    pub needs: Option<Needs>,
    /// Whether there is one. The target may want it where the function does not need it.
    pub frame_pointer: bool,
    /// In the order in which they are saved. Those of a routine that brings its own layout are not among them.
    pub saves: Vec<Save>,
    /// So many of the first are pushed as a list.
    pub listed: usize,
    /// So many words below those are pushed with them, which completes the frame.
    pub list_padding: usize,
    /// The registers of the list's set, below all that are saved, which hold nothing when the function returns.
    pub dead_at_return: Units,
    /// The routine that saves and restores the registers, in place of inline code.
    pub routine: Option<&'static RoutineSave>,
    /// The registers that are set to zero when the function is left, unless they hold something then.
    pub cleared: Units,
    // The depths of the picture above.
    pub entry: u64,
    pub below_gap: u64,
    pub below_record: u64,
    pub below_list: u64,
    pub below_pushes: u64,
    pub below_saves: u64,
    pub total: u64,
    /// Each slot's offset from the stack pointer that the prologue leaves.
    pub offsets: IdVec<SlotId, u64>,
    packing: Packing,
}

impl Layout {
    /// Whether the function needs no prologue.
    pub fn is_empty(&self) -> bool {
        self.total == self.entry
    }

    /// Whether some registers are saved by stores, into room that is allocated first.
    pub(super) fn has_stores(&self) -> bool {
        self.below_saves > self.below_pushes
    }

    /// `used` are the registers that the function may change.
    pub(super) fn compute(&mut self, function: &Function, target: &Tables, needs: Needs, used: Units, withheld: Units) {
        let frame = &target.frame;
        let slots_size = self.packing.pack(function, needs.probes, &mut self.offsets);
        let mut regs = registers_to_save(function, target, used | own_units(target, needs), withheld);
        self.needs = Some(needs);
        self.frame_pointer = needs.frame_pointer || frame.always_enters && (slots_size > 0 || !regs.is_empty());
        if self.frame_pointer {
            // These two are in the frame record.
            regs.retain(|&mut reg| reg != frame.frame_pointer && Some(reg) != frame.link);
        }
        self.entry = if frame.link.is_some() { 0 } else { target.pointer.bytes().into() };
        let interrupt = target.conventions[function.convention].interrupt;
        self.entry += interrupt.map_or(0, |interrupt| u64::from(interrupt.pushed));
        self.below_gap = self.entry + u64::from(function.traits.gap);
        self.below_record = self.below_gap + if self.frame_pointer { frame.record_size.into() } else { 0 };
        self.routine = self.find_routine(function, target, &regs, withheld);
        if self.routine.is_none() && self.returns_by_list(function, target, &regs) {
            regs.extend(frame.link);
        }
        self.place_saves(target, &regs);
        self.total = self.below_saves + slots_size;
        // A leaf function that only pushes has no use for an aligned stack pointer.
        if slots_size > 0 || function.traits.has_calls || self.has_stores() {
            self.total = self.total.next_multiple_of(frame.alignment.into());
        }
        // The stack pointer may rest here while registers are stored.
        if self.has_stores() {
            self.below_saves = self.below_saves.next_multiple_of(frame.alignment.into());
        }
        self.pad_list(function, target, needs, withheld);
    }

    pub(super) fn saves_link(&self, target: &Tables) -> bool {
        let is_link = |reg: Reg| Some(reg) == target.frame.link;
        self.frame_pointer
            || self.saves.iter().any(|save| is_link(save.reg))
            || self.routine.is_some_and(|routine| routine.regs.iter().copied().any(is_link))
    }

    /// Whether to save the link although nothing destroys it, so that the pop of a list returns too.
    fn returns_by_list(&self, function: &Function, target: &Tables, regs: &[Reg]) -> bool {
        let Some((list, link)) = target.frame.list_save.as_ref().zip(target.frame.link) else { return false };
        let traits = &function.traits;
        let is_plain = !self.frame_pointer && traits.gap == 0 && traits.pops == 0 && !traits.returns_to_handler;
        is_plain
            && !list.pop_and_return.is_empty()
            && !regs.contains(&link)
            && regs.iter().any(|reg| list.regs.contains(reg))
            && !function.insts.iter().any(|inst| matches!(inst.flow, Flow::TailCall(_)))
    }

    /// Finds `list_padding` and `dead_at_return`.
    fn pad_list(&mut self, function: &Function, target: &Tables, needs: Needs, withheld: Units) {
        self.list_padding = 0;
        let Some((list, lowest)) = target.frame.list_save.as_ref().zip(self.saves[..self.listed].last()) else {
            return;
        };
        let traits = &function.traits;
        let below = &list.regs[..list.regs.iter().position(|&reg| reg == lowest.reg).unwrap_or(0)];
        let live = target.conventions[function.convention].preserved | traits.result_units | withheld;
        self.dead_at_return = target.units_of(below) & !live;
        let words = (self.total - self.below_list) / u64::from(target.pointer.bytes());
        // One more register takes no longer than the instruction that it spares.
        let most = if traits.optimize_size { below.len() } else { below.len().min(1) };
        let is_plain = needs.realign.is_none() && !traits.moves_stack_pointer && traits.probe_interval.is_none();
        let is_exact = self.below_list + words * u64::from(target.pointer.bytes()) == self.total;
        if is_plain && is_exact && self.listed == self.saves.len() && words <= most as u64 {
            self.list_padding = words as usize;
        }
    }

    /// The smallest routine that covers the registers, if size matters and calling it does no harm.
    fn find_routine(
        &self,
        function: &Function,
        target: &Tables,
        regs: &[Reg],
        withheld: Units,
    ) -> Option<&'static RoutineSave> {
        let traits = &function.traits;
        let is_called = target.conventions[function.convention].interrupt.is_none();
        let is_plain = is_called && !traits.saves_everything && traits.gap == 0 && traits.pops == 0;
        let is_hardened = traits.safeguards.has_pads || traits.safeguards.parts_return_from_epilogue();
        if !traits.optimize_size || !is_plain || is_hardened || regs.is_empty() {
            return None;
        }
        let wanted = target.units_of(regs);
        let covers = |routine: &&RoutineSave| {
            routine.entered == self.frame_pointer && wanted & !target.units_of(routine.regs) == 0
        };
        let routine = target.frame.routine_saves.iter().find(covers)?;
        let saved = target.units_of(routine.regs);
        let fits_layout = if routine.entered {
            // It uses the layout's places, and only the wanted registers have one.
            saved == wanted
        } else {
            // It brings its own layout, so it cannot be mixed with the inline restores before a tail call.
            !function.insts.iter().any(|inst| matches!(inst.flow, Flow::TailCall(_)))
        };
        let preserved = target.conventions[function.convention].preserved;
        let restorable = (preserved | target.units_of(target.frame.link.as_slice())) & !withheld & !traits.result_units;
        let in_use = preserved | withheld | argument_units(function, target);
        let is_harmless = saved & !restorable == 0 && target.units_of(routine.clobbers) & in_use == 0;
        (regs.len() >= routine.threshold && fits_layout && is_harmless).then_some(routine)
    }

    /// Fills `saves`, and finds `below_pushes` and `below_saves`.
    fn place_saves(&mut self, target: &Tables, regs: &[Reg]) {
        self.saves.clear();
        self.listed = 0;
        self.below_list = self.below_record;
        if let Some(routine) = self.routine
            && !routine.entered
        {
            self.below_pushes = self.below_record + u64::from(routine.size);
            self.below_saves = self.below_pushes;
            return;
        }
        let can_push = |&reg: &Reg| {
            target.frame.fixed_slots.is_empty() && !target.class(class_of(reg, target)).moves.push.is_empty()
        };
        let list = target.frame.list_save.as_ref().filter(|_| self.routine.is_none()).map_or(&[][..], |list| list.regs);
        for &reg in list.iter().rev().filter(|reg| regs.contains(reg)) {
            self.below_list += u64::from(target.pointer.bytes());
            self.saves.push(Save { reg, class: class_of(reg, target), depth: self.below_list, is_pushed: true });
        }
        self.listed = self.saves.len();
        let (pushed, stored): (Regs, Regs) = regs.iter().copied().filter(|reg| !list.contains(reg)).partition(can_push);
        self.place_pushes(target, &pushed);
        self.place_stores(target, &stored);
    }

    fn place_pushes(&mut self, target: &Tables, regs: &[Reg]) {
        let mut depth = self.below_list;
        let mut regs = regs.iter().copied().peekable();
        while let Some(reg) = regs.next() {
            let class = class_of(reg, target);
            let size = u64::from(target.class(class).size);
            let mut push = |reg, depth| self.saves.push(Save { reg, class, depth, is_pushed: true });
            if target.class(class).moves.push_pair.is_empty() {
                depth += size;
                push(reg, depth);
                continue;
            }
            // Where a class has pairs, a lone register too takes the room of two, and uses the lower half.
            depth += 2 * size;
            match regs.next_if(|&next| class_of(next, target) == class) {
                Some(lower) => {
                    push(reg, depth - size);
                    push(lower, depth);
                }
                None => push(reg, depth),
            }
        }
        self.below_pushes = depth;
    }

    /// The registers that have no fixed place go below all that have.
    fn place_stores(&mut self, target: &Tables, regs: &[Reg]) {
        let top = self.below_record;
        let fixed_depth = |reg: Reg| fixed_distance(reg, target).map(|distance| top + distance);
        let mut bottom = regs.iter().filter_map(|&reg| fixed_depth(reg)).fold(self.below_pushes, u64::max);
        for &reg in regs {
            let class = class_of(reg, target);
            let depth = match fixed_depth(reg) {
                Some(depth) => depth,
                None => {
                    let size = u64::from(target.class(class).size);
                    bottom = (bottom + size).next_multiple_of(size.min(target.frame.alignment.into()));
                    bottom
                }
            };
            self.saves.push(Save { reg, class, depth, is_pushed: false });
        }
        self.below_saves = bottom;
    }
}

fn class_of(saved: Reg, target: &Tables) -> ClassId {
    target.register(saved).class.expect("the generator checks that it can be saved")
}

/// How far below the frame record the description puts a register, if it does. Half of a pair lies where it does in
/// the whole.
fn fixed_distance(reg: Reg, target: &Tables) -> Option<u64> {
    target.frame.fixed_slots.iter().find_map(|&(whole, offset)| {
        let parts = if whole == reg { &[reg] } else { target.register(whole).parts };
        let index = parts.iter().position(|&part| part == reg)? as u32;
        let before = target.machine.data_order.position(index, 1, parts.len() as u32);
        Some(u64::from(offset.unsigned_abs()) - u64::from(before * target.class(class_of(reg, target)).size))
    })
}

pub(super) fn named_units(operands: &[Operand], target: &Tables) -> Units {
    operands.iter().filter_map(Operand::reg).fold(0, |all, reg| all | target.units(reg))
}

/// The registers in which the function's arguments arrive.
fn argument_units(function: &Function, target: &Tables) -> Units {
    let entries = function.insts_of(BlockId::ENTRY).iter().filter(|inst| inst.op == MachineOp::Entry);
    entries.fold(0, |all, inst| all | named_units(function.operands_of(inst), target))
}

/// The registers that frame code may change.
fn own_units(target: &Tables, needs: Needs) -> Units {
    let mut used = 0;
    if needs.base_pointer {
        used |= target.units(target.frame.base_pointer);
    }
    if needs.scratch {
        used |= target.units_of(target.frame.scratch) & needs.reserved;
    }
    used
}

/// The registers to save, in the order of the convention.
fn registers_to_save(function: &Function, target: &Tables, used: Units, withheld: Units) -> Regs {
    let traits = &function.traits;
    // Restoring one of these would undo a change that the caller is to see.
    let exempt = withheld | traits.result_units;
    let used = if traits.saves_everything { Units::MAX } else { used };
    let mut regs = Regs::new();
    if traits.is_naked {
        return regs;
    }
    let destroys = |link| {
        function
            .insts
            .iter()
            .any(|inst| inst.flow == Flow::Plain && function.clobbers(inst, target) & target.units(link) != 0)
    };
    if let Some(link) = target.frame.link
        && (traits.has_calls || traits.has_far_jumps || used & target.units(link) != 0 && destroys(link))
    {
        regs.push(link);
    }
    for &reg in target.conventions[function.convention].callee_saved {
        let register = target.register(reg);
        if register.units & used & !exempt == 0 {
            continue;
        }
        if register.units & exempt == 0 {
            regs.push(reg);
        } else {
            regs.extend(register.parts.iter().copied().filter(|&part| target.units(part) & exempt == 0));
        }
    }
    // The unwinder passes data to a handler by writing where these are saved.
    if traits.returns_to_handler
        && let Some(handler_return) = &target.frame.handler_return
    {
        regs.extend_from_slice(handler_return.data);
    }
    regs
}
