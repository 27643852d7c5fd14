//! A tree that is to be matched, as a list of questions about the values in it.

use crate::model::Model;
use crate::model::patterns::Form;
use crate::model::table::{ImmId, ModeId, OpId, PatternId};
use crate::model::tree::{Node, Shape};
use std::collections::BTreeSet;
use std::mem::discriminant;
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::type_set::Types;

/// The operands that lead from the root to a value, a digit each.
pub(super) type Path = String;

#[derive(Clone, PartialEq)]
pub(super) enum Question {
    Type(Types),
    Op(OpId),
    Constant,
    Equals(i64),
    Fits(ImmId),
    Symbol(u8),
    Pooled,
    /// Whether it is the value at another path.
    Same(Path),
    Address(ModeId),
    /// Whether the function has these features.
    Has(FeatureSet),
}

impl Question {
    /// Whether one `match` asks it along with all others of its kind.
    pub fn is_switch(&self) -> bool {
        matches!(self, Self::Type(_) | Self::Op(_) | Self::Equals(_))
    }

    /// Whether asking this answers the other too.
    pub fn answers(&self, other: &Self) -> bool {
        self == other || self.is_switch() && discriminant(self) == discriminant(other)
    }

    /// Questions are asked in this order. `Same` needs both its values to be there, and an address costs the most.
    fn turn(&self) -> u8 {
        match self {
            Self::Same(_) => 1,
            Self::Address(_) => 2,
            _ => 0,
        }
    }
}

/// What a match gives.
#[derive(Clone, Copy)]
pub(super) enum Goal<'r, 'a> {
    Pattern(PatternId),
    Form(&'r Form<'a>),
}

#[derive(Clone)]
pub(super) struct Row<'r, 'a> {
    pub tree: &'r Node<'a>,
    pub goal: Goal<'r, 'a>,
    /// The questions that are still to be asked.
    pub open: Vec<(Path, Question)>,
}

/// All nodes of a tree with their paths, each before its operands.
fn paths<'n, 'a>(node: &'n Node<'a>, path: Path, all: &mut Vec<(Path, &'n Node<'a>)>) {
    all.push((path.clone(), node));
    for (index, operand) in node.operands.iter().enumerate() {
        paths(operand, format!("{path}{index}"), all);
    }
}

/// Where a name is bound: at the first of its nodes that says most about it.
pub(super) fn place_of(tree: &Node<'_>, name: &str) -> Path {
    let mut all = Vec::new();
    paths(tree, Path::new(), &mut all);
    let named = all.into_iter().filter(|(_, node)| node.name == Some(name));
    named.min_by_key(|(_, node)| node.shape == Shape::Value).map(|(path, _)| path).unwrap_or_default()
}

impl<'r, 'a> Row<'r, 'a> {
    pub fn new(model: &Model<'a>, tree: &'r Node<'a>, goal: Goal<'r, 'a>) -> Self {
        let mut nodes = Vec::new();
        paths(tree, Path::new(), &mut nodes);
        let needs = match goal {
            Goal::Pattern(id) => model.patterns[id].needs.without(model.implied_by_types(tree)),
            Goal::Form(_) => FeatureSet::NONE,
        };
        let mut open = Vec::new();
        let mut typed = BTreeSet::new();
        for (path, node) in nodes {
            let mut ask = |question| open.push((path.clone(), question));
            if node.is_narrowed && typed.insert(node.variable) {
                ask(Question::Type(node.types));
            }
            if path.is_empty() && !needs.is_empty() {
                ask(Question::Has(needs));
            }
            let bound_elsewhere = node.name.map(|name| place_of(tree, name)).filter(|first| *first != path);
            match node.shape {
                // `select` has asked that.
                Shape::Op(_) if path.is_empty() && matches!(goal, Goal::Pattern(_)) => {}
                Shape::Op(op) => ask(Question::Op(op)),
                Shape::Int(value) => {
                    ask(Question::Constant);
                    ask(Question::Equals(value));
                }
                Shape::Imm(imm) => {
                    ask(Question::Constant);
                    if !node.types.iter().all(|ty| model.imms[imm].covers(ty)) {
                        ask(Question::Fits(imm));
                    }
                }
                Shape::Symbol(ways) => ask(Question::Symbol(ways)),
                Shape::Pooled => ask(Question::Pooled),
                Shape::Address(mode) if bound_elsewhere.is_none() => ask(Question::Address(mode)),
                Shape::Address(_) | Shape::Value => {}
            }
            if let Some(first) = bound_elsewhere {
                ask(Question::Same(first));
            }
        }
        open.sort_by_key(|(_, question)| question.turn());
        Self { tree, goal, open }
    }
}
