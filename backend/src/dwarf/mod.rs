//! Writes a module's debug data as DWARF, through gimli.
//!
//! In go the module's metadata and what [`debug`](crate::debug) has found of each function. Out come [`Sections`],
//! which join an object or assembly text.
//!
//! [`units`] makes a unit for each of the source's, and lets a [`builder`] fill it: with [`functions`], their
//! [`call_sites`] and [`globals`], and with the [`entities`] and the [`types`] that those name.
//!
//! What must hold:
//! - A node gets its entry when it is first named, and its attributes later, from a queue. So circles end, and only
//!   the nesting of scopes recurses, which is bounded.
//! - Entries are made in the order of the functions and of the metadata's own lists, never in that of a hash map.
//! - Code is named by its section and an offset, never by a symbol, which another object's copy could take over.
//! - In text, each place in code is a label, and the line table is the assembler's to make: it may choose other
//!   encodings, and only it knows the size of inline assembly.

mod addresses;
mod builder;
mod call_sites;
mod entities;
mod functions;
mod globals;
mod sections;
mod text;
mod types;
mod units;

pub(crate) use sections::Sections;
pub(crate) use text::TextWriter;
pub(crate) use units::{Format, version, write};
