//! The patterns that match an expression, and what they then take.

use super::jumps::{Jumps, PLAIN_SYMBOLS};
use crate::model::Model;
use crate::model::meanings::Meanings;
use crate::model::operands::Kind;
use crate::model::patterns::{Bound, Form, Pattern};
use crate::model::table::OpId;
use crate::model::tasks::Expression;
use crate::model::template::instructions_of;
use crate::model::tree::{Node, Shape};
use std::cmp::Reverse;
use tablesmith_isa::op::Op;
use tablesmith_isa::reach::Reach;
use tablesmith_isa::register::ClassId;
use tablesmith_isa::term::{Condition, Term};
use tablesmith_isa::types::Type;

/// What is known of the instructions besides the model's patterns.
pub(super) struct Repertoire<'r, 'a> {
    pub meanings: &'r Meanings<'a>,
    pub jumps: Jumps<'a>,
    /// Patterns for constants that the model's leave to the pool.
    pub constants: Vec<Pattern<'a>>,
}

/// What an input of a template or of a pattern is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    Register(ClassId),
    Number,
    Symbol(Reach),
    Label,
}

impl Sort {
    pub fn of_operand(model: &Model<'_>, kind: Kind) -> Self {
        match kind {
            Kind::Class(class) => Self::Register(class),
            Kind::Fixed(reg) => model.home_of(reg).map_or(Self::Label, Self::Register),
            Kind::Imm(_) => Self::Number,
            Kind::Label(_) => Self::Label,
            Kind::Symbol => Self::Symbol(PLAIN_SYMBOLS),
        }
    }
}

/// What a binding of a pattern gets.
#[derive(Clone)]
pub(super) enum Given<'a> {
    Term(Term<'a>),
    /// It must be brought into a register first.
    Computed(Expression<'a>, Type),
}

/// One way in which a tree matches.
#[derive(Clone, Default)]
struct Match<'a> {
    /// By name, with each part of an address after the other.
    named: Vec<(&'a str, Vec<Given<'a>>)>,
    conditions: Vec<Condition<'a>>,
    /// How many nodes of the expression it does.
    covered: usize,
}

impl<'a> Match<'a> {
    fn bound(&self, bindings: &[(&'a str, Bound)]) -> Option<Vec<Given<'a>>> {
        let given = |&(name, bound): &(&str, Bound)| {
            let parts = &self.named.iter().find(|named| named.0 == name)?.1;
            parts.get(if let Bound::Part(part) = bound { part } else { 0 }).cloned()
        };
        bindings.iter().map(given).collect()
    }

    fn with(&self, other: &Self) -> Self {
        Self {
            named: [&self.named[..], &other.named].concat(),
            conditions: [&self.conditions[..], &other.conditions].concat(),
            covered: self.covered + other.covered,
        }
    }
}

pub(super) struct Way<'m, 'a> {
    pub pattern: &'m Pattern<'a>,
    /// For each of its bindings.
    pub given: Vec<Given<'a>>,
    /// What must hold of the numbers among the inputs.
    pub conditions: Vec<Condition<'a>>,
    covered: usize,
}

/// The terms of some bindings, unless one has to be computed.
pub(super) fn terms<'a>(given: &[Given<'a>]) -> Option<Vec<Term<'a>>> {
    given.iter().map(|given| if let Given::Term(term) = *given { Some(term) } else { None }).collect()
}

pub(super) struct Finder<'m, 'a> {
    pub model: &'m Model<'a>,
    pub repertoire: &'m Repertoire<'m, 'a>,
    /// Of each `Term::Input`.
    pub sorts: Vec<Sort>,
}

impl<'m, 'a> Finder<'m, 'a> {
    pub fn sort(&self, term: Term<'_>) -> Sort {
        match term {
            Term::Input(index) => self.sorts[usize::from(index)],
            Term::Reg(reg) => Sort::of_operand(self.model, Kind::Fixed(reg)),
            Term::Int(_) | Term::Apply(..) | Term::Sum(..) => Sort::Number,
            Term::Library(_) => Sort::Symbol(PLAIN_SYMBOLS),
            _ => Sort::Label,
        }
    }

