//! The straight way through the commonest instructions, where they are spelt as LLVM prints them.
//!
//! Nine in ten lines of a compiler's output have one of a few forms. Here each is read with a [`Glance`], with no
//! tokens, no choice of spacing and no messages. Whatever else stands there is left to the general way, from the start
//! of the instruction, and so is every fault.
//!
//! What must hold:
//! - A line that is taken here gives the function that the general way would make of it.
//! - A form that answers `None` has added nothing to the block. It may have made constants, and named blocks and
//!   values that are not defined yet, since reading those again changes nothing.
//!
//! [`Glance`]: super::glance::Glance

mod call;
mod forms;
mod line;
mod operands;
