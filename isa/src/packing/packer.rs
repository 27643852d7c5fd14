//! Shortens the members of a bundle, orders them, and writes their words.

use super::item::{Few, Item, Seat};
use super::member::{Member, Refusal};
use super::order::must_precede;
use super::rules::{check_company, check_registers, feeds};
use super::seating::Seatings;
use super::substitute::Substitutes;
use crate::bundle::{BundleSuffix, Bundling, Issue, MAX_WORDS};
use crate::encoding::{Code, Fixup, Piece};
use crate::machine::Machine;
use crate::operand::Operand;
use std::cell::OnceCell;
use std::cmp::Reverse;

/// The slots of the first half of a pair, and of the second.
const HALF_SLOTS: [u8; 2] = [0b10, 0b01];
const MAX_PAIRS: usize = MAX_WORDS * (MAX_WORDS - 1) / 2;

pub struct Packer<'a> {
    machine: &'a Machine<'a>,
    bundling: &'a Bundling<'a>,
    substitutes: Substitutes<'a>,
    seatings: Seatings<'a>,
}

/// A bundle as it is written.
#[derive(Default)]
pub struct Packed<'a> {
    pub bytes: Vec<u8>,
    /// The instructions that have fixups. A label or a distance among those counts from the start of the bundle.
    pub unfinished: Vec<(Member, Vec<Fixup<'a>>)>,
}

/// A bundle that is to be written, but for its members. Nothing is appended unless all is.
struct Job<'j, 'a> {
    suffix: BundleSuffix<'j>,
    code: &'j mut Code<'a>,
    /// If there is one, the fixups go here.
    unfinished: Option<&'j mut Vec<(Member, Vec<Fixup<'a>>)>>,
}

