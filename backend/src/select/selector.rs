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

/// Few instructions have more.
const USUAL_OPERANDS: usize = 6;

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
        self.usual_vreg(value).map_or_else(|| self.rare_vreg(value), Ok)
    }

    /// The same, unless the value is a leaf or a stepping address, or no class holds it.
    #[inline(always)]
    pub fn usual_vreg(&mut self, value: Value) -> Option<VReg> {
        let own = &mut self.state.vregs[value];
        if own.is_none() {
            let inst = &self.source.insts[value];
            if inst.op.is_leaf() || inst.op == Op::Stepping {
                return None;
            }
            let class = self.target.home(inst.ty)?;
            *own = Some(self.output.vregs.add(VirtualInfo { class, origin: Origin::Defined }));
        }
        *own
    }

    #[inline(never)]
    fn rare_vreg(&mut self, value: Value) -> Result<VReg> {
        let inst = &self.source.insts[value];
        match inst.op {
            Op::Stepping => self.vreg(inst.args[0]),
            // Of any other, this reports that no class holds it.
            _ => self.leaf(value),
        }
    }

    /// Places in the pool for the operands of one instruction. Finding those may make a constant, with its own.
    #[inline(always)]
    pub fn make_room(&mut self, count: usize) -> Range<usize> {
        let start = self.output.operands.len();
        // A fixed number takes no loop, whose end would be hard to predict.
        self.output.operands.extend((0..USUAL_OPERANDS).map(|_| Operand::None));
        if count <= USUAL_OPERANDS {
            self.output.operands.truncate(start + count);
        } else {
            self.output.operands.resize(start + count, Operand::None);
        }
        start..start + count
    }

    /// Adds an instruction after those that the current value has got so far.
    #[inline]
    pub fn append(&mut self, op: MachineOp, operands: impl IntoIterator<Item = Operand>) {
        let inst = self.output.make(op, operands, self.at);
        self.state.reversed.push(inst);
    }
}
