//! The operations on integers of up to 64 bits, in the builder's terms.

use super::words::{Result, Words, room};
use tablesmith_backend::builder::{Binary, Compare, Unary, Value};
use tablesmith_backend::tables::Op::{self, *};

/// The bits of half of a word.
const HALF: u32 = u32::BITS;
const WORD: u32 = u64::BITS;

impl Words<'_> {
    /// An operation with a result of `bits` bits, whose last operand has `from`. `None` leaves it to the evaluator.
    ///
    /// Where the IR promises no value, any will do, since no meaning depends on it. But nothing may trap.
    pub fn integer(&mut self, op: Op, bits: u32, from: u32, operands: &[Value]) -> Result<Option<Value>> {
        let fills_holder = from == room(from);
        Ok(Some(match (op, operands) {
            (Zext, &[a]) => self.resize(a, from, bits)?,
            (Sext, &[a]) => {
                let extended = self.signed(a, from, bits)?;
                self.masked(bits, extended)?
            }
            (Select, &[test, yes, no]) => self.function.select(test, yes, no)?,
            (And, &[a, b]) => self.binary(Binary::And, a, b)?,
            (Or, &[a, b]) => self.binary(Binary::Or, a, b)?,
            (Xor, &[a, b]) => self.binary(Binary::Xor, a, b)?,
            (IcmpEq, &[a, b]) if from == 1 => {
                let differs = self.binary(Binary::Xor, a, b)?;
                self.not(differs)?
            }
            _ if from == 1 => return Ok(None),
            (_, &[a, b]) if op.is_test() => return self.integer_test(op, from, a, b),
            (Ctpop, &[a]) => self.function.unary(Unary::Ctpop, a)?,
            (Ctlz, &[a]) => {
                let count = self.function.unary(Unary::Ctlz, a)?;
                self.with(Binary::Sub, bits, count, (room(bits) - bits).into())?
            }
            (Cttz, &[a]) if fills_holder => self.function.unary(Unary::Cttz, a)?,
            (Abs, &[a]) if fills_holder => self.function.unary(Unary::Abs, a)?,
            (Bswap, &[a]) if fills_holder => self.function.unary(Unary::Bswap, a)?,
            (Bswap, &[a]) if bits.is_power_of_two() => self.reversed(bits, a, u8::BITS)?,
            (Bitreverse, &[a]) if bits.is_power_of_two() => self.reversed(bits, a, 1)?,
            (Rotl, &[a, b]) if fills_holder => self.binary(Binary::Rotl, a, b)?,
            (Rotr, &[a, b]) if fills_holder => self.binary(Binary::Rotr, a, b)?,
            (Umulh | Smulh, &[a, b]) if bits <= HALF => self.narrow_high_product(op, bits, [a, b])?,
            (Umulh, &[a, b]) if bits == WORD => self.binary(Binary::Umulh, a, b)?,
            (Smulh, &[a, b]) if bits == WORD => self.binary(Binary::Smulh, a, b)?,
            (UaddSat | UsubSat, &[a, b]) => self.unsigned_saturation(op, bits, a, b)?,
            (SaddSat | SsubSat, &[a, b]) if bits < WORD => self.signed_saturation(op, bits, [a, b])?,
            (Udiv | Urem | Sdiv | Srem, &[a, b]) => self.division(op, bits, a, b)?,
            (_, &[a, b]) => return self.arithmetic(op, bits, a, b),
            _ => return Ok(None),
        }))
    }

    fn arithmetic(&mut self, op: Op, bits: u32, mut a: Value, mut b: Value) -> Result<Option<Value>> {
        let own = match op {
            Add => Binary::Add,
            Sub => Binary::Sub,
            Mul => Binary::Mul,
            Shl => Binary::Shl,
            Ashr => Binary::Ashr,
            Smin => Binary::Smin,
            Smax => Binary::Smax,
            Lshr => return self.binary(Binary::Lshr, a, b).map(Some),
            Umin => return self.binary(Binary::Umin, a, b).map(Some),
            Umax => return self.binary(Binary::Umax, a, b).map(Some),
            _ => return Ok(None),
        };
        if matches!(op, Ashr | Smin | Smax) {
            a = self.signed(a, bits, bits)?;
        }
        if matches!(op, Smin | Smax) {
            b = self.signed(b, bits, bits)?;
        }
        let result = self.binary(own, a, b)?;
        self.masked(bits, result).map(Some)
    }

    /// A formula has turned the other comparisons into these.
    fn integer_test(&mut self, op: Op, bits: u32, a: Value, b: Value) -> Result<Option<Value>> {
        // At the top of their holder, narrow operands have their signs, and overflow, where wide ones do.
        let spare = u64::from(room(bits) - bits);
        let (test, shifts) = match op {
            IcmpEq => (Compare::Eq, [0, 0]),
            IcmpUlt => (Compare::Ult, [0, 0]),
            IcmpSlt => (Compare::Slt, [spare, spare]),
            Saddo => (Compare::SaddOverflows, [spare, spare]),
            Uaddo => (Compare::UaddOverflows, [spare, spare]),
            Ssubo => (Compare::SsubOverflows, [spare, spare]),
            Umulo => (Compare::UmulOverflows, [spare, 0]),
            Smulo if spare == 0 => (Compare::SmulOverflows, [0, 0]),
            _ => return Ok(None),
        };
        let a = self.with(Binary::Shl, bits, a, shifts[0])?;
        let b = self.with(Binary::Shl, bits, b, shifts[1])?;
        self.function.compare(test, a, b).map(Some)
    }

    /// It adds or takes no more than there is room for.
    fn unsigned_saturation(&mut self, op: Op, bits: u32, a: Value, b: Value) -> Result {
        let room = if op == UaddSat { self.with(Binary::Xor, bits, a, u64::MAX >> (WORD - bits))? } else { a };
        let change = self.binary(Binary::Umin, b, room)?;
        self.binary(if op == UaddSat { Binary::Add } else { Binary::Sub }, a, change)
    }

    fn signed_saturation(&mut self, op: Op, bits: u32, operands: [Value; 2]) -> Result {
        let [a, b] = operands.map(|operand| self.signed(operand, bits, WORD));
        let exact = self.binary(if op == SaddSat { Binary::Add } else { Binary::Sub }, a?, b?)?;
        let greatest = (1 << (bits - 1)) - 1;
        let capped = self.with(Binary::Smin, WORD, exact, greatest)?;
        let clamped = self.with(Binary::Smax, WORD, capped, !greatest)?;
        self.resize(clamped, WORD, bits)
    }

    /// It divides by 1 where the host would trap.
    fn division(&mut self, op: Op, bits: u32, mut a: Value, mut b: Value) -> Result {
        let mut would_trap = self.test(Compare::Eq, bits, b, 0)?;
        if matches!(op, Sdiv | Srem) {
            a = self.signed(a, bits, bits)?;
            b = self.signed(b, bits, bits)?;
            let is_least = self.test(Compare::Eq, bits, a, 1 << (room(bits) - 1))?;
            let negates = self.test(Compare::Eq, bits, b, u64::MAX)?;
            let overflows = self.binary(Binary::And, is_least, negates)?;
            would_trap = self.binary(Binary::Or, would_trap, overflows)?;
        }
        let one = self.number(bits, 1);
        let divisor = self.function.select(would_trap, one, b)?;
        let own = match op {
            Udiv => Binary::Udiv,
            Urem => Binary::Urem,
            Sdiv => Binary::Sdiv,
            _ => Binary::Srem,
        };
        let result = self.binary(own, a, divisor)?;
        self.masked(bits, result)
    }

    /// Puts the units of so many bits in the other order, by swapping ever larger neighbours.
    fn reversed(&mut self, bits: u32, mut value: Value, unit: u32) -> Result {
        for size in (unit.ilog2()..bits.ilog2()).map(|power| 1_u64 << power) {
            let lower = (u64::MAX / ((1 << size) + 1)) >> (WORD - bits);
            let low = self.with(Binary::And, bits, value, lower)?;
            let raised = self.with(Binary::Shl, bits, low, size)?;
            let high = self.with(Binary::Lshr, bits, value, size)?;
            let lowered = self.with(Binary::And, bits, high, lower)?;
            value = self.binary(Binary::Or, raised, lowered)?;
        }
        Ok(value)
    }

    fn narrow_high_product(&mut self, op: Op, bits: u32, factors: [Value; 2]) -> Result {
        let [a, b] = factors
            .map(|factor| if op == Smulh { self.signed(factor, bits, WORD) } else { self.resize(factor, bits, WORD) });
        let product = self.binary(Binary::Mul, a?, b?)?;
        let high = self.with(Binary::Lshr, WORD, product, bits.into())?;
        self.resize(high, WORD, bits)
    }
}
