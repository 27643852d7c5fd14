//! A member that is encoded, and its part in one bundle.

use super::member::Member;
use crate::bundle::MAX_WORDS;
use crate::encoding::Fixup;
use crate::operand::Operand;
use std::borrow::Cow;
use std::cell::OnceCell;

/// Another form of an item, which is worked out when it is first wanted.
pub(super) type Lazy<'a> = OnceCell<Option<Box<Item<'a>>>>;

/// All that packing needs of a member. A compiler keeps these, since the same members come again and again.
pub struct Item<'a> {
    pub(super) member: Member,
    /// The words that extend it, which come before its own.
    pub(super) extenders: Box<[u64]>,
    pub(super) word: u64,
    pub(super) fixups: Box<[Fixup<'a>]>,
    /// The index of the first `Issue` that says what its own does, and the slots of that.
    pub(super) issue: u16,
    pub(super) slots: u8,
    pub(super) is_forwarded_to: bool,
    /// Some instruction may stand for it and another, or for it alone.
    pub(super) may_fuse: bool,
    pub(super) may_halve: bool,
    pub(super) half: Lazy<'a>,
    /// If it is forwarded to, what it is with so many members between it and its producer.
    pub(super) at_distances: OnceCell<Box<[Lazy<'a>; MAX_WORDS]>>,
}

impl Item<'_> {
    #[inline]
    pub fn words(&self) -> usize {
        self.extenders.len() + 1
    }
}

/// An item in a bundle.
#[derive(Clone, Copy)]
pub struct Seat<'s, 'a> {
    pub(super) item: &'s Item<'a>,
    /// What stands in the place of the item's one symbol or label. It must have the same encoding.
    pub(super) name: Option<&'s Operand>,
    /// A half has the issue of the whole, and fewer slots.
    pub(super) issue: u16,
    pub(super) slots: u8,
}

impl<'s, 'a> Seat<'s, 'a> {
    #[inline]
    pub fn new(item: &'s Item<'a>, name: Option<&'s Operand>) -> Self {
        Self { item, name, issue: item.issue, slots: item.slots }
    }

    /// Its member, but for the symbol or the label.
    #[inline]
    pub fn unnamed(&self) -> &'s Member {
        &self.item.member
    }

    #[inline]
    pub fn words(&self) -> usize {
        self.item.words()
    }

    #[inline]
    pub fn operands(self) -> impl Iterator<Item = Operand> {
        self.item.member.operands.iter().map(move |&operand| self.named(operand))
    }

    pub(super) fn member(&self) -> Cow<'s, Member> {
        match self.name {
            None => Cow::Borrowed(&self.item.member),
            Some(_) => Cow::Owned(Member { operands: self.operands().collect(), ..self.item.member }),
        }
    }

    #[inline]
    pub(super) fn named(&self, operand: Operand) -> Operand {
        match (operand, self.name) {
            (Operand::Symbol(..) | Operand::Label(..), Some(&name)) => name,
            _ => operand,
        }
    }
}

/// Up to [`MAX_WORDS`] things, with no allocation.
#[derive(Clone, Copy)]
pub struct Few<T> {
    all: [T; MAX_WORDS],
    count: usize,
}

impl<T: Copy> Few<T> {
    /// `None` if there are none, or too many.
    #[inline]
    pub fn of(things: impl IntoIterator<Item = T>) -> Option<Self> {
        let mut things = things.into_iter();
        let mut few = Self { all: [things.next()?; MAX_WORDS], count: 1 };
        for thing in things {
            *few.all.get_mut(few.count)? = thing;
            few.count += 1;
        }
        Some(few)
    }
}

impl<T> std::ops::Deref for Few<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.all[..self.count]
    }
}

impl<T> std::ops::DerefMut for Few<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.all[..self.count]
    }
}
