//! The state that all rewrites share.

use super::returns::Returns;
use super::signatures::Placements;
use super::structures::Strides;
use crate::convention::Assignment;
use crate::environment::Environment;
use crate::error::Fault;
pub(super) use crate::ir::Values;
use crate::ir::{BlockId, Function, Inst, Op, SlotId, Type, Value};
use crate::tables::{ByteOrder, Reg, Tables, Units};

/// A function on its way to being legal. Each file of the folder adds the methods for its own rewrites.
pub(super) struct Legalizer<'a> {
    pub function: &'a mut Function,
    pub target: &'a Tables,
    pub environment: &'a Environment<'a>,
    pub incoming: Incoming,
    /// Where the source has the instruction being rewritten.
    pub at: u32,
    /// The block being written.
    pub block: BlockId,
    /// The sums of a base and the upper part of an offset that this block has made.
    pub anchors: Vec<((Value, i64), Value)>,
    /// The halves of wide vectors that this block has taken.
    pub halves: Vec<Value>,
    pub strides: Strides,
    pub placements: &'a mut Placements,
    pub returns: &'a mut Returns,
    /// Whether the source has more than one `indirectbr`.
    pub has_several_indirect_branches: bool,
    /// The slot of the stack protector's canary.
    pub guard: Option<SlotId>,
    /// The first refusal. Rewriting goes on with undefined values, which keeps its code plain.
    pub fault: Option<Fault>,
}

/// What the function's own entry leaves for its returns, tail calls and `va_start`.
#[derive(Default)]
pub(super) struct Incoming {
    pub arguments: Assignment,
    /// `None` if the results go through `result_address`.
    pub results: Option<Assignment>,
    /// The `sret` parameter, or the hidden one that stands for it.
    pub result_address: Option<Value>,
    /// As the function's `Placement` has them.
    pub result_units: Units,
    /// Where a variadic function has saved its argument registers.
    pub save_area: Option<SlotId>,
    /// The registers that may hold its unnamed arguments or their count, which a `musttail` call hands on.
    pub unnamed: Vec<(Value, Reg)>,
    /// The first piece of each parameter. For one that is `byval` or indirect, that is its address.
    pub addresses: Values,
}

impl<'a> Legalizer<'a> {
    pub fn new(
        function: &'a mut Function,
        order: &[BlockId],
        environment: &'a Environment<'a>,
        placements: &'a mut Placements,
        returns: &'a mut Returns,
    ) -> Self {
        let indirect_branches = order.iter().filter(|&&block| function.terminator(block).op == Op::Brind).count();
        Self {
            target: environment.target,
            environment,
            incoming: Incoming::default(),
            at: function.at,
            block: BlockId::ENTRY,
            anchors: Vec::new(),
            halves: Vec::new(),
            strides: Strides::default(),
            placements,
            returns,
            has_several_indirect_branches: indirect_branches > 1,
            guard: None,
            fault: None,
            function,
        }
    }

    /// Reports that the instruction at hand cannot be compiled, unless an earlier one could not.
    pub fn refuse(&mut self, message: String) {
        self.fault.get_or_insert_with(|| Fault::new(self.at, message));
    }

    /// Whether a register class holds values of this type.
    #[inline]
    pub fn is_legal(&self, ty: Type) -> bool {
        self.target.home(ty).is_some()
    }

    #[inline]
    pub fn byte_order(&self) -> ByteOrder {
        self.target.machine.data_order
    }

    /// Whether a pattern covers an operation whose result and first operand both have this type.
    pub fn has(&self, op: Op, ty: Type) -> bool {
        self.target.legality.allows(op, ty, ty)
    }

    /// The type of the first operand, which with the result's tells operations apart.
    #[inline]
    pub fn operand_type(&self, inst: &Inst) -> Type {
        if inst.op.operands() == 0 { Type::VOID } else { self.function.ty(inst.args[0]) }
    }

    /// Makes `old` another name for `new`.
    pub fn replace(&mut self, old: Value, new: Value) {
        self.function.insts[old] = Inst::new(Op::Alias, self.function.ty(old), &[new], self.at);
    }

    /// Appends an instruction that is known to be legal, as its operands must be.
    #[inline]
    pub fn push(&mut self, inst: Inst) -> Value {
        let value = self.function.insts.add(inst);
        self.function.order.push(value);
        value
    }

    /// A value without operands that is in no block yet, such as a parameter or the result of a call.
    pub fn new_value(&mut self, op: Op, ty: Type) -> Value {
        self.function.insts.add(Inst::new(op, ty, &[], self.at))
    }
}
