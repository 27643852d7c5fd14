//! Encodings and syntaxes, run backwards.
//!
//! In go the bytes or the text of one instruction. Out come its opcode and operands.
//!
//! What must hold:
//! - Nothing here restates a format. Each guess is confirmed by the evaluators that encode and print.
//! - Any bytes and any text give an answer or a refusal, in bounded time.
//! - Indices are built as they are needed. That is quicker than a generated tree is to compile, and leaves the
//!   generated tables as the description has them.

mod address;
mod complaint;
mod decode;
mod domain;
mod form;
mod heads;
mod index;
mod parse;
mod round_trip;
mod samples;
mod scan;
mod solve;
mod statement;
mod tree;
mod unpack;

pub use complaint::Complaint;
pub use decode::{Decoded, Decoder, Found};
pub use parse::Parser;
pub use round_trip::{Confusion, RoundTrip};
pub use samples::{Effort, samples};
pub use scan::RegisterNames;
pub use solve::Reference;
pub use statement::{Expressions, Part, Statement, Value};
pub use unpack::{Line, Unpacked, Unpacker};
