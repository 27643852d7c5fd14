//! One instruction of the IR. It lies below the tables, since generated matchers look at it.

use tablesmith_isa::op::Op;
pub(crate) use tablesmith_isa::operand::{GlobalId, Symbol};
use tablesmith_isa::types::Type;
use tablesmith_mc::id::List;
use tablesmith_mc::ids;

ids! {
    /// An instruction, as the value that it gives.
    pub Value;
    pub SlotId;
    /// A virtual register.
    pub VReg;
}

impl Value {
    pub(crate) const NONE: Self = Self(u32::MAX);

    /// Its place in a table whose first entry stands for [`Self::NONE`], so that a missing operand needs no test.
    #[inline(always)]
    pub(crate) fn index_after_none(self) -> usize {
        self.0.wrapping_add(1) as usize
    }
}

impl SlotId {
    /// The caller's stack pointer at the call: where the incoming arguments start.
    pub(crate) const INCOMING: Self = Self(0);
    /// The stack pointer at calls.
    pub(crate) const OUTGOING: Self = Self(1);
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Inst {
    pub op: Op,
    /// A load or a store that must happen as written.
    pub volatile: bool,
    /// It stands in no block, and is computed where it is used.
    pub floating: bool,
    /// The logarithm of a memory access's alignment.
    pub align: u8,
    pub ty: Type,
    pub args: [Value; 3],
    /// Where the source has it.
    pub at: u32,
    pub imm: i64,
}

impl Inst {
    /// The `imm` of a `Zext` whose operand is not negative.
    pub const NONNEGATIVE: i64 = 1;
    /// The `imm` of a copy or a fill that may not call the library.
    pub const WITHOUT_CALL: i64 = 1;
    /// The `imm` of a `StackSave` that gives the real stack pointer, rather than the end of the outgoing arguments.
    pub const BELOW_ARGUMENTS: i64 = 1;
    /// The `imm` of an `Invoke` whose further edges are the labels of a `callbr`, and lead to no landing pad.
    pub const OF_ASSEMBLY: i64 = 1;

    #[inline(always)]
    pub fn new(op: Op, ty: Type, operands: &[Value], at: u32) -> Self {
        let arg = |index: usize| operands.get(index).copied().unwrap_or(Value::NONE);
        let args = [arg(0), arg(1), arg(2)];
        Self { op, volatile: false, floating: op.is_leaf(), align: 0, ty, args, at, imm: 0 }
    }

    #[inline]
    pub fn with_imm(self, imm: i64) -> Self {
        Self { imm, ..self }
    }

    #[inline]
    pub fn with_list(self, list: List) -> Self {
        self.with_imm(i64::from(list.start) << 32 | i64::from(list.end))
    }

    /// The elements of a `BuildVector`, the results of a `Ret`, the cases of a `Switch`, the words of
    /// a `WideConst`.
    #[inline]
    pub fn list(&self) -> List {
        List { start: (self.imm >> 32) as u32, end: self.imm as u32 }
    }

    #[inline]
    pub fn operands(&self) -> &[Value] {
        &self.args[..self.op.operands()]
    }

    /// Whether both are leaves that say the same.
    #[inline]
    pub fn is_same_leaf(&self, other: &Self) -> bool {
        self.op.is_leaf() && self.op == other.op && self.imm == other.imm && self.args == other.args
    }

    #[inline]
    pub fn as_const(&self) -> Option<i64> {
        (self.op == Op::Const).then_some(self.imm)
    }

    /// The symbol of a `Symbol` or a `Pooled`, which its spare operands hold.
    #[inline]
    pub fn symbol(&self) -> Symbol {
        let index = self.args[1].0;
        match self.args[0].0 {
            0 => Symbol::Global(GlobalId(index)),
            1 => Symbol::Library(index),
            2 => Symbol::Constant(index),
            3 => Symbol::Table(index),
            _ => Symbol::Label(index),
        }
    }

    /// The slot of a `Slot`, whose `imm` is an offset into it.
    pub fn slot(&self) -> SlotId {
        SlotId(self.args[0].0)
    }

    #[inline]
    pub fn with_symbol(self, symbol: Symbol) -> Self {
        let (kind, index) = match symbol {
            Symbol::Global(global) => (0, global.0),
            Symbol::Library(index) => (1, index),
            Symbol::Constant(index) => (2, index),
            Symbol::Table(index) => (3, index),
            Symbol::Label(index) => (4, index),
            Symbol::Written(_) => unreachable!("only the assembler has these"),
        };
        Self { args: [Value(kind), Value(index), Value::NONE], ..self }
    }
}
