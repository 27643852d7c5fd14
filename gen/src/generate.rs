//! The whole generator: evaluate, read, check, emit.

use crate::blame;
use crate::check::{self, Derived};
use crate::derive;
use crate::diagnostic::{Diagnostic, Error};
use crate::emit;
use crate::library;
use crate::model::Model;
use crate::model::meanings::Meanings;
use crate::read;
use crate::records::{Options, Record, Records};
use crate::stack;
use std::path::{Path, PathBuf};
use tablesmith_isa::machine::Machine;

/// What a description has become.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Generated {
    /// A module for each target, with its `static TARGET`.
    pub rust: String,
    /// The name of each target, and of its module.
    pub targets: Vec<(String, String)>,
    /// The holes of an incomplete description, and what `dump` statements said.
    pub warnings: Vec<String>,
    /// The files that were read.
    pub files: Vec<PathBuf>,
}

/// Checks the description that `path` starts, and writes the Rust for its targets.
///
/// `backend` is the path under which that code finds the engines, such as `tablesmith`.
pub fn generate(path: &Path, options: &Options, backend: &str) -> Result<Generated, Error> {
    generate_and_show(path, options, backend, &mut |_| {})
}

/// One target that has passed its checks.
pub(crate) struct Finished<'f, 'a> {
    pub name: &'f str,
    pub model: &'f Model<'a>,
    pub meanings: &'f Meanings<'a>,
    pub derived: &'f Derived<'a>,
    pub machine: &'a Machine<'a>,
    pub rust: &'f str,
}

/// As [`generate`], and shows each target as soon as it is finished.
pub(crate) fn generate_and_show(
    path: &Path,
    options: &Options,
    backend: &str,
    show: &mut (dyn FnMut(Finished<'_, '_>) + Send),
) -> Result<Generated, Error> {
    stack::with_large(|| generate_all(path, options, backend, show))
}

/// One target, with all that it need not say.
fn model_of<'a>(
    arena: &'a bumpalo::Bump,
    records: &'a Records,
    target: Record<'a>,
    errors: &mut Vec<Diagnostic>,
) -> crate::diagnostic::Result<(Model<'a>, Meanings<'a>)> {
    let (mut model, meanings) = read::read(arena, records, target, errors)?;
    derive::complete(&mut model, &meanings);
    library::complete(&mut model, &meanings, errors);
    Ok((model, meanings))
}

fn generate_all(
    path: &Path,
    options: &Options,
    backend: &str,
    show: &mut dyn FnMut(Finished<'_, '_>),
) -> Result<Generated, Error> {
    let records = Records::of_description(path, options)?;
    let mut errors = Vec::new();
    let mut warnings = Vec::new();
    let mut generated = Generated {
        warnings: records.dumps().to_vec(),
        files: records.files().map(Path::to_owned).collect(),
        ..Generated::default()
    };
    for target in records.derived_from("Target") {
        let mut faults = Vec::new();
        let made = name_of(target, path, &generated).and_then(|name| {
            let backend = syn::parse_str(backend)
                .map_err(|_| Diagnostic::unplaced(format!("`{backend}` is not the path of a crate")))?;
            let arena = bumpalo::Bump::new();
            let (mut model, mut meanings) = model_of(&arena, &records, target, &mut faults)?;
            let is_whole = faults.is_empty();
            // What could be read is checked even so, for one run to report all that it can.
            let derived = check::check(&model, &mut faults, &mut warnings);
            if is_whole && !meanings.are_borrowed {
                check::meanings::check(&model, &meanings, &derived.coverage, &mut faults);
            }
            if !faults.is_empty() {
                return Err(Diagnostic::already_reported());
            }
            let described = read::read_machine(&mut model, &mut meanings, &mut faults)?;
            check::direct::check(&model, &mut faults);
            check::both_ways::check(&model, &described, &mut faults, &mut warnings);
            check::likeness::check(&model, described.machine, &mut warnings);
            meanings.drop_borrowed();
            if !faults.is_empty() {
                return Err(Diagnostic::already_reported());
            }
            let probing = read::read_probing(&model, &meanings, &mut faults)?;
            if !faults.is_empty() {
                return Err(Diagnostic::already_reported());
            }
            let hosting = read::read_hosting(&model, &meanings)?;
            let rust = emit::emit(&model, &derived, &described, &meanings, (&probing, &hosting), &name, &backend)?;
            let machine = described.machine;
            show(Finished { name: &name, model: &model, meanings: &meanings, derived: &derived, machine, rust: &rust });
            generated.rust += &rust;
            Ok(name)
        });
        blame::follow(&records, &mut faults);
        errors.append(&mut faults);
        match made {
            Ok(name) => generated.targets.push((name.clone(), emit::module_name(&name))),
            Err(error) => errors.push(error),
        }
    }
    if generated.targets.is_empty() && errors.is_empty() {
        errors.push(no_target());
    }
    generated
        .warnings
        .extend(warnings.iter().map(|warning| warning.render(&records.sources, annotate_snippets::Level::WARNING)));
    if errors.is_empty() { Ok(generated) } else { Err(Error::new(&records.sources, &errors)) }
}

