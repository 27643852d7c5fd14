//! The whole generator: evaluate, read, check, emit.

use crate::check::{self, Derived};
use crate::diagnostic::{Diagnostic, Error};
use crate::emit;
use crate::limits::STACK_SIZE;
use crate::model::Model;
use crate::records::{Options, Record, Records};
use std::path::{Path, PathBuf};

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
    pub derived: &'f Derived<'a>,
    pub rust: &'f str,
}

pub(crate) fn generate_and_show(
    path: &Path,
    options: &Options,
    backend: &str,
    show: &mut dyn FnMut(Finished<'_, '_>),
) -> Result<Generated, Error> {
    let records = Records::evaluate(path, options)?;
    let (mut errors, mut warnings) = (Vec::new(), Vec::new());
    let mut generated = Generated {
        warnings: records.dumps().to_vec(),
        files: records.files().map(Path::to_owned).collect(),
        ..Generated::default()
    };
    stacker::grow(STACK_SIZE, || {
        for target in records.derived_from("Target") {
            let made = name_of(target, path, &generated).and_then(|name| {
                let backend = syn::parse_str(backend)
                    .map_err(|_| Diagnostic::unplaced(format!("`{backend}` is not the path of a crate")))?;
                let (known, model) = (errors.len(), &mut Vec::new());
                let read = Model::read(&records, target, model);
                let derived = read.as_ref().ok().map(|read| check::check(read, model, &mut warnings));
                errors.append(model);
                let (model, derived) = read.map(|model| (model, derived.filter(|_| errors.len() == known)))?;
                let derived = derived.ok_or_else(Diagnostic::already_reported)?;
                let rust = emit::emit(&model, &derived, &name, &backend)?;
                show(Finished { name: &name, model: &model, derived: &derived, rust: &rust });
                generated.rust += &rust;
                Ok((emit::module_name(&name).to_string(), name))
            });
            generated.targets.extend(made.map(|(module, name)| (name, module)).map_err(|error| errors.push(error)));
        }
    });
    if generated.targets.is_empty() && errors.is_empty() {
        errors.push(
            Diagnostic::new(Default::default(), "this description has no `Target`")
                .help("start it with `include \"tablesmith.td\"`, and end it with `def : Target { ... }`"),
        );
    }
    generated
        .warnings
        .extend(warnings.iter().map(|warning| warning.render(&records.sources, annotate_snippets::Level::WARNING)));
    if errors.is_empty() { Ok(generated) } else { Err(Error::new(&records.sources, &errors)) }
}

fn name_of(target: Record<'_>, path: &Path, earlier: &Generated) -> crate::diagnostic::Result<String> {
    let folder = || Some(std::path::absolute(path).ok()?.parent()?.file_name()?.to_string_lossy().into_owned());
    let name = target.at("Name").text().map(str::to_owned).or_else(|error| folder().ok_or(error))?;
    match earlier.targets.iter().any(|(_, module)| emit::module_name(&name) == module) {
        true => Err(target.fault(format!("two targets are called `{name}`")).help("give each its own `Name`")),
        false => Ok(name),
    }
}
