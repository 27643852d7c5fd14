//! Where each value is live, and where it is used next.
//!
//! Each block and each instruction is a *point*, and each point has two positions: inputs are read
//! at the first, and results are written at the second.

use crate::ir::{BlockId, EdgeId};
use crate::mir::{Function, MachineOp, Operand, Origin, VReg};
use crate::tables::{Constraint, Role, Tables};
use tablesmith_mc::id::{Groups, Id, IdVec};

/// The next use of a value that has none.
pub(super) const DEAD: u32 = u32::MAX;
/// The next use of a value that is used only after a back edge.
pub(super) const FAR: u32 = u32::MAX - 1;
const END: u32 = u32::MAX;

/// Positions from `start` up to `end`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    pub start: u32,
    pub end: u32,
}

pub(super) fn block_start(function: &Function, block: BlockId) -> u32 {
    match function.blocks.get(block.index()) {
        Some(data) => 2 * (data.insts.start + block.0),
        None => 2 * (function.insts.len() as u32 + block.0),
    }
}

#[inline]
pub(super) fn position(block: BlockId, inst: usize) -> u32 {
    2 * (inst as u32 + block.0 + 1)
}

#[derive(Clone, Copy)]
struct Value {
    block: BlockId,
    /// The first of the blocks that use it, in `users`.
    users: u32,
    /// The first of its segments, in `segments`.
    segments: u32,
    /// During the sweep, where the segment that is open ends, or 0.
    open_until: u32,
    next_use: u32,
}

#[derive(Default)]
pub(super) struct Liveness {
    pub edges_into: Groups<EdgeId>,
    /// The values that are live into each block, each with its next use.
    pub live_in: Groups<(VReg, u32)>,
    /// How often each value is written or read.
    pub weights: IdVec<VReg, f32>,
    values: IdVec<VReg, Value>,
    // Linked lists.
    users: Vec<(BlockId, u32)>,
    segments: Vec<(Segment, u32)>,
    found: Vec<(BlockId, VReg)>,
    marks: IdVec<BlockId, Option<VReg>>,
    pending: Vec<BlockId>,
}

#[inline]
pub(super) fn is_defined(function: &Function, vreg: VReg) -> bool {
    matches!(function.vregs[vreg].origin, Origin::Defined)
}

impl Liveness {
    pub fn segments_of(&self, vreg: VReg) -> impl Iterator<Item = Segment> {
        let link = |index: u32| self.segments.get(index as usize);
        std::iter::successors(link(self.values[vreg].segments), move |&&(_, next)| link(next))
            .map(|&(segment, _)| segment)
    }

    pub fn is_dead_param(&self, param: VReg) -> bool {
        self.values[param].next_use == FAR
    }

    /// Finds the live-in sets by walking back from each use, in time linear in their size.
    ///
    /// After `budget` steps, it leaves out each further value that is live in many blocks, and returns those.
    pub fn compute(&mut self, function: &Function, budget: usize) -> Vec<VReg> {
        const FEW_STEPS: usize = 64;
        let edges = function.blocks.iter().flat_map(|block| block.edges.ids::<EdgeId>());
        self.edges_into.fill(function.blocks.len(), edges.map(|edge| (function.edges[edge].to.index(), edge)));
        self.values.reset(
            function.vregs.len(),
            Value { block: BlockId::NONE, users: END, segments: END, open_until: 0, next_use: FAR },
        );
        self.users.clear();
        for block in function.blocks.ids() {
            function.values[function.blocks[block].params.range()]
                .iter()
                .for_each(|&param| self.values[param].block = block);
            for operand in function.insts_of(block).iter().flat_map(|inst| function.operands_of(inst)) {
                match *operand {
                    Operand::Virtual(operand) if operand.role == Role::Use => self.note_use(operand.vreg, block),
                    Operand::Virtual(operand) => self.values[operand.vreg].block = block,
                    _ => {}
                }
            }
            for edge in &(*function.edges)[function.blocks[block].edges.range()] {
                function.values[edge.args.range()].iter().for_each(|&arg| self.note_use(arg, block));
            }
        }
        self.marks.reset(function.blocks.len(), None);
        self.found.clear();
        let (mut steps, mut left_out) = (0, Vec::new());
        for vreg in self.values.ids() {
            let Value { block: home, mut users, .. } = self.values[vreg];
            let limit = budget.max(steps + FEW_STEPS);
            while let Some(&(user, next)) = self.users.get(users as usize) {
                self.pending.push(user);
                users = next;
            }
            while let Some(block) = self.pending.pop() {
                if block != home && self.marks[block].replace(vreg) != Some(vreg) {
                    steps += self.edges_into.of(block).len();
                    if steps > limit {
                        left_out.push(vreg);
                        self.pending.clear();
                        break;
                    }
                    self.found.push((block, vreg));
                    self.pending.extend(self.edges_into.of(block).iter().map(|&edge| function.edges[edge].from));
                }
            }
        }
        self.live_in.fill(function.blocks.len(), self.found.iter().map(|&(block, vreg)| (block.index(), (vreg, FAR))));
        left_out
    }

