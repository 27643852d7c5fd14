//! Arithmetic on integers of any width, in terms of their parts.
//!
//! [`Op::splitting`] says which operations are done here and how. The generator's proof of coverage relies on that, so
//! a [`Splitter`] asserts that it emits nothing else. Parts come lowest first, and the top one may have anything above
//! the integer's width.

use super::legalizer::{Legalizer, Values};
use crate::ir::{Inst, Op, Type, Value};
use tablesmith_isa::split::Splitting;

/// The narrowest integer that the library divides or converts.
const LIBRARY_BITS: u32 = 32;
/// The widest.
const MAX_LIBRARY_BITS: u32 = 128;

impl Legalizer<'_> {
    /// Rewrites an operation on scalars for which the description has no pattern, expansion or library call.
    pub(super) fn lower_integer(&mut self, inst: Inst) -> Value {
        let is_illegal_int = |ty: Type| ty.is_int() && !self.is_legal(ty);
        let has_illegal_int = is_illegal_int(inst.ty) || is_illegal_int(self.operand_type(&inst));
        let Some(splitting) = inst.op.splitting().filter(|_| has_illegal_int) else {
            return self.unsupported(inst);
        };
        let [a, b, _] = inst.args;
        let mut splitter = Splitter { legalizer: self, op: inst.op };
        let parts = match splitting {
            Splitting::Resize => splitter.resize(a, inst.ty),
            Splitting::Bitwise => splitter.bitwise(a, b),
            Splitting::Carry => splitter.add_or_subtract(a, b),
            Splitting::Multiply => splitter.multiply(a, b),
            Splitting::Shift => splitter.shift(a, b),
            Splitting::Count => return splitter.count_bits(a),
            Splitting::Reverse => return splitter.reverse(a),
            Splitting::Compare => return splitter.compare(a, b),
            Splitting::Library => return self.in_standard_width(inst),
            // These serve every type, so `lower` takes them before it looks for an expansion.
            Splitting::Select | Splitting::Access => return self.unsupported(inst),
        };
        self.whole(inst.ty, &parts)
    }

    /// Division and conversions, which the library has for the usual widths only.
    fn in_standard_width(&mut self, inst: Inst) -> Value {
        let standard =
            |ty: Type| if ty.is_int() { Type::int(ty.bits().next_power_of_two().max(LIBRARY_BITS)) } else { ty };
        let from = self.operand_type(&inst);
        // A funnel shift of an odd width makes such a remainder, which is not worth a call.
        let is_short_remainder = inst.op == Op::Urem
            && from.bits() > self.target.word().bits()
            && self.short_divisor(inst.args[1]).is_some();
        if from.bits().max(inst.ty.bits()) > MAX_LIBRARY_BITS || is_short_remainder {
            return self.lower_without_library(inst);
        }
        if standard(from) == from && standard(inst.ty) == inst.ty {
            return self.unsupported(inst);
        }
        let extend = if matches!(inst.op, Op::Sdiv | Op::Srem | Op::Sitofp) { Op::Sext } else { Op::Zext };
        let operands: Values =
            inst.operands().iter().map(|&operand| self.resize(operand, standard(from), extend)).collect();
        let result = self.emit(inst.op, standard(inst.ty), &operands);
        self.resize(result, inst.ty, extend)
    }
}

/// Does one operation on parts.
struct Splitter<'l, 'a> {
    legalizer: &'l mut Legalizer<'a>,
    op: Op,
}

/// Ways to emit, which hold the splitter to what [`Op::may_split_into`] allows.
impl Splitter<'_, '_> {
    fn ty(&self, value: Value) -> Type {
        self.legalizer.function.ty(value)
    }

    fn as_const(&self, value: Value) -> Option<i64> {
        self.legalizer.function.as_const(value)
    }

    fn result_type(op: Op, operand: Type) -> Type {
        if op.is_test() { Type::I1 } else { operand }
    }

    fn has_pattern(&self, op: Op, operand: Type) -> bool {
        self.legalizer.target.legality.allows(op, Self::result_type(op, operand), operand)
    }

    fn emit(&mut self, op: Op, operands: &[Value]) -> Value {
        let ty = self.ty(operands[operands.len() - 1]);
        debug_assert!(
            self.op.may_split_into(op, self.has_pattern(op, ty)),
            "`{}` is not stated to split into `{}`",
            self.op.name(),
            op.name()
        );
        self.legalizer.emit(op, Self::result_type(op, ty), operands)
    }

