//! Pairs each instruction that compares with those that read its flags.
//!
//! That a sign and an overflow together say "less" is beyond what rewriting shows, so each pair is tried on values.

use super::adoption::{adopt, node, open_typings, tried};
use crate::derive::is_wanted;
use crate::model::Model;
use crate::model::instructions::Instruction;
use crate::model::meanings::Meanings;
use crate::model::operands::{Kind, Operand};
use crate::model::patterns::{Bound, Pattern};
use crate::model::table::OpId;
use crate::model::tree::{Node, Shape};
use tablesmith_isa::meaning::{Action, Location, Meaning, Source};
use tablesmith_isa::op::Op;
use tablesmith_isa::template::{Opcode, Statement};
use tablesmith_isa::term::Term;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

/// Each is tried with each reader for each test, so there is a bound on the work.
const MAX_COMPARISONS: usize = 16;

/// What is done with a test.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Branch,
    Value,
    Choice,
}

/// An instruction that sets the flags by its two inputs.
#[derive(Clone, Copy)]
struct Comparison {
    opcode: Opcode,
    /// What its second input matches.
    right: Shape,
}

#[derive(Clone, Copy)]
struct Pair {
    comparison: Comparison,
    reader: Opcode,
    /// The comparison gets the test's operands the other way round.
    swaps_operands: bool,
    /// The same of a choice's two values.
    swaps_values: bool,
}

fn is_word(model: &Model<'_>, operand: &Operand) -> bool {
    matches!(operand.kind, Kind::Class(class) if Some(model.classes[class].home) == model.home(model.pointer))
}

fn comparison(model: &Model<'_>, opcode: Opcode, meaning: &Meaning) -> Option<Comparison> {
    let instruction = &model.instructions[opcode];
    let (results, [left, right]) = instruction.operands.split_at(instruction.first_input) else { return None };
    let reads_operands =
        meaning.sources.iter().all(|source| matches!(source, Source::Read(Location::Operand(_)) | Source::Undefined));
    let is_harmless =
        |action| matches!(action, Action::Set(Location::State(_) | Location::Operand(0) | Location::Beyond(0), _));
    let compares = instruction.sets_flags
        && reads_operands
        && meaning.effects.iter().all(|effect| is_harmless(effect.action))
        && results.len() <= 1
        && results.iter().chain([left]).all(|operand| is_word(model, operand));
    let right = match right.kind {
        Kind::Imm(imm) => Some(Shape::Imm(imm)),
        _ => is_word(model, right).then_some(Shape::Value),
    };
    Some(Comparison { opcode, right: right.filter(|_| compares)? })
}

fn purpose(model: &Model<'_>, instruction: &Instruction<'_>) -> Option<Purpose> {
    let are_words = instruction.first_input == 1 && instruction.operands.iter().all(|operand| is_word(model, operand));
    let purpose = match instruction.operands[..] {
        [Operand { kind: Kind::Label(_), .. }] if instruction.inverse.is_some() => Purpose::Branch,
        [_] if are_words => Purpose::Value,
        [_, _, _] if are_words => Purpose::Choice,
        _ => return None,
    };
    instruction.reads_flags.then_some(purpose)
}

fn tree<'a>(model: &Model<'a>, purpose: Purpose, test: OpId, right: Shape) -> Option<Node<'a>> {
    let open = |shape, name, variable, types| Node { is_narrowed: true, ..node(shape, name, variable, types) };
    let apply = |op, operands, outline| Some(Node { shape: Shape::Op(op), operands, ..outline });
    let word = Types::of(model.pointer);
    let operands = vec![open(Shape::Value, Some("a"), 0, word), open(right, Some("b"), 0, word)];
    let test = apply(test, operands, node(Shape::Value, None, 1, Types::of(Type::I1)))?;
    match purpose {
        Purpose::Value => Some(test),
        Purpose::Branch => {
            let target = node(Shape::Value, Some("target"), 2, Types::of(Type::BLOCK));
            let outline = node(Shape::Value, None, 3, Types::of(Type::VOID));
            apply(model.core_operation(Op::Brcond)?, vec![test, target], outline)
        }
        Purpose::Choice => {
            let held = model.classes[model.home(model.pointer)?].holds;
            let [outline, yes, no] = [None, Some("yes"), Some("no")].map(|name| open(Shape::Value, name, 2, held));
            apply(model.core_operation(Op::Select)?, vec![test, yes, no], outline)
        }
    }
}

