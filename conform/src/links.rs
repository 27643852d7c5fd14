//! The links of carry chains, which the IR can only have as words of a wider operation.

use crate::writer::{Value, Writer};
use tablesmith_isa::op::Op::{self, *};
use tablesmith_isa::types::Type;

/// The wide operation that a link is a word of.
pub struct Chain {
    op: &'static str,
    words: u32,
    /// The link's word, from the lowest.
    own: u32,
}

impl Chain {
    /// A link has a word before it if it takes a carry, and one after it if it gives one and there is room.
    pub fn around(link: Op, word: Type) -> Self {
        let op = match link {
            AddFirst | AddNext => "add",
            SubFirst | SubNext => "sub",
            ShlFirst | ShlNext => "shl",
            LshrFirst | ShrNext => "lshr",
            AshrFirst => "ashr",
            CmpFirst | UltNext => "icmp_ult",
            UgeNext => "icmp_uge",
            SltNext => "icmp_slt",
            _ => "icmp_sge",
        };
        let is_inner = link.takes_carry() && !link.ends_comparison() && 3 * word.bits() <= u128::BITS;
        let words = if is_inner { 3 } else { 2 };
        let place = u32::from(link.takes_carry());
        Self { op, words, own: if op.ends_with("shr") { words - 1 - place } else { place } }
    }

    /// How many inputs the other words of each operand take.
    pub fn other_words(&self) -> usize {
        self.words as usize - 1
    }

    fn join(&self, writer: &mut Writer<'_>, own: &Value, others: &[Value]) -> Value {
        let bits = own.ty().bits();
        let ty = Type::int(self.words * bits);
        let mut words = others.to_vec();
        words.insert(self.own as usize, own.clone());
        let mut whole = Value::constant(ty, 0);
        for (index, word) in (0..).zip(&words) {
            let wide = writer.convert("zext", ty, word);
            let placed = writer.binary("shl", &wide, &Value::constant(ty, (index * bits).into()));
            whole = writer.binary("or", &placed, &whole);
        }
        whole
    }

    /// Gives the answer of a comparison, or else the link's word, and reports the other words.
    pub fn write(&self, writer: &mut Writer<'_>, operands: &[Value], others: &[Vec<Value>]) -> Option<Value> {
        let word = operands[0].ty();
        let mut wide: Vec<_> = operands.iter().zip(others).map(|(own, rest)| self.join(writer, own, rest)).collect();
        let ty = wide[0].ty();
        if self.op.starts_with("icmp") {
            return writer.operation(self.op, Type::I1, &wide);
        }
        wide.resize(2, Value::constant(ty, 1));
        let result = writer.operation(self.op, ty, &wide)?;
        let mut words = Vec::new();
        for index in 0..self.words {
            let moved = writer.binary("lshr", &result, &Value::constant(ty, (index * word.bits()).into()));
            words.push(writer.convert("trunc", word, &moved));
        }
        let own = words.remove(self.own as usize);
        words.iter().for_each(|other| writer.report(other));
        Some(own)
    }
}
