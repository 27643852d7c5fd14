//! Writes the blocks out in their order, with the labels, jumps and padding that they need.

use super::comparisons::Comparisons;
use super::entries;
use super::placement::Placement;
use super::tails::Tails;
use crate::emit::compiled::CallSite;
use crate::ir::module::GlobalId;
use crate::ir::{BlockId, EdgeId};
use crate::mir::{Destination, Exit, Flow, Function, Inst, Label, MachineOp, Operand};
use crate::tables::Tables;
use tablesmith_mc::id::List;

/// A loop is aligned only if its header runs more often than this for each run of the function. One that is seldom
/// reached does not repay the padding.
const ALIGNED_FREQUENCY: f32 = 2.0;

/// Its top must also run on more than this share of the loop's turns.
const ALIGNED_SHARE: f32 = 0.5;

/// The most instructions of an interpreter's dispatch that are copied in place of a jump: room to fetch an opcode,
/// decode it and jump. Each handler gets a copy, so a longer one would swell the function.
const MAX_COPIED_DISPATCH: usize = 12;

/// The pass, with the memory that it reuses. Its public fields describe the latest function.
#[derive(Default)]
pub(crate) struct Ordering {
    /// The labels that jump tables and `blockaddress` refer to.
    pub tables: Vec<Vec<Label>>,
    pub addressed: Vec<(GlobalId, Label)>,
    pub call_sites: Vec<CallSite<Label>>,
    /// After the last instruction, if something needs that place.
    pub end: Option<Label>,
    /// Before the no-ops at its start, if it has any.
    pub patchable: Option<Label>,
    tails: Tails,
    placement: Placement,
    comparisons: Comparisons,
    output: Vec<Inst>,
    /// The label of the entry block. Those of the others follow it.
    first_label: u32,
}

impl Ordering {
    /// Leaves the function's code in `function.insts`, from first to last.
    pub fn run(&mut self, function: &mut Function, target: &Tables) {
        if !function.traits.keeps_tails_apart && !function.traits.is_unoptimized {
            self.tails.share(function, target);
        }
        self.placement.compute(function);
        // The scheduler takes the flags to be dead between blocks.
        if !target.flag_roles.is_empty() && target.scheduling.is_none() && !function.traits.is_unoptimized {
            self.comparisons.drop_needless(function, &self.placement, target);
        }
        self.first_label = function.labels;
        function.labels += function.blocks.len() as u32;
        self.write_blocks(function, target);
        self.end = None;
        if !self.call_sites.is_empty() || !function.records.is_empty() {
            let end = function.new_label();
            self.push(function, MachineOp::Label, Operand::Label(end));
            self.end = Some(end);
        }
        std::mem::swap(&mut *function.insts, &mut self.output);
        self.label_tables(function);
        if function.trace.is_on {
            function.trace.pads.extend(self.call_sites.iter().map(|site| (site.start, site.pad)));
        }
    }

    /// The labels that something other than an instruction refers to.
    pub fn named_labels(&self) -> impl Iterator<Item = Label> {
        let of_sites = self.call_sites.iter().flat_map(|site| [site.start, site.end, site.pad]);
        let addressed = self.addressed.iter().map(|&(_, label)| label);
        self.tables.iter().flatten().copied().chain(addressed).chain(of_sites).chain(self.end)
    }

