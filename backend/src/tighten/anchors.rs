//! Lets the accesses of a block whose offsets no address holds count from one sum, their *anchor*.

use super::body;
use crate::ir::span::{Base, Span, address_index};
use crate::ir::{BlockId, Function, Inst, Op, Value};
use crate::tables::Tables;

/// How many later accesses may join an anchor. It keeps the time for a block linear.
const MAX_SHARERS: usize = 64;

/// Whether an address holds an offset for an access of so many bytes.
#[inline]
fn holds(offset: i64, size: i64, target: &Tables) -> bool {
    let is_scaled = offset & (size - 1) == 0 && (0..size << target.scaled_offset_bits).contains(&offset);
    is_scaled || (offset << 1).unsigned_abs() < 1 << target.offset_bits
}

#[inline]
pub(super) fn is_far(span: &Span, target: &Tables) -> bool {
    target.scaled_offset_bits != 0 && matches!(span.base, Base::Value(_)) && !holds(span.start, span.size, target)
}

/// Says whether it has changed anything.
pub(super) fn share(function: &mut Function, block: BlockId, target: &Tables) -> bool {
    let ty = target.pointer;
    let mut far = Vec::new();
    let mut insertions = Vec::new();
    // An anchor is not kept across a call, so each has the number of the calls before it.
    let mut calls = 0;
    for position in function.blocks[block].insts.range() {
        let inst = &function.insts[function.order[position]];
        calls += u32::from(inst.op == Op::Call);
        let span = address_index(inst).map(|_| Span::of(function, inst));
        far.extend(span.filter(|span| is_far(span, target)).map(|span| Some((position, calls, span))));
    }
    for first in 0..far.len() {
        let Some((position, calls, Span { base: base @ Base::Value(pointer), start, size })) = far[first] else {
            continue;
        };
        // An addition tends to take a multiple of the offsets' reach at once.
        let round = start & -(1 << target.scaled_offset_bits);
        let origin = if holds(start - round, size, target) { round } else { start };
        let shares = |&(_, own_calls, span): &(usize, u32, Span)| {
            own_calls == calls && span.base == base && holds(span.start.wrapping_sub(origin), span.size, target)
        };
        let mut sharers: Vec<_> =
            far[first..].iter_mut().take(MAX_SHARERS).filter(|each| each.as_ref().is_some_and(shares)).collect();
        // Alone, it does as well with its offset in a register.
        if sharers.len() < 2 {
            continue;
        }
        let mut add_before = |function: &mut Function, position: usize, base: Value, offset: i64| {
            let operands = [base, function.constant(ty, offset)];
            let at = function.insts[function.order[position]].at;
            let sum = function.insts.add(Inst::new(Op::Add, ty, &operands, at));
            insertions.push((position as u32, sum));
            sum
        };
        let anchor = add_before(function, position, pointer, origin);
        for (position, _, span) in sharers.iter_mut().filter_map(|each| each.take()) {
            // Even 0 is added, or the address would take the anchor apart again.
            let address = add_before(function, position, anchor, span.start.wrapping_sub(origin));
            let access = &mut function.insts[function.order[position]];
            access.args[usize::from(access.op == Op::Store)] = address;
        }
    }
    insertions.sort_by_key(|&(position, _)| position);
    if !insertions.is_empty() {
        body::insert(function, block, insertions.iter().copied());
    }
    !insertions.is_empty()
}
