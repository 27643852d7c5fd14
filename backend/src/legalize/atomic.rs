//! Atomics that have no pattern: fences round plain accesses, loops round `cmpxchg`, and the library.
//!
//! Other compilers' code may share the object, and a lock excludes only those that take it. So all accesses of one size
//! and alignment are done the same way: by the processor if it can, and else by the library.

use super::build::log2;
use super::legalizer::Legalizer;
use crate::ir::atomic::{Ordering, Update};
use crate::ir::{Extension, Inst, Op, Type, Value};
use crate::tables::Answer;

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

/// Whether an atomic access to a `ty` is aligned to its size, as instructions and the library's sized functions need.
pub(super) fn is_aligned(inst: &Inst, ty: Type) -> bool {
    1 << inst.align >= ty.bytes()
}

impl Legalizer<'_> {
    fn fence(&mut self, op: Op) {
        self.emit(op, Type::VOID, &[]);
    }

    /// Calls a function of the library with the operands, and then so many memory orders.
    fn call_atomic(&mut self, name: &str, result: Type, operands: &[Value], orders: usize) -> Value {
        let function = self.target.runtime(name);
        let order = self.constant(self.target.int(), SEQ_CST);
        let arguments: Vec<_> = operands.iter().copied().chain(std::iter::repeat_n(order, orders)).collect();
        self.library_call(function, result, &arguments, Extension::Zero)
    }

    /// Whether the library has functions for just this size. The others take the size, and all values by address.
    fn has_sized_function(&self, inst: &Inst, ty: Type) -> bool {
        is_aligned(inst, ty) && ty.bits() <= 2 * self.target.pointer.bits()
    }

    /// Whether an access is one for `cmpxchg_pair`.
    fn is_pair(&self, inst: &Inst, ty: Type) -> bool {
        let pointer = self.target.pointer;
        let needs_feature = || self.target.requests.iter().any(|each| matches!(each.answer, Answer::ExchangesPairs));
        ty.bits() == 2 * pointer.bits()
            && is_aligned(inst, ty)
            && self.target.legality.allows(Op::CmpxchgPair, Type::VOID, pointer)
            && (self.function.traits.exchanges_pairs || !needs_feature())
    }

    /// The alignment of a buffer for a `ty`, as a logarithm. It never makes the frame realign.
    fn buffer_alignment(&self, ty: Type) -> u8 {
        log2(ty.bytes().min(self.target.frame.alignment))
    }

    /// The address of room for so many values of a type.
    fn buffer(&mut self, ty: Type, count: u32) -> Value {
        self.temporary(count * ty.bytes(), 1 << self.buffer_alignment(ty))
    }

    fn size_of(&mut self, ty: Type) -> Value {
        self.constant(self.target.pointer, ty.bytes().into())
    }

    /// Lowers a load or a store as the reader gives it, with its [`Ordering`].
    pub fn lower_atomic_access(&mut self, inst: Inst) -> Value {
        let is_load = inst.op == Op::LoadSeqCst;
        let ty = if is_load { inst.ty } else { self.operand_type(&inst) };
        if !self.is_legal(ty) || !is_aligned(&inst, ty) {
            return if is_load { self.load_without_instruction(inst) } else { self.store_without_instruction(inst) };
        }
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

    /// An atomic load of what no register holds, or from a misaligned address.
    fn load_without_instruction(&mut self, inst: Inst) -> Value {
        let address = inst.args[0];
        let ty = inst.ty;
        if self.is_pair(&inst, ty) {
            // Replacing zero by zero changes nothing.
            let zero = self.constant(ty, 0);
            return self.build(Inst { op: Op::Cmpxchg, args: [zero, zero, address], ..inst });
        }
        if self.has_sized_function(&inst, ty) {
            return self.call_atomic(&format!("__atomic_load_{}", ty.bytes()), ty, &[address], 1);
        }
        let size = self.size_of(ty);
        let buffer = self.buffer(ty, 1);
        self.call_atomic("__atomic_load", Type::VOID, &[size, address, buffer], 1);
        self.load(ty, buffer, self.buffer_alignment(ty))
    }

    /// The mirror image of [`Self::load_without_instruction`].
    fn store_without_instruction(&mut self, inst: Inst) -> Value {
        let [value, address, _] = inst.args;
        let ty = self.function.ty(value);
        if self.is_pair(&inst, ty) {
            return self.update_in_loop(Inst { ty, ..inst }, Update::Exchange);
        }
        if self.has_sized_function(&inst, ty) {
            return self.call_atomic(&format!("__atomic_store_{}", ty.bytes()), Type::VOID, &[address, value], 1);
        }
        let size = self.size_of(ty);
        let buffer = self.buffer(ty, 1);
        self.store(value, buffer, self.buffer_alignment(ty));
        self.call_atomic("__atomic_store", Type::VOID, &[size, address, buffer], 1)
    }

    /// A plain load between the fences that its ordering needs.
    fn fenced_load(&mut self, inst: Inst, ordering: Ordering) -> Value {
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
        let (header, guess) = self.start_loop(&[first]);
        let Attempt { found, again } = attempt(self, guess[0]);
        let back = self.edge_with(header, &[found]);
        self.leave_if(again, back, SUCCESSES_PER_RETRY);
        found
    }

    /// Lowers a `cmpxchg`, whose value is what memory held.
    pub fn lower_compare_exchange(&mut self, inst: Inst) -> Value {
        let [expected, new, address] = inst.args;
        let ty = inst.ty;
        if ty.bits() < WORD.bits() && is_aligned(&inst, ty) && self.has(Op::Cmpxchg, WORD) {
            return self.compare_exchange_within_word(inst);
        }
        let is_pair = self.is_pair(&inst, ty);
        let is_by_value = !is_pair && self.has_sized_function(&inst, ty);
        let align = self.buffer_alignment(ty);
        // Each way overwrites the expected value with the one that it finds.
        let buffer = self.buffer(ty, if is_by_value { 1 } else { 2 });
        self.store(expected, buffer, align);
        if is_by_value {
            let name = format!("__atomic_compare_exchange_{}", ty.bytes());
            self.call_atomic(&name, Type::VOID, &[address, buffer, new], 2);
            return self.load(ty, buffer, align);
        }
        let second = self.offset(buffer, ty.bytes().into());
        self.store(new, second, align);
        if is_pair {
            self.emit(Op::CmpxchgPair, Type::VOID, &[address, buffer]);
        } else {
            let size = self.size_of(ty);
            self.call_atomic("__atomic_compare_exchange", Type::VOID, &[size, address, buffer, second], 2);
        }
        self.load(ty, buffer, align)
    }

    /// A `cmpxchg` at an address whose alignment is `1 << align`.
    fn compare_exchange(&mut self, expected: Value, new: Value, address: Value, align: u8) -> Value {
        let exchange = Inst::new(Op::Cmpxchg, self.function.ty(new), &[expected, new, address], self.at);
        self.build(Inst { align, ..exchange })
    }

    /// Does a narrow `cmpxchg` as one on the aligned word round it.
    fn compare_exchange_within_word(&mut self, inst: Inst) -> Value {
        let [expected, new, address] = inst.args;
        let within_word = i64::from(WORD.bytes() - 1);
        let word = self.with_constant(Op::And, address, !within_word);
        let byte = self.with_constant(Op::And, address, within_word);
        let byte = self.resize(byte, WORD, Op::Zext);
        // An aligned offset has no bit that the greatest lacks, so this counts it from the other end where need be.
        let byte = self.with_constant(Op::Xor, byte, self.byte_order().position(0, inst.ty.bytes(), WORD.bytes()));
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
            let found = this.compare_exchange(expected, new, word, log2(WORD.bytes()));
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
            Some(op) if self.has(op, int) && is_aligned(&inst, int) => {
                let zero = self.constant(int, 0);
                let bits = self.bitcast(operand, int);
                let bits = if update == Update::Apply(Op::Sub) { self.binary(Op::Sub, zero, bits) } else { bits };
                self.emit(op, int, &[bits, address])
            }
            _ => self.update_in_loop(inst, update),
        };
        self.bitcast(old, inst.ty)
    }

    /// Does an update by `cmpxchg`, and gives the bits that memory held. The first guess need not be read in one piece.
    fn update_in_loop(&mut self, inst: Inst, update: Update) -> Value {
        let [operand, address, _] = inst.args;
        let int = inst.ty.as_int();
        let first = self.volatile_load(int, address, inst.align);
        self.retry(first, |this, guess| {
            let old = this.bitcast(guess, inst.ty);
            let new = this.updated(update, old, operand);
            let new = this.bitcast(new, int);
            let found = this.compare_exchange(guess, new, address, inst.align);
            Attempt { found, again: this.binary(Op::IcmpNe, found, guess) }
        })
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
