//! What the generated matcher may ask about a function.

use crate::node::{Inst, Symbol, VReg, Value};
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::op::Op;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::reach::Reach;
use tablesmith_isa::register::Reg;
use tablesmith_isa::types::Type;
use tablesmith_mc::id::IdVec;

/// What a name in a pattern stands for.
// A plain tag is quicker to match on than one that hides in a symbol.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub enum Bound {
    None,
    Value(Value),
    Imm(i64),
    Reg(Reg),
    Symbol(Symbol, i32),
    /// The block that a conditional branch leads to.
    Target,
}

impl From<Bound> for Operand {
    #[inline]
    fn from(bound: Bound) -> Self {
        match bound {
            Bound::None | Bound::Target => Self::None,
            Bound::Value(value) => Self::Unplaced(value.0),
            Bound::Imm(imm) => Self::Imm(imm),
            Bound::Reg(reg) => Self::Reg(reg),
            Bound::Symbol(symbol, addend) => Self::Symbol(symbol, addend),
        }
    }
}

impl From<Operand> for Bound {
    #[inline]
    fn from(operand: Operand) -> Self {
        match operand {
            Operand::Imm(imm) => Self::Imm(imm),
            Operand::Reg(reg) => Self::Reg(reg),
            Operand::Symbol(symbol, addend) => Self::Symbol(symbol, addend),
            // A pattern has no labels, and makes nothing of a value.
            Operand::None | Operand::Label(..) | Operand::Unplaced(_) => Self::None,
        }
    }
}

/// What the names of a pattern stand for. The generator refuses a pattern that has more.
pub type Bindings = [Bound; 16];

/// Where a value stands, and how often it is used.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub uses: u32,
    /// The place of its block in the order.
    pub block: u32,
    /// Equal for two instructions if no effect and no branch lies between them.
    pub epoch: u32,
}

pub struct Matcher<'a> {
    pub(crate) insts: &'a IdVec<Value, Inst>,
    pub(crate) usage: &'a IdVec<Value, Usage>,
    /// The registers of the values that some user has already asked for.
    pub(crate) vregs: &'a IdVec<Value, Option<VReg>>,
    /// All the ways in which code may reach a symbol plus an offset.
    pub(crate) reach: &'a dyn Fn(Symbol, i64) -> Reach,
    /// That of the value which is being selected.
    pub(crate) root: Usage,
    pub(crate) features: FeatureSet,
}

/// What a value looks like when a pattern may not look into it.
const OPAQUE: Op = Op::Param;

impl Matcher<'_> {
    /// Whether the function has all of some features.
    #[inline]
    pub fn has(&self, needs: FeatureSet) -> bool {
        self.features.has_all(needs)
    }

    #[inline]
    pub fn op(&self, value: Value) -> Op {
        self.insts[value].op
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.insts[value].ty
    }

    #[inline]
    pub fn arg(&self, value: Value, index: usize) -> Value {
        self.insts[value].args[index]
    }

    /// The operation of an operand, if the root may compute it itself.
    ///
    /// Tests fold into every user. Anything else folds into its only user in the same block, and a
    /// load only if memory stays as it is in between.
    #[inline]
    pub fn fold(&self, value: Value) -> Op {
        let inst = &self.insts[value];
        let Some(usage) = self.usage.get(value.0 as usize) else { return OPAQUE };
        let folds = match inst.op {
            Op::Load => usage.uses == 1 && usage.epoch == self.root.epoch && !inst.volatile,
            // The scalar is there in any case.
            Op::Splat => true,
            // Users are selected last first. Unless one has needed it whole, each may extend for itself.
            Op::Zext | Op::Sext if usage.uses > 1 => usage.block == self.root.block && self.vregs[value].is_none(),
            // It is worth it only if something wants the sum in a register.
            Op::Stepping => self.vregs[Value(inst.imm as u32)].is_some(),
            op => op.is_test() || usage.uses == 1 && usage.block == self.root.block && !op.has_effect(),
        };
        if folds { inst.op } else { OPAQUE }
    }

    /// Like [`Self::fold`], within an address. Adding a constant keeps no more values alive, so it
    /// folds from anywhere; other arithmetic folds into every user in its block.
    #[inline]
    pub fn fold_address(&self, value: Value) -> Op {
        let inst = &self.insts[value];
        let folds = match inst.op {
            Op::Add | Op::Shl if self.constant(inst.args[1]).is_some() => true,
            Op::Load | Op::Stepping => false,
            // Users are selected last first. A sum that one of them needs whole serves the others too.
            Op::Add if self.vregs[value].is_some() => false,
            _ => self.usage.get(value.0 as usize).is_some_and(|usage| usage.block == self.root.block),
        };
        if folds { inst.op } else { OPAQUE }
    }

    /// Whether two values are one, as two leaves with the same contents are.
    #[inline]
    pub fn same(&self, a: Value, b: Value) -> bool {
        a == b || self.insts[a].is_same_leaf(&self.insts[b])
    }

    /// Which of the target's own operations a value is.
    pub fn intrinsic(&self, value: Value) -> i64 {
        self.insts[value].imm
    }

    #[inline]
    pub fn constant(&self, value: Value) -> Option<i64> {
        self.insts[value].as_const()
    }

    /// The symbol that a value is the address of, if it is reached in one of these ways.
    #[inline]
    pub fn symbol(&self, value: Value, ways: u8) -> Option<Bound> {
        let inst = &self.insts[value];
        let is_reached = inst.op == Op::Symbol && (self.reach)(inst.symbol(), inst.imm).0 & ways != 0;
        is_reached.then(|| Bound::Symbol(inst.symbol(), inst.imm as i32))
    }

    /// The symbol of the pooled constant that a value is.
    #[inline]
    pub fn pooled(&self, value: Value) -> Option<Bound> {
        let inst = &self.insts[value];
        (inst.op == Op::Pooled).then(|| Bound::Symbol(inst.symbol(), 0))
    }
}
