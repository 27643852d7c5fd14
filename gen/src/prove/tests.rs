//! The solver and the evaluator agree on each operation, so a proof is about what the evaluator does.

use super::query::{self, Precision};
use super::settings::Settings;
use super::solver::{Answer, Solver};
use crate::claims::claim::Claim;
use std::time::Duration;
use tablesmith_isa::meaning::core::Value;
use tablesmith_isa::meaning::float::Rounding;
use tablesmith_isa::op::Op;
use tablesmith_isa::types::Type;

/// As halves, these are zeros, a subnormal, 1, 2.5, the greatest, infinities and a NaN.
const VALUES: [i128; 12] = [0, 0x8000, 3, 15, 0x3c00, 0x4100, 0xc100, 0x7bff, 0x7c00, 0xfc00, 0x7fff, 0xffff];

/// That an operation on variables with some values gives what it gives on those constants.
fn claim(op: Op, ty: Type) -> Option<Claim> {
    let mut claim = Claim::new();
    for round in 0..2 * VALUES.len() {
        let mut constants = Vec::new();
        let mut variables = Vec::new();
        for index in 0..op.operands() {
            let own = if op == Op::Select && index == 0 { Type::I1 } else { Type::I16 };
            let constant = claim.formula.constant(own.bits(), VALUES[(round + index * (round / 2 + 1)) % VALUES.len()]);
            let variable = claim.integer("", own.bits());
            let is_same = claim.formula.equal(variable, constant);
            claim.assume(is_same);
            constants.push(Value::scalar(own, constant));
            variables.push(Value::scalar(own, variable));
        }
        let mode = Some(claim.formula.constant(Rounding::BITS, (round % Rounding::ALL.len()) as i128));
        let expected = claim.formula.apply(op, ty, &constants, mode)?;
        let actual = claim.formula.apply(op, ty, &variables, mode)?;
        if claim.formula.is(expected.is_open[0], 0) || matches!(op, Op::Fptosi | Op::Fptoui) {
            claim.demand_equal(expected.value.lanes[0], actual.value.lanes[0], String::new);
        }
    }
    Some(claim)
}

#[test]
fn the_solver_computes_what_the_evaluator_does() {
    let solver = ["z3", "-in"].map(str::to_owned).to_vec();
    let settings =
        Settings { solver, only: String::new(), time_limit: Duration::from_secs(300), threads: 1, verdicts: None };
    let mut solver = Solver::start(&settings).unwrap();
    let mut count = 0;
    for &op in Op::ALL.iter().filter(|op| (Op::Add..=Op::Uitofp).contains(op)) {
        for claim in [Type::I1, Type::I8, Type::I16, Type::I32].into_iter().filter_map(|ty| claim(op, ty)) {
            let answer = solver.ask(&query::write(&claim, Precision::Exact));
            assert!(matches!(answer, Ok(Answer::Impossible)), "{op:?}: {:?}", answer.err());
            count += 1;
        }
    }
    assert!(count > 90, "{count}");
}