    fn with_constant(&mut self, op: Op, a: Value, b: impl Into<i64>) -> Value {
        let b = self.legalizer.constant(self.ty(a), b.into());
        self.emit(op, &[a, b])
    }
}

impl Splitter<'_, '_> {
    /// The parts of an integer, with zeros or its sign in the bits above its width.
    fn extended(&mut self, value: Value, extend: Op) -> Values {
        let mut parts = self.legalizer.parts(value);
        let top = parts.len() - 1;
        let spare = self.spare_bits(value, &parts);
        if spare != 0 && extend == Op::Sext {
            let raised = self.with_constant(Op::Shl, parts[top], spare);
            parts[top] = self.with_constant(Op::Ashr, raised, spare);
        } else if spare != 0 {
            let mask = self.ty(parts[0]).unsigned(-1) >> spare;
            parts[top] = self.with_constant(Op::And, parts[top], mask as i64);
        }
        parts
    }

    /// How many bits of the top part lie above the width of a value.
    fn spare_bits(&self, value: Value, parts: &[Value]) -> u32 {
        parts.len() as u32 * self.ty(parts[0]).bits() - self.ty(value).bits()
    }

    /// What extends these parts further.
    fn filler(&mut self, parts: &[Value], extend: Op) -> Value {
        let top = parts[parts.len() - 1];
        let ty = self.ty(top);
        match extend {
            Op::Sext => self.with_constant(Op::Ashr, top, ty.bits() - 1),
            _ => self.legalizer.constant(ty, 0),
        }
    }

    fn resize(&mut self, value: Value, to: Type) -> Values {
        let op = self.op;
        let (part, count) = self.legalizer.layout(to);
        let mut parts = if op == Op::Trunc { self.legalizer.parts(value) } else { self.extended(value, op) };
        parts.truncate(count as usize);
        // Only a part that stands alone can have another type than a word's.
        parts[0] = self.legalizer.resize(parts[0], part, if op == Op::Sext { op } else { Op::Zext });
        if parts.len() < count as usize {
            let filler = self.filler(&parts, op);
            parts.resize(count as usize, filler);
        }
        parts
    }

    fn bitwise(&mut self, a: Value, b: Value) -> Values {
        let a = self.legalizer.parts(a);
        let b = self.legalizer.parts(b);
        a.into_iter().zip(b).map(|(a, b)| self.emit(self.op, &[a, b])).collect()
    }

    fn add_or_subtract(&mut self, a: Value, b: Value) -> Values {
        let a = self.legalizer.parts(a);
        let b = self.legalizer.parts(b);
        self.with_carries(self.op, &a, &b)
    }

    /// The sum or the difference of two integers with as many parts.
    fn with_carries(&mut self, op: Op, a: &[Value], b: &[Value]) -> Values {
        if let Some(sums) = self.legalizer.chained_sum(op, a, b) {
            return sums;
        }
        let ty = self.ty(a[0]);
        let top = a.len() - 1;
        let mut sums = Values::new();
        let mut carry = self.legalizer.constant(ty, 0);
        for (index, (&a, &b)) in a.iter().zip(b).enumerate() {
            let plain = self.emit(op, &[a, b]);
            let sum = self.emit(op, &[plain, carry]);
            sums.push(sum);
            if index < top {
                let first = self.wraps(op, a, b, plain);
                let second = self.wraps(op, plain, carry, sum);
                let either = self.emit(Op::Or, &[first, second]);
                carry = self.legalizer.resize(either, ty, Op::Zext);
            }
        }
        sums
    }

    /// Whether the sum or the difference of `a` and `b`, which is `result`, has wrapped.
    fn wraps(&mut self, op: Op, a: Value, b: Value, result: Value) -> Value {
        let has_zero = self.as_const(a) == Some(0) || self.as_const(b) == Some(0);
        match op {
            Op::Add if has_zero => self.legalizer.constant(Type::I1, 0),
            Op::Add if self.has_pattern(Op::Uaddo, self.ty(a)) => self.emit(Op::Uaddo, &[a, b]),
            Op::Add => self.emit(Op::IcmpUlt, &[result, b]),
            _ => self.emit(Op::IcmpUlt, &[a, b]),
        }
    }

