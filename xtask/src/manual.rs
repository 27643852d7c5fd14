//! Runs the examples of the manual's pages.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::process::{CommandExt, limited};

/// More processor time than any example takes: the longest builds a C library.
const SECONDS: u32 = 1200;

/// The blocks of a page that are in a language.
pub fn blocks<'t>(page: &'t str, language: &str) -> Vec<&'t str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// `...` stands for any text.
fn matches(printed: &str, shown: &str) -> bool {
    let Some((start, rest)) = shown.split_once("...") else { return printed == shown };
    let Some(printed) = printed.strip_prefix(start) else { return false };
    (0..=printed.len()).any(|skipped| printed.get(skipped..).is_some_and(|later| matches(later, rest)))
}

/// A shell as a reader has it.
pub struct Reader<'r> {
    pub folder: &'r Path,
    /// The cache of `cc --standalone`.
    pub runtimes: &'r Path,
    /// The installed command.
    pub tablesmith: &'r Path,
    /// What `cargo run` starts, and the target that is to be its only one.
    pub own: Option<(&'r Path, &'r str)>,
}

impl Reader<'_> {
    /// The command for some lines, which prints its messages with its output.
    pub fn shell(&self, lines: &str) -> Result<Command> {
        let cargo = match self.own {
            Some(_) => r#"cargo() { shift 3; command=$1; shift; "$OWN" "$command" --target "$OWN_TARGET" "$@"; }"#,
            None => r#"cargo() { shift 3; tablesmith "$@"; }"#,
        };
        let search_path = format!("{}:{}", self.tablesmith.with_file_name("").display(), std::env::var("PATH")?);
        let mut shell = limited("sh", SECONDS);
        shell.env("TABLESMITH_RUNTIMES", self.runtimes);
        shell.current_dir(self.folder).env("PATH", search_path).args(["-c", &format!("exec 2>&1; {cargo}\n{lines}")]);
        if let Some((binary, target)) = self.own {
            shell.env("OWN", binary).env("OWN_TARGET", target);
        }
        Ok(shell)
    }

    /// Each `$ ` line of a `console` block must succeed, and print the lines after it. Gives how many there were.
    pub fn follow(&self, text: &str) -> Result<usize> {
        let blocks: Vec<_> = blocks(text, "console").into_iter().map(|block| format!("\n{block}")).collect();
        let examples: Vec<_> = blocks.iter().flat_map(|block| block.split("\n$ ").skip(1)).collect();
        for example in &examples {
            let (line, shown) = example.split_once('\n').unwrap_or((example, ""));
            let printed = self.shell(line)?.stdout_text()?;
            ensure!(matches(printed.trim_end(), shown.trim_end()), "`{line}` prints\n{printed}");
        }
        Ok(examples.len())
    }
}
