//! Chooses homes: the heaviest web first, and never taken back.
//!
//! No two webs that are live together get overlapping homes. Calls and fixed operands only sway the choice, since
//! the walk moves a value out of their way where it must. Weights and frequencies count for one run of the function.

use super::liveness::is_defined;
use super::occupancy::Occupancy;
use super::position::{POINT, Segment, block_start, function_end, position};
use super::webs::Webs;
use crate::ir::BlockId;
use crate::mir::{Flow, Function, Inst, MachineOp, Operand, VReg, Virtual};
use crate::tables::{Constraint, Reg, RegisterClass, Role, Run, Tables, Units};
use smallvec::SmallVec;
use tablesmith_mc::id::IdVec;

/// What a web with a hint counts beside its weight. It should choose before those to which any register will do.
const HINT_PRIORITY: f32 = 1.5;

/// A web of more positions is long. Looking for a register takes time in proportion to a web's length.
const LONG_WEB: u64 = 1 << 10;

/// The long webs that are tried may cover the function this many times. That keeps the time linear, and loses little:
/// there are only registers enough to cover it once for each unit.
const LONG_WEB_LAYERS: u64 = 256;

/// How many of a web's partners are asked for their registers. A parameter of a block may have very many.
const MAX_PARTNERS: usize = 8;

/// What it costs to keep a value across a call that destroys its home, in units of one use from memory. It takes a
/// load after each call, and a store before only some.
const SAVE_COST: f32 = 1.5;

/// If a web meets calls less often than this, saving it round them beats saving one more register in every prologue.
const RARE_CALLS: f32 = 0.05;

/// A value gets a home for a loop only if it is used more than once in so many turns. The home is filled on each
/// entry, which a rarer use would hardly repay.
const TURNS_PER_USE: f32 = 5.0;

/// That home may be one that calls destroy only if the value has at least so many uses for each call in the loop, so
/// that filling it again costs little beside the gain.
const USES_PER_CALL: f32 = 16.0;

/// It may be a callee-saved register that nothing uses yet only if it spares so many loads. Those must repay a save,
/// a restore and the filling of the home, with a margin for a wrong estimate.
const USES_PER_NEW_SAVE: f32 = 6.0;

/// A home for one loop, for a constant or for a value that has no other.
#[derive(Clone, Copy)]
pub(super) struct LoopHome {
    pub header: BlockId,
    pub vreg: VReg,
    pub reg: Reg,
}

#[derive(Default)]
pub(super) struct Plan {
    /// The walk adds the homes of a loop while it is in that loop.
    pub homes: IdVec<VReg, Option<Reg>>,
    /// In the order of their loops.
    pub loop_homes: Vec<LoopHome>,
    /// Where each register is some value's home.
    pub taken: Occupancy,
    /// The registers that cost nothing more to use: the prologue need not save them, or saves them already.
    pub paid_for: Units,
    /// What any call of the function destroys.
    pub call_clobbers: Units,
    /// For each point, how often the calls before it run.
    calls_before: Vec<f64>,
    /// Where instructions other than calls demand particular registers, and which those are.
    demanded: Occupancy,
    demanded_units: Units,
    /// The instructions that have a run of registers, each after how often it runs.
    with_runs: Vec<(f32, Inst)>,
    /// The roots that want a home, each below its inverted priority, so that they sort as plain integers.
    queue: Vec<u64>,
    /// The values that might get a home in the current loop, each after how often it is used there.
    invariants: Vec<(f32, VReg)>,
    /// Those counts while they are summed. Between loops, all are 0.
    loop_weights: IdVec<VReg, f32>,
}

/// What the plan is made for.
struct Subject<'a> {
    function: &'a Function,
    target: &'a Tables,
    reserved: Units,
    webs: &'a Webs,
}

/// A request for one register, throughout some segments.
struct Request<'a> {
    target: &'a Tables,
    class: &'a RegisterClass,
    segments: &'a [Segment],
    /// The registers that would spare a move, the best first.
    favourites: &'a [Reg],
}