    /// The low one of two parts, if the other only repeats its sign.
    fn signed_half(&self, parts: &[Value]) -> Option<Value> {
        let &[low, high] = parts else { return None };
        let top = self.legalizer.function.insts[high];
        let sign_bit = i64::from(self.ty(low).bits() - 1);
        let repeats = match self.as_const(low) {
            Some(low) => self.as_const(high) == Some(low >> 63),
            None => top.op == Op::Ashr && top.args[0] == low && self.as_const(top.args[1]) == Some(sign_bit),
        };
        repeats.then_some(low)
    }

    fn multiply(&mut self, a: Value, b: Value) -> Values {
        let a = self.legalizer.parts(a);
        let b = self.legalizer.parts(b);
        if let Some(a) = self.signed_half(&a)
            && let Some(b) = self.signed_half(&b)
            && self.has_pattern(Op::Smulh, self.ty(a))
        {
            return smallvec::smallvec![self.emit(Op::Mul, &[a, b]), self.emit(Op::Smulh, &[a, b])];
        }
        // Each part of `a` gives a row of low halves, and one of high halves a place further up. The first row starts
        // the product, and whatever lies above the top part is left out.
        let mut product: Values = b.iter().map(|&b| self.emit(Op::Mul, &[a[0], b])).collect();
        for (row, &a) in a.iter().enumerate() {
            for (half, start) in [(Op::Mul, row), (Op::Umulh, row + 1)] {
                if (1..b.len()).contains(&start) {
                    let terms: Values = b[..b.len() - start].iter().map(|&b| self.emit(half, &[a, b])).collect();
                    let sums = self.with_carries(Op::Add, &product[start..], &terms);
                    product[start..].copy_from_slice(&sums);
                }
            }
        }
        product
    }

    fn shift(&mut self, value: Value, amount: Value) -> Values {
        let is_left = self.op == Op::Shl;
        let extend = if self.op == Op::Ashr { Op::Sext } else { Op::Zext };
        let mut parts = if is_left { self.legalizer.parts(value) } else { self.extended(value, extend) };
        // An amount that its lowest part cannot hold is past the width.
        let amount = self.extended(amount, Op::Zext)[0];
        if let [only] = parts[..] {
            return smallvec::smallvec![self.emit(self.op, &[only, amount])];
        }
        let filler = self.filler(&parts, extend);
        // Seen from the end that bits move toward, both directions are the same.
        if is_left {
            parts.reverse();
        }
        let moved = self.move_parts(parts, amount, filler);
        let mut result = self.by_chain(&moved, amount, filler).unwrap_or_else(|| self.move_bits(&moved, amount));
        if is_left {
            result.reverse();
        }
        result
    }

    /// Moves parts toward the first by the whole parts in `amount`, with one round of selects for each bit of that.
    fn move_parts(&mut self, mut parts: Values, amount: Value, filler: Value) -> Values {
        let bits = self.ty(amount).bits();
        let mut distance = 1;
        while distance < parts.len() {
            let bit = self.with_constant(Op::And, amount, distance as u32 * bits);
            let moves = self.with_constant(Op::IcmpNe, bit, 0);
            let moved = |at: usize| {
                let incoming = parts.get(at + distance).copied().unwrap_or(filler);
                self.emit(Op::Select, &[moves, incoming, parts[at]])
            };
            parts = (0..parts.len()).map(moved).collect();
            distance *= 2;
        }
        parts
    }

    /// As [`Self::move_bits`], for a constant amount that carry chains do best.
    fn by_chain(&mut self, parts: &[Value], amount: Value, filler: Value) -> Option<Values> {
        let word = self.ty(amount);
        let count = self.as_const(amount)? as u32 % word.bits();
        let plain = self.legalizer.bits_before_chain(self.op, word, count).filter(|&plain| plain < count)?;
        let amount = self.legalizer.constant(word, plain.into());
        let parts = self.move_bits(parts, amount);
        Some(self.legalizer.chained_shift(self.op, &parts, count - plain, filler))
    }

