//! Amends the plan for each loop: what it would reload or remake gets a home there.
//!
//! That is a register that the loop leaves free, or else one of a value that only passes through. Such a value then
//! waits in its slot. So a loop is allocated well even if the estimate takes it for rare beside the others.

use super::lives::{Kind, Lives};
use super::plan::{Plan, Request, Subject};
use super::position::{Segment, block_start, function_end};
use super::webs::ranked;
use crate::ir::{BlockId, EdgeId};
use crate::mir::{Function, Operand, Origin, VReg};
use crate::tables::{Constraint, Reg, Units};
use tablesmith_mc::id::{IdVec, List};

/// The loops that have loops inside may together cover the function this many times, which keeps the time linear.
const OUTER_LOOP_LAYERS: u32 = 2;

/// One of more positions is left as it is. Ousting values from so much code gains nothing.
const MAX_OUTER_LOOP: u32 = 300;

/// A value gets a home for a loop only if it is used more than once in so many turns. The home is filled on each
/// entry, which a rarer use would hardly repay.
const TURNS_PER_USE: f32 = 5.0;

/// That home may be one that calls destroy only if the value has at least so many uses for each call in the loop, so
/// that filling it again costs little beside the gain.
const USES_PER_CALL: f32 = 16.0;

/// It may be a callee-saved register that nothing uses yet only if it spares so many loads. Those must repay a save,
/// a restore and the filling of the home, with a margin for a wrong estimate.
const USES_PER_NEW_SAVE: f32 = 6.0;

/// It may be that of a value which passes through only with more uses than this in each turn, since that value must be
/// stored and loaded again. A constant needs more, as it is made without touching memory.
const USES_TO_OUST: f32 = 0.45;
const CONSTANT_USES_TO_OUST: f32 = 0.9;

/// What a use of a constant counts beside another, so that it chooses after its equals.
const CONSTANT_WORTH: f32 = 0.9;

/// A home for one loop, or the loss of one.
#[derive(Clone, Copy)]
struct Change {
    header: BlockId,
    /// The block after the loop.
    after: BlockId,
    root: VReg,
    home: Option<Reg>,
}

#[derive(Default)]
pub(super) struct LoopHomes {
    /// In the order of their loops.
    changes: Vec<Change>,
    /// How many of them have been put in force.
    reached: usize,
    /// Those that are in force, each with the home that it has replaced.
    in_force: Vec<Change>,
    /// The webs without a home that the current loop uses.
    homeless: Vec<u64>,
    /// How often it uses each. Between loops, all are 0.
    weights: IdVec<VReg, f32>,
    /// The webs that have homes and that it does not use, the heaviest first.
    passing: Vec<VReg>,
    /// For each root, the latest loop that has been found to use it.
    used_in: IdVec<VReg, BlockId>,
    /// The segments of one web within the loop.
    clipped: Vec<Segment>,
}

/// The loop that is being planned.
#[derive(Clone, Copy)]
struct Loop<'a> {
    function: &'a Function,
    header: BlockId,
    after: BlockId,
    span: Segment,
    insts: List,
    /// How often its header runs.
    turns: f32,
}

impl LoopHomes {
    /// Plans all loops. Afterwards, no change is in force.
    pub fn make(&mut self, plan: &mut Plan, function: &Function, subject: Subject<'_>) {
        self.changes.clear();
        self.reached = 0;
        if subject.survey.headers.is_empty() {
            return;
        }
        self.weights.resize(function.vregs.len(), 0.0);
        self.used_in.clear();
        let mut budget = OUTER_LOOP_LAYERS * function_end(function);
        for &header in subject.survey.headers.iter().rev() {
            let Some((after, is_innermost)) = function.blocks[header].heads else { continue };
            let span = Segment { start: block_start(function, header), end: block_start(function, after) };
            if !is_innermost {
                let length = span.end - span.start;
                if length > budget.min(MAX_OUTER_LOOP) {
                    continue;
                }
                budget -= length;
            }
            let insts = List { start: span.start - header.0, end: span.end - after.0 };
            self.leave_loops(header, plan);
            let turns = function.blocks[header].frequency;
            self.plan_loop(plan, subject, Loop { function, header, after, span, insts, turns });
        }
        self.leave_loops(BlockId::NONE, plan);
    }

