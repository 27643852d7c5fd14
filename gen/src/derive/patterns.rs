//! Gives each tree that one instruction does, and that no `Pat` matches, to the best such instruction.

use super::sketches::{Guess, guess};
use crate::claims::Typing;
use crate::claims::patterns::{is_shown, typings};
use crate::layers::Layer;
use crate::model::Model;
use crate::model::instructions::Instruction;
use crate::model::meanings::Meanings;
use crate::model::operands::{Kind, Operand};
use crate::model::operations::Signature;
use crate::model::patterns::Pattern;
use crate::model::table::ImmId;
use crate::model::tree::{Node, Shape};
use crate::read::MAX_BINDINGS;
use crate::records::Record;
use rustc_hash::{FxHashMap, FxHashSet};
use tablesmith_isa::instruction::Upper;
use tablesmith_isa::meaning::{Action, Effect, Location, Meaning, Source};
use tablesmith_isa::op::Op;
use tablesmith_isa::template::Opcode;
use tablesmith_isa::type_set::Types;

/// Some types for each variable of a tree, which go together in every way.
type Choice = Vec<(usize, Types)>;

struct Candidate<'a> {
    opcode: Opcode,
    guess: Guess,
    /// At all the types that are worth trying.
    pattern: Pattern<'a>,
    /// At which it has won.
    choices: Vec<Choice>,
}

/// What makes one instruction better than another for the same tree, from what counts most. The least wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    cost: i64,
    /// It takes only some registers or addresses.
    is_choosy: bool,
    sets_flags: bool,
    /// It works on more bits than the type has.
    is_wider: bool,
    /// Narrow values are more often extended with zeros, which then costs nothing.
    extends_sign: bool,
}

/// Whether a description has asked for the patterns of an instruction.
fn is_wanted(record: Record<'_>, built_in_files: &[&str]) -> bool {
    let file = record.locations().last().and_then(|(path, _)| path.file_name()?.to_str());
    let is_asked_for = record.layer() == Layer::Own || file.is_some_and(|file| built_in_files.contains(&file));
    is_asked_for && record.at("IsPattern").flag()
}

/// The effect that a tree could stand for, if compiled code need not care about the others.
fn chief_effect<'m>(
    instruction: &Instruction<'_>,
    meaning: &'m Meaning,
    meanings: &Meanings<'_>,
) -> Option<&'m Effect> {
    let is_access = meaning.sources.iter().any(|source| matches!(source, Source::Memory { .. }))
        || meaning.effects.iter().any(|effect| matches!(effect.action, Action::Store { .. }));
    let mut others = meaning.effects.iter().filter(|effect| match effect.action {
        // What an access sets besides the flags is a reservation. What arithmetic sets tells of exceptions.
        Action::Set(Location::State(id), _) => {
            let state = &meanings.states[id];
            state.usual.is_some() || is_access && state.within.is_none()
        }
        Action::Set(Location::Beyond(_), _) | Action::Trap => false,
        _ => true,
    });
    let chief = others.next().filter(|_| others.next().is_none())?;
    let is_branch = matches!(chief.action, Action::Set(Location::Counter, _));
    let reaches_far = instruction.inverse.is_some() || !instruction.cases.is_empty();
    let results = usize::from(matches!(chief.action, Action::Set(Location::Operand(0), _)));
    let is_plain = instruction.first_input == results && instruction.operands.len() <= MAX_BINDINGS;
    (is_plain && !instruction.reads_flags && (reaches_far || !is_branch)).then_some(chief)
}

fn candidates<'a>(model: &Model<'a>, meanings: &Meanings<'a>) -> Vec<Candidate<'a>> {
    let requests = model.records.derived_from("PatternsOf");
    let files: Vec<_> = requests.filter_map(|record| record.at("Files").texts().ok()).flatten().collect();
    let mut all = Vec::new();
    for (opcode, instruction) in model.instructions.iter() {
        let Some(meaning) = meanings.instructions.get(&opcode) else { continue };
        let Some(chief) = chief_effect(instruction, meaning, meanings) else { continue };
        if !is_wanted(model.instructions.record(opcode), &files) {
            continue;
        }
        for guess in guess(model, instruction, meaning, &meanings.applications[&opcode], chief) {
            let Ok(pattern) = model.sketched_pattern(opcode, &guess.sketch, &[]) else { continue };
            all.push(Candidate { opcode, guess, pattern, choices: Vec::new() });
        }
    }
    all
}

