//! Sorts the values of an operand into classes, between whose members no test of an encoding can tell.

use smallvec::SmallVec;
use std::mem::{Discriminant, discriminant};
use tablesmith_isa::operand::Operand;
use tablesmith_isa::register::Register;
use tablesmith_isa::term::Condition;

/// The numbers whose class is kept: most offsets, counts and constants.
const LEAST_SMALL: i64 = -64;
const SMALL_COUNT: usize = 445;

// The places in a sieve's row. The registers come first.
const ABSENT: usize = 1 << u8::BITS;
const SYMBOL: usize = ABSENT + 1;
const FIRST_SMALL: usize = SYMBOL + 1;
/// It is never filled in.
const LARGE: usize = FIRST_SMALL + SMALL_COUNT;
const ROW: usize = LARGE + 1;

/// The class of what has not been sorted yet.
const UNSORTED: u8 = 0;
/// How many classes a sieve may have, with that one. Operands of any more are left to the encoder.
pub(super) const CLASSES: usize = 16;

/// What a field takes for each register. In the machine's own table these lie far apart.
pub(super) struct RegisterNumbers([u16; 1 << u8::BITS]);

impl RegisterNumbers {
    pub fn of(registers: &[Register<'_>]) -> Self {
        Self(std::array::from_fn(|index| registers.get(index).map_or(0, |register| register.encoding)))
    }
}

impl Default for RegisterNumbers {
    fn default() -> Self {
        Self::of(&[])
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct SieveId(u16);

struct Sieve {
    /// They read nothing but this operand.
    tests: Vec<Condition<'static>>,
    /// For each class from 1 on, the sort of operand and a bit for each test.
    classes: Vec<(Discriminant<Operand>, u64)>,
}

#[derive(Default)]
pub(super) struct Sieves {
    all: Vec<Sieve>,
    /// For each sieve, the classes of the commoner values.
    rows: Vec<[u8; ROW]>,
}

/// Where a row has the class of an operand, and what a field takes of it. Labels have no class.
#[inline(always)]
pub(super) fn look_at(operand: Operand, register_numbers: &RegisterNumbers) -> Option<(usize, i64)> {
    match operand {
        Operand::Reg(reg) => Some((reg.0.into(), register_numbers.0[usize::from(reg.0)].into())),
        Operand::Imm(number) => {
            Some((FIRST_SMALL + (number.wrapping_sub(LEAST_SMALL) as u64).min(SMALL_COUNT as u64) as usize, number))
        }
        Operand::None => Some((ABSENT, 0)),
        Operand::Symbol(..) => Some((SYMBOL, 0)),
        Operand::Label(..) | Operand::Unplaced(_) => None,
    }
}

impl Sieves {
    /// The sieve for some tests, which many instructions share.
    pub fn of(&mut self, tests: Vec<Condition<'static>>) -> Option<SieveId> {
        if tests.len() > u64::BITS as usize {
            return None;
        }
        let index = self.all.iter().position(|sieve| sieve.tests == tests).unwrap_or_else(|| {
            self.all.push(Sieve { tests, classes: Vec::new() });
            self.rows.push([UNSORTED; ROW]);
            self.all.len() - 1
        });
        u16::try_from(index).ok().map(SieveId)
    }

    /// The class at a place of its row, which may be unsorted.
    #[inline(always)]
    pub fn class(&self, sieve: SieveId, place: usize) -> usize {
        usize::from(self.rows[usize::from(sieve.0)][place]) % CLASSES
    }

    /// Finds the class of the operand at `index`, which belongs at `place`.
    #[inline]
    pub fn sort<T: Copy + Into<Operand>>(
        &mut self,
        id: SieveId,
        operands: &[T],
        index: usize,
        place: usize,
        registers: &[Register<'_>],
    ) -> Option<usize> {
        if let known = self.class(id, place)
            && known != usize::from(UNSORTED)
        {
            return Some(known);
        }
        let Sieve { tests, classes } = &mut self.all[usize::from(id.0)];
        let operand = operands[index].into();
        let class = (discriminant(&operand), answers(tests, operands, registers));
        let number = classes.iter().position(|&known| known == class).unwrap_or_else(|| {
            classes.push(class);
            classes.len() - 1
        });
        let number = Some(number + 1).filter(|&number| number < CLASSES)?;
        if place != LARGE {
            self.rows[usize::from(id.0)][place] = number as u8;
        }
        Some(number)
    }
}

/// A bit for each of some tests.
#[inline]
fn answers<T: Copy + Into<Operand>>(tests: &[Condition<'_>], operands: &[T], registers: &[Register<'_>]) -> u64 {
    tests.iter().fold(0, |bits, test| bits << 1 | u64::from(test.holds(operands, registers)))
}

/// The operands as `isa` has them.
pub(super) fn plain<T: Copy + Into<Operand>>(operands: &[T]) -> SmallVec<[Operand; 8]> {
    let mut all = SmallVec::new();
    operands.iter().for_each(|&operand| all.push(operand.into()));
    all
}
