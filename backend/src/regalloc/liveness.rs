//! Where each value is live, and where it is used next.
//!
//! [`Liveness::compute`] finds what is live into each block. [`Liveness::sweep`] refines that to positions.

use super::position::{DEAD, FAR, Segment, block_end, block_start, position};
use crate::ir::{BlockId, EdgeId};
use crate::mir::{Function, MachineOp, Operand, Origin, VReg};
use crate::tables::{Constraint, Role, Tables};
use tablesmith_mc::id::{Groups, Id, IdVec};

/// The steps that each value may take once the budget is spent, so that values with short lives are never parked.
const FEW_STEPS: usize = 64;

/// What an argument of an edge counts beside an operand. It mostly joins its parameter's web, and then needs no move.
const ARGUMENT_WEIGHT: f32 = 0.25;

/// The index that ends a linked list.
const END: u32 = u32::MAX;

/// An item of a linked list. The lists of all values share one vector.
#[derive(Clone, Copy)]
struct Node<T> {
    item: T,
    next: u32,
}

/// A value that is live into a block.
#[derive(Clone, Copy)]
pub(super) struct LiveIn {
    pub vreg: VReg,
    pub next_use: u32,
}

#[derive(Clone, Copy)]
struct Value {
    /// The block that defines it, or `NONE` for a constant or an undefined value.
    block: BlockId,
    /// The list of the other blocks that use it.
    users: u32,
    /// The list of its segments, from the earliest.
    segments: u32,
    /// During the sweep, where its open segment ends, or 0 where it is not live.
    open_until: u32,
    /// During the sweep, the earliest of the uses that have been passed.
    next_use: u32,
}

impl Value {
    const UNSEEN: Self = Self { block: BlockId::NONE, users: END, segments: END, open_until: 0, next_use: FAR };

    #[inline]
    fn is_live(&self) -> bool {
        self.open_until != 0
    }
}

#[derive(Default)]
pub(super) struct Liveness {
    pub edges_into: Groups<EdgeId>,
    /// For each block, in the order of the values' numbers. Its own parameters are not among them.
    pub live_in: Groups<LiveIn>,
    /// How often each value is written or read.
    pub weights: IdVec<VReg, f32>,
    values: IdVec<VReg, Value>,
    users: Vec<Node<BlockId>>,
    segments: Vec<Node<Segment>>,
    /// `live_in`, before it is grouped.
    found: Vec<(BlockId, VReg)>,
    /// The latest value that was found live into each block.
    marks: IdVec<BlockId, Option<VReg>>,
    pending: Vec<BlockId>,
}

/// Whether code defines the value, which is thus neither a constant nor undefined.
#[inline]
pub(super) fn is_defined(function: &Function, vreg: VReg) -> bool {
    matches!(function.vregs[vreg].origin, Origin::Defined)
}

impl Liveness {
    /// After the sweep, where a value is live, from the earliest segment.
    pub fn segments_of(&self, vreg: VReg) -> impl Iterator<Item = Segment> {
        let node = |index: u32| self.segments.get(index as usize);
        std::iter::successors(node(self.values[vreg].segments), move |last| node(last.next)).map(|node| node.item)
    }

    /// After the sweep, whether nothing reads a parameter.
    pub fn is_dead_param(&self, param: VReg) -> bool {
        self.values[param].next_use == FAR
    }

    /// Finds the live-in sets by walking back from each use, in time linear in their size.
    ///
    /// After `budget` steps, it gives up on each further value that is live in many blocks, and returns those. The
    /// sets are complete only if it returns none.
    pub fn compute(&mut self, function: &Function, budget: usize) -> Vec<VReg> {
        let edges = function.blocks.iter().flat_map(|block| block.edges.ids::<EdgeId>());
        self.edges_into.fill(function.blocks.len(), edges.map(|edge| (function.edges[edge].to.index(), edge)));
        self.find_users(function);
        self.marks.reset(function.blocks.len(), None);
        self.found.clear();
        let mut steps = 0;
        let mut left_out = Vec::new();
        for vreg in self.values.ids() {
            if self.values[vreg].users == END {
                continue;
            }
            let limit = budget.max(steps + FEW_STEPS);
            steps = self.walk_back(function, vreg, steps, limit);
            if steps > limit {
                left_out.push(vreg);
            }
        }
        let found = self.found.iter().map(|&(block, vreg)| (block.index(), LiveIn { vreg, next_use: FAR }));
        self.live_in.fill(function.blocks.len(), found);
        left_out
    }

    /// Finds the block that defines each value, and the others that use it.
    fn find_users(&mut self, function: &Function) {
        self.values.reset(function.vregs.len(), Value::UNSEEN);
        self.users.clear();
        for block in function.blocks.ids() {
            let data = &function.blocks[block];
            for &param in &function.values[data.params.range()] {
                self.values[param].block = block;
            }
            for inst in function.insts_of(block) {
                for operand in function.operands_of(inst) {
                    match *operand {
                        Operand::Virtual(operand) if operand.role == Role::Use => self.note_use(operand.vreg, block),
                        Operand::Virtual(operand) => self.values[operand.vreg].block = block,
                        _ => {}
                    }
                }
            }
            for edge in data.edges.ids::<EdgeId>() {
                for &arg in &function.values[function.edges[edge].args.range()] {
                    self.note_use(arg, block);
                }
            }
        }
    }

