//! Assembly text, for the assemblers of LLVM and GNU.
//!
//! In go the same things as into an [`Object`](crate::object::Object), but a stream that has been laid out stands for
//! its fragment. Out comes text that assembles to the same program. Each function and each variable names its own
//! section, so their texts may be made apart and joined in any order.

mod directives;
mod function;
mod spelling;

pub use directives::Printer;
pub use function::{Function, HandlerNames};
pub use spelling::{can_spell, name as symbol_name, string};