impl Plan {
    pub fn make(&mut self, function: &Function, target: &Tables, reserved: Units, webs: &Webs) {
        let subject = Subject { function, target, reserved, webs };
        let allocatable = target.classes.iter().fold(0, |all, class| all | class.units);
        self.taken.reset(function_end(function), allocatable);
        self.demanded.reset(function_end(function), allocatable);
        self.paid_for = !target.conventions[function.convention].preserved;
        self.find_demands(function, target);
        self.plan_webs(&subject);
        self.loop_homes.clear();
        self.loop_weights.resize(function.vregs.len(), 0.0);
        for header in function.blocks.ids() {
            if let Some((after, is_innermost)) = function.blocks[header].heads
                && is_innermost
            {
                self.plan_loop(&subject, header, after);
            }
        }
    }

    /// How often a call runs while the segments are live, leaving aside one that only ends or starts a segment.
    pub fn calls_within(&self, segments: &[Segment]) -> f32 {
        if self.call_clobbers == 0 {
            return 0.0;
        }
        let within = |segment: &Segment| {
            let before_start = self.calls_before[segment.start.div_ceil(POINT) as usize];
            let before_end = self.calls_before[(segment.end / POINT) as usize];
            (before_end - before_start).max(0.0)
        };
        segments.iter().map(within).sum::<f64>() as f32
    }

    /// Finds the calls, and the other instructions that need or destroy particular registers.
    fn find_demands(&mut self, function: &Function, target: &Tables) {
        self.call_clobbers = 0;
        self.demanded_units = 0;
        self.calls_before.clear();
        self.with_runs.clear();
        let mut calls = 0.0;
        for block in function.blocks.ids() {
            self.calls_before.push(calls);
            for index in function.blocks[block].insts.range() {
                self.calls_before.push(calls);
                let inst = &(*function.insts)[index];
                let clobbers = function.clobbers(inst, target);
                if matches!(inst.flow, Flow::Call(_)) && clobbers != 0 {
                    calls += f64::from(function.blocks[block].frequency);
                    self.call_clobbers |= clobbers;
                } else if let MachineOp::Inst(_) | MachineOp::Assembly = inst.op {
                    let units = clobbers | fixed_units(function.operands_of(inst), target);
                    let start = position(block, index);
                    self.demanded.take(units, &[Segment { start, end: start + 1 }]);
                    self.demanded_units |= units;
                    if matches!(inst.op, MachineOp::Inst(opcode) if target.instruction(opcode).has_runs) {
                        self.with_runs.push((function.blocks[block].frequency, *inst));
                    }
                }
            }
        }
        self.calls_before.push(calls);
    }

    /// Gives homes to webs, for their whole lives.
    fn plan_webs(&mut self, subject: &Subject<'_>) {
        let Subject { function, target, reserved, webs } = *subject;
        self.homes.reset(function.vregs.len(), None);
        self.plan_runs(subject);
        self.fill_queue(webs);
        let mut budget = LONG_WEB_LAYERS * u64::from(function_end(function));
        for index in 0..self.queue.len() {
            let root = VReg(self.queue[index] as u32);
            if self.homes[root].is_some() {
                continue;
            }
            let segments = webs.segments(root);
            let length: u64 = segments.iter().map(|segment| u64::from(segment.end - segment.start)).sum();
            if length > LONG_WEB {
                let Some(left) = budget.checked_sub(length) else { continue };
                budget = left;
            }
            let favourites = self.favourites(webs, root);
            let class = target.class(function.vregs[root].class);
            let request = Request { target, class, segments, favourites: &favourites };
            if let Some(reg) = self.choose(&request, reserved, webs.all[root].weight) {
                self.homes[root] = Some(reg);
                self.take(reg, &request);
            }
        }
        for vreg in function.vregs.ids() {
            self.homes[vreg] = self.homes[webs.root(vreg)];
        }
    }

