//! What an assembler and a compiler ask about bundles.

use super::derived::Derived;
use super::few::Few;
use super::item::{Item, ItemId, Items, Seat, words};
use super::member::{Borrowed, Member, Refusal};
use super::rules::{check_company, check_registers};
use super::seating::{Seatings, issues};
use super::writer::{Fixups, Output, Writer, may_fuse};
use crate::bundle::{BundleSuffix, Bundling, Issue, MAX_WORDS};
use crate::encoding::{Code, Fixup};
use crate::machine::Machine;
use crate::operand::Operand;

pub struct Packer<'a> {
    items: Items<'a>,
    derived: Derived,
    seatings: Seatings,
}

/// A bundle as it is written.
#[derive(Default)]
pub struct Packed<'a> {
    pub bytes: Vec<u8>,
    /// The instructions that have fixups. A label or a distance among those counts from the start of the bundle.
    pub unfinished: Vec<(Member, Vec<Fixup<'a>>)>,
}

impl<'a> Packer<'a> {
    pub fn new(machine: &'a Machine<'a>, bundling: &'a Bundling<'a>) -> Self {
        Self { items: Items::new(machine, bundling), derived: Derived::default(), seatings: Seatings::default() }
    }

    #[inline]
    pub fn machine(&self) -> &'a Machine<'a> {
        self.items.machine
    }

    /// Makes every [`ItemId`] void.
    pub fn forget(&mut self) {
        self.items.clear();
        self.derived.clear();
    }

    #[inline]
    fn writer<'w>(&'w mut self, suffix: &'w BundleSuffix<'_>, output: Option<Output<'w, 'a>>) -> Writer<'w, 'a> {
        Writer { items: &mut self.items, derived: &mut self.derived, seatings: &mut self.seatings, suffix, output }
    }
}

// For an assembler, whose members may be anything.
impl<'a> Packer<'a> {
    /// `suffix` is what all of the bundle's say together. It [forgets](Self::forget) all items.
    pub fn pack(&mut self, members: &[Member], suffix: &BundleSuffix<'_>) -> Result<Packed<'a>, Refusal> {
        if members.len() > MAX_WORDS {
            return Err(Refusal::TooLong);
        }
        check_registers(self.machine(), self.items.bundling, members)?;
        self.forget();
        let seats = self.seats(members)?;
        let source = |index: usize| self.items.member(seats[index].item).source;
        check_company(self.items.bundling, &issues(&self.items, &seats), suffix).map_err(|refusal| match refusal {
            Refusal::Alone(index) => Refusal::Alone(source(index)),
            Refusal::Excluded(index) => Refusal::Excluded(source(index)),
            Refusal::ExcludedBySuffix(index) => Refusal::ExcludedBySuffix(source(index)),
            other => other,
        })?;
        let mut code = Code::default();
        let mut unfinished = Vec::new();
        let mut writer = self.writer(suffix, Some(Output { code: &mut code, fixups: Fixups::Apart(&mut unfinished) }));
        let seating = writer.seating(&seats);
        writer.fuse(&seats, &seating)?;
        Ok(Packed { bytes: code.bytes, unfinished })
    }

    /// The bundle of one member, whose encoding is taken as it is.
    pub fn alone(&mut self, member: &Member) -> Result<Packed<'a>, Refusal> {
        let machine = self.machine();
        check_registers(machine, self.items.bundling, std::slice::from_ref(member))?;
        let mut is_extender = |bytes: &[u8]| {
            bytes.len() == self.items.word_size() && self.items.sorts.extends(machine.instruction_order.read(bytes))
        };
        let code = member.encode(machine).filter(|code| !is_extender(&code.bytes));
        let Code { bytes, fixups, .. } = code.ok_or(Refusal::NoPlace(member.source))?;
        Ok(Packed { bytes, unfinished: if fixups.is_empty() { Vec::new() } else { vec![(member.clone(), fixups)] } })
    }

    fn seats(&mut self, members: &[Member]) -> Result<Few<Seat>, Refusal> {
        let mut seats = Few::default();
        let mut members = members.iter();
        while let Some(member) = members.next() {
            let id = self.items.add(member.borrowed(), false).or_else(|| self.extended(member, members.next()?));
            let id = id.ok_or(Refusal::NoPlace(member.source))?;
            seats.push(self.items[id].seat).ok_or(Refusal::TooLong)?;
        }
        Ok(seats)
    }

