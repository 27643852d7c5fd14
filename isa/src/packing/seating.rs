//! Whether some members may be together, and in which order. That depends on so little of them that it is remembered.

use super::few::Few;
use super::item::{Items, Seat};
use super::order::{arrange, must_precede};
use super::rules::check_company;
use crate::bundle::{BundleSuffix, Issue, Traits};
use rustc_hash::FxHashMap;

/// It starts afresh with more than so many. A large program has a few thousand sorts of bundle.
const MAX_KEPT: usize = 1 << 15;

#[derive(Clone, Copy)]
pub(super) struct Seating {
    /// The indices of the members from the highest slot down, if each has a slot.
    pub order: Option<Few<u8>>,
    /// No member excludes another.
    pub is_company: bool,
    /// One of them is to be kept from another by a compiler.
    pub is_avoided: bool,
}

/// Each field has a byte for each member.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Key {
    /// One more than its sort.
    sorts: u64,
    /// The set of the members that feed it.
    feeders: u64,
}

#[derive(Default)]
pub(super) struct Seatings {
    known: FxHashMap<Key, Seating>,
}

impl Seatings {
    /// That of a bundle without a suffix.
    #[inline]
    pub fn of(&mut self, items: &Items<'_>, seats: &[Seat]) -> Seating {
        let key = key(items, seats);
        match key.and_then(|key| self.known.get(&key)) {
            Some(&seating) => seating,
            None => self.learn(items, seats, key),
        }
    }

    pub fn with_suffix(&mut self, items: &Items<'_>, seats: &[Seat], suffix: &BundleSuffix<'_>) -> Seating {
        let is_plain = suffix.orders == Traits::NONE && suffix.excludes == Traits::NONE;
        if is_plain { self.of(items, seats) } else { work_out(items, seats, suffix) }
    }

    #[cold]
    fn learn(&mut self, items: &Items<'_>, seats: &[Seat], key: Option<Key>) -> Seating {
        let seating = work_out(items, seats, &BundleSuffix::default());
        if self.known.len() > MAX_KEPT {
            self.known.clear();
        }
        self.known.extend(key.map(|key| (key, seating)));
        seating
    }
}

pub(super) fn issues(items: &Items<'_>, seats: &[Seat]) -> Few<Issue> {
    Few::of(seats.iter().map(|seat| *items.sorts.issue(seat.sort))).expect("a bundle has no more seats")
}

#[inline]
fn key(items: &Items<'_>, seats: &[Seat]) -> Option<Key> {
    let mut key = Key::default();
    for (index, seat) in seats.iter().enumerate() {
        key.sorts = key.sorts << u8::BITS | u64::from(u8::try_from(seat.sort.0 + 1).ok()?);
        if seat.is_forwarded_to() {
            key.feeders |= u64::from(feeders(items, seats, index)) << (index as u32 * u8::BITS);
        }
    }
    Some(key)
}

/// The set of the members that give one its forwarded register.
pub(super) fn feeders(items: &Items<'_>, seats: &[Seat], index: usize) -> u8 {
    let own = items[seats[index].item].links;
    let feeds = |other: &usize| *other != index && items[seats[*other].item].links.feeds(own);
    (0..seats.len()).filter(feeds).fold(0, |set, other| set | 1 << other)
}

fn work_out(items: &Items<'_>, seats: &[Seat], suffix: &BundleSuffix<'_>) -> Seating {
    let issues = &*issues(items, seats);
    let precedes = |first: usize, second: usize| {
        must_precede([&issues[first], &issues[second]], suffix.orders, first, second)
            || seats[second].is_forwarded_to() && feeders(items, seats, second) >> first & 1 != 0
    };
    let avoids = |a: usize, b: usize| a != b && issues[a].avoids.meets(issues[b].traits);
    Seating {
        order: arrange(issues, precedes),
        is_company: check_company(items.bundling, issues, suffix).is_ok(),
        is_avoided: (0..issues.len()).any(|a| (0..issues.len()).any(|b| avoids(a, b))),
    }
}
