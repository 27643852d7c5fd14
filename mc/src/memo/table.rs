//! A table that forgets: each key has one place, and takes it from whatever was there.

use super::key::Key;

/// The logarithm of the first size, which costs a single small function next to nothing.
const FIRST_BITS: u32 = 6;
/// That of the last. A larger table misses the processor's caches more often than it spares an encoding.
const LAST_BITS: u32 = 12;
/// It grows fourfold at a time.
const GROWTH_BITS: u32 = 2;

pub(super) struct Table<T> {
    entries: Vec<(Key, T)>,
    /// Turns a hash into an index.
    shift: u32,
    /// How many keys have come since it last grew.
    arrivals: usize,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), shift: 0, arrivals: 0 }
    }
}

impl<T: Copy + Default> Table<T> {
    #[inline(always)]
    fn place(&self, key: Key) -> usize {
        (key.mixed() >> self.shift) as usize
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<T> {
        self.entries.get(self.place(key)).filter(|entry| entry.0 == key).map(|entry| entry.1)
    }

    pub fn insert(&mut self, key: Key, value: T) {
        if 2 * self.arrivals >= self.entries.len() && self.entries.len() < 1 << LAST_BITS {
            self.grow();
        }
        self.arrivals += 1;
        let place = self.place(key);
        self.entries[place] = (key, value);
    }

    fn grow(&mut self) {
        let bits = self.entries.len().checked_ilog2().map_or(FIRST_BITS, |bits| bits + GROWTH_BITS);
        self.shift = u64::BITS - bits;
        self.arrivals = 0;
        for entry in std::mem::replace(&mut self.entries, vec![(Key::VACANT, T::default()); 1 << bits]) {
            if entry.0 != Key::VACANT {
                let place = self.place(entry.0);
                self.entries[place] = entry;
            }
        }
    }
}
