//! One instruction of a bundle.

use crate::encoding::Code;
use crate::machine::Machine;
use crate::operand::Operand;
use crate::register::Reg;
use crate::relocation::ModifierId;
use crate::template::Opcode;

#[derive(Clone, Copy)]
pub struct Member<Operands = Vec<Operand>> {
    pub opcode: Opcode,
    pub operands: Operands,
    /// It takes no encoding that merely saves bytes.
    pub is_long: bool,
    /// That of its symbol.
    pub modifier: Option<ModifierId>,
    /// The maker's own number for it.
    pub source: usize,
}

pub type Borrowed<'o> = Member<&'o [Operand]>;

/// Why some members make no bundle. Each is given by its `source`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    TooLong,
    NoSlots,
    /// No slot is for it, or no encoding holds it.
    NoPlace(usize),
    Alone(usize),
    /// It may not be with some other member.
    Excluded(usize),
    ExcludedBySuffix(usize),
    WrittenTwice(usize, Reg),
    /// No other member gives it this register.
    NotProduced(usize, Reg),
}

/// Whether an operand is a symbol or a label.
#[inline]
pub(super) fn is_name(operand: &Operand) -> bool {
    matches!(operand, Operand::Symbol(..) | Operand::Label(..))
}

impl<Operands> Member<Operands> {
    #[inline]
    pub fn new(opcode: Opcode, operands: Operands, source: usize) -> Self {
        Self { opcode, operands, is_long: false, modifier: None, source }
    }

    /// The same with other operands.
    #[inline]
    pub fn with<Others>(&self, operands: Others) -> Member<Others> {
        Member { opcode: self.opcode, operands, is_long: self.is_long, modifier: self.modifier, source: self.source }
    }
}

impl Member {
    #[inline]
    pub fn borrowed(&self) -> Borrowed<'_> {
        self.with(&self.operands[..])
    }

    /// Its bytes as a bundle by itself.
    pub fn encode<'a>(&self, machine: &Machine<'a>) -> Option<Code<'a>> {
        let mut code = Code::default();
        self.borrowed().write(machine, &mut code).map(|()| code)
    }
}

impl<'o> Borrowed<'o> {
    /// One whose symbol has the modifier that its encoding has for it, as a compiler's does.
    pub fn as_encoded(machine: &Machine<'_>, opcode: Opcode, operands: &'o [Operand]) -> Self {
        let plain = Self::new(opcode, operands, 0);
        if !plain.has_symbol() {
            return plain;
        }
        let mut code = Code::default();
        machine.encode(opcode, operands, &mut code);
        let of_symbol = code.fixups.iter().find(|fixup| matches!(fixup.operand, Operand::Symbol(..)));
        Self { modifier: of_symbol.and_then(|fixup| fixup.relocation.modifier), ..plain }
    }

    pub fn owned(self) -> Member {
        self.with(self.operands.to_vec())
    }

    #[inline]
    pub fn has_symbol(&self) -> bool {
        self.operands.iter().any(|operand| matches!(operand, Operand::Symbol(..)))
    }

    /// Makes `code` its bytes as a bundle by itself.
    pub(super) fn write<'a>(&self, machine: &Machine<'a>, code: &mut Code<'a>) -> Option<()> {
        code.clear();
        code.wants_long_forms = self.is_long;
        if !machine.encode(self.opcode, self.operands, code) || code.fixups.is_empty() && self.has_symbol() {
            return None;
        }
        for fixup in code.fixups.iter_mut().filter(|fixup| matches!(fixup.operand, Operand::Symbol(..))) {
            let chosen = fixup.relocation.for_modifier(self.modifier)?;
            fixup.bias += chosen.bias - fixup.relocation.bias;
            fixup.relocation = chosen;
        }
        Some(())
    }
}
