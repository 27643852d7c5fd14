//! Reads off the meanings which instructions call, jump, return and trap.

use super::adoption::{adopt, node, tried};
use crate::claims::patterns::typings;
use crate::derive::is_wanted;
use crate::model::Model;
use crate::model::instructions::Instruction;
use crate::model::meanings::Meanings;
use crate::model::operands::Kind as OperandKind;
use crate::model::patterns::{Bound, Pattern};
use crate::model::tree::{Node, Shape};
use tablesmith_isa::meaning::{Action, Kind, Location, Meaning, NodeId, Source};
use tablesmith_isa::op::Op;
use tablesmith_isa::reach::Reach;
use tablesmith_isa::register::Reg;
use tablesmith_isa::template::{Opcode, Statement};
use tablesmith_isa::term::Term;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

/// All symbols but those that are thread-local.
pub(super) const PLAIN_SYMBOLS: Reach = Reach::LOCAL.or(Reach::PREEMPTIBLE).or(Reach::WEAK);

/// The jumps that no pattern of the model can stand for.
#[derive(Default)]
pub(super) struct Jumps<'a> {
    /// They give the link register, or the zero, as a result. Only a template can do that.
    pub with_fixed_results: Vec<Pattern<'a>>,
    /// An instruction without operands that goes where the link register says.
    pub to_link: Option<Opcode>,
    /// One that leaves something else in the link register than the address to go on at.
    pub odd_call: Option<Opcode>,
}

/// What a jump does with the address after it.
#[derive(Clone, Copy, PartialEq)]
enum Keeps {
    Nothing,
    /// Where the frame expects it.
    Link,
    InResult,
}

fn is_next(meaning: &Meaning, value: NodeId) -> bool {
    matches!(meaning.formula[value].kind, Kind::Input(source) if meaning.sources[source as usize] == Source::Next)
}

/// Whether a value is what a register holds, or that without bits which no instruction's address has.
fn is_address_in(model: &Model<'_>, meaning: &Meaning, value: NodeId, reg: Reg) -> bool {
    let alignment = i128::from(model.target.at("InstructionAlignment").alignment().unwrap_or(1));
    match (meaning.formula[value].kind, meaning.formula[value].operands()) {
        (Kind::Input(source), _) => meaning.sources[source as usize] == Source::Read(Location::Register(reg)),
        (Kind::Int(Op::And), &[inner, mask]) => {
            let keeps_address =
                meaning.formula.as_constant(mask).is_some_and(|mask| mask.signed() | (alignment - 1) == -1);
            keeps_address && is_address_in(model, meaning, inner, reg)
        }
        _ => false,
    }
}

fn always_jumps(meaning: &Meaning) -> bool {
    meaning.effects.iter().all(|effect| meaning.formula.is(effect.guard, 1))
        && meaning.effects.iter().any(|effect| matches!(effect.action, Action::Set(Location::Counter, _)))
}

/// What it does in the end, where all its effects happen.
fn actions(meaning: &Meaning) -> impl Iterator<Item = Action> {
    let place = |action| if let Action::Set(place, _) = action { Some(place) } else { None };
    let all = meaning.effects.iter().map(|effect| effect.action);
    let lasts = move |&(index, action): &(usize, Action)| {
        place(action).is_none() || meaning.effects[index + 1..].iter().all(|later| place(later.action) != place(action))
    };
    all.enumerate().filter(lasts).map(|(_, action)| action)
}

/// `None` if it changes anything that code round a call or a jump relies on.
fn keeps(model: &Model<'_>, meaning: &Meaning) -> Option<Keeps> {
    let frame = &model.frame;
    let pushes = meaning.effects.iter().any(|effect| matches!(effect.action, Action::Store { .. }));
    let mut keeps = Keeps::Nothing;
    for action in actions(meaning) {
        match action {
            Action::Set(Location::Counter | Location::Beyond(_), _) => {}
            Action::Set(Location::Operand(0), value) if is_next(meaning, value) => keeps = Keeps::InResult,
            Action::Set(Location::Register(reg), value) if Some(reg) == frame.link && is_next(meaning, value) => {
                keeps = Keeps::Link;
            }
            Action::Store { value, .. } if frame.link.is_none() && is_next(meaning, value) => keeps = Keeps::Link,
            Action::Set(Location::Register(reg), _) if model.is_spare(reg) || pushes && reg == frame.stack_pointer => {}
            _ => return None,
        }
    }
    Some(keeps)
}

fn pattern<'a>(
    model: &Model<'a>,
    op: Op,
    leaf: Option<Node<'a>>,
    opcode: Opcode,
    terms: &[Term<'a>],
) -> Option<Pattern<'a>> {
    let bound =
        |leaf: &Node<'a>| Some((leaf.name?, if leaf.shape == Shape::Value { Bound::Value } else { Bound::Symbol }));
    let bindings = leaf.iter().filter_map(bound).collect();
    let root = node(Shape::Op(model.core_operation(op)?), None, 0, Types::of(Type::VOID));
    let tree = Node { operands: Vec::from_iter(leaf), ..root };
    let body = vec![Statement::Inst(opcode, model.arena.alloc_slice_copy(terms))];
    Some(model.derived_pattern(tree, bindings, Vec::new(), body, Term::Absent))
}

