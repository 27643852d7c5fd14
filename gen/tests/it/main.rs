//! The generator from outside, as one program so that it is linked once.

mod checks;
#[path = "../common/mod.rs"]
mod common;
mod derived;
mod files;
mod language;
mod library;
mod limits;
mod messages;
mod names;
mod planted;
mod shadowing;
