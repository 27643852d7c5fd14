//! Whether some members may be together, and in which order. That depends on so little of them that it is remembered.

use super::item::{Few, Seat};
use super::order::{arrange, must_precede};
use super::rules::{check_company, feeds};
use crate::bundle::{BundleSuffix, Bundling, Issue, Traits};
use crate::machine::Machine;
use std::cell::Cell;

/// The logarithm of how many are remembered. A large program has about so many sorts of bundle.
const PLACE_BITS: u32 = 11;
/// A key has a byte each for a member's issue, its slots and the members that feed it.
const SEAT_BITS: usize = 24;

#[derive(Clone, Copy, Default)]
pub(super) struct Seating {
    /// The indices of the members from the highest slot down, if each has a slot.
    pub order: Option<Few<u8>>,
    /// No member excludes another.
    pub is_company: bool,
    /// One of them is to be kept from another by a compiler.
    pub is_avoided: bool,
}

pub(super) struct Seatings<'a> {
    machine: &'a Machine<'a>,
    bundling: &'a Bundling<'a>,
    /// For each issue, the first that differs from it only in the words that it is for.
    firsts: Vec<u16>,
    /// Each key has one place, and takes it from whatever was there. No key is 0.
    known: Box<[Cell<(u128, Seating)>]>,
}

impl<'a> Seatings<'a> {
    pub fn new(machine: &'a Machine<'a>, bundling: &'a Bundling<'a>) -> Self {
        let says = |issue: &Issue| Issue { mask: 0, value: 0, ..*issue };
        let first = |own: &Issue| bundling.issues.iter().take_while(|other| says(other) != says(own)).count() as u16;
        let firsts = bundling.issues.iter().map(first).collect();
        Self { machine, bundling, firsts, known: vec![Cell::default(); 1 << PLACE_BITS].into() }
    }

    pub fn first_like(&self, issue: usize) -> u16 {
        self.firsts[issue]
    }

    #[inline]
    pub fn of(&self, seats: &[Seat<'_, '_>], suffix: &BundleSuffix<'_>) -> Seating {
        /// 2^64 over the golden ratio.
        const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
        let is_plain = suffix.orders == Traits::NONE && suffix.excludes == Traits::NONE;
        let Some(key) = self.key(seats).filter(|_| is_plain) else { return self.work_out(seats, suffix) };
        let hash = (((key >> u64::BITS) as u64).wrapping_mul(MIXER) ^ key as u64).wrapping_mul(MIXER);
        let place = &self.known[(hash >> (u64::BITS - PLACE_BITS)) as usize];
        if place.get().0 != key {
            place.set((key, self.work_out(seats, suffix)));
        }
        place.get().1
    }

    pub fn issues(&self, seats: &[Seat<'_, '_>]) -> Vec<Issue> {
        seats.iter().map(|seat| Issue { slots: seat.slots, ..self.bundling.issues[usize::from(seat.issue)] }).collect()
    }

    #[inline]
    fn key(&self, seats: &[Seat<'_, '_>]) -> Option<u128> {
        if seats.len() * SEAT_BITS >= u128::BITS as usize {
            return None;
        }
        let mut key = 1;
        for (index, seat) in seats.iter().enumerate() {
            let mut feeders = 0;
            if seat.item.is_forwarded_to {
                feeders = (0..seats.len()).fold(0, |set, first| set << 1 | u8::from(self.feeds(seats, first, index)));
            }
            let own = u32::from_le_bytes([u8::try_from(seat.issue).ok()?, seat.slots, feeders, 0]);
            key = key << SEAT_BITS | u128::from(own);
        }
        Some(key)
    }

    fn feeds(&self, seats: &[Seat<'_, '_>], first: usize, second: usize) -> bool {
        first != second
            && seats[second].item.is_forwarded_to
            && feeds(self.machine, seats[first].unnamed(), seats[second].unnamed())
    }

    fn work_out(&self, seats: &[Seat<'_, '_>], suffix: &BundleSuffix<'_>) -> Seating {
        let issues = self.issues(seats);
        let precedes = |first: usize, second: usize| {
            must_precede([&issues[first], &issues[second]], suffix.orders, first, second)
                || self.feeds(seats, first, second)
        };
        let avoids = |a: usize, b: usize| a != b && issues[a].avoids.meets(issues[b].traits);
        Seating {
            order: arrange(&issues, precedes).and_then(|order| Few::of(order.iter().map(|&index| index as u8))),
            is_company: check_company(self.bundling, &issues, suffix).is_ok(),
            is_avoided: (0..issues.len()).any(|a| (0..issues.len()).any(|b| avoids(a, b))),
        }
    }
}
