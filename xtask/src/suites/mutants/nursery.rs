//! Where a description gets its fault, and meets the commands that should find it.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use regex_lite::Regex;

use super::faults::Fault;
use crate::compiler::Compiler;
use crate::outside::OutsideCrate;
use crate::platform::Platform;
use crate::process::{CommandExt, Outcome};
use crate::suites::{conform, proofs};
use crate::workspace::build_folder;

/// The name of the crate, and of its target.
const NAME: &str = "mutant";

/// What `gen` makes of a description.
pub struct Generated {
    /// Its errors and its warnings.
    pub said: String,
    /// All but what only `conform` reads, which changes with any new record.
    pub rust: String,
}

/// A crate for one platform, so that rustc need only redo what a fault has changed.
struct Bed {
    outside: OutsideCrate,
    sound: Generated,
}

pub struct Nursery {
    compiler: Compiler,
    beds: BTreeMap<&'static str, Bed>,
}

/// Puts a description in a crate, with a fault if there is one, and gives its first file.
fn describe(outside: &OutsideCrate, platform: &Platform, fault: Option<&Fault>) -> Result<PathBuf> {
    let folder = outside.folder.join("target-defs").join(NAME);
    fs::remove_dir_all(&folder)?;
    outside.copy_description(&proofs::description(platform), NAME)?;
    if let Some(fault) = fault {
        fault.plant(&folder)?;
    }
    Ok(folder.join("target.td"))
}

fn generate(compiler: &Compiler, first_file: PathBuf) -> Result<Generated> {
    let Outcome { stdout, stderr, .. } = compiler.command().arg("gen").arg(first_file).outcome()?;
    let for_conform = Regex::new(r"(?s)\btelling: .*?\n *\};")?;
    let rust = match stdout.find("telling: ").map(|start| stdout.split_at(start)) {
        Some((before, rest)) => format!("{before}{}", for_conform.replace(rest, "")),
        None => stdout,
    };
    Ok(Generated { said: stderr, rust })
}

impl Nursery {
    pub fn new(compiler: Compiler) -> Self {
        Self { compiler, beds: BTreeMap::new() }
    }

    fn bed(&mut self, platform: &'static Platform) -> Result<&Bed> {
        if !self.beds.contains_key(platform.name) {
            let parent = build_folder().join("xtask/mutants").join(platform.name);
            fs::create_dir_all(&parent)?;
            let outside = OutsideCrate::scaffold(&self.compiler, &parent.join(NAME))?;
            let sound = generate(&self.compiler, describe(&outside, platform, None)?)?;
            self.beds.insert(platform.name, Bed { outside, sound });
        }
        Ok(&self.beds[platform.name])
    }

    /// Plants a fault, in place of the one before.
    pub fn plant<'a>(&'a mut self, fault: &'a Fault) -> Result<Mutant<'a>> {
        let first_file = describe(&self.bed(fault.platform)?.outside, fault.platform, Some(fault))?;
        let Bed { outside, sound } = &self.beds[fault.platform.name];
        let generated = generate(&self.compiler, first_file.clone())?;
        Ok(Mutant { fault, generated, sound, compiler: &self.compiler, outside, first_file })
    }
}

/// A description with a fault.
pub struct Mutant<'a> {
    pub fault: &'a Fault,
    pub generated: Generated,
    /// What it was without.
    pub sound: &'a Generated,
    compiler: &'a Compiler,
    outside: &'a OutsideCrate,
    first_file: PathBuf,
}

/// What a command has said from its first error on, if it has any.
pub fn errors(outcome: &Outcome) -> Option<&str> {
    outcome.stderr.find("error: ").map(|start| &outcome.stderr[start..])
}

impl Mutant<'_> {
    /// What `check` says of the fault, if it finds it.
    pub fn check(&self) -> Option<&str> {
        Some(&*self.generated.said).filter(|&said| said != self.sound.said)
    }

    pub fn is_same(&self) -> bool {
        self.generated.rust == self.sound.rust
    }

    /// Builds its command, and runs `conform` with further flags.
    pub fn conform(&self, flags: &[&str]) -> Result<Outcome> {
        let flags = [&["--timeout=5", "--fail-fast"], flags].concat();
        conform::run(&self.outside.build()?, NAME, self.fault.platform, &flags)
    }

    pub fn prove(&self) -> Result<Outcome> {
        proofs::prove(self.compiler, self.fault.platform, &self.first_file)
    }

    /// Whether a line makes claims, and all of them are proved.
    pub fn proves(&self, line: &str) -> Result<bool> {
        let mut proved = 0;
        for only in [format!("{line}:"), format!("{line} from")] {
            let proof = self.compiler.command().arg("prove").arg(&self.first_file).args(["--only", &only]).outcome()?;
            let last = proof.stdout.lines().next_back().unwrap_or_default();
            let counts: Vec<usize> = last.split(' ').filter_map(|word| word.parse().ok()).collect();
            if !counts.is_empty() && !last.ends_with(" 0 refuted, 0 not decided") {
                return Ok(false);
            }
            proved += counts.first().unwrap_or(&0);
        }
        Ok(proved > 0)
    }
}
