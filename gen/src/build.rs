//! The generator as a build script calls it.

use crate::records::Options;
use crate::{Generated, generate};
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
    if let Err(message) = run(descriptions.as_ref(), backend, wanted) {
        eprintln!("{message}");
        std::process::exit(1);
    }
}

fn run(descriptions: &Path, backend: &str, wanted: impl Fn(&str) -> bool) -> Result<(), Box<dyn std::error::Error>> {
    // Cargo looks through all of a folder, so this notices new targets too.
    build_helper::rerun_if_changed(descriptions);
    let entries = std::fs::read_dir(descriptions)
        .map_err(|error| format!("error: cannot read `{}`: {error}", descriptions.display()))?;
    let mut files =
        entries.map(|entry| entry.map(|entry| entry.path().join("target.td"))).collect::<Result<Vec<_>, _>>()?;
    files.retain(|file| {
        file.exists() && file.parent().and_then(Path::file_name).is_some_and(|name| wanted(&name.to_string_lossy()))
    });
    files.sort();
    let built_in = std::env::var_os("DEP_TABLESMITH_DESCRIPTIONS").map(PathBuf::from);
    let options = &Options {
        include_dirs: [descriptions.to_owned()].into_iter().chain(built_in).collect(),
        ..Options::default()
    };
    let results: Vec<_> = std::thread::scope(|scope| {
        let workers: Vec<_> = files.iter().map(|file| scope.spawn(move || generate(file, options, backend))).collect();
        workers
            .into_iter()
            .map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    let errors: Vec<_> = results.iter().filter_map(|result| Some(result.as_ref().err()?.to_string())).collect();
    if !errors.is_empty() {
        return Err(errors.join("\n\n").into());
    }
    let (mut index, mut modules) = (String::new(), Vec::new());
    for Generated { rust, targets, warnings, files } in results.into_iter().flatten() {
        files.iter().for_each(build_helper::rerun_if_changed);
        warnings.iter().flat_map(|warning| warning.lines()).for_each(build_helper::warning);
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
