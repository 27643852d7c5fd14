//! Reads off a meaning what it leaves in the upper bits of its result.

use crate::model::Model;
use crate::model::instructions::Instruction;
use crate::model::operands::Kind as OperandKind;
use tablesmith_isa::instruction::Upper;
use tablesmith_isa::meaning::{Action, Effect, Kind, Location, Meaning, NodeId, Source};
use tablesmith_isa::op::Op::*;
use tablesmith_isa::template::{Case, Statement};
use tablesmith_isa::term::Term;
use tablesmith_isa::types::Type;

/// A value is the zero extension of its low `zero` bits, and the sign extension of its low `sign`.
#[derive(Clone, Copy)]
struct Widths {
    zero: u32,
    sign: u32,
}

/// Those of each node, by its id.
fn widths(meaning: &Meaning) -> Vec<Widths> {
    let formula = &meaning.formula;
    let mut all: Vec<Widths> = Vec::new();
    for node in formula.nodes() {
        let bits = node.bits();
        let of = |id: NodeId| all[id.0 as usize];
        let count = |id| formula.as_constant(id).map_or(0, |count| count.unsigned().min(bits.into()) as u32);
        let zero = |zero| Widths { zero, sign: bits };
        let either = |a, b| Widths { zero: of(a).zero.max(of(b).zero), sign: of(a).sign.max(of(b).sign) };
        let own = match (node.kind, node.operands()) {
            (Kind::Constant(value), _) => {
                let inverted = !value & u128::MAX >> (u128::BITS - bits);
                Widths { zero: u128::BITS - value.leading_zeros(), sign: u128::BITS + 1 - inverted.leading_zeros() }
            }
            (Kind::Int(Zext), &[a]) => zero(of(a).zero),
            (Kind::Int(Sext), &[a]) if of(a).zero < formula.bits(a) => of(a),
            (Kind::Int(Sext), &[a]) => Widths { zero: bits, sign: of(a).sign },
            (Kind::Int(And), &[a, b]) => Widths { zero: of(a).zero.min(of(b).zero), ..either(a, b) },
            (Kind::Int(Or | Xor), &[a, b]) | (Kind::Int(Select), &[_, a, b]) => either(a, b),
            (Kind::Int(Lshr), &[_, by]) if count(by) < bits => zero(bits - count(by)),
            (Kind::Int(Ashr), &[_, by]) if count(by) < bits => Widths { zero: bits, sign: bits - count(by) },
            (Kind::Int(Ctpop | Ctlz | Cttz), _) => zero(bits.ilog2() + 1),
            _ => zero(bits),
        };
        all.push(Widths { zero: own.zero.min(bits), sign: own.sign.min(own.zero + 1).min(bits) });
    }
    all
}

/// The operand of which a node is the low bits.
pub(crate) fn operand_of(meaning: &Meaning, id: NodeId) -> Option<usize> {
    match (meaning.formula[id].kind, meaning.formula[id].operands()) {
        (Kind::Slice(0), &[whole]) => operand_of(meaning, whole),
        (Kind::Input(source), _) => match meaning.sources[source as usize] {
            Source::Read(Location::Operand(index)) => Some(index.into()),
            _ => None,
        },
        _ => None,
    }
}

/// What the first operand gets whenever the instruction does not trap.
fn result_of(meaning: &Meaning) -> Option<NodeId> {
    let mut writes = meaning.effects.iter().filter_map(|effect| match effect.action {
        Action::Set(Location::Operand(0), value) => Some((effect.guard, value)),
        _ => None,
    });
    let (guard, value) = writes.next().filter(|_| writes.next().is_none())?;
    let mut formula = meaning.formula.clone();
    let otherwise = Effect { guard: formula.not(guard), action: Action::Trap };
    (formula.is(guard, 1) || meaning.effects.contains(&otherwise)).then_some(value)
}

pub(super) fn of(model: &Model<'_>, instruction: &Instruction<'_>, meaning: &Meaning) -> Option<Upper> {
    let home = |index: usize| model.home_of_operand(instruction.operands.get(index)?);
    let class = home(0).filter(|_| instruction.has_result)?;
    // Only integers are ever extended.
    model.classes[class].holds.iter().find(|ty| ty.is_int() && *ty != Type::I1)?;
    let result = result_of(meaning)?;
    let formula = &meaning.formula;
    let bits = formula.bits(result);
    let node = &formula[result];
    // An input that is as wide as the result.
    let input = |&id: &NodeId| operand_of(meaning, id).filter(|&index| home(index).is_none_or(|own| own == class));
    let inputs = instruction.first_input..instruction.operands.len();
    let is_plain = |index: usize| matches!(instruction.operands[index].kind, OperandKind::Class(_));
    let only_extends = |narrow| {
        let is_alone = meaning.effects.len() == 1 && instruction.operands.len() == 2 && !instruction.sets_flags;
        is_alone && input(narrow) == Some(1) && is_plain(0) && is_plain(1)
    };
    let Widths { zero, sign } = widths(meaning)[result.0 as usize];
    Some(match (node.kind, node.operands()) {
        (Kind::Int(Zext), [narrow]) if only_extends(narrow) => Upper::ZeroExtends(formula.bits(*narrow) as u8),
        (Kind::Int(Sext), [narrow]) if only_extends(narrow) => Upper::SignExtends(formula.bits(*narrow) as u8),
        _ if zero < bits => Upper::Zero(zero as u8),
        _ if sign < bits => Upper::Sign(sign as u8),
        (Kind::Int(And), [a, b]) if inputs.len() == 2 && input(a).is_some() && input(b).is_some() => Upper::Masked,
        (Kind::Int(Or | Xor), [a, b]) | (Kind::Int(Select), [_, a, b]) if input(a).and(input(b)).is_some() => {
            Upper::LikeAll
        }
        _ => input(&result).map(|_| Upper::LikeAll)?,
    })
}

/// What holds for a macro whose cases all end in instructions that leave the same in its result.
pub(super) fn of_macro(model: &Model<'_>, instruction: &Instruction<'_>) -> Option<Upper> {
    let of_case = |case: &Case<'_>| {
        let &Statement::Inst(last, [Term::Input(0), ..]) = case.body.last()? else { return None };
        let last = &model.instructions[last];
        let homes = [last, instruction].map(|each| model.home_of_operand(&each.operands[0]));
        let is_fixed = matches!(last.upper, Upper::Zero(_) | Upper::Sign(_));
        (last.has_result && homes[0] == homes[1] && is_fixed).then_some(last.upper)
    };
    let first = of_case(instruction.cases.first().filter(|_| instruction.has_result)?)?;
    instruction.cases.iter().all(|case| of_case(case) == Some(first)).then_some(first)
}