    /// Gives the plan the homes for a block. Blocks must come in their order.
    #[inline]
    pub fn switch_to(&mut self, block: BlockId, plan: &mut Plan) {
        self.leave_loops(block, plan);
        while let Some(&change) = self.changes.get(self.reached).filter(|change| change.header == block) {
            self.apply(change, plan);
            self.reached += 1;
        }
    }

    /// Ends all changes, once the walk has passed the last block.
    pub fn finish(&mut self) {
        self.in_force.clear();
    }

    /// How many homes the loops round the current block have changed.
    pub fn in_force(&self) -> usize {
        self.in_force.len()
    }

    /// The root that one of those is for.
    pub fn changed(&self, index: usize) -> VReg {
        self.in_force[index].root
    }

    /// Keeps the constants that have homes from dying in their loops, whose next turns need them too.
    pub fn keep_constants(&self, function: &mut Function, lives: &Lives) {
        for change in self.changes.iter().filter(|change| lives.all[change.root].kind == Kind::Made) {
            if let Some(Operand::Virtual(last)) =
                function.operands.get_mut(lives.all[change.root].last_operand as usize)
            {
                last.dies = false;
            }
        }
    }

    #[inline]
    fn leave_loops(&mut self, block: BlockId, plan: &mut Plan) {
        while let Some(ended) = self.in_force.pop_if(|change| change.after <= block) {
            plan.homes[ended.root] = ended.home;
        }
    }

    fn apply(&mut self, change: Change, plan: &mut Plan) {
        let home = std::mem::replace(&mut plan.homes[change.root], change.home);
        self.in_force.push(Change { home, ..change });
    }

    fn change(&mut self, plan: &mut Plan, within: Loop<'_>, root: VReg, home: Option<Reg>) {
        let change = Change { header: within.header, after: within.after, root, home };
        self.changes.push(change);
        self.apply(change, plan);
    }

    fn plan_loop(&mut self, plan: &mut Plan, subject: Subject<'_>, within: Loop<'_>) {
        let Subject { file, survey, .. } = subject;
        let mut knows_passing = false;
        self.find_homeless(plan, subject, within);
        for index in 0..self.homeless.len() {
            let root = VReg(self.homeless[index] as u32);
            let uses = std::mem::take(&mut self.weights[root]);
            if uses <= within.turns / TURNS_PER_USE {
                continue;
            }
            self.clip(subject, root, within.span);
            let request = plan.request(subject, root, &self.clipped);
            let clobbered = if request.calls > uses / USES_PER_CALL { survey.demands.call_clobbers } else { 0 };
            let too_dear = if uses < USES_PER_NEW_SAVE { !plan.paid_for } else { 0 };
            let mut home = plan.choose(subject, &request, clobbered | too_dear);
            let least = if survey.lives.all[root].kind == Kind::Made { CONSTANT_USES_TO_OUST } else { USES_TO_OUST };
            if home.is_none() && uses > least * within.turns {
                if !std::mem::replace(&mut knows_passing, true) {
                    self.find_passing(plan, subject, within);
                }
                home = self.take_from_passing(plan, subject, within, &request, clobbered);
            }
            if let Some(reg) = home {
                self.change(plan, within, root, home);
                plan.settle(root, reg, &self.clipped, file);
            }
        }
    }