    /// Text may have an extending word as a member before the one that it extends.
    fn extended(&mut self, extender: &Member, next: &Member) -> Option<ItemId> {
        let machine = self.machine();
        let stated = machine.instruction_order.read(extender.encode(machine)?.bytes.get(..self.items.word_size())?);
        let id = self.items.add(Member { is_long: true, ..next.borrowed() }, false)?;
        let item = &self.items[id];
        let agrees = *self.items.extenders(item).first()? == stated || item.has_fixups();
        (agrees && self.items.sorts.extends(stated)).then_some(id)
    }
}

// For a compiler, which keeps the ids of its members, uses no suffix, and sees to the registers by itself.
impl<'a> Packer<'a> {
    /// `None` if no bundle can hold it.
    pub fn add(&mut self, member: Borrowed<'_>) -> Option<ItemId> {
        self.items.add(member, true)
    }

    #[inline]
    pub fn item_count(&self) -> usize {
        self.items.count()
    }

    #[inline]
    pub fn item(&self, id: ItemId) -> &Item {
        &self.items[id]
    }

    /// The member from which an item was made. Its [`Naming`](super::item::Naming) says which others it serves.
    #[inline]
    pub fn member(&self, id: ItemId) -> Borrowed<'_> {
        self.items.member(id)
    }

    #[inline]
    pub fn issue(&self, seat: &Seat) -> &Issue {
        self.items.sorts.issue(seat.sort)
    }

    /// Appends what [`Self::pack`] would give, and says whether that is anything. `name_of` gives the symbol or the
    /// label of the member at an index.
    pub fn append(&mut self, ids: &[ItemId], name_of: &dyn Fn(usize) -> Option<Operand>, code: &mut Code<'a>) -> bool {
        let mut seats = [Seat::default(); MAX_WORDS];
        let Some(seats) = seats.get_mut(..ids.len()) else { return false };
        for (index, (seat, &id)) in seats.iter_mut().zip(ids).enumerate() {
            *seat = self.items[id].seat.named_by(index as u8);
        }
        let seating = self.seatings.of(&self.items, seats);
        let output = Output { code, fixups: Fixups::Named(name_of) };
        seating.is_company && self.writer(&BundleSuffix::default(), Some(output)).fuse(seats, &seating).is_ok()
    }

    /// Whether no register gets two values, and each that is taken from another member is written by one.
    pub fn has_right_registers(&self, ids: &[ItemId]) -> bool {
        let members: Vec<_> = ids.iter().map(|&id| self.items.member(id)).collect();
        check_registers(self.machine(), self.items.bundling, &members).is_ok()
    }

    /// Whether some members may be made a bundle.
    ///
    /// It is what [`Self::pack`] would find. But that some of them can be replaced by fewer is not relied on if
    /// `is_rigid`, or where another assembler might replace others and then lack room.
    #[inline]
    pub fn admits(&mut self, seats: &Few<Seat>, is_rigid: bool) -> bool {
        let seating = self.seatings.of(&self.items, seats);
        if seating.is_avoided || !seating.is_company {
            return false;
        }
        let has_slots = seating.order.is_some();
        if has_slots && words(seats) <= self.items.bundling.most_words.into() {
            return true;
        }
        // A pair saves a word, but only one instruction in the place of two saves a slot.
        (has_slots || seats.iter().any(|seat| seat.may_fuse()))
            && !is_rigid
            && self.writer(&BundleSuffix::default(), None).fuse(seats, &seating).is_ok()
            && !self.fuses_only_if_near(seats)
    }

    fn fuses_only_if_near(&mut self, seats: &[Seat]) -> bool {
        (0..seats.len()).filter(|&last| seats[last].may_fuse()).any(|last| {
            (0..seats.len()).any(|first| {
                may_fuse(&self.items, seats, first, last)
                    && self.derived.fuses_only_if_near(&mut self.items, [seats[first].item, seats[last].item])
            })
        })
    }
}