impl Pair {
    fn pattern<'a>(self, model: &Model<'a>, purpose: Purpose, tree: Node<'a>) -> Pattern<'a> {
        let right = if self.comparison.right == Shape::Value { Bound::Value } else { Bound::Constant };
        let mut bindings = vec![("a", Bound::Value), ("b", right)];
        let mut temps = Vec::new();
        let mut body = Vec::new();
        let both =
            |first: u8, swaps: bool| vec![Term::Input(first + u8::from(swaps)), Term::Input(first + u8::from(!swaps))];
        let read = match purpose {
            Purpose::Value => Vec::new(),
            Purpose::Branch => {
                bindings.push(("target", Bound::Target));
                vec![Term::Input(2)]
            }
            Purpose::Choice => {
                bindings.extend([("yes", Bound::Value), ("no", Bound::Value)]);
                both(2, self.swaps_values)
            }
        };
        let mut result = Term::Absent;
        for (opcode, mut terms) in [(self.comparison.opcode, both(0, self.swaps_operands)), (self.reader, read)] {
            result = Term::Absent;
            if model.instructions[opcode].has_result {
                result = Term::Temp(temps.len() as u8);
                temps.extend(model.home(model.pointer));
                terms.insert(0, result);
            }
            body.push(Statement::Inst(opcode, model.arena.alloc_slice_copy(&terms)));
        }
        model.derived_pattern(tree, bindings, temps, body, result)
    }

    /// Gives the model its pattern where that has none, and says whether that was right.
    fn offer<'a>(self, model: &mut Model<'a>, meanings: &Meanings<'a>, purpose: Purpose, test: OpId) -> bool {
        let Some(tree) = tree(model, purpose, test, self.comparison.right) else { return false };
        let has_same_leaves = |known: &Node<'_>| {
            looks_at_test(known, purpose)
                && known.walk().iter().any(|own| matches!(own.shape, Shape::Imm(_)))
                    == (self.comparison.right != Shape::Value)
        };
        let open = open_typings(model, &tree, &has_same_leaves);
        let pattern = self.pattern(model, purpose, tree);
        let right = tried(model, meanings, &pattern, open);
        let is_right = !right.is_empty();
        adopt(model, model.instructions.record(self.reader), &pattern, right);
        is_right
    }
}

/// Whether a tree has a comparison within it, rather than any `i1`.
fn looks_at_test(tree: &Node<'_>, purpose: Purpose) -> bool {
    purpose == Purpose::Value || tree.operands.first().is_some_and(|test| test.shape != Shape::Value)
}

pub(super) fn add<'a>(model: &mut Model<'a>, meanings: &Meanings<'a>) {
    let is_wanted = is_wanted(model);
    let mut comparisons = Vec::new();
    let mut readers = Vec::new();
    for (opcode, instruction) in model.instructions.iter() {
        let Some(meaning) = meanings.instructions.get(&opcode).filter(|_| instruction.needs.is_empty()) else {
            continue;
        };
        if (instruction.sets_flags || instruction.reads_flags) && is_wanted(model.instructions.record(opcode)) {
            comparisons.extend(comparison(model, opcode, meaning));
            readers.extend(purpose(model, instruction).map(|purpose| (purpose, opcode)));
        }
    }
    // One that has a result takes a register.
    comparisons.sort_by_key(|comparison| model.instructions[comparison.opcode].has_result);
    let (mut of_registers, mut of_numbers): (Vec<_>, Vec<_>) =
        comparisons.iter().partition(|each| each.right == Shape::Value);
    [&mut of_registers, &mut of_numbers].into_iter().for_each(|each| each.truncate(MAX_COMPARISONS));
    let tests: Vec<_> = model.operations.ids().filter(|&id| model.operations[id].op.is_icmp()).collect();
    for purpose in [Purpose::Branch, Purpose::Value, Purpose::Choice] {
        let readers: Vec<_> = readers.iter().filter(|reader| reader.0 == purpose).map(|reader| reader.1).collect();
        for &test in tests.iter().filter(|_| !readers.is_empty()) {
            let is_open = |tree| !open_typings(model, &tree, &|known| looks_at_test(known, purpose)).is_empty();
            if !tree(model, purpose, test, Shape::Value).is_some_and(is_open) {
                continue;
            }
            let found = pairs(&of_registers, &readers, purpose).find(|pair| pair.offer(model, meanings, purpose, test));
            if let Some(pair) = found.filter(|pair| !pair.swaps_operands) {
                for &comparison in &of_numbers {
                    Pair { comparison, ..pair }.offer(model, meanings, purpose, test);
                }
            }
        }
    }
}

fn pairs(comparisons: &[Comparison], readers: &[Opcode], purpose: Purpose) -> impl Iterator<Item = Pair> {
    let mut all = Vec::new();
    // Only a pair that keeps the order of the operands has a twin for an immediate.
    for [swaps_operands, swaps_values] in [[false, false], [false, true], [true, false], [true, true]] {
        for &comparison in comparisons {
            let readers = readers.iter().filter(|_| !swaps_values || purpose == Purpose::Choice);
            all.extend(readers.map(|&reader| Pair { comparison, reader, swaps_operands, swaps_values }));
        }
    }
    all.into_iter()
}
