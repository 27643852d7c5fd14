//! Joins stores of constants to neighbouring bytes, such as those that fill in a structure.

use super::legalizer::Legalizer;
use crate::ir::{Inst, Op, Type, Value};

/// How many instructions back a partner is looked for.
const WINDOW: usize = 12;

/// The bytes that a store writes.
struct Span {
    /// A value, or a slot or a symbol without its offset.
    base: (Op, [Value; 3]),
    start: i64,
    size: i64,
}

impl Legalizer<'_> {
    fn span(&self, store: &Inst) -> Span {
        let (address, size) = (self.function.insts[store.args[1]], self.operand_type(store).bytes().into());
        match address.op {
            Op::Slot | Op::Symbol => Span { base: (address.op, address.args), start: address.imm, size },
            Op::Add if let Some(start) = self.function.as_const(address.args[1]) => {
                Span { base: (Op::Add, [address.args[0]; 3]), start, size }
            }
            _ => Span { base: (Op::Add, [store.args[1]; 3]), start: 0, size },
        }
    }

    /// Makes a store of a constant, if an earlier one of the same type can be made with it.
    pub(super) fn join_stores(&mut self, store: &Inst) -> Option<Value> {
        let ty = self.operand_type(store);
        let is_candidate = ty.is_int() && ty.bits() >= 8 && ty.bits() < self.target.word().bits() && self.is_legal(ty);
        self.function.as_const(store.args[0]).filter(|_| is_candidate && !store.volatile)?;
        let (own, first) = (self.span(store), self.function.blocks[self.block].insts.start as usize);
        for place in (first..self.function.order.len()).rev().take(WINDOW) {
            let earlier = self.function.insts[self.function.order[place]];
            if earlier.op != Op::Store && earlier.op != Op::Load && !earlier.op.has_effect() && !earlier.volatile {
                continue;
            }
            // The earlier store moves down to this one, past stores that surely write other bytes.
            let other = (earlier.op == Op::Store && !earlier.volatile).then(|| self.span(&earlier))?;
            let distance = other.start.checked_sub(own.start).filter(|_| other.base == own.base)?;
            if distance.unsigned_abs() == own.size as u64 && self.operand_type(&earlier) == ty {
                let (low, high) = if distance < 0 { (&earlier, store) } else { (store, &earlier) };
                if let Some(joined) = self.joined(low, high).filter(|_| self.is_untouched_after(place, &other)) {
                    self.function.order.remove(place);
                    return Some(self.build(joined));
                }
            }
        }
        None
    }

    fn is_untouched_after(&self, place: usize, span: &Span) -> bool {
        let later = self.function.order[place + 1..].iter().map(|&value| &self.function.insts[value]);
        later.filter(|inst| inst.op == Op::Store).all(|inst| {
            let other = self.span(inst);
            let distance = other.start.wrapping_sub(span.start);
            distance >= span.size || distance <= -other.size
        })
    }

    /// One store for both, unless its constant is so wide that two are cheaper.
    fn joined(&mut self, low: &Inst, high: &Inst) -> Option<Inst> {
        let half = self.operand_type(low);
        let (ty, bits) = (Type::int(2 * half.bits()), |store: &Inst| self.function.as_const(store.args[0]));
        let value = half.unsigned(bits(low)?) as i64 | bits(high)? << half.bits();
        (i32::try_from(value).is_ok() && self.may_access(ty, low.align))
            .then(|| Inst { args: [self.constant(ty, value), low.args[1], low.args[2]], ..*low })
    }
}
