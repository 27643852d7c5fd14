//! The solver and the evaluator agree on each operation, so a proof is about what the evaluator does.

use super::floats::on_bits;
use super::query::{self, Precision, Query};
use super::settings::Settings;
use super::solver::{Answer, Solver};
use super::terms::number;
use crate::claims::claim::Claim;
use std::time::Duration;
use tablesmith_isa::meaning::core::Value;
use tablesmith_isa::meaning::float::{FloatOp, Format, Rounding};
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

fn z3() -> Solver {
    let solver = ["z3", "-in"].map(str::to_owned).to_vec();
    let settings =
        Settings { solver, only: String::new(), time_limit: Duration::from_secs(300), threads: 1, verdicts: None };
    Solver::start(&settings).unwrap()
}

#[test]
fn the_solver_computes_what_the_evaluator_does() {
    let mut solver = z3();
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

#[test]
fn rounding_on_bits_is_the_solvers_own() {
    let mut solver = z3();
    let modes = Rounding::ALL.into_iter().zip(["RNE", "RTZ", "RTN", "RTP", "RNA"]);
    for ((mode, name), bits) in modes.flat_map(|mode| [(mode, 16), (mode, 32)]) {
        let format = Format::of(bits).unwrap();
        let float = |value: &str| format!("((_ to_fp {} {}) {value})", format.exponent, format.fraction + 1);
        let own = on_bits(FloatOp::Round, bits, bits, &[&number(Rounding::BITS, mode as u128), "a"]).unwrap();
        let differ = format!("(distinct {} (fp.roundToIntegral {name} {}))", float(&own), float("a"));
        let text = format!("(set-logic QF_BVFP)(declare-const a (_ BitVec {bits}))(assert {differ})(check-sat)\n");
        let answer = solver.ask(&Query { text, variables: Vec::new() });
        assert!(matches!(answer, Ok(Answer::Impossible)), "{mode:?} at {bits}: {:?}", answer.err());
    }
}
