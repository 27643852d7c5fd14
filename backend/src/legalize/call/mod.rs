//! Call lowering: applies a convention to the function's entry, to its returns and to the calls that it makes.
//!
//! **In:** values of any type, and a signature. **Out:** ordinary IR (extensions, loads and stores) round one
//! instruction whose [`Transfer`] pairs legal values with registers.
//!
//! [`crate::convention`] says where each value goes, and nothing here decides that again. Caller and callee use the
//! same routines of `placement`, so they cannot disagree. Arguments are in their registers only at the transfer
//! itself, but in the outgoing area from their stores on. So they are converted, which may call the library, before
//! the first is stored.
//!
//! [`Transfer`]: crate::ir::Transfer

mod arguments;
mod incoming;
mod outgoing;
mod placement;
mod plain;
mod tail;
mod variadic;
