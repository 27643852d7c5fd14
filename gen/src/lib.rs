mod diagnostic;
mod eval;
mod prelude { pub fn file(_: &str) -> Option<&'static str> { None } }
pub mod records;
mod source;
mod syntax;
pub use diagnostic::Error;
