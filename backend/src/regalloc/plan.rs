//! Chooses homes: first for the webs that can have the register that their fixed operands want, and then for the
//! others, the heaviest first. None is taken back.
//!
//! No two webs that are live together get overlapping homes. Calls and fixed operands only sway the choice, since
//! the walk moves a value out of their way where it must. Weights and frequencies count for one run of the function.

use super::file::RegisterFile;
use super::liveness::Liveness;
use super::lives::{Kind, Life};
use super::occupancy::Occupancy;
use super::position::{Segment, function_end};
use super::survey::Survey;
use super::webs::ranked;
use crate::ir::BlockId;
use crate::mir::{Function, Inst, MachineOp, Operand, VReg};
use crate::tables::{Reg, RegisterClass, Run, Tables, Units};
use smallvec::SmallVec;
use tablesmith_mc::id::IdVec;

/// A web of more positions is long. Looking for a register takes time in proportion to a web's length.
const LONG_WEB: u64 = 1 << 9;

/// The long webs that are tried may cover the function this many times. That keeps the time linear, and loses little:
/// there are only registers enough to cover it once for each unit.
const LONG_WEB_LAYERS: u64 = 256;

/// A web of at most so many positions, within a block outside loops, may be left to the walk. That has the better
/// view under pressure: it knows which value is needed last.
const BRIEF_WEB: u32 = 64;

/// The moves that take a value out of a register that another needs, and back.
const DETOUR_MOVES: f32 = 2.0;

/// What it costs to keep a value across a call that destroys its home, in units of one use from memory. It takes a
/// load after each call, and a store before only some.
const SAVE_COST: f32 = 1.5;

/// If a web meets calls less often than this, saving it round them beats saving one more register in every prologue.
const RARE_CALLS: f32 = 0.05;

#[derive(Default)]
pub(super) struct Plan {
    /// For each root. Within a loop, its own homes take the place of these.
    pub homes: IdVec<VReg, Option<Reg>>,
    /// Where each register is some value's home.
    pub taken: Occupancy,
    /// The registers that cost nothing more to use: the prologue need not save them, or saves them already.
    pub paid_for: Units,
    /// The roots that want a home, as [`ranked`] makes them: those with hints, and the others.
    hinted: Vec<u64>,
    queue: Vec<u64>,
}

/// What the plan is made for.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub target: &'a Tables,
    pub file: &'a RegisterFile,
    pub reserved: Units,
    pub survey: &'a Survey,
    pub liveness: &'a Liveness,
}

/// A request for one register, throughout some segments of a web.
pub(super) struct Request<'a> {
    pub root: VReg,
    pub class: &'a RegisterClass,
    /// What it cannot have, and what it would have to move out of on the way.
    pub taken: Units,
    pub demanded: Units,
    /// How often a call runs on the way.
    pub calls: f32,
}

impl Life {
    /// Whether a root may have a home.
    #[inline]
    pub fn wants_home(&self) -> bool {
        // A constant has no block.
        (self.block != BlockId::NONE) & (self.kind != Kind::Parked) & !self.stays_in_slot
    }
}

impl Plan {
    pub fn make(&mut self, function: &Function, subject: Subject<'_>) {
        let Subject { target, survey, .. } = subject;
        self.taken.reset(function_end(function));
        self.paid_for = !target.conventions[function.convention].preserved;
        self.homes.reset(function.vregs.len(), None);
        if !survey.with_runs.is_empty() {
            self.plan_runs(function, subject);
        }
        let mut budget = LONG_WEB_LAYERS * u64::from(function_end(function));
        self.hinted.sort_unstable();
        for index in 0..self.hinted.len() {
            let root = VReg(self.hinted[index] as u32);
            if self.may_try(subject, root, &mut budget) && !self.follow_hint(subject, root) {
                self.queue.push(ranked(survey.lives.all[root].weight, root.0));
            }
        }
        self.queue.sort_unstable();
        for index in 0..self.queue.len() {
            let root = VReg(self.queue[index] as u32);
            if self.may_try(subject, root, &mut budget) {
                self.plan_web(subject, root);
            }
        }
    }

    /// Lists the webs that need planning. It comes before [`Self::make`].
    pub fn choose_webs(&mut self, survey: &mut Survey) {
        let Survey { lives, demands, is_in_cycle, .. } = survey;
        self.hinted.clear();
        self.queue.clear();
        for (life, number) in lives.all.iter_mut().zip(0..) {
            if !((life.root.0 == number) & life.wants_home()) {
                continue;
            }
            if life.hint.is_some() {
                self.hinted.push(ranked(life.hint_weight, number));
                continue;
            }
            life.is_left_to_walk =
                (life.kind == Kind::Local) & !life.is_on_edge & (life.span.end - life.span.start <= BRIEF_WEB)
                    && !is_in_cycle[life.block]
                    && demands.calls_within(&[life.span]) == 0.0;
            if !life.is_left_to_walk {
                self.queue.push(ranked(life.weight, number));
            }
        }
    }

    /// Whether a web has no home yet, and the budget for long ones allows for it.
    #[inline]
    fn may_try(&self, subject: Subject<'_>, root: VReg, budget: &mut u64) -> bool {
        let lives = &subject.survey.lives;
        let length = |segment: &Segment| u64::from(segment.end - segment.start);
        if length(&lives.all[root].span) > LONG_WEB {
            let Some(left) = budget.checked_sub(lives.segments(root).iter().map(length).sum()) else { return false };
            *budget = left;
        }
        self.homes[root].is_none()
    }