    /// Gives the values of each run neighbouring homes, as far as those are to be had. The hottest run chooses first.
    fn plan_runs(&mut self, subject: &Subject<'_>) {
        let Subject { function, target, webs, .. } = *subject;
        self.with_runs.sort_by(|a, b| b.0.total_cmp(&a.0));
        for index in 0..self.with_runs.len() {
            let inst = self.with_runs[index].1;
            let MachineOp::Inst(opcode) = inst.op else { continue };
            let operands = function.operands_of(&inst);
            for (first, later) in target.instruction(opcode).runs() {
                let root = |index: usize| match operands[index] {
                    Operand::Virtual(operand) => Some(webs.root(operand.vreg)),
                    _ => None,
                };
                let roots: SmallVec<[VReg; 4]> = std::iter::once(first).chain(later).filter_map(root).collect();
                let class = function.vregs[roots[0]].class;
                let merit =
                    |run: &Run| roots.iter().zip(run).map(|(&root, &reg)| self.merit(subject, root, reg)).sum::<u32>();
                let barred = subject.reserved | !self.paid_for;
                let runs = target
                    .class(class)
                    .order
                    .iter()
                    .filter_map(|&reg| target.run_from(class, reg, roots.len(), barred));
                // Of equals it is the last, since other values and the arguments take the first.
                let Some(run) = runs.max_by_key(merit) else { continue };
                for (&root, reg) in roots.iter().zip(run) {
                    if self.homes[root].is_none() && self.merit(subject, root, reg) > 0 {
                        self.homes[root] = Some(reg);
                        self.taken.take(target.units(reg), webs.segments(root));
                    }
                }
            }
        }
    }

    /// The moves that a web is spared if its place in a run is this register: at the run, and to a hint or a partner.
    fn merit(&self, subject: &Subject<'_>, root: VReg, reg: Reg) -> u32 {
        let Subject { target, webs, .. } = *subject;
        let segments = webs.segments(root);
        let is_to_be_had = || {
            !segments.is_empty()
                && !webs.all[root].stays_in_slot
                && self.calls_within(segments) == 0.0
                && self.taken.is_free(target.units(reg), segments)
        };
        match self.homes[root] {
            Some(home) => 2 * u32::from(home == reg),
            None if is_to_be_had() => {
                let partners = webs.partners.of(root).iter().take(MAX_PARTNERS).map(|&partner| self.homes[partner]);
                1 + u32::from(partners.chain([webs.all[root].hint.map(|hint| hint.reg)]).any(|own| own == Some(reg)))
            }
            None => 0,
        }
    }

    fn fill_queue(&mut self, webs: &Webs) {
        self.queue.clear();
        for vreg in webs.all.ids() {
            let web = &webs.all[vreg];
            if webs.root(vreg) == vreg && !webs.segments(vreg).is_empty() && !web.stays_in_slot {
                let priority = if web.hint.is_some() { HINT_PRIORITY * web.weight } else { web.weight };
                // Floats that are not negative sort as their bits do.
                self.queue.push(u64::from(!priority.to_bits()) << u32::BITS | u64::from(vreg.0));
            }
        }
        self.queue.sort_unstable();
    }

    /// A web's own hint, and then the home or the hint of each partner.
    #[inline]
    fn favourites(&self, webs: &Webs, root: VReg) -> SmallVec<[Reg; 16]> {
        let hint = |root: VReg| webs.all[root].hint.map(|hint| hint.reg);
        let partners = webs.partners.of(root).iter().take(MAX_PARTNERS);
        hint(root).into_iter().chain(partners.filter_map(|&partner| self.homes[partner].or(hint(partner)))).collect()
    }

    /// A home for a web: one that outlasts its calls, or else one that it is worth saving round them.
    fn choose(&self, request: &Request<'_>, reserved: Units, weight: f32) -> Option<Reg> {
        let calls = self.calls_within(request.segments);
        if calls == 0.0 {
            return self.first_free(request, reserved);
        }
        let is_worth_saving = SAVE_COST * calls < weight;
        let too_dear = if is_worth_saving && calls < RARE_CALLS { !self.paid_for } else { 0 };
        match self.first_free(request, reserved | self.call_clobbers | too_dear) {
            None if is_worth_saving => self.first_free(request, reserved),
            found => found,
        }
    }

