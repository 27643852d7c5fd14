//! What a program may ask of the host, by the names of Linux's calls.
//!
//! In go a call's name and its arguments. Out comes its result, or the end of the program.
//!
//! What must hold:
//! - Nothing of the host is reached but the streams, the clocks and the folder that the user has named.
//! - Each address is checked against the program's rights, and no size makes the host allocate.
//! - Only the clocks and the files differ from run to run.

mod calls;
mod errno;
mod files;
mod space;
mod status;

pub(crate) use calls::{Answer, Services};
pub(crate) use space::Heap;
