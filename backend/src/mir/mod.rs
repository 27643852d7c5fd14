//! Machine IR: the target's instructions, first on virtual registers and then on real ones.
//!
//! Blocks are numbered so that each loop is a run of them. Branches name edges rather than blocks,
//! so an edge can be redirected without finding its branch. Unconditional jumps are implicit until
//! the blocks are laid out.

mod print;
pub(crate) mod record;
pub(crate) mod template;

use crate::ir::cfg::Graph;
use crate::ir::module::GlobalId;
use crate::ir::{BlockId, EdgeId, Slot, SlotId, Symbol, Traits, Transfer};
use crate::tables::{ClassId, Constraint, Opcode, Reg, Role, Tables, Units};
pub(crate) use tablesmith_isa::operand::Label;
use tablesmith_mc::id::{IdVec, List};
use tablesmith_mc::ids;

ids! {
    pub VReg;
    pub(crate) InstId;
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub enum MachineOp {
    Inst(Opcode),
    /// Destination, source.
    Copy(ClassId),
    /// Register, slot.
    Spill(ClassId),
    Reload(ClassId),
    /// Destination, slot or base, offset.
    Address,
    /// Lowers the stack pointer to a register, touching each page on the way.
    ProbeDownTo,
    /// Defines the arguments.
    Entry,
    /// Uses the results.
    Return,
    HandlerReturn,
    Label,
    /// A call of a site that makes no instruction of its own.
    Site,
    /// Bytes. So many after it hold no label, and no return address.
    Shadow,
    /// Bytes. Exactly so many lie between the two.
    PatchStart,
    PatchEnd,
    /// Pads with no-ops to a multiple of its operand.
    Align,
    /// A macro that has been replaced by the instructions that its `operands` list.
    Expanded,
    // What the instruction before did to the frame.
    /// Bytes.
    Allocated,
    Freed,
    /// Register, offset from the stack pointer.
    Saved,
    Restored,
    /// The frame pointer is this far above the stack pointer.
    FrameSet,
    /// The frame pointer is no longer needed, and this much of what `enter` allocated is left.
    FrameLeft,
    // The same facts, as unwinders want them.
    /// Register, offset.
    CfaIs,
    /// Register, offset from the CFA.
    CfaSaved,
    CfaRestored,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Virtual {
    pub(crate) vreg: VReg,
    pub(crate) role: Role,
    pub(crate) constraint: Constraint,
    /// The position of the next use, as liveness finds it.
    pub(crate) next_use: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub enum Operand {
    None,
    Reg(Reg),
    Imm(i64),
    Virtual(Virtual),
    /// A slot and an offset into it, as the base of an address.
    Slot(SlotId, i32),
    Symbol(Symbol, i32),
    Edge(EdgeId),
    /// `reach` is the farthest that the label has seemed so far, which chooses the encoding.
    Label {
        label: Label,
        reach: i32,
    },
}

impl Operand {
    pub(crate) fn virtual_reg(vreg: VReg, role: Role, constraint: Constraint) -> Self {
        Self::Virtual(Virtual { vreg, role, constraint, next_use: 0 })
    }

    pub(crate) fn label(label: Label) -> Self {
        Self::Label { label, reach: 0 }
    }

    #[inline]
    pub fn reg(&self) -> Option<Reg> {
        if let Self::Reg(reg) = *self { Some(reg) } else { None }
    }

    /// An immediate, or the distance of a label.
    #[inline]
    pub fn imm(&self) -> Option<i64> {
        match *self {
            Self::Imm(imm) => Some(imm),
            Self::Label { reach, .. } => Some(reach.into()),
            _ => None,
        }
    }

    /// What an encoding's field takes: a register's number or an immediate. A relocation fills in the rest.
    #[inline]
    pub fn bits(&self, encodings: &[u16]) -> i64 {
        match *self {
            Self::Reg(reg) => encodings[usize::from(reg.0)].into(),
            Self::Imm(imm) => imm,
            _ => 0,
        }
    }

    /// What a transform takes: the same, or the distance of a label.
    #[inline]
    pub fn number(&self, encodings: &[u16]) -> i64 {
        self.imm().unwrap_or_else(|| self.bits(encodings))
    }

    #[inline]
    pub fn is_in(&self, set: &crate::tables::RegSet) -> bool {
        self.reg().is_some_and(|reg| set.contains(reg))
    }

    #[inline]
    pub fn fits(&self, accepts: impl Fn(i64) -> bool) -> bool {
        self.imm().is_some_and(accepts)
    }

    /// Whether it is a number that a field does not take.
    #[inline]
    pub fn exceeds(&self, accepts: impl Fn(i64) -> bool) -> bool {
        self.imm().is_some_and(|imm| !accepts(imm))
    }

    #[inline]
    pub fn is_symbol(&self) -> bool {
        matches!(self, Self::Symbol(..))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Flow {
    Plain,
    /// With an index into `transfers`.
    Call(u32),
    TailCall(u32),
    /// It makes this constant.
    Constant(VReg),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Inst {
    pub op: MachineOp,
    pub flow: Flow,
    pub operands: List,
    /// Where the source has it.
    pub at: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Exit {
    /// Along its first edge. Its last instruction may unwind along a second.
    Jump,
    /// Its last instruction takes the first edge, or falls to the second.
    Branch,
    /// Its last instruction takes any of its edges, or leaves the function.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub insts: List,
    pub params: List,
    pub edges: List,
    pub exit: Exit,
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
    pub recordings: Vec<crate::ir::site::Recording>,
    pub records: Vec<crate::mir::record::Entry<Label>>,
    /// How far the frame lowers the stack pointer, unless that varies.
    pub stack_size: Option<u64>,
    pub exceptions: crate::ir::exceptions::Exceptions,
    pub addressed: Vec<(GlobalId, Destination)>,
    pub constants: Vec<Vec<u8>>,
    pub tables: Vec<Vec<EdgeId>>,
    /// What tells an unwinder that the frame is not there, and that it is.
    pub frame_rules: [Vec<Inst>; 2],
    /// How many labels there are.
    pub labels: u32,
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

    /// The registers that an instruction destroys besides its results.
    #[inline]
    pub fn clobbers(&self, inst: &Inst, target: &Tables) -> Units {
        let own = if let MachineOp::Inst(opcode) = inst.op { target.instruction(opcode).clobbers } else { 0 };
        if let Flow::Call(transfer) = inst.flow { own | self.transfers[transfer as usize].clobbers } else { own }
    }

    /// Puts a block with these instructions on an edge.
    pub fn split_edge(&mut self, id: EdgeId, insts: List) -> BlockId {
        let (edge, block) = (self.edges[id], self.blocks.next_id());
        let edges = List::append(&mut self.edges, [Edge { from: block, ..edge }]);
        self.edges[id] = Edge { to: block, args: List::default(), ..edge };
        self.blocks.add(Block {
            insts,
            params: List::default(),
            edges,
            exit: Exit::Jump,
            frequency: edge.frequency,
            rank: self.blocks[edge.from].rank,
            heads: None,
            framed: (false, Some(false)),
        })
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
