//! Finds the carries that C can only say as `a + b < a`, which the addition itself can then give.

use crate::ir::{Function, Inst, Op};
use crate::tables::Tables;

/// How far before its comparison the sum may stand. Selection makes the two together only if they are close.
const NEAR: usize = 3;

/// Whether an `IcmpUlt` compares a sum with one of its terms.
#[inline]
pub(super) fn tests_carry(function: &Function, test: &Inst) -> bool {
    let sum = &function.insts[test.args[0]];
    sum.op == Op::Add && sum.operands().contains(&test.args[1])
}

/// Makes such a comparison, at a position of a block that starts at `start`, a test for overflow.
pub(super) fn ask_addition(function: &mut Function, start: usize, position: usize, target: &Tables) {
    let value = function.order[position];
    let test = function.insts[value];
    let sum = function.insts[test.args[0]];
    let is_near = function.order[start..position].iter().rev().take(NEAR).any(|&earlier| earlier == test.args[0]);
    let is_used_at_once = function.insts[function.order[position + 1]].operands().first() == Some(&value);
    if is_near && is_used_at_once && target.legality.allows(Op::Uaddo, test.ty, sum.ty) {
        function.insts[value] = Inst { op: Op::Uaddo, args: sum.args, ..test };
    }
}
