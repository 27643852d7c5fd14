//! The members of packets that have been encoded before, which the maker of packets shares with layout.

use super::key::Key;
use super::steady::Zones;
use crate::id::IdVec;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use tablesmith_isa::encoding::Code;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::packing::{Few, Item, Member, Packer, Seat};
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
    /// The registers of each packet are checked, which its maker has seen to.
    pub verifies: bool,
    /// What the maker expects the members of its packets to be, in order. A right guess spares a search.
    pub expected: VecDeque<MemberId>,
    items: IdVec<MemberId, Item<'static>>,
    ids: FxHashMap<Key, Option<MemberId>>,
    zones: Zones,
}

impl Members {
    pub fn new(machine: &'static Machine<'static>) -> Self {
        let bundling = machine.language.bundling.expect("a target that forms bundles keeps its language");
        let packer = Packer::new(machine, bundling);
        Self {
            packer,
            verifies: false,
            expected: VecDeque::new(),
            items: IdVec::default(),
            ids: FxHashMap::default(),
            zones: Zones::new(machine),
        }
    }

    /// Forgets all, if it has grown large. It says whether it has, and so whether all ids are void.
    pub fn forget_if_large(&mut self) -> bool {
        let is_large = self.items.len().max(self.ids.len()) > MAX_KEPT;
        if is_large {
            self.items.clear();
            self.ids.clear();
            self.expected.clear();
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

    /// The same for the next member of a packet. One with a label is left to layout, which knows its distance.
    #[inline]
    pub(crate) fn next<T: Copy + Into<Operand>>(&mut self, opcode: Opcode, operands: &[T]) -> Option<Known> {
        let id = self.expected.pop_front()?;
        let expected = Seat::new(&self.items[id], None).unnamed();
        let mut name = None;
        let is_same = |(&own, &given): (&Operand, &T)| match (own, given.into()) {
            (Operand::Symbol(..), symbol @ Operand::Symbol(..)) => name.replace(symbol).is_none(),
            (_, Operand::Label(..)) => false,
            (own, given) => own == given,
        };
        let is_right = expected.opcode == opcode && expected.operands.iter().zip(operands).all(is_same);
        is_right.then_some(Known { id, name })
    }

    /// Appends the words of a packet. If its members do not fit, it appends nothing and says so.
    pub(crate) fn append(&self, members: &[Known], code: &mut Code<'static>) -> bool {
        let seats = Few::of(members.iter().map(|known| self.seat(known)));
        seats.as_deref().is_some_and(|seats| {
            (!self.verifies || self.packer.has_right_registers(seats)) && self.packer.append(seats, code)
        })
    }

    #[inline]
    pub fn seat<'s>(&'s self, known: &'s Known) -> Seat<'s, 'static> {
        Seat::new(&self.items[known.id], known.name.as_ref())
    }
}
