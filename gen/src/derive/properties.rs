//! Fills in `Commutable`, `Upper` and `Inverse`.

use super::upper;
use crate::claims::properties::{are_shown_inverse, is_shown_to_commute};
use crate::model::Model;
use crate::model::instructions::{Field, Instruction};
use crate::model::meanings::Meanings;
use tablesmith_isa::instruction::Upper;
use tablesmith_isa::meaning::{Action, Effect, Kind, Location, Meaning, Source};
use tablesmith_isa::template::Opcode;

/// Each is held against each other with the same operands, so there is a bound on the work.
const MAX_BRANCHES: usize = 256;

/// Whether its first input is tied to its result, and its second could be.
fn could_commute(instruction: &Instruction<'_>) -> bool {
    let [_, first, second, ..] = &instruction.operands[..] else { return false };
    first.tied.is_some() && second.tied.is_none() && second.kind == first.kind && second.group.is_none()
}

/// Whether it does nothing but go to the address in its last operand, under some condition.
fn is_branch(instruction: &Instruction<'_>, meaning: &Meaning) -> bool {
    let [Effect { guard, action: Action::Set(Location::Counter, mut target) }] = meaning.effects[..] else {
        return false;
    };
    if let (Kind::Slice(0), &[whole]) = (meaning.formula[target].kind, meaning.formula[target].operands()) {
        target = whole;
    }
    let Kind::Input(source) = meaning.formula[target].kind else { return false };
    let is_last = |index: u8| usize::from(index) + 1 == instruction.operands.len();
    matches!(meaning.sources[source as usize], Source::Read(Location::Operand(index)) if is_last(index))
        && meaning.formula.as_constant(guard).is_none()
}

pub(super) fn add<'a>(model: &mut Model<'a>, meanings: &Meanings<'a>) {
    let mut branches = Vec::new();
    for opcode in model.instructions.ids() {
        let meaning = meanings.instructions.get(&opcode);
        let instruction = &model.instructions[opcode];
        branches.extend(meaning.is_some_and(|meaning| is_branch(instruction, meaning)).then_some(opcode));
        let may_commute = meaning.is_some() && !instruction.commutable && could_commute(instruction);
        let commutes = may_commute && is_shown_to_commute(model, meanings, opcode);
        let upper = match meaning {
            _ if instruction.upper != Upper::Unknown => None,
            Some(meaning) => upper::of(model, instruction, meaning),
            None if instruction.is_macro() && !meanings.instructions.is_empty() => upper::of_macro(model, instruction),
            None => None,
        };
        let instruction = &mut model.instructions[opcode];
        if commutes {
            instruction.commutable = true;
            instruction.derived.push(Field::Commutable);
        }
        if let Some(upper) = upper {
            instruction.upper = upper;
            instruction.derived.push(Field::Upper);
        }
    }
    branches.truncate(MAX_BRANCHES);
    for &own in &branches {
        // Two branches are each other's inverse, or neither has one.
        let partner = |opcode| {
            let naming = || branches.iter().copied().find(|&other| model.instructions[other].inverse == Some(opcode));
            model.instructions[opcode].inverse.or_else(naming)
        };
        if model.instructions[own].inverse.is_some() {
            continue;
        }
        let kinds = |opcode: Opcode| model.instructions[opcode].operands.iter().map(|operand| operand.kind);
        let is_inverse = |&other: &Opcode| {
            let has_same_slots = model.instructions[own].delay_slots == model.instructions[other].delay_slots;
            has_same_slots
                && kinds(own).eq(kinds(other))
                && partner(other).is_none()
                && are_shown_inverse(model, meanings, [own, other])
        };
        if let Some(inverse) = partner(own).or_else(|| branches.iter().copied().find(is_inverse)) {
            model.instructions[own].inverse = Some(inverse);
            model.instructions[own].derived.push(Field::Inverse);
        }
    }
}
