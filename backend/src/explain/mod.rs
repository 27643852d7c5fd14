//! What the engines decided, and the `.td` lines that decided it. It is for people, and its form may change.
//!
//! A module or a signature goes in, and text comes out. Each answer runs the real engines and reads what they leave
//! behind, so it cannot differ from what compiling does.

mod call;
mod frame;
mod select;
mod text;
mod trial;

pub use call::{call, call_with};
