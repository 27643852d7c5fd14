//! Members that are encoded.

use super::member::{Borrowed, Member, is_name};
use super::rules::Links;
use super::sort::{Sort, Sorts};
use super::substitute::{MAX_OPERANDS, Substitutes};
use super::variant::Test;
use crate::bundle::{Bundling, MAX_WORDS};
use crate::encoding::{Code, Fixup};
use crate::machine::Machine;
use crate::operand::Operand;
use crate::template::Opcode;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ItemId(pub(super) u32);

/// Which symbols and labels an item serves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Naming {
    /// It has none.
    Nothing,
    /// It has one, in whose place any other may stand.
    AnySymbol,
    /// The same, if the distance is as good as its own to every encoding.
    AnyLabel,
    /// Only those that it has.
    Own,
}

/// An item in a bundle, with what is asked of it the most. It fills one word.
#[derive(Clone, Copy, Default)]
pub struct Seat {
    pub item: ItemId,
    pub(super) sort: Sort,
    /// Its own, and those that extend it.
    pub words: u8,
    /// The bits below, and under them the index of the member whose symbol or label it takes.
    marks: u8,
}

impl Seat {
    const NAMER: u8 = MAX_WORDS as u8 - 1;
    const IS_FORWARDED_TO: u8 = MAX_WORDS as u8;
    const MAY_FUSE: u8 = Self::IS_FORWARDED_TO << 1;
    const MAY_HALVE: u8 = Self::MAY_FUSE << 1;

    #[inline(always)]
    pub(super) fn is_forwarded_to(self) -> bool {
        self.marks & Self::IS_FORWARDED_TO != 0
    }

    /// Whether some instruction may stand for another and it.
    #[inline(always)]
    pub(super) fn may_fuse(self) -> bool {
        self.marks & Self::MAY_FUSE != 0
    }

    /// Whether some instruction may stand for it alone.
    #[inline(always)]
    pub(super) fn may_halve(self) -> bool {
        self.marks & Self::MAY_HALVE != 0
    }

    /// The index of the member whose symbol or label it takes.
    #[inline(always)]
    pub(super) fn namer(self) -> u8 {
        self.marks & Self::NAMER
    }

    #[inline(always)]
    pub(super) fn named_by(self, index: u8) -> Self {
        Self { marks: self.marks & !Self::NAMER | index, ..self }
    }

    #[inline(always)]
    pub(super) fn sorted(self, sort: Sort) -> Self {
        Self { sort, ..self }
    }
}

#[inline]
pub(super) fn words(seats: &[Seat]) -> usize {
    seats.iter().map(|seat| usize::from(seat.words)).sum()
}

/// Whether an item has a half.
#[derive(Clone, Copy)]
pub(super) enum Halving {
    Untried,
    Never,
    /// With the index of that among all halves.
    Found(u32),
}

/// All that packing needs of a member.
pub struct Item {
    pub seat: Seat,
    pub naming: Naming,
    pub(super) word: u64,
    pub(super) links: Links,
    pub(super) halving: Halving,
    /// Where its runs start in the pools of [`Items`].
    member: Member<u32>,
    first_extender: u32,
    first_fixup: u32,
    operand_count: u8,
    fixup_count: u8,
}

impl Item {
    #[inline]
    pub fn opcode(&self) -> Opcode {
        self.member.opcode
    }

    #[inline]
    pub fn guard(&self) -> Option<Test> {
        self.links.guard
    }

    #[inline]
    pub(super) fn has_fixups(&self) -> bool {
        self.fixup_count != 0
    }
}

pub(super) struct Items<'a> {
    pub machine: &'a Machine<'a>,
    pub bundling: &'a Bundling<'a>,
    pub substitutes: Substitutes<'a>,
    pub sorts: Sorts<'a>,
    all: Vec<Item>,
    operands: Vec<Operand>,
    extenders: Vec<u64>,
    /// Each with whether it counts from the start of its bundle.
    fixups: Vec<(Fixup<'a>, bool)>,
    scratch: Code<'a>,
}

