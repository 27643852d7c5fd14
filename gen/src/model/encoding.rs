//! Encodings as a description composes them, which is what the report draws.

use super::table::EncodingId;
use tablesmith_isa::encoding::{Choice, Field};
use tablesmith_isa::relocation::Relocation;
use tablesmith_isa::term::{Condition, Term};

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
    pub ignored: u64,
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
