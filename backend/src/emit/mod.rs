//! From finished machine IR to a stream of `mc`, and from functions and data to a file.
//!
//! In goes a function on real registers, whose frame is lowered. [`order`] puts its blocks in a line, and [`encode`]
//! hands that line to `mc`, which alone expands macros, relaxes branches and writes objects. Out comes a
//! [`Compiled`](compiled::Compiled). A [`plain`] function needs no stream on the way.
//!
//! Before any function is compiled, [`shared_sections`], [`spellings`], [`local`] and [`distances`] settle what depends
//! on the module as a whole, and refuse what no file can express. So writing the file cannot fail.
//!
//! Exception tables and stack maps join the module as ordinary variables, once all functions are laid
//! out. So [`file`] has only functions and variables to place, for objects and assembly alike.
//!
//! [`inline`] assembly joins the stream as text. A module that has any is written as text whatever is asked for,
//! and its object is what the assembler makes of that.

#[cfg(feature = "assembly")]
mod assembled;
pub(crate) mod compiled;
pub(crate) mod distances;
pub(crate) mod encode;
pub(crate) mod exceptions;
pub(crate) mod file;
mod inline;
pub(crate) mod linked;
pub(crate) mod local;
pub(crate) mod namesakes;
pub(crate) mod order;
pub(crate) mod pads;
pub(crate) mod patchable;
mod plain;
pub(crate) mod sections;
pub(crate) mod shared_sections;
pub(crate) mod spellings;
pub(crate) mod stackmaps;
