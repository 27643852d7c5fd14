//! The body of one function: its blocks, its arithmetic and its branches.

use super::references::References;
use super::{Binary, Block, Compare, Convert, Module, Result, Signature, Symbol, Type, Unary, Value};
use crate::error::Fault;
use crate::ir::module::{Definition, GlobalId};
use crate::ir::{self, BlockId, Edge, Inst, Op};
use tablesmith_mc::id::{IdVec, List};

/// A function that is being built. Instructions go at the end of the current block.
pub struct Function<'m> {
    pub(super) module: &'m mut Module,
    id: GlobalId,
    owner: u32,
    pub(super) body: ir::Function,
    /// The instructions of each block so far.
    blocks: IdVec<BlockId, Vec<ir::Value>>,
    current: BlockId,
    pub(super) references: References,
    /// The first of its places in the module, and that of the current instruction.
    first_place: u32,
    pub(super) at: u32,
}

impl<'m> Function<'m> {
    pub(super) fn new(id: GlobalId, module: &'m mut Module, signature: &Signature) -> Result<Self> {
        let (body, blocks, references, at) =
            (ir::Function::default(), IdVec::default(), References::default(), module.places.len() as u32);
        let mut function = Self {
            module,
            id,
            owner: super::new_owner(),
            body,
            blocks,
            current: BlockId::ENTRY,
            references,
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

    pub(super) fn start(&mut self, name: &'static str) {
        self.at = self.module.places.len() as u32;
        self.module.places.push((self.id, self.at - self.first_place, name));
    }

    pub(super) fn require(&self, holds: bool, cause: impl FnOnce() -> String) -> Result<()> {
        if holds { Ok(()) } else { Err(self.module.locate(Fault::new(self.at, cause()))) }
    }

    pub(super) fn ty(&self, ty: Type) -> ir::Type {
        ty.on(self.module.target)
    }

    pub(super) fn own(&self, value: Value) -> Result<(ir::Value, ir::Type)> {
        self.require(value.1 == self.owner, || "a value belongs to another function".to_owned())
            .map(|()| (value.0, self.body.ty(value.0)))
    }

    pub(super) fn typed(&self, value: Value, wanted: ir::Type) -> Result<ir::Value> {
        let (value, ty) = self.own(value)?;
        self.require(ty == wanted, || format!("an operand is a `{ty}`, and must be a `{wanted}`")).map(|()| value)
    }

    /// Appends values of these types to the pool.
    pub(super) fn list(&mut self, values: &[Value], types: &[ir::Type]) -> Result<List> {
        self.require(values.len() == types.len(), || {
            format!("it is given {} values, and takes {}", values.len(), types.len())
        })?;
        let values = values
            .iter()
            .zip(types)
            .map(|(&value, &ty)| self.typed(value, ty))
            .collect::<Result<crate::legalize::Values>>()?;
        Ok(List::append(&mut self.body.values, values))
    }

    fn is_ended(&self, block: BlockId) -> bool {
        self.blocks[block].last().is_some_and(|&last| self.body.insts[last].op.is_terminator())
    }

    pub(super) fn append(&mut self, inst: Inst) -> Result<Value> {
        self.require(!self.is_ended(self.current), || "its block has ended already".to_owned())?;
        let value = self.body.insts.add(inst);
        self.blocks[self.current].push(value);
        Ok(Value(value, self.owner))
    }

    fn emit(&mut self, op: Op, ty: ir::Type, operands: &[ir::Value]) -> Result<Value> {
        self.append(Inst::new(op, ty, operands, self.at))
    }

    /// The first block, whose parameters are the function's. No branch may lead to it.
    pub fn entry(&self) -> Block {
        Block(BlockId::ENTRY, self.owner)
    }

    /// A new, empty block with parameters of these types.
    pub fn block(&mut self, params: &[Type]) -> Block {
        let params: crate::legalize::Values = params
            .iter()
            .map(|&ty| self.body.insts.add(Inst::new(Op::Param, ty.on(self.module.target), &[], self.at)))
            .collect();
        let params = List::append(&mut self.body.values, params);
        self.blocks.add(Vec::new());
        Block(self.body.blocks.add(ir::Block { params, ..ir::Block::default() }), self.owner)
    }

    fn own_block(&self, block: Block) -> Result<BlockId> {
        self.require(block.1 == self.owner, || "a block belongs to another function".to_owned()).map(|()| block.0)
    }

    /// The values that a block is given.
    pub fn params(&self, block: Block) -> Result<Vec<Value>> {
        Ok(self.body.values[self.body.blocks[self.own_block(block)?].params.range()]
            .iter()
            .map(|&param| Value(param, self.owner))
            .collect())
    }

    /// Makes a block the current one.
    pub fn switch_to(&mut self, block: Block) -> Result<()> {
        self.own_block(block).map(|block| self.current = block)
    }

    /// A constant, cut to its type. A float takes it as its bits.
    pub fn constant(&mut self, ty: Type, bits: i64) -> Value {
        Value(self.body.constant(self.ty(ty), bits), self.owner)
    }

    /// The address of a function or a variable.
    pub fn address(&mut self, symbol: Symbol) -> Result<Value> {
        self.start("address");
        self.require(symbol.1 == self.module.owner, || "the symbol belongs to another module".to_owned())?;
        let inst =
            Inst::new(Op::Symbol, self.ty(Type::Pointer), &[], self.at).with_symbol(ir::Symbol::Global(symbol.0));
        Ok(Value(self.body.insts.add(inst), self.owner))
    }

    /// The address of so many new bytes in the frame.
    pub fn local(&mut self, size: u32, align: u32) -> Result<Value> {
        self.start("local");
        self.require(align.is_power_of_two(), || "an alignment is a power of two".to_owned())?;
        let slot = self.body.add_slot(size.into(), align, self.at);
        Ok(Value(self.body.slot_address(slot, self.ty(Type::Pointer)), self.owner))
    }

    /// Operands of one type, which is a float exactly if the operation is on floats.
    fn uniform(&mut self, name: &'static str, op: Op, operands: &[Value]) -> Result<Value> {
        self.start(name);
        let (ty, wants_floats) = (self.own(operands[0])?.1, op >= Op::FcmpOeq);
        self.require(ty.is_float() == wants_floats, || format!("`{}` cannot take a `{ty}`", op.name()))?;
        let operands =
            operands.iter().map(|&operand| self.typed(operand, ty)).collect::<Result<crate::legalize::Values>>()?;
        self.emit(op, if op.is_test() { ir::Type::I1 } else { ty }, &operands)
    }

    /// `a op b`.
    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Result<Value> {
        self.uniform("binary", op.op(), &[a, b])
    }

    /// `op a`.
    pub fn unary(&mut self, op: Unary, a: Value) -> Result<Value> {
        self.uniform("unary", op.op(), &[a])
    }

    /// Whether the test holds, as an `I1`.
    pub fn compare(&mut self, test: Compare, a: Value, b: Value) -> Result<Value> {
        self.uniform("compare", test.op(), &[a, b])
    }

    /// A value in another type. Converting one to its own type gives it back.
    pub fn convert(&mut self, how: Convert, value: Value, to: Type) -> Result<Value> {
        self.start("convert");
        let ((operand, from), to) = (self.own(value)?, self.ty(to));
        let (kinds, order) = ((from.is_float(), to.is_float()), to.bits().cmp(&from.bits()));
        let is_possible = match how {
            Convert::Zext | Convert::Sext => kinds == (false, false) && order.is_ge(),
            Convert::Trunc => kinds == (false, false) && order.is_le(),
            Convert::Fpext => kinds == (true, true) && order.is_ge(),
            Convert::Fptrunc => kinds == (true, true) && order.is_le(),
            Convert::Fptosi | Convert::Fptoui => kinds == (true, false),
            Convert::Sitofp | Convert::Uitofp => kinds == (false, true),
            Convert::Bitcast => order.is_eq(),
        };
        self.require(is_possible, || format!("`{}` cannot turn a `{from}` into a `{to}`", how.op().name()))?;
        if from == to { Ok(value) } else { self.emit(how.op(), to, &[operand]) }
    }

    /// `a` if the condition holds, and else `b`.
    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Result<Value> {
        self.start("select");
        let (a, ty) = self.own(a)?;
        self.emit(Op::Select, ty, &[self.typed(condition, ir::Type::I1)?, a, self.typed(b, ty)?])
    }

    /// An access at an offset from an address, aligned as its type is.
    fn access(&mut self, stored: Option<ir::Value>, ty: ir::Type, address: Value, offset: i32) -> Result<Value> {
        let (pointer, align) = (self.ty(Type::Pointer), ty.bytes().ilog2() as u8);
        let operands = [self.typed(address, pointer)?, self.body.constant(pointer, offset.into())];
        let address = self.emit(Op::Add, pointer, &operands)?.0;
        let inst = stored.map_or(Inst::new(Op::Load, ty, &[address], self.at), |value| {
            Inst::new(Op::Store, ir::Type::VOID, &[value, address], self.at)
        });
        self.append(Inst { align, ..inst })
    }

    /// Reads `address + offset`, which must be a multiple of the type's size.
    pub fn load(&mut self, ty: Type, address: Value, offset: i32) -> Result<Value> {
        self.start("load");
        self.access(None, self.ty(ty), address, offset)
    }

    /// Writes `address + offset`, which must be a multiple of the value's size.
    pub fn store(&mut self, value: Value, address: Value, offset: i32) -> Result<()> {
        self.start("store");
        let (value, ty) = self.own(value)?;
        self.access(Some(value), ty, address, offset).map(drop)
    }

    /// The stack pointer. The locations of stack maps count from it, so a runtime can be given it.
    pub fn stack_pointer(&mut self) -> Result<Value> {
        self.start("stack_pointer");
        let base = self.body.slot_address(ir::SlotId::OUTGOING, self.ty(Type::Pointer));
        Ok(Value(base, self.owner))
    }

    fn end(&mut self, inst: Inst, ways: &[(Block, &[Value])]) -> Result<()> {
        let mut edges = Vec::new();
        for &(block, args) in ways {
            let to = self.own_block(block)?;
            let types: Vec<_> = self.body.values[self.body.blocks[to].params.range()]
                .iter()
                .map(|&param| self.body.ty(param))
                .collect();
            edges.push(Edge { to, args: self.list(args, &types)?, weight: 0.0 });
        }
        self.append(inst)?;
        self.body.blocks[self.current].edges = List::append(&mut self.body.edges, edges);
        Ok(())
    }

    /// Ends the block, and goes to another with values for its parameters.
    pub fn jump(&mut self, to: Block, args: &[Value]) -> Result<()> {
        self.start("jump");
        self.end(Inst::new(Op::Jump, ir::Type::VOID, &[], self.at), &[(to, args)])
    }

    /// Ends the block, and goes the first way if the condition holds.
    pub fn branch(&mut self, condition: Value, then: (Block, &[Value]), otherwise: (Block, &[Value])) -> Result<()> {
        self.start("branch");
        self.end(
            Inst::new(Op::Brcond, ir::Type::VOID, &[self.typed(condition, ir::Type::I1)?], self.at),
            &[then, otherwise],
        )
    }

    /// Ends the block, and goes to that of the case which an integer equals. None has parameters.
    pub fn switch(&mut self, value: Value, cases: &[(i64, Block)], default: Block) -> Result<()> {
        self.start("switch");
        let (value, ty) = self.own(value)?;
        self.require(ty.is_int(), || format!("it cannot take a `{ty}`"))?;
        let numbered = cases.iter().zip(self.body.edges.len() as u32 + 1..);
        let listed: Vec<_> = numbered.map(|(case, edge)| (self.body.constant(ty, case.0), ir::EdgeId(edge))).collect();
        let inst = Inst::new(Op::Switch, ir::Type::VOID, &[value], self.at)
            .with_list(List::append(&mut self.body.cases, listed));
        self.end(
            inst,
            &[default]
                .into_iter()
                .chain(cases.iter().map(|case| case.1))
                .map(|block| (block, &[][..]))
                .collect::<Vec<_>>(),
        )
    }

    /// Ends the block, and returns these results.
    pub fn ret(&mut self, results: &[Value]) -> Result<()> {
        self.start("ret");
        let types: Vec<_> =
            self.body.params[self.body.signature.results.range()].iter().map(|result| result.ty).collect();
        let inst = Inst::new(Op::Ret, ir::Type::VOID, &[], self.at).with_list(self.list(results, &types)?);
        self.end(inst, &[])
    }

    /// Ends the block, and stops the program.
    pub fn trap(&mut self) -> Result<()> {
        self.start("trap");
        self.emit(Op::Trap, ir::Type::VOID, &[])?;
        self.end(Inst::new(Op::Unreachable, ir::Type::VOID, &[], self.at), &[])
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
        let checked = ir::verify::Verifier::default().check_dominance(&self.body, &cfg);
        checked
            .and_then(|()| self.references.relocate(&mut self.body, &cfg))
            .map_err(|fault| self.module.locate(fault))?;
        let global = &mut self.module.module.globals[self.id];
        (global.definition, global.is_function) = (Definition::Function, true);
        self.module.bodies.push((self.id, self.body));
        Ok(())
    }
}
