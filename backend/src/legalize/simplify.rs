//! Operations with constant operands, which generic rewrites make in plenty.

use super::legalizer::Legalizer;
use crate::ir::{Inst, Op, Type, Value};
use tablesmith_isa::reach::Reach;

/// The comparison that gives the same answer with its operands swapped.
fn mirrored(op: Op) -> Option<Op> {
    use Op::*;
    const PAIRS: [(Op, Op); 4] = [(IcmpSlt, IcmpSgt), (IcmpSle, IcmpSge), (IcmpUlt, IcmpUgt), (IcmpUle, IcmpUge)];
    let mut both_ways = PAIRS.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    if op.moves_constant_right() { Some(op) } else { both_ways.find(|pair| pair.0 == op).map(|pair| pair.1) }
}

fn signed(ty: Type, value: i64) -> i64 {
    if ty.element_bits() == 1 { -value } else { value }
}

fn evaluate(op: Op, ty: Type, a: i64, b: i64) -> Option<i64> {
    use Op::*;
    let (unsigned_order, signed_order) = (ty.unsigned(a).cmp(&ty.unsigned(b)), signed(ty, a).cmp(&signed(ty, b)));
    Some(match op {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a.wrapping_shl(b as u32),
        Lshr => ty.unsigned(a).wrapping_shr(b as u32) as i64,
        Ashr => a.wrapping_shr(b as u32),
        Urem => ty.unsigned(a).checked_rem(ty.unsigned(b))? as i64,
        IcmpEq => (a == b).into(),
        IcmpNe => (a != b).into(),
        IcmpSlt => signed_order.is_lt().into(),
        IcmpSle => signed_order.is_le().into(),
        IcmpSgt => signed_order.is_gt().into(),
        IcmpSge => signed_order.is_ge().into(),
        IcmpUlt => unsigned_order.is_lt().into(),
        IcmpUle => unsigned_order.is_le().into(),
        IcmpUgt => unsigned_order.is_gt().into(),
        IcmpUge => unsigned_order.is_ge().into(),
        _ => return None,
    })
}

