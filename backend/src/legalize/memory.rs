//! Loads and stores that take several accesses, for their type or for their alignment.
//!
//! The first lanes of a vector have the lowest address. A number fills whole bytes, in the target's order.

use super::legalizer::{Legalizer, Values};
use crate::ir::{Inst, Op, Type, Value};
use smallvec::SmallVec;

/// One of the accesses that make up a larger one.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Access {
    pub ty: Type,
    /// In bytes, from the start of the whole.
    pub offset: u32,
}

pub(super) type Accesses = SmallVec<[Access; 8]>;

/// The alignment of the part at an offset of an access. Both alignments are logarithms.
fn align_at(whole: &Inst, offset: u32) -> u8 {
    whole.align.min(offset.trailing_zeros() as u8)
}

impl Legalizer<'_> {
    /// Whether loads and stores work at any address.
    #[inline]
    pub fn allows_misalignment(&self) -> bool {
        self.target.unaligned_access && !self.function.traits.strict_alignment
    }

    /// Whether one access to a type works at an address with this alignment, which is a logarithm.
    #[inline]
    pub fn may_access(&self, ty: Type, align: u8) -> bool {
        self.allows_misalignment() || 1 << align >= ty.bytes()
    }

    /// Integers that cover `size` bytes, each as wide as a word, the alignment and the remaining bytes allow.
    pub fn integer_accesses(&self, size: u32, align: u8) -> Accesses {
        let word = self.target.word().bytes();
        let widest = if self.allows_misalignment() { word } else { word.min(1 << align) };
        let mut accesses = Accesses::new();
        let mut offset = 0;
        while offset < size {
            let bytes = widest.min(1 << (size - offset).ilog2());
            accesses.push(Access { ty: Type::int(8 * bytes), offset });
            offset += bytes;
        }
        accesses
    }

    /// The accesses for the parts of a vector, if it is split and each part has whole bytes of its own.
    fn vector_accesses(&self, ty: Type) -> Option<Accesses> {
        let (part, count) = self.layout(ty);
        let is_split = ty.is_vector() && part != ty && !self.is_short(ty) && ty.element_bits().is_multiple_of(8);
        is_split.then(|| (0..count).map(|index| Access { ty: part, offset: index * part.bytes() }).collect())
    }

    /// Loads a part of what `whole` reads at `base`, with its alignment and its volatility.
    pub fn load_part(&mut self, whole: &Inst, base: Value, access: Access) -> Value {
        let address = self.offset(base, access.offset.into());
        let load = Inst::new(Op::Load, access.ty, &[address], self.at);
        self.build(Inst { align: align_at(whole, access.offset), volatile: whole.volatile, ..load })
    }

    /// Stores a part of what `whole` writes at `base`, with its alignment and its volatility.
    pub fn store_part(&mut self, whole: &Inst, value: Value, base: Value, offset: u32) {
        let address = self.offset(base, offset.into());
        let store = Inst::new(Op::Store, Type::VOID, &[value, address], self.at);
        self.build(Inst { align: align_at(whole, offset), volatile: whole.volatile, ..store });
    }

    fn load_parts(&mut self, whole: &Inst, accesses: &[Access]) -> Values {
        accesses.iter().map(|&access| self.load_part(whole, whole.args[0], access)).collect()
    }

    pub fn lower_load(&mut self, inst: Inst) -> Value {
        if let Some(ty) = self.carrier_of_halves(inst.ty) {
            let bits = self.build(Inst { ty, ..inst });
            return self.bitcast(bits, inst.ty);
        }
        if let Some(vector) = self.load_odd_vector(&inst) {
            return vector;
        }
        if let Some(accesses) = self.vector_accesses(inst.ty) {
            let parts = self.load_parts(&inst, &accesses);
            return self.whole(inst.ty, &parts);
        }
        let accesses = self.integer_accesses(inst.ty.bytes(), inst.align);
        // Only an incomplete target lacks the plainest access.
        if accesses[..] == [Access { ty: inst.ty, offset: 0 }] {
            return self.unsupported(inst);
        }
        let mut parts = self.load_parts(&inst, &accesses);
        self.byte_order().reorder(&mut parts);
        let bits = self.join_bits(&parts);
        self.bit_field(bits, 0, inst.ty)
    }

    pub fn lower_store(&mut self, inst: Inst) {
        let [value, address, _] = inst.args;
        let ty = self.function.ty(value);
        if ty.is_vector() && (self.store_members(&inst) || self.store_odd_vector(&inst)) {
            return;
        }
        if let Some(accesses) = self.vector_accesses(ty) {
            for (part, access) in self.parts(value).into_iter().zip(accesses) {
                self.store_part(&inst, part, address, access.offset);
            }
            return;
        }
        let accesses = self.integer_accesses(ty.bytes(), inst.align);
        // As for a load.
        if accesses[..] == [Access { ty, offset: 0 }] {
            self.unsupported(inst);
            return;
        }
        let bits = self.bitcast(value, ty.as_int());
        let bits = self.resize(bits, Type::int(8 * ty.bytes()), Op::Zext);
        for access in accesses {
            let low = self.byte_order().position(access.offset, access.ty.bytes(), ty.bytes());
            let part = self.bit_field(bits, 8 * low, access.ty);
            self.store_part(&inst, part, address, access.offset);
        }
    }
}
