//! Puts the blocks in their final order, and makes jumps and labels explicit.

use super::exceptions::CallSite;
use crate::ir::module::GlobalId;
use crate::ir::{BlockId, EdgeId};
use crate::mir::{Destination, Exit, Flow, Function, Inst, Label, MachineOp, Operand};
use crate::tables::Tables;
use tablesmith_mc::id::IdVec;

/// A block that runs this much less often than the one before it goes to the end.
const COLD: f32 = 1.0 / 200.0;

#[derive(Clone, Copy)]
struct Link {
    /// Where a jump to the block really leads: past any empty blocks.
    destination: BlockId,
    next: Option<BlockId>,
    previous: Option<BlockId>,
    /// For an end of a chain, the other end.
    other_end: BlockId,
    /// How often it is entered other than from the block before.
    jumped_to: f32,
    is_reached: bool,
}

#[derive(Default)]
pub(crate) struct Ordering {
    /// The labels that jump tables and `blockaddress` refer to.
    pub tables: Vec<Vec<Label>>,
    pub addressed: Vec<(GlobalId, Label)>,
    pub call_sites: Vec<CallSite<Label>>,
    /// After the last instruction, if something needs that place.
    pub end: Option<Label>,
    links: IdVec<BlockId, Link>,
    edges: Vec<EdgeId>,
    order: Vec<BlockId>,
    output: Vec<Inst>,
    first_label: u32,
}

impl Ordering {
    /// Leaves the function's code in `function.insts`, from first to last.
    pub fn run(&mut self, function: &mut Function, target: &Tables) {
        super::tails::share_tails(function, target);
        self.first_label = function.labels;
        function.labels += function.blocks.len() as u32;
        self.skip_empty_blocks(function);
        self.chain(function);
        self.arrange(function);
        self.output.clear();
        self.call_sites.clear();
        let mut framed = Some(false);
        for position in 0..self.order.len() {
            let (block, data) = (self.order[position], function.blocks[self.order[position]]);
            if framed != Some(data.framed.0) {
                self.output.extend(&function.frame_rules[usize::from(data.framed.0)]);
            }
            if self.deserves_alignment(function, position) && target.object.loop_alignment > 1 {
                self.push(function, MachineOp::Align, Operand::Imm(target.object.loop_alignment.into()));
            }
            self.push(function, MachineOp::Label, Operand::label(self.label(block)));
            self.output.extend(function.insts_of(block));
            if data.exit == Exit::Jump && data.edges.len() == 2 {
                self.enclose_invoke(function, EdgeId(data.edges.start + 1));
            }
            framed = self.finish_block(function, target, block, self.order.get(position + 1).copied());
        }
        self.end = (!self.call_sites.is_empty() || !function.records.is_empty()).then(|| function.new_label());
        self.end.into_iter().for_each(|end| self.push(function, MachineOp::Label, Operand::label(end)));
        std::mem::swap(&mut *function.insts, &mut self.output);
        self.tables = function
            .tables
            .iter()
            .map(|table| table.iter().map(|&edge| self.edge_label(function, edge)).collect())
            .collect();
        let label = |&(symbol, destination): &(GlobalId, Destination)| match destination {
            Destination::Edge(edge) => (symbol, self.edge_label(function, edge)),
            Destination::Block(block) => (symbol, self.label(self.links[block].destination)),
        };
        self.addressed = function.addressed.iter().map(label).collect();
    }

    /// Puts labels round the last call so far, which may unwind along an edge.
    fn enclose_invoke(&mut self, function: &mut Function, unwind: EdgeId) {
        let (start, end, pad) = (function.new_label(), function.new_label(), self.edge_label(function, unwind));
        let mut calls = self
            .output
            .iter()
            .enumerate()
            .rev()
            .filter_map(|(index, inst)| if let Flow::Call(call) = inst.flow { Some((index, call)) } else { None });
        let Some((index, actions)) =
            calls.next().and_then(|(index, call)| Some((index, function.transfers[call as usize].pad?)))
        else {
            return;
        };
        self.output.insert(index, function.make(MachineOp::Label, [Operand::label(start)], self.output[index].at));
        self.push(function, MachineOp::Label, Operand::label(end));
        self.call_sites.push(CallSite { start, end, pad, actions });
    }

    fn label(&self, block: BlockId) -> Label {
        Label(self.first_label + block.0)
    }

    fn edge_label(&self, function: &Function, edge: EdgeId) -> Label {
        self.label(function.edges[edge].to)
    }

    fn push(&mut self, function: &mut Function, op: MachineOp, operand: Operand) {
        self.output.push(function.make(op, [operand], self.output.last().map_or(function.at, |last| last.at)));
    }

    fn skip_empty_blocks(&mut self, function: &mut Function) {
        self.links.clear();
        for block in function.blocks.ids() {
            self.links.add(Link {
                destination: block,
                next: None,
                previous: None,
                other_end: block,
                jumped_to: 0.0,
                is_reached: false,
            });
        }
        let is_empty =
            |block: BlockId| function.blocks[block].exit == Exit::Jump && function.blocks[block].insts.is_empty();
        for block in function.blocks.ids().skip(1) {
            // An empty loop must keep a block, so a long run of empty ones is not followed to its end.
            let mut onward = std::iter::successors(Some(block), |&block| {
                is_empty(block).then(|| function.edges[EdgeId(function.blocks[block].edges.start)].to)
            });
            if is_empty(block) {
                self.links[block].destination =
                    onward.by_ref().take(16).find(|&block| !is_empty(block)).unwrap_or(block);
            }
        }
        for edge in function.edges.iter_mut().filter(|edge| edge.from != BlockId::NONE) {
            edge.to = self.links[edge.to].destination;
        }
    }

