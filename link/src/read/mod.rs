//! Objects and archives, as their files have them.
//!
//! In go bytes. Out come sections and symbols whose indices are all valid, or the cause of a fault. What is read
//! takes no more than a multiple of the file's size.

pub mod archive;
pub mod relocatable;
