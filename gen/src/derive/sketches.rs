//! Guesses the trees that an instruction does, from the operations in its `Does`.
//!
//! A `Does` is total, so it says more than the tree: what fills the register, what a division by zero gives, how a count
//! is masked. Each guess leaves out some of that. Most are wrong, and are dropped when they cannot be shown.

use super::upper::operand_of;
use crate::model::Model;
use crate::model::instructions::Instruction;
use crate::model::meanings::Application;
use crate::model::operands::Kind as OperandKind;
use crate::read::sketch::{Part, Sketch};
use rustc_hash::FxHashMap;
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::meaning::core::Value;
use tablesmith_isa::meaning::{Action, Effect, Formula, Kind, Location, Meaning, NodeId, Source};
use tablesmith_isa::op::Op;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

/// A widening product with an addend has four. The IR seldom has a larger tree just as a manual spells it.
const MAX_OPERATIONS: usize = 4;
/// Bounds the work for a `Does` with many choices.
const MAX_GUESSES: usize = 12;

/// A guess, and the type at which the `Does` has its operation.
#[derive(Clone, PartialEq)]
pub(super) struct Guess {
    pub sketch: Sketch,
    pub natural_bits: u32,
}

struct Guesser<'m, 'a> {
    model: &'m Model<'a>,
    instruction: &'m Instruction<'a>,
    meaning: &'m Meaning,
    /// The meaning's, and the nodes that join the lanes of its vectors.
    formula: Formula,
    made: FxHashMap<NodeId, Vec<Guess>>,
}

/// The types at which an operation may do what it does at `natural`.
fn like(natural: Type, op: Op) -> Types {
    let is_bitwise = matches!(op, Op::And | Op::Or | Op::Xor | Op::Select);
    let moves_bits = matches!(op, Op::Load | Op::Store | Op::Bitcast);
    Types::ALL.filter(|ty| match ty.is_int() && !natural.is_vector() && !moves_bits {
        true if ty == Type::I1 => is_bitwise || natural == ty,
        true => ty.bits() <= natural.bits(),
        false => ty.bits() == natural.bits() && (is_bitwise || moves_bits || ty.lanes() == natural.lanes()),
    })
}

/// The test that holds where this one does not.
fn opposite(op: Op) -> Option<Op> {
    use Op::*;
    let pairs = [[IcmpEq, IcmpNe], [IcmpSlt, IcmpSge], [IcmpSgt, IcmpSle], [IcmpUlt, IcmpUge], [IcmpUgt, IcmpUle]];
    pairs.into_iter().find_map(|[a, b]| if op == a { Some(b) } else { (op == b).then_some(a) })
}

fn inputs_of(sketch: &Sketch) -> Vec<usize> {
    let input = |part| if let Part::Input(index) = part { Some(index) } else { None };
    let mut inputs: Vec<_> = sketch.parts().into_iter().filter_map(input).collect();
    inputs.sort_unstable();
    inputs
}

impl Guesser<'_, '_> {
    fn operation(&self, op: Op, types: Types, operands: Vec<Sketch>) -> Option<Sketch> {
        Some(Sketch { part: Part::Op(self.model.core_operation(op)?), operands, types })
    }

    fn address(&self) -> Option<Sketch> {
        let has_mode =
            |index: &usize| self.instruction.operands[*index].group.as_ref().is_some_and(|group| group.mode.is_some());
        let index = (0..self.instruction.operands.len()).find(has_mode)?;
        Some(Sketch::leaf(Part::Input(index), Types::of(self.model.pointer)))
    }

    fn of_node(&self, id: NodeId) -> Vec<Guess> {
        let node = &self.formula[id];
        let mut guesses = self.made.get(&id).cloned().unwrap_or_default();
        let own = |sketch| Guess { sketch, natural_bits: node.bits() };
        match (node.kind, node.operands()) {
            (Kind::Input(source), _) => match self.meaning.sources[source as usize] {
                Source::Read(Location::Operand(index)) => {
                    guesses.push(own(Sketch::leaf(Part::Input(index.into()), Types::ALL)));
                }
                Source::Memory { .. } => {
                    let types = like(Type::int(node.bits()), Op::Load);
                    guesses.extend(self.address().and_then(|at| self.operation(Op::Load, types, vec![at])).map(own));
                }
                _ => {}
            },
            (Kind::Slice(0) | Kind::Int(Op::Zext | Op::Sext), &[low]) | (Kind::Join, &[_, low]) => {
                let cut = |guess: Guess| match guess.sketch.part {
                    Part::Input(_) => Guess { natural_bits: guess.natural_bits.min(node.bits()), ..guess },
                    _ => guess,
                };
                add_new(&mut guesses, self.of_node(low).into_iter().map(cut).collect());
            }
            _ => {}
        }
        guesses
    }

