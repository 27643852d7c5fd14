//! Classes of registers, and how their values are moved.

use tablesmith_isa::register::{Reg, RegSet, Units};
use tablesmith_isa::template::Statement;

/// Instructions on real registers, with holes.
pub type Template = &'static [Statement<'static>];

/// Registers whose numbers follow each other.
pub(crate) type Run = smallvec::SmallVec<[Reg; 4]>;

pub struct RegisterClass {
    pub name: &'static str,
    pub members: RegSet,
    /// The members that the allocator hands out, best first. With none, values live in slots.
    pub order: &'static [Reg],
    /// The units of `order`.
    pub units: Units,
    /// A member that always reads as zero.
    pub zero: Option<Reg>,
    /// The size of a spill slot, in bytes.
    pub size: u32,
    pub moves: &'static Moves,
}

impl RegisterClass {
    /// Whether the description marks it `InMemory`, with all that this promises.
    ///
    /// Its values live in slots, and its members may be a stack: the engines touch them only in the stated order.
    #[inline]
    pub fn lives_in_memory(&self) -> bool {
        self.order.is_empty()
    }
}

/// How the engines move the values of a class.
pub struct Moves {
    /// The `.td` file and line.
    pub source: &'static str,
    /// Inputs: destination, source.
    pub copy: Template,
    /// Inputs: register, base, offset.
    pub spill: Template,
    pub reload: Template,
    /// Inputs: the register for the lower address, the other, base, offset. May be empty.
    pub spill_pair: Template,
    pub reload_pair: Template,
    /// Input: register. May be empty.
    pub push: Template,
    pub pop: Template,
    /// Inputs: the register for the lower address, the other. May be empty.
    pub push_pair: Template,
    pub pop_pair: Template,
}

impl Moves {
    /// For a class whose registers never hold a value of the program.
    pub const NONE: Self = Self {
        source: "",
        copy: &[],
        spill: &[],
        reload: &[],
        spill_pair: &[],
        reload_pair: &[],
        push: &[],
        pop: &[],
        push_pair: &[],
        pop_pair: &[],
    };
}
