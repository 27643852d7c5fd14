//! The targets that this crate has generated.

/// Defines `TARGETS`, the targets that this crate's `build.rs` has generated with `tablesmith_gen::build`.
#[macro_export]
macro_rules! targets {
    () => {
        include!(concat!(env!("OUT_DIR"), "/targets.rs"));
    };
}

targets!();
