//! Scheduling: the order of instructions, their bundles, and what is in delay slots.
//!
//! In goes a function whose instructions are in one line, with labels and unwind rules among them. Out comes the same,
//! with a `Bundle` before each run that belongs together. It runs only for a target with a `Scheduling` or delay slots.
//!
//! # The steps
//!
//! 1. [`gather`] expands macros and makes a [`node`] of each instruction, and [`liveness`] finds what each leaves live.
//! 2. [`order`] sorts the instructions of each block: for bundles the longest chain first, or else against stalls.
//! 3. [`pack`] lets each rise [`step`] by step into the earliest [`open`] bundle that can take it, past branches too,
//!    and may [`rename`] its result for that. It asks [`realize`] which instruction has the [`form`] that is needed
//!    there, at the [`distances`] that it foresees. Or else [`slots`] fills delay slots.
//! 4. Under `--verify`, [`check`] runs the code as it was and as it is on symbolic values.
//!
//! All ask [`depend`] what may pass what. That goes by what two instructions [`touch`], which follows from the
//! [`profile`] of each and the function's [`setting`], and is mostly a [`mask`]. [`scheduler`] runs the steps, and
//! writes the [`issued`] instructions out.
//!
//! # What must hold
//!
//! - Nothing passes a call, a label that something names, inline assembly, a site or a pinned instruction. So exception
//!   ranges, stack maps and patch points enclose what they did.
//! - An unwind rule stays just after its instruction, or that one's bundle, and such instructions keep their order.
//!   None shares a bundle with a call, since an unwinder reads the rules before the return address.
//! - No access passes a change of the stack pointer. In a function with volatile or atomic accesses, all but those of
//!   spill slots and saved registers keep their order, one to a bundle.
//! - What runs on a path where it did not before cannot trap, stores nothing, and writes only what is dead there.
//! - Each instruction is held against a bounded number of others, so time is linear.

mod check;
mod depend;
mod distances;
mod form;
mod gather;
mod issued;
mod liveness;
mod mask;
mod node;
mod open;
mod order;
mod pack;
mod profile;
mod realize;
mod rename;
mod scheduler;
mod setting;
mod slots;
mod step;
mod touch;

pub(crate) use scheduler::Scheduler;
