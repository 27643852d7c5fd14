//! Atomic loads, stores, updates and fences.
//!
//! Loads, stores and exchanges work on integers, whatever the source's type.

use super::reader::{BodyReader, Outcome, nothing, one};
use super::types::{Shape, Ty};
use crate::error::{Result, fail};
use crate::ir::atomic::{Ordering, Update};
use crate::ir::{Inst, Op, Type, Value};
use smallvec::smallvec;

/// What an atomic access says after its operands.
#[derive(Clone, Copy)]
pub(super) struct Manner {
    pub ordering: Ordering,
    pub align: Option<u32>,
}

/// The ordering that the text calls `name`. Within one thread, nothing needs a fence.
pub(super) fn ordering_named(name: &[u8], is_within_thread: bool) -> Option<Ordering> {
    let ordering = match name {
        b"unordered" | b"monotonic" => Ordering::Relaxed,
        b"acquire" | b"release" | b"acq_rel" => Ordering::OneWay,
        b"seq_cst" => Ordering::Total,
        _ => return None,
    };
    Some(if is_within_thread { Ordering::Relaxed } else { ordering })
}

/// An index into `Update::ALL`.
pub(super) fn update_named(name: &[u8]) -> Option<usize> {
    Update::ALL.iter().position(|update| update.0.as_bytes() == name)
}

impl BodyReader<'_, '_> {
    /// Reads a scope and an ordering.
    fn ordering(&mut self) -> Result<Ordering> {
        let lex = &mut self.parser.lex;
        let is_within_thread = lex.eat_word("syncscope") && lex.rest().starts_with(b"(\"singlethread\"");
        lex.skip_parentheses()?;
        let start = *lex;
        ordering_named(lex.word(), is_within_thread).ok_or_else(|| start.expected("an ordering"))
    }

    fn manner(&mut self) -> Result<Manner> {
        Ok(Manner { ordering: self.ordering()?, align: self.optional_alignment()? })
    }

    /// The instruction for an access to a `ty`.
    fn atomic(&self, op: Op, ty: Ty, operands: &[Value], manner: Manner) -> Result<Inst> {
        let Manner { ordering, align } = manner;
        let is_possible = |ty: &Type| ty.bits().is_power_of_two() && (8..=Type::MAX_BITS).contains(&ty.bits());
        let Some(ty) = ty.single().filter(is_possible) else {
            fail!(self.at, "the bytes of an atomic access are a power of two, up to {}", Type::MAX_BITS / 8)
        };
        let result = if op == Op::StoreSeqCst { Type::VOID } else { ty.as_int() };
        let inst = Inst::new(op, result, operands, self.at).with_imm(ordering as i64);
        let align = align.map_or(ty.bytes(), |align| align.min(ty.bytes()));
        Ok(Inst { align: align.ilog2() as u8, ..inst })
    }

    /// The same bits in another type.
    fn reinterpret(&mut self, value: Value, to: Type) -> Value {
        if self.function.ty(value) == to { value } else { self.emit(Op::Bitcast, to, &[value]) }
    }

    pub(super) fn atomic_load(&mut self) -> Outcome {
        self.parser.lex.eat_word("volatile");
        let ty = self.parser.sized_type()?;
        self.parser.lex.expect(b',')?;
        let address = self.pointer()?;
        let manner = self.manner()?;
        self.load_atomically(ty, address, manner)
    }

    pub(super) fn load_atomically(&mut self, ty: Ty, address: Value, manner: Manner) -> Outcome {
        let inst = self.atomic(Op::LoadSeqCst, ty, &[address], manner)?;
        let bits = self.append(inst);
        one(ty, self.reinterpret(bits, ty.single().unwrap_or(inst.ty)))
    }

    pub(super) fn atomic_store(&mut self) -> Outcome {
        self.parser.lex.eat_word("volatile");
        let (ty, value) = self.typed_operand()?;
        self.parser.lex.expect(b',')?;
        let address = self.pointer()?;
        let manner = self.manner()?;
        self.store_atomically(ty, value, address, manner)
    }

    pub(super) fn store_atomically(&mut self, ty: Ty, value: Value, address: Value, manner: Manner) -> Outcome {
        let bits = self.reinterpret(value, self.function.ty(value).as_int());
        let inst = self.atomic(Op::StoreSeqCst, ty, &[bits, address], manner)?;
        self.append(inst);
        nothing()
    }

    pub(super) fn fence(&mut self) -> Outcome {
        let ordering = self.ordering()?;
        self.add_fence(ordering)
    }

    pub(super) fn add_fence(&mut self, ordering: Ordering) -> Outcome {
        let op = match ordering {
            Ordering::Relaxed => Op::Barrier,
            Ordering::OneWay => Op::FenceAcqRel,
            Ordering::Total => Op::FenceSeqCst,
        };
        self.emit(op, Type::VOID, &[]);
        nothing()
    }

    pub(super) fn compare_exchange(&mut self) -> Outcome {
        self.parser.lex.eat_word("weak");
        self.parser.lex.eat_word("volatile");
        let address = self.pointer()?;
        self.parser.lex.expect(b',')?;
        let (ty, expected) = self.typed_operand()?;
        self.parser.lex.expect(b',')?;
        self.parser.expect_type(ty)?;
        let new = self.operand(ty)?;
        let ordering = self.ordering()?;
        // The ordering on failure follows.
        let manner = Manner { ordering, ..self.manner()? };
        self.exchange_if_equal(ty, [expected, new, address], manner)
    }

    /// A weak one is made strong, so it has succeeded exactly if the old value is the expected one.
    pub(super) fn exchange_if_equal(
        &mut self,
        ty: Ty,
        [expected, new, address]: [Value; 3],
        manner: Manner,
    ) -> Outcome {
        if !self.function.ty(new).is_int() {
            fail!(self.at, "`cmpxchg` takes integers or pointers");
        }
        let inst = self.atomic(Op::Cmpxchg, ty, &[expected, new, address], manner)?;
        let old = self.append(inst);
        let succeeded = self.emit(Op::IcmpEq, Type::I1, &[old, expected]);
        let pair = Shape::Struct { fields: vec![ty, Ty::Value(Type::I1)], packed: false };
        Ok((self.parser.types.aggregate(pair, self.at)?, smallvec![old, succeeded]))
    }

    /// `atomicrmw`.
    pub(super) fn atomic_update(&mut self) -> Outcome {
        self.parser.lex.eat_word("volatile");
        let start = self.parser.lex;
        let update = update_named(self.parser.lex.word()).ok_or_else(|| start.expected("an atomic operation"))?;
        let address = self.pointer()?;
        self.parser.lex.expect(b',')?;
        let operand = self.typed_operand()?;
        let manner = self.manner()?;
        self.update_atomically(update, address, operand, manner, start.at())
    }

    /// The instruction's `imm` says which update it is, in place of the ordering. That is named at `at`.
    pub(super) fn update_atomically(
        &mut self,
        update: usize,
        address: Value,
        (ty, value): (Ty, Value),
        manner: Manner,
        at: u32,
    ) -> Outcome {
        let value_type = self.function.ty(value);
        let inst = self.atomic(Op::AtomicUpdate, ty, &[value, address], manner)?;
        let is_possible = match Update::ALL[update].0.as_bytes() {
            b"xchg" => true,
            [b'f', ..] => value_type.is_float() && ty == Ty::Value(value_type),
            _ => value_type.is_int(),
        };
        if !is_possible {
            fail!(at, "this operation cannot take a `{}`", self.parser.types.show(ty));
        }
        one(ty, self.append(Inst { ty: value_type, imm: update as i64, ..inst }))
    }
}