    fn of_value(&mut self, value: &Value) -> Vec<Guess> {
        let first = value.lanes[0];
        if value.ty.bits() > Int::MAX_BITS {
            return Vec::new();
        } else if let Some(number) =
            self.formula.as_constant(first).filter(|_| value.lanes.iter().all(|&lane| lane == first))
        {
            let small = i64::try_from(if number.bits() == 1 { number.unsigned() as i128 } else { number.signed() });
            let guess = |number| Guess { sketch: Sketch::leaf(Part::Number(number), Types::ALL), natural_bits: 0 };
            return small.into_iter().map(guess).collect();
        }
        let whole = self.formula.pack(value);
        self.of_node(whole)
    }

    fn is_variable(&self, part: Part) -> bool {
        let Part::Input(index) = part else { return false };
        let operand = &self.instruction.operands[index];
        operand.is_register() || operand.group.is_some()
    }

    fn op_of(&self, part: Part) -> Option<Op> {
        if let Part::Op(id) = part { Some(self.model.operations[id].op) } else { None }
    }

    /// The ways in which the IR may have an operation.
    fn spellings(&self, sketch: Sketch, op: Op) -> Vec<Sketch> {
        let respelt = |op: Option<Op>, operands| self.operation(op?, sketch.types, operands);
        let other = match &sketch.operands[..] {
            [_, Sketch { part: Part::Number(0), .. }] if op == Op::Xor => return Vec::new(),
            [test, Sketch { part: Part::Number(1), .. }]
                if op == Op::Xor && self.op_of(test.part).is_some_and(Op::is_icmp) =>
            {
                return Vec::from_iter(respelt(self.op_of(test.part).and_then(opposite), test.operands.clone()));
            }
            [a, b] if self.is_variable(a.part) && self.is_variable(b.part) => {
                respelt(op.mirrored(), vec![b.clone(), a.clone()])
            }
            operands => respelt((op == Op::Fma).then_some(Op::Fmuladd), operands.to_vec()),
        };
        [sketch].into_iter().chain(other).collect()
    }

    /// Whether the selector can meet it as it stands. Constants have been folded, and extensions only fill a register.
    fn is_usual(&self, sketch: &Sketch) -> bool {
        let parts = sketch.parts();
        let is_leaf = |part| self.is_variable(part) || self.op_of(part) == Some(Op::Load);
        let is_met = match self.op_of(sketch.part) {
            Some(Op::Trunc) => false,
            Some(Op::Zext | Op::Sext | Op::Bitcast) => is_leaf(sketch.operands[0].part),
            // A constant is added.
            Some(Op::Sub) => sketch.operands[1].parts().into_iter().any(is_leaf),
            _ => parts.iter().copied().any(is_leaf),
        };
        is_met
            && parts.iter().filter(|part| matches!(part, Part::Op(_))).count() <= MAX_OPERATIONS
            && inputs_of(sketch).windows(2).all(|pair| pair[0] != pair[1])
    }

    fn note(&mut self, Application { op: id, operands, result }: &Application) {
        let op = self.model.operations[*id].op;
        if result.ty.bits() > Int::MAX_BITS {
            return;
        }
        let choices: Vec<_> = operands.iter().map(|operand| self.of_value(operand)).collect();
        let mut lists = vec![Vec::new()];
        for (operand, choices) in operands.iter().zip(&choices) {
            let types = like(operand.ty, op);
            let is_exact = |ty: Type| ty.bits() == operand.ty.bits();
            let types = if op.is_resize() { types.filter(is_exact) } else { types };
            let typed = |choice: &Guess| Sketch { types: choice.sketch.types.and(types), ..choice.sketch.clone() };
            let longer = |list: &Vec<Sketch>| {
                choices.iter().map(|choice| [&list[..], &[typed(choice)]].concat()).collect::<Vec<_>>()
            };
            lists = lists.iter().flat_map(longer).take(MAX_GUESSES).collect();
        }
        let natural_bits = if op.is_test() { operands[0].ty.bits() } else { result.ty.bits() };
        // What fills the register may extend a value further.
        let types = if op.is_resize() { Types::ALL } else { like(result.ty, op) };
        let spellings =
            lists.into_iter().flat_map(|operands| self.spellings(Sketch { part: Part::Op(*id), operands, types }, op));
        let guesses =
            spellings.filter(|sketch| self.is_usual(sketch)).map(|sketch| Guess { sketch, natural_bits }).collect();
        let passed_on = match op {
            Op::Select => &choices[1..],
            Op::Zext | Op::Sext | Op::Trunc | Op::Bitcast => &choices[..],
            _ => &[],
        };
        let whole = self.formula.pack(result);
        let known = self.made.entry(whole).or_default();
        add_new(known, guesses);
        let varies = |guess: &&Guess| !matches!(guess.sketch.part, Part::Number(_));
        add_new(known, passed_on.iter().rev().flatten().filter(varies).cloned().collect());
    }

