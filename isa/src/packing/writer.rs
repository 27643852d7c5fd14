//! Shortens the members of one bundle, orders them, and writes their words.

use super::derived::{Derived, Half};
use super::few::Few;
use super::item::{Item, ItemId, Items, Naming, Seat, words};
use super::member::{Member, Refusal};
use super::order::must_precede;
use super::seating::{Seating, Seatings, feeders};
use crate::bundle::{BundleSuffix, MAX_WORDS};
use crate::encoding::{Code, Fixup};
use crate::operand::Operand;

const MAX_PAIRS: usize = MAX_WORDS * (MAX_WORDS - 1) / 2;

/// Nothing is appended unless all is.
pub(super) struct Writer<'w, 'a> {
    pub items: &'w mut Items<'a>,
    pub derived: &'w mut Derived,
    pub seatings: &'w mut Seatings,
    pub suffix: &'w BundleSuffix<'w>,
    /// Without one, it only finds whether it could write.
    pub output: Option<Output<'w, 'a>>,
}

pub(super) struct Output<'w, 'a> {
    pub code: &'w mut Code<'a>,
    pub fixups: Fixups<'w, 'a>,
}

/// Where the fixups go.
pub(super) enum Fixups<'w, 'a> {
    /// To the code, with the symbol or the label that this gives for the index of a member.
    Named(&'w dyn Fn(usize) -> Option<Operand>),
    /// Here, with their instructions.
    Apart(&'w mut Vec<(Member, Vec<Fixup<'a>>)>),
}

/// Whether some instruction stands for two with the opcodes of these.
#[inline]
pub(super) fn may_fuse(items: &Items<'_>, seats: &[Seat], first: usize, last: usize) -> bool {
    let opcode = |index: usize| items[seats[index].item].opcode();
    seats[last].may_fuse() && first != last && items.substitutes.may_join(opcode(first), opcode(last))
}

impl Writer<'_, '_> {
    /// Writes the seats with one word for each two that have one, as far as the slots allow. That has the place of the
    /// second.
    pub fn fuse(&mut self, seats: &[Seat], seating: &Seating) -> Result<(), Refusal> {
        for last in (0..seats.len()).filter(|&last| seats[last].may_fuse()) {
            let Some((first, fused)) =
                (0..seats.len()).find_map(|first| Some((first, self.fused(seats, first, last)?)))
            else {
                continue;
            };
            let mut fewer = Few::default();
            for (index, &seat) in seats.iter().enumerate().filter(|&(index, _)| index != first) {
                fewer.push(if index == last { fused } else { seat });
            }
            let seating = self.seating(&fewer);
            if self.fuse(&fewer, &seating).is_ok() {
                return Ok(());
            }
        }
        match seats.iter().filter(|seat| seat.may_halve()).count() {
            0 | 1 => self.write(seats, seating, None),
            _ => self.pair(seats, seating),
        }
    }

    pub fn seating(&mut self, seats: &[Seat]) -> Seating {
        self.seatings.with_suffix(self.items, seats, self.suffix)
    }

    /// The seat that stands for two.
    #[inline]
    fn fused(&mut self, seats: &[Seat], first: usize, last: usize) -> Option<Seat> {
        if seats[first].words != 1 || !may_fuse(self.items, seats, first, last) {
            return None;
        }
        let id = self.derived.fusion(self.items, [seats[first].item, seats[last].item])?;
        let named = if self.items[seats[last].item].naming == Naming::Nothing { first } else { last };
        Some(self.items[id].seat.named_by(seats[named].namer()))
    }

    /// Writes the seats with two of them in one word, or else as they are.
    fn pair(&mut self, given: &[Seat], seating: &Seating) -> Result<(), Refusal> {
        let mut seats = Few::default();
        match &seating.order {
            Some(order) => order.iter().for_each(|&index| _ = seats.push(given[usize::from(index)])),
            None => given.iter().for_each(|&seat| _ = seats.push(seat)),
        }
        // Each has the words from after its first up to its second, and the indices of those two.
        let mut candidates = [[0_u8; 3]; MAX_PAIRS];
        let mut count = 0;
        let mut halved = 0_u8;
        for b in 0..seats.len() {
            if seats[b].may_halve() && self.derived.half(self.items, seats[b].item).is_some() {
                for a in (0..b).filter(|a| halved >> a & 1 != 0) {
                    candidates[count] = [words(&seats[a + 1..=b]) as u8, a as u8, b as u8];
                    count += 1;
                }
                halved |= 1 << b;
            }
        }
        // Where there is a choice, other assemblers take the two that are farthest apart, and then the last.
        let candidates = &mut candidates[..count];
        candidates.sort_unstable_by_key(|&[words, a, b]| u32::from_be_bytes([0, words, a, b]));
        for &[_, a, b] in candidates.iter().rev() {
            for indices in [[a, b], [b, a]] {
                if self.write_paired(&mut seats, indices.map(usize::from)).is_some() {
                    return Ok(());
                }
            }
        }
        if self.suffix.marks == 0 {
            return self.write(given, seating, None);
        }
        // The order so far bears on where the no-ops go that the marks may need.
        let seating = self.seating(&seats);
        self.write(&seats, &seating, None)
    }

