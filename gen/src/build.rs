//! The generator as a build script calls it.

use crate::generate::{Generated, generate};
use crate::records::Options;
use crate::stack;
use std::fmt::Write;
use std::path::{Path, PathBuf};

/// Generates a target from each folder in `descriptions` that has a `target.td`.
///
/// Call it from `build.rs`. The crate then gets its targets from `tablesmith::targets!()`, or a whole
/// command from `tablesmith::main!()`. A description may include a built-in one, as
/// `include "NAME/target.td"`. A fault in a description is printed, and ends the build.
pub fn build(descriptions: impl AsRef<Path>) {
    build_with(descriptions, "::tablesmith", |_| true);
}

/// As [`build`], for the folders whose names are `wanted`, with the engines under the path `backend`.
pub fn build_with(descriptions: impl AsRef<Path>, backend: &str, wanted: impl Fn(&str) -> bool) {
    if let Err(message) = run(descriptions.as_ref(), backend, &wanted) {
        eprintln!("{message}");
        std::process::exit(1);
    }
}

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn run(descriptions: &Path, backend: &str, wanted: &dyn Fn(&str) -> bool) -> Result<()> {
    // Cargo looks through all of a folder, so this notices new targets too.
    build_helper::rerun_if_changed(descriptions);
    let files = first_files(descriptions, wanted)?;
    // The build script of `tablesmith` tells this to those of the crates that depend on it.
    let built_in = std::env::var_os("DEP_TABLESMITH_DESCRIPTIONS").map(PathBuf::from);
    let include_dirs = [descriptions.to_owned()].into_iter().chain(built_in.clone()).collect();
    let options = Options { include_dirs, built_in, ..Options::default() };
    write(generate_each(&files, &options, backend)?, backend)
}

/// The `target.td` of each wanted folder, in the order of their names.
fn first_files(descriptions: &Path, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(descriptions)
        .map_err(|error| format!("error: cannot read `{}`: {error}", descriptions.display()))?;
    let mut files = Vec::new();
    for entry in entries {
        let entry = entry?;
        let file = entry.path().join("target.td");
        if file.exists() && wanted(&entry.file_name().to_string_lossy()) {
            files.push(file);
        }
    }
    files.sort();
    Ok(files)
}

/// Generates the descriptions side by side. The error has the faults of them all.
fn generate_each(files: &[PathBuf], options: &Options, backend: &str) -> Result<Vec<Generated>> {
    let mut all = Vec::new();
    let mut errors = Vec::new();
    std::thread::scope(|scope| {
        let workers: Vec<_> =
            files.iter().map(|file| stack::spawn(scope, || generate(file, options, backend))).collect();
        for worker in workers {
            match worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
                Ok(generated) => all.push(generated),
                Err(error) => errors.push(error.to_string()),
            }
        }
    });
    if errors.is_empty() { Ok(all) } else { Err(errors.join("\n\n").into()) }
}

/// Writes a file for each description, and `targets.rs`, which includes and lists them.
fn write(all: Vec<Generated>, backend: &str) -> Result<()> {
    let mut index = String::new();
    let mut modules = Vec::new();
    for Generated { rust, targets, warnings, files } in all {
        for file in &files {
            build_helper::rerun_if_changed(file);
        }
        for line in warnings.iter().flat_map(|warning| warning.lines()) {
            build_helper::warning(line);
        }
        if let Some((name, _)) = targets.iter().find(|(_, module)| modules.contains(module)) {
            return Err(format!(
                "error: `{}` defines the target `{name}`, and so does another description",
                files[0].display()
            )
            .into());
        }
        let file = format!("{}_tables.rs", targets[0].1);
        std::fs::write(build_helper::out_dir().join(&file), rust)?;
        writeln!(index, "include!(\"{file}\");")?;
        modules.extend(targets.into_iter().map(|(_, module)| module));
    }
    let statics: Vec<_> = modules.iter().map(|module| format!("&{module}::TARGET")).collect();
    writeln!(
        index,
        "/// Every target, in the order of their folders.\npub static TARGETS: &[&{backend}::Target] = &[{}];",
        statics.join(", ")
    )?;
    Ok(std::fs::write(build_helper::out_dir().join("targets.rs"), index)?)
}
