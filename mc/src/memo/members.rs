//! The members of packets that have been encoded before, which the maker of packets shares with layout.

use super::key::Key;
use super::steady::Zones;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tablesmith_isa::encoding::Code;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::packing::{Few, ItemId, Member, Naming, Packer};
use tablesmith_isa::template::Opcode;

/// So many take about ten megabytes. SQLite has a few more, and over half of them come only once.
const MAX_KEPT: usize = 1 << 16;

pub struct Members {
    pub packer: Packer<'static>,
    /// The registers of each packet are checked, which its maker has seen to.
    pub verifies: bool,
    /// The members of the packets that the maker will append, in order. Only their symbols may have changed by then.
    announced: Vec<ItemId>,
    /// How many of those have come.
    arrived: usize,
    ids: FxHashMap<Key, Option<ItemId>>,
    zones: Zones,
}

/// The first symbol or label.
#[inline]
pub fn name_among<T: Copy + Into<Operand>>(operands: &[T]) -> Option<Operand> {
    operands.iter().map(|&each| each.into()).find(|each| matches!(each, Operand::Symbol(..) | Operand::Label(..)))
}

/// The operands as `isa` has them, with their labels so much further away.
pub fn at_distance<T: Copy + Into<Operand>>(operands: &[T], further: i64) -> SmallVec<[Operand; 8]> {
    let mut all = SmallVec::new();
    for &operand in operands {
        all.push(match operand.into() {
            Operand::Label(label, distance) => Operand::Label(label, distance + further),
            other => other,
        });
    }
    all
}

impl Members {
    pub fn new(machine: &'static Machine<'static>) -> Self {
        let bundling = machine.language.bundling.expect("a target that forms bundles keeps its language");
        Self {
            packer: Packer::new(machine, bundling),
            verifies: false,
            announced: Vec::new(),
            arrived: 0,
            ids: FxHashMap::default(),
            zones: Zones::new(machine),
        }
    }

    /// Gets ready for another stream. If it has grown large it forgets all, and says that all ids are void.
    pub fn restart(&mut self) -> bool {
        self.announced.clear();
        self.arrived = 0;
        let is_large = self.packer.item_count().max(self.ids.len()) > MAX_KEPT;
        if is_large {
            self.packer.forget();
            self.ids.clear();
        }
        is_large
    }

    /// Instructions with the same key are packed alike, and have the same variants. A label is taken to be `further`
    /// away than its operand says.
    #[inline(always)]
    pub fn key<T: Copy + Into<Operand>>(&mut self, opcode: Opcode, operands: &[T], further: i64) -> Option<Key> {
        Key::with_label(opcode, operands, |distance| Some(self.zones.of(distance + further)? as i64))
    }

    /// Whether every packet is the same with one distance of a branch as with another.
    pub(crate) fn are_alike(&mut self, a: i64, b: i64) -> bool {
        self.zones.of(a).is_some_and(|zone| self.zones.of(b) == Some(zone))
    }

    /// `None` if no packet can hold it.
    #[inline]
    pub fn find<T: Copy + Into<Operand>>(&mut self, opcode: Opcode, operands: &[T], further: i64) -> Option<ItemId> {
        let key = self.key(opcode, operands, further);
        match key.and_then(|key| self.ids.get(&key)) {
            Some(&id) => id,
            None => self.learn(key, opcode, operands, further),
        }
    }

    #[inline(never)]
    fn learn<T: Copy + Into<Operand>>(
        &mut self,
        key: Option<Key>,
        opcode: Opcode,
        operands: &[T],
        further: i64,
    ) -> Option<ItemId> {
        let id = self.packer.add(Member::as_encoded(self.packer.machine(), opcode, &at_distance(operands, further)));
        if let Some(key) = key {
            self.ids.insert(key, id);
        }
        id
    }

    /// Says what the next member of a packet will be, which spares a search for it then.
    #[inline]
    pub fn announce(&mut self, id: ItemId) {
        self.announced.push(id);
    }

    /// Whether an item is good wherever its packet lies, and whatever has become of its symbol.
    #[inline]
    fn is_settled(&self, id: ItemId) -> bool {
        matches!(self.packer.item(id).naming, Naming::Nothing | Naming::AnySymbol)
    }

    /// The item of the next member, unless layout must find that.
    #[inline]
    pub(crate) fn take(&mut self, opcode: Opcode) -> Option<ItemId> {
        let id = *self.announced.get(self.arrived)?;
        self.arrived += 1;
        assert_eq!(self.packer.item(id).opcode(), opcode, "members come as they are announced");
        self.is_settled(id).then_some(id)
    }

    /// Appends the words of the next packet, which has so many members, unless they depend on layout.
    #[inline]
    pub(crate) fn append_next(
        &mut self,
        count: usize,
        name_of: &dyn Fn(usize) -> Option<Operand>,
        code: &mut Code<'static>,
    ) -> bool {
        let mut ids = Few::default();
        let Some(next) = self.announced.get(self.arrived..self.arrived + count) else { return false };
        let is_appended =
            next.iter().all(|&id| self.is_settled(id) && ids.push(id).is_some()) && self.append(&ids, name_of, code);
        self.arrived += if is_appended { count } else { 0 };
        is_appended
    }

    /// Appends the words of a packet. If its members do not fit, it appends nothing and says so.
    #[inline]
    pub(crate) fn append(
        &mut self,
        ids: &[ItemId],
        name_of: &dyn Fn(usize) -> Option<Operand>,
        code: &mut Code<'static>,
    ) -> bool {
        (!self.verifies || self.packer.has_right_registers(ids)) && self.packer.append(ids, name_of, code)
    }
}