    fn write_blocks(&mut self, function: &mut Function, target: &Tables) {
        self.output.clear();
        self.call_sites.clear();
        self.patchable = entries::write_start(function, target, &mut self.output);
        let guard = function.traits.safeguards.guard(target);
        let pads = function.traits.safeguards.pads(target);
        let padded = pads.map_or_else(Vec::new, |_| entries::reached_indirectly(function, &self.placement));
        // Whether the unwind rules so far say that the frame is there, unless they say that a part of it is.
        let mut framed = Some(false);
        for position in 0..self.placement.order.len() {
            let block = self.placement.order[position];
            let data = function.blocks[block];
            let (starts_framed, _) = data.framed;
            if framed != Some(starts_framed) {
                self.output.extend(&function.frame_rules[usize::from(starts_framed)]);
            }
            // The link is protected just where the whole frame is there.
            if let Some(guard) = guard.filter(|_| (framed == Some(true)) != starts_framed) {
                function.toggle_link(guard, function.at, &mut self.output);
            }
            if target.machine.object.loop_alignment > 1 && self.deserves_alignment(function, block) {
                self.push(function, MachineOp::Align, Operand::Imm(target.machine.object.loop_alignment.into()));
            }
            match pads.filter(|_| padded.binary_search(&block).is_ok()) {
                Some(pads) => {
                    let at = function.insts_of(block).first().map_or(function.at, |first| first.at);
                    let label = function.make(MachineOp::Label, [Operand::Label(self.label(block))], at);
                    entries::write_pad(function, target, pads, label, &mut self.output);
                }
                None => self.push(function, MachineOp::Label, Operand::Label(self.label(block))),
            }
            self.output.extend(function.insts_of(block));
            if data.exit == Exit::Jump && data.edges.len() == 2 {
                self.enclose_invoke(function, EdgeId(data.edges.start + 1));
            }
            let next = self.placement.order.get(position + 1).copied();
            let written = self.output.len();
            let last = self.finish_block(function, target, block, next);
            framed = function.blocks[last].framed.1;
            let has_jumped = self.output.len() > written
                && self.output.last().is_some_and(|inst| inst.op == MachineOp::Inst(target.machine.jump));
            if target.has_islands && (has_jumped || function.blocks[last].exit == Exit::Other) {
                self.push(function, MachineOp::DeadEnd, Operand::None);
            }
            if function.trace.is_on {
                let runs_on = !has_jumped && function.blocks[last].exit != Exit::Other;
                self.trace_block(function, block, next.filter(|_| !runs_on));
            }
        }
    }

    /// Tells the trace of the ways into and out of a block that no instruction shows.
    fn trace_block(&self, function: &mut Function, block: BlockId, not_run_into: Option<BlockId>) {
        function.trace.starts.push((self.label(block), block));
        function.trace.dead_ends.extend(not_run_into.map(|next| self.label(next)));
        let data = function.blocks[block];
        let jump = function.insts_of(block).iter().rfind(|inst| matches!(inst.op, MachineOp::Inst(_)));
        if let Some(&Inst { at, .. }) = jump.filter(|_| data.exit == Exit::Other) {
            for edge in data.edges.ids() {
                function.trace.destinations.push((at, self.edge_label(function, edge)));
            }
        }
    }

    /// Tells the trace that a copy of a block starts here, which defines its parameters anew.
    fn trace_copy(&mut self, function: &mut Function, target: &Tables, block: BlockId) {
        if target.scheduling.is_some() {
            function.trace.untracked.extend(&function.values[function.blocks[block].params.range()]);
            return;
        }
        let label = function.new_label();
        self.push(function, MachineOp::Label, Operand::Label(label));
        function.trace.starts.push((label, block));
        function.trace.copies.push(label);
    }

    fn label_tables(&mut self, function: &Function) {
        let labels = |table: &Vec<EdgeId>| table.iter().map(|&edge| self.edge_label(function, edge)).collect();
        self.tables = function.tables.iter().map(labels).collect();
        let label = |destination: Destination| match destination {
            Destination::Edge(edge) => self.edge_label(function, edge),
            Destination::Block(block) => self.label(self.placement.destination(block)),
        };
        self.addressed = function.addressed.iter().map(|&(symbol, destination)| (symbol, label(destination))).collect();
    }

    fn label(&self, block: BlockId) -> Label {
        Label(self.first_label + block.0)
    }

    fn edge_label(&self, function: &Function, edge: EdgeId) -> Label {
        self.label(function.edges[edge].to)
    }

    /// Appends an instruction, at the source position of the one before.
    fn push(&mut self, function: &mut Function, op: MachineOp, operand: Operand) {
        let at = self.output.last().map_or(function.at, |last| last.at);
        self.output.push(function.make(op, [operand], at));
    }

    /// Whether the block is where a hot innermost loop starts again.
    fn deserves_alignment(&self, function: &Function, block: BlockId) -> bool {
        let Some(header) = self.placement.loop_starting_at(block) else { return false };
        let header = &function.blocks[header];
        header.heads.is_some_and(|(_, is_innermost)| is_innermost)
            && !function.traits.optimize_size
            && header.frequency > ALIGNED_FREQUENCY
            && function.blocks[block].frequency > ALIGNED_SHARE * header.frequency
    }

