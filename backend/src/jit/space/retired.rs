//! What has been replaced or freed, and the threads that may still be in it.

use crate::jit::code::Code;
use std::collections::VecDeque;

/// A thread within [`CodeSpace::enter`](super::CodeSpace::enter).
struct Visitor {
    id: usize,
    /// It is in nothing that was retired before this time, but for what it holds.
    since: u64,
    _holds: Vec<Code>,
}

/// Besides what has just come of age, each round looks again at so many things that were held before. More than one, so
/// that it keeps up; and not all, since a runtime may hold thousands.
const RETRIES: usize = 4;

pub(super) struct Retired<T> {
    /// How many things have been retired.
    time: u64,
    visitors: Vec<Visitor>,
    /// Each with its time, in order.
    young: VecDeque<(u64, T)>,
    /// No thread can get into these any more, but a handle was left.
    held: VecDeque<T>,
}

impl<T> Retired<T> {
    pub fn new() -> Self {
        Self { time: 0, visitors: Vec::new(), young: VecDeque::new(), held: VecDeque::new() }
    }

    pub fn time(&self) -> u64 {
        self.time
    }

    pub fn is_empty(&self) -> bool {
        self.young.is_empty() && self.held.is_empty()
    }

    /// Takes something that no call leads to any more.
    pub fn add(&mut self, item: T) {
        self.young.push_back((self.time, item));
        self.time += 1;
    }

    pub fn enter(&mut self, id: usize) {
        self.visitors.push(Visitor { id, since: self.time, _holds: Vec::new() });
    }

    pub fn leave(&mut self, id: usize) {
        self.visitors.retain(|visitor| visitor.id != id);
    }

    /// Notes all that a thread was in at some moment after `time`.
    pub fn report(&mut self, id: usize, time: u64, holds: Vec<Code>) {
        if let Some(visitor) = self.visitors.iter_mut().find(|visitor| visitor.id == id) {
            *visitor = Visitor { id, since: time, _holds: holds };
        }
    }

    /// Gives up something that no thread can be in, and that is not held.
    pub fn take_unused(&mut self, is_held: impl Fn(&T) -> bool) -> Option<T> {
        let oldest = self.visitors.iter().map(|visitor| visitor.since).min().unwrap_or(self.time);
        let retries = self.held.len().min(RETRIES);
        while let Some((_, item)) = self.young.pop_front_if(|(time, _)| *time < oldest) {
            if !is_held(&item) {
                return Some(item);
            }
            self.held.push_back(item);
        }
        for _ in 0..retries {
            if !is_held(&self.held[0]) {
                return self.held.pop_front();
            }
            self.held.rotate_left(1);
        }
        None
    }
}
