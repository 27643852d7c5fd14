//! The rule that imports go one way, checked on the source without building it.
//!
//! In go the workspace's manifests and Rust files. Out comes one message for each breach:
//!
//! - files that import each other, directly or round a circle (a `mod.rs` or `lib.rs` is a file like any other);
//! - top-level modules that do so, through any of their files;
//! - a top-level module that imports from a higher one, in a crate that lists their order;
//! - a crate that depends on one that it may not.
//!
//! A file imports the file that a path in its code names. Calls of methods and links in comments do not count.

mod circles;
mod imports;
mod rules;

pub use rules::{Crate, WORKSPACE, breaches};
