//! Builds IR without text, for a front end or a JIT.
//!
//! A [`Module`] declares symbols, and a [`Function`] fills one of them with blocks of instructions in
//! SSA form. Blocks have parameters instead of phis, and a [`Variable`] saves writing those.
//! Each misuse is an [`Error`] that names the instruction.
//!
//! ```
//! # fn example(target: &'static tablesmith_backend::Target) -> Result<(), tablesmith_backend::Error> {
//! use tablesmith_backend::Options;
//! use tablesmith_backend::builder::{Binary, Module, Signature, Type};
//!
//! let mut module = Module::new(target);
//! let square = module.declare("square");
//! let mut function = module.define(square, &Signature::new(&[Type::I64], &[Type::I64]))?;
//! let x = function.params(function.entry())?[0];
//! let product = function.binary(Binary::Mul, x, x)?;
//! function.ret(&[product])?;
//! function.finish()?;
//! let object = module.compile(&Options::default())?.bytes;
//! # Ok(()) }
//! ```

// Calls go in, and the same IR comes out that the reader of text makes. The passes trust their input, so all
// that they rely on is checked here: types at each call, and dominance in `finish`.
//
// `function` has what all instructions share, and most other files a family of them. `finish` runs `ssa` for variables
// and then `references`, both by way of `joins`. `spare` is the memory that is reused.
mod branches;
mod calls;
mod data;
mod finish;
mod function;
mod instructions;
mod joins;
mod lanes;
mod memory;
mod module;
mod patching;
mod print;
mod references;
mod spare;
mod ssa;
mod stack;
mod traps;
mod unwinding;
mod variables;
mod words;

#[cfg(doc)]
use crate::error::Error;
pub use crate::notes::{Notes, Span};
pub use data::Data;
pub use function::Function;
pub use module::Module;
pub use words::{Access, Binary, Block, Compare, Convert, Signature, Symbol, Type, Unary, Update, Value, Variable};
