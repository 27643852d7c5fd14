//! What is known of a function once it is compiled.

use super::location::Location;
use crate::ir::metadata::NodeId;
use crate::ir::module::GlobalId;
use std::ops::Range;
use tablesmith_mc::id::IdVec;
use tablesmith_mc::ids;
use tablesmith_mc::unwind::Rule;

ids! {
    pub(crate) ScopeId;
}

impl ScopeId {
    /// That of the function itself.
    pub const ROOT: Self = Self(0);
}

/// The start of a step, or one byte after that.
///
/// A debugger that stops at a call sees all registers. One that looks at the frame from the callee asks about the
/// call's last byte, and must see only what survives.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position(pub u32);

impl Position {
    pub const START: Self = Self(0);

    pub fn before(step: u32) -> Self {
        Self(2 * step)
    }

    pub fn within(step: u32) -> Self {
        Self(2 * step + 1)
    }

    pub fn step(self) -> u32 {
        self.0 / 2
    }

    /// Its bytes from the start of that step.
    pub fn bytes(self) -> u32 {
        self.0 % 2
    }
}

/// A place in the program's own source.
#[derive(Clone, Copy, PartialEq, Default)]
pub(crate) struct Spot {
    pub file: Option<NodeId>,
    pub line: u32,
    pub column: u16,
}

/// A row of the line table.
pub(crate) struct Row {
    pub step: u32,
    pub spot: Spot,
    pub is_statement: bool,
    pub ends_prologue: bool,
}

/// A function, a copy of one that is inlined, or a block of either.
pub(crate) struct Scope {
    pub node: NodeId,
    /// It comes earlier. The root is its own.
    pub parent: ScopeId,
    /// The scope of the function or the copy that it is in, or is.
    pub function: ScopeId,
    /// For a copy, the call that it replaces.
    pub call: Option<Spot>,
    /// With those of the scopes in it.
    pub ranges: Vec<Range<Position>>,
    /// The parameters in their order, and then the others.
    pub variables: Vec<Variable>,
    pub labels: Vec<(NodeId, Position)>,
}

pub(crate) struct Variable {
    pub node: NodeId,
    /// For a parameter its number, from 1.
    pub parameter: Option<u64>,
    pub whereabouts: Whereabouts,
}

pub(crate) enum Whereabouts {
    /// Throughout its scope.
    Always(Location),
    /// Nothing is said about the parts of a range that lie outside its scope.
    Ranges(Vec<(Range<Position>, Location)>),
}

pub(crate) struct CallSite {
    pub step: u32,
    pub callee: GlobalId,
    /// For some registers, by their DWARF numbers, what works out the argument in that while the callee runs.
    pub arguments: Vec<(u16, Location)>,
}

pub(crate) struct Described {
    pub unit: NodeId,
    /// What the variables in the frame count from. A function that is to have only lines has none.
    pub frame_base: Option<Location>,
    pub rows: Vec<Row>,
    pub scopes: IdVec<ScopeId, Scope>,
    pub calls: Vec<CallSite>,
    /// Their steps.
    pub tail_calls: Vec<u32>,
    /// The registers whose values at its entry some location names, by their DWARF numbers.
    pub entry_values: Vec<u16>,
    /// If it has no unwind data, the rules for a debugger, each with the step from which it holds.
    pub unwinding: Option<Vec<(u32, Rule)>>,
    /// The offset of each step and then of the end, in the function's bytes, or else in its text.
    pub offsets: Vec<u32>,
}

impl Described {
    pub fn end(&self) -> Position {
        Position::before(self.offsets.len() as u32 - 1)
    }

    /// The offset of a position in the function's bytes.
    pub fn offset(&self, position: Position) -> u32 {
        let step = position.step() as usize;
        (self.offsets[step] + position.bytes()).min(self.offsets[step + position.bytes() as usize])
    }
}
