//! Compiles into this process's memory.
//!
//! No page is ever writable and executable at once. Undefined symbols are looked up while the code
//! is compiled, and become constants in it. The host's description must give `Bits` to the
//! relocations by which code reaches its own functions and data.

#![allow(unsafe_code, reason = "it maps memory and calls into it; nothing outside this module does")]

// A compiled program goes in, and a `Jit` comes out. `host` is all that is asked of the operating system,
// `image` is the memory, `linked` prepares a module that has assembly for it, `loaded` is what users hold, and
// `exec` hands the process over.
mod exec;
mod host;
mod image;
#[cfg(feature = "assembly")]
mod linked;
mod loaded;

pub use crate::environment::Resolver;
pub use host::process_symbol;
pub use loaded::Jit;
