//! Registers, and sets of them.

/// A set of register units. Two registers overlap if they share a unit.
pub type Units = u128;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(pub u8);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClassId(pub u8);

#[derive(Clone, Copy)]
pub struct Register<'a> {
    pub name: &'a str,
    /// Its other names, by width in bits.
    pub names: &'a [(u16, &'a str)],
    /// Further names for all of it, which are read but not printed.
    pub spellings: &'a [&'a str],
    /// The number that encodings put in their fields.
    pub encoding: u16,
    pub dwarf: Option<u16>,
    pub units: Units,
    /// The registers that it is made of, least significant first.
    pub parts: &'a [Reg],
    /// The class whose moves carry all of it.
    pub class: Option<ClassId>,
}

impl<'a> Register<'a> {
    /// What a generated table leaves unsaid about a register.
    pub const PLAIN: Self =
        Self { name: "", names: &[], spellings: &[], encoding: 0, dwarf: None, units: 0, parts: &[], class: None };

    /// The name of its low bits, or else its own.
    pub fn name_at(&self, width: u16) -> &'a str {
        self.names.iter().find(|name| name.0 == width).map_or(self.name, |name| name.1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RegSet([u64; 4]);

impl RegSet {
    pub const fn of(mut regs: &[Reg]) -> Self {
        let mut words = [0; 4];
        while let [reg, others @ ..] = regs {
            words[reg.0 as usize / 64] |= 1 << (reg.0 % 64);
            regs = others;
        }
        Self(words)
    }

    pub fn insert(&mut self, reg: Reg) {
        self.0[usize::from(reg.0) / 64] |= 1 << (reg.0 % 64);
    }

    #[inline]
    pub const fn contains(&self, reg: Reg) -> bool {
        self.0[reg.0 as usize / 64] >> (reg.0 % 64) & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Reg> {
        (0..=u8::MAX).map(Reg).filter(move |&reg| self.contains(reg))
    }
}