impl Candidate<'_> {
    /// Whether it is tried at types that are narrower than its own. Larger trees are too rare at those to earn a place.
    fn serves_narrower(&self, model: &Model<'_>) -> bool {
        let nodes = self.pattern.tree.walk();
        let computes = |node: &&&Node<'_>| matches!(node.shape, Shape::Op(id) if model.operations[id].op != Op::Load);
        let has_immediate = nodes.iter().any(|node| matches!(node.shape, Shape::Imm(_)));
        nodes.iter().filter(computes).count() <= if has_immediate { 1 } else { 2 }
    }

    fn is_wider_than(&self, typing: &Typing) -> bool {
        typing.values().all(|ty| ty.bits() < self.guess.natural_bits)
    }

    fn merit(&self, model: &Model<'_>, typing: &Typing) -> Merit {
        let instruction = &model.instructions[self.opcode];
        let is_choosy = |operand: &Operand| match (operand.group.as_ref().and_then(|group| group.mode), operand.kind) {
            (Some(mode), _) => !model.modes[mode].is_total(),
            (_, kind) => matches!(kind, Kind::Fixed(_)),
        };
        Merit {
            cost: instruction.cost,
            is_choosy: instruction.operands.iter().any(is_choosy),
            sets_flags: instruction.sets_flags,
            is_wider: self.is_wider_than(typing),
            extends_sign: matches!(instruction.upper, Upper::Sign(_) | Upper::SignExtends(_)),
        }
    }
}

/// The trees that have a pattern so far, by their roots.
#[derive(Default)]
struct Taken<'a> {
    trees: FxHashMap<Shape, Vec<(Node<'a>, Displaces)>>,
    /// What the description lowers in a way of its own.
    lowered: FxHashSet<Signature>,
}

/// All constants share a root.
fn root(tree: &Node<'_>) -> Shape {
    if let Shape::Imm(_) = tree.shape { Shape::Int(0) } else { tree.shape }
}

/// When an immediate of a known tree leaves no place for one of a new tree.
#[derive(Clone, Copy, PartialEq)]
enum Displaces {
    /// An instruction with a narrower immediate is mostly there for being shorter.
    IfEqual,
    IfWider,
    Always,
}

impl Displaces {
    fn holds(self, model: &Model<'_>, known: ImmId, new: ImmId) -> bool {
        let covers = |wide: ImmId, narrow: ImmId| {
            let range = model.imms[narrow].range;
            wide == narrow || model.imms[wide].range.covers(range.min, range.max)
        };
        match self {
            Self::IfEqual => covers(known, new) && covers(new, known),
            Self::IfWider => covers(known, new),
            Self::Always => true,
        }
    }
}

/// Whether `known` has the outline of a tree, and stands for it at some types.
fn serves(model: &Model<'_>, known: &Node<'_>, displaces: Displaces, tree: &Node<'_>, typing: &Typing) -> bool {
    let in_order = |operands: &mut dyn Iterator<Item = &Node<'_>>| {
        known.operands.iter().zip(operands).all(|(known, own)| serves(model, known, displaces, own, typing))
    };
    known.types.contains(typing[&tree.variable])
        && match (known.shape, tree.shape) {
            (Shape::Op(op), Shape::Op(own)) if op == own => {
                in_order(&mut tree.operands.iter())
                    || model.operations[op].commutative && in_order(&mut tree.operands.iter().rev())
            }
            (Shape::Value, Shape::Address(_)) => true,
            (Shape::Address(mode), Shape::Address(own)) => mode == own || model.modes[mode].is_total(),
            (Shape::Imm(imm), Shape::Imm(own)) => displaces.holds(model, imm, own),
            (known, own) => known == own,
        }
}

