//! All of Lua, compiled for each target, runs the scripts in `programs/lua` as clang's build does.

mod common;

use std::process::ExitCode;

use xtask::Result;
use xtask::programs::Program;
use xtask::trials::{self, leave_out_if, trial};

fn main() -> Result<ExitCode> {
    let mut all = Vec::new();
    for platform in common::platforms()? {
        // These have shorter encodings or shared prologues that only small code uses.
        let small = matches!(platform.name, "hexagon" | "riscv64").then_some("-Os");
        for level in ["-O2"].into_iter().chain(small) {
            for (form, extension) in [("object", "o"), ("assembly", "s")] {
                let check = move || {
                    Program::Lua.obstacle(platform).map_or(Ok(()), |reason| leave_out_if(true, reason))?;
                    Program::Lua.check(&common::compiler(), platform, &[level], extension)
                };
                all.push(trial(format!("{}::{}::{form}", platform.name, &level[1..]), check));
            }
        }
    }
    trials::run(all)
}
