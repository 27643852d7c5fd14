//! Operations with constant operands, which generic rewrites make in plenty.

use super::legalizer::Legalizer;
use crate::ir::{Inst, Op, Type, Value};
use tablesmith_isa::evaluate::{Int, evaluate};
use tablesmith_isa::reach::Reach;

/// The bits that an `Op::Const` holds. Those of a wider type repeat the top one.
const CONST_BITS: u32 = i64::BITS;

/// Offsets below 2 to this power are taken to point into an object, and are folded into its address or split. That
/// leaves a slot's address far from overflowing once the frame's own offset is added.
const OFFSET_BITS: u32 = 24;

/// How many of a block's latest anchors are searched, so that the search does not grow with the block.
const RECENT_ANCHORS: usize = 8;

/// One element of a constant, or its low 64 bits.
fn element(ty: Type, value: i64) -> Int {
    Int::from_signed(ty.element_bits().min(CONST_BITS), value.into())
}

/// The value of an operation on two constants of at most 64 bits, if it is one that rewrites leave to be folded.
fn fold(op: Op, ty: Type, a: i64, b: i64) -> Option<i64> {
    let operands = match op {
        // A shift by the width or more may give anything. Done on 64 bits with its count masked, it gives something.
        Op::Shl | Op::Lshr | Op::Ashr => {
            let extended = if op == Op::Lshr { ty.unsigned(a) as i64 } else { a };
            [element(Type::I64, extended), element(Type::I64, b.rem_euclid(CONST_BITS.into()))]
        }
        Op::Add | Op::Sub | Op::Mul | Op::Urem | Op::And | Op::Or | Op::Xor => [element(ty, a), element(ty, b)],
        _ if op.is_icmp() => [element(ty, a), element(ty, b)],
        _ => return None,
    };
    let bits = if op.is_icmp() { 1 } else { operands[0].bits() };
    Some(evaluate(op, bits, &operands).ok()?.unsigned() as i64)
}