    /// Whether a jump to the block is better replaced by a copy of it: a lone return, or the
    /// dispatch of an interpreter, whose copies the processor predicts separately.
    fn is_copied(function: &Function, block: BlockId) -> bool {
        let (data, insts) = (&function.blocks[block], function.insts_of(block));
        let is_dispatch = !data.edges.is_empty() && !function.addressed.is_empty() && !function.traits.optimize_size;
        data.exit == Exit::Other
            && insts.len() <= if is_dispatch { 12 } else { 1 }
            && insts.iter().all(|inst| inst.op != MachineOp::Label)
    }

    /// Makes the most frequent edges fall through (Pettis and Hansen, 1990).
    fn chain(&mut self, function: &Function) {
        self.edges.clear();
        self.links[BlockId::ENTRY].is_reached = true;
        for &(_, destination) in &function.addressed {
            if let Destination::Block(block) = destination {
                let block = self.links[block].destination;
                self.links[block].is_reached = true;
            }
        }
        for block in function.blocks.ids() {
            let data = &function.blocks[block];
            let is_kept = self.links[block].destination == block;
            for edge in data.edges.ids::<EdgeId>().filter(|_| is_kept) {
                let link = &mut self.links[function.edges[edge].to];
                (link.is_reached, link.jumped_to) = (true, link.jumped_to + function.edges[edge].frequency);
                let may_fall = data.exit == Exit::Branch || data.exit == Exit::Jump && edge.0 == data.edges.start;
                self.edges.extend(may_fall.then_some(edge));
            }
        }
        let priority = |&id: &EdgeId| {
            let (edge, exit) = (function.edges[id], function.blocks[function.edges[id].from].exit);
            let closes_loop =
                function.blocks[edge.to].heads.is_some() && edge.frequency > 0.2 * function.blocks[edge.to].frequency;
            // A back edge comes last, when it can only rotate a loop whose body is whole. Falling
            // through saves a jump a whole instruction, and a branch only its being taken.
            let weight = if closes_loop {
                0.0
            } else if exit == Exit::Jump {
                1.1
            } else {
                1.0
            };
            (!(weight * edge.frequency).to_bits(), id)
        };
        self.edges.sort_unstable_by_key(priority);
        for &id in &self.edges {
            let (from, to, frequency) = (function.edges[id].from, function.edges[id].to, function.edges[id].frequency);
            let is_cold = function.blocks[to].frequency < COLD * function.blocks[from].frequency;
            let (head, tail) = (self.links[from].other_end, self.links[to].other_end);
            if self.links[from].next.is_none() && self.links[to].previous.is_none() && head != to && !is_cold {
                (self.links[from].next, self.links[to].previous) = (Some(to), Some(from));
                (self.links[head].other_end, self.links[tail].other_end) = (tail, head);
                self.links[to].jumped_to -= frequency;
            }
        }
    }

    /// Orders the chains as their blocks were, with the cold ones last.
    fn arrange(&mut self, function: &Function) {
        let mut heads = Vec::new();
        for head in
            function.blocks.ids().filter(|&block| self.links[block].is_reached && self.links[block].previous.is_none())
        {
            let blocks = std::iter::successors(Some(head), |&block| self.links[block].next);
            let is_cold = head != BlockId::ENTRY && blocks.clone().all(|block| function.blocks[block].frequency < COLD);
            heads.push((is_cold, blocks.map(|block| function.blocks[block].rank).min(), head));
        }
        heads.sort_unstable();
        self.order.clear();
        for (.., head) in heads {
            self.order.extend(std::iter::successors(Some(head), |&block| self.links[block].next));
        }
    }

    /// Whether the block is where a hot loop starts again.
    fn deserves_alignment(&self, function: &Function, position: usize) -> bool {
        let (block, link) = (&function.blocks[self.order[position]], self.links[self.order[position]]);
        let is_loop_top = block.heads.is_some_and(|(_, is_innermost)| is_innermost);
        is_loop_top
            && !function.traits.optimize_size
            && block.frequency > 2.0
            && link.jumped_to > 0.75 * block.frequency
    }

    /// Writes the block's way out. Returns whether the frame is there at the end of what is written.
    fn finish_block(
        &mut self,
        function: &mut Function,
        target: &Tables,
        block: BlockId,
        next: Option<BlockId>,
    ) -> Option<bool> {
        let data = function.blocks[block];
        let to = |function: &Function, index: u32| function.edges[EdgeId(data.edges.start + index)].to;
        let onward = match data.exit {
            Exit::Other => return data.framed.1,
            Exit::Jump => to(function, 0),
            Exit::Branch => {
                let (mut taken, mut other) = (to(function, 0), to(function, 1));
                let likelihood = |index: u32| function.edges[EdgeId(data.edges.start + index)].frequency;
                let inverts = next == Some(taken) || next != Some(other) && likelihood(1) > likelihood(0);
                let last = self.output.len() - 1;
                let mut branch = self.output[last];
                if let MachineOp::Inst(opcode) = branch.op
                    && let Some(inverse) = target.instruction(opcode).inverse.filter(|_| inverts)
                {
                    (branch.op, taken, other) = (MachineOp::Inst(inverse), other, taken);
                }
                self.output[last] = branch;
                let operands = function.operands[branch.operands.range()].iter_mut();
                operands
                    .filter(|operand| matches!(operand, Operand::Edge(_)))
                    .for_each(|operand| *operand = Operand::label(self.label(taken)));
                other
            }
        };
        if next != Some(onward) && Self::is_copied(function, onward) {
            self.output.extend(function.insts_of(onward));
            return function.blocks[onward].framed.1;
        }
        if next != Some(onward) {
            self.push(function, MachineOp::Inst(target.jump), Operand::label(self.label(onward)));
        }
        data.framed.1
    }
}
