//! From GNU-style text to an object.
//!
//! In goes the text of a file. Out comes an object of `mc`, or the first fault.
//!
//! A pass reads the statements in order, and encodes all that has a fixed size at once. Only branches and the padding
//! after them are left to `mc`'s layout. Where a number is needed before it is known, as a distance between later
//! labels is, the pass guesses, and another pass takes what the layout then gave. Most files need one.
//!
//! What must hold:
//! - The object is that of a pass whose guesses were all right.
//! - A directive is honoured, or is known to change nothing, or is refused by its name.
//! - Any text ends in an object or a fault, within the bounds of `limits`.

mod bundles;
mod conditions;
mod cursor;
mod data;
mod directives;
mod driver;
mod evaluate;
mod expression;
mod fault;
mod finish;
mod frames;
mod instructions;
mod layout;
mod limits;
mod line_program;
mod lines;
mod macros;
mod memo;
mod names;
mod pass;
mod reaches;
mod reader;
mod section_directives;
mod sections;
mod settings;
mod source;
mod symbols;

pub use driver::assemble;
pub use fault::Error;
pub use finish::Assembled;
pub use pass::Options;
