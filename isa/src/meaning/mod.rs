//! What instructions do.
//!
//! A [`Meaning`] is a [`Formula`] over what an instruction reads, and a list of what it then writes. A formula is
//! made of the core operations on bits, and has one evaluator.

pub mod core;
pub mod extended;
pub mod float;
mod formula;
pub mod partial;
mod simplify;
#[cfg(test)]
mod tests;
mod text;

pub use formula::{Formula, Kind, Node, NodeId};

use crate::register::Reg;

/// The number of a flag, or of another part of the state that is no register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StateId(pub u16);

/// What holds a value from one instruction to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// The register of an operand. As a source, it may be a number or an address too.
    Operand(u8),
    /// The further bits of the register whose only part is an operand's. It is never a source.
    Beyond(u8),
    /// Of an operand that is a run of registers, the one so many after the first.
    InRun(u8, u8),
    Register(Reg),
    State(StateId),
    /// The address of this instruction when it is read, and of the one to run next when it is written.
    Counter,
}

/// What an input of a meaning's formula stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Read(Location),
    /// The address after the instruction.
    Next,
    /// The bytes at an address, which are read only if `guard` is true.
    Memory {
        address: NodeId,
        guard: NodeId,
    },
    /// The address of an entry that the linker makes, and that holds this value.
    Entry(NodeId),
    /// Any bits: the manual promises none.
    Undefined,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Set(Location, NodeId),
    Store { value: NodeId, address: NodeId },
    Trap,
}

/// An action that happens if `guard` is true.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effect {
    pub guard: NodeId,
    pub action: Action,
}

/// All sources are read before any effect happens. Of two effects on one location, the later wins.
#[derive(Clone, Default)]
pub struct Meaning {
    pub formula: Formula,
    /// By the numbers of the formula's inputs.
    pub sources: Vec<Source>,
    pub effects: Vec<Effect>,
}

impl Meaning {
    /// A node for a source. Whatever is undefined is so anew each time.
    pub fn input(&mut self, source: Source, bits: u32) -> NodeId {
        let is_same = |&index: &usize| self.sources[index] == source && source != Source::Undefined;
        let known = (0..self.sources.len()).filter(is_same).find_map(|index| self.formula.find_input(index, bits));
        known.unwrap_or_else(|| {
            self.sources.push(source);
            self.formula.input(self.sources.len() - 1, bits)
        })
    }
}
