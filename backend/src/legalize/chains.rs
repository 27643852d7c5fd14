//! Operations on split integers as carry chains, where patterns cover the links.
//!
//! The links of a chain stand next to each other, and each names the one before. Selection makes them together, so
//! that the carry can stay in the flags.

use super::legalizer::{Legalizer, Values};
use crate::ir::{Inst, Op, Type, Value};

/// Where shifts go bit by bit, one that is at most so short of a whole word moves the word and shifts back.
const MAX_SHIFT_BACK: u32 = 5;
/// Such a processor still moves a byte at once.
const BYTE: u32 = u8::BITS;

impl Legalizer<'_> {
    fn has_links(&self, links: &[Op], word: Type) -> bool {
        links.iter().all(|&op| self.target.legality.allows(op, link_type(op, word), word))
    }

    fn is_zero(&self, value: Value) -> bool {
        self.function.as_const(value) == Some(0)
    }

    /// Appends links, each with its one or two operands, and gives their values.
    fn chain(&mut self, mut links: Vec<Inst>) -> Values {
        // An operand may take instructions of its own, which must not come between the links.
        for link in &mut links {
            self.legalize_operands(link);
            if link.op.is_commutative() && self.function.as_const(link.args[0]).is_some() {
                link.args.swap(0, 1);
            }
        }
        let mut values = Values::new();
        for link in links {
            let before = values.last().map_or(0, |before| before.0);
            values.push(self.push(link.with_imm(before.into())));
        }
        values
    }

    fn link(&self, op: Op, operands: &[Value]) -> Inst {
        Inst::new(op, link_type(op, self.function.ty(operands[0])), operands, self.at)
    }

    /// The sum or the difference of two integers with as many parts.
    pub(super) fn chained_sum(&mut self, op: Op, a: &[Value], b: &[Value]) -> Option<Values> {
        let [first, next] = if op == Op::Add { [Op::AddFirst, Op::AddNext] } else { [Op::SubFirst, Op::SubNext] };
        if !self.has_links(&[first, next], self.function.ty(a[0])) {
            return None;
        }
        let top = a.len() - 1;
        let may_carry = |at: usize| !self.is_zero(b[at]) && (op == Op::Sub || !self.is_zero(a[at]));
        let start = (0..top).find(|&at| may_carry(at)).unwrap_or(top);
        let plain = if start == top { a.len() } else { start };
        let mut sums: Values = (0..plain).map(|at| self.binary(op, a[at], b[at])).collect();
        let links = (plain..=top).map(|at| self.link(if at == start { first } else { next }, &[a[at], b[at]]));
        sums.extend(self.chain(links.collect()));
        Some(sums)
    }

    /// An ordered comparison of two integers whose parts are extended.
    pub(super) fn chained_comparison(&mut self, op: Op, a: &[Value], b: &[Value]) -> Option<Value> {
        let word = self.function.ty(a[0]);
        let last = match op {
            Op::IcmpUlt => Op::UltNext,
            Op::IcmpUge => Op::UgeNext,
            Op::IcmpSlt => Op::SltNext,
            Op::IcmpSge => Op::SgeNext,
            _ if !self.has_links(&[Op::SubNext], word) => return None,
            _ => {
                return match self.successor(b, op.without_sign() != op) {
                    Some(next) => self.chained_comparison(against_successor(op)?, a, &next),
                    None => self.chained_comparison(op.mirrored()?, b, a),
                };
            }
        };
        let first = if self.has_links(&[Op::CmpFirst], word) { Op::CmpFirst } else { Op::SubFirst };
        if !self.has_links(&[first, Op::SubNext, last], word) {
            return None;
        }
        // Nothing is borrowed for zeros.
        let top = a.len() - 1;
        let Some(start) = (0..top).find(|&at| !self.is_zero(b[at])) else {
            return Some(self.binary(op, a[top], b[top]));
        };
        let op_at = |at| match at {
            _ if at == start => first,
            _ if at == top => last,
            _ => Op::SubNext,
        };
        let links = (start..=top).map(|at| self.link(op_at(at), &[a[at], b[at]])).collect();
        self.chain(links).pop()
    }

    /// The parts of one more than a constant, unless that is the greatest.
    fn successor(&mut self, parts: &[Value], is_signed: bool) -> Option<Values> {
        let word = self.function.ty(parts[0]);
        let mut numbers = parts.iter().map(|&part| self.function.as_const(part)).collect::<Option<Vec<_>>>()?;
        let top = numbers.len() - 1;
        let greatest = |at: usize| if is_signed && at == top { (word.unsigned(-1) >> 1) as i64 } else { -1 };
        let growing = (0..=top).find(|&at| numbers[at] != greatest(at))?;
        numbers[..growing].fill(0);
        numbers[growing] = numbers[growing].wrapping_add(1);
        Some(numbers.into_iter().map(|number| self.constant(word, number)).collect())
    }

    /// Whether chains do a shift by less than a word best, and if so how many of its bits go the plain way first.
    pub(super) fn bits_before_chain(&self, op: Op, word: Type, count: u32) -> Option<u32> {
        let is_chained = self.has_links(&shift_links(op), word) && (count == 1 || self.target.shifts_by_one);
        let moves_bytes = count >= BYTE && !self.shifts_back(op, word, count);
        is_chained.then_some(if moves_bytes { count - count % BYTE } else { 0 })
    }

    fn shifts_back(&self, op: Op, word: Type, count: u32) -> bool {
        word.bits() - count <= MAX_SHIFT_BACK && self.has_links(&shift_links(opposite(op)), word)
    }

    /// Shifts by less than a word. The parts start at the end that bits move toward, and `filler` follows them.
    pub(super) fn chained_shift(&mut self, op: Op, parts: &[Value], count: u32, filler: Value) -> Values {
        let word = self.function.ty(filler);
        let is_filler = |part: Value| self.function.is_same(part, filler);
        let moving = parts.iter().rposition(|&part| !is_filler(part)).map_or(0, |last| last + 1);
        let mut shifted: Values = parts[..moving].into();
        // The filler may be the sign of a part that has been left out for being the same.
        if op == Op::Ashr && (1..parts.len()).contains(&moving) && !self.is_sign_of(filler, parts[moving - 1]) {
            shifted.push(filler);
        }
        if let [only] = &mut shifted[..] {
            *only = self.with_constant(op, *only, count);
        } else if moving > 0 && self.shifts_back(op, word, count) {
            shifted.push(filler);
            shifted.reverse();
            self.shift_repeatedly(opposite(op), &mut shifted, word.bits() - count);
            shifted.pop();
            shifted.reverse();
        } else if moving > 0 {
            self.shift_repeatedly(op, &mut shifted, count);
        }
        shifted.resize(parts.len(), filler);
        shifted
    }

    fn is_sign_of(&self, sign: Value, value: Value) -> bool {
        let inst = &self.function.insts[sign];
        inst.op == Op::Ashr && inst.args[0] == value
    }

    /// Shifts parts toward the first by one, so many times.
    fn shift_repeatedly(&mut self, op: Op, parts: &mut Values, count: u32) {
        let [first, next] = shift_links(op);
        for _ in 0..count {
            let ops = std::iter::once(first).chain(std::iter::repeat(next));
            let links = ops.zip(parts.iter().rev()).map(|(op, &part)| self.link(op, &[part])).collect();
            *parts = self.chain(links);
            parts.reverse();
        }
    }
}

fn link_type(op: Op, word: Type) -> Type {
    match op {
        Op::CmpFirst => Type::VOID,
        _ if op.ends_comparison() => Type::I1,
        _ => word,
    }
}

fn shift_links(op: Op) -> [Op; 2] {
    match op {
        Op::Shl => [Op::ShlFirst, Op::ShlNext],
        Op::Lshr => [Op::LshrFirst, Op::ShrNext],
        _ => [Op::AshrFirst, Op::ShrNext],
    }
}

fn opposite(shift: Op) -> Op {
    if shift == Op::Shl { Op::Lshr } else { Op::Shl }
}

/// The comparison that gives the same answer with one more on its right.
fn against_successor(op: Op) -> Option<Op> {
    match op {
        Op::IcmpUle => Some(Op::IcmpUlt),
        Op::IcmpUgt => Some(Op::IcmpUge),
        Op::IcmpSle => Some(Op::IcmpSlt),
        Op::IcmpSgt => Some(Op::IcmpSge),
        _ => None,
    }
}
