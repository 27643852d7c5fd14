//! From saving a description in an outside crate to its rebuilt binary.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

use super::measure::Cost;
use super::run::Bench;
use super::table::{self, milliseconds, texts};
use crate::outside::OutsideCrate;
use crate::process::CommandExt;
use crate::sources::files_below;
use crate::workspace::{build_folder, cargo, root};

/// A crate of `examples/`.
struct Example {
    name: &'static str,
    /// The folder of its description.
    target: &'static str,
    /// The instruction that adds a constant to the negation of `$a`, without that constant.
    add_to_negated: &'static str,
}

/// The first is a description alone, and the second includes a built-in one.
const EXAMPLES: [Example; 2] = [
    Example { name: "rv32", target: "riscv32", add_to_negated: "ADDI (SUB X0, $a)" },
    Example { name: "interpreter", target: "x86_64_vm", add_to_negated: "ADD32ri (NEG32r $a)" },
];

/// The constant of the first edit. No pattern has it or those after it, and each instruction can take them.
const FIRST_CONSTANT: usize = 1100;

pub fn run(bench: &Bench) -> Result<()> {
    table::heading(
        "`cargo build` after an edit of a description",
        &texts(&["Crate", "By the clock", "Processor time"]),
    );
    for example in EXAMPLES {
        let cost = example.rebuild(bench)?;
        table::row(&[format!("`examples/{}`", example.name), milliseconds(cost.elapsed), milliseconds(cost.time)]);
    }
    Ok(())
}

impl Example {
    /// The least cost of a build after the description has gained a pattern.
    fn rebuild(&self, bench: &Bench) -> Result<Cost> {
        let folder = self.copy()?;
        let mut build = Command::new(cargo().get_program());
        build.arg("build").arg("--manifest-path").arg(folder.join("Cargo.toml"));
        build.arg("--target-dir").arg(build_folder());
        build.run()?;

        let description = folder.join("target-defs").join(self.target).join("target.td");
        let binary = build_folder().join("debug").join(self.name);
        let edit_and_build = |constant: usize| -> Result<Cost> {
            let before = fs::read(&binary)?;
            let pattern = format!("def : Pat<(sub {constant}, i32:$a), ({}, {constant})>;\n", self.add_to_negated);
            fs::write(&description, fs::read_to_string(&description)? + &pattern)?;
            let cost = bench.measure_once(&build)?;
            ensure!(fs::read(&binary)? != before, "the edit did not change {}", binary.display());
            Ok(cost)
        };
        let first = edit_and_build(FIRST_CONSTANT)?;
        (1..bench.options.rounds.get())
            .try_fold(first, |best, round| Ok(edit_and_build(FIRST_CONSTANT + round)?.least(best)))
    }

    /// A copy that may be edited, with the example's own profile.
    fn copy(&self) -> Result<PathBuf> {
        let original = root().join("examples").join(self.name);
        let folder = build_folder().join("xtask/rebuild").join(self.name);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&folder)?;
        let copy = OutsideCrate::at(&folder)?;
        let manifest = fs::read_to_string(original.join("Cargo.toml"))?;
        copy.write("Cargo.toml", &manifest.replace("../..", &root().to_string_lossy()))?;
        let descriptions = files_below(&original.join("target-defs"), ".td")?;
        for file in ["build.rs", "src/main.rs"].map(|name| original.join(name)).into_iter().chain(descriptions) {
            copy.write(&file.strip_prefix(&original)?.to_string_lossy(), &fs::read_to_string(&file)?)?;
        }
        Ok(folder)
    }
}
