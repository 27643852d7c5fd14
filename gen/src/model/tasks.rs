//! Templates and patterns that name operations in the places of instructions, before those are found.

use super::patterns::Bound;
use super::table::OpId;
use super::tree::Node;
use crate::records::Record;
use tablesmith_isa::template::Statement;
use tablesmith_isa::term::{Condition, Term};
use tablesmith_isa::types::Type;

/// Operations on whole registers.
#[derive(Clone)]
pub(crate) enum Expression<'a> {
    Leaf(Term<'a>),
    Apply(OpId, Vec<Self>),
    Typed(Type, Box<Self>),
}

/// What some instruction must do.
pub(crate) struct Task<'a> {
    /// The register that gets the value.
    pub result: Option<Term<'a>>,
    pub value: Expression<'a>,
    /// As a message shows it.
    pub text: String,
}

pub(crate) enum Line<'a> {
    Plain(Statement<'a>),
    Task(Task<'a>),
}

/// A case whose instructions are not all known.
pub(crate) struct Draft<'a> {
    pub source: &'a str,
    pub when: Condition<'a>,
    pub lines: Vec<Line<'a>>,
}

/// A pattern whose instructions are not all known.
pub(crate) struct Makeshift<'a> {
    pub tree: Node<'a>,
    pub bindings: Vec<(&'a str, Bound)>,
    pub result: Outcome<'a>,
    pub others: Vec<Outcome<'a>>,
}

pub(crate) enum Outcome<'a> {
    Value(Expression<'a>),
    /// An instruction or a macro, with its inputs.
    Instruction(Record<'a>, Vec<Expression<'a>>),
}
