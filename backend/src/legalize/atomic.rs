//! Atomics that have no pattern: fences round plain accesses, loops round `cmpxchg`, and the library.

use super::legalizer::{Legalizer, Values};
use crate::ir::atomic::{Ordering, Update};
use crate::ir::{Edge, Extension, Inst, Op, Type, Value};
use tablesmith_mc::id::List;

/// C's `memory_order_seq_cst`.
const SEQ_CST: i64 = 5;

impl Legalizer<'_> {
    fn fence(&mut self, op: Op) {
        self.emit(op, Type::VOID, &[]);
    }

    fn call_atomic(&mut self, name: &str, ty: Type, result: Type, operands: &[Value], orders: usize) -> Value {
        let (function, order) =
            (self.target.runtime(&format!("__atomic_{name}_{}", ty.bytes())), self.constant(Type::I32, SEQ_CST));
        let arguments: Vec<_> = operands.iter().copied().chain(std::iter::repeat_n(order, orders)).collect();
        self.library_call(function, result, &arguments, Extension::Zero)
    }

    /// A load or a store as the reader gives it, with its [`Ordering`].
    pub(super) fn lower_atomic_access(&mut self, inst: Inst) -> Value {
        let (is_load, from) = (inst.op == Op::LoadSeqCst, self.operand_type(&inst));
        let (ty, is_total, is_relaxed) = (
            if is_load { inst.ty } else { from },
            inst.imm == Ordering::Total as i64,
            inst.imm == Ordering::Relaxed as i64,
        );
        let (plain, weaker) = if is_load { (Op::Load, Op::LoadAcquire) } else { (Op::Store, Op::StoreRelease) };
        let op = if is_total { inst.op } else { weaker };
        if !is_relaxed && self.target.legality.allows(op, inst.ty, from) {
            return self.push(Inst { op, ..inst });
        }
        match inst.args {
            _ if self.is_legal(ty) => {}
            [address, ..] if is_load => return self.call_atomic("load", ty, ty, &[address], 1),
            [value, address, _] => return self.call_atomic("store", ty, Type::VOID, &[address, value], 1),
        }
        if !is_relaxed && (is_total || !is_load) {
            self.fence(if is_load { Op::FenceSeqCst } else { Op::FenceAcqRel });
        }
        let value = self.build(Inst { op: plain, volatile: true, imm: 0, ..inst });
        if !is_relaxed && (is_total || is_load) {
            self.fence(if is_load { Op::FenceAcqRel } else { Op::FenceSeqCst });
        }
        value
    }

    /// Repeats `step` on what it gives, from `first`, until it says to stop. Returns its last value.
    fn retry(&mut self, first: Value, step: impl FnOnce(&mut Self, Value) -> (Value, Value)) -> Value {
        let (header, param) =
            (self.new_block(), self.function.insts.add(Inst::new(Op::Param, self.function.ty(first), &[], self.at)));
        let mut legal = Values::new();
        self.split_param(param, &mut legal);
        self.function.blocks[header].params = List::append(&mut self.function.values, legal);
        let edge = |this: &mut Self, value: Value| {
            let mut legal = Values::new();
            this.flatten(value, &mut legal);
            Edge { to: header, args: List::append(&mut this.function.values, legal), weight: 1.0 }
        };
        let entry = edge(self, first);
        self.jump(entry);
        self.start_block(header);
        let (next, again) = step(self, self.function.resolve(param));
        let back = edge(self, next);
        self.leave_if(again, back, 16.0);
        next
    }

    pub(super) fn lower_compare_exchange(&mut self, inst: Inst) -> Value {
        let ([expected, new, address], ty) = (inst.args, inst.ty);
        if ty.bits() >= 32 || !self.target.legality.allows(Op::Cmpxchg, Type::I32, Type::I32) {
            let slot = self.temporary(ty.bytes(), ty.bytes());
            self.store(expected, slot, inst.align);
            self.call_atomic("compare_exchange", ty, Type::VOID, &[address, slot, new], 2);
            return self.load(ty, slot, inst.align);
        }
        // The rest of the word may change meanwhile, and only that is a reason to try again.
        let (word, within) = (self.with_constant(Op::And, address, -4), self.with_constant(Op::And, address, 3));
        let within = self.resize(within, Type::I32, Op::Zext);
        let (shift, ones) = (self.with_constant(Op::Shl, within, 3), self.constant(ty, -1));
        let [expected, new, mask] = [expected, new, ones].map(|value| {
            let wide = self.resize(value, Type::I32, Op::Zext);
            self.binary(Op::Shl, wide, shift)
        });
        let others = self.with_constant(Op::Xor, mask, -1);
        let first = self.build(Inst { align: 2, volatile: true, ..Inst::new(Op::Load, Type::I32, &[word], self.at) });
        let old = self.retry(first, |this, guess| {
            let rest = this.binary(Op::And, guess, others);
            let [expected, new] = [expected, new].map(|value| this.binary(Op::Or, rest, value));
            let old = this.emit(Op::Cmpxchg, Type::I32, &[expected, new, word]);
            let old_rest = this.binary(Op::And, old, others);
            (old, this.binary(Op::IcmpNe, old_rest, rest))
        });
        let lowered = self.binary(Op::Lshr, old, shift);
        self.resize(lowered, ty, Op::Zext)
    }

    pub(super) fn lower_atomic_update(&mut self, inst: Inst) -> Value {
        let ([operand, address, _], ty, int, update) =
            (inst.args, inst.ty, inst.ty.as_int(), Update::ALL[inst.imm as usize].1);
        let direct = match update {
            Update::Exchange => Some(Op::AtomicXchg),
            Update::Apply(Op::Add | Op::Sub) => Some(Op::AtomicAdd),
            Update::Apply(Op::And) => Some(Op::AtomicAnd),
            Update::Apply(Op::Or) => Some(Op::AtomicOr),
            Update::Apply(Op::Xor) => Some(Op::AtomicXor),
            _ => None,
        };
        let old = if let Some(op) = direct.filter(|&op| self.target.legality.allows(op, int, int)) {
            let (zero, bits) = (self.constant(int, 0), self.bitcast(operand, int));
            let bits = if update == Update::Apply(Op::Sub) { self.binary(Op::Sub, zero, bits) } else { bits };
            self.emit(op, int, &[bits, address])
        } else {
            let first =
                self.build(Inst { align: inst.align, volatile: true, ..Inst::new(Op::Load, int, &[address], self.at) });
            self.retry(first, |this, guess| {
                let value = this.bitcast(guess, ty);
                let new = this.updated(update, value, operand);
                let new = this.bitcast(new, int);
                let old = this
                    .build(Inst { align: inst.align, ..Inst::new(Op::Cmpxchg, int, &[guess, new, address], this.at) });
                (old, this.binary(Op::IcmpNe, old, guess))
            })
        };
        self.bitcast(old, ty)
    }

    fn updated(&mut self, update: Update, old: Value, operand: Value) -> Value {
        let (is_within, inside, outside) = match update {
            Update::Exchange => return operand,
            Update::Apply(op) => return self.binary(op, old, operand),
            Update::Nand => {
                let both = self.binary(Op::And, old, operand);
                return self.with_constant(Op::Xor, both, -1);
            }
            Update::Increment => (
                self.binary(Op::IcmpUlt, old, operand),
                self.with_constant(Op::Add, old, 1),
                self.constant(self.function.ty(old), 0),
            ),
            Update::Decrement => {
                let less = self.with_constant(Op::Add, old, -1);
                (self.binary(Op::IcmpUlt, less, operand), less, operand)
            }
            Update::SubtractIfAble => (self.binary(Op::IcmpUge, old, operand), self.binary(Op::Sub, old, operand), old),
        };
        self.select(is_within, inside, outside)
    }
}
