//! Atomics that have no pattern: fences round plain accesses, loops round `cmpxchg`, and the library.

use super::build::log2;
use super::legalizer::{Legalizer, Values};
use crate::ir::atomic::{Ordering, Update};
use crate::ir::{BlockId, Edge, Extension, Inst, Op, Type, Value};
use tablesmith_mc::id::List;

/// C's `memory_order_seq_cst`. The library is always asked for it, since it serves for every weaker order.
const SEQ_CST: i64 = 5;
/// How many attempts are taken to succeed for each that must be repeated: contention is rare.
const SUCCESSES_PER_RETRY: f32 = 16.0;
/// What a narrower `cmpxchg` is widened to.
const WORD: Type = Type::I32;

/// One turn of a loop round a `cmpxchg`.
struct Attempt {
    /// What memory held, which is the guess of the next turn.
    found: Value,
    /// Whether there must be another turn.
    again: Value,
}

impl Legalizer<'_> {
    fn fence(&mut self, op: Op) {
        self.emit(op, Type::VOID, &[]);
    }

    /// Calls `__atomic_NAME_SIZE` with the operands, and then so many memory orders.
    fn call_atomic(&mut self, name: &str, ty: Type, result: Type, operands: &[Value], orders: usize) -> Value {
        let function = self.target.runtime(&format!("__atomic_{name}_{}", ty.bytes()));
        let order = self.constant(Type::I32, SEQ_CST);
        let arguments: Vec<_> = operands.iter().copied().chain(std::iter::repeat_n(order, orders)).collect();
        self.library_call(function, result, &arguments, Extension::Zero)
    }

    /// Lowers a load or a store as the reader gives it, with its [`Ordering`].
    pub fn lower_atomic_access(&mut self, inst: Inst) -> Value {
        let is_load = inst.op == Op::LoadSeqCst;
        let ordering = Ordering::of(inst.imm);
        let op = match ordering {
            Ordering::Total => inst.op,
            _ if is_load => Op::LoadAcquire,
            _ => Op::StoreRelease,
        };
        if ordering != Ordering::Relaxed && self.target.legality.allows(op, inst.ty, self.operand_type(&inst)) {
            self.push(Inst { op, ..inst })
        } else if is_load {
            self.fenced_load(inst, ordering)
        } else {
            self.fenced_store(inst, ordering)
        }
    }

    /// A plain load between the fences that its ordering needs. The library loads what no register holds.
    fn fenced_load(&mut self, inst: Inst, ordering: Ordering) -> Value {
        if !self.is_legal(inst.ty) {
            return self.call_atomic("load", inst.ty, inst.ty, &[inst.args[0]], 1);
        }
        if ordering == Ordering::Total {
            self.fence(Op::FenceSeqCst);
        }
        let value = self.build(Inst { op: Op::Load, volatile: true, imm: 0, ..inst });
        if ordering != Ordering::Relaxed {
            self.fence(Op::FenceAcqRel);
        }
        value
    }

    /// The mirror image of [`Self::fenced_load`].
    fn fenced_store(&mut self, inst: Inst, ordering: Ordering) -> Value {
        let [value, address, _] = inst.args;
        let ty = self.function.ty(value);
        if !self.is_legal(ty) {
            return self.call_atomic("store", ty, Type::VOID, &[address, value], 1);
        }
        if ordering != Ordering::Relaxed {
            self.fence(Op::FenceAcqRel);
        }
        let store = self.build(Inst { op: Op::Store, volatile: true, imm: 0, ..inst });
        if ordering == Ordering::Total {
            self.fence(Op::FenceSeqCst);
        }
        store
    }

    /// Makes a loop that repeats `attempt` on a guess of what memory holds, from `first`. Gives what it found last.
    fn retry(&mut self, first: Value, attempt: impl FnOnce(&mut Self, Value) -> Attempt) -> Value {
        let header = self.new_block();
        let guess = self.new_value(Op::Param, self.function.ty(first));
        self.set_params(header, &[guess]);
        let entry = self.edge_with(header, first);
        self.jump(entry);
        self.start_block(header);
        let Attempt { found, again } = attempt(self, self.function.resolve(guess));
        let back = self.edge_with(header, found);
        self.leave_if(again, back, SUCCESSES_PER_RETRY);
        found
    }

    /// An edge of weight 1 that carries one value.
    fn edge_with(&mut self, to: BlockId, value: Value) -> Edge {
        let mut legal = Values::new();
        self.flatten(value, &mut legal);
        Edge { to, args: List::append(&mut self.function.values, legal), weight: 1.0 }
    }

    /// Lowers a `cmpxchg`, whose value is what memory held.
    pub fn lower_compare_exchange(&mut self, inst: Inst) -> Value {
        let [expected, new, address] = inst.args;
        let ty = inst.ty;
        if ty.bits() < WORD.bits() && self.has(Op::Cmpxchg, WORD) {
            return self.compare_exchange_within_word(inst);
        }
        // The library overwrites the expected value with the one that it finds.
        let slot = self.temporary(ty.bytes(), ty.bytes());
        self.store(expected, slot, inst.align);
        self.call_atomic("compare_exchange", ty, Type::VOID, &[address, slot, new], 2);
        self.load(ty, slot, inst.align)
    }

    /// Does a narrow `cmpxchg` as one on the aligned word round it, whose lowest byte has the lowest address.
    fn compare_exchange_within_word(&mut self, inst: Inst) -> Value {
        let [expected, new, address] = inst.args;
        let within_word = i64::from(WORD.bytes() - 1);
        let word = self.with_constant(Op::And, address, !within_word);
        let byte = self.with_constant(Op::And, address, within_word);
        let byte = self.resize(byte, WORD, Op::Zext);
        let shift = self.with_constant(Op::Shl, byte, log2(u8::BITS));
        let ones = self.constant(inst.ty, -1);
        let mut in_place = |value: Value| {
            let wide = self.resize(value, WORD, Op::Zext);
            self.binary(Op::Shl, wide, shift)
        };
        let expected = in_place(expected);
        let new = in_place(new);
        let own_bits = in_place(ones);
        let other_bits = self.with_constant(Op::Xor, own_bits, -1);

        let first = self.volatile_load(WORD, word, log2(WORD.bytes()));
        // The rest of the word may change meanwhile, and only that is a reason to try again.
        let found = self.retry(first, |this, guess| {
            let rest = this.binary(Op::And, guess, other_bits);
            let expected = this.binary(Op::Or, rest, expected);
            let new = this.binary(Op::Or, rest, new);
            let found = this.emit(Op::Cmpxchg, WORD, &[expected, new, word]);
            let found_rest = this.binary(Op::And, found, other_bits);
            Attempt { found, again: this.binary(Op::IcmpNe, found_rest, rest) }
        });
        let lowered = self.binary(Op::Lshr, found, shift);
        self.resize(lowered, inst.ty, Op::Zext)
    }

    /// Lowers an `atomicrmw`, whose value is what memory held. Floats are exchanged as their bits.
    pub fn lower_atomic_update(&mut self, inst: Inst) -> Value {
        let [operand, address, _] = inst.args;
        let int = inst.ty.as_int();
        let (_, update) = Update::ALL[inst.imm as usize];
        let old = match single_operation(update) {
            Some(op) if self.has(op, int) => {
                let zero = self.constant(int, 0);
                let bits = self.bitcast(operand, int);
                let bits = if update == Update::Apply(Op::Sub) { self.binary(Op::Sub, zero, bits) } else { bits };
                self.emit(op, int, &[bits, address])
            }
            _ => {
                let first = self.volatile_load(int, address, inst.align);
                self.retry(first, |this, guess| {
                    let old = this.bitcast(guess, inst.ty);
                    let new = this.updated(update, old, operand);
                    let new = this.bitcast(new, int);
                    let exchange = Inst::new(Op::Cmpxchg, int, &[guess, new, address], this.at);
                    let found = this.build(Inst { align: inst.align, ..exchange });
                    Attempt { found, again: this.binary(Op::IcmpNe, found, guess) }
                })
            }
        };
        self.bitcast(old, inst.ty)
    }

    /// What an update stores in the place of `old`.
    fn updated(&mut self, update: Update, old: Value, operand: Value) -> Value {
        match update {
            Update::Exchange => operand,
            Update::Apply(op) => self.binary(op, old, operand),
            Update::Nand => {
                let both = self.binary(Op::And, old, operand);
                self.with_constant(Op::Xor, both, -1)
            }
            Update::Increment => {
                let is_below = self.binary(Op::IcmpUlt, old, operand);
                let more = self.with_constant(Op::Add, old, 1);
                let zero = self.constant(self.function.ty(old), 0);
                self.select(is_below, more, zero)
            }
            Update::Decrement => {
                // One test does for both cases, since 0 less 1 is not below any operand.
                let less = self.with_constant(Op::Add, old, -1);
                let is_below = self.binary(Op::IcmpUlt, less, operand);
                self.select(is_below, less, operand)
            }
            Update::SubtractIfAble => {
                let is_able = self.binary(Op::IcmpUge, old, operand);
                let difference = self.binary(Op::Sub, old, operand);
                self.select(is_able, difference, old)
            }
        }
    }
}

/// The operation that does an update without a loop, where a target has it. A subtraction adds the negation.
fn single_operation(update: Update) -> Option<Op> {
    match update {
        Update::Exchange => Some(Op::AtomicXchg),
        Update::Apply(Op::Add | Op::Sub) => Some(Op::AtomicAdd),
        Update::Apply(Op::And) => Some(Op::AtomicAnd),
        Update::Apply(Op::Or) => Some(Op::AtomicOr),
        Update::Apply(Op::Xor) => Some(Op::AtomicXor),
        _ => None,
    }
}
