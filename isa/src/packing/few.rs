//! A list with a place for each member of a bundle.

use crate::bundle::MAX_WORDS;

/// Up to [`MAX_WORDS`] things, with no allocation.
#[derive(Clone, Copy, Default)]
pub struct Few<T> {
    all: [T; MAX_WORDS],
    count: u8,
}

impl<T: Copy + Default> Few<T> {
    /// `None` if there are too many.
    #[inline]
    pub fn of(things: impl IntoIterator<Item = T>) -> Option<Self> {
        let mut few = Self::default();
        for thing in things {
            few.push(thing)?;
        }
        Some(few)
    }

    /// `None` if it is full.
    #[inline]
    pub fn push(&mut self, thing: T) -> Option<()> {
        *self.all.get_mut(usize::from(self.count))? = thing;
        self.count += 1;
        Some(())
    }

    /// Takes the last away. There must be one.
    #[inline]
    pub fn pop(&mut self) {
        self.count -= 1;
    }

    #[inline]
    pub fn clear(&mut self) {
        self.count = 0;
    }
}

impl<T> std::ops::Deref for Few<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.all[..self.count.into()]
    }
}

impl<T> std::ops::DerefMut for Few<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.all[..self.count.into()]
    }
}
