//! Other ways to put scalar operations, which suit the patterns that a target has.

use super::legalizer::Legalizer;
use crate::ir::{Inst, Op, Type, Value};

/// How many instructions back an extension is looked for.
const WINDOW: usize = 32;
/// The widest field whose mask any processor is taken to hold in an instruction.
const NARROW_FIELD: u32 = 11;

/// The comparison of integers that gives the other answer.
fn opposite(test: Op) -> Option<Op> {
    use Op::*;
    let pairs = [[IcmpEq, IcmpNe], [IcmpSlt, IcmpSge], [IcmpSgt, IcmpSle], [IcmpUlt, IcmpUge], [IcmpUgt, IcmpUle]];
    pairs.iter().find(|pair| pair.contains(&test)).map(|pair| pair[usize::from(pair[0] == test)])
}

impl Legalizer<'_> {
    /// The latest instructions of the block, the last first.
    fn recent(&self) -> impl Iterator<Item = Value> {
        let start = self.function.blocks[self.block].insts.start as usize;
        self.function.order[start..].iter().rev().take(WINDOW).copied()
    }

    /// The same extension of a load, if the block has just made it. As its only user, that joins the load.
    pub fn earlier_extension(&self, inst: &Inst) -> Option<Value> {
        self.recent().find(|&value| {
            let earlier = &self.function.insts[value];
            earlier.op == inst.op && earlier.args[0] == inst.args[0] && earlier.ty == inst.ty
        })
    }

    /// Gives a product of two values that have only 32 bits extensions of its own, which its pattern can then take in.
    pub fn extend_factors(&mut self, product: &mut Inst) {
        let factors = [product.args[0], product.args[1]];
        let [first, second] = factors.map(|factor| self.fits_half(&self.function.insts[factor], Type::I32.bits()));
        let Some(kind) = (0..2).find(|&kind| first[kind] && second[kind]) else { return };
        // The extension of a load costs nothing, and one in another block may well be out of a loop.
        let sources = factors.map(|factor| {
            let Inst { op, args: [source, ..], .. } = self.function.insts[factor];
            let is_costly = op.is_resize() && self.function.ty(source) == Type::I32;
            (is_costly && self.function.insts[source].op != Op::Load && self.recent().any(|each| each == factor))
                .then_some(source)
        });
        if sources == [None; 2] {
            return;
        }
        for (index, source) in sources.into_iter().enumerate() {
            let low = source.unwrap_or_else(|| self.emit(Op::Trunc, Type::I32, &[factors[index]]));
            product.args[index] = self.push(Inst::new([Op::Sext, Op::Zext][kind], Type::I64, &[low], self.at));
        }
    }

    /// `(x << n) & mask` as `(x & low) << n`, whose shift may become part of a user.
    pub fn mask_before_shift(&mut self, shifted: Value, mask: i64) -> Option<Value> {
        let Inst { ty, args: [value, count, _], .. } = self.function.insts[shifted];
        let count = self.function.as_const(count).filter(|count| (1..ty.bits().into()).contains(count))?;
        let low = mask >> count;
        let width = low.trailing_ones();
        let is_field = low > 0 && low >> width == 0 && (width <= NARROW_FIELD || width == Type::I32.bits());
        if !is_field || !matches!(ty, Type::I32 | Type::I64) {
            return None;
        }
        let field = self.with_constant(Op::And, value, low);
        Some(self.with_constant(Op::Shl, field, count))
    }

    /// A test of whether a narrow value lies in a range, extended before the subtraction, as a load does anyway.
    pub fn check_range(&mut self, test: &Inst) -> Option<Value> {
        let Inst { op, ty, args: [value, addend, _], .. } = self.function.insts[test.args[0]];
        let wide = if self.target.prefers_sign_extension { self.target.pointer } else { Type::I32 };
        let is_suitable = op == Op::Add && matches!(ty, Type::I8 | Type::I16) && self.is_legal(wide);
        if !is_suitable || !matches!(self.function.insts[value].op, Op::Load | Op::Param) {
            return None;
        }
        let all = 1 << ty.bits();
        let mut is_within = test.op == Op::IcmpUlt;
        let mut start = ty.unsigned(self.function.as_const(addend)?.wrapping_neg()) as i64;
        let mut length = ty.unsigned(self.function.as_const(test.args[1])?) as i64 + i64::from(!is_within);
        // Of a range that wraps, the rest does not.
        if start + length > all {
            start += length - all;
            length = all - length;
            is_within = !is_within;
        }
        let extended = self.resize(value, wide, Op::Zext);
        let distance = self.with_constant(Op::Add, extended, -start);
        match (is_within, length) {
            (_, 0) => None,
            (true, _) => Some(self.with_constant(Op::IcmpUlt, distance, length)),
            (false, _) => Some(self.with_constant(Op::IcmpUgt, distance, length - 1)),
        }
    }

    /// How likely a value is to be replaced by a choice between it and another: a loop's variable is, a constant not.
    fn is_replaced(&self, value: Value) -> u8 {
        let inst = &self.function.insts[value];
        let source = if inst.op.is_resize() { &self.function.insts[inst.args[0]] } else { inst };
        if source.op == Op::Param { 2 } else { u8::from(!inst.op.is_leaf()) }
    }

    /// Turns a `select` round, if its result had better take the register of what it chooses first.
    pub fn turn_choice(&mut self, choice: &mut Inst) {
        let [test, chosen, other] = choice.args;
        let Inst { op, args: [left, right, _], .. } = self.function.insts[test];
        let Some(opposite) = opposite(op).filter(|_| self.is_replaced(chosen) > self.is_replaced(other)) else {
            return;
        };
        let ty = self.function.ty(left);
        // Zero tends to need no register.
        let (opposite, right) = match (op, self.function.as_const(right)) {
            (Op::IcmpSlt, Some(1)) => (Op::IcmpSgt, self.constant(ty, 0)),
            (Op::IcmpSgt, Some(-1)) => (Op::IcmpSlt, self.constant(ty, 0)),
            _ => (opposite, right),
        };
        if self.target.legality.allows(opposite, Type::I1, ty) {
            choice.args = [self.binary(opposite, left, right), other, chosen];
        }
    }
}
