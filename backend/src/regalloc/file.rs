//! What allocation asks of a register all the time, in a table that needs no check of bounds.

use crate::tables::{ClassId, Reg, RegisterClass, Tables, Units};

/// As many as a [`Reg`] can name.
const REGISTERS: usize = 1 << u8::BITS;

#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub units: Units,
    /// A bit for each of the first classes that hands it out.
    classes: u64,
    /// The number of its lowest unit, and whether it has more.
    pub lowest: u8,
    pub is_wide: bool,
}

pub(super) struct RegisterFile {
    entries: [Entry; REGISTERS],
    /// Those of the target that it has been filled for.
    classes: &'static [RegisterClass],
}

impl RegisterFile {
    pub fn of(target: &Tables) -> Box<Self> {
        let mut file = Box::new(Self { entries: [Entry::default(); REGISTERS], classes: target.classes });
        for (entry, register) in file.entries.iter_mut().zip(target.machine.registers) {
            let units = register.units;
            entry.units = units;
            entry.lowest = (units.trailing_zeros() % Units::BITS) as u8;
            entry.is_wide = units & units.wrapping_sub(1) != 0;
        }
        for (class, number) in target.classes.iter().zip(0..u64::BITS) {
            for reg in class.order {
                file.entries[usize::from(reg.0)].classes |= 1 << number;
            }
        }
        file
    }

    pub fn is_for(&self, target: &Tables) -> bool {
        std::ptr::eq(self.classes, target.classes)
    }

    #[inline]
    pub fn entry(&self, reg: Reg) -> &Entry {
        &self.entries[usize::from(reg.0)]
    }

    #[inline]
    pub fn units(&self, reg: Reg) -> Units {
        self.entry(reg).units
    }

    /// Whether a class hands a register out. It may say no in error, so the answer can only choose a short cut.
    #[inline]
    pub fn offers(&self, class: ClassId, reg: Reg) -> bool {
        self.entry(reg).classes.checked_shr(class.0.into()).is_some_and(|classes| classes & 1 != 0)
    }

    /// The best register of a class that has none of these units.
    #[inline]
    pub fn first_outside(&self, class: &RegisterClass, avoid: Units) -> Option<Reg> {
        if class.units & !avoid == 0 {
            return None;
        }
        class.order.iter().copied().find(|&reg| self.units(reg) & avoid == 0)
    }
}
