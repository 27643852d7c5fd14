//! Operands that stand in no block: constants, symbols and constant expressions. They are legalized at each use.

use super::legalizer::Legalizer;
use crate::ir::module::Binding;
use crate::ir::{Extension, Inst, Op, Symbol, Type, Value};
use tablesmith_isa::reach::Reach;

/// The largest offset that a symbol carries into its relocation. A relocation's range is only sure to cover the
/// program itself, so an address far outside its object is made by an addition.
const MAX_ADDEND: u64 = 1 << 20;

/// How many of the pool's latest constants are searched, so that the search does not grow with the function.
const RECENT_CONSTANTS: usize = 64;

impl Legalizer<'_> {
    /// The value to use for an operand here. What floats and is no plain leaf is computed now.
    #[inline(always)]
    pub fn operand(&mut self, value: Value) -> Value {
        if self.is_settled(value) { value } else { self.rare_operand(value) }
    }

    /// Whether an operand is sure to stay as it is.
    #[inline(always)]
    pub fn is_settled(&self, value: Value) -> bool {
        let Inst { op, floating, .. } = self.function.insts[value];
        matches!(op, Op::Const | Op::Slot) || !floating && op != Op::Alias
    }

    /// Apart from [`Self::operand`], so that the usual case is small enough to inline.
    #[inline(never)]
    pub fn rare_operand(&mut self, value: Value) -> Value {
        let value = self.function.resolve(value);
        let inst = self.function.insts[value];
        match inst.op {
            Op::Undef => self.constant(inst.ty, 0),
            Op::WideConst if self.is_legal(inst.ty) => {
                let words = &self.function.words[inst.list().range()];
                let mut bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
                self.byte_order().reorder(&mut bytes[..inst.ty.bytes() as usize]);
                self.pooled(inst.ty, bytes)
            }
            Op::Symbol => self.symbol_operand(value, &inst),
            _ if inst.floating && !inst.op.is_leaf() => self.build(Inst { floating: false, at: self.at, ..inst }),
            _ => value,
        }
    }

    fn symbol_operand(&mut self, value: Value, inst: &Inst) -> Value {
        let symbol = inst.symbol();
        let addend = inst.imm;
        if let Binding::ThreadLocal { locate, key, offset } = self.environment.binding(symbol) {
            let [locate, key] = [locate, key].map(|address| self.constant(inst.ty, address as i64));
            let start = self.plain_call(locate, inst.ty, &[key], Extension::Any);
            return self.offset(start, offset.wrapping_add(addend));
        }
        if let Some(address) = self.resolved(symbol) {
            return self.constant(inst.ty, address.wrapping_add(addend));
        }
        let reach = self.environment.reach(symbol);
        if addend == 0 {
            return if reach.is_thread_local() { self.thread_local(value, reach) } else { value };
        }
        // Any other reach may go through a table, which has an entry for the symbol alone.
        if reach == Reach::LOCAL && addend.unsigned_abs() <= MAX_ADDEND {
            return value;
        }
        let base = self.symbol(symbol, 0);
        let base = self.operand(base);
        let addend = self.constant(inst.ty, addend);
        // Pushed as it is, since simplifying it could fold the addend back in.
        self.push(Inst::new(Op::Add, inst.ty, &[base, addend], self.at))
    }

    /// The address of a symbol of this process, for code that will run in it.
    pub fn resolved(&mut self, symbol: Symbol) -> Option<i64> {
        let resolver = self.environment.resolver?;
        if let Binding::Fixed(address) | Binding::Entry(address) = self.environment.binding(symbol) {
            return Some(address as i64);
        }
        let undefined = self.environment.undefined(symbol)?;
        let address = resolver(&undefined.name);
        if address.is_none() && !undefined.is_weak {
            self.refuse(format!("`{}` is not defined, here or in this process", undefined.name));
        }
        Some(address.unwrap_or(0) as i64)
    }

    /// The address of this thread's copy of a variable.
    fn thread_local(&mut self, variable: Value, reach: Reach) -> Value {
        if self.target.symbol_ways & reach.0 == 0 {
            self.refuse("this target has no pattern for a thread-local variable of this model".to_owned());
        }
        if reach == Reach::DYNAMIC_TLS {
            // The description's pattern for a call of such a variable asks the dynamic linker for its address.
            self.plain_call(variable, self.target.pointer, &[], Extension::Any)
        } else {
            variable
        }
    }

    /// The address of a symbol, plus an offset.
    pub fn symbol(&mut self, symbol: Symbol, addend: i64) -> Value {
        let inst = Inst::new(Op::Symbol, self.target.pointer, &[], self.at);
        self.function.insts.add(inst.with_symbol(symbol).with_imm(addend))
    }

    /// A constant that is loaded from the function's pool.
    pub fn pooled(&mut self, ty: Type, bytes: Vec<u8>) -> Value {
        // Equal constants that have one symbol share a register.
        let pool = &self.function.constants;
        let known = (pool.len().saturating_sub(RECENT_CONSTANTS)..pool.len()).find(|&index| pool[index] == bytes);
        let symbol = known.map_or_else(|| self.function.pool(bytes), |index| Symbol::Constant(index as u32));
        self.function.insts.add(Inst::new(Op::Pooled, ty, &[], self.at).with_symbol(symbol))
    }
}
