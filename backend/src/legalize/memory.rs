//! Loads and stores that need splitting, block copies, and operations on the frame.

use super::legalizer::{Legalizer, Values};
use crate::ir::{Extension, FramePointer, Inst, Op, SlotId, Type, Value};
use crate::tables::Lowering;
use smallvec::SmallVec;

/// The type and the offset of each access that makes up a larger one.
type Accesses = SmallVec<[(Type, u32); 8]>;

const MAX_INLINE_ACCESSES: u32 = 4096;

impl Legalizer<'_> {
    #[inline]
    pub(super) fn may_access(&self, ty: Type, align: u8) -> bool {
        self.target.unaligned_access || 1 << align >= ty.bytes()
    }

    /// Legal integers that cover `size` bytes.
    fn integer_accesses(&self, size: u32, align: u8) -> Accesses {
        let (mut accesses, mut offset) = (Accesses::new(), 0);
        let widest = self.target.word().bytes().min(if self.target.unaligned_access { u32::MAX } else { 1 << align });
        while offset < size {
            let bytes = widest.min(1 << (size - offset).ilog2());
            accesses.push((Type::int(8 * bytes), offset));
            offset += bytes;
        }
        accesses
    }

    /// The accesses for the parts of a vector whose lanes have addresses.
    fn vector_accesses(&self, ty: Type) -> Option<Accesses> {
        let (part, count) = self.layout(ty);
        let is_split = ty.is_vector() && part != ty && !self.is_short(ty) && ty.element_bits().is_multiple_of(8);
        is_split.then(|| (0..count).map(|index| (part, index * part.bytes())).collect())
    }

    fn load_part(&mut self, like: &Inst, base: Value, (ty, offset): (Type, u32)) -> Value {
        let (address, align) = (self.offset(base, offset.into()), like.align.min(offset.trailing_zeros() as u8));
        self.build(Inst { align, volatile: like.volatile, ..Inst::new(Op::Load, ty, &[address], self.at) })
    }

    fn store_part(&mut self, like: &Inst, value: Value, base: Value, offset: u32) {
        let (address, align) = (self.offset(base, offset.into()), like.align.min(offset.trailing_zeros() as u8));
        self.build(Inst {
            align,
            volatile: like.volatile,
            ..Inst::new(Op::Store, Type::VOID, &[value, address], self.at)
        });
    }

    pub(super) fn lower_load(&mut self, inst: Inst) -> Value {
        let of_vector = self.vector_accesses(inst.ty);
        let accesses = of_vector.clone().unwrap_or_else(|| self.integer_accesses(inst.ty.bytes(), inst.align));
        if accesses[..] == [(inst.ty, 0)] {
            return self.unsupported(inst);
        }
        let parts: Values = accesses.into_iter().map(|access| self.load_part(&inst, inst.args[0], access)).collect();
        if of_vector.is_some() {
            return self.whole(inst.ty, &parts);
        }
        let bits = self.join_bits(&parts);
        self.bit_field(bits, 0, inst.ty)
    }

    pub(super) fn lower_store(&mut self, inst: Inst) {
        let ([value, address, _], ty) = (inst.args, self.operand_type(&inst));
        if let Some(accesses) = self.vector_accesses(ty) {
            let parts = self.parts(value);
            return parts
                .into_iter()
                .zip(accesses)
                .for_each(|(part, (_, offset))| self.store_part(&inst, part, address, offset));
        }
        let accesses = self.integer_accesses(ty.bytes(), inst.align);
        // Only an incomplete target lacks the plainest access.
        if accesses[..] == [(ty, 0)] {
            self.unsupported(inst);
            return;
        }
        let bits = self.bitcast(value, ty.as_int());
        let bits = self.resize(bits, Type::int(8 * ty.bytes()), Op::Zext);
        for (part, offset) in accesses {
            let part = self.bit_field(bits, 8 * offset, part);
            self.store_part(&inst, part, address, offset);
        }
    }

    /// The accesses for a short copy or fill, or `None` if a call is better.
    fn block_accesses(&self, inst: &Inst) -> Option<Accesses> {
        let usual = if self.function.traits.optimize_size { 4 } else { 8 };
        let most = if inst.imm == Inst::WITHOUT_CALL { MAX_INLINE_ACCESSES } else { usual };
        let size = u32::try_from(self.function.as_const(inst.args[2])?).ok().filter(|&size| size <= 16 * most)?;
        let has_vectors = self.target.legality.allows(Op::Store, Type::VOID, Type::V16I8)
            && self.may_access(Type::V16I8, inst.align)
            && (inst.op != Op::Memset || self.function.as_const(inst.args[1]).is_some());
        let vectors = if has_vectors { size / 16 } else { 0 };
        let mut accesses: Accesses = (0..vectors).map(|index| (Type::V16I8, 16 * index)).collect();
        accesses.extend(
            self.integer_accesses(size - 16 * vectors, inst.align)
                .into_iter()
                .map(|(ty, offset)| (ty, 16 * vectors + offset)),
        );
        // One access that overlaps the one before does for several small ones at the end.
        let widest = accesses.first().map_or(Type::VOID, |access| access.0);
        let whole = accesses.iter().take_while(|access| access.0 == widest).count();
        if self.target.unaligned_access && !inst.volatile && accesses.len() > whole + 1 {
            accesses.truncate(whole);
            accesses.push((widest, size - widest.bytes()));
        }
        (accesses.len() <= most as usize).then_some(accesses)
    }

    pub(super) fn lower_block_operation(&mut self, inst: Inst) {
        let [to, source, length] = inst.args;
        let Some(accesses) = self.block_accesses(&inst) else {
            if inst.imm == Inst::WITHOUT_CALL {
                return self.refuse(format!(
                    "an inline copy or fill needs a constant length, of {MAX_INLINE_ACCESSES} accesses at most"
                ));
            }
            let source = if inst.op == Op::Memset { self.resize(source, Type::I32, Op::Zext) } else { source };
            match (self.target.lower)(inst.op, Type::VOID, self.target.pointer) {
                Some(Lowering::Call(function)) => {
                    self.library_call(function, Type::VOID, &[to, source, length], Extension::Zero)
                }
                _ => self.unsupported(inst),
            };
            return;
        };
        let mut waiting = SmallVec::<[(Value, u32); 8]>::new();
        for (ty, offset) in accesses {
            let value = match (inst.op, self.function.as_const(source)) {
                (Op::Memset, Some(byte)) => self.constant(ty, i64::from_le_bytes([byte as u8; 8])),
                (Op::Memset, None) => {
                    let byte = self.resize(source, ty, Op::Zext);
                    self.with_constant(Op::Mul, byte, i64::from_le_bytes([1; 8]))
                }
                _ => self.load_part(&inst, source, (ty, offset)),
            };
            match inst.op {
                Op::Memmove => waiting.push((value, offset)),
                _ => self.store_part(&inst, value, to, offset),
            }
        }
        waiting.into_iter().for_each(|(value, offset)| self.store_part(&inst, value, to, offset));
    }

    pub(super) fn lower_frame_operation(&mut self, inst: Inst) -> Value {
        let (frame, pointer) = (&self.target.frame, self.target.pointer);
        let align = pointer.bytes().ilog2() as u8;
        if inst.op == Op::Alloca {
            // `StackSave` and `StackRestore` count from above the outgoing arguments.
            let top = self.emit(Op::StackSave, pointer, &[]);
            let lowered = self.binary(Op::Sub, top, inst.args[0]);
            let address = self.with_constant(Op::And, lowered, -inst.imm.max(frame.alignment.into()));
            let op = if self.function.traits.probe_interval.is_some() { Op::ProbeStack } else { Op::StackRestore };
            self.emit(op, Type::VOID, &[address]);
            return address;
        }
        if inst.op == Op::ReturnAddress && inst.imm == 0 && frame.link.is_none() {
            let address = self.slot_address(SlotId::INCOMING, -i64::from(pointer.bytes()));
            return self.load(pointer, address, align);
        }
        self.function.traits.frame_pointer = FramePointer::Always;
        let mut value = self.push(Inst::new(Op::FrameAddress, pointer, &[], self.at));
        let links = std::iter::repeat_n(frame.saved_frame_pointer, inst.imm as usize);
        for offset in links.chain((inst.op == Op::ReturnAddress).then_some(frame.saved_return_address)) {
            let address = self.offset(value, offset);
            value = self.load(pointer, address, align);
        }
        value
    }
}
