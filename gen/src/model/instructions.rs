//! Instructions. They keep what only the generator needs beside `isa`'s data.

use super::encoding::Use;
use super::operands::Operand;
use tablesmith_isa::encoding::Piece;
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::instruction::Upper;
use tablesmith_isa::register::Units;
use tablesmith_isa::syntax::Syntax;
use tablesmith_isa::template::{Case, Opcode};

/// A field that can be derived.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Field {
    Commutable,
    Upper,
    Inverse,
    Defs,
    Uses,
}

/// What an instruction has to do with the flags. The backend's type of this name has the same variants.
#[derive(Clone, Copy, Debug)]
pub(crate) enum FlagRole {
    Compares,
    TestsZero(u8),
    GivesSigns(u8),
    ReadsSigns,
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
    /// The registers that it reads without an operand.
    pub uses: Units,
    pub sets_flags: bool,
    pub reads_flags: bool,
    pub flag_role: Option<FlagRole>,
    pub commutable: bool,
    pub inverse: Option<Opcode>,
    /// With the size of one access.
    pub pair: Option<(Opcode, u8)>,
    /// For a `PooledValue`, its load.
    pub loaded_by: Option<Opcode>,
    pub upper: Upper,
    pub delay_slots: u8,
    pub cost: i64,
    pub needs: FeatureSet,
    /// The instruction whose place it takes in a function that has its needs.
    pub replaces: Option<Opcode>,
    /// The fields that have got their values from its `Does`.
    pub derived: Vec<Field>,
    /// Its `cases`, its `inverse` and its `pair` could be read.
    pub is_linked: bool,
}

impl Instruction<'_> {
    pub fn is_macro(&self) -> bool {
        self.encodings.is_empty()
    }
}
