//! Patterns and address modes: a tree, and what is made of the names in it.

use super::operands::Operand;
use super::table::OpId;
use super::tree::{Node, Shape};
use crate::records::Record;
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::register::ClassId;
use tablesmith_isa::syntax::Syntax;
use tablesmith_isa::template::Statement;
use tablesmith_isa::term::Term;

/// What the matcher hands on about a name.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bound {
    Value,
    Constant,
    Symbol,
    Target,
    /// A part of an address.
    Part(usize),
}

#[derive(Clone)]
pub(crate) struct Pattern<'a> {
    pub tree: Node<'a>,
    /// What each `Term::Input` is.
    pub bindings: Vec<(&'a str, Bound)>,
    pub temps: Vec<ClassId>,
    pub body: Vec<Statement<'a>>,
    pub result: Term<'a>,
    pub also: Option<Also>,
    pub priority: i64,
    pub cost: i64,
    pub needs: FeatureSet,
    /// No `Pat` says it. It has the record of its last instruction, or of the pattern that it spells out.
    pub is_derived: bool,
}

/// An operation on two bindings, and the temporary that has its value.
#[derive(Clone)]
pub(crate) struct Also {
    pub op: OpId,
    pub inputs: [u8; 2],
    pub temp: u8,
}

pub(crate) struct Form<'a> {
    pub record: Record<'a>,
    pub tree: Node<'a>,
    pub bindings: Vec<(&'a str, Bound)>,
    pub parts: Vec<Term<'a>>,
}

pub(crate) struct Mode<'a> {
    pub parts: Vec<Operand>,
    pub forms: Vec<Form<'a>>,
    pub syntax: Vec<Syntax<'a>>,
}

impl Mode<'_> {
    /// Whether it matches every address.
    pub fn is_total(&self) -> bool {
        self.forms.iter().any(|form| form.tree.shape == Shape::Value)
    }
}