    /// The best free register outside `avoid`. One that no instruction demands on the way beats any other.
    #[inline]
    fn first_free(&self, request: &Request<'_>, avoid: Units) -> Option<Reg> {
        let Request { target, class, segments, favourites } = *request;
        // Sparing a move is no reason to save one more register.
        let is_cheap = |reg: &&Reg| class.order.contains(reg) && target.units(**reg) & !self.paid_for == 0;
        let mut first = None;
        for &reg in favourites.iter().filter(is_cheap).chain(class.order) {
            let units = target.units(reg);
            if units & avoid != 0 || !self.taken.is_free(units, segments) {
                continue;
            }
            // Where a web of one segment meets a demand for its best favourite, the demand is probably its own.
            let is_own_demand = favourites.first() == Some(&reg) && segments.len() == 1;
            if is_own_demand || self.demanded.is_free(units & self.demanded_units, segments) {
                return Some(reg);
            }
            first = first.or(Some(reg));
        }
        first
    }

    fn take(&mut self, reg: Reg, request: &Request<'_>) {
        let units = request.target.units(reg);
        self.taken.take(units, request.segments);
        self.paid_for |= units;
    }

    /// Gives the registers that an innermost loop leaves free to what it would reload or remake.
    fn plan_loop(&mut self, subject: &Subject<'_>, header: BlockId, after: BlockId) {
        let Subject { function, target, reserved, .. } = *subject;
        let segments = &[Segment { start: block_start(function, header), end: block_start(function, after) }];
        let turns = function.blocks[header].frequency;
        let calls = self.calls_within(segments);
        self.find_invariants(subject, header, after);
        for index in 0..self.invariants.len() {
            let (uses, vreg) = self.invariants[index];
            if uses <= turns / TURNS_PER_USE {
                break;
            }
            let clobbered = if calls > uses / USES_PER_CALL { self.call_clobbers } else { 0 };
            let too_dear = if uses < USES_PER_NEW_SAVE { !self.paid_for } else { 0 };
            let class = target.class(function.vregs[vreg].class);
            let request = Request { target, class, segments, favourites: &[] };
            if let Some(reg) = self.first_free(&request, reserved | clobbered | too_dear) {
                self.take(reg, &request);
                self.loop_homes.push(LoopHome { header, vreg, reg });
            }
        }
    }

    /// Lists the values without a home that a loop needs in registers and does not define, the most used first.
    fn find_invariants(&mut self, subject: &Subject<'_>, header: BlockId, after: BlockId) {
        let Subject { function, webs, .. } = *subject;
        let start = block_start(function, header);
        self.invariants.clear();
        for block in (header.0..after.0).map(BlockId) {
            for operand in function.insts_of(block).iter().flat_map(|inst| function.operands_of(inst)) {
                if let Operand::Virtual(Virtual { role: Role::Use, constraint: Constraint::Class(_), vreg, .. }) =
                    *operand
                    && self.homes[vreg].is_none()
                    && (!is_defined(function, vreg) || webs.all[vreg].defined_at < start)
                {
                    if self.loop_weights[vreg] == 0.0 {
                        self.invariants.push((0.0, vreg));
                    }
                    self.loop_weights[vreg] += function.blocks[block].frequency;
                }
            }
        }
        for (uses, vreg) in &mut self.invariants {
            *uses = std::mem::take(&mut self.loop_weights[*vreg]);
        }
        self.invariants.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    }
}

/// The registers to which any of these operands are fixed.
#[inline]
pub(crate) fn fixed_units(operands: &[Operand], target: &Tables) -> Units {
    operands.iter().fold(0, |all, operand| match *operand {
        Operand::Virtual(Virtual { constraint: Constraint::Fixed(reg), .. }) => all | target.units(reg),
        _ => all,
    })
}
