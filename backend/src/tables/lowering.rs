//! What to do about operations that have no pattern.

use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::op::Op;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

/// An `Expand` or a `LibraryCall`, with the types at which the generator has chosen it.
pub struct LoweringRule {
    /// The `.td` file and line.
    pub source: &'static str,
    pub op: Op,
    /// It was chosen for functions with these.
    pub needs: FeatureSet,
    /// Types of the result, each with types of the first operand.
    pub signatures: &'static [(Types, Types)],
    /// `None` for the engine's own splitting of integers.
    pub lowering: Option<Lowering>,
}

impl LoweringRule {
    pub fn serves(&self, result: Type, operand: Type) -> bool {
        let result = result.or_any_int();
        let operand = operand.or_any_int();
        self.signatures.iter().any(|(results, operands)| results.contains(result) && operands.contains(operand))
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
    pub result: Source,
}

/// An operation, its type and its operands.
pub struct Step(pub Action, pub Shape, pub &'static [Source]);

#[derive(Clone, Copy)]
pub enum Action {
    Op(Op),
    /// An index into `Tables::intrinsics`.
    Intrinsic(usize),
    Call(u16),
}

/// Where an operand of a step comes from.
#[derive(Clone, Copy)]
pub enum Source {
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
