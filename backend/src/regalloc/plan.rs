//! Chooses homes: the heaviest web first, and never taken back.

use super::liveness::{Segment, block_start, is_defined, position};
use super::occupancy::Occupancy;
use super::webs::Webs;
use crate::ir::BlockId;
use crate::mir::{Flow, Function, MachineOp, Operand, VReg, Virtual};
use crate::tables::{Constraint, Reg, RegisterClass, Role, Tables, Units};
use tablesmith_mc::id::IdVec;

/// In positions.
const LONG: u64 = 1 << 10;

/// A home for one loop, for a constant or for a value that has no other.
#[derive(Clone, Copy)]
pub(super) struct LoopHome {
    pub header: BlockId,
    pub vreg: VReg,
    pub reg: Reg,
}

#[derive(Default)]
pub(super) struct Plan {
    pub homes: IdVec<VReg, Option<Reg>>,
    /// In the order of their loops.
    pub loop_homes: Vec<LoopHome>,
    pub taken: Occupancy,
    /// The callee-saved registers that cost nothing more to use.
    pub paid_for: Units,
    pub call_clobbers: Units,
    /// How often calls run, summed up to each point.
    calls_before: Vec<f64>,
    /// Where instructions other than calls demand particular registers.
    demanded: Occupancy,
    demanded_units: Units,
    queue: Vec<u64>,
    loop_weights: IdVec<VReg, f32>,
}

/// The registers that one web may have.
struct Choice<'a> {
    target: &'a Tables,
    class: &'a RegisterClass,
    segments: &'a [Segment],
    favourites: &'a [Reg],
}

impl Plan {
    pub fn make(&mut self, function: &Function, target: &Tables, reserved: Units, webs: &Webs) {
        let all = target.classes.iter().fold(0, |all, class| all | class.units);
        let end = block_start(function, function.blocks.next_id());
        self.taken.reset(end, all);
        self.demanded.reset(end, all);
        self.find_demands(function, target);
        let preserved = target.conventions[function.convention].preserved;
        self.paid_for = !preserved;
        self.homes.reset(function.vregs.len(), None);
        self.queue.clear();
        for vreg in function
            .vregs
            .ids()
            .filter(|&vreg| webs.root(vreg) == vreg && !webs.segments(vreg).is_empty() && !webs.all[vreg].stays_in_slot)
        {
            // A web that wants a particular register should ask before those that do not care.
            let priority = webs.all[vreg].weight * if webs.all[vreg].hint.is_some() { 1.5 } else { 1.0 };
            self.queue.push(u64::from(!priority.to_bits()) << 32 | u64::from(vreg.0));
        }
        self.queue.sort_unstable();
        // Looking for a register takes as long as a web is, and few long webs can get one.
        let mut budget = 256 * u64::from(end);
        for index in 0..self.queue.len() {
            let root = VReg(self.queue[index] as u32);
            let length = webs.segments(root).iter().map(|segment| u64::from(segment.end - segment.start)).sum();
            let Some(left) = budget.checked_sub(if length > LONG { length } else { 0 }) else { continue };
            budget = left;
            let partners = webs.partners.of(root).iter().take(8);
            let wanted =
                partners.filter_map(|&partner| self.homes[partner].or(webs.all[partner].hint.map(|hint| hint.0)));
            let favourites: smallvec::SmallVec<[Reg; 16]> =
                webs.all[root].hint.map(|hint| hint.0).into_iter().chain(wanted).collect();
            let choice = Choice {
                target,
                class: target.class(function.vregs[root].class),
                segments: webs.segments(root),
                favourites: &favourites,
            };
            self.homes[root] = self.choose(&choice, reserved, webs.all[root].weight);
            self.settle(self.homes[root], &choice);
        }
        for vreg in function.vregs.ids() {
            self.homes[vreg] = self.homes[webs.root(vreg)];
        }
        self.loop_homes.clear();
        self.loop_weights.reset(function.vregs.len(), 0.0);
        for header in function.blocks.ids() {
            if let Some((end, true)) = function.blocks[header].heads {
                self.plan_loop(function, target, reserved, webs, header, end);
            }
        }
    }

    fn find_demands(&mut self, function: &Function, target: &Tables) {
        (self.call_clobbers, self.demanded_units) = (0, 0);
        self.calls_before.clear();
        let mut calls = 0.0;
        for block in function.blocks.ids() {
            self.calls_before.push(calls);
            for index in function.blocks[block].insts.range() {
                self.calls_before.push(calls);
                let inst = &(*function.insts)[index];
                let clobbers = function.clobbers(inst, target);
                if let Flow::Call(_) = inst.flow
                    && clobbers != 0
                {
                    calls += f64::from(function.blocks[block].frequency);
                    self.call_clobbers |= clobbers;
                } else if let MachineOp::Inst(_) = inst.op {
                    let fixed = function.operands_of(inst).iter().filter_map(|operand| match operand {
                        Operand::Virtual(operand) if let Constraint::Fixed(reg) = operand.constraint => {
                            Some(target.units(reg))
                        }
                        _ => None,
                    });
                    let (units, start) = (fixed.fold(clobbers, |all, units| all | units), position(block, index));
                    self.demanded.take(units, &[Segment { start, end: start + 1 }]);
                    self.demanded_units |= units;
                }
            }
        }
        self.calls_before.push(calls);
    }

