//! The members of packets that have been encoded before, which the maker of packets shares with layout.

use super::key::Key;
use super::steady::Zones;
use crate::id::IdVec;
use rustc_hash::FxHashMap;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::packing::{Item, Member, Packer, Seat};
use tablesmith_isa::template::Opcode;

crate::ids! {
    pub MemberId;
}

/// More than so many take megabytes, and most of them never come again.
const MAX_KEPT: usize = 1 << 14;

/// A member, as one that was met before with perhaps another symbol or label.
#[derive(Clone, Copy)]
pub struct Known {
    pub id: MemberId,
    name: Option<Operand>,
}

impl Known {
    /// One that names what some operands do. Those have a [`Key`].
    #[inline]
    pub fn naming(id: MemberId, operands: &[Operand]) -> Self {
        Self {
            id,
            name: operands.iter().copied().find(|each| matches!(each, Operand::Symbol(..) | Operand::Label(..))),
        }
    }
}

pub struct Members {
    pub packer: Packer<'static>,
    items: IdVec<MemberId, Item<'static>>,
    ids: FxHashMap<Key, Option<MemberId>>,
    zones: Zones,
}

impl Members {
    pub fn new(machine: &'static Machine<'static>) -> Self {
        let bundling = machine.language.bundling.expect("a target that forms bundles keeps its language");
        let packer = Packer::new(machine, bundling);
        Self { packer, items: IdVec::default(), ids: FxHashMap::default(), zones: Zones::new(machine) }
    }

    /// Forgets all, if it has grown large. It says whether it has, and so whether all ids are void.
    pub fn forget_if_large(&mut self) -> bool {
        let is_large = self.items.len().max(self.ids.len()) > MAX_KEPT;
        if is_large {
            self.items.clear();
            self.ids.clear();
        }
        is_large
    }

    /// Instructions with the same key are packed alike, and have the same variants.
    #[inline]
    pub fn key(&mut self, opcode: Opcode, operands: &[Operand]) -> Option<Key> {
        Key::with_label(opcode, operands, |distance| Some(self.zones.of(distance)? as i64))
    }

    /// Whether every packet is the same with one distance of a branch as with another.
    pub(crate) fn are_alike(&mut self, a: i64, b: i64) -> bool {
        self.zones.of(a).is_some_and(|zone| self.zones.of(b) == Some(zone))
    }

    /// `None` if no packet can hold it.
    pub fn find(&mut self, opcode: Opcode, operands: &[Operand]) -> Option<Known> {
        let key = self.key(opcode, operands);
        let mut add = || {
            let member = Member::as_encoded(self.packer.machine(), opcode, operands.to_vec(), 0);
            Some(self.items.add(self.packer.item(member)?))
        };
        match key {
            Some(key) => Some(Known::naming((*self.ids.entry(key).or_insert_with(add))?, operands)),
            None => Some(Known { id: add()?, name: None }),
        }
    }

    #[inline]
    pub fn seat<'s>(&'s self, known: &'s Known) -> Seat<'s, 'static> {
        Seat::new(&self.items[known.id], known.name.as_ref())
    }
}
