//! What clang and `tablesmith cc` make of `tests/programs/probe.c`, under flags that spaces separate.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Context, Result};

use crate::cache;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::{CommandExt, Outcome};
use crate::workspace::root;

/// clang needs a fraction of this for the probe, but never ends under `-mrelax-all` on Hexagon.
const SECONDS: u32 = 10;

pub struct Probe {
    platform: &'static Platform,
    source: String,
    /// Our objects without the flag under test, by the flags that it is tried with.
    usual: Mutex<BTreeMap<&'static str, Vec<u8>>>,
}

impl Probe {
    pub fn new(platform: &'static Platform) -> Result<Self> {
        Ok(Self {
            platform,
            source: fs::read_to_string(root().join("tests/programs/probe.c"))?,
            usual: Mutex::default(),
        })
    }

    /// Runs a compiler in a folder of its own, whose name it is told to leave out. The object may be empty.
    fn compile(&self, mut command: Command, flags: &str) -> Result<(Outcome, Vec<u8>)> {
        let scratch = tempfile::tempdir()?;
        fs::write(scratch.path().join("probe.c"), &self.source)?;
        command.current_dir(&scratch).env("TMPDIR", scratch.path());
        command.args(["-Wno-everything", "-ffile-compilation-dir=.", "-c", "probe.c"]).args(flags.split_whitespace());
        Ok((command.outcome()?, fs::read(scratch.path().join("probe.o")).unwrap_or_default()))
    }

    /// The flags that clang's driver gives its compiler, each with its values, unless it rejects the call.
    pub fn job(&self, flags: &str) -> Result<Option<BTreeSet<String>>> {
        let listing = cache::text("jobs", (self.platform, flags), || {
            let (outcome, _) = self.compile(self.platform.clang_within(SECONDS)?, &format!("-### {flags}"))?;
            Ok(if outcome.status.success() { outcome.stderr } else { String::new() })
        })?;
        let Some(line) = listing.lines().rfind(|line| line.contains("\"-cc1\"")) else { return Ok(None) };
        let mut flags = Vec::<String>::new();
        for word in shlex::split(line).context("clang quotes its jobs as a shell would")? {
            match flags.last_mut() {
                Some(flag) if !word.starts_with('-') || flag == "-mllvm" || flag == "-target-feature" => {
                    *flag += &format!(" {word}");
                }
                _ => flags.push(word),
            }
        }
        Ok(Some(flags.into_iter().collect()))
    }

    /// clang's object, if it makes one.
    pub fn their_object(&self, flags: &str) -> Result<Option<Vec<u8>>> {
        let path = cache::file("probe.o", (self.platform, &self.source, flags), |path| {
            Ok(fs::write(path, self.compile(self.platform.clang_within(SECONDS)?, flags)?.1)?)
        })?;
        Ok(Some(fs::read(path)?).filter(|bytes| bytes.starts_with(b"\x7fELF")))
    }

    pub fn our_object(&self, compiler: &Compiler, flags: &str) -> Result<(Outcome, Vec<u8>)> {
        let mut command = compiler.command();
        command.args(["cc", "--verify", "--target", self.platform.triple]);
        self.compile(command, flags)
    }

    pub fn our_usual_object(&self, compiler: &Compiler, setting: &'static str) -> Result<Vec<u8>> {
        let mut usual = self.usual.lock().expect("no check panics");
        if !usual.contains_key(setting) {
            let (outcome, object) = self.our_object(compiler, setting)?;
            outcome.success()?;
            usual.insert(setting, object);
        }
        Ok(usual[setting].clone())
    }
}