impl<'a> Items<'a> {
    pub fn new(machine: &'a Machine<'a>, bundling: &'a Bundling<'a>) -> Self {
        Self {
            machine,
            bundling,
            substitutes: Substitutes::new(machine),
            sorts: Sorts::new(bundling),
            all: Vec::new(),
            operands: Vec::new(),
            extenders: Vec::new(),
            fixups: Vec::new(),
            scratch: Code::default(),
        }
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn clear(&mut self) {
        self.all.clear();
        self.operands.clear();
        self.extenders.clear();
        self.fixups.clear();
    }

    #[inline]
    pub fn word_size(&self) -> usize {
        self.machine.object.instruction_alignment as usize
    }

    /// `None` if no bundle can hold it: its bytes must be one word, after any that extend it. If it `is_general`, it
    /// serves other symbols or labels too.
    pub fn add(&mut self, member: Borrowed<'_>, is_general: bool) -> Option<ItemId> {
        member.write(self.machine, &mut self.scratch)?;
        let size = self.word_size();
        let read = |word: &[u8]| self.machine.instruction_order.read(word);
        let Code { bytes, fixups, .. } = &self.scratch;
        let (extending, own) = bytes.split_at(bytes.len().checked_sub(size)?);
        let word = read(own);
        let sort = self.sorts.of(word).filter(|&sort| self.sorts.issue(sort).slots != 0)?;
        let first_extender = self.extenders.len();
        for bytes in extending.chunks(size) {
            let extender = read(bytes);
            (bytes.len() == size && self.sorts.extends(extender)).then_some(())?;
            self.extenders.push(extender);
        }
        let links = Links::of(self.machine, member);
        let mark = |is_set: bool, bit: u8| if is_set { bit } else { 0 };
        let seat = Seat {
            item: ItemId(self.all.len() as u32),
            sort,
            words: u8::try_from(self.extenders.len() - first_extender + 1).ok()?,
            marks: mark(links.forwarded.is_some(), Seat::IS_FORWARDED_TO)
                | mark(self.substitutes.may_fuse(member.opcode), Seat::MAY_FUSE)
                | mark(self.substitutes.may_halve(member.opcode), Seat::MAY_HALVE),
        };
        self.all.push(Item {
            seat,
            naming: naming(member.operands, is_general),
            word,
            links,
            halving: if seat.may_halve() { Halving::Untried } else { Halving::Never },
            member: member.with(self.operands.len() as u32),
            first_extender: first_extender as u32,
            first_fixup: self.fixups.len() as u32,
            operand_count: u8::try_from(member.operands.len()).ok()?,
            fixup_count: u8::try_from(fixups.len()).ok()?,
        });
        self.operands.extend_from_slice(member.operands);
        for fixup in fixups {
            self.fixups.push((*fixup, self.bundling.counts_from_start(fixup.relocation)));
        }
        Some(seat.item)
    }

    /// Whether some member that stands for just these items is wanted. An encoding may yet refuse it.
    pub fn any_substitute<const COUNT: usize>(
        &mut self,
        ids: [ItemId; COUNT],
        mut is_wanted: impl FnMut(&mut Self, Borrowed<'_>) -> bool,
    ) -> bool {
        let mut room = [Operand::None; MAX_OPERANDS];
        let mut tried = 0;
        let last = self[ids[COUNT - 1]].member;
        while let Some((opcode, count)) = self.substitutes.next(&ids.map(|id| self.member(id)), &mut tried, &mut room) {
            if is_wanted(self, Member { opcode, ..last.with(&room[..count]) }) {
                return true;
            }
        }
        false
    }

    #[inline]
    pub fn member(&self, id: ItemId) -> Borrowed<'_> {
        let item = &self[id];
        item.member.with(&self.operands[item.member.operands as usize..][..item.operand_count.into()])
    }

    /// The words that come before an item's own.
    #[inline]
    pub fn extenders(&self, item: &Item) -> &[u64] {
        &self.extenders[item.first_extender as usize..][..usize::from(item.seat.words) - 1]
    }

    #[inline]
    pub fn fixups(&self, item: &Item) -> &[(Fixup<'a>, bool)] {
        &self.fixups[item.first_fixup as usize..][..item.fixup_count.into()]
    }
}

fn naming(operands: &[Operand], is_general: bool) -> Naming {
    let mut names = operands.iter().filter(|operand| is_name(operand));
    match names.next() {
        None => Naming::Nothing,
        Some(_) if !is_general || names.next().is_some() => Naming::Own,
        Some(Operand::Label(..)) => Naming::AnyLabel,
        Some(_) => Naming::AnySymbol,
    }
}

impl std::ops::Index<ItemId> for Items<'_> {
    type Output = Item;

    #[inline]
    fn index(&self, id: ItemId) -> &Item {
        &self.all[id.0 as usize]
    }
}

impl std::ops::IndexMut<ItemId> for Items<'_> {
    #[inline]
    fn index_mut(&mut self, id: ItemId) -> &mut Item {
        &mut self.all[id.0 as usize]
    }
}
