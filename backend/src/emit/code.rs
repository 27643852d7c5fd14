//! The buffer that generated encoders write to.

use crate::mir::Operand;
use crate::tables::Relocation;

/// A field that an encoding leaves for a label or a symbol.
#[derive(Clone, Copy)]
pub(crate) struct Fixup {
    pub offset: u32,
    pub relocation: &'static Relocation,
    pub operand: Operand,
    /// What to add to the operand.
    pub bias: i64,
}

impl Fixup {
    /// Fills in the field, for a label at offset `label` of the same bytes.
    pub fn apply(&self, label: i64, bytes: &mut [u8]) {
        let bits = (self.relocation.bits)(label - i64::from(self.offset) + self.bias).to_le_bytes();
        bytes[self.offset as usize..][..self.relocation.size.into()]
            .iter_mut()
            .zip(bits)
            .for_each(|(byte, bits)| *byte |= bits);
    }
}

#[derive(Default)]
#[doc(hidden)]
pub struct Code {
    pub(crate) bytes: Vec<u8>,
    pub(crate) fixups: Vec<Fixup>,
}

impl Code {
    /// Appends the low `size` bytes of a word, least significant first.
    #[inline(always)]
    pub fn put(&mut self, size: usize, word: u64) {
        self.bytes.extend_from_slice(&word.to_le_bytes()[..size]);
    }

    /// Notes that the next bytes refer to an operand, unless it is a plain number.
    #[inline]
    pub fn relocate(&mut self, relocation: &'static Relocation, operand: Operand) {
        if matches!(operand, Operand::Symbol(..) | Operand::Label { .. }) {
            self.fixups.push(Fixup { offset: self.bytes.len() as u32, relocation, operand, bias: relocation.bias });
        }
    }

    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.fixups.clear();
    }

    /// Appends one instruction, or nothing if no encoding fits.
    #[inline]
    pub(crate) fn encode(
        &mut self,
        target: &crate::tables::Tables,
        opcode: crate::tables::Opcode,
        operands: &[Operand],
    ) -> bool {
        let (bytes, fixups) = (self.bytes.len(), self.fixups.len());
        let fits = (target.instruction(opcode).encode)(operands, self);
        if !fits {
            self.bytes.truncate(bytes);
            self.fixups.truncate(fixups);
        }
        for fixup in self.fixups[fixups..].iter_mut().filter(|fixup| fixup.relocation.from_end) {
            fixup.bias -= self.bytes.len() as i64 - i64::from(fixup.offset);
        }
        fits
    }

    /// Appends `size` bytes of instructions that do nothing.
    pub(crate) fn pad(&mut self, target: &crate::tables::Tables, size: usize) {
        let end = self.bytes.len() + size;
        for &nop in target.nops {
            while let start = self.bytes.len()
                && start < end
                && self.encode(target, nop, &[])
            {
                if self.bytes.len() > end {
                    self.bytes.truncate(start);
                    break;
                }
            }
        }
        self.bytes.resize(end, 0);
    }
}
