//! Reads off the meanings which comparisons the flags may hold already.
//!
//! A flag counts as saying something only if its node is the very one that says so, which holds for all values.

use crate::model::Model;
use crate::model::instructions::{FlagRole, Instruction};
use crate::model::meanings::Meanings;
use crate::model::operands::Kind as OperandKind;
use tablesmith_isa::meaning::{Action, Effect, Formula, Kind, Location, Meaning, NodeId, Source, StateId};
use tablesmith_isa::op::Op;

/// The flags that say whether a value is zero, and whether it is negative.
type Signs = [StateId; 2];

const WIDTHS: [u32; 4] = [8, 16, 32, 64];

pub(super) fn add<'a>(model: &mut Model<'a>, meanings: &Meanings<'a>) {
    if meanings.are_borrowed {
        return;
    }
    let is_flag = |state: StateId| meanings.states[state].within.is_some();
    let mut known: Vec<_> = meanings.instructions.iter().map(|(&opcode, meaning)| (opcode, meaning)).collect();
    known.retain(|&(opcode, _)| model.instructions[opcode].sets_flags || model.instructions[opcode].reads_flags);
    known.retain(|&(opcode, _)| !model.instructions.record(opcode).at("AssemblyOnly").flag());
    // What takes the place of an instruction need not leave the same flags.
    let replaced: Vec<_> = model.instructions.iter().filter_map(|(_, each)| each.replaces).collect();
    known.sort_unstable_by_key(|(opcode, _)| opcode.0);
    let zero_tests: Vec<_> = known
        .iter()
        .map(|&(opcode, meaning)| {
            only_compares(meaning, is_flag).then(|| zero_test(&model.instructions[opcode], meaning))
        })
        .collect();
    let signs = zero_tests.iter().flatten().flatten().next().map(|&(signs, _)| signs);
    let bits_with_signs =
        |found: Option<(Signs, u8)>| found.filter(|found| Some(found.0) == signs).map(|found| found.1);
    for ((opcode, meaning), zero_test) in known.into_iter().zip(zero_tests) {
        let instruction = &mut model.instructions[opcode];
        let is_sign = |state| signs.is_some_and(|signs| signs.contains(&state));
        let reads_others = |source: &Source| matches!(*source, Source::Read(Location::State(state)) if !is_sign(state));
        instruction.flag_role = if !instruction.sets_flags {
            (!meaning.sources.iter().any(reads_others)).then_some(FlagRole::ReadsSigns)
        } else if !instruction.cases.is_empty() || zero_test.is_none() && replaced.contains(&opcode) {
            None
        } else if let Some(zero_test) = zero_test {
            Some(bits_with_signs(zero_test).map_or(FlagRole::Compares, FlagRole::TestsZero))
        } else {
            bits_with_signs(signs_of_result(meaning).filter(|_| instruction.has_result)).map(FlagRole::GivesSigns)
        };
    }
}

/// Whether it does nothing but set flags by its operands.
fn only_compares(meaning: &Meaning, is_flag: impl Fn(StateId) -> bool) -> bool {
    let sets_flag = |effect: &Effect| matches!(effect.action, Action::Set(Location::State(state), _) if is_flag(state));
    let is_operand = |source: &Source| matches!(source, Source::Read(Location::Operand(_)) | Source::Undefined);
    !meaning.effects.is_empty() && meaning.effects.iter().all(sets_flag) && meaning.sources.iter().all(is_operand)
}

/// The places that are surely written, each with its last value.
fn sure_writes(meaning: &Meaning) -> Vec<(Location, NodeId)> {
    let mut writes = Vec::new();
    for effect in &meaning.effects {
        if let Action::Set(place, value) = effect.action {
            writes.retain(|&(earlier, _)| earlier != place);
            writes.extend(meaning.formula.is(effect.guard, 1).then_some((place, value)));
        }
    }
    writes
}

/// The flags among some writes that give the signs of a value's low bits, and the number of those.
fn find_signs(formula: &mut Formula, writes: &[(Location, NodeId)], value: NodeId) -> Option<(Signs, u8)> {
    let most = formula.bits(value);
    WIDTHS.into_iter().filter(|&bits| bits <= most).find_map(|bits| {
        let low = formula.slice(value, 0, bits);
        let [zero, negative] = [Op::IcmpEq, Op::IcmpSlt].map(|test| {
            let wanted = formula.with_number(test, low, 0);
            writes.iter().find_map(|&write| match write {
                (Location::State(state), node) if node == wanted => Some(state),
                _ => None,
            })
        });
        Some(([zero?, negative?], bits as u8))
    })
}

fn signs_of_result(meaning: &Meaning) -> Option<(Signs, u8)> {
    let writes = sure_writes(meaning);
    let &(_, result) = writes.iter().find(|write| write.0 == Location::Operand(0))?;
    find_signs(&mut meaning.formula.clone(), &writes, result)
}

/// The signs that the comparison of a register with a number gives of that register, if the number is zero.
fn zero_test(instruction: &Instruction<'_>, meaning: &Meaning) -> Option<(Signs, u8)> {
    let [register, number] = &instruction.operands[..] else { return None };
    let (OperandKind::Class(_), OperandKind::Imm(_)) = (register.kind, number.kind) else { return None };
    let mut formula = Formula::default();
    let tested = formula.input(meaning.sources.len(), u128::BITS);
    let mut nodes: Vec<NodeId> = Vec::new();
    for node in meaning.formula.nodes() {
        let source = if let Kind::Input(index) = node.kind { Some(meaning.sources[index as usize]) } else { None };
        nodes.push(match source {
            Some(Source::Read(Location::Operand(0))) => formula.slice(tested, 0, node.bits()),
            Some(Source::Read(Location::Operand(_))) => formula.constant(node.bits(), 0),
            _ => formula.add(node.with_operands(|operand| nodes[operand.0 as usize])),
        });
    }
    let writes: Vec<_> =
        sure_writes(meaning).into_iter().map(|(place, node)| (place, nodes[node.0 as usize])).collect();
    find_signs(&mut formula, &writes, tested)
}
