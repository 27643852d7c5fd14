//! The bundles into which instructions can still rise.

use super::form::{Offer, Placed};
use super::mask::Mask;
use super::node::Line;
use super::touch::Deeds;
use std::ops::{Index, IndexMut, Range};
use tablesmith_isa::packing::{Few, Seat};

/// The most that are open at once. It is a power of two, so that finding one takes no division.
pub(super) const MAX_OPEN: usize = 32;

/// All members of a bundle taken together, which answers most questions about them.
#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    pub reads: Mask,
    pub writes: Mask,
    /// What those with a latency write.
    pub late: Mask,
    /// What is live where they may lead.
    pub live_at_exits: Mask,
    /// That of the highest.
    pub height: u16,
    pub deeds: Deeds,
    pub has_exit: bool,
    pub has_copy: bool,
    pub has_rules: bool,
}

#[derive(Default)]
pub(super) struct Bundle {
    pub all: Summary,
    pub members: Vec<Placed>,
    /// Those of the members.
    pub seats: Few<Seat>,
}

/// They are numbered from the start of the function.
#[derive(Default)]
pub(super) struct Open {
    ring: Box<[Bundle; MAX_OPEN]>,
    first: usize,
    end: usize,
    /// The number of the bundle in which the longest chain from any of them would end.
    horizon: usize,
}

impl Open {
    #[inline(always)]
    pub fn numbers(&self) -> Range<usize> {
        self.first..self.end
    }

    #[inline(always)]
    pub fn horizon(&self) -> usize {
        self.horizon
    }

    /// Adds a member with the height of its chain. The number after the last is that of a new bundle.
    #[inline(always)]
    pub fn add(&mut self, number: usize, placed: &Placed, height: u16, line: &Line) {
        if number == self.end {
            self.end += 1;
            let bundle = &mut self[number];
            bundle.all = Summary::default();
            bundle.members.clear();
            bundle.seats.clear();
        }
        self.horizon = self.horizon.max(number + usize::from(height));
        let Bundle { all, members, seats } = &mut self[number];
        let touch = &placed.form.touch;
        all.reads |= touch.reads;
        all.writes |= touch.writes;
        if placed.latency > 1 {
            all.late |= touch.writes;
        }
        if let Some(label) = placed.exit {
            all.has_exit = true;
            all.live_at_exits |= line.live_at[label];
        }
        all.height = all.height.max(height);
        all.deeds |= touch.deeds;
        all.has_copy |= matches!(placed.offer, Offer::Copy { .. });
        all.has_rules |= !line.nodes[placed.node].rules.is_empty();
        members.push(*placed);
        seats.push(placed.seat);
    }

    /// Gives up all others.
    #[inline]
    pub fn keep(&mut self, numbers: Range<usize>) {
        self.first = numbers.start;
        self.end = numbers.end;
        self.horizon = numbers.map(|number| number + usize::from(self[number].all.height)).max().unwrap_or(0);
    }
}

impl Index<usize> for Open {
    type Output = Bundle;

    #[inline(always)]
    fn index(&self, number: usize) -> &Bundle {
        &self.ring[number % MAX_OPEN]
    }
}

impl IndexMut<usize> for Open {
    #[inline(always)]
    fn index_mut(&mut self, number: usize) -> &mut Bundle {
        &mut self.ring[number % MAX_OPEN]
    }
}
