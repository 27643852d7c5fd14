//! Arithmetic on integers of any width, in terms of their parts.

use super::legalizer::{Legalizer, Values};
use crate::ir::{Inst, Op, Type, Value};

impl Legalizer<'_> {
    pub(super) fn lower_integer(&mut self, inst: Inst) -> Value {
        use Op::*;
        let (from, [a, b, _]) = (self.operand_type(&inst), inst.args);
        if [inst.ty, from].iter().all(|&ty| !ty.is_int() || self.is_legal(ty)) {
            return self.unsupported(inst);
        }
        let parts = match inst.op {
            Zext | Sext | Trunc => self.convert_parts(a, inst.ty, inst.op),
            And | Or | Xor => {
                self.parts(a).into_iter().zip(self.parts(b)).map(|(a, b)| self.binary(inst.op, a, b)).collect()
            }
            Add | Sub => {
                let (a, b) = (self.parts(a), self.parts(b));
                self.add_parts(inst.op, &a, &b)
            }
            Mul => self.multiply(a, b),
            Shl | Lshr | Ashr => self.shift(inst.op, a, b),
            Ctpop | Ctlz | Cttz => return self.count_bits(inst.op, a),
            Bswap | Bitreverse => return self.reverse(inst.op, a),
            op if op.is_icmp() => return self.compare(op, a, b),
            _ => return self.in_standard_width(inst),
        };
        self.whole(inst.ty, &parts)
    }

    /// The parts of an integer, with zeros or its sign in the bits above its width.
    pub(super) fn extended(&mut self, value: Value, extend: Op) -> Values {
        let mut parts = self.parts(value);
        let (top, part) = (parts.len() - 1, self.function.ty(parts[0]));
        let spare = parts.len() as u32 * part.bits() - self.function.ty(value).bits();
        parts[top] = if spare == 0 {
            parts[top]
        } else if extend == Op::Sext {
            let raised = self.with_constant(Op::Shl, parts[top], spare);
            self.with_constant(Op::Ashr, raised, spare)
        } else {
            self.with_constant(Op::And, parts[top], (part.unsigned(-1) >> spare) as i64)
        };
        parts
    }

    /// What extends these parts further.
    fn filler(&mut self, parts: &[Value], extend: Op) -> Value {
        let top = parts[parts.len() - 1];
        let ty = self.function.ty(top);
        if extend == Op::Sext { self.with_constant(Op::Ashr, top, ty.bits() - 1) } else { self.constant(ty, 0) }
    }

    fn convert_parts(&mut self, value: Value, to: Type, op: Op) -> Values {
        let (part, count) = self.layout(to);
        let mut parts = if op == Op::Trunc { self.parts(value) } else { self.extended(value, op) };
        parts.truncate(count as usize);
        parts[0] = self.resize(parts[0], part, if op == Op::Sext { op } else { Op::Zext });
        if parts.len() < count as usize {
            let filler = self.filler(&parts, op);
            parts.resize(count as usize, filler);
        }
        parts
    }

    fn add_parts(&mut self, op: Op, a: &[Value], b: &[Value]) -> Values {
        let ty = self.function.ty(a[0]);
        let (mut sums, mut carry) = (Values::new(), self.constant(ty, 0));
        for (index, (&a, &b)) in a.iter().zip(b).enumerate().map(|(index, pair)| (a.len() - index, pair)) {
            let plain = self.binary(op, a, b);
            let sum = self.binary(op, plain, carry);
            sums.push(sum);
            if index > 1 {
                let (first, second) = (self.carries(op, a, b, plain), self.carries(op, plain, carry, sum));
                let wrapped = self.binary(Op::Or, first, second);
                carry = self.resize(wrapped, ty, Op::Zext);
            }
        }
        sums
    }

    /// Whether the sum or the difference of `a` and `b`, which is `result`, has wrapped.
    fn carries(&mut self, op: Op, a: Value, b: Value, result: Value) -> Value {
        let has_zero = [a, b].iter().any(|&operand| self.function.as_const(operand) == Some(0));
        match op {
            Op::Add if has_zero => self.constant(Type::I1, 0),
            Op::Add if self.target.legality.allows(Op::Uaddo, Type::I1, self.function.ty(a)) => {
                self.binary(Op::Uaddo, a, b)
            }
            Op::Add => self.binary(Op::IcmpUlt, result, b),
            _ => self.binary(Op::IcmpUlt, a, b),
        }
    }

    /// The low one of two parts, if the other only repeats its sign.
    fn signed_half(&self, parts: &[Value]) -> Option<Value> {
        let &[low, high] = parts else { return None };
        let (top, sign) = (self.function.insts[high], i64::from(self.function.ty(low).bits() - 1));
        let repeats = match self.function.as_const(low) {
            Some(low) => self.function.as_const(high) == Some(low >> 63),
            None => top.op == Op::Ashr && top.args[0] == low && self.function.as_const(top.args[1]) == Some(sign),
        };
        repeats.then_some(low)
    }

    fn multiply(&mut self, a: Value, b: Value) -> Values {
        let (a, b) = (self.parts(a), self.parts(b));
        if let Some((a, b)) = self.signed_half(&a).zip(self.signed_half(&b))
            && self.target.legality.allows(Op::Smulh, self.function.ty(a), self.function.ty(a))
        {
            return [Op::Mul, Op::Smulh].into_iter().map(|op| self.binary(op, a, b)).collect();
        }
        let mut product: Values = b.iter().map(|&b| self.binary(Op::Mul, a[0], b)).collect();
        for (row, &a) in a.iter().enumerate() {
            for (op, start) in [(Op::Mul, row), (Op::Umulh, row + 1)] {
                if (1..b.len()).contains(&start) {
                    let terms: Values = b[..b.len() - start].iter().map(|&b| self.binary(op, a, b)).collect();
                    let sums = self.add_parts(Op::Add, &product[start..], &terms);
                    product[start..].copy_from_slice(&sums);
                }
            }
        }
        product
    }

    fn shift(&mut self, op: Op, value: Value, amount: Value) -> Values {
        let extend = if op == Op::Ashr { Op::Sext } else { Op::Zext };
        let mut parts = if op == Op::Shl { self.parts(value) } else { self.extended(value, extend) };
        let amount = self.extended(amount, Op::Zext)[0];
        if let [only] = parts[..] {
            return smallvec::smallvec![self.binary(op, only, amount)];
        }
        // Seen from the end that bits move toward, both directions are the same.
        let (bits, filler) = (self.function.ty(amount).bits(), self.filler(&parts, extend));
        let (toward, away) = if op == Op::Shl { (Op::Shl, Op::Lshr) } else { (Op::Lshr, Op::Shl) };
        if op == Op::Shl {
            parts.reverse();
        }
        for words in (0..)
            .map(|power| 1 << power)
            .take_while(|&words| words < self.layout(self.function.ty(value)).1 as usize)
            .collect::<Vec<_>>()
        {
            let bit = self.with_constant(Op::And, amount, words as u32 * bits);
            let moves = self.with_constant(Op::IcmpNe, bit, 0);
            parts = (0..parts.len())
                .map(|at| self.select(moves, parts.get(at + words).copied().unwrap_or(filler), parts[at]))
                .collect();
        }
        let within = self.with_constant(Op::And, amount, bits - 1);
        let known = self.function.as_const(within);
        let rest = self.with_constant(Op::Xor, within, bits - 1);
        let shifted = |at: usize| {
            let Some(&next) = parts.get(at + 1).filter(|_| known != Some(0)) else {
                return self.binary(op, parts[at], within);
            };
            let (funnel, ty) = (if op == Op::Shl { Op::Fshl } else { Op::Fshr }, self.function.ty(next));
            let has_zero = [parts[at], next].iter().any(|&part| self.function.as_const(part) == Some(0));
            if !has_zero && self.target.legality.allows(funnel, ty, ty) {
                let [high, low] = if op == Op::Shl { [parts[at], next] } else { [next, parts[at]] };
                return self.emit(funnel, ty, &[high, low, within]);
            }
            let incoming = match known {
                Some(known) => self.with_constant(away, next, i64::from(bits) - known),
                None => {
                    let once = self.with_constant(away, next, 1);
                    self.binary(away, once, rest)
                }
            };
            let staying = self.binary(toward, parts[at], within);
            self.binary(Op::Or, staying, incoming)
        };
        let mut result: Values = (0..parts.len()).map(shifted).collect();
        if op == Op::Shl {
            result.reverse();
        }
        result
    }

    fn compare(&mut self, op: Op, a: Value, b: Value) -> Value {
        use Op::*;
        let unsigned = match op {
            IcmpSlt => IcmpUlt,
            IcmpSle => IcmpUle,
            IcmpSgt => IcmpUgt,
            IcmpSge => IcmpUge,
            _ => op,
        };
        let extend = if unsigned == op { Zext } else { Sext };
        let (a, b) = (self.extended(a, extend), self.extended(b, extend));
        if a.len() > 1 && matches!(op, IcmpEq | IcmpNe) {
            let differences: Values = a.iter().zip(&b).map(|(&a, &b)| self.binary(Xor, a, b)).collect();
            let any = differences[1..].iter().fold(differences[0], |any, &next| self.binary(Or, any, next));
            return self.with_constant(op, any, 0);
        }
        let op_at = |at: usize| if at + 1 == a.len() { op } else { unsigned };
        let lowest = self.binary(op_at(0), a[0], b[0]);
        (1..a.len()).fold(lowest, |lower, at| {
            let (is_tied, here) = (self.binary(IcmpEq, a[at], b[at]), self.binary(op_at(at), a[at], b[at]));
            self.select(is_tied, lower, here)
        })
    }

    fn count_bits(&mut self, op: Op, value: Value) -> Value {
        let (ty, mut parts) = (self.function.ty(value), self.extended(value, Op::Zext));
        let (part, top) = (self.function.ty(parts[0]), parts.len() - 1);
        let spare = parts.len() as u32 * part.bits() - ty.bits();
        if op == Op::Cttz {
            // A bit just above the width stops the count there.
            parts[top] =
                self.with_constant(Op::Or, parts[top], if spare == 0 { 0 } else { 1i64 << (part.bits() - spare) });
            parts.reverse();
        }
        let mut count = self.emit(op, part, &[parts[0]]);
        for &next in &parts[1..] {
            let own = self.emit(op, part, &[next]);
            count = if op == Op::Ctpop {
                self.binary(Op::Add, count, own)
            } else {
                let (is_empty, through) =
                    (self.with_constant(Op::IcmpEq, next, 0), self.with_constant(Op::Add, count, part.bits()));
                self.select(is_empty, through, own)
            };
        }
        let count = self.with_constant(Op::Sub, count, if op == Op::Ctlz { spare } else { 0 });
        self.resize(count, ty, Op::Zext)
    }

    fn reverse(&mut self, op: Op, value: Value) -> Value {
        let ty = self.function.ty(value);
        let parts: Values =
            self.parts(value).into_iter().rev().map(|part| self.emit(op, self.function.ty(part), &[part])).collect();
        let reversed = self.join_bits(&parts);
        self.bit_field(reversed, self.function.ty(reversed).bits() - ty.bits(), ty)
    }

    /// Division and conversions, which the library has for the usual widths only.
    fn in_standard_width(&mut self, inst: Inst) -> Value {
        use Op::*;
        let standard = |ty: Type| if ty.is_int() { Type::int(ty.bits().next_power_of_two().max(32)) } else { ty };
        let (from, extend) =
            (self.operand_type(&inst), if matches!(inst.op, Sdiv | Srem | Sitofp) { Sext } else { Zext });
        let is_standard = standard(from) == from && standard(inst.ty) == inst.ty;
        if is_standard || !matches!(inst.op, Sdiv | Udiv | Srem | Urem | Fptosi | Fptoui | Sitofp | Uitofp) {
            return self.unsupported(inst);
        }
        let operands: Values =
            inst.operands().iter().map(|&operand| self.resize(operand, standard(from), extend)).collect();
        let result = self.emit(inst.op, standard(inst.ty), &operands);
        self.resize(result, inst.ty, extend)
    }
}
