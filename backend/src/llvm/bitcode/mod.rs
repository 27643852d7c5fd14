//! The reader of LLVM 22's bitcode.
//!
//! It has no rules of its own, so that bitcode and text cannot come to mean different things:
//!
//! - What a module says once (types, attributes, the headers of globals, its flags) is *spelt* as a text without
//!   bodies and initialisers, which the reader of text then reads.
//! - What is large (instructions, constants, debugging information) is decoded, and goes to the same functions that
//!   lower the text's. Operands are made in the text's order, so the IR is the same to the last number.
//!
//! A place, `at`, is an offset in the spelt text, or beyond its end a number that an instruction is given.

// Bits, blocks and records.
mod codes;
mod container;
mod stream;

// The module's tables, and their spelling.
mod attribute_table;
mod constant_table;
mod function_table;
mod global_table;
mod metadata_table;
mod spelling;
mod type_table;

// The whole module.
mod entities;
mod module;
mod places;
mod scan;

// `Parser` and `BodyReader`, for what is decoded.
mod body;
mod calls;
mod constants;
mod instructions;
mod nodes;
mod operands;
mod records;
mod state;
mod terminators;

pub(crate) use container::is_bitcode;
pub(crate) use module::Bitcode;
#[cfg(feature = "inspect")]
pub(crate) use places::Listing;
pub(super) use state::Decoding;
