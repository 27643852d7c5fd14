//! Steps a pointer after the accesses at its next value.
//!
//! Those take the step as their offset. Were it made before them, the old pointer and the new would both be live.

use super::body::{self, Body};
use crate::ir::span::address_index;
use crate::ir::{BlockId, Function, Op, Value};

/// The offsets that an access can be counted on to hold.
pub(super) const MAX_SHORT: u64 = 255;

pub(super) fn delay(function: &mut Function, body: &Body) {
    let params = function.blocks[body.header()].params.range();
    for (param, next) in params.zip(function.edges[body.back].args.range()) {
        let next = function.values[next];
        let step = &function.insts[next];
        let is_step = step.op == Op::Add && step.args[0] == function.values[param];
        if is_step && function.as_const(step.args[1]).is_some_and(|step| step.unsigned_abs() <= MAX_SHORT) {
            pass_accesses(function, body.latch(), next);
        }
    }
}

/// Gives the accesses before a sum's first other user a copy of it, and moves it behind them.
fn pass_accesses(function: &mut Function, block: BlockId, sum: Value) -> Option<()> {
    let range = function.blocks[block].insts.range();
    let own = range.clone().rfind(|&position| function.order[position] == sum)?;
    let mut accesses = Vec::new();
    let mut to = own + 1;
    while to + 1 < range.end {
        let inst = &function.insts[function.order[to]];
        let mut uses = 0;
        function.for_each_operand(inst, |operand| uses += u32::from(operand == sum));
        match address_index(inst).filter(|&index| inst.args[index] == sum) {
            Some(index) if uses == 1 => accesses.push((function.order[to], index)),
            _ if uses > 0 => break,
            _ => {}
        }
        to += 1;
    }
    if !accesses.is_empty() {
        let address = function.insts.add(function.insts[sum]);
        accesses.iter().for_each(|&(access, index)| function.insts[access].args[index] = address);
        function.order[own] = address;
        body::insert(function, block, [(to as u32, sum)].into_iter());
    }
    Some(())
}