impl<'a> Taken<'a> {
    fn by_description(model: &Model<'a>) -> Self {
        let mut taken = Self::default();
        for (_, pattern) in model.patterns.iter() {
            let names: Vec<_> = pattern.tree.walk().into_iter().filter_map(|node| node.name).collect();
            if names.iter().collect::<FxHashSet<_>>().len() == names.len() {
                taken.trees.entry(root(&pattern.tree)).or_default().push((pattern.tree.clone(), Displaces::IfWider));
            }
        }
        let own = model.lowerings.iter().filter(|&(id, _)| !model.lowerings.record(id).is_in_prelude());
        taken.lowered = own.flat_map(|(_, lowering)| &lowering.signatures).copied().collect();
        taken
    }

    /// An instruction that `is_wider` than the types gets a tree only if none like it has been derived.
    fn has(&self, model: &Model<'_>, tree: &Node<'_>, typing: &Typing, is_wider: bool) -> bool {
        let is_lowered = match (tree.shape, tree.operands.first()) {
            (Shape::Op(op), Some(first)) if tree.operands.iter().all(|operand| operand.shape == Shape::Value) => self
                .lowered
                .contains(&Signature { op, result: typing[&tree.variable], operand: typing[&first.variable] }),
            _ => false,
        };
        let mut rivals = self.trees.get(&root(tree)).into_iter().flatten();
        let displaces = |own| if is_wider && own == Displaces::IfEqual { Displaces::Always } else { own };
        is_lowered || rivals.any(|&(ref known, own)| serves(model, known, displaces(own), tree, typing))
    }

    fn add(&mut self, tree: &Node<'a>, typing: &Typing) {
        fn at<'a>(node: &Node<'a>, typing: &Typing) -> Node<'a> {
            let operands = node.operands.iter().map(|operand| at(operand, typing)).collect();
            Node { types: Types::of(typing[&node.variable]), operands, ..*node }
        }
        self.trees.entry(root(tree)).or_default().push((at(tree, typing), Displaces::IfEqual));
    }
}

/// Adds a choice, as one with each that differs from it in one variable.
fn merge(choices: &mut Vec<Choice>, mut new: Choice) {
    let differs_once = |a: &Choice, b: &Choice| a.iter().zip(b).filter(|(a, b)| a != b).count() == 1;
    while let Some(index) = choices.iter().position(|known| differs_once(known, &new)) {
        new.iter_mut().zip(choices.remove(index)).for_each(|(own, other)| own.1 = own.1.or(other.1));
    }
    choices.push(new);
}

pub(super) fn add<'a>(model: &mut Model<'a>, meanings: &Meanings<'a>) {
    let mut all = candidates(model, meanings);
    if all.is_empty() {
        return;
    }
    let mut attempts = Vec::new();
    for (index, candidate) in all.iter().enumerate() {
        let is_tried = |typing: &Typing| !candidate.is_wider_than(typing) || candidate.serves_narrower(model);
        let tried = typings(model, &candidate.pattern.tree).into_iter().filter(is_tried);
        attempts.extend(tried.map(|typing| (index, typing)));
    }
    attempts.sort_by_cached_key(|(index, typing)| all[*index].merit(model, typing));
    let mut taken = Taken::by_description(model);
    for (index, typing) in attempts {
        let is_wider = all[index].is_wider_than(&typing);
        let Candidate { pattern, choices, .. } = &mut all[index];
        if !taken.has(model, &pattern.tree, &typing, is_wider) && is_shown(model, meanings, pattern, &typing) {
            taken.add(&pattern.tree, &typing);
            let mut choice: Choice = typing.into_iter().map(|(variable, ty)| (variable, Types::of(ty))).collect();
            choice.sort_unstable();
            merge(choices, choice);
        }
    }
    for Candidate { opcode, guess, choices, .. } in all {
        for choice in choices {
            let pattern = model.sketched_pattern(opcode, &guess.sketch, &choice);
            model.patterns.add(model.instructions.record(opcode), pattern, &mut Vec::new());
        }
    }
}
