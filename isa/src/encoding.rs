//! Encodings as data, and the one encoder.
//!
//! The generator flattens each encoding, so that its terms name the operands of the instruction itself and all that
//! is constant lies in the fixed bits. What is left is words and choices between them, which can be read both ways.

use crate::bytes::ByteOrder;
use crate::operand::Operand;
use crate::register::Register;
use crate::relocation::{Bits, Origin, Relocation};
use crate::term::{Condition, Term};

/// Some bytes of an instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Piece<'a> {
    /// Its size in bytes, its fixed bits, and those that operands give.
    Word(u8, u64, &'a [Field<'a>]),
    /// The next word refers to this operand, unless that is a plain number.
    Relocate(&'a Relocation<'a>, u8),
    /// The processor does not look at these bits of the next word.
    Ignore(u64),
    /// The first that applies. If none does, neither does the choice round this one.
    OneOf(&'a [Choice<'a>]),
}

/// Some bits of an operand, in a word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field<'a>(pub Term<'a>, pub Bits);

/// It applies if its condition holds, and all of its pieces apply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice<'a>(pub Need, pub Condition<'a>, pub &'a [Piece<'a>]);

/// What it would mean to pass over a choice that applies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    /// The bytes of a later choice would be another instruction, or none, as without a prefix that a register needs.
    Required,
    /// A later choice says the same in more bytes, as it does after a compressed form.
    Shorter,
    /// The same, and these bytes are another instruction's, so they are not read as this one.
    Borrowed,
}

impl Choice<'_> {
    /// Whether it applies by required choices alone, so that no later one may stand for these operands.
    pub fn is_required_for(&self, operands: &[Operand], registers: &[Register<'_>]) -> bool {
        let applies = |piece: &Piece<'_>| match piece {
            Piece::OneOf(choices) => choices.iter().any(|choice| choice.is_required_for(operands, registers)),
            _ => true,
        };
        self.0 == Need::Required && self.1.holds(operands, registers) && self.2.iter().all(applies)
    }
}

/// A word that an encoding has left for a label or a symbol to fill in.
#[derive(Clone, Copy)]
pub struct Fixup<'a> {
    pub offset: u32,
    pub relocation: &'a Relocation<'a>,
    pub operand: Operand,
    /// What to add to the operand, so that it counts from `offset`.
    pub bias: i64,
}

impl Fixup<'_> {
    /// Fills in the word, for a label at offset `label` of the same bytes.
    pub fn resolve(&self, label: i64, bytes: &mut [u8]) {
        let value = self.relocation.value(label.wrapping_add(self.bias), self.offset.into());
        self.relocation.apply(value, &mut bytes[self.offset as usize..]);
    }
}

/// Encoded instructions.
#[derive(Default)]
pub struct Code<'a> {
    pub bytes: Vec<u8>,
    pub fixups: Vec<Fixup<'a>>,
    /// Only required choices are taken.
    pub wants_long_forms: bool,
}

/// What the pieces of one instruction read.
struct Subject<'s> {
    operands: &'s [Operand],
    registers: &'s [Register<'s>],
    order: ByteOrder,
}

impl<'a> Code<'a> {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.fixups.clear();
    }

    /// Appends one instruction. If no choice fits its operands, it appends nothing and says so.
    #[inline]
    pub fn encode(
        &mut self,
        pieces: &[Piece<'a>],
        operands: &[Operand],
        registers: &[Register<'_>],
        order: ByteOrder,
    ) -> bool {
        let first_fixup = self.fixups.len();
        if !self.write(pieces, &Subject { operands, registers, order }) {
            return false;
        }
        for fixup in &mut self.fixups[first_fixup..] {
            if fixup.relocation.origin == Origin::InstructionEnd {
                fixup.bias = fixup.bias.wrapping_sub(self.bytes.len() as i64 - i64::from(fixup.offset));
            }
        }
        true
    }

    /// Appends all of the pieces, or none.
    fn write(&mut self, pieces: &[Piece<'a>], subject: &Subject<'_>) -> bool {
        let Subject { operands, registers, order } = *subject;
        let first_byte = self.bytes.len();
        let first_fixup = self.fixups.len();
        for piece in pieces {
            match *piece {
                Piece::Word(size, mut word, fields) => {
                    for Field(term, bits) in fields {
                        word |= bits.place(term.evaluate(operands, registers).bits(registers));
                    }
                    order.append(&mut self.bytes, word, size.into());
                }
                Piece::Relocate(relocation, index) => {
                    if let operand @ (Operand::Symbol(..) | Operand::Label(..)) = operands[usize::from(index)] {
                        let offset = self.bytes.len() as u32;
                        self.fixups.push(Fixup { offset, relocation, operand, bias: relocation.bias });
                    }
                }
                Piece::Ignore(_) => {}
                Piece::OneOf(choices) => {
                    let is_written = choices.iter().any(|Choice(need, when, pieces)| {
                        when.holds(operands, registers)
                            && (!self.wants_long_forms || *need == Need::Required)
                            && (pieces.is_empty() || self.write(pieces, subject))
                    });
                    if !is_written {
                        self.bytes.truncate(first_byte);
                        self.fixups.truncate(first_fixup);
                        return false;
                    }
                }
            }
        }
        true
    }
}