    /// How often a call runs while the segments are live.
    pub fn calls_within(&self, segments: &[Segment]) -> f32 {
        let within = |segment: &Segment| {
            self.calls_before[segment.end as usize / 2] - self.calls_before[segment.start.div_ceil(2) as usize]
        };
        if self.call_clobbers == 0 {
            0.0
        } else {
            segments.iter().map(|segment| within(segment).max(0.0)).sum::<f64>() as f32
        }
    }

    #[inline]
    fn first_free(&self, choice: &Choice<'_>, avoid: Units) -> Option<Reg> {
        let is_free = |&&reg: &&Reg| {
            let units = choice.target.units(reg);
            units & avoid == 0 && self.taken.is_free(units, choice.segments)
        };
        let is_cheap =
            |&&reg: &&Reg| choice.class.order.contains(&reg) && choice.target.units(reg) & !self.paid_for == 0;
        let is_undisturbed = |&&reg: &&Reg| {
            choice.favourites.first() == Some(&reg) && choice.segments.len() == 1
                || self.demanded.is_free(choice.target.units(reg) & self.demanded_units, choice.segments)
        };
        let mut free = choice.favourites.iter().filter(is_cheap).chain(choice.class.order).filter(is_free);
        let first = free.next()?;
        [first].into_iter().chain(free).find(is_undisturbed).or(Some(first)).copied()
    }

    fn choose(&self, choice: &Choice<'_>, reserved: Units, weight: f32) -> Option<Reg> {
        /// Below this, saving a register round rare calls beats saving one in every prologue.
        const RARE: f32 = 0.05;
        let calls = self.calls_within(choice.segments);
        if calls == 0.0 {
            return self.first_free(choice, reserved);
        }
        let is_worth_saving = 1.5 * calls < weight;
        let unpaid = if calls < RARE && is_worth_saving { !self.paid_for } else { 0 };
        self.first_free(choice, reserved | self.call_clobbers | unpaid)
            .or_else(|| self.first_free(choice, reserved).filter(|_| is_worth_saving))
    }

    fn settle(&mut self, reg: Option<Reg>, choice: &Choice<'_>) {
        if let Some(reg) = reg {
            self.taken.take(choice.target.units(reg), choice.segments);
            self.paid_for |= choice.target.units(reg);
        }
    }

    /// Gives the registers that an innermost loop leaves free to what it would reload or remake.
    fn plan_loop(
        &mut self,
        function: &Function,
        target: &Tables,
        reserved: Units,
        webs: &Webs,
        header: BlockId,
        end: BlockId,
    ) {
        let segment = Segment { start: block_start(function, header), end: block_start(function, end) };
        let mut candidates = Vec::new();
        for block in (header.0..end.0).map(BlockId) {
            for operand in function.insts_of(block).iter().flat_map(|inst| function.operands_of(inst)) {
                let Operand::Virtual(Virtual { role: Role::Use, constraint: Constraint::Class(_), vreg, .. }) =
                    *operand
                else {
                    continue;
                };
                let is_invariant = !is_defined(function, vreg) || webs.all[vreg].defined_at < segment.start;
                if self.homes[vreg].is_none() && is_invariant {
                    candidates.extend((self.loop_weights[vreg] == 0.0).then_some(vreg));
                    self.loop_weights[vreg] += function.blocks[block].frequency;
                }
            }
        }
        let mut candidates: Vec<_> =
            candidates.into_iter().map(|vreg| (std::mem::take(&mut self.loop_weights[vreg]), vreg)).collect();
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (turns, calls) = (function.blocks[header].frequency, self.calls_within(&[segment]));
        for (weight, vreg) in candidates.into_iter().take_while(|&(weight, _)| weight > turns / 5.0) {
            let choice = Choice {
                target,
                class: target.class(function.vregs[vreg].class),
                segments: &[segment],
                favourites: &[],
            };
            let clobbered = if calls > weight / 16.0 { self.call_clobbers } else { 0 };
            let reg = self.first_free(&choice, reserved | clobbered | if weight < 6.0 { !self.paid_for } else { 0 });
            self.settle(reg, &choice);
            self.loop_homes.extend(reg.map(|reg| LoopHome { header, vreg, reg }));
        }
    }
}
