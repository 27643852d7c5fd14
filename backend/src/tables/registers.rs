//! Registers and their classes.

use super::Template;

/// A set of register units. Two registers overlap if they share a unit.
pub type Units = u128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(pub u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClassId(pub u8);

pub struct Register {
    pub name: &'static str,
    /// Its other names, by width in bits.
    pub names: &'static [(u16, &'static str)],
    pub dwarf: Option<u16>,
    pub units: Units,
    /// The registers that it is made of, least significant first.
    pub parts: &'static [Reg],
    /// The class whose moves carry all of it.
    pub class: Option<ClassId>,
}

#[derive(Clone, Copy)]
pub struct RegSet([u64; 4]);

impl RegSet {
    pub const fn of(regs: &[Reg]) -> Self {
        let (mut words, mut at) = ([0; 4], 0);
        while at < regs.len() {
            words[regs[at].0 as usize / 64] |= 1 << (regs[at].0 % 64);
            at += 1;
        }
        Self(words)
    }

    #[inline]
    pub const fn contains(&self, reg: Reg) -> bool {
        self.0[reg.0 as usize / 64] >> (reg.0 % 64) & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Reg> {
        (0..=u8::MAX).map(Reg).filter(move |&reg| self.contains(reg))
    }
}

pub struct RegisterClass {
    pub name: &'static str,
    pub members: RegSet,
    /// The members that the allocator hands out, best first. With none, values live in slots.
    pub order: &'static [Reg],
    /// The units of `order`.
    pub units: Units,
    /// A member that always reads as zero.
    pub zero: Option<Reg>,
    /// The size of a spill slot, in bytes.
    pub size: u32,
    pub moves: &'static Moves,
}

impl RegisterClass {
    /// Whether the description marks it `InMemory`, with all that this promises.
    ///
    /// Its values live in slots, and its members may be a stack: the engines touch them only in the stated order.
    #[inline]
    pub fn lives_in_memory(&self) -> bool {
        self.order.is_empty()
    }
}

/// How the engines move the values of a class.
pub struct Moves {
    /// The `.td` file and line.
    pub source: &'static str,
    /// Inputs: destination, source.
    pub copy: &'static [Template],
    /// Inputs: register, base, offset.
    pub spill: &'static [Template],
    pub reload: &'static [Template],
    /// Inputs: the register for the lower address, the other, base, offset. May be empty.
    pub spill_pair: &'static [Template],
    pub reload_pair: &'static [Template],
    /// Input: register. May be empty.
    pub push: &'static [Template],
    pub pop: &'static [Template],
    /// Inputs: the register for the lower address, the other. May be empty.
    pub push_pair: &'static [Template],
    pub pop_pair: &'static [Template],
}

impl Moves {
    /// For a class whose registers never hold a value of the program.
    pub const NONE: Self = Self {
        source: "",
        copy: &[],
        spill: &[],
        reload: &[],
        spill_pair: &[],
        reload_pair: &[],
        push: &[],
        pop: &[],
        push_pair: &[],
        pop_pair: &[],
    };
}
