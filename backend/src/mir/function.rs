//! A function of machine instructions: its blocks, its edges and the pools that they point into.

use super::inst::{Flow, Inst, MachineOp, Operand, Virtual};
use super::record::Entry;
use super::trace::Trace;
use crate::ir::cfg::Graph;
use crate::ir::exceptions::Exceptions;
use crate::ir::inline::Assembly;
use crate::ir::module::GlobalId;
use crate::ir::site::Recording;
use crate::ir::{BlockId, EdgeId, Slot, SlotId, Traits, Transfer};
use crate::node::VReg;
use crate::tables::{ClassId, ReturnGuard, Tables, Units};
use tablesmith_isa::operand::Label;
use tablesmith_mc::id::{IdVec, List};
use tablesmith_mc::ids;

ids! {
    pub(crate) InstId;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Exit {
    /// Along its first edge. Its last instruction may unwind along a second.
    Jump,
    /// Its last instruction takes the first edge, or falls to the second.
    Branch,
    /// It ends in inline assembly, which takes any edge but the first, or falls to that.
    Fork,
    /// Its last instruction takes any of its edges, or leaves the function.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub insts: List,
    pub params: List,
    pub edges: List,
    pub exit: Exit,
    /// Where the source has its way out.
    pub ends_at: u32,
    pub frequency: f32,
    /// Its number, or for a block that was added later, that of the block that it belongs after.
    pub rank: u32,
    /// For the header of a loop, the block after the loop, and whether no loop is inside.
    pub heads: Option<(BlockId, bool)>,
    /// Whether the frame is there at its start, and at its end.
    pub framed: (bool, Option<bool>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    /// `NONE` for an edge that no block has.
    pub from: BlockId,
    pub to: BlockId,
    pub args: List,
    pub frequency: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Origin {
    /// An instruction or a parameter defines it.
    Defined,
    /// No code defines it. This instruction makes it wherever a register must hold it.
    Constant(Inst),
    Undefined,
    /// It is another name for this one, which is no alias. Operands may have it until the allocator has seen them.
    Alias(VReg),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct VirtualInfo {
    pub class: ClassId,
    pub origin: Origin,
}

/// What the address of a block leads to.
#[derive(Clone, Copy)]
pub(crate) enum Destination {
    Edge(EdgeId),
    Block(BlockId),
}

#[derive(Default)]
pub(crate) struct Function {
    pub at: u32,
    pub traits: Traits,
    pub convention: usize,
    pub insts: IdVec<InstId, Inst>,
    pub blocks: IdVec<BlockId, Block>,
    pub edges: IdVec<EdgeId, Edge>,
    pub vregs: IdVec<VReg, VirtualInfo>,
    pub slots: IdVec<SlotId, Slot>,
    pub transfers: Vec<Transfer>,
    pub recordings: Vec<Recording>,
    pub assemblies: Vec<Assembly>,
    pub records: Vec<Entry<Label>>,
    /// How far the frame lowers the stack pointer, unless that varies.
    pub stack_size: Option<u64>,
    /// The size of the part of the frame that does not vary.
    pub least_stack_size: u64,
    pub exceptions: Exceptions,
    pub addressed: Vec<(GlobalId, Destination)>,
    pub constants: Vec<Vec<u8>>,
    pub tables: Vec<Vec<EdgeId>>,
    /// What tells an unwinder that the frame is not there, and that it is.
    pub frame_rules: [Vec<Inst>; 2],
    /// How many labels there are.
    pub labels: u32,
    pub trace: Trace,
    // The pools that lists point into.
    pub operands: Vec<Operand>,
    pub values: Vec<VReg>,
}

impl Function {
    /// An instruction that is in no block yet.
    #[inline]
    pub fn make(&mut self, op: MachineOp, operands: impl IntoIterator<Item = Operand>, at: u32) -> Inst {
        Inst { op, flow: Flow::Plain, operands: List::append(&mut self.operands, operands), at }
    }

    #[inline]
    pub fn operands_of(&self, inst: &Inst) -> &[Operand] {
        &self.operands[inst.operands.range()]
    }

    #[inline]
    pub fn insts_of(&self, block: BlockId) -> &[Inst] {
        &(*self.insts)[self.blocks[block].insts.range()]
    }

    /// The register that another name stands for, or else the register itself.
    pub fn resolve(&self, vreg: VReg) -> VReg {
        if let Origin::Alias(behind) = self.vregs[vreg].origin { behind } else { vreg }
    }

    /// A copy of the pool of operands in which none names an alias.
    pub fn resolved_operands(&self) -> Vec<Operand> {
        let resolve = |operand: &Operand| match *operand {
            Operand::Virtual(value) => Operand::Virtual(Virtual { vreg: self.resolve(value.vreg), ..value }),
            other => other,
        };
        self.operands.iter().map(resolve).collect()
    }

    /// The registers that an instruction destroys besides its results.
    #[inline]
    pub fn clobbers(&self, inst: &Inst, target: &Tables) -> Units {
        let own = if let MachineOp::Inst(opcode) = inst.op { target.instruction(opcode).clobbers } else { 0 };
        match inst.flow {
            Flow::Call(transfer) => own | self.transfers[transfer as usize].clobbers,
            Flow::Assembly(assembly) => self.assemblies[assembly as usize].destroys(),
            _ => own,
        }
    }

    /// Puts a block with these instructions on an edge.
    pub fn split_edge(&mut self, id: EdgeId, insts: List) -> BlockId {
        let edge = self.edges[id];
        let block = self.blocks.next_id();
        let edges = List::append(&mut self.edges, [Edge { from: block, ..edge }]);
        self.edges[id] = Edge { to: block, args: List::default(), ..edge };
        self.blocks.add(Block {
            insts,
            params: List::default(),
            edges,
            exit: Exit::Jump,
            ends_at: self.blocks[edge.from].ends_at,
            frequency: edge.frequency,
            rank: self.blocks[edge.from].rank,
            heads: None,
            framed: (false, Some(false)),
        })
    }

    /// Appends what tells an unwinder that the link is protected from here on, or that it no longer is.
    pub fn toggle_link(&mut self, guard: &ReturnGuard, at: u32, output: &mut Vec<Inst>) {
        if self.traits.unwind_table {
            let bytes = guard.unwind_toggle.iter();
            output.extend(bytes.map(|&byte| self.make(MachineOp::CfaByte, [Operand::Imm(byte.into())], at)));
        }
    }

    pub fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }
}

impl Graph for Function {
    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    fn edges_of(&self, block: BlockId) -> List {
        self.blocks[block].edges
    }

    fn destination(&self, edge: EdgeId) -> BlockId {
        self.edges[edge].to
    }
}
