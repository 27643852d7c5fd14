//! Holds each instruction's `Does` against the processor.
//!
//! ```text
//! subject -> plan (operands, probe, far, rows) -> program (harness) -> run -> judge (predict) -> findings
//! ```
//!
//! A *probe* is one instruction with its operands chosen. The *context* is a block of memory with a copy of every
//! register and state, and a window for the instruction's own accesses. For each *row* of inputs, shared code loads
//! the processor from the context, goes to the probe, and stores it all back. The program reports what has changed.
//!
//! - Here alone, expected values come from `isa`'s evaluator: it is under test, together with the meanings.
//! - A program may be loaded anywhere. So rows hold addresses as distances, and are judged once the run has said where
//!   it was.
//! - No instruction with a meaning is left out without a reason in the summary.

mod context;
mod far;
mod findings;
mod harness;
mod judge;
mod map;
mod operands;
mod plan;
mod predict;
mod probe;
mod program;
mod rows;
mod run;
mod subject;
mod values;

pub use findings::find;