/// Takes a target that has passed all checks but that of its meanings.
pub(crate) type Visit<'v> = dyn for<'a> FnMut(&Model<'a>, &Meanings<'a>, &Derived<'a>) + Send + 'v;

/// Shows each target of a description to `visit`.
pub(crate) fn with_meanings(path: &Path, options: &Options, visit: &mut Visit<'_>) -> Result<(), Error> {
    stack::with_large(|| {
        let records = Records::of_description(path, options)?;
        let mut errors = Vec::new();
        errors.extend(records.derived_from("Target").next().is_none().then(no_target));
        for target in records.derived_from("Target") {
            let arena = bumpalo::Bump::new();
            let mut faults = Vec::new();
            match model_of(&arena, &records, target, &mut faults) {
                Ok((model, mut meanings)) => {
                    let derived = check::check(&model, &mut faults, &mut Vec::new());
                    meanings.drop_borrowed();
                    if faults.is_empty() {
                        visit(&model, &meanings, &derived);
                    }
                }
                Err(error) => faults.push(error),
            }
            blame::follow(&records, &mut faults);
            errors.append(&mut faults);
        }
        if errors.is_empty() { Ok(()) } else { Err(Error::new(&records.sources, &errors)) }
    })
}

/// The instructions of the first target of a description, for an assembler or a disassembler to run at once.
///
/// The compiler's side of the description is not checked, and the memory is never given back.
#[doc(hidden)]
pub fn machine(path: &Path, options: &Options) -> Result<Loaded, Error> {
    stack::with_large(|| {
        let records: &Records = Box::leak(Box::new(Records::of_description(path, options)?));
        let mut errors = Vec::new();
        let mut warnings = Vec::new();
        let mut load = || {
            let target = records.derived_from("Target").next().ok_or_else(no_target)?;
            let (mut model, mut meanings) = model_of(Box::leak(Box::default()), records, target, &mut errors)?;
            let described = read::read_machine(&mut model, &mut meanings, &mut errors)?;
            check::both_ways::check(&model, &described, &mut errors, &mut warnings);
            Ok(Loaded { name: name_of(target, path, &Generated::default())?, machine: described.machine })
        };
        match load() {
            Ok(loaded) if errors.is_empty() => Ok(loaded),
            outcome => {
                errors.extend(outcome.err());
                Err(Error::new(&records.sources, &errors))
            }
        }
    })
}

/// What [`machine`] gives.
#[doc(hidden)]
pub struct Loaded {
    pub name: String,
    pub machine: &'static Machine<'static>,
}

fn no_target() -> Diagnostic {
    Diagnostic::new(Default::default(), "this description has no `Target`")
        .help("start it with `include \"tablesmith.td\"`, and end it with `def : Target { ... }`")
}

/// A target's `Name`, or else that of the description's folder.
fn name_of(target: Record<'_>, path: &Path, earlier: &Generated) -> crate::diagnostic::Result<String> {
    let folder = || Some(std::path::absolute(path).ok()?.parent()?.file_name()?.to_string_lossy().into_owned());
    let name = target.at("Name").text().map(str::to_owned).or_else(|error| folder().ok_or(error))?;
    match earlier.targets.iter().any(|(_, module)| emit::module_name(&name) == *module) {
        true => Err(target.fault(format!("two targets are called `{name}`")).help("give each its own `Name`")),
        false => Ok(name),
    }
}
