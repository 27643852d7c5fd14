//! Inline assembly: from what a statement allows its operands to be, to legal values with the allocator's constraints.
//!
//! [`choice`] picks one code for each operand, and [`carrier`] the types and the registers that hold it. [`operands`]
//! makes the values, and [`statement`] appends the instruction and what follows it.

mod carrier;
mod choice;
mod operands;
mod statement;
