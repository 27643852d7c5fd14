//! Computes before a loop the vectors and the operands of tests that are the same in each turn.
//!
//! The optimiser has done so for its own instructions. These are the legalizer's: splats, conversions and extensions.

use super::body::{self, Body};
use crate::ir::{Function, Inst, Op, Value};
use rustc_hash::FxHashSet;

/// Whether it is quick, and cannot trap.
fn is_movable(inst: &Inst) -> bool {
    let is_arithmetic = matches!(inst.op, Op::Add | Op::Sub) || (Op::And..=Op::Ashr).contains(&inst.op);
    let is_on_lanes = (Op::Extractelement..=Op::SextLow).contains(&inst.op);
    (is_arithmetic || is_on_lanes || (Op::Zext..=Op::Bitcast).contains(&inst.op)) && !inst.volatile
}

pub(super) fn hoist(function: &mut Function, body: &Body, takes_scalars: bool) {
    let is_extension = |value: Value| takes_scalars && matches!(function.insts[value].op, Op::Sext | Op::Zext);
    let mut wanted = Vec::new();
    for member in body.members.iter().filter(|member| member.is_certain) {
        for &value in function.insts_of(member.block) {
            let inst = &function.insts[value];
            if inst.op.is_icmp() {
                wanted.extend(inst.operands().iter().filter(|&&operand| is_extension(operand)));
            } else if inst.ty.is_vector() && is_movable(inst) {
                wanted.push(value);
            }
        }
    }
    if wanted.is_empty() {
        return;
    }
    let mut varying = FxHashSet::default();
    let mut steady = Vec::new();
    for member in &body.members {
        varying.extend(function.values[function.blocks[member.block].params.range()].iter().copied());
        for &value in function.insts_of(member.block) {
            let inst = &function.insts[value];
            if is_movable(inst) && !inst.operands().iter().any(|operand| varying.contains(operand)) {
                steady.push(value);
            } else {
                varying.insert(value);
            }
        }
    }
    let mut moved: FxHashSet<Value> = wanted.into_iter().filter(|value| !varying.contains(value)).collect();
    for &value in steady.iter().rev() {
        if moved.contains(&value) {
            moved.extend(function.insts[value].operands());
        }
    }
    steady.retain(|value| moved.contains(value));
    if !steady.is_empty() {
        body.members.iter().for_each(|member| body::remove(function, member.block, |value| moved.contains(&value)));
        body.prepare(function, &steady);
    }
}
