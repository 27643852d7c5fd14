//! Constants, addresses of symbols, and arithmetic.

use super::function::{Function, require};
use super::module::Result;
use super::words::{Binary, Compare, Convert, Symbol, Type, Unary, Value};
use crate::ir::{self, Inst, Op};

/// Integers as many and as wide as the lanes of a type.
pub(super) fn integer_lanes(ty: ir::Type) -> ir::Type {
    ir::Type::int(ty.element_bits()).with_lanes(ty.lanes())
}

/// A truth value for each lane of a type.
pub(super) fn truths(ty: ir::Type) -> ir::Type {
    ir::Type::I1.with_lanes(ty.lanes())
}

impl Function<'_> {
    /// A constant, cut or sign-extended to its type. A float takes it as its bits, and a vector has it in each lane.
    pub fn constant(&mut self, ty: Type, bits: i64) -> Value {
        let constant = self.body.constant(self.ty(ty), bits);
        self.handle(constant)
    }

    /// A constant of the type `I128`.
    pub fn wide_constant(&mut self, value: i128) -> Value {
        let constant = match i64::try_from(value) {
            Ok(small) => self.body.constant(ir::Type::I128, small),
            Err(_) => self.body.wide_constant(ir::Type::I128, &[value as u64, (value >> u64::BITS) as u64]),
        };
        self.handle(constant)
    }

    /// Like a constant, it belongs to no block.
    pub(super) fn address_of(&mut self, symbol: ir::Symbol) -> ir::Value {
        self.body.insts.add(Inst::new(Op::Symbol, self.pointer, &[], self.at).with_symbol(symbol))
    }

    /// The address of a function, of a label or of data. That of a thread-local variable is of this thread's copy.
    pub fn address(&mut self, symbol: Symbol) -> Result<Value> {
        self.start("address");
        let address = self.address_of(ir::Symbol::Global(self.own_symbol(symbol)?));
        Ok(self.handle(address))
    }

    /// Begins an operation on operands of one type, which has floats exactly if the operation is on floats.
    #[inline]
    fn first_operand(&mut self, method: &'static str, op: Op, a: Value) -> Result<(ir::Value, ir::Type)> {
        self.start_in_block(method)?;
        let (a, ty) = self.own(a)?;
        // Of the operations that come here, those on floats are listed last.
        require!(self, ty.is_float() == (op >= Op::FcmpOeq), "`{}` cannot take a `{ty}`", op.name());
        Ok((a, ty))
    }

    /// `a op b`, for vectors in each lane.
    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Result<Value> {
        let op = op.op();
        let (a, ty) = self.first_operand("binary", op, a)?;
        let b = self.typed(b, ty)?;
        if matches!(op, Op::Smulh | Op::Umulh) {
            return Ok(self.high_product(op, ty, [a, b]));
        }
        Ok(self.give(op, ty, &[a, b]))
    }

    /// The passes know these operations only for words.
    fn high_product(&mut self, op: Op, ty: ir::Type, operands: [ir::Value; 2]) -> Value {
        if ty == self.pointer {
            return self.give(op, ty, &operands);
        }
        let wide = ir::Type::int(2 * ty.element_bits()).with_lanes(ty.lanes());
        let extension = if op == Op::Smulh { Op::Sext } else { Op::Zext };
        let operands = operands.map(|operand| self.emit(extension, wide, &[operand]));
        let product = self.emit(Op::Mul, wide, &operands);
        let half = self.body.constant(wide, ty.element_bits().into());
        let high = self.emit(Op::Lshr, wide, &[product, half]);
        self.give(Op::Trunc, ty, &[high])
    }

    /// `op a`, for a vector in each lane.
    pub fn unary(&mut self, op: Unary, a: Value) -> Result<Value> {
        let op = op.op();
        let (operand, ty) = self.first_operand("unary", op, a)?;
        let is_one_byte = op == Op::Bswap && ty.element_bits() <= u8::BITS;
        Ok(if is_one_byte { a } else { self.give(op, ty, &[operand]) })
    }

    /// `a * b + c` of floats, rounded once. Without an instruction for that, it calls the C library.
    pub fn fma(&mut self, a: Value, b: Value, c: Value) -> Result<Value> {
        let (a, ty) = self.first_operand("fma", Op::Fma, a)?;
        Ok(self.give(Op::Fma, ty, &[a, self.typed(b, ty)?, self.typed(c, ty)?]))
    }

    /// Whether the test holds, as an `I1`. For vectors it is a mask: lanes of integers, all ones where it holds.
    pub fn compare(&mut self, test: Compare, a: Value, b: Value) -> Result<Value> {
        let op = test.op();
        let (a, ty) = self.first_operand("compare", op, a)?;
        let b = self.typed(b, ty)?;
        if !ty.is_vector() {
            return Ok(self.give(op, ir::Type::I1, &[a, b]));
        }
        let holds = self.emit(op, truths(ty), &[a, b]);
        Ok(self.give(Op::Sext, integer_lanes(ty), &[holds]))
    }

    /// A value in another type, which but for `Bitcast` has as many lanes. One of that type is given back.
    pub fn convert(&mut self, how: Convert, value: Value, to: Type) -> Result<Value> {
        self.start("convert");
        let (operand, from) = self.own(value)?;
        let to = self.ty(to);
        let are_integers = !from.is_float() && !to.is_float();
        let are_floats = from.is_float() && to.is_float();
        let is_possible = match how {
            Convert::Bitcast => to.bits() == from.bits(),
            _ if from.lanes() != to.lanes() => false,
            Convert::Zext | Convert::Sext => are_integers && to.bits() >= from.bits(),
            Convert::Trunc => are_integers && to.bits() <= from.bits(),
            Convert::Fpext => are_floats && to.bits() >= from.bits(),
            Convert::Fptrunc => are_floats && to.bits() <= from.bits(),
            Convert::Fptosi | Convert::Fptoui => from.is_float() && !to.is_float(),
            Convert::Sitofp | Convert::Uitofp => !from.is_float() && to.is_float(),
        };
        require!(self, is_possible, "`{}` cannot turn a `{from}` into a `{to}`", how.op().name());
        if from == to {
            return Ok(value);
        }
        self.require_open()?;
        Ok(self.give(how.op(), to, &[operand]))
    }

    /// Whether each lane of a vector of integers is negative.
    pub(super) fn signs(&mut self, mask: ir::Value) -> ir::Value {
        let Inst { op, ty, args: [source, ..], .. } = self.body.insts[mask];
        if op == Op::Sext && self.body.ty(source) == truths(ty) {
            return source;
        }
        let zero = self.body.constant(ty, 0);
        self.emit(Op::IcmpSlt, truths(ty), &[mask, zero])
    }

    /// `a` if the condition holds, and else `b`. For vectors it may be a mask, whose negative lanes choose `a`.
    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Result<Value> {
        self.start_in_block("select")?;
        let (a, ty) = self.own(a)?;
        let b = self.typed(b, ty)?;
        let condition = match self.own(condition)? {
            (mask, mask_type) if ty.is_vector() && mask_type == integer_lanes(ty) => self.signs(mask),
            _ => self.typed(condition, ir::Type::I1)?,
        };
        Ok(self.give(Op::Select, ty, &[condition, a, b]))
    }
}