    /// The type that fills a register of a class.
    pub fn whole(&self, class: ClassId) -> Type {
        let holds = self.model.classes[self.model.classes[class].home].holds;
        let widest = || holds.iter().max_by_key(|ty| ty.bits()).unwrap_or(Type::VOID);
        if holds.contains(self.model.pointer) { self.model.pointer } else { widest() }
    }

    /// The type of a register, or else that of pointers.
    pub fn type_of(&self, term: Term<'_>) -> Type {
        if let Sort::Register(class) = self.sort(term) { self.whole(class) } else { self.model.pointer }
    }

    /// An expression without what only gives it a type, and that type.
    pub fn bare<'e>(&self, expression: &'e Expression<'a>, ty: Type) -> (&'e Expression<'a>, Type) {
        match expression {
            Expression::Typed(own, inner) => self.bare(inner, *own),
            Expression::Apply(op, operands) if self.model.operations[*op].op.is_resize() => {
                match self.bare(&operands[0], self.model.pointer) {
                    same @ (_, from) if from == ty => same,
                    _ => (expression, ty),
                }
            }
            _ => (expression, ty),
        }
    }

    fn operand_type(&self, op: Op, index: usize, operand: &Expression<'a>, ty: Type) -> Type {
        match (op, index, operand) {
            (Op::Brcond | Op::Select, 0, _) => Type::I1,
            (Op::Brcond, ..) => Type::BLOCK,
            (Op::Store, 0, &Expression::Leaf(term)) => self.type_of(term),
            _ if op == Op::Load || op.is_test() || op.is_resize() || ty == Type::VOID => self.model.pointer,
            _ => ty,
        }
    }

    fn of_operation(
        &self,
        node: &Node<'a>,
        own: OpId,
        wanted: OpId,
        operands: &[Expression<'a>],
        ty: Type,
    ) -> Vec<Match<'a>> {
        let operation = &self.model.operations[wanted];
        let typed = |(index, operand)| (operand, self.operand_type(operation.op, index, operand, ty));
        let straight: Vec<_> = operands.iter().enumerate().map(typed).collect();
        let swaps =
            operation.op.mirrored() == Some(self.model.operations[own].op) || own == wanted && operation.commutative;
        let swapped = swaps.then(|| straight.iter().rev().copied().collect());
        let mut all = Vec::new();
        for order in (own == wanted).then_some(straight).into_iter().chain(swapped) {
            let mut partial = vec![Match { covered: 1, ..Match::default() }];
            for (node, (operand, ty)) in node.operands.iter().zip(order) {
                let further = self.matches(node, operand, ty);
                partial = partial.iter().flat_map(|first| further.iter().map(|next| first.with(next))).collect();
            }
            all.append(&mut partial);
        }
        all
    }

    fn of_address(&self, node: &Node<'a>, forms: &[Form<'a>], address: &Expression<'a>) -> Vec<Match<'a>> {
        let mut all = Vec::new();
        for form in forms {
            for found in self.matches(&form.tree, address, self.model.pointer) {
                let Some(given) = found.bound(&form.bindings) else { continue };
                let part = |part: &Term<'a>| match *part {
                    Term::Input(index) => Some(given[usize::from(index)].clone()),
                    _ if part.is_constant() => Some(Given::Term(*part)),
                    _ => Some(Given::Term(self.model.substitute(part, &terms(&given)?))),
                };
                let parts = form.parts.iter().map(part).collect::<Option<Vec<_>>>();
                all.extend(
                    parts.map(|parts| Match { named: Vec::from_iter(node.name.map(|name| (name, parts))), ..found }),
                );
            }
        }
        all
    }

    /// What a register may get for an expression, the better first.
    pub fn in_register(&self, expression: &Expression<'a>, ty: Type) -> Vec<Given<'a>> {
        let (expression, ty) = self.bare(expression, ty);
        let computed = Given::Computed(expression.clone(), ty);
        let zero = self.model.home(ty).and_then(|class| self.model.classes[class].zero);
        match (expression, zero) {
            (Expression::Leaf(Term::Int(0)), Some(zero)) => vec![Given::Term(Term::Reg(zero)), computed],
            (&Expression::Leaf(term), _) if matches!(self.sort(term), Sort::Register(_)) || ty == Type::BLOCK => {
                vec![Given::Term(term)]
            }
            _ => vec![computed],
        }
    }

    /// The condition under which a leaf takes a number, if it may.
    pub fn takes_number(&self, shape: Shape, term: Term<'a>, ty: Type) -> Option<Condition<'a>> {
        let imms = &self.model.imms;
        match (shape, term) {
            (Shape::Int(own), Term::Int(number)) => (own == number).then_some(Condition::Always),
            (Shape::Int(own), _) => Some(Condition::Same(term, Term::Int(own))),
            (Shape::Imm(imm), Term::Int(number)) => imms[imm].accepts(number).then_some(Condition::Always),
            (Shape::Imm(imm), _) if imms[imm].covers(ty) => Some(Condition::Always),
            (Shape::Imm(imm), _) => Some(Condition::Fits(term, imms[imm].range)),
            _ => None,
        }
    }

    fn matches(&self, node: &Node<'a>, expression: &Expression<'a>, ty: Type) -> Vec<Match<'a>> {
        let (expression, ty) = self.bare(expression, ty);
        let named =
            |given| Match { named: Vec::from_iter(node.name.map(|name| (name, vec![given]))), ..Match::default() };
        match (node.shape, expression) {
            // A test leaves 0 or 1 in all of its register.
            (Shape::Op(own), Expression::Apply(wanted, operands)) if self.model.operations[*wanted].op.is_test() => {
                self.of_operation(node, own, *wanted, operands, Type::I1)
            }
            _ if !node.types.contains(ty) => Vec::new(),
            (Shape::Op(own), Expression::Apply(wanted, operands)) => {
                self.of_operation(node, own, *wanted, operands, ty)
            }
            (Shape::Value, _) => self.in_register(expression, ty).into_iter().map(named).collect(),
            (Shape::Address(mode), _) => self.of_address(node, &self.model.modes[mode].forms, expression),
            (shape, &Expression::Leaf(term)) => {
                let term = if let Term::Int(number) = term { Term::Int(ty.normalize(number)) } else { term };
                let condition = match (shape, self.sort(term)) {
                    (Shape::Symbol(ways), Sort::Symbol(reach)) => (reach.0 & !ways == 0).then_some(Condition::Always),
                    (_, Sort::Number) => self.takes_number(shape, term, ty),
                    _ => None,
                };
                let with = |condition| Match { conditions: vec![condition], covered: 1, ..named(Given::Term(term)) };
                Vec::from_iter(condition.map(with))
            }
            _ => Vec::new(),
        }
    }

    /// Whether a pattern can be had wherever its types can.
    fn is_usable(&self, pattern: &Pattern<'a>) -> bool {
        let model = self.model;
        model.implied_by_types(&pattern.tree).has_all(pattern.needs)
            && !pattern.tree.repeats_a_name()
            && instructions_of(&pattern.body).all(|(opcode, _)| model.instructions[opcode].is_linked)
    }

    /// All ways, the best first.
    pub fn ways(&self, expression: &Expression<'a>, ty: Type) -> Vec<Way<'m, 'a>> {
        let mut ways = Vec::new();
        let Repertoire { jumps, constants, .. } = self.repertoire;
        for pattern in self.model.patterns.as_slice().iter().chain(&jumps.with_fixed_results).chain(constants) {
            for mut found in self.matches(&pattern.tree, expression, ty) {
                let Some(given) = found.bound(&pattern.bindings).filter(|_| self.is_usable(pattern)) else { continue };
                found.conditions.retain(|condition| *condition != Condition::Always);
                ways.push(Way { pattern, given, conditions: found.conditions, covered: found.covered });
            }
        }
        ways.sort_by_key(|way| {
            (Reverse(way.covered), self.model.sets_flags(&way.pattern.body), way.pattern.cost, way.conditions.len())
        });
        ways
    }
}
