//! The manual is true: its examples run, its links lead somewhere, and its reference is the prelude's.

#[path = "docs/limits.rs"]
mod limits;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use xtask::process::expect_same;
use xtask::sources::files;
use xtask::{CommandExt, Compiler, Context, Result, ensure, prelude, reference, root};

fn pages() -> Result<Vec<(PathBuf, String)>> {
    let folders = ["", "docs", "xtask", "examples/interpreter", "examples/microbit", "tests/cases", "tests/released"];
    let paths = folders.iter().map(|folder| files(&root().join(folder), ".md")).collect::<Result<Vec<_>>>()?;
    paths.concat().into_iter().map(|path| Ok((path.clone(), fs::read_to_string(path)?))).collect()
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

#[test]
fn links_lead_to_files() -> Result<()> {
    for (path, text) in pages()? {
        let prose = text.split("```").step_by(2);
        let links = prose.flat_map(|prose| prose.split("](").skip(1)).filter_map(|rest| rest.split([')', '#']).next());
        for link in links.filter(|link| !link.is_empty() && !link.contains("://")) {
            ensure!(path.with_file_name(link).exists(), "{} links to {link}", path.display());
        }
    }
    Ok(())
}

/// Each `$ ` line of a `console` block must succeed, and print the lines after it. `...` stands for any.
#[test]
fn console_examples_print_what_they_show() -> Result<()> {
    let binary = PathBuf::from(env!("CARGO_BIN_EXE_tablesmith"));
    let search_path = format!("{}:{}", binary.with_file_name("").display(), std::env::var("PATH")?);
    // `tutorial.rs` runs the tutorial.
    for (path, text) in pages()?.into_iter().filter(|(path, _)| !path.ends_with("tutorial.md")) {
        let folder = tempfile::tempdir()?;
        for shared in ["examples", "target-defs", "tests"] {
            std::os::unix::fs::symlink(root().join(shared), folder.path().join(shared))?;
        }
        let blocks = text.split("```console").skip(1).filter_map(|rest| rest.split("```").next());
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (line, shown) = example.split_once('\n').unwrap_or((example, ""));
            let script = format!("exec 2>&1; {}", line.replace("cargo run -q --", "tablesmith"));
            let mut shell = Command::new("sh");
            let printed = shell.current_dir(&folder).env("PATH", &search_path).args(["-c", &script]).stdout_text()?;
            ensure!(matches(printed.trim_end(), shown.trim_end()), "in {}, `{line}` prints\n{printed}", path.display());
        }
    }
    Ok(())
}

fn matches(printed: &str, shown: &str) -> bool {
    let Some((start, rest)) = shown.split_once("...") else { return printed == shown };
    let Some(printed) = printed.strip_prefix(start) else { return false };
    (0..=printed.len()).any(|skipped| printed.get(skipped..).is_some_and(|later| matches(later, rest)))
}
