//! The flags that the manual lists as harmless.

use std::fs;

use anyhow::{Context, Result};

use crate::workspace::root;

/// Patterns, in which `*` stands for any text.
pub struct Harmless(Vec<String>);

impl Harmless {
    /// Reads the first column of the tables whose headings start with "Harmless", in the section about `cc`.
    pub fn read() -> Result<Self> {
        let page = fs::read_to_string(root().join("docs/limits.md"))?;
        let section = page.split("\n## ").find(|section| section.starts_with("Flags of `cc`"));
        let parts = section.context("docs/limits.md has no section on the flags of `cc`")?.split("\n\n");
        let rows = parts.filter(|part| part.starts_with("| Harmless")).flat_map(|table| table.lines().skip(1));
        let cells = rows.filter_map(|row| row.split('|').nth(1));
        Ok(Self(cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(str::to_owned).collect()))
    }

    pub fn has(&self, flag: &str) -> bool {
        self.0.iter().any(|pattern| matches(pattern, flag))
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let Some(text) = text.strip_prefix(start) else { return false };
    (0..=text.len()).filter_map(|at| text.get(at..)).any(|end| matches(rest, end))
}
