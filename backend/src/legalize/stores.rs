//! Joins stores of constants to neighbouring bytes, such as those that fill in a structure.
//!
//! Two stores become one of twice the width, which is legalized in its turn and so may be joined again.

use super::legalizer::Legalizer;
use crate::ir::span::Span;
use crate::ir::{Inst, Op, Type};

/// How many instructions back a partner is looked for. The stores of one initializer stand close together, and the
/// bound keeps the time for a block linear.
const WINDOW: usize = 12;

impl Legalizer<'_> {
    /// Makes a store of a constant together with an earlier one of the block, if it can. Says whether it did.
    pub fn join_stores(&mut self, store: Inst) -> bool {
        let store = &store;
        let ty = self.operand_type(store);
        let is_narrow = ty.is_int() && ty.bits() >= 8 && ty.bits() < self.target.word().bits() && self.is_legal(ty);
        let must_stay = store.volatile || self.function.traits.is_unoptimized;
        if !is_narrow || must_stay {
            return false;
        }
        let own = Span::of(self.function, store);
        let block_start = self.function.blocks[self.block].insts.start as usize;
        // The earlier store moves down to this one. It may pass arithmetic, and stores that surely write other bytes.
        for place in (block_start..self.function.order.len()).rev().take(WINDOW) {
            let earlier = self.function.insts[self.function.order[place]];
            let is_arithmetic = earlier.op != Op::Load && !earlier.op.has_effect() && !earlier.volatile;
            if is_arithmetic {
                continue;
            }
            if earlier.op != Op::Store || earlier.volatile {
                return false;
            }
            let other = Span::of(self.function, &earlier);
            if other.base != own.base {
                return false;
            }
            let Some(distance) = other.start.checked_sub(own.start) else { return false };
            if distance.unsigned_abs() != own.size as u64 || self.operand_type(&earlier) != ty {
                continue;
            }
            let joined = if distance < 0 { self.joined(&earlier, store) } else { self.joined(store, &earlier) };
            if let Some(joined) = joined
                && self.is_untouched_after(place, &other)
            {
                self.function.order.remove(place);
                self.build(joined);
                return true;
            }
        }
        false
    }

    /// Whether the stores after a place in the block, which all have the span's base, write none of its bytes.
    fn is_untouched_after(&self, place: usize, span: &Span) -> bool {
        let later = self.function.order[place + 1..].iter().map(|&value| &self.function.insts[value]);
        later.filter(|inst| inst.op == Op::Store).all(|inst| Span::of(self.function, inst).is_apart_from(span))
    }

    /// One store for two neighbours, of which `low` has the lower address, if both store constants.
    fn joined(&mut self, low: &Inst, high: &Inst) -> Option<Inst> {
        let half = self.operand_type(low);
        let ty = Type::int(2 * half.bits());
        let mut halves = [self.function.as_const(low.args[0])?, self.function.as_const(high.args[0])?];
        self.byte_order().reorder(&mut halves);
        let value = half.unsigned(halves[0]) as i64 | halves[1] << half.bits();
        // A wider constant tends to take more instructions to make than the second store that it would save.
        let is_cheap = i32::try_from(value).is_ok();
        if !is_cheap || !self.may_access(ty, low.align) {
            return None;
        }
        let mut joined = *low;
        joined.args[0] = self.constant(ty, value);
        Some(joined)
    }
}
