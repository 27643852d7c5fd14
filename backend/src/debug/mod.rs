//! Describes one function for a debugger: the line and the scope of each instruction, and where its variables are.
//!
//! No pass knows of variables, and debug records use no value. Instead two analyses meet at each instruction of the
//! final code:
//!
//! 1. [`bindings`] finds which values make up each variable, at the place where the source has that instruction. It
//!    works on the blocks as they were read, which [`survey`] keeps, and on the [`changes`] that the records make.
//! 2. [`holdings`] finds which registers and slots hold those values there. It works on the code as it is emitted, to
//!    which [`marking`] has tied what each instruction defines and moves.
//!
//! [`ranges`] joins the two, and [`location`] writes the result as an expression of DWARF. [`scopes`] and [`rows`] need
//! only the instructions' locations. [`calls`] finds what callees are given, and [`unwinding`] serves a function that
//! has no unwind data. [`describe`](mod@describe) runs them all, and out comes a [`Described`].
//!
//! What must hold:
//! - The code is the same as without debug data.
//! - Both analyses keep only what holds on every path, and whatever is in doubt is absent.
//! - Any metadata at all gives a description, in time and memory that are bounded by the function's size.
//! - Nothing in a description depends on the number of a node, or on an offset in the module.

mod bindings;
mod calls;
mod changes;
mod describe;
pub(crate) mod described;
pub(crate) mod expression;
mod holdings;
pub(crate) mod location;
pub(crate) mod marking;
mod ranges;
mod rows;
mod scopes;
mod survey;
pub(crate) mod term;
pub(crate) mod types;
mod unwinding;

pub(crate) use describe::{Code, describe};
pub(crate) use described::Described;
pub(crate) use survey::Survey;
