//! What this build of Tablesmith offers to the tests.

use xtask::{Compiler, Platform, Result};

pub fn compiler() -> Compiler {
    Compiler::at(env!("CARGO_BIN_EXE_tablesmith"))
}

/// The platforms of the built-in targets.
pub fn platforms() -> Result<Vec<&'static Platform>> {
    compiler().platforms(&[])
}
