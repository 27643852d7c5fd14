//! The other forms of items, which are worked out when they are first wanted.

use super::item::{Halving, ItemId, Items, Naming, Seat};
use super::member::Borrowed;
use super::sort::HALF_SLOTS;
use crate::encoding::Piece;
use crate::operand::Operand;
use rustc_hash::FxHashMap;

/// What stands for an item in a word of two.
#[derive(Clone, Copy)]
pub(super) struct Half {
    pub seat: Seat,
    pub word: u64,
    /// Those of its encoding.
    pub fixed_bits: u64,
    /// As the first half and as the second, a bit for each pairing that may take it. The top bit is for all further.
    pub pairings: [u32; 2],
}

#[derive(Default)]
pub(super) struct Derived {
    halves: Vec<Half>,
    fusions: FxHashMap<[ItemId; 2], Option<ItemId>>,
    only_if_near: FxHashMap<[ItemId; 2], bool>,
    at_distances: FxHashMap<(ItemId, usize), Option<ItemId>>,
}

impl Derived {
    pub fn clear(&mut self) {
        self.halves.clear();
        self.fusions.clear();
        self.only_if_near.clear();
        self.at_distances.clear();
    }

    #[inline]
    pub fn half(&mut self, items: &mut Items<'_>, id: ItemId) -> Option<Half> {
        if let Halving::Untried = items[id].halving {
            self.try_halving(items, id);
        }
        if let Halving::Found(index) = items[id].halving { Some(self.halves[index as usize]) } else { None }
    }

    fn try_halving(&mut self, items: &mut Items<'_>, id: ItemId) {
        items[id].halving = match substitute(items, [id], items[id].naming) {
            Some(half) => {
                self.halves.push(describe(items, half));
                Halving::Found(self.halves.len() as u32 - 1)
            }
            None => Halving::Never,
        };
    }

    /// What stands for two items, the last of which alone may be extended.
    pub fn fusion(&mut self, items: &mut Items<'_>, [first, last]: [ItemId; 2]) -> Option<ItemId> {
        *self.fusions.entry([first, last]).or_insert_with(|| {
            let naming = match (items[first].naming, items[last].naming) {
                (Naming::Nothing, only) | (only, Naming::Nothing) => only,
                (Naming::Own, Naming::Own) => Naming::Own,
                // An item takes the name of one member.
                _ => return None,
            };
            substitute(items, [first, last], naming)
        })
    }

    /// An assembler that fuses these two before it knows the distance of the last must then extend them.
    pub fn fuses_only_if_near(&mut self, items: &mut Items<'_>, [first, last]: [ItemId; 2]) -> bool {
        *self.only_if_near.entry([first, last]).or_insert_with(|| {
            let is_branch = items.member(last).operands.iter().any(|operand| matches!(operand, Operand::Label(..)));
            let is_extended = |items: &mut Items<'_>, member: Borrowed<'_>| {
                items.add(member, false).is_none_or(|id| items[id].seat.words > 1)
            };
            let near = |operand| if let Operand::Label(to, _) = operand { Operand::Label(to, 0) } else { operand };
            is_branch
                && items.any_substitute([first, last], |items, far| {
                    let nearby = || far.with(far.operands.iter().copied().map(near).collect::<Vec<_>>());
                    is_extended(items, far) && !is_extended(items, nearby().borrowed())
                })
        })
    }

    /// An item that is forwarded to, with so many members between it and its producer.
    pub fn at_distance(&mut self, items: &mut Items<'_>, id: ItemId, between: usize) -> Option<ItemId> {
        *self.at_distances.entry((id, between)).or_insert_with(|| {
            let mut member = items.member(id).owned();
            let index = items.machine.instruction(member.opcode).reading.membership.forwarded?;
            member.operands[usize::from(index)] = Operand::Imm(between as i64 + 1);
            items.add(member.borrowed(), items[id].naming != Naming::Own)
        })
    }
}

/// The first item that stands for some others, and has as many words as the last of those.
fn substitute<const COUNT: usize>(items: &mut Items<'_>, ids: [ItemId; COUNT], naming: Naming) -> Option<ItemId> {
    let words = items[ids[COUNT - 1]].seat.words;
    let mut found = None;
    items.any_substitute(ids, |items, member| {
        found = items.add(member, naming != Naming::Own).filter(|&id| items[id].seat.words == words);
        found.is_some()
    });
    found
}

fn describe(items: &Items<'_>, id: ItemId) -> Half {
    let item = &items[id];
    let mut pairings = [0; 2];
    for (place, set) in pairings.iter_mut().enumerate() {
        // The word has room for the extenders and the fixups of its first half alone.
        let may_be_there = items.sorts.issue(item.seat.sort).slots & HALF_SLOTS[place] != 0
            && (place == 0 || item.seat.words == 1 && !item.has_fixups());
        for (index, pairing) in (0..).zip(items.bundling.pairings) {
            let (bits, group) = pairing.halves[place];
            let is_of_group = group & !item.word == 0 && item.word & !(group | bits.extract(u64::MAX)) == 0;
            *set |= u32::from(may_be_there && is_of_group) << (u32::BITS - 1).min(index);
        }
    }
    let fixed_bits = fixed_bits(items.machine.instruction(item.opcode()).encoding);
    Half { seat: item.seat, word: item.word, fixed_bits, pairings }
}

/// The fixed bits of the last word of an encoding.
fn fixed_bits(pieces: &[Piece<'_>]) -> u64 {
    match pieces.last() {
        Some(Piece::Word(_, fixed, _)) => *fixed,
        Some(Piece::OneOf([first, ..])) => fixed_bits(first.2),
        _ => 0,
    }
}