    /// Gives a web its hint, if that spares more moves than it costs. Says whether it did.
    #[inline]
    fn follow_hint(&mut self, subject: Subject<'_>, root: VReg) -> bool {
        let Subject { file, reserved, survey: Survey { lives, demands, .. }, .. } = subject;
        let life = &lives.all[root];
        let Some(hint) = life.hint else { return false };
        let units = file.units(hint);
        let segments = lives.segments(root);
        let is_clear =
            |segment: &Segment| demands.calls_within(&[*segment]) == 0.0 && self.taken.within(*segment) & units == 0;
        let is_good = file.offers(life.class, hint)
            && units & (reserved | !self.paid_for) == 0
            && segments.iter().all(is_clear)
            && DETOUR_MOVES * demands.frequency_against(root, segments, lives, units) < life.hint_weight;
        if is_good {
            self.settle(root, hint, segments, file);
        }
        is_good
    }

    /// A home for a web: one that outlasts its calls, or else one that it is worth saving round them.
    #[inline]
    fn plan_web(&mut self, subject: Subject<'_>, root: VReg) {
        let Survey { lives, demands, .. } = subject.survey;
        let segments = lives.segments(root);
        let request = self.request(subject, root, segments);
        let is_worth_saving = SAVE_COST * request.calls < lives.all[root].weight;
        let too_dear = if is_worth_saving && request.calls < RARE_CALLS { !self.paid_for } else { 0 };
        let avoid = if request.calls == 0.0 { 0 } else { demands.call_clobbers | too_dear };
        let is_crowded_out = request.class.units & !(request.taken | avoid) == 0;
        if let Some(reg) = self.choose(subject, &request, if is_crowded_out && is_worth_saving { 0 } else { avoid }) {
            self.settle(root, reg, segments, subject.file);
        }
    }

    /// What stands in the way of a web in some segments.
    #[inline(always)]
    pub fn request(&self, subject: Subject<'_>, root: VReg, segments: &[Segment]) -> Request<'static> {
        let Subject { target, reserved, survey: Survey { lives, demands, .. }, .. } = subject;
        let class = target.class(lives.all[root].class);
        let mut request = Request { root, class, taken: reserved, demanded: 0, calls: 0.0 };
        for &segment in segments {
            request.taken |= self.taken.within(segment);
            request.calls += demands.calls_within(&[segment]);
            request.demanded |= demands.units_against(root, &[segment], lives);
        }
        request
    }

    /// The best free register outside `avoid`. One that no instruction demands on the way beats any other.
    #[inline(always)]
    pub fn choose(&self, subject: Subject<'_>, request: &Request<'_>, avoid: Units) -> Option<Reg> {
        let Subject { file, survey: Survey { lives, .. }, .. } = subject;
        let Request { root, class, taken, demanded, .. } = *request;
        let barred = taken | avoid;
        let life = &lives.all[root];
        // Sparing a move is no reason to save one more register.
        let no_favourite = barred | demanded | !self.paid_for;
        for partner in [root, life.source, life.sink] {
            let partner = lives.root(partner);
            if let Some(reg) = self.homes[partner].or(lives.all[partner].hint)
                && file.units(reg) & no_favourite == 0
                && file.offers(life.class, reg)
            {
                return Some(reg);
            }
        }
        file.first_outside(class, barred | demanded).or_else(|| file.first_outside(class, barred))
    }

    #[inline(always)]
    pub fn settle(&mut self, root: VReg, reg: Reg, segments: &[Segment], file: &RegisterFile) {
        let units = file.units(reg);
        self.homes[root] = Some(reg);
        self.taken.take(units, segments);
        self.paid_for |= units;
    }

    /// Gives the values of each run neighbouring homes, as far as those are to be had. The hottest run chooses first.
    #[cold]
    fn plan_runs(&mut self, function: &Function, subject: Subject<'_>) {
        let Subject { target, survey, .. } = subject;
        let mut insts: Vec<&(f32, Inst)> = survey.with_runs.iter().rev().collect();
        insts.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, inst) in insts {
            let MachineOp::Inst(opcode) = inst.op else { continue };
            let operands = function.operands_of(inst);
            for (first, later) in target.instruction(opcode).runs() {
                let root = |index: usize| match operands[index] {
                    Operand::Virtual(operand) => Some(survey.lives.root(operand.vreg)),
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
                        self.settle(root, reg, survey.lives.segments(root), subject.file);
                    }
                }
            }
        }
    }

    /// The moves that a web is spared if its place in a run is this register: at the run, and to a hint or a partner.
    fn merit(&self, subject: Subject<'_>, root: VReg, reg: Reg) -> u32 {
        let Survey { lives, demands, .. } = subject.survey;
        let life = &lives.all[root];
        let units = subject.target.units(reg);
        let is_to_be_had = || {
            life.wants_home()
                && demands.calls_within(lives.segments(root)) == 0.0
                && lives.segments(root).iter().all(|&segment| self.taken.within(segment) & units == 0)
        };
        match self.homes[root] {
            Some(home) => 2 * u32::from(home == reg),
            None if is_to_be_had() => {
                let partners = [life.source, life.sink].map(|partner| self.homes[lives.root(partner)]);
                1 + u32::from(life.hint == Some(reg) || partners.contains(&Some(reg)))
            }
            None => 0,
        }
    }
}
