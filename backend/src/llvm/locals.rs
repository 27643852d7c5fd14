//! The names of one function's values and blocks, which may be used before they are defined.

use super::name::Name;
use super::types::Ty;
use crate::error::{Fault, Result};
use crate::ir::{BlockId, Value};
use rustc_hash::FxHashMap;

/// The table of numbers grows by so many more than it must, so that most definitions do not grow it.
const GROWTH: u64 = 128;
/// A function that spells names has about one for so many bytes. Its table then seldom grows.
const BYTES_PER_NAME: usize = 128;

/// What a name stands for, or what its uses so far take it for.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Unused,
    Block(BlockId),
    /// For an aggregate, the value is an index into `BodyReader::leaves`.
    Value(Ty, Value),
}

#[derive(Clone, Copy)]
struct Local {
    meaning: Meaning,
    /// Where it is first used, while it is not defined yet.
    awaited_at: Option<u32>,
}

const UNUSED: Local = Local { meaning: Meaning::Unused, awaited_at: None };

/// Compilers mostly number their values, so numbers index an array and only other names are hashed.
#[derive(Default)]
struct Table<'s> {
    numbered: Vec<Local>,
    /// Numbers from this one on are looked up as names are, so that one large number cannot fill the memory.
    number_limit: u64,
    named: FxHashMap<Name<'s>, Local>,
}

impl<'s> Table<'s> {
    #[inline(always)]
    fn entry(&mut self, name: Name<'s>) -> &mut Local {
        match name {
            Name::Number(number) if number < self.numbered.len() as u64 => &mut self.numbered[number as usize],
            Name::Number(number) => self.later_entry(number),
            _ => self.named_entry(name),
        }
    }

    #[inline(never)]
    fn later_entry(&mut self, number: u64) -> &mut Local {
        if number >= self.number_limit {
            return self.named_entry(Name::Number(number));
        }
        self.numbered.resize((number + GROWTH).min(self.number_limit) as usize, UNUSED);
        &mut self.numbered[number as usize]
    }

    #[inline(never)]
    fn named_entry(&mut self, name: Name<'s>) -> &mut Local {
        if self.named.capacity() == 0 {
            self.named.reserve(self.number_limit as usize / BYTES_PER_NAME);
        }
        self.named.entry(name).or_insert(UNUSED)
    }
}

#[derive(Default)]
pub(super) struct Locals<'s> {
    table: Table<'s>,
    /// That of the next value or block without a name.
    next_number: u64,
    /// How many are used and not defined yet.
    awaited: usize,
}

impl<'s> Locals<'s> {
    /// Forgets all names, for a function whose text has so many bytes. It cannot define more values than that.
    pub fn reset(&mut self, length: usize) {
        self.table.numbered.clear();
        self.table.number_limit = length as u64;
        self.table.named.clear();
        self.next_number = 0;
        self.awaited = 0;
    }

    /// Exchanges the room for numbers. That for names belongs to one text.
    pub fn swap_memory(&mut self, other: &mut Locals<'_>) {
        std::mem::swap(&mut self.table.numbered, &mut other.table.numbered);
    }

    #[inline(always)]
    pub fn meaning(&mut self, name: Name<'s>) -> Meaning {
        self.table.entry(name).meaning
    }

    /// The value that a number stands for, if it is known as one of this type.
    #[inline(always)]
    pub fn numbered_value(&self, number: u32, ty: Ty) -> Option<Value> {
        match self.table.numbered.get(number as usize)?.meaning {
            Meaning::Value(found, value) if found.is_same_single(ty) => Some(value),
            _ => None,
        }
    }

    /// Defines a number that nothing has named yet, if the table has room for it. Says whether it did.
    #[inline(always)]
    pub fn define_unused(&mut self, number: u32, meaning: Meaning) -> bool {
        let Some(Local { meaning: unused @ Meaning::Unused, .. }) = self.table.numbered.get_mut(number as usize) else {
            return false;
        };
        *unused = meaning;
        self.next_number = u64::from(number) + 1;
        true
    }

    /// The block that a number stands for, which is `new` if nothing has named it yet. `None` leaves it to `expect`.
    #[inline(always)]
    pub fn expect_block(&mut self, number: u32, new: BlockId, at: u32) -> Option<BlockId> {
        let local = self.table.numbered.get_mut(number as usize)?;
        match local.meaning {
            Meaning::Block(block) => Some(block),
            Meaning::Value(..) => None,
            Meaning::Unused => {
                *local = Local { meaning: Meaning::Block(new), awaited_at: Some(at) };
                self.awaited += 1;
                Some(new)
            }
        }
    }

    /// Defines a number, if earlier uses have taken it for a block.
    #[inline(always)]
    pub fn define_awaited_block(&mut self, number: u32) -> Option<BlockId> {
        let local = self.table.numbered.get_mut(number as usize)?;
        let Meaning::Block(block) = local.meaning else { return None };
        local.awaited_at.take()?;
        self.awaited -= 1;
        self.next_number = u64::from(number) + 1;
        Some(block)
    }

    /// Gives what a name stands for. If that is nothing yet, it notes what this first use takes it for.
    #[inline(always)]
    pub fn expect(&mut self, name: Name<'s>, meaning: Meaning, at: u32) -> Meaning {
        let local = self.table.entry(name);
        let known = local.meaning;
        if let Meaning::Unused = known {
            *local = Local { meaning, awaited_at: Some(at) };
            self.awaited += 1;
        }
        known
    }

    /// Defines a name, or without one the next number. An empty name counts as none.
    ///
    /// It gives what earlier uses took the name for, which the caller must check and then overwrite.
    #[inline(always)]
    pub fn define(&mut self, name: Option<Name<'s>>, at: u32) -> Result<&mut Meaning> {
        let name = match name {
            None | Some(Name::Plain([])) => Name::Number(self.next_number),
            Some(name) => name,
        };
        if let Name::Number(number) = name {
            self.next_number = number + 1;
        }
        let local = self.table.entry(name);
        if local.awaited_at.take().is_some() {
            self.awaited -= 1;
        } else if !matches!(local.meaning, Meaning::Unused) {
            return Err(defined_twice(name, at));
        }
        Ok(&mut local.meaning)
    }

    /// Where the first use of a name that has no definition stands.
    pub fn first_undefined(&self) -> Option<u32> {
        if self.awaited == 0 {
            return None;
        }
        self.table.numbered.iter().chain(self.table.named.values()).filter_map(|local| local.awaited_at).min()
    }
}

#[cold]
fn defined_twice(name: Name<'_>, at: u32) -> Fault {
    Fault::new(at, format!("`%{name}` is defined twice"))
}