    /// Moves bits toward the first part by what `amount` has beyond whole parts.
    fn move_bits(&mut self, parts: &[Value], amount: Value) -> Values {
        let is_left = self.op == Op::Shl;
        let toward = if is_left { Op::Shl } else { Op::Lshr };
        let away = if is_left { Op::Lshr } else { Op::Shl };
        let funnel = if is_left { Op::Fshl } else { Op::Fshr };
        let bits = self.ty(amount).bits();
        let within = self.with_constant(Op::And, amount, bits - 1);
        let known = self.as_const(within);
        let rest = self.with_constant(Op::Xor, within, bits - 1);
        let shifted = |at: usize| {
            let own = parts[at];
            let Some(&next) = parts.get(at + 1).filter(|_| known != Some(0)) else {
                return self.emit(self.op, &[own, within]);
            };
            // With a part of zero, half of the plain way folds away.
            let has_zero = self.as_const(own) == Some(0) || self.as_const(next) == Some(0);
            if !has_zero && self.has_pattern(funnel, self.ty(next)) {
                return self.emit(funnel, &if is_left { [own, next, within] } else { [next, own, within] });
            }
            let incoming = match known {
                Some(known) => self.with_constant(away, next, i64::from(bits) - known),
                // In two steps, since one would be by the whole width when `within` is zero.
                None => {
                    let once = self.with_constant(away, next, 1);
                    self.emit(away, &[once, rest])
                }
            };
            let staying = self.emit(toward, &[own, within]);
            self.emit(Op::Or, &[staying, incoming])
        };
        (0..parts.len()).map(shifted).collect()
    }

    fn compare(&mut self, a: Value, b: Value) -> Value {
        let op = self.op;
        let extend = if op.without_sign() == op { Op::Zext } else { Op::Sext };
        let a = self.extended(a, extend);
        let b = self.extended(b, extend);
        if a.len() > 1 && matches!(op, Op::IcmpEq | Op::IcmpNe) {
            let differences: Values = a.iter().zip(&b).map(|(&a, &b)| self.emit(Op::Xor, &[a, b])).collect();
            let any = differences[1..].iter().fold(differences[0], |any, &next| self.emit(Op::Or, &[any, next]));
            return self.with_constant(op, any, 0);
        }
        if a.len() > 1
            && let Some(answer) = self.legalizer.chained_comparison(op, &a, &b)
        {
            return answer;
        }
        // Only the top part has the sign.
        let op_at = |at: usize| if at + 1 == a.len() { op } else { op.without_sign() };
        // Nothing is below zeros or above ones, so such low parts leave the answer to the others.
        let extreme = if matches!(op.without_sign(), Op::IcmpUlt | Op::IcmpUge) { 0 } else { -1 };
        let start = (0..a.len() - 1).take_while(|&at| self.as_const(b[at]) == Some(extreme)).count();
        let mut answer = self.emit(op_at(start), &[a[start], b[start]]);
        for at in start + 1..a.len() {
            let is_tied = self.emit(Op::IcmpEq, &[a[at], b[at]]);
            let here = self.emit(op_at(at), &[a[at], b[at]]);
            answer = self.emit(Op::Select, &[is_tied, answer, here]);
        }
        answer
    }

    fn count_bits(&mut self, value: Value) -> Value {
        let op = self.op;
        let mut parts = self.extended(value, Op::Zext);
        let bits = self.ty(parts[0]).bits();
        let spare = self.spare_bits(value, &parts);
        if op == Op::Cttz {
            // A bit just above the width stops the count there.
            let stop = if spare == 0 { 0 } else { 1i64 << (bits - spare) };
            let top = parts.len() - 1;
            parts[top] = self.with_constant(Op::Or, parts[top], stop);
            parts.reverse();
        }
        // The part at which a count of zeros starts comes last. Only an empty one lets the count go on into the others.
        let mut count = self.emit(op, &[parts[0]]);
        for &next in &parts[1..] {
            let own = self.emit(op, &[next]);
            count = if op == Op::Ctpop {
                self.emit(Op::Add, &[count, own])
            } else {
                let is_empty = self.with_constant(Op::IcmpEq, next, 0);
                let through = self.with_constant(Op::Add, count, bits);
                self.emit(Op::Select, &[is_empty, through, own])
            };
        }
        let count = self.with_constant(Op::Sub, count, if op == Op::Ctlz { spare } else { 0 });
        self.legalizer.resize(count, self.ty(value), Op::Zext)
    }

    fn reverse(&mut self, value: Value) -> Value {
        let ty = self.ty(value);
        let parts = self.legalizer.parts(value);
        let parts: Values = parts.into_iter().rev().map(|part| self.emit(self.op, &[part])).collect();
        let reversed = self.legalizer.join_bits(&parts);
        // The bits above the width are now the lowest.
        self.legalizer.bit_field(reversed, self.ty(reversed).bits() - ty.bits(), ty)
    }
}
