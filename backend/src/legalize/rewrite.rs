//! Decides what becomes of one instruction: it is simplified, kept for a pattern, or lowered to others.

use super::atomic::is_aligned;
use super::legalizer::Legalizer;
use crate::ir::{Inst, Op, Type, Value};

impl Legalizer<'_> {
    /// Appends whatever computes an instruction, and gives its value.
    pub fn build(&mut self, inst: Inst) -> Value {
        let value = self.function.insts.add(inst);
        self.rewrite(value);
        self.function.resolve(value)
    }

    /// Appends an instruction to the block if it is legal. Else appends what replaces it, and makes it an alias.
    pub fn rewrite(&mut self, value: Value) {
        self.rewrite_as(self.function.insts[value].op, value);
    }

    /// The same, given its operation. Where that is a constant, the tests for all others fall away.
    #[inline(always)]
    pub fn rewrite_as(&mut self, op: Op, value: Value) {
        // In place, since to write parts of a copy and then read all of it would stall the processor.
        for index in 0..op.operands() {
            let operand = self.function.insts[value].args[index];
            if !self.is_settled(operand) {
                self.function.insts[value].args[index] = self.rare_operand(operand);
            }
        }
        let mut inst = self.function.insts[value];
        assert!(inst.op == op);
        let new = match self.simplify(&mut inst) {
            Some(simpler) => simpler,
            None if inst.op == Op::Store
                && self.function.as_const(inst.args[0]).is_some()
                && self.join_stores(inst) =>
            {
                return;
            }
            None if self.has_pattern(&inst) => {
                self.function.insts[value] = inst;
                self.function.order.push(value);
                return;
            }
            None => self.lower(inst),
        };
        if inst.ty != Type::VOID {
            self.replace(value, new);
        }
    }

    #[inline(always)]
    pub fn legalize_operands(&mut self, inst: &mut Inst) {
        for index in 0..inst.op.operands() {
            inst.args[index] = self.operand(inst.args[index]);
        }
    }

    /// Whether selection can take an instruction as it is.
    #[inline(always)]
    pub fn has_pattern(&self, inst: &Inst) -> bool {
        let from = self.operand_type(inst);
        // An intrinsic has no other form, so it is selection that reports one without a pattern.
        if !self.target.legality.allows(inst.op, inst.ty, from) && inst.op != Op::Intrinsic {
            return false;
        }
        match inst.op {
            Op::Load => self.may_access(inst.ty, inst.align),
            Op::Store => self.may_access(from, inst.align),
            // These stand for atomic accesses of every ordering, until `lower_atomic_access` tells them apart.
            Op::LoadSeqCst | Op::StoreSeqCst => false,
            Op::Cmpxchg => is_aligned(inst, from),
            Op::Extractelement if self.function.as_const(inst.args[0]).is_some() => false,
            Op::Extractelement | Op::Insertelement => self.known_lane(inst).is_some(),
            Op::Intrinsic => self.target.features.has_all(self.target.intrinsics[inst.imm as usize].needs),
            Op::Shl | Op::Lshr | Op::Ashr if inst.ty.is_vector() => self.shift_of_all_lanes(inst).is_none(),
            Op::Ctpop => !self.counts_ones_by_hand(inst.ty),
            _ => true,
        }
    }

    /// Whether to pass over a pattern for `ctpop`, which on a target with vectors may go through their registers.
    fn counts_ones_by_hand(&self, ty: Type) -> bool {
        self.function.traits.avoids_floats && matches!(ty, Type::I32 | Type::I64) && self.is_legal(Type::V16I8)
    }

    /// `ctpop` of a word, by sums over ever wider groups of bits.
    fn count_ones(&mut self, word: Value) -> Value {
        let mut sums = word;
        for (width, mask) in [(1, 0x55), (2, 0x33), (4, 0x0f)] {
            let mask = i64::from_le_bytes([mask; 8]);
            let low = self.with_constant(Op::And, sums, mask);
            let high = self.with_constant(Op::Lshr, sums, width);
            let high = self.with_constant(Op::And, high, mask);
            sums = self.binary(Op::Add, low, high);
        }
        // The top byte of the product is the sum of all bytes.
        let product = self.with_constant(Op::Mul, sums, i64::from_le_bytes([1; 8]));
        self.with_constant(Op::Lshr, product, self.function.ty(word).bits() - 8)
    }

    /// Rewrites an instruction that no pattern covers. For one without a value, any is returned.
    #[inline(never)]
    fn lower(&mut self, inst: Inst) -> Value {
        let from = self.operand_type(&inst);
        let [first, second, _] = inst.args;
        match inst.op {
            Op::Load => self.lower_load(inst),
            Op::Store => {
                self.lower_store(inst);
                first
            }
            Op::Memcpy | Op::Memmove | Op::Memset => {
                self.lower_copy_or_fill(inst);
                first
            }
            Op::Intrinsic => {
                let intrinsic = &self.target.intrinsics[inst.imm as usize];
                let feature = self.target.lacking(intrinsic.needs).unwrap_or_default();
                self.refuse(format!("`{}` needs the feature `{feature}`, which this function lacks", intrinsic.name));
                self.undefined(inst.ty)
            }
            Op::Alloca => self.lower_alloca(inst),
            Op::FrameAddress | Op::ReturnAddress => self.lower_frame_query(inst),
            Op::LoadSeqCst | Op::StoreSeqCst => self.lower_atomic_access(inst),
            Op::Cmpxchg => self.lower_compare_exchange(inst),
            Op::AtomicUpdate => self.lower_atomic_update(inst),
            Op::FenceAcqRel if self.has(Op::FenceSeqCst, Type::VOID) => self.push(Inst { op: Op::FenceSeqCst, ..inst }),
            Op::FenceSeqCst if self.has(Op::FenceAcqRel, Type::VOID) => {
                self.refuse("this target has no pattern for `fence_seq_cst`".to_owned());
                first
            }
            // A target without fences has no threads.
            Op::FenceAcqRel | Op::FenceSeqCst => self.push(Inst { op: Op::Barrier, ..inst }),
            Op::VaStart => {
                self.start_list(first);
                first
            }
            Op::VaCopy => {
                self.copy_list(first, second);
                first
            }
            // Selection knows these without a pattern.
            Op::StackSave | Op::LifetimeStart | Op::LifetimeEnd | Op::Barrier => self.push(inst),
            Op::StackRestore | Op::ProbeStack => {
                self.function.traits.moves_stack_pointer = true;
                self.push(inst)
            }
            Op::Ctpop if self.counts_ones_by_hand(inst.ty) => self.count_ones(first),
            Op::IcmpUlt | Op::IcmpUgt if let Some(test) = self.check_range(&inst) => test,
            Op::Direct | Op::DirectEffect => self.lower_direct(inst),
            Op::Bitcast => self.lower_bitcast(first, inst.ty),
            Op::BuildVector => self.lower_build_vector(inst),
            Op::Extractelement | Op::Insertelement => self.lower_lane_access(inst),
            Op::Select if from == Type::I1 && !self.is_legal(inst.ty) => self.select_parts(inst),
            // Whole parts move for nothing, which no function of the library can beat.
            Op::Shl | Op::Lshr | Op::Ashr if self.is_split(inst.ty) && self.function.as_const(second).is_some() => {
                self.lower_integer(inst)
            }
            _ => match self.target.lower(inst.op, inst.ty, from) {
                Some(lowering) => self.apply(lowering, inst),
                None if inst.ty.is_vector() => self.lower_natively(inst).unwrap_or_else(|| self.split_vector(inst)),
                None => self.lower_integer(inst),
            },
        }
    }

    /// Refuses an instruction that nothing can lower, and gives an undefined value in its place.
    pub fn unsupported(&mut self, inst: Inst) -> Value {
        let from = self.operand_type(&inst);
        let types = if inst.op == Op::Load {
            format!("of `{}`", inst.ty)
        } else if from == inst.ty || inst.op.is_test() || inst.ty == Type::VOID {
            format!("on `{from}`")
        } else {
            format!("from `{from}` to `{}`", inst.ty)
        };
        let cause = if self.target.is_incomplete {
            "is a hole in this incomplete target"
        } else {
            "is not supported on this target"
        };
        self.refuse(format!("`{}` {types} {cause}", inst.op.name()));
        self.undefined(inst.ty)
    }
}
