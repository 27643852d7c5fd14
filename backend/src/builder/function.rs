//! A function that is being built: its blocks, and the checks that all its instructions share.

use super::module::{Module, Place, Result};
use super::spare::{self, Draft, Workspace};
use super::words::{Block, Signature, Symbol, Type, Value, new_owner};
use crate::error::{Error, Fault};
use crate::ir::module::GlobalId;
use crate::ir::{self, BlockId, Extension, Inst, Op, Param};
use std::fmt::Arguments;
use tablesmith_mc::id::List;

/// The least distance between results that are returned in memory, as the members of a struct.
const PARAM_STRIDE: u32 = 8;

/// Refuses the current instruction of a [`Function`], unless something holds. Only then is the message formatted.
macro_rules! require {
    ($function:expr, $holds:expr, $($message:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            return Err($function.refuse(format_args!($($message)*)));
        }
    };
}
pub(super) use require;

/// A function that is being built. Instructions go at the end of the current block.
///
/// It displays as its IR so far.
pub struct Function<'m> {
    pub(super) module: &'m mut Module,
    pub(super) id: GlobalId,
    pub(super) owner: u32,
    pub(super) pointer: ir::Type,
    pub(super) body: Box<ir::Function>,
    pub(super) work: Box<Workspace>,
    /// The block that the user takes for the current one.
    named: BlockId,
    /// The part of that which instructions go to.
    pub(super) current: BlockId,
    /// Where those start in the pool that it has been given since it became so.
    run_start: usize,
    /// How many instructions have been started.
    started: u32,
    /// The place of the current instruction.
    pub(super) at: u32,
}

impl Module {
    /// Starts the body of a function, in its entry block. It counts once [`Function::finish`] succeeds.
    pub fn define(&mut self, symbol: Symbol, signature: &Signature) -> Result<Function<'_>> {
        Function::new(self.undefined(symbol)?, self, signature)
    }
}

/// As C extends an integer: `int` and `unsigned` alike by the sign, where a convention does at all.
fn extension(ty: ir::Type) -> Extension {
    match ty {
        ir::Type::I32 => Extension::Sign,
        ir::Type::I1 | ir::Type::I8 | ir::Type::I16 => Extension::Zero,
        _ => Extension::Any,
    }
}

impl<'m> Function<'m> {
    fn new(id: GlobalId, module: &'m mut Module, signature: &Signature) -> Result<Self> {
        let at = module.places.len() as u32;
        let mut function = Self {
            pointer: module.target.tables.pointer,
            module,
            id,
            owner: new_owner(),
            body: spare::body(at),
            work: spare::workspace(),
            named: BlockId::ENTRY,
            current: BlockId::ENTRY,
            run_start: 0,
            started: 0,
            at,
        };
        function.start("define");
        function.body.traits.unwind_table = true;
        function.body.signature = function.signature(signature)?;
        require!(function, signature.named.is_none(), "only a call can be variadic");
        require!(function, function.module.global(id).thread_local.is_none(), "a function cannot be thread-local");
        function.block(&signature.params);
        Ok(function)
    }

    /// Begins an instruction: faults from here on name this public method.
    #[inline]
    pub(super) fn start(&mut self, method: &'static str) {
        self.at = self.module.places.len() as u32;
        self.module.places.push(Some(Place { function: self.id, number: self.started, method }));
        self.started += 1;
    }

    /// Gives the rest of the current instruction a place of its own, so that its code can be told apart.
    pub(super) fn start_part(&mut self) {
        let place = self.module.places[self.at as usize];
        self.at = self.module.places.len() as u32;
        self.module.places.push(place);
    }

    #[cold]
    #[inline(never)]
    pub(super) fn refuse(&self, cause: Arguments<'_>) -> Error {
        self.module.locate(Fault::new(self.at, cause.to_string()))
    }

    #[inline]
    pub(super) fn ty(&self, ty: Type) -> ir::Type {
        ty.on(self.module.target)
    }

    /// Adds a signature's results and parameters to the function's pool.
    pub(super) fn signature(&mut self, signature: &Signature) -> Result<ir::Signature> {
        let target = self.module.target;
        let number = signature.convention;
        let Some(convention) = target.tables.conventions.iter().position(|each| each.number == number) else {
            return Err(self.refuse(format_args!("this target has no calling convention `cc {number}`")));
        };
        let mut end = 0_u32;
        let mut lower = |ty: Type| {
            let param = Param::new(ty.on(target));
            let stride = param.align.max(PARAM_STRIDE);
            let offset = end.next_multiple_of(stride);
            end = offset + stride;
            Param { extension: extension(param.ty), offset, ..param }
        };
        // All results have the position 0, as the members of one struct would.
        let results = List::append(&mut self.body.params, signature.results.iter().map(|&ty| lower(ty)));
        let params = signature.params.iter().enumerate().map(|(position, &ty)| {
            let unnamed = signature.named.is_some_and(|named| position >= named);
            Param { unnamed, position: position as u32, ..lower(ty) }
        });
        let params = List::append(&mut self.body.params, params);
        Ok(ir::Signature { convention, params, results, variadic: signature.named.is_some() })
    }

    /// The handle that users hold for a value.
    #[inline]
    pub(super) fn handle(&self, value: ir::Value) -> Value {
        Value(value, self.owner)
    }

    /// The value behind a handle of this function, and its type.
    #[inline]
    pub(super) fn own(&self, value: Value) -> Result<(ir::Value, ir::Type)> {
        let Value(value, owner) = value;
        require!(self, owner == self.owner, "a value belongs to another function");
        Ok((value, self.body.ty(value)))
    }

