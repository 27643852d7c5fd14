//! What the generator and the engines must agree on, and nothing else.
//!
//! All of it is plain data with one evaluator. The generator builds that data in an arena and checks it by running the
//! evaluator; it then writes the same data as statics, which the engines run through the same evaluator. So each type
//! has a lifetime, which is `'static` at run time.
//!
//! It serves Tablesmith's other crates of the same version, and changes without notice.

pub mod bundle;
pub mod bytes;
pub mod catalog;
pub mod conduct;
pub mod encoding;
pub mod evaluate;
pub mod features;
pub mod immediate;
pub mod instruction;
pub mod language;
pub mod linking;
pub mod machine;
#[cfg(feature = "meaning")]
pub mod meaning;
pub mod op;
pub mod operand;
pub mod packing;
pub mod print;
pub mod reach;
pub mod reading;
pub mod register;
pub mod relocation;
#[cfg(feature = "reverse")]
pub mod reverse;
pub mod scheme;
pub mod snippet;
pub mod split;
pub mod syntax;
pub mod template;
pub mod term;
pub mod type_set;
pub mod types;

/// Where this crate was built from, for the manifests that `tablesmith new` writes.
#[doc(hidden)]
pub const SOURCE: &str = env!("CARGO_MANIFEST_DIR");