/// The fixed bits of the last word of an encoding.
fn fixed_bits(pieces: &[Piece<'_>]) -> u64 {
    match pieces.last() {
        Some(Piece::Word(_, fixed, _)) => *fixed,
        Some(Piece::OneOf([first, ..])) => fixed_bits(first.2),
        _ => 0,
    }
}

fn words(seats: &[Seat<'_, '_>]) -> usize {
    seats.iter().map(Seat::words).sum()
}

impl<'a> Packer<'a> {
    pub fn new(machine: &'a Machine<'a>, bundling: &'a Bundling<'a>) -> Self {
        Self { machine, bundling, substitutes: Substitutes::new(machine), seatings: Seatings::new(machine, bundling) }
    }

    #[inline]
    pub fn machine(&self) -> &'a Machine<'a> {
        self.machine
    }

    #[inline]
    pub fn issue(&self, seat: &Seat<'_, '_>) -> &'a Issue {
        &self.bundling.issues[usize::from(seat.issue)]
    }

    fn word_size(&self) -> usize {
        self.machine.object.instruction_alignment as usize
    }

    /// `suffix` is what all of the bundle's say together.
    pub fn pack(&self, members: &[Member], suffix: &BundleSuffix<'_>) -> Result<Packed<'a>, Refusal> {
        if members.len() > MAX_WORDS {
            return Err(Refusal::TooLong);
        }
        check_registers(self.machine, self.bundling, members)?;
        let items = self.items(members)?;
        let seats: Vec<_> = items.iter().map(|item| Seat::new(item, None)).collect();
        let source = |index: usize| items[index].member.source;
        check_company(self.bundling, &self.seatings.issues(&seats), suffix).map_err(|refusal| match refusal {
            Refusal::Alone(index) => Refusal::Alone(source(index)),
            Refusal::Excluded(index) => Refusal::Excluded(source(index)),
            Refusal::ExcludedBySuffix(index) => Refusal::ExcludedBySuffix(source(index)),
            other => other,
        })?;
        let mut code = Code::default();
        let mut unfinished = Vec::new();
        self.fuse(&seats, &mut Job { suffix: *suffix, code: &mut code, unfinished: Some(&mut unfinished) })?;
        Ok(Packed { bytes: code.bytes, unfinished })
    }

    /// Appends what [`Self::pack`] would give for a bundle without a suffix, whose registers are right. Says whether it
    /// would give anything.
    pub fn append(&self, seats: &[Seat<'_, 'a>], code: &mut Code<'a>) -> bool {
        let suffix = BundleSuffix::default();
        self.seatings.of(seats, &suffix).is_company
            && self.fuse(seats, &mut Job { suffix, code, unfinished: None }).is_ok()
    }

    /// Whether no register gets two values, and each that is taken from another member is written by one.
    pub fn has_right_registers(&self, seats: &[Seat<'_, 'a>]) -> bool {
        let members = Few::of(seats.iter().map(Seat::unnamed));
        members.is_some_and(|members| check_registers(self.machine, self.bundling, &members).is_ok())
    }

    /// Whether a compiler may make a bundle of members whose registers it has seen to.
    ///
    /// It is what [`Self::pack`] would find, but nothing is encoded unless some member would have to be replaced. That
    /// is not relied on if `is_rigid`, or where another assembler might replace others and then lack room.
    pub fn admits(&self, seats: &[Seat<'_, 'a>], is_rigid: bool) -> bool {
        let seating = self.seatings.of(seats, &BundleSuffix::default());
        if seating.is_avoided || !seating.is_company {
            return false;
        }
        let has_slots = seating.order.is_some();
        if has_slots && words(seats) <= self.bundling.most_words.into() {
            return true;
        }
        // A pair saves a word, but only one instruction in the place of two saves a slot.
        (has_slots || seats.iter().any(|seat| seat.item.may_fuse))
            && !is_rigid
            && !seats.iter().any(|last| seats.iter().any(|first| self.fuses_only_if_near(first, last)))
            && self.append(seats, &mut Code::default())
            && self.has_right_registers(seats)
    }

    fn may_fuse(&self, first: &Seat<'_, 'a>, last: &Seat<'_, 'a>) -> bool {
        last.item.may_fuse
            && !std::ptr::eq(first, last)
            && self.substitutes.may_join(first.unnamed().opcode, last.unnamed().opcode)
    }

    /// An assembler that fuses these two before it knows the distance must then extend them.
    fn fuses_only_if_near(&self, first: &Seat<'_, 'a>, last: &Seat<'_, 'a>) -> bool {
        let is_extended = |fused: Member| self.item(fused).is_none_or(|item| item.words() > 1);
        self.may_fuse(first, last)
            && last.operands().any(|operand| matches!(operand, Operand::Label(..)))
            && self.substitutes.of(&[&*first.member(), &*last.member()]).any(|fused| {
                let near =
                    |&operand| if let Operand::Label(label, _) = operand { Operand::Label(label, 0) } else { operand };
                !is_extended(Member { operands: fused.operands.iter().map(near).collect(), ..fused })
                    && is_extended(fused)
            })
    }

    /// The bundle of one member, whose encoding is taken as it is.
    pub fn alone(&self, member: &Member) -> Result<Packed<'a>, Refusal> {
        check_registers(self.machine, self.bundling, std::slice::from_ref(member))?;
        let is_extender =
            |bytes: &[u8]| bytes.len() == self.word_size() && self.extends(self.machine.instruction_order.read(bytes));
        let code = member.encode(self.machine).filter(|code| !is_extender(&code.bytes));
        let Code { bytes, fixups, .. } = code.ok_or(Refusal::NoPlace(member.source))?;
        Ok(Packed { bytes, unfinished: if fixups.is_empty() { Vec::new() } else { vec![(member.clone(), fixups)] } })
    }

    /// Text may have an extending word as a member before the one that it extends.
    fn items(&self, members: &[Member]) -> Result<Vec<Item<'a>>, Refusal> {
        let mut items = Vec::new();
        let mut members = members.iter();
        while let Some(member) = members.next() {
            let item = self.item(member.clone()).or_else(|| {
                let stated =
                    self.machine.instruction_order.read(member.encode(self.machine)?.bytes.get(..self.word_size())?);
                let next = self.item(Member { is_long: true, ..members.next()?.clone() })?;
                let agrees = *next.extenders.first()? == stated || !next.fixups.is_empty();
                (self.extends(stated) && agrees).then_some(next)
            });
            items.push(item.ok_or(Refusal::NoPlace(member.source))?);
        }
        Ok(items)
    }

    fn extends(&self, word: u64) -> bool {
        self.bundling.issue_of(word).is_some_and(|issue| issue.slots == 0)
    }

    /// `None` if no bundle can hold it: its bytes must be one word, after any that extend it.
    pub fn item(&self, member: Member) -> Option<Item<'a>> {
        let Code { bytes, fixups, .. } = member.encode(self.machine)?;
        let mut words = bytes.chunks(self.word_size()).map(|word| self.machine.instruction_order.read(word));
        let word = words.next_back().filter(|_| bytes.len().is_multiple_of(self.word_size()))?;
        let extenders: Box<[u64]> = words.collect();
        let issue = self.bundling.issues.iter().position(|issue| word & issue.mask == issue.value)?;
        let slots = self.bundling.issues[issue].slots;
        if slots == 0 || !extenders.iter().all(|&word| self.extends(word)) {
            return None;
        }
        Some(Item {
            extenders,
            word,
            fixups: fixups.into(),
            issue: self.seatings.first_like(issue),
            slots,
            is_forwarded_to: self.machine.instruction(member.opcode).reading.membership.forwarded.is_some(),
            may_fuse: self.substitutes.may_fuse(member.opcode),
            may_halve: self.substitutes.may_halve(member.opcode),
            half: OnceCell::new(),
            at_distances: OnceCell::new(),
            member,
        })
    }

    /// What stands for some items, the last of which alone may be extended.
    fn substitute(&self, members: &[&Member], last: &Item<'a>) -> Option<Item<'a>> {
        let mut items = self.substitutes.of(members).filter_map(|member| self.item(member));
        items.find(|item| item.words() == last.words())
    }

    fn half<'i>(&self, item: &'i Item<'a>) -> Option<&'i Item<'a>> {
        item.half.get_or_init(|| self.substitute(&[&item.member], item).map(Box::new)).as_deref()
    }

    /// Writes the seats with one word for each two that have one, as far as the slots allow. That has the place of the
    /// second.
    fn fuse(&self, seats: &[Seat<'_, 'a>], job: &mut Job<'_, 'a>) -> Result<(), Refusal> {
        for (second, last) in seats.iter().enumerate().filter(|(_, seat)| seat.item.may_fuse) {
            let mut others =
                seats.iter().enumerate().filter(|(_, seat)| seat.words() == 1 && self.may_fuse(seat, last));
            let found = others.find_map(|(first, seat)| {
                Some((first, self.substitute(&[&*seat.member(), &*last.member()], last.item)?))
            });
            let Some((first, fused)) = found else { continue };
            let seat = |index: usize| if index == second { Seat::new(&fused, None) } else { seats[index] };
            let fewer = Few::of((0..seats.len()).filter(|&index| index != first).map(seat));
            if fewer.is_some_and(|fewer| self.fuse(&fewer, job).is_ok()) {
                return Ok(());
            }
        }
        self.pair(seats, job)
    }

    /// Writes the seats with two of them in one word, or else as they are.
    fn pair(&self, seats: &[Seat<'_, 'a>], job: &mut Job<'_, 'a>) -> Result<(), Refusal> {
        if seats.iter().filter(|seat| seat.item.may_halve).count() < 2 {
            return self.write(seats, None, job);
        }
        let order = self.seatings.of(seats, &job.suffix).order;
        let ordered = order.and_then(|order| Few::of(order.iter().map(|&index| seats[usize::from(index)])));
        let seats = ordered.as_deref().unwrap_or(seats);
        let mut candidates = [[0_u8; 2]; MAX_PAIRS];
        let mut count = 0;
        let has_half = |&index: &usize| self.half(seats[index].item).is_some();
        for b in (1..seats.len()).filter(has_half) {
            for a in (0..b).filter(has_half) {
                candidates[count] = [a as u8, b as u8];
                count += 1;
            }
        }
        // Where there is a choice, other assemblers take the two that are farthest apart, and then the last.
        candidates[..count]
            .sort_unstable_by_key(|&[a, b]| Reverse((words(&seats[usize::from(a) + 1..=b.into()]), a, b)));
        for &[a, b] in &candidates[..count] {
            for indices in [[a, b], [b, a]] {
                if self.write_paired(seats, indices.map(usize::from), job).is_some() {
                    return Ok(());
                }
            }
        }
        self.write(seats, None, job)
    }

    /// Writes the seats with those at `indices` as the halves of a word, if they can be.
    fn write_paired(&self, seats: &[Seat<'_, 'a>], indices: [usize; 2], job: &mut Job<'_, 'a>) -> Option<()> {
        let [a, b] = indices;
        let first = self.half(seats[a].item)?;
        let second = self.half(seats[b].item).filter(|half| half.words() == 1)?;
        let mut pairings = self.bundling.pairings.iter();
        let (pairing, word) = pairings.find_map(|each| Some((each, each.join([first.word, second.word])?)))?;
        let fixed = |half: &Item<'a>| fixed_bits(self.machine.instruction(half.member.opcode).encoding);
        let is_ordered = must_precede([self.issue(&seats[a]), self.issue(&seats[b])], job.suffix.orders, a, b);
        if pairing.halves[0].1 == pairing.halves[1].1 && !is_ordered && fixed(first) > fixed(second) {
            return None;
        }
        let mut seats = Few::of(seats.iter().copied())?;
        for ((index, half), slots) in indices.into_iter().zip([first, second]).zip(HALF_SLOTS) {
            seats[index] = Seat { item: half, slots: half.slots & slots, ..seats[index] };
        }
        self.write(&seats, Some(word), job).ok()
    }

    /// `pair` is the word of the two seats that have the lowest slots, if those are halves.
    fn write(&self, seats: &[Seat<'_, 'a>], pair: Option<u64>, job: &mut Job<'_, 'a>) -> Result<(), Refusal> {
        let Bundling { most_words, last, inner, marked, .. } = *self.bundling;
        let marks = job.suffix.marks;
        let count = words(seats) - usize::from(pair.is_some());
        if count == 0 || marks.unbounded_shr(count as u32 - 1) != 0 {
            let nop = self.machine.nops.last().and_then(|&nop| self.item(Member::new(nop, Vec::new(), 0)));
            let nop = nop.ok_or(Refusal::NoSlots)?;
            return self.write(&[seats, &[Seat::new(&nop, None)]].concat(), pair, job);
        } else if count > most_words.into() {
            return Err(Refusal::TooLong);
        }
        let order = self.seatings.of(seats, &job.suffix).order.ok_or(Refusal::NoSlots)?;
        let seat = |index: &u8| &seats[usize::from(*index)];
        let mut items = [seats[0].item; MAX_WORDS];
        for (place, own) in order.iter().map(seat).enumerate() {
            items[place] = self.with_distance(own.item, order[..place].iter().map(seat))?;
        }
        let start = job.code.bytes.len();
        let mut place = 0;
        for (seat, item) in order.iter().map(seat).zip(items) {
            if !item.fixups.is_empty() {
                self.add_fixups(seat, &item.fixups, start, job);
            }
            for &word in item.extenders.iter().chain([&item.word]).take(count - place) {
                let word = match place + 1 == count {
                    true => pair.unwrap_or(self.bundling.placed(word, last)),
                    false => self.bundling.placed(word, if marks >> place & 1 != 0 { marked } else { inner }),
                };
                self.machine.instruction_order.append(&mut job.code.bytes, word, self.word_size());
                place += 1;
            }
        }
        Ok(())
    }

    /// Adds the fixups of the next member of the bundle that has begun at `start`.
    fn add_fixups(&self, seat: &Seat<'_, 'a>, fixups: &[Fixup<'a>], start: usize, job: &mut Job<'_, 'a>) {
        let offset = job.code.bytes.len();
        let moved = fixups.iter().map(|fixup| {
            let is_from_start = self.bundling.counts_from_start(fixup.relocation);
            let bias = fixup.bias + if is_from_start { (offset - start) as i64 } else { 0 };
            Fixup { offset: fixup.offset + offset as u32, bias, operand: seat.named(fixup.operand), ..*fixup }
        });
        match &mut job.unfinished {
            Some(unfinished) => unfinished.push((seat.member().into_owned(), moved.collect())),
            None => job.code.fixups.extend(moved),
        }
    }

    /// An item with the distance to its producer in the field of a register that is forwarded to it, if one is.
    fn with_distance<'i>(
        &self,
        item: &'i Item<'a>,
        earlier: impl DoubleEndedIterator<Item = &'i Seat<'i, 'a>>,
    ) -> Result<&'i Item<'a>, Refusal> {
        if !item.is_forwarded_to {
            return Ok(item);
        }
        let refusal = Refusal::NoPlace(item.member.source);
        let is_producer = |other: &Seat<'_, 'a>| feeds(self.machine, other.unnamed(), &item.member);
        let between = earlier.rev().position(is_producer).ok_or(refusal)?;
        let encode = || {
            let index = self.machine.instruction(item.member.opcode).reading.membership.forwarded?;
            let mut member = item.member.clone();
            member.operands[usize::from(index)] = Operand::Imm(between as i64 + 1);
            self.item(member).map(Box::new)
        };
        item.at_distances.get_or_init(Box::default)[between].get_or_init(encode).as_deref().ok_or(refusal)
    }
}
