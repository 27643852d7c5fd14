//! The patterns that instructions may be, and which instruction is better for a tree.

use super::choices::Choice;
use super::sketches::{Guess, guess};
use crate::claims::Typing;
use crate::layers::Layer;
use crate::model::Model;
use crate::model::instructions::Instruction;
use crate::model::meanings::Meanings;
use crate::model::operands::{Kind, Operand};
use crate::model::patterns::Pattern;
use crate::model::tree::{Node, Shape};
use crate::read::MAX_BINDINGS;
use crate::records::Record;
use std::cmp::Reverse;
use tablesmith_isa::instruction::Upper;
use tablesmith_isa::meaning::{Action, Effect, Location, Meaning, Source};
use tablesmith_isa::op::Op;
use tablesmith_isa::template::Opcode;

pub(super) struct Candidate<'a> {
    pub opcode: Opcode,
    pub guess: Guess,
    /// At all the types that are worth trying.
    pub pattern: Pattern<'a>,
    /// At which it has won.
    pub choices: Vec<Choice>,
}

/// What makes one instruction better than another for the same tree, from what counts most. The least wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Merit {
    cost: i64,
    /// It takes only some registers or addresses.
    is_choosy: bool,
    sets_flags: bool,
    /// It works on more bits than the type has.
    is_wider: bool,
    /// Narrow values are more often extended with zeros, which then costs nothing.
    extends_sign: bool,
    /// Its address mode has this many forms, and so does more of the arithmetic.
    forms: Reverse<usize>,
}

/// Tells whether a description has asked for the patterns of an instruction.
pub(crate) fn is_wanted<'a>(model: &Model<'a>) -> impl Fn(Record<'_>) -> bool + use<'a> {
    let requests = model.records.derived_from("PatternsOf");
    let built_in_files: Vec<_> = requests.filter_map(|record| record.at("Files").texts().ok()).flatten().collect();
    move |record| {
        let file = record.locations().last().and_then(|(path, _)| path.file_name()?.to_str());
        let is_asked_for = record.layer() == Layer::Own || file.is_some_and(|file| built_in_files.contains(&file));
        is_asked_for && record.at("IsPattern").flag()
    }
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

pub(super) fn candidates<'a>(model: &Model<'a>, meanings: &Meanings<'a>) -> Vec<Candidate<'a>> {
    let is_wanted = is_wanted(model);
    let mut all = Vec::new();
    for (opcode, instruction) in model.instructions.iter() {
        let Some(meaning) = meanings.instructions.get(&opcode) else { continue };
        let Some(chief) = chief_effect(instruction, meaning, meanings) else { continue };
        if instruction.replaces.is_some() || !is_wanted(model.instructions.record(opcode)) {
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
    pub fn serves_narrower(&self, model: &Model<'_>) -> bool {
        let nodes = self.pattern.tree.walk();
        let computes = |node: &&&Node<'_>| matches!(node.shape, Shape::Op(id) if model.operations[id].op != Op::Load);
        let has_immediate = nodes.iter().any(|node| matches!(node.shape, Shape::Imm(_)));
        nodes.iter().filter(computes).count() <= if has_immediate { 1 } else { 2 }
    }

    pub fn is_wider_than(&self, typing: &Typing) -> bool {
        typing.values().all(|ty| ty.bits() < self.guess.natural_bits)
    }

    pub fn merit(&self, model: &Model<'_>, typing: &Typing) -> Merit {
        let instruction = &model.instructions[self.opcode];
        let is_choosy = |operand: &Operand| match (operand.group.as_ref().and_then(|group| group.mode), operand.kind) {
            (Some(mode), _) => !model.modes[mode].is_total(),
            (_, kind) => matches!(kind, Kind::Fixed(_)),
        };
        let modes = instruction.operands.iter().filter_map(|operand| operand.group.as_ref()?.mode);
        Merit {
            forms: Reverse(modes.map(|mode| model.modes[mode].forms.len()).max().unwrap_or(0)),
            cost: instruction.cost,
            is_choosy: instruction.operands.iter().any(is_choosy),
            sets_flags: instruction.sets_flags,
            is_wider: self.is_wider_than(typing),
            extends_sign: matches!(instruction.upper, Upper::Sign(_) | Upper::SignExtends(_)),
        }
    }
}
