//! Puts two loads or two stores of neighbouring bytes next to each other, where frame lowering makes a pair of them.
//!
//! The later load moves up, or the earlier store down.

use super::anchors::is_far;
use crate::ir::span::Span;
use crate::ir::{BlockId, Function, Op, Type, Value};
use crate::tables::Tables;

/// How many accesses back a partner is looked for.
const WINDOW: usize = 6;
/// How many instructions one may pass. Its value takes a register all that way.
const MAX_DISTANCE: usize = 24;
/// Processors seldom pair narrower accesses.
pub(super) const MIN_PAIRED_BYTES: i64 = 4;

#[derive(Clone, Copy)]
struct Access {
    value: Value,
    op: Op,
    /// `VOID` once it has a partner.
    ty: Type,
    span: Span,
}

/// Also says whether some offsets are far enough for an anchor.
pub(super) fn gather(function: &mut Function, block: BlockId, target: &Tables) -> bool {
    // The latest accesses in their order, with no other effect among them.
    let mut recent = smallvec::SmallVec::<[Access; WINDOW + 1]>::new();
    let mut far = 0;
    let mut positions = function.blocks[block].insts.range();
    while let Some(position) = positions.next() {
        let value = function.order[position];
        let inst = &function.insts[value];
        if inst.op < Op::Load {
            continue;
        } else if inst.op > Op::Store || inst.volatile {
            recent.clear();
            continue;
        }
        let ty = if inst.op == Op::Load { inst.ty } else { function.ty(inst.args[0]) };
        let mut own = Access { value, op: inst.op, ty, span: Span::of(function, inst) };
        far += u32::from(is_far(&own.span, target));
        let partner = if target.habits.pairs_accesses { partner(&recent, &own) } else { None };
        let start = (function.blocks[block].insts.start as usize).max(position.saturating_sub(MAX_DISTANCE));
        let place_of =
            |index: usize| function.order[start..position].iter().rposition(|&each| each == recent[index].value);
        match partner.and_then(|index| Some((index, start + place_of(index)?))) {
            Some((index, earlier)) => {
                own.ty = Type::VOID;
                recent[index].ty = Type::VOID;
                if own.op == Op::Store {
                    function.order[earlier..position].rotate_left(1);
                    recent[index..].rotate_left(1);
                    recent.push(own);
                } else {
                    positions.start = raise_load(function, position, earlier);
                    recent.insert(index + 1, own);
                }
            }
            None => recent.push(own),
        }
        if recent.len() > WINDOW {
            recent.remove(0);
        }
    }
    far > 1
}

/// The place of the access that one can be brought together with.
#[inline]
fn partner(recent: &[Access], own: &Access) -> Option<usize> {
    if own.span.size < MIN_PAIRED_BYTES {
        return None;
    }
    for (index, other) in recent.iter().enumerate().rev() {
        let is_same_base = other.span.base == own.span.base;
        // A load passes no store, and a store only what surely has other bytes.
        if if own.op == Op::Load { other.op == Op::Store } else { !is_same_base } {
            return None;
        }
        let is_next = other.span.start.abs_diff(own.span.start) == own.span.size as u64;
        if is_same_base && is_next && other.op == own.op && other.ty == own.ty {
            let mut passed = recent[index + 1..].iter();
            return (own.op == Op::Load || passed.all(|each| each.span.is_apart_from(&other.span))).then_some(index);
        }
    }
    None
}

/// The position after a load, and after an extension that follows and will be one instruction with it.
fn end_of_load(function: &Function, position: usize) -> usize {
    let next = &function.insts[function.order[position + 1]];
    position + 1 + usize::from(next.op == Op::Sext && next.args[0] == function.order[position])
}

/// Moves a load with its address to just after an earlier one. Gives the first position that has not changed.
fn raise_load(function: &mut Function, position: usize, earlier: usize) -> usize {
    let address = function.insts[function.order[position]].args[0];
    let end = end_of_load(function, position);
    let mut to = end_of_load(function, earlier);
    // It adds a constant to the base that both have.
    if let Some(distance) = function.order[to..position].iter().position(|&each| each == address) {
        function.order[to..=to + distance].rotate_right(1);
        to += 1;
    }
    function.order[to..end].rotate_right(end - position);
    end
}
