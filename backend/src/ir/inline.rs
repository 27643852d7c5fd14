//! Inline assembly in the IR.
//!
//! A [`Statement`] is what the source says. The legalizer makes it an [`Assembly`], whose operands the allocator
//! places. Each belongs to a call without a callee, which gives it its arguments and its results.

use super::block::{BlockId, EdgeId};
use crate::node::{SlotId, Symbol, Value};
use crate::tables::inline::{Dialect, Modifier};
use crate::tables::{ClassId, Constraint, Opcode, Reg, Role, Units};
use tablesmith_isa::types::Type;

/// A run of a template.
#[derive(Clone)]
pub(crate) enum Piece {
    Text(String),
    /// The operand of this number.
    Operand(usize, &'static Modifier),
    /// A number that no other statement of the module has.
    Unique,
}

#[derive(Clone)]
pub(crate) struct Template {
    pub pieces: Vec<Piece>,
    pub dialect: &'static Dialect,
}

/// One thing that an operand may be.
#[derive(Clone, PartialEq)]
pub(crate) enum Code {
    Letters(String),
    /// A name in small letters.
    Register(String),
    /// Where the output of this number is.
    Tied(usize),
}

/// What an operand stands for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Subject {
    /// The call's argument at an index.
    Argument(usize),
    Result(usize),
    /// What the argument at an index points at. It has a type if a register might hold it.
    Pointee(usize, Option<Type>),
    /// An index into [`Statement::labels`].
    Label(usize),
}

#[derive(Clone)]
pub(crate) struct Request {
    pub subject: Subject,
    pub role: Role,
    /// The codes of each alternative. All operands take theirs from the same one.
    pub alternatives: Vec<Vec<Code>>,
    /// The constraint as the source has it.
    pub spelling: String,
}

#[derive(Clone)]
pub(crate) struct Statement {
    pub template: Template,
    pub operands: Vec<Request>,
    pub clobbers: Units,
    /// It may make calls, so the stack is aligned and the return address is saved.
    pub calls: bool,
    /// It writes none of its outputs, which are only what some registers hold anyway.
    pub only_reads: bool,
    /// Its operand must be a register that the allocator leaves alone.
    pub names_reserved: bool,
    /// For a `callbr`, where the template may jump.
    pub labels: Vec<EdgeId>,
}

/// An operand of the machine instruction.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Argument {
    Value(Value, Role, Constraint),
    Slot(SlotId),
    Symbol(Symbol, i32),
    /// The edge of the block at an index.
    Edge(u32),
}

/// What an operand of the template is. Each index is that of an [`Argument`].
#[derive(Clone, Copy)]
pub(crate) enum Form {
    Register(usize),
    Fixed(Reg),
    Immediate(i64),
    Symbol(usize),
    /// A register or a slot, and an offset; or a symbol.
    Memory(usize, i64),
    Label(usize),
}

#[derive(Clone, Copy)]
pub(crate) struct Shown {
    pub form: Form,
    /// The width of its type, or 0.
    pub bits: u32,
}

/// A way between an argument and a place that the allocator does not manage. It is taken right beside the text.
#[derive(Clone, Copy)]
pub(crate) enum Way {
    /// A copy, a load or a store by the moves of a class.
    Register(Reg, ClassId),
    /// An instruction that reads the flags.
    Flag(Opcode),
}

#[derive(Clone, Copy)]
pub(crate) struct Relay {
    pub argument: usize,
    pub way: Way,
}

/// A [`Statement`] in terms of legal values.
#[derive(Clone)]
pub(crate) struct Assembly {
    pub template: Template,
    /// The results come first.
    pub arguments: Vec<Argument>,
    /// For each operand of the template.
    pub shown: Vec<Shown>,
    /// Each list is in the order in which it runs.
    pub before: Vec<Relay>,
    pub after: Vec<Relay>,
    /// What the text may write at any time, so that no operand is given it.
    pub clobbers: Units,
    /// For an `invoke`, the key of its landing pad, and what unwinding destroys.
    pub unwinds: Option<(BlockId, Units)>,
    /// It has no text, and stands for this.
    pub shadow: Option<Shadow>,
}

/// A stack map whose shadow is one jump, along the second edge of its block. The JIT hides the jump under a no-op.
#[derive(Clone, Copy)]
pub(crate) struct Shadow {
    pub id: u64,
    pub alignment: u32,
}

impl Assembly {
    /// The registers that hold no other value afterwards.
    pub fn destroys(&self) -> Units {
        self.clobbers | self.unwinds.map_or(0, |(_, units)| units)
    }

    /// The values that it reads, or those that it defines.
    pub fn values(&self, are_read: bool) -> impl Iterator<Item = Value> {
        self.arguments.iter().filter_map(move |argument| match *argument {
            Argument::Value(value, role, _) if (role == Role::Use) == are_read => Some(value),
            _ => None,
        })
    }
}
