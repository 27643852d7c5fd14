//! Values of a loop as sums of multiples of its parameters and of values from outside it. All arithmetic wraps.

use crate::ir::{Function, Inst, Op, Type, Value};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

/// How many operations deep a value is taken apart. It is enough for two indices with their offsets.
const MAX_DEPTH: u32 = 7;

/// `value` times `scale`, and times any `factor`.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub value: Value,
    /// A value from outside the loop.
    pub factor: Option<Value>,
    pub scale: i64,
}

impl Term {
    fn is_like(&self, other: &Self, function: &Function) -> bool {
        function.is_same(self.value, other.value) && self.factor == other.factor
    }
}

#[derive(Clone, Default)]
pub(super) struct Sum {
    /// No two are alike.
    pub terms: SmallVec<[Term; 4]>,
    pub offset: i64,
}

impl Sum {
    /// A value that is not looked into.
    pub fn whole(value: Value, function: &Function) -> Self {
        match function.as_const(value) {
            Some(offset) => Self { offset, ..Self::default() },
            None => Self { terms: smallvec![Term { value, factor: None, scale: 1 }], offset: 0 },
        }
    }

    /// What a value is, in a loop that defines those `inside`. Its terms may be parameters of any of its blocks.
    pub fn of(value: Value, function: &Function, inside: &FxHashSet<Value>) -> Option<Self> {
        Self::within(MAX_DEPTH, value, function, inside)
    }

    fn within(depth: u32, value: Value, function: &Function, inside: &FxHashSet<Value>) -> Option<Self> {
        let value = function.resolve(value);
        let inst = &function.insts[value];
        if inst.op == Op::Param || !inside.contains(&value) {
            return Some(Self::whole(value, function));
        } else if !matches!(inst.op, Op::Add | Op::Sub | Op::Shl | Op::Mul | Op::Xor) {
            return None;
        }
        let operand = |index: usize| Self::within(depth.checked_sub(1)?, inst.args[index], function, inside);
        let [left, right] = [0, 1].map(|index| function.resolve(inst.args[index]));
        Some(match (inst.op, function.as_const(right)) {
            (Op::Add, _) => operand(0)?.plus(&operand(1)?, function),
            (Op::Sub, _) => operand(0)?.plus(&operand(1)?.times(-1), function),
            (Op::Shl, Some(count)) if (0..inst.ty.bits().into()).contains(&count) => operand(0)?.times(1 << count),
            (Op::Mul, Some(scale)) => operand(0)?.times(scale),
            (Op::Mul, None) if !inside.contains(&right) => operand(0)?.times_value(right)?,
            (Op::Mul, None) if !inside.contains(&left) => operand(1)?.times_value(left)?,
            (Op::Xor, Some(-1)) => operand(0)?.plus_number(1).times(-1),
            _ => return None,
        })
    }

    pub fn plus(mut self, other: &Self, function: &Function) -> Self {
        for term in &other.terms {
            match self.terms.iter_mut().find(|own| own.is_like(term, function)) {
                Some(own) => own.scale = own.scale.wrapping_add(term.scale),
                None => self.terms.push(*term),
            }
        }
        self.terms.retain(|term| term.scale != 0);
        self.plus_number(other.offset)
    }

    pub fn plus_number(self, number: i64) -> Self {
        Self { offset: self.offset.wrapping_add(number), ..self }
    }

    pub fn times(mut self, scale: i64) -> Self {
        self.terms.iter_mut().for_each(|term| term.scale = term.scale.wrapping_mul(scale));
        Self { offset: self.offset.wrapping_mul(scale), ..self }
    }

    /// `None` if a term has a factor already.
    fn times_value(mut self, factor: Value) -> Option<Self> {
        if self.terms.iter_mut().any(|term| term.factor.replace(factor).is_some()) {
            return None;
        }
        self.terms.extend((self.offset != 0).then_some(Term { value: factor, factor: None, scale: self.offset }));
        Some(Self { offset: 0, ..self })
    }

    /// The same with other sums for the values of its terms, where a function has one.
    pub fn with(&self, function: &Function, replacement: impl Fn(Value) -> Option<Self>) -> Option<Self> {
        self.terms.iter().try_fold(Self::default().plus_number(self.offset), |all, term| {
            let mut new = replacement(term.value).unwrap_or_else(|| Self::whole(term.value, function));
            if let Some(factor) = term.factor {
                new = new.times_value(factor)?;
            }
            Some(all.plus(&new.times(term.scale), function))
        })
    }

    /// Whether the two differ by a constant.
    pub fn is_parallel(&self, other: &Self, function: &Function) -> bool {
        let has = |term: &Term| other.terms.iter().any(|own| own.is_like(term, function) && own.scale == term.scale);
        self.terms.len() == other.terms.len() && self.terms.iter().all(has)
    }

    pub fn as_number(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.offset)
    }

    /// Its value, by instructions that are added to `code`. Those that are there already serve again.
    pub fn compute(&self, function: &mut Function, ty: Type, code: &mut Vec<Value>) -> Value {
        let mut emit = |function: &mut Function, op: Op, a: Value, b: Value| {
            let is_it = |&value: &Value| {
                let inst = &function.insts[value];
                inst.op == op && function.is_same(inst.args[0], a) && function.is_same(inst.args[1], b)
            };
            code.iter().copied().find(is_it).unwrap_or_else(|| {
                let value = function.insts.add(Inst::new(op, ty, &[a, b], function.at));
                code.push(value);
                value
            })
        };
        // What is added comes before what is taken away, and the legalizer drops a sum with 0 or a product with 1.
        let mut terms = self.terms.clone();
        terms.sort_by_key(|term| (term.scale < 0, term.scale.unsigned_abs()));
        let mut total = function.constant(ty, 0);
        for term in terms {
            let value = term.factor.map_or(term.value, |factor| emit(function, Op::Mul, term.value, factor));
            let scale = function.constant(ty, term.scale.wrapping_abs());
            let scaled = emit(function, Op::Mul, value, scale);
            total = emit(function, if term.scale < 0 { Op::Sub } else { Op::Add }, total, scaled);
        }
        let offset = function.constant(ty, self.offset);
        emit(function, Op::Add, total, offset)
    }
}
