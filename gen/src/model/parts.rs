//! The encodings and instructions of a model. They keep what only the generator needs beside `isa`'s data.

use super::table::{EncodingId, ImmId, ModeId};
use tablesmith_isa::encoding::{Choice, Field, Piece};
use tablesmith_isa::instruction::{Role, Upper};
use tablesmith_isa::register::{ClassId, Reg, Units};
use tablesmith_isa::relocation::Relocation;
use tablesmith_isa::syntax::Syntax;
use tablesmith_isa::template::{Case, Opcode, Statement};
use tablesmith_isa::term::{Condition, Term};

pub(crate) type Template<'a> = &'a [Statement<'a>];

/// An encoding as the description composes it. Its terms name its parameters.
pub(crate) struct Encoding<'a> {
    pub parameters: Vec<&'a str>,
    pub when: Condition<'a>,
    pub body: Body<'a>,
    /// How many pieces it has, with all that it uses written out.
    pub weight: usize,
}

pub(crate) enum Body<'a> {
    Word(Word<'a>),
    Concat(Vec<Use<'a>>),
    OneOf(Vec<Use<'a>>),
}

pub(crate) struct Word<'a> {
    /// In bytes.
    pub size: u8,
    pub fixed: u64,
    pub fields: Vec<Field<'a>>,
    pub fixups: Vec<(&'a Relocation<'a>, Term<'a>)>,
}

/// An encoding, with a term for each of its parameters.
pub(crate) struct Use<'a>(pub EncodingId, pub Vec<Term<'a>>);

/// A named `OneOf`, flattened for one list of operands.
pub(crate) struct SharedChoices<'a> {
    pub inputs: Vec<Term<'a>>,
    pub choices: &'a [Choice<'a>],
}

#[derive(Clone, Copy, PartialEq)]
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

pub(crate) struct Instruction<'a> {
    /// Results, temporaries, then inputs.
    pub operands: Vec<Operand>,
    pub has_result: bool,
    pub first_input: usize,
    pub syntax: Vec<Syntax<'a>>,
    /// As the description composes them, which is what the report draws. Empty for a macro.
    pub encodings: Vec<Use<'a>>,
    /// The same, flattened: what the checks try and the engines run.
    pub encoding: &'a [Piece<'a>],
    pub cases: Vec<Case<'a>>,
    /// The inputs that may stay in their slots, each with what the instruction then becomes.
    pub folds: Vec<(u8, Vec<Case<'a>>)>,
    pub clobbers: Units,
    pub sets_flags: bool,
    pub reads_flags: bool,
    pub commutable: bool,
    pub inverse: Option<Opcode>,
    /// With the size of one access.
    pub pair: Option<(Opcode, u8)>,
    pub upper: Upper,
    pub cost: i64,
    /// Its `cases`, its `inverse` and its `pair` could be read.
    pub is_linked: bool,
}

impl Instruction<'_> {
    pub fn is_macro(&self) -> bool {
        self.encodings.is_empty()
    }
}
