//! One machine instruction, and its operands.

use crate::ir::{EdgeId, SlotId, Symbol};
use crate::node::VReg;
use crate::tables::{ClassId, Constraint, Opcode, Reg, Role};
use tablesmith_isa::operand::{self, Label};
use tablesmith_mc::id::List;
use tablesmith_mc::unwind::Rule;

/// What an instruction does. The comments name its operands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MachineOp {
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
    /// Inline assembly, with its arguments.
    Assembly,
    /// Bytes. So many after it hold no label, and no return address.
    Shadow,
    /// Bytes. Exactly so many lie between the two.
    PatchStart,
    PatchEnd,
    /// Pads with no-ops to a multiple of its operand.
    Align,
    /// No instruction runs on into this place. Only a target with islands has these.
    DeadEnd,
    /// So many instructions after it are issued together, or are a branch with its delay slots.
    Bundle,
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
    /// A byte of a rule that only the description knows.
    CfaByte,
}

impl MachineOp {
    /// What it tells an unwinder of the register with a DWARF number, if it is such a rule.
    #[inline]
    pub fn rule(self, register: u16, offset: i64) -> Option<Rule> {
        match self {
            Self::CfaIs => Some(Rule::CfaIs(register, offset)),
            Self::CfaSaved => Some(Rule::Saved(register, offset)),
            Self::CfaRestored => Some(Rule::Restored(register)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Virtual {
    pub vreg: VReg,
    pub role: Role,
    pub constraint: Constraint,
    /// The position of the next use, and whether the value is dead afterwards, as the allocator finds them.
    pub next_use: u32,
    pub dies: bool,
}

// A plain tag is quicker to match on than one that hides in a symbol.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub(crate) enum Operand {
    None,
    Reg(Reg),
    Imm(i64),
    Virtual(Virtual),
    /// A slot and an offset into it, as the base of an address.
    Slot(SlotId, i32),
    Symbol(Symbol, i32),
    Edge(EdgeId),
    Label(Label),
}

impl Operand {
    pub fn virtual_reg(vreg: VReg, role: Role, constraint: Constraint) -> Self {
        Self::Virtual(Virtual { vreg, role, constraint, next_use: 0, dies: false })
    }

    #[inline]
    pub fn reg(&self) -> Option<Reg> {
        if let Self::Reg(reg) = *self { Some(reg) } else { None }
    }

    #[inline]
    pub fn imm(&self) -> Option<i64> {
        if let Self::Imm(imm) = *self { Some(imm) } else { None }
    }
}

impl From<Operand> for operand::Operand {
    #[inline]
    fn from(operand: Operand) -> Self {
        match operand {
            Operand::None => Self::None,
            Operand::Reg(reg) => Self::Reg(reg),
            Operand::Imm(imm) => Self::Imm(imm),
            Operand::Symbol(symbol, addend) => Self::Symbol(symbol, addend),
            Operand::Label(label) => Self::Label(label, 0),
            Operand::Slot(slot, _) => Self::Unplaced(slot.0),
            // No condition is asked about these two, and none is left when code is laid out.
            Operand::Virtual(_) | Operand::Edge(_) => Self::Unplaced(u32::MAX),
        }
    }
}

impl From<operand::Operand> for Operand {
    #[inline]
    fn from(operand: operand::Operand) -> Self {
        match operand {
            operand::Operand::None | operand::Operand::Unplaced(_) => Self::None,
            operand::Operand::Reg(reg) => Self::Reg(reg),
            operand::Operand::Imm(imm) => Self::Imm(imm),
            operand::Operand::Symbol(symbol, addend) => Self::Symbol(symbol, addend),
            operand::Operand::Label(label, _) => Self::Label(label),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Flow {
    Plain,
    /// With an index into `transfers`.
    Call(u32),
    TailCall(u32),
    /// With an index into `assemblies`.
    Assembly(u32),
    /// It makes this constant.
    Constant(VReg),
    // Only frame lowering makes these, and only for the scheduler.
    /// It leaves the function, whose results are in [`Traits::returned`](crate::ir::Traits).
    Return,
    /// It accesses a slot to which the program has no pointer.
    Private,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Inst {
    pub op: MachineOp,
    pub flow: Flow,
    pub operands: List,
    /// Where the source has it.
    pub at: u32,
}