    #[inline]
    fn note_use(&mut self, vreg: VReg, block: BlockId) {
        let value = &mut self.values[vreg];
        // Definitions come before uses, so a value that has no block yet never gets one.
        let is_from_elsewhere = value.block != block && value.block != BlockId::NONE;
        if is_from_elsewhere && self.users.get(value.users as usize).is_none_or(|latest| latest.item != block) {
            let next = std::mem::replace(&mut value.users, self.users.len() as u32);
            self.users.push(Node { item: block, next });
        }
    }

    /// Finds a value live into each block between its uses and its definition.
    ///
    /// Each edge counts as a step. It returns the new count, and stops once that is over the limit.
    #[inline]
    fn walk_back(&mut self, function: &Function, vreg: VReg, mut steps: usize, limit: usize) -> usize {
        let Value { block: defining, mut users, .. } = self.values[vreg];
        self.pending.clear();
        while let Some(user) = self.users.get(users as usize) {
            self.pending.push(user.item);
            users = user.next;
        }
        while let Some(block) = self.pending.pop() {
            if block == defining || self.marks[block] == Some(vreg) {
                continue;
            }
            self.marks[block] = Some(vreg);
            let edges = self.edges_into.of(block);
            steps += edges.len();
            if steps > limit {
                break;
            }
            self.found.push((block, vreg));
            self.pending.extend(edges.iter().map(|&edge| function.edges[edge].from));
        }
        steps
    }

    /// Finds the segments, the weights and the next uses, from the last instruction to the first.
    ///
    /// It writes each operand's next use into the function, and may swap the inputs of a commutable instruction.
    pub fn sweep(&mut self, function: &mut Function, target: &Tables) {
        self.segments.clear();
        self.weights.reset(function.vregs.len(), 0.0);
        for block in function.blocks.ids().rev() {
            let data = function.blocks[block];
            self.open_live_out(function, block);
            for index in data.insts.range().rev() {
                let inst = (*function.insts)[index];
                let operands = &mut function.operands[inst.operands.range()];
                if matches!(inst.op, MachineOp::Inst(opcode) if target.instruction(opcode).commutable) {
                    self.put_dying_input_first(operands);
                }
                self.step(operands, position(block, index), data.frequency);
            }
            self.close_live_in(function, block);
        }
    }

    /// Opens a segment for each value that is live at the end of a block.
    fn open_live_out(&mut self, function: &Function, block: BlockId) {
        let end = block_end(function, block);
        for edge in function.blocks[block].edges.ids::<EdgeId>() {
            let edge = &function.edges[edge];
            for live in self.live_in.of(edge.to) {
                self.values[live.vreg].open_until = end;
            }
            for &arg in function.values[edge.args.range()].iter().filter(|&&arg| is_defined(function, arg)) {
                self.values[arg].open_until = end;
                self.values[arg].next_use = end;
                self.weights[arg] += ARGUMENT_WEIGHT * edge.frequency;
            }
        }
    }

    /// Closes the segments that are still open at the start of a block.
    fn close_live_in(&mut self, function: &Function, block: BlockId) {
        let start = block_start(function, block);
        for &param in &function.values[function.blocks[block].params.range()] {
            self.close(param, start);
        }
        for index in 0..self.live_in.of(block).len() {
            let live = &mut self.live_in.of_mut(block)[index];
            let vreg = live.vreg;
            live.next_use = self.values[vreg].next_use;
            self.close(vreg, start);
        }
    }

    /// A result that is tied to the first input can then take its register without a copy.
    fn put_dying_input_first(&self, operands: &mut [Operand]) {
        if let [_, Operand::Virtual(first), Operand::Virtual(second), ..] = operands
            && self.values[first.vreg].is_live()
            && !self.values[second.vreg].is_live()
        {
            std::mem::swap(&mut first.vreg, &mut second.vreg);
        }
    }

    /// Passes one instruction: its results are not live before it, and its inputs are.
    #[inline]
    fn step(&mut self, operands: &mut [Operand], position: u32, frequency: f32) {
        let mut has_tie = false;
        for operand in operands.iter_mut() {
            let Operand::Virtual(operand) = operand else { continue };
            let value = &self.values[operand.vreg];
            let is_constant = value.block == BlockId::NONE;
            operand.next_use = if value.is_live() || is_constant { value.next_use } else { DEAD };
            has_tie |= matches!(operand.constraint, Constraint::Tied(_));
            self.weights[operand.vreg] += frequency;
            match operand.role {
                Role::Use => {}
                Role::Def => self.close(operand.vreg, position + 1),
                Role::EarlyDef => self.close(operand.vreg, position),
            }
        }
        for operand in operands {
            let Operand::Virtual(operand) = operand else { continue };
            if operand.role != Role::Use {
                continue;
            }
            let value = &mut self.values[operand.vreg];
            value.next_use = position;
            if value.block != BlockId::NONE {
                let overlaps_results = match operand.constraint {
                    Constraint::Tied(_) => false,
                    // What a runtime reads during a call cannot share a slot with a pointer that it moves.
                    Constraint::Slot => true,
                    // The other inputs cannot share a register with a result that starts as a copy.
                    _ => has_tie,
                };
                value.open_until = value.open_until.max(position + 1 + u32::from(overlaps_results));
            }
        }
    }

    /// Gives a value's open segment its start. A result that nothing reads still takes one position.
    #[inline]
    fn close(&mut self, vreg: VReg, start: u32) {
        let value = &mut self.values[vreg];
        let end = std::mem::take(&mut value.open_until).max(start + 1);
        match self.segments.get_mut(value.segments as usize) {
            Some(later) if later.item.start == end => later.item.start = start,
            _ => {
                let next = std::mem::replace(&mut value.segments, self.segments.len() as u32);
                self.segments.push(Node { item: Segment { start, end }, next });
            }
        }
    }
}