    /// The value behind a handle of this function, which must have this type.
    #[inline]
    pub(super) fn typed(&self, value: Value, wanted: ir::Type) -> Result<ir::Value> {
        let (value, ty) = self.own(value)?;
        require!(self, ty == wanted, "an operand is a `{ty}`, and must be a `{wanted}`");
        Ok(value)
    }

    /// The global behind a symbol of this module.
    pub(super) fn own_symbol(&self, symbol: Symbol) -> Result<GlobalId> {
        let Symbol(global, owner) = symbol;
        require!(self, owner == self.module.owner, "the symbol belongs to another module");
        Ok(global)
    }

    /// Appends `count` values to the pool, each of the type that `wanted` has for its index.
    #[inline]
    pub(super) fn list(
        &mut self,
        values: &[Value],
        count: usize,
        wanted: impl Fn(&ir::Function, usize) -> ir::Type,
    ) -> Result<List> {
        require!(self, values.len() == count, "it is given {} values, and takes {count}", values.len());
        for (index, &value) in values.iter().enumerate() {
            self.typed(value, wanted(&self.body, index))?;
        }
        Ok(List::append(&mut self.body.values, values.iter().map(|value| value.0)))
    }

    /// Appends a value for each of some parameters or results of a signature.
    pub(super) fn arguments(&mut self, values: &[Value], params: List) -> Result<List> {
        self.list(values, params.len(), |body, index| body.params[params.start as usize + index].ty)
    }

    /// Refuses the current instruction if it comes after the end of its block.
    #[inline]
    pub(super) fn require_open(&self) -> Result<()> {
        require!(self, !self.work.drafts[self.current].is_ended, "its block has ended already");
        Ok(())
    }

    /// Begins an instruction that goes into the current block.
    #[inline]
    pub(super) fn start_in_block(&mut self, method: &'static str) -> Result<()> {
        self.start(method);
        self.require_open()
    }

    /// Adds an instruction to the current block, which is open.
    #[inline]
    pub(super) fn append(&mut self, inst: Inst) -> ir::Value {
        let value = self.body.insts.add(inst);
        self.body.order.push(value);
        value
    }

    #[inline]
    pub(super) fn emit(&mut self, op: Op, ty: ir::Type, operands: &[ir::Value]) -> ir::Value {
        self.append(Inst::new(op, ty, operands, self.at))
    }

    /// Adds the instruction whose value the user gets.
    #[inline]
    pub(super) fn give(&mut self, op: Op, ty: ir::Type, operands: &[ir::Value]) -> Value {
        let value = self.emit(op, ty, operands);
        self.handle(value)
    }

    /// Ends the current block, which is open.
    pub(super) fn terminate(&mut self, inst: Inst, edges: impl IntoIterator<Item = ir::Edge>) {
        self.append(inst);
        self.body.blocks[self.current].edges = List::append(&mut self.body.edges, edges);
        self.work.drafts[self.current].is_ended = true;
    }

    /// The first block, whose parameters are the function's. No branch may lead to it.
    pub fn entry(&self) -> Block {
        Block(BlockId::ENTRY, self.owner)
    }

    /// A new, empty block with parameters of these types.
    pub fn block(&mut self, params: &[Type]) -> Block {
        let target = self.module.target;
        let body = &mut *self.body;
        let params = params.iter().map(|&ty| body.insts.add(Inst::new(Op::Param, ty.on(target), &[], self.at)));
        let params = List::append(&mut body.values, params);
        let block = body.blocks.add(ir::Block { params, ..ir::Block::default() });
        self.work.drafts.add(Draft { rest: block, is_ended: false, is_cold: false, label: None, case: None });
        Block(block, self.owner)
    }

    /// The block behind a handle of this function.
    #[inline]
    pub(super) fn own_block(&self, block: Block) -> Result<BlockId> {
        let Block(block, owner) = block;
        require!(self, owner == self.owner, "a block belongs to another function");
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

    /// One of the values that a block is given.
    pub fn param(&self, block: Block, index: usize) -> Result<Value> {
        let params = self.params_of(self.own_block(block)?);
        require!(self, index < params.len(), "a block of {} parameters has none of index {index}", params.len());
        Ok(self.handle(params[index]))
    }

    /// The instructions that the current block has been given since it became so.
    pub(super) fn open_run(&self) -> Option<(BlockId, List)> {
        let run = List::new(self.run_start, self.body.order.len());
        (!run.is_empty()).then_some((self.current, run))
    }

    /// Has instructions go to a block, which need not be one that the user knows.
    pub(super) fn write_to(&mut self, block: BlockId) {
        self.work.runs.extend(self.open_run());
        self.run_start = self.body.order.len();
        self.current = block;
    }

    /// Goes on in a new block, which the user takes for the current one still.
    pub(super) fn go_on_in(&mut self, block: BlockId) {
        self.work.drafts[self.named].rest = block;
        self.write_to(block);
    }

    /// The block that instructions go to.
    pub fn current_block(&self) -> Block {
        Block(self.named, self.owner)
    }

    /// Makes a block the current one. It may have been so before, and then goes on where it was left.
    pub fn switch_to(&mut self, block: Block) -> Result<()> {
        self.named = self.own_block(block)?;
        self.write_to(self.work.drafts[self.named].rest);
        Ok(())
    }

    /// Gives the instructions from here on a position in the source, or none. [`Notes`](crate::notes::Notes) has where
    /// the code of each position lies.
    pub fn set_position(&mut self, position: Option<u32>) {
        self.body.remarks.positions.push((self.module.places.len() as u32, position));
    }
}
