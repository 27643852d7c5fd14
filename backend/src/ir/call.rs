//! Signatures and calls, before and after a convention is applied.

use super::block::{BlockId, EdgeId};
use crate::tables::Units;
use tablesmith_isa::types::Type;
use tablesmith_mc::id::List;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Extension {
    #[default]
    Any,
    Sign,
    Zero,
}

/// One argument or result of a signature, after aggregates are taken apart.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Param {
    pub ty: Type,
    pub extension: Extension,
    /// The size of what is passed `byval`.
    pub by_value: Option<u32>,
    /// Of what is passed `byval`, or from `alignstack`, or else of the type.
    pub align: u32,
    pub struct_return: bool,
    pub nest: bool,
    pub unnamed: bool,
    /// For the first element of an array of one type, how many it has. Else 1.
    pub elements: u32,
    /// Its offset in the aggregate that it came from.
    pub offset: u32,
    /// Which argument of the source it is part of.
    pub position: u32,
}

impl Param {
    pub fn new(ty: Type) -> Self {
        let (extension, by_value, struct_return, nest, unnamed, offset, position) = Default::default();
        let align = ty.bytes().next_power_of_two();
        Self { ty, extension, by_value, align, struct_return, nest, unnamed, elements: 1, offset, position }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Signature {
    /// An index into the target's conventions.
    pub convention: usize,
    pub params: List,
    pub results: List,
    pub variadic: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Tail {
    #[default]
    Never,
    May,
    Must,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Call {
    pub signature: Signature,
    /// Its results are the values right after the call's own.
    pub args: List,
    pub tail: Tail,
    pub cold: bool,
    /// An index into `Function::sites`.
    pub site: Option<u32>,
    /// For an `invoke`, the edge to its landing pad.
    pub unwind: Option<EdgeId>,
}

/// What a call, the entry or a return does with registers, once the convention is applied.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Transfer {
    pub uses: List,
    pub defs: List,
    pub clobbers: Units,
    /// For a call, the bytes that the callee frees. For a tail call, those to free before it.
    pub pops: i32,
    pub cold: bool,
    /// An index into `Function::recordings`.
    pub site: Option<u32>,
    /// For an `invoke`, the key of its landing pad in `Exceptions::pads`.
    pub pad: Option<BlockId>,
}
