//! Loads a number at once that the program puts together from neighbouring bytes, as portable code reads a file.

use super::insertions::{Insertions, Places};
use crate::ir::{BlockId, Function, Inst, Op, Type, Value};
use crate::tables::Tables;

const BYTE: u32 = u8::BITS;
const MAX_BYTES: usize = 8;
/// Enough for a chain of that many bytes with a shift and an extension at each. It bounds the search.
const MAX_NODES: u32 = 32;

/// Whether a `Shl` moves a loaded byte by whole bytes. Each such number has one.
#[inline]
pub(super) fn places_byte(function: &Function, shift: Value) -> bool {
    let [value, count, _] = function.insts[shift].args;
    let extended = &function.insts[value];
    function.as_const(count).is_some_and(|count| count % i64::from(BYTE) == 0)
        && extended.op == Op::Zext
        && is_loaded_byte(&function.insts[extended.args[0]])
}

fn is_loaded_byte(inst: &Inst) -> bool {
    inst.op == Op::Load && inst.ty == Type::I8 && !inst.volatile
}

/// The loads that make up a number.
struct Bytes {
    /// From the least significant.
    loads: [Option<Value>; MAX_BYTES],
    nodes: u32,
}

impl Bytes {
    /// Adds those of a value that stands `shift` bits up in the number. Bits from `limit` on are lost.
    fn gather(&mut self, function: &Function, value: Value, shift: u32, limit: u32) -> Option<()> {
        let inst = &function.insts[value];
        let limit = limit.min(shift + inst.ty.bits());
        let [a, b, _] = inst.args;
        self.nodes += 1;
        match inst.op {
            _ if self.nodes > MAX_NODES || shift + BYTE > limit => None,
            // No two bytes share a place, so a sum has no carries.
            Op::Or | Op::Add => {
                self.gather(function, b, shift, limit)?;
                self.gather(function, a, shift, limit)
            }
            Op::Shl => {
                let count = u8::try_from(function.as_const(b)?).ok().map(u32::from)?;
                count.is_multiple_of(BYTE).then(|| self.gather(function, a, shift + count, limit))?
            }
            Op::Zext => self.gather(function, a, shift, limit),
            _ if is_loaded_byte(inst) => self.loads[(shift / BYTE) as usize].replace(value).is_none().then_some(()),
            _ => None,
        }
    }
}

/// What the address of a load counts from, and how far.
fn base_and_offset(function: &Function, load: Value) -> (Value, i64) {
    let address = function.insts[load].args[0];
    let inst = &function.insts[address];
    match inst.op {
        Op::Add if let Some(offset) = function.as_const(inst.args[1]) => (inst.args[0], offset),
        _ => (address, 0),
    }
}

pub(super) fn join_loads(
    function: &mut Function,
    block: BlockId,
    places: &Places,
    target: &Tables,
    insertions: &mut Insertions,
) {
    if !target.unaligned_access || function.traits.strict_alignment {
        return;
    }
    // Backwards, so that a whole number comes before its parts.
    for position in function.blocks[block].insts.range().rev() {
        let root = function.order[position];
        let Inst { op, ty, at, .. } = function.insts[root];
        if matches!(op, Op::Or | Op::Add)
            && matches!(ty, Type::I16 | Type::I32 | Type::I64)
            && let Some(number) = load_at_once(function, root, places, target, insertions)
        {
            function.insts[root] = Inst::new(Op::Alias, ty, &[number], at);
        }
    }
}

/// Another way to the value of `root`, if that is two, four or eight neighbouring bytes in either order.
fn load_at_once(
    function: &mut Function,
    root: Value,
    places: &Places,
    target: &Tables,
    insertions: &mut Insertions,
) -> Option<Value> {
    let mut bytes = Bytes { loads: [None; MAX_BYTES], nodes: 0 };
    bytes.gather(function, root, 0, u64::BITS)?;
    let count = bytes.loads.iter().flatten().count();
    let ty = Type::int(BYTE * count as u32);
    if !count.is_power_of_two() || bytes.loads[..count].contains(&None) || target.home(ty).is_none() {
        return None;
    }
    let loads = bytes.loads.into_iter().flatten();
    let least = bytes.loads[0]?;
    let (base, start) = base_and_offset(function, least);
    let step = base_and_offset(function, bytes.loads[1]?).1.wrapping_sub(start);
    let is_in_line = |(index, load): (i64, Value)| {
        let (own, offset) = base_and_offset(function, load);
        let place = places.of(load);
        function.is_same(own, base)
            && offset == start.wrapping_add(index * step)
            && place.epoch == places.of(least).epoch
            && place.uses == 1
    };
    if !matches!(step, 1 | -1) || !(0..).zip(loads.clone()).all(is_in_line) {
        return None;
    }
    let is_least_first = target.machine.data_order.position(0, 1, ty.bytes()) == 0;
    let is_swapped = (step == 1) != is_least_first;
    let has = |op| target.legality.allows(op, ty, ty);
    if is_swapped && !(has(Op::Bswap) || ty == Type::I16 && has(Op::Rotl)) {
        return None;
    }
    let lowest = function.insts[if step == 1 { least } else { bytes.loads[count - 1]? }];
    let last = loads.max_by_key(|&load| places.of(load).position)?;
    let place = places.of(last);
    let at = function.insts[last].at;
    let mut number = insertions.add(function, place, Inst { ty, at, ..lowest });
    if is_swapped {
        number = insertions.add(function, place, Inst::new(Op::Bswap, ty, &[number], at));
    }
    let wanted = function.ty(root);
    if wanted != ty {
        number = insertions.add(function, place, Inst::new(Op::Zext, wanted, &[number], at));
    }
    Some(number)
}
