//! What the generated matcher may ask about a function.

use crate::environment::Environment;
use crate::ir::{Function, Op, Symbol, Type, Value};
use crate::mir::VReg;
use crate::tables::Reg;
use tablesmith_isa::reach::Reach;
use tablesmith_mc::id::IdVec;

/// What a name in a pattern stands for.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub enum Bound {
    None,
    Value(Value),
    Imm(i64),
    Reg(Reg),
    Symbol(Symbol, i32),
    /// The block that a conditional branch leads to.
    Target,
}

#[doc(hidden)]
pub type Bindings = [Bound; 16];

/// Where a value stands, and how often it is used.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub uses: u32,
    /// The place of its block in the order.
    pub block: u32,
    /// Equal for two instructions if no effect and no branch lies between them.
    pub epoch: u32,
}

#[doc(hidden)]
pub struct Matcher<'a> {
    pub(super) function: &'a Function,
    pub(super) usage: &'a IdVec<Value, Usage>,
    pub(super) vregs: &'a IdVec<Value, Option<VReg>>,
    pub(super) environment: &'a Environment<'a>,
    pub(super) root: Usage,
}

/// What a value looks like when a pattern may not look into it.
const OPAQUE: Op = Op::Param;

impl Matcher<'_> {
    #[inline]
    pub fn op(&self, value: Value) -> Op {
        self.function.insts[value].op
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    #[inline]
    pub fn arg(&self, value: Value, index: usize) -> Value {
        self.function.insts[value].args[index]
    }

    /// The operation of an operand, if the root may compute it itself.
    ///
    /// Tests fold into every user. Anything else folds into its only user in the same block, and a
    /// load only if memory stays as it is in between.
    #[inline]
    pub fn fold(&self, value: Value) -> Op {
        let inst = &self.function.insts[value];
        let Some(usage) = self.usage.get(value.0 as usize) else { return OPAQUE };
        let folds = match inst.op {
            Op::Load => usage.uses == 1 && usage.epoch == self.root.epoch && !inst.volatile,
            op => op.is_test() || usage.uses == 1 && usage.block == self.root.block && !op.has_effect(),
        };
        if folds { inst.op } else { OPAQUE }
    }

    /// Like [`Self::fold`], within an address. Adding a constant keeps no more values alive, so it
    /// folds from anywhere; other arithmetic folds into every user in its block.
    #[inline]
    pub fn fold_address(&self, value: Value) -> Op {
        let inst = &self.function.insts[value];
        let folds = match inst.op {
            Op::Add | Op::Shl if self.function.as_const(inst.args[1]).is_some() => true,
            Op::Load => false,
            // Users are selected last first. A sum that one of them needs whole serves the others too.
            Op::Add if self.vregs[value].is_some() => false,
            _ => self.usage.get(value.0 as usize).is_some_and(|usage| usage.block == self.root.block),
        };
        if folds { inst.op } else { OPAQUE }
    }

    /// Whether two values are one, as two leaves with the same contents are.
    #[inline]
    pub fn same(&self, a: Value, b: Value) -> bool {
        self.function.is_same(a, b)
    }

    /// Which of the target's own operations a value is.
    pub fn intrinsic(&self, value: Value) -> i64 {
        self.function.insts[value].imm
    }

    #[inline]
    pub fn constant(&self, value: Value) -> Option<i64> {
        self.function.as_const(value)
    }

    /// The symbol that a value is the address of, if it is reached in one of these ways.
    #[inline]
    pub fn symbol(&self, value: Value, ways: u8) -> Option<Bound> {
        let inst = &self.function.insts[value];
        let reach = (inst.op == Op::Symbol).then(|| self.environment.reach(inst.symbol()))?;
        let aligned = match inst.symbol() {
            Symbol::Global(global) if reach == Reach::LOCAL => {
                let bits = inst.imm | i64::from(self.environment.module.globals[global].align.max(1));
                Reach::ALIGNED.iter().filter(|(align, _)| bits % align == 0).fold(0, |all, (_, way)| all | way.0)
            }
            _ => 0,
        };
        ((reach.0 | aligned) & ways != 0).then(|| Bound::Symbol(inst.symbol(), inst.imm as i32))
    }

    /// The symbol of the pooled constant that a value is.
    #[inline]
    pub fn pooled(&self, value: Value) -> Option<Bound> {
        let inst = &self.function.insts[value];
        (inst.op == Op::Pooled).then(|| Bound::Symbol(inst.symbol(), 0))
    }
}
