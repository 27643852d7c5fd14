//! Snippets and immediates as formulas. Every number has 64 bits.

use super::claim::{Claim, Range};
use crate::model::immediates::Imm;
use tablesmith_isa::immediate::Immediate;
use tablesmith_isa::meaning::{Formula, NodeId};
use tablesmith_isa::op::Op;
use tablesmith_isa::snippet::{Binary, Snippet, Unary};
use tablesmith_isa::types::Type;

pub(super) const BITS: u32 = i64::BITS;

pub(super) fn apply(formula: &mut Formula, snippet: &Snippet<'_>, value: NodeId) -> NodeId {
    match formula.as_constant(value) {
        Some(number) => formula.constant(BITS, snippet.evaluate(number.signed() as i64).into()),
        None => within(formula, snippet, value, &mut Vec::new()),
    }
}

fn within(formula: &mut Formula, snippet: &Snippet<'_>, value: NodeId, locals: &mut Vec<NodeId>) -> NodeId {
    match *snippet {
        Snippet::Int(number) => formula.constant(BITS, number.into()),
        Snippet::Value => value,
        Snippet::Local(depth) => locals[locals.len() - 1 - usize::from(depth)],
        Snippet::Unary(operator, a) => {
            let a = within(formula, a, value, locals);
            unary(formula, operator, a)
        }
        Snippet::Binary(operator, a, b) => {
            let [a, b] = [a, b].map(|each| within(formula, each, value, locals));
            binary(formula, operator, a, b)
        }
        Snippet::If(test, yes, no) => {
            let [test, yes, no] = [test, yes, no].map(|each| within(formula, each, value, locals));
            let holds = formula.with_number(Op::IcmpNe, test, 0);
            formula.select(holds, yes, no)
        }
        Snippet::Let(bound, body) => {
            let bound = within(formula, bound, value, locals);
            locals.push(bound);
            let result = within(formula, body, value, locals);
            locals.pop();
            result
        }
    }
}

fn unary(formula: &mut Formula, operator: Unary, a: NodeId) -> NodeId {
    let (op, operand) = match operator {
        Unary::Not => return formula.not(a),
        Unary::Neg => {
            let zero = formula.constant(BITS, 0);
            return formula.binary(Op::Sub, zero, a);
        }
        Unary::Abs => (Op::Abs, a),
        Unary::CountOnes => (Op::Ctpop, a),
        Unary::CountZeros => (Op::Ctpop, formula.not(a)),
        Unary::LeadingZeros => (Op::Ctlz, a),
        Unary::LeadingOnes => (Op::Ctlz, formula.not(a)),
        Unary::TrailingZeros => (Op::Cttz, a),
        Unary::TrailingOnes => (Op::Cttz, formula.not(a)),
        Unary::SignExtend(bits) => (Op::Sext, formula.slice(a, 0, bits.into())),
        Unary::ZeroExtend(bits) => (Op::Zext, formula.slice(a, 0, bits.into())),
    };
    formula.int(op, BITS, &[operand])
}

fn binary(formula: &mut Formula, operator: Binary, a: NodeId, b: NodeId) -> NodeId {
    let op = match operator {
        Binary::Add => Op::Add,
        Binary::Sub => Op::Sub,
        Binary::Mul => Op::Mul,
        Binary::Div => Op::Sdiv,
        Binary::DivUnsigned => Op::Udiv,
        Binary::Rem => Op::Srem,
        Binary::RemUnsigned => Op::Urem,
        Binary::And => Op::And,
        Binary::Or => Op::Or,
        Binary::Xor => Op::Xor,
        Binary::Shl => Op::Shl,
        Binary::Shr => Op::Ashr,
        Binary::ShrUnsigned => Op::Lshr,
        Binary::RotateLeft => Op::Rotl,
        Binary::RotateRight => Op::Rotr,
        Binary::Min => Op::Smin,
        Binary::MinUnsigned => Op::Umin,
        Binary::Max => Op::Smax,
        Binary::MaxUnsigned => Op::Umax,
        Binary::Equal => Op::IcmpEq,
        Binary::Unequal => Op::IcmpNe,
        Binary::Less => Op::IcmpSlt,
        Binary::LessUnsigned => Op::IcmpUlt,
        Binary::AtMost => Op::IcmpSle,
        Binary::AtMostUnsigned => Op::IcmpUle,
    };
    let is_shift = matches!(op, Op::Shl | Op::Lshr | Op::Ashr);
    let right = if is_shift { formula.with_number(Op::And, b, (BITS - 1).into()) } else { b };
    let mut result = formula.binary(op, a, right);
    let zero = formula.constant(BITS, 0);
    if matches!(op, Op::Sdiv | Op::Srem) {
        let negates = formula.with_number(Op::IcmpEq, b, -1);
        let by_minus_one = if op == Op::Sdiv { formula.binary(Op::Sub, zero, a) } else { zero };
        result = formula.select(negates, by_minus_one, result);
    }
    if matches!(op, Op::Sdiv | Op::Srem | Op::Udiv | Op::Urem) {
        let is_zero = formula.equal(b, zero);
        result = formula.select(is_zero, zero, result);
    }
    formula.resize(Op::Zext, result, BITS)
}

/// Whether an immediate accepts a number.
pub(super) fn accepts(formula: &mut Formula, range: &Immediate<'_>, value: NodeId) -> NodeId {
    let mut tests = Vec::new();
    if range.min != i64::MIN {
        tests.push(formula.with_number(Op::IcmpSge, value, range.min.into()));
    }
    if range.max != i64::MAX {
        tests.push(formula.with_number(Op::IcmpSle, value, range.max.into()));
    }
    let rest = match range.step.count_ones() {
        1 => formula.with_number(Op::And, value, (range.step - 1).into()),
        _ => formula.with_number(Op::Srem, value, range.step.into()),
    };
    tests.push(formula.with_number(Op::IcmpEq, rest, 0));
    if let Some(predicate) = &range.predicate {
        let answer = apply(formula, predicate, value);
        tests.push(formula.with_number(Op::IcmpNe, answer, 0));
    }
    if range.is_named_only {
        tests.push(range.names.iter().fold(formula.truth(false), |any, name| {
            let is_this = formula.with_number(Op::IcmpEq, value, name.0.into());
            formula.or(any, is_this)
        }));
    }
    tests.into_iter().fold(formula.truth(true), |all, test| formula.and(all, test))
}

/// The number that the IR keeps for a constant.
pub(super) fn normalized(formula: &mut Formula, constant: NodeId) -> NodeId {
    formula.resize(if formula.bits(constant) == 1 { Op::Zext } else { Op::Sext }, constant, BITS)
}

/// Any constant of a scalar type that an immediate accepts.
pub(super) fn member(claim: &mut Claim, name: String, imm: &Imm<'_>, ty: Type) -> NodeId {
    let members = imm.members.iter().copied().filter(|&member| ty.normalize(member) == member).collect();
    let constant = claim.variable(name, ty.bits().min(BITS), Range::Listed(members));
    let number = normalized(&mut claim.formula, constant);
    let is_member = accepts(&mut claim.formula, imm.range, number);
    claim.assume(is_member);
    claim.formula.resize(Op::Sext, constant, ty.bits())
}