    /// Lists the webs without a home that a loop needs in registers, the most used first.
    fn find_homeless(&mut self, plan: &Plan, subject: Subject<'_>, within: Loop<'_>) {
        let function = within.function;
        let survey = subject.survey;
        let lives = &survey.lives;
        self.homeless.clear();
        for block in (within.header.0..within.after.0).map(BlockId) {
            for operand in function.insts_of(block).iter().flat_map(|inst| function.operands_of(inst)) {
                let Operand::Virtual(operand) = operand else { continue };
                let root = lives.root(operand.vreg);
                if plan.homes[root].is_some() {
                    continue;
                }
                let gains = match (function.vregs[root].origin, operand.constraint) {
                    // Making a constant costs no more than copying it.
                    (Origin::Constant(_), constraint) => matches!(constraint, Constraint::Class(_)),
                    (_, Constraint::Class(_) | Constraint::Tied(_) | Constraint::Fixed(_)) => {
                        lives.all[root].wants_home()
                    }
                    _ => false,
                };
                if gains {
                    if self.weights[root] == 0.0 {
                        self.homeless.push(root.0.into());
                    }
                    self.weights[root] += function.blocks[block].frequency;
                }
            }
        }
        for entry in &mut self.homeless {
            let root = VReg(*entry as u32);
            let worth = if lives.all[root].kind == Kind::Made { CONSTANT_WORTH } else { 1.0 };
            *entry = ranked(worth * self.weights[root], root.0);
        }
        self.homeless.sort_unstable();
    }

    /// Finds where a web is live within a span. A constant is to be kept throughout.
    fn clip(&mut self, subject: Subject<'_>, root: VReg, span: Segment) {
        let lives = &subject.survey.lives;
        self.clipped.clear();
        if lives.all[root].kind == Kind::Made {
            return self.clipped.push(span);
        }
        let segments = lives.segments(root);
        let later = &segments[segments.partition_point(|segment| segment.end <= span.start)..];
        let within = later.iter().take_while(|segment| segment.start < span.end);
        let clip = |segment: &Segment| Segment { start: segment.start.max(span.start), end: segment.end.min(span.end) };
        self.clipped.extend(within.map(clip));
    }

    fn find_passing(&mut self, plan: &Plan, subject: Subject<'_>, within: Loop<'_>) {
        let function = within.function;
        let survey = subject.survey;
        let lives = &survey.lives;
        self.used_in.resize(function.vregs.len(), BlockId::NONE);
        for operand in (*function.insts)[within.insts.range()].iter().flat_map(|inst| function.operands_of(inst)) {
            if let Operand::Virtual(operand) = operand {
                self.used_in[lives.root(operand.vreg)] = within.header;
            }
        }
        for block in (within.header.0..within.after.0).map(BlockId) {
            let edges = function.blocks[block].edges.ids::<EdgeId>().map(|edge| &function.edges[edge]);
            for edge in edges.filter(|edge| (within.header..within.after).contains(&edge.to)) {
                for &arg in &function.values[edge.args.range()] {
                    self.used_in[lives.root(arg)] = within.header;
                }
            }
        }
        let constants =
            self.in_force.iter().map(|change| change.root).filter(|&root| lives.all[root].kind == Kind::Made);
        let live =
            subject.liveness.live_into_cycle(within.header, survey).map(|vreg| lives.root(vreg)).chain(constants);
        self.passing.clear();
        self.passing.extend(live.filter(|&root| plan.homes[root].is_some() && self.used_in[root] != within.header));
        self.passing.sort_unstable_by_key(|&root| ranked(lives.all[root].weight, root.0));
    }

    /// The home of the lightest web that passes through and whose register, outside `avoid`, meets a request.
    fn take_from_passing(
        &mut self,
        plan: &mut Plan,
        subject: Subject<'_>,
        within: Loop<'_>,
        request: &Request<'_>,
        avoid: Units,
    ) -> Option<Reg> {
        let Request { class, demanded, .. } = *request;
        let outside = |avoid: Units| {
            let suits =
                |home: Reg| class.members.contains(home) && subject.file.units(home) & (avoid | !class.units) == 0;
            self.passing.iter().rposition(|&other| plan.homes[other].is_some_and(suits))
        };
        let other = self.passing.remove(outside(avoid | demanded).or_else(|| outside(avoid))?);
        let reg = plan.homes[other]?;
        plan.taken.free(subject.file.units(reg), within.span);
        self.change(plan, within, other, None);
        Some(reg)
    }
}
