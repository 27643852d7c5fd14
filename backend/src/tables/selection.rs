//! Patterns, and what to do about operations that have none.

use super::{Arg, Bindings, Bound, ClassId, Op, Template, Type, Value};

pub struct Pattern {
    /// The `.td` file and line.
    pub source: &'static str,
    /// The class of each virtual register that it makes.
    pub temps: &'static [ClassId],
    pub body: &'static [Template],
    /// Where the value is afterwards.
    pub result: Arg,
    pub also: Option<Also>,
}

/// Another operation whose value a pattern makes on the way.
pub struct Also {
    pub op: Op,
    /// The bindings that are its operands.
    pub inputs: [u8; 2],
    pub temp: u8,
}

/// Hands on a pattern that has matched, with what its names stand for.
#[inline]
pub fn bind<const COUNT: usize>(
    bindings: &mut Bindings,
    bound: [Bound; COUNT],
    pattern: &'static Pattern,
) -> Option<&'static Pattern> {
    bindings[..COUNT].copy_from_slice(&bound);
    Some(pattern)
}

/// As [`bind`], where all names stand for values.
#[inline]
pub fn bind_values<const COUNT: usize>(
    bindings: &mut Bindings,
    values: [Value; COUNT],
    pattern: &'static Pattern,
) -> Option<&'static Pattern> {
    bindings.iter_mut().zip(values).for_each(|(binding, value)| *binding = Bound::Value(value));
    Some(pattern)
}

/// An operation of the target's own.
pub struct Intrinsic {
    pub name: &'static str,
    pub result: Type,
    pub operands: &'static [Type],
}

/// The operations that patterns cover, by result type and the type of the first operand.
pub struct Legality([[u32; Type::SIMPLE]; Op::COUNT]);

impl Legality {
    pub const fn of(signatures: &[(Op, Type, &[Type])]) -> Self {
        let (mut table, mut at) = ([[0; Type::SIMPLE]; Op::COUNT], 0);
        while at < signatures.len() {
            let (op, result, mut operands) = signatures[at];
            while let [operand, others @ ..] = operands {
                table[op as usize][result.index()] |= 1 << operand.index();
                operands = others;
            }
            at += 1;
        }
        Self(table)
    }

    #[inline]
    pub fn allows(&self, op: Op, result: Type, operand: Type) -> bool {
        operand.index() < Type::SIMPLE
            && self.0[op as usize].get(result.index()).is_some_and(|operands| operands >> operand.index() & 1 != 0)
    }
}

#[derive(Clone, Copy)]
pub enum Lowering {
    Expand(&'static Expansion),
    /// A call with the operation's operands, to this function of the library.
    Call(u16),
}

/// A rewrite of one operation into others.
pub struct Expansion {
    pub source: &'static str,
    pub steps: &'static [Step],
    pub result: Term,
}

/// An operation, its type and its operands.
pub struct Step(pub Action, pub Shape, pub &'static [Term]);

#[derive(Clone, Copy)]
pub enum Action {
    Op(Op),
    Call(u16),
}

#[derive(Clone, Copy)]
pub enum Term {
    Operand(u8),
    Step(u8),
    /// An integer, or the bits of a float.
    Const(Shape, i64),
    /// The width of the first operand's type, plus a number.
    Width(Shape, i64),
    /// The value that has its top bit alone set.
    SignBit(Shape),
}

/// A type, perhaps in terms of the operation that is expanded. Its lanes carry over.
#[derive(Clone, Copy)]
pub enum Shape {
    Exactly(Type),
    Result,
    Operand,
    /// The integer twice as wide as the first operand.
    Double,
}
