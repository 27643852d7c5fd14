//! The state that the parts of selection share.

use super::alias::Aliases;
use super::extension::Extensions;
use crate::environment::Environment;
use crate::error::{Fault, Result};
use crate::ir::{self, EdgeId, Op, Value};
use crate::mir::{self, MachineOp, Operand, Origin, VReg, VirtualInfo};
use crate::tables::{ClassId, Tables, Usage};
use rustc_hash::FxHashMap;
use std::ops::Range;
use tablesmith_mc::id::{IdVec, List};

/// What a leaf says. Leaves that say the same share a register.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Leaf {
    pub op: Op,
    pub ty: ir::Type,
    pub imm: i64,
    /// The operands that name its symbol or its slot.
    pub name: [Value; 2],
}

/// The memory that selection keeps from one function to the next.
#[derive(Default)]
pub(crate) struct Selection {
    pub(super) usage: IdVec<Value, Usage>,
    /// The register of each value that something has asked for.
    pub(super) vregs: IdVec<Value, Option<VReg>>,
    pub(super) aliases: Aliases,
    /// The registers of the leaves that one instruction makes.
    pub(super) constants: FxHashMap<Leaf, VReg>,
    /// Leaves that take more than one instruction, to be put before their user.
    pub(super) pending: Vec<(Value, VReg)>,
    /// The instructions of the function, last first.
    pub(super) reversed: Vec<mir::Inst>,
    pub(super) extensions: Extensions,
    /// For each address that steps, the addition that does so.
    pub(super) steps: FxHashMap<Value, Value>,
    /// The accesses that have those addresses.
    pub(super) stepped: Vec<Value>,
    /// Hears of each pattern that wins, for `explain`.
    #[cfg(feature = "inspect")]
    pub witness: Option<super::losses::Witness>,
}

/// The selection of one function.
pub(super) struct Selector<'a> {
    pub(super) source: &'a mut ir::Function,
    pub(super) output: &'a mut mir::Function,
    pub(super) target: &'a Tables,
    pub(super) environment: &'a Environment<'a>,
    pub(super) state: &'a mut Selection,
    /// The first edge of the current block.
    pub(super) edge: EdgeId,
    /// The instructions of the block that come before the current one.
    pub(super) earlier: List,
    /// Where the source has the current instruction.
    pub(super) at: u32,
}

impl Selector<'_> {
    #[inline]
    pub fn new_vreg(&mut self, class: ClassId) -> VReg {
        self.output.vregs.add(VirtualInfo { class, origin: Origin::Defined })
    }

    #[inline]
    pub fn class_of(&self, value: Value) -> Result<ClassId> {
        let ty = self.source.ty(value);
        self.target
            .home(ty)
            .ok_or_else(|| Fault::internal(self.at, "select", format_args!("no register holds a `{ty}`")))
    }

    /// The register that holds a value. Asking for it is what gets the value selected.
    #[inline(always)]
    pub fn vreg(&mut self, value: Value) -> Result<VReg> {
        if let Some(vreg) = self.state.vregs[value] {
            return Ok(vreg);
        }
        let op = self.source.insts[value].op;
        if op.is_leaf() {
            return self.leaf(value);
        } else if op == Op::Stepping {
            return self.vreg_of_base(value);
        }
        let vreg = self.new_vreg(self.class_of(value)?);
        self.state.vregs[value] = Some(vreg);
        Ok(vreg)
    }

    #[inline(never)]
    fn vreg_of_base(&mut self, stepping: Value) -> Result<VReg> {
        self.vreg(self.source.insts[stepping].args[0])
    }

    /// Places in the pool for the operands of one instruction. Finding those may make a constant, with its own.
    #[inline(always)]
    pub fn make_room(&mut self, count: usize) -> Range<usize> {
        let start = self.output.operands.len();
        self.output.operands.extend((0..count).map(|_| Operand::None));
        start..start + count
    }

    /// Adds an instruction after those that the current value has got so far.
    #[inline]
    pub fn append(&mut self, op: MachineOp, operands: impl IntoIterator<Item = Operand>) {
        let inst = self.output.make(op, operands, self.at);
        self.state.reversed.push(inst);
    }
}
