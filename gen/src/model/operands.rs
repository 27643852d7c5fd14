//! The operands that an instruction or an address mode declares.

use super::table::{ImmId, ModeId};
use tablesmith_isa::instruction::Role;
use tablesmith_isa::register::{ClassId, Reg};

#[derive(Clone, Copy, PartialEq, Hash)]
pub(crate) enum Kind {
    Class(ClassId),
    Fixed(Reg),
    Imm(ImmId),
    Label(ImmId),
    Symbol,
}

#[derive(Clone)]
pub(crate) struct Operand {
    pub name: String,
    pub kind: Kind,
    pub role: Role,
    /// The width whose name is printed, or 0.
    pub width: u16,
    /// How many registers in a row it stands for.
    pub run: u8,
    /// The result whose register it is in.
    pub tied: Option<usize>,
    /// For the base of an address, how many operands later its offset is.
    pub offset_after: Option<usize>,
    /// For the first of several operands that the description gives as one, that one.
    pub group: Option<Group>,
}

impl Operand {
    pub fn is_register(&self) -> bool {
        matches!(self.kind, Kind::Class(_) | Kind::Fixed(_))
    }
}

#[derive(Clone)]
pub(crate) struct Group {
    pub name: String,
    pub length: usize,
    /// `None` for a value that lives in memory.
    pub mode: Option<ModeId>,
}
