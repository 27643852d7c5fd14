//! Gives each member of a bundle a slot, and with that its place.

use super::few::Few;
use crate::bundle::{Issue, MAX_WORDS, Traits};
use std::cmp::Reverse;

/// Whether the member at `first` must be written before that at `second`, given their issues.
pub(super) fn must_precede([earlier, later]: [&Issue; 2], ordered: Traits, first: usize, second: usize) -> bool {
    if ordered.meets(earlier.traits) && ordered.meets(later.traits) {
        return first < second;
    }
    first < second && later.keeps_order_with.meets(earlier.traits)
        || first != second && later.after.meets(earlier.traits)
}

/// The indices of the members, from the highest slot down. `precedes` says which must come before which.
pub(crate) fn arrange(issues: &[Issue], precedes: impl Fn(usize, usize) -> bool) -> Option<Few<u8>> {
    let slots = issues.iter().fold(0, |slots, issue| slots | issue.slots);
    if issues.len() > slots.count_ones() as usize {
        return None;
    }
    let all = 0..issues.len();
    let mut search = Search { issues, preferred: [0; MAX_WORDS], waits_for: [0; MAX_WORDS], order: Few::default() };
    for later in all.clone() {
        search.preferred[later] = later;
        search.waits_for[later] =
            all.clone().filter(|&first| precedes(first, later)).fold(0, |set, first| set | 1 << first);
    }
    // A slot goes first to the member that has the least use for lower ones, and then to the one that can go higher.
    search.preferred[all].sort_by_key(|&index| Reverse((issues[index].slots.trailing_zeros(), issues[index].slots)));
    search.fill(u8::BITS - slots.leading_zeros(), 0).then_some(search.order)
}

struct Search<'s> {
    issues: &'s [Issue],
    preferred: [usize; MAX_WORDS],
    /// For each member, the set of those that come before it.
    waits_for: [u8; MAX_WORDS],
    order: Few<u8>,
}

impl Search<'_> {
    /// Puts the members that are not in the set `placed` into the lowest `slots`.
    fn fill(&mut self, slots: u32, placed: u8) -> bool {
        let left = self.issues.len() - self.order.len();
        if left == 0 || left > slots as usize {
            return left == 0;
        }
        let slot = slots - 1;
        for rank in 0..self.issues.len() {
            let index = self.preferred[rank];
            let is_ready = placed >> index & 1 == 0 && self.waits_for[index] & !placed == 0;
            if is_ready && self.issues[index].slots >> slot & 1 != 0 {
                self.order.push(index as u8);
                if self.fill(slot, placed | 1 << index) {
                    return true;
                }
                self.order.pop();
            }
        }
        self.fill(slot, placed)
    }
}