impl Legalizer<'_> {
    /// A simpler value for the instruction, if it has one. Else it may put it in its usual form,
    /// with any constant on the right.
    #[inline]
    pub(super) fn simplify(&mut self, inst: &mut Inst) -> Option<Value> {
        match inst.op.operands() {
            2 if inst.op <= Op::IcmpUge => self.simplify_binary(inst),
            1 if inst.op < Op::Load => {
                let is_either = inst.op == Op::Zext && inst.imm == Inst::NONNEGATIVE;
                if is_either && self.target.prefers_sign_extension && self.function.ty(inst.args[0]) == Type::I32 {
                    inst.op = Op::Sext;
                }
                self.convert_constant(inst, self.function.as_const(inst.args[0])?)
            }
            3 if inst.op == Op::Select => self.simplify_select(inst),
            _ => None,
        }
    }

    fn simplify_select(&mut self, inst: &Inst) -> Option<Value> {
        let [test, chosen, other] = inst.args;
        match inst.args.map(|value| self.function.as_const(value)) {
            [Some(test), ..] => Some(if test != 0 { chosen } else { other }),
            [_, Some(1), _] if inst.ty == Type::I1 => Some(self.binary(Op::Or, test, other)),
            [_, _, Some(0)] if inst.ty == Type::I1 => Some(self.binary(Op::And, test, chosen)),
            _ => None,
        }
    }

    fn convert_constant(&mut self, inst: &Inst, value: i64) -> Option<Value> {
        let from = self.function.ty(inst.args[0]);
        let is_small = from.element_bits() <= 64 && inst.ty.element_bits() <= 64;
        let value = match inst.op {
            Op::Trunc => value,
            Op::Sext => signed(from, value),
            Op::Zext if is_small || value >= 0 => from.unsigned(value) as i64,
            Op::Bitcast if value == 0 || is_small && from.lanes() == inst.ty.lanes() => value,
            _ => return None,
        };
        Some(self.constant(inst.ty, value))
    }

    #[inline]
    fn simplify_binary(&mut self, inst: &mut Inst) -> Option<Value> {
        let ([a, b, _], ty) = (inst.args, self.function.ty(inst.args[0]));
        let right = match (self.function.as_const(a), self.function.as_const(b)) {
            (None, None) => return None,
            (Some(left), Some(right))
                if ty.element_bits() <= 64
                    && let Some(result) = evaluate(inst.op, ty, left, right) =>
            {
                return Some(self.constant(inst.ty, result));
            }
            (_, Some(right)) => right,
            (Some(0), None) if matches!(inst.op, Op::Shl | Op::Lshr | Op::Ashr) => return Some(a),
            (Some(left), None) => {
                // A mirror without a pattern may be expanded by swapping the operands back.
                let is_useful = |&op: &Op| op == inst.op || self.target.legality.allows(op, inst.ty, ty);
                (inst.op, inst.args) = (mirrored(inst.op).filter(is_useful)?, [b, a, Value::NONE]);
                left
            }
        };
        let [a, b, _] = inst.args;
        let is_power =
            right > 0 && right.count_ones() == 1 || ty.element_bits() <= 64 && ty.unsigned(right).is_power_of_two();
        match (inst.op, right) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Lshr | Op::Ashr, 0)
            | (Op::And, -1)
            | (Op::Mul | Op::Udiv, 1) => Some(a),
            (Op::And | Op::Mul | Op::Umulh, 0) => Some(b),
            (Op::IcmpUlt, 0) => Some(self.constant(inst.ty, 0)),
            (Op::Add, _) => self.offset_leaf(a, right).or_else(|| self.split_offset(a, right)),
            (Op::Sub, _) if right != i64::MIN => Some(self.with_constant(Op::Add, a, -right)),
            (Op::Mul, _) if is_power => Some(self.with_constant(Op::Shl, a, right.trailing_zeros())),
            (Op::Udiv, _) if is_power => Some(self.with_constant(Op::Lshr, a, right.trailing_zeros())),
            (Op::Urem, _) if is_power => {
                Some(self.with_constant(Op::And, a, ty.unsigned(right).wrapping_sub(1) as i64))
            }
            (Op::Sdiv | Op::Udiv | Op::Srem | Op::Urem, _) => self.divide_by_constant(inst.op, a, right),
            _ => None,
        }
    }

    /// Adds the upper part of a large offset first, and once in a block, so that an address can take the rest.
    fn split_offset(&mut self, base: Value, offset: i64) -> Option<Value> {
        const REMEMBERED: usize = 8;
        let (pointer, bits) = (self.target.pointer, self.target.offset_bits);
        if bits == 0 || self.function.ty(base) != pointer || offset.unsigned_abs() >> 24 != 0 {
            return None;
        }
        let low = offset << (64 - bits) >> (64 - bits);
        let high = Some(offset - low).filter(|&high| high != 0)?;
        let known = self.anchors.iter().rev().take(REMEMBERED).find(|anchor| anchor.0 == (base, high)).copied();
        let anchor = known.map(|anchor| anchor.1).unwrap_or_else(|| {
            let operands = [base, self.constant(pointer, high)];
            let anchor = self.push(Inst::new(Op::Add, pointer, &operands, self.at));
            self.anchors.push(((base, high), anchor));
            anchor
        });
        Some(self.with_constant(Op::Add, anchor, low))
    }

    fn offset_leaf(&mut self, base: Value, offset: i64) -> Option<Value> {
        let inst = self.function.insts[base];
        if inst.op == Op::Slot && inst.imm.wrapping_add(offset).unsigned_abs() < 1 << 24 {
            return Some(self.function.insts.add(inst.with_imm(inst.imm.wrapping_add(offset))));
        }
        let is_local = inst.op == Op::Symbol && self.environment.reach(inst.symbol()) == Reach::LOCAL;
        is_local.then(|| self.symbol(inst.symbol(), inst.imm.wrapping_add(offset)))
    }
}