impl Legalizer<'_> {
    /// A simpler value for the instruction, if it has one. Else it may put it in its usual form,
    /// with any constant on the right.
    #[inline(always)]
    pub(super) fn simplify(&mut self, inst: &mut Inst) -> Option<Value> {
        match inst.op.operands() {
            // The operations on integers come first in `Op`, and those on memory last.
            2 if inst.op == Op::Mul => self.simplify_product(inst),
            2 if inst.op <= Op::IcmpUge => self.simplify_binary(inst),
            // A chain of casts among vectors would hide its source from patterns.
            1 if inst.op == Op::Bitcast
                && inst.ty.is_vector()
                && let Some(source) = self.cast_from(inst.args[0]) =>
            {
                Some(self.bitcast(source, inst.ty))
            }
            1 if inst.op < Op::Load => {
                // The extension of a value that is not negative may as well be the cheaper kind.
                let is_either = inst.op == Op::Zext && inst.imm == Inst::NONNEGATIVE;
                if is_either && self.target.prefers_sign_extension && self.function.ty(inst.args[0]) == Type::I32 {
                    inst.op = Op::Sext;
                }
                let source = &self.function.insts[inst.args[0]];
                if inst.op == Op::Sext && source.op == Op::Load && matches!(source.ty, Type::I8 | Type::I16) {
                    return self.earlier_extension(inst);
                }
                self.convert_constant(inst, source.as_const()?)
            }
            3 if inst.op == Op::Select => self.simplify_select(inst),
            _ => None,
        }
    }

    /// The vector that a legal value is a cast of.
    fn cast_from(&self, value: Value) -> Option<Value> {
        let Inst { op, args: [source, ..], .. } = self.function.insts[value];
        (op == Op::Bitcast && self.function.ty(source).is_vector()).then_some(source)
    }

    fn simplify_product(&mut self, inst: &mut Inst) -> Option<Value> {
        if let simpler @ Some(_) = self.simplify_binary(inst) {
            return simpler;
        } else if inst.ty.is_vector() && self.is_legal(inst.ty) {
            return self.long_product(inst);
        } else if inst.ty == Type::I64 && self.target.habits.extends_factors && self.is_legal(inst.ty) {
            self.extend_factors(inst);
        }
        None
    }

    fn simplify_select(&mut self, inst: &mut Inst) -> Option<Value> {
        let [test, chosen, other] = inst.args;
        match inst.args.map(|value| self.function.as_const(value)) {
            [Some(test), ..] => Some(if test != 0 { chosen } else { other }),
            [_, Some(1), _] if inst.ty == Type::I1 => Some(self.binary(Op::Or, test, other)),
            [_, _, Some(0)] if inst.ty == Type::I1 => Some(self.binary(Op::And, test, chosen)),
            _ => {
                if self.target.habits.branches_to_choose {
                    self.turn_choice(inst);
                }
                None
            }
        }
    }

    fn convert_constant(&mut self, inst: &Inst, value: i64) -> Option<Value> {
        let from = self.function.ty(inst.args[0]);
        let is_small = from.element_bits() <= CONST_BITS && inst.ty.element_bits() <= CONST_BITS;
        let value = match inst.op {
            // The zeros above a set top bit would not fit an `Op::Const`.
            Op::Zext if !is_small && value < 0 => return None,
            Op::Zext | Op::Sext | Op::Trunc => {
                let bits = inst.ty.element_bits().min(CONST_BITS);
                evaluate(inst.op, bits, &[element(from, value)]).ok()?.signed() as i64
            }
            Op::Bitcast if value == 0 || is_small && from.lanes() == inst.ty.lanes() => value,
            _ => return None,
        };
        Some(self.constant(inst.ty, value))
    }

    #[inline(always)]
    fn simplify_binary(&mut self, inst: &mut Inst) -> Option<Value> {
        let [a, b, _] = inst.args;
        let ty = self.function.ty(a);
        let right = match (self.function.as_const(a), self.function.as_const(b)) {
            (None, None) => return None,
            (Some(left), Some(right))
                if ty.element_bits() <= CONST_BITS
                    && let Some(result) = fold(inst.op, ty, left, right) =>
            {
                return Some(self.constant(inst.ty, result));
            }
            (_, Some(right)) => right,
            (Some(0), None) if matches!(inst.op, Op::Shl | Op::Lshr | Op::Ashr) => return Some(a),
            (Some(left), None) => {
                if !inst.op.moves_constant_right() {
                    // A mirror without a pattern may be expanded by swapping the operands back.
                    inst.op = inst.op.mirrored().filter(|&op| self.target.legality.allows(op, inst.ty, ty))?;
                }
                inst.args = [b, a, Value::NONE];
                left
            }
        };
        self.simplify_with_constant(inst, right)
    }

    /// Identities and cheaper operations, where the second operand is the constant `right`.
    #[inline(always)]
    fn simplify_with_constant(&mut self, inst: &Inst, right: i64) -> Option<Value> {
        let [a, b, _] = inst.args;
        let ty = self.function.ty(a);
        // The top bit alone is a power of two as well, though it is kept as a negative number.
        let is_power = || {
            right > 0 && right.count_ones() == 1
                || ty.element_bits() <= CONST_BITS && ty.unsigned(right).is_power_of_two()
        };
        match (inst.op, right) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Lshr | Op::Ashr, 0)
            | (Op::And, -1)
            | (Op::Mul | Op::Udiv, 1) => Some(a),
            (Op::And | Op::Mul | Op::Umulh, 0) => Some(b),
            (Op::And, _) if self.target.habits.shifts_fields && self.function.insts[a].op == Op::Shl => {
                self.mask_before_shift(a, right)
            }
            (Op::IcmpUlt, 0) => Some(self.constant(inst.ty, 0)),
            (Op::Add, _) => match self.offset_leaf(a, right) {
                None if self.target.offset_bits != 0 => self.split_offset(a, right),
                leaf => leaf,
            },
            (Op::Sub, _) if right != i64::MIN => Some(self.with_constant(Op::Add, a, -right)),
            (Op::Mul, _) if is_power() => Some(self.with_constant(Op::Shl, a, right.trailing_zeros())),
            (Op::Udiv, _) if is_power() => Some(self.with_constant(Op::Lshr, a, right.trailing_zeros())),
            (Op::Urem, _) if is_power() => {
                Some(self.with_constant(Op::And, a, ty.unsigned(right).wrapping_sub(1) as i64))
            }
            (Op::Sdiv | Op::Udiv | Op::Srem | Op::Urem, _) => self.divide_by_constant(inst.op, a, right),
            _ => None,
        }
    }

    /// Adds the upper part of a large offset first, and once in a block, so that an address can take the rest.
    #[inline]
    fn split_offset(&mut self, base: Value, offset: i64) -> Option<Value> {
        let pointer = self.target.pointer;
        let bits = self.target.offset_bits;
        // Where the reach depends on the access, that is left for later.
        let is_split = self.target.scaled_offset_bits == 0;
        if !is_split || self.function.ty(base) != pointer || offset.unsigned_abs() >> OFFSET_BITS != 0 {
            return None;
        }
        let low = offset << (64 - bits) >> (64 - bits);
        let high = offset - low;
        if high == 0 {
            return None;
        }
        let known = self.anchors.iter().rev().take(RECENT_ANCHORS).find(|anchor| anchor.0 == (base, high)).copied();
        let anchor = known.map(|anchor| anchor.1).unwrap_or_else(|| {
            let operands = [base, self.constant(pointer, high)];
            // Pushed as it is, since rewriting it would lead back here.
            let anchor = self.push(Inst::new(Op::Add, pointer, &operands, self.at));
            self.anchors.push(((base, high), anchor));
            anchor
        });
        Some(self.with_constant(Op::Add, anchor, low))
    }

    /// A slot or a local symbol with the offset in it.
    #[inline(always)]
    fn offset_leaf(&mut self, base: Value, offset: i64) -> Option<Value> {
        let inst = self.function.insts[base];
        if !inst.floating {
            return None;
        }
        if inst.op == Op::Slot && inst.imm.wrapping_add(offset).unsigned_abs() < 1 << OFFSET_BITS {
            return Some(self.function.insts.add(inst.with_imm(inst.imm.wrapping_add(offset))));
        }
        let is_local = inst.op == Op::Symbol && self.environment.reach(inst.symbol()) == Reach::LOCAL;
        is_local.then(|| self.symbol(inst.symbol(), inst.imm.wrapping_add(offset)))
    }
}
