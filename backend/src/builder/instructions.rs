//! The instructions that neither branch nor call: constants, addresses, arithmetic and accesses to memory.

use super::function::Function;
use super::module::Result;
use super::words::{Binary, Compare, Convert, Symbol, Type, Unary, Value};
use crate::ir::Values;
use crate::ir::{self, Inst, Op};

impl Function<'_> {
    /// A constant, cut to its type. A float takes it as its bits.
    pub fn constant(&mut self, ty: Type, bits: i64) -> Value {
        let constant = self.body.constant(self.ty(ty), bits);
        self.handle(constant)
    }

    /// The address of a function or a variable.
    pub fn address(&mut self, symbol: Symbol) -> Result<Value> {
        self.start("address");
        let Symbol(global, owner) = symbol;
        self.require(owner == self.module.owner, || "the symbol belongs to another module".to_owned())?;
        let inst = Inst::new(Op::Symbol, self.ty(Type::Pointer), &[], self.at).with_symbol(ir::Symbol::Global(global));
        // Like a constant, it belongs to no block.
        let address = self.body.insts.add(inst);
        Ok(self.handle(address))
    }

    /// The address of so many new bytes in the frame.
    pub fn local(&mut self, size: u32, align: u32) -> Result<Value> {
        self.start("local");
        self.require(align.is_power_of_two(), || "an alignment is a power of two".to_owned())?;
        let slot = self.body.add_slot(size.into(), align, self.at);
        let address = self.body.slot_address(slot, self.ty(Type::Pointer));
        Ok(self.handle(address))
    }

    /// An operation on operands of one type, which is a float exactly if the operation is on floats.
    fn uniform(&mut self, name: &'static str, op: Op, operands: &[Value]) -> Result<Value> {
        self.start(name);
        let (_, ty) = self.own(operands[0])?;
        // Of the operations that come here, those on floats are listed last.
        let wants_floats = op >= Op::FcmpOeq;
        self.require(ty.is_float() == wants_floats, || format!("`{}` cannot take a `{ty}`", op.name()))?;
        let operands = operands.iter().map(|&operand| self.typed(operand, ty)).collect::<Result<Values>>()?;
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
        let (operand, from) = self.own(value)?;
        let to = self.ty(to);
        let are_integers = !from.is_float() && !to.is_float();
        let are_floats = from.is_float() && to.is_float();
        let is_possible = match how {
            Convert::Zext | Convert::Sext => are_integers && to.bits() >= from.bits(),
            Convert::Trunc => are_integers && to.bits() <= from.bits(),
            Convert::Fpext => are_floats && to.bits() >= from.bits(),
            Convert::Fptrunc => are_floats && to.bits() <= from.bits(),
            Convert::Fptosi | Convert::Fptoui => from.is_float() && !to.is_float(),
            Convert::Sitofp | Convert::Uitofp => !from.is_float() && to.is_float(),
            Convert::Bitcast => to.bits() == from.bits(),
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
        let pointer = self.ty(Type::Pointer);
        let base = self.typed(address, pointer)?;
        let offset = self.body.constant(pointer, offset.into());
        let Value(address, _) = self.emit(Op::Add, pointer, &[base, offset])?;
        let inst = match stored {
            Some(value) => Inst::new(Op::Store, ir::Type::VOID, &[value, address], self.at),
            None => Inst::new(Op::Load, ty, &[address], self.at),
        };
        self.append(Inst { align: ty.bytes().ilog2() as u8, ..inst })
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
        Ok(self.handle(base))
    }
}
