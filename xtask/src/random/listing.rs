//! The assembly text of a module, for tests that pin the shape of its functions.

use std::fs;

use anyhow::{Context, Result, ensure};

use super::run::Run;

pub struct Listing {
    pub text: String,
}

/// One function's labels, instructions and directives, with single spaces between their words.
pub struct Function {
    pub lines: Vec<String>,
}

impl Listing {
    pub fn of(run: &Run, ir: &str) -> Result<Listing> {
        let folder = tempfile::tempdir()?;
        let input = folder.path().join("subject.ll");
        let output = folder.path().join("subject.s");
        fs::write(&input, ir)?;
        run.compiler.compile(run.platform, &input, run.flags, &output)?;
        Ok(Listing { text: fs::read_to_string(output)? })
    }

    pub fn function(&self, name: &str) -> Result<Function> {
        let (_, rest) =
            self.text.split_once(&format!("\n{name}:\n")).with_context(|| format!("`{name}` is missing"))?;
        let lines = rest.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        Ok(Function { lines: lines.take_while(|line| !line.starts_with(".size")).collect() })
    }
}

impl Function {
    pub fn instructions(&self) -> Vec<&str> {
        self.lines.iter().map(String::as_str).filter(|line| !line.starts_with('.')).collect()
    }

    /// How many lines hold this text.
    pub fn count(&self, text: &str) -> usize {
        self.lines.iter().filter(|line| line.contains(text)).count()
    }

    /// Requires something of the function, and shows it whole if that fails.
    pub fn require(&self, holds: bool, what: &str) -> Result<()> {
        ensure!(holds, "expected {what} in\n  {}", self.lines.join("\n  "));
        Ok(())
    }

    /// Requires lines that hold these texts, in this order.
    pub fn has(&self, texts: &[&str]) -> Result<()> {
        let mut rest = self.lines.iter();
        texts.iter().try_for_each(|text| self.require(rest.any(|line| line.contains(text)), &format!("`{text}`")))
    }

    /// Requires that no line holds any of these texts.
    pub fn lacks(&self, texts: &[&str]) -> Result<()> {
        texts.iter().try_for_each(|text| self.require(self.count(text) == 0, &format!("no `{text}`")))
    }
}
