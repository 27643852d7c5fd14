//! Signatures and calls, before and after a convention is applied.

use super::block::{BlockId, EdgeId};
use crate::tables::Units;
use tablesmith_isa::types::Type;
use tablesmith_mc::id::List;

/// What the bits above a narrow integer must hold, if a convention widens it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Extension {
    #[default]
    Any,
    Sign,
    Zero,
}

/// What the `imm` of a `Result` says: that its register holds an extension of its low `bits`.
#[derive(Clone, Copy)]
pub(crate) struct Extended {
    pub extension: Extension,
    pub bits: u32,
}

impl Extended {
    pub fn to_imm(self) -> i64 {
        match self.extension {
            Extension::Any => 0,
            Extension::Sign => -i64::from(self.bits),
            Extension::Zero => self.bits.into(),
        }
    }

    pub fn from_imm(imm: i64) -> Self {
        let extension = match imm {
            0 => Extension::Any,
            ..0 => Extension::Sign,
            1.. => Extension::Zero,
        };
        Self { extension, bits: imm.unsigned_abs() as u32 }
    }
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
    /// It is `sret`: the address that the result is to be stored at.
    pub struct_return: bool,
    /// It is the static chain of a nested function.
    pub nest: bool,
    /// It is one of the `...`.
    pub unnamed: bool,
    /// For the first member of an aggregate of one type, how many it has. Else 1.
    pub elements: u32,
    /// It is an element of an array of one type.
    pub in_array: bool,
    /// Its offset in the aggregate that it came from.
    pub offset: u32,
    /// Which argument of the source it is part of.
    #[cfg_attr(not(feature = "inspect"), expect(dead_code, reason = "only `explain` reads it"))]
    pub position: u32,
}

impl Param {
    /// A parameter without attributes.
    pub fn new(ty: Type) -> Self {
        Self {
            ty,
            extension: Extension::Any,
            by_value: None,
            align: ty.bytes().next_power_of_two(),
            struct_return: false,
            nest: false,
            unnamed: false,
            elements: 1,
            in_array: false,
            offset: 0,
            position: 0,
        }
    }
}

/// What a function takes and gives. Its lists are runs in `Function::params`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Signature {
    /// An index into the target's conventions.
    pub convention: usize,
    pub params: List,
    pub results: List,
    pub variadic: bool,
}

/// Whether a call is to become a jump.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Tail {
    #[default]
    Never,
    May,
    Must,
}

/// What landing pads need to know of a call.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CallMarks {
    pub returns_twice: bool,
    /// Its callee may have no pad.
    pub is_unchecked: bool,
}

/// A call as the source has it. Its results are the values right after the call's own.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Call {
    pub signature: Signature,
    /// A run in `Function::values`.
    pub args: List,
    pub tail: Tail,
    /// It is seldom reached, and so is its block.
    pub cold: bool,
    pub marks: CallMarks,
    /// An index into `Function::sites`.
    pub site: Option<u32>,
    /// For an `invoke`, the edge to its landing pad.
    pub unwind: Option<EdgeId>,
    /// For inline assembly, which has no callee, an index into `Function::statements`.
    pub assembly: Option<u32>,
}

/// What a call, the entry or a return does with registers, once the convention is applied.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Transfer {
    /// The registers that it reads, as a run in `Function::placed`.
    pub uses: List,
    /// The registers that hold values after it, likewise.
    pub defs: List,
    pub clobbers: Units,
    /// For a call, the bytes that the callee frees. For a tail call, those to free before it.
    pub pops: i32,
    pub cold: bool,
    pub marks: CallMarks,
    /// An index into `Function::recordings`.
    pub site: Option<u32>,
    /// For an `invoke`, the key of its landing pad in `Exceptions::pads`.
    pub pad: Option<BlockId>,
    /// For inline assembly, an index into `Function::assemblies`, which says all that it does.
    pub assembly: Option<u32>,
}