    /// Puts labels round the last call so far, which may unwind along an edge.
    fn enclose_invoke(&mut self, function: &mut Function, unwind: EdgeId) {
        let start = function.new_label();
        let end = function.new_label();
        let last_call = self.output.iter().enumerate().rev().find_map(|(index, inst)| match inst.flow {
            Flow::Call(transfer) => Some((index, function.transfers[transfer as usize].pad)),
            Flow::Assembly(assembly) => {
                Some((index, function.assemblies[assembly as usize].unwinds.map(|(pad, _)| pad)))
            }
            _ => None,
        });
        let Some((index, Some(actions))) = last_call else { return };
        let before_call = function.make(MachineOp::Label, [Operand::Label(start)], self.output[index].at);
        self.output.insert(index, before_call);
        self.push(function, MachineOp::Label, Operand::Label(end));
        self.call_sites.push(CallSite { start, end, pad: self.edge_label(function, unwind), actions });
    }

    /// Writes a block's way out. Returns the block whose code now ends the output: itself, or one that was copied.
    fn finish_block(
        &mut self,
        function: &mut Function,
        target: &Tables,
        block: BlockId,
        next: Option<BlockId>,
    ) -> BlockId {
        let edges = function.blocks[block].edges;
        let onward = match function.blocks[block].exit {
            Exit::Other => return block,
            Exit::Jump => function.edges[EdgeId(edges.start)].to,
            Exit::Fork => self.aim_labels(function, block),
            Exit::Branch => self.aim_branch(function, target, edges, next),
        };
        if next == Some(onward) {
            return block;
        }
        if is_copied(function, onward) {
            if function.trace.is_on {
                self.trace_copy(function, target, onward);
            }
            self.output.extend(function.insts_of(onward));
            return onward;
        }
        let jump = MachineOp::Inst(target.machine.jump);
        self.output.push(function.make(jump, [Operand::Label(self.label(onward))], function.blocks[block].ends_at));
        block
    }

    /// Gives the assembly that ends a block its labels. Returns where control goes when it takes none.
    fn aim_labels(&self, function: &mut Function, block: BlockId) -> BlockId {
        let data = function.blocks[block];
        for inst in data.insts.range() {
            for index in (*function.insts)[inst].operands.range() {
                if let Operand::Edge(edge) = function.operands[index] {
                    function.operands[index] = Operand::Label(self.edge_label(function, edge));
                }
            }
        }
        function.edges[EdgeId(data.edges.start)].to
    }

    /// Gives the branch that ends the output its label. Returns where control goes when it is not taken.
    fn aim_branch(&mut self, function: &mut Function, target: &Tables, edges: List, next: Option<BlockId>) -> BlockId {
        let mut taken = function.edges[EdgeId(edges.start)];
        let mut untaken = function.edges[EdgeId(edges.start + 1)];
        // Where neither way falls through, the branch takes the likelier, and the rarer pays for the jump after it.
        let is_better_inverted =
            next == Some(taken.to) || next != Some(untaken.to) && untaken.frequency > taken.frequency;
        let branch = self.output.len() - 1;
        if is_better_inverted
            && let MachineOp::Inst(opcode) = self.output[branch].op
            && let Some(inverse) = target.instruction(opcode).inverse
        {
            self.output[branch].op = MachineOp::Inst(inverse);
            std::mem::swap(&mut taken, &mut untaken);
        }
        for operand in &mut function.operands[self.output[branch].operands.range()] {
            if let Operand::Edge(_) = operand {
                *operand = Operand::Label(self.label(taken.to));
            }
        }
        untaken.to
    }
}

/// Whether a jump to the block is better replaced by a copy of it.
///
/// That is so for a lone return, and for the dispatch of an interpreter, whose copies the processor predicts
/// separately. A block with a label in it cannot be there twice, and assembly may have one.
fn is_copied(function: &Function, block: BlockId) -> bool {
    let data = &function.blocks[block];
    let is_dispatch = !data.edges.is_empty() && !function.addressed.is_empty() && !function.traits.optimize_size;
    let longest = if is_dispatch { MAX_COPIED_DISPATCH } else { 1 };
    data.exit == Exit::Other
        && data.insts.len() <= longest
        && function.insts_of(block).iter().all(|inst| !matches!(inst.op, MachineOp::Label | MachineOp::Assembly))
}
