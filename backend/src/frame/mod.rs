//! Frame lowering: layout, prologue and epilogues, and the addresses of slots.
//!
//! In goes an allocated function, whose operands may be slots, and which has pseudo-instructions for moves, addresses
//! and returns. Out comes one with real instructions on real addresses, among which stand only labels, unwind rules
//! and the marks of sites. Each block says whether the frame is there at its start and at its end.
//!
//! # The steps
//!
//! 1. Before allocation, [`needs`] decides which registers the frame keeps for itself. It has only an estimate of the
//!    frame's size to go by.
//! 2. After it, [`slots`] packs the slots, and [`layout`] puts them below the saved registers.
//! 3. [`wrap`] chooses the block that the prologue starts, and [`exits`] gives each way out of the frame an epilogue.
//! 4. A [`builder`] writes each block anew. [`sequences`] makes the prologue and the epilogues from the description's
//!    steps, [`lists`] and [`probes`], and [`lower`] handles the other instructions, with the help of [`pairs`],
//!    [`sites`], [`borrow`] and [`inline`]. [`flow_checks`] and [`clearing`] harden the functions that ask for it.
//!
//! [`framing`] runs all but the first. Before it, [`cleanup`] adds what some classes need before a call or a return.
//!
//! # What must hold
//!
//! - The real frame needs no register that the estimate did not keep. If it does, the function is allocated again.
//! - There is one account of where the stack pointer is, and it follows the effects that the description's steps
//!   declare. Unwind data and the address of every slot both come from it, so they cannot disagree.
//! - Each block starts with the whole frame or with none of it, whichever edge leads there.
//! - The prologue is in no cycle. It comes before every call, and every use of a saved register or a local slot.
//! - Whatever a step makes is lowered like any other instruction, so steps too may name slots.
//! - A reserved scratch register holds nothing from one instruction of the allocated function to the next.

mod borrow;
mod builder;
mod cleanup;
mod clearing;
mod exits;
mod flow_checks;
mod framing;
mod inline;
pub(crate) mod layout;
mod lists;
mod lower;
mod needs;
mod pairs;
mod probes;
mod sequences;
mod sites;
mod slots;
mod wrap;

pub(crate) use cleanup::clean_up;
pub(crate) use framing::Framing;
pub(crate) use needs::Needs;
