//! The types of a generated target.
//!
//! This is the contract between `tablesmith-gen` and the engines of the same version. It is public for generated code
//! alone, and changes without notice.
//!
//! What the generator evaluates too is `isa`'s, and is named here so that generated code needs one path. The rest is
//! what only the compiler reads: classes, patterns, conventions and the frame. The generator has checked all of it, so
//! the engines trust it. Nothing here knows a pass: the generated matcher sees a function through [`Matcher`] alone.

mod calls;
mod direct;
#[cfg(feature = "inspect")]
pub mod examples;
mod features;
mod flags;
mod frame;
mod habits;
mod hardening;
pub mod inline;
mod lowering;
mod matcher;
#[cfg(feature = "meanings")]
pub mod meanings;
mod register_names;
mod registers;
mod requests;
mod runtime;
mod selection;
mod target;
pub mod trace;
#[cfg(feature = "inspect")]
pub mod tree;
mod triple;
mod view;

pub use crate::node::Value;
pub use crate::{assembly_tables as assembly, inspect, meaning_tables as meanings};
pub use calls::*;
pub use direct::Direct;
pub(crate) use features::Change;
pub use flags::FlagRole;
pub use frame::*;
pub use habits::Habits;
pub use hardening::*;
pub use lowering::*;
pub(crate) use matcher::Usage;
pub use matcher::{Bindings, Bound, Matcher};
pub use registers::*;
pub use requests::*;
pub use selection::*;
pub use tablesmith_isa::bundle::{BundleSuffix, Bundling, Guard, Issue, Membership, Pairing, Traits};
pub use tablesmith_isa::bytes::ByteOrder;
pub use tablesmith_isa::conduct::{Conduct, Extent, Jumps, Places, Scheduling};
pub use tablesmith_isa::encoding::{Choice, Field, Need, Piece};
pub use tablesmith_isa::features::FeatureSet;
pub use tablesmith_isa::immediate::{Immediate, Inverse, Transform};
pub use tablesmith_isa::instruction::{AddressMode, Constraint, Instruction, OperandInfo, OperandKind, Role, Upper};
pub use tablesmith_isa::language::{
    AtEntry, DataRelocation, Dialect, Directive, Language, Listing, Meaning, Modifier, Prefix,
};
pub use tablesmith_isa::linking;
pub use tablesmith_isa::machine::{DifferenceRelocations, Machine, ObjectFormat};
pub use tablesmith_isa::op::Op;
pub use tablesmith_isa::reach::Reach;
pub use tablesmith_isa::reading::{Prefixes, Reading, Settings};
pub use tablesmith_isa::register::{ClassId, Reg, RegSet, Register, Units};
pub use tablesmith_isa::relocation::{Bits, ModifierId, Origin, Patch, Relocation};
pub use tablesmith_isa::snippet::{Binary, Snippet, Unary};
pub use tablesmith_isa::syntax::Syntax;
pub use tablesmith_isa::template::{Case, Effect, Opcode, Statement};
pub use tablesmith_isa::term::{Condition, Term};
pub use tablesmith_isa::type_set::Types;
pub use tablesmith_isa::types::Type;
pub use target::{AbsentExtension, Cleanup, Feature, FrontEnd, Optional, Tables, Target, Views};
pub(crate) use triple::emulates_thread_locals;

/// The variants that encodings, conditions and templates consist of, for generated code to use by their short names.
pub mod words {
    pub use tablesmith_isa::encoding::Need::{Borrowed, Required, Shorter};
    pub use tablesmith_isa::encoding::Piece::{Ignore, OneOf, Relocate, Word};
    pub use tablesmith_isa::template::Statement::{Declare, Inst, Mark};
    pub use tablesmith_isa::term::Condition::{All, Always, Any, Fits, In, IsSymbol, Not, Same};
    pub use tablesmith_isa::term::Term::{Absent, Apply, Input, Int, Library, Part, Temp};
}
