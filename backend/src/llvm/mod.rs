//! The reader of LLVM 22's IR. `bitcode` says how that form joins the text's way.
//!
//! Text goes in, and the IR comes out: with no aggregates, which are taken apart into their *leaves*; no pointers,
//! which are integers; and no phis, which are parameters of blocks. It happens in three steps.
//!
//! 1. [`Outline::scan`] finds where each top-level entity starts, without a target.
//! 2. [`Unit::read`] reads all but the bodies of functions, and makes the module.
//! 3. [`BodyReader::read`] reads one body, on whichever worker compiles it. Of a [`Skeleton`], it fetches that first.
//!
//! What must hold:
//! - A body never changes the module, so workers share it without locks.
//! - Any bytes give IR or a located fault, never a panic. The passes trust what comes out, so every operand's type is
//!   checked here. Only dominance is left to the verifier.
//! - Each attribute, flag and kind of metadata is honoured, harmless, warned of or refused, as docs/limits.md lists.
//! - Nesting is bounded, and so is whatever a short text could make large.
//!
//! Reading takes a good part of a compilation. So there are no tokens, names are slices of the text, and the common
//! forms of instructions take the way in `straight`.

// The text, and where things are in it.
mod braces;
mod glance;
mod lexer;
mod name;
mod outline;
mod skeleton;

// What the source has and the IR has not.
mod attributes;
mod layout;
mod requests;
mod safeguards;
mod scalar;
mod types;

// `Parser`, for all that can stand outside a body too.
mod constant;
mod expression;
mod function_attributes;
mod header;
mod number;
mod param_attributes;
mod parser;
mod qualifiers;
mod signature;
mod type_syntax;
mod variable;

// The module.
mod aliases;
mod debug;
mod debug_words;
mod module_flags;
mod special;
mod unit;

// `BodyReader`, and what all its instructions share.
mod body;
mod debug_records;
mod instruction;
mod locals;
mod metadata;
mod names;
mod operand;
mod pending;
mod reader;

// The instructions, by family.
mod arguments;
mod arithmetic;
mod atomic;
mod bfloat;
mod call;
mod exception;
mod forbidden;
mod inline;
mod members;
mod memory;
mod phi;
mod straight;
mod terminator;
mod variadic;

// Calls of `llvm.*`.
mod intrinsic;
mod intrinsic_arithmetic;
mod intrinsic_checks;
mod intrinsic_compound;
mod intrinsic_constrained;
mod intrinsic_direct;
mod intrinsic_fixed;
mod intrinsic_lanes;
mod intrinsic_masked;
mod intrinsic_memory;
mod statepoint;

// The binary form.
mod bitcode;

#[cfg(feature = "inspect")]
pub(crate) use bitcode::Listing;
pub(crate) use bitcode::{Bitcode, is_bitcode};
pub(crate) use outline::Outline;
pub(crate) use reader::BodyReader;
pub use skeleton::Skeleton;
pub(crate) use unit::{Body, Unit};
