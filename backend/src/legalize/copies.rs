//! `memcpy`, `memmove` and `memset`: loads and stores if the length is a small constant, and else a call.

use super::legalizer::Legalizer;
use super::memory::{Access, Accesses};
use crate::ir::{Extension, Inst, Op, Type, Value};
use crate::tables::Lowering;
use smallvec::SmallVec;

/// The most stores that replace a call. They save its overhead and the registers that it clobbers, which counts for
/// less the longer the copy is.
const MAX_ACCESSES: u32 = 8;
/// The same in code that is to be small, where they should be little longer than a call with three arguments.
const MAX_ACCESSES_FOR_SIZE: u32 = 4;
/// The same where a call is forbidden. No loop is made, so this bounds the code that one line of input can ask for.
const MAX_INLINE_ACCESSES: u32 = 4096;
/// The widest access that is used.
const VECTOR: Type = Type::V16I8;

impl Legalizer<'_> {
    pub fn lower_copy_or_fill(&mut self, inst: Inst) {
        let [to, source, _] = inst.args;
        let Some(accesses) = self.inline_accesses(&inst) else { return self.call_copy_or_fill(inst) };
        // The two sides of a `memmove` may overlap, so it loads everything before it stores anything.
        let mut waiting = SmallVec::<[(Value, u32); 8]>::new();
        let together = if self.target.habits.pairs_accesses { 2 } else { 1 };
        for access in accesses {
            let value = match inst.op {
                Op::Memset => self.repeat_byte(source, access.ty),
                _ => self.load_part(&inst, source, access),
            };
            waiting.push((value, access.offset));
            if inst.op != Op::Memmove && waiting.len() == together {
                waiting.drain(..).for_each(|(value, offset)| self.store_part(&inst, value, to, offset));
            }
        }
        for (value, offset) in waiting {
            self.store_part(&inst, value, to, offset);
        }
    }

    /// The accesses for a short copy or fill, or `None` if a call is better.
    fn inline_accesses(&self, inst: &Inst) -> Option<Accesses> {
        let [_, source, length] = inst.args;
        let most = match inst.imm {
            Inst::WITHOUT_CALL => MAX_INLINE_ACCESSES,
            _ if self.function.traits.optimize_size => MAX_ACCESSES_FOR_SIZE,
            _ => MAX_ACCESSES,
        };
        let size = u32::try_from(self.function.as_const(length)?).ok()?;
        if size > most * VECTOR.bytes() {
            return None;
        }
        // `repeat_byte` fills a vector only with a constant.
        let uses_vectors = self.target.legality.allows(Op::Store, Type::VOID, VECTOR)
            && !self.function.traits.avoids_floats
            && self.may_access(VECTOR, inst.align)
            && (inst.op != Op::Memset || self.function.as_const(source).is_some());
        let vectors = if uses_vectors { size / VECTOR.bytes() } else { 0 };
        let mut accesses: Accesses =
            (0..vectors).map(|index| Access { ty: VECTOR, offset: index * VECTOR.bytes() }).collect();
        let covered = vectors * VECTOR.bytes();
        for access in self.integer_accesses(size - covered, inst.align) {
            accesses.push(Access { offset: covered + access.offset, ..access });
        }
        // One access that overlaps the one before does for several small ones at the end.
        let widest = accesses.first().map_or(Type::VOID, |access| access.ty);
        let wide_ones = accesses.iter().take_while(|access| access.ty == widest).count();
        if self.allows_misalignment() && !inst.volatile && accesses.len() > wide_ones + 1 {
            accesses.truncate(wide_ones);
            accesses.push(Access { ty: widest, offset: size - widest.bytes() });
        }
        (accesses.len() <= most as usize).then_some(accesses)
    }

    /// A value that has the same byte everywhere.
    fn repeat_byte(&mut self, byte: Value, ty: Type) -> Value {
        if let Some(byte) = self.function.as_const(byte) {
            return self.constant(ty, i64::from_le_bytes([byte as u8; 8]));
        }
        let wide = self.resize(byte, ty, Op::Zext);
        self.with_constant(Op::Mul, wide, i64::from_le_bytes([1; 8]))
    }

    fn call_copy_or_fill(&mut self, inst: Inst) {
        if inst.imm == Inst::WITHOUT_CALL {
            return self.refuse(format!(
                "an inline copy or fill needs a constant length, of {MAX_INLINE_ACCESSES} accesses at most"
            ));
        }
        let [to, source, length] = inst.args;
        // C's `memset` takes its byte as an `int`.
        let source = if inst.op == Op::Memset { self.resize(source, self.target.int(), Op::Zext) } else { source };
        if let Some(Lowering::Call(function)) = self.target.lower(inst.op, Type::VOID, self.target.pointer) {
            self.library_call(function, Type::VOID, &[to, source, length], Extension::Zero);
        } else {
            self.unsupported(inst);
        }
    }
}
