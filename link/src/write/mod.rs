//! The files that a link gives.
//!
//! In goes a program that has been laid out. `image` puts the bytes of its sections where an ELF file has them, and
//! each format is made from that.

pub mod executable;
pub mod image;
pub mod map;
pub mod raw;
mod symbols;
