//! The manual is true: its examples run, its links lead somewhere, and its reference is the prelude's.

#[path = "docs/limits.rs"]
mod limits;

use std::fs;
use std::path::PathBuf;

use xtask::manual::Reader;
use xtask::process::expect_same;
use xtask::sources::files;
use xtask::{CommandExt, Compiler, Context, Result, ensure, prelude, reference, root};

fn pages() -> Result<Vec<(PathBuf, String)>> {
    let folders = ["", "docs", "xtask", "examples/interpreter", "examples/microbit", "tests/cases", "tests/released"];
    let paths = folders.iter().map(|folder| files(&root().join(folder), ".md")).collect::<Result<Vec<_>>>()?;
    paths.concat().into_iter().map(|path| Ok((path.clone(), fs::read_to_string(path)?))).collect()
}

/// `tutorial.rs` runs its two chapters.
fn pages_but_the_tutorial() -> Result<Vec<(PathBuf, String)>> {
    Ok(pages()?
        .into_iter()
        .filter(|(path, _)| !path.ends_with("tutorial.md") && !path.ends_with("extending.md"))
        .collect())
}

#[test]
fn the_lists_of_the_prelude_are_current() -> Result<()> {
    for (path, text) in prelude::files()? {
        expect_same(&fs::read_to_string(path)?, &text).context("run `cargo xtask reference`")?;
    }
    Ok(())
}

#[test]
fn the_reference_is_current() -> Result<()> {
    expect_same(&fs::read_to_string(reference::path())?, &reference::text()?).context("run `cargo xtask reference`")
}

#[test]
fn the_reference_has_every_class_that_the_prelude_defines() -> Result<()> {
    let mut records = Compiler::at(env!("CARGO_BIN_EXE_tablesmith")).command();
    let printed = records.arg("records").arg(root().join("gen/prelude/tablesmith.td")).stdout_text()?;
    let classes = printed.lines().filter_map(|line| line.strip_prefix("class ")?.split([' ', '<']).next());
    let classes = classes.collect::<Vec<_>>();
    let page = fs::read_to_string(reference::path())?;
    let missing: Vec<_> = classes.iter().filter(|class| !page.contains(&format!("\n### {class}\n"))).collect();
    ensure!(classes.len() > 50 && missing.is_empty(), "it lacks {missing:?}");
    Ok(())
}

/// What a link to a heading has after its `#`.
fn anchor(heading: &str) -> String {
    let kept = heading.chars().filter(|&letter| letter.is_alphanumeric() || " -_".contains(letter));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

fn prose(text: &str) -> impl Iterator<Item = &str> {
    text.split("```").step_by(2)
}

#[test]
fn links_lead_to_files_and_headings() -> Result<()> {
    for (path, text) in pages()? {
        let links = prose(&text).flat_map(|prose| prose.split("](").skip(1)).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, place) = link.split_once('#').unwrap_or((link, ""));
            let file = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            ensure!(file.exists(), "{} links to {link}", path.display());
            if !place.is_empty() {
                let page = fs::read_to_string(file)?;
                let mut headings = prose(&page).flat_map(str::lines).filter(|line| line.starts_with('#'));
                let is_there = headings.any(|line| anchor(line.trim_start_matches(['#', ' '])) == place);
                ensure!(is_there, "{} links to {link}, which is no heading", path.display());
            }
        }
    }
    Ok(())
}

/// The commands that take too long for this test or need more than it has, by how they start, and who runs them.
const RUN_ELSEWHERE: [(&str, &str); 8] = [
    ("cargo xtask ", "xtask/src/main.rs"),
    ("cargo install ", "xtask/src/suites/packages.rs"),
    ("apt-get install newlib-source", "xtask/src/setup.rs"),
    ("tablesmith runtime --target riscv64 --newlib ", "xtask/src/suites/newlib.rs"),
    ("tablesmith cc --standalone --target riscv64 --sysroot ", "xtask/src/suites/newlib.rs"),
    ("cargo run -- compile machine.ll ", "tests/interpreter.rs"),
    ("cc machine.s ", "tests/interpreter.rs"),
    ("tablesmith new ", "tests/outside.rs"),
];

#[test]
fn each_command_is_run_by_something() -> Result<()> {
    for (_, runner) in RUN_ELSEWHERE {
        ensure!(root().join(runner).exists(), "there is no {runner}");
    }
    for (path, text) in pages_but_the_tutorial()? {
        let blocks = text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
        for (_, block) in blocks.filter(|(language, _)| ["", "sh", "bash", "shell"].contains(language)) {
            for line in block.replace("\\\n", "").lines() {
                let is_listed = RUN_ELSEWHERE.iter().any(|(start, _)| line.starts_with(start));
                ensure!(is_listed, "nothing runs `{line}` of {}: make its block `console`", path.display());
            }
        }
    }
    Ok(())
}

#[test]
fn console_examples_print_what_they_show() -> Result<()> {
    let tablesmith = PathBuf::from(env!("CARGO_BIN_EXE_tablesmith"));
    let runtimes = tempfile::tempdir()?;
    for (path, text) in pages_but_the_tutorial()? {
        let folder = tempfile::tempdir()?;
        for shared in ["examples", "target-defs", "tests"] {
            std::os::unix::fs::symlink(root().join(shared), folder.path().join(shared))?;
        }
        let reader = Reader { folder: folder.path(), runtimes: runtimes.path(), tablesmith: &tablesmith, own: None };
        reader.follow(&text).with_context(|| format!("in {}", path.display()))?;
    }
    Ok(())
}
