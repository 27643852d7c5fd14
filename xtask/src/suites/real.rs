//! Real programs print what clang's builds of them print.

use clap::ValueEnum;

use super::{Check, label};
use crate::programs::Program;
use crate::{Platform, Result};

const OPTIONS: [&[&str]; 4] = [&["-O2"], &["-O0", "-g"], &["-Os"], &["-O3", "-g"]];

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    for options in OPTIONS {
        for &program in Program::value_variants() {
            for (form, extension) in [("object", "o"), ("assembly", "s")] {
                let name = format!("{}::{}::{form}", program.name(), label(options));
                checks.push(Check::strict(platform, &name, move |compiler| {
                    program.check(compiler, platform, options, extension)
                }));
            }
        }
    }
    Ok(checks)
}
