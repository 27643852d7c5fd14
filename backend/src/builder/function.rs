//! A function that is being built: its blocks, and the checks that all its instructions share.

use super::module::{Module, Place, Result};
use super::references::References;
use super::words::{Block, Signature, Symbol, Type, Value, new_owner};
use crate::error::Fault;
use crate::ir::Values;
use crate::ir::module::GlobalId;
use crate::ir::{self, BlockId, Inst, Op};
use tablesmith_mc::id::{IdVec, List};

/// A function that is being built. Instructions go at the end of the current block.
pub struct Function<'m> {
    pub(super) module: &'m mut Module,
    id: GlobalId,
    owner: u32,
    pub(super) body: ir::Function,
    /// The instructions of each block so far.
    blocks: IdVec<BlockId, Vec<ir::Value>>,
    pub(super) current: BlockId,
    pub(super) references: References,
    /// The first of its places in the module.
    first_place: u32,
    /// The place of the current instruction.
    pub(super) at: u32,
}

impl Module {
    /// Starts the body of a function, in its entry block. It counts once [`Function::finish`] succeeds.
    pub fn define(&mut self, symbol: Symbol, signature: &Signature) -> Result<Function<'_>> {
        Function::new(self.undefined(symbol)?, self, signature)
    }
}

impl<'m> Function<'m> {
    fn new(id: GlobalId, module: &'m mut Module, signature: &Signature) -> Result<Self> {
        let at = module.places.len() as u32;
        let mut function = Self {
            module,
            id,
            owner: new_owner(),
            body: ir::Function::default(),
            blocks: IdVec::default(),
            current: BlockId::ENTRY,
            references: References::default(),
            first_place: at,
            at,
        };
        function.start("define");
        function.body.reset(at);
        function.body.traits.unwind_table = true;
        function.body.signature = function.signature(signature)?;
        function.require(signature.named.is_none(), || "only a call can be variadic".to_owned())?;
        function.block(&signature.params);
        Ok(function)
    }

    /// Begins an instruction: faults from here on name this public method.
    pub(super) fn start(&mut self, method: &'static str) {
        self.at = self.module.places.len() as u32;
        self.module.places.push(Some(Place { function: self.id, number: self.at - self.first_place, method }));
    }

    /// Refuses the current instruction, unless something holds.
    pub(super) fn require(&self, holds: bool, cause: impl FnOnce() -> String) -> Result<()> {
        if holds { Ok(()) } else { Err(self.module.locate(Fault::new(self.at, cause()))) }
    }

    pub(super) fn ty(&self, ty: Type) -> ir::Type {
        ty.on(self.module.target)
    }

    /// The handle that users hold for a value.
    pub(super) fn handle(&self, value: ir::Value) -> Value {
        Value(value, self.owner)
    }

    /// The value behind a handle of this function, and its type.
    pub(super) fn own(&self, value: Value) -> Result<(ir::Value, ir::Type)> {
        let Value(value, owner) = value;
        self.require(owner == self.owner, || "a value belongs to another function".to_owned())?;
        Ok((value, self.body.ty(value)))
    }

    /// The value behind a handle of this function, which must have this type.
    pub(super) fn typed(&self, value: Value, wanted: ir::Type) -> Result<ir::Value> {
        let (value, ty) = self.own(value)?;
        self.require(ty == wanted, || format!("an operand is a `{ty}`, and must be a `{wanted}`"))?;
        Ok(value)
    }

    /// Appends values of these types to the pool.
    pub(super) fn list(&mut self, values: &[Value], types: &[ir::Type]) -> Result<List> {
        self.require(values.len() == types.len(), || {
            format!("it is given {} values, and takes {}", values.len(), types.len())
        })?;
        let values = values.iter().zip(types).map(|(&value, &ty)| self.typed(value, ty)).collect::<Result<Values>>()?;
        Ok(List::append(&mut self.body.values, values))
    }

    fn is_ended(&self, block: BlockId) -> bool {
        self.blocks[block].last().is_some_and(|&last| self.body.insts[last].op.is_terminator())
    }

    /// Adds an instruction to the current block.
    pub(super) fn append(&mut self, inst: Inst) -> Result<Value> {
        self.require(!self.is_ended(self.current), || "its block has ended already".to_owned())?;
        let value = self.body.insts.add(inst);
        self.blocks[self.current].push(value);
        Ok(self.handle(value))
    }

    pub(super) fn emit(&mut self, op: Op, ty: ir::Type, operands: &[ir::Value]) -> Result<Value> {
        self.append(Inst::new(op, ty, operands, self.at))
    }

    /// The first block, whose parameters are the function's. No branch may lead to it.
    pub fn entry(&self) -> Block {
        Block(BlockId::ENTRY, self.owner)
    }

    /// A new, empty block with parameters of these types.
    pub fn block(&mut self, params: &[Type]) -> Block {
        let params: Values = params
            .iter()
            .map(|&ty| self.body.insts.add(Inst::new(Op::Param, ty.on(self.module.target), &[], self.at)))
            .collect();
        let params = List::append(&mut self.body.values, params);
        self.blocks.add(Vec::new());
        Block(self.body.blocks.add(ir::Block { params, ..ir::Block::default() }), self.owner)
    }

    /// The block behind a handle of this function.
    pub(super) fn own_block(&self, block: Block) -> Result<BlockId> {
        let Block(block, owner) = block;
        self.require(owner == self.owner, || "a block belongs to another function".to_owned())?;
        Ok(block)
    }

    pub(super) fn params_of(&self, block: BlockId) -> &[ir::Value] {
        &self.body.values[self.body.blocks[block].params.range()]
    }

    /// The values that a block is given.
    pub fn params(&self, block: Block) -> Result<Vec<Value>> {
        let block = self.own_block(block)?;
        Ok(self.params_of(block).iter().map(|&param| self.handle(param)).collect())
    }

    /// Makes a block the current one.
    pub fn switch_to(&mut self, block: Block) -> Result<()> {
        self.current = self.own_block(block)?;
        Ok(())
    }

    /// Checks that each block has ended and each value is defined wherever it is used, and adds the
    /// function to its module.
    pub fn finish(mut self) -> Result<()> {
        self.start("finish");
        for block in self.blocks.ids() {
            self.require(self.is_ended(block), || format!("block {} does not end in a branch or a return", block.0))?;
            self.body.blocks[block].insts = List::append(&mut self.body.order, self.blocks[block].iter().copied());
        }
        let mut cfg = ir::cfg::Cfg::default();
        cfg.compute(&self.body);
        let locate = |fault| self.module.locate(fault);
        ir::verify::Verifier::default().check_dominance(&self.body, &cfg).map_err(locate)?;
        self.references.relocate(&mut self.body, &cfg).map_err(locate)?;
        self.module.add_function(self.id, self.body);
        Ok(())
    }
}