/// The pattern for a jump to its one register or symbol, with 0 for any other input.
fn to_operand<'a>(model: &Model<'a>, op: Op, opcode: Opcode, result: Option<Reg>) -> Option<Pattern<'a>> {
    let instruction = &model.instructions[opcode];
    let mut terms = Vec::from_iter(result.map(Term::Reg));
    let mut shape = None;
    for operand in instruction.operands.get(terms.len()..).filter(|_| instruction.first_input == terms.len())? {
        let own = match operand.kind {
            OperandKind::Imm(imm) if model.imms[imm].accepts(0) => {
                terms.push(Term::Int(0));
                continue;
            }
            OperandKind::Symbol if op != Op::Brind => Shape::Symbol(PLAIN_SYMBOLS.0),
            OperandKind::Class(class) if Some(model.classes[class].home) == model.home(model.pointer) => Shape::Value,
            _ => return None,
        };
        terms.push(Term::Input(0));
        if shape.replace(own).is_some() {
            return None;
        }
    }
    pattern(model, op, Some(node(shape?, Some("target"), 1, Types::of(model.pointer))), opcode, &terms)
}

/// The pattern for an instruction that always traps, unless it is the one that calls the host.
fn trap<'a>(model: &Model<'a>, opcode: Opcode, meaning: &Meaning) -> Option<Pattern<'a>> {
    let record = model.instructions.record(opcode);
    let mut host_calls = model.records.derived_from("Host").flat_map(|host| host.at("Call").dags()).flatten();
    let traps =
        matches!(meaning.effects[..], [only] if only.action == Action::Trap && meaning.formula.is(only.guard, 1));
    if !traps || host_calls.any(|call| call.operator.as_record() == Some(record)) {
        return None;
    }
    let number =
        |kind| if let OperandKind::Imm(imm) = kind { Some(model.imms[imm].range.nearest_to_zero()) } else { None };
    let terms = model.instructions[opcode].operands.iter().map(|operand| number(operand.kind).map(Term::Int));
    pattern(model, Op::Trap, None, opcode, &terms.collect::<Option<Vec<_>>>()?)
}

impl<'a> Jumps<'a> {
    /// The patterns that an instruction may be. It notes what else that is good for.
    fn of(
        &mut self,
        model: &Model<'a>,
        opcode: Opcode,
        instruction: &Instruction<'a>,
        meaning: &Meaning,
    ) -> Vec<Pattern<'a>> {
        if !always_jumps(meaning) {
            return Vec::from_iter(trap(model, opcode, meaning));
        }
        let link = model.frame.link;
        let sets_link_oddly = |action| match action {
            Action::Set(Location::Register(reg), value) => Some(reg) == link && !is_next(meaning, value),
            _ => false,
        };
        if actions(meaning).any(sets_link_oddly) {
            self.odd_call = Some(opcode);
        }
        let zero = model.home(model.pointer).and_then(|class| model.classes[class].zero);
        let spare = zero.or(model.frame.scratch.iter().copied().find(|&reg| model.is_spare(reg)));
        let uses = match keeps(model, meaning) {
            None => Vec::new(),
            Some(Keeps::Nothing) if instruction.operands.is_empty() => {
                let returns = |action| match (action, link) {
                    (Action::Set(Location::Counter, value), Some(link)) => is_address_in(model, meaning, value, link),
                    _ => false,
                };
                self.to_link = self.to_link.or(actions(meaning).any(returns).then_some(opcode));
                Vec::new()
            }
            Some(Keeps::Nothing) => vec![(Op::Brind, None), (Op::Tailcall, None)],
            Some(Keeps::Link) => vec![(Op::Call, None)],
            Some(Keeps::InResult) => vec![(Op::Call, link), (Op::Brind, spare), (Op::Tailcall, spare)],
        };
        uses.into_iter().filter_map(|(op, result)| to_operand(model, op, opcode, result)).collect()
    }
}

/// Whether a pattern does the same for some of the same targets. One for symbols leaves room for one for registers.
fn has_rival(model: &Model<'_>, tree: &Node<'_>) -> bool {
    let are_alike = |(known, own): (&Node<'_>, &Node<'_>)| match (known.shape, own.shape) {
        (Shape::Symbol(known), Shape::Symbol(own)) => known & own != 0,
        (known, own) => known == own,
    };
    let mut known = model.patterns.as_slice().iter().filter(|known| known.tree.shape == tree.shape);
    known.any(|known| known.needs.is_empty() && known.tree.operands.iter().zip(&tree.operands).all(are_alike))
}

pub(super) fn add<'a>(model: &mut Model<'a>, meanings: &Meanings<'a>) -> Jumps<'a> {
    let mut jumps = Jumps::default();
    let is_wanted = is_wanted(model);
    for opcode in model.instructions.ids() {
        let Some(meaning) = meanings.instructions.get(&opcode) else { continue };
        let record = model.instructions.record(opcode);
        let instruction = &model.instructions[opcode];
        for pattern in jumps.of(model, opcode, instruction, meaning) {
            if !is_wanted(record) || !pattern.needs.is_empty() {
                continue;
            } else if !model.instructions[opcode].has_result {
                let open = if has_rival(model, &pattern.tree) { Vec::new() } else { typings(model, &pattern.tree) };
                let right = tried(model, meanings, &pattern, open);
                adopt(model, record, &pattern, right);
            } else if !tried(model, meanings, &pattern, typings(model, &pattern.tree)).is_empty() {
                jumps.with_fixed_results.push(pattern);
            }
        }
    }
    jumps
}
