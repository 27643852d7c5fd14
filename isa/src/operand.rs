//! The operands of instructions on real registers.

use crate::register::{Reg, Register};

/// A place in a stream of instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(pub u32);

/// A function or a variable of the file that is being made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(pub u32);

/// Something whose address the linker knows. Constants, tables and labels belong to one stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Global(GlobalId),
    /// A function that the description or an engine names.
    Library(u32),
    /// An entry of the pool.
    Constant(u32),
    /// A jump table.
    Table(u32),
    Label(u32),
    /// An expression of assembly text, by the assembler's number for it.
    Written(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// An absent part of an address.
    None,
    Reg(Reg),
    Imm(i64),
    /// A symbol and an addend, for a relocation.
    Symbol(Symbol, i32),
    /// A branch target, and its distance from the start of the instruction, which chooses the encoding.
    Label(Label, i64),
    /// What has no register yet, as a frame slot has none. It passes no test, and equals only itself.
    Unplaced(u32),
}

impl Operand {
    #[inline]
    pub fn reg(self) -> Option<Reg> {
        if let Self::Reg(reg) = self { Some(reg) } else { None }
    }

    /// An immediate, or the distance of a label.
    #[inline]
    pub fn imm(self) -> Option<i64> {
        match self {
            Self::Imm(value) | Self::Label(_, value) => Some(value),
            _ => None,
        }
    }

    /// What a field takes: a register's number, or an immediate. A relocation fills in any other.
    #[inline]
    pub fn bits(self, registers: &[Register<'_>]) -> i64 {
        match self {
            Self::Reg(reg) => registers[usize::from(reg.0)].encoding.into(),
            Self::Imm(value) => value,
            _ => 0,
        }
    }

    /// What a transform takes: the same, or the distance of a label.
    #[inline]
    pub fn number(self, registers: &[Register<'_>]) -> i64 {
        self.imm().unwrap_or_else(|| self.bits(registers))
    }
}
