//! An instruction in two words.

use tablesmith_isa::operand::Operand;
use tablesmith_isa::template::Opcode;

/// So many bytes lie below the opcode.
const MAX_OPERANDS: usize = 6;
/// So many numbers fit a word, if each has so many bits. Larger ones seldom come twice.
const MAX_NUMBERS: u32 = 3;
const NUMBER_BITS: u32 = u64::BITS / MAX_NUMBERS;

// The bytes of operands that are no registers.
const LABEL: u8 = u8::MAX - 5;
const SYMBOL: u8 = u8::MAX - 4;
const NUMBER: u8 = u8::MAX - 3;
/// With the next, for the numbers that stand for yes and no.
const ZERO: u8 = u8::MAX - 2;
const ABSENT: u8 = u8::MAX;

/// All of an instruction but which symbol or label it names. An encoding cannot tell one of those from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    /// The opcode, and a byte for each operand.
    kinds: u64,
    numbers: u64,
}

impl Key {
    /// That of no instruction, since numbers leave the top bit clear.
    pub(super) const VACANT: Self = Self { kinds: u64::MAX, numbers: u64::MAX };

    /// That of an instruction with at most one symbol, and no label.
    #[inline(always)]
    pub(super) fn of<T: Copy + Into<Operand>>(opcode: Opcode, operands: &[T]) -> Option<Self> {
        Self::with_label(opcode, operands, |_| None)
    }

    /// That of one with at most one symbol or label. `sort` gives the number that stands for a distance.
    #[inline(always)]
    pub(super) fn with_label<T: Copy + Into<Operand>>(
        opcode: Opcode,
        operands: &[T],
        mut sort: impl FnMut(i64) -> Option<i64>,
    ) -> Option<Self> {
        if operands.len() > MAX_OPERANDS {
            return None;
        }
        let mut kinds = 0;
        let mut numbers = 0;
        let mut number_count = 0;
        let mut name_count = 0;
        // Each number is raised to lie above zero, so one that is too large leaves a high bit here.
        let mut all_raised = 0;
        let mut add_number = |number: i64| {
            let raised = number.wrapping_add(1 << (NUMBER_BITS - 1)) as u64;
            all_raised |= raised;
            numbers = numbers << NUMBER_BITS | raised;
            number_count += 1;
        };
        for &operand in operands {
            let kind = match operand.into() {
                Operand::Reg(reg) if reg.0 < LABEL => reg.0,
                Operand::None => ABSENT,
                Operand::Imm(bit @ 0..=1) => ZERO + bit as u8,
                Operand::Imm(number) => {
                    add_number(number);
                    NUMBER
                }
                Operand::Symbol(..) => {
                    name_count += 1;
                    SYMBOL
                }
                Operand::Label(_, distance) => {
                    add_number(sort(distance)?);
                    name_count += 1;
                    LABEL
                }
                _ => return None,
            };
            kinds = kinds << u8::BITS | u64::from(kind);
        }
        let fits = all_raised >> NUMBER_BITS == 0 && number_count <= MAX_NUMBERS && name_count <= 1;
        fits.then_some(Self { kinds: u64::from(opcode.0) << (MAX_OPERANDS as u32 * u8::BITS) | kinds, numbers })
    }

    /// A number that is well mixed from its top bit down.
    #[inline]
    pub(super) fn mixed(self) -> u64 {
        /// 2^64 over the golden ratio.
        const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
        (self.kinds.wrapping_mul(MIXER).rotate_left(u32::BITS) ^ self.numbers).wrapping_mul(MIXER)
    }
}
