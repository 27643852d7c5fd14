//! Values, and a collector that moves all of them. Each thread has a heap of its own.

#![allow(unsafe_code, reason = "a word is the address of its object, so that compiled code can follow it")]

/// `nil` is 0, a small integer is odd, and anything else points to three words: a kind and two fields.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Word(pub i64);

// The kinds of object.
pub const PAIR: Word = Word(1);
pub const FLOAT: Word = Word(3);
/// The object has been copied, and its first field says where to.
const MOVED: Word = Word(5);
/// Fills the old space, so that a reference which the collector has missed cannot work by luck.
const POISON: Word = Word(0x0dea_d0de_ad0d_ead0);

type Object = [Word; 3];

/// How many objects may be made before the next collection, besides as many as the last has kept.
const HEADROOM: usize = 64;

/// The bytes of a word.
pub const WORD_SIZE: i32 = size_of::<Word>() as i32;

/// What a word stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Nil,
    Integer(i64),
    Float(f64),
    Pair(Word, Word),
}

impl Word {
    pub const NIL: Self = Self(0);
    /// Anything but `nil` counts as true.
    pub const TRUE: Self = Self::small(1);

    /// An integer that is known to be small.
    pub const fn small(value: i64) -> Self {
        Self(2 * value + 1)
    }

    /// `None` if it is too large for a small integer.
    pub fn integer(value: i64) -> Option<Self> {
        value.checked_mul(2).map(|doubled| Self(doubled + 1))
    }

    /// What `(size x)` gives: a small number for each kind of value.
    pub fn size(self) -> i64 {
        match self.view() {
            View::Nil => 0,
            View::Integer(_) => 1,
            View::Pair(..) => 2,
            View::Float(_) => 7,
        }
    }

    fn object(self) -> Option<*mut Object> {
        (self != Self::NIL && self.0 & 1 == 0).then_some(self.0 as *mut Object)
    }

    pub fn view(self) -> View {
        // SAFETY: every word that the runtime holds across an allocation is a root.
        match self.object().map(|object| unsafe { *object }) {
            None if self == Self::NIL => View::Nil,
            None => View::Integer(self.0 >> 1),
            Some([PAIR, car, cdr]) => View::Pair(car, cdr),
            Some([FLOAT, bits, _]) => View::Float(f64::from_bits(bits.0 as u64)),
            Some(_) => panic!("a reference was not updated"),
        }
    }
}

impl std::fmt::Display for Word {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.view() {
            View::Nil => f.write_str("nil"),
            View::Integer(value) => value.fmt(f),
            View::Float(value) => write!(f, "{value:?}"),
            View::Pair(car, cdr) => write!(f, "({car} . {cdr})"),
        }
    }
}

#[derive(Default)]
pub struct Heap {
    /// It never grows beyond its capacity, so its objects stay where they are until the next collection.
    current: Vec<Object>,
    /// How many objects it may hold before it is collected.
    limit: usize,
    /// The space before, kept so that a stale reference finds poison rather than freed memory.
    poisoned: Vec<Object>,
}

impl Heap {
    pub fn is_full(&self) -> bool {
        self.current.len() >= self.limit
    }

    /// Copies what the roots reach (Cheney, 1970). `update_roots` must replace each by what it is [`Self::moved`] to.
    pub fn collect(&mut self, update_roots: impl FnOnce(&mut Self)) {
        let room = Vec::with_capacity(2 * self.current.len() + HEADROOM);
        let mut old = std::mem::replace(&mut self.current, room);
        update_roots(self);
        // The new space is also the queue of objects whose fields still point into the old one.
        let mut next = 0;
        while let Some(&[kind, car, cdr]) = self.current.get(next) {
            if kind == PAIR {
                self.current[next] = [PAIR, self.moved(car), self.moved(cdr)];
            }
            next += 1;
        }
        old.fill([POISON; 3]);
        self.poisoned = old;
        self.limit = 2 * self.current.len() + HEADROOM;
    }

    /// What a word is after the collection. Its object is copied, unless it has been already.
    pub fn moved(&mut self, word: Word) -> Word {
        // SAFETY: it points into the old space, which is still there.
        let Some(object) = word.object().map(|object| unsafe { &mut *object }) else { return word };
        assert!(object[0] != POISON, "a reference was not updated");
        if object[0] != MOVED {
            *object = [MOVED, self.add(*object), Word::NIL];
        }
        object[1]
    }

    /// It must not be full.
    pub fn add(&mut self, object: Object) -> Word {
        self.current.push(object);
        Word(self.current.as_mut_ptr().wrapping_add(self.current.len() - 1) as i64)
    }
}
