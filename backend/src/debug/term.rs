//! A value of the IR, as all the ways in which a debugger could come by it.

use crate::ir::debug::Operand;
use crate::ir::module::{Definition, GlobalId, Module};
use crate::ir::{Function, Op, SlotId, Symbol, Type, Value};
use crate::mir::VReg;
use crate::select::Selection;
use rustc_hash::FxHashMap;

/// A value that is in no register is worked out from its operands, through so many operations.
const MAX_DEPTH: u32 = 2;

/// A value of more parts is not described.
const MAX_PARTS: usize = 32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    pub ty: Type,
    /// Whose low bits it is, if the code ever holds it.
    pub vreg: Option<VReg>,
    /// What it is besides.
    pub form: Form,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Unknown,
    /// Least significant first, and enough for its type.
    Number(Vec<u8>),
    /// An address, with its offset.
    Slot(SlotId, i64),
    Global(GlobalId, i64),
    /// What a slot holds for a debugger's sake.
    Kept(SlotId),
    /// What the register with this DWARF number held as the function was entered.
    Argument(u16),
    Result(Op, Vec<Term>),
    /// The words of an integer from the lowest, or the parts of a vector from the first.
    Parts(Vec<Term>),
}

impl Term {
    pub fn new(ty: Type, form: Form) -> Self {
        Self { ty, vreg: None, form }
    }

    /// Calls `visit` with each register that it may be found from.
    pub fn for_each_vreg(&self, visit: &mut impl FnMut(VReg)) {
        self.vreg.into_iter().for_each(&mut *visit);
        if let Form::Result(_, terms) | Form::Parts(terms) = &self.form {
            terms.iter().for_each(|term| term.for_each_vreg(visit));
        }
    }
}

/// Whether debug data may hold a symbol's address. One that is defined elsewhere would then have to exist.
pub(crate) fn has_address(module: &Module<'_>, id: GlobalId) -> bool {
    let global = &module.globals[id];
    matches!(global.definition, Definition::Function | Definition::Data(_)) && global.thread_local.is_none()
}

/// Makes the terms of a function that has been selected.
pub(super) struct Terms<'a> {
    pub function: &'a Function,
    pub selection: &'a Selection,
    pub module: &'a Module<'a>,
    pub pointer: Type,
    /// The values that a debugger may ask the caller for, each with the DWARF number of its register.
    pub arrivals: FxHashMap<VReg, u16>,
}

fn number(ty: Type, word: impl Fn(usize) -> u64) -> Form {
    let lane = (0..ty.element().bytes() as usize).map(|index| word(index / 8).to_le_bytes()[index % 8]);
    Form::Number(lane.cycle().take(ty.bytes() as usize).collect())
}

impl Terms<'_> {
    pub fn of(&self, operand: &Operand) -> Term {
        match *operand {
            Operand::Missing => Term::new(self.pointer, Form::Unknown),
            Operand::Value(value) => self.of_value(value, MAX_DEPTH),
            Operand::Number(ty, ref words) => Term::new(ty, number(ty, |index| words.get(index).copied().unwrap_or(0))),
            Operand::Global(id, offset) => Term::new(self.pointer, self.global(id, offset)),
        }
    }

    fn global(&self, id: GlobalId, offset: i64) -> Form {
        if has_address(self.module, id) { Form::Global(id, offset) } else { Form::Unknown }
    }

    fn of_value(&self, value: Value, depth: u32) -> Term {
        let value = self.function.resolve(value);
        let inst = &self.function.insts[value];
        let ty = inst.ty;
        if let Some(&slot) = self.function.kept_addresses.get(&value) {
            return Term::new(ty, Form::Kept(slot));
        }
        let vreg = self.selection.register_of(value).filter(|_| !inst.op.is_leaf());
        let form = match inst.op {
            Op::Const if ty.is_vector() && !ty.element_bits().is_multiple_of(8) => Form::Unknown,
            Op::Const | Op::WideConst => number(ty, |index| self.function.word(value, index).unwrap_or(0)),
            Op::Slot => Form::Slot(inst.slot(), inst.imm),
            Op::Symbol if let Symbol::Global(id) = inst.symbol() => self.global(id, inst.imm),
            Op::Parts if inst.list().len() <= MAX_PARTS => {
                let parts = &self.function.values[inst.list().range()];
                Form::Parts(parts.iter().map(|&part| self.of_value(part, depth.saturating_sub(1))).collect())
            }
            Op::Add
            | Op::Sub
            | Op::Mul
            | Op::And
            | Op::Or
            | Op::Xor
            | Op::Shl
            | Op::Lshr
            | Op::Ashr
            | Op::Zext
            | Op::Sext
            | Op::Trunc
                if depth > 0 && ty.is_int() =>
            {
                Form::Result(inst.op, inst.operands().iter().map(|&each| self.of_value(each, depth - 1)).collect())
            }
            Op::Result if let Some(&register) = vreg.and_then(|vreg| self.arrivals.get(&vreg)) => {
                Form::Argument(register)
            }
            _ => Form::Unknown,
        };
        Term { ty, vreg, form }
    }
}
