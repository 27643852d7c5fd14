//! From machine code to a listing, laid out as `llvm-objdump -d --no-print-imm-hex` lays it out.
//!
//! In go an ELF file, an archive of them, or plain bytes. Out comes text, as it is made.
//!
//! What must hold:
//! - Any bytes of code give a listing. Only a file whose headers are broken gives an error.
//! - What is no instruction of the description is `<unknown>`.

mod bundles;
mod files;
mod known;
mod program;
mod writer;

pub use files::{Choose, list_bytes, list_file};
pub use writer::Options;
