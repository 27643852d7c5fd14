//! Real programs print what clang's builds of them print.

use anyhow::Result;
use clap::ValueEnum;

use super::check::{Check, label};
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::programs::Program;

const OPTIONS: [&[&str]; 4] = [&["-O2"], &["-O0", "-g"], &["-Os"], &["-O3", "-g"]];

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    for options in OPTIONS {
        for &program in Program::value_variants() {
            for (form, extension) in [("object", "o"), ("assembly", "s")] {
                let name = format!("{}::{}::{form}", program.name(), label(options));
                let check = move |compiler: &Compiler| program.check(compiler, platform, options, extension);
                checks.push(Check::strict(platform, &name, check).unless(program.obstacle(platform)));
            }
        }
    }
    Ok(checks)
}
