//! Code in memory: the code space, patching, the walker, and the tools that are told of it.

#![allow(unsafe_code, reason = "it calls the code that it compiles")]

mod common;
#[path = "../common/embedding.rs"]
mod embedding;
mod hosts;
mod memory;
mod space;
mod threads;
mod tools;
mod walking;