    /// Writes the seats with those at `indices` as the halves of a word, if they can be. It leaves them as they were.
    fn write_paired(&mut self, seats: &mut [Seat], indices: [usize; 2]) -> Option<()> {
        let [a, b] = indices;
        let wholes = [seats[a], seats[b]];
        let first = self.derived.half(self.items, wholes[0].item)?;
        let second = self.derived.half(self.items, wholes[1].item)?;
        let likely = first.pairings[0] & second.pairings[1];
        if likely == 0 {
            return None;
        }
        let mut pairings = self.items.bundling.pairings[likely.trailing_zeros() as usize..].iter();
        let (pairing, word) = pairings.find_map(|each| Some((each, each.join([first.word, second.word])?)))?;
        let is_ordered =
            || must_precede(wholes.map(|seat| self.items.sorts.issue(seat.sort)), self.suffix.orders, a, b);
        if pairing.halves[0].1 == pairing.halves[1].1 && first.fixed_bits > second.fixed_bits && !is_ordered() {
            return None;
        }
        let halved = |place: usize, half: Half| {
            let whole = wholes[place];
            half.seat.sorted(whole.sort.of_half(place)).named_by(whole.namer())
        };
        seats[a] = halved(0, first);
        seats[b] = halved(1, second);
        let seating = self.seating(seats);
        let written = self.write(seats, &seating, Some(word));
        [seats[a], seats[b]] = wholes;
        written.ok()
    }

    /// `pair` is the word of the two seats that have the lowest slots, if those are halves.
    fn write(&mut self, seats: &[Seat], seating: &Seating, pair: Option<u64>) -> Result<(), Refusal> {
        let marks = self.suffix.marks;
        let count = words(seats) - usize::from(pair.is_some());
        if count == 0 || marks.unbounded_shr(count as u32 - 1) != 0 {
            return self.write_with_nop(seats, pair);
        } else if count > self.items.bundling.most_words.into() {
            return Err(Refusal::TooLong);
        }
        let order = seating.order.as_deref().ok_or(Refusal::NoSlots)?;
        let mut ids = [ItemId::default(); MAX_WORDS];
        for (place, (id, &index)) in ids.iter_mut().zip(order).enumerate() {
            let seat = &seats[usize::from(index)];
            *id = if seat.is_forwarded_to() {
                self.at_distance(seats, index.into(), &order[..place])?
            } else {
                seat.item
            };
        }
        let Some(output) = &mut self.output else { return Ok(()) };
        let items = &*self.items;
        // The second half of a pair takes a place here, and no word.
        let mut words = [0; MAX_WORDS + 1];
        let mut place = 0;
        for (&index, &id) in order.iter().zip(&ids) {
            let item = &items[id];
            if item.has_fixups() {
                output.add_fixups(items, seats[usize::from(index)], item, place * items.word_size());
            }
            if item.seat.words > 1 {
                for &word in items.extenders(item) {
                    words[place] = word;
                    place += 1;
                }
            }
            words[place] = item.word;
            place += 1;
        }
        output.append(items, &words[..count], marks, pair);
        Ok(())
    }

    /// The last word says where the bundle ends, so it can have no mark.
    #[cold]
    fn write_with_nop(&mut self, seats: &[Seat], pair: Option<u64>) -> Result<(), Refusal> {
        let nop = self.items.machine.nops.last();
        let nop = nop.and_then(|&nop| self.items.add(Member::new(nop, &[][..], 0), false)).ok_or(Refusal::NoSlots)?;
        let more = Few::of(seats.iter().copied().chain([self.items[nop].seat])).ok_or(Refusal::TooLong)?;
        let seating = self.seating(&more);
        self.write(&more, &seating, pair)
    }

    /// The item at an index, with the distance to its producer among the `earlier` in the place of the register.
    fn at_distance(&mut self, seats: &[Seat], index: usize, earlier: &[u8]) -> Result<ItemId, Refusal> {
        let id = seats[index].item;
        let feeders = feeders(self.items, seats, index);
        let between = earlier.iter().rev().position(|other| feeders >> other & 1 != 0);
        let found = between.and_then(|between| self.derived.at_distance(self.items, id, between));
        found.ok_or_else(|| Refusal::NoPlace(self.items.member(id).source))
    }
}

impl<'a> Output<'_, 'a> {
    /// Appends the words of a bundle, each with the bits that say its place. A `pair` stands for the last.
    #[inline]
    fn append(&mut self, items: &Items<'a>, words: &[u64], mut marks: u8, pair: Option<u64>) {
        let bundling = items.bundling;
        let order = items.machine.instruction_order;
        let size = items.word_size();
        let Some((&last, others)) = words.split_last() else { return };
        for &word in others {
            let place = if marks & 1 != 0 { bundling.marked } else { bundling.inner };
            order.append(&mut self.code.bytes, bundling.placed(word, place), size);
            marks >>= 1;
        }
        order.append(&mut self.code.bytes, pair.unwrap_or(bundling.placed(last, bundling.last)), size);
    }

    /// Adds the fixups of a member that will lie so many bytes `within` the next bundle.
    fn add_fixups(&mut self, items: &Items<'a>, seat: Seat, item: &Item, within: usize) {
        let offset = self.code.bytes.len() + within;
        let moved = items.fixups(item).iter().map(|&(fixup, is_from_start)| {
            let bias = fixup.bias + if is_from_start { within as i64 } else { 0 };
            Fixup { offset: fixup.offset + offset as u32, bias, ..fixup }
        });
        match &mut self.fixups {
            Fixups::Apart(all) => all.push((items.member(seat.item).owned(), moved.collect())),
            Fixups::Named(name_of) => {
                let name = if item.naming == Naming::Own { None } else { name_of(seat.namer().into()) };
                moved
                    .for_each(|fixup| self.code.fixups.push(Fixup { operand: name.unwrap_or(fixup.operand), ..fixup }));
            }
        }
    }
}
