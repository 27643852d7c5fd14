//! The code space: functions that come, change and go while threads run them.
//!
//! Each function has an entry, a stub that stays for as long as its name is in use. That is its address. Calls from
//! compiled code go by links, which are aimed at the present definition. What a thread may still be in is retired, and
//! freed once each thread has left the space or has shown by a walk of its stack that it is elsewhere.

// `registry` has the names and the links, and `retired` what waits to be freed. `admission` takes a module in, and
// `shared` is what users hold.
mod admission;
mod registry;
mod retired;
mod shared;

pub use shared::CodeSpace;
