//! Expansions and library calls.
//!
//! One expansion serves many types, so each of its values has a [`Shape`], which the engine makes a type when it applies
//! the expansion.

use super::operations::Signature;
use super::table::OpId;
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::types::Type;

/// A type, perhaps in terms of the operation that is expanded.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Exactly(Type),
    Result,
    /// That of the first operand.
    Operand,
    /// The integer with twice the bits of the first operand.
    Double,
}

impl Shape {
    /// Its type where the expansion is applied to this operation.
    pub fn at(self, signature: Signature) -> Type {
        match self {
            Self::Exactly(ty) => ty,
            Self::Result => signature.result,
            Self::Operand => signature.operand,
            Self::Double if signature.operand.bits() == 0 => Type::ANY_INT,
            Self::Double => Type::int(2 * signature.operand.bits()).or_any_int(),
        }
    }
}

/// Where a value of an expansion comes from.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    Operand(usize),
    Step(usize),
    Const(i64),
    /// The bits in an element of the first operand, plus so many.
    Width(i64),
    /// The constant with only its top bit set.
    SignBit,
}

/// A value, with an index into `Expansion::shapes`.
#[derive(Clone, Copy)]
pub(crate) struct Typed(pub Source, pub usize);

#[derive(Clone, Copy)]
pub(crate) enum Callee<'a> {
    Op(OpId),
    Library(&'a str),
}

pub(crate) struct Step<'a> {
    pub callee: Callee<'a>,
    /// The index of its type in `Expansion::shapes`.
    pub shape: usize,
    pub operands: Vec<Typed>,
}

pub(crate) struct Expansion<'a> {
    pub steps: Vec<Step<'a>>,
    pub result: Typed,
    pub shapes: Vec<Shape>,
}

pub(crate) enum Way<'a> {
    Expand(Expansion<'a>),
    Call(&'a str),
}

pub(crate) struct Lowering<'a> {
    /// The operations that it can stand for.
    pub signatures: Vec<Signature>,
    pub priority: i64,
    pub needs: FeatureSet,
    pub way: Way<'a>,
}
