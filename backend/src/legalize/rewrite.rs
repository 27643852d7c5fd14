//! Rewrites one instruction.

use super::legalizer::Legalizer;
use crate::error::Fault;
use crate::ir::{Inst, Op, Symbol, Type, Value};
use tablesmith_isa::reach::Reach;

impl Legalizer<'_> {
    pub fn refuse(&mut self, message: String) {
        self.fault.get_or_insert_with(|| Fault::new(self.at, message));
    }

    #[inline]
    pub fn is_legal(&self, ty: Type) -> bool {
        self.target.home(ty).is_some()
    }

    /// Makes `old` another name for `new`.
    pub fn replace(&mut self, old: Value, new: Value) {
        self.function.insts[old] = Inst::new(Op::Alias, self.function.ty(old), &[new], self.at);
    }

    /// Appends an instruction that is known to be legal.
    pub fn push(&mut self, inst: Inst) -> Value {
        let value = self.function.insts.add(inst);
        self.function.order.push(value);
        value
    }

    /// The value to use for an operand here. What floats and is no plain leaf is computed now.
    #[inline]
    pub fn operand(&mut self, value: Value) -> Value {
        let inst = &self.function.insts[value];
        if inst.op == Op::Const || !(inst.floating || inst.op == Op::Alias) { value } else { self.rare_operand(value) }
    }

    fn rare_operand(&mut self, value: Value) -> Value {
        const MAX_ADDEND: u64 = 1 << 20;
        let value = self.function.resolve(value);
        let inst = self.function.insts[value];
        match inst.op {
            Op::Undef => self.constant(inst.ty, 0),
            Op::WideConst if self.is_legal(inst.ty) => {
                let bytes =
                    self.function.words[inst.list().range()].iter().flat_map(|word| word.to_le_bytes()).collect();
                self.pooled(inst.ty, bytes)
            }
            Op::Symbol if let Some(address) = self.resolved(inst.symbol()) => {
                self.constant(inst.ty, address.wrapping_add(inst.imm))
            }
            Op::Symbol if inst.imm == 0 && self.environment.reach(inst.symbol()).is_thread_local() => {
                self.thread_local(value)
            }
            Op::Symbol
                if inst.imm != 0
                    && (inst.imm.unsigned_abs() > MAX_ADDEND
                        || self.environment.reach(inst.symbol()) != Reach::LOCAL) =>
            {
                let base = self.symbol(inst.symbol(), 0);
                let operands = [self.operand(base), self.constant(inst.ty, inst.imm)];
                self.push(Inst::new(Op::Add, inst.ty, &operands, self.at))
            }
            _ if inst.floating && !inst.op.is_leaf() => self.build(Inst { floating: false, at: self.at, ..inst }),
            _ => value,
        }
    }

    /// The address of a symbol of this process, for code that will run in it.
    pub fn resolved(&mut self, symbol: Symbol) -> Option<i64> {
        let (resolver, (name, is_weak)) = (self.environment.resolver?, self.environment.undefined(symbol)?);
        let address = resolver(&name);
        if address.is_none() && !is_weak {
            self.refuse(format!("`{name}` is not defined, here or in this process"));
        }
        Some(address.unwrap_or(0) as i64)
    }

    fn thread_local(&mut self, variable: Value) -> Value {
        let reach = self.environment.reach(self.function.insts[variable].symbol());
        if self.environment.resolver.is_some() {
            self.refuse("code in memory cannot have thread-local variables".to_owned());
        } else if self.target.symbol_ways & reach.0 == 0 {
            self.refuse("this target has no pattern for a thread-local variable of this model".to_owned());
        }
        if reach == Reach::DYNAMIC_TLS {
            self.plain_call(variable, self.target.pointer, &[], crate::ir::Extension::Any)
        } else {
            variable
        }
    }

    pub fn symbol(&mut self, symbol: Symbol, addend: i64) -> Value {
        self.function
            .insts
            .add(Inst::new(Op::Symbol, self.target.pointer, &[], self.at).with_symbol(symbol).with_imm(addend))
    }

    pub fn pooled(&mut self, ty: Type, bytes: Vec<u8>) -> Value {
        let symbol = self.function.pool(bytes);
        self.function.insts.add(Inst::new(Op::Pooled, ty, &[], self.at).with_symbol(symbol))
    }

    /// Appends whatever computes an instruction, and gives its value.
    pub fn build(&mut self, inst: Inst) -> Value {
        let value = self.function.insts.add(inst);
        self.rewrite(value);
        self.function.resolve(value)
    }

    #[inline]
    pub fn rewrite(&mut self, value: Value) {
        let mut inst = self.function.insts[value];
        for index in 0..inst.op.operands() {
            inst.args[index] = self.operand(inst.args[index]);
        }
        let new = match self.simplify(&mut inst) {
            Some(simpler) => simpler,
            None if inst.op == Op::Store && self.join_stores(&inst).is_some() => return,
            None if self.has_pattern(&inst) => {
                self.function.insts[value] = inst;
                return self.function.order.push(value);
            }
            None => self.lower(inst),
        };
        if inst.ty != Type::VOID {
            self.replace(value, new);
        }
    }

    /// The type of the first operand, which with the result's tells operations apart.
    #[inline]
    pub fn operand_type(&self, inst: &Inst) -> Type {
        inst.operands().first().map_or(Type::VOID, |&first| self.function.ty(first))
    }

    #[inline]
    pub fn has_pattern(&self, inst: &Inst) -> bool {
        let from = self.operand_type(inst);
        (self.target.legality.allows(inst.op, inst.ty, from) || inst.op == Op::Intrinsic)
            && match inst.op {
                Op::Load => self.may_access(inst.ty, inst.align),
                Op::Store => self.may_access(from, inst.align),
                Op::LoadSeqCst | Op::StoreSeqCst => false,
                Op::Extractelement | Op::Insertelement => self.known_lane(inst).is_some(),
                _ => true,
            }
    }

    /// Rewrites an instruction that no pattern covers. For one without a value, any is returned.
    pub fn lower(&mut self, inst: Inst) -> Value {
        let (from, [first, second, _]) = (self.operand_type(&inst), inst.args);
        match inst.op {
            Op::Load => return self.lower_load(inst),
            Op::Store => self.lower_store(inst),
            Op::Memcpy | Op::Memmove | Op::Memset => self.lower_block_operation(inst),
            Op::Alloca | Op::FrameAddress | Op::ReturnAddress => return self.lower_frame_operation(inst),
            Op::LoadSeqCst | Op::StoreSeqCst => return self.lower_atomic_access(inst),
            Op::Cmpxchg => return self.lower_compare_exchange(inst),
            Op::AtomicUpdate => return self.lower_atomic_update(inst),
            // A target without fences has no threads.
            Op::FenceAcqRel | Op::FenceSeqCst => return self.push(Inst { op: Op::Barrier, ..inst }),
            Op::VaStart => self.start_list(first),
            Op::VaCopy => self.copy_list(first, second),
            Op::StackSave | Op::StackRestore | Op::ProbeStack | Op::LifetimeStart | Op::LifetimeEnd | Op::Barrier => {
                self.function.traits.moves_stack_pointer |= matches!(inst.op, Op::StackRestore | Op::ProbeStack);
                return self.push(inst);
            }
            Op::Bitcast => return self.lower_bitcast(first, inst.ty),
            Op::BuildVector | Op::Extractelement | Op::Insertelement => return self.lower_lanes(inst),
            Op::Select if from == Type::I1 && !self.is_legal(inst.ty) => return self.select_parts(inst),
            _ => {
                return match (self.target.lower)(inst.op, inst.ty, from) {
                    Some(lowering) => self.apply(lowering, inst),
                    None if inst.ty.is_vector() => self.lower_natively(inst).unwrap_or_else(|| self.split_vector(inst)),
                    None => self.lower_integer(inst),
                };
            }
        }
        first
    }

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
