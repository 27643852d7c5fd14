//! The operations on floats that the host does exactly as meanings say, and when one can raise nothing but "inexact".

use super::helpers::{fused_double, fused_single};
use super::words::{Result, Words, holder, room};
use tablesmith_backend::builder::{Binary, Compare, Convert, Type, Unary, Value};
use tablesmith_backend::tables::Op;
use tablesmith_isa::meaning::float::{FloatOp, Format};
use tablesmith_isa::meaning::{Formula, Kind, Node, NodeId};

/// The host's type for a float of so many bits.
pub(super) fn float_type(bits: u32) -> Option<Type> {
    [(32, Type::F32), (64, Type::F64)].into_iter().find(|entry| entry.0 == bits).map(|entry| entry.1)
}

impl Words<'_> {
    /// An operation that rounds to the nearest even, from operands of `from` bits. `None` leaves it to the evaluator.
    pub fn float(&mut self, op: FloatOp, bits: u32, from: u32, operands: &[Value]) -> Result<Option<Value>> {
        let Some(ty) = float_type(bits) else { return Ok(None) };
        let Some(format) = Format::of(bits) else { return Ok(None) };
        let result = match (op, operands) {
            (FloatOp::FromSigned, &[a]) if from > 1 => {
                let extended = self.signed(a, from, from)?;
                self.function.convert(Convert::Sitofp, extended, ty)?
            }
            (FloatOp::FromUnsigned, &[a]) if from > 1 => self.function.convert(Convert::Uitofp, a, ty)?,
            _ => {
                let Some(result) = self.on_floats(op, ty, from, operands)? else { return Ok(None) };
                // Hosts differ in which NaN they give.
                let is_nan = self.function.compare(Compare::Uno, result, result)?;
                let nan = self.number(bits, format.nan() as u64);
                let number = self.function.convert(Convert::Bitcast, result, holder(bits))?;
                return self.function.select(is_nan, nan, number).map(Some);
            }
        };
        self.function.convert(Convert::Bitcast, result, holder(bits)).map(Some)
    }

    fn on_floats(&mut self, op: FloatOp, ty: Type, from: u32, operands: &[Value]) -> Result<Option<Value>> {
        let Some(given) = float_type(from) else { return Ok(None) };
        let as_float = |&operand: &Value| self.function.convert(Convert::Bitcast, operand, given);
        Ok(Some(match (op, &operands.iter().map(as_float).collect::<Result<Vec<_>>>()?[..]) {
            (FloatOp::Add, &[a, b]) => self.binary(Binary::Fadd, a, b)?,
            (FloatOp::Mul, &[a, b]) => self.binary(Binary::Fmul, a, b)?,
            (FloatOp::Div, &[a, b]) => self.binary(Binary::Fdiv, a, b)?,
            (FloatOp::Sqrt, &[a]) => self.function.unary(Unary::Sqrt, a)?,
            (FloatOp::Convert, &[a]) if ty == Type::F64 => self.function.convert(Convert::Fpext, a, ty)?,
            (FloatOp::Convert, &[a]) => self.function.convert(Convert::Fptrunc, a, ty)?,
            (FloatOp::Fma, &[a, b, c]) => {
                let callee = if ty == Type::F64 { fused_double as *const () } else { fused_single as *const () };
                self.call(callee, &[(ty, a), (ty, b), (ty, c)], &[ty])?[0]
            }
            _ => return Ok(None),
        }))
    }

    /// A float cut to an integer of some bits. It must be one that [`fits`].
    pub fn truncated(&mut self, float: Value, ty: Type, bits: u32) -> Result {
        let float = self.function.convert(Convert::Bitcast, float, ty)?;
        let whole = self.function.convert(Convert::Fptosi, float, holder(room(bits)))?;
        self.masked(bits, whole)
    }
}

/// A float without its sign.
fn magnitude(formula: &mut Formula, float: NodeId) -> NodeId {
    formula.with_number(Op::Shl, float, 1)
}

/// Whether a float is so small that an integer of some bits holds it, however it is rounded.
pub(super) fn fits(formula: &mut Formula, op: FloatOp, float: NodeId, bits: u32) -> Option<NodeId> {
    let limit = Format::of(formula.bits(float))?.power_of_two(bits.checked_sub(2)?) as i128;
    // With its sign, a negative one is above every limit.
    if op == FloatOp::ToUnsigned {
        return Some(formula.with_number(Op::IcmpUlt, float, limit));
    }
    let magnitude = magnitude(formula, float);
    Some(formula.with_number(Op::IcmpUlt, magnitude, limit << 1))
}

/// A test that holds only if an operation raises no exception but "inexact", and that does for most operands.
pub(super) fn is_ordinary(formula: &mut Formula, exceptions: NodeId) -> Option<NodeId> {
    let node = formula[exceptions];
    let Kind::Exceptions(op, bits) = node.kind else { return None };
    let first = *node.operands().get(1).filter(|&&first| formula.bits(first) <= u64::BITS)?;
    if matches!(op, FloatOp::ToSigned | FloatOp::ToUnsigned) {
        return fits(formula, op, first, bits.into());
    }
    let format = float_type(bits.into()).and(Format::of(bits.into()))?;
    if matches!(op, FloatOp::FromSigned | FloatOp::FromUnsigned) {
        return Some(formula.truth(true));
    }
    let result = formula.add(Node::new(Kind::Float(op), bits.into(), node.operands()));
    let size = magnitude(formula, result);
    // In some modes, what overflows becomes the greatest finite number.
    let is_finite = formula.with_number(Op::IcmpUlt, size, (format.infinity() as i128 - 1) << 1);
    // These are exact wherever their result is tiny.
    if matches!(op, FloatOp::Add | FloatOp::Sqrt | FloatOp::Round) {
        return Some(is_finite);
    }
    let mut is_no_underflow = formula.with_number(Op::IcmpUgt, size, 2 << format.fraction);
    let factors = if op == FloatOp::Mul || op == FloatOp::Fma { 2 } else { 1 };
    for &factor in &node.operands()[1..=factors] {
        let size = magnitude(formula, factor);
        let is_zero = formula.with_number(Op::IcmpEq, size, 0);
        is_no_underflow = formula.or(is_no_underflow, is_zero);
    }
    Some(formula.and(is_finite, is_no_underflow))
}
