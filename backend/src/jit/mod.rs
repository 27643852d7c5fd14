//! Compiles into this process's memory.
//!
//! [`Module::load`](crate::builder::Module::load) and [`Input::load`](crate::Input::load) make a [`Jit`], which is one
//! module. A [`CodeSpace`] has functions that come, change and go while threads run them. [`Code::at`] and [`walk`]
//! serve both. No page is ever writable and executable at one address.

#![allow(unsafe_code, reason = "it maps memory and calls into it; nothing outside this module does")]

// From the bottom up:
// - `host` is all that is known of processors and asked of the system, and `processor` a target made ready with that.
// - `pages` are mappings, `unwind` the table that the unwinder knows for them, `chunk` both with an allocator, and
//   `heap` all chunks of the process. Only `heap` writes code.
// - `plan` lays an object out, `load` relocates it into the heap, and `link` is a call that can be aimed anew.
// - `bind` says how a module gets at its symbols before it is compiled, and `image` what is known of it afterwards.
// - `code`, `walk`, `loaded` and `space` are what users hold.
#[cfg(feature = "assembly")]
mod assembled;
mod bind;
mod chunk;
mod code;
mod exec;
mod gdb;
mod heap;
mod host;
mod image;
mod link;
mod load;
mod loaded;
mod pages;
mod perf;
mod plan;
mod processor;
mod space;
mod thread_local;
mod unwind;
mod walk;

pub use crate::environment::Resolver;
pub(crate) use bind::Bound;
pub use code::Code;
pub use host::process_symbol;
pub use loaded::Jit;
pub(crate) use processor::host_features;
pub use space::CodeSpace;
pub use walk::{Frame, Root, Value, walk};
