//! Dense ids, and the arrays that they index.

use std::marker::PhantomData;

pub trait Id: Copy {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Lets a newtype over `u32` index an [`IdVec`].
#[macro_export]
macro_rules! index_by {
    ($id:ty) => {
        impl $crate::id::Id for $id {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

/// Defines newtypes over `u32` that index an [`IdVec`].
#[macro_export]
macro_rules! ids {
    ($($(#[$doc:meta])* $visibility:vis $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        $visibility struct $name(pub u32);

        $crate::index_by!($name);
    )*};
}

index_by!(tablesmith_isa::operand::Label);
index_by!(tablesmith_isa::operand::GlobalId);

/// A vector indexed by one kind of id.
#[derive(Clone, Debug)]
pub struct IdVec<I, T>(Vec<T>, PhantomData<I>);

impl<I, T> Default for IdVec<I, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<I: Id, T> IdVec<I, T> {
    #[inline]
    pub fn add(&mut self, item: T) -> I {
        self.0.push(item);
        I::from_index(self.0.len() - 1)
    }

    pub fn next_id(&self) -> I {
        I::from_index(self.0.len())
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + use<I, T> {
        (0..self.0.len()).map(I::from_index)
    }

    /// Makes it `len` copies of `item`, keeping its memory.
    pub fn reset(&mut self, len: usize, item: T)
    where
        T: Clone,
    {
        self.0.clear();
        self.0.resize(len, item);
    }
}

impl<I, T> std::ops::Deref for IdVec<I, T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<I, T> std::ops::DerefMut for IdVec<I, T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<I: Id, T> std::ops::Index<I> for IdVec<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}

impl<I: Id, T> std::ops::IndexMut<I> for IdVec<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.index()]
    }
}

/// A run of items in a pool that many lists share.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct List {
    pub start: u32,
    pub end: u32,
}

impl List {
    #[inline]
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// Appends items to a pool, and names them.
    #[inline]
    pub fn append<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let start = pool.len();
        pool.extend(items);
        Self::new(start, pool.len())
    }

    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    pub fn ids<I: Id>(self) -> impl DoubleEndedIterator<Item = I> + Clone {
        self.range().map(I::from_index)
    }

    #[inline]
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// Items grouped by a dense key.
#[derive(Debug)]
pub struct Groups<T> {
    ends: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Groups<T> {
    fn default() -> Self {
        Self { ends: Vec::new(), items: Vec::new() }
    }
}

impl<T: Copy> Groups<T> {
    /// Regroups from pairs of a key below `keys` and an item. Items keep their order.
    pub fn fill(&mut self, keys: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) {
        self.start_counting(keys);
        let mut any = None;
        for (key, item) in pairs.clone() {
            self.count(key);
            any = Some(item);
        }
        if let Some(any) = any {
            self.make_room(any);
            pairs.for_each(|(key, item)| self.place(key, item));
        }
    }

    /// The first of the four steps of [`Self::fill`], which is a counting sort.
    pub fn start_counting(&mut self, keys: usize) {
        self.ends.clear();
        self.ends.resize(keys + 2, 0);
    }

    /// Counts go two places up, so that after the sums `ends[key + 1]` is where the key's items start.
    #[inline]
    pub fn count(&mut self, key: usize) {
        self.ends[key + 2] += 1;
    }

    /// Ends the counting. `filler` stands in each place until its item does.
    pub fn make_room(&mut self, filler: T) {
        let mut total = 0;
        for end in &mut self.ends {
            total += *end;
            *end = total;
        }
        self.items.resize(self.items.len().max(total as usize), filler);
    }

    /// Adds an item that was counted. After the key's last, `ends[key + 1]` is where they end.
    #[inline]
    pub fn place(&mut self, key: usize, item: T) {
        let end = &mut self.ends[key + 1];
        self.items[*end as usize] = item;
        *end += 1;
    }

    #[inline]
    pub fn of(&self, key: impl Id) -> &[T] {
        &self.items[self.ends[key.index()] as usize..self.ends[key.index() + 1] as usize]
    }

    pub fn of_mut(&mut self, key: impl Id) -> &mut [T] {
        &mut self.items[self.ends[key.index()] as usize..self.ends[key.index() + 1] as usize]
    }
}