    /// Definitions come before uses, so a value without a block is a constant.
    #[inline]
    fn note_use(&mut self, vreg: VReg, block: BlockId) {
        let value = &mut self.values[vreg];
        if value.block != block
            && value.block != BlockId::NONE
            && self.users.get(value.users as usize).is_none_or(|last| last.0 != block)
        {
            let earlier = std::mem::replace(&mut value.users, self.users.len() as u32);
            self.users.push((block, earlier));
        }
    }

    /// Finds the segments, the weights and the next uses, from the last instruction to the first.
    pub fn sweep(&mut self, function: &mut Function, target: &Tables) {
        self.segments.clear();
        self.weights.reset(function.vregs.len(), 0.0);
        for block in function.blocks.ids().rev() {
            let data = function.blocks[block];
            let (start, end) = (block_start(function, block), position(block, data.insts.end as usize));
            for edge in &(*function.edges)[data.edges.range()] {
                self.live_in.of(edge.to).iter().for_each(|&(vreg, _)| self.values[vreg].open_until = end);
                for &arg in function.values[edge.args.range()].iter().filter(|&&arg| is_defined(function, arg)) {
                    (self.values[arg].open_until, self.values[arg].next_use) = (end, end);
                    self.weights[arg] += 0.25 * edge.frequency;
                }
            }
            for index in data.insts.range().rev() {
                let inst = (*function.insts)[index];
                let operands = &mut function.operands[inst.operands.range()];
                if matches!(inst.op, MachineOp::Inst(opcode) if target.instruction(opcode).commutable) {
                    self.tie_the_dying_input(operands);
                }
                self.step(operands, position(block, index), data.frequency);
            }
            for &param in &function.values[data.params.range()] {
                self.close(param, start);
            }
            for index in 0..self.live_in.of(block).len() {
                let vreg = self.live_in.of(block)[index].0;
                self.live_in.of_mut(block)[index].1 = self.values[vreg].next_use;
                self.close(vreg, start);
            }
        }
    }

    fn tie_the_dying_input(&self, operands: &mut [Operand]) {
        if let [_, Operand::Virtual(tied), Operand::Virtual(other), ..] = operands
            && self.values[tied.vreg].open_until != 0
            && self.values[other.vreg].open_until == 0
        {
            std::mem::swap(&mut tied.vreg, &mut other.vreg);
        }
    }

    #[inline]
    fn step(&mut self, operands: &mut [Operand], position: u32, frequency: f32) {
        let mut has_tie = false;
        for operand in operands.iter_mut() {
            let Operand::Virtual(operand) = operand else { continue };
            let value = &self.values[operand.vreg];
            let is_constant = value.block == BlockId::NONE;
            operand.next_use = if value.open_until != 0 || is_constant { value.next_use } else { DEAD };
            has_tie |= matches!(operand.constraint, Constraint::Tied(_));
            self.weights[operand.vreg] += frequency;
            match operand.role {
                Role::Use => {}
                Role::Def => self.close(operand.vreg, position + 1),
                Role::EarlyDef => self.close(operand.vreg, position),
            }
        }
        for operand in operands {
            let Operand::Virtual(operand @ crate::mir::Virtual { role: Role::Use, .. }) = operand else { continue };
            let value = &mut self.values[operand.vreg];
            value.next_use = position;
            if value.block != BlockId::NONE {
                // The other inputs cannot share a register with a result that starts as a copy.
                // Nor can what a runtime reads during a call share a slot with a pointer that it moves.
                let outlasts_tie = has_tie && !matches!(operand.constraint, Constraint::Tied(_))
                    || operand.constraint == Constraint::Slot;
                value.open_until = value.open_until.max(position + 1 + u32::from(outlasts_tie));
            }
        }
    }

    #[inline]
    fn close(&mut self, vreg: VReg, start: u32) {
        let value = &mut self.values[vreg];
        let end = std::mem::take(&mut value.open_until).max(start + 1);
        match self.segments.get_mut(value.segments as usize) {
            Some((later, _)) if later.start == end => later.start = start,
            _ => {
                let later = std::mem::replace(&mut value.segments, self.segments.len() as u32);
                self.segments.push((Segment { start, end }, later));
            }
        }
    }
}