    fn of_effect(&self, effect: &Effect) -> Vec<Guess> {
        let around = |op, inner: NodeId, types: Types, last: Option<Sketch>| {
            let wrap = |Guess { sketch, natural_bits }| {
                let first = Sketch { types: sketch.types.and(types), ..sketch };
                let sketch = self.operation(op, Types::of(Type::VOID), vec![first, last.clone()?])?;
                Some(Guess { sketch, natural_bits })
            };
            self.of_node(inner).into_iter().filter_map(wrap).collect()
        };
        match effect.action {
            Action::Set(Location::Operand(0), value) => {
                // To move a register may be to give its bits another type.
                let cast = |Guess { sketch, natural_bits }| {
                    let sketch = match self.is_variable(sketch.part) {
                        true => self.operation(Op::Bitcast, Types::ALL, vec![sketch])?,
                        false => sketch,
                    };
                    Some(Guess { sketch, natural_bits })
                };
                let changes_class = self.instruction.operands.get(1).is_some_and(|input| {
                    self.model.home_of_operand(input) != self.model.home_of_operand(&self.instruction.operands[0])
                });
                let is_kept = |guess: &Guess| changes_class || !self.is_variable(guess.sketch.part);
                self.of_node(value).into_iter().filter(is_kept).filter_map(cast).collect()
            }
            Action::Set(Location::Counter, target) => {
                let is_label = |&index: &usize| matches!(self.instruction.operands[index].kind, OperandKind::Label(_));
                let label = operand_of(self.meaning, target).filter(is_label);
                around(
                    Op::Brcond,
                    effect.guard,
                    Types::ALL,
                    label.map(|index| Sketch::leaf(Part::Input(index), Types::ALL)),
                )
            }
            Action::Store { value, .. } => {
                around(Op::Store, value, like(Type::int(self.formula.bits(value)), Op::Store), self.address())
            }
            _ => Vec::new(),
        }
    }
}

fn add_new(known: &mut Vec<Guess>, more: Vec<Guess>) {
    for guess in more {
        if known.len() < MAX_GUESSES && known.iter().all(|other| other.sketch != guess.sketch) {
            known.push(guess);
        }
    }
}

/// The guesses for an instruction's chief effect that use each of its inputs once.
pub(super) fn guess<'a>(
    model: &Model<'a>,
    instruction: &Instruction<'a>,
    meaning: &Meaning,
    applications: &[Application],
    chief: &Effect,
) -> Vec<Guess> {
    let mut guesser =
        Guesser { model, instruction, meaning, formula: meaning.formula.clone(), made: FxHashMap::default() };
    applications.iter().for_each(|application| guesser.note(application));
    let mut wanted = Vec::new();
    let mut index = instruction.first_input;
    while let Some(operand) = instruction.operands.get(index) {
        wanted.push(index);
        index += operand.group.as_ref().map_or(1, |group| group.length);
    }
    // An address is an input only as a whole.
    let is_sound = |sketch: &Sketch| {
        let addresses = |index: usize| instruction.operands[index].group.is_some();
        let accesses =
            |part: &Part| matches!(*part, Part::Op(id) if matches!(model.operations[id].op, Op::Load | Op::Store));
        let counted = wanted.iter().filter(|&&index| addresses(index)).count();
        inputs_of(sketch) == wanted
            && counted == sketch.parts().iter().filter(|part| accesses(part)).count()
            && !wanted.is_empty()
    };
    guesser.of_effect(chief).into_iter().filter(|guess| is_sound(&guess.sketch)).collect()
}
