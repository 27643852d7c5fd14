//! One instruction of a bundle.

use crate::encoding::Code;
use crate::machine::Machine;
use crate::operand::Operand;
use crate::register::Reg;
use crate::relocation::ModifierId;
use crate::template::Opcode;

#[derive(Clone)]
pub struct Member {
    pub opcode: Opcode,
    pub operands: Vec<Operand>,
    /// It takes no encoding that merely saves bytes.
    pub is_long: bool,
    /// That of its symbol.
    pub modifier: Option<ModifierId>,
    /// The maker's own number for it.
    pub source: usize,
}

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

impl Member {
    pub fn new(opcode: Opcode, operands: Vec<Operand>, source: usize) -> Self {
        Self { opcode, operands, is_long: false, modifier: None, source }
    }

    /// One whose symbol has the modifier that its encoding has for it, as a compiler's does.
    pub fn as_encoded(machine: &Machine<'_>, opcode: Opcode, operands: Vec<Operand>, source: usize) -> Self {
        let mut code = Code::default();
        if operands.iter().any(|operand| matches!(operand, Operand::Symbol(..))) {
            machine.encode(opcode, &operands, &mut code);
        }
        let of_symbol = code.fixups.iter().find(|fixup| matches!(fixup.operand, Operand::Symbol(..)));
        Self { modifier: of_symbol.and_then(|fixup| fixup.relocation.modifier), ..Self::new(opcode, operands, source) }
    }

    /// Its bytes as a bundle by itself.
    pub fn encode<'a>(&self, machine: &Machine<'a>) -> Option<Code<'a>> {
        /// Room for an extended word, so that the bytes never move.
        const ROOM: usize = 3 * size_of::<u64>();
        let mut code = Code { bytes: Vec::with_capacity(ROOM), wants_long_forms: self.is_long, ..Code::default() };
        let has_symbol = self.operands.iter().any(|operand| matches!(operand, Operand::Symbol(..)));
        if !machine.encode(self.opcode, &self.operands, &mut code) || has_symbol && code.fixups.is_empty() {
            return None;
        }
        for fixup in code.fixups.iter_mut().filter(|fixup| matches!(fixup.operand, Operand::Symbol(..))) {
            let chosen = fixup.relocation.for_modifier(self.modifier)?;
            fixup.bias += chosen.bias - fixup.relocation.bias;
            fixup.relocation = chosen;
        }
        Some(code)
    }
}
