//! How long a JIT waits for one function, beside Cranelift. The crate `xtask/latency` measures it.

use anyhow::Result;

use crate::process::CommandExt;
use crate::workspace::cargo;

pub fn run() -> Result<()> {
    let table =
        cargo().args(["run", "--quiet", "--release", "--manifest-path", "xtask/latency/Cargo.toml"]).stdout_text()?;
    print!("\n### From the builder to callable code, by the clock\n\n{table}");
    Ok(())
}
