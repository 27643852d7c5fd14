//! Plans the checks of a block's accesses. One serves all that are at known distances from each other.

use crate::arena::{PAGE, Slot};
use crate::code::Block;
use crate::step::{Input, Step};
use rustc_hash::FxHashMap;
use std::ops::Range;
use tablesmith_backend::tables::Op;
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::meaning::{Kind, NodeId};

/// So far from the first access may the others of a check start. All then lie in two pages, as the tables need.
const MAX_DISTANCE: u64 = PAGE / 4;

/// A value, as an unknown one of some number plus a constant. The number 0 stands for the value 0.
#[derive(Clone, Copy)]
struct Sum {
    root: usize,
    offset: i64,
}

/// The first access of a check.
struct Leader {
    address: Sum,
    is_store: bool,
    index: usize,
}

#[derive(Default)]
struct Sums {
    of_slots: FxHashMap<Slot, Sum>,
    roots: usize,
}

impl Sums {
    fn of(&mut self, step: &Step, id: NodeId) -> Option<Sum> {
        match (step[id].kind, step[id].operands()) {
            (Kind::Constant(value), _) => Some(Sum { root: 0, offset: value as i64 }),
            (Kind::Int(op @ (Op::Add | Op::Sub)), &[base, number]) => {
                let number = Int::new(step[id].bits(), step.constant(number)?.into()).signed() as i64;
                let Sum { root, offset } = self.of(step, base)?;
                Some(Sum {
                    root,
                    offset: offset.wrapping_add(if op == Op::Add { number } else { number.wrapping_neg() }),
                })
            }
            _ => {
                let Input::Slot(slot) = step.input(id)? else { return None };
                self.roots += 1;
                Some(*self.of_slots.entry(slot).or_insert(Sum { root: self.roots, offset: 0 }))
            }
        }
    }

    fn pass(&mut self, step: &Step) {
        let sums: Vec<_> = step.sets.iter().map(|&(slot, value)| (slot, self.of(step, value))).collect();
        for (slot, sum) in sums {
            match sum {
                Some(sum) => self.of_slots.insert(slot, sum),
                None => self.of_slots.remove(&slot),
            };
        }
    }
}

/// For each access, the bytes to check before it, counted from its own address, unless an earlier check has them.
///
/// They are in the order of the steps. A step's loads are in that of its nodes, and its stores follow them.
pub(super) fn plan(block: &Block) -> Vec<Option<Range<i64>>> {
    let mut checks = Vec::<Option<Range<i64>>>::new();
    let mut leaders = Vec::<Leader>::new();
    let mut sums = Sums::default();
    for step in &block.steps {
        let loads = step.ids().filter_map(|id| match step.input(id)? {
            Input::Load { address, guard } => Some((id, address, guard, false)),
            Input::Slot(_) => None,
        });
        let stores = step.stores.iter().map(|store| (store.value, store.address, store.guard, true));
        for (value, address, guard, is_store) in loads.chain(stores) {
            let size = i64::from(step[value].bits() / 8);
            let address = sums.of(step, address).filter(|_| step.is_certain(guard));
            let distance_from = |leader: &Leader| {
                let address = address.filter(|own| own.root == leader.address.root && is_store == leader.is_store)?;
                let distance = address.offset.wrapping_sub(leader.address.offset);
                (distance.unsigned_abs() <= MAX_DISTANCE).then_some((leader.index, distance))
            };
            if let Some((index, distance)) = leaders.iter().find_map(distance_from)
                && let Some(range) = &mut checks[index]
            {
                *range = range.start.min(distance)..range.end.max(distance + size);
                checks.push(None);
            } else {
                leaders.extend(address.map(|address| Leader { address, is_store, index: checks.len() }));
                checks.push(Some(0..size));
            }
        }
        sums.pass(step);
    }
    checks
}
